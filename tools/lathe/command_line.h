// Reads the command line. The flags are llc's, with one dash or two, and a value follows `=` or a space.
#pragma once

#include <span>
#include <string>

#include "driver/options.h"

namespace lathe::command {

struct CommandLine {
  enum class Action : u8 { compile, help, version };

  Action action = Action::compile;
  driver::Options options;
  std::string input;
  std::string output;
  bool discards_output = false;
};

// The arguments leave out the program's name. Throws an Error.
CommandLine parse(std::span<const char* const> arguments);

std::string help();
std::string version();

}  // namespace lathe::command
