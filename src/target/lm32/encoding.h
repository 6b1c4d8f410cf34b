// The columns of the instruction table that only this target reads: bits, syntax and features.
#pragma once

#include "support/span.h"
#include "target/lm32/features.h"
#include "target/lm32/opcodes.h"

namespace lathe::lm32 {

// One of a row's operands, as its syntax or its bits mention it.
struct Field {
  u8 index = 0;  // Among the instruction's operands.
  OperandType type = {};
};

struct Syntax {
  const char* text = "";  // With a `$` for each field.
  Field fields[3];
};

enum Relocation : u8 { no_relocation, absolute8, absolute16, absolute32, high16, low16, call26 = 7 };

// Where an operand goes in the instruction's word.
struct Place {
  Field field;
  u8 shift = 0;
  u8 width = 0;
  bool is_signed = false;
  Relocation relocation = no_relocation;  // If the operand is a symbol.
};

// A row's bits. Each method is a word of the table. A word is a six-bit opcode, and then three registers, two
// registers and 16 bits, or 26 bits.
struct Encoding {
  constexpr Encoding& op(u32 opcode) { return bits(opcode << 26); }
  constexpr Encoding& bits(u32 more) { return word |= more, *this; }
  constexpr Encoding& first(Field field) { return add({field, 21, 5}); }
  constexpr Encoding& second(Field field) { return add({field, 16, 5}); }
  constexpr Encoding& third(Field field) { return add({field, 11, 5}); }
  constexpr Encoding& count(Field field) { return add({field, 0, 5}); }
  constexpr Encoding& signed16(Field field) { return add({field, 0, 16, true}); }
  constexpr Encoding& unsigned16(Field field) { return add({field, 0, 16}); }
  constexpr Encoding& high_half(Field field) { return add({field, 0, 16, false, high16}); }
  constexpr Encoding& low_half(Field field) { return add({field, 0, 16, false, low16}); }
  // Distances from the instruction itself, in words.
  constexpr Encoding& near(Field field) { return signed16(field); }
  constexpr Encoding& far(Field field) { return add({field, 0, 26, true, call26}); }

  constexpr Span<const Place> places() const { return {place_list, place_count}; }

  u32 word = 0;
  u8 place_count = 0;
  Place place_list[3];

 private:
  constexpr Encoding& add(Place place) { return place_list[place_count++] = place, *this; }
};

extern const Encoding encodings[opcode_count];
extern const Syntax syntaxes[opcode_count];
extern const Features required_features[opcode_count];
extern const Span<const machine::Opcode> opcodes_by_mnemonic;

}  // namespace lathe::lm32
