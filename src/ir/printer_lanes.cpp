// Spells out the operations that only the vector legaliser makes, as ops.def defines them.
#include "ir/printer_instruction.h"
#include "ir/printer_syntax.h"

namespace lathe::ir {
namespace {

// With its type.
std::string splat(Type type, i64 number) { return concat(type, " splat (", type.element(), ' ', number, ')'); }
std::string without_type(const std::string& typed) { return typed.substr(typed.find("> ") + 2); }

// A shuffle mask of `lanes` lanes that keeps the first `kept` in place.
std::string leading_lanes(u32 kept, u32 lanes) {
  std::string list;
  for (u32 lane = 0; lane < lanes; ++lane) syntax::add_item(list, lane < kept ? concat("i32 ", lane) : "i32 poison");
  return concat('<', lanes, " x i32> <", list, '>');
}

}  // namespace

std::string InstructionPrinter::lane_operation(Value value) {
  const Inst& inst = function_[value];
  const Op op = inst.op();
  const Type type = inst.type();
  const Type source = function_.type(inst[0]);
  const Type booleans = source.with_element(types::i1);
  const Arguments in = arguments(value);
  auto operand = [&](u32 index) { return concat(in[index].type, ' ', in[index].value); };
  // These give their result's type and name.
  auto step = [&](Type result, const auto&... parts) { return concat(result, ' ', temporary(parts...)); };
  auto binary = [&](std::string_view opcode, const std::string& a, const std::string& b) {
    return step(type, opcode, ' ', a, ", ", without_type(b));
  };
  auto signs = [&] {
    const Type integers = source.as_integer();
    return step(booleans, "icmp slt ", step(integers, "bitcast ", operand(0), " to ", integers), ", zeroinitializer");
  };

  switch (op) {
    case Op::lane_compare:
      return concat("sext ",
                    step(booleans, inst.predicate() < Predicate::eq ? "fcmp " : "icmp ", inst.predicate(), ' ',
                         operand(0), ", ", in[1].value),
                    " to ", type);
    case Op::lane_select: return concat("select ", signs(), ", ", operand(1), ", ", operand(2));
    case Op::lane_signs: {
      const Type bits = Type::integer(source.lanes());
      return concat(bits == type ? "bitcast " : "zext ", step(bits, "bitcast ", signs(), " to ", bits), " to ", type);
    }
    case Op::shl_all:
    case Op::lshr_all:
    case Op::ashr_all: {
      const Type lane = type.element();
      const std::string_view resize = lane.bits() < 32 ? "trunc " : lane.bits() > 32 ? "zext " : "bitcast ";
      const std::string first =
          step(type, "insertelement ", type, " poison, ", step(lane, resize, operand(1), " to ", lane), ", i32 0");
      const std::string amounts =
          temporary("shufflevector ", first, ", ", type, " poison, <", type.lanes(), " x i32> zeroinitializer");
      return concat(op == Op::shl_all    ? Op::shl
                    : op == Op::lshr_all ? Op::lshr
                                         : Op::ashr,
                    ' ', operand(0), ", ", amounts);
    }
    case Op::convert_low: {
      const u32 lanes = std::min(source.lanes(), type.lanes());
      const Type converted = Type::vector(type.element(), lanes);
      const std::string low = step(Type::vector(source.element(), lanes), "shufflevector ", operand(0), ", ", source,
                                   " poison, ", leading_lanes(lanes, lanes));
      return concat("shufflevector ", step(converted, inst.reduction(), ' ', low, " to ", converted), ", ", converted,
                    " poison, ", leading_lanes(lanes, type.lanes()));
    }
    case Op::pack_signed:
    case Op::pack_unsigned: {
      const Type both = Type::vector(source.element(), type.lanes());
      const i64 largest = low_mask(type.element_bits() - (op == Op::pack_signed));
      auto clamp = [&](std::string_view base, const std::string& lanes, i64 limit) {
        const std::string name = to_string(both);
        return temporary(
            spell_intrinsic(name, base, {both}, {{name, lanes}, {name, without_type(splat(both, limit))}}));
      };
      const std::string joined =
          temporary("shufflevector ", operand(0), ", ", operand(1), ", ", leading_lanes(type.lanes(), type.lanes()));
      return concat("trunc ", both, ' ',
                    clamp("smin", clamp("smax", joined, op == Op::pack_signed ? ~largest : 0), largest), " to ", type);
    }
    case Op::umul_halves:
    case Op::smul_halves: {
      const std::string half = splat(type, type.element_bits() / 2);
      auto extend = [&](u32 index) {
        return binary(op == Op::umul_halves ? "lshr" : "ashr", binary("shl", operand(index), half), half);
      };
      const std::string left = extend(0);
      return concat("mul ", left, ", ", without_type(extend(1)));
    }
    default: {
      const std::string either = binary("or", operand(0), operand(1));
      return concat("sub ", either, ", ",
                    without_type(binary("lshr", binary("xor", operand(0), operand(1)), splat(type, 1))));
    }
  }
}

}  // namespace lathe::ir
