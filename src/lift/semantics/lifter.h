// What the operations share: one instruction's operands, as values.
//
// An operation is written once for a mnemonic, whatever rows the table has for it. It finds its operands by their
// types and by their order in the syntax, so `reg(0)` is the first register that the assembly names.
#pragma once

#include <optional>

#include "legalize/term.h"
#include "lift/semantics/processor.h"
#include "target/arm/decoder.h"

namespace lathe::lift {

using legalize::Term;

class Lifter {
 public:
  using OperandType = arm::OperandType;
  using Type = ir::Type;
  using Value = ir::Value;

  Lifter(Processor& target, const arm::Decoded& decoded, Span<const arm::Field> fields, RegSet live_after);

  // ---- The syntax.
  std::string_view syntax() const { return arm::syntaxes[inst.opcode].text; }
  std::string_view mnemonic() const { return syntax().substr(0, syntax().find(' ')); }  // With its types: `vadd.i$`.
  u32 register_count() const { return register_count_; }
  Reg reg(u32 place) const { return inst[register_field(place).index]; }
  OperandType kind(u32 place) const { return register_field(place).type; }
  u32 bits(u32 place) const { return 32 * width_of(register_field(place)); }
  // The `nth` operand of a type.
  std::optional<u32> find(OperandType type, u32 nth = 0) const;
  u32 immediate(u32 nth = 0) const { return *find(OperandType::imm, nth); }
  u32 last_immediate() const { return inst[fields_.back().index]; }

  // ---- Values.
  Term wrap(Value value) const { return {build, value}; }
  Term constant(Type type, u64 bits) const { return wrap(build.constant(type, bits)); }
  Term word(u32 value) const { return constant(ir::types::i32, value); }
  Term truth(bool value) const { return constant(ir::types::i1, value); }
  Term load(Type type, Value address) const { return wrap(processor.load(type, address)); }
  Term call_named(std::string_view name, Type result, std::initializer_list<Value> arguments) const {
    return wrap(processor.named_call(name, result, {arguments.begin(), arguments.size()}));
  }

  // ---- Core registers and flags.
  Term read(Reg number) const;
  Term core(u32 place) const { return read(reg(place)); }
  // Writing the pc jumps as `bx` does, once the rest is done.
  void write(Reg number, Value value);
  void set(u32 place, Value value) { write(reg(place), value); }
  // Two registers as an i64.
  Term pair(u32 low, u32 high) const { return join(core(low), core(high)); }
  void set_pair(u32 low, u32 high, Term value);
  static Term join(Term low, Term high) { return high.zext(ir::types::i64) << 32 | low.zext(ir::types::i64); }

  bool sets_flags() const { return inst.info().has(machine::InstInfo::writes_flags); }
  bool wants(Reg flag) const { return live_after_.has(flag); }
  template <typename Compute>
  void set_flag(Reg flag, Compute compute) {
    if (wants(flag)) processor.write(flag, compute());
  }
  // Sets N and Z, if the instruction sets flags.
  void describe(Term result);
  // Q is set if the i1 is true, and never cleared.
  template <typename Compute>
  void note_saturation(Compute compute) {
    set_flag(flag_q, [&] { return wrap(processor.read_to_merge(flag_q, ir::types::i1)) | compute(); });
  }

  // ---- VFP and NEON.
  Term read(Reg first, Type type) const { return wrap(processor.read(first, type)); }
  // A register as lanes of a type. One that holds a single lane is a scalar.
  Term lanes(u32 place, Type lane) const { return read(reg(place), filling(bits(place), lane)); }
  // The last register, in the type of `other`. If it is one lane, as in `d1[0]`, that is repeated.
  Term last_like(Term other) const;
  // The integer lanes that the `size` operand gives, which are the smaller where there are two sizes.
  Type lane_type() const;
  bool is_signed() const;
  static Type filling(u32 bits, Type lane) {
    return bits == lane.bits() ? lane : Type::vector(lane, bits / lane.bits());
  }

  void finish();

  Processor& processor;
  ir::Builder& build;
  const arm::Decoded& inst;

 private:
  arm::Field register_field(u32 place) const {
    assert(place < register_count_);
    return registers_[place];
  }

  const Span<const arm::Field> fields_;
  const RegSet live_after_;
  arm::Field registers_[arm::Decoded::most_operands];
  u32 register_count_ = 0;
  Value target_;
};

// The address in brackets whose base register is at `place`, with any offset or index.
class Addressing {
 public:
  Addressing(Lifter& lifter, u32 place);
  void write_back() const;  // If the syntax asks for it.

  Term address;

 private:
  Lifter& lifter_;
  const u32 place_;
  const Term moved_;
  bool writes_back_;
};

// The `size` bytes of `ldm`, `push` and their like, whose mnemonic says on which side of the base they lie.
class ListAddressing {
 public:
  ListAddressing(Lifter& lifter, u32 size);
  Term at(u32 offset) const { return base_ + (first_ + offset); }
  u32 first_offset() const { return first_; }
  u32 movement() const { return writes_back_ ? step_ : 0; }
  void write_back() const;

 private:
  Lifter& lifter_;
  const Reg reg_;
  const Term base_;
  u32 first_;
  u32 step_;
  bool writes_back_;
};

// A vector of `count` lanes, each of which is the lane of `a`, and then of `b`, that `source` gives for its number.
template <typename Source>
Term permute(Term a, Term b, u32 count, Source source) {
  i32 mask[32];
  for (u32 lane = 0; lane < count; ++lane) mask[lane] = source(lane);
  return a.wrap(a.builder().shuffle(a, b, {mask, count}));
}
Term repeat(Term scalar, ir::Type vector);
Term concatenate(Term a, Term b);
Term lane_of(Term vector, u32 lane);
Term with_lane(Term vector, u32 lane, Term element);
// The same number of integer lanes, twice or half as wide.
ir::Type widened(ir::Type type);
ir::Type narrowed(ir::Type type);

// Integer operations whose operands are signed or unsigned.
Term shift_right(Term a, u32 amount, bool is_signed);  // By any amount.
Term difference(Term a, Term b, bool is_signed);       // The absolute one.
Term halved_sum(Term a, Term b, bool is_signed);       // These two round down, and cannot overflow.
Term halved_difference(Term a, Term b, bool is_signed);
// Brings a signed value into the range of a narrower one. The type stays.
Term clamp(Term a, u32 bits, bool to_signed);

// An operation applies to the rows whose mnemonic is its name. Failing that, `vadd.f` applies to `vadd.f32`, `vadd` to
// `vadd.i8`, and `add` to `adds`.
struct Operation {
  std::string_view name;  // Or several, with spaces between them.
  void (*lift)(Lifter&);
};

extern const Span<const Operation> arithmetic_operations;
extern const Span<const Operation> multiply_operations;
extern const Span<const Operation> packed_operations;
extern const Span<const Operation> memory_operations;
extern const Span<const Operation> system_operations;
extern const Span<const Operation> float_operations;
extern const Span<const Operation> vector_operations;
extern const Span<const Operation> lane_operations;

// A register after the `shift` operand, if there is one.
Term shifted_register(Lifter& lifter, u32 place);
// N, Z, C and V as the top four bits of a word, for `mrs`, `vmrs` and their like. `first` is flag_n or float_n.
Term pack_flags(Lifter& lifter, Reg first);
void unpack_flags(Lifter& lifter, Reg first, Term word);
// Restores the status from the SPSR, which only firmware can.
void return_from_exception(Lifter& lifter, Term target);

}  // namespace lathe::lift
