// What type-based alias analysis knows about a load or a store, in the few bits that an Access has to spare.
//
// LLVM's tags name an outermost type and an offset. Two tags can alias only if their paths end alike, so a class keeps
// just the end: the family of the scalar type, and the innermost struct and offset that hold it. Both are hashed, so
// that workers need no shared table, and a collision only loses precision.
#pragma once

#include "support/basics.h"

namespace lathe::ir {

struct AliasClass {
  static constexpr u32 family_bits = 4;
  static constexpr u32 field_bits = 8;

  u16 family : family_bits = 0;  // 0 aliases everything.
  u16 is_cxx : 1 = 0;            // C and C++ name their types differently, so one says nothing about the other.
  u16 field : field_bits = 0;    // 0 if the scalar is not known to be a member of a struct.
  u16 unused : 3 = 0;
};

// False only if the types rule it out.
constexpr bool may_alias(AliasClass a, AliasClass b) {
  if (a.family == 0 || b.family == 0 || a.is_cxx != b.is_cxx) return true;
  return a.family == b.family && (a.field == b.field || a.field == 0 || b.field == 0);
}

}  // namespace lathe::ir
