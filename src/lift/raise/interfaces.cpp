#include "lift/raise/interfaces.h"

#include <algorithm>
#include <utility>

namespace lathe::lift::raise {
namespace {

// Any other flag starts as zero in each function.
constexpr RegSet passable = (all_registers - all_flags - RegSet{arm::sp, arm::lr}) | condition_flags;

// The argument registers that a function which shares its arguments spills for the purpose. They hold what the caller
// put there, if anything.
RegSet spilled_registers(const Frame& frame) {
  return frame.shares_arguments && frame.arguments < 0 ? RegSet::range(4 + frame.arguments / 4, arm::r3) : RegSet();
}

// Whether the arguments have filled either kind of register.
bool may_overflow(RegSet arguments) {
  return intersect(arguments, RegSet{arm::r2, arm::r3} | RegSet::range(arm::s8, arm::s15));
}

bool raise_to(u32& count, i64 least) {
  if (least <= count || count > most_stack_words) return false;
  count = least;
  return true;
}

class InterfaceFinder {
 public:
  explicit InterfaceFinder(Routines& routines) : routines_(routines), offered_(routines.map.functions.size()) {}

  void run() {
    for (const FunctionId id : routines_.order()) {
      Routine& routine = routines_[id];
      for (const Site& site : routine.sites) offered_[id.index].push_back(site.arguments.all);
      if (routine.is_raisable() && (routine.is_open || routine.callers.empty()))
        routine.results = *routine.likely_results;
    }
    settle(routines_, false, [&](Routine& routine, auto again) { find_registers(routine, again); });
    for (const FunctionId id : routines_.order()) {
      Routine& routine = routines_[id];
      const RegSet all = routine.params.all | routine.results.all;
      routine.is_variadic = routine.frame.shares_arguments && (all - core_arguments).empty();
    }
    settle(routines_, true, [&](Routine& routine, auto again) { find_stack_words(routine, again); });
    for (const FunctionId id : routines_.order())
      if (routines_[id].is_raisable()) make_prototype(routines_[id]);
  }

 private:
  RegSet offered(const Routine& routine, NodeId id) const {
    return offered_[routine.id.index][routine.site_numbers[id.index]];
  }

  RegSet arguments_of(const Routine& routine, NodeId id) const {
    const Site& site = routine.site(id);
    const Routine* callee = site.known ? &routines_[site.known] : nullptr;
    if (callee && !callee->frame.shares_arguments) return callee->params.all;
    RegSet more = offered(routine, id);
    if (site.is_complete) more = site.library->prototype.reads();
    if (callee) return (callee->params.all - spilled_registers(callee->frame)) | (more & core_arguments);
    if (!site.library || site.is_complete) return more;
    return site.library->prototype.reads() | (more & core_arguments);
  }

  template <typename Again>
  void find_registers(Routine& routine, Again again) {
    const Flow& flow = routine.flow;
    for (const NodeId id : flow.order)
      if (has_site(flow[id])) routine.site(id).arguments.all = arguments_of(routine, id);
    live_in_.resize(flow.nodes.size());
    const RegSet live = flow.find_liveness(live_in_, [&](const Node& node, RegSet after) {
      return transfer_of(routine, flow.id_of(node)).live_before(after);
    });

    RegSet allowed = routines_.image.has_hard_float ? argument_registers : core_arguments;
    if (!routine.is_open)
      allowed |= routine.frame.required | routine.frame.optional | condition_flags | float_arguments;
    if (const RegSet params = routine.params.all | (live & allowed);
        params != std::exchange(routine.params.all, params))
      for (const FunctionId caller : routine.callers) again(caller);

    for (const NodeId id : flow.order) {
      if (!has_site(flow[id])) continue;
      Site& site = routine.site(id);
      const RegSet after = flow[id].leaves() ? routine.results.all : flow.live_after(flow[id], live_in_);
      site.results.all = after & site.changes & passable;
      if (flow[id].leaves()) site.results.singles = routine.results.singles;
      if (site.known && !routines_[site.known].is_open) {
        site.results.all &= argument_registers | RegSet{arm::r12} | condition_flags;
      } else {
        if (flow[id].kind == Node::call && intersect(site.results.all, condition_flags))
          flag_readers_.emplace_back(routine.id, flow[id].address);
        site.results.all &= argument_registers;
      }
      if (!site.known) continue;
      RegSet& results = routines_[site.known].results.all;
      if (!(site.results.all - results).empty()) again(site.known);
      results |= site.results.all;
    }
  }

