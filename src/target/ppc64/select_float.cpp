// Floating-point constants, moves between register files, and the functions that select_float.rules calls.
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;
namespace types = ir::types;

VReg through_memory(Selector& s, ir::Type from, ir::Type to, VReg value) {
  const Address scratch{s.scratch_slot()};
  const VReg result = s.new_vreg(to);
  emit_store(s, from, value, scratch);
  emit_load(s, to, result, scratch);
  return result;
}

// Whether a double is a normal float too, which takes half the room and loads as the same bits.
bool fits_float(u64 bits) {
  const u32 exponent = bits >> 52 & 0x7ff;
  return (bits & low_mask(29)) == 0 && ((exponent > 1023 - 127 && exponent <= 1023 + 127) || bits << 1 == 0);
}

void same_as(Selector& s, VReg result) { s.alias(s.current(), result); }
void take_integer(Selector& s, VReg converted) { same_as(s, float_to_bits(s, types::f64, converted)); }
VReg give_integer(Selector& s, VReg number) { return bits_to_float(s, types::f64, number); }

void store_constant(Selector& s, Value number, Value pointer) {
  store(s, s.type(number).as_integer(), constant(s, s[number].signed_bits()), pointer);
}

// An integer of more than 53 bits has its last 11 gathered in a sticky bit, so that it is rounded only once on the
// way to a float.
VReg exact_in_double(Selector& s, Value value) {
  const VReg number = sign_extended(s, value);
  if (s.type(value).bits() < 64 || fits_unsigned(possible_bits(s, value), 53)) return number;
  s.emit(CMPLDI, s.compute(gpr, ADDI, s.compute(gpr, SRADI, number, 53), 1), 1);
  const VReg mask = s.compute(gpr, MULLI, as_number(s, cr0_greater()), 2047);
  const VReg sticky = s.compute(gpr, ADD, s.compute(gpr, AND, number, mask), mask);
  return s.compute(gpr, ANDC, s.compute(gpr, OR, number, sticky), mask);
}

#include "target/ppc64/select_float.rules.inc"

}  // namespace

bool select_float(Selector& s, Value value) { return select_float_rules(s, value); }

VReg materialize_float(Selector& s, Value leaf) {
  u64 bits = s[leaf].bits();
  if (bits == 0 && s.has(Feature::vsx)) return s.recipe(fpr, XXLXOR_ZERO);
  u32 size = s.type(leaf).store_size();
  if (size == 8 && fits_float(bits)) {
    bits = std::bit_cast<u32>(static_cast<float>(std::bit_cast<double>(bits)));
    size = 4;
  }
  u8 bytes[8];
  for (u32 i = 0; i < size; ++i) bytes[s.is_big_endian() ? size - 1 - i : i] = bits >> 8 * i;
  return s.hoistable(s.compute(fpr, size == 4 ? LFS : LFD, pool_address(s, {bytes, size}, size)));
}

VReg float_to_bits(Selector& s, ir::Type type, VReg number) {
  if (!s.has(Feature::direct_move)) return through_memory(s, type, type.as_integer(), number);
  if (type == types::f64) return s.compute(gpr, MFVSRD, number);
  return shift_right(s, s.compute(gpr, MFVSRD, s.compute(fpr, XSCVDPSPN, number)), 32);
}

VReg bits_to_float(Selector& s, ir::Type type, VReg bits) {
  if (!s.has(Feature::direct_move)) return through_memory(s, type.as_integer(), type, bits);
  if (type == types::f64) return s.compute(fpr, MTVSRD, bits);
  return s.compute(fpr, XSCVSPDPN, s.compute(fpr, MTVSRD, shift_left(s, bits, 32)));
}

}  // namespace lathe::ppc64
