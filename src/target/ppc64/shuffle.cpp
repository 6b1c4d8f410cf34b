// Selects shuffles.
//
// A shuffle of any lanes, in either byte order, is first restated as a permutation of the registers' bytes. That is
// compared with what each fixed instruction does, and vperm with a constant serves for the rest.

#include <algorithm>

#include "target/ppc64/vector_select.h"

namespace lathe::ppc64 {

using machine::Opcode;

namespace {

class Matcher {
 public:
  Matcher(Selector& selector, VReg a, VReg b, const Permutation& bytes) : s(selector), a_(a), b_(b), bytes_(bytes) {}

  // None if no one instruction does it with the operands in this order.
  VReg try_select() {
    if (is([](u32 at) { return at; })) return a_;
    if (const VReg result = try_splat()) return result;
    if (const VReg result = try_double_words()) return result;
    if (const VReg result = try_merge()) return result;
    if (const VReg result = try_pack()) return result;
    for (u32 distance = 1; distance < vector_size; ++distance)
      if (is([&](u32 at) { return at + distance; })) return s.compute(vr, VSLDOI, a_, b_, distance);
    return {};
  }

 private:
  template <typename Source>
  bool is(Source source) const {
    const u32 range = a_ == b_ ? vector_size : vector_size * 2;
    for (u32 at = 0; at < vector_size; ++at)
      if (bytes_[at] >= 0 && (bytes_[at] - source(at)) % range != 0) return false;
    return true;
  }

  VReg try_splat() {
    constexpr Opcode opcodes[] = {VSPLTB, VSPLTH, VSPLTW};
    const u32 first = *std::find_if(bytes_.begin(), bytes_.end(), [](i32 byte) { return byte >= 0; }) % vector_size;
    for (const u32 size : {4, 2, 1})
      if (is([&](u32 at) { return first - first % size + at % size; }))
        return s.compute(vr, opcodes[size / 2], a_, first / size);
    return {};
  }

  VReg try_double_words() {
    if (!s.has(Feature::vsx)) return {};
    for (u32 choice = 0; choice < 4; ++choice)
      if (is([&](u32 at) { return at < 8 ? at + choice / 2 * 8 : at + 8 + choice % 2 * 8; }))
        return s.compute(vr, XXPERMDI, a_, b_, choice);
    return {};
  }

  VReg try_merge() {
    constexpr Opcode halves[2][3] = {{VMRGHB, VMRGHH, VMRGHW}, {VMRGLB, VMRGLH, VMRGLW}};
    for (const u32 which : {0, 1}) {
      for (const u32 size : {1, 2, 4})
        if (is([&](u32 at) { return at / size % 2 * vector_size + which * 8 + at / size / 2 * size + at % size; }))
          return s.compute(vr, halves[which][size / 2], a_, b_);
      if (s.has(Feature::power8_vector) &&
          is([&](u32 at) { return at / 4 % 2 * vector_size + at / 8 * 8 + which * 4 + at % 4; }))
        return s.compute(vr, which ? VMRGOW : VMRGEW, a_, b_);
    }
    return {};
  }

  VReg try_pack() {
    constexpr Opcode opcodes[] = {VPKUHUM, VPKUWUM, VPKUDUM};
    for (const u32 size : {1, 2, 4})
      if ((size < 4 || s.has(Feature::power8_vector)) &&
          is([&](u32 at) { return (at / size * 2 + 1) * size + at % size; }))
        return s.compute(vr, opcodes[size / 2], a_, b_);
    return {};
  }

  Selector& s;
  const VReg a_;
  const VReg b_;
  const Permutation& bytes_;
};

bool takes_from(const Permutation& bytes, u32 operand) {
  return std::any_of(bytes.begin(), bytes.end(), [&](i32 byte) { return byte >= 0 && byte / vector_size == operand; });
}

}  // namespace

VReg permute(Selector& s, VReg a, VReg b, const Permutation& bytes) {
  if (!takes_from(bytes, 0) && !takes_from(bytes, 1)) return a;
  if (const VReg result = Matcher(s, a, b, bytes).try_select()) return result;
  if (a != b) {
    const Permutation exchanged = permutation([&](u32 at) { return bytes[at] < 0 ? -1 : bytes[at] ^ vector_size; });
    if (const VReg result = Matcher(s, b, a, exchanged).try_select()) return result;
  }
  VectorBytes control;
  for (u32 at = 0; at < vector_size; ++at) control[at] = std::max(bytes[at], 0);
  return s.compute(vr, VPERM, a, b, vector_constant(s, control));
}

VReg select_shuffle(Selector& s, const ir::Inst& inst) {
  const Span<const i32> mask = s.source.mask(inst);
  const u32 count = mask.size();
  const u32 size = vector_size / count;
  Permutation bytes;
  for (u32 lane = 0; lane < count; ++lane) {
    const u32 first = mask[lane] / count * vector_size + lane_position(s, mask[lane] % count, size);
    for (u32 i = 0; i < size; ++i)
      bytes[lane_position(s, lane, size) + i] = mask[lane] < 0 ? -1 : static_cast<i32>(first + i);
  }
  const Value a = takes_from(bytes, 0) ? inst[0] : inst[1];
  const Value b = takes_from(bytes, 1) ? inst[1] : a;
  const VReg first = s.vreg(a);
  if (a != b) return permute(s, first, s.vreg(b), bytes);
  return is_built_from_one_value(s, a) ? first : permute(s, first, first, bytes);
}

}  // namespace lathe::ppc64
