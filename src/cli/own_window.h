#pragma once

namespace rocmcheck {

// After a double click: checks the machine, writes the HTML report, and keeps the window open. Gives the exit status.
int run_in_own_window();

}  // namespace rocmcheck
