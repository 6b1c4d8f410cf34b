#include "machine/lane_mask.h"

namespace lathe::machine {

LaneMask::LaneMask(Span<const i32> indices, u32 lane_bytes) : size_(indices.size()), lane_bytes_(lane_bytes) {
  assert(size_ <= max_lanes);
  for (u32 lane = 0; lane < size_; ++lane) indices_[lane] = static_cast<i8>(indices[lane] < 0 ? -1 : indices[lane]);
}

bool LaneMask::reads(u32 operand) const {
  for (u32 lane = 0; lane < size_; ++lane)
    if (indices_[lane] >= 0 && indices_[lane] / size_ == operand) return true;
  return false;
}

LaneMask LaneMask::with_operands_exchanged() const {
  LaneMask result = *this;
  for (i8& index : Span(result.indices_, size_))
    if (index >= 0) index = static_cast<i8>(index ^ size_);
  return result;
}

LaneMask LaneMask::with_operands_alike() const {
  LaneMask result = *this;
  for (i8& index : Span(result.indices_, size_))
    if (index >= 0) index = static_cast<i8>(index % size_);
  return result;
}

std::optional<LaneMask> LaneMask::widened() const {
  if (size_ == 1) return std::nullopt;
  i32 pairs[max_lanes / 2];
  for (u32 pair = 0; pair < size_ / 2; ++pair) {
    const i32 low = indices_[pair * 2];
    const i32 high = indices_[pair * 2 + 1];
    if (low % 2 == 1 || high % 2 == 0 || (low >= 0 && high >= 0 && high != low + 1)) return std::nullopt;
    pairs[pair] = (low < 0 ? high : low) >> 1;
  }
  return LaneMask({pairs, size_ / 2}, lane_bytes_ * 2);
}

u32 LaneMask::first_defined() const {
  u32 lane = 0;
  while (lane < size_ && indices_[lane] < 0) ++lane;
  return lane;
}

bool LaneMask::is_identity() const {
  return is([](u32 lane) { return lane; });
}

bool LaneMask::is_result_of(Pairing pairing, u32 which) const {
  return is([&](u32 lane) {
    if (pairing == Pairing::unzip) return lane * 2 + which;
    return lane % 2 * size_ + (pairing == Pairing::zip ? lane / 2 + which * size_ / 2 : (lane & ~1U) + which);
  });
}

std::optional<u32> LaneMask::repeated_lane() const {
  const u32 first = first_defined();
  const u32 source = first == size_ ? 0 : indices_[first];
  return is([&](u32) { return source; }) ? std::optional(source) : std::nullopt;
}

std::optional<u32> LaneMask::run_start() const {
  for (u32 start = 1; start < size_; ++start)
    if (is([&](u32 lane) { return start + lane; })) return start;
  return std::nullopt;
}

std::optional<u32> LaneMask::reversed_group() const {
  for (u32 group = 2; group <= size_; group *= 2)
    if (is([&](u32 lane) { return lane ^ (group - 1); })) return group;
  return std::nullopt;
}

std::optional<u32> LaneMask::replaced_lane() const {
  std::optional<u32> replaced;
  for (u32 lane = 0; lane < size_; ++lane) {
    if (indices_[lane] < 0 || static_cast<u32>(indices_[lane]) == lane) continue;
    if (replaced) return std::nullopt;
    replaced = lane;
  }
  return replaced;
}

}  // namespace lathe::machine
