// Spells x86-64 instructions and their operands for an assembler.
#pragma once

#include "machine/encoder.h"
#include "target/x86_64/address.h"
#include "target/x86_64/encoding.h"

namespace lathe::x86_64 {

inline constexpr std::string_view condition_names[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                                       "s", "ns", "p", "np", "l", "ge", "le", "g"};
// By Modifier.
inline constexpr std::string_view modifier_names[] = {"",       "",      "PLT",   "GOTPCREL", "GOTTPOFF", "TPOFF",
                                                      "DTPOFF", "TLSGD", "TLSLD", "GOTOFF",   "GOT"};

// The name of a register's low `size` bytes, with no percent sign.
std::string_view register_name(machine::Reg reg, u32 size);

class Printer {
 public:
  Printer(Span<const i64> wide_immediates, const machine::SymbolNames& names, std::string& out)
      : wide_immediates_(wide_immediates), names_(names), out_(out) {}

  void instruction(machine::Opcode opcode, const machine::Operand* operands);  // A whole line, in AT&T syntax.
  void address(const Address& address, u32 index_size = 8);
  void intel_address(const Address& address);
  void symbol(const machine::Operand& symbol, i64 offset);
  void number(i64 value);

 private:
  void field(Field field, const machine::Operand* operands);
  void reg(machine::Reg reg, u32 size);

  Span<const i64> wide_immediates_;
  const machine::SymbolNames& names_;
  std::string& out_;
};

}  // namespace lathe::x86_64
