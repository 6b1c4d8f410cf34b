// The headers and tables of an ELF file for 32-bit ARM. Whatever is handed out has been checked to lie within the file.
#pragma once

#include <elf.h>

#include <cstring>
#include <string_view>
#include <vector>

#include "lift/image/image.h"
#include "support/error.h"

namespace lathe::lift {

template <typename... Parts>
[[noreturn]] void fail_as_damaged(const Parts&... parts) {
  fail("the file is damaged: ", parts...);
}

// Copies, because a table need not be aligned.
template <typename Record>
std::vector<Record> records_in(Span<const u8> bytes, std::string_view what) {
  static_assert(std::endian::native == std::endian::little);
  if (bytes.size() % sizeof(Record) != 0) fail_as_damaged(what, " ends in the middle of an entry");
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), bytes.size());
  return records;
}

std::string_view string_at(Span<const u8> table, u32 offset);

// With the address that the file gives it.
Symbol to_symbol(const Elf32_Sym& entry, Span<const u8> strings);
// Adds it to the image's symbols or its mappings, or to neither. Gives its id in the first case.
SymbolId add_symbol(const Symbol& symbol, const Elf32_Sym& entry, Image& image);

class ElfFile {
 public:
  static bool has_magic(Span<const u8> file);

  // Throws an Error if the file is damaged or foreign.
  explicit ElfFile(Span<const u8> file);

  Span<const u8> bytes(u64 offset, u64 size, std::string_view what) const;
  const Elf32_Shdr& section(u32 index) const;
  const Elf32_Shdr* find_section(u32 type) const;
  Span<const u8> contents(const Elf32_Shdr& section) const;
  std::string_view name(const Elf32_Shdr& section) const;
  Section to_section(const Elf32_Shdr& section, u64 address) const;

  // Sets `has_hard_float` and `is_microcontroller`.
  void describe_processor(Image& image) const;

  Elf32_Ehdr header;
  std::vector<Elf32_Phdr> segments;
  std::vector<Elf32_Shdr> sections;

 private:
  void check_identity() const;
  void read_sections();

  Span<const u8> file_;
  Span<const u8> section_names_;
};

// Adds the functions of an array of initialisers or finalisers as roots.
void add_array_roots(Range array, Root::Kind kind, Image& image);
// The same for all the sections of such types. `addresses` has one for each of the file's sections.
void add_array_roots(const ElfFile& elf, Span<const Address> addresses, Image& image);

}  // namespace lathe::lift
