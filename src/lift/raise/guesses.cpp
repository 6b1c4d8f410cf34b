// One forward data-flow problem, solved twice: from the callees up for results, and from the callers down for
// arguments.
//
// A value may also pass straight through a function, from its caller or from one unseen callee to the next, with no
// instruction to show for it. Compiled again, code that never touches a register mostly leaves it alone as well. So
// such a value is written into the IR only where the function does work that might need its register.

#include "lift/raise/guesses.h"

#include <algorithm>
#include <utility>

namespace lathe::lift::raise {
namespace {

using namespace arm;

constexpr RegSet d0_units = RegSet::of(d0, double_width);
constexpr RegSet scratch_registers = general_registers - RegSet{lr};

// Each set holds on at least one path.
struct Held {
  template <typename Combine>
  void combine(const Held& other, Combine combine) {
    for (const auto set : {&Held::defined, &Held::written, &Held::inherited, &Held::relayed, &Held::garbage,
                           &Held::proved, &Held::likely, &Held::paired, &Held::unread, &Held::singles})
      this->*set = combine(this->*set, other.*set);
  }
  void merge(const Held& other) {
    combine(other, [](RegSet a, RegSet b) { return a | b; });
  }
  void forget(RegSet registers) {
    combine(*this, [&](RegSet a, RegSet) { return a - registers; });
  }
  friend bool operator==(const Held&, const Held&) = default;

  RegSet defined;    // Worth passing on.
  RegSet written;    // By this function, or as a callee's result.
  RegSet inherited;  // As the caller left them.
  RegSet relayed;    // As an unseen callee left them.
  RegSet garbage;    // Changed by a callee that returns nothing in them.
  RegSet proved;     // Written for no purpose, unless to be returned.
  RegSet likely;     // Part of a 64-bit value, or kept safe through other work.
  RegSet paired;     // Loaded or stored as one.
  RegSet unread;     // Since they were written.
  RegSet singles;
};

// What a function's callers may leave for it.
struct Supply {
  RegSet defined;
  RegSet inherited;
  friend bool operator==(const Supply&, const Supply&) = default;
};

bool is_pop(const Step& step) { return step.effects.has(Effects::loads) && step.effects.writes.has(sp); }

bool has_stem(const Step& step, std::initializer_list<std::string_view> stems) {
  const std::string_view syntax = syntaxes[step.instruction.opcode].text;
  return std::ranges::any_of(stems, [&](std::string_view stem) { return syntax.starts_with(stem); });
}

bool computes_wide(const Step& step) {
  return has_stem(step, {"adc", "sbc", "rsc", "rrx", "umull", "smull", "umlal", "smlal", "umaal"});
}

bool moves_r0_and_r1(const Step& step) {
  return has_stem(step, {"ldrd", "strd", "ldm", "stm", "ldrexd", "vmov"}) &&
         ((core_results - step.effects.reads).empty() || (core_results - step.effects.writes).empty());
}

RegSet singles_among(RegSet written) { return (written & float_registers) - written.whole(double_width); }

// All the registers from the first of the class up to the last in the set.
RegSet up_to_last(RegSet set, Reg first) {
  Reg last = first;
  for (const Reg reg : set) last = reg;
  return set.empty() ? RegSet() : RegSet::range(first, last);
}

class Guesser {
 public:
  Guesser(Routines& routines, Routine& routine)
      : routines_(routines),
        routine_(routine),
        flow_(routine.flow),
        floats_(routines.image.has_hard_float ? float_arguments : RegSet()),
        is_needless_(flow_.steps.size()) {}

  void guess_results() {
    find_needless_steps();
    Held returned;
    walk({.inherited = core_arguments | floats_}, [&](NodeId id, Held held) {
      if (!flow_[id].leaves()) return;
      if (has_site(flow_[id])) pass_call(id, held);
      returned.merge(held);
    });
    const RegSet results =
        routines_.keeps_all_registers ? core_results | (floats_ & float_results) : choose_results(returned);
    routine_.likely_results = {routine_.frame.shares_arguments ? results - (floats_ - returned.proved) : results,
                               returned.singles};
    routine_.results.singles = returned.singles;
    routine_.relayed = routine_.frame.shares_arguments ? returned.relayed - floats_ : returned.relayed;
  }

  // Calls `supply` with each known callee, and what it is given.
  template <typename Give>
  void guess_arguments(Supply own, Give supply) {
    if (routine_.is_open || routine_.callers.empty()) {
      own.defined |= routines_.keeps_all_registers ? core_arguments | floats_ : core_arguments;
      own.inherited |= floats_;
    }
    if (routine_.frame.shares_arguments) own = {own.defined - floats_, {}};
    own.defined |= routine_.frame.required | routine_.frame.optional;
    walk({.defined = own.defined, .inherited = own.inherited | own.defined}, [&](NodeId id, const Held& held) {
      if (!has_site(flow_[id])) return;
      Site& site = routine_.site(id);
      site.arguments = {choose_arguments(id, held), held.singles | (held.inherited & routine_.params.singles)};
      if (site.known) supply(site.known, Supply{site.arguments.all, (held.inherited | held.relayed) & floats_});
    });
  }

