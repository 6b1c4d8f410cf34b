// The analyses that tell a FunctionLifter, before it builds anything, what each join is to receive.

#include <utility>

#include "lift/exact/function_lifter.h"

namespace lathe::lift {

void FunctionLifter::plan() {
  for (u32 position = 0; position < flow.order.size(); ++position) {
    const Node& node = flow[flow.order[position]];
    Plan& plan = plans_[flow.order[position]];
    plan.block = build.new_block();
    plan.position = position;
    if (node.is_call() || node.leaves()) plan.transfer = transfer(node);
  }
  flow.find_liveness(
      live_in_, [&](const Node& node, RegSet live) { return plans_[flow.id_of(node)].transfer.live_before(live); });
  find_carried();
  find_read_widths();
  if (flow.has_cycle) find_loops();
}

// With homes, a register is carried only towards an instruction that reads it, or a call that takes it as a value.
void FunctionLifter::find_carried() {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (auto id = flow.order.rbegin(); id != flow.order.rend(); ++id) {
      const Node& node = flow[*id];
      Plan& plan = plans_[*id];
      RegSet wanted = has_homes_ ? RegSet() : all_registers;
      for (const Flow::Edge& edge : flow.edges_of(node)) wanted |= plans_[edge.target].carried;
      wanted = (wanted - plan.transfer.changes) | (plan.transfer.needs(live_after(node)) & plan.transfer.passed);
      wanted = has_homes_ ? ((wanted | node.writes) - node.replaces) | node.reads : all_registers;
      wanted &= live_in_[id->index];
      has_changed |= flow.has_cycle && wanted != plan.carried;
      plan.carried = wanted;
    }
  }
}

// The entry's and the reentry's are what the subclass may have written.
void FunctionLifter::find_dirty() {
  plans_[Flow::entry].dirty = state_.registers.dirty;
  if (flow.reentry) plans_[flow.reentry].dirty = arm::general_registers | RegSet{arm::sp};
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const NodeId id : flow.order) {
      const Node& node = flow[id];
      const Transfer& transfer = plans_[id].transfer;
      RegSet dirty = plans_[id].dirty;
      if (node.predecessor_count > 1) dirty &= plans_[id].carried;
      const RegSet stored = transfer.needs(live_after(node)) - transfer.passed;
      dirty = ((dirty | node.writes) - stored - transfer.changes) | transfer.received;
      for (const Flow::Edge& edge : flow.edges_of(node)) {
        RegSet& theirs = plans_[edge.target].dirty;
        has_changed |= flow.has_cycle && !(dirty - theirs).empty();
        theirs |= dirty;
      }
    }
  }
}

// A phi should have the size in which its register is read next, or a loop would take it apart on every trip.
void FunctionLifter::find_read_widths() {
  RegSet floats;
  for (const NodeId id : flow.order) floats |= plans_[id].carried & arm::float_registers;
  for (bool has_changed = !floats.empty(); has_changed;) {
    has_changed = false;
    for (auto id = flow.order.rbegin(); id != flow.order.rend(); ++id) {
      const Span<const Step> steps = flow.steps_of(flow[*id]);
      Plan& plan = plans_[*id];
      for (u32 size = 0; size < std::size(plan.read_as); ++size) {
        RegSet units;
        for (const Flow::Edge& edge : flow.edges_of(flow[*id])) units |= plans_[edge.target].read_as[size];
        units -= plan.transfer.changes;
        for (auto step = steps.rbegin(); step != steps.rend(); ++step)
          units = (units - step->effects.replaces - step->effects.reads) | step->effects.reads_by_size[size];
        has_changed |= flow.has_cycle && units != plan.read_as[size];
        plan.read_as[size] = units;
      }
    }
  }
}

// A header is built before its back edges are, so it needs a phi for whatever its loop may change. If the loop has
// another way in, or the search costs too much, that is taken to be everything.
void FunctionLifter::find_loops() {
  Arena& arena = build.function().arena();
  IdVec<NodeId, Slice> sources(arena, flow.nodes.size());
  Vec<NodeId> pool(arena);
  for (const NodeId id : flow.order) {
    sources[id].start = pool.size();
    pool.extend(flow[id].predecessor_count);
  }
  for (const NodeId id : flow.order) {
    for (const Flow::Edge& edge : flow.edges_of(flow[id])) {
      pool[sources[edge.target].start + sources[edge.target].count++] = id;
      plans_[edge.target].is_header |= plans_[edge.target].position <= plans_[id].position;
    }
  }

  IdVec<NodeId, NodeId> seen_from(arena, flow.nodes.size());
  Vec<NodeId> work(arena);
  i64 budget = 32 * i64{pool.size()} + 1024;
  for (const NodeId header : flow.order) {
    Plan& plan = plans_[header];
    if (!plan.is_header) continue;
    work.assign(1, header);
    seen_from[header] = header;
    while (!work.empty() && plan.changed_in_loop != all_registers) {
      const NodeId id = work.pop_back();
      plan.changed_in_loop |= flow[id].writes | plans_[id].transfer.changes;
      budget -= sources[id].count;
      for (const NodeId source : pool[sources[id]]) {
        const bool is_outside = plans_[source].position < plan.position;
        if (budget < 0 || (is_outside && id != header)) plan.changed_in_loop = all_registers;
        if (!is_outside && std::exchange(seen_from[source], header) != header) work.push_back(source);
      }
    }
  }
}

}  // namespace lathe::lift
