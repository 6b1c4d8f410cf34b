// Chooses instructions for a shuffle within 128 bits.
//
// The cheap patterns are tried first, and each kind of shuffle ends in a way that always works, by breaking it into
// simpler kinds: two operands into one and a blend, bytes into words, words into dwords and halves. SSSE3's PSHUFB
// cuts that short, at the price of a constant.

#include "target/x86_64/shuffle.h"

#include <algorithm>

namespace lathe::x86_64 {
namespace {

using Mask = Shuffler::Mask;
constexpr u32 identity_control = 0b11'10'01'00;

// Whether the mask interleaves one half of each operand. `second` is the number of the second's first lane.
bool is_unpack(const Mask& mask, u32 lane_size, bool high, u32 second) {
  return mask.allows(lane_size, [&](u32 lane) { return lane / 2 + (high ? 8 / lane_size : 0) + lane % 2 * second; });
}

Mask without_zeros(const Mask& mask) {
  return Mask::of(1, [&](u32 at) { return std::max(mask.bytes[at], unset); });
}

// Two places, each of which holds one value or is free.
struct TwoSlots {
  // Where the value is or can be put; -1 if there is no room.
  i32 claim(i8 value) {
    for (const i32 slot : {0, 1})
      if (values[slot] == value || values[slot] == unset) return values[slot] = value, slot;
    return -1;
  }

