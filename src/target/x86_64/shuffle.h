// Shuffles within 128 bits: of two XMM registers, or of both halves of two YMM registers alike.
#pragma once

#include <array>
#include <optional>

#include "target/x86_64/vector_select.h"

namespace lathe::x86_64 {

// What a mask holds for a byte that may be anything, and for one that must be zero.
inline constexpr i8 unset = -1;
inline constexpr i8 cleared = -2;

// Where each of a result's `Size` bytes comes from: the first operand's bytes are numbered from 0, and the second's
// from `Size`. Bytes, unlike lanes, let a shuffle of any type use the instructions meant for any other.
template <u32 Size>
struct ByteMask {
  using Lanes = std::array<i8, Size>;

  // `source(lane)` gives a lane's number, `unset` or `cleared`.
  template <typename Source>
  static ByteMask of(u32 lane_size, Source source) {
    ByteMask mask;
    for (u32 at = 0; at < Size; ++at) {
      const i32 lane = source(at / lane_size);
      mask.bytes[at] = lane < 0 ? lane : lane * lane_size + at % lane_size;
    }
    return mask;
  }
  // Replaces each byte that has a source with `change(source)`.
  template <typename Change>
  ByteMask map(Change change) const {
    return of(1, [&](u32 at) -> i32 { return bytes[at] < 0 ? bytes[at] : change(bytes[at]); });
  }

  // Whether the shuffle that `source` describes, as for `of`, would do for this one.
  template <typename Source>
  bool allows(u32 lane_size, Source source) const {
    for (u32 at = 0; at < Size; ++at) {
      if (bytes[at] == unset) continue;
      const i32 lane = source(at / lane_size);
      if (bytes[at] != (lane < 0 ? lane : static_cast<i32>(lane * lane_size + at % lane_size))) return false;
    }
    return true;
  }
  // The same shuffle as one of wider lanes, if it moves them whole.
  std::optional<Lanes> as_lanes(u32 lane_size) const {
    Lanes lanes;
    lanes.fill(unset);
    for (u32 at = 0; at < Size; ++at)
      if (bytes[at] != unset) lanes[at / lane_size] = bytes[at] < 0 ? cleared : bytes[at] / lane_size;
    return allows(lane_size, [&](u32 lane) { return lanes[lane]; }) ? std::optional(lanes) : std::nullopt;
  }

  bool reads(u32 operand) const {
    for (const i8 byte : bytes)
      if (byte >= 0 && byte / Size == operand) return true;
    return false;
  }
  bool has_zeros() const {
    for (const i8 byte : bytes)
      if (byte == cleared) return true;
    return false;
  }
  // Whether no byte changes its position.
  bool is_blend() const {
    for (u32 at = 0; at < Size; ++at)
      if (bytes[at] >= 0 && bytes[at] % Size != at) return false;
    return true;
  }
  ByteMask commuted() const {
    return map([](i32 byte) { return byte ^ Size; });
  }
  // What one operand gives, as a shuffle of it alone. The other's bytes become `rest`.
  ByteMask only(u32 operand, i8 rest) const {
    return map([&](i32 byte) -> i32 { return byte / Size == operand ? byte % Size : rest; });
  }
  // The blend that puts together the two results of `only`.
  ByteMask merging() const {
    return of(1, [&](u32 at) -> i32 { return bytes[at] < 0 ? bytes[at] : bytes[at] / Size * Size + at; });
  }

  Lanes bytes;
};

class Shuffler {
 public:
  using Mask = ByteMask<16>;

  // With `is_wide` and no AVX2, masks must move whole dwords and ask for no zeros.
  Shuffler(Selector& selector, bool is_float, bool is_wide = false)
      : s(selector), is_float_(is_float || (is_wide && !selector.has(Feature::avx2))), is_wide_(is_wide) {}

  // An operand that the mask does not read may be none.
  VReg shuffle(const Mask& mask, VReg a, VReg b);
  VReg unpack(u32 lane_size, bool high, VReg a, VReg b);

  // A vector of zeros that other code has too, if there is one. Sharing it saves registers in loops.
  Value zero_constant;

 private:
  template <typename... Arguments>
  VReg emit(VectorOpcode opcode, const Arguments&... arguments) {
    return s.compute(vector_class(is_wide_), opcode.pick(is_wide_), arguments...);
  }
  // `byte(at)` gives each of the 16 bytes.
  template <typename Byte>
  VReg with_constant(VectorOpcode opcode, VReg a, Byte byte);
  VReg zeros() { return zero_constant ? s.vreg(zero_constant) : s.recipe(vector_class(is_wide_), V_SET0); }
  bool has_integer_forms() const { return !is_wide_ || s.has(Feature::avx2); }

  // Those named try_ give none, and emit nothing, for a mask that they do not suit.
  VReg permute(const Mask& mask, VReg a);
  VReg permute_dwords(const Mask::Lanes& dwords, VReg a);
  VReg permute_words(const Mask::Lanes& words, VReg a);
  VReg try_within_halves(const Mask::Lanes& words, VReg a);
  VReg try_words_then_dwords(const Mask::Lanes& words, VReg a);
  VReg try_dwords_then_words(const Mask::Lanes& words, VReg a);
  VReg permute_bytes(const Mask& mask, VReg a);
  VReg look_up_bytes(const Mask& mask, VReg a);
  VReg try_shift(const Mask& mask, VReg a);
  VReg try_pack(const Mask& mask, VReg a, VReg b);
  VReg permute_with_zeros(const Mask& mask, VReg a);
  VReg clear_zeros(const Mask& mask, VReg a);

  VReg combine(const Mask& mask, VReg a, VReg b);
  VReg try_blend(const Mask& mask, VReg a, VReg b);
  VReg try_one_instruction(const Mask& mask, VReg a, VReg b);
  VReg combine_dwords(const Mask& mask, VReg a, VReg b);
  VReg try_unpack_then_permute(const Mask& mask, VReg a, VReg b);
  VReg try_permute_then_unpack(const Mask& mask, VReg a, VReg b);

  Selector& s;
  const bool is_float_;
  const bool is_wide_;
};

// The immediate of PSHUFD and its relatives, for four lanes. Each gives its number modulo 4.
u32 shuffle_control(const i8* lanes);
// The immediate of a blend: a bit for each of `count` lanes that comes from the second operand.
u32 blend_control(const i8* lanes, u32 count);

}  // namespace lathe::x86_64
