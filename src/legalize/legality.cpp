#include "legalize/legality.h"

#include <algorithm>

#include "legalize/vector_pieces.h"

namespace lathe::legalize {

using namespace ir;

namespace {

// Whether every target selects the operation for every type that it has.
bool is_universal(Op op) {
  switch (op) {
    case Op::memcpy:
    case Op::memmove:
    case Op::memset:
    case Op::atomic_rmw:
    case Op::cmpxchg:
    case Op::assume:
    case Op::switch_br:
    case Op::resume: return false;
    case Op::trunc:
    case Op::zext:
    case Op::sext:
    case Op::ptr_add:
    case Op::eh_type_id:
    case Op::pure_intrinsic: return true;
    default: return info(op).has(OpInfo::leaf) || !info(op).has(OpInfo::floating);
  }
}

bool is_integer_or_pointer(Type type) { return type.is_integer() || type.is_pointer(); }

}  // namespace

bool is_vector_operation(const Function& function, const Inst& inst) {
  switch (inst.op()) {
    case Op::call:
    case Op::invoke:
    case Op::inline_asm:
    case Op::asm_br:
    case Op::ret:
    case Op::extract_value:
    case Op::insert_value:
    case Op::build_aggregate: return false;
    default:
      return inst.type().is_vector() || std::ranges::any_of(function.operands(inst), [&](Value operand) {
               return function.type(operand).is_vector();
             });
  }
}

bool is_atomic(const Inst& inst) {
  return info(inst.op()).payload == PayloadKind::access && inst.access().ordering != Ordering::not_atomic;
}

Type accessed_type(const Function& function, const Inst& inst) {
  return inst.op() == Op::store ? function.type(inst[0]) : inst.type();
}

void Legality::allow_types(TypeSet types) {
  scalars_ = scalars_ | types | TypeSet{types::none, types::results};
  for (u32 op = 0; op < op_count; ++op)
    if (is_universal(static_cast<Op>(op))) operations_[op] = scalars_;
}

void Legality::allow(std::initializer_list<Op> ops, TypeSet types) {
  for (const Op op : ops) operations_[static_cast<u8>(op)] = operations_[static_cast<u8>(op)] | types;
}

void Legality::allow_conversion(Op op, TypeSet from, TypeSet to) {
  conversions_.at(conversion_count_++) = {op, from, to};
}

void Legality::allow_atomics(std::initializer_list<RmwOp> ops) {
  for (const RmwOp op : ops) atomics_ |= 1 << static_cast<u8>(op);
}

bool Legality::has_conversion(Op op, Type from, Type to) const {
  if (op == Op::bitcast && (from == to || (is_integer_or_pointer(from) && is_integer_or_pointer(to)))) return true;
  return std::any_of(conversions_.begin(), conversions_.begin() + conversion_count_,
                     [&](const Conversion& row) { return row.op == op && row.from.has(from) && row.to.has(to); });
}

bool Legality::has_atomic_access(const Function& function, const Inst& inst) const {
  const Type type = accessed_type(function, inst);
  const Access access = inst.access();
  return is_integer_or_pointer(type) && type.bits() <= limits.atomic_bits && access.alignment() >= type.store_size() &&
         (inst.op() != Op::atomic_rmw || has_atomic(access.rmw));
}

bool Legality::has_operation(const Function& function, const Inst& inst) const {
  const Op op = inst.op();
  if (is_vector_operation(function, inst)) return has_vector_operation(function, inst);
  switch (op) {
    case Op::icmp:
      if (function.type(inst[0]) == types::i1 && !is_equality(inst.predicate())) return false;
      [[fallthrough]];
    case Op::fcmp:
    case Op::is_fpclass:
    case Op::uadd_overflow:
    case Op::sadd_overflow:
    case Op::usub_overflow:
    case Op::ssub_overflow:
    case Op::umul_overflow:
    case Op::smul_overflow: return has(op, function.type(inst[0]));
    case Op::fptrunc:
    case Op::fpext:
    case Op::fptoui:
    case Op::fptosi:
    case Op::fptoui_sat:
    case Op::fptosi_sat:
    case Op::uitofp:
    case Op::sitofp:
    case Op::bitcast: return has_conversion(op, function.type(inst[0]), inst.type());
    case Op::load:
    case Op::store:
    case Op::atomic_rmw:
    case Op::cmpxchg: return !is_atomic(inst) || has_atomic_access(function, inst);
    default: return has(op, inst.type());
  }
}

Legality::Parts Legality::parts_of(Type type) const {
  const VectorLayout layout(*this);
  if (const Type passed = type.is_vector() ? layout.passed_as(type) : Type(); !passed.is_void())
    return {layout.piece_type(passed), layout.piece_count(passed)};
  const Type lane = type.element();
  if (has_type(lane)) return {lane, lane.is_void() ? 0 : type.lanes()};
  const Type part = lane == types::double_double && has_type(types::f64) ? types::f64 : limits.word;
  return {part, (lane.bits() + part.bits() - 1) / part.bits() * type.lanes()};
}

Type Legality::container(u32 bits) const {
  const u32 word = limits.word.bits();
  return Type::integer(bits > word ? align_to(bits, word) : std::max(8U, std::bit_ceil(bits)));
}

}  // namespace lathe::legalize
