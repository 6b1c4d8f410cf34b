// The columns of the instruction table that only PowerPC's own code reads: bits, syntax and features.
#pragma once

#include "support/span.h"
#include "target/ppc64/features.h"
#include "target/ppc64/opcodes.h"

namespace lathe::ppc64 {

// One of a row's operands, as its syntax or its bits mention it.
struct Field {
  u8 index = 0;  // Among the instruction's operands.
  OperandType type = {};
};

struct Syntax {
  const char* text = "";  // With a `$` for each field.
  Field fields[5];
};

// Where an operand goes in the instruction's word.
struct Place {
  enum Kind : u8 {
    unsigned_bits,
    signed_bits,
    high_half,  // Of ADDIS, which takes either sign.
    split,      // Six bits: the low five at `shift`, and the highest at `extra`.
    scaled,     // A signed displacement whose low `extra` bits are zero, and hold part of the opcode.
    marker,     // A symbol that only gives a relocation.
  };

  Field field;
  Kind kind = unsigned_bits;
  u8 shift = 0;
  u8 width = 0;
  u8 extra = 0;
};

// A row's bits. Each method is a word of the table, named after a field of the Power ISA (book I, section 1.6), and
// takes an operand or a number. Shifts count from the least significant bit, unlike the manual's bit numbers.
struct Encoding {
  constexpr Encoding& op(u32 primary) { return bits(primary << 26); }
  constexpr Encoding& xo(u32 extended) { return bits(extended << 1); }
  constexpr Encoding& bits(u32 more) { return word |= more, *this; }
  constexpr Encoding& record() { return bits(1); }  // Rc, or a branch's LK.
  constexpr Encoding& then(u32 second) { return second_word = second, *this; }

  // The four five-bit fields, whatever they hold.
  constexpr Encoding& rt(Field field) { return at(field, 21, 5); }
  constexpr Encoding& ra(Field field) { return at(field, 16, 5); }
  constexpr Encoding& rb(Field field) { return at(field, 11, 5); }
  constexpr Encoding& rc(Field field) { return at(field, 6, 5); }
  constexpr Encoding& rt(u32 number) { return bits(number << 21); }
  constexpr Encoding& ra(u32 number) { return bits(number << 16); }
  constexpr Encoding& rb(u32 number) { return bits(number << 11); }
  constexpr Encoding& rc(u32 number) { return bits(number << 6); }
  constexpr Encoding& spr(u32 number) { return ra(number % 32).rb(number / 32); }
  // The same four for VSX's 64 registers.
  constexpr Encoding& xt(Field field) { return add({field, Place::split, 21, 6, 0}); }
  constexpr Encoding& xa(Field field) { return add({field, Place::split, 16, 6, 2}); }
  constexpr Encoding& xb(Field field) { return add({field, Place::split, 11, 6, 1}); }
  constexpr Encoding& xc(Field field) { return add({field, Place::split, 6, 6, 3}); }

  constexpr Encoding& ui(Field field) { return at(field, 0, 16); }
  constexpr Encoding& si(Field field) { return add({field, Place::signed_bits, 0, 16}); }
  constexpr Encoding& hi(Field field) { return add({field, Place::high_half, 0, 16}); }
  constexpr Encoding& sim(Field field) { return add({field, Place::signed_bits, 16, 5}); }
  constexpr Encoding& ds(Field field) { return add({field, Place::scaled, 0, 16, 2}); }
  constexpr Encoding& bd(Field field) { return ds(field); }
  constexpr Encoding& li(Field field) { return add({field, Place::scaled, 0, 26, 2}); }
  constexpr Encoding& me(Field field) { return at(field, 1, 5); }
  constexpr Encoding& bf(Field field) { return at(field, 23, 3); }
  constexpr Encoding& bfa(Field field) { return at(field, 18, 3); }
  constexpr Encoding& fxm(Field field) { return at(field, 12, 8); }
  constexpr Encoding& flm(Field field) { return at(field, 17, 8); }
  constexpr Encoding& uim(Field field, u8 width) { return at(field, 16, width); }
  constexpr Encoding& shb(Field field) { return at(field, 6, 4); }
  constexpr Encoding& dm(Field field) { return at(field, 8, 2); }
  // The shift and the mask of a doubleword's rotation.
  constexpr Encoding& sh6(Field field) { return add({field, Place::split, 11, 6, 1}); }
  constexpr Encoding& mb6(Field field) { return add({field, Place::split, 6, 6, 5}); }
  constexpr Encoding& marker(Field field) { return add({field, Place::marker}); }

  constexpr Span<const Place> places() const { return {place_list, place_count}; }

  u32 word = 0;         // Zero for a pseudo-instruction.
  u32 second_word = 0;  // A fixed instruction that must follow directly, or zero.
  u8 place_count = 0;
  Place place_list[5];

 private:
  constexpr Encoding& at(Field field, u8 shift, u8 width) { return add({field, Place::unsigned_bits, shift, width}); }
  constexpr Encoding& add(Place place) { return place_list[place_count++] = place, *this; }
};

// The number that stands for an operand that is no symbol, in both the bits and the syntax.
i64 field_value(machine::Opcode opcode, Field field, const machine::Operand& operand);

extern const Encoding encodings[opcode_count];
extern const Syntax syntaxes[opcode_count];
extern const Features required_features[opcode_count];
// The rows that have bits, sorted by their syntax's first word and otherwise in the table's order.
extern const Span<const machine::Opcode> opcodes_by_mnemonic;

}  // namespace lathe::ppc64
