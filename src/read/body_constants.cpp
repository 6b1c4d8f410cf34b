// Gives constants their values in a function: leaves where possible, and otherwise instructions at the point of use.

#include "read/body_builder.h"

namespace lathe::read {
namespace {

using Kind = Constant::Kind;

// Counts the members and operations of one constant.
constexpr u32 max_constant_size = 1 << 20;

}  // namespace

// Phis' operands are built after the last block has ended. Their code goes in a block that `finish` puts first.
void BodyBuilder::need_block() {
  if (!build.current_block()) build.start_block(prologue_ = build.new_block());
}

Value BodyBuilder::materialize(const Constant& constant) {
  const Type type = value_type(constant.type);
  switch (constant.kind) {
    case Kind::undef: return build.undef(type);
    case Kind::zero: return build.zero(type);
    case Kind::scalar: return build.constant(type, constant.bits);
    case Kind::global: return global_address(type, GlobalId(constant.detail), 0);
    case Kind::inline_asm: fail("inline assembly can only be called");
    case Kind::block_address:
      function_.labels.push_back({BlockId(constant.detail)});
      return build.add({Op::block_address, type, {}, {}, function_.labels.size() - 1});
    case Kind::wide:
      if (!type.is_vector()) return build.wide_constant(type, {constant.words, constant.count});
      break;
    default: break;
  }

  if (constant_depth_ == 0) constant_size_ = 0;
  if (++constant_depth_ > Constant::max_depth) unsupported("constants nested more than ", Constant::max_depth, " deep");
  const u64 size = constant.is_expression() ? constant.count : constants.member_count(type);
  if (size > max_constant_size - constant_size_) unsupported("an operand of more than ", max_constant_size, " parts");
  constant_size_ += size;
  const Value value = constant.is_expression() ? materialize_expression(constant) : materialize_members(constant);
  --constant_depth_;
  expect_type(value, type);
  return value;
}

Value BodyBuilder::global_address(Type type, GlobalId global, i64 offset) {
  const ir::Global& named = module_.module[global];
  if (named.kind == ir::GlobalKind::function && module_.intrinsic(global).form != Intrinsic::Form::none)
    fail("the intrinsic @", named.name, " can only be called");
  if (named.tls == ir::TlsModel::none) return build.global_address(type, global, offset);
  need_block();
  const Value address = build.add({Op::tls_address, function_.pointer_type(), {}, {}, global.index});
  return build.cast(Op::bitcast, type, build.offset_pointer(address, offset));
}

Value BodyBuilder::materialize_members(const Constant& constant) {
  Vec<Value> members(function_.arena(), constants.member_count(constant.type));
  bool is_leaf = constant.type.is_vector();
  for (u32 i = 0; i < members.size(); ++i) {
    const Constant member = constants.member(constant, i);
    is_leaf &= member.kind <= Kind::wide;
    members[i] = materialize(member);
  }
  if (!is_leaf) need_block();
  if (constant.type.is_vector()) return build.build_vector(constant.type, members);
  return build.add_list(Op::build_aggregate, constant.type, members);
}

Value BodyBuilder::materialize_expression(const Constant& constant) {
  const Type type = constant.type;
  if (const std::optional<LinkTimeValue> known = constants.evaluate(constant)) {
    if (known->is_number()) return build.constant(type, known->addend);
    if (!known->minus && !type.is_float() && type.bits() == function_.pointer_type().bits())
      return global_address(type, known->symbol, sign_extend(known->addend, type.bits()));
  }

  const Span<const ConstantId> ids = constant.operands();
  Vec<Value> operands(function_.arena());
  for (const ConstantId id : constant.kind == Kind::shuffle ? ids.first(2) : ids)
    operands.push_back(materialize(constants[id]));
  need_block();
  switch (constant.kind) {
    case Kind::cast: return cast(static_cast<CastKind>(constant.detail), operands[0], type, 0);
    case Kind::arithmetic:
      if (operands.size() == 1) return negate(operands[0], 0);
      return binary(static_cast<Op>(constant.detail), operands[0], operands[1], 0);
    case Kind::compare: return compare(constant.detail, operands[0], operands[1], 0);
    case Kind::element_pointer:
      return element_pointer(Type::from_raw(constant.detail), operands[0], Values(operands).subspan(1), false);
    case Kind::select: return select(operands[0], operands[1], operands[2]);
    case Kind::extract_lane: return extract_lane(operands[0], operands[1]);
    case Kind::insert_lane: return insert_lane(operands[0], operands[1], operands[2]);
    default: return shuffle(operands[0], operands[1], constants[ids[2]]);
  }
}

}  // namespace lathe::read
