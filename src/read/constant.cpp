// Takes constants apart, and evaluates the expressions that a relocation can express.

#include "read/constant.h"

#include <utility>

namespace lathe::read {
namespace {

using Kind = Constant::Kind;
using Result = std::optional<LinkTimeValue>;

Result number(u64 value) { return LinkTimeValue{.addend = value}; }

Result sum(LinkTimeValue a, LinkTimeValue b) {
  if (a.symbol == b.minus) a.symbol = b.minus = {};
  if (a.minus == b.symbol) a.minus = b.symbol = {};
  if ((a.symbol && b.symbol) || (a.minus && b.minus)) return std::nullopt;
  return LinkTimeValue{a.symbol ? a.symbol : b.symbol, a.minus ? a.minus : b.minus, a.addend + b.addend};
}

Result combine(ir::Op op, u64 a, u64 b, u32 bits) {
  using enum ir::Op;
  const i64 signed_a = sign_extend(a, bits);
  const i64 signed_b = sign_extend(b, bits);
  switch (op) {
    case mul: return number(a * b);
    case bit_and: return number(a & b);
    case bit_or: return number(a | b);
    case bit_xor: return number(a ^ b);
    case shl: return number(b < bits ? a << b : 0);
    case lshr: return number(b < bits ? a >> b : 0);
    case ashr: return number(b < bits ? signed_a >> b : 0);
    case udiv: return b ? number(a / b) : std::nullopt;
    case urem: return b ? number(a % b) : std::nullopt;
    case sdiv: return signed_b > 0 ? number(signed_a / signed_b) : std::nullopt;
    case srem: return signed_b > 0 ? number(signed_a % signed_b) : std::nullopt;
    default: return std::nullopt;
  }
}

// A number is kept zero-extended from its type. A symbolic value is exact only in its type's bits, so it never widens.
class Evaluator {
 public:
  explicit Evaluator(const ConstantPool& pool) : pool_(pool) {}

  Result evaluate(const Constant& constant) {
    const Type type = constant.type;
    if (!is_value_type(type) || type.is_aggregate() || type.is_vector() || type.bits() > 64) return std::nullopt;
    // Counting every node, not the depth, also bounds the work on operands that are shared.
    if (constant.is_expression() && ++expressions_ > Constant::max_depth)
      unsupported("a constant expression of more than ", Constant::max_depth, " operations");
    Result result = evaluate_kind(constant);
    if (result && result->is_number()) result->addend &= low_mask(type.bits());
    return result;
  }

 private:
  Result evaluate_kind(const Constant& constant) {
    switch (constant.kind) {
      case Kind::undef:
      case Kind::zero: return number(0);
      case Kind::scalar:
      case Kind::wide: return number(constant.word(0));
      case Kind::global: return LinkTimeValue{.symbol = ir::GlobalId(constant.detail)};
      case Kind::cast: return cast(constant);
      case Kind::arithmetic: return arithmetic(constant);
      case Kind::element_pointer: return element_pointer(constant);
      default: return std::nullopt;
    }
  }

  Result cast(const Constant& constant) {
    const auto kind = static_cast<CastKind>(constant.detail);
    if (kind >= CastKind::fptoui && kind <= CastKind::fpext) return std::nullopt;
    const Constant& source = pool_[constant.operands()[0]];
    const Result value = evaluate(source);
    if (!value || (!value->is_number() && constant.type.bits() > source.type.bits())) return std::nullopt;
    return kind == CastKind::sext ? number(sign_extend(value->addend, source.type.bits())) : value;
  }

  Result arithmetic(const Constant& constant) {
    if (!constant.type.is_integer() || constant.count != 2) return std::nullopt;
    const Constant& left = pool_[constant.operands()[0]];
    const Constant& right = pool_[constant.operands()[1]];
    if (left.type != constant.type || right.type != constant.type) fail("a constant's operands differ in type");
    const Result a = evaluate(left);
    const Result b = evaluate(right);
    if (!a || !b) return std::nullopt;
    const auto op = static_cast<ir::Op>(constant.detail);
    if (op == ir::Op::add) return sum(*a, *b);
    if (op == ir::Op::sub) return sum(*a, {b->minus, b->symbol, -b->addend});
    if (!a->is_number() || !b->is_number()) return std::nullopt;
    return combine(op, a->addend, b->addend, constant.type.bits());
  }

  Result element_pointer(const Constant& constant) {
    const Constant& base = pool_[constant.operands()[0]];
    if (!base.type.is_pointer() || base.type != constant.type) fail("getelementptr needs a pointer");
    Result address = evaluate(base);
    IndexWalk walk(pool_.module().types, Type::from_raw(constant.detail));
    for (const ConstantId id : constant.operands().subspan(1)) {
      const Result index = pool_[id].type.is_integer() ? evaluate(pool_[id]) : std::nullopt;
      if (!address || !index || !index->is_number()) return std::nullopt;
      address->addend += walk.at_struct() ? walk.field_offset(index->addend)
                                          : walk.stride() * sign_extend(index->addend, pool_[id].type.bits());
    }
    return address;
  }

  const ConstantPool& pool_;
  u32 expressions_ = 0;
};

}  // namespace

Constant Constant::wide(Type type, Span<const u64> words) {
  if (type.element_bits() <= 64) return scalar(type, words.empty() ? 0 : words[0]);
  return {Kind::wide, type, 0, static_cast<u32>(words.size()), {.words = words.data()}};
}

Constant Constant::data(Type type, const u8* bytes) { return {Kind::data, type, 0, 0, {.bytes = bytes}}; }

Constant Constant::with_operands(Kind kind, Type type, Span<const ConstantId> operands, u32 detail) {
  return {kind, type, detail, static_cast<u32>(operands.size()), {.first_operand = operands.data()}};
}

Constant Constant::of(Type type, const ir::InlineAsm* assembly) {
  return {Kind::inline_asm, type, 0, 0, {.assembly = assembly}};
}

Constant ConstantPool::member(const Constant& constant, u64 index) const {
  const Type type = constant.type.is_vector() ? constant.type.element() : module_.types[constant.type].member(index);
  if (constant.kind == Kind::list) {
    const Constant& listed = (*this)[constant.operands()[index]];
    if (listed.type != type)
      fail("a constant has ", spell(module_.types, listed.type), " where its type has ", spell(module_.types, type));
    return listed;
  }
  if (constant.kind == Kind::data) {
    const u32 size = type.store_size();
    const u8* bytes = constant.bytes + index * size;
    u64 bits = 0;
    for (u32 i = 0; i < size; ++i) bits = bits << 8 | bytes[module_.types.layout.is_big_endian() ? i : size - 1 - i];
    return Constant::scalar(type, bits);
  }
  if (constant.kind > Kind::wide) fail("expected a constant aggregate or vector");
  Constant repeated = constant;
  repeated.type = type;
  return repeated;
}

std::optional<LinkTimeValue> ConstantPool::evaluate(const Constant& constant) const {
  return Evaluator(*this).evaluate(constant);
}

ir::GlobalId ConstantPool::global_or_null(const Constant& constant) const {
  const Result value = evaluate(constant);
  if (!value || value->minus || value->addend != 0) fail("expected the address of a global");
  return value->symbol;
}

}  // namespace lathe::read
