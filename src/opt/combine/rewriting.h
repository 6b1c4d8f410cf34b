// The context `s` of the combiner's rules: it answers their questions and builds their results.
//
// Whatever a rule builds goes through the rules in turn, so each operand is as simple as they can make it. The rules
// are written so as to finish, and a budget for each instruction of the input makes sure of it.
//
// Uses are counted as they will be when the function is whole: a new value starts with those of the old values that
// it stands for. They decide only whether a rule pays, never whether it is right.
#pragma once

#include "analysis/facts.h"
#include "opt/combine/rule_expressions.h"
#include "opt/combine/rule_log.h"
#include "opt/restriction.h"

namespace lathe::opt::rules {

enum class Feature : u8 { early };  // The function is yet to be legalised.

class Rewriting;

// A value of the pattern, as an expression sees it.
struct Subject {
  Rewriting& s;
  const ir::Inst& inst;
  ir::Value value;  // For `self`, none outside demanded.rules.

  u32 width() const { return inst.type().element_bits(); }
};

class Rewriting {
 public:
  Rewriting(ir::Builder& builder, analysis::Facts& known, const Restriction* restriction, RuleLog* log,
            u32 expected_values)
      : build(builder),
        source(builder.function()),
        facts(known),
        restriction_(restriction),
        log_(log),
        uses_(source.arena(), expected_values + 16) {}

  // Adds an instruction of the input, whose operands' uses count it already.
  ir::Value combine(ir::Inst inst);
  void add_uses(ir::Value value, u32 count) { uses(value) += count; }
  bool is_shared(ir::Value value) const { return value.index < uses_.size() && uses_[value] > 1; }

  // Patterns. `self` is an instruction that has no value yet.
  const ir::Inst& operator[](ir::Value value) const { return source[value]; }
  const ir::Inst& operator[](const ir::Inst& self) const { return self; }
  ir::Op op(const auto& subject) const { return (*this)[subject].op(); }
  ir::Type type(const auto& subject) const { return (*this)[subject].type(); }
  ir::Type rule_type(const auto& subject) const { return type(subject).element(); }
  // Whether the instruction dies with its user. One in another block may have been put there to stay out of a loop.
  bool can_fold(ir::Value value) const {
    return value.index >= source.blocks[build.current_block()].first && !is_shared(value);
  }
  bool is_constant(ir::Value value, int number) const {
    return may_be_number(value) && has_bits(value, static_cast<u64>(number));
  }
  bool is_constant(ir::Value value, double number) const {
    return may_be_number(value) && has_bits(value, float_bits(type(value), number));
  }
  bool may_be_number(ir::Value value) const {
    return op(value) == ir::Op::constant || op(value) == ir::Op::vector_constant;
  }

  // Guards.
  bool has(Feature) const { return !restriction_; }
  bool fits_word(const auto& subject) const { return type(subject).element_bits() <= 64; }
  bool is_lanewise(const auto& subject) const { return have_one_shape(type(subject), type((*this)[subject][0])); }
  // Whether the operation is well typed, given its first operand's type, and the target has it if that matters.
  bool can_make(ir::Op op, ir::Type type, ir::Type from);
  Bits number(ir::Value value) const {
    return {*analysis::uniform_constant(source, value), type(value).element_bits()};
  }
  Subject subject(ir::Value value) { return {*this, source[value], value}; }
  Subject subject(const ir::Inst& self) { return {*this, self, narrowed_}; }
  Bits demanded() const { return demanded_; }

  // Results.
  void note(const char* rule);
  ir::Value make(ir::Inst inst);
  ir::Value constant(ir::Type type, Bits bits) { return build.constant(type, bits.value()); }
  ir::Value constant(ir::Type type, u32 number) { return build.constant(type, number); }
  ir::Value constant(ir::Type type, int number) {
    return number == 0 ? build.zero(type) : build.signed_constant(type, number);
  }
  ir::Value constant(ir::Type type, double number) { return build.constant(type, float_bits(type, number)); }
  // A value that agrees with this one in the bits of `mask`: the same one, unless there is a simpler.
  ir::Value only(ir::Value value, Bits mask);

  ir::Builder& build;
  const ir::Function& source;
  analysis::Facts& facts;

 private:
  static bool have_one_shape(ir::Type a, ir::Type b) {
    return a.is_vector() == b.is_vector() && a.lanes() == b.lanes();
  }
  static u64 float_bits(ir::Type type, double number);
  bool has_bits(ir::Value value, u64 bits) const;
  bool is_off_limits(const ir::Inst& inst) const;
  ir::Value apply_rules(const ir::Inst& inst);
  u32& uses(ir::Value value) {
    if (value.index >= uses_.size()) [[unlikely]] {
      uses_.resize(source.insts.size() + 64);
    }
    return uses_[value];
  }
  void count_use(ir::Value value, bool is_gained, u32 depth);

  const Restriction* restriction_;
  RuleLog* log_;
  IdVec<ir::Value, u32> uses_;  // A value that has none does not count as using its operands.
  u32 budget_ = 0;
  // While demanded.rules run: the value that `self` is, the bits of it that matter, and how deep `only` has gone.
  ir::Value narrowed_;
  Bits demanded_{0, 1};
  u32 narrowing_depth_ = 0;
};

inline bool is_number(const Rewriting& s, ir::Value value) {
  return s.op(value) == ir::Op::constant || (s.may_be_number(value) && analysis::uniform_constant(s.source, value));
}

// Facts. When one of these is true, it holds unless its subject is poison; when it is false, nothing follows.
bool clear(Subject x, Bits mask);
bool set(Subject x, Bits mask);
bool non_negative(Subject x);
bool non_zero(Subject x);
bool disjoint(Subject x, Subject y);
bool below(Subject x, Subject y);  // As unsigned.
bool has_sign_bits(Subject x, u64 count);
inline bool has_sign_bits(Subject x, Bits count) { return has_sign_bits(x, count.value()); }
bool defined(Subject x);  // It is neither poison nor undef.

// Matters of profit and of form, on which no proof may rest.
inline bool one_use(Subject x) { return x.s.can_fold(x.value); }
inline bool is_plain(Subject x) { return x.inst.flags() == 0; }
inline bool is_load(Subject x) { return x.inst.op() == ir::Op::load; }
inline bool is_pointer(Subject x) { return x.inst.type().kind() == ir::TypeKind::pointer; }
inline bool is_address_wide(Subject x) { return x.inst.type() == x.s.source.size_type(); }
// The legaliser widens the comparisons that a target lacks, and they should stay so.
inline bool may_narrow(Subject x) { return x.s.has(Feature::early) || x.width() == 1; }

// Each of these gives a value for `self`, or none. The first six are compiled from the rule files of those names.
ir::Value integer_rules(Rewriting& s, const ir::Inst& self);
ir::Value bits_rules(Rewriting& s, const ir::Inst& self);
ir::Value conditions_rules(Rewriting& s, const ir::Inst& self);
ir::Value float_rules(Rewriting& s, const ir::Inst& self);
ir::Value vector_rules(Rewriting& s, const ir::Inst& self);
ir::Value demanded_rules(Rewriting& s, const ir::Inst& self);
ir::Value combine_lanes(Rewriting& s, const ir::Inst& self);
ir::Value combine_bytes(Rewriting& s, const ir::Inst& self);

}  // namespace lathe::opt::rules
