#include "lift/image/function_builder.h"

#include <algorithm>
#include <utility>

#include "lift/image/dispatch.h"

namespace lathe::lift {
namespace {

constexpr u8 most_copies = 16;
constexpr BlockId reached(0);  // Until its block has an id.

bool is_call(const Site& site) { return site.exit == Exit::call || site.exit == Exit::indirect_call; }

bool is_same_table(const Tracked& a, const Tracked& b) {
  return a.kind == b.kind && a.base == b.base && a.scale == b.scale && a.table == b.table && a.stride == b.stride &&
         a.size == b.size && a.is_signed == b.is_signed && a.sets_thumb_bit == b.sets_thumb_bit;
}

}  // namespace

FunctionBuilder::FunctionBuilder(CodeGraph& graph, CodeMap& map)
    : graph_(graph), map_(map), block_of_(graph.sites.size()), copies_(graph.sites.size()) {
  for (Routine& routine : graph.routines) {
    std::sort(routine.labels.begin(), routine.labels.end());
    routine.labels.erase(std::unique(routine.labels.begin(), routine.labels.end()), routine.labels.end());
  }
}

bool FunctionBuilder::has_next(const Site& site) const {
  if (site.exit == Exit::falls || site.is_conditional) return true;
  if (!is_call(site)) return false;
  const RoutineId callee = site.exit == Exit::call ? graph_.routine_at(site.target) : RoutineId();
  return (!callee || graph_[callee].may_return) && graph_.continues_after(site);
}

bool FunctionBuilder::leaves(SiteId site) const {
  return !site ||
         (graph_[site].code != entry_ && !graph_[site].it.is_in_block() && graph_.routine_at(graph_[site].code));
}

void FunctionBuilder::reach(SiteId site) {
  if (!site || block_of_[site.index] || leaves(site)) return;
  const Site& leader = graph_[site];
  if (copies_[site.index] >= most_copies && leader.code != entry_ && !leader.it.is_in_block()) {
    Routine& shared = graph_[graph_.add_routine(leader.code)];
    shared.origin = Function::tail_call;
    shared.may_return = true;
    return;
  }
  ++copies_[site.index];
  block_of_[site.index] = reached;
  work_.push_back(site);
}

// A table that is read to its bound has all its targets. Any other goto may lead to any label.
Span<const CodeAddress> FunctionBuilder::targets_of(const Site& site) const {
  if (site.exit != Exit::indirect_jump) return {};
  const Dispatch& dispatch = graph_.dispatches[site.target];
  const Routine& owner = graph_[site.owner];
  const bool is_whole =
      !dispatch.targets.empty() && (!dispatch.is_goto || dispatch.targets.size() == dispatch.value.count);
  if (is_whole) return dispatch.targets;
  return dispatch.is_goto || !owner.has_goto ? Span<const CodeAddress>(owner.labels) : Span<const CodeAddress>();
}

SiteId FunctionBuilder::pad_of(const Site& site) const {
  const CallSite* call_site = is_call(site) ? graph_.call_site_of(site) : nullptr;
  return call_site ? graph_.site_at(call_site->pad | is_thumb(site.code)) : SiteId();
}

void FunctionBuilder::collect(SiteId entry) {
  runs_.clear();
  for (reach(entry); !work_.empty();) {
    Run run{work_.back(), work_.back()};
    work_.pop_back();
    while (graph_[run.last].exit == Exit::falls) {
      const SiteId next = graph_.site_after(run.last);
      if (!next || graph_[next].is_leader) break;
      run.last = next;
    }
    const Site& last = graph_[run.last];
    run.has_next = has_next(last);
    if (run.has_next) reach(graph_.site_after(run.last));
    if (last.exit == Exit::jump) reach(graph_.site_at(last.target));
    for (const CodeAddress target : targets_of(last)) reach(graph_.site_at(target));
    reach(pad_of(last));
    runs_.push_back(run);
  }
  std::sort(runs_.begin() + 1, runs_.end(), [&](const Run& a, const Run& b) {
    return std::pair(graph_[a.first].code, a.first) < std::pair(graph_[b.first].code, b.first);
  });
}

Edge FunctionBuilder::edge_to(SiteId site, CodeAddress address) const {
  return {address, site ? block_of_[site.index] : BlockId()};
}

Block FunctionBuilder::make_block(const Run& run) {
  const Site& first = graph_[run.first];
  const Site& last = graph_[run.last];
  Block block{.address = first.address(),
              .last = last.address(),
              .end = address_of(last.next()),
              .is_thumb = is_thumb(first.code),
              .it = first.it,
              .exit = last.exit,
              .is_conditional = last.exit != Exit::falls && last.is_conditional,
              .has_next = run.has_next};
  if (run.has_next) block.next = edge_to(graph_.site_after(run.last), last.next());
  if (last.exit == Exit::jump) block.target = edge_to(last.target);
  if (last.exit == Exit::call) block.target = {last.target};
  block.landing_pad = edge_to(pad_of(last), 0).block;
  const Span<const CodeAddress> targets = targets_of(last);
  block.targets = {static_cast<u32>(map_.edges.size()), static_cast<u32>(targets.size())};
  for (const CodeAddress target : targets) map_.edges.push_back(edge_to(target));
  return block;
}

// The explorer saw only one path. Here nothing is assumed but the block, and its predecessor if it has just one.
void FunctionBuilder::prove_table(Block& block, const Dispatch& dispatch, const Block* predecessor) const {
  Tracker tracker(graph_.image);
  if (predecessor) {
    for_each_instruction(graph_.image, *predecessor, [&](const arm::Decoded& inst) {
      if (inst.address != predecessor->last || predecessor->exit == Exit::falls) return tracker.step(inst);
      const bool is_taken = predecessor->exit == Exit::jump && predecessor->target.address == block.code_address();
      if (inst.condition != arm::Condition::always) tracker.assume(is_taken ? inst.condition : inverse(inst.condition));
    });
  }
  std::optional<Tracked> value;
  for_each_instruction(graph_.image, block, [&](const arm::Decoded& inst) {
    if (inst.address != block.last) return tracker.step(inst);
    tracker.assume(inst.condition);
    value = dispatch.is_helper_call ? helper_destination(graph_, inst, tracker) : tracker.result_of(inst);
  });
  if (!value || !is_same_table(*value, dispatch.value) || value->reader < block.address || value->reader > block.last)
    return;
  if (value->kind == Tracked::entry && !graph_.image.is_read_only(value->table) &&
      !graph_.image.may_be_code(value->table))
    return;
  block.exit = Exit::table;
  block.index = value->index;
  block.index_reader = value->reader;
  block.is_bounded = value->count != 0 && value->count <= block.targets.count;
}

void FunctionBuilder::prove_tables(IdRange<BlockId> blocks) {
  const auto is_candidate = [&](const Run& run) {
    const Site& last = graph_[run.last];
    if (last.exit != Exit::indirect_jump) return false;
    const Dispatch& dispatch = graph_.dispatches[last.target];
    const bool has_own_targets = !dispatch.targets.empty() && targets_of(last).data() == dispatch.targets.data();
    return has_own_targets && !dispatch.value.is_plain_index();
  };
  if (std::none_of(runs_.begin(), runs_.end(), is_candidate)) return;

  struct Incoming {
    u32 count = 0;
    const Block* source = nullptr;
  };
  std::vector<Incoming> incoming(blocks.size());
  incoming[0].count = 1;
  for (const BlockId id : blocks) {
    map_.for_each_edge(map_[id], [&](const Edge& edge) {
      if (!edge.block) return;
      Incoming& theirs = incoming[edge.block.index - blocks.first];
      theirs = {theirs.count + 1, &map_[id]};
    });
  }
  for (u32 i = 0; i < blocks.size(); ++i) {
    if (!is_candidate(runs_[i])) continue;
    const Block* source = incoming[i].count == 1 ? incoming[i].source : nullptr;
    const bool is_plain =
        source && (source->exit == Exit::falls || source->exit == Exit::jump || source->exit == Exit::returns);
    prove_table(map_.blocks[blocks[i].index], graph_.dispatches[graph_[runs_[i].last].target],
                is_plain ? source : nullptr);
  }
}

IdRange<BlockId> FunctionBuilder::build(RoutineId routine) {
  entry_ = graph_[routine].entry;
  const SiteId entry = graph_.site_at(entry_);
  if (!entry) return {};
  collect(entry);
  const IdRange<BlockId> blocks{static_cast<u32>(map_.blocks.size()),
                                static_cast<u32>(map_.blocks.size() + runs_.size())};
  for (u32 i = 0; i < runs_.size(); ++i) block_of_[runs_[i].first.index] = blocks[i];
  for (const Run& run : runs_) map_.blocks.push_back(make_block(run));
  prove_tables(blocks);
  for (const BlockId id : blocks) {
    const Block& block = map_[id];
    if (block.landing_pad) map_.blocks[block.landing_pad.index].is_landing_pad = true;
    if (block.exit != Exit::indirect_jump) continue;
    for (const Edge& edge : map_.targets(block))
      if (edge.block) map_.blocks[edge.block.index].is_address_taken = true;
  }
  for (const Run& run : runs_) block_of_[run.first.index] = {};
  return blocks;
}

}  // namespace lathe::lift
