#pragma once

#include <span>

#include "base/environment.h"
#include "base/result.h"

// This process.
namespace rocmcheck {

// Without the program's own name.
Strings program_arguments(std::span<char* const> of_main);
// On Windows the names are in upper case, but for those whose case HIP minds.
Environment current_environment();
constexpr uint32_t kNoUid = UINT32_MAX;  // Windows has none.
uint32_t own_uid();
// The same in all processes of one login. Where the system tells no logins apart, in those of one boot.
std::string login_identity();
std::string own_executable();
// A path that starts this very program, even after its file was replaced or deleted.
std::string relaunch_path();
// The file name of the parent's executable, which for a script is its interpreter. Empty if unknown.
std::string parent_program();
// On Windows, only the first word. Empty if unknown.
Strings parent_command_line();
std::string working_directory();
// A path as the user typed it, in the spelling that rocmcheck works with.
std::string typed_path(std::string_view typed);
// Returns only if the program cannot be started.
Error replace_process(const Strings& arguments, const Environment& environment);

}  // namespace rocmcheck
