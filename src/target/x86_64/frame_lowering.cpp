// Turns allocated machine code into instructions that all have an encoding, in one pass.
//
// Slots become addresses, the allocator's moves and spills become real ones, an operand that was left in memory picks
// its row's memory form, and a prologue and epilogues are added. Nothing that stands in for the allocator's
// instructions touches the flags, since those may come between a comparison and its reader.
//
// Needs: registers allocated and blocks laid out. Leaves: no slots, and no generic instruction but `unwind`.
#include "target/x86_64/frame_lowering.h"

#include <algorithm>
#include <utility>

#include "support/error.h"
#include "target/x86_64/frame_builder.h"
#include "target/x86_64/peephole.h"

namespace lathe::x86_64 {
namespace {

using machine::Function;
using machine::InstInfo;
using machine::OperandKind;
namespace generic = machine::generic;

// Only `preserve_all` keeps the upper half of a vector register.
bool preserves_ymm(const Function& function, Features features) {
  return features.has(Feature::avx) && function.source.signature.convention == ir::CallingConvention::preserve_all;
}

bool needs_vzeroupper(const Function& function, Features features) {
  return features.has(Feature::avx) && !preserves_ymm(function, features) &&
         std::ranges::any_of(function.vregs, [](const machine::VRegInfo& info) { return info.reg_class == vec256; });
}

bool reads_flags_first(const Function& function, Span<const machine::Inst> code) {
  for (const machine::Inst& inst : code)
    if (const InstInfo& info = function.info(inst); info.has(InstInfo::reads_flags | InstInfo::writes_flags))
      return info.has(InstInfo::reads_flags);
  return false;
}

}  // namespace

void FrameLowering::lower(Function& function) const {
  FrameBuilder(function, features_).run();
  if (function.options.optimize) improve_finished_code(function);
}

FrameBuilder::FrameBuilder(Function& function, Features features)
    : FrameWriter(function),
      features_(features),
      needs_(frame_needs(function)),
      needs_vzeroupper_(needs_vzeroupper(function, features)),
      layout_(lay_out_frame(function, preserves_ymm(function, features) ? 32 : 16)),
      order_(function.arena()),
      operands_(function.arena()) {}

void FrameBuilder::run() {
  using machine::FrameState;
  const IdVec<BlockId, FrameState> states = may_shrink_wrap()
                                                ? shrink_wrap(function_, layout_.pushed | layout_.saved_vectors)
                                                : IdVec<BlockId, FrameState>(function_.arena());
  order_.reserve(function_.order.size());
  lower_blocks(states, [&](BlockId block, FrameState state) { lower_block(block, state); });
  function_.order = std::move(order_);
}

void FrameBuilder::lower_block(BlockId block, machine::FrameState state) {
  const Span<const Inst> code = function_.code(block);
  block_ = block;
  is_last_block_ = block == function_.order.back();
  upper_lanes_are_dirty_ = block != function_.entry();
  location_ = {};
  enter_block(state);

  constexpr u32 special = InstInfo::returns | InstInfo::pseudo | InstInfo::untieable;
  for (const Inst& inst : code) {
    location_ = inst.location;
    if (needs_vzeroupper_) clear_upper_lanes_for(inst);
    if (inst.opcode < generic::first_target) {
      lower_generic(inst);
    } else if (function_.info(inst).has(special)) {
      lower_special(inst, code.subspan(&inst - code.data() + 1));
    } else {
      copy(inst);
    }
  }
  close_block();
}

void FrameBuilder::close_block() {
  function_.blocks[block_].insts = {block_start_, out_.size() - block_start_};
  block_start_ = out_.size();
  order_.push_back(block_);
}

void FrameBuilder::continue_in(BlockId next, std::initializer_list<BlockId> successors) {
  close_block();
  machine::Block& ended = function_.blocks[block_];
  machine::Block& rest = function_.blocks[next];
  std::swap(ended.edges, rest.edges);
  std::swap(ended.unwinds_to, rest.unwinds_to);
  std::swap(ended.landing_pad, rest.landing_pad);
  ended.edges = {function_.edge_pool.size(), static_cast<u32>(successors.size())};
  for (const BlockId successor : successors) function_.edge_pool.push_back({successor, 1.0F / successors.size()});
  block_ = next;
}

void FrameBuilder::lower_generic(const Inst& inst) {
  const Function::Operands operands = function_.operands(inst);
  switch (inst.opcode) {
    case generic::copy:
    case generic::move:
      if (operands[0].reg != operands[1].reg) emit(moves_of(operands[0]).copy, operands[0].reg, operands[1].reg);
      return;
    case generic::spill: {
      // All eight bytes of a 32-bit value, whose zeros a wider instruction may read from the slot.
      const Opcode store = moves_of(operands[0]).store;
      return emit(store == MOV32mr ? Opcode{MOV64mr} : store, spill_address(operands[0]), operands[1].reg);
    }
    case generic::reload: return emit(moves_of(operands[1]).load, operands[0].reg, spill_address(operands[1]));
    default: return;
  }
}

void FrameBuilder::lower_special(const Inst& inst, Span<const Inst> following) {
  const InstInfo& info = function_.info(inst);
  if (info.has(InstInfo::untieable)) return untie(inst, following);
  if (info.has(InstInfo::returns)) return emit_exit(inst);
  expand(inst);
}

void FrameBuilder::copy(const Inst& inst) {
  for (u32 i = 0; i < inst.operand_count; ++i) {
    const OperandKind kind = function_.operand_pool[inst.first_operand + i].kind;
    if (kind == OperandKind::spilled) return copy_with_spilled(inst, i);
    if (kind == OperandKind::slot) resolve_slot(inst.first_operand + i);
  }
  out_.push_back(inst);
}

// A slot is always the base of an address.
void FrameBuilder::resolve_slot(u32 position) {
  const Address address = Address::from(&function_.operand_pool[position]);
  const Address resolved = slot_address(ir::SlotId(address.base.value), address.displacement);
  function_.operand_pool[position] = resolved.base;
  function_.operand_pool[position + 2].value = resolved.displacement;
}

void FrameBuilder::copy_with_spilled(const Inst& inst, u32 index) {
  const Function::Operands operands = function_.operands(inst);
  const Address address = spill_address(operands[index]);
  operands_.clear();
  operands_.append(operands.first(index));
  operands_.append(address.operands());
  operands_.append(operands.subspan(index + 1));
  out_.push_back(function_.make(memory_form(inst.opcode), operands_, location_));
}

Address FrameBuilder::slot_address(ir::SlotId id, i64 offset) {
  const machine::Slot& slot = function_.slots[id];
  return offset_from(slot.base, slot.offset + offset);
}

Address FrameBuilder::offset_from(Reg base, i64 offset) {
  if (fits_signed(offset, 32)) [[likely]] {
    return {.base = Operand::physical(base), .displacement = static_cast<i32>(offset)};
  }
  const Reg far = needs_.far_pointer;
  if (far == machine::no_reg) unsupported("an access ", offset, " bytes away from a small stack frame");
  emit(MOV64ri, far, function_.make_immediate(offset));
  emit(LEA64r, far, Address{Operand::physical(base), Operand::physical(far)});
  return {Operand::physical(far)};
}

// An addition whose result went to another register than its first operand's.
void FrameBuilder::untie(const Inst& inst, Span<const Inst> following) {
  const Span<Operand> operands = function_.operands(inst);
  const Reg result = operands[0].reg;
  if (result == operands[1].reg) return copy(inst);
  if (operands[2].is_register() && result == operands[2].reg) {
    std::swap(operands[1], operands[2]);
    return copy(inst);
  }

  const bool is_wide = inst.opcode == ADD64rr || inst.opcode == ADD64ri;
  const bool is_immediate = operands[2].kind == OperandKind::immediate;
  if ((is_immediate || operands[2].is_register()) && !reads_flags_first(function_, following)) {
    const Address sum{operands[1], is_immediate ? Operand() : operands[2], is_immediate ? operands[2].number() : 0};
    return emit(is_wide ? LEA64r : LEA64_32r, result, sum);
  }
  const Reg first = std::exchange(operands[1].reg, result);
  emit(is_wide ? MOV64rr : MOV32rr, result, first);
  copy(inst);
}

// SSE code runs slowly while the upper half of any ymm register is in use, and other functions may be SSE code.
void FrameBuilder::clear_upper_lanes_for(const Inst& inst) {
  const bool has_ymm = std::ranges::any_of(function_.operands(inst), [&](const Operand& operand) {
    return operand.is_vreg() && function_.vregs[operand.vreg()].reg_class == vec256;
  });
  if (has_ymm) {
    upper_lanes_are_dirty_ = true;
  } else if (upper_lanes_are_dirty_ && function_.info(inst).has(InstInfo::call | InstInfo::returns)) {
    emit(VZEROUPPER);
    upper_lanes_are_dirty_ = false;
  }
}

}  // namespace lathe::x86_64
