// Turns a block's IR edges into machine edges, which are stricter in two ways.
//
// No two may have the same target. Equal edges merge, and one with different arguments gets a block that forwards it.
//
// A function may have only one indirect_br, since a label can name only one split edge. Those with the same
// destinations jump to one dispatch block, whose phis hand on the address and the destinations' arguments. Any other
// would gain destinations that way, where values are used that it does not define, so it compares the address with
// each of its labels.
#include <algorithm>

#include "machine/selector.h"

namespace lathe::machine {
namespace {

constexpr u32 absent = ~0U;

}  // namespace

void Selector::gather_edges() {
  const Span<const ir::Edge> edges = source.edges(block_);
  edges_.clear();
  successors_.clear();
  if (edges.size() == 1) {
    successors_.push_back(edges[0].target);
    return edges_.push_back({edges[0].target, 1, make_arguments(edges[0])});
  }
  u64 total = 0;
  for (const ir::Edge& edge : edges) total += edge.weight;
  const float unit = edges.empty() ? 0 : 1 / static_cast<float>(total ? total : edges.size());

  // Until the last loop, a machine edge's `arguments` is the number of the IR edge that it came from.
  for (const ir::Edge& edge : edges) {
    const float probability = total ? edge.weight * unit : unit;
    u32& known = edge_of_target_[edge.target];
    BlockId target = edge.target;
    if (known >= edges_.size() || edges_[known].target != target) {
      known = edges_.size();
      edges_.push_back({target, probability, successors_.size()});
    } else if (op(current_) == ir::Op::indirect_br ||
               std::ranges::equal(source.arguments(edge), source.arguments(edges[edges_[known].arguments]))) {
      edges_[known].probability += probability;
    } else {
      target = make_forwarder(edge);
      edges_.push_back({target, probability, absent});
    }
    successors_.push_back(target);
  }
  for (Edge& edge : edges_) edge.arguments = edge.arguments == absent ? 0 : make_arguments(edges[edge.arguments]);
}

u32 Selector::make_arguments(const ir::Edge& edge) {
  const u32 count = function.blocks[edge.target].phis.count;
  if (count == 0) return 0;
  // Asking for a register may add operands of its own, so the room is taken first.
  const u32 start = function.operand_pool.size();
  function.operand_pool.resize(start + count);
  const Span<const Value> arguments = source.arguments(edge);
  const IdRange<Value> phis = source.phis(edge.target);
  for (u32 i = 0, at = start; i < arguments.size(); ++i) {
    if (use_count(phis[i]) == 0) continue;
    const Operand argument = is_undefined(arguments[i]) ? Operand() : use(arguments[i]);
    function.operand_pool[at++] = argument;
  }
  return start;
}

// Its jump is emitted when the current block is finished.
BlockId Selector::make_forwarder(const ir::Edge& edge) {
  const BlockId forwarder = new_block();
  const Edge onward{edge.target, 1, make_arguments(edge)};
  function.blocks[forwarder].edges = function.edge_pool.append({onward});
  place_after(block_, forwarder);
  return forwarder;
}

Operand Selector::make_jump_table() {
  function.jump_tables.push_back(function.arena().copy(Span<const BlockId>(successors_)));
  return Operand::of(OperandKind::jump_table, function.jump_tables.size() - 1);
}

void Selector::plan_dispatch(Span<const BlockId> reachable) {
  auto make_table = [&] {
    const Span<u32> table(function.arena().allocate<u32>(source.block_count()), source.block_count());
    std::ranges::fill(table, absent);
    return table;
  };
  dispatch_.first_phi = make_table();
  dispatch_.label = make_table();
  for (u32 i = 0; i < function.labels.size(); ++i)
    if (const BlockId block = function.labels[i].block) dispatch_.label[block.index] = i;

  const auto model = std::ranges::find_if(
      reachable, [&](BlockId block) { return op(source.terminator(block)) == ir::Op::indirect_br; });
  if (model != reachable.end()) make_dispatch(*model);
}

void Selector::make_dispatch(BlockId model) {
  Vec<Operand>& pool = function.operand_pool;
  const VReg address = new_vreg(source.pointer_type());
  dispatch_.block = new_block({address});
  const u32 first_phi = function.blocks[dispatch_.block].phis.start;

  edges_.clear();
  for (const ir::Edge& edge : source.edges(model)) {
    if (dispatch_.first_phi[edge.target.index] != absent) continue;
    dispatch_.first_phi[edge.target.index] = pool.size() - first_phi;
    edges_.push_back({edge.target});
    for (const Operand& phi : function.phis(edge.target))
      pool.push_back(Operand::define(new_vreg(function.vregs[phi.vreg()].reg_class)));
  }
  const Slice phis{first_phi, pool.size() - first_phi};

  // The arguments of all the edges together are the phis again, as uses.
  const u32 first_use = pool.size();
  for (const Operand& phi : pool[phis]) pool.push_back(Operand::use(phi.vreg()));
  for (Edge& edge : edges_) {
    edge.probability = 1 / static_cast<float>(edges_.size());
    edge.arguments = first_use + dispatch_.first_phi[edge.target.index];
  }

  const u32 start = function.insts.size();
  location = source.locations[source.terminator(model)];
  jump_indirect(address);
  function.blocks[dispatch_.block] = {{start, function.insts.size() - start}, function.edge_pool.append(edges_), phis};
}

// Whether the current block's destinations are exactly those of the dispatch block.
bool Selector::fits_dispatch() const {
  Vec<u32> targets(function.arena());
  for (const ir::Edge& edge : source.edges(block_)) {
    if (dispatch_.first_phi[edge.target.index] == absent) return false;
    targets.push_back(edge.target.index);
  }
  std::ranges::sort(targets);
  const auto distinct = static_cast<u32>(std::unique(targets.begin(), targets.end()) - targets.begin());
  return distinct == function.blocks[dispatch_.block].edges.count;
}

void Selector::branch_to_dispatch() {
  Vec<Operand>& pool = function.operand_pool;
  const Operand address = use(source[current_][0]);
  const u32 start = pool.size();
  pool.resize(start + function.blocks[dispatch_.block].phis.count);
  pool[start] = address;
  for (const ir::Edge& edge : source.edges(block_)) {
    const u32 arguments = make_arguments(edge);
    std::copy_n(pool.begin() + arguments, function.blocks[edge.target].phis.count,
                pool.begin() + start + dispatch_.first_phi[edge.target.index]);
  }
  edges_.assign(1, {dispatch_.block, 1, start});
  jump(dispatch_.block);
}

void Selector::compare_with_labels() {
  if (edges_.empty()) return;
  const VReg address = vreg(source[current_][0]);
  while (edges_.size() > 1) {
    Edge edge = edges_.pop_back();
    u32& label = dispatch_.label[edge.target.index];
    if (label == absent) {
      label = function.labels.size();
      function.labels.push_back({edge.target, {}});
    }
    const BlockId next = new_block();
    edge.probability = 1 / static_cast<float>(edges_.size() + 1);
    jump_if_label(address, label, edge.target);
    jump(next);
    end_block({edge, edge_to(next, 1 - edge.probability)}, next);
  }
  edges_[0].probability = 1;
  jump(edges_[0].target);
}

}  // namespace lathe::machine
