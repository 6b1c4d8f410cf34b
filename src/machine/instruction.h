// Machine instructions and their operands, in a form that is the same for every target.
#pragma once

#include <initializer_list>
#include <string_view>

#include "emit/symbol.h"
#include "ir/function.h"

namespace lathe::machine {

using ir::BlockId;
using ir::SlotId;
using VReg = Id<struct VRegTag>;
using Opcode = u16;
using RegClass = u8;  // Indexes RegisterInfo::classes. Class 0 holds every register.
using Reg = u8;       // A physical register, by the target's numbering.
inline constexpr Reg no_reg = 255;

// Where registers overlap, a Reg numbers the smallest unit. A register of `width` units, a power of two, starts at a
// multiple of its width and is named by its first unit. A set holds every unit of its registers.
class RegSet {
  __extension__ using Bits = unsigned __int128;

 public:
  static constexpr u32 capacity = 128;
  static constexpr u32 max_width = 8;

  struct Iterator {
    Bits bits;
    constexpr Reg operator*() const { return lowest(bits); }
    constexpr void operator++() { bits &= bits - 1; }
    friend constexpr bool operator==(Iterator, Iterator) = default;
  };

  constexpr RegSet() = default;
  constexpr RegSet(std::initializer_list<Reg> regs) {
    for (const Reg reg : regs) add(reg);
  }
  // From `first` to `last`, both included.
  static constexpr RegSet range(Reg first, Reg last) { return from_bits((Bits{2} << last) - (Bits{1} << first)); }

  constexpr bool has(Reg reg) const { return words_[reg / 64] >> reg % 64 & 1; }
  constexpr bool empty() const { return bits() == 0; }
  constexpr u32 size() const { return std::popcount(words_[0]) + std::popcount(words_[1]); }
  constexpr Reg first() const { return lowest(bits()); }
  constexpr void add(Reg reg) { words_[reg / 64] |= u64{1} << reg % 64; }
  constexpr void remove(Reg reg) { words_[reg / 64] &= ~(u64{1} << reg % 64); }

  static constexpr RegSet of(Reg reg, u32 width) {
    RegSet set;
    set.add(reg, width);
    return set;
  }
  constexpr bool has_all(Reg reg, u32 width) const { return !(~words_[reg / 64] & mask(reg, width)); }
  constexpr bool has_any(Reg reg, u32 width) const { return words_[reg / 64] & mask(reg, width); }
  constexpr void add(Reg reg, u32 width) { words_[reg / 64] |= mask(reg, width); }
  constexpr void remove(Reg reg, u32 width) { words_[reg / 64] &= ~mask(reg, width); }
  // The registers of this width that are in the set with all their units.
  constexpr RegSet whole(u32 width) const {
    RegSet set = *this;
    for (u32 half = 1; half < width; half *= 2) {
      const u64 low_halves = half == 1 ? 0x5555555555555555 : half == 2 ? 0x3333333333333333 : 0x0f0f0f0f0f0f0f0f;
      for (u64& word : set.words_) {
        word &= word >> half & low_halves;
        word |= word << half;
      }
    }
    return set;
  }

  // These two narrow the set, unless that would leave no register of this width.
  constexpr void prefer(RegSet better, u32 width = 1) {
    const RegSet narrowed = (*this & better).whole(width);
    *this = narrowed.empty() ? *this : narrowed;
  }
  constexpr void avoid(RegSet worse, u32 width = 1) { prefer(*this - worse, width); }
  constexpr Iterator begin() const { return {bits()}; }
  constexpr Iterator end() const { return {0}; }

  constexpr RegSet operator|(RegSet other) const { return from_bits(bits() | other.bits()); }
  constexpr RegSet operator&(RegSet other) const { return from_bits(bits() & other.bits()); }
  constexpr RegSet operator-(RegSet other) const { return from_bits(bits() & ~other.bits()); }
  constexpr RegSet& operator|=(RegSet other) { return *this = *this | other; }
  constexpr RegSet& operator&=(RegSet other) { return *this = *this & other; }
  constexpr RegSet& operator-=(RegSet other) { return *this = *this - other; }
  friend constexpr bool operator==(RegSet, RegSet) = default;

 private:
  static constexpr u64 mask(Reg reg, u32 width) { return ((u64{1} << width) - 1) << reg % 64; }
  static constexpr RegSet from_bits(Bits bits) {
    RegSet set;
    set.words_[0] = static_cast<u64>(bits);
    set.words_[1] = static_cast<u64>(bits >> 64);
    return set;
  }
  static constexpr Reg lowest(Bits bits) {
    const auto low = static_cast<u64>(bits);
    return low ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<u64>(bits >> 64));
  }
  constexpr Bits bits() const { return Bits{words_[1]} << 64 | words_[0]; }

  u64 words_[2] = {};  // Not one Bits, which would need more alignment than the arena gives.
};

enum class OperandKind : u8 {
  // The first six are emit::SymbolKind's. `detail` is the target's modifier, such as @GOTPCREL.
  global,
  external,
  constant,
  jump_table,
  block,
  label,
  none,            // An absent base or index, or an undefined edge argument.
  vreg,            // `value` is a VReg. `reg` is where the allocator put it. `detail` may narrow its class.
  physical,        // A register that the allocator does not manage, such as the stack pointer.
  immediate,       // `value` is an i32.
  wide_immediate,  // Function::wide_immediates
  slot,            // The address of a stack slot, until the frame is laid out.
  spilled,         // The allocator left the VReg in `value` in memory, for an operand that allows it.
  clobbers,        // Function::clobber_sets: what the instruction destroys, besides its row's clobbers.
  extra,           // An index into a table that the instruction's opcode implies.
};