 private:
  // Finds the steps whose results nothing in the function reads.
  void find_needless_steps() {
    std::vector<RegSet> live_in(flow_.nodes.size());
    const auto before_exit = [&](const Node& node, RegSet live) {
      if (!has_site(node)) return live;
      const Site& site = routine_.site(flow_.id_of(node));
      const bool is_known = site.library && !site.library->prototype.is_variadic();
      return live | (is_known ? site.library->prototype.reads() : argument_registers);
    };
    flow_.find_liveness(live_in, before_exit);
    for (const NodeId id : flow_.order) {
      const Node& node = flow_[id];
      RegSet live = before_exit(node, flow_.live_after(node, live_in)) | flags_read_by(node.condition);
      for (u32 index = node.steps.start + node.steps.count; index-- > node.steps.start;) {
        const Effects& effects = flow_.steps[index].effects;
        is_needless_[index] = !intersect(effects.writes, live | RegSet{sp}) && !effects.has(Effects::stores);
        live = effects.live_before(live);
      }
    }
  }

  // Calls `visit` with what holds at the end of each node, before any call.
  template <typename Visit>
  void walk(const Held& at_entry, Visit visit) {
    std::vector<Held> before(flow_.nodes.size());
    before[Flow::entry.index] = at_entry;
    for (bool is_last = !flow_.has_cycle;;) {
      bool has_changed = false;
      for (const NodeId id : flow_.order) {
        const Node& node = flow_[id];
        Held held = before[id.index];
        for (u32 i = 0; i < node.steps.count; ++i) pass_step(node.steps.start + i, held);
        if (is_last) visit(id, held);
        if (has_site(node)) pass_call(id, held);
        for (const Flow::Edge& edge : flow_.edges_of(node)) {
          const Held old = before[edge.target.index];
          before[edge.target.index].merge(held);
          has_changed |= old != before[edge.target.index];
        }
      }
      if (is_last) return;
      is_last = !has_changed;
    }
  }

  // Some work has written these. Whatever passed through it unharmed may have been meant to.
  void note_work(RegSet writes, bool needs_low_floats, Held& held) const {
    if (needs_low_floats) {
      held.defined |= (held.inherited & floats_) | (held.relayed & d0_units);
      held.likely |= held.relayed & d0_units;
    }
    if (intersect(writes, scratch_registers) && (core_results - (held.relayed - writes)).empty()) held.likely.add(r1);
  }

  void pass_step(u32 index, Held& held) {
    const Step& step = flow_.steps[index];
    const Effects& effects = step.effects;
    const RegSet writes = effects.writes;
    routine_.params.singles |= effects.reads_by_size[0] & held.inherited;
    if (is_pop(step) && (writes.has(lr) || effects.has(Effects::jumps) || writes.has(d8))) {
      held.forget(writes);
      if (writes.has(r0)) held.defined.add(r0);
      return;
    }
    // llc keeps doubles in d16 and up, if it can.
    const bool needs_low_floats = !singles_among(writes).empty() || intersect(writes, RegSet::range(s0, s11)) ||
                                  intersect(effects.reads, (held.inherited | held.relayed) & floats_);
    note_work(writes, needs_low_floats, held);

    const bool spreads =
        computes_wide(step) || (effects.is_pure() && intersect(effects.reads & general_registers, held.likely));
    held.unread -= effects.reads;
    held.forget(effects.replaces);
    held.defined |= writes;
    held.written |= writes;
    held.unread |= writes;
    held.singles |= singles_among(writes);
    if (is_needless_[index]) held.proved |= writes;
    if (spreads) held.likely |= writes & general_registers;
    if (intersect(writes, core_results)) held.paired = {};
    if (moves_r0_and_r1(step) && intersect(held.written, core_results)) held.paired = core_results;
  }

  void pass_call(NodeId id, Held& held) {
    const Site& site = routine_.site(id);
    const Routine* callee = site.known ? &routines_[site.known] : nullptr;
    const bool is_given_float = held.written.has(s0);
    Registers results{{r0}};
    RegSet relayed;
    if (callee && callee->likely_results) {
      results = *callee->likely_results;
      relayed = callee->relayed;
      routine_.params.singles |= callee->params.singles & held.inherited;
    } else if (site.library) {
      results = {site.library->prototype.gives(), site.library->prototype.singles()};
      routine_.params.singles |= results.singles & site.library->prototype.reads() & held.inherited;
    } else if (flow_[id].kind != Node::system_call) {
      relayed = core_results | (floats_ & float_results);
    }
    note_work(site.changes, intersect(site.changes, floats_) && !(floats_ - site.changes).empty(), held);
    results.all &= site.changes;
    held.forget(site.changes);
    held.defined |= results.all;
    held.written |= results.all;
    held.unread |= results.all;
    held.likely |= results.all - RegSet{r0};
    held.singles |= results.singles & results.all;
    held.relayed |= relayed & site.changes;
    held.garbage |= site.changes - results.all - relayed;
    if (is_given_float) held.likely |= relayed & d0_units;
  }

