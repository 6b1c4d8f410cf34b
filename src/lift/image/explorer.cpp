#include "lift/image/explorer.h"

#include <algorithm>
#include <utility>

#include "lift/image/dispatch.h"
#include "lift/image/evidence.h"
#include "lift/image/probe.h"

namespace lathe::lift {
namespace {

using namespace arm;
using machine::InstInfo;

bool returns_from_exception(const Decoded& inst) {
  if (inst.opcode == RET || inst.opcode == POP) return false;
  const bool has_user_list = inst.info().has(InstInfo::loads) && inst.info().has(InstInfo::side_effects);
  return inst.info().has(InstInfo::returns) || has_user_list || inst.sets_flags();
}

// The pc comes from the stack, perhaps by way of a frame pointer.
bool loads_return_address(const Decoded& inst) {
  if (!inst.info().has(InstInfo::loads)) return false;
  return inst.read_registers() >> sp & 1 || (inst.written_registers() >> sp & 1 && inst.read_registers() >> r11 & 1);
}

}  // namespace

RoutineId Explorer::routine_for(CodeAddress entry) {
  dependents_.emplace_back();
  return graph_.add_routine(entry);
}

RoutineId Explorer::add_entry(CodeAddress entry, Function::Origin origin, bool is_guess) {
  RoutineId id = graph_.routine_at(entry);
  if (!id) {
    if (!graph_.has_room_for(entry)) return {};
    id = routine_for(entry);
    graph_[id].is_guess = is_guess;
    paths_.push_back({entry, id, Tracker(graph_.image, spills_, id.index)});
    // Its code ends in a return, but to somewhere else.
    const SymbolId symbol = origin == Function::named ? graph_.image.symbol_at(address_of(entry)) : SymbolId();
    const std::string_view name = symbol ? graph_.image[symbol].name : "";
    dependents_[id.index].is_barred = name == "__longjmp" || name == "____longjmp_chk";
    // Whatever this one does, the linker may choose another.
    if (symbol && graph_.image.kind == Image::object && graph_.image[symbol].binding == Symbol::weak)
      mark_returning(id);
  }
  graph_[id].origin = std::min(graph_[id].origin, origin);
  return id;
}

void Explorer::add_import(CodeAddress entry, SymbolId symbol, Address slot) {
  const RoutineId id = slot != 0 ? add_entry(entry, Function::named) : routine_for(entry);
  if (!id) return;
  graph_[id].origin = Function::named;
  graph_[id].import = symbol;
  graph_[id].slot = slot;
  dependents_[id.index].is_barred = symbol && is_known_not_to_return(graph_.image[symbol].name);
  mark_returning(id);
}

void Explorer::add_label(RoutineId routine, CodeAddress label) {
  Tracker tracker(graph_.image, spills_, routine.index);
  if (graph_[routine].has_goto) tracker.assume_frame();
  graph_[routine].labels.push_back(label);
  branch(label, routine, tracker);
}

void Explorer::run() {
  while (!paths_.empty() || !ready_.empty()) {
    if (paths_.empty()) {
      const u32 resumption = ready_.back();
      ready_.pop_back();
      resume(resumption);
    } else {
      const Path path = paths_.back();
      paths_.pop_back();
      walk(path);
    }
  }
}

void Explorer::resume(u32 resumption) {
  const Resumption& waiting = resumptions_[resumption];
  const Site& call = graph_[waiting.call];
  spare_.push_back(resumption);
  if (graph_.continues_after(call)) walk({call.next(), call.owner, waiting.tracker});
}

void Explorer::mark_returning(RoutineId routine) {
  if (graph_[routine].may_return) return;
  for (std::vector<RoutineId> work{routine}; !work.empty();) {
    const RoutineId id = work.back();
    work.pop_back();
    Dependents& dependents = dependents_[id.index];
    if (dependents.is_barred || std::exchange(graph_[id].may_return, true)) continue;
    work.insert(work.end(), dependents.routines.begin(), dependents.routines.end());
    ready_.insert(ready_.end(), dependents.resumptions.begin(), dependents.resumptions.end());
    dependents = {};
  }
}

void Explorer::returns_if(RoutineId routine, RoutineId other) {
  if (routine == other) return;
  graph_[other].may_return ? mark_returning(routine) : dependents_[other.index].routines.push_back(routine);
}

void Explorer::branch(CodeAddress target, RoutineId routine, const Tracker& tracker) {
  const Path path{target, routine, tracker};
  if (!arrives_at_known_code(path)) paths_.push_back(path);
}

// Where there is no code, anything may happen.
bool Explorer::arrives_at_known_code(const Path& path) {
  const SiteId site = graph_.site_at(path.at);
  const RoutineId entered = graph_.routine_at(path.at);
  if (site) graph_[site].is_leader = true;
  if (entered && entered != path.routine) {
    returns_if(path.routine, entered);
  } else if (site) {
    returns_if(path.routine, graph_[site].owner);
  } else if (!graph_.has_room_for(path.at)) {
    mark_returning(path.routine);
  } else {
    return false;
  }
  return true;
}

void Explorer::walk(Path path) {
  ItState it;
  for (bool is_first = true;; is_first = false) {
    if (it.is_in_block() ? !graph_.has_room_for(path.at) : arrives_at_known_code(path)) return;
    const Decoded inst = graph_.decode(path.at, it);
    const SiteId id = graph_.add_site({.code = path.at,
                                       .owner = path.routine,
                                       .size = inst.size,
                                       .it = it,
                                       .is_conditional = inst.condition != Condition::always,
                                       .has_frame = path.tracker.has_frame(),
                                       .is_leader = is_first,
                                       .is_padding = is_padding(inst),
                                       .saves_lr = saves_lr(inst)});
    if (!visit(inst, id, path)) return;
    path.at += inst.size;
    it = inst.next_it;
  }
}

// Gives whether the path goes straight on.
bool Explorer::visit(const Decoded& inst, SiteId id, Path& path) {
  Site& site = graph_[id];
  if (!inst || inst.opcode == UDF) {
    site.exit = Exit::trap;
    if (!inst) mark_returning(path.routine);
    return site.is_conditional;
  }
  if (const std::optional<Range> literal = path.tracker.literal_of(inst)) graph_.mark(*literal, CodeGraph::literal);
  if (!(inst.written_registers() >> pc & 1)) {
    note_values(inst, path.tracker);
    // `exit` does not return, and the linker makes a `nop` of a tail call of a weak function that is not there.
    const bool may_be_last = (inst.opcode == SVC || site.is_padding) && !site.is_conditional && !inst.it.is_in_block();
    return !may_be_last || !(graph_.marks_at(inst.end()) & CodeGraph::literal);
  }

  site.is_conditional |= inst.opcode == CBZ || inst.opcode == CBNZ;
  Path taken = path;
  taken.tracker.assume(inst.condition);
  // lld aims a branch to a weak function that is not there at whatever comes next.
  const bool goes_on = (inst.opcode == B || inst.opcode == BL) && address_of(inst.branch_target()) == inst.end() &&
                       !graph_.routine_at(inst.branch_target());
  if (inst.opcode == B || inst.opcode == CBZ || inst.opcode == CBNZ || goes_on) {
    site.exit = Exit::jump;
    site.target = graph_.branch_target(inst);
    if (!goes_on || !(graph_.marks_at(inst.end()) & CodeGraph::literal))
      branch(site.target, path.routine, taken.tracker);
  } else if (inst.info().has(InstInfo::call)) {
    visit_call(inst, id, taken);
  } else {
    visit_computed(inst, id, taken);
  }
  if (site.is_conditional) path.tracker.assume(inverse(inst.condition));
  return site.is_conditional;
}

void Explorer::note_values(const Decoded& inst, Tracker& tracker) {
  tracker.step(inst);
  const bool makes_address = inst.opcode == LDRi || inst.opcode == MOVT || inst.opcode == ADDrr ||
                             inst.opcode == ADDri || inst.opcode == SUBri || inst.opcode == ADDSri;
  const Tracked* value = makes_address && inst[0] != lr ? tracker.held_in(inst[0]) : nullptr;
  if (!value || value->kind != Tracked::constant) return;
  // A literal may be the offset from which position-independent code makes an address.
  if (value->is_from_pc || graph_.image.kind != Image::shared)
    graph_.add_hint(value->base, value->is_from_pc || inst.opcode == MOVT);
}

void Explorer::visit_call(const Decoded& inst, SiteId id, const Path& path) {
  Site& site = graph_[id];
  const bool is_direct = inst.opcode == BL || inst.opcode == BLXi;
  RoutineId callee;
  if (is_direct) {
    site.target = graph_.branch_target(inst);
    const bool is_guess = graph_[path.routine].is_guess;
    if (!is_guess || graph_.routine_at(site.target) || probe(graph_, site.target) != Verdict::not_code)
      callee = add_entry(site.target, Function::call, is_guess);
    if (const std::optional<Tracked> destination = helper_destination(graph_, inst, path.tracker)) {
      Dispatch dispatch = read_dispatch(graph_, inst, *destination, true);
      dispatch.is_helper_call = true;
      return add_dispatch(std::move(dispatch), id, path);
    }
  }
  site.exit = is_direct ? Exit::call : Exit::indirect_call;
  if (graph_[path.routine].entry == graph_.image.entry && !first_argument)
    first_argument = path.tracker.constant_in(r0);

  Tracker after = path.tracker;
  after.step(inst);
  if (const CallSite* call_site = graph_.call_site_of(site))
    branch(call_site->pad | inst.is_thumb, path.routine, after);
  if (site.is_conditional) return;
  if (spare_.empty()) {
    spare_.push_back(resumptions_.size());
    resumptions_.push_back({id, after});
  } else {
    resumptions_[spare_.back()] = {id, after};
  }
  (callee && !graph_[callee].may_return ? dependents_[callee.index].resumptions : ready_).push_back(spare_.back());
  spare_.pop_back();
}

void Explorer::visit_computed(const Decoded& inst, SiteId id, const Path& path) {
  Site& site = graph_[id];
  const std::optional<Tracked> value = inst.opcode == POP ? std::nullopt : path.tracker.result_of(inst);
  const auto is = [&](Tracked::Kind kind) { return value && value->kind == kind; };
  const bool goes_to_lr = inst.opcode == RET || (inst.opcode == JUMP && inst[0] == lr);
  const std::optional<u32> link = path.tracker.constant_in(lr);

  if (returns_from_exception(inst)) {
    site.exit = Exit::exception_return;
    return mark_returning(path.routine);
  }
  if (link && address_of(*link) == inst.end() && !goes_to_lr) return visit_call(inst, id, path);
  if (is(Tracked::constant) && inst.read_registers() == 1 << pc) {
    site.exit = Exit::jump;
    site.target = value->base | !interworks(inst);
    if (inst.opcode == BX && !site.is_conditional)
      graph_.mark({inst.end(), inst.size}, CodeGraph::literal);  // Skipped.
    if (is_thumb(site.target) != inst.is_thumb)
      add_entry(site.target, Function::tail_call, graph_[path.routine].is_guess);
    return branch(site.target, path.routine, path.tracker);
  }
  Dispatch dispatch = value ? read_dispatch(graph_, inst, *value, site.has_frame) : Dispatch();
  if (dispatch.targets.empty() &&
      (goes_to_lr || loads_return_address(inst) || (is(Tracked::popped) && !site.has_frame))) {
    site.exit = Exit::returns;
    return mark_returning(path.routine);
  }
  if (is(Tracked::constant)) graph_.add_hint(value->base | !interworks(inst), true);
  const bool is_apart = dispatch.value.kind == Tracked::entry && !graph_.image.may_be_code(dispatch.value.table);
  dispatch.is_goto = site.has_frame && !site.is_conditional && (dispatch.targets.empty() || is_apart);
  add_dispatch(std::move(dispatch), id, path);
}

void Explorer::add_dispatch(Dispatch dispatch, SiteId id, const Path& path) {
  graph_[id].exit = Exit::indirect_jump;
  graph_[id].target = graph_.dispatches.size();
  Routine& routine = graph_[path.routine];
  routine.has_goto |= dispatch.is_goto;
  routine.has_computed_tail_call |= !dispatch.is_goto && dispatch.targets.empty() && routine.slot == 0;
  if (dispatch.is_goto) routine.labels.insert(routine.labels.end(), dispatch.targets.begin(), dispatch.targets.end());
  if (dispatch.targets.size() != dispatch.value.count || dispatch.targets.empty()) mark_returning(path.routine);
  for (const CodeAddress target : dispatch.targets) branch(target, path.routine, path.tracker);
  graph_.dispatches.push_back(std::move(dispatch));
}

}  // namespace lathe::lift
