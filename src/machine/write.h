// Turns a finished function into a fragment of bytes or of assembly text.
#pragma once

#include "emit/fragment.h"
#include "machine/function.h"

namespace lathe::machine {

// Where a function's instructions ended up, for debug information. It lives in the function's arena.
struct CodeMap {
  // One for each change of location, if the function has any. The first is at position 0.
  Span<const emit::Row> rows;
  Span<const emit::Position> block_starts;  // By BlockId, for the blocks in Function::order.
};

// Fills `fragment`, with its contents in `output`.
CodeMap write_function(const Function& function, const emit::Format& format, Arena& output, emit::Fragment& fragment);

}  // namespace lathe::machine
