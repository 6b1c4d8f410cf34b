// Selects inline assembly: brings each input to its place, emits one INLINEASM, and takes the outputs from theirs.

#include <algorithm>
#include <utility>

#include "target/x86_64/assembler.h"
#include "target/x86_64/inline_asm_constraints.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using machine::AsmConstraint;
using machine::no_reg;
using machine::Opcode;
using machine::RegClass;
using Kind = AsmOperand::Kind;

constexpr u32 most_operands = 1024;

// How a value of some size moves between memory and a register of each bank, and the x87 stack.
struct Access {
  Opcode load;
  Opcode store;
};

Access access(RegClass reg_class, u32 size) {
  constexpr Access general[] = {{MOVZX32rm8, MOV8mr}, {MOVZX32rm16, MOV16mr}, {MOV32rm, MOV32mr}, {MOV64rm, MOV64mr}};
  constexpr Access vector[] = {{MOVSSrm, MOVSSmr}, {MOVSDrm, MOVSDmr}, {MOVUPSrm, MOVUPSmr}, {VMOVUPSYrm, VMOVUPSYmr}};
  const u32 size_log2 = floor_log2(std::bit_ceil(size));
  return reg_class < fpr32 ? general[size_log2] : vector[std::max(size_log2, 2U) - 2];
}

