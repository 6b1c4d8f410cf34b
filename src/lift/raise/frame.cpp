// The tracker runs over the flow until nothing changes, and then once more, to see what the instructions do with values
// that hold on every path.

#include "lift/raise/frame.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "lift/raise/frame_tracker.h"
#include "lift/raise/routines.h"

namespace lathe::lift::raise {
namespace {

constexpr RegSet no_arguments = arm::general_registers - core_arguments - RegSet{arm::lr};

// The first of the sorted offsets that is not below `start`.
i64 next_offset(const std::vector<i32>& offsets, i64 start) {
  const auto found = std::partition_point(offsets.begin(), offsets.end(), [&](i32 offset) { return offset < start; });
  return found == offsets.end() ? 0 : *found;
}

class Survey {
 public:
  Survey(const Image& image, const CodeMap& map, Routine& routine)
      : map_(map),
        routine_(routine),
        flow_(routine.flow),
        tracker_(image),
        before_(flow_.nodes.size()),
        positions_(flow_.nodes.size()),
        first_sp_(flow_.nodes.size()),
        highest_sp_(flow_.nodes.size(), INT32_MIN),
        saved_(flow_.steps.size()) {
    frame_.steps.resize(flow_.steps.size());
    frame_.exits.resize(flow_.nodes.size());
    for (u32 i = 0; i < flow_.order.size(); ++i) positions_[flow_.order[i].index] = i;
  }

  Frame& run() {
    before_[Flow::entry.index] = std::make_unique<Snapshot>(Snapshot::at_entry());
    for (is_due_.assign(flow_.nodes.size(), true); flow_.has_cycle && std::exchange(any_is_due_, false);)
      for (const NodeId id : flow_.order)
        if (is_due_[id.index]) visit(id);
    frame_.optional = seen_.used & no_arguments;
    seen_ = {};
    is_last_round_ = true;
    for (const NodeId id : flow_.order) visit(id);
    conclude();
    return frame_;
  }

  // The compiler may know that a callee never returns, and put anything after the call. That shows if the next
  // instruction is also reached with less on the stack.
  bool end_at_suspect_calls() {
    bool has_changed = false;
    for (const NodeId id : flow_.order) {
      Node& node = flow_.nodes[id.index];
      if (node.kind != Node::call || node.edges.count == 0 || !first_sp_[id.index]) continue;
      NodeId next = flow_.edges_of(node)[0].target;
      while (flow_[next].kind == Node::go && flow_[next].steps.count == 0 && flow_[next].predecessor_count == 1)
        next = flow_.edges_of(flow_[next])[0].target;
      if (highest_sp_[next.index] <= *first_sp_[id.index]) continue;
      node.edges.count = 0;
      has_changed = true;
    }
    return has_changed;
  }

  // A register that is only saved is not an argument. Where an address in the frame gets out, a push may be more.
  void hide_saves() {
    RegSet real = seen_.reloaded;
    if (!frame_.optional.empty() || !frame_.required.empty()) real |= no_arguments;
    if (frame_.lowest_shared) real |= core_arguments;
    if (frame_.reads_return_address) real.add(arm::lr);
    for (u32 i = 0; i < saved_.size(); ++i) flow_.steps[i].effects.reads -= saved_[i] - real;
  }

 private:
  struct Offer {
    NodeId call;
    Snapshot::Words words;
    u32 filled_from;
  };

  void visit(NodeId id) {
    const Node& node = flow_[id];
    is_due_[id.index] = false;
    Snapshot state = *before_[id.index];
    Tracked target;
    for (u32 index = node.steps.start; index < node.steps.start + node.steps.count; ++index) {
      if (is_last_round_) describe(state, frame_.steps[index]);
      const FrameTracker::Outcome outcome = tracker_.run(flow_.steps[index], index, state, seen_);
      saved_[index] = outcome.saved;
      target = outcome.target;
    }
    seen_.moves_sp |= state.sp().base == Tracked::moved_sp;
    if (is_last_round_ && (node.is_call() || node.leaves())) describe(state, frame_.exits[id.index]);
    if (is_last_round_ && node.leaves()) check_leaving(id, state, target);
    if (has_site(node)) pass_call(id, state);
    if (node.kind == Node::returns) note_passing(state, RegSet{arm::r0});

    const bool is_first = !first_sp_[id.index] && state.sp().base == Tracked::frame;
    if (is_first) first_sp_[id.index] = state.sp().offset;
    for (const Flow::Edge& edge : flow_.edges_of(node)) {
      if (is_first) highest_sp_[edge.target.index] = std::max(highest_sp_[edge.target.index], state.sp().offset);
      arrive(edge.target, state, positions_[edge.target.index] <= positions_[id.index]);
    }
  }

