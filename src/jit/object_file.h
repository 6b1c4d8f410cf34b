// A relocatable ELF file for this machine, in memory. Lathe or the system's assembler wrote it, so it is trusted.
#pragma once

#include <elf.h>

#include <string>
#include <string_view>

#include "support/span.h"

namespace lathe::jit {

class ObjectFile {
 public:
  explicit ObjectFile(std::string bytes);
  ObjectFile(const ObjectFile&) = delete;
  ObjectFile& operator=(const ObjectFile&) = delete;

  std::string_view bytes() const { return bytes_; }
  // A zero byte follows each name.
  std::string_view name(const Elf64_Shdr& section) const { return section_names_ + section.sh_name; }
  std::string_view name(const Elf64_Sym& symbol) const { return symbol_names_ + symbol.st_name; }
  template <typename Entry>
  Span<const Entry> contents(const Elf64_Shdr& section) const {
    return {reinterpret_cast<const Entry*>(bytes_.data() + section.sh_offset), section.sh_size / sizeof(Entry)};
  }
  // The index of the section that holds a symbol, or 0 if it is undefined, absolute or common.
  u32 section_of(const Elf64_Sym& symbol) const {
    if (symbol.st_shndx == SHN_XINDEX) return large_indices_[&symbol - symbols.data()];
    return symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx : 0;
  }

  Span<Elf64_Shdr> sections;  // The linker fills in each `sh_addr`, as debuggers expect.
  Span<const Elf64_Sym> symbols;

 private:
  std::string bytes_;
  const char* section_names_ = nullptr;
  const char* symbol_names_ = nullptr;
  Span<const u32> large_indices_;
};

inline u32 type_of(const Elf64_Sym& symbol) { return ELF64_ST_TYPE(symbol.st_info); }
inline bool is_local(const Elf64_Sym& symbol) { return ELF64_ST_BIND(symbol.st_info) == STB_LOCAL; }
inline bool is_defined(const Elf64_Sym& symbol) { return symbol.st_shndx != SHN_UNDEF; }
inline bool is_weak(const Elf64_Sym& symbol) {
  return ELF64_ST_BIND(symbol.st_info) == STB_WEAK || symbol.st_shndx == SHN_COMMON;
}

}  // namespace lathe::jit
