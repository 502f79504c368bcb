#pragma once

#include <memory>

#include "base/result.h"

// Changing files that are not rocmcheck's own. As root, none of these follows a link that another user controls.
namespace rocmcheck {

// Nothing stands for a file that does not exist.
using Content = std::optional<std::string>;

Result<Content> read_content(const std::string& path);
// Refuses unless the file holds `expected`. It is written in place, which keeps its mode, owner, links and labels.
Result<void> rewrite_file(const std::string& path, const Content& expected, const Content& wanted);
// The file or, if there is none, the nearest folder that exists.
bool may_write(const std::string& path);
// This user owns it or, on Windows, may write to it.
bool is_own(const std::string& path);

// Its parent must exist.
Result<void> add_folder(const std::string& path);
// One that is gone, or that holds something, is no error.
void remove_folder_if_empty(const std::string& path);
// A link counts, wherever it leads.
bool has_entry(const std::string& path);
// That path, or else with the first number after it that is not taken.
std::string free_name(const std::string& path);
// Refuses to replace anything.
Result<void> move_entry(const std::string& from, const std::string& to);
enum class Copying : uint8_t { hard_links, contents };
Result<void> copy_tree(const std::string& from, const std::string& to, Copying how);
Result<void> remove_tree(const std::string& path);
bool are_on_one_filesystem(const std::string& first, const std::string& second);

struct TreeEntry {
  std::string path;
  uint64_t size = 0;
};

// All but the folders. Links are not followed.
std::vector<TreeEntry> list_tree(const std::string& path);

// The lock lasts as long as the result. If this process is killed, it lasts until its children have ended too.
// The folder must be this user's, and is closed to others.
Result<std::shared_ptr<void>> lock_private_folder(const std::string& path);

}  // namespace rocmcheck
