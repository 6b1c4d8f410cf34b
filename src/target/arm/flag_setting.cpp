// Drops a comparison with zero by letting the instruction that computed the value set the flags.
//
// Only the zero and negative flags are then what the comparison would have left, so every reader must test just those.
// Flags never outlive their block.
#include <algorithm>

#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using machine::Function;
using machine::Inst;
using machine::InstInfo;

// How many instructions either way a search goes.
constexpr u32 reach = 8;

Opcode flag_setting_form(Opcode opcode) {
#define LATHE_FORM(OP, FORM) \
  case OP##FORM: return OP##S##FORM
#define LATHE_FORMS(OP) \
  LATHE_FORM(OP, ri);   \
  LATHE_FORM(OP, rr)
#define LATHE_SHIFTING_FORMS(OP) \
  LATHE_FORMS(OP);               \
  LATHE_FORM(OP, rsi)
  switch (opcode) {
    LATHE_SHIFTING_FORMS(ADD);
    LATHE_SHIFTING_FORMS(SUB);
    LATHE_SHIFTING_FORMS(RSB);
    LATHE_SHIFTING_FORMS(AND);
    LATHE_SHIFTING_FORMS(ORR);
    LATHE_SHIFTING_FORMS(EOR);
    LATHE_SHIFTING_FORMS(BIC);
    LATHE_FORMS(LSL);
    LATHE_FORMS(LSR);
    LATHE_FORMS(ASR);
    default: return no_opcode;
  }
#undef LATHE_SHIFTING_FORMS
#undef LATHE_FORMS
#undef LATHE_FORM
}

bool reads_only_sign_and_zero(const Function& function, Span<const Inst> following) {
  using enum Condition;
  for (u32 at = 0; at < following.size(); ++at) {
    if (at == 4 * reach) return false;
    const InstInfo& info = function.info(following[at]);
    if (info.has(InstInfo::reads_flags)) {
      const Condition read = condition_of(function.operands(following[at]));
      // A conditional comparison may pass the other flags on.
      if ((read != eq && read != ne && read != mi && read != pl) || info.has(InstInfo::writes_flags)) return false;
    } else if (info.has(InstInfo::writes_flags)) {
      break;
    }
  }
  return true;
}

// The instruction among the last of `code` that defines `tested` and can set the flags.
Inst* find_definition(const Function& function, Span<Inst> code, VReg tested, bool is_thumb) {
  for (u32 back = 1; back <= std::min<u32>(code.size(), reach); ++back) {
    Inst& inst = code[code.size() - back];
    if (function.info(inst).has(InstInfo::reads_flags | InstInfo::writes_flags | InstInfo::pseudo)) return nullptr;
    if (flag_setting_form(inst.opcode) == no_opcode) continue;
    const Function::Operands operands = function.operands(inst);
    if (operands[0].vreg() != tested) continue;
    const bool is_wide_sum =
        (inst.opcode == ADDri || inst.opcode == SUBri) && !is_modified_immediate(operands[2].value, is_thumb);
    return operands[1].is_vreg() && !is_wide_sum ? &inst : nullptr;
  }
  return nullptr;
}

}  // namespace

void use_flag_setting_forms(Function& function, bool is_thumb) {
  for (const ir::BlockId block : function.order) {
    const Span<Inst> code = function.code(block);
    for (u32 at = 1; at < code.size(); ++at) {
      if (code[at].opcode != CMPri || function.operands(code[at])[1].number() != 0) continue;
      Inst* definition = find_definition(function, code.first(at), function.operands(code[at])[0].vreg(), is_thumb);
      if (!definition || !reads_only_sign_and_zero(function, code.subspan(at + 1))) continue;
      definition->opcode = flag_setting_form(definition->opcode);
      code[at] = machine::deleted;
    }
  }
}

}  // namespace lathe::arm
