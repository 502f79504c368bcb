#pragma once

#include "base/version.h"
#include "formats/elf_file.h"
#include "formats/elf_symbols.h"

// Windows' programs and DLLs. All but the first function throw BadInput.
namespace rocmcheck {

bool is_pe_file(const Bytes& file);
std::vector<Section> pe_sections(const Bytes& file);

// What the loader reads.
struct PeLinking {
  bool is_x64 = false;
  Version linker;  // Visual C++ puts its own version there, and other linkers an old or unrelated one.
  Strings needed;  // Without those that are loaded only when they are first used.
};
PeLinking pe_linking(const Bytes& file);

// What it imports by name from that DLL or, with none, from any.
SymbolNames pe_imports(const Bytes& file, const std::string& from = "");
// Of `wanted`, those that it does not export.
SymbolNames not_exported_by(const Bytes& file, SymbolNames wanted);
std::optional<Version> pe_file_version(const Bytes& file);

}  // namespace rocmcheck
