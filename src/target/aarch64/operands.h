// What the operands that are not registers hold: conditions, shifts, addresses, symbols and the shapes of vectors.
//
// An immediate is the number that the assembler's syntax shows, unless a function here makes it.
#pragma once

#include <array>
#include <optional>

#include "machine/instruction.h"

namespace lathe::aarch64 {

// The hardware's numbers. After a comparison of floats, `vs` means unordered.
enum class Condition : u8 { eq, ne, hs, lo, mi, pl, vs, vc, hi, ls, ge, lt, gt, le };
constexpr Condition operator!(Condition condition) { return static_cast<Condition>(static_cast<u8>(condition) ^ 1); }

// How an instruction alters its last register before it uses it.
enum class Shift : u8 { lsl, lsr, asr, ror };
enum class Extend : u8 { uxtb, uxth, uxtw, uxtx, sxtb, sxth, sxtw, sxtx };
constexpr i32 shifted_by(Shift shift, u32 amount) { return static_cast<i32>(shift) << 6 | amount; }
constexpr i32 extended_by(Extend extend, u32 amount = 0) { return static_cast<i32>(extend) << 3 | amount; }

// For MOVZ, MOVN and MOVK: 16 bits, and which quarter of the register they are for.
constexpr i32 halfword_at(u64 bits, u32 quarter) { return static_cast<i32>((bits & 0xffff) | quarter << 16); }

// What an addition takes: 12 bits, which may be shifted left by 12.
constexpr bool is_addend(u64 number) { return number < 1 << 12 || (number < 1 << 24 && number % (1 << 12) == 0); }

// The fields N, immr and imms of a logical instruction on `width` bits, if the number is a rotated run of ones that
// repeats. See DecodeBitMasks in the Arm Architecture Reference Manual.
std::optional<i32> encode_bitmask(u64 number, u32 width);
u64 decode_bitmask(u32 fields, u32 width);

// The eight bits from which FMOV makes a float of `width` bits, 32 or 64.
std::optional<i32> encode_small_float(u64 bits, u32 width);
double decode_small_float(u32 fields);

// The arrangement of a vector: the logarithm of a lane's bytes, and below it whether there are 128 bits.
enum Shape : u8 { shape_8b, shape_16b, shape_4h, shape_8h, shape_2s, shape_4s, shape_1d, shape_2d };
constexpr Shape shape_of(ir::Type type) {
  return static_cast<Shape>(floor_log2(type.element_bits() / 8) * 2 + (type.bits() == 128));
}

// Which part of which address an instruction takes: the `detail` of a symbol operand.
enum Modifier : u8 {
  plain,  // A branch's target, or in ADRP the symbol's page.
  lo12,
  got,  // A cell, made by the linker, that holds the address.
  got_lo12,
  gottprel,  // Initial-exec: a cell that holds the offset from the thread pointer.
  gottprel_lo12,
  tlsdesc,  // A descriptor, whose function gives that offset.
  tlsdesc_lo12,
  tprel_hi12,  // Local-exec: the offset itself.
  tprel_lo12_nc,
};

inline constexpr std::string_view modifier_names[] = {"",           "lo12",          "got",     "got_lo12",
                                                      "gottprel",   "gottprel_lo12", "tlsdesc", "tlsdesc_lo12",
                                                      "tprel_hi12", "tprel_lo12_nc"};

constexpr machine::Operand modified(machine::Operand symbol, Modifier modifier) {
  symbol.detail = modifier;
  return symbol;
}

// The three operands of a load's or a store's address.
struct Address {
  // The `detail` of the displacement.
  enum Mode : u8 {
    offset,
    pre_index,  // These two also update the base, which only code that has its registers may do.
    post_index,
    index_uxtw,  // With these three the displacement is the index's shift: zero, or the logarithm of the size.
    index_lsl,
    index_sxtw,
    mode_mask = 7,
    is_ordered = 8,  // Added for an access that must stay as it is: a volatile or an atomic one.
  };

  machine::Operand base;   // A register or, until the frame is laid out, a slot.
  machine::Operand index;  // None, a register, or a symbol whose low 12 bits are added.
  machine::Operand displacement = machine::Operand::immediate(0);

  Mode mode() const { return static_cast<Mode>(displacement.detail & mode_mask); }
  std::array<machine::Operand, 3> operands() const { return {base, index, displacement}; }
};

constexpr Address at(machine::Operand base, i64 displacement = 0, Address::Mode mode = Address::offset) {
  return {base, {}, machine::Operand::immediate(static_cast<i32>(displacement), mode)};
}
constexpr Address at(machine::VReg base, i64 displacement = 0) { return at(machine::Operand::use(base), displacement); }

constexpr bool is_scaled_offset(i64 offset, u32 size) {
  return (offset & (size - 1)) == 0 && static_cast<u64>(offset) < u64{size} << 12;
}
constexpr bool is_offset(i64 offset, u32 size) { return is_scaled_offset(offset, size) || fits_signed(offset, 9); }
constexpr bool is_pair_offset(i64 offset, u32 size) {
  return (offset & (size - 1)) == 0 && fits_signed(offset, 7 + floor_log2(size));
}

// The operand of MRS and MSR: op0 less 2, op1, CRn, CRm and op2.
enum SystemRegister : u16 { nzcv = 0x5a10, fpcr = 0x5a20, fpsr = 0x5a21, tpidr_el0 = 0x5e82, cntvct_el0 = 0x5f02 };
// The operand of DMB and DSB.
enum Barrier : u8 { ishld = 9, ish = 11 };

}  // namespace lathe::aarch64
