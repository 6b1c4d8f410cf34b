// What each of LLVM's intrinsics means to Lathe. A declaration is looked up and checked once, not at each call.
#pragma once

#include "ir/op.h"
#include "read/source_types.h"

namespace lathe::read {

enum class LaneIntrinsic : u8 { step, active_mask, first_active, last_active, reverse, extract, insert };

struct Intrinsic {
  // How a call is translated. Those that take `op` or `payload` say so.
  enum class Form : u8 {
    none,       // Not an intrinsic.
    unknown,    // Refused when called.
    ill_typed,  // An error when called.
    dropped,    // Any result is undefined.
    debug,      // llvm.dbg.*
    identity,   // Gives its first argument.
    constant,   // Gives `payload`.
    plain,      // `op` on the leading arguments, with `payload`.
    immediate,  // `op`, whose payload is the last argument.
    cast,       // `payload` is the CastKind.
    target,     // `op` is intrinsic or pure_intrinsic.
    count_zeros,
    funnel_shift,
    overflow,   // `op` gives the flag, and the Op in `payload` the value.
    three_way,  // `payload` is the Predicate for "less".
    number_extreme,
    canonicalize,
    strict_compare,  // `payload` is the flags.
    reduce,          // `payload` is the Op that combines lanes.
    lanes,           // `payload` is a LaneIntrinsic.
    block_memory,    // `payload` says whether it must be inline.
    masked_memory,
    prefetch,
    lifetime,
    sanitizer_trap,
    type_id,
    expect,
    assume,
    object_size,
    is_constant,
    pointer_mask,
    load_relative,
    clear_cache,
  };

  Form form = Form::none;
  ir::Op op = ir::Op::undef;
  bool is_strict = false;  // One of llvm.experimental.constrained.*
  u32 payload = 0;
  const FunctionType* type = nullptr;  // As declared.
};

// `name` starts with "llvm.", and `attributes` are the declaration's flags. The result points at `type`.
Intrinsic find_intrinsic(const ir::TypeTable& table, std::string_view name, const FunctionType& type, u32 attributes);

}  // namespace lathe::read
