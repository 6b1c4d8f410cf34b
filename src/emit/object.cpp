#include "emit/object.h"

#include <algorithm>

#include "emit/names.h"
#include "support/error.h"

namespace lathe::emit {
namespace {

u32 hash_name(std::string_view name) { return std::hash<std::string_view>()(name); }
u32 hash_section(const Section& section) { return hash_name(section.name) + section.group.index * 0x9e3779b1; }

// Probes a table whose size is a power of two, up to a vacant slot or one whose id matches.
template <typename IdType, typename Matches>
IdType& probe(Vec<IdType>& table, u32 hash, Matches matches) {
  for (const u32 mask = table.size() - 1;; ++hash) {
    IdType& slot = table[hash & mask];
    if (!slot || matches(slot)) return slot;
  }
}

Binding binding_of(const ir::Global& global) {
  using enum ir::Linkage;
  if (global.is_local() || global.kind == ir::GlobalKind::label) return Binding::local;
  const bool is_strong =
      global.linkage == external || global.linkage == available_externally || global.linkage == common;
  return is_strong ? Binding::global : Binding::weak;
}

}  // namespace

Object::Object(const ir::Module& module, const Format& format) : module(module), format(format) {
  // Untouched room costs nothing, and growing would copy.
  sections.reserve(module.globals.size() + module.comdats.size() + 64);
  symbols.reserve(module.globals.size() * 2 + 64);
  for (const ir::GlobalId id : module.global_ids()) {
    const ir::Global& global = module[id];
    symbols.push_back({
        .name = global.name.empty() ? arena.copy(std::string_view(made_up_name(id))) : global.name,
        .type = global.tls != ir::TlsModel::none ? SymbolType::tls : SymbolType::none,
        .binding = binding_of(global),
        .visibility = global.visibility,
        .is_private = is_private(global),
    });
  }
  groups.reserve(module.comdats.size());
  for (const ir::Comdat& comdat : module.comdats) groups.push_back({comdat.name, comdat.deduplicates});
}

SectionId Object::add_section(const Section& shape) {
  sections.push_back(shape);
  return SectionId(sections.size() - 1);
}

SectionId Object::section(const Section& shape) {
  if (indexed_sections_ * 2 >= section_index_.size()) {
    const Vec<SectionId> old = std::move(section_index_);
    section_index_ = Vec<SectionId>(arena, std::max(64U, old.size() * 4));
    for (const SectionId id : old)
      if (id) probe(section_index_, hash_section((*this)[id]), [](SectionId) { return false; }) = id;
  }
  bool shares_name = false;
  SectionId& slot = probe(section_index_, hash_section(shape), [&](SectionId id) {
    const Section& other = (*this)[id];
    if (other.name != shape.name || other.group != shape.group) return false;
    const bool is_alike =
        other.type == shape.type && other.flags == shape.flags && other.entry_size == shape.entry_size;
    shares_name |= !is_alike;
    return is_alike && other.holds_functions == shape.holds_functions;
  });
  if (!slot) {
    slot = add_section(shape);
    sections.back().shares_name = shares_name;
    ++indexed_sections_;
  }
  return slot;
}

SymbolId Object::add_symbol(const SymbolEntry& entry) {
  symbols.push_back(entry);
  return SymbolId(symbols.size() - 1);
}

SymbolId Object::symbol(std::string_view name) {
  const auto slot_for = [this](std::string_view key) -> SymbolId& {
    return probe(symbol_index_, hash_name(key), [&](SymbolId id) { return (*this)[id].name == key; });
  };
  if ((symbols.size() + 1) * 2 > symbol_index_.size()) {
    symbol_index_.assign(std::bit_ceil(symbols.size() * 3 + 16), {});
    indexed_symbols_ = 0;
  }
  for (; indexed_symbols_ < symbols.size(); ++indexed_symbols_)
    if (!symbols[indexed_symbols_].is_private) slot_for(symbols[indexed_symbols_].name) = SymbolId(indexed_symbols_);
  const SymbolId found = slot_for(name);
  return found ? found : add_symbol({.name = name, .binding = Binding::global});
}

u64 Object::reserve(SectionId id, u64 size, u64 alignment) {
  constexpr u64 largest_section = u64{1} << 48;
  Section& section = (*this)[id];
  const u64 offset = align_to(section.size, alignment);
  if (size > largest_section || offset + size > largest_section) fail("section '", section.name, "' is too large");
  section.size = offset + size;
  section.align_log2 = std::max<u8>(section.align_log2, floor_log2(alignment));
  return offset;
}

void Object::add_piece(SectionId id, const Piece& piece) {
  Section& section = (*this)[id];
  Piece* added = arena.make(piece);
  (section.last ? section.last->next : section.first) = added;
  section.last = added;
  section.fixup_count += piece.fixups.size();
}

// Each run of bytes becomes a piece, together with the addresses that follow it.
void Object::add_initializer(const ir::Initializer& initializer, SectionId section, u64 start) {
  Fixup* fixup = arena.allocate<Fixup>(initializer.addresses.size());
  auto run = initializer.bytes.begin();
  Piece* open = nullptr;
  const auto start_piece = [&](u64 offset, Span<const u8> bytes) {
    add_piece(section, {nullptr, start + offset, bytes, {fixup, size_t{0}}});
    open = (*this)[section].last;
  };
  const auto add_bytes_before = [&](u64 offset) {
    for (; run != initializer.bytes.end() && run->offset < offset; ++run) start_piece(run->offset, run->data);
  };
  for (const ir::Initializer::Address& address : initializer.addresses) {
    if (!std::has_single_bit(address.size) || address.size > 8)
      unsupported("an address in a field of ", address.size, " bytes");
    add_bytes_before(address.offset);
    if (!open || open->minus || address.minus || !fits_unsigned(start + address.offset - open->offset, 31))
      start_piece(address.offset, {});
    *fixup++ = {static_cast<u32>(start + address.offset - open->offset),
                field_type(absolute, address.size),
                {SymbolKind::global, address.symbol.index},
                address.addend};
    open->fixups = {open->fixups.data(), fixup};
    open->minus = SymbolId(address.minus.index);
    ++(*this)[section].fixup_count;
  }
  add_bytes_before(~u64{0});
}

u64 Object::append(SectionId section, const Chunk& chunk, u64 alignment, ir::GlobalId function) {
  for (Fixup& fixup : chunk.fixups) resolve(fixup, function);
  const u64 offset = reserve(section, chunk.bytes.size(), alignment);
  add_piece(section, {.offset = offset, .bytes = chunk.bytes, .fixups = chunk.fixups, .function = function});
  return offset;
}

void Object::resolve(Fixup& fixup, ir::GlobalId function) {
  Symbol& target = fixup.symbol;
  if (target.kind == SymbolKind::data_base) return;
  if (target.kind == SymbolKind::position) {
    if (format.is_assembly) return;
    const SymbolEntry& start = (*this)[code_of(function)];
    fixup.addend += start.offset + target.index;
    target = start_of(start.section);
  } else if (target.kind != SymbolKind::section) {
    assert(target.kind == SymbolKind::global || target.kind == SymbolKind::numbered);
    target.kind = SymbolKind::numbered;
    if (symbols[target.index].is_private && !format.is_assembly) bypass_symbol(fixup);
  }
  (target.kind == SymbolKind::section ? sections[target.index].is_referenced : symbols[target.index].is_referenced) =
      true;
}

void Object::bypass_symbol(Fixup& fixup) {
  const SymbolEntry& symbol = symbols[fixup.symbol.index];
  // The linker finds a merged entry by the symbol's address, which an addend must not move into a neighbour.
  if (!symbol.section || symbol.type == SymbolType::ifunc ||
      ((*this)[symbol.section].flags & (section_flag::merge | section_flag::tls)))
    return;
  // Any other relocation may ask for something that belongs to the symbol, such as an entry in the GOT.
  const auto& plain_types = format.machine.field_relocations;
  if (fixup.type < first_field && std::ranges::find(plain_types, fixup.type) == std::end(plain_types)) return;
  fixup.addend += symbol.offset + symbol.mode;
  fixup.symbol = start_of(symbol.section);
}

}  // namespace lathe::emit
