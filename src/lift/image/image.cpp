#include "lift/image/image.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "driver/files.h"
#include "lift/image/byte_reader.h"
#include "lift/image/elf_file.h"
#include "lift/image/hexadecimal.h"
#include "lift/image/loaders.h"

namespace lathe::lift {
namespace {

constexpr auto by_address = [](const auto& a, const auto& b) { return a.address < b.address; };

// The last that starts at or before the address.
template <typename Item>
const Item* last_from(const std::vector<Item>& items, Address address) {
  const auto after =
      std::partition_point(items.begin(), items.end(), [&](const Item& item) { return item.address <= address; });
  return after == items.begin() ? nullptr : &after[-1];
}

template <typename Item>
const Item* containing(const std::vector<Item>& ranges, Address address) {
  const Item* range = last_from(ranges, address);
  return range && range->contains(address) ? range : nullptr;
}

bool takes_no_room(const Section& section) { return section.is_zeroed && section.is_thread_local; }

// The least is the best name.
auto rank(const Symbol& symbol) {
  const size_t underscores = std::min(symbol.name.find_first_not_of('_'), symbol.name.size());
  return std::tuple(symbol.kind == Symbol::label, symbol.name.starts_with(".L"), symbol.is_old_version, underscores,
                    -symbol.binding, symbol.name.size());
}

bool names_an_address(const Image& image, const Symbol& symbol) {
  if (symbol.name.empty() || symbol.kind == Symbol::section || symbol.kind == Symbol::thread_local_object) return false;
  if (!symbol.is_defined) return image.kind == Image::object;
  return image.segment_at(symbol.address) || image.segment_at(symbol.address - 1);
}

// An overlay may share its addresses with another section, and only the first is kept.
void drop_overlays(std::vector<Section>& sections) {
  Address end = 0;
  std::erase_if(sections, [&](const Section& section) {
    if (takes_no_room(section)) return false;
    if (section.address < end) return true;
    end = section.end();
    return false;
  });
}

void add_given_entries(const LoadOptions& options, Image& image) {
  for (const CodeAddress given : options.entries) {
    const CodeAddress entry = given | options.is_thumb | image.is_microcontroller;
    if (!image.may_be_code(address_of(entry))) fail("the entry 0x", Hexadecimal{given}, " is not in the file's code");
    if (entry % 4 == 2) fail("the entry 0x", Hexadecimal{given}, " is not aligned for A32; is it Thumb?");
    image.roots.push_back({entry, Root::given});
    if (!image.entry && image.kind == Image::raw) image.entry = entry;
  }
}

}  // namespace

Range checked_range(u64 address, u64 size, std::string_view what) {
  if (address + size > 0xfffffff8) fail(what, " runs past the end of the 32-bit address space");
  return {static_cast<Address>(address), static_cast<u32>(size)};
}

void ImageIndexer::index_memory(Image& image) {
  std::sort(image.segments.begin(), image.segments.end(), by_address);
  for (size_t i = 1; i < image.segments.size(); ++i) {
    Segment& before = image.segments[i - 1];
    const u32 room = image.segments[i].address - before.address;
    if (room == 0 || before.bytes.size() > room) fail_as_damaged("two of its segments overlap");
    before.size = std::min(before.size, room);
  }
  std::sort(image.sections.begin(), image.sections.end(), [](const Section& a, const Section& b) {
    return std::tuple(a.address, !takes_no_room(a), a.is_zeroed, a.name) <
           std::tuple(b.address, !takes_no_room(b), b.is_zeroed, b.name);
  });
  drop_overlays(image.sections);

  const auto add_code = [&](Range range) {
    range.size = std::min<size_t>(range.size, image.bytes_at(range.address).size());
    if (range.size != 0) image.code.push_back(range);
  };
  for (const Section& section : image.sections)
    if (section.is_executable && !section.is_zeroed) add_code(section);
  if (!image.code.empty()) return;
  for (const Segment& segment : image.segments)
    if (segment.is_executable) add_code(segment);
}

void ImageIndexer::index_symbols(Image& image) {
  std::sort(image.relocations.begin(), image.relocations.end(), [](const Relocation& a, const Relocation& b) {
    return std::tuple(a.address, a.type, a.symbol) < std::tuple(b.address, b.type, b.symbol);
  });
  std::sort(image.mappings.begin(), image.mappings.end(), [](const Mapping& a, const Mapping& b) {
    return std::tuple(a.address, b.kind) < std::tuple(b.address, a.kind);
  });

  std::vector<SymbolId>& ids = image.by_address_;
  for (u32 i = 0; i < image.symbols.size(); ++i) {
    Symbol& symbol = image.symbols[i];
    if (!names_an_address(image, symbol)) continue;
    ids.emplace_back(i);
    const Mapping* mapping = symbol.kind == Symbol::label ? last_from(image.mappings, symbol.address) : nullptr;
    if (mapping && mapping->kind == Mapping::thumb && image.may_be_code(symbol.address)) symbol.is_thumb = true;
  }
  std::sort(ids.begin(), ids.end(), [&](SymbolId a, SymbolId b) {
    if (image[a].address != image[b].address) return image[a].address < image[b].address;
    return std::pair(rank(image[a]), a) < std::pair(rank(image[b]), b);
  });

  std::vector<SymbolId>& covering = image.covering_;
  for (const SymbolId id : ids) {
    const Symbol& symbol = image[id];
    if (symbol.size == 0 || (!covering.empty() && symbol.end() <= image[covering.back()].end())) continue;
    if (!covering.empty() && image[covering.back()].address == symbol.address) covering.pop_back();
    covering.push_back(id);
  }
  const auto same_address = [&](SymbolId a, SymbolId b) { return image[a].address == image[b].address; };
  ids.erase(std::unique(ids.begin(), ids.end(), same_address), ids.end());
}

Image Image::load(std::vector<u8> file, const LoadOptions& options) {
  if (file.empty()) fail("the file is empty");
  Image image;
  image.file = std::move(file);
  if (ElfFile::has_magic(image.file)) {
    const ElfFile elf(image.file);
    elf.describe_processor(image);
    elf.header.e_type == ET_REL ? load_object(elf, options, image) : load_linked(elf, options, image);
  } else {
    load_raw(options, image);
  }
  add_given_entries(options, image);
  return image;
}

Image Image::load_file(const std::string& path, const LoadOptions& options) {
  const driver::InputFile input(path);
  const auto* bytes = reinterpret_cast<const u8*>(input.contents().data());
  return load({bytes, bytes + input.contents().size()}, options);
}

const Segment* Image::segment_at(Address address) const { return containing(segments, address); }

const Section* Image::section_at(Address address) const {
  const Section* section = last_from(sections, address);
  while (section && section != sections.data() && takes_no_room(*section) && kind != object) --section;
  return section && section->contains(address) ? section : nullptr;
}

Span<const u8> Image::bytes_at(Address address) const {
  const Segment* segment = segment_at(address);
  if (!segment || address - segment->address >= segment->bytes.size()) return {};
  return segment->bytes.subspan(address - segment->address);
}

std::optional<u32> Image::read(Address address, u32 size) const {
  const Segment* segment = segment_at(address);
  if (!segment || segment->end() - address < size) return std::nullopt;
  const Span<const u8> bytes =
      segment->bytes.subspan(std::min<size_t>(address - segment->address, segment->bytes.size()));
  return ByteReader(bytes).number(std::min<size_t>(size, bytes.size()));
}

std::optional<u32> Image::pointer_at(Address address) const {
  const Relocation* relocation = kind == object ? nullptr : relocation_at(address);
  if (!relocation) return read(address);
  if (relocation->type == RelocationType::relative) return relocation->addend;
  if (!relocation->symbol) return std::nullopt;
  const Symbol& symbol = (*this)[relocation->symbol];
  if (!symbol.is_defined || symbol.kind == Symbol::ifunc) return std::nullopt;
  switch (relocation->type) {
    case RelocationType::abs32: return symbol.code_address() + relocation->addend;
    case RelocationType::glob_dat:
    case RelocationType::jump_slot: return symbol.code_address();
    default: return std::nullopt;
  }
}

bool Image::is_read_only(Address address) const {
  const Segment* segment = segment_at(address);
  if (!segment) return false;
  if (!segment->is_writable || relro.contains(address)) return true;
  // Firmware often has one segment for everything.
  const Section* section = section_at(address);
  return section && (!section->is_writable || section->name.starts_with(".data.rel.ro"));
}

bool Image::may_be_code(Address address) const { return containing(code, address); }

SymbolId Image::symbol_at(Address address) const {
  const auto found = std::partition_point(by_address_.begin(), by_address_.end(),
                                          [&](SymbolId id) { return (*this)[id].address < address; });
  return found != by_address_.end() && (*this)[*found].address == address ? *found : SymbolId();
}

SymbolId Image::symbol_around(Address address) const {
  const auto starts_by = [&](SymbolId id) { return (*this)[id].address <= address; };
  const auto after = std::partition_point(covering_.begin(), covering_.end(), starts_by);
  if (after != covering_.begin() && (*this)[after[-1]].contains(address)) return after[-1];
  if (kind != object || segment_at(address)) return {};

  // The nearer neighbour, if it is undefined.
  constexpr u32 furthest = 1 << 19;
  const auto next = std::partition_point(by_address_.begin(), by_address_.end(), starts_by);
  const u32 back = next == by_address_.begin() ? ~0U : address - (*this)[next[-1]].address;
  const u32 ahead = next == by_address_.end() ? ~0U : (*this)[*next].address - address;
  if (std::min(back, ahead) > furthest) return {};
  const SymbolId nearest = back <= ahead ? next[-1] : *next;
  return (*this)[nearest].is_defined ? SymbolId() : nearest;
}

SymbolId Image::find_symbol(std::string_view name) const {
  const auto shortcomings = [&](SymbolId id) {
    const Symbol& symbol = (*this)[id];
    return std::tuple(!symbol.is_defined, symbol.is_old_version, symbol.binding == Symbol::local);
  };
  SymbolId best;
  for (const SymbolId id : IdRange<SymbolId>{0, static_cast<u32>(symbols.size())})
    if ((*this)[id].name == name && (!best || shortcomings(id) < shortcomings(best))) best = id;
  return best;
}

const Relocation* Image::relocation_at(Address address) const {
  const Relocation* relocation = last_from(relocations, address);
  return relocation && relocation->address == address ? relocation : nullptr;
}

}  // namespace lathe::lift
