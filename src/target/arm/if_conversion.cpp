// Where a conditional branch is the only way into a short block, that block's instructions take the branch's condition
// and its place:
//
//   a diamond    both sides are short and meet again
//   a triangle   one side is short and leads to the other
//   an exit      one side is short and returns, or is likely and jumps elsewhere
//
// A moved block must not write the flags, which its own later instructions need.

#include <algorithm>

#include "machine/block_chain.h"
#include "target/arm/encoding.h"
#include "target/arm/finish.h"

namespace lathe::arm {
namespace {

using ir::BlockId;
using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Operand;

// One IT instruction covers four. In A32 about as many cost what a mispredicted branch does.
constexpr u32 most_instructions = 4;
constexpr u32 most_before_exit = 2;

bool is_predicable(const Function& function, const Inst& inst) {
  const InstInfo& info = function.info(inst);
  if (info.has(InstInfo::writes_flags | InstInfo::call | InstInfo::side_effects)) return false;
  if (info.has(InstInfo::terminator) && !info.has(InstInfo::returns)) return false;
  if (condition_of(function.operands(inst)) != Condition::always) return false;
  const Span<const Form> forms = encodings[original_of(inst.opcode)].forms;
  const auto is_unconditional = [](const Form& form) { return form.sets & Form::in_a32 && !form.is_conditional(); };
  return inst.opcode == CONSTANT || (!forms.empty() && std::ranges::none_of(forms, is_unconditional));
}

class IfConverter {
 public:
  explicit IfConverter(Function& function) : function_(function) {}

  void run() {
    for (const BlockId block : function_.order) {
      function_.blocks[block].edges = {};  // Some will lead to blocks that have gone.
      if (!chain_.is_removed(block)) convert(block);
    }
    chain_.commit();
  }

 private:
  // Where one outcome of a branch leads.
  struct Side {
    BlockId block;
    Condition condition;
    u32 size = most_instructions + 1;  // Without a last jump. Too large if it cannot be predicated.
    BlockId exit;                      // None if it returns.
  };

  bool is_jump(const Inst& inst) const {
    return inst.opcode == B && condition_of(function_.operands(inst)) == Condition::always;
  }

  // Unwind steps go by the order of the code. Those that only keep the state for after a return may stay where they
  // are.
  bool is_harmless_step(const Inst& inst, bool stays_in_place) const {
    using Kind = machine::UnwindStep::Kind;
    if (inst.opcode != machine::generic::unwind) return true;
    const Kind kind = function_.unwind_steps[function_.operands(inst)[0].value].kind;
    return stays_in_place && (kind == Kind::remember_state || kind == Kind::restore_state);
  }

  Side examine(BlockId block, Condition condition, BlockId from) const {
    const Side refused{block, condition};
    if (ways_in_[block] != 1 || block == from) return refused;
    Side side{block, condition, 0, chain_.next(block)};
    bool returns = false;
    for (const Inst& inst : function_.code(block)) {
      if (inst.opcode < machine::generic::first_target) {
        if (!is_harmless_step(inst, chain_.next(from) == block)) return refused;
      } else if (is_jump(inst)) {
        side.exit = target_of(function_, inst);
      } else {
        if (++side.size > most_instructions || !is_predicable(function_, inst)) return refused;
        returns |= function_.info(inst).has(InstInfo::returns);
      }
    }
    if (returns) side.exit = {};
    return returns || side.exit ? side : refused;
  }

  bool is_worth_it(const Side& side, const Side& other, BlockId from) const {
    const bool is_likely = function_.blocks[side.block].frequency * 4 >= function_.blocks[from].frequency;
    if (side.exit == other.block) return side.size <= (is_likely ? most_instructions : most_before_exit);
    // At the end of a loop, the branch back would have to stay.
    const bool needs_jump = chain_.next(from) == side.block && chain_.next(side.block) != other.block;
    if (!side.exit) return !needs_jump && side.size <= most_before_exit + is_likely;
    // Only a jump that is there already can be traded for the condition.
    return is_likely && side.size <= most_before_exit && side.exit != chain_.next(side.block);
  }

  void convert(BlockId block) {
    Span<const Inst> code = function_.code(block);
    const bool has_jump = !code.empty() && is_jump(code.back());
    const BlockId otherwise = has_jump ? target_of(function_, code.back()) : chain_.next(block);
    code = code.first(code.size() - has_jump);
    if (code.empty() || code.back().opcode != Bcc || !otherwise) return;
    const Inst branch = code.back();
    const Condition condition = condition_of(function_.operands(branch));
    const Side taken = examine(target_of(function_, branch), condition, block);
    const Side fallen = examine(otherwise, inverse(condition), block);

    const bool is_diamond = taken.exit && taken.exit == fallen.exit && taken.size + fallen.size <= most_instructions;
    const bool moves_fallen = is_diamond || is_worth_it(fallen, taken, block);
    if (!moves_fallen && !is_worth_it(taken, fallen, block)) return;
    const BlockId after = is_diamond ? taken.exit : moves_fallen ? taken.block : fallen.block;

    const u32 start = function_.insts.append(code.first(code.size() - 1)).start;
    if (moves_fallen) absorb(fallen, after, branch.location);
    if (is_diamond || !moves_fallen) absorb(taken, after, branch.location);
    if (chain_.next(block) != after)
      function_.insts.push_back(function_.make(B, {Operand::block(after)}, branch.location));
    function_.blocks[block].insts = {start, function_.insts.size() - start};
  }

  // Appends a side's code to the function's, and takes its block out of the order.
  void absorb(const Side& side, BlockId after, ir::LocationId location) {
    for (const Inst& inst : function_.code(side.block)) {
      if (inst.opcode < machine::generic::first_target) {
        function_.insts.push_back(inst);
      } else if (!is_jump(inst)) {
        function_.insts.push_back(predicated(function_, inst, side.condition));
      }
    }
    if (side.exit && side.exit != after)
      function_.insts.push_back(function_.make(Bcc, {Operand::block(side.exit), predicate(side.condition)}, location));
    chain_.remove(side.block);
  }

  Function& function_;
  const IdVec<BlockId, u32> ways_in_ = count_ways_in(function_, falls_through);
  machine::BlockChain chain_{function_};
};

}  // namespace

void predicate_short_blocks(Function& function) { IfConverter(function).run(); }

}  // namespace lathe::arm