  void arrive(NodeId id, const Snapshot& state, bool is_back_edge) {
    std::unique_ptr<Snapshot>& known = before_[id.index];
    if (known) {
      const Snapshot old = *known;
      flow_[id].predecessor_count == 1 ? void(*known = state) : known->merge(state, is_back_edge);
      if (old == *known) return;
    } else {
      known = std::make_unique<Snapshot>(state);
    }
    is_due_[id.index] = true;
    any_is_due_ |= is_back_edge;
  }

  static void describe(const Snapshot& state, Frame::AtStep& step) {
    for (Reg reg = 0; reg < core_count; ++reg) {
      const Tracked& value = state.registers[reg];
      if (value.is_exactly(Tracked::frame)) step.exact.add(reg);
      if (value.base == Tracked::got) step.got.add(reg);
      step.offsets[reg] = value.offset;
    }
  }

  static void describe(const Snapshot& state, Frame::AtExit& exit) {
    if (state.sp().base == Tracked::frame) exit.sp = state.sp().offset;
    for (Reg reg = 0; reg < std::size(exit.constants); ++reg)
      if (state.registers[reg].is_exactly(Tracked::number)) exit.constants[reg] = state.registers[reg].offset;
    exit.intact = state.intact();
  }

  void note_passing(const Snapshot& state, RegSet registers) {
    for (const Reg reg : (registers & state.unread))
      if (state.registers[reg].base == Tracked::entry) seen_.used.add(state.registers[reg].reg);
  }

  void pass_call(NodeId id, Snapshot& state) {
    const Site& site = routine_.site(id);
    const bool is_system_call = flow_[id].kind == Node::system_call;
    const RegSet passed = is_system_call                                           ? arm::low_registers
                          : site.library && !site.library->prototype.is_variadic() ? site.library->prototype.reads()
                                                                                   : core_arguments;
    note_passing(state, passed & arm::general_registers);
    const std::optional<Reg> size = site.library ? site.library->copied_size : std::nullopt;
    const bool fills = size && state.registers[*size].is_exactly(Tracked::number);
    for (const Reg reg : passed& arm::general_registers) {
      const Tracked& value = state.registers[reg];
      if (value.base != Tracked::frame || (reg > arm::r3 && !state.unread.has(reg))) continue;
      seen_.shared.push_back(value);
      if (value.is_exact && state.unread.has(reg) && !(fills && reg == arm::r0))
        seen_.variables.push_back(value.offset);
    }
    if (is_last_round_) offers_.push_back({id, state.offered, state.filled_from});
    state.fresh.reset();
    if (fills) state.offer(state.registers[arm::r0], state.registers[*size].offset);
    if (site.stack_words > 0) {
      state.offered.reset();
      state.filled_from = most_stack_words;
    }
    state.forget(site.changes);
    state.unread -= core_arguments;
  }

  std::string_view disorder(const Node& node, const Snapshot& state, const Tracked& target) const {
    const bool returns_from_exception = map_[node.block].exit == Exit::exception_return;
    const Tracked& destination = node.kind == Node::returns ? target : state.registers[arm::lr];
    if (state.sp() != Tracked::exactly(Tracked::frame, 0)) return reason::unbalanced_stack;
    if (!(arm::callee_saved_registers - state.intact()).empty()) return reason::changes_register;
    // A compiler for ARMv4T returns by `pop {r1}; bx r1`.
    if (node.kind != Node::tail_call && target == Tracked::first_value(arm::lr)) return {};
    if (destination != Tracked::first_value(arm::lr) && !returns_from_exception) return reason::returns_elsewhere;
    if (node.kind == Node::tail_call && !node.callee) return reason::unknown_target;
    return {};
  }

  // Where `__builtin_unreachable` leaves a branch, or nothing at all.
  bool runs_off_end(const Node& node) const {
    constexpr u32 most_padding = 16;
    if (node.kind != Node::tail_call) return false;
    const IdRange<BlockId> blocks = map_[routine_.id].blocks;
    const Address target = address_of(node.target);
    return target == map_[node.block].end || target - map_[blocks[blocks.size() - 1]].end < most_padding;
  }

  void check_leaving(NodeId id, const Snapshot& state, const Tracked& target) {
    Node& node = flow_.nodes[id.index];
    const std::string_view why = disorder(node, state, target);
    if (node.kind == Node::stray_jump && map_[node.block].exit == Exit::table) {
      frame_.exits[id.index].is_dead_end = true;
    } else if (why.empty()) {
      if (target == Tracked::first_value(arm::lr)) node.kind = Node::returns;
      leaves_in_order_ = true;
    } else if (node.kind == Node::stray_jump || runs_off_end(node)) {
      frame_.exits[id.index].is_dead_end = true;
    } else if (!node.callee || !map_[node.callee].never_returns) {
      seen_.obstacle.note(why, node.address);
    }
  }

