// Writes a relocatable XCOFF64 file:
//
//   header, section headers, contents, relocations, symbols, strings
//
// Every csect gets an address, and a relocated field holds the value that it would have at those addresses. The linker
// adds how far the symbol has moved. In the symbol table a csect comes just before its labels.

#include <algorithm>
#include <array>
#include <utility>

#include "emit/object.h"
#include "emit/stream.h"
#include "emit/xcoff/xcoff.h"
#include "support/error.h"

namespace lathe::emit::xcoff {
namespace {

constexpr u32 header_size = 24;
constexpr u32 section_header_size = 72;
constexpr u32 relocation_size = 14;

enum SymbolClass : u8 { external = 2, file = 103, hidden_external = 107, weak_external = 111 };
enum CsectType : u8 { undefined = 0, definition = 1, label = 2, common = 3 };
enum AuxiliaryType : u8 { csect_entry = 251, file_entry = 252 };
enum RelocationType : u8 {
  r_pos = 0x00,
  r_neg = 0x01,
  r_toc = 0x03,
  r_rba = 0x18,
  r_rbr = 0x1a,
  r_tls = 0x20,
  r_tls_ie = 0x21,
  r_tls_le = 0x23,
  r_tlsm = 0x24,
  r_tocu = 0x30,
  r_tocl = 0x31,
};

struct SectionKind {
  std::string_view name;
  u32 flags;
  bool has_contents;
};
enum SectionIndex : u8 { text, data, bss, tdata, tbss, section_kind_count };
constexpr SectionKind section_kinds[] = {{".text", 0x20, true},
                                         {".data", 0x40, true},
                                         {".bss", 0x80, false},
                                         {".tdata", 0x400, true},
                                         {".tbss", 0x800, false}};

// The order of csects in the file.
enum Rank : u8 { code, constants, variables, descriptors, anchor, cells, far_cells, commons, threads, thread_commons };
constexpr SectionIndex section_of_rank[] = {text, text, data, data, data, data, data, bss, tdata, tbss};

struct Relocation {
  RelocationType type;
  u8 length;  // In bits, less one. The top bit says that the field is signed.
};

Relocation relocation_of(u32 type) {
  switch (type) {
    case branch: return {r_rbr, 0x80 | 25};
    case absolute_branch: return {r_rba, 25};
    case cell:
    case module_cell: return {r_toc, 15};
    case cell_upper:
    case module_cell_upper: return {r_tocu, 15};
    case cell_lower:
    case module_cell_lower: return {r_tocl, 15};
    case general_dynamic: return {r_tls, 63};
    case initial_exec: return {r_tls_ie, 63};
    case local_exec: return {r_tls_le, 63};
    case module_handle: return {r_tlsm, 63};
    default: return {r_pos, static_cast<u8>(size_of_fixup(type) * 8 - 1)};
  }
}

class ObjectWriter {
 public:
  ObjectWriter(const Object& object, Output& output) : object_(object), out_(output, true) {}

  void write() {
    assign_addresses();
    number_symbols();
    lay_out();
    write_headers();
    for (const SectionId id : order_) write_contents(id);
    out_.fill_to(relocations_offset_);
    for (const SectionId id : order_) write_relocations(id);
    write_symbols();
    write_strings();
    out_.flush();
  }

 private:
  struct SectionPlan {
    u16 number = 0;  // Zero if it has no csects.
    u64 address = 0;
    u64 size = 0;
    u64 contents = 0;
    u64 relocations = 0;
    u32 relocation_count = 0;
  };
  struct CsectPlan {
    u64 address = 0;
    u32 symbol = 0;
    SectionIndex section = text;
    SymbolId first_label;
  };
  struct SymbolPlan {
    u32 index = 0;
    SymbolId next_label;
  };
  // A csect that no symbol stands for has only the first, and an undefined symbol only the second.
  struct Entry {
    SectionId csect;
    SymbolId symbol;
  };

  Rank rank_of(const Section& csect) const {
    const bool is_common = csect.named_after && object_[csect.named_after].is_common;
    switch (csect.type) {
      case program: return code;
      case read_only: return constants;
      case descriptor: return descriptors;
      case toc_anchor: return anchor;
      case toc_cell: return cells;
      case far_toc_cell: return far_cells;
      case thread_data: return threads;
      case thread_zeros: return thread_commons;
      default: return is_common ? commons : variables;
    }
  }

  void assign_addresses() {
    u64 address = 0;
    for (u8 rank = code; rank <= thread_commons; ++rank) {
      if (rank == threads) address = 0;  // Those of thread-local variables are offsets.
      SectionPlan& section = sections_[section_of_rank[rank]];
      for (const SectionId id : object_.section_ids()) {
        const Section& csect = object_[id];
        if (rank_of(csect) != rank) continue;
        address = align_to(address, std::max<u64>(u64{1} << csect.align_log2, section.number ? 1 : 4));
        if (!section.number) section = {.number = ++section_count_, .address = address};
        if (rank == anchor) anchor_ = id;
        csects_[id] = {.address = address, .section = section_of_rank[rank]};
        address += csect.size;
        if (!fits_unsigned(address, 56)) fail("the object is too large");
        section.size = align_to(address, 4) - section.address;
        order_.push_back(id);
      }
    }
  }

