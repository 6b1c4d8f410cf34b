// The columns of the instruction table that only this target reads: slots, bits, syntax and features.
#pragma once

#include "support/span.h"
#include "target/hexagon/features.h"
#include "target/hexagon/opcodes.h"

namespace lathe::hexagon {

// One of a row's operands, as its syntax or its bits mention it.
struct Field {
  u8 index = 0;  // Among the instruction's operands.
  OperandType type = {};
};

struct Syntax {
  const char* text = "";  // With a `$` for each field. An underscore after one only ends its name.
  Field fields[6];
};

// The value of the operand after a guard.
enum GuardFlags : i32 { negated = 1, is_new = 2, likely = 4 };

// The `detail` of an access's last immediate.
enum Marks : u8 {
  ordered = 1,  // Volatile or atomic.
  apart = 2,    // At a spill slot or a table, which none of the program's own accesses reaches.
};

// The `detail` of a target.
enum Reach : u8 {
  is_far = 1,   // It needs an extender.
  is_near = 2,  // Even a new-value jump reaches it.
};

// From the "Hexagon Application Binary Interface". An extender has one, and the instruction after it another.
struct Relocations {
  u8 extender = 0;
  u8 extended = 0;
  u8 plain = 0;
  bool is_relative = false;  // To the start of the packet.
};
inline constexpr Relocations branch22{16, 18, 1, true};
inline constexpr Relocations tls_branch22{96, 95, 49, true};
inline constexpr Relocations pc_relative6_x{16, 65, 0, true};
inline constexpr Relocations absolute16_x{17, 23};
inline constexpr Relocations absolute6_x{17, 30};
inline constexpr Relocations got11_x{69, 71};
inline constexpr Relocations gdgot16_x{75, 76};
inline constexpr Relocations ie16_x{78, 79};
inline constexpr Relocations iegot11_x{80, 82};
inline constexpr Relocations tprel16_x{83, 84};

// Where an operand goes in the instruction's word.
struct Place {
  Field field;
  u8 width = 0;
  u32 mask = 0;
  u32 capital = 0;
};

// A row's bits. Each method is a word of the table.
struct Encoding {
  static constexpr u8 no_guard = 255;

  // These start a pattern.
  constexpr Encoding& alu(u32 ones, u32) { return start(ones, 0b1111); }
  constexpr Encoding& xtype(u32 ones, u32) { return start(ones, 0b1100); }
  constexpr Encoding& fpu(u32 ones, u32) { return is_floating = true, start(ones, 0b1100); }
  constexpr Encoding& memory(u32 ones, u32) { return start(ones, 0b0011); }
  constexpr Encoding& slot0(u32 ones, u32) { return start(ones, 0b0001); }
  constexpr Encoding& slot2(u32 ones, u32) { return start(ones, 0b0100); }
  constexpr Encoding& slot3(u32 ones, u32) { return start(ones, 0b1000); }
  constexpr Encoding& alone(u32 ones, u32) { return is_alone = true, start(ones, 0b1111); }

  constexpr Encoding& high() { return prefers_slot3 = true, *this; }
  constexpr Encoding& sized(u8 log2) { return size_log2 = log2, *this; }
  constexpr Encoding& at_offset(u8 log2) { return has_base_and_offset = true, sized(log2); }
  constexpr Encoding& hinted() { return has_hint = true, *this; }
  constexpr Encoding& reads(machine::Reg reg) { return implied_reads.add(reg), *this; }
  constexpr Encoding& relocations(Relocations types) { return relocation_types = types, *this; }

  constexpr Encoding& place(Field field, u32 mask, u32 capital) {
    if (field.type == OperandType::guard) guard = field.index;
    place_list[place_count++] = {field, static_cast<u8>(std::popcount(mask)), mask, capital};
    return *this;
  }
  static constexpr Encoding with(const Encoding (&forms)[1]) { return forms[0]; }

  constexpr Span<const Place> places() const { return {place_list, place_count}; }
  constexpr bool is_guarded() const { return guard != no_guard; }

  machine::RegSet implied_reads;
  u32 word = 0;
  u8 slots = 0;         // A bit for each that can take it.
  u8 size_log2 = 0;     // The unit of its offset or step.
  u8 guard = no_guard;  // The operand's index.
  bool is_floating = false;
  bool is_alone = false;  // In its packet.
  bool prefers_slot3 = false;
  bool has_base_and_offset = false;  // As its second and third operands.
  bool has_hint = false;
  Relocations relocation_types;
  u8 place_count = 0;
  Place place_list[6];

 private:
  constexpr Encoding& start(u32 ones, u8 mask) { return word = ones, slots = mask, *this; }
};
using Form = Encoding;

extern const Encoding encodings[opcode_count];
extern const Syntax syntaxes[opcode_count];
extern const Features required_features[opcode_count];
extern const Span<const machine::Opcode> opcodes_by_mnemonic;

// How many bits at the bottom of a number its field leaves out, unless it is extended.
u32 scale_of(const Encoding& encoding, const Place& place);
// Whether an immediate or a distance needs no extender.
bool fits(const Encoding& encoding, const Place& place, i32 number);
bool is_extended(const Encoding& encoding, const Place& place, const machine::Operand& operand);
// One, or two with an extender. Zero if an operand cannot be encoded, and for ENDLOOP.
u32 word_count(machine::Opcode opcode, const machine::Operand* operands);

}  // namespace lathe::hexagon
