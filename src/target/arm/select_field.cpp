// Masks and bit fields: their extraction, clearing, insertion and testing.
#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using ir::Op;

bool is_run(u32 mask) { return mask != 0 && ((mask + (mask & -mask)) & mask) == 0; }
bool is_low_run(u32 mask) { return is_run(mask) && (mask & 1); }

// The operand of a foldable operation with a constant.
struct WithConstant {
  Value operand;
  u32 constant;
};

std::optional<WithConstant> match(const Selector& s, Op op, Value value) {
  if (s.op(value) != op || !s.can_fold(value)) return {};
  const auto constant = number(s, s[value][1]);
  if (!constant || (op != Op::bit_and && *constant >= s.type(value).bits())) return {};
  return WithConstant{s[value][0], *constant};
}

// The value whose low bits `placed` has under the mask, if it has zeros elsewhere.
Value inserted_value(const Selector& s, Value placed, u32 mask) {
  const u32 position = std::countr_zero(mask);
  if (machine::possible_bits(s, placed) & ~u64{mask}) return {};
  if (const auto masked = match(s, Op::bit_and, placed); masked && masked->constant == mask) placed = masked->operand;
  if (position != 0) {
    const auto moved = match(s, Op::shl, placed);
    if (!moved || moved->constant != position) return {};
    placed = moved->operand;
  }
  const u32 field = mask >> position;
  if (const auto masked = match(s, Op::bit_and, placed); masked && (masked->constant & field) == field)
    return masked->operand;
  const bool is_extension = s.op(placed) == Op::zext && fits_unsigned(field, s.type(s[placed][0]).bits());
  return is_extension && s.can_fold(placed) ? s[placed][0] : placed;
}

}  // namespace

void select_mask(Selector& s, Value value, u32 mask) {
  const u32 bits = s.type(value).bits();
  const u32 width = std::popcount(mask);
  if (is_low_run(mask)) {
    for (const Op op : {Op::lshr, Op::ashr})
      if (const auto moved = match(s, op, value); moved && moved->constant + width <= bits)
        return s.produce(UBFX, moved->operand, moved->constant, width);
    if (width == 8 || width == 16) return s.produce(width == 8 ? UXTB : UXTH, value);
  }
  if (is_modified_immediate(mask, s.is_thumb())) return s.produce(ANDri, value, static_cast<i32>(mask));
  const u32 hole = ~mask & low_mask(bits);
  if (is_modified_immediate(hole, s.is_thumb())) return s.produce(BICri, value, static_cast<i32>(hole));
  if (is_low_run(mask)) return s.produce(UBFX, value, 0, width);
  if (is_run(hole)) return s.produce(BFC, value, std::countr_zero(hole), std::popcount(hole));
  s.produce(ANDrr, value, constant(s, mask));
}

bool select_insertion(Selector& s) {
  const ir::Inst& inst = s[s.current()];
  for (const u32 side : {0, 1}) {
    const auto kept = match(s, Op::bit_and, inst[side]);
    const Value placed = inst[1 - side];
    if (!kept || number(s, placed)) continue;
    const u32 mask = ~kept->constant & low_mask(inst.type().bits());
    if (const Value inserted = is_run(mask) ? inserted_value(s, placed, mask) : Value()) {
      s.produce(BFI, kept->operand, inserted, std::countr_zero(mask), std::popcount(mask));
      return true;
    }
  }
  return false;
}

void test_mask(Selector& s, Value value, u32 mask) {
  if (const auto moved = match(s, Op::lshr, value); moved && mask <= low_mask(s.type(value).bits() - moved->constant)) {
    value = moved->operand;
    mask <<= moved->constant;
  }
  // In Thumb a shift has a short encoding, and `tst` has none.
  const bool prefers_shift = s.is_thumb() || !is_modified_immediate(mask, false);
  if (prefers_shift && is_run(mask) && mask != ~0U && (mask & 0x80000001)) {
    s.compute(gpr, mask & 1 ? LSLSri : LSRSri, value, 32 - std::popcount(mask));
  } else {
    emit_with_constant(s, bit_test, {}, s.vreg(value), mask);
  }
}

}  // namespace lathe::arm
