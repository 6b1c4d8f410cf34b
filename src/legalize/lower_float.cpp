// Floating-point operations that the target lacks.
//
// half and bfloat are computed in float, and rounded after each operation. The rest is expanded where that is
// exact, and otherwise left to libgcc's soft float or to the C library.

#include "legalize/expand.h"
#include "legalize/float_format.h"
#include "legalize/library.h"
#include "legalize/lowering.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

constexpr FloatNames math_names[] = {
    LATHE_C_SUFFIXES("sin"),   LATHE_C_SUFFIXES("cos"),    LATHE_C_SUFFIXES("tan"),
    LATHE_C_SUFFIXES("asin"),  LATHE_C_SUFFIXES("acos"),   LATHE_C_SUFFIXES("atan"),
    LATHE_C_SUFFIXES("atan2"), LATHE_C_SUFFIXES("sinh"),   LATHE_C_SUFFIXES("cosh"),
    LATHE_C_SUFFIXES("tanh"),  LATHE_C_SUFFIXES("exp"),    LATHE_C_SUFFIXES("exp2"),
    LATHE_C_SUFFIXES("exp10"), LATHE_C_SUFFIXES("log"),    LATHE_C_SUFFIXES("log2"),
    LATHE_C_SUFFIXES("log10"), LATHE_C_SUFFIXES("pow"),    LATHE_FLOAT_MODES("__powi", "2"),
    LATHE_C_SUFFIXES("ldexp"), LATHE_C_SUFFIXES("lround"), LATHE_C_SUFFIXES("llround"),
    LATHE_C_SUFFIXES("lrint"), LATHE_C_SUFFIXES("llrint"), LATHE_C_SUFFIXES("frexp"),
    LATHE_C_SUFFIXES("modf"),  LATHE_C_SUFFIXES("sincos"),
};
static_assert(std::size(math_names) == math_function_count);

std::string_view name_of(MathFunction function, Type type) {
  return math_names[static_cast<u8>(function)][float_mode(type)];
}

FloatNames names_of(Op op) {
  switch (op) {
    case Op::fadd: return LATHE_FLOAT_MODES("__add", "3");
    case Op::fsub: return LATHE_FLOAT_MODES("__sub", "3");
    case Op::fmul: return LATHE_FLOAT_MODES("__mul", "3");
    case Op::fdiv: return LATHE_FLOAT_MODES("__div", "3");
    case Op::frem: return LATHE_C_SUFFIXES("fmod");
    case Op::sqrt: return LATHE_C_SUFFIXES("sqrt");
    case Op::fma: return LATHE_C_SUFFIXES("fma");
    case Op::floor: return LATHE_C_SUFFIXES("floor");
    case Op::ceil: return LATHE_C_SUFFIXES("ceil");
    case Op::ftrunc: return LATHE_C_SUFFIXES("trunc");
    case Op::rint: return LATHE_C_SUFFIXES("rint");
    case Op::nearbyint: return LATHE_C_SUFFIXES("nearbyint");
    case Op::round: return LATHE_C_SUFFIXES("round");
    case Op::roundeven: return LATHE_C_SUFFIXES("roundeven");
    case Op::minnum: return LATHE_C_SUFFIXES("fmin");
    case Op::maxnum: return LATHE_C_SUFFIXES("fmax");
    default: internal_error("no routine for '", op, "'");
  }
}

std::string_view name_of(Op op, Type type) {
  constexpr std::string_view double_double_names[] = {"__gcc_qadd", "__gcc_qsub", "__gcc_qmul", "__gcc_qdiv"};
  if (type == types::double_double && op >= Op::fadd && op <= Op::fdiv)
    return double_double_names[static_cast<u8>(op) - static_cast<u8>(Op::fadd)];
  return names_of(op)[float_mode(type)];
}

