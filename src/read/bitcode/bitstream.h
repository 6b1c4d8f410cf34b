// The container of bitcode: nested blocks of records, packed bit by bit ("LLVM Bitcode File Format").
//
// A field is read with one unaligned load from its bit position, so a stream has no buffer to refill and is cheap to
// copy and to move about. That load may pass the end of the input by a word, which `input_padding` allows.
#pragma once

#include <cstring>
#include <string_view>

#include "read/bitcode/codes.h"
#include "support/error.h"
#include "support/vec.h"

namespace lathe::read::bitcode {

// The fields of one record, which are taken in order. They last until the stream reads another.
class Record {
 public:
  template <typename Code>
  Code code() const {
    return static_cast<Code>(code_);
  }
  size_t size() const { return end_ - next_; }
  bool empty() const { return next_ == end_; }
  std::string_view blob() const { return blob_; }

  u64 take() {
    if (empty()) fail_short();
    return *next_++;
  }
  u64 take_or(u64 if_absent) { return empty() ? if_absent : *next_++; }
  // The sign is in the lowest bit. "Minus zero" is the most negative number.
  u64 take_signed() {
    const u64 field = take();
    return !(field & 1) ? field >> 1 : field == 1 ? u64{1} << 63 : -(field >> 1);
  }
  Span<const u64> take(u64 count) {
    if (count > size()) fail_short();
    next_ += count;
    return {next_ - count, count};
  }
  Span<const u64> take_rest() { return take(size()); }
  // One character from each field.
  std::string_view take_text(u64 length, Arena& arena);
  std::string_view take_text(Arena& arena) { return take_text(size(), arena); }
  Span<const u64> peek() const { return {next_, end_}; }

 private:
  friend class Bitstream;

  [[noreturn]] static void fail_short();

  u32 code_ = 0;
  const u64* next_ = nullptr;
  const u64* end_ = nullptr;
  std::string_view blob_;
};

// The layout of a record: some single fields, and perhaps an array or a blob.
struct Abbreviation {
  enum class Encoding : u8 { fixed, variable, char6 };
  enum class Tail : u8 { none, array, blob };
  // A literal is a fixed field of no bits.
  struct Field {
    Encoding encoding = Encoding::fixed;
    u8 width = 0;
    u64 literal = 0;
  };

  // Where the fields are if each variable one has a single chunk, as most have. They then come out of one word, all at
  // once and without a branch.
  struct ShortForm {
    static constexpr u32 max_fields = 6;

    bool exists = false;
    u8 width = 0;
    u8 shifts[max_fields] = {};  // These are of the fields after the code, which is a literal.
    u32 masks[max_fields] = {};
    u64 continuation_bits = 0;
  };

  Span<const Field> fields;
  ShortForm short_form;
  Tail tail = Tail::none;
  Field element;
};

// The abbreviations that every block of a kind starts with.
struct BlockInfo {
  static constexpr u32 kinds = 32;
  Span<const Abbreviation> abbreviations[kinds];
};

// Where a block's contents are.
struct Block {
  BlockKind kind = BlockKind::block_info;
  u32 id_width = 0;
  u64 start = 0;  // In bits.
  u64 end = 0;

  explicit operator bool() const { return end != 0; }
};

struct Input {
  const u8* data = nullptr;
  BlockInfo block_info;
};

// Reads the contents of one block. A block inside it is skipped, and can be read with a stream of its own.
class Bitstream {
 public:
  enum class Entry : u8 { end, block, record };

  Bitstream(const Input& input, const Block& block, Arena& arena);
  // A second stream, with the abbreviations that `other` has met.
  Bitstream(const Bitstream& other, Arena& arena);

  Entry next() {
    const u64 word = peek(position_);
    const u32 id = word & ((u64{1} << id_width_) - 1);
    position_ += id_width_;
    if (const u32 index = id - first_abbreviation;
        index < inherited_.size() && read_short(inherited_[index], word >> id_width_))
      return Entry::record;
    return next_after(id);
  }
  // Passes over blocks. False at the end.
  bool next_record() {
    Entry entry = next();
    while (entry == Entry::block) entry = next();
    return entry == Entry::record;
  }
  // What `next` found.
  Record& record() { return record_; }
  const Block& block() const { return inner_; }

  u64 position() const { return position_; }
  void seek(u64 position) { position_ = position; }
  u64 bits_left() const { return position_ < end_ ? end_ - position_ : 0; }
  u64 variable(u32 width);

  // Reads the block that defines abbreviations for others.
  BlockInfo read_block_info();

 private:
  static constexpr u32 unabbreviated = 3;
  static constexpr u32 first_abbreviation = 4;

  static constexpr u32 bits_in_word = 57;  // The fewest that `peek` gives.

  u64 peek(u64 position) const {
    if (position >= end_) fail_overrun();
    u64 word;
    std::memcpy(&word, data_ + position / 8, sizeof(word));
    if constexpr (std::endian::native == std::endian::big) word = __builtin_bswap64(word);
    return word >> position % 8;
  }
  u64 fixed(u32 width) {
    const u64 value = peek(position_) & ((u64{1} << width) - 1);
    position_ += width;
    return value;
  }
  bool read_short(const Abbreviation& layout, u64 word) {
    const Abbreviation::ShortForm& form = layout.short_form;
    if (!form.exists || word & form.continuation_bits || form.width + id_width_ > bits_in_word) return false;
#pragma GCC unroll 6
    for (u32 i = 0; i < form.max_fields; ++i) short_fields_[i] = word >> form.shifts[i] & form.masks[i];
    record_.code_ = layout.fields[0].literal;
    record_.next_ = short_fields_;
    record_.end_ = short_fields_ + layout.fields.size() - 1;
    record_.blob_ = {};
    position_ += form.width;
    return true;
  }
  u64 variable(u64& position, u32 width) const;
  u64 plain_field(u64& position) const;
  u64 field(u64& position, const Abbreviation::Field& layout) const;

  [[noreturn]] static void fail_overrun();
  Entry next_after(u32 id);
  void skip_block();
  Abbreviation read_abbreviation();
  Abbreviation::Field read_field_layout(u32 encoding);
  void read_record(u32 id);
  void read_tail(const Abbreviation& layout);
  u64* room_for(u64 kept, u64 added);

  const u8* data_;
  u64 position_;
  u64 end_;
  u32 id_width_;
  Arena& arena_;
  Span<const Abbreviation> inherited_;
  Vec<Abbreviation> defined_;
  Vec<u64> fields_;
  u64 short_fields_[Abbreviation::ShortForm::max_fields];
  Record record_;
  Block inner_;
};

}  // namespace lathe::read::bitcode
