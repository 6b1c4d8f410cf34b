// Spells loads, stores, atomics, and the operations on blocks of memory and on some of a vector's lanes.

#include "ir/printer_instruction.h"
#include "ir/printer_syntax.h"

namespace lathe::ir {
namespace {

using syntax::add_item;

std::string_view to_string(Ordering ordering) {
  static constexpr std::string_view names[] = {"",        "unordered", "monotonic", "acquire",
                                               "release", "acq_rel",   "seq_cst"};
  return names[static_cast<u8>(ordering)];
}

std::string_view to_string(RmwOp op) {
  static constexpr std::string_view names[] = {
      "xchg", "add",  "sub",  "and",  "nand",      "or",        "xor",       "max",      "min",      "umax",    "umin",
      "fadd", "fsub", "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum"};
  return names[static_cast<u8>(op)];
}

std::string atomicity(Access access) {
  if (access.ordering == Ordering::not_atomic) return "";
  return concat(access.single_thread ? " syncscope(\"singlethread\") " : " ", to_string(access.ordering));
}

// A failed cmpxchg writes nothing, so it cannot release.
Ordering failure_ordering(Ordering success) {
  return success == Ordering::release   ? Ordering::monotonic
         : success == Ordering::acq_rel ? Ordering::acquire
                                        : success;
}

}  // namespace

std::string InstructionPrinter::memory(Value value) {
  const Inst& inst = function_[value];
  const Access access = inst.access();
  std::string operands;
  for (const Value operand : function_.operands(inst)) add_item(operands, typed(operand));
  const std::string_view atomic = access.ordering == Ordering::not_atomic ? "" : " atomic";
  const std::string_view qualifier = access.is_volatile ? " volatile " : " ";
  const std::string tail = concat(operands, atomicity(access));
  const std::string align = concat(", align ", access.alignment());
  switch (inst.op()) {
    case Op::load: return concat("load", atomic, qualifier, type_of(value), ", ", tail, align);
    case Op::store: return concat("store", atomic, qualifier, tail, align);
    case Op::atomic_rmw: return concat("atomicrmw", qualifier, to_string(access.rmw), ' ', tail, align);
    case Op::fence: return "fence" + tail;
    default: return exchange(access, inst.type(), operands);
  }
}

// A cmpxchg that gives only the old value.
std::string InstructionPrinter::exchange(Access access, Type type, const std::string& operands) {
  const std::string both = temporary("cmpxchg ", access.is_volatile ? "volatile " : "", operands, atomicity(access),
                                     ' ', to_string(failure_ordering(access.ordering)), ", align ", access.alignment());
  return concat("extractvalue { ", type, ", i1 } ", both, ", 0");
}

std::string InstructionPrinter::exchange_pair(Value value) {
  const Span<const Value> in = function_.operands(value);
  const Type word = function_.type(in[1]);
  const Type wide = Type::integer(word.bits() * 2);
  std::string operands = typed(in[0]);
  for (const u32 first : {1, 3}) {
    const std::string low = temporary("zext ", typed(in[first]), " to ", wide);
    const std::string high = temporary("zext ", typed(in[first + 1]), " to ", wide);
    append(operands, ", ", wide, ' ',
           temporary("or ", wide, ' ', low, ", ", temporary("shl ", wide, ' ', high, ", ", word.bits())));
  }
  const std::string old = temporary(exchange(function_[value].access(), wide, operands));
  const std::string low = temporary("trunc ", wide, ' ', old, " to ", word);
  const std::string high =
      temporary("trunc ", wide, ' ', temporary("lshr ", wide, ' ', old, ", ", word.bits()), " to ", word);
  const std::string first = temporary("insertvalue ", type_of(value), " undef, ", word, ' ', low, ", 0");
  return concat("insertvalue ", type_of(value), ' ', first, ", ", word, ' ', high, ", 1");
}

std::string InstructionPrinter::block_operation(Value value) {
  const Inst& inst = function_[value];
  const Access access = inst.access();
  const Span<const Value> operands = function_.operands(inst);
  Arguments list = arguments(value);
  list[0].attributes = concat(" align ", access.alignment());
  list.push_back({"i1", access.is_volatile ? "true" : "false"});
  const std::string base = concat(inst.op(), access.must_inline ? ".inline" : "");
  const Type to = function_.type(operands[0]);
  const Type size = function_.type(operands[2]);
  if (inst.op() == Op::memset) return spell_intrinsic("void", base, {to, size}, list);
  list[1].attributes = concat(" align ", u64{1} << access.source_align_log2);
  return spell_intrinsic("void", base, {to, function_.type(operands[1]), size}, list);
}

std::string InstructionPrinter::masked(Value value, std::string_view base, u32 address_index) {
  const Inst& inst = function_[value];
  const Span<const Value> operands = function_.operands(inst);
  const Type data = address_index == 0 ? inst.type() : function_.type(operands[0]);
  Arguments list = arguments(value);
  list[address_index].attributes = concat(" align ", inst.access().alignment());
  if (inst.op() == Op::lane_load || inst.op() == Op::lane_store) {
    Argument& mask = list.back();
    mask = {to_string(data.with_element(types::i1)),
            temporary("icmp slt ", mask.type, ' ', mask.value, ", zeroinitializer")};
    if (inst.op() == Op::lane_load) list.push_back({to_string(data), "zeroinitializer"});
  }
  if (inst.op() == Op::expand_load || inst.op() == Op::compress_store)
    return spell_intrinsic(type_of(value), base, {data}, list);
  return spell_intrinsic(type_of(value), base, {data, function_.type(operands[address_index])}, list);
}

}  // namespace lathe::ir
