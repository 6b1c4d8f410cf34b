// The part of Globals that makes regions of data, and the aliases into them.

#include <algorithm>
#include <tuple>
#include <utility>

#include "lift/image/hexadecimal.h"
#include "lift/raise/contents.h"
#include "lift/raise/globals.h"
#include "lift/raise/text.h"
#include "support/error.h"

namespace lathe::lift::raise {
namespace {

using ir::Global;
using ir::GlobalId;
using ir::GlobalKind;
using ir::Linkage;

constexpr u32 largest_alignment = 8;  // Of any scalar.

// Whether llc finds such a section by itself, or has no use for it.
bool is_ordinary(std::string_view name) {
  constexpr std::string_view prefixes[] = {".data",     ".bss",  ".rodata",          ".tdata",
                                           ".tbss",     ".got",  "COMMON",           ".ARM.",
                                           ".eh_frame", ".note", ".gcc_except_table"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool names_data(const Symbol& symbol) {
  return symbol.is_defined && !symbol.is_code() && symbol.kind != Symbol::section && !symbol.name.empty() &&
         !symbol.name.starts_with(".L");
}

// The last of the sorted ranges that starts at or before the address.
template <typename Item>
const Item* last_from(const std::vector<Item>& ranges, Address address) {
  const auto after =
      std::partition_point(ranges.begin(), ranges.end(), [&](Range range) { return range.address <= address; });
  return after == ranges.begin() ? nullptr : &after[-1];
}

}  // namespace

void Globals::index_data() {
  for (const SymbolId id : IdRange<SymbolId>{0, static_cast<u32>(image.symbols.size())})
    if (names_data(image[id])) data_symbols_.push_back(id);
  const auto key = [&](SymbolId id) {
    const Symbol& symbol = image[id];
    const size_t underscores = symbol.name.find_first_not_of('_');
    return std::tuple(symbol.kind != Symbol::thread_local_object, symbol.address, symbol.size == 0,
                      symbol.binding == Symbol::weak, underscores, symbol.name, !symbol.is_dynamic, id);
  };
  std::ranges::sort(data_symbols_, {}, key);
  const auto are_same = [&](SymbolId a, SymbolId b) {
    return image[a].address == image[b].address && image[a].name == image[b].name;
  };
  data_symbols_.erase(std::unique(data_symbols_.begin(), data_symbols_.end(), are_same), data_symbols_.end());

  std::vector<Range> all;
  for (const Block& block : routines.map.blocks) all.push_back({block.address, block.end - block.address});
  std::ranges::sort(all, {}, &Range::address);
  for (const Range block : all) {
    if (blocks_.empty() || blocks_.back().end() < block.address) blocks_.push_back(block);
    blocks_.back().size = std::max(blocks_.back().end(), block.end()) - blocks_.back().address;
  }
}

Globals::Region& Globals::add_region(Range range, std::string_view name, const Section* section,
                                     std::vector<SymbolId> symbols) {
  Global global{.linkage = Linkage::private_,
                .is_constant = image.is_read_only(range.address),
                .alignment = section ? section->alignment : 1U << std::countr_zero(range.address | largest_alignment),
                .size = range.size};
  if (section && image.kind == Image::object && !is_ordinary(name)) global.section = name;
  const Symbol* only = symbols.size() == 1 && image[symbols[0]].size == range.size ? &image[symbols[0]] : nullptr;
  if (only) link_as(global, *only);
  if (only && name == "COMMON") global.linkage = Linkage::common;
  global.name = names_.claim(only ? only->name : name, only && is_exported(*only));
  Region& region = regions_.emplace_back(Region{range, add(global), std::move(symbols)});
  if (only) parts_[region.symbols[0].index] = region.global;
  return *(by_global_[region.global.index] = &region);
}

Globals::Region& Globals::region_of(Range range, std::string_view name, const Section* section) {
  Region*& known = by_address_[{range.address, false}];
  if (known) return *known;
  const auto from = [&](u64 address) {
    return std::ranges::partition_point(data_symbols_, [&](SymbolId id) {
      return image[id].kind == Symbol::thread_local_object || image[id].address < address;
    });
  };
  // An object has gaps between its sections, so a symbol at the end of one is its own.
  const u64 end = u64{range.end()} + (image.kind == Image::object);
  return *(known = &add_region(range, name, section, {from(range.address), from(end)}));
}

Globals::Region& Globals::thread_block() {
  Region*& known = by_address_[{0, true}];
  if (known) return *known;
  const auto is_thread_local = [&](SymbolId id) { return image[id].kind == Symbol::thread_local_object; };
  known = &add_region(image.thread_locals, ".tls", nullptr,
                      {data_symbols_.begin(), std::ranges::partition_point(data_symbols_, is_thread_local)});
  known->is_thread_local = true;
  Global& global = module[known->global];
  global.tls = ir::TlsModel::general_dynamic;
  global.is_constant = false;
  global.alignment = image.thread_locals.alignment;
  return *known;
}

Reference Globals::thread_local_at(SymbolId symbol, u32 offset) {
  if (symbol && !image[symbol].is_defined) return Reference{import(symbol)} + offset;
  // The symbol of a section has an address, and the others an offset.
  if (symbol)
    offset +=
        image[symbol].address - (image[symbol].kind == Symbol::thread_local_object ? 0 : image.thread_locals.address);
  return name_data(thread_block(), offset);
}

Reference Globals::got() {
  const Section* section = image.section_at(image.got);
  if (image.kind != Image::object) return locate(image.got);
  return {(section ? region_of(*section) : region_of({image.got, 0}, ".got", nullptr)).global};
}

Reference Globals::locate(Address address) {
  const Reference in_code{code, static_cast<i32>(address)};
  if (image.may_be_code(address)) return in_code;
  const Section* section = image.section_at(address);
  if (!section) section = last_from(image.sections, address);
  const Segment* segment = image.sections.empty() ? last_from(image.segments, address) : nullptr;
  if (section ? section->is_executable : !segment || segment->is_executable) return in_code;
  const Region& region = section ? region_of(*section) : region_of(*segment, ".data", nullptr);
  return Reference{region.global} + (address - region.address);
}

// Data among the code runs from one block to the next.
Globals::Region* Globals::pool_at(Address address) {
  const Range* code_range = last_from(image.code, address);
  const Range* before = last_from(blocks_, address);
  if (!code_range || !code_range->contains(address) || (before && before->contains(address))) return nullptr;
  const Range* after = before ? before + 1 : blocks_.data();
  const Address start = std::max(code_range->address, before ? before->end() & -largest_alignment : 0);
  const Address end =
      after == blocks_.data() + blocks_.size() ? code_range->end() : std::min(code_range->end(), after->address);
  // Two may start in the same eight bytes, but their ends differ.
  Region*& known = by_address_[{end, true}];
  if (!known) {
    const auto is_before = [&](SymbolId id) {
      return image[id].kind == Symbol::thread_local_object || image[id].address < start;
    };
    std::vector<SymbolId> symbols;
    for (auto id = std::ranges::partition_point(data_symbols_, is_before);
         id != data_symbols_.end() && image[*id].address < end; ++id)
      if (!before || image[*id].address >= before->end()) symbols.push_back(*id);
    known = &add_region({start, end - start}, concat("pool_", Hexadecimal{start}), nullptr, std::move(symbols));
    known->is_pool = true;
  }
  return known;
}

Reference Globals::string_around(const Section& section, Address address) {
  const Span<const u8> bytes = image.bytes_at(section.address);
  u32 start = std::min<size_t>(address - section.address, bytes.size());
  const u32 end = std::find(bytes.begin() + start, bytes.end(), 0) - bytes.begin();
  // An empty string that follows a zero is one of its own.
  while (start > 0 && bytes[start - 1] != 0) --start;
  const auto [found, is_new] = strings_.try_emplace(section.address + start);
  if (is_new) {
    const std::string_view text(reinterpret_cast<const char*>(bytes.data()) + start, end - start);
    found->second = add({.name = names_.claim_for_text(text), .alignment = section.alignment});
    define_string(module, found->second, text);
  }
  return Reference{found->second} + (address - found->first);
}

GlobalId Globals::add_part(const Region& region, u32 offset, u32 size, std::string_view name) {
  Global part{.name = name, .tls = module[region.global].tls, .size = size};
  if (is_partial_ && !region.is_pool) {
    part.is_constant = module[region.global].is_constant;
    return add(part);
  }
  part.kind = GlobalKind::alias;
  part.linkage = Linkage::private_;
  part.value_type = ir::types::i8;
  part.target = region.global;
  part.target_offset = offset;
  return add(part);
}

GlobalId Globals::part_for(const Region& region, SymbolId id) {
  const Symbol& symbol = image[id];
  // A linked file has two symbols for what it exports.
  for (auto other = std::ranges::lower_bound(region.symbols, symbol.address, {},
                                             [&](SymbolId each) { return image[each].address; });
       other != region.symbols.end() && image[*other].address == symbol.address; ++other)
    if (image[*other].name == symbol.name) id = *other;
  if (const auto found = parts_.find(id.index); found != parts_.end()) return found->second;
  const Relocation* copy = region.is_thread_local ? nullptr : image.relocation_at(symbol.address);
  if (copy && copy->type == RelocationType::copy && copy->symbol) return parts_[id.index] = import(copy->symbol);
  const u32 offset = symbol.address - (region.is_thread_local ? 0 : region.address);
  const GlobalId part = add_part(region, offset, symbol.size, names_.claim(symbol.name, is_exported(image[id])));
  if (module[part].kind == GlobalKind::alias) link_as(module[part], image[id]);
  return parts_[id.index] = part;
}

Reference Globals::name_data(Region& region, u32 offset) {
  const Reference whole = Reference{region.global} + offset;
  if (offset >= region.size) return whole;
  const Address address = offset + (region.is_thread_local ? 0 : region.address);
  const auto address_of_symbol = [&](SymbolId id) { return image[id].address; };
  if (const auto after = std::ranges::upper_bound(region.symbols, address, {}, address_of_symbol);
      after != region.symbols.begin()) {
    const SymbolId id = *std::ranges::lower_bound(region.symbols, image[after[-1]].address, {}, address_of_symbol);
    // A weak one may end up elsewhere, without its neighbours.
    if (image[id].binding == Symbol::weak && image.kind == Image::object) return whole;
    if (image[id].contains(address) || image[id].address == address)
      return Reference{part_for(region, id)} + (address - image[id].address);
  }
  const std::optional<std::string_view> text = region.is_thread_local ? std::nullopt : string_at(image, address);
  const bool is_string = text && is_text(*text) && offset + text->size() < region.size && !image.relocation_at(address);
  if (!is_string && image.kind == Image::object) return whole;
  const auto [found, is_new] = region.unnamed.try_emplace(offset);
  if (!is_new) return {found->second};
  if (is_string && is_partial_) {
    define_string(module, found->second = add({.name = names_.claim_for_text(*text), .alignment = 1}), *text);
  } else if (is_string) {
    found->second = add_part(region, offset, text->size() + 1, names_.claim_for_text(*text));
  } else {
    found->second = add_part(region, offset, 0,
                             names_.claim(concat(region.is_thread_local ? "tls_" : "data_", Hexadecimal{address})));
  }
  return {found->second};
}

std::vector<ir::Initializer::Address> Globals::pointers_in(const Region& region) {
  std::vector<ir::Initializer::Address> pointers;
  const u32 size = region.is_thread_local ? image.thread_locals.initialized_size : region.size;
  const auto add_pointer = [&](Address at, Reference target, GlobalId minus) {
    const u32 offset = at - region.address;
    if (size - offset < 4 || (!pointers.empty() && pointers.back().offset + 4 > offset)) return;
    target = name(target);
    if (!target.global) return;
    use(target.global);
    pointers.push_back({offset, 4, target.global, minus, i64{target.offset} - (minus ? offset : 0)});
  };
  auto relocation = std::ranges::lower_bound(image.relocations, region.address, {}, &Relocation::address);
  if (image.kind == Image::object || image.kind == Image::shared) {
    for (; relocation != image.relocations.end() && relocation->address - region.address < size; ++relocation) {
      const bool is_relative = relocation->type == RelocationType::rel32;
      // A pool's other words are only ever loaded as literals.
      if (region.is_pool && relocation->type != RelocationType::abs32 && !is_relative) continue;
      if (const std::optional<Reference> target = target_of(*relocation))
        add_pointer(relocation->address, is_relative ? *target + relocation->address : *target,
                    is_relative ? region.global : GlobalId());
    }
    return pointers;
  }
  const u32 stored = std::min<size_t>(size, image.bytes_at(region.address).size());
  for (Address at = align_to(region.address, 4); at - region.address < stored; at += 4) {
    const Relocation* exact = image.relocation_at(at);
    if (const std::optional<Reference> target = exact ? target_of(*exact) : guess(image.read(at).value_or(0)))
      add_pointer(at, *target, {});
  }
  return pointers;
}

void Globals::fill_regions() {
  std::vector<std::pair<Region*, std::vector<ir::Initializer::Address>>> found;
  while (!unfilled_.empty()) {
    Region* region = unfilled_.back();
    unfilled_.pop_back();
    if (is_partial_ && !region->is_pool) {
      module[region->global].linkage = Linkage::external;
      continue;
    }
    for (const SymbolId id : region->symbols)
      if (is_exported(image[id]) && !image[id].is_old_version) use(part_for(*region, id));
    found.emplace_back(region, pointers_in(*region));
  }
  for (const auto& [region, pointers] : found) {
    std::vector<u32> cuts;
    const Address base = region->is_thread_local ? 0 : region->address;
    for (const SymbolId id : region->symbols)
      cuts.insert(cuts.end(), {image[id].address - base, image[id].end() - base});
    for (const auto& [offset, part] : region->unnamed)
      cuts.insert(cuts.end(), {offset, static_cast<u32>(offset + module[part].size)});
    const u32 stored = region->is_thread_local ? image.thread_locals.initialized_size : region->size;
    define_contents(module, region->global, image, {region->address, stored}, std::move(cuts), pointers);
  }
}

}  // namespace lathe::lift::raise
