// What a calling convention needs to know about a function or a call.
#pragma once

#include "ir/type.h"
#include "support/span.h"

namespace lathe::ir {

// The numbers are LLVM's; a target refuses those that it does not have.
enum class CallingConvention : u16 {
  c = 0,
  fast = 8,
  cold = 9,
  preserve_most = 14,
  preserve_all = 15,
  tail = 18,
  preserve_none = 21,
  aapcs = 67,
  aapcs_vfp = 68,
  sysv64 = 78,
  win64 = 79,
};

// A parameter, an argument or a result. The legaliser splits one of a type that the target lacks into parts, which
// remember where they came from, because conventions look at that.
struct Param {
  enum Attribute : u16 {
    zero_extend = 1 << 0,
    sign_extend = 1 << 1,
    by_value = 1 << 2,
    struct_return = 1 << 3,
    in_register = 1 << 4,
    nest = 1 << 5,
    returned = 1 << 6,
    no_alias = 1 << 7,
    variadic = 1 << 8,     // An argument that matches the `...`.
    no_capture = 1 << 9,   // No copy of the pointer outlives the call, not even as its result.
    read_only = 1 << 10,   // Nothing is written through the pointer.
    write_only = 1 << 11,  // Nothing is read through it.
    non_null = 1 << 12,
  };

  Type type;
  u16 attributes = 0;
  u8 align_log2 = 0;       // With by_value, the copy's alignment. Otherwise any `alignstack`.
  u8 dereferenceable = 0;  // At least so many bytes can be read without a trap.
  u64 size = 0;            // With by_value or struct_return, the size of what is pointed to.
  // For a part: the scalar or vector that it is a piece of, and which piece, in memory order. Void for a whole value.
  Type original = {};
  u16 part = 0;
  u16 part_count = 1;
  // For a member of an aggregate: the outermost aggregate, and whether this is the last part of its last member.
  Type aggregate = {};
  bool ends_aggregate = false;

  bool has(u32 any_of) const { return attributes & any_of; }
};

struct Signature {
  Span<const Param> params;   // At a call, one for each argument, variadic ones too.
  Span<const Param> results;  // At most one until the legaliser has run.
  CallingConvention convention = CallingConvention::c;
  bool is_variadic = false;
};

}  // namespace lathe::ir
