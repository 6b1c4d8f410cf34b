// Selects inline assembly: brings each input to its place, emits one INLINEASM, and takes the outputs from theirs.

#include "target/ppc64/inline_asm_constraints.h"

namespace lathe::ppc64 {
namespace {

using machine::AsmConstraint;
using machine::no_reg;
using machine::OperandKind;
using machine::RegClass;

constexpr u32 most_operands = 1024;

class StatementSelector {
 public:
  StatementSelector(Selector& s, Value statement)
      : s(s),
        statement_(statement),
        call_(s.source.call(s[statement])),
        constraints_(call_, s.function.arena()),
        places_(place_asm_operands(s, statement, constraints_)) {}

  void select() {
    if (places_.size() > most_operands) unsupported("inline assembly with over ", most_operands, " operands");
    operands_.push_back(Operand::of(OperandKind::extra, s[statement_].payload()));
    for (u32 index = 0; index < places_.size(); ++index) add_operand(index);
    operands_.push_back(s.function.make_clobbers(read_clobbers()));
    operands_.append(first_ties_);
    operands_.append(tail_);
    machine::check_fixed_asm_registers(operands_);
    s.emit_list(INLINEASM, operands_);
    for (const Output& output : outputs_) take_output(output);
    if (s.op(statement_) == ir::Op::asm_br) branch();
  }

 private:
  // A part of an output, in the register or the memory where the statement leaves it.
  struct Output {
    u32 index;
    u32 part;
    VReg reg;
    Address address;
  };

  const AsmConstraint& constraint(u32 index) const { return constraints_.operands[index]; }
  bool is_output(u32 index) const { return constraint(index).kind == AsmConstraint::Kind::output; }
  u32 part_count(u32 index) const { return constraint(index).values.count; }
  ir::Type type(u32 index, u32 part = 0) const { return asm_operand_type(call_.signature, constraint(index), part); }
  // A result or an argument.
  Value value(u32 index, u32 part = 0) const {
    const u32 position = constraint(index).values.start + part;
    if (!constraint(index).is_result()) return s.source.operands(statement_)[position];
    return s.type(statement_) == ir::types::results ? Value(statement_.index + 1 + position) : statement_;
  }

  // The others, such as `ctr` and `xer`, name registers that never hold a value across a statement.
  machine::RegSet read_clobbers() const {
    machine::RegSet clobbers;
    for (const std::string_view name : constraints_.clobbers) {
      if (const std::optional<machine::Reg> reg = find_register(name)) clobbers.add(*reg);
      if (name == "lr" || name == "lr8") s.function.frame.has_calls = true;
      if (name == "r2" || name == "r13") unsupported("inline assembly that clobbers ", name);
      if (name.size() != 3 || !name.starts_with("cr") || name[2] < '1' || name[2] > '7') continue;
      const machine::Reg first = cr0_lt + 4 * (name[2] - '0');
      if (!value_bits.has(first)) unsupported("inline assembly that clobbers ", name, ", which callers keep");
      clobbers |= machine::RegSet::range(first, first + 3);
    }
    return clobbers - reserved_registers;
  }

  void add(AsmKind kind, Operand first, Operand second = {}) {
    for (const Operand operand : {Operand::immediate(static_cast<i32>(kind)), first, second})
      operands_.push_back(operand);
  }

  void add_operand(u32 index) {
    const AsmPlace& place = places_[index];
    switch (place.kind) {
      case AsmKind::memory: {
        // The template may write its outputs before it uses the address.
        Operand base = Operand::use(memory_for(index));
        base.role |= is_output(index) ? Operand::late : 0;
        return add(place.kind, base);
      }
      case AsmKind::immediate: {
        const ir::Inst& number = s[value(index)];
        return add(place.kind,
                   s.function.make_immediate(type(index) == ir::types::i1 ? number.bits() : number.signed_bits()));
      }
      case AsmKind::symbol: {
        const ir::Inst& leaf = s[value(index)];
        const bool is_global = leaf.op() == ir::Op::global_address;
        return add(place.kind, Operand::of(is_global ? OperandKind::global : OperandKind::label, leaf.payload()),
                   s.function.make_immediate(is_global ? leaf.offset() : 0));
      }
      case AsmKind::label: {
        if (has_jumped_) unsupported("'asm goto' with more than one label");
        has_jumped_ = s.new_vreg(gpr);
        Operand definition = Operand::define(has_jumped_);
        definition.role |= Operand::early;
        return add(place.kind, definition);
      }
      case AsmKind::same:
        if (places_[place.tie].kind == AsmKind::out_of_r0)
          return add(AsmKind::into_r0, Operand::use(input(index, 0, gpr)));
        return add(place.kind, Operand::immediate(place.tie));
      default: return add_registers(index);
    }
  }

  // The template names only the first of a value's parts.
  void add_registers(u32 index) {
    const AsmPlace& place = places_[index];
    const u8 role = place.reg == no_reg ? 0 : Operand::fixed;
    for (u32 part = 0; part < part_count(index); ++part) {
      Operand operand{OperandKind::vreg, role, place.reg, place.reg_class};
      if (is_output(index))
        add_definition(operand, index, part);
      else
        operand.value = input(index, part, place.reg_class).index;
      part == 0 ? add(place.kind, operand) : void(tail_.push_back(operand));
    }
  }