  // Each symbol takes two entries, as does the file's.
  void number_symbols() {
    const auto add = [&](SectionId csect, SymbolId symbol) {
      entries_.push_back({csect, symbol});
      if (symbol) symbols_[symbol].index = 2 * entries_.size();
      strings_size_ += name_of(entries_.back()).size() + 1;
    };
    for (u32 i = object_.symbols.size(); i-- > 0;) {
      const SymbolId id(i);
      const SymbolEntry& symbol = object_[id];
      if (symbol.section && object_[symbol.section].named_after != id && (!symbol.is_private || symbol.is_referenced))
        symbols_[id].next_label = std::exchange(csects_[symbol.section].first_label, id);
    }
    for (const SymbolId id : object_.symbol_ids()) {
      if (object_[id].section || !object_[id].is_referenced) continue;
      if (object_[id].binding == Binding::local)
        fail("local symbol '", object_[id].name, "' is used but never defined");
      add({}, id);
    }
    for (const SectionId id : order_) {
      add(id, object_[id].named_after);
      csects_[id].symbol = 2 * entries_.size();
      for (SymbolId symbol = csects_[id].first_label; symbol; symbol = symbols_[symbol].next_label) add(id, symbol);
    }
    if (!fits_unsigned(strings_size_, 32)) unsupported("more than 4 GB of names");
  }

  std::string_view name_of(const Entry& entry) const {
    return entry.symbol ? object_[entry.symbol].name : object_[entry.csect].name;
  }

  void lay_out() {
    for (const SectionId id : order_)
      visit_relocations(id, [&](u64, u32, Relocation) { ++sections_[csects_[id].section].relocation_count; });
    u64 offset = header_size + section_count_ * section_header_size;
    for (u32 i = 0; i < section_kind_count; ++i)
      if (section_kinds[i].has_contents) sections_[i].contents = std::exchange(offset, offset + sections_[i].size);
    relocations_offset_ = offset;
    for (SectionPlan& section : sections_)
      if (section.relocation_count)
        section.relocations = std::exchange(offset, offset + u64{section.relocation_count} * relocation_size);
    symbols_offset_ = offset;
  }

  void write_headers() {
    constexpr u16 magic = 0x01f7;
    out_.integers(magic, section_count_, u32{0}, symbols_offset_, u16{0}, u16{0}, 2 * (entries_.size() + 1));
    for (u32 i = 0; i < section_kind_count; ++i) {
      const SectionPlan& section = sections_[i];
      if (!section.number) continue;
      const u64 name_end = out_.position() + 8;
      out_.bytes(section_kinds[i].name);
      out_.fill_to(name_end);
      out_.integers(section.address, section.address, section.size, section.contents, section.relocations, u64{0},
                    section.relocation_count, u32{0}, section_kinds[i].flags, u32{0});
    }
  }

  // Fields and relocations.

  SectionId csect_of(Symbol symbol) const {
    return symbol.kind == SymbolKind::section ? SectionId(symbol.index) : object_.symbols[symbol.index].section;
  }
  u64 address_of(Symbol symbol) const {
    const SectionId csect = csect_of(symbol);
    if (!csect) return 0;
    return csects_[csect].address + (symbol.kind == SymbolKind::section ? 0 : object_.symbols[symbol.index].offset);
  }
  u32 index_of(Symbol symbol) const {
    return symbol.kind == SymbolKind::section ? csects_[SectionId(symbol.index)].symbol
                                              : symbols_[SymbolId(symbol.index)].index;
  }

  // What is added to the field's bytes.
  u64 value_of(const Fixup& fixup, const Piece& piece, u64 field) const {
    constexpr u64 branch_bits = 0x3fffffc;
    const u64 target = address_of(fixup.symbol) + fixup.addend;
    const u64 in_toc = anchor_ ? target - csects_[anchor_].address : 0;
    switch (relocation_of(fixup.type).type) {
      case r_rbr: return (target - field) & branch_bits;
      case r_rba:
      case r_tlsm: return 0;
      // What does not fit is the linker's to solve, which arranges the TOC anew.
      case r_toc:
      case r_tocl: return in_toc;
      case r_tocu: return (in_toc + 0x8000) >> 16;
      default:
        return fixup.type == toc_distance ? in_toc : target - (piece.minus ? address_of(numbered(piece.minus)) : 0);
    }
  }

