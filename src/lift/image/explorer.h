// Follows control from the entries that it is given, and adds all that it reaches to a CodeGraph.
//
// What follows a call that never returns is a literal pool or another function. So a function is taken not to return
// until a way out of it is found, and only then do its callers go on. They go on last of all, when the most is known.
#pragma once

#include <deque>
#include <vector>

#include "lift/image/code_graph.h"

namespace lathe::lift {

class Explorer {
 public:
  explicit Explorer(CodeGraph& graph) : graph_(graph) {}

  // Gives none if no code can be there.
  RoutineId add_entry(CodeAddress entry, Function::Origin origin, bool is_guess = false);
  // One that has no code here, or only a PLT entry.
  void add_import(CodeAddress entry, SymbolId symbol, Address slot);
  void add_label(RoutineId routine, CodeAddress label);
  void run();

  // What the program's entry passes to its first call, which for `_start` is `main`.
  std::optional<CodeAddress> first_argument;

 private:
  struct Path {
    CodeAddress at;
    RoutineId routine;
    Tracker tracker;
  };
  // A path that has come to a call.
  struct Resumption {
    SiteId call;
    Tracker tracker;
  };
  // Who learns something when a routine turns out to return.
  struct Dependents {
    std::vector<RoutineId> routines;
    std::vector<u32> resumptions;
    bool is_barred = false;  // Its name says that it does not, whatever its code looks like.
  };

  RoutineId routine_for(CodeAddress entry);
  void walk(Path path);
  bool arrives_at_known_code(const Path& path);
  bool visit(const arm::Decoded& inst, SiteId id, Path& path);
  void note_values(const arm::Decoded& inst, Tracker& tracker);
  void branch(CodeAddress target, RoutineId routine, const Tracker& tracker);
  void visit_call(const arm::Decoded& inst, SiteId id, const Path& path);
  void visit_computed(const arm::Decoded& inst, SiteId id, const Path& path);
  void add_dispatch(Dispatch dispatch, SiteId id, const Path& path);
  void resume(u32 resumption);
  void returns_if(RoutineId routine, RoutineId other);
  void mark_returning(RoutineId routine);

  CodeGraph& graph_;
  Spills spills_;
  std::vector<Path> paths_;
  std::deque<Resumption> resumptions_;
  std::vector<u32> ready_;  // Among the resumptions, as are the next.
  std::vector<u32> spare_;
  std::vector<Dependents> dependents_;
};

}  // namespace lathe::lift
