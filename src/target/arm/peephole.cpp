// Two accesses to neighbouring words become one `ldrd` or `strd`, or in A32, whose pairs must be an even register and
// the next, an `ldm` or `stm`. An access takes over the step of its base register by writing it back.
//
// Needs: lowered frames. Searches are short and stay within a block.
#include "target/arm/peephole.h"

#include <algorithm>

#include "target/arm/reach.h"
#include "target/arm/registers.h"

namespace lathe::arm {
namespace {

using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Opcode;
using machine::Operand;
using machine::Reg;

struct Stepping {
  Opcode plain;
  Opcode before;
  Opcode after;
};

constexpr Stepping steppings[] = {
    {LDRi, LDRpre, LDRpost},       {LDRBi, LDRBpre, LDRBpost},    {LDRHi, LDRHpre, LDRHpost},
    {LDRSBi, LDRSBpre, LDRSBpost}, {LDRSHi, LDRSHpre, LDRSHpost}, {STRi, STRpre, STRpost},
    {STRBi, STRBpre, STRBpost},    {STRHi, STRHpre, STRHpost},
};

class Merger {
 public:
  Merger(Function& function, bool is_thumb) : function_(function), is_thumb_(is_thumb) {}

  // The code shrinks in place: `kept` trails `at`.
  void run(ir::BlockId block) {
    const Span<Inst> code = function_.code(block);
    u32 kept = 0;
    for (u32 at = 0; at < code.size(); ++at) {
      const Inst inst = code[at];
      const bool is_merged = inst.opcode == ADDri || inst.opcode == SUBri
                                 ? try_write_back(code.first(kept), inst, code.subspan(at + 1))
                                 : kept > 0 && try_pair(code[kept - 1], inst);
      if (is_merged) continue;
      code[kept++] = inst;
      if (is_thumb_ && kept > 1 && can_precede(inst, code[kept - 2])) std::swap(code[kept - 1], code[kept - 2]);
    }
    function_.blocks[block].insts.count = kept;
  }

 private:
  struct Access {
    Reg value;
    Reg base;
    i32 offset;
  };

  Access access_of(const Inst& inst) const {
    const Function::Operands operands = function_.operands(inst);
    return {operands[0].reg, operands[1].reg, operands[2].number()};
  }

  bool is_pairable(const Inst& inst) const { return function_.operands(inst)[2].detail == pairable_mark; }

  bool try_pair(Inst& first, const Inst& second) {
    if ((first.opcode != LDRi && first.opcode != STRi) || second.opcode != first.opcode) return false;
    if (!is_pairable(first) || !is_pairable(second)) return false;
    const bool loads = first.opcode == LDRi;
    Access low = access_of(first);
    Access high = access_of(second);
    if (low.base != high.base || (loads && (low.value == low.base || low.value == high.value))) return false;
    if (low.offset > high.offset) std::swap(low, high);
    if (high.offset != low.offset + 4) return false;

    const Operand base = Operand::physical(low.base);
    const bool is_pair = is_thumb_ || (low.value % 2 == 0 && high.value == low.value + 1);
    if (is_pair && reach_of(LDRDi, is_thumb_).holds(low.offset)) {
      first = function_.make(
          loads ? LDRDi : STRDi,
          {Operand::physical(low.value), Operand::physical(high.value), base, Operand::immediate(low.offset)},
          first.location);
    } else if (low.offset == 0 && low.value < high.value) {
      first = function_.make(loads ? LDM : STM, {base, Operand::immediate(1 << low.value | 1 << high.value)},
                             first.location);
    } else {
      return false;
    }
    return true;
  }

  // Whether the instruction names the register, or might.
  bool may_touch(const Inst& inst, Reg reg) const {
    constexpr u32 opaque = InstInfo::call | InstInfo::terminator | InstInfo::side_effects;
    if (function_.info(inst).has(opaque) || inst.opcode == LDM || inst.opcode == STM) return true;
    return std::ranges::any_of(function_.operands(inst),
                               [&](const Operand& operand) { return operand.is_register() && operand.reg == reg; });
  }

  // Thumb's short `movs` would overwrite a comparison's flags, so it is better just before it.
  bool can_precede(const Inst& inst, const Inst& previous) const {
    return inst.opcode == MOVi && (previous.opcode == CMPri || previous.opcode == CMPrr || previous.opcode == TSTri) &&
           !may_touch(previous, function_.operands(inst)[0].reg);
  }

  bool try_write_back(Span<Inst> earlier, const Inst& sum, Span<Inst> later) {
    constexpr u32 reach = 12;
    constexpr u32 largest_step = 255;
    const Function::Operands operands = function_.operands(sum);
    const Reg base = operands[0].reg;
    if (operands[1].reg != base || base == sp || operands[2].value > largest_step) return false;
    const i32 step = sum.opcode == ADDri ? operands[2].number() : -operands[2].number();
    auto touches = [&](const Inst& inst) { return may_touch(inst, base); };

    earlier = earlier.last(std::min<u32>(earlier.size(), reach));
    later = later.first(std::min<u32>(later.size(), reach));
    const auto before = std::find_if(earlier.rbegin(), earlier.rend(), touches);
    if (before != earlier.rend() &&
        (try_step(*before, base, 0, step, &Stepping::after) || try_step(*before, base, step, step, &Stepping::before)))
      return true;
    Inst* const after = std::find_if(later.begin(), later.end(), touches);
    return after != later.end() && (try_step(*after, base, 0, step, &Stepping::before) ||
                                    try_step(*after, base, -step, step, &Stepping::after));
  }

  // Gives an access at this offset from the base the form that also steps the base.
  bool try_step(Inst& inst, Reg base, i32 offset, i32 step, Opcode Stepping::* form) {
    const Stepping* forms = std::ranges::find(steppings, inst.opcode, &Stepping::plain);
    if (forms == std::end(steppings)) return false;
    const Access access = access_of(inst);
    if (access.base != base || access.value == base || access.offset != offset) return false;
    const Operand value = Operand::physical(access.value);
    const Operand stepped = Operand::physical(base);
    const bool loads = function_.info(inst).has(InstInfo::loads);
    inst = function_.make(forms->*form,
                          {loads ? value : stepped, loads ? stepped : value, stepped, Operand::immediate(step)},
                          inst.location);
    return true;
  }

  Function& function_;
  bool is_thumb_;
};

}  // namespace

void merge_accesses(Function& function, bool is_thumb) {
  Merger merger(function, is_thumb);
  for (const ir::BlockId block : function.order) merger.run(block);
}

}  // namespace lathe::arm
