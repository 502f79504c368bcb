#include "cli/console.h"

#include "fixes/shell.h"
#include "os/console.h"
#include "os/process.h"
#include "os/windows_system.h"

namespace rocmcheck {
namespace {

constexpr std::string_view kClearLine = "\r\033[K";

bool is_terminal(std::FILE* stream) {
  return terminal_width(stream) && value_or_empty(current_environment(), "TERM") != "dumb";
}

// With no locale at all, as in most containers, the terminal still speaks UTF-8.
bool speaks_utf8(const Environment& environment) {
  for (const char* variable : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    if (const std::string locale = lower(value_or_empty(environment, variable)); !locale.empty())
      return has_text(locale, "utf");
  }
  return true;
}

}  // namespace

void show(const std::string& content) { write_standard_error(content); }

// NOLINTNEXTLINE(bugprone-exception-escape): without memory for one line there is nothing left to do.
void say(std::string_view message) noexcept { show(text("rocmcheck: {}\n", printable(message))); }

void print(std::string_view content) { or_reject(write_standard_output(content)); }

TerminalStyle style_for(std::FILE* stream, int verbosity) {
  constexpr int kWidest = 100;
  const Environment environment = current_environment();
  return {.width = static_cast<size_t>(std::clamp(terminal_width(stream).value_or(kWidest), 30, kWidest)),
          .colour = is_terminal(stream) && value_or_empty(environment, "NO_COLOR").empty(),
          .unicode = speaks_utf8(environment),
          .verbosity = verbosity};
}

ProgressDisplay::ProgressDisplay(int verbosity)
    : style_(style_for(stderr, verbosity)), is_live_(verbosity == 0 && is_terminal(stderr)) {}

ProgressDisplay::~ProgressDisplay() {
  if (!is_live_) return;
  write_standard_error(kClearLine);
  for (size_t i = 0; i < shown_.size(); ++i) write_standard_error("\033[A\033[K");
}

// A wrapped line could not be cleared.
std::string ProgressDisplay::clipped(const std::string& line) const {
  const std::string safe = style_.spelled(line);
  return is_live_ && safe.size() + 3 > style_.width ? shortened(safe, style_.width - 12) : safe;
}

void ProgressDisplay::show_activity(const std::string& activity) {
  const std::scoped_lock lock(mutex_);
  if (is_live_) show(text("{}{}", kClearLine, style_.dim(clipped(activity))));
  if (style_.verbosity > 0) show(printable(activity) + "\n");
}

// A log gets a line now and then, which shows that the run is alive.
void ProgressDisplay::show_tick(const std::string& line) {
  constexpr Seconds kBetweenLines(30);
  if (is_live_) {
    show_activity(line);
  } else if (style_.verbosity >= 0 && (!since_tick_ || since_tick_->elapsed() >= kBetweenLines)) {
    since_tick_.emplace();
    show(printable(line) + "\n");
  }
}

void ProgressDisplay::show_once(Status status, const std::string& line) {
  const std::scoped_lock lock(mutex_);
  if (style_.verbosity >= 0 && shown_.insert(line).second)
    show(text("{}{} {}\n", is_live_ ? kClearLine : "", style_.mark(status), clipped(line)));
}

Progress ProgressDisplay::listener() {
  Progress progress;
  progress.on_stage = [this](const std::string& activity) { show_activity(activity); };
  progress.on_tick = [this](const std::string& line) { show_tick(line); };
  progress.on_case = [this](const TorchDevice& device, const std::string& label) {
    const bool may_compile = has_text(label, "convolution") && is_live_;
    show_activity(
        text("{}: {}{}", device, may_compile ? "(a first run compiles, which can take minutes) " : "", label));
  };
  progress.on_wrong = [this](const TorchDevice& device, const std::string& complaint) {
    show_once(Status::fail, text("{} on {}", complaint, device));
  };
  progress.on_findings = [this](const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      if (finding.status >= Status::warn && !finding.waiver)
        show_once(finding.status, text("{}: {}", finding.id, finding.title));
    }
  };
  return progress;
}

// $SHELL names the user's login shell, which need not be the one that reads the output.
Shell calling_shell() {
  const Shell usual = this_windows() != nullptr ? Shell::powershell : login_shell(current_environment());
  return syntax_of_shell(parent_program()).value_or(usual);
}

Shell shell_of_fixes() {
  if (this_windows() == nullptr) return Shell::sh;
  return calling_shell() == Shell::cmd ? Shell::cmd : Shell::powershell;
}

}  // namespace rocmcheck
