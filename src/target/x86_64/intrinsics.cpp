// Selects the llvm.x86.* intrinsics, each as the instruction that the table gives it.

#include "target/x86_64/intrinsics.h"

#include "support/error.h"
#include "target/x86_64/encoding.h"
#include "target/x86_64/vector_select.h"

namespace lathe::x86_64 {
namespace {

using Form = Intrinsic::Form;
using ir::Op;
using machine::Opcode;

class IntrinsicCall {
 public:
  IntrinsicCall(Selector& selector, Value value, std::string_view name, const Intrinsic& intrinsic)
      : s(selector),
        value_(value),
        name_(name),
        intrinsic_(intrinsic),
        arguments_(s.source.operands(value)),
        operands_(s.function.arena()) {}

  void select() {
    switch (intrinsic_.form) {
      case Form::plain:
      case Form::immediate: return select_in_order();
      case Form::reversed: return produce({1, 0});
      case Form::in_place: return produce({0, 0});
      case Form::shift: return select_shift();
      case Form::test: emit({0, 1}); return s.produce(MOVZX32rr8, read_flags(intrinsic_.condition));
      case Form::compare:
      case Form::compare_below: return select_comparison();
      case Form::string:
      case Form::string_test: return select_string();
      case Form::masked_move:
        add_all({0, 1});
        operands_.push_back(s.use(argument(2)));
        return emit({});
      case Form::gather: return select_gather();
      case Form::wide_result: return select_wide_result();
      case Form::wide_operand: return emit({0, 2, 1});
      case Form::random:
        operands_.push_back(s.define(result(0)));
        emit({});
        return s.emit(MOVZX32rr8, s.define(result(1)), read_flags(Condition::b));
      case Form::with_carry: return select_with_carry();
      case Form::clears_vectors: operands_.push_back(s.function.make_clobbers(vector_registers)); return emit({});
    }
  }

 private:
  // A module may declare an intrinsic with any type.
  [[noreturn]] void reject() const { fail("the intrinsic '", name_, "' is called with the wrong types"); }

  Value argument(u32 index) const {
    if (index >= arguments_.size()) reject();
    return arguments_[index];
  }

  Value result(u32 index) const {
    const Value member(value_.index + 1 + index);
    if (s.type(value_) != ir::types::results || s.op(member) != Op::result) reject();
    return member;
  }

  u32 constant_argument(u32 index) const {
    if (s.op(argument(index)) != Op::constant)
      fail("the intrinsic '", name_, "' needs a constant for operand ", index + 1);
    return s[argument(index)].bits();
  }

  void add(const Address& memory) { operands_.append(memory.operands()); }
  void add_immediate(u32 index) { operands_.push_back(Operand::immediate(constant_argument(index) & 255)); }
  void add_all(std::initializer_list<u32> indices) {
    for (const u32 index : indices) {
      const Value value = argument(index);
      if (s.type(value).is_pointer()) {
        add(address(s, value));
      } else {
        operands_.push_back(s.use(value));
      }
    }
  }

  void emit(std::initializer_list<u32> indices) { emit(indices, intrinsic_.opcode); }
  void emit(std::initializer_list<u32> indices, Opcode opcode) {
    add_all(indices);
    const Span<const Operand> row = s.function.info(opcode).operands;
    if (operands_.size() != row.size() + (intrinsic_.form == Form::clears_vectors)) reject();
    for (u32 i = 0; i < row.size(); ++i)
      if (!suits(operands_[i], row[i])) reject();
    s.emit_list(opcode, operands_);
  }
  void produce(std::initializer_list<u32> indices) {
    operands_.push_back(s.define(value_));
    emit(indices);
  }

  bool suits(const Operand& given, const Operand& wanted) const {
    if (!given.is_vreg()) return true;
    auto registers = [](machine::RegClass reg_class) { return register_info.classes[reg_class].regs; };
    return given.is_def() == wanted.is_def() &&
           !(registers(s.function.vregs[given.vreg()].reg_class) & registers(wanted.detail)).empty();
  }

  VReg read_flags(Condition condition) { return s.compute(gpr32, SETCCr, condition); }

