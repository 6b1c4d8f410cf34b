#include "opt/combiner.h"

namespace lathe::opt {

using namespace ir;

Combiner::Combiner(Builder& build, const GrowingDominators&, const Function&, Span<const BlockId>,
                   const IdVec<Value, u32>&, const Restriction*)
    : build_(build) {}

Value Combiner::add(Inst inst, Value) { return build_.add(inst); }
void Combiner::stands_for(Value, Value) {}
void Combiner::assume(Value, bool) {}
void Combiner::assume_equal(Value, Value) {}
Value Combiner::decide(Value value) { return value; }

}  // namespace lathe::opt
