// Writes a relocatable ELF file, of either class and byte order. See the System V ABI, chapter 4.
//
// Everything is numbered and measured first, so that the file streams out in order:
//
//   header, contents, relocations, groups, symbols, their section indices, strings, section headers
//
// One string table serves sections and symbols. `.rela.text.f` holds `.text.f` and `f` as its tails, which spares a
// C++ module two thirds of its strings.

#include <algorithm>
#include <utility>

#include "emit/object.h"
#include "emit/stream.h"
#include "support/error.h"

namespace lathe::emit {
namespace {

enum TableType : u32 {
  symbol_table = 2,
  string_table = 3,
  rela_table = 4,
  rel_table = 9,
  group_table = 17,
  index_table = 18
};
enum SpecialIndex : u32 { first_reserved = 0xff00, absolute_index = 0xfff1, common_index = 0xfff2, extended = 0xffff };
enum SpecialSymbolType : u8 { section_symbol = 3, file_symbol = 4 };
constexpr u32 info_link_flag = 0x40;
constexpr u32 group_flag = 0x200;
constexpr u32 comdat_group = 1;
constexpr u8 gnu_abi = 3;

constexpr u32 strings_index = 1;
constexpr u32 symbols_index = 2;
constexpr std::string_view fixed_strings{"\0.strtab\0.symtab\0.symtab_shndx\0.group\0", 38};
constexpr u32 fixed_string(std::string_view name) { return fixed_strings.find(name); }
constexpr std::string_view private_prefix = ".L";

// `Word` is the type of an address.
template <typename Word>
class ElfWriter {
 public:
  ElfWriter(const Object& object, Output& output)
      : object_(object), machine_(object.format.machine), out_(output, machine_.is_big_endian) {}

  void write() {
    number_sections();
    number_symbols();
    measure_strings();
    lay_out();
    write_header();
    for (const SectionId id : object_.section_ids()) write_contents(id);
    out_.fill_to(relocations_offset_);
    for (const Section& section : object_.sections) write_relocations(section);
    write_groups();
    write_symbols();
    write_strings();
    write_section_headers();
    out_.flush();
  }

 private:
  static constexpr bool is_64_bit = sizeof(Word) == 8;
  static constexpr u16 header_size = is_64_bit ? 64 : 52;
  static constexpr u16 section_header_size = is_64_bit ? 64 : 40;
  static constexpr u32 symbol_size = is_64_bit ? 24 : 16;

  // An index or a name of 0 means that there is none.
  struct SectionPlan {
    u64 offset = 0;
    u32 index = 0;  // Its relocations, if any, have the next.
    u32 name = 0;
    u32 symbol = 0;
    SectionId next_in_group;
  };
  struct SymbolPlan {
    u32 index = 0;
    u32 name = 0;
  };
  struct GroupPlan {
    u32 index = 0;
    u32 symbol = 0;
    u32 name = 0;  // Of a signature that is made for it.
    u32 member_count = 0;
    SectionId first_member;
  };
  struct SymbolRecord {
    u32 name = 0;
    u8 info = 0;
    u8 other = 0;
    u32 section = 0;
    u16 special_section = 0;
    u64 value = 0;
    u64 size = 0;
  };
  struct SectionHeader {
    u32 name = 0;
    u32 type = 0;
    u64 flags = 0;
    u64 offset = 0;
    u64 size = 0;
    u32 link = 0;
    u32 info = 0;
    u64 alignment = 0;
    u64 entry_size = 0;
  };

  // A group's header comes before those of its members.
  void number_sections() {
    u32 count = symbols_index + 1;
    for (u32 i = object_.sections.size(); i-- > 0;) {
      const Section& section = object_.sections[i];
      const u32 headers = section.fixup_count ? 2 : 1;
      count += headers;
      uses_gnu_extensions_ |= (section.flags & section_flag::retain) != 0;
      if (!section.group) continue;
      GroupPlan& group = groups_[section.group];
      count += group.member_count == 0;
      group.member_count += headers;
      sections_[SectionId(i)].next_in_group = std::exchange(group.first_member, SectionId(i));
    }
    has_extended_indices_ = count >= first_reserved;
    section_count_ = symbols_index + 1 + has_extended_indices_;
    for (GroupPlan& group : groups_)
      if (group.member_count) group.index = section_count_++;
    for (const SectionId id : object_.section_ids()) {
      sections_[id].index = section_count_;
      section_count_ += object_[id].fixup_count ? 2 : 1;
    }
  }

