// The table of intrinsics. A name has one row for each signature that LLVM 14 to 22 have given it.
//
// A signature is a letter for each parameter but metadata, a colon, and a letter for the result or for each member of
// a struct result. The first of `i f v x` is the overloaded type, which others refer to.
//
//   i  integers (scalar or vector)   =  the overloaded type      b  i1     n  any scalar integer
//   f  floats                        e  its element              c  i8     p  a pointer
//   v  any vector                    m  i1s in its shape         w  i32    *  whatever is left
//   x  any value                     I F P  integers, floats or pointers in its shape

#include "read/intrinsics.h"

#include <algorithm>
#include <vector>

#include "ir/module.h"
#include "read/constant.h"

namespace lathe::read {
namespace {

using enum Intrinsic::Form;
using ir::MathFunction;
using ir::Op;

struct Row {
  template <typename Payload = u32>
  constexpr Row(std::string_view base_name, std::string_view letters, Intrinsic::Form form, Op op = Op::undef,
                Payload payload = {})
      : name(base_name), signature(letters), meaning{form, op, false, static_cast<u32>(payload)} {}

  std::string_view name;
  std::string_view signature;
  Intrinsic meaning;
};

constexpr Row math(std::string_view name, std::string_view signature, MathFunction function) {
  return {name, signature, plain, Op::math, function};
}

constexpr Row lane_row(std::string_view name, std::string_view signature, LaneIntrinsic which) {
  return {name, signature, lanes, Op::undef, which};
}

constexpr Row rows[] = {
    // Integers.
    {"abs", "ib:=", plain, Op::abs},
    {"smin", "i=:=", plain, Op::smin},
    {"smax", "i=:=", plain, Op::smax},
    {"umin", "i=:=", plain, Op::umin},
    {"umax", "i=:=", plain, Op::umax},
    {"uadd.sat", "i=:=", plain, Op::uadd_sat},
    {"sadd.sat", "i=:=", plain, Op::sadd_sat},
    {"usub.sat", "i=:=", plain, Op::usub_sat},
    {"ssub.sat", "i=:=", plain, Op::ssub_sat},
    {"ushl.sat", "i=:=", plain, Op::ushl_sat},
    {"sshl.sat", "i=:=", plain, Op::sshl_sat},
    {"ctpop", "i:=", plain, Op::ctpop},
    {"bswap", "i:=", plain, Op::bswap},
    {"bitreverse", "i:=", plain, Op::bitreverse},
    {"ctlz", "ib:=", count_zeros, Op::ctlz},
    {"cttz", "ib:=", count_zeros, Op::cttz},
    {"fshl", "i==:=", funnel_shift, Op::fshl},
    {"fshr", "i==:=", funnel_shift, Op::fshr},
    {"uadd.with.overflow", "i=:=m", overflow, Op::uadd_overflow, Op::add},
    {"sadd.with.overflow", "i=:=m", overflow, Op::sadd_overflow, Op::add},
    {"usub.with.overflow", "i=:=m", overflow, Op::usub_overflow, Op::sub},
    {"ssub.with.overflow", "i=:=m", overflow, Op::ssub_overflow, Op::sub},
    {"umul.with.overflow", "i=:=m", overflow, Op::umul_overflow, Op::mul},
    {"smul.with.overflow", "i=:=m", overflow, Op::smul_overflow, Op::mul},
    {"scmp", "i=:I", three_way, Op::icmp, ir::Predicate::slt},
    {"ucmp", "i=:I", three_way, Op::icmp, ir::Predicate::ult},

    // Floating point.
    {"fabs", "f:=", plain, Op::fabs},
    {"copysign", "f=:=", plain, Op::copysign},
    {"sqrt", "f:=", plain, Op::sqrt},
    {"fma", "f==:=", plain, Op::fma},
    {"fmuladd", "f==:=", plain, Op::fmuladd},
    {"minnum", "f=:=", plain, Op::minnum},
    {"maxnum", "f=:=", plain, Op::maxnum},
    {"minimum", "f=:=", plain, Op::minimum},
    {"maximum", "f=:=", plain, Op::maximum},
    {"minimumnum", "f=:=", number_extreme, Op::minimum},
    {"maximumnum", "f=:=", number_extreme, Op::maximum},
    {"floor", "f:=", plain, Op::floor},
    {"ceil", "f:=", plain, Op::ceil},
    {"trunc", "f:=", plain, Op::ftrunc},
    {"rint", "f:=", plain, Op::rint},
    {"nearbyint", "f:=", plain, Op::nearbyint},
    {"round", "f:=", plain, Op::round},
    {"roundeven", "f:=", plain, Op::roundeven},
    {"canonicalize", "f:=", canonicalize},
    {"arithmetic.fence", "f:=", plain, Op::freeze},
    {"is.fpclass", "fw:m", immediate, Op::is_fpclass},
    {"fptoui.sat", "f:I", plain, Op::fptoui_sat},
    {"fptosi.sat", "f:I", plain, Op::fptosi_sat},
    math("sin", "f:=", MathFunction::sin),
    math("cos", "f:=", MathFunction::cos),
    math("tan", "f:=", MathFunction::tan),
    math("asin", "f:=", MathFunction::asin),
    math("acos", "f:=", MathFunction::acos),
    math("atan", "f:=", MathFunction::atan),
    math("atan2", "f=:=", MathFunction::atan2),
    math("sinh", "f:=", MathFunction::sinh),
    math("cosh", "f:=", MathFunction::cosh),
    math("tanh", "f:=", MathFunction::tanh),
    math("exp", "f:=", MathFunction::exp),
    math("exp2", "f:=", MathFunction::exp2),
    math("exp10", "f:=", MathFunction::exp10),
    math("log", "f:=", MathFunction::log),
    math("log2", "f:=", MathFunction::log2),
    math("log10", "f:=", MathFunction::log10),
    math("pow", "f=:=", MathFunction::pow),
    math("powi", "fn:=", MathFunction::powi),
    math("ldexp", "fI:=", MathFunction::ldexp),
    math("lround", "f:I", MathFunction::lround),
    math("llround", "f:I", MathFunction::llround),
    math("lrint", "f:I", MathFunction::lrint),
    math("llrint", "f:I", MathFunction::llrint),
    math("frexp", "f:=I", MathFunction::frexp),
    math("modf", "f:==", MathFunction::modf),
    math("sincos", "f:==", MathFunction::sincos),

    // Vectors.
    {"vector.reduce.add", "i:e", reduce, Op::reduce, Op::add},
    {"vector.reduce.mul", "i:e", reduce, Op::reduce, Op::mul},
    {"vector.reduce.and", "i:e", reduce, Op::reduce, Op::bit_and},
    {"vector.reduce.or", "i:e", reduce, Op::reduce, Op::bit_or},
    {"vector.reduce.xor", "i:e", reduce, Op::reduce, Op::bit_xor},
    {"vector.reduce.smin", "i:e", reduce, Op::reduce, Op::smin},
    {"vector.reduce.smax", "i:e", reduce, Op::reduce, Op::smax},
    {"vector.reduce.umin", "i:e", reduce, Op::reduce, Op::umin},
    {"vector.reduce.umax", "i:e", reduce, Op::reduce, Op::umax},
    {"vector.reduce.fadd", "ef:e", reduce, Op::reduce, Op::fadd},
    {"vector.reduce.fmul", "ef:e", reduce, Op::reduce, Op::fmul},
    {"vector.reduce.fmin", "f:e", reduce, Op::reduce, Op::minnum},
    {"vector.reduce.fmax", "f:e", reduce, Op::reduce, Op::maxnum},
    {"vector.reduce.fminimum", "f:e", reduce, Op::reduce, Op::minimum},
    {"vector.reduce.fmaximum", "f:e", reduce, Op::reduce, Op::maximum},
    lane_row("vector.reverse", "v:=", LaneIntrinsic::reverse),
    lane_row("experimental.vector.reverse", "v:=", LaneIntrinsic::reverse),
    lane_row("vector.extract", "vn:v", LaneIntrinsic::extract),
    lane_row("vector.insert", "vvn:=", LaneIntrinsic::insert),
    lane_row("stepvector", ":v", LaneIntrinsic::step),
    lane_row("experimental.stepvector", ":v", LaneIntrinsic::step),
    lane_row("get.active.lane.mask", "nn:v", LaneIntrinsic::active_mask),
    lane_row("experimental.cttz.elts", "ib:n", LaneIntrinsic::first_active),
    lane_row("experimental.vector.extract.last.active", "vme:e", LaneIntrinsic::last_active),

    // Memory. LLVM 22 moved the masked operations' alignment to an attribute, and dropped the size of a lifetime.
    {"memcpy", "ppnb:", block_memory, Op::memcpy},
    {"memcpy.inline", "ppnb:", block_memory, Op::memcpy, true},
    {"memmove", "ppnb:", block_memory, Op::memmove},
    {"memset", "pcnb:", block_memory, Op::memset},
    {"memset.inline", "pcnb:", block_memory, Op::memset, true},
    {"masked.load", "pmv:=", masked_memory, Op::masked_load},
    {"masked.load", "pwmv:=", masked_memory, Op::masked_load},
    {"masked.store", "vpm:", masked_memory, Op::masked_store},
    {"masked.store", "vpwm:", masked_memory, Op::masked_store},
    {"masked.gather", "Pmv:=", masked_memory, Op::gather},
    {"masked.gather", "Pwmv:=", masked_memory, Op::gather},
    {"masked.scatter", "vPm:", masked_memory, Op::scatter},
    {"masked.scatter", "vPwm:", masked_memory, Op::scatter},
    {"masked.expandload", "pmv:=", masked_memory, Op::expand_load},
    {"masked.compressstore", "vpm:", masked_memory, Op::compress_store},
    {"lifetime.start", "p:", lifetime, Op::lifetime_start},
    {"lifetime.start", "np:", lifetime, Op::lifetime_start},
    {"lifetime.end", "p:", lifetime, Op::lifetime_end},
    {"lifetime.end", "np:", lifetime, Op::lifetime_end},
    {"prefetch", "pwww:", prefetch},
    {"ptrmask", "xI:=", pointer_mask},
    {"load.relative", "pn:p", load_relative},
    {"clear_cache", "pp:", clear_cache},
    {"threadlocal.address", "x:=", identity},  // Naming the global has already given this thread's copy.

    // The stack and the machine.
    {"stacksave", ":p", plain, Op::stack_save},
    {"stackrestore", "p:", plain, Op::stack_restore},
    {"va_start", "p:", plain, Op::va_start},
    {"va_copy", "pp:", plain, Op::va_copy},
    {"va_end", "p:", dropped},
    {"frameaddress", "w:p", immediate, Op::frame_address},
    {"returnaddress", "w:p", immediate, Op::return_address},
    {"addressofreturnaddress", ":p", plain, Op::return_address_slot},
    {"stackguard", ":p", plain, Op::stack_guard},
    {"thread.pointer", ":p", plain, Op::thread_pointer},
    {"readcyclecounter", ":n", plain, Op::cycle_counter},
    {"eh.sjlj.setjmp", "p:w", plain, Op::builtin_setjmp},
    {"eh.sjlj.longjmp", "p:", plain, Op::builtin_longjmp},
    {"eh.typeid.for", "p:w", type_id},
    {"trap", ":", plain, Op::trap, ir::TrapKind::trap},
    {"debugtrap", ":", plain, Op::trap, ir::TrapKind::debug},
    {"ubsantrap", "c:", sanitizer_trap},

    // Hints and questions for the optimiser.
    {"expect", "x*:=", expect},
    {"expect.with.probability", "x*:=", expect},
    {"annotation", "x*:=", identity},
    {"ptr.annotation", "x*:=", identity},
    {"launder.invariant.group", "x:=", identity},
    {"strip.invariant.group", "x:=", identity},
    {"ssa.copy", "x:=", identity},
    {"objectsize", "pbbb:n", object_size},
    {"is.constant", "x:b", is_constant},
    {"allow.runtime.check", ":b", constant, Op::constant, true},
    {"allow.ubsan.check", "c:b", constant, Op::constant, true},
    {"experimental.widenable.condition", ":b", constant, Op::constant, true},
    {"assume", "b:", assume},
    {"donothing", ":", dropped},
    {"sideeffect", ":", dropped},
    {"fake.use", "*:", dropped},
    {"pseudoprobe", "*:", dropped},
    {"var.annotation", "*:", dropped},
    {"codeview.annotation", ":", dropped},
    {"invariant.start", "np:p", dropped},
    {"invariant.end", "pnp:", dropped},
    {"experimental.noalias.scope.decl", ":", dropped},
    {"dbg.declare", ":", debug},
    {"dbg.value", ":", debug},
    {"dbg.addr", ":", debug},
    {"dbg.assign", ":", debug},
    {"dbg.label", ":", debug},
};

// What follows "experimental.constrained." is one of these, or one of the rows above.
constexpr Row strict_rows[] = {
    {"fadd", "f=:=", plain, Op::fadd},
    {"fsub", "f=:=", plain, Op::fsub},
    {"fmul", "f=:=", plain, Op::fmul},
    {"fdiv", "f=:=", plain, Op::fdiv},
    {"frem", "f=:=", plain, Op::frem},
    {"fptoui", "f:I", cast, Op::fptoui, CastKind::fptoui},
    {"fptosi", "f:I", cast, Op::fptosi, CastKind::fptosi},
    {"uitofp", "i:F", cast, Op::uitofp, CastKind::uitofp},
    {"sitofp", "i:F", cast, Op::sitofp, CastKind::sitofp},
    {"fptrunc", "f:F", cast, Op::fptrunc, CastKind::fptrunc},
    {"fpext", "f:F", cast, Op::fpext, CastKind::fpext},
    {"fcmp", "f=:m", strict_compare},
    {"fcmps", "f=:m", strict_compare, Op::fcmp, ir::flag::signaling},
};

// The namespaces that LLVM gives to processors' own intrinsics, and what else only a processor can answer.
constexpr std::string_view target_prefixes[] = {"aarch64.", "arm.", "hexagon.", "ppc.", "x86.", "get.rounding"};

// Whether `name` is `base` followed by nothing but the types that it is overloaded on, such as ".p0.v4i32".
bool is_overload_of(std::string_view name, std::string_view base) {
  if (!name.starts_with(base)) return false;
  const std::string_view suffix = name.substr(base.size());
  if (suffix.empty()) return true;
  if (suffix.size() < 3 || suffix[0] != '.') return false;
  return (suffix[2] >= '0' && suffix[2] <= '9') || suffix.starts_with(".bf16") || suffix.starts_with(".ppcf128") ||
         suffix.starts_with(".s_") || suffix.starts_with(".sl_");
}

bool matches_letter(char letter, Type type, Type overloaded) {
  switch (letter) {
    case 'i': return has_integers(type);
    case 'f': return has_floats(type);
    case 'v': return type.is_vector();
    case 'x': return is_value_type(type);
    case '=': return type == overloaded;
    case 'e': return type == overloaded.element() && overloaded.is_vector();
    case 'm': return type == overloaded.with_element(types::i1);
    case 'I': return has_integers(type) && same_shape(type, overloaded);
    case 'F': return has_floats(type) && same_shape(type, overloaded);
    case 'P': return has_pointers(type) && same_shape(type, overloaded);
    case 'b': return type == types::i1;
    case 'c': return type == types::i8;
    case 'w': return type == types::i32;
    case 'n': return type.is_integer();
    default: return type.is_pointer();
  }
}

bool matches_letters(std::string_view letters, Span<const Type> actual, Type overloaded) {
  for (size_t i = 0; i < letters.size(); ++i) {
    if (letters[i] == '*') return true;
    if (i == actual.size() || !matches_letter(letters[i], actual[i], overloaded)) return false;
  }
  return letters.size() == actual.size();
}

bool matches_signature(const ir::TypeTable& table, std::string_view signature, const FunctionType& type) {
  std::vector<Type> params(type.params.begin(), type.params.end());
  std::erase(params, metadata_type);
  const size_t overloaded_at = signature.find_first_of("ifvx");
  const Type overloaded = overloaded_at < params.size() ? params[overloaded_at] : Type();

  const size_t colon = signature.find(':');
  const std::string_view result_letters = signature.substr(colon + 1);
  Span<const Type> results(&type.result, !type.result.is_void());
  if (result_letters.size() > 1 && type.result.is_aggregate()) results = table[type.result].members;
  return matches_letters(signature.substr(0, colon), params, overloaded) &&
         matches_letters(result_letters, results, overloaded);
}

Intrinsic search(Span<const Row> candidates, const ir::TypeTable& table, std::string_view name,
                 const FunctionType& type) {
  Intrinsic failure{unknown};
  for (const Row& row : candidates) {
    if (!is_overload_of(name, row.name)) continue;
    if (matches_signature(table, row.signature, type)) return row.meaning;
    failure.form = ill_typed;
  }
  return failure;
}

Intrinsic classify(const ir::TypeTable& table, std::string_view name, const FunctionType& type, u32 attributes) {
  if (std::ranges::any_of(target_prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); })) {
    constexpr u32 pure = ir::attribute::reads_no_memory | ir::attribute::writes_no_memory;
    if (!std::ranges::all_of(type.params, is_value_type)) return {unknown};
    return {target, (attributes & pure) == pure && !type.result.is_void() ? Op::pure_intrinsic : Op::intrinsic};
  }
  constexpr std::string_view strict_prefix = "experimental.constrained.";
  if (!name.starts_with(strict_prefix)) return search(rows, table, name, type);
  name.remove_prefix(strict_prefix.size());
  Intrinsic found = search(strict_rows, table, name, type);
  if (found.form == unknown) found = search(rows, table, name, type);
  found.is_strict = true;
  return found;
}

}  // namespace

Intrinsic find_intrinsic(const ir::TypeTable& table, std::string_view name, const FunctionType& type, u32 attributes) {
  Intrinsic intrinsic = classify(table, name.substr(std::string_view("llvm.").size()), type, attributes);
  if (intrinsic.op == Op::bswap && type.result.element_bits() % 16 != 0) intrinsic.form = ill_typed;
  intrinsic.type = &type;
  return intrinsic;
}

}  // namespace lathe::read
