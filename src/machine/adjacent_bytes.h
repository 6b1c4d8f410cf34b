// Portable code reads an integer a byte at a time, as in `p[0] << 8 | p[1]`. This finds where one load would do.
#pragma once

#include <optional>

#include "machine/selector.h"

namespace lathe::machine {

// The bytes from `first` on. Unless they are reversed, the first is the least significant.
struct Bytes {
  Value first;
  u32 count;
  bool is_reversed;
};

// What an `or` or an `add` puts together, if the current instruction can load it all.
std::optional<Bytes> adjacent_bytes(const Selector& s, Value value);

}  // namespace lathe::machine
