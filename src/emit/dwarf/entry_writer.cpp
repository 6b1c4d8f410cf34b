#include "emit/dwarf/entry_writer.h"

#include <algorithm>

#include "support/error.h"

namespace lathe::emit::dwarf {
namespace {

// A string up to this long stands in its entry. It is hardly longer than an offset, and needs no relocation.
constexpr size_t longest_inline_string = 11;

}  // namespace

EntryWriter::EntryWriter(Object& object, u32 version)
    : wanted(object.arena),
      object_(object),
      metadata_(object.module.metadata),
      version_(version),
      info_section_(object.section({.name = ".debug_info"})),
      abbreviation_section_(object.section({.name = ".debug_abbrev"})),
      string_section_(object.section(
          {.name = ".debug_str", .flags = section_flag::merge | section_flag::strings, .entry_size = 1})),
      out_(object),
      abbreviations_(object.arena, object.format),
      strings_(object.arena, object.format),
      places_(object.arena, metadata_.size()),
      forward_references_(object.arena),
      abbreviation_index_(object.arena, 256),
      shapes_(object.arena) {
  // Room that is never touched costs nothing, and growing would copy.
  constexpr u64 largest_section = u64{1} << 30;
  const u64 string_bytes = metadata_.string_bytes() + metadata_.size();
  if (string_bytes > largest_section) unsupported("more than 1 GiB of debug strings");
  strings_.bytes.reserve(string_bytes);
  out_.bytes.reserve(std::min(metadata_.size() * u64{32}, largest_section));
  out_.fixups.reserve(metadata_.size());
  forward_references_.reserve(metadata_.size());
}

void EntryWriter::start_unit() {
  const u8 address_size = object_.format.machine.pointer_size;
  unit_start_ = out_.start_length();
  out_.integer(version_, 2);
  if (version_ >= 5) out_.bytes.append({DW_UT_compile, address_size});
  out_.section_offset(abbreviation_section_, 0);
  if (version_ < 5) out_.byte(address_size);
}

void EntryWriter::end_unit() {
  for (const Reference& reference : forward_references_) {
    assert(is_written(reference.entity));
    out_.patch(reference.field, places_[reference.entity] - unit_start_, 4);
  }
  forward_references_.clear();
  out_.end_length(unit_start_);
}

void EntryWriter::finish() {
  abbreviations_.byte(0);
  out_.append_to(info_section_);
  object_.append(abbreviation_section_, abbreviations_.chunk());
  object_.append(string_section_, strings_.chunk());
}

void EntryWriter::begin(u16 tag, MetadataId entity) {
  if (shape_.count) seal(true);
  entry_start_ = out_.size();
  out_.bytes.extend(2);
  shape_.words[shape_.count++] = tag << 8;
  if (entity && !is_written(entity)) places_[entity] = entry_start_;
}

void EntryWriter::end() { shape_.count ? seal(false) : out_.byte(0); }

void EntryWriter::seal(bool has_children) {
  shape_.words[0] |= has_children;
  const Span<const u32> shape(shape_.words, shape_.count);
  u32 code = find_abbreviation(shape).code;
  if (code == 0) code = add_abbreviation(shape);
  out_.bytes[entry_start_] = code | 0x80;
  out_.bytes[entry_start_ + 1] = code >> 7;
  shape_.count = 0;
}

EntryWriter::Abbreviation& EntryWriter::find_abbreviation(Span<const u32> shape) {
  u32 hash = 0;
  for (const u32 word : shape) hash = hash * 33 + word;
  const u32 mask = abbreviation_index_.size() - 1;
  for (u32 at = hash * 0x9e3779b1 >> 16;; ++at) {
    Abbreviation& slot = abbreviation_index_[at & mask];
    if (slot.code == 0 || std::ranges::equal(shapes_[slot.shape], shape)) return slot;
  }
}

u32 EntryWriter::add_abbreviation(Span<const u32> shape) {
  // These take just two bytes. A smaller number padded to that length would mislead LLVM's tools.
  constexpr u32 first_code = 1 << 7;
  constexpr u32 code_count = (1 << 14) - first_code;
  if (abbreviation_count_ == code_count) unsupported("more than ", code_count, " forms of debug entry");
  const u32 code = first_code + abbreviation_count_++;
  if (abbreviation_count_ * 2 > abbreviation_index_.size()) {
    const Vec<Abbreviation> old = std::move(abbreviation_index_);
    abbreviation_index_ = Vec<Abbreviation>(object_.arena, old.size() * 4);
    for (const Abbreviation& entry : old)
      if (entry.code) find_abbreviation(shapes_[entry.shape]) = entry;
  }
  find_abbreviation(shape) = {code, shapes_.append(shape)};

  abbreviations_.uleb(code);
  for (const u32 word : shape) {
    abbreviations_.uleb(word >> 8);
    abbreviations_.byte(word & 255);
  }
  abbreviations_.integer(0, 2);
  return code;
}

void EntryWriter::constant(Attribute attribute, const ir::Number& value, bool is_signed) {
  if (value.bits <= 64)
    return is_signed ? signed_number(attribute, sign_extend(value.words[0], value.bits))
                     : number(attribute, value.words[0]);
  const bool high_first = object_.format.machine.is_big_endian;
  add(attribute, DW_FORM_block1);
  out_.byte(sizeof(value.words));
  out_.integer(value.words[high_first], 8);
  out_.integer(value.words[!high_first], 8);
}

void EntryWriter::string(Attribute attribute, MetadataId id) {
  const std::string_view text = metadata_.string(id);
  if (text.empty()) return;
  if (text.size() <= longest_inline_string) {
    add(attribute, DW_FORM_string);
    return out_.string(before_zero(text));
  }
  if (places_[id] == 0) {
    places_[id] = strings_.size() + 1;
    std::memcpy(strings_.bytes.extend(text.size()), text.data(), text.size());
    strings_.byte(0);
  }
  add(attribute, DW_FORM_strp);
  out_.section_offset(string_section_, places_[id] - 1);
}

void EntryWriter::reference(Attribute attribute, MetadataId entity) {
  if (!is_written(entity)) {
    want(entity);
    forward_references_.push_back({out_.size(), entity});
  } else if (places_[entity] < unit_start_) {
    add(attribute, DW_FORM_ref_addr);
    return out_.section_offset(info_section_, places_[entity]);
  }
  add(attribute, DW_FORM_ref4);
  out_.integer(places_[entity] - unit_start_, 4);
}

void EntryWriter::section_offset(Attribute attribute, SectionId section, u64 offset) {
  add(attribute, DW_FORM_sec_offset);
  out_.section_offset(section, offset);
}

void EntryWriter::expression(Attribute attribute, Span<const u8> bytes, Span<const Fixup> fixups) {
  if (bytes.empty()) return;
  add(attribute, DW_FORM_exprloc);
  out_.uleb(bytes.size());
  for (Fixup fixup : fixups) {
    fixup.offset += out_.size();
    out_.fixups.push_back(fixup);
  }
  out_.bytes.append(bytes);
}

void EntryWriter::code_range(ir::GlobalId function, Range range) {
  out_.enter(function);
  add(DW_AT_low_pc, DW_FORM_addr);
  out_.code_address(range.start);
  add(DW_AT_high_pc, DW_FORM_data4);
  out_.code_distance(range.start, range.end, 4);
}

void EntryWriter::zero_base_address() {
  add(DW_AT_low_pc, DW_FORM_addr);
  out_.integer(0, object_.format.machine.pointer_size);
}

}  // namespace lathe::emit::dwarf
