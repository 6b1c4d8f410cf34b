// What a target tells the legaliser: the types and operations that it has, for one set of CPU features.
//
// A target's constructor lists its scalar types and the operations on each. Every target has i1, i8, i16 and i32,
// if only to load, store, extend and truncate them: an operation that a type lacks is done in a wider one.
#pragma once

#include <array>
#include <initializer_list>

#include "ir/builder.h"

namespace lathe::legalize {

// A set of the scalar types that some target has in a register, and of void.
class TypeSet {
 public:
  constexpr TypeSet() = default;
  constexpr TypeSet(std::initializer_list<ir::Type> members) {
    for (const ir::Type type : members) bits_ |= bit(type);
  }

  constexpr bool has(ir::Type type) const { return bits_ & bit(type); }
  constexpr TypeSet operator|(TypeSet other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  // Integers of 2^n bits take bit n, pointers bit 8 + n, and the other kinds a bit each above those.
  static constexpr u32 bit(ir::Type type) {
    if (type.is_vector()) return 0;
    if (!type.is_integer() && !type.is_pointer()) return 1U << (16 + static_cast<u32>(type.kind()));
    const u32 width = type.element_bits();
    return width > 128 || (width & (width - 1)) ? 0 : type.is_integer() ? width : width << 8;
  }

  u32 bits_ = 0;
};

struct Limits {
  ir::Type word;             // The widest integer that the target has. Wider ones are split into these.
  ir::Type widest_move;      // For inline copies. It may be a vector.
  u32 atomic_bits;           // The widest lock-free access. At twice a word, the target selects cmpxchg_pair.
  bool allows_misalignment;  // If not, a scalar must be aligned to its size or to a word.
  bool moves_pairs = false;  // One instruction loads or stores two registers, so inline copies go two at a time.
  bool promotes_short_vectors = false;  // In calls, integer lanes widen to fill the narrowest vector register.
  bool runtime_ends_cleanups = false;   // C++ resumes unwinding by __cxa_end_cleanup, as the ARM EHABI has it.
  bool has_multiplier = true;           // If not, selection still takes a word's `mul`, but it is the last resort.
};

class Legality {
 public:
  explicit Legality(const Limits& target_limits) : limits(target_limits) {}
  virtual ~Legality() = default;

  // Whether values of a scalar or vector type live in one register.
  bool has_type(ir::Type type) const { return type.is_vector() ? has_vector_type(type) : scalars_.has(type); }
  // Whether selection handles an instruction, all of whose types the target has.
  bool has_operation(const ir::Function& function, const ir::Inst& inst) const;
  // Whether these results, which may still have types that the target lacks, come back in registers. If not, the
  // caller passes a pointer to room for them.
  virtual bool can_return(const ir::Signature& signature) const = 0;

  // Fails if the target's convention wants the vector in a kind of register that Lathe does not use.
  virtual void check_vector_param(ir::Type) const {}
  // Whether selection takes a `reduce` by this operation, with no start, of one register of this type.
  virtual bool has_reduction(ir::Op, ir::Type) const { return false; }

  // The same questions about scalars, without an instruction. A comparison or a test for overflow goes by the type
  // of its operands.
  bool has_scalar(ir::Type type) const { return scalars_.has(type); }
  bool has(ir::Op op, ir::Type type) const { return operations_[static_cast<u8>(op)].has(type); }
  bool has_conversion(ir::Op op, ir::Type from, ir::Type to) const;
  bool has_atomic(ir::RmwOp op) const { return atomics_ >> static_cast<u8>(op) & 1; }
  // The narrowest integer of at least `bits` bits that the target has, or that is a whole number of words.
  ir::Type container(u32 bits) const;

  const Limits limits;

 protected:
  virtual bool has_vector_type(ir::Type) const { return false; }
  virtual bool has_vector_operation(const ir::Function&, const ir::Inst&) const { return false; }

  // What a scalar or a vector becomes to cross a call.
  struct Parts {
    ir::Type type;
    u32 count;
  };
  Parts parts_of(ir::Type type) const;

  // Also allows what every target does with every type that it has: moves, loads, stores, calls and the like.
  void allow_types(TypeSet types);
  void allow(std::initializer_list<ir::Op> ops, TypeSet types);
  // For the conversions that involve a float, bitcast included.
  void allow_conversion(ir::Op op, TypeSet from, TypeSet to);
  void allow_atomics(std::initializer_list<ir::RmwOp> ops);

 private:
  struct Conversion {
    ir::Op op;
    TypeSet from;
    TypeSet to;
  };

  bool has_atomic_access(const ir::Function& function, const ir::Inst& inst) const;

  TypeSet scalars_;
  std::array<TypeSet, ir::op_count> operations_;
  std::array<Conversion, 16> conversions_;
  u32 conversion_count_ = 0;
  u32 atomics_ = 0;
};

// Whether the instruction makes a vector or takes one apart. Calls and returns only pass theirs on.
bool is_vector_operation(const ir::Function& function, const ir::Inst& inst);
bool is_atomic(const ir::Inst& inst);
// What a load, store, atomic_rmw or cmpxchg reads or writes.
ir::Type accessed_type(const ir::Function& function, const ir::Inst& inst);

// Leaves only types and operations that the target has: no aggregates, switch_br, resume or math. Returns whether
// it made code that is worth simplifying.
bool legalize(ir::Function& function, const Legality& legality, ir::Builder::Mode mode);

}  // namespace lathe::legalize
