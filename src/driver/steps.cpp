#include "driver/steps.h"

#include "legalize/lowering.h"

namespace lathe::driver {
namespace {

class OnlyLegal final : public opt::Restriction {
 public:
  explicit OnlyLegal(const legalize::Legality& legality) : legality_(legality) {}

  bool allows(const ir::Function& function, const ir::Inst& inst) const override {
    if (legalize::is_plainly_legal(legality_, function, inst)) return true;
    if (!legality_.has_type(inst.type())) return false;
    if (inst.has(ir::OpInfo::leaf)) return true;
    return legality_.has_operation(function, inst) && !legalize::needs_lowering(legality_, function, inst, true);
  }

 private:
  const legalize::Legality& legality_;
};

}  // namespace

void improve_memory(Unit& unit) {
  if (!opt::optimize_memory(unit.ir, opt::Effort::thorough)) return;
  simplify(unit);
  improve<opt::promote_slots>(unit);
}

void unroll(Unit& unit) {
  constexpr u32 deepest_nest = 3;
  for (u32 depth = 0; depth < deepest_nest && opt::unroll_loops(unit.ir); ++depth) {
    simplify(unit);
    improve<opt::promote_slots>(unit);
  }
}

void legalize_and_simplify(Unit& unit) {
  const bool is_untidy = legalize::legalize(unit.ir, unit.target->legality, unit.mode());
  const OnlyLegal restriction(unit.target->legality);
  if (unit.level > 0 && is_untidy) opt::simplify(unit.ir, &restriction, unit.rule_log);
}

}  // namespace lathe::driver
