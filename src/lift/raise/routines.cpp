#include "lift/raise/routines.h"

#include <algorithm>
#include <utility>

#include "lift/exact/returns_twice.h"
#include "lift/raise/guesses.h"
#include "lift/raise/interfaces.h"
#include "lift/raise/text.h"

namespace lathe::lift::raise {
namespace {

// Whether only jumps follow, up to the end of the code. With lr changed, that cannot be a tail call.
bool leads_nowhere(const Flow& flow, const Node& call) {
  constexpr u32 furthest = 4;
  const Node* node = &call;
  for (u32 i = 0; i < furthest && node->edges.count == 1; ++i) {
    node = &flow[flow.edges_of(*node)[0].target];
    if (node->steps.count != 0) break;
    if (node->kind == Node::tail_call) return true;
  }
  return false;
}

// Code that only `longjmp` or a nested function's `goto` leads to.
void check_entries(const CodeMap& map, Routine& routine) {
  const IdRange<BlockId> blocks = map[routine.id].blocks;
  for (u32 i = 0; i < blocks.size(); ++i) {
    const Block& block = map[blocks[i]];
    if (block.is_landing_pad) routine.obstacle.note(reason::landing_pad, block.address);
    if (block.is_address_taken && routine.flow[NodeId(i)].predecessor_count == 0)
      routine.obstacle.note(reason::unknown_target, block.address);
  }
}

}  // namespace

Routines::Routines(const Image& source, const CodeMap& code_map, const RaiseOptions& options)
    : image(source),
      map(code_map),
      keeps_all_registers(options.keeps_all_registers),
      routines_(map.functions.size()),
      names_(map.functions.size()) {
  find_names();
  const std::vector<u8> returns_twice = find_returns_twice(image, map);
  EffectFinder finder;
  for (const FunctionId id : map.ids()) {
    Routine& routine = (*this)[id];
    routine.id = id;
    routine.never_returns = map[id].never_returns;
    routine.has_code = !map[id].blocks.empty() && !map[id].import && map[id].slot == 0;
  }
  for (Routine& routine : routines_) {
    if (!routine.has_code) continue;
    routine.flow = Flow(image, map, routine.id, finder, {});
    check_entries(map, routine);
    add_sites(routine, returns_twice);
  }
  order_by_calls();
  find_changes();
  for (const FunctionId id : order_) survey((*this)[id]);

  for (const FunctionId id : order_) {
    for (Site& site : (*this)[id].sites) {
      if (site.known && !(*this)[site.known].is_raisable()) site.known = {};
      if (site.known && (*this)[id].is_raisable()) (*this)[site.known].callers.push_back(id);
    }
  }
  make_guesses(*this);
  find_interfaces(*this);
}

void Routines::find_names() {
  for (const SymbolId id : IdRange<SymbolId>{0, static_cast<u32>(image.symbols.size())}) {
    const Symbol& symbol = image[id];
    if (!symbol.is_defined || !(symbol.is_code() || symbol.kind == Symbol::label) || symbol.name.empty()) continue;
    const FunctionId function = map.function_at(symbol.code_address());
    if (!function) continue;
    names_[function.index].push_back(id);
    (*this)[function].is_open |= image.kind == Image::object ? symbol.binding != Symbol::local : symbol.is_dynamic;
  }
  for (const FunctionId id : map.ids()) (*this)[id].is_open |= map[id].is_address_taken || map[id].is_resolver;
}

FunctionId Routines::resolve(FunctionId id) const {
  if (!id || map[id].slot == 0) return id;
  const Relocation* relocation = image.relocation_at(map[id].slot);
  FunctionId defined;
  if (map[id].import && image[map[id].import].is_defined) {
    defined = map.function_at(image[map[id].import].code_address());
  } else if (relocation && relocation->type == RelocationType::irelative) {
    defined = map.function_at(relocation->addend);
  }
  return defined ? defined : id;
}

// Another definition of a weak function may take other arguments, unless C++ promises that it does the same.
bool Routines::may_be_replaced(FunctionId id) const {
  const SymbolId symbol = map[id].symbol;
  return image.kind == Image::object && symbol && image[symbol].binding == Symbol::weak &&
         !image[symbol].name.starts_with("_Z");
}

void Routines::add_sites(Routine& routine, Span<const u8> returns_twice) {
  routine.site_numbers.resize(routine.flow.nodes.size());
  for (const NodeId id : routine.flow.order) {
    const Node& node = routine.flow[id];
    if (!has_site(node)) continue;
    routine.site_numbers[id.index] = routine.sites.size();
    Site& site = routine.sites.emplace_back();
    site.changes = node.kind == Node::system_call ? RegSet{arm::r0} : call_clobbers;
    site.target = resolve(node.callee);
    if (!site.target) continue;
    const Function& callee = map[site.target];
    const bool is_seen = (*this)[site.target].has_code && !callee.is_resolver && !may_be_replaced(site.target);
    if (is_seen) site.known = site.target;
    const std::string_view name = callee.import ? image[callee.import].name : callee.name;
    // An object's own function may be anything, whatever it is called.
    if (callee.import || image.kind != Image::object) site.library = find_library_function(name, image.has_hard_float);
    if (site.library && !is_seen) site.changes = site.library->changes;
    site.returns_twice = returns_twice[site.target.index] || name == "vfork";
    // It reads a table after the call, and returns to where that says.
    if (name.starts_with("__gnu_thumb1_case_")) routine.obstacle.note(reason::unknown_target, node.address);
  }
}

void Routines::order_by_calls() {
  std::vector<bool> is_seen(routines_.size());
  std::vector<std::pair<FunctionId, u32>> stack;
  const auto reach = [&](FunctionId id) {
    if (!id || is_seen[id.index] || !(*this)[id].has_code) return;
    is_seen[id.index] = true;
    stack.emplace_back(id, 0);
  };
  for (const FunctionId root : map.ids()) {
    reach(root);
    while (!stack.empty()) {
      auto& [id, next] = stack.back();
      if (next < (*this)[id].sites.size()) {
        reach((*this)[id].sites[next++].known);
      } else {
        order_.push_back(id);
        stack.pop_back();
      }
    }
  }
}

// GCC keeps values in caller-saved registers across a call, if it has seen that the callee leaves them alone.
void Routines::find_changes() {
  for (const FunctionId id : order_) {
    Routine& routine = (*this)[id];
    for (const NodeId node : routine.flow.order) routine.changes |= routine.flow[node].writes & call_clobbers;
  }
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (const FunctionId id : order_) {
      Routine& routine = (*this)[id];
      const RegSet old = routine.changes;
      for (const NodeId node : routine.flow.order) {
        if (!has_site(routine.flow[node])) continue;
        Site& site = routine.site(node);
        if (site.known) site.changes = (*this)[site.known].changes | RegSet{arm::lr};
        if (!routine.flow[node].is_call() || routine.flow[node].edges.count > 0) routine.changes |= site.changes;
      }
      has_changed |= routine.changes != old;
    }
  }
}