// Each of libgcc's comparisons answers so that an unordered pair fails the test that it is named for.
Term compare_in_software(Predicate predicate, Term a, Term b) {
  auto test = [&](const FloatNames& names, Predicate against_zero) {
    return call_routine(a.builder(), {names[float_mode(a.type())], types::i32}, {a, b}).is(against_zero, 0);
  };
  const bool is_inverted = predicate >= f_uno;
  auto holds = [&](Predicate against_zero) { return is_inverted ? inverse(against_zero) : against_zero; };
  switch (is_inverted ? inverse(predicate) : predicate) {
    case f_oeq: return test(LATHE_FLOAT_MODES("__eq", "2"), holds(eq));
    case f_ogt: return test(LATHE_FLOAT_MODES("__gt", "2"), holds(sgt));
    case f_oge: return test(LATHE_FLOAT_MODES("__ge", "2"), holds(sge));
    case f_olt: return test(LATHE_FLOAT_MODES("__lt", "2"), holds(slt));
    case f_ole: return test(LATHE_FLOAT_MODES("__le", "2"), holds(sle));
    case f_ord: return test(LATHE_FLOAT_MODES("__unord", "2"), holds(eq));
    case f_one:
      return is_inverted ? compare_in_software(f_uno, a, b) | compare_in_software(f_oeq, a, b)
                         : compare_in_software(f_ord, a, b) & compare_in_software(f_une, a, b);
    default: return a.wrap(a.builder().constant(types::i1, is_inverted));
  }
}

// Squares and multiplies in the order that libgcc does.
Term raise_to_constant(Term base, i64 exponent) {
  const Term one = base.wrap(power_of_two(base.builder(), base.type(), 0));
  Value product;
  for (u64 bits = exponent < 0 ? -exponent : exponent; bits; bits >>= 1) {
    if (bits & 1) product = product ? base.apply(Op::fmul, product) : base;
    if (bits > 1) base = base.apply(Op::fmul, base);
  }
  if (!product) return one;
  return exponent < 0 ? one.apply(Op::fdiv, product) : base.wrap(product);
}

// An exponent of any width as a C `int`.
Term clamp_to_int(Term value) {
  if (value.width() <= 32) return value.sext(types::i32);
  return value.apply(Op::smin, value.mask(0, 31)).apply(Op::smax, ~value.mask(0, 31)).zext(types::i32);
}

Value lower_math(Builder& build, const Inst& inst) {
  const auto function = static_cast<MathFunction>(inst.payload());
  const Span<const Value> operands = build.function().operands(inst);
  const Term a(build, operands[0]);
  const std::string_view name = name_of(function, a.type());
  switch (function) {
    case MathFunction::powi:
      if (build[operands[1]].op() == Op::constant && build[operands[1]].type().bits() <= 32)
        return raise_to_constant(a, build[operands[1]].signed_bits());
      [[fallthrough]];
    case MathFunction::ldexp: return call_routine(build, {name, a.type()}, {a, clamp_to_int({build, operands[1]})});
    case MathFunction::lround:
    case MathFunction::lrint: return call_routine(build, {name, build.function().size_type()}, {a}).sext(inst.type());
    case MathFunction::llround:
    case MathFunction::llrint: return call_routine(build, {name, types::i64}, {a}).sext(inst.type());
    default: return call_routine(build, {name, a.type()}, operands);
  }
}

// float has more than twice the precision of either, so rounding twice does no harm, except to fma.
Value compute_in_float(Builder& build, Inst inst, Type narrow) {
  const Type wide = inst.op() == Op::fma ? types::f64 : types::f32;
  Vec<Value> operands(build.function().arena());
  for (const Value operand : build.function().operands(inst))
    operands.push_back(build.type(operand) == narrow ? build.cast(Op::fpext, wide, operand) : operand);
  const Type type = inst.type() == narrow ? wide : inst.type();
  Value result;
  if (inst.has_list()) {
    result = build.add_list(inst.op(), type, operands, inst.payload());
  } else {
    Inst widened(inst.op(), type, {}, {}, inst.payload());
    for (u32 i = 0; i < operands.size(); ++i) widened[i] = operands[i];
    result = build.add(widened);
  }
  return build.cast(Op::fptrunc, inst.type(), result);
}

}  // namespace

