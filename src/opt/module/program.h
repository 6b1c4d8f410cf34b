// The whole module, for the optimisations that cross functions.
//
// The driver works on batches of functions, and commits each batch's results before it starts the next. A worker
// sees every other function as it was last committed, so nothing that it decides depends on threads or their timing:
//
//   1. `unread` gives the functions that have come into reach, until there are none.
//   2. `plan` looks at them all, and gives batches in which callees come before their callers.
//   3. `with_questions` gives those that still wait for an answer.
//   4. `drop_dead` leaves in the module only what the output needs.
#pragma once

#include <vector>

#include "opt/module/library.h"
#include "opt/module/reachability.h"
#include "opt/module/summary.h"

namespace lathe::opt {

class Program {
 public:
  using Batch = std::vector<ir::GlobalId>;

  // What is known of a global from outside it.
  struct Facts {
    const LibraryFunction* library = nullptr;
    // Of a function whose callers are all known: the constant that they all pass for each parameter, or else an
    // Op::argument.
    Span<ir::Inst> arguments;
    ir::GlobalId sole_caller;  // If one call is its only use anywhere.
    u32 calls = 0;             // Before any inlining.
    u8 uses = 0;               // By function bodies: see pointer_uses.h.
    bool is_recursive = false;
    bool became_constant = false;
  };

  // Whether the module cannot link unless a function is inlined.
  static bool needs_inlining(const ir::Module& module);

  // Unless it `is_optimizing`, it serves only to inline what must be.
  Program(ir::Module& module, bool is_optimizing);

  const Summary& operator[](ir::GlobalId id) const { return summaries_[id.index]; }
  const Facts& facts(ir::GlobalId id) const { return facts_[id.index]; }
  // The one that a function without a personality gets, if a landing pad is inlined into it.
  ir::GlobalId usual_personality() const { return usual_personality_; }
  // Fills an empty function with its body. True if what has been learnt since it was read may simplify it.
  bool resume(ir::Function& function) const;

  void commit(ir::GlobalId id, const Summary& summary);
  Batch unread();
  std::vector<Batch> plan();
  Batch with_questions() const;
  void drop_dead();

 private:
  void find_constant_variables();
  void survey_calls();
  void note_arguments(const ir::Function& caller, const ir::Inst& call, ir::GlobalId callee);
  bool has_news(ir::GlobalId function) const;
  bool needs_visit(ir::GlobalId function) const;

  ir::Module& module_;
  bool is_optimizing_;
  Reachability reachable_;
  std::vector<Summary> summaries_;
  std::vector<Facts> facts_;
  Batch functions_;      // Those that have been read.
  size_t followed_ = 0;  // How many of them have had their references followed.
  ir::GlobalId usual_personality_;
};

}  // namespace lathe::opt
