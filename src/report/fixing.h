#pragma once

#include "report/terminal.h"

// What `rocmcheck fix` shows on a terminal.
namespace rocmcheck {

// Numbered, with their differences and commands.
std::string render_plan(const std::vector<StepEntry>& steps, const TerminalStyle& style);
// One line, and why it went wrong if it did.
std::string render_step_state(const StepEntry& step, const TerminalStyle& style);
// The report must come from a fix.
std::string render_fixing(const Report& report, const TerminalStyle& style);

std::string fixing_headline(const Report& report);
std::string step_needs(const StepEntry& step);
Status status_of_step(const StepEntry& step);

}  // namespace rocmcheck
