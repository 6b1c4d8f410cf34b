// Replaces the scalar operations that a target lacks, as they are built.
//
// A Lowering filters its Builder: whatever is added and is not legal becomes simpler operations, a loop or a library
// call. Those pass through the filter in turn, so one rebuild reaches the bottom. It may end the current block and
// start another.
//
// On a type that the target lacks it leaves the operations that `split_scalars` knows. Vectors it leaves alone.
#pragma once

#include "legalize/legality.h"

namespace lathe::legalize {

inline bool is_division(ir::Op op) { return op >= ir::Op::udiv && op <= ir::Op::srem; }

// Whether a load or store of a scalar that the target has must be done in smaller pieces.
bool is_misaligned(const Legality& legality, const ir::Function& function, const ir::Inst& access);

// The quick test, which most instructions pass: whether one is legal, provided that its operands' types are.
inline bool is_plainly_legal(const Legality& legality, const ir::Function& function, const ir::Inst& inst) {
  using ir::Op;
  const Op op = inst.op();
  if (op == Op::icmp) return function.type(inst[0]) != ir::types::i1 && legality.has(op, function.type(inst[0]));
  if (!legality.has(op, inst.type())) return false;
  if (op == Op::load || op == Op::store)
    return inst.access().ordering == ir::Ordering::not_atomic &&
           (legality.limits.allows_misalignment || !is_misaligned(legality, function, inst));
  if (op == Op::call) return inst.list().count != (inst.type().is_float() ? 2 : 4);  // Like neither sqrt nor memcmp.
  return !is_division(op);
}

// Whether a Lowering would replace the instruction.
bool needs_lowering(const Legality& legality, const ir::Function& function, const ir::Inst& inst, bool is_optimizing);

class Lowering final : public ir::Builder::Filter {
 public:
  Lowering(ir::Builder& build, const Legality& legality) : build_(build), legality_(legality) { build.filter = this; }

  bool accepts(const ir::Inst& inst) const override;
  ir::Value replace(const ir::Inst& inst) override;

 private:
  ir::Builder& build_;
  const Legality& legality_;
};

// The parts of `replace`, by kind of operation. Those that lower a store or a copy give no value.
ir::Value lower_integer(ir::Builder& build, const Legality& legality, const ir::Inst& inst);
ir::Value lower_float(ir::Builder& build, const Legality& legality, const ir::Inst& inst);
ir::Value lower_conversion(ir::Builder& build, const Legality& legality, const ir::Inst& inst);
ir::Value lower_atomic(ir::Builder& build, const Legality& legality, const ir::Inst& inst);
ir::Value lower_misaligned(ir::Builder& build, const ir::Inst& access);
ir::Value lower_block_operation(ir::Builder& build, const Legality& legality, const ir::Inst& inst);
ir::Value lower_block_comparison(ir::Builder& build, const Legality& legality, const ir::Inst& call);
ir::Value lower_library_root(ir::Builder& build, const ir::Inst& call);

// Whether a division or remainder has a constant divisor for which something else is faster.
bool has_cheaper_division(const Legality& legality, const ir::Function& function, const ir::Inst& inst,
                          bool is_optimizing);
// Whether a call is to memcmp or bcmp, for few enough bytes to compare in place.
bool is_small_block_comparison(const Legality& legality, const ir::Function& function, const ir::Inst& call);
// Whether a call is to sqrt, and the target has an instruction that does all but set errno.
bool is_library_root(const Legality& legality, const ir::Function& function, const ir::Inst& call);

// frexp, modf or sincos of a scalar.
std::array<ir::Value, 2> lower_math_pair(ir::Builder& build, ir::MathFunction function, ir::Value argument);

}  // namespace lathe::legalize
