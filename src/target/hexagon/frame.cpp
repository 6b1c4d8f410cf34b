// Lays out the frame of frame.h, adds the prologue and epilogues, and expands pseudo-instructions, in one pass.
//
// Needs: registers allocated and blocks laid out. Leaves: no slots, and no generic instruction but `unwind`.

#include "target/hexagon/frame.h"

#include <algorithm>

#include "machine/frame.h"
#include "machine/frame_writer.h"
#include "support/error.h"
#include "target/hexagon/encoding.h"
#include "target/hexagon/finish.h"

namespace lathe::hexagon {
namespace {

using machine::Function;
using machine::OperandKind;
using machine::RegSet;
using machine::Slot;

constexpr i32 record_size = 8;

machine::Reg upper(machine::Reg both) { return both + 1; }

class FrameBuilder final : machine::PlainFrameWriter<FrameBuilder> {
 public:
  explicit FrameBuilder(Function& function) : PlainFrameWriter(function) {}

  void run() {
    if (!function_.is_naked()) lay_out();
    const bool may_wrap = function_.options.optimize && has_frame();
    lower_code(may_wrap ? shrink_wrap(function_, saved_) : IdVec<BlockId, machine::FrameState>(function_.arena()));
  }

 private:
  friend PlainFrameWriter;

  void lay_out() {
    const Reg base = frame_.has_dynamic_allocas ? base_pointer : sp;
    const machine::SlotArea area = lay_out_slots(function_, base, machine::Growth::up, outgoing_size());
    if (area.size > 1 << 30 || area.alignment > 1 << 30) unsupported("a stack frame of more than 1 GiB");
    alignment_ = static_cast<i32>(std::max<u64>(area.alignment, data_.outgoing_alignment));

    RegSet written = frame_.written & callee_saved_registers;
    if (frame_.has_dynamic_allocas) written.add(base_pointer);
    for (const Reg reg : written) saved_.add(reg & ~1, 2);
    size_ = static_cast<i32>(align_to(area.size, pair_size) + u64{saved_.size()} * word_size);
    // Like llc, it spares a leaf that needs no stack the record, whatever the wish for frame pointers.
    const bool is_wished =
        function_.options.frame_pointer == ir::FramePointer::all && (size_ > 0 || !function_.options.optimize);
    has_record_ = frame_.has_calls || frame_.needs_frame_pointer || is_wished;

    for (Slot& slot : function_.slots) {
      if (slot.kind != Slot::Kind::incoming) continue;
      slot.base = anchor();
      slot.offset += above_anchor();
    }
  }

  bool has_frame() const { return has_record_ || size_ > 0; }
  i32 outgoing_size() const { return static_cast<i32>(align_to(frame_.outgoing_size, data_.outgoing_alignment)); }
  // The register that stays at one distance from the caller's sp, and that distance.
  Reg anchor() const { return has_record_ ? fp : sp; }
  i32 above_anchor() const { return has_record_ ? record_size : size_; }

  // Calls `visit(pair, offset from the caller's sp)`.
  template <typename Visit>
  void each_save(Visit visit) const {
    i32 offset = has_record_ ? -record_size : 0;
    for (const Reg reg : saved_)
      if (reg % 2 == 0) visit(reg, offset -= pair_size);
  }

  // The prologue and epilogues. A saved register's copy stays good until the frame goes, so only that is described.

  void describe_pair(Unwind kind, Reg reg, i32 offset) {
    unwind(kind, reg, offset);
    unwind(kind, upper(reg), offset + word_size);
  }

  void describe_record(bool is_present) {
    unwind(Unwind::define_cfa, is_present ? anchor() : Reg{sp}, is_present ? above_anchor() : 0);
    if (has_record_) describe_pair(is_present ? Unwind::saved_at : Unwind::restored, fp, -record_size);
  }

  void describe_frame(bool is_present) {
    describes_frame_ = is_present;
    if (!has_frame()) return;
    describe_record(is_present);
    each_save(
        [&](Reg reg, i32 offset) { describe_pair(is_present ? Unwind::saved_at : Unwind::restored, reg, offset); });
  }

  void emit_prologue() {
    if (!has_frame()) return;
    const bool is_one_step = has_record_ && size_ < 1 << 14;
    has_record_ ? emit(ALLOCFRAME, is_one_step ? size_ : 0) : emit(ADDI, sp, sp, -size_);
    describe_record(true);
    if (has_record_ && !is_one_step) emit(ADDI, sp, sp, -size_);
    each_save([&](Reg reg, i32 offset) {
      emit(STD_O, reg, anchor(), Operand::immediate(above_anchor() + offset, apart));
      describe_pair(Unwind::saved_at, reg, offset);
    });
    if (alignment_ > pair_size) emit(ANDI, sp, sp, -alignment_);
    if (frame_.has_dynamic_allocas) emit(MOVE, base_pointer, sp);
  }

  // `leave` does the rest, since it may join the return.
  void emit_epilogue() {
    each_save(
        [&](Reg reg, i32 offset) { emit(LDD_O, reg, anchor(), Operand::immediate(above_anchor() + offset, apart)); });
  }

  void leave(Inst exit) {
    if (exit.opcode == RET && has_record_) {
      exit.opcode = DEALLOC_RETURN;
    } else {
      has_record_ ? emit(DEALLOCFRAME) : emit(ADDI, sp, sp, size_);
      describe_frame(false);
    }
    out_.push_back(exit);
  }

