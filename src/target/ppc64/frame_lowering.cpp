// Turns allocated machine code into instructions that all have an encoding, in one pass.
//
// Slots become addresses, the allocator's moves and spills become real ones, and a prologue and epilogues are added.
// What stands in for the allocator's instructions uses r0 and cr1, and leaves the flags and the count register alone.
//
// Needs: registers allocated and blocks laid out. Leaves: no slots, and no generic instruction but `unwind`.
#include "target/ppc64/frame_lowering.h"

#include <utility>

#include "support/error.h"
#include "target/ppc64/constants.h"
#include "target/ppc64/frame_builder.h"

namespace lathe::ppc64 {

using machine::FrameState;
using machine::Function;
namespace generic = machine::generic;

namespace {

bool fits_displacement(machine::Opcode opcode, i64 offset) {
  const bool is_scaled = opcode == LD || opcode == STD || opcode == LWA;
  return fits_signed(offset, 16) && !(is_scaled && offset % 4 != 0);
}

}  // namespace

void FrameLowering::lower(Function& function) const { FrameBuilder(function, abi_).run(); }

FrameBuilder::FrameBuilder(Function& function, Abi abi)
    : PlainFrameWriter(function), abi_(abi), layout_(lay_out_frame(function, abi)), operands_(function.arena()) {}

void FrameBuilder::run() {
  if (abi_ == Abi::aix) function_.target_data = function_.arena().make(layout_);
  const IdVec<BlockId, FrameState> states = place_frame();
  lower_code(states);
}

void FrameBuilder::lower_generic(const Inst& inst) {
  const Function::Operands operands = function_.operands(inst);
  switch (inst.opcode) {
    case generic::copy:
    case generic::move: return move(operands[0].reg, operands[1].reg);
    case generic::spill: return store(operands[1].reg, spill_location(operands[0]));
    case generic::reload: return load(operands[0].reg, spill_location(operands[1]));
    default: return;
  }
}

void FrameBuilder::move(Reg to, Reg from) {
  constexpr Opcode by_bank[] = {MR, FMR, VMR, CRMOVE};
  if (to != from) emit(by_bank[to / 32], to, from);
}

void FrameBuilder::load(Reg reg, Location from) {
  constexpr Opcode by_bank[] = {LD, LFD, LVX};
  if (!condition_bits.has(reg)) return access(by_bank[reg / 32], reg, from);
  access(LWZ, r0, from);
  emit(CMPWI_CR1, r0, 0);
  move(reg, cr1_lt);
}

void FrameBuilder::store(Reg reg, Location to) {
  constexpr Opcode by_bank[] = {STD, STFD, STVX};
  condition_bits.has(reg) ? spill_bit(reg, to) : access(by_bank[reg / 32], reg, to);
}

// The bit becomes the sign of a word. A far slot takes a second register, which waits in the red zone.
void FrameBuilder::spill_bit(Reg bit, Location to) {
  const bool is_far = !fits_displacement(STW, to.offset);
  const Reg word = is_far ? r3 : r0;
  const Location parked{r1, -i64{doubleword}};
  if (is_far) store(word, parked);
  emit(MFCR, word);
  emit(RLWINM, word, word, static_cast<i32>(hardware_number(bit)), 0, 0);
  access(STW, word, to);
  if (is_far) load(word, parked);
}

void FrameBuilder::load_immediate(Reg reg, i64 number) {
  ppc64::load_immediate(function_, reg, number, location_, out_);
}

void FrameBuilder::access(Opcode opcode, Reg reg, Location location) {
  const bool is_indexed = vector_registers.has(reg);
  if (!is_indexed && fits_displacement(opcode, location.offset))
    return emit(opcode, reg, location.base, static_cast<i32>(location.offset));
  load_immediate(r0, location.offset);
  emit(is_indexed ? opcode : opcode == ADDI ? Opcode{ADD} : indexed_form(opcode), reg, location.base, r0);
}

FrameBuilder::Location FrameBuilder::slot_location(ir::SlotId id, i64 offset) const {
  const machine::Slot& slot = function_.slots[id];
  return {slot.base, slot.offset + offset};
}

// A slot is always the base of a D-form address, and so the second of three operands.
void FrameBuilder::copy(const Inst& inst) {
  const Span<Operand> operands = function_.operands(inst);
  if (operands.size() != 3 || operands[1].kind != machine::OperandKind::slot) return out_.push_back(inst);
  const Location location = slot_location(ir::SlotId(operands[1].value), function_.immediate(operands[2]));
  if (!fits_displacement(inst.opcode, location.offset)) return access(inst.opcode, operands[0].reg, location);
  operands[1] = Operand::physical(location.base);
  operands[2] = Operand::immediate(location.offset);
  out_.push_back(inst);
}

}  // namespace lathe::ppc64
