// The instructions that compute values or touch memory.

#include <algorithm>

#include "ir/fold.h"
#include "read/body_builder.h"

namespace lathe::read {
namespace {

using ir::Access;
using ir::Ordering;
namespace flag = ir::flag;

bool is_valid_cast(CastKind kind, Type from, Type to) {
  if (!is_value_type(from) || !is_value_type(to) || from.is_aggregate() || to.is_aggregate()) return false;
  if (kind == CastKind::bitcast)
    return from.bits() == to.bits() && (from.element() == to.element() || (!has_pointers(from) && !has_pointers(to)));
  if (!same_shape(from, to)) return false;
  switch (kind) {
    case CastKind::trunc: return has_integers(from) && has_integers(to) && to.bits() < from.bits();
    case CastKind::zext:
    case CastKind::sext: return has_integers(from) && has_integers(to) && to.bits() > from.bits();
    case CastKind::fptoui:
    case CastKind::fptosi: return has_floats(from) && has_integers(to);
    case CastKind::uitofp:
    case CastKind::sitofp: return has_integers(from) && has_floats(to);
    case CastKind::fptrunc: return has_floats(from) && has_floats(to) && to.bits() < from.bits();
    case CastKind::fpext: return has_floats(from) && has_floats(to) && to.bits() > from.bits();
    case CastKind::ptrtoaddr:
    case CastKind::ptrtoint: return has_pointers(from) && has_integers(to);
    case CastKind::inttoptr: return has_integers(from) && has_pointers(to);
    default: return has_pointers(from) && has_pointers(to);
  }
}

bool is_float_rmw(ir::RmwOp op) {
  return (op >= ir::RmwOp::fadd && op <= ir::RmwOp::fmin) || op >= ir::RmwOp::fmaximum;
}

}  // namespace

void check_cast(const ir::TypeTable& table, CastKind kind, Type from, Type to) {
  if (!is_valid_cast(kind, from, to)) fail("invalid cast from ", spell(table, from), " to ", spell(table, to));
}

void BodyBuilder::fail_type(Value value, std::string_view expected) const {
  fail("an operand has type ", spell(types_, type(value)), " where ", expected, " is expected");
}

u64 BodyBuilder::immediate(Value value) const {
  if (function_.op(value) != Op::constant) fail("an operand must be a constant integer");
  return function_[value].bits();
}

Value BodyBuilder::binary(Op op, Value a, Value b, u32 flags) {
  const bool wants_floats = ir::info(op).has(ir::OpInfo::rounds);
  if (wants_floats ? !has_floats(type(a)) : !has_integers(type(a)))
    fail_type(a, wants_floats ? "a floating-point type" : "an integer");
  expect_type(b, type(a));
  return build.binary(op, a, b, flags);
}

Value BodyBuilder::negate(Value a, u32 flags) {
  if (!has_floats(type(a))) fail_type(a, "a floating-point type");
  return build.unary(Op::fneg, a, flags);
}

Value BodyBuilder::compare(u64 predicate, Value a, Value b, u32 flags) {
  using ir::Predicate;
  expect_type(b, type(a));
  if (predicate <= static_cast<u64>(Predicate::f_true)) {
    if (!has_floats(type(a))) fail_type(a, "a floating-point type");
  } else if (predicate < static_cast<u64>(Predicate::eq) || predicate > static_cast<u64>(Predicate::sle)) {
    fail("unknown predicate ", predicate);
  } else if (!has_integers(type(a)) && !has_pointers(type(a))) {
    fail_type(a, "an integer or a pointer");
  }
  const Value result = build.compare(static_cast<Predicate>(predicate), a, b, flags);
  if (a == expected_.value) follow_expectation(result, {Op::icmp, types::i1, a, b, static_cast<u32>(predicate)});
  return result;
}

// `inst` gave `result`, and its first operand is the expected value.
void BodyBuilder::follow_expectation(Value result, ir::Inst inst) {
  if (inst.op() == Op::icmp && function_.op(inst[1]) != Op::constant) return;
  inst[0] = build.constant(type(inst[0]), expected_.bits);
  const Value folded = ir::fold(build, inst);
  if (!folded || function_.op(folded) != Op::constant) return;
  expected_.value = result;
  expected_.bits = function_[folded].bits();
}

Value BodyBuilder::cast(CastKind kind, Value a, Type to, u32 flags) {
  static constexpr Op direct_ops[] = {Op::trunc,  Op::zext,   Op::sext,    Op::fptoui, Op::fptosi,
                                      Op::uitofp, Op::sitofp, Op::fptrunc, Op::fpext};
  const Type from = type(a);
  check_cast(types_, kind, from, to);
  if (kind <= CastKind::fpext) {
    const Op op = direct_ops[static_cast<u8>(kind)];
    const Value result = build.cast(op, to, a, flags);
    if (a == expected_.value && kind <= CastKind::sext) follow_expectation(result, {op, to, a});
    return result;
  }
  if (from.bits() == to.bits()) return build.cast(Op::bitcast, to, a);
  // Whether the pointer's sign is extended is for each target to say.
  if (kind == CastKind::addrspacecast && to.bits() > from.bits()) unsupported("addrspacecast to a wider pointer");
  const Value resized = build.resize(Op::zext, to.as_integer(), build.cast(Op::bitcast, from.as_integer(), a));
  return build.cast(Op::bitcast, to, resized);
}

Value BodyBuilder::select(Value condition, Value a, Value b) {
  expect_type(b, type(a));
  if (type(condition) != types::i1) expect_type(condition, type(a).with_element(types::i1));
  return build.select(condition, a, b);
}

// The constant indices add up to one offset, which comes last so that an addressing mode can take it.
Value BodyBuilder::element_pointer(Type source, Value base, Values indices, bool in_bounds) {
  if (!has_pointers(type(base))) fail_type(base, "a pointer");
  Type shape = type(base);
  for (const Value index : indices) {
    if (!has_integers(type(index))) fail_type(index, "an integer");
    if (type(index).is_vector()) shape = type(index);
  }
  if (shape.is_vector()) return vector_element_pointer(source, base, indices, shape);

  const Type offset_type = shape.as_integer();
  IndexWalk walk(types_, source);
  u64 offset = 0;
  // Once a constant has been held back, the sums on the way are not the ones that were promised to be in bounds.
  u32 flags = in_bounds ? flag::in_bounds : 0;
  for (const Value index : indices) {
    if (walk.at_struct()) {
      offset += walk.field_offset(immediate(index));
    } else if (const u64 stride = walk.stride(); function_.op(index) == Op::constant) {
      offset += stride * function_[index].signed_bits();
    } else if (stride != 0) {
      if (offset != 0) flags = 0;
      base = build.binary(Op::ptr_add, base, scaled_index(index, stride, offset_type, in_bounds), flags);
    }
  }
  return build.offset_pointer(base, sign_extend(offset, shape.bits()), flags);
}

Value BodyBuilder::scaled_index(Value index, u64 stride, Type offset_type, bool in_bounds) {
  const Value resized = build.resize(Op::sext, offset_type, index);
  if (stride == 1) return resized;
  const u32 flags = in_bounds ? flag::no_signed_wrap : 0;
  if (std::has_single_bit(stride) && floor_log2(stride) < offset_type.element_bits())
    return build.binary(Op::shl, resized, floor_log2(stride), flags);
  return build.binary(Op::mul, resized, stride, flags);
}

Value BodyBuilder::vector_element_pointer(Type source, Value base, Values indices, Type shape) {
  const Type result = vector_type(type(base).element(), shape.lanes());
  const Type offset_type = result.as_integer();
  Value address = splat(build.cast(Op::bitcast, type(base).as_integer(), base), shape);
  IndexWalk walk(types_, source);
  u64 offset = 0;
  for (const Value index : indices) {
    if (walk.at_struct()) {
      offset += walk.field_offset(field_index(index));
    } else if (const u64 stride = walk.stride(); function_.op(index) == Op::constant) {
      offset += stride * function_[index].signed_bits();
    } else {
      const Value scaled = scaled_index(index, stride, type(index).with_element(offset_type.element()), false);
      address = build.binary(Op::add, address, splat(scaled, shape));
    }
  }
  if (offset != 0) address = build.binary(Op::add, address, offset);
  return build.cast(Op::bitcast, result, address);
}

// In a vector of addresses, a field's index may be a vector that has it in every lane.
u64 BodyBuilder::field_index(Value index) const {
  return immediate(function_.op(index) == Op::vector_constant ? function_.operands(index)[0] : index);
}

Value BodyBuilder::splat(Value value, Type shape) {
  if (type(value).is_vector()) {
    if (!same_shape(type(value), shape)) fail_type(value, concat("a vector of ", shape.lanes(), " lanes"));
    return value;
  }
  return build.build_vector(shape.with_element(type(value)), Vec<Value>(function_.arena(), shape.lanes(), value));
}

Value BodyBuilder::extract_lane(Value vector, Value lane) {
  if (!type(vector).is_vector()) fail_type(vector, "a vector");
  if (!type(lane).is_integer()) fail_type(lane, "an integer");
  const Type element = type(vector).element();
  if (function_.op(lane) == Op::constant && immediate(lane) >= type(vector).lanes()) return build.undef(element);
  return build.add({Op::extract_lane, element, vector, lane});
}

Value BodyBuilder::insert_lane(Value vector, Value element, Value lane) {
  if (!type(vector).is_vector()) fail_type(vector, "a vector");
  if (!type(lane).is_integer()) fail_type(lane, "an integer");
  expect_type(element, type(vector).element());
  if (function_.op(lane) == Op::constant && immediate(lane) >= type(vector).lanes()) return build.undef(type(vector));
  return build.ternary(Op::insert_lane, type(vector), vector, element, lane);
}

Value BodyBuilder::shuffle(Value a, Value b, const Constant& mask) {
  if (!type(a).is_vector()) fail_type(a, "a vector");
  expect_type(b, type(a));
  if (!mask.type.is_vector() || mask.type.element() != types::i32) fail("a shuffle's mask must be a vector of i32");
  Vec<i32> lanes(function_.arena(), mask.type.lanes(), -1);
  for (u32 i = 0; i < lanes.size(); ++i) {
    const Constant lane = constants.member(mask, i);
    if (lane.kind == Constant::Kind::undef) continue;
    if (lane.kind > Constant::Kind::scalar || lane.word(0) >= 2 * type(a).lanes())
      fail("a shuffle's mask picks a lane that does not exist");
    lanes[i] = static_cast<i32>(lane.word(0));
  }
  return build.shuffle(a, b, lanes);
}

Type BodyBuilder::member_type(Type aggregate, u64 index) const {
  if (!aggregate.is_aggregate() || index >= types_[aggregate].count || !fits_unsigned(index, 32))
    fail(spell(types_, aggregate), " has no member ", index);
  return types_[aggregate].member(index);
}

// Looks through build_aggregate in every mode, since that is how intrinsics give two results.
Value BodyBuilder::member(Value aggregate, u64 index) {
  const Type result = member_type(type(aggregate), index);
  if (function_.op(aggregate) == Op::build_aggregate) return function_.operands(aggregate)[index];
  return build.add({Op::extract_value, result, aggregate, {}, static_cast<u32>(index)});
}

Value BodyBuilder::extract_value(Value aggregate, Span<const u64> indices) {
  if (indices.empty()) fail("extractvalue needs an index");
  for (const u64 index : indices) aggregate = member(aggregate, index);
  return aggregate;
}

// The recursion goes no deeper than the aggregate's type.
Value BodyBuilder::insert_value(Value aggregate, Value element, Span<const u64> indices) {
  if (indices.empty()) fail("insertvalue needs an index");
  if (indices.size() > 1) element = insert_value(member(aggregate, indices[0]), element, indices.subspan(1));
  expect_type(element, member_type(type(aggregate), indices[0]));
  return build.add({Op::insert_value, type(aggregate), aggregate, element, static_cast<u32>(indices[0])});
}

Value BodyBuilder::allocate(Type element, Value count, u64 alignment) {
  const u64 size = types_.size(value_type(element));
  if (alignment == 0) alignment = types_.alignment(element);
  if (count && !type(count).is_integer()) fail_type(count, "an integer");
  const Type size_type = function_.size_type();
  Value bytes;
  if (!count || function_.op(count) == Op::constant) {
    const u64 elements = count ? immediate(count) : 1;
    u64 total = 0;
    if (__builtin_mul_overflow(size, elements, &total) || !fits_unsigned(total, size_type.bits() - 2))
      unsupported("an alloca that is larger than the address space");
    if (function_.order.size() == 1) return build.stack_slot({total, alignment, element, elements != 1});
    bytes = build.constant(size_type, total);
  } else {
    bytes = scaled_index(build.resize(Op::zext, size_type, count), size, size_type, false);
  }
  return build.add({Op::dynamic_alloca, function_.pointer_type(), bytes, {}, floor_log2(alignment)});
}

void BodyBuilder::check_atomic(Type accessed) const {
  if (accessed.is_aggregate() || accessed.bits() < 8 || !std::has_single_bit(accessed.bits()))
    fail("an atomic operation cannot have type ", spell(types_, accessed));
}

Value BodyBuilder::load(Type loaded, Value address, Access access) {
  expect_pointer(address);
  value_type(loaded);
  if (access.ordering != Ordering::not_atomic) {
    check_atomic(loaded);
    if (access.ordering == Ordering::release || access.ordering == Ordering::acq_rel) fail("a load cannot release");
  }
  return build.load(loaded, address, access);
}

void BodyBuilder::store(Value value, Value address, Access access) {
  expect_pointer(address);
  if (access.ordering != Ordering::not_atomic) {
    check_atomic(type(value));
    if (access.ordering == Ordering::acquire || access.ordering == Ordering::acq_rel) fail("a store cannot acquire");
  }
  build.store(value, address, access);
}

void BodyBuilder::set_alias_class(Value instruction, ir::AliasClass kind) {
  ir::Inst& inst = function_[instruction];
  if (inst.op() == Op::load || inst.op() == Op::store) inst.set_payload(inst.access().with_alias_class(kind).payload());
}

Value BodyBuilder::atomic_rmw(Value address, Value value, Access access) {
  expect_pointer(address);
  check_atomic(type(value));
  if (access.ordering < Ordering::monotonic) fail("atomicrmw must be at least monotonic");
  if (is_float_rmw(access.rmw)) {
    if (!has_floats(type(value))) fail_type(value, "a floating-point type");
  } else if (access.rmw == ir::RmwOp::xchg ? type(value).is_vector() : !type(value).is_integer()) {
    fail_type(value, "an integer");
  }
  return build.add({Op::atomic_rmw, type(value), address, value, access.payload()});
}

Value BodyBuilder::cmpxchg(Value address, Value expected, Value desired, Access access, Ordering on_failure) {
  const Type exchanged = type(expected);
  expect_pointer(address);
  expect_type(desired, exchanged);
  check_atomic(exchanged);
  if (!exchanged.is_integer() && !exchanged.is_pointer()) fail_type(expected, "an integer or a pointer");
  if (std::min(access.ordering, on_failure) < Ordering::monotonic) fail("cmpxchg must be at least monotonic");
  const bool needs_both = access.ordering == Ordering::release && on_failure == Ordering::acquire;
  access.ordering = needs_both ? Ordering::acq_rel : std::max(access.ordering, on_failure);

  const Value old = build.add_list(Op::cmpxchg, exchanged, {address, expected, desired}, access.payload());
  // Any use of the pair spells its type out, so if the module lacks the type then nothing reads this value.
  const Type members[] = {exchanged, types::i1};
  const Type pair = types_.find_struct(members);
  if (pair.is_void()) return old;
  return build.add_list(Op::build_aggregate, pair, {old, build.compare(ir::Predicate::eq, old, expected)});
}

void BodyBuilder::fence(Access access) {
  if (access.ordering < Ordering::acquire) fail("a fence must acquire or release");
  build.add({Op::fence, {}, {}, {}, access.payload()});
}

Value BodyBuilder::next_variadic(Value list, Type result) {
  expect_pointer(list);
  if (value_type(result).is_aggregate()) unsupported("va_arg of an aggregate");
  return build.add({Op::va_arg, result, list});
}

}  // namespace lathe::read
