// A shuffle's mask, and the patterns for which vector units have an instruction.
//
// Lanes are numbered through the first operand and then the second. An undefined lane fits any pattern. A mask that
// reads only one operand is compared as if both were that one.
#pragma once

#include <optional>

#include "support/span.h"

namespace lathe::machine {

class LaneMask {
 public:
  static constexpr u32 max_lanes = 16;

  // Each of these makes two vectors out of two.
  enum class Pairing : u8 {
    zip,        // a0 b0 a1 b1, and a2 b2 a3 b3
    unzip,      // a0 a2 b0 b2, and a1 a3 b1 b3
    transpose,  // a0 b0 a2 b2, and a1 b1 a3 b3
  };

  // For a shuffle whose operands have as many lanes as its result. A negative index is an undefined lane.
  LaneMask(Span<const i32> indices, u32 lane_bytes);

  u32 size() const { return size_; }
  u32 lane_bytes() const { return lane_bytes_; }
  i32 operator[](u32 lane) const { return indices_[lane]; }
  bool reads(u32 operand) const;

  LaneMask with_operands_exchanged() const;
  LaneMask with_operands_alike() const;  // Reads the first for the second.
  // The same shuffle on lanes twice as wide, if neighbours move together.
  std::optional<LaneMask> widened() const;

  // Whether each lane is `source(lane)`.
  template <typename Source>
  bool is(Source source) const {
    const u32 range = reads(1) ? size_ * 2 : size_;
    for (u32 lane = 0; lane < size_; ++lane)
      if (indices_[lane] >= 0 && static_cast<u32>(indices_[lane]) != source(lane) % range) return false;
    return true;
  }
  bool is_identity() const;
  bool is_result_of(Pairing pairing, u32 which) const;
  std::optional<u32> repeated_lane() const;   // The one that all are copies of.
  std::optional<u32> run_start() const;       // The first of consecutive lanes.
  std::optional<u32> reversed_group() const;  // How many lanes there are in each group that is turned around.
  std::optional<u32> replaced_lane() const;   // The only one that is not the first operand's own.

 private:
  u32 first_defined() const;  // The size if there is none.

  i8 indices_[max_lanes] = {};
  u32 size_;
  u32 lane_bytes_;
};

}  // namespace lathe::machine
