// What the subcommands of `lathe` have in common. Each gives its exit status, or throws an Error.
#pragma once

#include "flags.h"

namespace lathe::command {

struct Invocation {
  Arguments arguments;          // Those after the subcommand's name.
  std::string where = "lathe";  // What starts a diagnostic.

  // From now on, errors are the fault of this file.
  void blame(std::string_view input) { where = input == "-" ? "<stdin>" : input; }
};

int compile(Invocation& invocation);
int optimize(Invocation& invocation);

// A line for each subcommand.
std::string usage();
// Writes to the standard output, and gives the status of success.
int print(std::string_view text);

}  // namespace lathe::command
