// A statement is read against the syntax of each row that could have its mnemonic, until one both matches and has an
// encoding for the operands. So the assembler takes exactly what the printer writes.

#include "target/aarch64/assembler.h"

#include <algorithm>
#include <charconv>
#include <utility>

#include "target/aarch64/constants.h"
#include "target/aarch64/encoder.h"
#include "target/aarch64/printer.h"

namespace lathe::aarch64 {

using machine::AsmScanner;
using machine::AsmValue;
using machine::Opcode;
using machine::Operand;
using machine::Reg;

namespace {

constexpr u32 max_operands = 8;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_word_letter(char letter) { return is_digit(letter) || (letter >= 'a' && letter <= 'z') || letter == '_'; }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
  return lower;
}

// Removes a register's name from the start of a word.
std::optional<Reg> take_register(std::string_view& word, OperandType type) {
  const std::string_view name = word.substr(0, word.find('.'));
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  u32 number = 0;
  std::from_chars(name.data() + digits, name.data() + name.size(), number);
  const bool is_general = type <= OperandType::xsp;
  const Reg named = name.ends_with("sp") ? sp : xzr;
  const Reg reg = digits < name.size() ? (is_general ? x0 : v0) + number % 32 : named;
  std::string spelled;
  print_register(type, reg, spelled);
  if (spelled != name) return {};
  word.remove_prefix(name.size());
  return reg;
}

std::optional<u32> position_in(Span<const std::string_view> names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  return found == names.end() ? std::nullopt : std::optional<u32>(found - names.begin());
}

}  // namespace

// Walks a row's syntax and a statement side by side. Words of the statement, such as `v0.4s`, are taken whole and then
// matched letter by letter.
class Assembler::RowMatcher {
 public:
  RowMatcher(Assembler& assembler, Opcode opcode, std::string_view mnemonic, const AsmScanner& rest)
      : scanner(rest), assembler_(assembler), syntax_(syntaxes[opcode]), word_(mnemonic) {}

  // A shape may be mentioned before it is spelled out, so each is tried in turn.
  bool match(u32 shape) {
    const Field* field = syntax_.fields;
    for (const char* letter = syntax_.text; *letter; ++letter) {
      bool matches = true;
      if (*letter != '$') {
        matches = *letter == ' ' ? word_.empty() : *letter == '#' ? (scanner.take("#"), true) : take({letter, 1});
      } else if (const Field next = *field++; next.type == OperandType::shape) {
        operands[next.index] = Operand::immediate(static_cast<i32>(shape));
        matches = take(shape_text(shape, is_shape_mark(letter[1]) ? *++letter : 0));
      } else {
        matches = read(next.type, operands + next.index);
      }
      if (!matches) return false;
    }
    return word_.empty() && scanner.at_end();
  }

  AsmScanner scanner;
  Operand operands[max_operands];

 private:
  std::string_view& word() {
    if (word_.empty()) word_ = buffer_ = lower_case(scanner.word());
    return word_;
  }

  bool take(std::string_view text) {
    if (text.empty()) return true;
    if (word_.empty() && !is_word_letter(text[0]) && text[0] != '.') return scanner.take(text);
    if (!word().starts_with(text)) return false;
    word_.remove_prefix(text.size());
    return true;
  }

  // A register's name would read as a symbol, so a number must look like one.
  std::optional<i64> number() {
    scanner.take("#");
    const char first = scanner.peek();
    if (!word_.empty() || (!is_digit(first) && first != '-' && first != '(' && first != '~')) return {};
    return assembler_.constant(scanner);
  }

  static bool set(Operand* operand, std::optional<i64> value) {
    if (!value || !fits_signed(*value, 32)) return false;
    *operand = Operand::immediate(static_cast<i32>(*value));
    return true;
  }

  std::optional<i64> amount_after(Span<const std::string_view> names, u32 position, bool is_optional) {
    const std::optional<u32> kind = position_in(names, std::exchange(word(), {}));
    const std::optional<i64> amount = kind ? number() : std::nullopt;
    if (!kind || (amount ? !fits_unsigned(*amount, position) : !is_optional)) return {};
    return *kind << position | amount.value_or(0);
  }

