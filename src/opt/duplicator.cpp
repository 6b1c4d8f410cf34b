#include "opt/duplicator.h"

#include "opt/cost.h"
#include "opt/ssa_rewriter.h"

namespace lathe::opt {

using namespace ir;

namespace {

IdRange<Value> values_of(const Function& function, BlockId block) {
  return {function.blocks[block].first, function.terminator(block).index + 1};
}

bool contains(IdRange<Value> range, Value value) { return value.index - range.first < range.size(); }

class Repairer : public SsaRewriter<Repairer> {
 public:
  Repairer(const Function& function, const FlowGraph& graph, const Dominators& dominators,
           const IdVec<Value, Value>& original_of)
      : SsaRewriter(function, graph, dominators),
        original_of_(original_of),
        variable_of_(function.arena(), function.insts.size()) {
    for (const BlockId block : graph.order()) {
      for (const Value value : values_of(old, block))
        for (const Value operand : old.operands(value)) note_use(operand, block);
      for (const Edge& edge : old.edges(block))
        for (const Value argument : old.arguments(edge)) note_use(argument, block);
    }
    for (const BlockId block : graph.order())
      for (const Value value : values_of(old, block))
        if (const VariableId variable = written_by(value)) phis.note_write(variable, block);
  }

  void after_phi(Value phi, Value copied) {
    if (const VariableId variable = written_by(phi)) write(variable, copied);
  }

  Value rewrite(Value value) {
    const Value copied = copy(value);
    after_phi(value, copied);
    return copied;
  }

 private:
  void note_use(Value value, BlockId block) {
    if (original_of_[value] != value || contains(values_of(old, block), value)) return;
    if (!variable_of_[value]) variable_of_[value] = declare(old.type(value), value);
    phis.note_read(variable_of_[value], block);
  }

  VariableId written_by(Value value) const {
    return original_of_[value] ? variable_of_[original_of_[value]] : VariableId();
  }

  const IdVec<Value, Value>& original_of_;
  IdVec<Value, VariableId> variable_of_;
};

}  // namespace

bool has_plain_edges(const Function& function, BlockId block) {
  const Op branch = function.op(function.terminator(block));
  return branch == Op::br || branch == Op::cond_br || branch == Op::switch_br;
}

u32 cost_to_copy(const Function& function, BlockId block) {
  constexpr u32 too_much = 1 << 20;
  if (!has_plain_edges(function, block)) return too_much;
  u32 cost = 0;
  for (const Value value : function.body(block)) {
    const Inst& inst = function[value];
    const bool returns_twice = inst.op() == Op::call && (function.call(inst).attributes & attribute::returns_twice);
    const bool is_unique = inst.op() == Op::landing_pad || inst.op() == Op::inline_asm ||
                           inst.op() == Op::builtin_setjmp || inst.op() == Op::dynamic_alloca;
    if (returns_twice || is_unique || inst.type() == types::results || cost >= too_much) return too_much;
    cost += cost_of(function, inst);
  }
  return cost / instruction_cost;
}

BlockId split_edge(Function& function, u32 edge) {
  Builder build(function, Builder::Mode::verbatim);
  const BlockId block = build.new_block();
  const Edge onward = function.edge_pool[edge];
  build.start_block(block);
  build.br({onward.target, 0, onward.arguments});
  function.edge_pool[edge] = {block, onward.weight, 0};
  return block;
}

void keep_only_edge(Function& function, BlockId block, u32 place) {
  function[function.terminator(block)] = {Op::br, {}};
  function.blocks[block].edges = {function.blocks[block].edges.start + place, 1};
}

Duplicator::Duplicator(Function& function)
    : function_(function), build_(function, Builder::Mode::verbatim), original_of_(function.arena()) {}

// A copy is laid out as its original is, with the leaves in it blanked, so that one distance maps every value.
BlockId Duplicator::copy(BlockId block) {
  const IdRange<Value> values = values_of(function_, block);
  const u32 distance = function_.insts.size() - values.first;
  auto map = [&](Span<Value> list) {
    for (Value& value : list)
      if (contains(values, value) && !function_[value].has(OpInfo::leaf)) value.index += distance;
  };
  original_of_.resize(function_.insts.size() + values.size());
  const BlockId copied = build_.new_block();
  build_.start_block(copied);
  function_.blocks[copied].phi_count = function_.blocks[block].phi_count;
  for (const Value value : values) {
    Inst inst = function_[value];
    if (inst.has(OpInfo::leaf)) {
      build_.undef(types::i8);
      continue;
    }
    if (inst.has_list())
      inst = Inst::with_list(inst.op(), inst.type(), function_.lists.append(function_.operands(inst)), inst.payload());
    map(function_.operands(inst));
    // Each copy of an indirect call may turn out to have its own callee, whose attributes go in the record.
    if (inst.op() == Op::call) inst.set_payload(function_.tables().calls.append({function_.call(inst)}).start);
    build_.location = function_.locations[value];
    original_of_[value] = original_of_[build_.add(inst)] = value;
  }
  function_.blocks[copied].edges = function_.edge_pool.append(function_.edges(block));
  for (Edge& edge : function_.edges(copied)) {
    edge.arguments = function_.lists.append(function_.arguments(edge)).start;
    map(function_.arguments(edge));
  }
  return copied;
}

bool Duplicator::finish() {
  if (original_of_.empty()) return false;
  original_of_.resize(function_.insts.size());
  const FlowGraph graph(function_);
  const Dominators dominators(graph);
  Repairer(function_, graph, dominators, original_of_).run(function_);
  return true;
}

}  // namespace lathe::opt
