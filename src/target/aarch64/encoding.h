// The columns of the instruction table that only AArch64's own code reads: bits, syntax and features.
#pragma once

#include "target/aarch64/features.h"
#include "target/aarch64/opcodes.h"
#include "target/aarch64/operands.h"

namespace lathe::aarch64 {

// One of a row's operands, as its syntax or its bits mention it.
struct Field {
  u8 index = 0;  // Among the instruction's operands.
  OperandType type = {};

  constexpr u32 size() const { return operand_formats[static_cast<u8>(type)].size; }
};

// A mark just after a shape's `$` asks for something that follows from it. For 8b and 16b:
//
//   ^  8h, 8h     '  nothing, 2     ~  4h, 8h     _  b     *  h
struct Syntax {
  const char* text = "";  // With a `$` for each field.
  Field fields[8];
};

// Where an operand goes in the instruction's word, and in what form.
struct Place {
  enum Kind : u8 {
    general,      // A register, of which number 31 is the one in `extra`.
    vector,       // A register.
    number,       // Unsigned.
    inverse,      // Of a condition.
    addend,       // 12 bits and a shift.
    shift_kind,   // And its amount, below `width`. `extra` is the last Shift that is allowed.
    extension,    // And its amount.
    left_shift,   // These four are bit-field moves in a register of `width` bits.
    right_shift,  //
    extraction,   // Two operands: the lowest bit, and the number of bits.
    insertion,    //
    bit_number,   // Of TBZ.
    distance,     // In instructions; or a symbol, whose relocation is 256 plus `extra`.
    page,         // These three are a symbol and its addend.
    near,         //
    low_bits,     //
    marker,       // A symbol that only gives a relocation.
    address,
    pair_address,
    shape,        // Q, and a size of `width` bits that counts from `bias`. `extra` has a bit for each that is allowed.
    lane,         // Of `bias`, the logarithm of its size, which the field's lowest one gives.
    source_lane,  // The same without that one.
    element,      // The lane of a multiplication's last operand.
    lanes_left,   // These two are an amount, which is encoded together with the shape that follows it.
    lanes_right,  //
    byte_position,  // Of EXT, which must be within the shape that follows it.
    split_byte,     // Of MOVI.
  };

  Field field;
  Kind kind = number;
  u8 shift = 0;
  u8 width = 0;
  u8 extra = 0;
  u8 bias = 0;
};

// A row's bits. Each method is a word of the table, and takes an operand or a number. Most are named after a field or
// an encoding group of the Arm Architecture Reference Manual, chapter C4.
struct Encoding {
  constexpr Encoding& op(u32 bits) { return word |= bits, *this; }
  constexpr Encoding& sf(u32 is_wide) { return op(is_wide << 31); }
  constexpr Encoding& size(u32 code) { return op(code << 22); }  // Also N, and a float's type.
  constexpr Encoding& access(u32 log2) { return op(log2 << 30); }

  constexpr Encoding& rd(Field field) { return reg(field, 0); }
  constexpr Encoding& rn(Field field) { return reg(field, 5); }
  constexpr Encoding& ra(Field field) { return reg(field, 10); }
  constexpr Encoding& rm(Field field) { return reg(field, 16); }
  constexpr Encoding& rd(u32 number) { return op(number); }
  constexpr Encoding& rn(u32 number) { return op(number << 5); }
  constexpr Encoding& ra(u32 number) { return op(number << 10); }
  constexpr Encoding& rm(u32 number) { return op(number << 16); }

  // Immediates. Those that depend on the registers' width come after `sf`.
  constexpr Encoding& addend(Field field) { return add({field, Place::addend}); }
  constexpr Encoding& bitmask(Field field) { return at(field, 10, 12 + is_wide()); }
  constexpr Encoding& halfword(Field field) { return at(field, 5, 17 + is_wide()); }
  constexpr Encoding& shift(Field field) { return add({field, Place::shift_kind, 10, width(), u8(Shift::asr)}); }
  constexpr Encoding& rotation(Field field) { return add({field, Place::shift_kind, 10, width(), u8(Shift::ror)}); }
  constexpr Encoding& extension(Field field) { return add({field, Place::extension}); }
  constexpr Encoding& left(Field field) { return add({field, Place::left_shift, 10, width()}); }
  constexpr Encoding& right(Field field) { return add({field, Place::right_shift, 10, width()}); }
  constexpr Encoding& extraction(Field field) { return add({field, Place::extraction, 10, width()}); }
  constexpr Encoding& insertion(Field field) { return add({field, Place::insertion, 10, width()}); }
  constexpr Encoding& imms(Field field) { return at(field, 10, 5 + is_wide()); }
  constexpr Encoding& imm5(Field field) { return at(field, 16, 5); }
  constexpr Encoding& imm7(Field field) { return at(field, 5, 7); }
  constexpr Encoding& imm8(Field field) { return at(field, 13, 8); }
  constexpr Encoding& imm16(Field field) { return at(field, 5, 16); }
  constexpr Encoding& low4(Field field) { return at(field, 0, 4); }
  constexpr Encoding& low5(Field field) { return at(field, 0, 5); }
  constexpr Encoding& crm(Field field) { return at(field, 8, 4); }
  constexpr Encoding& system(Field field) { return at(field, 5, 15); }
  constexpr Encoding& cond(Field field) { return at(field, 12, 4); }
  constexpr Encoding& inverse(Field field) { return add({field, Place::inverse, 12, 4}); }
  constexpr Encoding& bit(Field field) { return add({field, Place::bit_number}); }

