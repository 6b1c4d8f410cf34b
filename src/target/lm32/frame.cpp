// Lays out the frame of frame.h, adds the prologue and epilogues, and expands pseudo-instructions, in one pass.
//
// A simple frame is made by one `addi`, and all of it is within an offset's reach. Any other is made in two steps. The
// first saves ra, which from then on is the scratch register for masks and far offsets.
//
// Needs: registers allocated and blocks laid out. Leaves: no slots, and no generic instruction but `unwind`.

#include "target/lm32/frame.h"

#include <algorithm>

#include "machine/frame.h"
#include "machine/frame_writer.h"
#include "support/error.h"
#include "target/lm32/opcodes.h"

namespace lathe::lm32 {
namespace {

using machine::Function;
using machine::OperandKind;
using machine::RegSet;
using machine::Slot;

class FrameBuilder final : machine::PlainFrameWriter<FrameBuilder> {
 public:
  explicit FrameBuilder(Function& function) : PlainFrameWriter(function) {}

  void run() {
    if (!function_.is_naked()) lay_out();
    // The unnamed arguments must be stored before anything else uses their registers.
    const bool may_wrap = function_.options.optimize && size_ > 0 && request_.unnamed_registers == 0;
    lower_code(may_wrap ? shrink_wrap(function_, saved_) : IdVec<BlockId, machine::FrameState>(function_.arena()));
  }

 private:
  friend PlainFrameWriter;

  void lay_out() {
    const Reg base = frame_.has_dynamic_allocas ? base_pointer : sp;
    const machine::SlotArea area = lay_out_slots(function_, base, machine::Growth::up, below_locals());
    if (area.size > 1 << 30 || area.alignment > 1 << 30) unsupported("a stack frame of more than 1 GiB");
    const auto locals = static_cast<i32>(align_to(area.size, word_size)) - word_size;
    alignment_ = static_cast<i32>(area.alignment);

    constexpr u32 simple_reach = (1 << 14) - 32 * word_size;  // Selection leaves slots 14 bits of an offset.
    const bool is_simple = !frame_.needs_frame_pointer && locals + request_.incoming_size < simple_reach;
    saved_ = frame_.written & callee_saved_registers;
    if (frame_.has_calls || !is_simple) saved_.add(ra);
    if (frame_.needs_frame_pointer) saved_.add(fp);
    if (frame_.has_dynamic_allocas) saved_.add(base_pointer);
    size_ = static_cast<i32>(request_.unnamed_registers + saved_.size()) * word_size + locals;
    first_step_ = is_simple ? size_ : size_ - locals;

    for (Slot& slot : function_.slots) {
      if (slot.kind != Slot::Kind::incoming) continue;
      slot.base = frame_.needs_frame_pointer ? fp : sp;
      slot.offset += word_size + (frame_.needs_frame_pointer ? above_fp() : size_);
    }
  }

  i32 below_locals() const { return word_size + static_cast<i32>(frame_.outgoing_size); }
  i32 above_fp() const { return static_cast<i32>(request_.unnamed_registers + 1) * word_size; }  // To the caller's sp.

  // Calls `visit(register, offset from the caller's sp)`.
  template <typename Visit>
  void each_save(Visit visit) const {
    i32 offset = word_size - above_fp();
    for (const RegSet group : {saved_ & RegSet{ra}, saved_ & RegSet{fp}, saved_ - RegSet{ra, fp}})
      for (const Reg reg : group) visit(reg, std::exchange(offset, offset - word_size));
  }

  // Sequences.

  void load_constant(Reg reg, i32 number) {
    if (fits_signed(number, 16)) return emit(MVI, reg, number);
    const i32 high = number >> 16 & 0xffff;
    const i32 low = number & 0xffff;
    if (high) emit(MVHI, reg, high);
    if (low) emit(ORI, reg, high ? reg : Reg{zero}, low);
  }

  void add_offset(Reg to, Reg from, i32 offset) {
    if (offset == 0) return to == from ? void() : emit(MV, to, from);
    if (fits_signed(offset, 16)) return emit(ADDI, to, from, offset);
    load_constant(ra, offset);
    emit(ADD, to, from, ra);
  }

  void align_down(Reg reg, i32 alignment) {
    load_constant(ra, -alignment);
    emit(AND, reg, reg, ra);
  }

  // A load, a store or ADDI, at any offset from a register or a slot.
  void access(Opcode opcode, Reg reg, Operand base, i32 offset) {
    if (base.kind == OperandKind::slot) {
      const Slot& slot = function_.slots[ir::SlotId(base.value)];
      base = Operand::physical(slot.base);
      offset += static_cast<i32>(slot.offset);
    }
    if (opcode == ADDI) return add_offset(reg, base.reg, offset);
    if (fits_signed(offset, 16)) return emit(opcode, reg, base, offset);
    add_offset(ra, base.reg, offset);
    emit(opcode, reg, ra, 0);
  }

  // The prologue and epilogues. Their unwind steps are exact at every instruction.

  void describe_frame(bool is_present) {
    describes_frame_ = is_present;
    if (size_ == 0) return;
    const bool uses_fp = is_present && frame_.needs_frame_pointer;
    unwind(Unwind::define_cfa, uses_fp ? fp : sp, uses_fp ? above_fp() : is_present ? size_ : 0);
    each_save([&](Reg reg, i32 offset) { unwind(is_present ? Unwind::saved_at : Unwind::restored, reg, offset); });
  }

