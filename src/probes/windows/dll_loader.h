#pragma once

#include "formats/pe_file.h"
#include "host/host.h"
#include "model/software.h"

namespace rocmcheck {

// Works out what Windows' loader would load, without running anything. Windows' own DLLs are left out.
// A copy goes on by itself.
class DllLoader {
 public:
  // It starts with what the program needs. That may be empty.
  DllLoader(const Host& host, const Environment& environment, const std::string& program);

  // As AddDllDirectory and SetDllDirectory do: it comes before System32.
  void add_folder(const std::string& folder) { added_.push_back(folder); }
  void put_first_on_path(const Strings& folders) { path_.insert(path_.begin(), folders.begin(), folders.end()); }

  // As LoadLibrary does: the program's folder, the added ones, System32, Windows' folder, and PATH.
  void load(const std::string& path);
  // As Python does: the DLL's own folder, the program's, the added ones and System32.
  void load_as_python(const std::string& path);
  // As PyTorch loads its own: like Python, and then through PATH.
  void load_as_pytorch(const std::string& path);
  // As a program gets one that it imports.
  void load_named(const std::string& name) { resolve(name, "", order("", true)); }

  // The path of each that cannot be found is empty.
  const std::vector<Library>& libraries() const { return libraries_; }
  const std::vector<MissingImport>& missing_imports() const { return missing_imports_; }
  const std::optional<VersionedDll>& newest_build() const { return newest_build_; }

 private:
  struct Place {
    std::string through;
    std::string folder;
  };
  using SearchOrder = std::vector<Place>;

  SearchOrder order(const std::string& own_folder, bool has_path) const;
  void load_in(const std::string& path, const SearchOrder& order);
  void add(Library library, const SearchOrder& order);
  void resolve(const std::string& name, const std::string& parent, const SearchOrder& order);
  const Library* named(const std::string& name) const;
  void check_imports(const Bytes& file, const std::string& path, const std::string& name);

  const Host* host_;
  std::string program_folder_;
  std::string system_folder_;
  Strings added_;
  Strings path_;
  std::vector<Library> libraries_;
  Strings of_windows_;  // The known DLLs, which no copy can shadow, and others that were found in System32.
  std::vector<MissingImport> missing_imports_;
  std::optional<VersionedDll> newest_build_;
};

}  // namespace rocmcheck
