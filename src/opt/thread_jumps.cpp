// Jump threading: an edge that settles the branch at the end of a short block gets a copy of the block without it.
//
// An edge settles a branch through the constants that it gives to phis, or through the branches that led to it. Loop
// headers are left alone, since a way past one would give the loop a second entry.

#include "ir/incoming.h"
#include "opt/constants.h"
#include "opt/duplicator.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;
using Entry = IncomingEdges::Entry;

// The outcomes for which an integer comparison holds: 1 less, 2 equal, 4 greater.
u32 outcomes(Predicate predicate) {
  constexpr u8 table[] = {2, 5, 4, 6, 1, 3, 4, 6, 1, 3};
  return table[static_cast<u32>(predicate) - static_cast<u32>(Predicate::eq)];
}

// What `asked` gives for two values of which `known` holds.
std::optional<u64> implied(Predicate known, Predicate asked) {
  if (!is_equality(known) && !is_equality(asked) && is_signed(known) != is_signed(asked)) return std::nullopt;
  const u32 shared = outcomes(known) & outcomes(asked);
  return shared == outcomes(known) ? std::optional<u64>(1) : shared == 0 ? std::optional<u64>(0) : std::nullopt;
}

// Works out values of a block as they are when control enters it along one edge.
class EdgeOracle {
 public:
  EdgeOracle(const Function& function, const IncomingEdges& incoming) : function_(function), incoming_(incoming) {}

  // The place, among the block's edges, of the one by which control then leaves.
  std::optional<u32> exit_for(BlockId block, const Entry& entry) {
    block_ = block;
    entry_ = entry;
    const Inst& branch = function_[function_.terminator(block)];
    const Span<const Value> operands = function_.operands(branch);
    const std::optional<u64> tested = value_of(operands[0], 0);
    if (!tested) return std::nullopt;
    if (branch.op() == Op::cond_br) return *tested ? 0 : 1;
    for (u32 i = 1; i < operands.size(); ++i)
      if (function_.is_constant(operands[i], *tested)) return i;
    return 0;
  }

 private:
  bool is_in_block(Value value) const {
    return value.index >= function_.blocks[block_].first && value < function_.terminator(block_);
  }

  Value on_edge(Value value) const {
    if (!is_in_block(value) || function_.op(value) != Op::phi) return value;
    return function_.arguments(function_.edge_pool[entry_.edge])[function_[value].payload()];
  }

  std::optional<u64> value_of(Value value, u32 depth) {
    constexpr u32 deepest = 4;
    const bool is_own = is_in_block(value) && function_.op(value) != Op::phi;
    value = on_edge(value);
    const Inst& inst = function_[value];
    if (inst.op() == Op::constant) return inst.bits();
    if (inst.type() == types::i1 || !is_own)
      if (const std::optional<u64> known = from_branches(value, is_own)) return known;
    if (!is_own) return std::nullopt;
    if (inst.op() == Op::icmp && function_.is_constant(inst[1], 0) && is_equality(inst.predicate())) {
      const Value pointer = on_edge(inst[0]);
      if (function_.is_constant(pointer, 0) || is_address(pointer))
        return is_address(pointer) == (inst.predicate() == Predicate::ne);
    }
    if (depth == deepest || !is_small_arithmetic(function_, inst)) return std::nullopt;
    u64 operands[3] = {};
    for (u32 i = 0; i < info(inst.op()).operands; ++i) {
      const std::optional<u64> operand = value_of(inst[i], depth + 1);
      if (!operand) return std::nullopt;
      operands[i] = *operand;
    }
    return result_of(function_, inst, operands);
  }

  // Of an object, and so not null.
  bool is_address(Value value) const {
    const Inst& inst = function_[value];
    if (inst.type() != function_.pointer_type()) return false;
    if (inst.op() == Op::argument) return function_.signature.params[inst.payload()].has(Param::non_null);
    if (inst.op() == Op::global_address)
      return inst.offset() == 0 && function_.module()[inst.global()].linkage != Linkage::extern_weak;
    return inst.op() == Op::stack_slot;
  }

