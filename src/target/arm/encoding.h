// The columns of the instruction table that only ARM's own code reads: bits, syntax and features.
//
// A row has any number of forms, each a pattern of bits in one instruction set. In a pattern a small letter marks the
// bits of the operand of that name, and `????` the condition. A capital marks the bits that stand apart: the odd bit of
// a VFP register or a high Thumb register, a shift's kind, or the bit that says that an offset is added.
//
// Every mapping from an operand to its bits can be inverted, so a form can be read in both directions. Where several
// forms match a word, the one with the most fixed bits is meant.
#pragma once

#include "support/span.h"
#include "target/arm/features.h"
#include "target/arm/opcodes.h"
#include "target/arm/operands.h"

namespace lathe::arm {

// One of a row's operands, as its syntax or its bits mention it.
struct Field {
  u8 index = 0;  // Among the instruction's operands.
  OperandType type = {};
};

struct Syntax {
  const char* text = "";  // With a `$` for each field.
  Field fields[8];
};

constexpr bool is_register(Field field) {
  return operand_formats[static_cast<u8>(field.type)].kind == machine::OperandFormat::reg;
}
// Of a register, in units.
constexpr u32 width_of(Field field) { return operand_formats[static_cast<u8>(field.type)].size / 4; }

// The D registers that an operand of one of NEON's list types stands for. Any other type has a count of zero.
struct RegisterList {
  u32 count;
  u32 stride;
};
constexpr RegisterList register_list(OperandType type) {
  const auto after = [&](OperandType first) { return static_cast<u32>(type) - static_cast<u32>(first); };
  if (type >= OperandType::list1 && type <= OperandType::list4) return {after(OperandType::list1) + 1, 1};
  if (type >= OperandType::spaced2 && type <= OperandType::spaced4) return {after(OperandType::spaced2) + 2, 2};
  return {0, 0};
}

// Where an operand goes in a form, and how its value becomes bits.
struct Place {
  enum Codec : u8 {
    linear,  // The value is `bits * scale + argument`.
    displacement,
    modified,
    halfword,
    positive,
    up_to_32,
    top_bit,
    twice,
    single,
    with_register,
    over_zeros,
    over_ones,
    near,
    far,
    // These have no bits.
    is,
    same,
    pair,
  };

  Field field;
  Codec codec = linear;
  i8 scale = 1;
  i16 argument = 0;
  u8 allowed = 0;  // If it is not zero, a bit for each value that the form has.
  u32 mask = 0;    // Of its small letters.
  u32 apart = 0;   // Of its capitals.
};

// Each method is a word of the table.
struct Form {
  enum Set : u8 { in_a32 = 1, in_t32 = 2, in_t16 = 4 };
  enum Context : u8 { anywhere, only_inside_it, only_outside_it };

  constexpr Form& a32(u32 ones, u32 fixed) { return start(in_a32, ones, fixed); }
  constexpr Form& t32(u32 ones, u32 fixed) {
    return start(in_t32, ones, fixed);
  }  // The first halfword is the high one.
  constexpr Form& t16(u32 ones, u32 fixed) { return start(in_t16, ones, fixed); }
  // For VFP and NEON: the A32 pattern, from which Thumb's differs only in the first byte.
  constexpr Form& both(u32 ones, u32 fixed) { return start(in_a32 | in_t32, ones, fixed); }
  constexpr Form& place(Field field, u32 mask, u32 apart) {
    of(field).mask = mask;
    of(field).apart = apart;
    return *this;
  }

  constexpr Form& scale(Field field, i8 factor) { return of(field).scale = factor, *this; }
  constexpr Form& bias(Field field, i16 base) { return coded(field, Place::linear, base); }
  // In two's complement.
  constexpr Form& displacement(Field field, i8 unit) { return scale(field, unit).coded(field, Place::displacement); }
  // What is added to a displacement.
  constexpr Form& plus(Field field, i16 addend) { return of(field).argument = addend, *this; }
  // The scattered displacements of Thumb's wide branches, with and without a condition.
  constexpr Form& near(Field field) { return scale(field, 2).coded(field, Place::near); }
  constexpr Form& far(Field field) { return scale(field, 2).coded(field, Place::far); }
  constexpr Form& modified(Field field) { return coded(field, Place::modified); }
  constexpr Form& halfword(Field field) { return coded(field, Place::halfword); }  // Bit 11 comes first.
  constexpr Form& positive(Field field) { return coded(field, Place::positive); }
  constexpr Form& up_to_32(Field field) { return coded(field, Place::up_to_32); }  // Zero stands for 32.
  // A width, as the number of the highest bit. The operand before is the lowest.
  constexpr Form& top_bit(Field field) { return coded(field, Place::top_bit); }
  constexpr Form& twice(Field field) { return coded(field, Place::twice); }
  // A list of one register, as its number.
  constexpr Form& single(Field field) { return coded(field, Place::single); }
  // A list whose capital stands for this register.
  constexpr Form& with_register(Field field, i16 number) { return coded(field, Place::with_register, number); }
  // A byte that is shifted to the left, with zeros or ones below it.
  constexpr Form& over_zeros(Field field, i16 shift) { return coded(field, Place::over_zeros, shift); }
  constexpr Form& over_ones(Field field, i16 shift) { return coded(field, Place::over_ones, shift); }
  constexpr Form& among(Field field, u8 values) { return of(field).allowed = values, *this; }

