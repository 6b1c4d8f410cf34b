#include "machine/adjacent_bytes.h"

#include <algorithm>

namespace lathe::machine {
namespace {

using ir::Op;

// Finds which load each byte of a value comes from.
class ByteCollector {
 public:
  explicit ByteCollector(const Selector& s) : s_(s) {}

  // `value` lands `shift` bits up in the whole, and what is at bit `limit` or above is lost on the way.
  bool collect(Value value, u32 shift, u32 limit, u32 depth) {
    const ir::Inst& inst = s_[value];
    if (depth > max_depth) return false;
    auto operand = [&](u32 index, u32 moved) {
      return s_.can_fold(inst[index]) &&
             collect(inst[index], shift + moved, std::min(limit, shift + inst.type().bits()), depth + 1);
    };
    switch (inst.op()) {
      case Op::add:
      case Op::bit_or: return operand(1, 0) && operand(0, 0);
      case Op::shl: return s_.op(inst[1]) == Op::constant && s_[inst[1]].bits() < 64 && operand(0, s_[inst[1]].bits());
      case Op::zext: return operand(0, 0);
      case Op::load:
        return inst.type() == ir::types::i8 && shift % 8 == 0 && shift + 8 <= limit && add(inst[0], shift / 8);
      default: return false;
    }
  }

  std::optional<Bytes> whole() const {
    if (count_ != 2 && count_ != 4 && count_ != 8) return {};
    const bool is_reversed = offsets_[1] < offsets_[0];
    for (u32 i = 0; i < count_; ++i)
      if (!pointers_[i] || offsets_[i] != (is_reversed ? offsets_[0] - i : offsets_[0] + i)) return {};
    return Bytes{pointers_[is_reversed ? count_ - 1 : 0], count_, is_reversed};
  }

 private:
  static constexpr u32 max_depth = 12;

  bool add(Value pointer, u32 position) {
    const bool has_offset = s_.op(pointer) == Op::ptr_add && s_.op(s_[pointer][1]) == Op::constant;
    const Value base = has_offset ? s_[pointer][0] : pointer;
    if (pointers_[position] || (base_ && base_ != base)) return false;
    base_ = base;
    pointers_[position] = pointer;
    offsets_[position] = has_offset ? s_[s_[pointer][1]].bits() : 0;
    ++count_;
    return true;
  }

  const Selector& s_;
  Value base_;
  Value pointers_[8];
  u64 offsets_[8] = {};
  u32 count_ = 0;
};

}  // namespace

std::optional<Bytes> adjacent_bytes(const Selector& s, Value value) {
  const Op last = s.op(s[value][1]);
  if (last != Op::zext && last != Op::shl && last != Op::bit_or) return {};
  ByteCollector collector(s);
  return collector.collect(value, 0, 64, 0) ? collector.whole() : std::nullopt;
}

}  // namespace lathe::machine
