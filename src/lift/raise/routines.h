// All that is found out about an image's functions before any IR is built.
//
// In order: what each call leads to and may change (routines.cpp); each function's frame (frame.h); which registers
// probably carry something where the other side of a call is unseen (guesses.h); and from those, by liveness across
// the whole image, each function's arguments and results (interfaces.h).
#pragma once

#include <optional>
#include <vector>

#include "lift/raise/frame.h"
#include "lift/raise/library.h"
#include "lift/raise/raise.h"

namespace lathe::lift::raise {

// A call, a tail call or a system call.
struct Site {
  FunctionId target;  // That it names, past any entry of the PLT for a function that the image defines.
  FunctionId known;   // The same, if its code is the code that will run and can be raised.
  std::optional<LibraryFunction> library;  // Its prototype is this call's, if the format is known.
  bool is_complete = false;                // That prototype has all the arguments.
  bool returns_twice = false;
  RegSet changes;

  Registers arguments;
  u32 stack_words = 0;
  Registers results;  // Those that are used.
};

struct Routine {
  bool is_raisable() const { return has_code && !obstacle; }
  // Of a node that `has_site`.
  Site& site(NodeId id) { return sites[site_numbers[id.index]]; }
  const Site& site(NodeId id) const { return sites[site_numbers[id.index]]; }

  FunctionId id;
  bool has_code = false;  // An import and an entry of the PLT have none.
  bool is_open = false;   // It may have callers that cannot be seen.
  bool never_returns = false;
  Flow flow;
  std::vector<Site> sites;
  std::vector<u32> site_numbers;  // For each node.
  std::vector<FunctionId> callers;
  RegSet changes;
  Frame frame;
  Obstacle obstacle;

  // From guesses.h.
  std::optional<Registers> likely_results;
  RegSet relayed;  // The registers in which it may pass on what an unseen callee returned.
  u32 supplied_words = 0;

  // From interfaces.h.
  Registers params;
  Registers results;
  u32 stack_words = 0;
  bool is_variadic = false;
  Prototype prototype;
  bool has_final_types = false;  // A call has been built with them.
};

inline bool has_site(const Node& node) { return node.is_call() || (node.leaves() && node.kind != Node::returns); }

class Routines {
 public:
  Routines(const Image& image, const CodeMap& map, const RaiseOptions& options);

  Routine& operator[](FunctionId id) { return routines_[id.index]; }
  const Routine& operator[](FunctionId id) const { return routines_[id.index]; }
  // Those that have code. A callee comes before its callers, except on a cycle.
  Span<const FunctionId> order() const { return order_; }
  // Its symbols.
  Span<const SymbolId> names(FunctionId id) const { return names_[id.index]; }
  // What an entry of the PLT leads to, if the image defines that. Any other function stands for itself.
  FunctionId resolve(FunctionId id) const;

  const Image& image;
  const CodeMap& map;
  const bool keeps_all_registers;

 private:
  void find_names();
  bool may_be_replaced(FunctionId id) const;
  void add_sites(Routine& routine, Span<const u8> returns_twice);
  void order_by_calls();
  void find_changes();
  void end_at_last_calls(Routine& routine);
  void survey(Routine& routine);
  void complete(Site& site, const Frame::AtExit& exit) const;

  std::vector<Routine> routines_;
  std::vector<std::vector<SymbolId>> names_;
  std::vector<FunctionId> order_;
};

// Runs `visit` on each routine that can be raised, and again on each that it gives to its second argument.
template <typename Visit>
void settle(Routines& routines, bool starts_with_callers, Visit visit) {
  const Span<const FunctionId> order = routines.order();
  std::vector<bool> is_due(routines.map.functions.size(), true);
  for (bool any_is_due = true; any_is_due; starts_with_callers = !starts_with_callers) {
    any_is_due = false;
    const auto again = [&](FunctionId id) { is_due[id.index] = any_is_due = true; };
    for (size_t i = 0; i < order.size(); ++i) {
      const FunctionId id = order[starts_with_callers ? order.size() - 1 - i : i];
      if (!is_due[id.index] || !routines[id].is_raisable()) continue;
      is_due[id.index] = false;
      visit(routines[id], again);
    }
  }
}

}  // namespace lathe::lift::raise