  static bool is_written(const SymbolEntry& symbol) {
    return symbol.is_referenced || (symbol.is_defined() && !symbol.is_private);
  }

  // Locals come first: the null symbol, the file, sections, signatures, and then the object's own.
  void number_symbols() {
    symbol_count_ = 2;
    for (const SectionId id : object_.section_ids())
      if (object_[id].is_referenced) sections_[id].symbol = symbol_count_++;
    for (const GroupId id : groups_.ids())
      if (groups_[id].index && !object_.groups[id.index].signature) groups_[id].symbol = symbol_count_++;
    order_.reserve(object_.symbols.size());
    number_symbols_that_are_local(true);
    first_global_ = symbol_count_;
    number_symbols_that_are_local(false);
  }

  void number_symbols_that_are_local(bool local) {
    for (const SymbolId id : object_.symbol_ids()) {
      const SymbolEntry& symbol = object_[id];
      if ((symbol.binding == Binding::local) != local || !is_written(symbol)) continue;
      if (local && !symbol.is_defined()) fail("local symbol '", symbol.name, "' is used but never defined");
      uses_gnu_extensions_ |= symbol.type == SymbolType::ifunc;
      symbols_[id].index = symbol_count_++;
      order_.push_back(id);
    }
  }

  // Visits the string table's contents in order. `add` takes some text and returns its offset.
  template <typename Add>
  void visit_strings(Add add) {
    const auto add_last = [&](std::string_view text) {
      const u32 offset = add(text);
      add(fixed_strings.substr(0, 1));  // A zero byte.
      return offset;
    };
    const auto add_symbol_name = [&](SymbolId id) {
      symbols_[id].name = add(object_[id].is_private ? private_prefix : "");
      add_last(object_[id].name);
    };
    for (SymbolPlan& symbol : symbols_) symbol.name = 0;
    add(fixed_strings);
    add_last(object_.module.source_name);
    for (const SectionId id : object_.section_ids()) {
      const Section& section = object_[id];
      if (section.fixup_count) add(relocation_prefix_);
      sections_[id].name = section.named_after ? add(section.name) : add_last(section.name);
      if (!section.named_after) continue;
      add(".");
      add_symbol_name(section.named_after);
    }
    for (const GroupId id : groups_.ids())
      if (groups_[id].symbol) groups_[id].name = add_last(object_.groups[id.index].name);
    for (const SymbolId id : order_)
      if (!symbols_[id].name) add_symbol_name(id);
  }

  void measure_strings() {
    visit_strings([&](std::string_view text) { return std::exchange(strings_size_, strings_size_ + text.size()); });
    if (!fits_unsigned(strings_size_, 32)) unsupported("more than 4 GB of names");
  }

  void write_strings() {
    visit_strings([&](std::string_view text) {
      out_.bytes(text);
      return out_.position() - text.size() - strings_offset_;
    });
  }

  void lay_out() {
    constexpr u8 largest_useful_align_log2 = 4;  // Only the linker reads the file, and it moves everything.
    u64 offset = header_size;
    u64 relocation_count = 0;
    for (const SectionId id : object_.section_ids()) {
      const Section& section = object_[id];
      sections_[id].offset = align_to(offset, 1 << std::min(section.align_log2, largest_useful_align_log2));
      if (section.type != nobits) offset = sections_[id].offset + section.size;
      relocation_count += section.fixup_count;
    }
    relocations_offset_ = align_to(offset, sizeof(Word));
    offset = groups_offset_ = relocations_offset_ + relocation_count * relocation_size_;
    for (const GroupPlan& group : groups_)
      if (group.index) offset += group_size(group);
    symbols_offset_ = align_to(offset, sizeof(Word));
    indices_offset_ = symbols_offset_ + u64{symbol_count_} * symbol_size;
    strings_offset_ = indices_offset_ + (has_extended_indices_ ? u64{symbol_count_} * 4 : 0);
    headers_offset_ = align_to(strings_offset_ + strings_size_, sizeof(Word));
    if (!fits_unsigned(headers_offset_, 8 * sizeof(Word))) fail("the object is too large for 32-bit ELF");
  }

  static u64 group_size(const GroupPlan& group) { return (group.member_count + u64{1}) * 4; }

