// Floating-point constants, and what select_float.rules calls.

#include "emit/data.h"
#include "target/aarch64/constants.h"
#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;

void load(Selector& s, Value value) { emit_load(s, load_opcode(s.type(value)), s.vreg(value), value); }

// A constant need not pass through a vector register.
void store(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::constant || (inst.bits() != 0 && s.use_count(value) > 1))
    return emit_store(s, store_opcode(inst.type()), s.use(value), s.current());
  const Operand bits = inst.bits() ? Operand::use(constant(s, inst.bits())) : zero_register;
  emit_store(s, store_opcode(inst.type().as_integer()), bits, s.current());
}

std::optional<Value> negated(const Selector& s, Value value) {
  return s.op(value) == Op::fneg && s.may_absorb(value) ? std::optional(s[value][0]) : std::nullopt;
}

VReg sign_bit(Selector& s) {
  if (s.type(s.current()) == ir::types::f32) return s.recipe(fpr, MOVI_4S_24, 0x80);
  return s.recipe(fpr, LOAD_FLOAT, u64{1} << 63, FMOVDX);
}

void move_bits(Selector& s, Value value) {
  const ir::Type from = s.type(value);
  const bool gives_float = s.type(s.current()).is_float();
  if (gives_float == from.is_float()) return s.alias(s.current(), value);
  s.alias(s.current(), gives_float ? from_general(s, from, s.use(value)) : to_general(s, from, s.vreg(value)));
}

#include "target/aarch64/select_float.rules.inc"

}  // namespace

bool select_float(Selector& s, Value value) { return select_float_rules(s, value); }

VReg to_general(Selector& s, ir::Type type, VReg value) {
  return s.compute(gpr, type.bits() == 64 ? FMOVXD : FMOVWS, value);
}

VReg from_general(Selector& s, ir::Type type, Operand value) {
  return s.compute(fpr, type.bits() == 64 ? FMOVDX : FMOVSW, value);
}

VReg pool_constant(Selector& s, Span<const u8> bytes) {
  const bool is_full = bytes.size() == 16;
  return s.recipe(is_full ? vec : fpr, LOAD_CONSTANT, s.function.make_constant(bytes, bytes.size()),
                  is_full ? LDRQ : LDRD);
}

VReg materialize_float(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  const u32 width = inst.type().bits();
  u8 bytes[16];
  if (inst.op() == Op::wide_constant) {
    const Span<const u64> words = s.source.wide_words(inst);
    if (words[0] == 0 && words[1] == 0) return s.recipe(vec, MOVI_2D, 0);
    for (const u32 i : {0, 1}) emit::store_integer(bytes + 8 * i, words[i], 8, false);
    return pool_constant(s, bytes);
  }
  if (inst.bits() == 0) return s.has(Feature::neon) ? s.recipe(fpr, MOVI_2D, 0) : s.recipe(fpr, FMOVDX, zero_register);
  if (const auto small = width == 16 ? std::nullopt : encode_small_float(inst.bits(), width))
    return s.recipe(fpr, width == 64 ? FMOVDi : FMOVSi, *small);
  if (width < 64 || ConstantPlan(inst.bits()).steps().size() == 1)
    return s.recipe(fpr, LOAD_FLOAT, inst.bits(), width == 64 ? FMOVDX : FMOVSW);
  emit::store_integer(bytes, inst.bits(), 8, false);
  return pool_constant(s, {bytes, 8});
}

}  // namespace lathe::aarch64