  // The body. Operands are copied out first, since emitting may move their pool.

  void move(machine::RegClass kind, Reg to, Reg from) {
    if (to == from) return;
    kind == pair   ? emit(COMBINE, to, upper(from), from)
    : kind == pred ? emit(POR, to, from, from)
                   : emit(MOVE, to, from);
  }

  void access_spill(Opcode opcode, Reg reg, machine::VReg value) {
    const Slot& slot = function_.slots[function_.vregs[value].slot];
    emit(opcode, reg, slot.base, Operand::immediate(static_cast<i32>(slot.offset), apart));
  }

  void lower_generic(const Inst& inst) {
    using namespace machine::generic;
    if (inst.opcode < machine::generic::copy || inst.opcode > reload) return;
    const Operand to = function_.operands(inst)[0];
    const Operand from = function_.operands(inst)[1];
    const machine::RegClass kind = function_.vregs[to.vreg()].reg_class;
    if (inst.opcode == spill) {
      if (kind == pred) emit(FROM_PRED, scratch, from.reg);
      access_spill(kind == pair ? STD_O : STW_O, kind == pred ? Reg{scratch} : from.reg, to.vreg());
    } else if (inst.opcode == reload) {
      access_spill(kind == pair ? LDD_O : LDW_O, kind == pred ? Reg{scratch} : to.reg, from.vreg());
      if (kind == pred) emit(TO_PRED, to.reg, scratch);
    } else {
      move(kind, to.reg, from.reg);
    }
  }

  void copy(const Inst& inst) {
    if (function_.info(inst).has(machine::InstInfo::returns) && is_in_frame_ && has_frame()) return leave(inst);
    const Function::Operands operands = function_.operands(inst);
    if (inst.opcode == MOVE && operands[0].reg == operands[1].reg) return;
    if (inst.opcode == COMBINE && operands[1].reg == upper(operands[0].reg) && operands[2].reg == operands[0].reg)
      return;
    if (operands.size() != 3 || operands[1].kind != OperandKind::slot) return out_.push_back(inst);

    const Slot& slot = function_.slots[ir::SlotId(operands[1].value)];
    Operand located[] = {operands[0], Operand::physical(slot.base), operands[2]};
    located[2].value += slot.offset;
    Opcode opcode = inst.opcode;
    if (word_count(opcode, located) == 0) {  // The store of a constant has a short reach.
      emit(MOVEI, scratch, std::exchange(located[0], Operand::physical(scratch)));
      opcode = opcode == STB_I ? STB_O : opcode == STH_I ? STH_O : STW_O;
    }
    emit(opcode, located[0], located[1], located[2]);
  }

  void load_pair(Reg result, i32 upper_word, i32 lower_word) {
    if (fits_signed(lower_word, 8)) return emit(COMBINE_II, result, upper_word, lower_word);
    emit(MOVEI, result, lower_word);
    emit(MOVEI, upper(result), upper_word);
  }

  void expand(const Inst& inst) {
    if (inst.opcode == INLINEASM) return out_.push_back(inst);
    Operand given[4];
    std::copy_n(function_.operands(inst).begin(), inst.operand_count, given);
    const Reg result = given[0].reg;
    switch (inst.opcode) {
      case CONSTANT_PAIR: return load_pair(result, given[1].number(), given[2].number());
      case GOT_ADDRESS:
        emit(PC_ADDRESS, result, function_.make_external(offset_table_name), 0);
        return emit(LOAD_GOT, result, result, given[1], Operand::immediate(0, apart));
      case MUX_PAIR:
        for (const i32 flags : {0, i32{negated}})
          if (const Reg from = given[2 + flags].reg; from != result)
            emit(COMBINE_IF, result, upper(from), from, given[1].reg, flags);
        return;
      default:  // The new block takes the place of the outgoing arguments, which move down.
        emit(SUB, result, sp, given[1].reg);
        if (outgoing_size()) emit(ADDI, result, result, outgoing_size());
        emit(ANDI, result, result, -std::max(1 << given[2].number(), static_cast<i32>(data_.outgoing_alignment)));
        return emit(ADDI, sp, result, -outgoing_size());
    }
  }

  const machine::Frame& frame_ = function_.frame;
  const FunctionData& data_ = data_of(function_);
  RegSet saved_;  // Whole pairs.
  bool has_record_ = false;
  i32 size_ = 0;  // Below any record, but for padding.
  i32 alignment_ = pair_size;
};

}  // namespace

void reserve_frame_registers(Function& function, FunctionData& data) {
  function.target_data = &data;
  machine::Frame& frame = function.frame;
  frame.reserved |= {sp, fp, lr};
  if (function.is_naked()) return;
  if (function.source.attributes().has(ir::attribute::probe_stack)) unsupported("stack probes on Hexagon");

  const auto is_overaligned = [](const Slot& slot) { return slot.alignment > pair_size; };
  if (frame.has_dynamic_allocas || data.outgoing_alignment > pair_size ||
      std::ranges::any_of(function.slots, is_overaligned))
    frame.needs_frame_pointer = true;
  if (frame.has_dynamic_allocas) frame.reserved.add(base_pointer);
}

void FrameLowering::lower(Function& function) const {
  if (function.options.optimize) settle_hardware_loops(function);
  FrameBuilder(function).run();
}

}  // namespace lathe::hexagon
