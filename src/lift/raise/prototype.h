// Where a function's arguments and results travel, and the IR signature that puts them just there.
#pragma once

#include <vector>

#include "lift/exact/register_file.h"

namespace lathe::lift::raise {

inline constexpr RegSet core_arguments = RegSet::range(arm::r0, arm::r3);
inline constexpr RegSet float_arguments = RegSet::range(arm::s0, arm::s15);
inline constexpr RegSet argument_registers = core_arguments | float_arguments;
inline constexpr RegSet core_results = RegSet::range(arm::r0, arm::r1);
inline constexpr RegSet float_results = RegSet::range(arm::s0, arm::s7);
inline constexpr RegSet call_clobbers = arm::caller_saved_registers | all_flags;
inline constexpr ir::Type pointer_type = ir::Type::pointer(32);

inline bool intersect(RegSet a, RegSet b) { return !(a & b).empty(); }

struct Place {
  bool is_on_stack() const { return reg == machine::no_reg; }
  RegSet units() const { return is_on_stack() ? RegSet() : RegSet::of(reg, unit_count(type)); }

  ir::Type type;
  Reg reg = machine::no_reg;  // The first, if it takes two.
  u32 offset = 0;             // From the sp, if it has no register.

  friend bool operator==(const Place&, const Place&) = default;
};

// A set of registers, and which of the VFP units in it hold a float and not half of a double.
struct Registers {
  RegSet all;
  RegSet singles;
};

struct Prototype {
  // Gives the next argument its place by the AAPCS. Floats go in core registers unless `has_hard_float`.
  void add(ir::Type type, bool has_hard_float = false);
  // Adds words and floats until these registers and so much of the stack have arguments. Any register that the AAPCS
  // does not use for one comes last, which suits only a function whose callers are all known.
  void cover(Registers registers, u32 words);
  void set_results(Registers registers);

  RegSet reads() const;
  RegSet gives() const;
  RegSet singles() const;  // Among both.
  u32 stack_words() const;
  ir::Signature signature(Arena& arena) const;

  std::vector<Place> params;
  std::vector<Place> results;
  u32 fixed_count = ~0U;  // Of the params, if the rest match a `...`.

  bool is_variadic() const { return fixed_count != ~0U; }
};

}  // namespace lathe::lift::raise