  bool read_register(OperandType type, Operand* operand) {
    const std::optional<Reg> reg = take_register(word(), type);
    if (reg) *operand = Operand::physical(*reg);
    return reg.has_value();
  }

  bool read_bitmask(u32 width, Operand* operand) {
    const std::optional<i64> bits = number();
    if (!bits || (!fits_signed(*bits, width) && !fits_unsigned(*bits, width))) return false;
    return set(operand, encode_bitmask(*bits, width));
  }

  bool read_halfword(Operand* operand) {
    const std::optional<i64> bits = number();
    const std::optional<i64> shift = scanner.take(",") ? amount_after(shift_names, 6, false) : 0;
    return bits && fits_unsigned(*bits, 16) && shift && *shift % 16 == 0 && *shift < 64 &&
           set(operand, halfword_at(*bits, *shift / 16));
  }

  bool read_symbol(Operand* operand, bool takes_addend) {
    std::optional<u32> modifier = plain;
    if (!word_.empty()) return false;
    if (scanner.take(":")) {
      modifier = position_in(modifier_names, lower_case(scanner.word()));
      if (!modifier || !scanner.take(":")) return false;
    }
    const AsmValue value = assembler_.expression(scanner);
    if (!takes_addend) {
      // A branch within the section needs no relocation.
      if (const std::optional<i64> offset = assembler_.local_offset(value))
        return set(operand, *offset - assembler_.section().bytes.size());
      if (value.number != 0) return false;
    }
    *operand = Operand::of(machine::OperandKind::external, value.symbol, *modifier);
    return value.has_symbol() && value.modifier.empty() && (!takes_addend || set(operand + 1, value.number));
  }

  bool read_index(Operand* address) {
    if (scanner.peek() == ':') return read_symbol(address + 1, true);
    if (const std::optional<i64> offset = number()) return set(address + 2, offset);
    const bool is_word = word().starts_with('w');
    if (!read_register(is_word ? OperandType::w : OperandType::x, address + 1)) return false;
    constexpr std::string_view modes[] = {"uxtw", "lsl", "sxtw"};
    const std::optional<i64> how = scanner.take(",") ? amount_after(modes, 3, is_word) : 1 << 3;
    if (!how || (*how >> 3 != 1) != is_word) return false;
    address[2] = Operand::immediate(static_cast<i32>(*how & 7), Address::index_uxtw + (*how >> 3));
    return true;
  }

  bool read_address(Operand* address) {
    address[2] = Operand::immediate(0);
    if (!take("[") || !read_register(OperandType::xsp, address)) return false;
    const bool has_index = scanner.take(",");
    if ((has_index && !read_index(address)) || !take("]")) return false;
    if (address[1].kind != machine::OperandKind::none) return true;
    if (has_index && scanner.take("!")) address[2].detail = Address::pre_index;
    if (has_index || !scanner.take(",")) return true;
    const bool has_step = set(address + 2, number());
    address[2].detail = Address::post_index;
    return has_step;
  }

  bool read(OperandType type, Operand* operand) {
    switch (type) {
      case OperandType::imm: return set(operand, number());
      case OperandType::mask32: return read_bitmask(32, operand);
      case OperandType::mask64: return read_bitmask(64, operand);
      case OperandType::halfword: return read_halfword(operand);
      case OperandType::shift: return set(operand, amount_after(shift_names, 6, false));
      case OperandType::extend: return set(operand, amount_after(extend_names, 3, true));
      case OperandType::field: return set(operand, number()) && take(",") && set(operand + 1, number());
      case OperandType::cond:
      case OperandType::sysreg:
      case OperandType::barrier:
      case OperandType::prefetch: return set(operand, find_operand_name(type, std::exchange(word(), {})));
      case OperandType::target: return read_symbol(operand, false);
      // Only ADD could take a register or a number in its place.
      case OperandType::symbol: return (syntax_.text[2] == 'r' || scanner.peek() == ':') && read_symbol(operand, true);
      case OperandType::float8:
      case OperandType::bytemask: return false;
      default: return type >= OperandType::m1 ? read_address(operand) : read_register(type, operand);
    }
  }

  Assembler& assembler_;
  const Syntax& syntax_;
  std::string_view word_;  // What is left of the statement's current word.
  std::string buffer_;
};

