// Addresses in messages, names and listings, for `append` and `concat`.
#pragma once

#include <string>

#include "support/basics.h"

namespace lathe::lift {

// Without a `0x`.
struct Hexadecimal {
  u32 value;
  u32 least_digits = 1;
};

inline std::string to_string(Hexadecimal number) {
  std::string digits;
  for (; number.value != 0 || digits.size() < number.least_digits; number.value >>= 4)
    digits.insert(digits.begin(), "0123456789abcdef"[number.value & 15]);
  return digits;
}

}  // namespace lathe::lift