  void write_header() {
    constexpr u16 relocatable = 1;
    constexpr u8 version = 1;
    out_.bytes("\177ELF");
    out_.integers(u8(is_64_bit ? 2 : 1), u8(machine_.is_big_endian ? 2 : 1), version,
                  u8(uses_gnu_extensions_ ? gnu_abi : 0), u64{0});
    out_.integers(relocatable, machine_.elf_machine, u32{version}, Word{0}, Word{0}, Word(headers_offset_),
                  machine_.elf_flags | object_.elf_flags, header_size, u16{0}, u16{0}, section_header_size,
                  u16(has_extended_indices_ ? 0 : section_count_), u16{strings_index});
  }

  void write_contents(SectionId id) {
    const Section& section = object_[id];
    if (section.type == nobits) return;
    const u64 start = sections_[id].offset;
    const u8 filler = section.holds_functions ? machine_.code_fill : 0;
    out_.fill_to(start);
    for (const Piece* piece = section.first; piece; piece = piece->next) {
      out_.fill_to(start + piece->offset, filler);
      has_addends_ ? out_.bytes(piece->bytes) : write_with_addends(*piece);
    }
    out_.fill_to(start + section.size, filler);
  }

  // A fixup without a type only names a symbol.
  void write_with_addends(const Piece& piece) {
    const auto size_of = [](const Fixup& fixup) {
      return fixup.type == 0 ? 0 : fixup.type < first_field ? 4 : field_size(fixup.type);
    };
    out_.bytes_with_fields(piece.bytes, piece.fixups, size_of, [&](const Fixup& fixup, u8* field) {
      fixup.type < first_field ? machine_.store_addend(fixup.type, fixup.addend, field)
                               : store_integer(field, fixup.addend, size_of(fixup), machine_.is_big_endian);
    });
  }

  u32 relocation_type(u32 type) const {
    if (type < first_field) return type;
    const u32 mapped = machine_.field_relocations[type - first_field];
    if (!mapped) unsupported("an address in a field of ", field_size(type), " bytes");
    return mapped;
  }

  u32 symbol_index(Symbol symbol) const {
    if (symbol.kind == SymbolKind::data_base) return 0;
    const u32 index = symbol.kind == SymbolKind::section ? sections_[SectionId(symbol.index)].symbol
                                                         : symbols_[SymbolId(symbol.index)].index;
    assert(index != 0);
    return index;
  }

  void write_relocations(const Section& section) {
    if (!section.fixup_count) return;
    for (const Piece* piece = section.first; piece; piece = piece->next) {
      for (const Fixup& fixup : piece->fixups) {
        const Word symbol = symbol_index(fixup.symbol);
        const Word info = symbol << (is_64_bit ? 32 : 8) | relocation_type(fixup.type);
        out_.integers(Word(piece->offset + fixup.offset), info);
        if (has_addends_) out_.integers(Word(fixup.addend));
      }
    }
  }

  void write_groups() {
    for (const GroupId id : groups_.ids()) {
      if (!groups_[id].index) continue;
      out_.integers(object_.groups[id.index].deduplicates ? comdat_group : 0);
      for (SectionId member = groups_[id].first_member; member; member = sections_[member].next_in_group) {
        out_.integers(sections_[member].index);
        if (object_[member].fixup_count) out_.integers(sections_[member].index + 1);
      }
    }
  }

  SymbolRecord record_of(SymbolId id) const {
    constexpr u8 elf_visibility[] = {0, 2, 3};
    const SymbolEntry& symbol = object_[id];
    return {.name = symbols_[id].name,
            .info = static_cast<u8>(static_cast<u8>(symbol.binding) << 4 | static_cast<u8>(symbol.type)),
            .other = static_cast<u8>(elf_visibility[static_cast<u8>(symbol.visibility)] | symbol.target_flags),
            .section = symbol.section ? sections_[symbol.section].index : 0,
            .special_section = static_cast<u16>(symbol.is_common ? u32{common_index} : 0),
            .value = symbol.is_common ? u64{1} << symbol.align_log2 : symbol.offset + symbol.mode,
            .size = symbol.size};
  }

  template <typename Visit>
  void visit_symbols(Visit visit) const {
    visit({});
    visit({.name = static_cast<u32>(fixed_strings.size()), .info = file_symbol, .special_section = absolute_index});
    for (const SectionPlan& section : sections_)
      if (section.symbol) visit({.info = section_symbol, .section = section.index});
    for (const GroupPlan& group : groups_)
      if (group.symbol) visit({.name = group.name, .section = group.index});
    for (const SymbolId id : order_) visit(record_of(id));
  }

