// Selects a shuffle: finds broadcasts, and deals with what crosses between the halves of a YMM register.
//
// Few instructions do cross. A shuffle that does the same in both halves is left to shuffle.h; one that suits no
// crossing instruction is done a half at a time.

#include <algorithm>

#include "target/x86_64/shuffle.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;
using Narrow = ByteMask<16>;
using Wide = ByteMask<32>;

template <u32 Size>
ByteMask<Size> byte_mask(const Selector& s, const ir::Inst& inst, bool finds_zeros) {
  const Span<const i32> lanes = s.source.mask(inst);
  const bool is_zero[] = {finds_zeros && is_zero_vector(s, inst[0]), finds_zeros && is_zero_vector(s, inst[1])};
  return ByteMask<Size>::of(Size / lanes.size(), [&](u32 i) -> i32 {
    if (lanes[i] < 0) return unset;
    const u32 operand = lanes[i] / lanes.size();
    return s.op(inst[operand]) == Op::undef ? unset : is_zero[operand] ? cleared : lanes[i];
  });
}

// The load that gives a vector's first lane, if it can be folded.
Value load_of_first_lane(const Selector& s, Value vector) {
  if (s.op(vector) != Op::build_vector || !s.can_fold(vector)) return {};
  const Value first = s.source.operands(vector)[0];
  return s.can_sink(first) ? first : Value();
}

VReg try_broadcast(Selector& s, const ir::Inst& inst) {
  if (!std::ranges::all_of(s.source.mask(inst), [](i32 lane) { return lane <= 0; })) return {};
  const bool wide = is_wide(inst.type());
  const u32 size = inst.type().element_bits() / 8;
  constexpr VectorOpcode from_register[] = {LATHE_AVX(VPBROADCASTB, rr),
                                            LATHE_AVX(VPBROADCASTW, rr),
                                            LATHE_AVX(VBROADCASTSS, rr),
                                            {MOVDDUPrr, VBROADCASTSDYrr}};
  constexpr VectorOpcode from_memory[] = {LATHE_AVX(VPBROADCASTB, rm),
                                          LATHE_AVX(VPBROADCASTW, rm),
                                          LATHE_AVX(VBROADCASTSS, rm),
                                          {MOVDDUPrm, VBROADCASTSDYrm}};
  const Value load = load_of_first_lane(s, inst[0]);
  if (load && s.has(size < 4 ? Feature::avx2 : size == 4 || wide ? Feature::avx : Feature::sse3))
    return s.compute(inst.type(), from_memory[floor_log2(size)].pick(wide), address(s, s[load][0]));
  return s.has(Feature::avx2) ? s.compute(inst.type(), from_register[floor_log2(size)].pick(wide), inst[0]) : VReg();
}

// The shuffle that each half does of its own bytes, if both can do the same.
std::optional<Narrow> repeated_half(const Wide& mask) {
  Narrow both = Narrow::of(16, [](u32) { return unset; });
  for (i32 at = 0; at < 32; ++at) {
    const i32 byte = mask.bytes[at];
    if (byte == unset) continue;
    if (byte >= 0 && byte % 32 / 16 != at / 16) return std::nullopt;
    const i8 local = byte < 0 ? byte : byte / 32 * 16 + byte % 16;
    if (both.bytes[at % 16] != unset && both.bytes[at % 16] != local) return std::nullopt;
    both.bytes[at % 16] = local;
  }
  return both;
}

class WideShuffler {
 public:
  WideShuffler(Selector& selector, bool is_float) : s(selector), is_float_(is_float) {}

  VReg shuffle(const Wide& mask, VReg a, VReg b) {
    const bool has_avx2 = s.has(Feature::avx2);
    const auto dwords = mask.as_lanes(4);
    if (const auto half = repeated_half(mask); half && (has_avx2 || dwords))
      return Shuffler(s, is_float_, true).shuffle(*half, a, b);
    if (!mask.reads(0)) return shuffle(mask.commuted(), b, {});
    if (const auto halves = mask.as_lanes(16)) {
      auto control = [&](u32 half) { return (*halves)[half] < 0 ? 8 : (*halves)[half]; };
      return s.compute(vec256, VPERM2F128rri, a, mask.reads(1) ? b : a, control(0) | control(1) << 4);
    }
    if (!dwords || mask.has_zeros()) return has_avx2 && !mask.reads(1) ? permute_bytes(mask, a) : by_halves(mask, a, b);
    if (mask.is_blend()) return s.compute(vec256, VBLENDPSYrri, a, b, blend_control(dwords->data(), 8));
    if (!has_avx2) return by_halves(mask, a, b);
    if (!mask.reads(1)) return permute_dwords(mask, *dwords, a);
    const VReg from_a = shuffle(mask.only(0, unset), a, {});
    return shuffle(mask.merging(), from_a, shuffle(mask.only(1, unset), b, {}));
  }

