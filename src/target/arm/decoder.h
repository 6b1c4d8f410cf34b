// Reads instructions: the instruction table, in the other direction.
//
// The decoder knows ARMv7-A, -R and -M at once, for their encodings do not collide, and whatever else has a row. It
// yields the rows that have bits of their own, so never a `like`, `composite` or `pseudo` one. A 16-bit instruction is
// the same row as its wide twin: `adds r0, #1` is ADDSri with r0 twice, or ADDri in an IT block, where it sets no
// flags.
//
// Of several rows that match, the one with the most fixed bits is taken. So `bx lr` is RET, `mov pc, r0` is JUMP,
// `ldm sp!` and `ldr r0, [sp], #4` are POP, and a move with a shift is LSLri, LSLrr or their like. Two rows give way:
// Bcc comes as a B with a condition, and a 16-bit `ldm` that loads its base as LDM. `adr` is ADDri or SUBri of the pc.
//
// In a valid instruction the pc is written only by the branches, POP, the LDM rows and the LDR rows (a whole word),
// Thumb's ADDrr, and A32's data processing without a shift by a register. Such data processing with an S, in either
// set, is a return from an exception. An MRC to register 15 sets the flags.
#pragma once

#include <string>

#include "target/arm/encoding.h"

namespace lathe::arm {

// The manual's ITSTATE: the next instruction's condition, and the mask of those after it.
struct ItState {
  constexpr bool is_in_block() const { return bits & 15; }
  constexpr bool is_last_in_block() const { return (bits & 15) == 8; }
  constexpr Condition condition() const {
    return is_in_block() && bits >> 4 != 15 ? static_cast<Condition>(bits >> 4) : Condition::always;
  }
  constexpr ItState advanced() const { return {static_cast<u8>(bits & 7 ? (bits & 0xe0) | (bits << 1 & 0x1f) : 0)}; }
  friend constexpr bool operator==(ItState, ItState) = default;

  u8 bits = 0;
};

struct Decoded {
  enum Status : u8 {
    unknown,        // Only the address, the mode, the size, the word, the condition and the IT states are set.
    unpredictable,  // It can be printed, but the manual does not say what it does: `mul pc, r0, r1`.
    valid,
  };
  static constexpr u32 most_operands = 8;

  explicit operator bool() const { return status == valid; }
  u32 operator[](u32 index) const { return operands[index]; }
  i32 number(u32 index) const { return static_cast<i32>(operands[index]); }
  const machine::InstInfo& info() const { return instruction_table[opcode]; }

  u32 end() const { return address + size; }
  bool sets_flags() const;  // N, Z, C or V.
  // What a use of the pc reads. It is aligned to a word where Thumb does that: for a literal, `adr` and BLXi.
  u32 pc_value() const;
  // Of B, BL, BLXi, CBZ and CBNZ. Bit 0 is set if the code there is Thumb.
  u32 branch_target() const;
  // Whether a modified immediate was rotated. If so its bit 31 is the shifter's carry, and otherwise that stays.
  bool rotates_immediate() const;
  // Masks of general registers, with those of a list and the sp, lr and pc that the row implies. A call is taken to
  // write only lr and the pc.
  u32 written_registers() const;
  u32 read_registers() const;

  u32 address = 0;
  u32 word = 0;  // Of a wide Thumb instruction, the first halfword is the high one.
  const Form* form = nullptr;
  machine::Opcode opcode = machine::generic::nop;
  Status status = unknown;
  u8 size = 0;
  bool is_thumb = false;
  Condition condition = Condition::always;  // From its own bits or from an IT block.
  ItState it;                               // Before it runs,
  ItState next_it;                          // and after.
  // In the row's order, with both of a tied pair. A register is its machine::Reg, so d1 is s0 + 2. Anything else is as
  // its type in the table says: an offset has its sign, and a `target` is a distance from `pc_value`.
  u32 operands[most_operands] = {};
};

// The instruction at the start of `bytes`. If they are too few it is unknown, and its size is more than theirs.
Decoded decode(Span<const u8> bytes, u32 address, bool is_thumb, ItState it = {});

// In one form, whose fixed bits the word has; for both sets, as A32 has them. Only the row, the form and the operands
// are set, and the status is `unknown` if the form does not have such operands.
Decoded decode_as(machine::Opcode opcode, const Form& form, u32 word, bool is_thumb);

// Appends its text, with no tab or newline. A target is an address, and an unknown instruction is an `.inst`.
void print_decoded(const Decoded& inst, std::string& out);

}  // namespace lathe::arm
