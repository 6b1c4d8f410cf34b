// A constant moves out of the loops around it as far as the first that has a call, which would cost it a spill. Equal
// constants that end in one block share a register.
#include "machine/hoist_constants.h"

#include <algorithm>

#include "analysis/loops.h"

namespace lathe::machine {
namespace {

class Hoister {
 public:
  Hoister(Function& function, const ir::FlowGraph& graph, Span<const VReg> constants)
      : function_(function),
        dominators_(graph),
        loops_(graph, &dominators_),
        home_of_(function.arena(), loops_.ids().size()),
        arrivals_(function.arena(), function.block_count()),
        names_(function.arena(), function.vregs.size()) {
    for (const VReg constant : constants) names_[constant] = constant;
  }

  void run() {
    find_homes();
    for (const BlockId block : loops_.order()) {
      const analysis::LoopId loop = loops_.innermost(block);
      if (!loop || !home_of_[loop]) continue;
      for (Inst& inst : function_.code(block))
        if (is_movable(inst) && send(inst, home_of_[loop])) inst = deleted;
    }
    for (const BlockId block : loops_.order())
      if (arrivals_[block]) receive(block, *arrivals_[block]);
    if (!has_merged_) return;
    for (Operand& operand : function_.operand_pool)
      if (operand.is_vreg() && !operand.is_def() && names_[operand.vreg()])
        operand.value = names_[operand.vreg()].index;
  }

 private:
  // More would crowd out the loop's own values.
  static constexpr u32 most_in_a_block = 12;

  struct Arrivals {
    Inst insts[most_in_a_block];
    u32 count = 0;
  };

  void find_homes() {
    IdVec<analysis::LoopId, bool> has_call(function_.arena(), home_of_.size());
    for (const BlockId block : loops_.order())
      if (const analysis::LoopId loop = loops_.innermost(block))
        for (const Inst& inst : function_.code(block)) has_call[loop] |= function_.info(inst).has(InstInfo::call);
    for (const analysis::LoopId loop : loops_.ids())
      if (has_call[loop] && loops_[loop].parent) has_call[loops_[loop].parent] = true;

    // From the outside in.
    for (analysis::LoopId loop(home_of_.size()); loop.index-- > 0;) {
      const analysis::Loop& shape = loops_[loop];
      const BlockId before = dominators_.parent(shape.header);
      const bool has_room = !function_.blocks[before].unwinds_to && !loops_.is_exit(before, shape.header);
      if (shape.parent && home_of_[shape.parent])
        home_of_[loop] = home_of_[shape.parent];
      else if (!has_call[loop] && has_room)
        home_of_[loop] = before;
    }
  }

  bool is_movable(const Inst& inst) const {
    const Function::Operands operands = function_.operands(inst);
    if (operands.empty() || !operands[0].is_vreg() || !operands[0].is_def() || !names_[operands[0].vreg()])
      return false;
    return std::all_of(operands.begin() + 1, operands.end(), [&](const Operand& operand) {
      return !operand.is_vreg() || function_.vregs[operand.vreg()].has_recipe();
    });
  }

  // A recipe uses no register, so this goes only one level down.
  bool are_equal(const Inst& a, const Inst& b) const {
    if (a.opcode != b.opcode || a.operand_count != b.operand_count) return false;
    auto recipe = [&](const Operand& operand) { return function_.recipes[function_.vregs[operand.vreg()].recipe]; };
    for (u32 i = 1; i < a.operand_count; ++i) {
      const Operand x = function_.operands(a)[i];
      const Operand y = function_.operands(b)[i];
      const bool is_same = std::bit_cast<u64>(x) == std::bit_cast<u64>(y);
      if (!is_same && !(x.is_vreg() && y.is_vreg() && are_equal(recipe(x), recipe(y)))) return false;
    }
    return true;
  }

  bool send(Inst inst, BlockId home) {
    if (!arrivals_[home]) arrivals_[home] = function_.arena().make(Arrivals{});
    Arrivals& arrivals = *arrivals_[home];
    for (const Inst& earlier : Span(arrivals.insts, arrivals.count)) {
      if (!are_equal(earlier, inst)) continue;
      names_[function_.operands(inst)[0].vreg()] = function_.operands(earlier)[0].vreg();
      return has_merged_ = true;
    }
    if (arrivals.count == most_in_a_block) return false;
    inst.location = {};
    arrivals.insts[arrivals.count++] = inst;
    return true;
  }

  // They go just before the block's branches.
  void receive(BlockId block, const Arrivals& arrivals) {
    Vec<Inst>& insts = function_.insts;
    const Slice old = function_.blocks[block].insts;
    const u32 start = insts.size();
    u32 body = 0;
    while (body < old.count && !function_.may_branch(insts[old.start + body])) ++body;
    insts.append(insts[Slice{old.start, body}]);
    insts.append(Span(arrivals.insts, arrivals.count));
    insts.append(insts[Slice{old.start + body, old.count - body}]);
    function_.blocks[block].insts = {start, insts.size() - start};
  }

  Function& function_;
  const ir::Dominators dominators_;
  const analysis::Loops loops_;
  IdVec<analysis::LoopId, BlockId> home_of_;  // Where a loop's constants go, if anywhere.
  IdVec<BlockId, Arrivals*> arrivals_;
  IdVec<VReg, VReg> names_;  // For a constant: the register that its users take.
  bool has_merged_ = false;
};

}  // namespace

void hoist_constants(Function& function, Span<const VReg> constants) {
  if (constants.empty() || function.order.size() == 1) return;
  const ir::FlowGraph graph(function);
  if (graph.has_cycle()) Hoister(function, graph, constants).run();
}

}  // namespace lathe::machine
