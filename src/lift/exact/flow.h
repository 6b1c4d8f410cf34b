// A guest function's control flow, in the form in which it is lifted: decoded, and cut wherever the IR will branch.
//
// A block of the code map becomes several nodes if it holds a system call, or a conditional instruction that cannot be
// a `select`. Each way out of the function, a tail call included, is a node of its own. So a node is a straight run of
// steps and then one exit, and a data-flow problem needs only what each node reads and writes and what its exit does.
#pragma once

#include <vector>

#include "lift/image/code_map.h"
#include "lift/semantics/semantics.h"

namespace lathe::lift {

using NodeId = Id<struct NodeTag>;

RegSet flags_read_by(arm::Condition condition);

// One instruction. Those that do nothing, and plain branches, are left out.
struct Step {
  arm::Decoded instruction;
  Effects effects;
  // Unless it is `always`, each write that is not in `effects.replaces` is a `select` on it. If the instruction has a
  // condition and this is `always`, its node runs only when the condition holds.
  arm::Condition choice = arm::Condition::always;
  bool reads_table_index = false;
};

struct Node {
  enum Kind : u8 {
    go,           // One edge.
    test,         // Edges: true, false. It tests `condition`; if that is `always`, the last step is a CBZ or CBNZ.
    table,        // Edges: default, cases. It switches on an index.
    computed,     // The same on an address, for a computed goto.
    reentry,      // The same on the address to which some callee went in place of its return address.
    call,         // One edge, or none if it never returns.
    system_call,  // One edge.
    // These have no edges.
    tail_call,      // Also a branch to where no code is known.
    indirect_jump,  // Mostly a tail call through a pointer.
    stray_jump,     // The default of a switch, which may well lead to this function's own code.
    returns,
    trap,
    beyond_table,  // The default of a table whose index has been checked.
  };

  bool is_call() const { return kind == call || kind == system_call; }
  bool leaves() const { return kind >= tail_call && kind <= returns; }

  Kind kind = go;
  arm::Condition condition = arm::Condition::always;
  bool is_direct = false;  // A call or tail call of `target`, which is the entry of `callee` if there is one.
  CodeAddress target = 0;
  FunctionId callee;
  CodeAddress return_address = 0;  // Of a call or a system call.
  BlockId block;                   // That it came from. None for the `reentry` node and its default.
  Address start = 0;
  Address address = 0;  // Of the instruction that its exit stands for.
  Slice steps;
  Slice edges;
  u32 predecessor_count = 0;  // Of edges from reachable nodes. The way into the function counts too.

  // Of the steps and the `condition` together, without what a callee does.
  RegSet reads;
  RegSet writes;
  RegSet replaces;
};

struct Flow {
  struct Edge {
    NodeId target;
    u32 value = 0;  // Of a switch's case: an index or a CodeAddress.
  };
  struct Options {
    // Whether control can come back to a landing pad, or to just after a call of `setjmp`. If so, a function that makes
    // calls has a `reentry` node, to which no edge leads.
    bool has_reentries = false;
    Span<const u8> returns_twice;  // For each function. Needed only with `has_reentries`.
  };

  Flow() = default;
  // The function must have blocks.
  Flow(const Image& image, const CodeMap& map, FunctionId id, EffectFinder& finder, const Options& options);

  // Finds the order, and what each node reads and writes, after a change to the edges or to the steps' effects.
  void update();

  const Node& operator[](NodeId id) const { return nodes[id.index]; }
  Span<const Step> steps_of(const Node& node) const { return {steps.data() + node.steps.start, node.steps.count}; }
  Span<const Edge> edges_of(const Node& node) const { return {edges.data() + node.edges.start, node.edges.count}; }

  // Finds the registers that are live at the start of each node, and gives those of the entry.
  // `before_exit(node, live_after)` gives what is live before a call, or before a node leaves.
  template <typename BeforeExit>
  RegSet find_liveness(Span<RegSet> live_in, BeforeExit before_exit) const {
    for (RegSet& live : live_in) live = {};
    for (bool has_changed = true; has_changed;) {
      has_changed = false;
      for (auto id = order.rbegin(); id != order.rend(); ++id) {
        const Node& node = (*this)[*id];
        RegSet live = live_after(node, live_in);
        if (node.is_call() || node.leaves()) live = before_exit(node, live);
        live = (live - node.replaces) | node.reads;
        has_changed |= has_cycle && live != live_in[id->index];
        live_in[id->index] = live;
      }
    }
    return live_in[entry.index];
  }
  NodeId id_of(const Node& node) const { return NodeId(&node - nodes.data()); }
  RegSet live_after(const Node& node, Span<const RegSet> live_in) const {
    RegSet live;
    for (const Edge& edge : edges_of(node)) live |= live_in[edge.target.index];
    return live;
  }

  static constexpr NodeId entry{0};
  NodeId reentry;
  bool has_cycle = false;
  std::vector<Node> nodes;
  std::vector<NodeId> order;  // The reachable nodes, in reverse post-order.
  std::vector<Step> steps;
  std::vector<Edge> edges;
};

}  // namespace lathe::lift
