// The columns of the instruction table that only x86-64's own code reads: bits, syntax and features.
#pragma once

#include "support/span.h"
#include "target/x86_64/features.h"
#include "target/x86_64/opcodes.h"

namespace lathe::x86_64 {

// One of a row's operands, as its syntax or its bits mention it.
struct Field {
  static constexpr u8 absent = 255;

  u8 index = absent;  // Among the instruction's operands.
  OperandType type = {};

  constexpr explicit operator bool() const { return index != absent; }
  constexpr u32 size() const { return operand_formats[static_cast<u8>(type)].size; }
  constexpr machine::OperandFormat::Kind kind() const { return operand_formats[static_cast<u8>(type)].kind; }
  constexpr bool is_address() const { return kind() == machine::OperandFormat::address; }
};

struct Syntax {
  const char* text = "";  // AT&T, with a `$` for each field.
  Field fields[5];
};

// A row's bits. Each method is a word of the table, and they follow the opcode column of Intel's manual (volume 2,
// section 3.1.1).
struct Encoding {
  enum Flag : u16 {
    locked = 1 << 0,
    operand_size_16 = 1 << 1,
    has_prefix = 1 << 2,
    is_vex = 1 << 3,
    is_256 = 1 << 4,
    has_suffix = 1 << 5,
    rm_is_address = 1 << 6,
    reg_is_byte = 1 << 7,
    rm_is_byte = 1 << 8,
    has_opcode = 1 << 9,
    shortens_one = 1 << 10,  // `short_opcode` is for an immediate of 1, not for any that fits a byte.
  };
  enum Prefix : u8 { no_prefix, prefix_66, prefix_f3, prefix_f2 };  // As VEX.pp numbers them.
  enum Map : u8 { one_byte, map_0f, map_0f38, map_0f3a };           // As VEX.mmmmm does.
  static constexpr u8 rex_w = 8;

  // Bytes come in the order of the output, so a byte's meaning is only known once another follows it.
  constexpr Encoding& byte(u8 value) {
    if (has(has_opcode) && !absorb_escape()) {
      suffix = value;
      return set(has_suffix);
    }
    opcode = value;
    return set(has_opcode);
  }
  constexpr Encoding& np() { return *this; }  // No prefix.
  // The operand size.
  constexpr Encoding& o8() { return *this; }
  constexpr Encoding& o16() { return set(operand_size_16); }
  constexpr Encoding& o32() { return *this; }
  constexpr Encoding& o64() { return rex = rex_w, *this; }
  constexpr Encoding& vex() { return set(is_vex); }
  constexpr Encoding& vex256() { return set(is_vex | is_256); }

  // ModRM.reg holds a register or an extension of the opcode, and ModRM.rm a register or an address.
  constexpr Encoding& reg(Field field) { return reg_operand = field.index, set(is_byte(field) ? reg_is_byte : 0); }
  constexpr Encoding& ext(u8 digit) { return extension = digit, *this; }
  constexpr Encoding& rm(Field field) {
    rm_operand = field.index;
    return set(field.is_address() ? rm_is_address : is_byte(field) ? rm_is_byte : 0);
  }
  constexpr Encoding& vvvv(Field field) { return vvvv_operand = field.index, *this; }
  // A register, condition or x87 stack position that is added to the last byte.
  constexpr Encoding& plus(Field field) {
    added_operand = field.index;
    return set(is_byte(field) && !has_rm() ? rm_is_byte : 0);
  }
  // An immediate, a branch's target, or a fourth register in an immediate's high bits.
  constexpr Encoding& imm(Field field) { return immediate = field, *this; }

  // Shorter opcodes: for an immediate that fits a signed byte, for one that is 1, and for an `rm` that is %rax.
  constexpr Encoding& if_byte(u8 value) { return short_opcode = value, *this; }
  constexpr Encoding& if_one(u8 value) { return short_opcode = value, set(shortens_one); }
  constexpr Encoding& if_rax(u8 value) { return rax_opcode = value, *this; }

  constexpr bool has(u32 any_of) const { return flags & any_of; }
  constexpr bool has_rm() const { return rm_operand != Field::absent; }

  u16 flags = 0;
  Prefix prefix = no_prefix;
  Map map = one_byte;
  u8 rex = 0;
  u8 opcode = 0;
  u8 suffix = 0;  // A fixed byte in ModRM's place.
  u8 extension = 0;
  u8 reg_operand = Field::absent;
  u8 rm_operand = Field::absent;
  u8 vvvv_operand = Field::absent;
  u8 added_operand = Field::absent;
  Field immediate;
  u8 short_opcode = 0;
  u8 rax_opcode = 0;

 private:
  static constexpr bool is_byte(Field field) { return field.type == OperandType::r8; }
  constexpr Encoding& set(u32 more) { return flags |= more, *this; }

  // Whether what seemed to be the opcode is a prefix or an escape.
  constexpr bool absorb_escape() {
    if (map == map_0f && (opcode == 0x38 || opcode == 0x3a)) return map = opcode == 0x38 ? map_0f38 : map_0f3a, true;
    if (map != one_byte) return false;
    switch (opcode) {
      case 0x0f: map = map_0f; return true;
      case 0xf0: set(locked); return true;
      case 0x66: set(has_prefix).prefix = prefix_66; return true;
      case 0xf3: set(has_prefix).prefix = prefix_f3; return true;
      case 0xf2: set(has_prefix).prefix = prefix_f2; return true;
      default: return false;
    }
  }
};
static_assert(sizeof(Encoding) == 16);

extern const Encoding encodings[opcode_count];
extern const Syntax syntaxes[opcode_count];
extern const Features required_features[opcode_count];
// The rows that have bits, sorted by their syntax's first word and otherwise in the table's order.
extern const Span<const machine::Opcode> opcodes_by_mnemonic;

}  // namespace lathe::x86_64
