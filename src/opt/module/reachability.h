// Finds the globals that the output needs, starting from those that other modules or the loader may use.
//
// It follows initialisers, aliases and comdats itself. Functions it hands back, since their bodies may be unread.
#pragma once

#include <vector>

#include "ir/module.h"

namespace lathe::opt {

class Reachability {
 public:
  struct Choices {
    bool keeps_all;        // Starts from every definition that is emitted.
    bool enters_borrowed;  // Looks into what is available_externally.
  };

  Reachability(const ir::Module& module, Choices choices);

  void reach(ir::GlobalId id);
  // The defined functions that have been reached since the last call, in order of id.
  std::vector<ir::GlobalId> take_functions();

  bool is_reached(ir::GlobalId id) const { return states_[id.index].is_reached; }
  // Whether more than the module's function bodies can name it.
  bool is_exposed(ir::GlobalId id) const { return states_[id.index].is_exposed || !module_[id].is_local(); }

 private:
  struct State {
    ir::GlobalId next_in_comdat;
    bool is_reached = false;
    bool is_exposed = false;
  };

  void expose(ir::GlobalId id);
  void enter(const ir::Global& global);

  const ir::Module& module_;
  Choices choices_;
  std::vector<State> states_;
  std::vector<ir::GlobalId> comdat_members_;  // The first of each comdat that is not yet reached.
  std::vector<ir::GlobalId> pending_;
};

}  // namespace lathe::opt