void Routines::end_at_last_calls(Routine& routine) {
  Flow& flow = routine.flow;
  for (const NodeId id : flow.order) {
    Node& node = flow.nodes[id.index];
    if (node.kind != Node::call) continue;
    const FunctionId callee = routine.site(id).known;
    if (leads_nowhere(flow, node) || (callee && (*this)[callee].never_returns)) node.edges.count = 0;
  }
  flow.update();
}

// Reads the format string, if the call has one at a known address.
void Routines::complete(Site& site, const Frame::AtExit& exit) const {
  LibraryFunction& function = *site.library;
  site.is_complete = !function.prototype.is_variadic();
  if (function.format == LibraryFunction::Format::none) return;
  const Place& place = function.prototype.params.back();
  const std::optional<u32> address = place.is_on_stack() ? std::nullopt : exit.constants[place.reg];
  const std::optional<std::string_view> format = address ? string_at(image, *address) : std::nullopt;
  if (std::optional<Prototype> prototype = format ? function.with_format(*format) : std::nullopt) {
    function.prototype = std::move(*prototype);
    site.is_complete = true;
  }
}

void Routines::survey(Routine& routine) {
  end_at_last_calls(routine);
  // At this point `stack_words` only says whether a callee might take any.
  for (Site& site : routine.sites) {
    const Frame* frame = site.known ? &(*this)[site.known].frame : nullptr;
    site.stack_words =
        frame ? frame->incoming_words > 0 || frame->shares_arguments
              : !site.library || site.library->prototype.is_variadic() || site.library->prototype.stack_words() > 0;
  }
  Frame& frame = routine.frame = survey_frame(image, map, routine);
  if (!routine.obstacle) routine.obstacle = frame.obstacle;

  bool leaves = false;
  for (const NodeId id : routine.flow.order) {
    Node& node = routine.flow.nodes[id.index];
    const Frame::AtExit& exit = frame.exits[id.index];
    if (exit.is_dead_end) node.kind = Node::beyond_table;
    leaves |= node.leaves();
    if (!has_site(node)) continue;
    Site& site = routine.site(id);
    site.stack_words = 0;
    if (site.library) complete(site, exit);
    if (site.known && (*this)[site.known].is_raisable()) {
      site.returns_twice = false;
      frame.required |= (*this)[site.known].frame.required & exit.intact;
    }
    if (site.returns_twice && node.leaves()) routine.obstacle.note(reason::wraps_setjmp, node.address);
    // glibc's Thumb code has a helper make its system calls, with the number in ip.
    if (node.kind == Node::system_call && !exit.constants[arm::r7])
      frame.optional |= exit.intact & RegSet::range(arm::r4, arm::r7);
  }
  routine.never_returns |= !leaves && !routine.obstacle;
  if (routine.is_open && !frame.required.empty())
    routine.obstacle.note(reason::reads_register, map[routine.id].address());
}

}  // namespace lathe::lift::raise