Access x87_access(ir::Type type) {
  if (type == ir::types::f80) return {LD_F80m, ST_FP80m};
  return type == ir::types::f64 ? Access{LD_F64m, ST_FP64m} : Access{LD_F32m, ST_FP32m};
}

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
    read_clobbers();
    push_x87_inputs();
    operands_.push_back(Operand::of(machine::OperandKind::extra, s[statement_].payload()));
    for (u32 index = 0; index < places_.size(); ++index) add_operand(index);
    operands_.push_back(s.function.make_clobbers(clobbers_));
    operands_.append(first_ties_);
    operands_.append(tail_);
    machine::check_fixed_asm_registers(operands_);
    s.emit_list(INLINEASM, operands_);

    // Flags first, since taking another output may write them.
    for (const bool flags : {true, false})
      for (const Output& output : outputs_)
        if ((places_[output.index].kind == Kind::flag) == flags) take_output(output);
    pop_x87_stack();
    // Such a template may push or call, so it needs an aligned stack and no red zone.
    s.function.frame.has_calls |= call_.assembly->aligns_stack;
    if (s.op(statement_) == ir::Op::asm_br) branch();
  }

 private:
  // A part of an output, where the statement leaves it.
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

  void read_clobbers() {
    for (const std::string_view name : constraints_.clobbers) {
      if (const std::optional<u32> position = find_x87_register(name)) x87_popped_ |= 1 << *position;
      // The others, such as flags, masks and MMX, name registers that never hold a value across a statement.
      const std::optional<NamedRegister> found =
          find_register(name.starts_with("zmm") ? concat('x', name.substr(1)) : name);
      if (found) clobbers_.add(found->reg % first_high_byte);
    }
    clobbers_.remove(rsp);
  }

  // Operands.

  void describe(Kind kind, u32 detail = 0, u32 size = 0) {
    const AsmOperand shape{kind, static_cast<u8>(size), static_cast<u16>(detail)};
    operands_.push_back(Operand::immediate(std::bit_cast<i32>(shape)));
  }

  void add_operand(u32 index) {
    const AsmPlace& place = places_[index];
    if (place.kind == Kind::reg) return add_registers(index);
    describe(place.kind, place.detail);
    if (place.kind == Kind::address) {
      operands_.append(memory_for(index).operands());
    } else if (place.kind == Kind::immediate) {
      const ir::Inst& constant = s[value(index)];
      operands_.push_back(
          s.function.make_immediate(type(index) == ir::types::i1 ? constant.bits() : constant.signed_bits()));
    } else if (place.kind == Kind::symbol) {
      const ir::Inst& leaf = s[value(index)];
      const bool is_global = leaf.op() == ir::Op::global_address;
      operands_.push_back(
          Operand::of(is_global ? machine::OperandKind::global : machine::OperandKind::label, leaf.payload()));
      operands_.push_back(s.function.make_immediate(is_global ? leaf.offset() : 0));
    } else if (place.kind == Kind::flag) {
      outputs_.push_back({index});
    } else if (place.kind == Kind::label && place.detail == 1) {
      chosen_label_ = s.new_vreg(gpr32);
      operands_.push_back(Operand::define(chosen_label_));
    }
  }

  // The template names only the first of a value's parts.
  void add_registers(u32 index) {
    const AsmPlace& place = places_[index];
    describe(Kind::reg, 0, std::bit_ceil(type(index).store_size()));
    for (u32 part = 0; part < part_count(index); ++part) {
      const machine::Reg fixed = place.regs[part];
      const u8 role = fixed == no_reg ? 0 : Operand::fixed;
      Operand operand{machine::OperandKind::vreg, role, fixed, place.reg_class};
      if (fixed == rsp) {
        operand = Operand::physical(rsp);
        if (is_output(index)) outputs_.push_back({index, part});
      } else if (is_output(index)) {
        add_definition(operand, index, part);
      } else {
        operand.value = input(index, part, place.reg_class).index;
      }
      (part == 0 ? operands_ : tail_).push_back(operand);
    }
  }

  // The nth tied definition pairs with the nth tied use, so the uses keep the order of their definitions.
  void add_definition(Operand& operand, u32 index, u32 part) {
    const AsmPlace& place = places_[index];
    if (place.tied_input != AsmPlace::untied && part < part_count(place.tied_input)) {
      operand.role |= Operand::tied;
      Operand use = operand;
      use.value = input(place.tied_input, part, place.reg_class).index;
      (part == 0 ? first_ties_ : tail_).push_back(use);
    }
    const bool is_final = constraint(index).is_result() && type(index, part) != ir::types::i1 &&
                          is_general(place.reg_class) == is_general(s.class_of(type(index, part)));
    const VReg reg = is_final ? s.vreg(value(index, part)) : s.new_vreg(place.reg_class);
    if (!is_final) outputs_.push_back({index, part, reg});
    operand.value = reg.index;
    operand.role |= Operand::def | (constraint(index).is_early ? Operand::early : 0);
  }

  static bool is_general(RegClass reg_class) { return reg_class < fpr32; }

  // The same bits in a register of the same bank as `reg_class`.
  VReg in_bank(VReg reg, RegClass reg_class) {
    if (is_general(s.function.vregs[reg].reg_class) == is_general(reg_class)) return reg;
    return s.compute(reg_class, is_general(reg_class) ? MOVSDto64rr : MOV64toSDrr, reg);
  }

  VReg input(u32 index, u32 part, RegClass reg_class) {
    if (!constraint(index).is_indirect) return in_bank(s.vreg(value(index, part)), reg_class);
    if (type(index).is_void()) unsupported("an operand of this size in a register of inline assembly");
    const RegClass loaded = s.class_of(type(index));
    return in_bank(s.compute(loaded, access(loaded, type(index).store_size()).load, address(s, value(index))),
                   reg_class);
  }

  u32 size_in_memory(u32 index) const {
    u32 size = 0;
    for (u32 part = 0; part < part_count(index); ++part) size += part_size(index, part);
    return size;
  }
  u32 part_size(u32 index, u32 part) const { return std::bit_ceil(type(index, part).store_size()); }

  // Room for a value of `size` bytes, and for the four that the narrowest vector store writes.
  Address new_temporary(u32 size) {
    return {Operand::slot(s.function.slots.add({align_to(size, 8), size > 8 ? 16U : 8U}))};
  }

  void store_input(u32 index, Address to) {
    for (u32 part = 0; part < part_count(index); to.displacement += part_size(index, part++)) {
      if (type(index, part).is_void()) unsupported("a tie between memory operands of inline assembly");
      const RegClass reg_class = s.class_of(type(index, part));
      s.emit(access(reg_class, part_size(index, part)).store, to, input(index, part, reg_class));
    }
  }

  Address memory_for(u32 index) {
    const AsmPlace& place = places_[index];
    const bool has_tie = place.tied_input != AsmPlace::untied;
    if (constraint(index).is_indirect || place.is_pointer) {
      const Address pointee = address(s, value(index));
      const bool is_itself = has_tie && value(place.tied_input) == value(index);
      if (has_tie && !is_itself) store_input(place.tied_input, pointee);
      return pointee;
    }
    const Address temporary =
        new_temporary(std::max(size_in_memory(index), has_tie ? size_in_memory(place.tied_input) : 0));
    if (has_tie || !is_output(index)) store_input(has_tie ? place.tied_input : index, temporary);
    Address at = temporary;
    for (u32 part = 0; is_output(index) && part < part_count(index); at.displacement += part_size(index, part++))
      outputs_.push_back({index, part, {}, at});
    return temporary;
  }

  void take_output(const Output& output) {
    const AsmPlace& place = places_[output.index];
    const ir::Type result_type = type(output.index, output.part);
    const RegClass reg_class = s.class_of(result_type);
    const Access moves = access(reg_class, result_type.store_size());
    VReg reg;
    if (place.kind == Kind::flag)
      reg = s.compute(reg_class, MOVZX32rr8, s.compute(gpr32, SETCCr, place.detail));
    else if (place.kind == Kind::address)
      reg = s.compute(reg_class, moves.load, output.address);
    else
      reg = in_bank(output.reg ? output.reg : s.compute(gpr64, MOV64rr, Operand::physical(rsp)), reg_class);

    if (constraint(output.index).is_indirect) return s.emit(moves.store, address(s, value(output.index)), reg);
    if (result_type == ir::types::i1 && place.kind != Kind::flag) reg = s.compute(gpr32, AND32ri, reg, 1);
    s.alias(value(output.index, output.part), reg);
  }

  // The x87 stack, which is empty before and after. GCC's manual gives the rules in "x86 Floating-Point asm Operands":
  // the template pops the inputs that are tied or clobbered, and pushes the outputs.

  // Gives the inputs or the outputs their positions, and returns who is at each.
  Vec<u32> arrange_x87_stack(bool outputs) {
    Vec<u32> stack(s.function.arena());
    for (const bool is_fixed : {true, false}) {
      for (u32 index = 0; index < places_.size(); ++index) {
        const bool is_tied = places_[index].kind == Kind::same;
        AsmPlace& place = places_[is_tied ? places_[index].detail : index];
        if (place.kind != Kind::x87 || is_output(index) != outputs) continue;
        if ((place.detail != AsmPlace::any_position) != is_fixed) continue;
        if (!is_fixed) place.detail = std::ranges::find(stack, AsmPlace::untied) - stack.begin();
        if (place.detail >= stack.size()) stack.resize(place.detail + 1, AsmPlace::untied);
        if (std::exchange(stack[place.detail], index) != AsmPlace::untied) fail_on_x87_stack();
        if (is_tied) x87_popped_ |= 1 << std::min<u32>(place.detail, 8);
      }
    }
    if (stack.size() > 8 || std::ranges::count(stack, AsmPlace::untied) != 0) fail_on_x87_stack();
    return stack;
  }

  [[noreturn]] static void fail_on_x87_stack() { fail("the x87 operands of inline assembly do not form a stack"); }

  void push_x87_inputs() {
    x87_outputs_ = arrange_x87_stack(true);
    const Vec<u32> inputs = arrange_x87_stack(false);
    for (u32 position = inputs.size(); position-- > 0;) {
      const u32 index = inputs[position];
      if (!type(index).is_float() || constraint(index).is_indirect) fail_on_x87_stack();
      const Address temporary = new_temporary(size_in_memory(index));
      store_input(index, temporary);
      s.emit(x87_access(type(index)).load, temporary);
      x87_left_ += !(x87_popped_ >> position & 1);
    }
  }

  void pop_x87_stack() {
    for (const u32 index : x87_outputs_) {
      const Address temporary = new_temporary(size_in_memory(index));
      s.emit(x87_access(type(index)).store, temporary);
      s.emit(access(s.class_of(type(index)), size_in_memory(index)).load, s.define(value(index)), temporary);
    }
    for (u32 i = 0; i < x87_left_; ++i) s.emit(ST_FPrr, 0);
  }

  void branch() {
    const u32 label_count = std::ranges::count(places_, Kind::label, &AsmPlace::kind);
    if (label_count + 1 != s.source.edges(s.current_block()).size())
      fail("'callbr' has a different number of destinations than its constraints");
    if (label_count > 1) return select_table_branch(s, chosen_label_);
    if (label_count == 1 && s.successor(0) != s.successor(1)) {
      s.emit(TEST32rr, chosen_label_, chosen_label_);
      s.jump_if(Condition::ne, s.successor(1));
    }
    s.jump(s.successor(0));
  }

  Selector& s;
  const Value statement_;
  const ir::Call& call_;
  const machine::AsmConstraints constraints_;
  Vec<AsmPlace> places_;
  Vec<Operand> operands_{s.function.arena()};
  Vec<Operand> tail_{s.function.arena()};        // The second parts of values, and the uses tied to them.
  Vec<Operand> first_ties_{s.function.arena()};  // The uses tied to first parts.
  Vec<Output> outputs_{s.function.arena()};
  machine::RegSet clobbers_;
  VReg chosen_label_;
  Vec<u32> x87_outputs_{s.function.arena()};
  u32 x87_popped_ = 0;  // A bit for each position.
  u32 x87_left_ = 0;    // The inputs that the template leaves on the stack.
};

}  // namespace

void lower_inline_asm(Selector& s, Value value) { StatementSelector(s, value).select(); }

}  // namespace lathe::x86_64
