// What the subcommands of `lathe` have in common. Each gives its exit status, or throws an Error.
#pragma once

#include "flags.h"

namespace lathe::command {

// Runs when the subcommand has returned, so that its exceptions never meet a handler of ours. It is never destroyed.
class Program {
 public:
  virtual int run() = 0;

 protected:
  ~Program() = default;
};

struct Invocation {
  Arguments arguments;          // Those after the subcommand's name.
  std::string where = "lathe";  // What starts a diagnostic.
  Program* program = nullptr;

  // From now on, errors are the fault of this file.
  void blame(std::string_view input) { where = input == "-" ? "<stdin>" : input; }
};

int compile(Invocation& invocation);
int optimize(Invocation& invocation);
int load_program(Invocation& invocation);
int lift_binary(Invocation& invocation);
int explain_function(Invocation& invocation);
int compile_c(Invocation& invocation);
int compile_cxx(Invocation& invocation);
int translate(Invocation& invocation);

// The default output: the input with another suffix, or the standard output for the standard input.
std::string output_beside(std::string_view input, std::string_view suffix);
// A line for each subcommand.
std::string usage();
// Writes to the standard output, and gives the status of success.
int print(std::string_view text);

}  // namespace lathe::command
