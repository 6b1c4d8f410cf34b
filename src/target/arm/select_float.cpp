// Floating-point constants, moves between the register banks, and the functions that select_float.rules calls.
#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using ir::Op;

bool is_number(const Selector& s, Value value) { return s.op(value) == Op::constant; }
VReg word_constant(Selector& s, Value value) { return constant(s, s[value].bits()); }

// One instruction gives both words, and the legaliser asks for the lower just before the upper.
void select_word(Selector& s, Value number) {
  const Value word = s.current();
  const u32 index = s[word].payload();
  const Value twin = s.find_before(word, Op::word_of, number, {});
  VReg words[2];
  words[index] = s.vreg(word);
  words[1 - index] = twin && s[twin].payload() != index && s.try_claim(twin) ? s.vreg(twin) : s.new_vreg(gpr);
  s.emit(VMOVRRD, Operand::define(words[0]), Operand::define(words[1]), number);
}

#include "target/arm/select_float.rules.inc"

}  // namespace

bool select_float(Selector& s, Value value) { return select_float_rules(s, value); }

VReg materialize_float(Selector& s, Value leaf) {
  const ir::Type type = s.type(leaf);
  const u64 bits = s[leaf].bits();
  const bool is_double = type == ir::types::f64;
  if (const auto immediate = float_immediate(bits, is_double); immediate && s.has(Feature::vfp3))
    return s.recipe(type, is_double ? VMOVDi : VMOVSi, *immediate);
  u8 bytes[8];
  for (u32 i = 0; i < 8; ++i) bytes[i] = bits >> 8 * i;
  return s.recipe(type, is_double ? VLDRDpool : VLDRSpool, s.function.make_constant({bytes, type.store_size()}, 4));
}

void move_to_core(Selector& s, VReg value, Span<VReg> words) {
  for (VReg& word : words) word = s.new_vreg(gpr);
  if (words.size() == 1) return s.emit(VMOVRS, Operand::define(words[0]), value);
  for (u32 i = 0; i < words.size(); i += 2)
    s.emit(VMOVRRD, Operand::define(words[i]), Operand::define(words[i + 1]), Operand::use(value).at_part(i));
}

void move_from_core(Selector& s, VReg result, Span<const VReg> words) {
  const Operand defined = Operand::define(result);
  if (words.size() == 1) return s.emit(VMOVSR, defined, words[0]);
  if (words.size() == 2) return s.emit(VMOVDRR, defined, words[0], words[1]);
  s.emit(QUAD_FROM_CORE, defined, words[0], words[1], words[2], words[3]);
}

}  // namespace lathe::arm