 private:
  VReg permute_dwords(const Wide& mask, const Wide::Lanes& dwords, VReg a) {
    if (const auto qwords = mask.as_lanes(8))
      return s.compute(vec256, is_float_ ? VPERMPDYri : VPERMQYri, a, shuffle_control(qwords->data()));
    VectorBytes indices;
    indices.size = 32;
    for (u32 i = 0; i < 8; ++i) indices.bytes[i * 4] = dwords[i] & 7;
    return s.compute(vec256, is_float_ ? VPERMPSYrr : VPERMDYrr, vector_constant(s, indices), a);
  }

  // VPSHUFB reaches only its own half, so bytes that cross are looked up in a copy with the halves exchanged.
  VReg permute_bytes(const Wide& mask, VReg a) {
    VReg result;
    for (const bool crosses : {false, true}) {
      VectorBytes indices;
      indices.size = 32;
      for (i32 at = 0; at < 32; ++at) {
        const i32 byte = mask.bytes[at];
        indices.bytes[at] = byte >= 0 && (byte / 16 != at / 16) == crosses ? byte % 16 : 0x80;
      }
      if (indices.are_all(0x80)) continue;
      const VReg source = crosses ? s.compute(vec256, VPERMQYri, a, 0b01'00'11'10) : a;
      const VReg found = s.compute(vec256, VPSHUFBYrm, source, address(s, indices));
      result = result ? s.compute(vec256, VPORYrr, result, found) : found;
    }
    return result;
  }

  VReg by_halves(const Wide& mask, VReg a, VReg b) {
    // The four halves of the operands, in the order in which the mask numbers them.
    VReg quarters[4];
    for (const i8 byte : mask.bytes)
      if (byte >= 0 && !quarters[byte / 16]) quarters[byte / 16] = register_half(s, byte < 32 ? a : b, byte / 16 % 2);
    const VReg low = make_half(&mask.bytes[0], quarters);
    const bool are_alike = std::equal(&mask.bytes[0], &mask.bytes[16], &mask.bytes[16]);
    return join_halves(s, low, are_alike ? low : make_half(&mask.bytes[16], quarters));
  }

  VReg make_half(const i8* bytes, const VReg* quarters) {
    u32 used = 0;
    for (u32 at = 0; at < 16; ++at)
      if (bytes[at] >= 0) used |= 1 << bytes[at] / 16;
    Shuffler narrow(s, is_float_);
    auto from_two = [&](i32 first, i32 second) {
      const Narrow mask = Narrow::of(1, [&](u32 at) -> i32 {
        const i32 byte = bytes[at];
        return byte < 0 ? byte : byte / 16 == first ? byte % 16 : byte / 16 == second ? byte % 16 + 16 : unset;
      });
      return narrow.shuffle(mask, quarters[first], quarters[second]);
    };
    if (used == 0) return from_two(0, 1);
    if (std::popcount(used) <= 2) return from_two(std::countr_zero(used), floor_log2(used));
    const VReg from_a = from_two(0, 1);
    return narrow.shuffle(
        Narrow::of(1, [&](u32 at) -> i32 { return bytes[at] == unset ? unset
                                                  : bytes[at] < 32   ? at
                                                                     : at + 16; }),
        from_a, from_two(2, 3));
  }

  Selector& s;
  const bool is_float_;
};

VReg split_or_join(Selector& s, const ir::Inst& inst) {
  const u32 first = s.source.mask(inst)[0];
  const u32 count = s.type(inst[0]).lanes();
  if (!is_wide(inst.type())) return register_half(s, s.vreg(inst[first / count]), first % count != 0);
  auto half = [&](Value vector) { return s.op(vector) == Op::undef ? VReg() : s.vreg(vector); };
  const VReg low = half(inst[0]);
  return join_halves(s, low, half(inst[1]));
}

template <typename Mask, typename Method>
VReg run(Selector& s, const ir::Inst& inst, const Mask& mask, Method method) {
  const VReg a = mask.reads(0) ? s.vreg(inst[0]) : VReg();
  return method.shuffle(mask, a, mask.reads(1) ? s.vreg(inst[1]) : VReg());
}

}  // namespace

VReg select_shuffle(Selector& s, const ir::Inst& inst) {
  if (inst.type() != s.type(inst[0])) return split_or_join(s, inst);
  if (const VReg broadcast = try_broadcast(s, inst)) return broadcast;
  const bool is_float = inst.type().element().is_float();
  if (is_wide(inst.type()))
    return run(s, inst, byte_mask<32>(s, inst, s.has(Feature::avx2)), WideShuffler(s, is_float));
  Shuffler narrow(s, is_float);
  for (const Value operand : {inst[0], inst[1]})
    if (is_zero_vector(s, operand)) narrow.zero_constant = operand;
  return run(s, inst, byte_mask<16>(s, inst, true), narrow);
}

}  // namespace lathe::x86_64
