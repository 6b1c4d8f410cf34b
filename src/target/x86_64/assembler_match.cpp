// Finds the row for a written instruction.
//
// The table spells each instruction one way: in AT&T syntax, with its suffix and all its operands. So other spellings
// are first rewritten to that one, and a mnemonic that matches no row as it stands is tried with every suffix.

#include <algorithm>

#include "target/x86_64/assembler.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/printer.h"

namespace lathe::x86_64 {
namespace {

using machine::AsmValue;
using machine::Operand;
using machine::OperandFormat;
using machine::OperandKind;
using Kind = WrittenOperand::Kind;
using MaybeMatch = std::optional<MatchedInstruction>;

constexpr std::string_view size_suffixes = "bwlq";

std::string_view mnemonic_of(machine::Opcode opcode) {
  const char* text = syntaxes[opcode].text;
  return {text, std::strcspn(text, " ")};
}

// Operands.

std::optional<Operand> symbol_operand(const AsmValue& value, Modifier plain) {
  auto equals_ignoring_case = [&](std::string_view name) {
    return std::ranges::equal(name, value.modifier, [](char a, char b) { return (a | 0x20) == (b | 0x20); });
  };
  const auto* found = std::ranges::find_if(modifier_names, equals_ignoring_case);
  if (found == std::end(modifier_names)) return {};
  const u8 modifier = value.modifier.empty() ? plain : static_cast<Modifier>(found - modifier_names);
  return Operand::of(OperandKind::external, value.symbol, modifier);
}

std::optional<Address> to_address(const WrittenOperand& written, OperandType type) {
  const u32 index_size = type == OperandType::mx ? 16 : type == OperandType::my ? 32 : 8;
  if (written.base && written.base->size != 8) return {};
  if (written.index ? written.index->size != index_size || written.index->reg == rsp : index_size != 8) return {};
  if (!fits_signed(written.value.number, 32)) return {};

  Address address{.displacement = static_cast<i32>(written.value.number), .segment = written.segment};
  if (written.base) address.base = Operand::physical(written.base->reg);
  if (written.index) {
    address.index = Operand::physical(written.index->reg);
    address.scale_log2 = written.scale_log2;
  }
  if (!written.value.has_symbol()) return written.is_rip_relative ? std::nullopt : std::optional(address);

  // The symbol takes the base's place, which leaves room for one register.
  const std::optional<Operand> symbol = symbol_operand(written.value, written.is_rip_relative ? relative : absolute);
  if (!symbol || symbol->detail >= got_off || is_rip_relative(*symbol) != written.is_rip_relative) return {};
  if (written.is_rip_relative + written.base.has_value() + written.index.has_value() > 1) return {};
  if (written.base) address.index = address.base;
  address.base = *symbol;
  return address;
}

std::optional<Operand> to_immediate(const AsmValue& value, Field field) {
  const bool is_target = field.type == OperandType::target;
  if (!value.has_symbol()) {
    const u32 bits = 8 * field.size();
    const bool fits =
        fits_signed(value.number, bits) || (field.type != OperandType::i64 && fits_unsigned(value.number, bits));
    return fits && !is_target ? std::optional(Operand::of(OperandKind::wide_immediate, 0)) : std::nullopt;
  }
  const std::optional<Operand> symbol = symbol_operand(value, is_target ? plt : absolute);
  if (!symbol || field.size() < 4) return {};
  if (is_target) return symbol->detail == plt ? symbol : std::nullopt;
  return !is_rip_relative(*symbol) || (symbol->detail >= got_off && field.size() == 8) ? symbol : std::nullopt;
}

// Tries one row.
class RowMatcher {
 public:
  RowMatcher(machine::Opcode opcode, const WrittenInstruction& written, Condition condition)
      : written_(written), condition_(condition), result_{opcode} {}

  MaybeMatch match() {
    const Syntax& syntax = syntaxes[result_.opcode];
    const Field* field = syntax.fields;
    const std::string_view mnemonic = mnemonic_of(result_.opcode);
    if (mnemonic.ends_with('$')) result_.operands[field++->index] = Operand::immediate(static_cast<i32>(condition_));

    std::string_view pieces = syntax.text + mnemonic.size();
    for (const WrittenOperand& operand : written_.operands) {
      if (pieces.empty()) return {};
      pieces.remove_prefix(pieces.find(' ') + 1);
      const std::string_view piece = pieces.substr(0, pieces.find(','));
      pieces.remove_prefix(piece.size());
      const bool fits = piece == "%st" ? operand.kind == Kind::x87 && operand.value.number == 0
                                       : piece.ends_with('$') && fits_star(piece, operand) && bind(*field++, operand);
      if (!fits) return {};
    }
    return pieces.empty() && !mixes_high_byte_with_rex() ? MaybeMatch(result_) : std::nullopt;
  }