bool Assembler::try_append(Opcode opcode, const Operand* operands) {
  const Encoded encoded = try_encode(opcode, operands);
  if (encoded.word) append_encoded(encoded, section().bytes, section().fixups);
  return encoded.word != 0;
}

bool Assembler::try_rows(std::string_view mnemonic, AsmScanner& scanner) {
  for (const Opcode opcode : opcodes_by_mnemonic) {
    const std::string_view text = syntaxes[opcode].text;
    if (text[0] != mnemonic[0]) continue;
    const std::string_view stem = text.substr(0, text.find_first_of(" $"));
    if (text.substr(stem.size(), 1) == "$" ? !mnemonic.starts_with(stem) : mnemonic != stem) continue;
    const Span<const Place> places = encodings[opcode].places();
    const auto shape =
        std::find_if(places.begin(), places.end(), [](auto& place) { return place.kind == Place::shape; });
    for (u32 shapes = shape == places.end() ? 1 : shape->extra; shapes; shapes &= shapes - 1) {
      RowMatcher matcher(*this, opcode, mnemonic, scanner);
      if (!matcher.match(std::countr_zero(shapes)) || !try_append(opcode, matcher.operands)) continue;
      scanner = matcher.scanner;
      return true;
    }
  }
  return false;
}

// `mov` of a number that one instruction makes, and to or from the stack pointer.
bool Assembler::try_move(AsmScanner& scanner) {
  const auto read = [&](OperandType type) {
    const std::string name = lower_case(scanner.word());
    std::string_view rest = name;
    const std::optional<Reg> reg = take_register(rest, type);
    return Operand::physical(rest.empty() ? reg.value_or(machine::no_reg) : machine::no_reg);
  };
  const bool is_wide = (scanner.peek() | 0x20) != 'w';
  const OperandType type = is_wide ? OperandType::x : OperandType::w;
  const Operand to = read(type);
  scanner.expect(",");
  if (!scanner.take("#") && !is_digit(scanner.peek()) && scanner.peek() != '-')
    return try_append(is_wide ? ADDXri : ADDWri, std::array{to, read(type), Operand::immediate(0)}.data());

  const i64 number = constant(scanner);
  if (!is_wide && !fits_signed(number, 32) && !fits_unsigned(number, 32)) return false;
  const ConstantPlan plan(number & low_mask(is_wide ? 64 : 32));
  const auto [opcode, bits] = plan.steps()[0];
  const Operand immediate = Operand::immediate(bits);
  const bool is_mask = opcode == ORRWri || opcode == ORRXri;
  return plan.steps().size() == 1 &&
         try_append(opcode, std::array{to, is_mask ? Operand::physical(xzr) : immediate, immediate}.data());
}

void Assembler::assemble_statement(std::string_view given, AsmScanner& scanner) {
  std::string mnemonic = lower_case(given);
  if (mnemonic == ".inst" || mnemonic == ".word") return void(directive(".long", scanner));
  if (mnemonic == ".xword") return void(directive(".quad", scanner));
  if (mnemonic == "ins") mnemonic = "mov";
  if (mnemonic.size() == 3 && mnemonic[0] == 'b' && find_operand_name(OperandType::cond, mnemonic.substr(1)))
    mnemonic.insert(1, ".");
  if (!try_rows(mnemonic, scanner) && !(mnemonic == "mov" && try_move(scanner))) scanner.give_up();
}

void Assembler::pad_code(Span<u8> out) const { pad_with_nops(out); }

std::string without_line_comments(std::string_view text) {
  std::string out;
  bool is_line_blank = true;
  for (const char letter : text) {
    letter == '#' && is_line_blank ? void(out += "//") : void(out += letter);
    is_line_blank = letter == '\n' || (is_line_blank && (letter == ' ' || letter == '\t'));
  }
  return out;
}

void assemble_module(emit::Object& object) {
  Assembler assembler(object.arena);
  assembler.assemble(without_line_comments(object.module.assembly));
  for (Assembler::Section& section : assembler.sections)
    if (section.shape.flags & emit::section_flag::execute)
      section.shape.align_log2 = std::max<u8>(section.shape.align_log2, floor_log2(instruction_size));
  assembler.add_to(object);
}

}  // namespace lathe::aarch64
