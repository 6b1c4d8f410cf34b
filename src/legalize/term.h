// A value together with its builder, so that an expansion reads like its formula.
//
// The operators are the integer operations, on scalars or vectors. `>>` is unsigned. A number stands for a
// constant of the other operand's type.
#pragma once

#include "ir/builder.h"

namespace lathe::legalize {

class Term {
 public:
  Term(ir::Builder& build, ir::Value value) : build_(&build), value_(value) {}

  operator ir::Value() const { return value_; }
  ir::Builder& builder() const { return *build_; }
  ir::Type type() const { return build_->type(value_); }
  u32 width() const { return type().element_bits(); }

  // Constants of this type.
  Term constant(u64 bits) const { return wrap(build_->constant(type(), bits)); }
  Term ones() const { return wrap(build_->signed_constant(type(), -1)); }
  Term mask(u32 first_bit, u32 count) const;
  Term sign_bit() const { return mask(width() - 1, 1); }
  Term signed_max() const { return mask(0, width() - 1); }

  Term apply(ir::Op op, u32 flags = 0) const { return wrap(build_->unary(op, value_, flags)); }
  Term apply(ir::Op op, ir::Value other, u32 flags = 0) const { return wrap(build_->binary(op, value_, other, flags)); }
  Term funnel(ir::Op op, ir::Value low, ir::Value amount) const {
    return wrap(build_->ternary(op, type(), value_, low, amount));
  }
  // `op` is one of the six tests for overflow.
  Term overflows(ir::Op op, ir::Value other) const {
    return wrap(build_->add({op, type().with_element(ir::types::i1), value_, other}));
  }
  Term is(ir::Predicate predicate, ir::Value other) const { return wrap(build_->compare(predicate, value_, other)); }
  Term is(ir::Predicate predicate, u64 other) const { return is(predicate, constant(other)); }
  Term is_negative() const { return is(ir::Predicate::slt, 0); }
  Term select(ir::Value if_true, ir::Value if_false) const { return wrap(build_->select(value_, if_true, if_false)); }

  Term cast(ir::Op op, ir::Type to) const { return wrap(build_->cast(op, to, value_)); }
  Term bitcast(ir::Type to) const { return cast(ir::Op::bitcast, to); }
  Term as_integer() const { return bitcast(type().as_integer()); }
  // These two truncate if the type is narrower.
  Term zext(ir::Type to) const { return wrap(build_->resize(ir::Op::zext, to, value_)); }
  Term sext(ir::Type to) const { return wrap(build_->resize(ir::Op::sext, to, value_)); }
  Term extend(bool is_signed, ir::Type to) const { return is_signed ? sext(to) : zext(to); }

  Term ashr(u32 amount) const { return amount ? apply(ir::Op::ashr, constant(amount)) : *this; }
  Term sign_mask() const { return ashr(width() - 1); }  // -1 if negative, else 0.
  Term operator<<(u32 amount) const { return amount ? *this << constant(amount) : *this; }
  Term operator>>(u32 amount) const { return amount ? *this >> constant(amount) : *this; }
  Term operator<<(ir::Value amount) const { return apply(ir::Op::shl, amount); }
  Term operator>>(ir::Value amount) const { return apply(ir::Op::lshr, amount); }
  Term operator~() const { return *this ^ ones(); }
  Term operator-() const { return constant(0) - *this; }

#define LATHE_OPERATOR(symbol, op)                                                 \
  Term operator symbol(ir::Value other) const { return apply(ir::Op::op, other); } \
  Term operator symbol(u64 other) const { return apply(ir::Op::op, constant(other)); }
  LATHE_OPERATOR(+, add)
  LATHE_OPERATOR(-, sub)
  LATHE_OPERATOR(*, mul)
  LATHE_OPERATOR(&, bit_and)
  LATHE_OPERATOR(|, bit_or)
  LATHE_OPERATOR(^, bit_xor)
#undef LATHE_OPERATOR

  Term wrap(ir::Value value) const { return {*build_, value}; }

 private:
  ir::Builder* build_;
  ir::Value value_;
};

// A constant of any scalar or vector type, each lane of which holds these words, low word first.
ir::Value splat_words(ir::Builder& build, ir::Type type, Span<const u64> words);

}  // namespace lathe::legalize
