#include "catalog/patterns.h"
#include "catalog/targets.h"
#include "checks/gpu_sheet.h"
#include "checks/table.h"
#include "cli/console.h"
#include "cli/diagnosis.h"
#include "engine/inspect_paste.h"
#include "formats/decompressor.h"
#include "formats/log_lines.h"
#include "image/streams.h"
#include "os/console.h"
#include "os/file_system.h"
#include "report/explanation.h"

namespace rocmcheck {
namespace {

ROCMCHECK_ENUM(TableFormat, terminal, markdown)

std::string list_checks(const TerminalStyle& style) {
  constexpr size_t kIndent = 33;
  std::string out;
  for (const Check& check : all_checks())
    out += style.paragraph(text("{:<23}{}", check.id, style.dim(text("{:<10}", name_of(check.level)))), kIndent,
                           check.summary);
  return out;
}

std::string checks_page() {
  std::string page =
      "# Checks\n\n"
      "`rocmcheck explain --format markdown` writes this page from the table in `src/checks/table.cpp`.\n\n"
      "A check is skipped, with `blocked_by`, when one that it comes after has failed. One that does not apply to the\n"
      "machine, such as `wsl.device` outside WSL, leaves no finding.\n\n"
      "| Id | Level | For | Passes when | Comes after |\n|---|---|---|---|---|\n";
  for (const Check& check : all_checks()) {
    page += text("| `{}` | {} | {} | {} | {} |\n", check.id, name_of(check.level),
                 replace_all(replace_all(name_of(check.scope), "_", " "), "gpu", "GPU"),
                 replace_all(check.summary, "*", "\\*"),
                 join(mapped(check.after, [](const CheckId& id) { return text("`{}`", id); })));
  }
  return page;
}

std::string describe_check(const Check& check, const TerminalStyle& style) {
  std::string out = text("{}\n{}", style.bold(check.id.str()), style.paragraph("  ", 2, check.summary + "."));
  out += style.paragraph("  ", 2,
                         text("It runs from --level {} up{}.", name_of(check.level),
                              check.after.empty() ? "" : ", after " + join(check.after)));
  for (const ErrorPattern& pattern : error_patterns()) {
    if (const ErrorCause* cause = first_with(pattern.causes, &ErrorCause::check, check.id)) {
      out += "\n" + style.paragraph(
                        "  ", 2,
                        text("It can be behind \"{}\": {}", replace_all(pattern.any.front(), "*", "..."), cause->why));
    }
  }
  return out;
}

std::optional<GfxTarget> gpu_named(const std::string& words) {
  const auto id = target_named(words);
  return id ? GfxTarget::parse(id->processor) : std::nullopt;
}

std::string describe_gpu(GfxTarget target, const TerminalStyle& style) {
  const Shell shell = shell_of_fixes();
  Strings sections;
  for (const auto& [heading, paragraphs, commands] : gpu_sheet(target, shell)) {
    std::string& out = sections.emplace_back(style.bold(heading) + "\n");
    for (const auto& paragraph : paragraphs) out += style.paragraph(paragraphs.size() > 1 ? "- " : "  ", 2, paragraph);
    for (const auto& command : commands) out += "    " + command + "\n";
  }
  return join(sections, "\n");
}

// All that is kept of a text, however long it is.
struct Reading {
  ErrorSearch errors;
  PasteReader machine;
  std::string opening;  // Enough to tell a check's id, or a GPU.
  size_t lines = 0;

  void read(const std::string& name, const Chunks& content) {
    constexpr size_t kLongestId = 40;
    const auto take = [&](const TextLine& line) {
      if (line.words.empty()) return;
      if (lines++ == 0) opening = line.words.substr(0, kLongestId);
      errors.add_line(line.number, line.words, line.is_boxed);
      machine.add_line(line.words);
    };
    or_reject(parsing(name, [&] {
      for_each_line(decompressed(content), take);
      return true;
    }));
    if (machine.machine().lists_only_cpus) errors.add_line(lines, "rocminfo lists no GPU", false);
  }
};

Reading read_operands(const Strings& words, bool reads_input) {
  Reading reading;
  const auto names_file = [](const std::string& word) {
    return find_check(CheckId(word)) == nullptr && file_info(word);
  };
  if (reads_input) {
    reading.read("standard input", chunks_of_stream(standard_input()));
  } else if (std::ranges::all_of(words, names_file)) {
    for (const auto& path : words) reading.read(path, chunks_of_stream(or_reject(open_as_stream(path))));
  } else {
    reading.read("the text", chunks_of(Bytes::in_memory(join(words, " "))));
  }
  return reading;
}

[[noreturn]] void reject_unknown(const Reading& reading, const Strings& words) {
  const bool is_one_word = words.size() == 1 && !has_text(words.front(), " ");
  if (is_one_word && !file_info(words.front()) && matches_any({"*/*", "*.log", "*.txt"}, words.front()))
    reject("{}: there is no such file", words.front());
  reject(
      "that is no check's id and no GPU, and holds no error message that rocmcheck knows.{} Run rocmcheck itself to "
      "test the "
      "machine.",
      reading.lines == 1 ? suggestion(reading.opening, check_ids()) : "");
}

std::string explain(const Reading& reading, const Strings& words, const DiagnosisSettings& settings,
                    const TerminalStyle& style) {
  if (const Check* check = find_check(CheckId(reading.opening)); check != nullptr && reading.lines == 1)
    return describe_check(*check, style);
  if (const auto target = reading.lines == 1 ? gpu_named(reading.opening) : std::nullopt)
    return describe_gpu(*target, style);
  const PastedMachine pasted = reading.machine.machine();
  const bool is_known = !reading.errors.ranked().empty() || !reading.errors.bug_messages().empty();
  if (!is_known && !pasted.is_described()) reject_unknown(reading, words);
  Report report = diagnose(settings);
  // Whoever names a capture or a tree has said which machine is meant.
  const bool is_elsewhere = settings.from.empty() && settings.root.empty() && !is_same_machine(pasted, report);
  Explanation explanation =
      explain_errors(reading.errors, is_elsewhere ? judge_paste(pasted) : std::move(report), is_elsewhere);
  explanation.report = for_standard_output(explanation.report);
  return render_explanation(explanation, style);
}

}  // namespace

Subcommand explain_command() {
  const auto settings = std::make_shared<DiagnosisSettings>(DiagnosisSettings{.request = {.level = Level::passive}});
  const auto format = std::make_shared<TableFormat>();
  const auto run = [settings, format](const Strings& words) {
    const bool reads_input =
        words == Strings{"-"} || (words.empty() && *format == TableFormat::terminal && is_input_redirected());
    const Reading reading = read_operands(words, reads_input);
    const TerminalStyle style = style_for(stdout, 0);
    if (reading.lines > 0) {
      print(explain(reading, words, *settings, style));
    } else if (!reads_input && !words.empty() && file_info(words.front())) {
      reject("{} is empty", words.front());
    } else {
      if (reads_input) say("standard input is empty. Errors go to standard error, so put 2>&1 before the pipe.");
      print(*format == TableFormat::markdown ? checks_page() : list_checks(style));
    }
    return 0;
  };
  return {"explain",
          "[ID|GPU|ERROR|LOG]",
          "What a check, an error or a log means, or what works on a GPU; alone, list the checks",
          joined({{enum_option("--format", "F", "The format of the list of checks", *format)},
                  measuring_options(*settings),
                  source_options(*settings)}),
          run,
          check_ids};
}

}  // namespace rocmcheck
