// The sections and symbols of the output, from which either an object file or assembly is written.
//
// A section does not hold its bytes. It is a list of pieces that point into fragments and into the module, so
// nothing is copied until it is written. Names are views too: a C++ module has tens of thousands of each.
#pragma once

#include <vector>

#include "emit/fragment.h"

namespace lathe::emit {

using SectionId = Id<struct SectionTag>;
using SymbolId = Id<struct SymbolTag>;  // The module's globals come first, under their own numbers.
using GroupId = Id<struct GroupTag>;    // The same goes for its comdats.

// The numbers are ELF's.
enum SectionType : u32 { progbits = 1, note = 7, nobits = 8, init_array = 14, fini_array = 15, preinit_array = 16 };

namespace section_flag {
inline constexpr u32 write = 0x1;
inline constexpr u32 allocate = 0x2;
inline constexpr u32 execute = 0x4;
inline constexpr u32 merge = 0x10;
inline constexpr u32 strings = 0x20;
inline constexpr u32 link_order = 0x80;
inline constexpr u32 tls = 0x400;
inline constexpr u32 retain = 0x200000;
inline constexpr u32 exclude = 0x80000000;
}  // namespace section_flag

// Bytes at an offset in a section. What lies between pieces is zero, or in code the machine's filler.
struct Piece {
  Piece* next = nullptr;
  u64 offset = 0;
  Span<const u8> bytes;
  // Their fields may lie beyond the bytes, up to the next piece. Their symbols are `numbered` or `section`, or in
  // assembly also a `position` of `function`.
  Span<Fixup> fixups;
  ir::GlobalId function;
  SymbolId minus;  // If set, its address is taken from the value of the one fixup.
};

struct Section {
  std::string_view name;
  u32 type = progbits;
  u32 flags = 0;
  u32 entry_size = 0;  // Of what may be merged.
  GroupId group;
  SymbolId named_after;  // If set, the full name goes on with a dot and this symbol's.
  u8 align_log2 = 0;
  bool holds_functions = false;  // Then it holds nothing else.
  bool shares_name = false;      // With an earlier section that has other attributes.
  bool is_referenced = false;    // By a fixup, so it needs a symbol.
  u32 fixup_count = 0;
  u64 size = 0;    // In assembly, that of code only orders its functions.
  SectionId link;  // With `link_order`.
  Piece* first = nullptr;
  Piece* last = nullptr;
};

// The numbers are ELF's.
enum class SymbolType : u8 { none = 0, object = 1, function = 2, tls = 6, ifunc = 10 };
enum class Binding : u8 { local = 0, global = 1, weak = 2 };

struct SymbolEntry {
  std::string_view name;  // Without the `.L` of a private one.
  u64 offset = 0;         // In `section`, or from `same_as`.
  u64 size = 0;
  SectionId section;  // None if it is undefined or common.
  SymbolId same_as;   // In assembly, for an alias: what it is defined by.
  SymbolId code;      // For a function's descriptor: where the code is.
  SymbolType type = SymbolType::none;
  Binding binding = Binding::local;
  ir::Visibility visibility = ir::Visibility::normal;
  u8 align_log2 = 0;
  u8 target_flags = 0;  // Of st_other.
  u8 mode = 0;          // Of a function, in Machine::modes. It is not part of `offset`.
  bool is_private = false;
  bool is_common = false;
  bool is_referenced = false;  // An undefined or private symbol is written only if it is.

  bool is_defined() const { return section || same_as || is_common; }
};

// Sections that the linker keeps or drops together.
struct Group {
  std::string_view name;
  bool deduplicates = true;
  SymbolId signature;  // The symbol of that name, if a member defines it.
};

class Object {
 public:
  Object(const ir::Module& module, const Format& format);

  // The section with this name, type, flags, entry size and group, which is added if it is new.
  SectionId section(const Section& shape);
  SectionId add_section(const Section& shape);
  // The symbol of this name, which is added as an undefined one if it is new. The name must outlive the object.
  SymbolId symbol(std::string_view name);
  SymbolId add_symbol(const SymbolEntry& entry);
  static SymbolId symbol_of(ir::GlobalId global) { return SymbolId(global.index); }

  // The symbol that spans a function's code.
  SymbolId code_of(ir::GlobalId function) const {
    const SymbolId code = symbols[function.index].code;
    return code ? code : symbol_of(function);
  }

  // Makes room at the end of a section, and returns its offset.
  u64 reserve(SectionId section, u64 size, u64 alignment);
  // Adds a chunk at the end of a section, and returns its offset. The chunk's memory must outlive the object.
  // Its fixups may name a `global`, `section` or `numbered` symbol; and a `position` in `function`, once that has
  // been placed.
  u64 append(SectionId section, const Chunk& chunk, u64 alignment = 1, ir::GlobalId function = {});
  // The two steps of `append`, for pieces that refer to what has not been placed yet. A section's pieces are added
  // in order, into room that was reserved.
  void add_piece(SectionId section, const Piece& piece);
  void resolve(Fixup& fixup, ir::GlobalId function);
  // Adds the pieces of a variable that starts at `start`. Their fixups are left to be resolved.
  void add_initializer(const ir::Initializer& initializer, SectionId section, u64 start);
  // Makes a fixup name its symbol's section in place of the symbol, where that means the same. Not for assembly.
  void bypass_symbol(Fixup& fixup);

  Section& operator[](SectionId id) { return sections[id.index]; }
  const Section& operator[](SectionId id) const { return sections[id.index]; }
  SymbolEntry& operator[](SymbolId id) { return symbols[id.index]; }
  const SymbolEntry& operator[](SymbolId id) const { return symbols[id.index]; }
  IdRange<SectionId> section_ids() const { return {0, static_cast<u32>(sections.size())}; }
  IdRange<SymbolId> symbol_ids() const { return {0, static_cast<u32>(symbols.size())}; }

  const ir::Module& module;
  const Format& format;
  Arena arena;                // For what must live as long as the object.
  std::string_view preamble;  // In assembly, the directives that follow the machine's own.
  u32 elf_flags = 0;          // Those that depend on the module's code, besides the machine's own.
  std::vector<Section> sections;
  std::vector<SymbolEntry> symbols;
  std::vector<Group> groups;

 private:
  // Open-addressed hash tables. That of symbols is filled at its first use.
  Vec<SectionId> section_index_{arena};
  Vec<SymbolId> symbol_index_{arena};
  u32 indexed_sections_ = 0;
  u32 indexed_symbols_ = 0;
};

inline Symbol start_of(SectionId section) { return {SymbolKind::section, section.index}; }
inline Symbol numbered(SymbolId symbol) { return {SymbolKind::numbered, symbol.index}; }

}  // namespace lathe::emit
