// Fills in a row's syntax. An offset that only `ldur` or `stur` can encode is written with `ldr` or `str` all the same,
// since assemblers pick the form as the encoder does.

#include "target/aarch64/printer.h"

#include <charconv>

#include "support/error.h"

namespace lathe::aarch64 {
namespace {

using machine::Operand;

struct Name {
  std::string_view text;
  u16 number;
};

constexpr Name conditions[] = {{"eq", 0},  {"ne", 1},  {"hs", 2}, {"lo", 3}, {"mi", 4},  {"pl", 5},
                               {"vs", 6},  {"vc", 7},  {"hi", 8}, {"ls", 9}, {"ge", 10}, {"lt", 11},
                               {"gt", 12}, {"le", 13}, {"cs", 2}, {"cc", 3}};
constexpr Name system_registers[] = {{"nzcv", nzcv},           {"fpcr", fpcr},         {"fpsr", fpsr},
                                     {"tpidr_el0", tpidr_el0}, {"cntfrq_el0", 0x5f00}, {"cntvct_el0", cntvct_el0},
                                     {"ctr_el0", 0x5801},      {"dczid_el0", 0x5807}};
constexpr Name barriers[] = {{"oshld", 1}, {"oshst", 2},  {"osh", 3},  {"nshld", 5}, {"nshst", 6}, {"nsh", 7},
                             {"ishld", 9}, {"ishst", 10}, {"ish", 11}, {"ld", 13},   {"st", 14},   {"sy", 15}};
constexpr Name prefetches[] = {{"pldl1keep", 0},  {"pldl1strm", 1},  {"pldl2keep", 2},  {"pldl2strm", 3},
                               {"pldl3keep", 4},  {"pldl3strm", 5},  {"plil1keep", 8},  {"plil1strm", 9},
                               {"plil2keep", 10}, {"plil3keep", 12}, {"pstl1keep", 16}, {"pstl1strm", 17},
                               {"pstl2keep", 18}, {"pstl2strm", 19}, {"pstl3keep", 20}, {"pstl3strm", 21}};

Span<const Name> names_of(OperandType type) {
  switch (type) {
    case OperandType::cond: return conditions;
    case OperandType::sysreg: return system_registers;
    case OperandType::barrier: return barriers;
    default: return prefetches;
  }
}

class Printer {
 public:
  Printer(const machine::SymbolNames& names, std::string& out) : names_(names), out_(out) {}

  void operand(OperandType type, const Operand* operand) {
    const u32 value = operand->value;
    switch (type) {
      case OperandType::imm: return append(out_, operand->number());
      case OperandType::mask32: return hexadecimal(decode_bitmask(value, 32));
      case OperandType::mask64: return hexadecimal(decode_bitmask(value, 64));
      case OperandType::bytemask: return byte_mask(value);
      case OperandType::float8: return small_float(value);
      case OperandType::halfword:
        append(out_, '#', value & 0xffff);
        return value >> 16 ? append(out_, ", lsl #", (value >> 16) * 16) : void();
      case OperandType::shift: return append(out_, shift_names[value >> 6], " #", value % 64);
      case OperandType::extend: return extension(extend_names[value / 8], value % 8);
      case OperandType::field: return append(out_, '#', value, ", #", operand[1].value);
      case OperandType::cond:
      case OperandType::sysreg:
      case OperandType::barrier:
      case OperandType::prefetch: return named(type, value);
      case OperandType::symbol: return symbol(*operand, operand[1].number());
      case OperandType::target:
        if (operand->is_symbol()) return symbol(*operand, 0);
        return append(out_, operand->number() < 0 ? "." : ".+", operand->number());
      default:
        if (type >= OperandType::m1) return address({operand[0], operand[1], operand[2]});
        return print_register(type, operand->reg, out_);
    }
  }

 private:
  void hexadecimal(u64 number) {
    char digits[16];
    append(out_, "0x", std::string_view(digits, std::to_chars(digits, std::end(digits), number, 16).ptr));
  }

  void byte_mask(u32 bytes) {
    u64 number = 0;
    for (u32 i = 0; i < 8; ++i) number |= bytes >> i & 1 ? u64{0xff} << 8 * i : 0;
    hexadecimal(number);
  }

