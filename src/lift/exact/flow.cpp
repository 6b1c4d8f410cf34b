#include "lift/exact/flow.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lathe::lift {
namespace {

using arm::Condition;

class FlowBuilder {
 public:
  FlowBuilder(Flow& flow, const Image& image, const CodeMap& map, FunctionId id, EffectFinder& finder)
      : flow_(flow), image_(image), map_(map), blocks_(map[id].blocks), finder_(finder) {}

  void build(const Flow::Options& options) {
    for (block_id_ = blocks_[0]; block_id_.index < blocks_.last; ++block_id_.index) add_node(block().address);
    for (block_id_ = blocks_[0]; block_id_.index < blocks_.last; ++block_id_.index) add_block();
    if (options.has_reentries) add_reentry(options.returns_twice);
    flow_.update();
  }

 private:
  const Block& block() const { return map_[block_id_]; }
  Node& node(NodeId id) { return flow_.nodes[id.index]; }
  NodeId first_node(BlockId id) const { return NodeId(id.index - blocks_.first); }

  NodeId add_node(Address start, Node::Kind kind = Node::go) {
    flow_.nodes.push_back({.kind = kind, .block = block_id_, .start = start, .address = start});
    return NodeId(flow_.nodes.size() - 1);
  }

  void start(NodeId id) {
    current_ = id;
    node(id).steps.start = flow_.steps.size();
  }

  Node& finish(Node::Kind kind, Span<const Flow::Edge> edges) {
    Node& finished = node(std::exchange(current_, {}));
    finished.kind = kind;
    finished.address = address_;
    finished.steps.count = flow_.steps.size() - finished.steps.start;
    finished.edges = {static_cast<u32>(flow_.edges.size()), static_cast<u32>(edges.size())};
    flow_.edges.insert(flow_.edges.end(), edges.begin(), edges.end());
    return finished;
  }
  Node& finish(Node::Kind kind, NodeId next) { return finish(kind, std::array{Flow::Edge{next}}); }
  void finish_test(Condition condition, NodeId if_true, NodeId if_false) {
    finish(Node::test, std::array{Flow::Edge{if_true}, Flow::Edge{if_false}}).condition = condition;
  }

  static void aim(Node& node, const Edge& edge) {
    node.is_direct = true;
    node.target = edge.address;
    node.callee = edge.function;
  }

  NodeId follow(const Edge& edge) {
    if (edge.block) return first_node(edge.block);
    const NodeId tail = add_node(address_, Node::tail_call);
    aim(node(tail), edge);
    return tail;
  }
  NodeId follow_next() { return follow(block().has_next ? block().next : Edge{block().end | block().is_thumb}); }

  void add_block() {
    start(first_node(block_id_));
    has_index_ = false;
    for_each_instruction(image_, block(), [&](const arm::Decoded& instruction) { add_instruction(instruction); });
    if (skipped_) close_guard();
    if (current_) finish(Node::go, follow_next());
  }

  void add_instruction(const arm::Decoded& instruction) {
    arm::Decoded unconditional = instruction;
    unconditional.condition = Condition::always;
    Step step{instruction, finder_.find(unconditional)};
    const bool is_exit = instruction.address == block().last && block().exit != Exit::falls;
    if (step.effects.is_pure() && step.effects.writes.empty() && !is_exit) return;
    if (skipped_ && (instruction.condition != guard_ || !current_)) close_guard();
    address_ = instruction.address;
    if (!current_) start(add_node(address_));

    const bool is_conditional = instruction.condition != Condition::always;
    const bool only_jumps = step.effects.writes.empty() && step.effects.reads.empty();
    if (is_exit && block().exit == Exit::jump && only_jumps && !step.effects.has(Effects::traps)) {
      const NodeId target = follow(block().target);
      if (is_conditional && !skipped_) return finish_test(instruction.condition, target, follow_next());
      finish(Node::go, target);
      return;
    }
    if (is_conditional && !skipped_) {
      // In `addeq sp, #8; popeq {pc}` each path must keep an sp of its own.
      if (step.effects.is_pure() && !is_exit && !step.effects.writes.has(arm::sp)) return add_choice(step);
      open_guard(instruction);
    }
    step.reads_table_index = block().exit == Exit::table && address_ == block().index_reader;
    has_index_ |= step.reads_table_index;
    flow_.steps.push_back(step);
    if (!(step.effects.writes & condition_flags).empty()) guard_ = no_condition;
    add_exit(step, is_exit);
  }