  // The nth tied definition pairs with the nth tied use, so the uses keep the order of their definitions.
  void add_definition(Operand& operand, u32 index, u32 part) {
    const AsmPlace& place = places_[index];
    if (place.kind == AsmKind::reg && place.tie != AsmPlace::untied && part < part_count(place.tie)) {
      operand.role |= Operand::tied;
      Operand use = operand;
      use.value = input(place.tie, part, place.reg_class).index;
      (part == 0 ? first_ties_ : tail_).push_back(use);
    }
    const VReg reg = s.new_vreg(place.reg_class);
    outputs_.push_back({index, part, reg});
    operand.value = reg.index;
    operand.role |= Operand::def | (constraint(index).is_early ? Operand::early : 0);
  }

  // The same bits in a register of another bank.
  VReg in_bank(VReg reg, ir::Type type, RegClass wanted) {
    const RegClass held = s.function.vregs[reg].reg_class;
    if ((held == vr) != (wanted == vr)) unsupported("a vector in a scalar's register of inline assembly");
    if ((held == fpr) == (wanted == fpr)) return reg;
    const ir::Type format = type == ir::types::f32 ? type : ir::types::f64;
    return wanted == fpr ? bits_to_float(s, format, reg) : float_to_bits(s, format, reg);
  }

  VReg input(u32 index, u32 part, RegClass reg_class) {
    const ir::Type own = type(index, part);
    if (!constraint(index).is_indirect)
      return in_bank(own == ir::types::i1 ? zero_extended(s, value(index, part)) : s.vreg(value(index, part)), own,
                     reg_class);
    if (own.is_void()) unsupported("an operand of this size in a register of inline assembly");
    return in_bank(load(own, address(s, value(index), 0, 4)), own, reg_class);
  }

  // Memory.

  VReg in_register(Address address) { return s.compute(gpr, ADDI, address); }

  // Vectors only ever go to a temporary, which is aligned.
  VReg load(ir::Type type, Address from) {
    const VReg result = s.new_vreg(type);
    if (s.class_of(type) == vr)
      s.emit(LVX, Operand::define(result), Operand::physical(r0), in_register(from));
    else
      emit_load(s, type, result, from);
    return result;
  }

  void store(ir::Type type, VReg reg, Address to) {
    if (s.class_of(type) == vr) return s.emit(STVX, reg, Operand::physical(r0), in_register(to));
    emit_store(s, type, reg, to);
  }

  u32 offset_of(u32 index, u32 part) const {
    u32 offset = 0;
    for (u32 earlier = 0; earlier < part; ++earlier) offset += std::bit_ceil(type(index, earlier).store_size());
    return offset;
  }
  u32 size_of(u32 index) const { return offset_of(index, part_count(index)); }
  Address part_address(Operand base, u32 index, u32 part) const {
    return {base, Operand::immediate(offset_of(index, part))};
  }

  void store_input(u32 index, Operand base) {
    for (u32 part = 0; part < part_count(index); ++part) {
      const ir::Type own = type(index, part);
      if (own.is_void() || (own.is_vector() && (constraint(index).is_indirect || base.is_vreg())))
        unsupported("a tie between memory operands of inline assembly");
      const VReg reg = constraint(index).is_indirect ? input(index, part, gpr) : s.vreg(value(index, part));
      store(own, reg, part_address(base, index, part));
    }
  }

  VReg memory_for(u32 index) {
    const AsmPlace& place = places_[index];
    const bool has_tie = place.tie != AsmPlace::untied;
    if (constraint(index).is_indirect || place.is_pointer) {
      if (has_tie && value(place.tie) != value(index)) store_input(place.tie, s.use(value(index)));
      return s.vreg(value(index));
    }
    if (s.is_big_endian() && part_count(index) > 1 && !call_.assembly->text.empty())
      unsupported("a wide value in a temporary of inline assembly");
    const u32 size = std::max(size_of(index), has_tie ? size_of(place.tie) : 0);
    const Operand temporary = Operand::slot(s.function.slots.add({align_to(size, 16), 16}));
    if (has_tie || !is_output(index)) store_input(has_tie ? place.tie : index, temporary);
    for (u32 part = 0; is_output(index) && part < part_count(index); ++part)
      outputs_.push_back({index, part, {}, part_address(temporary, index, part)});
    return in_register({temporary});
  }

  void take_output(const Output& output) {
    const ir::Type own = type(output.index, output.part);
    const Value result = value(output.index, output.part);
    if (!output.reg) return s.alias(result, load(own, output.address));
    if (own == ir::types::i1) return define_low_bit(s, s.vreg(result), in_bank(output.reg, own, gpr));
    const VReg reg = in_bank(output.reg, own, s.class_of(own));
    if (constraint(output.index).is_indirect) return store(own, reg, address(s, result, 0, 4));
    s.alias(result, reg);
  }

  void branch() {
    if (s.source.edges(s.current_block()).size() != (has_jumped_ ? 2 : 1))
      fail("'callbr' has a different number of destinations than its constraints");
    if (has_jumped_ && s.successor(0) != s.successor(1)) {
      s.emit(CMPDI, has_jumped_, 0);
      s.jump_if({Operand::physical(cr0_eq), false}, s.successor(1));
    }
    s.jump(s.successor(0));
  }

  Selector& s;
  const Value statement_;
  const ir::Call& call_;
  const machine::AsmConstraints constraints_;
  const Vec<AsmPlace> places_;
  Vec<Operand> operands_{s.function.arena()};
  Vec<Operand> tail_{s.function.arena()};        // The later parts of values, and the uses tied to them.
  Vec<Operand> first_ties_{s.function.arena()};  // The uses tied to first parts.
  Vec<Output> outputs_{s.function.arena()};
  VReg has_jumped_;
};

}  // namespace

void lower_inline_asm(Selector& s, Value value) { StatementSelector(s, value).select(); }

}  // namespace lathe::ppc64
