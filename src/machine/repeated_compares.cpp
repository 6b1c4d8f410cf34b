#include "machine/repeated_compares.h"

#include <algorithm>

namespace lathe::machine {
namespace {

bool is_pure_compare(const Function& function, const Inst& inst) {
  const InstInfo& info = function.info(inst);
  return (info.properties & ~InstInfo::commutative) == InstInfo::writes_flags && inst.operand_count == 2 &&
         !function.operands(inst)[0].is_def();
}

bool are_same(const Function& function, const Inst& a, const Inst& b) {
  return a.opcode == b.opcode &&
         std::ranges::equal(function.operands(a), function.operands(b),
                            [](Operand x, Operand y) { return x.kind == y.kind && x.value == y.value; });
}

}  // namespace

void drop_repeated_compares(Function& function) {
  for (const BlockId block : function.order) {
    const Inst* latest = nullptr;
    for (Inst& inst : function.code(block)) {
      if (!function.info(inst).has(InstInfo::writes_flags | InstInfo::pseudo | InstInfo::call)) continue;
      if (latest && are_same(function, *latest, inst)) {
        inst = deleted;
      } else {
        latest = is_pure_compare(function, inst) ? &inst : nullptr;
      }
    }
  }
}

}  // namespace lathe::machine
