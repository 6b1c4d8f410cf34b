// What the JIT needs from the target that it runs on: the meaning of its relocations, and two scraps of code.
#pragma once

#include <cstring>
#include <string_view>

#include "support/span.h"

namespace lathe::machine {

// What a relocation's field leads to.
enum class Route : u8 {
  symbol,
  call,         // The symbol, or if that is out of reach a stub that jumps to it.
  cell,         // A word that holds the symbol's address.
  thread_cell,  // A ThreadCell for the symbol.
};

struct RelocationRule {
  u32 type;
  Route route;
  // `address` is where the route leads, plus the addend. False, with nothing written, if the field cannot hold that.
  bool (*apply)(u8* field, u64 address);
};

// A thread-local variable, as the JIT knows it. More fields follow.
struct ThreadVariable {
  void* (*locate)(const ThreadVariable* self);  // Gives the calling thread's copy.
};

// The argument of `__tls_get_addr`, or a TLS descriptor.
struct ThreadCell {
  void (*descriptor_function)();
  const ThreadVariable* variable;
};

struct Loader {
  // The most that each of the two writers below may fill.
  static constexpr u32 stub_size = 16;

  std::string_view triple;
  std::string_view features;  // Applied last, to every function.
  Span<const RelocationRule> relocations;
  // Code that jumps to the address in `cell`.
  bool (*write_jump)(u8* code, u64 cell);
  // Code that loads a call's fourth argument from `cell`, and runs on after `stub_size` bytes.
  bool (*write_fourth_argument)(u8* code, u64 cell);
  void (*descriptor_function)() = nullptr;  // Null if the target's code calls `__tls_get_addr`.
};

inline u64 address_of(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

// The rules that every target has, for a field of data.
template <typename Field>
bool apply_absolute(u8* field, u64 address) {
  const auto value = static_cast<Field>(address);
  if (static_cast<u64>(value) != address) return false;
  std::memcpy(field, &value, sizeof value);
  return true;
}
template <typename Field>
bool apply_relative(u8* field, u64 address) {
  return apply_absolute<Field>(field, address - address_of(field));
}

}  // namespace lathe::machine
