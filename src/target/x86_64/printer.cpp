#include "target/x86_64/printer.h"

#include <charconv>

#include "target/x86_64/instruction_writer.h"

namespace lathe::x86_64 {

using machine::Operand;
using machine::OperandFormat;

std::string_view register_name(machine::Reg reg, u32 size) {
  // clang-format off
  static constexpr char names[][16][6] = {
      {"al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil", "r8b", "r9b", "r10b", "r11b", "r12b", "r13b", "r14b", "r15b"},
      {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di", "r8w", "r9w", "r10w", "r11w", "r12w", "r13w", "r14w", "r15w"},
      {"eax", "ecx", "edx", "ebx", "esp", "ebp", "esi", "edi",
       "r8d", "r9d", "r10d", "r11d", "r12d", "r13d", "r14d", "r15d"},
      {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r14", "r15"},
      {"xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
       "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"},
      {"ymm0", "ymm1", "ymm2", "ymm3", "ymm4", "ymm5", "ymm6", "ymm7",
       "ymm8", "ymm9", "ymm10", "ymm11", "ymm12", "ymm13", "ymm14", "ymm15"},
  };
  // clang-format on
  static constexpr char high_bytes[][3] = {"ah", "ch", "dh", "bh"};
  if (reg < xmm0) return names[floor_log2(size)][reg];
  if (reg < first_high_byte) return names[size == 32 ? 5 : 4][reg - xmm0];
  return high_bytes[reg - first_high_byte];
}

void Printer::instruction(machine::Opcode opcode, const Operand* operands) {
  const Syntax& syntax = syntaxes[opcode];
  const Field* next = syntax.fields;
  out_ += '\t';
  for (const char* letter = syntax.text; *letter; ++letter) {
    if (*letter == '$')
      field(*next++, operands);
    else
      out_ += *letter;
  }
  out_ += '\n';
}

void Printer::field(Field field, const Operand* operands) {
  const Operand& operand = operands[field.index];
  if (field.kind() == OperandFormat::reg) return reg(operand.reg, field.size());
  if (field.is_address()) return address(Address::from(&operand), field.type == OperandType::my ? 32 : 8);
  switch (field.type) {
    case OperandType::cc: out_ += condition_names[operand.value]; return;
    case OperandType::st: return append(out_, "%st(", operand.value, ')');
    case OperandType::target: return symbol(operand, 0);
    default: break;
  }
  out_ += '$';
  if (operand.is_symbol()) return symbol(operand, 0);
  const bool is_wide = operand.kind == machine::OperandKind::wide_immediate;
  const i64 value = is_wide ? wide_immediates_[operand.value] : operand.number();
  number(field.type == OperandType::u8 ? value & 0xff : sign_extend(value, 8 * field.size()));
}

void Printer::address(const Address& address, u32 index_size) {
  if (address.segment != Segment::none) out_ += address.segment == Segment::fs ? "%fs:" : "%gs:";
  const bool has_registers = address.base.is_register() || address.index.is_register();
  if (address.base.is_symbol())
    symbol(address.base, address.displacement);
  else if (address.displacement != 0 || !has_registers)
    number(address.displacement);
  if (is_rip_relative(address.base)) out_ += "(%rip)";
  if (!has_registers) return;

  out_ += '(';
  if (address.base.is_register()) reg(address.base.reg, 8);
  if (address.index.is_register()) {
    if (!index_serves_as_base(address)) out_ += ',';
    reg(address.index.reg, index_size);
    if (address.scale_log2 != 0) append(out_, ',', "1248"[address.scale_log2]);
  }
  out_ += ')';
}

void Printer::intel_address(const Address& address) {
  if (address.segment != Segment::none) out_ += address.segment == Segment::fs ? "fs:" : "gs:";
  out_ += '[';
  if (is_rip_relative(address.base)) out_ += "rip + ";
  if (address.base.is_register()) append(out_, register_name(address.base.reg, 8), " + ");
  if (address.index.is_register())
    append(out_, register_name(address.index.reg, 8), '*', "1248"[address.scale_log2], " + ");
  if (address.base.is_symbol())
    symbol(address.base, address.displacement);
  else
    number(address.displacement);
  out_ += ']';
}

void Printer::symbol(const Operand& symbol, i64 offset) {
  names_.append_name(out_, symbol.symbol());
  if (!modifier_names[symbol.detail].empty()) append(out_, '@', modifier_names[symbol.detail]);
  if (offset > 0) out_ += '+';
  if (offset != 0) number(offset);
}

void Printer::number(i64 value) {
  char digits[24];
  out_.append(digits, std::to_chars(digits, std::end(digits), value).ptr - digits);
}

void Printer::reg(machine::Reg reg, u32 size) { append(out_, '%', register_name(reg, size)); }

}  // namespace lathe::x86_64
