#include "legalize/lowering.h"

#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

// The type that decides how an operation is done.
Type governing_type(const Function& function, const Inst& inst) {
  const Span<const Value> operands = function.operands(inst);
  return inst.op() == Op::select || operands.empty() ? inst.type() : function.type(operands[0]);
}

// Whether `split_scalars` knows an operation on a type that the target lacks.
bool is_split_directly(const Legality& legality, Op op, Type type) {
  switch (op) {
    case Op::mul: return legality.limits.has_multiplier || type.bits() != 2 * legality.limits.word.bits();
    case Op::add:
    case Op::sub:
    case Op::bit_and:
    case Op::bit_or:
    case Op::bit_xor:
    case Op::shl:
    case Op::lshr:
    case Op::ashr:
    case Op::icmp:
    case Op::select: return true;
    case Op::ctpop:
    case Op::ctlz:
    case Op::cttz:
    case Op::bswap: return type == legality.container(type.bits());
    default: return false;
  }
}

// Whether `split_double_doubles` knows an operation that takes or gives a ppc_fp128. `type` is its governing type.
bool is_split_in_doubles(Op op, Type type) {
  switch (op) {
    case Op::fneg:
    case Op::fabs:
    case Op::copysign:
    case Op::fcmp:
    case Op::is_fpclass:
    case Op::select:
    case Op::fptrunc:
    case Op::fpext: return true;
    case Op::sitofp:
    case Op::uitofp: return type.bits() <= 32;
    default: return false;
  }
}

// A float or a vector in a register of its own becomes several words through memory, unless the target can do it.
bool bitcast_needs_lowering(const Legality& legality, Type from, Type to) {
  if ((from.is_vector() && !legality.has_type(from)) || (to.is_vector() && !legality.has_type(to))) return false;
  if (legality.has_type(from) && legality.has_type(to))
    return !from.is_vector() && !to.is_vector() && !legality.has_conversion(Op::bitcast, from, to);
  const Type held = legality.has_type(from) ? from : to;
  if (legality.has(Op::join_words, held)) return false;
  return legality.has_type(held) &&
         (held.is_float() || (held.is_vector() && held.element_bits() >= 8 && held.bits() > 64));
}

}  // namespace

bool needs_lowering(const Legality& legality, const Function& function, const Inst& inst, bool is_optimizing) {
  const Op op = inst.op();
  switch (op) {
    case Op::call:
      return is_optimizing &&
             (is_small_block_comparison(legality, function, inst) || is_library_root(legality, function, inst));
    case Op::assume:
    case Op::memcpy:
    case Op::memmove:
    case Op::memset: return true;
    case Op::bitcast: return bitcast_needs_lowering(legality, function.type(inst[0]), inst.type());
    case Op::load:
    case Op::store:
    case Op::atomic_rmw:
    case Op::cmpxchg: {
      if (!is_atomic(inst)) return !legality.limits.allows_misalignment && is_misaligned(legality, function, inst);
      const Type type = accessed_type(function, inst);
      if (type.is_vector() || (op != Op::cmpxchg && !legality.has_scalar(type))) return true;
      return !legality.has_operation(function, inst);
    }
    case Op::trunc:
    case Op::zext:
    case Op::sext:
    case Op::pure_intrinsic:
    case Op::extract_value:
    case Op::insert_value:
    case Op::build_aggregate: return false;
    default: break;
  }
  if (!inst.has(OpInfo::floating) || inst.has(OpInfo::leaf)) return false;
  if (inst.type().is_aggregate() || is_vector_operation(function, inst)) return false;
  const Type type = governing_type(function, inst);
  if (type == types::double_double || inst.type() == types::double_double) return !is_split_in_doubles(op, type);
  if (!legality.has_scalar(type)) return !is_split_directly(legality, op, type);
  return !legality.has_operation(function, inst) ||
         (is_division(op) && has_cheaper_division(legality, function, inst, is_optimizing));
}

bool Lowering::accepts(const Inst& inst) const {
  const Function& function = build_.function();
  return is_plainly_legal(legality_, function, inst) ||
         !needs_lowering(legality_, function, inst, build_.is_optimizing());
}

Value Lowering::replace(const Inst& inst) {
  switch (inst.op()) {
    case Op::assume: return {};
    case Op::call:
      return inst.type().is_float() ? lower_library_root(build_, inst)
                                    : lower_block_comparison(build_, legality_, inst);
    case Op::memcpy:
    case Op::memmove:
    case Op::memset: return lower_block_operation(build_, legality_, inst);
    case Op::load:
    case Op::store:
    case Op::atomic_rmw:
    case Op::cmpxchg: return is_atomic(inst) ? lower_atomic(build_, legality_, inst) : lower_misaligned(build_, inst);
    case Op::fptrunc:
    case Op::fpext:
    case Op::fptoui:
    case Op::fptosi:
    case Op::fptoui_sat:
    case Op::fptosi_sat:
    case Op::uitofp:
    case Op::sitofp:
    case Op::bitcast: return lower_conversion(build_, legality_, inst);
    default: break;
  }
  const Type type = governing_type(build_.function(), inst);
  if (type.is_float()) return lower_float(build_, legality_, inst);
  if (type.is_integer()) return lower_integer(build_, legality_, inst);
  unsupported("'", inst.op(), "' on ", type);
}

}  // namespace lathe::legalize