  // Looks at the branches that control must have taken just before.
  std::optional<u64> from_branches(Value value, bool is_own) const {
    constexpr u32 farthest = 4;
    Entry step = entry_;
    for (u32 i = 0; i < farthest; ++i) {
      const Inst& branch = function_[function_.terminator(step.from)];
      const u32 place = step.edge - function_.blocks[step.from].edges.start;
      if (branch.op() == Op::cond_br) {
        if (const std::optional<u64> known = from_condition(value, is_own, branch[0], place == 0)) return known;
      } else if (branch.op() == Op::switch_br && place > 0 && function_.operands(branch)[0] == value) {
        const Inst& label = function_[function_.operands(branch)[place]];
        if (label.op() == Op::constant) return label.bits();
      }
      if (incoming_[step.from].size() != 1) break;
      step = incoming_[step.from][0];
    }
    return std::nullopt;
  }

  std::optional<u64> from_condition(Value value, bool is_own, Value condition, bool holds) const {
    if (condition == value) return holds;
    const Inst& test = function_[condition];
    if (test.op() != Op::icmp) return std::nullopt;
    const Predicate known = holds ? test.predicate() : inverse(test.predicate());
    if (known == Predicate::eq && test[0] == value && function_.op(test[1]) == Op::constant)
      return function_[test[1]].bits();
    const Inst& asked = function_[value];
    if (asked.op() != Op::icmp) return std::nullopt;
    const Value left = is_own ? on_edge(asked[0]) : asked[0];
    const Value right = is_own ? on_edge(asked[1]) : asked[1];
    if (left == test[0] && right == test[1]) return implied(known, asked.predicate());
    return left == test[1] && right == test[0] ? implied(swapped(known), asked.predicate()) : std::nullopt;
  }

  const Function& function_;
  const IncomingEdges& incoming_;
  BlockId block_;
  Entry entry_;
};

class Threader {
 public:
  explicit Threader(Function& function)
      : function_(function),
        graph_(function),
        incoming_(function, graph_),
        oracle_(function, incoming_),
        threads_(function.arena()) {}

  bool run() {
    for (const BlockId block : graph_.order())
      if (is_candidate(block)) plan(block);
    // Later blocks first, so that a copy's edge is one that has already been threaded.
    Duplicator duplicator(function_);
    Vec<BlockId> copy_for_exit(function_.arena());
    BlockId block;
    while (!threads_.empty()) {
      const Thread thread = threads_.pop_back();
      if (thread.block != block) copy_for_exit.assign(function_.edges(thread.block).size(), {});
      block = thread.block;
      BlockId copy = thread.exit ? copy_for_exit[*thread.exit] : BlockId();
      if (!copy) copy = duplicator.copy(block);
      if (thread.exit && !copy_for_exit[*thread.exit])
        keep_only_edge(function_, copy_for_exit[*thread.exit] = copy, *thread.exit);
      function_.edge_pool[thread.edge].target = copy;
    }
    return duplicator.finish();
  }

 private:
  struct Thread {
    BlockId block;
    u32 edge;
    std::optional<u32> exit;  // Without one, the copy keeps its branch.
  };

  bool is_candidate(BlockId block) const {
    constexpr u32 largest_block = 7;
    constexpr u32 most_exits = 16;
    const u32 exits = graph_.successors(block).size();
    if (incoming_[block].size() < 2 || exits < 2 || exits > most_exits) return false;
    if (graph_.position(incoming_[block].back().from) >= graph_.position(block)) return false;
    return cost_to_copy(function_, block) <= largest_block;
  }

  void plan(BlockId block) {
    for (const Entry& entry : incoming_[block]) {
      if (!has_plain_edges(function_, entry.from)) continue;
      const std::optional<u32> exit = oracle_.exit_for(block, entry);
      if (exit || brings_comparison(block, entry)) threads_.push_back({block, entry.edge, exit});
    }
  }

  // A branch next to its comparison is better than one on a phi of several.
  bool brings_comparison(BlockId block, const Entry& entry) const {
    const Value terminator = function_.terminator(block);
    if (function_.op(terminator) != Op::cond_br || graph_.successors(entry.from).size() != 1) return false;
    const u32 phi = function_[terminator][0].index - function_.phis(block).first;
    if (phi >= function_.phis(block).size() || cost_to_copy(function_, block) > 0) return false;
    const Op argument = function_.op(function_.arguments(function_.edge_pool[entry.edge])[phi]);
    return argument == Op::icmp || argument == Op::fcmp;
  }

  Function& function_;
  const FlowGraph graph_;
  const IncomingEdges incoming_;
  EdgeOracle oracle_;
  Vec<Thread> threads_;
};

}  // namespace

bool thread_jumps(Function& function) { return function.order.size() > 2 && Threader(function).run(); }

}  // namespace lathe::opt
