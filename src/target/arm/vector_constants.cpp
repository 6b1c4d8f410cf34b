// Vector constants: one instruction's immediate where that can be, and otherwise a literal.

#include <algorithm>

#include "target/arm/vector_select.h"

namespace lathe::arm {

using ir::Op;
using machine::Opcode;

namespace {

using Bytes = std::array<u8, 16>;

// An undefined lane repeats the first that is defined, so a splat stays one.
Bytes bytes_of(const Selector& s, Value leaf) {
  Bytes bytes = {};
  const Span<const Value> lanes = s.source.operands(leaf);
  const u32 size = s.type(leaf).element_bits() / 8;
  const auto first = std::find_if(lanes.begin(), lanes.end(), [&](Value lane) { return s.op(lane) == Op::constant; });
  for (u32 lane = 0; lane < lanes.size() && first != lanes.end(); ++lane) {
    const u64 bits = s[s.op(lanes[lane]) == Op::constant ? lanes[lane] : *first].bits();
    for (u32 i = 0; i < size; ++i) bytes[lane * size + i] = bits >> i * 8;
  }
  return bytes;
}

// The number that the bytes repeat, if they do so at this distance.
std::optional<u64> repeated(Span<const u8> bytes, u32 size) {
  if (!std::equal(bytes.begin() + size, bytes.end(), bytes.begin())) return std::nullopt;
  u64 bits = 0;
  for (u32 at = size; at-- > 0;) bits = bits << 8 | bytes[at];
  return bits;
}

std::optional<u32> as_byte_mask(Span<const u8> bytes) {
  u32 mask = 0;
  for (u32 at = 0; at < 8; ++at) {
    if (bytes[at] != 0 && bytes[at] != 0xff) return std::nullopt;
    mask |= (bytes[at] & 1) << at;
  }
  return repeated(bytes, 8) ? std::optional(mask) : std::nullopt;
}

struct Holder {
  Opcode opcode;
  u32 size;
  bool inverts;
};

struct Immediate {
  Opcode opcode;
  Operand operand;
};

std::optional<Immediate> find_immediate(const Selector& s, Span<const u8> bytes,
                                        std::initializer_list<Holder> holders) {
  for (const Holder& holder : holders) {
    const std::optional<u64> bits = repeated(bytes, holder.size);
    if (!bits) continue;
    const Operand operand = number(holder.inverts ? ~*bits & low_mask(holder.size * 8) : *bits);
    const Operand operands[] = {operand, operand, operand};  // Registers are not looked at.
    if (is_encodable(s, holder.opcode, operands)) return Immediate{holder.opcode, operand};
  }
  return std::nullopt;
}

}  // namespace

VReg vector_constant(Selector& s, Span<const u8> bytes) {
  const machine::RegClass reg_class = bytes.size() == 16 ? qpr : dpr;
  auto make = [&](Opcode opcode, Operand operand) {
    return s.recipe(reg_class, reg_class == qpr ? quad_form(opcode) : opcode, operand);
  };
  if (const auto found = find_immediate(
          s, bytes,
          {{VMOVi32d, 4, false}, {VMOVi8d, 1, false}, {VMOVi16d, 2, false}, {VMVNi32d, 4, true}, {VMVNi16d, 2, true}}))
    return make(found->opcode, found->operand);
  if (const std::optional<u32> mask = as_byte_mask(bytes)) return make(VMOVi64d, number(*mask));
  if (const std::optional<u64> bits = repeated(bytes, 4))
    if (const std::optional<u32> short_float = float_immediate(*bits, false))
      return make(VMOVFid, number(*short_float));
  return s.recipe(reg_class, reg_class == qpr ? VLDRQpool : VLDRDpool, s.function.make_constant(bytes, 4));
}

VReg materialize_vector(Selector& s, Value leaf) {
  return vector_constant(s, {bytes_of(s, leaf).data(), s.type(leaf).store_size()});
}

VReg try_logic_with_immediate(Selector& s, const ir::Inst& inst) {
  if (s.op(inst[1]) != Op::vector_constant) return {};
  const Bytes all = bytes_of(s, inst[1]);
  const Span<const u8> bytes(all.data(), inst.type().store_size());
  const std::optional<Immediate> found = inst.op() == Op::bit_and
                                             ? find_immediate(s, bytes, {{VBICi32d, 4, true}, {VBICi16d, 2, true}})
                                             : find_immediate(s, bytes, {{VORRi32d, 4, false}, {VORRi16d, 2, false}});
  // It overwrites its operand, which is no gain if that needs a copy first.
  if (!found || s.use_count(inst[0]) > 1) return {};
  return neon(s, form_for(inst.type(), found->opcode), {s.use(inst[0]), found->operand});
}

}  // namespace lathe::arm
