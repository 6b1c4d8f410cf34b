// Nodes are built in reverse post-order. One that has a single way in inherits its predecessor's registers as they
// are. A join receives just what it carries, in the same pieces along every edge; an edge that must load, store or
// convert something for that gets a block of its own, unless it is the only one out of its node.

#include "lift/exact/function_lifter.h"

#include <algorithm>
#include <array>
#include <utility>

namespace lathe::lift {

using ir::Op;
using ir::Value;

FunctionLifter::FunctionLifter(ir::Builder& builder, const CodeMap& code_map, const Flow& function_flow, bool has_homes)
    : Processor(builder),
      map(code_map),
      flow(function_flow),
      has_homes_(has_homes),
      plans_(builder.function().arena(), flow.nodes.size()),
      live_in_(builder.function().arena(), flow.nodes.size()),
      pieces_(builder.function().arena()),
      arrivals_(builder.function().arena()),
      values_(builder.function().arena()),
      live_after_step_(builder.function().arena()),
      block_keys_(builder.function().arena()) {}

void FunctionLifter::run() {
  build.start_block(build.new_block());
  plan();
  locate(flow[Flow::entry].start);
  enter(live_in_[Flow::entry.index]);
  if (has_homes_) find_dirty();
  go_to(Flow::entry);
  block_keys_.resize(build.function().order.size(), 0);
  for (const NodeId id : flow.order) lift_node(id);
  sort_blocks();
  build.finish();
}

void FunctionLifter::locate(Address address) {
  if (build.location && address == address_) return;
  address_ = address;
  build.location = build.function().tables().locations.add({.line = address});
}

Value FunctionLifter::read(Reg reg, ir::Type type) {
  RegisterFile& registers = state_.registers;
  const Piece piece{reg, type};
  if (!registers.known.has_any(reg, piece.width())) registers.set(piece, load_home(piece));
  for (RegSet missing; !(missing = piece.units() - registers.known).empty();) {
    const Reg unit = missing.first();
    const Piece part{unit, plain_type(unit, unit % 2 == 0 && missing.has(unit + 1) ? 2 : 1)};
    registers.set(part, load_home(part));
  }
  return registers.get(build, piece);
}

void FunctionLifter::write(Reg reg, Value value) {
  const Piece piece{reg, build.type(value)};
  if (step_ && step_->choice != arm::Condition::always && !step_->effects.replaces.has(reg)) {
    if (!live_.has_any(reg, piece.width())) return;
    value = build.select(condition_, value, read(reg, piece.type));
  }
  state_.registers.set(piece, value);
  state_.registers.dirty |= piece.units();
}

void FunctionLifter::flush(RegSet registers) {
  if (!has_homes_) return;
  for (RegSet left = registers & state_.registers.dirty; !left.empty();) {
    const Piece piece = state_.registers.piece_at(build, left.first(), left);
    store_home(piece.reg, state_.registers.get(build, piece));
    left -= piece.units();
  }
  state_.registers.dirty -= registers;
}

void FunctionLifter::lift_node(NodeId id) {
  id_ = id;
  node_ = &flow[id];
  Plan& plan = plans_[id];
  locate(node_->steps.count ? flow.steps_of(*node_)[0].instruction.address : node_->address);
  build.start_block(plan.block);
  state_ = plan.inherited ? *plan.inherited : State();
  if (id == flow.reentry) state_.target = reenter();
  if (node_->predecessor_count > 1) start_join(plan);

  RegSet live = plan.transfer.live_before(live_after(*node_));
  if (node_->condition != arm::Condition::always) live |= flags_read_by(node_->condition);
  lift_steps(live);
  locate(node_->address);
  lift_exit(plan);
  const u64 place = node_->block ? u64{node_->start} + 1 : u64{1} << 32;
  block_keys_.resize(build.function().order.size(), place);
}

void FunctionLifter::lift_steps(RegSet live) {
  const Span<const Step> steps = flow.steps_of(*node_);
  live_after_step_.resize(steps.size());
  for (u32 i = steps.size(); i-- > 0;) {
    live_after_step_[i] = live;
    live = steps[i].effects.live_before(live);
  }
  for (u32 i = 0; i < steps.size(); ++i) {
    const Step& step = steps[i];
    live_ = live_after_step_[i];
    locate(step.instruction.address);
    if (step.reads_table_index) state_.index = read(map[node_->block].index);
    if (step.effects.is_pure() && (step.effects.writes & live_).empty()) continue;
    if (step.choice != arm::Condition::always) condition_ = lift_condition(*this, step.choice);
    step_ = &step;
    lift_instruction(*this, step.instruction, live_);
    step_ = nullptr;
  }
}

void FunctionLifter::lift_exit(const Plan& plan) {
  const Node& node = *node_;
  const Transfer& transfer = plan.transfer;
  const RegSet needed = transfer.needs(live_after(node));
  flush(needed - transfer.passed);
  switch (node.kind) {
    case Node::go: return go_to(flow.edges_of(node)[0].target);
    case Node::test:
      if (node.condition != arm::Condition::always) condition_ = lift_condition(*this, node.condition);
      return branch(Op::cond_br, {&condition_, 1});
    case Node::table: return lift_switch(state_.index);
    case Node::computed:
    case Node::reentry:
      if (node.edges.count == 1) return go_to(flow.edges_of(node)[0].target);
      return lift_switch(build.binary(Op::sub, state_.target, code_address(0)));
    case Node::call:
    case Node::system_call:
      make_call(node, state_.target, needed);
      state_.registers.forget(transfer.changes - transfer.received);
      if (node.edges.count > 0) return go_to(flow.edges_of(node)[0].target);
      break;
    case Node::tail_call: return leave(node, code_address(node.target), needed);
    case Node::indirect_jump:
    case Node::stray_jump:
    case Node::returns: return leave(node, state_.target, needed);
    case Node::beyond_table: miss_table(); break;
    case Node::trap: break;
  }
  if (build.current_block()) build.add({Op::unreachable, {}});
}

void FunctionLifter::lift_switch(Value chooser) {
  Vec<Value> operands(build.function().arena());
  operands.push_back(chooser);
  for (const Flow::Edge& edge : flow.edges_of(*node_).subspan(1))
    operands.push_back(build.constant(ir::types::i32, edge.value));
  branch(Op::switch_br, operands);
}

void FunctionLifter::branch(Op op, Span<const Value> operands) {
  ir::Function& function = build.function();
  const Span<const Flow::Edge> edges = flow.edges_of(*node_);
  const Slice built{function.edge_pool.size(), static_cast<u32>(edges.size())};
  for (const Flow::Edge& edge : edges) function.edge_pool.push_back({block_of(edge.target)});
  function.blocks[build.current_block()].edges = built;
  op == Op::cond_br ? build.add({op, {}, operands[0]}) : build.add_list(op, {}, operands);

  const State* saved = function.arena().make(state_);
  for (u32 i = 0; i < edges.size(); ++i) {
    const NodeId target = edges[i].target;
    Plan& plan = plans_[target];
    if (flow[target].predecessor_count == 1) {
      plan.inherited = saved;
    } else if (plan.detour_from != id_ && !needs_code(target)) {
      arrive(plan, built.start + i, gather(target));
    } else {
      if (plan.detour_from != id_) {
        plan.detour_from = id_;
        build.start_block(plan.detour = build.new_block());
        go_to(target);
        state_ = *saved;
      }
      function.edge_pool[built.start + i].target = plan.detour;
    }
  }
}

void FunctionLifter::go_to(NodeId target) {
  Plan& plan = plans_[target];
  if (flow[target].predecessor_count == 1) {
    plan.inherited = build.function().arena().make(state_);
    return build.br({plan.block});
  }
  cut_into_pieces(plan);
  flush(live_in_[target.index] - plan.carried);
  const u32 values = gather(target);
  build.br({plan.block});
  arrive(plan, build.function().edge_pool.size() - 1, values);
}

// The first edge to arrive decides, where the next reads do not.
void FunctionLifter::cut_into_pieces(Plan& join) {
  if (std::exchange(join.has_pieces, true)) return;
  join.pieces.start = pieces_.size();
  for (RegSet left = join.carried; !left.empty(); left -= pieces_.back().units()) {
    const Reg reg = left.first();
    Piece piece = state_.registers.piece_at(build, reg, left);
    if (reg >= arm::s0) {
      u32 width = join.read_as[2].has(reg) ? 4 : join.read_as[1].has(reg) ? 2 : piece.width();
      if (width == 4 && (reg % 4 != 0 || !left.has_all(reg, 4) || join.read_as[1].has_any(reg, 4))) width = 2;
      if (reg % width != 0 || !left.has_all(reg, width) || join.read_as[0].has_any(reg, width)) width = 1;
      // An integer is mostly a constant or a copy of core registers, and says nothing of what a loop will put there.
      if (width != piece.width() || piece.type.is_integer()) piece.type = plain_type(reg, width);
    }
    pieces_.push_back(piece);
  }
  join.pieces.count = pieces_.size() - join.pieces.start;
}

bool FunctionLifter::needs_code(NodeId join) {
  Plan& plan = plans_[join];
  cut_into_pieces(plan);
  if (has_homes_ && !(state_.registers.dirty & (live_in_[join.index] - plan.carried)).empty()) return true;
  const Span<const Piece> pieces = pieces_[plan.pieces];
  return std::any_of(pieces.begin(), pieces.end(), [&](Piece piece) { return !state_.registers.find(build, piece); });
}

u32 FunctionLifter::gather(NodeId join) {
  const u32 first = values_.size();
  for (const Piece piece : pieces_[plans_[join].pieces]) values_.push_back(read(piece.reg, piece.type));
  return first;
}

void FunctionLifter::arrive(Plan& join, u32 edge, u32 values) {
  ir::Function& function = build.function();
  if (node_ && join.position <= plans_[id_].position) {
    function.edge_pool[edge].arguments = function.lists.append(values_[Slice{values, join.pieces.count}]).start;
    return;
  }
  arrivals_.push_back({edge, values, join.arrivals});
  join.arrivals = arrivals_.size() - 1;
}

void FunctionLifter::start_join(Plan& join) {
  ir::Function& function = build.function();
  std::array<u8, RegSet::capacity> with_phi;
  u32 phi_count = 0;
  for (u32 i = 0; i < join.pieces.count; ++i) {
    const Piece piece = pieces_[join.pieces.start + i];
    Value value = values_[arrivals_[join.arrivals].values + i];
    bool differs = join.changed_in_loop.has_any(piece.reg, piece.width());
    for (u32 link = join.arrivals; link != none && !differs; link = arrivals_[link].next)
      differs = values_[arrivals_[link].values + i] != value;
    if (differs) {
      value = build.phi(piece.type);
      pieces_[join.pieces.start + phi_count] = piece;
      with_phi[phi_count++] = i;
    }
    state_.registers.set(piece, value);
  }
  join.pieces.count = phi_count;
  state_.registers.dirty = join.dirty & join.carried;
  for (u32 link = join.arrivals; link != none; link = arrivals_[link].next) {
    function.edge_pool[arrivals_[link].edge].arguments = function.lists.size();
    for (u32 i = 0; i < phi_count; ++i) function.lists.push_back(values_[arrivals_[link].values + with_phi[i]]);
  }
}

void FunctionLifter::sort_blocks() {
  ir::Function& function = build.function();
  Vec<u32> positions(function.arena());
  for (u32 i = 0; i < function.order.size(); ++i) positions.push_back(i);
  std::sort(positions.begin(), positions.end(),
            [&](u32 a, u32 b) { return block_keys_[a] != block_keys_[b] ? block_keys_[a] < block_keys_[b] : a < b; });
  Vec<ir::BlockId> order(function.arena());
  for (const u32 position : positions) order.push_back(function.order[position]);
  function.order = std::move(order);
}

}  // namespace lathe::lift