  RegSet choose_float_results(const Held& held) const {
    const RegSet plausible = ((held.written | held.likely) & float_results) - held.garbage;
    RegSet chosen = (held.proved & floats_) | (plausible & floats_ & d0_units);
    // The members of an aggregate follow each other.
    for (Reg reg = s1; reg <= s7 && !chosen.empty(); ++reg)
      if (chosen.has(reg - 1) && plausible.has(reg) && (held.unread | held.likely).has(reg)) chosen.add(reg);
    if (!held.singles.has(s1) && held.singles.has(s0) && !held.proved.has(s1) && !held.written.has(s1))
      chosen.remove(s1);
    return up_to_last(chosen, s0);
  }

  // An argument that is handed back untouched shows only in that the function's work has gone round it.
  RegSet untouched_results(const Held& held) const {
    RegSet reads;
    RegSet writes;
    for (const NodeId id : flow_.order) {
      reads |= flow_[id].reads;
      for (const Step& step : flow_.steps_of(flow_[id]))
        if (!is_pop(step) && !step.effects.reads.has(sp) && !step.effects.reads.has(r7)) writes |= step.effects.writes;
    }
    const bool is_short_of_registers = intersect(writes, scratch_registers - core_arguments) && routine_.sites.empty();
    const bool works_round_r0 = intersect(writes, scratch_registers) && (reads.has(r0) || writes.has(r1));
    const RegSet kept = is_short_of_registers ? core_results : works_round_r0 ? RegSet{r0} : RegSet();
    return (kept & held.inherited) - held.garbage - held.written;
  }

  RegSet choose_results(const Held& held) const {
    const bool is_core = intersect(held.proved, core_results);
    const bool is_float = intersect(held.proved, floats_);
    RegSet core = (held.proved & core_results) |
                  (((held.defined & RegSet{r0}) | ((held.likely | held.paired) & RegSet{r1})) - held.garbage);
    if (routine_.is_open) core |= untouched_results(held);
    if (held.garbage.has(r0) && !is_core) core = {};
    return (is_float && !is_core ? RegSet() : up_to_last(core, r0)) |
           (is_core && !is_float ? RegSet() : choose_float_results(held));
  }

  // Arguments follow each other, but for a gap before a 64-bit one. So a register that has been read since it was
  // written, and has nothing below it, was only scratch.
  RegSet choose_arguments(NodeId id, const Held& held) const {
    const Node& node = flow_[id];
    if (node.kind == Node::system_call) {
      const RegSet range = routines_.image.is_microcontroller ? core_arguments : low_registers;
      return held.defined & range;
    }
    RegSet present = held.defined | (held.relayed.has(r0) ? held.relayed & RegSet{r1} : RegSet());
    if (!node.is_direct && node.steps.count > 0 && flow_.steps_of(node).back().effects.reads.has(r3))
      present.remove(r3);
    const RegSet filled = held.defined | held.relayed;
    RegSet last;
    for (const Reg reg : present&(core_arguments | floats_)) {
      const bool follows = reg == r0 || reg == s0 || filled.has(reg - 1) || (reg % 2 == 0 && filled.has(reg - 2));
      if (held.unread.has(reg) || (follows && (reg <= s0 || intersect(last, floats_) || filled.has(s0)))) last.add(reg);
    }
    const RegSet spanned = up_to_last(last & core_arguments, r0) | up_to_last(last & floats_, s0);
    return spanned & (filled | held.inherited);
  }

  Routines& routines_;
  Routine& routine_;
  const Flow& flow_;
  const RegSet floats_;  // Those that carry arguments.
  std::vector<bool> is_needless_;
};

}  // namespace

void make_guesses(Routines& routines) {
  for (const FunctionId id : routines.order())
    if (routines[id].is_raisable()) Guesser(routines, routines[id]).guess_results();

  std::vector<Supply> supplies(routines.map.functions.size());
  settle(routines, true, [&](Routine& routine, auto again) {
    Guesser(routines, routine).guess_arguments(supplies[routine.id.index], [&](FunctionId callee, Supply more) {
      Supply& supply = supplies[callee.index];
      more = {more.defined | supply.defined, more.inherited | supply.inherited};
      if (more != std::exchange(supply, more)) again(callee);
    });
  });
}

}  // namespace lathe::lift::raise
