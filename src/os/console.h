#pragma once

#include <cstdio>

#include "base/result.h"
#include "os/input_stream.h"

// Standard input and output, and the terminal.
namespace rocmcheck {

// Keeps files from taking the number of a closed standard stream, and makes a closed pipe an error, not a signal.
// On Windows, it keeps dialog boxes away.
void guard_standard_streams();

// The width in columns, if the stream is a terminal.
std::optional<int> terminal_width(std::FILE* stream);
bool is_input_redirected();
bool can_ask_on_terminal();
// Its console is its alone, as after a double click on Windows, and closes when it ends.
bool has_own_window();
// One line, typed on the terminal that both standard input and standard error are. Nothing if there is none.
std::optional<std::string> ask_on_terminal(std::string_view question);
InputStream standard_input();
// An interrupt is an error.
Result<std::string> read_standard_input(size_t limit);
Result<void> write_standard_output(std::string_view content);
void write_standard_error(std::string_view content);

}  // namespace rocmcheck