 private:
  bool fits_star(std::string_view piece, const WrittenOperand& operand) const {
    if (!piece.starts_with('*')) return !operand.has_star;
    return operand.has_star || (written_.is_intel && operand.kind != Kind::bare);
  }

  bool bind(Field field, const WrittenOperand& operand) {
    Operand& out = result_.operands[field.index];
    if (field.kind() == OperandFormat::reg) {
      const Operand& row = instruction_table[result_.opcode].operands[field.index];
      const bool is_vector = row.detail >= fpr32;
      if (operand.kind != Kind::reg || operand.size != (is_vector ? std::max(16U, field.size()) : field.size()))
        return false;
      if ((row.has(Operand::fixed) && row.reg != operand.reg) || (out.is_register() && out.reg != operand.reg))
        return false;
      out = Operand::physical(operand.reg);
    } else if (field.is_address()) {
      const bool is_memory = operand.kind == Kind::memory || operand.kind == Kind::bare;
      if (!is_memory || (operand.size && field.size() && operand.size != field.size())) return false;
      const std::optional<Address> address = to_address(operand, field.type);
      if (!address) return false;
      std::ranges::copy(address->operands(), &out);
    } else if (field.type == OperandType::st) {
      out = Operand::immediate(operand.value.number);
      return operand.kind == Kind::x87;
    } else {
      const std::optional<Operand> immediate = to_immediate(operand.value, field);
      if (!immediate || operand.kind != (field.type == OperandType::target ? Kind::bare : Kind::immediate))
        return false;
      out = *immediate;
      result_.immediate = operand.value;
    }
    return true;
  }

  bool mixes_high_byte_with_rex() const {
    auto has = [&](auto test) { return std::ranges::any_of(written_.operands, test); };
    auto needs_rex = [](const WrittenOperand& operand) {
      if (operand.kind == Kind::reg) return operand.reg < xmm0 && operand.reg >= (operand.size == 1 ? rsp : r8);
      return (operand.base && operand.base->reg >= r8) || (operand.index && operand.index->reg >= r8);
    };
    return has([](const WrittenOperand& operand) {
             return operand.kind == Kind::reg && operand.reg >= first_high_byte;
           }) &&
           (encodings[result_.opcode].rex || has(needs_rex));
  }

