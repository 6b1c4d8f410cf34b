// The skeleton of a pass that rebuilds a function and turns variables of its own choosing into SSA values.
//
// The pass declares its variables and tells `phis` which blocks read and write them. Its hooks, which are those of
// ir::Rewriter, then call `read` and `write`. The walk is over the dominator tree, and undoes a block's writes as it
// leaves the block's subtree.
#pragma once

#include <utility>

#include "ir/rewriter.h"
#include "opt/phi_placement.h"

namespace lathe::opt {

template <typename Pass>
class SsaRewriter : public ir::Rewriter<Pass> {
 public:
  using Value = ir::Value;
  using BlockId = ir::BlockId;
  SsaRewriter(const ir::Function& source, const ir::FlowGraph& graph, const ir::Dominators& dominators)
      : ir::Rewriter<Pass>(source, ir::Builder::Mode::verbatim),
        phis(graph, dominators),
        graph_(graph),
        dominators_(dominators) {}

  void run(ir::Function& function) {
    phis.place();
    struct Node {
      BlockId child;
      BlockId sibling;
      u32 writes_before = 0;
    };
    IdVec<BlockId, Node> tree(arena(), graph_.block_count());
    for (u32 i = graph_.order().size(); i-- > 1;) {
      const BlockId block = graph_.order()[i];
      tree[block].sibling = std::exchange(tree[dominators_.parent(block)].child, block);
    }
    for (BlockId block = graph_.order()[0]; block;) {
      tree[block].writes_before = overwritten_.size();
      visit(block);
      BlockId next = tree[block].child;
      for (; block && !next; block = dominators_.parent(block)) {
        undo_writes(tree[block].writes_before);
        next = tree[block].sibling;
      }
      block = next;
    }
    this->finish(function);
  }

  // Hooks, beside `rewrite`. They follow each phi, and come before each terminator.
  void after_phi([[maybe_unused]] Value phi, [[maybe_unused]] Value copied) {}
  void before_terminator(BlockId) {}

 protected:
  VariableId declare(ir::Type type) { return declare(type, this->new_value.add({})); }
  // Each use of the old value `name` then reads the variable.
  VariableId declare(ir::Type type, Value name) {
    variables_.add({type, name});
    return phis.add_variable();
  }
  Value read(VariableId variable) {
    const Value value = this->new_value[variables_[variable].name];
    return value ? value : this->build.undef(variables_[variable].type);
  }
  // None makes it undefined.
  void write(VariableId variable, Value value) {
    const Value name = variables_[variable].name;
    overwritten_.push_back({name, std::exchange(this->new_value[name], value)});
  }

  PhiPlacement phis;

 private:
  struct Variable {
    ir::Type type;
    Value name;  // Where `new_value` holds its current value.
  };
  struct Overwritten {
    Value name;
    Value value;
  };

  Arena& arena() const { return this->old.arena(); }
  Pass& pass() { return static_cast<Pass&>(*this); }

  void visit(BlockId block) {
    const ir::Function& source = this->old;
    ir::Builder& builder = this->build;

    this->built_for[block] = {this->fresh.order.size(), 1};
    builder.start_block(block);
    for (const Value phi : source.phis(block)) {
      builder.location = source.locations[phi];
      define(phi, builder.phi(source.type(phi)));
    }
    builder.location = {};
    phis.each_phi(block, [&](VariableId variable) { write(variable, builder.phi(variables_[variable].type)); });
    for (const Value phi : source.phis(block)) pass().after_phi(phi, this->fresh.phis(block)[source[phi].payload()]);
    for (const Value value : source.body(block)) {
      builder.location = source.locations[value];
      if (const Value rewritten = pass().rewrite(value)) this->new_value[value] = rewritten;
    }
    const Value terminator = source.terminator(block);
    builder.location = source.locations[terminator];
    pass().before_terminator(block);
    this->new_value[terminator] = this->copy(terminator);
    edges_.clear();
    for (const ir::Edge& edge : source.edges(block)) {
      arguments_.clear();
      for (const Value argument : source.arguments(edge)) arguments_.push_back(this->get(argument));
      phis.each_phi(edge.target, [&](VariableId variable) { arguments_.push_back(read(variable)); });
      edges_.push_back(builder.edge(edge.target, arguments_, edge.weight));
    }
    this->fresh.blocks[block].edges = this->fresh.edge_pool.append(edges_);
  }

  // The phi may be a variable's name.
  void define(Value phi, Value value) { overwritten_.push_back({phi, std::exchange(this->new_value[phi], value)}); }

  void undo_writes(u32 count) {
    while (overwritten_.size() > count) {
      const auto [name, value] = overwritten_.pop_back();
      this->new_value[name] = value;
    }
  }

  const ir::FlowGraph& graph_;
  const ir::Dominators& dominators_;

  IdVec<VariableId, Variable> variables_{arena()};
  Vec<Overwritten> overwritten_{arena()};
  Vec<Value> arguments_{arena()};
  Vec<ir::Edge> edges_{arena()};
};

}  // namespace lathe::opt