  void write_contents(SectionId id) {
    const CsectPlan& csect = csects_[id];
    if (!section_kinds[csect.section].has_contents) return;
    const u64 start = sections_[csect.section].contents + csect.address - sections_[csect.section].address;
    for (const Piece* piece = object_[id].first; piece; piece = piece->next) {
      out_.fill_to(start + piece->offset);
      out_.bytes_with_fields(
          piece->bytes, piece->fixups, [](const Fixup& fixup) { return size_of_fixup(fixup.type); },
          [&](const Fixup& fixup, u8* field) {
            const u32 size = size_of_fixup(fixup.type);
            const u64 value = value_of(fixup, *piece, csect.address + piece->offset + fixup.offset);
            for (u32 i = 0; i < size; ++i) field[i] |= value >> 8 * (size - 1 - i);
          });
    }
  }

  // A difference takes two relocations, or within a csect none.
  template <typename Visit>
  void visit_relocations(SectionId id, Visit visit) const {
    for (const Piece* piece = object_[id].first; piece; piece = piece->next) {
      const SectionId subtracted = piece->minus ? object_[piece->minus].section : SectionId();
      for (const Fixup& fixup : piece->fixups) {
        if (subtracted && subtracted == csect_of(fixup.symbol)) continue;
        const u64 address = csects_[id].address + piece->offset + fixup.offset;
        const Relocation relocation = relocation_of(fixup.type);
        visit(address, index_of(fixup.symbol), relocation);
        if (piece->minus || fixup.type == toc_distance)
          visit(address, index_of(piece->minus ? numbered(piece->minus) : start_of(anchor_)),
                Relocation{r_neg, relocation.length});
      }
    }
  }

  void write_relocations(SectionId id) {
    visit_relocations(id, [&](u64 address, u32 symbol, Relocation relocation) {
      out_.integers(address, symbol, relocation.length, u8{relocation.type});
    });
  }

  // Symbols.

  void write_symbols() {
    constexpr u16 debug_section = 0xfffe;
    constexpr u16 c_for_any_64_bit_processor = 0x0002;
    u32 name = sizeof(u32);
    const auto next_name = [&](std::string_view text) { return std::exchange(name, name + text.size() + 1); };
    out_.integers(u64{0}, next_name(file_symbol), debug_section, c_for_any_64_bit_processor, u8{file}, u8{1});
    out_.integers(u32{0}, next_name(source_name_), u64{0}, u8{0}, u8{file_entry});
    for (const Entry& entry : entries_) write_symbol(entry, next_name(name_of(entry)));
  }

  void write_symbol(const Entry& entry, u32 name) {
    constexpr u16 visibilities[] = {0, 0x2000, 0x3000};
    constexpr SymbolClass classes[] = {hidden_external, external, weak_external};  // By Binding.
    static constexpr SymbolEntry nameless;
    const SymbolEntry& symbol = entry.symbol ? object_[entry.symbol] : nameless;
    u64 address = 0;
    u64 length = 0;  // For a label, the index of its csect.
    u16 section = 0;
    u8 type = undefined;
    u8 storage_class = symbol.target_flags;
    if (entry.csect) {
      const Section& csect = object_[entry.csect];
      const CsectPlan& plan = csects_[entry.csect];
      const bool is_label = entry.symbol != csect.named_after;
      address = plan.address + symbol.offset;
      length = is_label ? plan.symbol : csect.size;
      section = sections_[plan.section].number;
      type = is_label ? u8{label} : csect.align_log2 << 3 | (symbol.is_common ? common : definition);
      storage_class = csect.type;
    }
    out_.integers(address, name, section, visibilities[static_cast<u8>(symbol.visibility)],
                  u8{classes[static_cast<u8>(symbol.binding)]}, u8{1});
    out_.integers(u32(length), u32{0}, u16{0}, type, storage_class, u32(length >> 32), u8{0}, u8{csect_entry});
  }

  void write_strings() {
    const auto write_string = [&](std::string_view text) {
      out_.bytes(text);
      out_.integers(u8{0});
    };
    out_.integers(u32(strings_size_));
    write_string(file_symbol);
    write_string(source_name_);
    for (const Entry& entry : entries_) write_string(name_of(entry));
  }

  static constexpr std::string_view file_symbol = ".file";

  const Object& object_;
  const std::string_view source_name_ = object_.module.source_name;
  Stream out_;
  Arena arena_;
  std::array<SectionPlan, section_kind_count> sections_;
  IdVec<SectionId, CsectPlan> csects_{arena_, object_.section_ids().size()};
  IdVec<SymbolId, SymbolPlan> symbols_{arena_, object_.symbol_ids().size()};
  Vec<SectionId> order_{arena_};
  Vec<Entry> entries_{arena_};
  SectionId anchor_;
  u16 section_count_ = 0;
  u64 relocations_offset_ = 0;
  u64 symbols_offset_ = 0;
  u64 strings_size_ = sizeof(u32) + file_symbol.size() + 1 + source_name_.size() + 1;
};

}  // namespace

void write_object(const Object& object, Output& output) { ObjectWriter(object, output).write(); }

}  // namespace lathe::emit::xcoff
