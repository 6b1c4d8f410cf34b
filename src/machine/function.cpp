#include "machine/function.h"

#include <algorithm>

#include "machine/target.h"

namespace lathe::machine {

Function::Function(const ir::Function& source, const Target& target, const Options& options)
    : source(source),
      target(target),
      options(options),
      insts(arena()),
      operand_pool(arena()),
      blocks(arena(), source.block_count()),
      edge_pool(arena()),
      order(arena()),
      vregs(arena()),
      recipes(arena()),
      slots(arena()),
      wide_immediates(arena()),
      clobber_sets(arena()),
      constants(arena()),
      jump_tables(arena()),
      labels(arena()),
      unwind_steps(arena()),
      table_(target.instructions.data()),
      constant_index_(arena()) {
  insts.reserve(source.insts.size() + 16);
  operand_pool.reserve(source.insts.size() * 4 + 64);
  for (const ir::StackSlot& slot : source.tables().slots) slots.add({slot.size, slot.alignment});
  labels.append(source.labels);
}

RegSet Function::clobbers(const Inst& inst) const {
  RegSet regs = info(inst).clobbers;
  if (info(inst).has(InstInfo::variadic))
    for (const Operand& operand : operands(inst))
      if (operand.kind == OperandKind::clobbers) regs |= clobber_sets[operand.value];
  return regs;
}

u32 Function::width(VReg vreg) const { return target.registers.classes[vregs[vreg].reg_class].width; }

RegSet Function::units(const Operand& operand) const {
  const u32 count = operand.is_vreg() ? width(operand.vreg()) : 1;
  return RegSet::of(operand.reg & -count, count);
}

bool Function::may_branch(const Inst& inst) const {
  if (!info(inst).has(InstInfo::variadic) || info(inst).has(InstInfo::terminator))
    return info(inst).has(InstInfo::terminator);
  return std::ranges::find(operands(inst), OperandKind::block, &Operand::kind) != operands(inst).end();
}

Operand Function::make_immediate(i64 number) {
  if (fits_signed(number, 32)) return Operand::immediate(static_cast<i32>(number));
  wide_immediates.push_back(number);
  return Operand::of(OperandKind::wide_immediate, wide_immediates.size() - 1);
}

Operand Function::make_clobbers(RegSet regs) {
  if (clobber_sets.empty() || clobber_sets.back() != regs) clobber_sets.push_back(regs);
  return Operand::of(OperandKind::clobbers, clobber_sets.size() - 1);
}

Operand Function::make_constant(Span<const u8> bytes, u32 alignment) {
  constexpr u32 vacant = ~0U;
  auto find = [&](Span<const u8> key) -> u32& {
    const u32 mask = constant_index_.size() - 1;
    u32 at = std::hash<std::string_view>()({reinterpret_cast<const char*>(key.data()), key.size()}) & mask;
    while (constant_index_[at] != vacant && !std::ranges::equal(constants[constant_index_[at]].bytes, key))
      at = (at + 1) & mask;
    return constant_index_[at];
  };
  if (constants.size() * 2 >= constant_index_.size()) {
    constant_index_.assign(std::max(16U, constant_index_.size() * 4), vacant);
    for (u32 i = 0; i < constants.size(); ++i) find(constants[i].bytes) = i;
  }
  u32& index = find(bytes);
  if (index == vacant) {
    index = constants.size();
    constants.push_back({arena().copy(bytes), alignment});
  }
  constants[index].alignment = std::max(constants[index].alignment, alignment);
  return Operand::of(OperandKind::constant, index);
}

Operand Function::make_external(std::string_view name) {
  return Operand::of(OperandKind::external, source.tables().external(name));
}

Inst Function::make_unwind(const UnwindStep& step) {
  unwind_steps.push_back(step);
  return make(generic::unwind, {Operand::of(OperandKind::extra, unwind_steps.size() - 1)});
}

}  // namespace lathe::machine