  void emit_prologue() {
    if (size_ == 0) return;
    emit(ADDI, sp, sp, -first_step_);
    unwind(Unwind::cfa_offset, machine::no_reg, first_step_);
    for (u32 i = 0; i < request_.unnamed_registers; ++i)
      emit(SW, static_cast<Reg>(r8 - i), sp, first_step_ - static_cast<i32>(i) * word_size);
    each_save([&](Reg reg, i32 offset) { emit(SW, reg, sp, first_step_ + offset); });
    each_save([&](Reg reg, i32 offset) { unwind(Unwind::saved_at, reg, offset); });

    if (frame_.needs_frame_pointer) {
      add_offset(fp, sp, first_step_ - above_fp());
      unwind(Unwind::define_cfa, fp, above_fp());
    }
    add_offset(sp, sp, first_step_ - size_);
    if (!frame_.needs_frame_pointer && first_step_ != size_) unwind(Unwind::cfa_offset, machine::no_reg, size_);
    if (alignment_ > word_size) align_down(sp, alignment_);
    if (frame_.has_dynamic_allocas) emit(MV, base_pointer, sp);
  }

  void emit_epilogue() {
    if (size_ == 0) return;
    frame_.needs_frame_pointer ? add_offset(sp, fp, above_fp() - first_step_) : add_offset(sp, sp, size_ - first_step_);
    if (frame_.needs_frame_pointer || first_step_ != size_) unwind(Unwind::define_cfa, sp, first_step_);
    each_save([&](Reg reg, i32 offset) { emit(LW, reg, sp, first_step_ + offset); });
    emit(ADDI, sp, sp, first_step_);
    describe_frame(false);
  }

  // The body. Operands are copied out first, since emitting may move their pool.

  void lower_generic(const Inst& inst) {
    using namespace machine::generic;
    if (inst.opcode < machine::generic::copy || inst.opcode > reload) return;
    const Operand to = function_.operands(inst)[0];
    const Operand from = function_.operands(inst)[1];
    if (inst.opcode == spill) return access(SW, from.reg, Operand::slot(function_.vregs[to.vreg()].slot), 0);
    if (inst.opcode == reload) return access(LW, to.reg, Operand::slot(function_.vregs[from.vreg()].slot), 0);
    add_offset(to.reg, from.reg, 0);
  }

  void copy(const Inst& inst) {
    const Function::Operands operands = function_.operands(inst);
    const bool is_on_stack = operands.size() == 3 && (operands[1].kind == OperandKind::slot || operands[1].reg == sp);
    is_on_stack ? access(inst.opcode, operands[0].reg, operands[1], operands[2].number()) : out_.push_back(inst);
  }

  void expand(const Inst& inst) {
    if (inst.opcode == INLINEASM) return out_.push_back(inst);
    Operand given[3];
    std::copy_n(function_.operands(inst).begin(), inst.operand_count, given);
    const Reg result = given[0].reg;
    switch (inst.opcode) {
      case CONSTANT: return load_constant(result, given[1].number());
      case ADDRESS: emit(MVHI_OF, result, given[1], given[2]); return emit(ORI_OF, result, result, given[1], given[2]);
      case DYNAMIC_ALLOCA:  // The new block takes the place of the outgoing arguments, which move down.
        emit(SUB, result, sp, given[1].reg);
        add_offset(result, result, below_locals());
        align_down(result, std::max(1 << given[2].number(), word_size));
        return add_offset(sp, result, -below_locals());
      case BUILTIN_SETJMP: return expand_setjmp();
      default: return expand_longjmp();
    }
  }

  // The buffer of __builtin_setjmp, to which r2 points. The front end fills in the frame and stack pointers.
  enum class JumpBuffer : i32 { frame = 0, label = 4, stack = 8, base = 12 };

  // A longjmp comes back to the last store, with 1 in r1, and with r2 and ra as they were.
  void expand_setjmp() {
    emit(SW, base_pointer, r2, JumpBuffer::base);
    emit(MVI, r1, 0);
    emit(CALLI, word_size);
    emit(SW, ra, r2, JumpBuffer::label);
  }

  void expand_longjmp() {
    emit(LW, fp, r2, JumpBuffer::frame);
    emit(LW, base_pointer, r2, JumpBuffer::base);
    emit(LW, ra, r2, JumpBuffer::label);
    emit(LW, sp, r2, JumpBuffer::stack);
    emit(MVI, r1, 1);
    emit(B, ra);
  }

  const machine::Frame& frame_ = function_.frame;
  const FrameRequest& request_ = *static_cast<const FrameRequest*>(function_.target_data);
  RegSet saved_;
  i32 size_ = 0;        // How far the prologue moves sp, but for padding.
  i32 first_step_ = 0;  // How far it does before it saves registers.
  i32 alignment_ = word_size;
};

}  // namespace

void reserve_frame_registers(Function& function, FrameRequest& request) {
  function.target_data = &request;
  machine::Frame& frame = function.frame;
  frame.reserved.add(sp);
  if (function.is_naked()) return;
  if (function.source.attributes().has(ir::attribute::probe_stack)) unsupported("stack probes on LM32");

  const auto is_overaligned = [](const Slot& slot) { return slot.alignment > word_size; };
  if (function.wants_frame_pointer() || frame.has_dynamic_allocas ||
      std::ranges::any_of(function.slots, is_overaligned))
    frame.needs_frame_pointer = true;
  if (frame.needs_frame_pointer || function.options.frame_pointer != ir::FramePointer::none) frame.reserved.add(fp);
  if (frame.has_dynamic_allocas) frame.reserved.add(base_pointer);
}

void FrameLowering::lower(Function& function) const { FrameBuilder(function).run(); }

}  // namespace lathe::lm32