  void write_symbols() {
    out_.fill_to(symbols_offset_);
    visit_symbols([&](const SymbolRecord& symbol) {
      const u16 section = symbol.section >= first_reserved ? extended : symbol.section | symbol.special_section;
      if constexpr (is_64_bit) {
        out_.integers(symbol.name, symbol.info, symbol.other, section, symbol.value, symbol.size);
      } else {
        out_.integers(symbol.name, Word(symbol.value), Word(symbol.size), symbol.info, symbol.other, section);
      }
    });
    if (!has_extended_indices_) return;
    visit_symbols(
        [&](const SymbolRecord& symbol) { out_.integers(symbol.section >= first_reserved ? symbol.section : 0); });
  }

  void write(const SectionHeader& header) {
    out_.integers(header.name, header.type, Word(header.flags), Word{0}, Word(header.offset), Word(header.size),
                  header.link, header.info, Word(header.alignment), Word(header.entry_size));
  }

  void write_section_headers() {
    out_.fill_to(headers_offset_);
    write({.size = has_extended_indices_ ? section_count_ : 0});
    write({fixed_string(".strtab"), string_table, 0, strings_offset_, strings_size_, 0, 0, 1});
    write({fixed_string(".symtab"), symbol_table, 0, symbols_offset_, indices_offset_ - symbols_offset_, strings_index,
           first_global_, sizeof(Word), symbol_size});
    if (has_extended_indices_)
      write({fixed_string(".symtab_shndx"), index_table, 0, indices_offset_, strings_offset_ - indices_offset_,
             symbols_index, 0, 4, 4});
    write_group_headers();

    u64 relocations = relocations_offset_;
    for (const SectionId id : object_.section_ids()) {
      const Section& section = object_[id];
      const SectionPlan& plan = sections_[id];
      const u32 membership = section.group ? group_flag : 0;
      write({plan.name, section.type, section.flags | membership, plan.offset, section.size,
             section.link ? sections_[section.link].index : 0, 0, u64{1} << section.align_log2, section.entry_size});
      if (!section.fixup_count) continue;
      const u64 size = u64{section.fixup_count} * relocation_size_;
      write({static_cast<u32>(plan.name - relocation_prefix_.size()), has_addends_ ? rela_table : rel_table,
             info_link_flag | membership, relocations, size, symbols_index, plan.index, sizeof(Word),
             relocation_size_});
      relocations += size;
    }
  }

  void write_group_headers() {
    constexpr u32 name = fixed_string(".group");
    u64 offset = groups_offset_;
    for (const GroupId id : groups_.ids()) {
      const GroupPlan& group = groups_[id];
      if (!group.index) continue;
      const u32 signature = group.symbol ? group.symbol : symbols_[object_.groups[id.index].signature].index;
      write({name, group_table, 0, offset, group_size(group), symbols_index, signature, 4, 4});
      offset += group_size(group);
    }
  }

  const Object& object_;
  const Machine& machine_;
  const bool has_addends_ = !machine_.store_addend;  // In its relocations.
  const u32 relocation_size_ = (has_addends_ ? 3 : 2) * sizeof(Word);
  const std::string_view relocation_prefix_ = has_addends_ ? ".rela" : ".rel";
  Stream out_;
  Arena arena_;
  IdVec<SectionId, SectionPlan> sections_{arena_, object_.section_ids().size()};
  IdVec<SymbolId, SymbolPlan> symbols_{arena_, object_.symbol_ids().size()};
  IdVec<GroupId, GroupPlan> groups_{arena_, static_cast<u32>(object_.groups.size())};
  Vec<SymbolId> order_{arena_};  // The object's symbols that are written.
  bool has_extended_indices_ = false;
  bool uses_gnu_extensions_ = false;
  u32 section_count_ = 0;
  u32 symbol_count_ = 0;
  u32 first_global_ = 0;
  u64 strings_size_ = 0;
  u64 relocations_offset_ = 0;
  u64 groups_offset_ = 0;
  u64 symbols_offset_ = 0;
  u64 indices_offset_ = 0;
  u64 strings_offset_ = 0;
  u64 headers_offset_ = 0;
};

}  // namespace

void write_elf(const Object& object, Output& output) {
  if (object.format.machine.pointer_size == 8) return ElfWriter<u64>(object, output).write();
  ElfWriter<u32>(object, output).write();
}

}  // namespace lathe::emit
