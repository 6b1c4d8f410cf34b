// The extractors, guards and functions that select_float.rules calls.
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;
using ir::Predicate;

bool is_strict(const Selector& s) { return s.source.is_strict; }

std::optional<i64> bits(const Selector& s, Value value) {
  if (s.op(value) != Op::constant) return {};
  return s[value].bits();
}

bool two(const Selector& s, Value value) {
  return s.is_constant(value, s.type(value) == ir::types::f32 ? std::bit_cast<u32>(2.0F) : std::bit_cast<u64>(2.0));
}

VReg zero(Selector& s) { return s.recipe(s.type(s.current()), V_SET0); }

// A whole vector, since the logical instructions read 16 bytes.
Address lane_mask(Selector& s, u8 top_byte, u8 other_bytes) {
  const u32 size = s.type(s.current()).store_size();
  u8 bytes[16];
  for (u32 i = 0; i < sizeof bytes; ++i) bytes[i] = i % size == size - 1 ? top_byte : other_bytes;
  return pool_address(s, bytes, sizeof bytes);
}
Address sign_mask(Selector& s) { return lane_mask(s, 0x80, 0); }
Address magnitude_mask(Selector& s) { return lane_mask(s, 0x7f, 0xff); }

// CMPSS's immediate for a predicate, where SSE has one.
std::optional<u8> compare_code(Predicate predicate) {
  using enum Predicate;
  constexpr Predicate by_code[] = {f_oeq, f_olt, f_ole, f_uno, f_une, f_uge, f_ugt, f_ord};
  for (u8 code = 0; code < 8; ++code)
    if (by_code[code] == predicate) return code;
  return {};
}

bool has_mask(const Selector& s, Value compare) {
  const Predicate predicate = s[compare].predicate();
  return !is_strict(s) && (compare_code(predicate) || compare_code(swapped(predicate)));
}

// All ones in the low lane if the comparison holds, and else zero.
VReg mask(Selector& s, Value compare) {
  const ir::Inst& inst = s[compare];
  const ir::Type type = s.type(inst[0]);
  const machine::Opcode opcode = type == ir::types::f32 ? CMPSSrri : CMPSDrri;
  if (const auto code = compare_code(inst.predicate())) return s.compute(type, opcode, inst[0], inst[1], *code);
  return s.compute(type, opcode, inst[1], inst[0], *compare_code(swapped(inst.predicate())));
}

void blend(Selector& s, VReg mask, Value if_set, Value if_clear) {
  const VReg set_part = s.compute(s.type(if_set), ANDPSrr, if_set, mask);
  s.produce(ORPSrr, set_part, s.compute(s.type(if_set), ANDNPSrr, mask, if_clear));
}

#include "target/x86_64/select_float.rules.inc"

}  // namespace

bool select_float(Selector& s, Value value) { return select_float_rules(s, value); }

}  // namespace lathe::x86_64
