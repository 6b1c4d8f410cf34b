// Lifts an image to IR that people can read, and that compiles for ARM again.
//
// routines.h says what is found out about each function before anything is built, and body.h how one is then built.
#pragma once

#include <string>

#include "lift/image/code_map.h"

namespace lathe::lift {

struct RaiseOptions {
  Span<const FunctionId> functions;  // Only these, with declarations of what they name. All, if there are none.
  // Where the other side of a call cannot be seen, take every register that the AAPCS allows for an argument or a
  // result, and not only the likely ones.
  bool keeps_all_registers = false;
};

// As LLVM IR. A function that cannot be raised is there in its exact form, after a comment that gives the reason.
std::string print_raised(const Image& image, const CodeMap& map, const RaiseOptions& options = {});

}  // namespace lathe::lift
