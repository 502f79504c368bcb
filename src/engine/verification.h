#pragma once

#include "engine/progress.h"
#include "model/record.h"
#include "workloads/watcher/watch_folder.h"

namespace rocmcheck {

// Runs the program under the watcher, and then searches for a cure of what went wrong. Gives the record with those
// runs. Fails if the program cannot be started.
Result<Record> verify_program(Record inspected, const Strings& command, const WatchSettings& settings,
                              const Progress& progress);

}  // namespace rocmcheck
