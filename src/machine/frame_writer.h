// The base of a target's frame lowering, which copies allocated code into its final form in one pass.
#pragma once

#include <utility>

#include "machine/shrink_wrap.h"

namespace lathe::machine {

class FrameWriter {
 protected:
  using BlockId = ir::BlockId;
  using Inst = machine::Inst;
  using Opcode = machine::Opcode;
  using Operand = machine::Operand;
  using Reg = machine::Reg;
  using Unwind = UnwindStep::Kind;

  explicit FrameWriter(Function& function) : function_(function), out_(function.arena()) {}

  // Calls `lower_block(block, state)` for each block in order, and then makes `out_` the function's code. `states` is
  // what `shrink_wrap` gave, or empty. The callee sets each block's `insts`.
  template <typename LowerBlock>
  void lower_blocks(const IdVec<BlockId, FrameState>& states, LowerBlock lower_block) {
    u32 size = 0;
    for (const BlockId block : function_.order) size += function_.blocks[block].insts.count;
    out_.reserve(size + size / 8 + 40);
    for (const BlockId block : function_.order)
      lower_block(block, !states.empty()              ? states[block]
                         : block == function_.entry() ? FrameState::built
                                                      : FrameState::present);
    function_.insts = std::move(out_);
  }

  // An argument is an Operand; a register; an i32 or a scoped enumerator, which is an immediate; or anything with
  // `operands()`, such as an address.
  template <typename... Arguments>
  void emit(Opcode opcode, const Arguments&... arguments) {
    Operand operands[(width<Arguments>() + ... + 1)];
    Operand* end = operands;
    (add(end, arguments), ...);
    out_.push_back(function_.make(opcode, Function::Operands(operands, end - operands), location_));
  }
  void unwind(Unwind kind, Reg reg = no_reg, i64 offset = 0) {
    out_.push_back(function_.make_unwind({kind, reg, offset}));
  }

  Function& function_;
  Vec<Inst> out_;
  ir::LocationId location_;  // Given to what is emitted.

 private:
  template <typename T>
  static constexpr u32 width() {
    if constexpr (requires(const T& argument) { argument.operands(); })
      return sizeof(std::declval<const T&>().operands()) / sizeof(Operand);
    else
      return 1;
  }

  template <typename T>
  static void add(Operand*& end, const T& argument) {
    if constexpr (std::is_same_v<T, Operand>) {
      *end++ = argument;
    } else if constexpr (std::is_class_v<T>) {
      for (const Operand& operand : argument.operands()) *end++ = operand;
    } else if constexpr (std::is_same_v<T, i32> || !std::is_convertible_v<T, i32>) {
      *end++ = Operand::immediate(static_cast<i32>(argument));
    } else {
      static_assert(sizeof(T) == sizeof(Reg) && !std::is_same_v<T, bool>);
      *end++ = Operand::physical(argument);
    }
  }
};

// For a target whose blocks stay whole. `Self` makes this class its friend, and supplies:
//
//   describe_frame(bool)   unwind steps that say whether the frame is there, where the code before says otherwise
//   emit_prologue(), emit_epilogue()
//   lower_generic(inst)    copies, spills and reloads
//   expand(inst)           a pseudo-instruction
//   copy(inst)             any other, with its stack slots located
template <typename Self>
class PlainFrameWriter : public FrameWriter {
 protected:
  using FrameWriter::FrameWriter;

  void lower_code(const IdVec<BlockId, FrameState>& states) {
    lower_blocks(states,
                 [&](BlockId block, FrameState state) { lower_block(static_cast<Self&>(*this), block, state); });
  }

  bool is_in_frame_ = false;
  bool describes_frame_ = false;  // At the end of the unwind steps so far.

 private:
  void lower_block(Self& self, BlockId block, FrameState state) {
    const u32 start = out_.size();
    location_ = {};
    if (const bool is_present = state == FrameState::present; is_present != describes_frame_)
      self.describe_frame(is_present);
    if (state == FrameState::built) self.emit_prologue();
    describes_frame_ = is_in_frame_ = state != FrameState::absent;
    for (const Inst& inst : function_.code(block)) {
      location_ = inst.location;
      if (inst.opcode < generic::first_target) {
        self.lower_generic(inst);
      } else if (const InstInfo& info = function_.info(inst); info.has(InstInfo::pseudo)) {
        self.expand(inst);
      } else {
        if (info.has(InstInfo::returns) && is_in_frame_) self.emit_epilogue();
        self.copy(inst);
      }
    }
    function_.blocks[block].insts = {start, out_.size() - start};
  }
};

}  // namespace lathe::machine
