// Turns allocated machine code into instructions that all have an encoding.
//
// Slots become addresses, the allocator's moves and spills become real ones, and a prologue and epilogues are added.
// No register is kept back for an offset that is out of reach: a load uses its own, and anything else one that the
// following instructions show to be dead, or else one that waits on the stack.
//
// Needs: registers allocated and blocks laid out. Leaves: no slots, and no generic instruction but `unwind`.
#include "target/arm/frame_lowering.h"

#include <algorithm>

#include "support/error.h"
#include "target/arm/frame_builder.h"
#include "target/arm/peephole.h"

namespace lathe::arm {

using machine::FrameState;
using machine::Function;
using machine::InstInfo;
using machine::no_reg;
using machine::OperandKind;
using machine::RegSet;
namespace generic = machine::generic;

void FrameLowering::lower(Function& function) const {
  FrameBuilder(function, subtarget_).run();
  if (function.options.optimize) merge_accesses(function, subtarget_.is_thumb());
}

FrameBuilder::FrameBuilder(Function& function, const Subtarget& subtarget)
    : FrameWriter(function),
      is_thumb_(subtarget.is_thumb()),
      layout_(lay_out_frame(function, subtarget)),
      operands_(function.arena()) {}

void FrameBuilder::run() {
  lower_blocks(place_frame(), [&](BlockId block, FrameState state) { lower_block(block, state); });
}

void FrameBuilder::lower_block(BlockId block, FrameState state) {
  const u32 start = out_.size();
  location_ = {};
  describe_frame(state == FrameState::present);
  if (state == FrameState::built) emit_prologue();

  for (rest_ = function_.code(block); !rest_.empty();) {
    const Inst& inst = rest_.front();
    const InstInfo& info = function_.info(inst);
    rest_ = rest_.subspan(1);
    location_ = inst.location;
    if (inst.opcode < generic::first_target) {
      lower_generic(inst);
    } else if (info.has(InstInfo::pseudo)) {
      expand(inst);
    } else if (info.has(InstInfo::returns) && state != FrameState::absent) {
      emit_epilogue(inst);
    } else {
      copy(inst);
    }
  }
  function_.blocks[block].insts = {start, out_.size() - start};
}

void FrameBuilder::lower_generic(const Inst& inst) {
  constexpr Opcode by_width[][4] = {{LDRi, VLDRS, VLDRD, LOAD_QUAD}, {STRi, VSTRS, VSTRD, STORE_QUAD}};
  const Function::Operands operands = function_.operands(inst);
  if (inst.opcode == generic::copy || inst.opcode == generic::move)
    return move(operands[0].reg, operands[1].reg, function_.width(operands[0].vreg()));
  if (inst.opcode != generic::spill && inst.opcode != generic::reload) return;
  const bool stores = inst.opcode == generic::spill;
  const Operand value = operands[stores];
  const u32 kind = value.reg < s0 ? 0 : 1 + floor_log2(function_.width(value.vreg()));
  const Operand slot = Operand::slot(function_.vregs[operands[!stores].vreg()].slot);
  access(by_width[stores][kind], value, location_of(slot), pairable_mark);
}

void FrameBuilder::move(Reg to, Reg from, u32 width) {
  if (to == from) return;
  if (width == quad_width) return emit(VORRq, to, from, from);
  emit(to < s0 ? MOVr : width == single_width ? VMOVS : VMOVD, to, from);
}

// Takes the number a byte at a time, from the top, so that sp stays aligned.
void FrameBuilder::add(Reg to, Reg from, i32 number) {
  if (number == 0) return move(to, from);
  for (u32 rest = number < 0 ? -static_cast<u32>(number) : number; rest != 0; from = to) {
    const u32 part = is_add_immediate(rest, is_thumb_) ? rest : rest & 0xff << ((floor_log2(rest) - 6) & ~1);
    emit(number < 0 ? SUBri : ADDri, to, from, static_cast<i32>(part));
    rest -= part;
  }
}

void FrameBuilder::access(Opcode opcode, Operand value, Location location, u8 mark) {
  if (!reach_of(opcode, is_thumb_).holds(location.offset)) return access_far(opcode, value, location);
  if (value.kind == OperandKind::none) return emit(opcode, location.base, location.offset);
  if (opcode != LOAD_QUAD && opcode != STORE_QUAD)
    return emit(opcode, value, location.base, Operand::immediate(location.offset, mark));
  for (const i32 half : {0, 1})
    emit(opcode == LOAD_QUAD ? VLDRD : VSTRD, static_cast<Reg>(value.reg + half * double_width), location.base,
         location.offset + half * 8);
}

void FrameBuilder::access_far(Opcode opcode, Operand value, Location location) {
  const bool is_own = value.reg < s0 && function_.info(opcode).has(InstInfo::loads);
  Reg scratch = is_own ? value.reg : find_dead_register(value.reg);
  const bool is_borrowed = scratch == no_reg;
  if (is_borrowed) {
    scratch = value.reg == r0 ? r1 : r0;
    emit(PUSH, 1 << scratch);
    move_depth(word_size);
    if (location.base == sp) location.offset += word_size;
  }
  const i32 low = reach_of(opcode, is_thumb_).low_part(location.offset);
  add(scratch, location.base, location.offset - low);
  access(opcode, value, {scratch, low});
  if (!is_borrowed) return;
  emit(POP, 1 << scratch);
  move_depth(-i32{word_size});
}

// One that the next few instructions write before they read it.
machine::Reg FrameBuilder::find_dead_register(Reg other_than) const {
  constexpr u32 reach = 16;
  RegSet candidates = general_registers - function_.frame.reserved;
  if (other_than != no_reg) candidates.remove(other_than);
  for (const Inst& inst : rest_.first(std::min<u32>(rest_.size(), reach))) {
    RegSet written = function_.clobbers(inst);
    for (const Operand& operand : function_.operands(inst))
      if (operand.is_register()) operand.is_def() ? written.add(operand.reg) : candidates.remove(operand.reg);
    if (!(written & candidates).empty()) return (written & candidates).first();
    if (function_.may_branch(inst)) break;
  }
  return no_reg;
}

FrameBuilder::Location FrameBuilder::location_of(const Operand& base, i32 offset) const {
  if (base.kind != OperandKind::slot) return {base.reg, offset};
  const machine::Slot& slot = function_.slots[ir::SlotId(base.value)];
  return {slot.base, static_cast<i32>(slot.offset + offset)};
}

// An address in the frame is always the last two operands.
void FrameBuilder::copy(const Inst& inst) {
  const Function::Operands operands = function_.operands(inst);
  const Operand base = operands.size() < 2 ? Operand() : operands[operands.size() - 2];
  if (base.kind != OperandKind::slot && (base.kind != OperandKind::physical || base.reg != sp))
    return out_.push_back(inst);
  const Location location = location_of(base, operands.back().number());
  if (inst.opcode == ADDri) return add(operands[0].reg, location.base, location.offset);
  access(inst.opcode, operands.size() == 3 ? operands[0] : Operand(), location, operands.back().detail);
}

}  // namespace lathe::arm
