// Reads the operands of both syntaxes, and writes the instructions that they turn out to be.

#include "target/x86_64/assembler.h"

#include <algorithm>
#include <cctype>

#include "emit/data.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/printer.h"

namespace lathe::x86_64 {
namespace {

using machine::AsmScanner;
using machine::AsmValue;
using Kind = WrittenOperand::Kind;

std::string lower_case(std::string_view word) {
  std::string lowered(word);
  for (char& letter : lowered) letter = static_cast<char>(std::tolower(static_cast<u8>(letter)));
  return lowered;
}

// Takes the next word if it is this one, in either case.
bool take_keyword(AsmScanner& scanner, std::string_view keyword) {
  AsmScanner ahead = scanner;
  if (lower_case(ahead.word()) != keyword) return false;
  scanner = ahead;
  return true;
}

// `sigil` is what comes before a register's name.
std::optional<NamedRegister> take_register(AsmScanner& scanner, std::string_view sigil) {
  AsmScanner ahead = scanner;
  const std::optional<NamedRegister> found = ahead.take(sigil) ? find_register(lower_case(ahead.word())) : std::nullopt;
  if (found) scanner = ahead;
  return found;
}

bool take_special_register(AsmScanner& scanner, std::string_view sigil, std::string_view name) {
  AsmScanner ahead = scanner;
  if (!ahead.take(sigil) || !take_keyword(ahead, name)) return false;
  scanner = ahead;
  return true;
}

// Takes an operand that is a register, or else any segment that starts one in memory.
bool take_register_operand(AsmScanner& scanner, std::string_view sigil, WrittenOperand& operand) {
  if (const std::optional<NamedRegister> found = take_register(scanner, sigil)) {
    operand.kind = Kind::reg;
    operand.reg = found->reg;
    operand.size = found->size;
    return true;
  }
  if (take_special_register(scanner, sigil, "st")) {
    operand.kind = Kind::x87;
    if (!scanner.take("(")) return true;
    const std::optional<u32> position = find_x87_register(concat("st(", scanner.word(), ')'));
    if (!position || !scanner.take(")")) scanner.give_up();
    operand.value.number = *position;
    return true;
  }
  operand.segment = take_special_register(scanner, sigil, "fs")   ? Segment::fs
                    : take_special_register(scanner, sigil, "gs") ? Segment::gs
                                                                  : Segment::none;
  if (operand.segment != Segment::none) scanner.expect(":");
  return false;
}

u8 scale_log2(i64 scale, const AsmScanner& scanner) {
  if (scale != 1 && scale != 2 && scale != 4 && scale != 8) scanner.give_up();
  return floor_log2(scale);
}

u8 take_intel_size(AsmScanner& scanner) {
  constexpr std::pair<std::string_view, u8> sizes[] = {{"byte", 1},   {"word", 2},     {"dword", 4},   {"qword", 8},
                                                       {"tbyte", 10}, {"xmmword", 16}, {"ymmword", 32}};
  for (const auto& [keyword, size] : sizes) {
    if (!take_keyword(scanner, keyword)) continue;
    if (!take_keyword(scanner, "ptr")) scanner.give_up();
    return size;
  }
  return 0;
}

// Intel syntax cannot tell a symbol from a register that this assembler does not know.
bool may_be_register(std::string_view word) {
  constexpr std::string_view families[] = {"xmm", "ymm", "zmm", "tmm", "mm", "k", "cr", "dr", "bnd", "r"};
  constexpr std::string_view others[] = {"cs", "ds", "es", "ss", "fs", "gs", "rip", "eip", "riz", "eiz", "st"};
  const std::string name = lower_case(word);
  const size_t digit = name.find_first_of("0123456789");
  return std::ranges::count(others, name) ||
         (digit != name.npos && std::ranges::count(families, name.substr(0, digit)));
}

std::optional<machine::Opcode> find_prefix(std::string_view word) {
  if (word == "lock") return LOCK_PREFIX;
  if (word == "rep" || word == "repe" || word == "repz") return REP_PREFIX;
  if (word == "repne" || word == "repnz") return REPNE_PREFIX;
  if (word == "data16") return DATA16_PREFIX;
  return {};
}

}  // namespace

std::optional<NamedRegister> find_register(std::string_view name) {
  if (name.size() < 2 || name.size() > 5) return {};
  const bool is_vector = name[1] == 'm';
  for (u8 size = is_vector ? 16 : 1; size <= (is_vector ? 32 : 8); size *= 2)
    for (const machine::Reg reg : is_vector ? vector_registers : general_registers)
      if (register_name(reg, size) == name) return NamedRegister{reg, size};
  for (machine::Reg reg = first_high_byte; reg < first_high_byte + 4; ++reg)
    if (register_name(reg, 1) == name) return NamedRegister{reg, 1};
  return {};
}

std::optional<u32> find_x87_register(std::string_view name) {
  if (name == "st") return 0;
  if (name.size() != 5 || !name.starts_with("st(") || name[3] < '0' || name[3] > '7') return {};
  return name[3] - '0';
}

std::optional<Condition> find_condition(std::string_view name) {
  using enum Condition;
  constexpr std::pair<std::string_view, Condition> synonyms[] = {{"z", e}, {"c", b}, {"pe", p}, {"po", np}};
  const bool is_negated = name.starts_with('n');
  name.remove_prefix(is_negated);
  std::optional<Condition> found;
  for (u8 code = 0; code < std::size(condition_names); ++code)
    if (condition_names[code] == name) found = static_cast<Condition>(code);
  for (const auto& [synonym, condition] : synonyms)
    if (synonym == name) found = condition;
  return found && is_negated ? reverse(*found) : found;
}

void Assembler::assemble_statement(std::string_view mnemonic, Scanner& scanner) {
  if (target_directive(mnemonic, scanner)) return;
  WrittenInstruction written{lower_case(mnemonic), {}, is_intel_};
  while (const std::optional<machine::Opcode> prefix = find_prefix(written.mnemonic)) {
    write({*prefix});
    if (scanner.at_end()) return;
    written.mnemonic = lower_case(scanner.word());
  }
  if (!scanner.at_end()) {
    do written.operands.push_back(is_intel_ ? intel_operand(scanner) : att_operand(scanner));
    while (scanner.take(","));
  }
  if (is_intel_) {
    std::ranges::reverse(written.operands);
    for (const WrittenOperand& operand : written.operands)
      if (operand.value.has_symbol() && may_be_register(symbols[operand.value.symbol].name)) scanner.give_up();
  }
  const std::optional<MatchedInstruction> matched = match_instruction(std::move(written));
  if (!matched) scanner.give_up();
  if (!write_short_branch(*matched)) write(*matched);
}

bool Assembler::target_directive(std::string_view name, Scanner& scanner) {
  if (name == ".intel_syntax") {
    scanner.take("noprefix");
    is_intel_ = true;
  } else if (name == ".att_syntax") {
    scanner.take("prefix");
    is_intel_ = false;
  } else if (name == ".align") {
    directive(".balign", scanner);
  } else if (name == ".word") {
    directive(".short", scanner);
  } else {
    return false;
  }
  return true;
}

// `%reg`, `$value` or `%segment:value(%base, %index, scale)`
WrittenOperand Assembler::att_operand(Scanner& scanner) {
  WrittenOperand operand{.has_star = scanner.take("*")};
  if (scanner.take("$")) {
    operand.kind = Kind::immediate;
    operand.value = expression(scanner);
    return operand;
  }
  if (take_register_operand(scanner, "%", operand)) return operand;

  Scanner ahead = scanner;
  if (!ahead.take("(") || (ahead.peek() != '%' && ahead.peek() != ',')) operand.value = expression(scanner);
  if (!scanner.take("(")) {
    if (operand.segment == Segment::none) operand.kind = Kind::bare;
    return operand;
  }
  operand.is_rip_relative = take_special_register(scanner, "%", "rip");
  if (!operand.is_rip_relative) operand.base = take_register(scanner, "%");
  if (scanner.take(",")) {
    operand.index = take_register(scanner, "%");
    if (scanner.take(",")) operand.scale_log2 = scale_log2(constant(scanner), scanner);
  }
  scanner.expect(")");
  return operand;
}

// `reg`, `value`, `offset symbol` or `size ptr segment:value[base + index*scale + value]`
WrittenOperand Assembler::intel_operand(Scanner& scanner) {
  WrittenOperand operand{.size = take_intel_size(scanner)};
  if (take_keyword(scanner, "offset")) {
    operand.kind = Kind::immediate;
    operand.value = expression(scanner);
    return operand;
  }
  if (take_register_operand(scanner, "", operand)) return operand;

  if (scanner.peek() != '[') operand.value = expression(scanner);
  if (scanner.take("["))
    intel_brackets(scanner, operand);
  else if (operand.size == 0 && operand.segment == Segment::none)
    operand.kind = operand.value.has_symbol() ? Kind::bare : Kind::immediate;
  return operand;
}

void Assembler::intel_brackets(Scanner& scanner, WrittenOperand& operand) {
  for (bool subtracts = false;;) {
    std::optional<NamedRegister> reg = take_register(scanner, "");
    std::optional<i64> scale;
    if (Scanner ahead = scanner; !reg && std::isdigit(static_cast<u8>(ahead.peek())) && !ahead.word().empty() &&
                                 ahead.take("*") && (reg = take_register(ahead, ""))) {
      scale = expression(scanner, product + 1).number;
      scanner = ahead;
    } else if (reg && scanner.take("*")) {
      const AsmValue factor = expression(scanner, product);
      scale = factor.has_symbol() ? 0 : factor.number;
    }

    if (reg) {
      const bool is_index = scale || operand.base || reg->reg >= xmm0;
      if (subtracts || (is_index && operand.index)) scanner.give_up();
      (is_index ? operand.index : operand.base) = reg;
      if (scale) operand.scale_log2 = scale_log2(*scale, scanner);
    } else if (!subtracts && take_keyword(scanner, "rip")) {
      operand.is_rip_relative = true;
    } else {
      const AsmValue term = expression(scanner, bitwise);
      operand.value = add(scanner, operand.value, term, subtracts);
    }

    if (scanner.take("]")) return;
    subtracts = scanner.take("-");
    if (!subtracts) scanner.expect("+");
  }
}

bool Assembler::write_short_branch(const MatchedInstruction& matched) {
  if (matched.opcode != JMP && matched.opcode != JCC) return false;
  if (needs_long_branch(matched.immediate, short_branch_size, 8)) return false;
  Vec<u8>& bytes = section().bytes;
  const u64 distance = local_offset(matched.immediate).value_or(0) - u64{bytes.size()};
  write_branch(matched.opcode, matched.operands, distance, {bytes.extend(short_branch_size), short_branch_size});
  return true;
}

void Assembler::write(const MatchedInstruction& matched) {
  Section& to = section();
  const u32 first_fixup = to.fixups.size();
  InstructionWriter({&matched.immediate.number, 1}, to.bytes, to.fixups).write(matched.opcode, matched.operands);
  if (matched.immediate.has_symbol()) to.fixups.back().addend += static_cast<u64>(matched.immediate.number);
  resolve_local_fixups(first_fixup);
}

void Assembler::resolve_local_fixups(u32 first) {
  Section& to = section();
  const auto* end = std::remove_if(to.fixups.begin() + first, to.fixups.end(), [&](const machine::Fixup& fixup) {
    const std::optional<i64> offset = local_offset({fixup.addend, fixup.symbol.index});
    if (!offset || (fixup.type != relocation::pc_32 && fixup.type != relocation::plt_32)) return false;
    emit::store_integer(&to.bytes[fixup.offset], static_cast<u64>(*offset) - fixup.offset, 4, false);
    return true;
  });
  to.fixups.truncate(end - to.fixups.begin());
}

void Assembler::pad_code(Span<u8> out) const { write_padding(out); }

void assemble_module(emit::Object& object) {
  Assembler assembler(object.arena);
  assembler.assemble(object.module.assembly);
  assembler.add_to(object);
}

}  // namespace lathe::x86_64