  const WrittenInstruction& written_;
  Condition condition_;
  MatchedInstruction result_;
};

// Mnemonics.

MaybeMatch match_exactly(std::string_view mnemonic, const WrittenInstruction& written) {
  std::string family;
  Condition condition{};
  for (const std::string_view stem : {"j", "set", "cmov"}) {
    const auto found = mnemonic.starts_with(stem) ? find_condition(mnemonic.substr(stem.size())) : std::nullopt;
    if (found) family = concat(stem, '$'), condition = *found;
  }
  if (mnemonic.ends_with('$')) return {};
  if (!family.empty()) mnemonic = family;
  for (const machine::Opcode opcode : std::ranges::equal_range(opcodes_by_mnemonic, mnemonic, {}, mnemonic_of))
    if (const MaybeMatch match = RowMatcher(opcode, written, condition).match()) return match;
  return {};
}

// Exactly one suffix must fit.
MaybeMatch match_with_suffix(const WrittenInstruction& written) {
  const std::string& stem = written.mnemonic;
  std::vector<std::string> candidates;
  if (stem == "movzx" || stem == "movsx" || stem == "movsxd") {
    for (const std::string_view sizes : {"bw", "bl", "bq", "wl", "wq", "lq"})
      candidates.push_back(concat(stem.substr(0, 4), sizes));
  } else if (stem.starts_with('f')) {
    candidates = {stem + "s", stem + "l", stem + "t", stem + "ll"};
  } else if (stem.starts_with("vcvt") && stem.find("pd2") != stem.npos) {
    candidates = {stem + "x", stem + "y"};
  } else {
    for (const char suffix : size_suffixes) candidates.push_back(stem + suffix);
  }
  MaybeMatch only;
  for (const std::string& candidate : candidates) {
    const MaybeMatch match = match_exactly(candidate, written);
    if (match && only) return {};
    if (match) only = match;
  }
  return only;
}

// The table has no suffix for the likes of cmovel and cvttsd2siq, whose last operand tells the size.
MaybeMatch match_without_suffix(const WrittenInstruction& written) {
  const size_t size_log2 = size_suffixes.find(written.mnemonic.back());
  if (written.is_intel || size_log2 == size_suffixes.npos || written.operands.empty()) return {};
  const WrittenOperand& last = written.operands.back();
  if (last.kind == Kind::reg ? last.size != 1 << size_log2 : !written.mnemonic.starts_with("set")) return {};
  return match_exactly(written.mnemonic.substr(0, written.mnemonic.size() - 1), written);
}

WrittenOperand immediate(i64 number) { return {.kind = Kind::immediate, .value = {number}}; }

// Whether the mnemonic is this one, with or without a suffix.
bool is(const WrittenInstruction& written, std::string_view stem) {
  const std::string& name = written.mnemonic;
  return name == stem || (name.size() == stem.size() + 1 && name.starts_with(stem) &&
                          size_suffixes.find(name.back()) != size_suffixes.npos);
}

// cmpltps is cmpps with a predicate of 1.
void respell_comparison(WrittenInstruction& written) {
  constexpr std::string_view predicates[] = {"eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"};
  std::string& name = written.mnemonic;
  const size_t start = name.starts_with("cmp") ? 3 : name.starts_with("vcmp") ? 4 : name.size();
  if (name.size() < start + 4) return;
  const auto* found = std::ranges::find(predicates, name.substr(start, name.size() - start - 2));
  if (found == std::end(predicates)) return;
  name.erase(start, found->size());
  written.operands.insert(written.operands.begin(), immediate(found - predicates));
}

void respell_mnemonic(WrittenInstruction& written) {
  static constexpr std::pair<std::string_view, std::string_view> bare_synonyms[] = {
      {"cbw", "cbtw"},    {"cwde", "cwtl"},   {"cdqe", "cltq"},   {"cwd", "cwtd"},     {"cdq", "cltd"},
      {"cqo", "cqto"},    {"movsd", "movsl"}, {"stosd", "stosl"}, {"lodsd", "lodsl"},  {"scasd", "scasl"},
      {"cmpsd", "cmpsl"}, {"wait", "fwait"},  {"ud2a", "ud2"},    {"leaveq", "leave"},
  };
  std::string& name = written.mnemonic;
  for (const auto& [synonym, meaning] : bare_synonyms)
    if (written.operands.empty() && name == synonym) name = meaning;
  if (name == "fcompi" || name == "fucompi") name.replace(name.size() - 2, 2, "ip");
  if (is(written, "sal")) name[1] = 'h';
  respell_comparison(written);

  // AT&T syntax exchanges these x87 operations with their reverses when the result goes to st(i).
  const bool is_reversible = name.starts_with("fsub") || name.starts_with("fdiv");
  if (written.is_intel && is_reversible && written.operands.size() == 2 && written.operands[0].value.number == 0 &&
      (name.ends_with('p') || written.operands[1].value.number != 0))
    name.size() > 4 && name[4] == 'r' ? name.erase(4, 1) : name.insert(4, "r");
}

void respell_operands(WrittenInstruction& written) {
  std::vector<WrittenOperand>& operands = written.operands;
  auto is_any = [&](std::initializer_list<std::string_view> stems) {
    return std::ranges::any_of(stems, [&](std::string_view stem) { return is(written, stem); });
  };
  const WrittenOperand top{.kind = Kind::x87};
  const WrittenOperand second{.kind = Kind::x87, .value = {1}};
  if (operands.empty()) {
    if (is(written, "fxch")) operands = {second};
    if (is_any({"faddp", "fmulp"})) operands = {top, second};
  } else if (operands.size() == 1) {
    const bool is_x87 = operands[0].kind == Kind::x87;
    if (is_any({"shl", "shr", "sar", "rol", "ror", "rcl", "rcr"}))
      operands = {immediate(1), operands[0]};
    else if (is_x87 && is_any({"faddp", "fmulp"}))
      operands = {top, operands[0]};
    else if (is_x87 && is_any({"fadd", "fmul", "fsub", "fsubr", "fdiv", "fdivr"}))
      operands = {operands[0], top};
    else if (is(written, "int") && operands[0].kind == Kind::immediate && operands[0].value.number == 3)
      written = {"int3"};
  } else if (operands.size() == 2) {
    const AsmValue& first = operands[0].value;
    const bool is_immediate = operands[0].kind == Kind::immediate;
    if (is(written, "xchg") && operands[0].kind != Kind::reg)
      std::swap(operands[0], operands[1]);
    else if (is(written, "imul") && is_immediate)
      operands.push_back(operands[1]);
    else if ((written.mnemonic == "mov" || written.mnemonic == "movq") && is_immediate &&
             !fits_signed(first.number, 32) && operands[1].kind == Kind::reg && operands[1].size == 8)
      written.mnemonic = "movabsq";
  }
}

}  // namespace

MaybeMatch match_instruction(WrittenInstruction written) {
  if (written.mnemonic.empty()) return {};
  respell_mnemonic(written);
  respell_operands(written);
  if (const MaybeMatch match = match_exactly(written.mnemonic, written)) return match;
  if (const MaybeMatch match = match_with_suffix(written)) return match;
  return match_without_suffix(written);
}

}  // namespace lathe::x86_64