  constexpr Form& is(Field field, i16 value) { return coded(field, Place::is, value); }
  // In a 16-bit form the operand is then left out of the syntax.
  constexpr Form& same(Field field, Field other) { return coded(field, Place::same, other.index); }
  constexpr Form& pair(Field odd, Field even) { return coded(odd, Place::pair, even.index); }

  // Outside an IT block the same bits are the row `twin`, which sets the flags.
  constexpr Form& inside_it(machine::Opcode twin) { return context = only_inside_it, flag_setter = twin, *this; }
  constexpr Form& outside_it() { return context = only_outside_it, *this; }
  // A 32-bit form of a row that has 16-bit ones is printed with `.w`, unless it is one of these.
  constexpr Form& bare() { return is_bare = true, *this; }
  constexpr Form& named(const char* name) { return mnemonic = name, bare(); }

  // The encoder never chooses it.
  constexpr Form& only_decoded() { return is_only_decoded = true, *this; }

  constexpr Span<const Place> places() const { return {place_list, place_count}; }
  constexpr bool is_conditional() const { return fixed_bits >> 28 == 0; }  // Of a form for A32.
  constexpr u32 size() const { return sets == in_t16 ? 2 : 4; }

  u32 bits = 0;
  u32 fixed_bits = 0;
  u8 sets = 0;
  Context context = anywhere;
  bool is_bare = false;
  bool is_only_decoded = false;
  u8 place_count = 0;
  machine::Opcode flag_setter = 0;
  const char* mnemonic = nullptr;
  Place place_list[6];

 private:
  constexpr Form& start(u8 in, u32 ones, u32 fixed) { return sets = in, bits = ones, fixed_bits = fixed, *this; }
  constexpr Form& coded(Field field, Place::Codec codec, i16 argument = 0) {
    of(field).codec = codec;
    of(field).argument = argument;
    return *this;
  }
  constexpr Place& of(Field field) {
    for (u32 i = 0; i < place_count; ++i)
      if (place_list[i].field.index == field.index) return place_list[i];
    return place_list[place_count++] = {field};
  }
};

struct Encoding {
  constexpr Encoding& with(Span<const Form> list) {
    for (const Form& form : list) has_flag_setter |= form.flag_setter != 0;
    return forms = list, *this;
  }
  constexpr Encoding& like(machine::Opcode row) { return original = row, *this; }
  constexpr Encoding& composite() { return *this; }

  Span<const Form> forms;  // The narrow ones first.
  machine::Opcode original = 0;
  bool has_flag_setter = false;  // In any of its forms.
};

extern const Encoding encodings[opcode_count];
extern const Syntax syntaxes[opcode_count];
extern const Features required_features[opcode_count];
// The rows that have bits, sorted by their syntax's first word and otherwise in the table's order.
extern const Span<const machine::Opcode> opcodes_by_mnemonic;

// The row whose bits and syntax an opcode has.
inline machine::Opcode original_of(machine::Opcode opcode) {
  return encodings[opcode].original ? encodings[opcode].original : opcode;
}

// How far ahead of an instruction the pc reads.
constexpr i32 pc_bias(bool is_thumb) { return is_thumb ? 4 : 8; }

struct Encoded {
  explicit operator bool() const { return form; }

  const Form* form = nullptr;
  u32 word = 0;
};

// The bits of an instruction in one form, if its operands fit. No symbol does.
Encoded encode_as(const Form& form, Span<const machine::Operand> operands, bool is_thumb);
// In the first form that fits and is no smaller than `least_size`. A predicated Thumb instruction is in an IT block.
Encoded try_to_encode(machine::Opcode opcode, Span<const machine::Operand> operands, bool is_thumb, u32 least_size = 2);

}  // namespace lathe::arm