  // Each is a whole number of 128ths, which seven decimals show exactly.
  void small_float(u32 fields) {
    const auto scaled = static_cast<u32>(decode_small_float(fields & 127) * 10'000'000);
    std::string decimals = concat(10'000'000 + scaled % 10'000'000).substr(1);
    while (decimals.size() > 1 && decimals.back() == '0') decimals.pop_back();
    append(out_, fields & 128 ? "-" : "", scaled / 10'000'000, '.', decimals);
  }

  void extension(std::string_view name, u32 amount) { amount ? append(out_, name, " #", amount) : append(out_, name); }

  void named(OperandType type, u32 number) {
    if (const std::string_view name = operand_name(type, number); !name.empty()) return append(out_, name);
    if (type != OperandType::sysreg) return append(out_, '#', number);
    append(out_, 's', 2 + (number >> 14), '_', number >> 11 & 7, "_c", number >> 7 & 15, "_c", number >> 3 & 15, '_',
           number & 7);
  }

  void symbol(const Operand& operand, i32 addend) {
    if (operand.detail != plain) append(out_, ':', modifier_names[operand.detail], ':');
    names_.append_name(out_, operand.symbol());
    if (addend) append(out_, addend > 0 ? "+" : "", addend);
  }

  void address(const Address& address) {
    const i32 offset = address.displacement.number();
    out_ += '[';
    print_register(OperandType::xsp, address.base.reg, out_);
    if (address.mode() == Address::pre_index) return append(out_, ", #", offset, "]!");
    if (address.mode() == Address::post_index) return append(out_, "], #", offset);
    if (address.index.kind != machine::OperandKind::none || offset) out_ += ", ";
    if (address.index.is_symbol()) {
      symbol(address.index, offset);
    } else if (address.mode() == Address::index_lsl) {
      print_register(OperandType::x, address.index.reg, out_);
      if (offset) append(out_, ", lsl #", offset);
    } else if (address.mode() != Address::offset) {
      print_register(OperandType::w, address.index.reg, out_);
      extension(address.mode() == Address::index_sxtw ? ", sxtw" : ", uxtw", offset);
    } else if (offset) {
      append(out_, '#', offset);
    }
    out_ += ']';
  }

  const machine::SymbolNames& names_;
  std::string& out_;
};

}  // namespace

std::string_view operand_name(OperandType type, u32 number) {
  for (const Name& name : names_of(type))
    if (name.number == number) return name.text;
  return {};
}

std::optional<u32> find_operand_name(OperandType type, std::string_view text) {
  for (const Name& name : names_of(type))
    if (name.text == text) return name.number;
  return {};
}

std::string_view shape_text(u32 shape, char mark) {
  constexpr std::string_view shapes[] = {"8b", "16b", "4h", "8h", "2s", "4s", "1d", "2d", "1q", "1q"};
  constexpr std::string_view letters = "bhsdq";
  switch (mark) {
    case '^': return shapes[(shape | 1) + 2];
    case '\'': return shape % 2 ? "2" : "";
    case '~': return shapes[shape + 2];
    case '_': return letters.substr(shape / 2, 1);
    case '*': return letters.substr(shape / 2 + 1, 1);
    default: return shapes[shape];
  }
}

void print_register(OperandType type, machine::Reg reg, std::string& out) {
  constexpr std::string_view prefixes[] = {"w", "x", "w", "x", "b", "h", "s", "d", "q", "v", ""};
  const std::string_view prefix = prefixes[static_cast<u8>(type)];
  if (reg == sp) return append(out, prefix == "w" ? "wsp" : "sp");
  reg == xzr ? append(out, prefix, "zr") : append(out, prefix, hardware_number(reg));
}

void print_instruction(machine::Opcode opcode, const Operand* operands, const machine::SymbolNames& names,
                       std::string& out) {
  const Syntax& syntax = syntaxes[opcode];
  const Field* field = syntax.fields;
  out += '\t';
  for (const char* letter = syntax.text; *letter; ++letter) {
    if (*letter != '$') {
      out += *letter;
      continue;
    }
    if (field->type == OperandType::shape) {
      out += shape_text(operands[field->index].value, is_shape_mark(letter[1]) ? *++letter : 0);
    } else {
      Printer(names, out).operand(field->type, operands + field->index);
    }
    ++field;
  }
  out += '\n';
}

}  // namespace lathe::aarch64
