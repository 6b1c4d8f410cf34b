// The `llvm.arm.*` intrinsics that are one instruction on core registers: barriers, hints, saturation, packed
// arithmetic and coprocessor moves.
#include <algorithm>

#include "support/error.h"
#include "target/arm/encoding.h"
#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

struct Intrinsic {
  std::string_view name;
  Opcode opcode;
  // A letter for each of the row's operands. `=` is the result, a digit that argument in a register, and a letter
  // from `a` on that argument as an immediate.
  std::string_view operands = "=01";
  // Of the immediates.
  u8 least = 0;
  u8 most = 15;
};

// clang-format off
constexpr Intrinsic intrinsics[] = {
    {"dmb", DMB, "a"}, {"dsb", DSB, "a"}, {"isb", ISB, "a"}, {"clrex", CLREX, ""},
    {"get.fpscr", VMRS, "="}, {"set.fpscr", VMSR, "0"},
    {"mrc", MRC, "=abcde"}, {"mcr", MCR, "ab2def"},
    {"ssat", SSAT, "=b0", 1, 32}, {"usat", USAT, "=b0", 0, 31}, {"qadd", QADD}, {"qsub", QSUB},
    {"qadd8", QADD8}, {"qadd16", QADD16}, {"qsub8", QSUB8}, {"qsub16", QSUB16},
    {"uqadd8", UQADD8}, {"uqadd16", UQADD16}, {"uqsub8", UQSUB8}, {"uqsub16", UQSUB16},
    {"shadd8", SHADD8}, {"shadd16", SHADD16}, {"uhadd8", UHADD8}, {"uhadd16", UHADD16},
    {"smuad", SMUAD}, {"smusd", SMUSD}, {"smlad", SMLAD, "=012"}, {"smlsd", SMLSD, "=012"},
    {"usad8", USAD8}, {"usada8", USADA8, "=012"},
};
// clang-format on

constexpr Opcode hints[] = {NOP, YIELD, WFE, WFI, SEV};

// The operand that a letter stands for, if the call suits it.
std::optional<Operand> operand_for(Selector& s, Value call, const Intrinsic& intrinsic, char letter) {
  if (letter == '=') return s.type(call) == ir::types::i32 ? std::optional(s.define(call)) : std::nullopt;
  const Span<const Value> arguments = s.source.operands(call);
  const u32 index = letter - (letter < 'a' ? '0' : 'a');
  if (index >= arguments.size() || s.type(arguments[index]) != ir::types::i32) return {};
  if (letter < 'a') return s.use(arguments[index]);
  const bool is_coprocessor_opcode = intrinsic.operands.size() == 6 && (index == 1 || index == arguments.size() - 1);
  const std::optional<u32> bits = number(s, arguments[index]);
  if (!bits || *bits < intrinsic.least || *bits > (is_coprocessor_opcode ? 7 : intrinsic.most)) return {};
  return Operand::immediate(*bits);
}

}  // namespace

bool select_core_intrinsic(Selector& s, Value call) {
  constexpr std::string_view prefix = "llvm.arm.";
  const std::string_view whole_name = s.source.module()[s[call].global()].name;
  const std::string_view name = whole_name.starts_with(prefix) ? whole_name.substr(prefix.size()) : "";
  const Span<const Value> arguments = s.source.operands(call);
  if (name == "hint" && arguments.size() == 1 && s.type(call).is_void()) {
    const u32 hint = number(s, arguments[0]).value_or(~0U);
    if (hint < std::size(hints)) s.emit(hints[hint]);
    return hint < std::size(hints);
  }

  const Intrinsic* intrinsic = std::ranges::find(intrinsics, name, &Intrinsic::name);
  if (intrinsic == std::end(intrinsics)) return false;
  if (!s.subtarget.features.has_all(required_features[intrinsic->opcode]))
    unsupported("the intrinsic '", whole_name, "' with this function's target features");
  if (!intrinsic->operands.starts_with('=') && !s.type(call).is_void()) fail("'", whole_name, "' gives no value");
  Operand operands[6];
  u32 count = 0;
  for (const char letter : intrinsic->operands) {
    const std::optional<Operand> operand = operand_for(s, call, *intrinsic, letter);
    if (!operand) fail("a call of '", whole_name, "' has a wrong type or immediate");
    operands[count++] = *operand;
  }
  s.emit_list(intrinsic->opcode, {operands, count});
  return true;
}

}  // namespace lathe::arm