  // The words from the sp up that were stored for this call: up to too wide a gap, or a variable. They may lie over
  // registers that were pushed only to make room.
  u32 count_offered(const Offer& offer, u32 widest_gap) const {
    const std::optional<i32> sp = frame_.exits[offer.call.index].sp;
    const auto words_below = [&](i64 offset) { return std::min<u32>((offset - *sp) / 4, most_stack_words); };
    const u32 limit =
        sp ? words_below(std::min<i64>(next_offset(seen_.variables, *sp), std::max(frame_.arguments, *sp)))
           : most_stack_words;
    u32 count = 0;
    for (u32 word = 0; word < limit && word <= count + widest_gap; ++word) {
      if (offer.words[word]) count = word + 1;
      if (sp && word == offer.filled_from)
        count = std::max(count, std::min(limit, words_below(next_offset(seen_.array_reads, *sp))));
    }
    return count;
  }

  void find_arguments() {
    constexpr i32 register_bytes = 16;
    const i32 spilled = seen_.end_of_saves.value_or(seen_.spills_r3 ? seen_.first_sp : 0);
    frame_.arguments = spilled >= -register_bytes && spilled % 4 == 0 ? spilled : 0;
    frame_.saves = seen_.lowest_save.value_or(frame_.arguments);
    for (const Tracked& address : seen_.shared) {
      frame_.lowest_shared = std::min(frame_.lowest_shared.value_or(address.offset), address.offset);
      frame_.shares_arguments |= frame_.is_argument(address.offset);
      if (address.root != Tracked::no_step) frame_.steps[address.root].reach = address.offset;
    }
    // A variadic function spills its last named argument too, but takes the address of the next.
    i32 lowest = 0;
    for (const i32 offset : seen_.formed)
      if (frame_.is_argument(offset)) lowest = std::min(lowest, offset);
    const auto is_variable = [&](const Tracked& address) {
      return address.root != Tracked::no_step && frame_.is_argument(address.offset);
    };
    if (frame_.arguments == -register_bytes && seen_.first_sp == frame_.arguments && pushes_first() &&
        std::ranges::none_of(seen_.shared, is_variable) && lowest > frame_.arguments) {
      frame_.saves = std::min(frame_.saves, frame_.arguments);
      frame_.arguments += 4;
    }
  }

  bool pushes_first() const {
    const auto moves_sp = [](const Step& step) { return step.effects.writes.has(arm::sp); };
    const auto first = std::ranges::find_if(flow_.steps, moves_sp);
    return first != flow_.steps.end() && first->effects.has(Effects::stores);
  }

  void conclude() {
    constexpr i32 alignment = 8;
    const Address start = map_[routine_.id].address();
    frame_.bottom = seen_.lowest_sp & -alignment;
    frame_.incoming_words = (static_cast<u32>(seen_.highest_access) + 3) / 4;
    frame_.is_dynamic = seen_.moves_sp;
    frame_.reads_return_address = seen_.used.has(arm::lr);
    frame_.required = seen_.used & no_arguments;
    find_arguments();
    std::ranges::sort(seen_.variables);
    std::ranges::sort(seen_.array_reads);
    for (const Offer& offer : offers_) {
      constexpr u32 most_padding = 3;
      frame_.exits[offer.call.index].offered_words = count_offered(offer, most_padding);
      frame_.exits[offer.call.index].stored_words = count_offered(offer, most_stack_words);
    }
    frame_.obstacle = seen_.obstacle;
    if (seen_.loads_sp && !leaves_in_order_ && !frame_.lowest_shared)
      frame_.obstacle.note(reason::switches_stacks, start);
    if (frame_.incoming_words >= most_stack_words) frame_.obstacle.note(reason::unbounded_arguments, start);
  }

  const CodeMap& map_;
  const Routine& routine_;
  Flow& flow_;
  FrameTracker tracker_;
  Frame frame_;
  Sightings seen_;
  std::vector<std::unique_ptr<Snapshot>> before_;  // Each node.
  std::vector<u32> positions_;
  std::vector<bool> is_due_;
  std::vector<std::optional<i32>> first_sp_;  // With which each node was first left,
  std::vector<i32> highest_sp_;               // and the highest of those that led to it.
  std::vector<RegSet> saved_;                 // By each step.
  std::vector<Offer> offers_;
  bool any_is_due_ = true;
  bool is_last_round_ = false;
  bool leaves_in_order_ = false;
};

}  // namespace

Frame survey_frame(const Image& image, const CodeMap& map, Routine& routine) {
  for (;; routine.flow.update()) {
    Survey survey(image, map, routine);
    Frame& frame = survey.run();
    if (frame.obstacle && survey.end_at_suspect_calls()) continue;
    survey.hide_saves();
    routine.flow.update();
    return std::move(frame);
  }
}

}  // namespace lathe::lift::raise
