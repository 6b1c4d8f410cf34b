// Writes an instruction in the syntax of the GNU assembler, and names the operands that have names.
#pragma once

#include "machine/encoder.h"
#include "target/aarch64/encoding.h"

namespace lathe::aarch64 {

void print_instruction(machine::Opcode opcode, const machine::Operand* operands, const machine::SymbolNames& names,
                       std::string& out);
void print_register(OperandType type, machine::Reg reg, std::string& out);

// The word for an operand of the types cond, sysreg, barrier and prefetch. Empty if that number has none.
std::string_view operand_name(OperandType type, u32 number);
std::optional<u32> find_operand_name(OperandType type, std::string_view name);

// What a shape's `$` stands for, with the mark that follows it in the syntax. See Syntax.
constexpr bool is_shape_mark(char mark) { return std::string_view("^'~_*").find(mark) != std::string_view::npos; }
std::string_view shape_text(u32 shape, char mark);

inline constexpr std::string_view shift_names[] = {"lsl", "lsr", "asr", "ror"};
inline constexpr std::string_view extend_names[] = {"uxtb", "uxth", "uxtw", "uxtx", "sxtb", "sxth", "sxtw", "sxtx"};

}  // namespace lathe::aarch64
