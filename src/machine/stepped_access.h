// Finds the loads and stores that can advance their own pointer: update forms, or pre-indexing with write-back.
// opt::Traits::steps_pointers has loops arranged so that there are many.
#pragma once

#include "machine/selector.h"

namespace lathe::machine {

// Whether the current instruction, a store or one that includes a load, should also compute `pointer`: a ptr_add that
// others need, in the register of a first operand that nothing else does. If so, it is claimed, and must be defined.
inline bool claim_pointer_step(Selector& s, Value pointer) {
  const ir::Inst& sum = s[pointer];
  if (sum.op() != ir::Op::ptr_add || !s.function.options.optimize || !s.is_demanded(pointer)) return false;
  if (s.use_count(sum[0]) != 1 || s[sum[0]].has(ir::OpInfo::leaf)) return false;
  const ir::Inst& user = s[s.current()];
  if (user.op() == ir::Op::store) return user[0] != pointer && s.try_claim(pointer);
  return s.try_claim(pointer, user.op() == ir::Op::load ? Value() : user[0]);
}

}  // namespace lathe::machine
