// Judges bytes that nothing vouches for, by whether their first instructions are something that a compiler would write.
#pragma once

#include "lift/image/code_graph.h"

namespace lathe::lift {

enum class Verdict : u8 {
  not_code,
  fragment,  // It relies on flags, registers or a frame that a caller would not give it.
  either,
  leaf,      // It returns, or leaves for another function.
  prologue,  // It saves lr.
};

Verdict probe(const CodeGraph& graph, CodeAddress start);

}  // namespace lathe::lift
