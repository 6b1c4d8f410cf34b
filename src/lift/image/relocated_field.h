// The bits that a relocation of an object rewrites. See "ELF for the Arm Architecture", "Relocation".
#pragma once

#include <optional>

#include "lift/image/image.h"

namespace lathe::lift {

class RelocatedField {
 public:
  enum Shape : u8 { word, prel31, a32_branch, a32_move, thumb_branch, thumb_near, thumb_short, thumb_tiny, thumb_move };

  // None if the type is not known.
  static std::optional<Shape> shape_of(RelocationType type);
  static u32 size_of(Shape shape) { return shape == thumb_short || shape == thumb_tiny ? 2 : 4; }
  static bool is_thumb(Shape shape) { return shape >= thumb_branch; }
  static bool is_branch(Shape shape) { return shape == a32_branch || (is_thumb(shape) && shape != thumb_move); }

  // It keeps the bytes, of which there must be enough.
  RelocatedField(Shape shape, Span<u8> bytes);

  i32 addend() const;
  // Gives false if a branch does not reach.
  bool set(u32 value);
  // Makes a call `bl` or `blx`, as its target's mode requires. Gives whether it is now `blx`.
  bool aim_call(bool is_target_thumb);

 private:
  void store(u32 mask, u32 bits);
  bool is_a32_blx() const { return shape_ == a32_branch && bits_ >> 28 == 15; }

  Shape shape_;
  Span<u8> bytes_;
  u32 bits_;  // Of a wide Thumb instruction, the first halfword is the high one.
};

}  // namespace lathe::lift
