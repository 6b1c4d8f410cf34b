// Puts NEON instructions together, and finds the register, or the part of one, that already holds an operand.

#include "legalize/vector_builder.h"
#include "target/arm/encoding.h"
#include "target/arm/vector_select.h"

namespace lathe::arm {

using machine::Opcode;

void OperandList::add_lanes(const machine::InstInfo& row, Lanes lanes) {
  if (count_ + 2 == row.operands.size()) add({number(lanes.is_unsigned)});
  if (count_ + 1 == row.operands.size()) add({number(lanes.size)});
}

bool is_encodable(const Selector& s, Opcode opcode, Span<const Operand> operands) {
  const Span<const Operand> row = s.function.info(opcode).operands;
  OperandList placed;
  for (u32 i = 0; i < row.size(); ++i)
    placed.add({!row[i].is_vreg() ? operands[i] : Operand::physical(row[i].detail == gpr ? r0 : q0)});
  return bool{try_to_encode(opcode, placed.all(), s.is_thumb())};
}

VReg neon(Selector& s, Opcode opcode, const OperandList& operands, Lanes lanes) {
  const machine::InstInfo& row = s.function.info(opcode);
  const VReg result = s.new_vreg(row.operands[0].detail);
  OperandList all{Operand::define(result)};
  all.add(operands.all());
  all.add_lanes(row, lanes);
  s.emit_list(opcode, all.all());
  return result;
}

VReg update_part(Selector& s, Opcode opcode, Operand whole, u32 tied_at, const OperandList& others, Lanes lanes) {
  const VReg result = s.new_vreg(s.function.vregs[whole.vreg()].reg_class);
  OperandList all{Operand::define(result).at_part(whole.part())};
  all.add(others.all().first(tied_at));
  all.add({whole});
  all.add(others.all().subspan(tied_at));
  all.add_lanes(s.function.info(opcode), lanes);
  s.emit_list(opcode, all.all());
  return result;
}

Operand vector(Selector& s, Value value) {
  value = legalize::without_bitcasts(s.source, value);
  const ir::Inst& inst = s[value];
  if (inst.op() != ir::Op::shuffle || is_quad(inst.type()) || !is_quad(s.type(inst[0]))) return s.use(value);
  return half(s, inst[0], s.source.mask(inst)[0] != 0);
}

Operand half(Selector& s, Value value, u32 which) {
  value = legalize::without_bitcasts(s.source, value);
  const ir::Inst& inst = s[value];
  if (!is_quad(inst.type())) return vector(s, value);
  // One step back is enough: the legaliser has undone longer chains of splits and joins.
  if (inst.op() == ir::Op::shuffle && !is_quad(s.type(inst[0]))) return s.use(inst[which]);
  return s.use(value).at_part(which * double_width);
}

VReg own_register(Selector& s, Operand vector, bool is_quad) {
  if (is_quad || s.function.width(vector.vreg()) == double_width) return vector.vreg();
  return neon(s, VORRd, {vector, vector});
}

VReg join_halves(Selector& s, Operand low, Operand high) {
  auto is_half = [&](Operand operand, u32 which) {
    return operand.is_vreg() && s.function.width(operand.vreg()) == quad_width &&
           operand.part() == which * double_width;
  };
  auto insert = [&](VReg whole, u32 which, Operand part) {
    if (!part.is_vreg()) return whole;
    return update_part(s, VORRd_into, Operand::use(whole).at_part(which * double_width), 2, {part, part});
  };
  if (is_half(low, 0) && is_half(high, 1) && low.value == high.value) return low.vreg();
  if (is_half(low, 0) && !high.is_vreg()) return low.vreg();
  if (!low.is_vreg()) return insert(s.recipe(qpr, machine::generic::undef), 1, high);
  const VReg started = s.new_vreg(qpr);
  s.emit(VORRd, Operand::define(started), low, low);
  return insert(started, 1, high);
}

Lane lane_of(Selector& s, Value value, u32 index) {
  const u32 in_half = 64 / s.type(value).element_bits();
  return {half(s, value, index / in_half), index % in_half};
}

}  // namespace lathe::arm