  // In `moveq r0, #1; movne r0, #0` the old r0 is dead, so the first may write whatever the flags are.
  void add_choice(Step step) {
    constexpr u32 furthest = 4;
    step.choice = step.instruction.condition;
    RegSet overwritten = std::exchange(step.effects.replaces, {}) - step.effects.reads - condition_flags;
    step.effects.reads |= flags_read_by(step.choice);
    const u32 count = std::min<u32>(flow_.steps.size() - node(current_).steps.start, furthest);
    for (u32 back = 1; back <= count; ++back) {
      Step& earlier = flow_.steps[flow_.steps.size() - back];
      if (!(earlier.effects.writes & condition_flags).empty()) break;
      // Only a core register is sure to be written whole.
      if (earlier.choice == arm::inverse(step.choice))
        earlier.effects.replaces |= overwritten & earlier.effects.writes & arm::general_registers;
      overwritten -= earlier.effects.reads | earlier.effects.writes;
    }
    flow_.steps.push_back(step);
  }

  // Instructions share a guard for as long as they have its condition and leave the flags alone.
  void open_guard(const arm::Decoded& instruction) {
    const NodeId guarded = add_node(address_);
    skipped_ = add_node(instruction.end());
    guard_ = instruction.condition;
    finish_test(guard_, guarded, skipped_);
    start(guarded);
  }

  void close_guard() {
    if (current_) finish(Node::go, skipped_);
    node(skipped_).start = address_ + 1;
    has_index_ = false;
    start(std::exchange(skipped_, {}));
  }

  void add_exit(const Step& step, bool is_exit) {
    const CodeAddress next = step.instruction.end() | block().is_thumb;
    if (step.effects.has(Effects::traps)) {
      finish(Node::trap, Span<const Flow::Edge>());
    } else if (step.effects.has(Effects::calls_system)) {
      const NodeId after = add_node(step.instruction.end());
      finish(Node::system_call, after).return_address = next;
      start(after);
    } else if (step.effects.has(Effects::jumps | Effects::calls)) {
      add_branch(is_exit ? block().exit : Exit::indirect_jump, next);
    }
  }

  void add_branch(Exit exit, CodeAddress next) {
    switch (exit) {
      case Exit::jump:
        if (block().is_conditional && !skipped_)
          return finish_test(Condition::always, follow(block().target), follow_next());
        finish(Node::go, follow(block().target));
        return;
      case Exit::call:
      case Exit::indirect_call: return add_call(exit == Exit::call, next);
      case Exit::returns:
      case Exit::exception_return: finish(Node::returns, Span<const Flow::Edge>()); return;
      default: return add_switch(exit == Exit::table);
    }
  }

  void add_call(bool is_direct, CodeAddress next) {
    const FunctionId callee = is_direct ? block().target.function : FunctionId();
    const bool returns = block().has_next && !(callee && map_[callee].never_returns);
    Node& call = returns ? finish(Node::call, follow_next()) : finish(Node::call, Span<const Flow::Edge>());
    call.return_address = next;
    if (is_direct) aim(call, block().target);
  }

  void add_switch(bool is_table) {
    const Span<const Edge> targets = map_.targets(block());
    if (targets.empty()) {
      finish(Node::indirect_jump, Span<const Flow::Edge>());
      return;
    }
    cases_.assign(1, {add_node(address_, is_table && block().is_bounded ? Node::beyond_table : Node::stray_jump)});
    for (u32 i = 0; i < targets.size(); ++i)
      cases_.push_back({follow(targets[i]), has_index_ ? i : targets[i].address});
    finish_switch(has_index_ ? Node::table : Node::computed);
  }

