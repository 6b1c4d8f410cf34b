// Follows, along one path, just enough of what the registers hold to tell where a computed branch goes.
//
// It knows addresses (from the pc, a literal or `movw`), an unknown index that has been scaled and added to one, and an
// entry loaded from such a table. Every compiler's way to spell a switch comes down to these. Small constants are not
// tracked, so that an index that is 0 on the first trip of a loop still looks like an index.
#pragma once

#include <optional>
#include <unordered_map>

#include "lift/image/image.h"
#include "target/arm/decoder.h"
#include "target/arm/registers.h"

namespace lathe::lift {

struct Tracked {
  enum Kind : u8 {
    constant,  // base
    indexed,   // base + scale * index
    entry,     // base + scale * load(table + stride * index)
    popped,    // By a 16-bit `pop` of this register alone, which is how ARMv4T returns.
  };

  bool is_plain_index() const { return kind == indexed && base == 0 && scale == 1; }

  Kind kind = indexed;
  bool is_from_pc = false;      // So it is an address even in code that can be moved.
  bool sets_thumb_bit = false;  // Last of all.
  bool is_signed = false;       // Of the load, as is the size.
  u8 size = 0;
  machine::Reg index = machine::no_reg;  // Where the index is, just before `reader`.
  Address reader = 0;
  u32 count = 0;  // The index is less than this, unless it is zero.
  u32 base = 0;
  u32 scale = 1;
  u32 stride = 0;
  Address table = 0;
};

// The constants that have been seen in stack slots, by function and offset.
using Spills = std::unordered_map<u64, Tracked>;

class Tracker {
 public:
  // What it says holds on the path that it is shown.
  explicit Tracker(const Image& image) : image_(&image) {}
  // What it says is only likely: conditional instructions run, and stack slots and variables keep their values.
  Tracker(const Image& image, Spills& spills, u32 function) : image_(&image), spills_(&spills), function_(function) {}

  // For an instruction that does not write the pc, or a call.
  void step(const arm::Decoded& inst);
  // Tells it which way a condition went.
  void assume(arm::Condition condition);

  // What an instruction would write to its first operand, or a branch to the pc.
  std::optional<Tracked> result_of(const arm::Decoded& inst) const;
  // The bytes that it loads, if they are at a fixed distance from the pc.
  std::optional<Range> literal_of(const arm::Decoded& inst) const;
  std::optional<u32> constant_in(machine::Reg reg) const;
  const Tracked* held_in(machine::Reg reg) const { return known_ >> reg & 1 ? &registers_[reg] : nullptr; }
  Tracked read(const arm::Decoded& inst, machine::Reg reg) const;

  // Whether the function has something on the stack.
  bool has_frame() const { return depth_ != 0; }
  void assume_frame() { depth_ = unknown_depth; }

 private:
  static constexpr i32 unknown_depth = 1 << 30;

  std::optional<Tracked> load(const arm::Decoded& inst, std::optional<Tracked> address) const;
  std::optional<Tracked> read_shifted(const arm::Decoded& inst, machine::Reg reg, u32 shift) const;
  u64 slot(i32 offset) const { return u64{function_} << 32 | static_cast<u32>(offset - depth_); }
  void note_store(const arm::Decoded& inst);
  void move_sp(const arm::Decoded& inst);

  const Image* image_;
  Spills* spills_ = nullptr;
  u32 function_ = 0;
  i32 depth_ = 0;
  u32 known_ = 0;
  machine::Reg compared_ = machine::no_reg;  // The flags are of this register and `limit_`.
  u32 limit_ = 0;
  Tracked registers_[arm::pc];
};

// The registers of a `push`, a `pop`, or their like on the stack pointer; otherwise none.
u32 pushed_registers(const arm::Decoded& inst);
u32 popped_registers(const arm::Decoded& inst);

}  // namespace lathe::lift
