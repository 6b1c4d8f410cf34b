// An x86-64 memory operand. In an instruction it is three operands: base, index, displacement.
#pragma once

#include <array>

#include "machine/instruction.h"

namespace lathe::x86_64 {

// The `detail` of a symbol operand.
enum Modifier : u8 {
  relative,  // From %rip, or from the end of a call.
  absolute,  // The address itself: 32 bits sign-extended, or 64 in MOV64ri.
  plt,
  got_pcrel,
  got_tpoff,
  tpoff,  // This and the next are absolute: they can be added to an index.
  dtpoff,
  tls_gd,
  tls_ld,
  got_off,  // These two are 64 bits wide, for the large code model.
  got,
};

enum class Segment : u8 { none, fs, gs };

// The `detail` of a condition-code immediate is unused; its value is one of these, as the hardware numbers them.
enum class Condition : u8 { o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g };
constexpr Condition reverse(Condition condition) { return static_cast<Condition>(static_cast<u8>(condition) ^ 1); }

struct Address {
  static constexpr u32 operand_count = 3;

  machine::Operand base;   // A register, a slot, a symbol or none. A symbol that is relative to %rip has no index.
  machine::Operand index;  // A register or none.
  i32 displacement = 0;
  u8 scale_log2 = 0;
  Segment segment = Segment::none;

  // The third operand: the displacement, with the scale and the segment in its `detail`.
  machine::Operand tail() const {
    return machine::Operand::immediate(displacement, scale_log2 | static_cast<u8>(segment) << 2);
  }
  std::array<machine::Operand, operand_count> operands() const { return {base, index, tail()}; }
  static Address from(const machine::Operand* operands) {
    const u8 detail = operands[2].detail;
    return {operands[0], operands[1], operands[2].number(), static_cast<u8>(detail & 3),
            static_cast<Segment>(detail >> 2)};
  }
};

}  // namespace lathe::x86_64
