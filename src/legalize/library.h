// Calls to the C library, libgcc and libatomic, and the temporaries that some of them need.
#pragma once

#include "legalize/term.h"

namespace lathe::legalize {

struct Routine {
  std::string_view name;  // A literal.
  ir::Type result = {};
  bool is_unsigned = false;   // Of its `int` arguments, which some conventions extend.
  bool may_tail_call = true;  // False if it may be given an address in the caller's frame.
  u32 attributes = ir::attribute::no_unwind;
};

Term call_routine(ir::Builder& build, const Routine& routine, Span<const ir::Value> arguments);
inline Term call_routine(ir::Builder& build, const Routine& routine, std::initializer_list<ir::Value> arguments) {
  return call_routine(build, routine, Span(arguments.begin(), arguments.size()));
}

// The name of the function that a call is to, if it may be taken for the C library's and replaced. Else empty.
std::string_view library_callee(const ir::Function& function, const ir::Inst& call);

// libgcc names a routine by the machine modes of its operands: si, di and ti for integers of 32, 64 and 128 bits, and
// sf, df, xf and tf for floats, the last also for ppc_fp128. The C library adds a suffix for each float.
using IntegerNames = std::array<std::string_view, 3>;
using FloatNames = std::array<std::string_view, 5>;
// clang-format off
#define LATHE_INTEGER_MODES(before, after) IntegerNames{before "si" after, before "di" after, before "ti" after}
#define LATHE_FLOAT_MODES(before, after) \
  FloatNames{before "sf" after, before "df" after, before "xf" after, before "tf" after, before "tf" after}
#define LATHE_C_SUFFIXES(name) FloatNames{name "f", name, name "l", name "f128", name "l"}
// clang-format on
u32 integer_mode(ir::Type type);
u32 float_mode(ir::Type type);

// A new stack slot.
class Temporary {
 public:
  Temporary(ir::Builder& build, ir::Type type);
  // One that holds `initial`.
  explicit Temporary(Term initial);

  ir::Value address() const { return address_; }
  void store(ir::Value value) const { build_.store(value, address_, access_); }
  Term load() const { return load_as(type_); }
  Term load_as(ir::Type type) const { return {build_, build_.load(type, address_, access_)}; }

 private:
  ir::Builder& build_;
  ir::Type type_;
  ir::Access access_;
  ir::Value address_;
};

}  // namespace lathe::legalize
