#pragma once

#include "formats/pe_file.h"

// What a shared library needs and offers, be it ELF or PE. Everything here throws BadInput.
namespace rocmcheck {

inline Strings libraries_needed_by(const Bytes& file) {
  return is_pe_file(file) ? pe_linking(file).needed : elf_needed(file);
}

inline SymbolNames symbols_needed_by(const Bytes& file) {
  return is_pe_file(file) ? pe_imports(file) : undefined_symbols(file);
}

inline SymbolNames not_offered_by(const Bytes& file, SymbolNames wanted) {
  return is_pe_file(file) ? not_exported_by(file, std::move(wanted)) : not_defined_in(file, std::move(wanted));
}

}  // namespace rocmcheck