  // What a call offers to a callee that may take any number.
  u32 offered_words(const Routine& routine, NodeId id) const {
    const Site& site = routine.site(id);
    if (site.is_complete) return site.library->prototype.stack_words();
    if (routine.flow[id].kind == Node::system_call || !may_overflow(offered(routine, id))) return 0;
    if (!routine.flow[id].leaves()) return routine.frame.exits[id.index].offered_words;
    return std::max(routine.frame.incoming_words, routine.is_variadic ? 0 : routine.supplied_words);
  }

  template <typename Again>
  void find_stack_words(Routine& routine, Again again) {
    bool takes_more = raise_to(routine.stack_words, routine.frame.incoming_words);
    if (routine.frame.shares_arguments && !routine.is_variadic)
      takes_more |= raise_to(routine.stack_words, routine.supplied_words);
    for (const NodeId id : routine.flow.order) {
      if (!has_site(routine.flow[id])) continue;
      Site& site = routine.site(id);
      Routine* callee = site.known ? &routines_[site.known] : nullptr;
      const u32 offered = offered_words(routine, id);
      if (callee && raise_to(callee->supplied_words, offered)) again(site.known);
      site.stack_words = callee && !callee->is_variadic ? callee->stack_words : offered;
      if (callee && callee->is_variadic && !site.is_complete && routine.flow[id].is_call() &&
          offered < callee->stack_words) {
        const Frame::AtExit& exit = routine.frame.exits[id.index];
        site.stack_words = std::max(exit.offered_words, std::min(exit.stored_words, callee->stack_words));
      }
      if (site.library && !callee) raise_to(site.stack_words, site.library->prototype.stack_words());
      if (const std::optional<i32> sp = routine.frame.exits[id.index].sp)
        takes_more |= raise_to(routine.stack_words, *sp / 4 + i64{site.stack_words});
    }
    if (takes_more)
      for (const FunctionId caller : routine.callers) again(caller);
  }

  void make_prototype(Routine& routine) {
    const Address start = routines_.map[routine.id].address();
    Prototype& prototype = routine.prototype;
    if (routine.is_variadic) {
      prototype.cover({core_arguments - spilled_registers(routine.frame)}, 0);
      prototype.fixed_count = prototype.params.size();
    } else {
      prototype.cover(routine.params, routine.stack_words);
    }
    prototype.set_results(routine.results);

    const bool is_unbounded = routine.frame.shares_arguments && !routine.is_variadic && routine.callers.empty();
    const auto is_huge = [](const Site& site) { return site.stack_words >= most_stack_words; };
    if (is_unbounded || routine.stack_words >= most_stack_words || std::ranges::any_of(routine.sites, is_huge))
      routine.obstacle.note(reason::unbounded_arguments, start);
    for (const auto& [id, address] : flag_readers_)
      if (id == routine.id) routine.obstacle.note(reason::reads_flags, address);
  }

  Routines& routines_;
  std::vector<std::vector<RegSet>> offered_;  // At each site of each routine.
  std::vector<RegSet> live_in_;
  std::vector<std::pair<FunctionId, Address>> flag_readers_;
};

}  // namespace

void find_interfaces(Routines& routines) { InterfaceFinder(routines).run(); }

Transfer transfer_of(const Routine& routine, NodeId id) {
  const Node& node = routine.flow[id];
  if (!has_site(node)) return {.reads = routine.results.all};
  const Site& site = routine.site(id);
  const RegSet reads = site.arguments.all | RegSet{arm::sp};
  if (node.leaves()) return {.reads = reads | (routine.results.all - site.changes)};
  return {.reads = reads, .changes = site.changes, .received = site.results.all};
}

Prototype prototype_of_call(const Routines& routines, const Routine& routine, NodeId id) {
  const Site& site = routine.site(id);
  Prototype prototype;
  if (site.known) {
    prototype = routines[site.known].prototype;
    if (!prototype.is_variadic()) return prototype;
    // The format tells the types of the rest, if the named ones are as expected.
    const Prototype* formatted = site.is_complete ? &site.library->prototype : nullptr;
    const auto is_word = [](const Place& place) { return unit_count(place.type) == 1; };
    if (formatted && prototype.fixed_count <= formatted->params.size() &&
        std::all_of(formatted->params.begin(), formatted->params.begin() + prototype.fixed_count, is_word))
      prototype.params.insert(prototype.params.end(), formatted->params.begin() + prototype.fixed_count,
                              formatted->params.end());
  } else if (site.library) {
    prototype = site.library->prototype;
    if (site.is_complete) return prototype;
  } else {
    prototype.set_results(site.results);
  }
  prototype.cover(site.arguments, site.stack_words);
  return prototype;
}

}  // namespace lathe::lift::raise
