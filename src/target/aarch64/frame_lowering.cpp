// Turns allocated machine code into instructions that all have an encoding, in one pass.
//
// Slots become addresses, the allocator's moves and spills become real ones, and a prologue and epilogues are added.
// What stands in for the allocator's instructions may use x16, and leaves the flags alone.
//
// Needs: registers allocated and blocks laid out. Leaves: no slots, and no generic instruction but `unwind`.

#include "target/aarch64/frame_lowering.h"

#include "target/aarch64/constants.h"
#include "target/aarch64/frame_builder.h"

namespace lathe::aarch64 {

using machine::FrameState;
using machine::Function;
using machine::OperandKind;
namespace generic = machine::generic;

void FrameLowering::lower(Function& function) const { FrameBuilder(function).run(); }

FrameBuilder::FrameBuilder(Function& function)
    : PlainFrameWriter(function), layout_(lay_out_frame(function)), table_branches_(function.arena()) {}

void FrameBuilder::run() {
  const bool may_wrap = function_.options.optimize && (layout_.save_count > 0 || layout_.locals_size > 0);
  lower_code(may_wrap ? shrink_wrap(function_, layout_.saved) : IdVec<BlockId, FrameState>(function_.arena()));
  if (!table_branches_.empty()) compact_tables();
}

void FrameBuilder::lower_generic(const Inst& inst) {
  if (inst.opcode < generic::copy || inst.opcode > generic::reload) return;
  const Operand to = function_.operands(inst)[0];
  const Operand from = function_.operands(inst)[1];
  const machine::VRegInfo& value = function_.vregs[(inst.opcode == generic::reload ? from : to).vreg()];
  if (inst.opcode == generic::copy || inst.opcode == generic::move) {
    if (to.reg == from.reg) return;
    if (value.reg_class >= vec) return emit(VMOV, to.reg, from.reg, i32{shape_16b});
    return emit(value.reg_class == gpr ? MOVX : FMOVD, to.reg, from.reg);
  }
  const Address slot = reach(locate(Operand::slot(value.slot), 0), register_info.classes[value.reg_class].spill_size);
  if (inst.opcode == generic::spill)
    return emit(value.reg_class == gpr ? STRX : value.reg_class == fpr ? STRD : STRQ, from.reg, slot);
  emit(value.reg_class == gpr ? LDRX : value.reg_class == fpr ? LDRD : LDRQ, to.reg, slot);
}

void FrameBuilder::load_immediate(Reg reg, u64 number) {
  const ConstantPlan plan(number);
  for (const auto [opcode, operand] : plan.steps()) {
    if (opcode == MOVKW || opcode == MOVKX) {
      emit(opcode, reg, reg, operand);
    } else if (opcode == ORRWri || opcode == ORRXri) {
      emit(opcode, reg, xzr, operand);
    } else {
      emit(opcode, reg, operand);
    }
  }
}

void FrameBuilder::add_offset(Reg to, Location from) {
  const u64 magnitude = from.offset < 0 ? -from.offset : from.offset;
  if (magnitude >= 1 << 24) {
    load_immediate(x16, magnitude);
    return emit(from.offset < 0 ? SUB_SP : ADD_SP, to, from.base, x16);
  }
  const Opcode opcode = from.offset < 0 ? SUBXri : ADDXri;
  const auto low = static_cast<i32>(magnitude & 0xfff);
  const auto high = static_cast<i32>(magnitude - low);
  if (high) emit(opcode, to, from.base, high);
  if (low || (!high && to != from.base)) emit(opcode, to, high ? to : from.base, low);
}

Address FrameBuilder::reach(Location location, u32 size) {
  if (is_offset(location.offset, size)) return at(location.base, location.offset);
  const i64 low = is_offset(location.offset & 0xfff, size) ? location.offset & 0xfff : 0;
  add_offset(x16, {location.base, location.offset - low});
  return at(x16, low);
}

FrameBuilder::Location FrameBuilder::locate(const Operand& base, i64 offset) const {
  if (base.kind != OperandKind::slot) return {base.reg, offset};
  const machine::Slot& slot = function_.slots[ir::SlotId(base.value)];
  return {slot.base, slot.offset + offset};
}

// A slot or the stack pointer is the second operand, of an addition or of one register's load or store.
void FrameBuilder::copy(const Inst& inst) {
  const Function::Operands operands = function_.operands(inst);
  const bool is_on_stack = operands.size() > 2 && (operands[1].kind == OperandKind::slot || operands[1].reg == sp);
  if (!is_on_stack || inst.opcode == ADD_SP) return out_.push_back(inst);
  const Location location = locate(operands[1], operands.back().number());
  if (inst.opcode == ADDXri) return add_offset(operands[0].reg, location);
  const Address address = reach(location, address_place(inst.opcode)->field.size());
  function_.operands(inst)[1] = address.base;
  function_.operands(inst)[3].value = address.displacement.value;
  out_.push_back(inst);
}

}  // namespace lathe::aarch64