  void select_in_order() {
    const bool has_immediate = intrinsic_.form == Form::immediate;
    if (arguments_.size() < has_immediate) reject();
    const u32 count = arguments_.size() - has_immediate;
    Opcode opcode = intrinsic_.opcode;
    if (!s.type(value_).is_void()) operands_.push_back(s.define(value_));
    for (u32 index = 0; index < count; ++index) {
      if (index == 1 && count == 2 && reads_whole_vector(opcode) && is_in_memory(s, argument(index))) {
        opcode = memory_forms[opcode];
        add(vector_address(s, argument(index)));
      } else {
        add_all({index});
      }
    }
    if (has_immediate) add_immediate(count);
    emit({}, opcode);
  }

  // Whether the instruction's memory form reads all of its second operand.
  bool reads_whole_vector(Opcode opcode) const {
    const ir::Type type = s.type(argument(1));
    return type.is_vector() && s.function.info(opcode).memory_size == type.store_size();
  }

  // A count too large for the lanes shifts everything out.
  void select_shift() {
    operands_.push_back(s.define(value_));
    add_all({0});
    const Value count = argument(1);
    if (s.type(count) != ir::types::i32) reject();
    const bool is_constant = s.op(count) == Op::constant;
    operands_.push_back(is_constant ? Operand::immediate(std::min<u64>(s[count].bits(), 255))
                                    : Operand::use(s.compute(vec128, MOVDI2PDIrr, count)));
    emit({}, is_constant ? intrinsic_.opcode : intrinsic_.other);
  }

  // An unordered result sets ZF, PF and CF.
  void select_comparison() {
    const u32 first = intrinsic_.form == Form::compare_below;
    emit({first, 1 - first});
    VReg holds = read_flags(intrinsic_.condition);
    if (intrinsic_.condition == Condition::e) holds = s.compute(gpr32, AND32rr, holds, read_flags(Condition::np));
    if (intrinsic_.condition == Condition::ne) holds = s.compute(gpr32, OR32rr, holds, read_flags(Condition::p));
    s.produce(MOVZX32rr8, holds);
  }

  void select_string() {
    const bool is_test = intrinsic_.form == Form::string_test;
    operands_.push_back(is_test ? Operand::define(s.new_vreg(gpr32)) : s.define(value_));
    const bool has_lengths = arguments_.size() == 5;
    if (has_lengths) {
      add_all({0, 2, 1, 3});
    } else {
      add_all({0, 1});
    }
    add_immediate(has_lengths ? 4 : 2);
    emit({});
    if (is_test) s.produce(MOVZX32rr8, read_flags(intrinsic_.condition));
  }

  // The operands are the other lanes, the base, the indices, the mask and the scale.
  void select_gather() {
    const u32 scale = constant_argument(4);
    if (!std::has_single_bit(scale) || scale > 8) fail("the intrinsic '", name_, "' needs a scale of 1, 2, 4 or 8");
    operands_.append({s.define(value_), Operand::define(s.new_vreg(s.type(argument(3))))});
    add_all({0});
    add({.base = s.use(argument(1)), .index = s.use(argument(2)), .scale_log2 = static_cast<u8>(floor_log2(scale))});
    emit({3});
  }

  // RDTSCP has a second result.
  void select_wide_result() {
    const VReg low = s.new_vreg(gpr32);
    const VReg high = s.new_vreg(gpr32);
    const bool has_two = s.type(value_) == ir::types::results;
    operands_.append({Operand::define(low), Operand::define(high)});
    if (has_two) operands_.push_back(s.define(result(1)));
    if (!arguments_.empty()) add_all({0});
    emit({});
    s.emit(OR64rr, s.define(has_two ? result(0) : value_), s.compute(gpr64, SHL64ri, high, 32), low);
  }

  // Adding 255 to a byte carries unless the byte is zero.
  void select_with_carry() {
    operands_.push_back(s.define(result(1)));
    add_all({1, 2});
    s.compute(gpr32, ADD8ri, argument(0), -1);
    emit({});
    s.emit(SETCCr, s.define(result(0)), Condition::b);
  }

  Selector& s;
  const Value value_;
  const std::string_view name_;
  const Intrinsic& intrinsic_;
  const Span<const Value> arguments_;
  Vec<Operand> operands_;
};

}  // namespace

void select_intrinsic(Selector& s, Value value) {
  const std::string_view name = s.source.module()[s[value].global()].name;
  const Intrinsic* intrinsic = find_intrinsic(name);
  if (!intrinsic) unsupported("the intrinsic '", name, "'");
  if (!s.features.has_all(required_features[intrinsic->opcode]))
    unsupported("the intrinsic '", name, "' with this function's target features");
  IntrinsicCall(s, value, name, *intrinsic).select();
}

}  // namespace lathe::x86_64
