#pragma once

#include <cstdint>
#include <optional>

#include "base/environment.h"
#include "model/windows.h"

// What Windows keeps outside of files. Probes reach it through a Host, and tests give it recorded facts.
namespace rocmcheck {

struct CommitLimit {
  uint64_t memory_bytes = 0;
  uint64_t limit_bytes = 0;  // With the page files, as large as they are now.
};

class WindowsSystem {
 public:
  virtual ~WindowsSystem() = default;

  // Those of the PCI bus that are display controllers, whatever their vendor and their driver.
  virtual std::vector<DisplayAdapter> display_adapters() const = 0;
  // The key starts with HKLM\ or HKCU\. Numbers are in decimal, and the items of a list on lines of their own.
  virtual Environment registry_values(const std::string& key) const = 0;
  // The System log's events as XML, the newest first. Absent where it cannot be read.
  virtual std::optional<Strings> system_events(const std::string& xpath, size_t most) const = 0;
  virtual CommitLimit commit_limit() const = 0;
  // Such as C:/Windows.
  virtual std::string windows_folder() const = 0;
};

// Null on any other system.
const WindowsSystem* this_windows();

}  // namespace rocmcheck
