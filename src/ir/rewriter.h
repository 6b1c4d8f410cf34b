// The skeleton of a pass that rebuilds a function into a second buffer.
//
// Reachable blocks are visited in reverse post-order, so each operand is rewritten before its use, phis included.
// A pass derives from `Rewriter<Pass>` and hides the hooks that it needs; the defaults copy. A hook may end the
// current block and start others. Blocks keep their ids and their source order, and new ones follow their origin.
#pragma once

#include "ir/builder.h"
#include "ir/cfg.h"

namespace lathe::ir {

class RewriterBase {
 public:
  RewriterBase(const Function& source, Builder::Mode mode);

 protected:
  // Adds a copy of an old instruction that has these new operands, and maps the results of one that has several.
  Value copy_with(Value value, Span<const Value> operands);
  void finish(Function& replaced);

  const Function& old;
  Function fresh;
  Builder build;
  IdVec<Value, Value> new_value;    // Indexed by old values.
  IdVec<BlockId, Slice> built_for;  // The blocks that each old block became, as a run of `fresh.order`.
};

template <typename Pass>
class Rewriter : public RewriterBase {
 public:
  using RewriterBase::RewriterBase;

  // Rebuilds the function that the constructor was given, and moves the result over it.
  void run(Function& function) {
    for (const BlockId block : reverse_post_order(old)) {
      const u32 first = fresh.order.size();
      build.start_block(block);
      pass().rewrite_block(block);
      built_for[block] = {first, fresh.order.size() - first};
    }
    finish(function);
  }

  // Hooks. Those that return a Value give what the old one now stands for, or none if the pass tracks that itself.
  void rewrite_block(BlockId block) {
    for (const Value phi : old.phis(block)) {
      build.location = old.locations[phi];
      new_value[phi] = pass().rewrite_phi(phi);
    }
    for (const Value value : old.body(block)) {
      build.location = old.locations[value];
      new_value[value] = pass().rewrite(value);
    }
    const Value terminator = old.terminator(block);
    build.location = old.locations[terminator];
    pass().rewrite_terminator(block, terminator);
  }
  // May add any number of phis, and nothing else.
  Value rewrite_phi(Value phi) { return build.phi(old.type(phi)); }
  Value rewrite(Value value) { return copy(value); }
  // Called at a leaf's first use. What it builds must be a leaf too.
  Value rewrite_leaf(Value leaf) { return copy(leaf); }
  // Appends the arguments for the phis that `rewrite_phi` made of `phi`.
  void rewrite_argument([[maybe_unused]] Value phi, Value argument, Vec<Value>& out) { out.push_back(get(argument)); }
  void rewrite_terminator(BlockId block, Value terminator) { copy_terminator(block, terminator); }

 protected:
  Value get(Value value) {
    if (!new_value[value]) [[unlikely]] {
      assert(old[value].has(OpInfo::leaf));
      const Value leaf = pass().rewrite_leaf(value);
      new_value[value] = leaf;
    }
    return new_value[value];
  }

  Value copy(Value value) {
    Inst inst = old[value];
    if (!inst.has_list() && inst.type() != types::results) {
      for (u32 i = 0, count = info(inst.op()).operands; i < count; ++i) inst[i] = get(inst[i]);
      return build.add(inst);
    }
    const u32 first = gather(value);
    const Value copied = copy_with(value, scratch_[Slice{first, scratch_.size() - first}]);
    scratch_.truncate(first);
    return copied;
  }

  Edge copy_edge(const Edge& edge) {
    arguments_.clear();
    const IdRange<Value> phis = old.phis(edge.target);
    for (u32 i = 0; i < phis.size(); ++i) pass().rewrite_argument(phis[i], old.arguments(edge)[i], arguments_);
    return build.edge(edge.target, arguments_, edge.weight);
  }

  // Gives the new block `built` copies of the edges of the old block `block`. They come after the terminator, as
  // an invoke's edges may carry its results.
  void copy_edges(BlockId block, BlockId built) {
    edges_.clear();
    for (const Edge& edge : old.edges(block)) edges_.push_back(copy_edge(edge));
    fresh.blocks[built].edges = fresh.edge_pool.append(edges_);
  }

  void copy_terminator(BlockId block, Value terminator) {
    const BlockId built = build.current_block();
    new_value[terminator] = copy(terminator);
    copy_edges(block, built);
  }

 private:
  Pass& pass() { return static_cast<Pass&>(*this); }

  u32 gather(Value value) {
    const u32 first = scratch_.size();
    for (const Value operand : old.operands(value)) {
      const Value rewritten = get(operand);
      scratch_.push_back(rewritten);
    }
    return first;
  }

  Vec<Value> scratch_{old.arena()};
  Vec<Value> arguments_{old.arena()};
  Vec<Edge> edges_{old.arena()};
};

}  // namespace lathe::ir
