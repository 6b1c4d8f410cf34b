// The abstract ARM processor on which instructions are given their meaning.
//
// semantics.h turns one instruction into generic IR and calls on this interface for all that is state or control. An
// implementation decides where registers live, how memory is reached and what a jump is. Addresses are i32.
#pragma once

#include <string_view>

#include "ir/builder.h"
#include "target/arm/registers.h"

namespace lathe::lift {

using machine::Reg;
using machine::RegSet;

// The flags are numbered in the gap between the core registers and VFP's, so one RegSet covers all of the state.
// Compiled code passes only the first four from one function to another: the rest may start as zero in each.
// clang-format off
enum : Reg {
  flag_n = 16, flag_z, flag_c, flag_v,  // i1
  flag_q,                               // i1: saturation has occurred.
  flags_ge,                             // i32: each of the four GE bits fills a byte.
  float_n, float_z, float_c, float_v,   // i1: the FPSCR's flags, which `vcmp` sets.
};
// clang-format on

inline constexpr RegSet condition_flags = RegSet::range(flag_n, flag_v);
inline constexpr RegSet all_flags = RegSet::range(flag_n, float_v);
inline constexpr RegSet all_registers = RegSet::range(arm::r0, arm::lr) | all_flags | arm::float_registers;

// Of a core register or a flag.
constexpr ir::Type register_type(Reg reg) { return reg < flag_n || reg == flags_ge ? ir::types::i32 : ir::types::i1; }
// How many units of a RegSet a value fills.
constexpr u32 unit_count(ir::Type type) { return (type.bits() + 31) / 32; }

enum class Trap : u8 { undefined, breakpoint, unknown };

class Processor {
 public:
  using Value = ir::Value;

  // The builder should be in `optimize` mode, so that a direct target or a literal's address arrives as a constant.
  explicit Processor(ir::Builder& builder) : build(builder) {}

  // ---- Registers, never the pc. An instruction never reads one that it has written.
  //
  // A core register or a flag has its `register_type`. From s0 on, `reg` is the first of one, two or four aligned
  // units, and the type is any of that size: i32, f32, i64, f64 or a vector. It need not be the type, or the size, that
  // was written.
  //
  // Where only one write can reach a read, give back the very value that was written, not a phi or a placeholder:
  // `lift_condition` looks at how the flags were made.
  virtual Value read(Reg reg, ir::Type type) = 0;
  virtual void write(Reg reg, Value value) = 0;
  // The same as `read`, for a value that matters only as a part of what is then written to that same register.
  virtual Value read_to_merge(Reg reg, ir::Type type) { return read(reg, type); }
  // An address that the code formed from the pc: what it reads as, a literal's place, a target or a return address.
  virtual Value code_address(u32 address) { return build.constant(ir::types::i32, address); }

  // The FPSCR without its four flags. Arithmetic is plain IR, so the rounding mode counts only if the host is given it.
  virtual Value read_float_control() = 0;
  virtual void write_float_control(Value bits) = 0;

  // ---- Memory, which is little-endian. Any address may be unaligned. The type is an integer, a float or a vector.
  virtual Value load(ir::Type type, Value address) = 0;
  virtual void store(Value value, Value address) = 0;
  // Of i8, i16, i32 or i64. The store gives an i1: whether it took place.
  virtual Value load_exclusive(ir::Type type, Value address) = 0;
  virtual Value store_exclusive(Value value, Value address) = 0;
  virtual void clear_exclusive() = 0;
  virtual void barrier() = 0;

  // ---- Control. At most one of these comes, and last. Bit 0 of a target is set if the code there is Thumb.
  // A return is a jump too.
  virtual void jump(Value target) = 0;
  // For `cbz` and `cbnz`. If the i1 is false, the next instruction follows.
  virtual void jump_if(Value condition, Value target) = 0;
  // For `tbb` and `tbh`, whose entry number `index` led to the target.
  virtual void jump_through_table([[maybe_unused]] Value index, Value target) { jump(target); }
  // The return address is in lr by now.
  virtual void call(Value target) = 0;
  // `svc #immediate`. Which registers it reads and writes is the system's affair, so they are not among its Effects.
  virtual void system_call(u32 immediate) = 0;
  virtual void trap(Trap reason) = 0;

  // ---- The system.
  virtual Value thread_pointer() = 0;  // i32
  // The CPSR without its flags, for `mrs`. In a user's program it is `user_mode`.
  virtual Value mode() { return named_call("arm.mrs.cpsr", ir::types::i32, {}); }
  static constexpr u32 user_mode = 0x10;
  // An instruction that only firmware can use, as a call of a function with a name such as `arm.wfi`. The name lives
  // for ever, and always comes with the same types. `result` may be void.
  virtual Value named_call(std::string_view name, ir::Type result, ir::Builder::Values arguments) = 0;

  ir::Builder& build;
  // IR's floating point differs from ARM's in two corners, and each costs a few instructions to put right.
  bool corrects_nans = true;  // A NaN that VFP makes is positive. A host that is itself an ARM needs no help with that.
  bool follows_neon = true;   // NEON flushes denormals to zero, and all its NaNs are the same.

 protected:
  ~Processor() = default;
};

}  // namespace lathe::lift