  // Symbols and addresses. The relocations are R_AARCH64_TSTBR14, CONDBR19, JUMP26 and CALL26.
  constexpr Encoding& reach14(Field field) { return add({field, Place::distance, 5, 14, 279 - 256}); }
  constexpr Encoding& reach19(Field field) { return add({field, Place::distance, 5, 19, 280 - 256}); }
  constexpr Encoding& jump(Field field) { return add({field, Place::distance, 0, 26, 282 - 256}); }
  constexpr Encoding& call(Field field) { return add({field, Place::distance, 0, 26, 283 - 256}); }
  constexpr Encoding& page(Field field) { return add({field, Place::page}); }
  constexpr Encoding& near(Field field) { return add({field, Place::near}); }
  constexpr Encoding& low_bits(Field field) { return add({field, Place::low_bits}); }
  constexpr Encoding& marker(Field field) { return add({field, Place::marker}); }
  constexpr Encoding& address(Field field) { return add({field, Place::address}); }
  constexpr Encoding& pair(Field field) { return add({field, Place::pair_address}); }

  // The groups of vector instructions, each with its opcode field.
  constexpr Encoding& same(u32 opcode) { return op(0x0e200400 | opcode << 11); }
  constexpr Encoding& different(u32 opcode) { return op(0x0e200000 | opcode << 12); }
  constexpr Encoding& misc(u32 opcode) { return op(0x0e200800 | opcode << 12); }
  constexpr Encoding& across(u32 opcode) { return op(0x0e300800 | opcode << 12); }
  constexpr Encoding& shifting(u32 opcode) { return op(0x0f000400 | opcode << 11); }
  constexpr Encoding& u(u32 is_set) { return op(is_set << 29); }

  // Shapes, by the lanes that they allow.
  constexpr Encoding& bhsd(Field field) { return shape(field, 0xbf); }
  constexpr Encoding& bhs(Field field) { return shape(field, 0x3f); }
  constexpr Encoding& bh(Field field) { return shape(field, 0x0f); }
  constexpr Encoding& hs(Field field) { return shape(field, 0x3c); }
  constexpr Encoding& bytes(Field field) { return shape(field, 0x03); }
  constexpr Encoding& narrow(Field field) { return shape(field, 0x15); }  // Only 64 bits.
  constexpr Encoding& many(Field field) { return shape(field, 0x2f); }    // Four lanes or more.
  constexpr Encoding& floats(Field field) { return shape(field, 0xb0, 2); }
  constexpr Encoding& singles(Field field) { return shape(field, 0x30, 2); }
  constexpr Encoding& four_singles(Field field) { return shape(field, 0x20, 2); }
  constexpr Encoding& two_doubles(Field field) { return shape(field, 0x80, 2); }
  constexpr Encoding& short_floats(Field field) { return shape(field, 0x3c, 1); }
  constexpr Encoding& narrow_floats(Field field) { return shape(field, 0x14, 1); }
  constexpr Encoding& structure(Field field) { return add({field, Place::shape, 10, 2, 0xbf}); }
  // After one of those: the size is encoded with a shift's amount instead.
  constexpr Encoding& lanes_left(Field field) { return by_amount({field, Place::lanes_left}); }
  constexpr Encoding& lanes_right(Field field) { return by_amount({field, Place::lanes_right}); }

  // Lanes. `lane_size` comes first.
  constexpr Encoding& lane_size(u32 log2) { return lane_log2 = log2, *this; }
  constexpr Encoding& lane(Field field) { return add({.field = field, .kind = Place::lane, .bias = lane_log2}); }
  constexpr Encoding& from(Field field) { return add({.field = field, .kind = Place::source_lane, .bias = lane_log2}); }
  constexpr Encoding& element(Field field) { return add({.field = field, .kind = Place::element, .bias = lane_log2}); }
  constexpr Encoding& position(Field field) { return add({field, Place::byte_position}); }
  constexpr Encoding& split(Field field) { return add({field, Place::split_byte}); }

  constexpr Span<const Place> places() const { return {place_list, place_count}; }

  u32 word = 0;  // Zero for a pseudo-instruction.
  u8 place_count = 0;
  u8 lane_log2 = 0;
  Place place_list[5];

 private:
  constexpr bool is_wide() const { return word >> 31; }
  constexpr u8 width() const { return is_wide() ? 64 : 32; }
  constexpr Encoding& add(Place place) { return place_list[place_count++] = place, *this; }
  constexpr Encoding& at(Field field, u8 shift, u8 width) { return add({field, Place::number, shift, width}); }
  constexpr Encoding& shape(Field field, u8 allowed, u8 bias = 0) {
    return add({field, Place::shape, 22, 2, allowed, bias});
  }
  constexpr Encoding& by_amount(Place place) { return place_list[place_count - 1].width = 0, add(place); }
  constexpr Encoding& reg(Field field, u8 shift) {
    if (field.type > OperandType::xsp) return add({field, Place::vector, shift});
    return add({field, Place::general, shift, 5, field.type >= OperandType::wsp ? sp : xzr});
  }
};

extern const Encoding encodings[opcode_count];
extern const Syntax syntaxes[opcode_count];
extern const Features required_features[opcode_count];
// The rows that have bits, sorted by their syntax's first word and otherwise in the table's order.
extern const Span<const machine::Opcode> opcodes_by_mnemonic;

// The address of a load or a store, of one register or of a pair. Null for any other instruction.
inline const Place* address_place(machine::Opcode opcode) {
  const Place& first = encodings[opcode].place_list[0];
  return first.kind == Place::address || first.kind == Place::pair_address ? &first : nullptr;
}

}  // namespace lathe::aarch64
