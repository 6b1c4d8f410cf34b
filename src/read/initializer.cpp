// Members are visited in address order. Zeros are never written: a short gap is filled when the next byte comes, and a
// long one ends the piece. So a constant that is all zeros has no pieces, however it was spelled.

#include "read/initializer.h"

#include <algorithm>

namespace lathe::read {
namespace {

using Kind = Constant::Kind;

constexpr u64 longest_filled_gap = 64;
// Bitcode can share members, so a small file can describe an enormous constant.
constexpr u64 max_members = u64{1} << 28;

}  // namespace

ir::Initializer InitializerWriter::flatten(const Constant& constant) {
  pieces_.clear();
  addresses_.clear();
  members_left_ = max_members;
  write(constant, 0);
  end_run();
  return {arena_.copy(Span(pieces_)), arena_.copy(Span(addresses_))};
}

void InitializerWriter::write(const Constant& constant, u64 offset) {
  const Type type = constant.type;
  if (members_left_-- == 0) unsupported("an initialiser of more than ", max_members, " members");
  if (constant.kind == Kind::undef || constant.kind == Kind::zero) return;
  if (constant.kind == Kind::data)
    return write_data({constant.bytes, type.is_vector() ? type.store_size() : types_.size(type)}, offset);
  if (constant.kind >= Kind::global) return write_link_time_value(constant, offset);
  if (type.is_aggregate()) {
    const ir::Aggregate& aggregate = types_[type];
    for (u64 i = 0; i < aggregate.count; ++i) write(pool_.member(constant, i), offset + aggregate.offset(i));
  } else if (!type.is_vector()) {
    write_number(constant, offset);
  } else if (type.element_bits() % 8 == 0) {
    for (u32 i = 0; i < type.lanes(); ++i) write(pool_.member(constant, i), offset + i * type.element_bits() / 8);
  } else {
    write_packed_vector(constant, offset);
  }
}

void InitializerWriter::write_data(Span<const u8> data, u64 offset) {
  if (std::ranges::all_of(data, [](u8 byte) { return byte == 0; })) return;
  end_run();
  pieces_.push_back({offset, data});
}

void InitializerWriter::write_number(const Constant& number, u64 offset) {
  const u32 size = number.type.store_size();
  const u32 words = (size + 7) / 8;
  u64 any_bits = 0;
  for (u32 i = 0; i < words; ++i) any_bits |= number.word(i);
  if (any_bits == 0) return;

  const bool big_endian = types_.layout.is_big_endian();
  // The two doubles of a ppc_fp128 keep their order whatever the order of bytes.
  const bool high_word_first = big_endian && number.type != types::double_double;
  u8* out = extend_run(offset, size);
  for (u32 i = 0; i < words; ++i) {
    const u32 length = std::min(8U, size - i * 8);
    store_bytes(out + (high_word_first ? size - i * 8 - length : i * 8), number.word(i), length, big_endian);
  }
}

// Lanes that are not whole bytes are stored as the integer that a bitcast would give.
void InitializerWriter::write_packed_vector(const Constant& vector, u64 offset) {
  const Type type = vector.type;
  std::vector<u64> words((type.bits() + 63) / 64);
  for (u32 i = 0; i < type.lanes(); ++i) {
    const Constant lane = pool_.member(vector, i);
    if (lane.kind > Kind::wide) unsupported("an expression in an initialiser of type ", type);
    u32 at = (types_.layout.is_big_endian() ? type.lanes() - 1 - i : i) * type.element_bits();
    for (u32 bit = 0; bit < type.element_bits(); ++bit, ++at)
      words[at / 64] |= (lane.word(bit / 64) >> bit % 64 & 1) << at % 64;
  }
  write_number(Constant::wide(Type::integer(type.bits()), words), offset);
}

void InitializerWriter::write_link_time_value(const Constant& constant, u64 offset) {
  const std::optional<LinkTimeValue> value = pool_.evaluate(constant);
  if (value && value->is_number()) return write_number(Constant::scalar(constant.type, value->addend), offset);
  const u32 bits = constant.type.bits();
  if (!value || !value->symbol || bits < 8 || !std::has_single_bit(bits))
    unsupported("an initialiser that no relocation can express");
  end_run();
  addresses_.push_back({offset, bits / 8, value->symbol, value->minus, sign_extend(value->addend, bits)});
}

u8* InitializerWriter::extend_run(u64 offset, u64 size) {
  if (offset - run_offset_ > run_.size() + longest_filled_gap) end_run();
  if (run_.empty()) run_offset_ = offset;
  run_.resize(offset - run_offset_ + size);
  return &run_[offset - run_offset_];
}

void InitializerWriter::end_run() {
  if (!run_.empty()) pieces_.push_back({run_offset_, arena_.copy(Span(run_))});
  run_.clear();
}

}  // namespace lathe::read
