// Prints the IR as LLVM IR that LLVM's tools accept and that behaves the same, at any stage before selection.
//
// Functions print independently, so threads can share the work. Debug information is left out.
#pragma once

#include <string>
#include <vector>

#include "ir/function.h"

namespace lathe::ir {

struct PrintedFunction {
  struct LabelName {
    GlobalId label;
    std::string block;
  };

  GlobalId id;
  std::string text;                       // From `define` to the closing brace.
  std::vector<std::string> declarations;  // Of the intrinsics and library routines that the text names.
  std::vector<LabelName> labels;          // The blocks whose addresses initialisers hold.
};

// If it `marks_values`, the lines of each instruction follow a comment line such as `; 12`, which gives its number.
PrintedFunction print_function(const Function& function, bool marks_values = false);
// For a function that was lifted from machine code, in which the `line` of a location is an address. Each instruction
// ends in a comment that gives it, blocks are named after theirs, values are numbered in order and floats are decimal.
PrintedFunction print_lifted_function(const Function& function);

// The whole module, with these bodies in this order. A function that has none among them becomes a declaration.
std::string print_module(const Module& module, Span<const PrintedFunction> bodies);
// The same, but a variable that has a `value_type` is spelled by it. That must be a scalar of up to 64 bits, an array
// of them, or a packed struct of those; it must fill the variable, and have a pointer or an i32 at each address.
std::string print_lifted_module(const Module& module, Span<const PrintedFunction> bodies);

}  // namespace lathe::ir
