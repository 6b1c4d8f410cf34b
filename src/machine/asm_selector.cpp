// Emits one statement of inline assembly, once its operands have places. See asm_selector.h.
#include "machine/asm_selector.h"

#include <algorithm>

#include "machine/target.h"

namespace lathe::machine {
namespace {

constexpr u32 most_operands = 1024;

}  // namespace

AsmSelector::AsmSelector(Selector& s, Value statement, const AsmCodes& codes)
    : call_(s.source.call(s[statement])),
      places_(s.function.arena()),
      selector_(s),
      statement_(statement),
      codes_(codes),
      constraints_(call_, s.function.arena()),
      operands_(s.function.arena()),
      tail_(s.function.arena()),
      first_ties_(s.function.arena()),
      outputs_(s.function.arena()) {}

void AsmSelector::select(Opcode opcode) {
  if (constraints_.operands.size() > most_operands)
    unsupported("inline assembly with over ", most_operands, " operands");
  choose_places();
  RegSet clobbers;
  for (const std::string_view name : constraints_.clobbers) clobbers |= clobbered_by(name);

  before_statement();
  operands_.push_back(Operand::of(OperandKind::extra, selector_[statement_].payload()));
  for (u32 index = 0; index < places_.size(); ++index) add_operand(index);
  operands_.push_back(selector_.function.make_clobbers(clobbers));
  operands_.append(first_ties_);
  operands_.append(tail_);
  check_fixed_asm_registers(selector_.function, operands_);
  selector_.emit_list(opcode, operands_);

  // Flags first, since taking another output may write them.
  for (const bool flags : {true, false})
    for (const Output& output : outputs_)
      if ((places_[output.index].kind == Kind::flag) == flags) take_output(output);
  after_statement();
  // Such a template may push or call, so it needs an aligned stack and no red zone.
  selector_.function.frame.has_calls |= call_.assembly->aligns_stack;
  if (selector_.op(statement_) == ir::Op::asm_br) branch();
}

Value AsmSelector::value(u32 index, u32 part) const {
  const u32 position = constraint(index).values.start + part;
  if (!constraint(index).is_result()) return selector_.source.operands(statement_)[position];
  return selector_.type(statement_) == ir::types::results ? Value(statement_.index + 1 + position) : statement_;
}

void AsmSelector::add_operand(u32 index) {
  Function& function = selector_.function;
  const AsmPlace& place = places_[index];
  const u32 size = place.kind == Kind::reg ? part_size(index, 0) : 0;
  const u32 header = operands_.size();
  operands_.push_back(
      Operand::immediate(std::bit_cast<i32>(AsmOperand{place.kind, static_cast<u8>(size), place.detail})));

  if (place.kind == Kind::reg) {
    add_registers(index);
  } else if (place.kind == Kind::address) {
    add_address(memory_for(index), is_output(index), operands_);
  } else if (place.kind == Kind::immediate) {
    const ir::Inst& number = selector_[value(index)];
    operands_.push_back(function.make_immediate(type(index) == ir::types::i1 ? number.bits() : number.signed_bits()));
  } else if (place.kind == Kind::symbol) {
    const ir::Inst& leaf = selector_[value(index)];
    const bool is_global = leaf.op() == ir::Op::global_address;
    operands_.push_back(Operand::of(is_global ? OperandKind::global : OperandKind::label, leaf.payload()));
    operands_.push_back(function.make_immediate(is_global ? leaf.offset() : 0));
  } else if (place.kind == Kind::flag) {
    outputs_.push_back({index});
  } else if (place.kind == Kind::label && place.detail == 1) {
    chosen_label_ = selector_.new_vreg(ir::types::i32);
    operands_.push_back(Operand::define(chosen_label_));
  }
  operands_[header].detail = operands_.size() - header - 1;
}

// The template names only the first of a value's parts.
void AsmSelector::add_registers(u32 index) {
  const AsmPlace& place = places_[index];
  for (u32 part = 0; part < part_count(index); ++part) {
    const Reg fixed = part < std::size(place.regs) ? place.regs[part] : no_reg;
    const u8 role = fixed == no_reg ? 0 : Operand::fixed;
    Operand operand{OperandKind::vreg, role, fixed, place.reg_class};
    if (place.is_unallocated) {
      operand = Operand::physical(fixed);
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
void AsmSelector::add_definition(Operand& operand, u32 index, u32 part) {
  const AsmPlace& place = places_[index];
  if (place.tied_input != AsmPlace::untied && part < part_count(place.tied_input)) {
    operand.role |= Operand::tied;
    Operand use = operand;
    use.value = input(place.tied_input, part, place.reg_class).index;
    (part == 0 ? first_ties_ : tail_).push_back(use);
  }
  const bool is_final = constraint(index).is_result() && type(index, part) != ir::types::i1 &&
                        share_registers(place.reg_class, own_class(type(index, part)));
  const VReg reg = is_final ? selector_.vreg(value(index, part)) : selector_.new_vreg(place.reg_class);
  if (!is_final) outputs_.push_back({index, part, reg});
  operand.value = reg.index;
  operand.role |= Operand::def | (constraint(index).is_early ? Operand::early : 0);
}

bool AsmSelector::share_registers(RegClass a, RegClass b) const {
  const Span<const RegClassInfo> classes = selector_.function.target.registers.classes;
  return !(classes[a].regs & classes[b].regs).empty();
}

VReg AsmSelector::in_bank(VReg reg, ir::Type type, RegClass reg_class) {
  return share_registers(selector_.function.vregs[reg].reg_class, reg_class) ? reg : transfer(reg, type, reg_class);
}

VReg AsmSelector::input(u32 index, u32 part, RegClass reg_class) {
  const ir::Type own = type(index, part);
  const Value given = value(index, part);
  if (own.is_void()) unsupported("an operand of this size in a register of inline assembly");
  const VReg reg = constraint(index).is_indirect ? load(own, {given})
                   : own == ir::types::i1        ? bit_as_number(given)
                                                 : selector_.vreg(given);
  return in_bank(reg, own, reg_class);
}

u32 AsmSelector::size_in_memory(u32 index) const {
  u32 size = 0;
  for (u32 part = 0; part < part_count(index); ++part) size += part_size(index, part);
  return size;
}

// Rounded up, since a narrow value's store may write a whole word.
AsmMemory AsmSelector::new_temporary(u32 size) {
  return {.slot = selector_.function.slots.add({align_to(size, 8), size > 8 ? 16U : 8U})};
}

void AsmSelector::store_input(u32 index, AsmMemory to) {
  for (u32 part = 0; part < part_count(index); to.offset += part_size(index, part++)) {
    const ir::Type own = type(index, part);
    if (own.is_void()) unsupported("a tie between memory operands of inline assembly");
    const Value given = value(index, part);
    store(own, constraint(index).is_indirect ? load(own, {given}) : selector_.vreg(given), to);
  }
}

AsmMemory AsmSelector::memory_for(u32 index) {
  const AsmPlace& place = places_[index];
  const bool has_tie = place.tied_input != AsmPlace::untied;
  if (constraint(index).is_indirect || place.is_pointer) {
    const AsmMemory pointee{value(index)};
    if (has_tie && value(place.tied_input) != value(index)) store_input(place.tied_input, pointee);
    return pointee;
  }
  const AsmMemory temporary =
      new_temporary(std::max(size_in_memory(index), has_tie ? size_in_memory(place.tied_input) : 0));
  if (has_tie || !is_output(index)) store_input(has_tie ? place.tied_input : index, temporary);
  AsmMemory at = temporary;
  for (u32 part = 0; is_output(index) && part < part_count(index); at.offset += part_size(index, part++))
    outputs_.push_back({index, part, {}, at});
  return temporary;
}

VReg AsmSelector::read_output(const AsmPlace&, ir::Type) {
  internal_error("an output of inline assembly has a place that its target cannot read");
}

void AsmSelector::take_output(const Output& output) {
  const AsmPlace& place = places_[output.index];
  const Value result = value(output.index, output.part);
  const bool is_bit = type(output.index, output.part) == ir::types::i1;
  const ir::Type own = is_bit ? ir::types::i8 : type(output.index, output.part);
  const VReg reg = place.kind == Kind::address
                       ? load(own, output.memory)
                       : in_bank(output.reg ? output.reg : read_output(place, own), own, own_class(own));
  if (constraint(output.index).is_indirect) return store(own, reg, {result});
  // A flag needs no masking. Nor does it need moving, unless bits have registers of their own.
  const bool is_ready = place.kind == Kind::flag && selector_.class_of(ir::types::i1) == own_class(own);
  is_bit && !is_ready ? define_bit(result, reg) : selector_.alias(result, reg);
}

void AsmSelector::branch() {
  if (label_count_ + 1 != selector_.source.edges(selector_.current_block()).size())
    fail("'callbr' has a different number of destinations than its constraints");
  const bool has_choice = label_count_ > 1 || (label_count_ == 1 && selector_.successor(0) != selector_.successor(1));
  has_choice ? branch_on(chosen_label_, label_count_ + 1) : selector_.jump(selector_.successor(0));
}

}  // namespace lathe::machine
