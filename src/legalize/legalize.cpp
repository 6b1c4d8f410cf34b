// Decides which of the legaliser's passes a function needs, and runs them.
//
// One scan of the instruction array answers for all passes. A function that is legal as it stands is not rebuilt.

#include <algorithm>

#include "ir/rewriter.h"
#include "legalize/lowering.h"
#include "legalize/passes.h"
#include "legalize/switches.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

// In order of precedence.
enum class Need : u8 {
  aggregates,
  whole_operations,  // Operations that must be lowered before their types are split.
  vectors,
  double_doubles,
  scalars,
  operations,
  nothing,
};

constexpr void (*passes[])(Function&, const Legality&, Mode) = {
    split_aggregates, lower_operations, legalize_vectors, split_double_doubles, split_scalars, lower_operations,
};

class Survey {
 public:
  Survey(const Function& function, const Legality& legality, Mode mode, bool has_seen_vectors)
      : function_(function),
        legality_(legality),
        is_optimizing_(mode == Mode::optimize),
        tidies_vectors_(is_optimizing_ && !has_seen_vectors) {}

  Need first_need() const {
    Need need = of_results(function_.signature);
    for (const Param& param : function_.signature.params) need = std::min(need, of_type(param.type));
    bool has_wide_lanes = false;
    for (const Inst& inst : function_.insts) {
      if (is_plainly_legal(legality_, function_, inst)) [[likely]] {
        continue;
      }
      if (may_be_wide_lane(inst)) {
        has_wide_lanes = true;
        continue;
      }
      need = std::min(need, of_instruction(inst));
      if (need == Need::aggregates) break;
    }
    return has_wide_lanes && need > Need::scalars && uses_wide_lane_as_scalar() ? Need::scalars : need;
  }

 private:
  // A target may have vectors of double words, but no such scalars. The lanes of its vector constants stay whole.
  bool may_be_wide_lane(const Inst& inst) const {
    return (inst.op() == Op::constant || inst.op() == Op::undef) && inst.type() == types::i64 &&
           legality_.has_type(Type::vector(types::i64, 2));
  }

  bool uses_wide_lane_as_scalar() const {
    for (const Inst& inst : function_.insts)
      if (!inst.has(OpInfo::leaf))
        for (const Value operand : function_.operands(inst))
          if (function_.type(operand) == types::i64) return true;
    return false;
  }

  Need of_type(Type type) const {
    if (type.is_aggregate()) return Need::aggregates;
    if (legality_.has_type(type)) return Need::nothing;
    if (type == types::double_double) return Need::double_doubles;
    return type.is_vector() ? Need::vectors : Need::scalars;
  }

  Need of_results(const Signature& signature) const {
    Need need = Need::nothing;
    for (const Param& result : signature.results) need = std::min(need, of_type(result.type));
    if (need == Need::nothing || need == Need::aggregates) return need;
    return signature.results.size() > 1 || legality_.can_return(signature) ? need : Need::aggregates;
  }

  Need of_instruction(const Inst& inst) const {
    const Op op = inst.op();
    if (op == Op::resume) return Need::aggregates;
    Need need = op == Op::call || op == Op::invoke ? of_results(function_.call(inst).signature) : of_type(inst.type());
    if (inst.has(OpInfo::leaf)) return need;
    for (const Value operand : function_.operands(inst)) need = std::min(need, of_type(function_.type(operand)));
    if (op == Op::switch_br || needs_lowering(legality_, function_, inst, is_optimizing_))
      return need == Need::nothing ? Need::operations : std::min(need, Need::whole_operations);
    if (need == Need::scalars && is_vector_operation(function_, inst) && !legality_.has_operation(function_, inst))
      return Need::vectors;
    if (need != Need::nothing || !is_vector_operation(function_, inst)) return need;
    const bool may_simplify = tidies_vectors_ && op != Op::load && op != Op::store;
    return may_simplify || !legality_.has_operation(function_, inst) ? Need::vectors : Need::nothing;
  }

  const Function& function_;
  const Legality& legality_;
  bool is_optimizing_;
  bool tidies_vectors_;  // The vector pass also merges shuffles and insertions, so it is worth one run on legal code.
};

// Copies the function through the filter.
class OperationPass : public Rewriter<OperationPass> {
 public:
  OperationPass(const Function& source, const Legality& legality, Mode mode)
      : Rewriter(source, mode), legality_(legality), lowering_(build, legality) {}

  void rewrite_terminator(BlockId block, Value terminator) {
    if (old.op(terminator) != Op::switch_br) return copy_terminator(block, terminator);
    Vec<Edge> edges(old.arena());
    for (const Edge& edge : old.edges(block)) edges.push_back(copy_edge(edge));
    lower_switch(build, legality_, old, block, get(old.operands(terminator)[0]), edges);
  }

 private:
  const Legality& legality_;
  Lowering lowering_;
};

}  // namespace

void lower_operations(Function& function, const Legality& legality, Mode mode) {
  OperationPass(function, legality, mode).run(function);
}

bool legalize(Function& function, const Legality& legality, Mode mode) {
  // Far more than the deepest chain of passes that leave work for one another.
  constexpr u32 max_rounds = 32;
  bool has_seen_vectors = false;
  bool has_split = false;
  for (u32 round = 0; round < max_rounds; ++round) {
    const Need need = Survey(function, legality, mode, has_seen_vectors).first_need();
    has_seen_vectors |= need == Need::vectors;
    if (need == Need::nothing) return has_split;
    // Pieces of a value often turn out to be constant or unused. What the other passes make, the builder has folded.
    has_split |= need != Need::operations && need != Need::aggregates;
    passes[static_cast<u8>(need)](function, legality, mode);
  }
  internal_error("legalisation does not finish");
}

}  // namespace lathe::legalize
