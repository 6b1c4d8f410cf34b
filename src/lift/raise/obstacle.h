// Why a function stays exact.
#pragma once

#include <string_view>

#include "lift/image/image.h"

namespace lathe::lift::raise {

struct Obstacle {
  explicit operator bool() const { return !reason.empty(); }
  // The first one found is the one reported.
  void note(std::string_view why, Address where) {
    if (!*this) *this = {why, where};
  }

  std::string_view reason;
  Address address = 0;
};

// docs/lifting.md explains each.
namespace reason {
inline constexpr std::string_view landing_pad = "it catches or cleans up after exceptions";
inline constexpr std::string_view reads_register = "it reads a register that holds no argument";
inline constexpr std::string_view changes_register = "it does not restore a callee-saved register";
inline constexpr std::string_view unbalanced_stack = "it leaves with the stack pointer moved";
inline constexpr std::string_view switches_stacks = "it works on another's stack";
inline constexpr std::string_view returns_elsewhere = "it does not return to its caller";
inline constexpr std::string_view unknown_target = "it jumps to code that was not found";
inline constexpr std::string_view reads_flags = "it reads the flags that an unknown callee leaves";
inline constexpr std::string_view wraps_setjmp = "it jumps to a function that returns twice";
inline constexpr std::string_view unbounded_arguments = "the size of its stack arguments is unknown or huge";
inline constexpr std::string_view unresolved_address = "it forms an address that has no symbolic form";
}  // namespace reason

}  // namespace lathe::lift::raise