  void finish_switch(Node::Kind kind) {
    std::sort(cases_.begin() + 1, cases_.end(), [](const Flow::Edge& a, const Flow::Edge& b) {
      return a.value != b.value ? a.value < b.value : a.target < b.target;
    });
    const auto same_value = [](const Flow::Edge& a, const Flow::Edge& b) { return a.value == b.value; };
    cases_.erase(std::unique(cases_.begin() + 1, cases_.end(), same_value), cases_.end());
    finish(kind, cases_);
  }

  void add_reentry(Span<const u8> returns_twice) {
    if (std::none_of(flow_.nodes.begin(), flow_.nodes.end(), [](const Node& node) { return node.is_call(); })) return;
    block_id_ = {};
    address_ = map_[blocks_[0]].address;
    flow_.reentry = add_node(address_);
    cases_.assign(1, {add_node(address_, Node::returns)});
    for (const BlockId id : blocks_) {
      const Block& site = map_[id];
      if (site.is_landing_pad) cases_.push_back({first_node(id), site.code_address()});
      const FunctionId callee = site.exit == Exit::call ? site.target.function : FunctionId();
      if (callee && returns_twice[callee.index] && site.has_next && site.next.block)
        cases_.push_back({first_node(site.next.block), site.next.address});
    }
    start(flow_.reentry);
    finish_switch(Node::reentry);
  }

  static constexpr Condition no_condition = arm::inverse(Condition::always);

  Flow& flow_;
  const Image& image_;
  const CodeMap& map_;
  const IdRange<BlockId> blocks_;
  EffectFinder& finder_;

  BlockId block_id_;
  Address address_ = 0;
  NodeId current_;  // None after an exit.
  NodeId skipped_;  // While a guard is open: where control goes if `guard_` does not hold.
  Condition guard_ = no_condition;
  bool has_index_ = false;  // The table's index has been read, and no paths have joined since.
  std::vector<Flow::Edge> cases_;
};

// The search starts at the entry, so that a loop keeps its natural header even if a reentry leads into it.
void order_nodes(Flow& flow) {
  enum Mark : u8 { unseen, open, done };
  std::vector<Mark> marks(flow.nodes.size(), unseen);
  std::vector<std::pair<NodeId, u32>> stack;
  const auto reach = [&](NodeId id) {
    ++flow.nodes[id.index].predecessor_count;
    flow.has_cycle |= marks[id.index] == open;
    if (marks[id.index] != unseen) return;
    marks[id.index] = open;
    stack.emplace_back(id, flow[id].edges.count);
  };
  for (const NodeId root : {Flow::entry, flow.reentry}) {
    if (root) reach(root);
    while (!stack.empty()) {
      auto& [id, edges_left] = stack.back();
      if (edges_left > 0) {
        reach(flow.edges_of(flow[id])[--edges_left].target);
        continue;
      }
      marks[id.index] = done;
      flow.order.push_back(id);
      stack.pop_back();
    }
  }
  std::reverse(flow.order.begin(), flow.order.end());
}

void summarize(const Flow& flow, Node& node) {
  node.reads = node.writes = node.replaces = {};
  for (const Step& step : flow.steps_of(node)) {
    node.reads |= step.effects.reads - node.replaces;
    node.writes |= step.effects.writes;
    node.replaces |= step.effects.replaces;
  }
  node.reads |= flags_read_by(node.condition) - node.replaces;
}

}  // namespace

RegSet flags_read_by(Condition condition) {
  constexpr RegSet by_pair[] = {
      {flag_z}, {flag_c}, {flag_n}, {flag_v}, {flag_c, flag_z}, {flag_n, flag_v}, {flag_n, flag_z, flag_v}, {}};
  return by_pair[static_cast<u8>(condition) / 2];
}

Flow::Flow(const Image& image, const CodeMap& map, FunctionId id, EffectFinder& finder, const Options& options) {
  FlowBuilder(*this, image, map, id, finder).build(options);
}

void Flow::update() {
  order.clear();
  has_cycle = false;
  for (Node& node : nodes) node.predecessor_count = 0;
  order_nodes(*this);
  for (const NodeId id : order) summarize(*this, nodes[id.index]);
}

}  // namespace lathe::lift
