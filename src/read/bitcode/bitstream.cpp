#include "read/bitcode/bitstream.h"

namespace lathe::read::bitcode {
namespace {

using Encoding = Abbreviation::Encoding;
using Tail = Abbreviation::Tail;

enum Id : u32 { end_block, enter_block, define_abbreviation };
enum WrittenEncoding : u32 { written_fixed = 1, written_variable, written_array, written_char6, written_blob };

constexpr u32 max_field_width = 32;
constexpr char char6_alphabet[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

Abbreviation::ShortForm short_form_of(const Abbreviation& layout) {
  Abbreviation::ShortForm form;
  const Span<const Abbreviation::Field> fields = layout.fields.subspan(1);
  if (layout.tail != Tail::none || layout.fields[0].width != 0 || fields.size() > form.max_fields) return {};
  for (size_t i = 0; i < fields.size(); ++i) {
    const Abbreviation::Field& field = fields[i];
    if (field.literal != 0 || field.encoding == Encoding::char6 || form.width + field.width >= 64) return {};
    const bool is_variable = field.encoding == Encoding::variable;
    form.shifts[i] = form.width;
    form.masks[i] = low_mask(field.width - is_variable);
    form.width += field.width;
    if (is_variable) form.continuation_bits |= u64{1} << (form.width - 1);
  }
  form.exists = true;
  return form;
}

}  // namespace

void Record::fail_short() { fail("a record is too short"); }
void Bitstream::fail_overrun() { fail("a block ends too soon"); }

std::string_view Record::take_text(u64 length, Arena& arena) {
  const Span<const u64> fields = take(length);
  char* text = arena.allocate<char>(length);
  for (size_t i = 0; i < length; ++i) text[i] = static_cast<char>(fields[i]);
  return {text, length};
}

Bitstream::Bitstream(const Input& input, const Block& block, Arena& arena)
    : data_(input.data),
      position_(block.start),
      end_(block.end),
      id_width_(block.id_width),
      arena_(arena),
      defined_(arena),
      fields_(arena) {
  if (static_cast<u32>(block.kind) < BlockInfo::kinds)
    inherited_ = input.block_info.abbreviations[static_cast<u32>(block.kind)];
}

Bitstream::Bitstream(const Bitstream& other, Arena& arena)
    : data_(other.data_),
      position_(other.position_),
      end_(other.end_),
      id_width_(other.id_width_),
      arena_(arena),
      inherited_(other.inherited_),
      defined_(arena),
      fields_(arena) {
  defined_.append(other.defined_);
}

// Each chunk's top bit says whether another follows.
[[gnu::always_inline]] inline u64 Bitstream::variable(u64& position, u32 width) const {
  const u64 more = u64{1} << (width - 1);
  u64 chunk = peek(position);
  u64 value = chunk & (more - 1);
  position += width;
  for (u32 shift = width - 1; chunk & more; shift += width - 1) {
    chunk = peek(position);
    position += width;
    value |= (chunk & (more - 1)) << shift % 64;
  }
  return value;
}

// The same for chunks of six bits. Their number is hard to predict, so up to four are taken without a branch.
[[gnu::always_inline]] inline u64 Bitstream::plain_field(u64& position) const {
  const u64 word = peek(position);
  const u32 last_chunks = ~word & 0x820820;
  if (last_chunks == 0) [[unlikely]] {
    return variable(position, 6);
  }
  const u32 bits = word & (last_chunks ^ (last_chunks - 1));
  position += std::countr_zero(last_chunks) + 1;
  return (bits & 0x1f) | (bits >> 1 & 0x1f << 5) | (bits >> 2 & 0x1f << 10) | (bits >> 3 & 0x1f << 15);
}

u64 Bitstream::variable(u32 width) { return variable(position_, width); }

[[gnu::always_inline]] inline u64 Bitstream::field(u64& position, const Abbreviation::Field& layout) const {
  if (layout.encoding == Encoding::variable) return variable(position, layout.width);
  const u64 value = (peek(position) & ((u64{1} << layout.width) - 1)) | layout.literal;
  position += layout.width;
  return layout.encoding == Encoding::char6 ? char6_alphabet[value] : value;
}

Bitstream::Entry Bitstream::next_after(u32 id) {
  for (; id == define_abbreviation; id = fixed(id_width_)) defined_.push_back(read_abbreviation());
  if (id == end_block) return Entry::end;
  if (id == enter_block) {
    skip_block();
    return Entry::block;
  }
  read_record(id);
  return Entry::record;
}

void Bitstream::skip_block() {
  inner_.kind = static_cast<BlockKind>(variable(8));
  const u64 id_width = variable(4);
  if (id_width < 2 || id_width > max_field_width) fail("a block has abbreviation ids of ", id_width, " bits");
  inner_.id_width = id_width;
  position_ = align_to(position_, 32);
  const u64 length = fixed(32) * 32;
  if (length > bits_left()) fail("a block runs past the end of what holds it");
  inner_.start = position_;
  inner_.end = position_ += length;
}

Abbreviation::Field Bitstream::read_field_layout(u32 encoding) {
  if (encoding == written_char6) return {Encoding::char6, 6};
  if (encoding != written_fixed && encoding != written_variable) fail("an abbreviation has a bad encoding");
  const u64 width = variable(5);
  if (width > max_field_width || (width == 1 && encoding == written_variable)) fail("an abbreviation has a bad width");
  return {encoding == written_fixed || width == 0 ? Encoding::fixed : Encoding::variable, static_cast<u8>(width)};
}

Abbreviation Bitstream::read_abbreviation() {
  Abbreviation abbreviation;
  Vec<Abbreviation::Field> fields(arena_);
  for (u64 left = variable(5); left > 0; --left) {
    if (fixed(1)) {
      fields.push_back({.literal = variable(8)});
    } else if (const u32 encoding = fixed(3); encoding == written_blob && left == 1) {
      abbreviation.tail = Tail::blob;
    } else if (encoding == written_array && left == 2 && !fixed(1)) {
      abbreviation.tail = Tail::array;
      abbreviation.element = read_field_layout(fixed(3));
      break;
    } else {
      fields.push_back(read_field_layout(encoding));
    }
  }
  if (fields.empty()) fail("an abbreviation has no record code");
  abbreviation.fields = fields;
  abbreviation.short_form = short_form_of(abbreviation);
  return abbreviation;
}

BlockInfo Bitstream::read_block_info() {
  constexpr u32 set_kind = 1;
  BlockInfo info;
  u64 kind = BlockInfo::kinds;
  Vec<Abbreviation> abbreviations(arena_);
  for (u32 id = fixed(id_width_); id != end_block; id = fixed(id_width_)) {
    if (id == define_abbreviation) {
      abbreviations.push_back(read_abbreviation());
      if (kind < BlockInfo::kinds) info.abbreviations[kind] = abbreviations;
    } else if (next_after(id) == Entry::record && record_.code<u32>() == set_kind) {
      kind = record_.take();
      abbreviations = Vec<Abbreviation>(arena_);
    }
  }
  return info;
}

// A field takes at least a bit, so a count is never believed beyond the size of the input.
inline u64* Bitstream::room_for(u64 kept, u64 added) {
  if (kept + added > fields_.size() || added > fields_.size()) [[unlikely]] {
    if (added > end_ || !fits_unsigned(added, 30)) fail_overrun();
    fields_.extend(kept + added + 32 - fields_.size());
  }
  return fields_.data() + kept;
}

void Bitstream::read_record(u32 id) {
  u64 position = position_;  // A local, which stores to the fields cannot alias.
  record_.blob_ = {};
  if (id == unabbreviated) {
    record_.code_ = variable(position, 6);
    const u64 count = variable(position, 6);
    u64* out = room_for(0, count);
    record_.next_ = out;
    record_.end_ = out + count;
    for (u64 i = 0; i < count; ++i) out[i] = plain_field(position);
    position_ = position;
    return;
  }

  const u32 index = id - first_abbreviation;
  if (index >= inherited_.size() + defined_.size()) fail("a record uses an abbreviation that is not defined");
  const Abbreviation& layout = index < inherited_.size() ? inherited_[index] : defined_[index - inherited_.size()];
  u64* out = room_for(0, layout.fields.size());
  record_.next_ = out + 1;
  for (const Abbreviation::Field& single : layout.fields) *out++ = field(position, single);
  record_.end_ = out;
  record_.code_ = fields_[0];
  position_ = position;
  if (layout.tail != Tail::none) read_tail(layout);
}

void Bitstream::read_tail(const Abbreviation& layout) {
  u64 position = position_;
  const u64 count = variable(position, 6);
  if (layout.tail == Tail::blob) {
    position_ = align_to(position, 32);
    if (count > bits_left() / 8) fail_overrun();
    record_.blob_ = {reinterpret_cast<const char*>(data_ + position_ / 8), count};
    position_ = align_to(position_ + count * 8, 32);
    return;
  }
  u64* out = room_for(layout.fields.size(), count);
  const Abbreviation::Field element = layout.element;
  for (u64 i = 0; i < count; ++i) out[i] = field(position, element);
  record_.next_ = fields_.data() + 1;
  record_.end_ = out + count;
  position_ = position;
}

}  // namespace lathe::read::bitcode