  i8 values[2] = {unset, unset};
};

}  // namespace

u32 shuffle_control(const i8* lanes) {
  u32 control = 0;
  for (u32 i = 0; i < 4; ++i) control |= (lanes[i] < 0 ? i : lanes[i] & 3) << i * 2;
  return control;
}

u32 blend_control(const i8* lanes, u32 count) {
  u32 control = 0;
  for (u32 i = 0; i < count; ++i) control |= (lanes[i] >= static_cast<i32>(count)) << i;
  return control;
}

template <typename Byte>
VReg Shuffler::with_constant(VectorOpcode opcode, VReg a, Byte byte) {
  VectorBytes constant;
  constant.size = is_wide_ ? 32 : 16;
  for (u32 at = 0; at < constant.size; ++at) constant.bytes[at] = byte(at % 16);
  return emit(opcode, a, address(s, constant));
}

VReg Shuffler::unpack(u32 lane_size, bool high, VReg a, VReg b) {
  constexpr VectorOpcode integers[][2] = {{LATHE_SSE(PUNPCKLBW, rr), LATHE_SSE(PUNPCKHBW, rr)},
                                          {LATHE_SSE(PUNPCKLWD, rr), LATHE_SSE(PUNPCKHWD, rr)},
                                          {LATHE_SSE(PUNPCKLDQ, rr), LATHE_SSE(PUNPCKHDQ, rr)},
                                          {LATHE_SSE(PUNPCKLQDQ, rr), LATHE_SSE(PUNPCKHQDQ, rr)}};
  constexpr VectorOpcode floats[][2] = {{LATHE_SSE(UNPCKLPS, rr), LATHE_SSE(UNPCKHPS, rr)},
                                        {LATHE_SSE(UNPCKLPD, rr), LATHE_SSE(UNPCKHPD, rr)}};
  return emit(is_float_ && lane_size >= 4 ? floats[lane_size / 8][high] : integers[floor_log2(lane_size)][high], a, b);
}

VReg Shuffler::shuffle(const Mask& mask, VReg a, VReg b) {
  if (a == b && mask.reads(1)) return shuffle(mask.map([](i32 byte) { return byte % 16; }), a, {});
  if (!mask.reads(0)) return mask.reads(1) ? shuffle(mask.commuted(), b, {}) : zeros();
  if (!mask.reads(1)) return mask.has_zeros() ? permute_with_zeros(mask, a) : permute(mask, a);
  return mask.has_zeros() ? clear_zeros(mask, combine(without_zeros(mask), a, b)) : combine(mask, a, b);
}

// One operand.

VReg Shuffler::permute(const Mask& mask, VReg a) {
  if (mask.is_blend()) return a;
  if (const auto dwords = mask.as_lanes(4)) return permute_dwords(*dwords, a);
  for (const u32 size : {2, 1})
    for (const bool high : {false, true})
      if (is_unpack(mask, size, high, 0)) return unpack(size, high, a, a);
  if (const VReg shifted = try_shift(mask, a)) return shifted;
  const auto words = mask.as_lanes(2);
  if (words)
    if (const VReg permuted = try_within_halves(*words, a)) return permuted;
  if (s.has(Feature::ssse3)) return look_up_bytes(mask, a);
  return words ? permute_words(*words, a) : permute_bytes(mask, a);
}

VReg Shuffler::permute_dwords(const Mask::Lanes& dwords, VReg a) {
  const u32 control = shuffle_control(dwords.data());
  if (control == identity_control) return a;
  if (!is_float_) return emit(LATHE_SSE(PSHUFD, ri), a, control);
  return s.has(Feature::avx) ? emit(LATHE_AVX(VPERMILPS, ri), a, control) : emit(LATHE_SSE(SHUFPS, rri), a, a, control);
}

VReg Shuffler::permute_words(const Mask::Lanes& words, VReg a) {
  if (const VReg permuted = try_words_then_dwords(words, a)) return permuted;
  if (const VReg permuted = try_dwords_then_words(words, a)) return permuted;
  // The words that stay in their half suit one of those ways, and so do those that cross.
  const Mask parted = Mask::of(
      2, [&](u32 i) { return words[i] < 0 || words[i] / 4 == static_cast<i32>(i / 4) ? words[i] : words[i] + 8; });
  const VReg staying = permute(parted.only(0, unset), a);
  return combine(parted.merging(), staying, permute(parted.only(1, unset), a));
}

VReg Shuffler::try_within_halves(const Mask::Lanes& words, VReg a) {
  for (i32 i = 0; i < 8; ++i)
    if (words[i] >= 0 && words[i] / 4 != i / 4) return {};
  if (const u32 low = shuffle_control(&words[0]); low != identity_control) a = emit(LATHE_SSE(PSHUFLW, ri), a, low);
  if (const u32 high = shuffle_control(&words[4]); high != identity_control) a = emit(LATHE_SSE(PSHUFHW, ri), a, high);
  return a;
}

// Pairs up words within their halves, and then moves the pairs.
VReg Shuffler::try_words_then_dwords(const Mask::Lanes& words, VReg a) {
  TwoSlots pairs[2];
  Mask::Lanes paired;
  Mask::Lanes dwords;
  paired.fill(unset);
  dwords.fill(unset);
  for (u32 i = 0; i < 4; ++i) {
    const i8 first = words[i * 2] < 0 ? words[i * 2 + 1] : words[i * 2];
    const i8 second = words[i * 2 + 1] < 0 ? first : words[i * 2 + 1];
    if (first < 0) continue;
    const i32 slot = first / 4 == second / 4 ? pairs[first / 4].claim(first * 8 + second) : -1;
    if (slot < 0) return {};
    dwords[i] = first / 4 * 2 + slot;
    paired[dwords[i] * 2] = first;
    paired[dwords[i] * 2 + 1] = second;
  }
  return permute_dwords(dwords, try_within_halves(paired, a));
}

// Brings each half the two dwords that it needs, and then sorts their words.
VReg Shuffler::try_dwords_then_words(const Mask::Lanes& words, VReg a) {
  TwoSlots needed[2];
  Mask::Lanes sorted = words;
  for (u32 i = 0; i < 8; ++i) {
    if (words[i] < 0) continue;
    const i32 slot = needed[i / 4].claim(words[i] / 2);
    if (slot < 0) return {};
    sorted[i] = i / 4 * 4 + slot * 2 + words[i] % 2;
  }
  const Mask::Lanes dwords = {needed[0].values[0], needed[0].values[1], needed[1].values[0], needed[1].values[1]};
  return try_within_halves(sorted, permute_dwords(dwords, a));
}

// Without PSHUFB, bytes move as words.
VReg Shuffler::permute_bytes(const Mask& mask, VReg a) {
  if (const VReg packed = try_pack(mask, a, a)) return packed;
  for (const bool high : {false, true}) {
    const Mask doubled = Mask::of(1, [&](u32 at) -> i32 {
      const i32 byte = mask.bytes[at];
      return byte < 0 ? unset : byte / 8 == high ? byte % 8 * 2 + at % 2 : cleared;
    });
    if (!doubled.has_zeros() && doubled.as_lanes(2)) return permute(doubled, unpack(1, high, a, a));
  }
  if (const Mask swapped = mask.map([](i32 byte) { return byte ^ 1; }); swapped.as_lanes(2)) {
    const VReg up = emit(LATHE_SSE(PSLLW, ri), a, 8);
    return permute(swapped, emit(LATHE_SSE(POR, rr), up, emit(LATHE_SSE(PSRLW, ri), a, 8)));
  }
  const Mask halves[] = {Mask::of(2, [&](u32 i) { return mask.bytes[i]; }),
                         Mask::of(2, [&](u32 i) { return mask.bytes[i + 8]; })};
  VReg widened[2];
  for (const u32 high : {0, 1})
    if (halves[0].reads(high) || halves[1].reads(high)) widened[high] = unpack(1, high, a, zeros());
  const VReg low = shuffle(halves[0], widened[0], widened[1]);
  return emit(LATHE_SSE(PACKUSWB, rr), low, shuffle(halves[1], widened[0], widened[1]));
}

VReg Shuffler::look_up_bytes(const Mask& mask, VReg a) {
  return with_constant(LATHE_SSE(PSHUFB, rm), a, [&](u32 at) { return mask.bytes[at] < 0 ? 0x80 : mask.bytes[at]; });
}

// A shift by whole bytes, of lanes or of the register.
VReg Shuffler::try_shift(const Mask& mask, VReg a) {
  constexpr VectorOpcode left[] = {LATHE_SSE(PSLLW, ri), LATHE_SSE(PSLLD, ri), LATHE_SSE(PSLLQ, ri),
                                   LATHE_SSE(PSLLDQ, ri)};
  constexpr VectorOpcode right[] = {LATHE_SSE(PSRLW, ri), LATHE_SSE(PSRLD, ri), LATHE_SSE(PSRLQ, ri),
                                    LATHE_SSE(PSRLDQ, ri)};
  const i32 first = std::ranges::find_if(mask.bytes, [](i8 byte) { return byte >= 0; }) - mask.bytes.begin();
  const i32 distance = mask.bytes[first] - first;
  for (u32 kind = 0; kind < 4; ++kind) {
    const i32 size = 2 << kind;
    const bool fits = mask.allows(1, [&](i32 at) {
      const i32 from = at % size + distance;
      return from >= 0 && from < size ? at + distance : cleared;
    });
    if (fits) return emit(distance < 0 ? left[kind] : right[kind], a, std::abs(distance) * (size == 16 ? 1 : 8));
  }
  return {};
}

// Every other byte or word: each is extended in place, so that a saturating pack leaves it as it is.
VReg Shuffler::try_pack(const Mask& mask, VReg a, VReg b) {
  for (const u32 size : {1, 2}) {
    for (const u32 odd : {0, 1}) {
      if (!mask.allows(size, [&](u32 lane) { return (lane * 2 + odd) % ((a == b ? 16 : 32) / size); })) continue;
      auto extend = [&](VReg vector) {
        if (size == 2) return emit(LATHE_SSE(PSRAD, ri), odd ? vector : emit(LATHE_SSE(PSLLD, ri), vector, 16), 16);
        if (odd) return emit(LATHE_SSE(PSRLW, ri), vector, 8);
        return with_constant(LATHE_SSE(PAND, rm), vector, [](u32 at) { return at % 2 ? 0 : 255; });
      };
      const VReg low = extend(a);
      return emit(size == 1 ? LATHE_SSE(PACKUSWB, rr) : LATHE_SSE(PACKSSDW, rr), low, a == b ? low : extend(b));
    }
  }
  return {};
}

VReg Shuffler::permute_with_zeros(const Mask& mask, VReg a) {
  if (mask.is_blend()) return clear_zeros(mask, a);
  if (const VReg shifted = try_shift(mask, a)) return shifted;
  for (const u32 size : {1, 2, 4, 8}) {
    for (const u32 high : {0, 1}) {
      for (const u32 side : {0, 1}) {
        if (mask.allows(size, [&](u32 lane) -> i32 { return lane % 2 == side ? lane / 2 + high * 8 / size : cleared; }))
          return side == 0 ? unpack(size, high, a, zeros()) : unpack(size, high, zeros(), a);
      }
    }
  }
  return s.has(Feature::ssse3) ? look_up_bytes(mask, a) : clear_zeros(mask, permute(without_zeros(mask), a));
}

VReg Shuffler::clear_zeros(const Mask& mask, VReg a) {
  if (!is_wide_ && mask.allows(8, [](u32 lane) { return lane ? cleared : 0; }))
    return s.compute(vec128, MOVZPQILo2PQIrr, a);
  return with_constant(is_float_ ? LATHE_SSE(ANDPS, rm) : LATHE_SSE(PAND, rm), a,
                       [&](u32 at) { return mask.bytes[at] == cleared ? 0 : 255; });
}

// Two operands, both read, and no zeros.

VReg Shuffler::combine(const Mask& mask, VReg a, VReg b) {
  if (const VReg blended = try_blend(mask, a, b)) return blended;
  if (const VReg made = try_one_instruction(mask, a, b)) return made;
  if (const VReg made = try_one_instruction(mask.commuted(), b, a)) return made;
  if (mask.as_lanes(4)) return combine_dwords(mask, a, b);
  if (const VReg packed = try_pack(mask, a, b)) return packed;
  if (!mask.is_blend()) {
    if (const VReg made = try_unpack_then_permute(mask, a, b)) return made;
    if (const VReg made = try_permute_then_unpack(mask, a, b)) return made;
    if (const VReg made = try_permute_then_unpack(mask.commuted(), b, a)) return made;
  }
  const VReg from_a = shuffle(mask.only(0, cleared), a, {});
  return emit(LATHE_SSE(POR, rr), from_a, shuffle(mask.only(1, cleared), b, {}));
}

VReg Shuffler::try_blend(const Mask& mask, VReg a, VReg b) {
  if (!s.has(Feature::sse4_1) || !mask.is_blend()) return {};
  if (const auto dwords = mask.as_lanes(4))
    return emit(LATHE_SSE(BLENDPS, rri), a, b, blend_control(dwords->data(), 4) * (is_wide_ ? 0x11 : 1));
  const auto words = mask.as_lanes(2);
  return words ? emit(LATHE_SSE(PBLENDW, rri), a, b, blend_control(words->data(), 8)) : VReg();
}

VReg Shuffler::try_one_instruction(const Mask& mask, VReg a, VReg b) {
  for (const u32 size : {8, 4, 2, 1})
    for (const bool high : {false, true})
      if (is_unpack(mask, size, high, 16 / size) && (size >= 4 || has_integer_forms())) return unpack(size, high, a, b);
  if (const auto lanes = mask.as_lanes(4)) {
    const Mask::Lanes& dwords = *lanes;
    auto is_from_b = [&](u32 i) { return dwords[i] >= 4 || dwords[i] < 0; };
    if (dwords[0] < 4 && dwords[1] < 4 && is_from_b(2) && is_from_b(3))
      return emit(LATHE_SSE(SHUFPS, rri), a, b, shuffle_control(dwords.data()));
    for (u32 at = 0; at < 4 && !is_wide_; ++at) {
      if (dwords[at] < 4 || !mask.allows(4, [&](u32 lane) -> i32 { return lane == at ? dwords[at] : lane; })) continue;
      if (s.has(Feature::sse4_1)) return s.compute(vec128, INSERTPSrri, a, b, (dwords[at] - 4) << 6 | at << 4);
      if (at == 0 && dwords[0] == 4) return s.compute(vec128, MOVSSrr, a, b);
    }
  }
  for (u32 distance = 1; distance < 16 && s.has(Feature::ssse3) && has_integer_forms(); ++distance)
    if (mask.allows(1, [&](u32 at) { return at + distance; })) return emit(LATHE_SSE(PALIGNR, rri), b, a, distance);
  return {};
}

// Any two SHUFPS will do.
VReg Shuffler::combine_dwords(const Mask& mask, VReg a, VReg b) {
  Mask::Lanes dwords = *mask.as_lanes(4);
  TwoSlots needed[2];
  Mask::Lanes sorted = dwords;
  for (u32 i = 0; i < 4; ++i) {
    if (dwords[i] < 0) continue;
    const u32 operand = dwords[i] / 4;
    const i32 slot = needed[operand].claim(dwords[i]);
    sorted[i] = operand * 2 + slot;
    if (slot >= 0) continue;
    if (operand == 1) return combine_dwords(mask.commuted(), b, a);

    // Three come from `a`. The odd one out first joins its neighbour.
    const u32 odd = std::ranges::find_if(dwords, [](i8 lane) { return lane >= 4; }) - dwords.begin();
    const i8 pair[] = {dwords[odd], unset, dwords[odd ^ 1], unset};
    const VReg joined = emit(LATHE_SSE(SHUFPS, rri), b, a, shuffle_control(pair));
    dwords[odd] = 0;
    dwords[odd ^ 1] = 2;
    return emit(LATHE_SSE(SHUFPS, rri), odd < 2 ? joined : a, odd < 2 ? a : joined, shuffle_control(dwords.data()));
  }
  const i8 gathered[] = {needed[0].values[0], needed[0].values[1], needed[1].values[0], needed[1].values[1]};
  return permute_dwords(sorted, emit(LATHE_SSE(SHUFPS, rri), a, b, shuffle_control(gathered)));
}

// If only the low halves are read, or only the high, one register can hold all that is needed.
VReg Shuffler::try_unpack_then_permute(const Mask& mask, VReg a, VReg b) {
  for (const bool high : {false, true}) {
    if (mask.map([&](i32 byte) { return byte % 16 / 8 == high ? byte : cleared; }).has_zeros()) continue;
    for (const i32 size : {1, 2, 4, 8}) {
      const Mask rest = mask.map([&](i32 byte) { return (byte % 8 / size * 2 + byte / 16) * size + byte % size; });
      if (rest.as_lanes(4) || size == 8) return permute(rest, unpack(size, high, a, b));
    }
  }
  return {};
}

// If the operands take turns, each is put in order by itself.
VReg Shuffler::try_permute_then_unpack(const Mask& mask, VReg a, VReg b) {
  for (const u32 size : {8, 4, 2, 1}) {
    if (!mask.merging().allows(size, [&](u32 lane) { return lane + lane % 2 * 16 / size; })) continue;
    auto ordered = [&](u32 operand, VReg vector) {
      const Mask low = Mask::of(
          1, [&](u32 at) { return at < 8 ? mask.bytes[(at / size * 2 + operand) * size + at % size] : unset; });
      return permute(low.only(operand, unset), vector);
    };
    const VReg first = ordered(0, a);
    return unpack(size, false, first, ordered(1, b));
  }
  return {};
}

}  // namespace lathe::x86_64
