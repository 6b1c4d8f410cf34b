// How an instruction reaches a symbol: the `detail` of a symbol operand.
#pragma once

#include "machine/instruction.h"

namespace lathe::arm {

enum Modifier : u8 {
  plain,  // The target of a branch or call; in ADDRESS, an absolute address.
  // For MOVW and MOVT.
  lower16,
  upper16,
  // For ADDRESS, each with what it leaves in the register.
  pc_relative,  // The address, of a symbol in this module.
  got,          // The address, read from the GOT.
  tpoff,        // Local-exec: the offset from the thread pointer.
  gottpoff,     // Initial-exec: that offset, read from the GOT.
  tlsgd,        // General-dynamic: the argument of __tls_get_addr.
  tlsldm,       // Local-dynamic: the same for the module,
  tlsldo,       // and the offset from the module's block to the variable.
};

struct ModifierInfo {
  std::string_view suffix;  // In a literal.
  u8 relocation;            // Of a literal. The numbers are from "ELF for the Arm Architecture".
  bool is_pc_relative;
  bool is_indirect;
};

// By Modifier.
inline constexpr ModifierInfo modifiers[] = {
    {"", 2, false, false},           {"", 0, false, false},
    {"", 0, false, false},           {"", 3, true, false},
    {"(GOT_PREL)", 96, true, true},  {"(TPOFF)", 108, false, false},
    {"(GOTTPOFF)", 107, true, true}, {"(TLSGD)", 104, true, false},
    {"(TLSLDM)", 105, true, false},  {"(TLSLDO)", 106, false, false},
};
static_assert(std::size(modifiers) == tlsldo + 1);

constexpr machine::Operand modified(machine::Operand symbol, Modifier modifier) {
  symbol.detail = modifier;
  return symbol;
}

}  // namespace lathe::arm