Value lower_float(Builder& build, const Legality& legality, const Inst& inst) {
  const Op op = inst.op();
  if (op == Op::select) {
    const Term chosen =
        Term(build, inst[0]).select(Term(build, inst[1]).as_integer(), Term(build, inst[2]).as_integer());
    return chosen.bitcast(inst.type());
  }
  const Span<const Value> operands = build.function().operands(inst);
  const Type type = build.type(operands[0]);
  switch (op) {
    case Op::fmuladd:
      if (legality.has(Op::fma, type)) return build.ternary(Op::fma, type, inst[0], inst[1], inst[2]);
      [[fallthrough]];
    case Op::fneg:
    case Op::fabs:
    case Op::copysign:
    case Op::is_fpclass: return expand_float(build, inst);
    default: break;
  }
  if (type.bits() == 16) return compute_in_float(build, inst, type);

  // The expansions compare, which may raise an exception that the operation itself would not.
  const bool may_expand = legality.has(Op::fcmp, type) && !build.function().is_strict;
  switch (op) {
    case Op::math: return lower_math(build, inst);
    case Op::fcmp: return compare_in_software(inst.predicate(), {build, inst[0]}, {build, inst[1]});
    case Op::minimum:
    case Op::maximum: return expand_float(build, inst);
    case Op::minnum:
    case Op::maxnum:
      if (may_expand) return expand_float(build, inst);
      break;
    case Op::round:
      if (may_expand && legality.has(Op::ftrunc, type)) return expand_float(build, inst);
      break;
    default: break;
  }
  return call_routine(build, {name_of(op, type), type}, operands);
}

bool is_library_root(const Legality& legality, const Function& function, const Inst& call) {
  const Type type = call.type();
  const Span<const Value> operands = function.operands(call);
  return operands.size() == 2 && function.type(operands[0]) == type && legality.has(Op::sqrt, type) &&
         !function.is_strict && library_callee(function, call) == names_of(Op::sqrt)[float_mode(type)];
}

// The library is called only for a negative number.
Value lower_library_root(Builder& build, const Inst& call) {
  constexpr u32 usual_weight = 1 << 20;
  const Span<const Value> operands = build.function().operands(call);
  const Term a(build, operands[0]);
  const BlockId negative = build.new_block();
  const BlockId done = build.new_block();
  const Value root = a.apply(Op::sqrt);
  build.cond_br(a.is(f_olt, 0), build.edge(negative, {}, 1), build.edge(done, {&root, 1}, usual_weight));

  build.start_block(negative);
  Call details = build.function().call(call);
  details.attributes |= attribute::no_builtin;
  const Value failure = build.call(Op::call, details, operands);
  build.br(build.edge(done, {&failure, 1}));
  build.start_block(done);
  return build.phi(a.type());
}

std::array<Value, 2> lower_math_pair(Builder& build, MathFunction function, Value argument) {
  const Type type = build.type(argument);
  if (type.bits() == 16) {
    std::array<Value, 2> pair = lower_math_pair(build, function, build.cast(Op::fpext, types::f32, argument));
    for (Value& value : pair)
      if (build.type(value).is_float()) value = build.cast(Op::fptrunc, type, value);
    return pair;
  }
  const Temporary second(build, function == MathFunction::frexp ? types::i32 : type);
  Routine routine{.name = name_of(function, type), .may_tail_call = false};
  if (function != MathFunction::sincos) {
    routine.result = type;
    return {call_routine(build, routine, {argument, second.address()}), second.load()};
  }
  const Temporary first(build, type);
  call_routine(build, routine, {argument, first.address(), second.address()});
  return {first.load(), second.load()};
}

}  // namespace lathe::legalize