struct Operand {
  // What an instruction does with a register operand. It reads all its uses before it writes its definitions.
  enum Role : u8 {
    def = 1 << 0,     // Without it, a use.
    fixed = 1 << 1,   // `reg` is set before allocation, and must stay.
    tied = 1 << 2,    // An instruction's nth tied definition gets the register of its nth tied use.
    early = 1 << 3,   // A definition that shares a register with no use but one tied to it.
    late = 1 << 4,    // A use that is read after the clobbers and definitions are written, so it avoids them.
    memory = 1 << 5,  // A use that may be read from its stack slot: see InstInfo::memory_size.
  };
  static constexpr u32 part_shift = 6;  // The bits of `role` from here on are the part.

  OperandKind kind = OperandKind::none;
  u8 role = 0;
  Reg reg = no_reg;
  u8 detail = 0;
  u32 value = 0;

  static constexpr Operand use(VReg vreg) { return {OperandKind::vreg, 0, no_reg, 0, vreg.index}; }
  static constexpr Operand use(VReg vreg, Reg reg) { return {OperandKind::vreg, fixed, reg, 0, vreg.index}; }
  static constexpr Operand define(VReg vreg) { return {OperandKind::vreg, def, no_reg, 0, vreg.index}; }
  static constexpr Operand define(VReg vreg, Reg reg) { return {OperandKind::vreg, def | fixed, reg, 0, vreg.index}; }
  static constexpr Operand physical(Reg reg) { return {OperandKind::physical, 0, reg, 0, 0}; }
  static constexpr Operand immediate(i32 number, u8 detail = 0) {
    return of(OperandKind::immediate, static_cast<u32>(number), detail);
  }
  static constexpr Operand slot(SlotId id) { return of(OperandKind::slot, id.index); }
  static constexpr Operand block(BlockId id) { return of(OperandKind::block, id.index); }
  static constexpr Operand of(OperandKind kind, u32 value, u8 detail = 0) { return {kind, 0, no_reg, detail, value}; }

  // The instruction is to name only a part of the value's register: the narrower one that starts at this unit of it,
  // from 0 to 3. The allocator still sees the whole value, and at its end adds the part to `reg`. So a definition of
  // a part leaves the rest undefined, unless it is tied to a use of the same part.
  constexpr Operand at_part(u32 unit) const {
    return {kind, static_cast<u8>(role + (unit << part_shift)), reg, detail, value};
  }
  constexpr u32 part() const { return role >> part_shift; }

  constexpr bool is_vreg() const { return kind == OperandKind::vreg; }
  constexpr bool is_register() const { return kind == OperandKind::vreg || kind == OperandKind::physical; }
  constexpr bool is_symbol() const { return kind < OperandKind::none; }
  constexpr bool is_def() const { return role & def; }
  constexpr bool has(u32 any_role) const { return role & any_role; }
  constexpr VReg vreg() const { return VReg(value); }
  constexpr i32 number() const { return static_cast<i32>(value); }
  constexpr emit::Symbol symbol() const { return {static_cast<emit::SymbolKind>(kind), value}; }
};
static_assert(sizeof(Operand) == 8);

struct Inst {
  Opcode opcode;
  u16 operand_count;
  u32 first_operand;  // In Function::operand_pool. No two instructions share operands.
  ir::LocationId location;
};

// Opcodes that every target has. A target's own start at `first_target`.
namespace generic {
enum : Opcode {
  nop,    // Deleted; later passes drop it.
  entry,  // First in the entry block or a landing pad: defines the values that arrive in fixed registers.
  undef,  // Defines its operand, with no code.
  copy,   // definition, use: between classes of one bank. The allocator removes it, or leaves it as a `move`.
  // The allocator adds these three. The VRegs give the class and, for the last two, the slot.
  move,    // definition, use
  spill,   // spilled, use
  reload,  // definition, spilled
  unwind,  // extra: a step of the frame's unwind information, in Function::unwind_steps.
  first_target,
};
}  // namespace generic

inline constexpr Inst deleted = {generic::nop, 0, 0, {}};

// A row of a target's instruction table, as far as shared code needs it.
struct InstInfo {
  enum Property : u32 {
    terminator = 1 << 0,   // Branches, returns and tail calls: they end a block.
    barrier = 1 << 1,      // Control never reaches the next instruction.
    call = 1 << 2,         // Tail calls too.
    returns = 1 << 3,      // Leaves the function, so the epilogue comes before it. Tail calls too.
    commutative = 1 << 4,  // Its first two uses may be exchanged.
    reads_flags = 1 << 5,
    writes_flags = 1 << 6,
    loads = 1 << 7,
    stores = 1 << 8,
    side_effects = 1 << 9,
    variadic = 1 << 10,       // Takes operands beyond the row's, which bring their own roles.
    indirect_jump = 1 << 11,  // Through a jump table or a label's address.
    pseudo = 1 << 12,         // Has no encoding: the target expands it after allocation.
    // Its tied definition may take another register at no cost: the target then picks a three-address form.
    untieable = 1 << 13,
    relaxed = 1 << 19,    // It is no direct branch, but like one it holds the distance to its first block operand.
    frameless = 1 << 20,  // A pseudo-instruction whose expansion may run before the prologue.
  };

  std::string_view name;
  Span<const Operand> operands;  // Definitions first. Each gives a role, any fixed register and any class.
  RegSet clobbers;               // Destroyed after the uses are read; definitions may take them.
  u32 properties = 0;
  u8 memory_size = 0;  // The bytes that an operand with the `memory` role reads from a slot.

  constexpr bool has(u32 any_of) const { return properties & any_of; }
};

}  // namespace lathe::machine
