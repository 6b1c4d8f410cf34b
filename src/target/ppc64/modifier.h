// Which part of a symbol's address an instruction takes: the `detail` of a symbol operand.
#pragma once

#include "emit/xcoff/reference.h"
#include "machine/instruction.h"

namespace lathe::ppc64 {

// A `_ha` goes in an ADDIS, and its `_lo` in the ADDI, load or store that follows. The encoder picks the relocation
// for a DS-form displacement by itself.
enum Modifier : u8 {
  plain,   // The target of a branch or call.
  toc_ha,  // From the TOC pointer to the symbol.
  toc_lo,
  got_ha,  // From the TOC pointer to a cell, made by the linker, that holds the symbol's address.
  got_lo,
  tprel_ha,  // Local-exec: from the thread pointer.
  tprel_lo,
  got_tprel_ha,  // Initial-exec: to a cell that holds that offset.
  got_tprel_lo,
  got_tlsgd_ha,  // General-dynamic: to the argument of __tls_get_addr.
  got_tlsgd_lo,
  got_tlsld_ha,  // Local-dynamic: the same for the module,
  got_tlsld_lo,
  dtprel_ha,  // and from the module's block to the variable.
  dtprel_lo,
  // These change no bits. They mark an instruction for the linker, which may rewrite the sequence.
  tls_marker,    // In ADD_TLS.
  tlsgd_marker,  // In BL_TLS.
  tlsld_marker,
  // AIX has only these. Each gives the emit::xcoff::Reference of its name.
  aix_branch,
  aix_absolute_branch,
  aix_cell,  // Its two halves follow each of the cells.
  aix_cell_upper,
  aix_cell_lower,
  aix_module_cell,
  aix_module_cell_upper,
  aix_module_cell_lower,
};

constexpr bool is_for_halfword(u8 modifier) {
  return (modifier != plain && modifier < tls_marker) || modifier >= aix_cell;
}

struct ModifierInfo {
  std::string_view suffix;
  u8 relocation;     // For ELF, the number from the 64-bit ELF V2 ABI, "Relocation Types".
  u8 ds_relocation;  // For a displacement whose two low bits belong to the opcode. Zero where there is none.
};

// By Modifier.
inline constexpr ModifierInfo modifiers[] = {
    {"", 0, 10},
    {"@toc@ha", 50, 0},
    {"@toc@l", 48, 64},
    {"@got@ha", 17, 0},
    {"@got@l", 15, 59},
    {"@tprel@ha", 72, 0},
    {"@tprel@l", 70, 96},
    {"@got@tprel@ha", 90, 0},
    {"@got@tprel@l", 0, 88},
    {"@got@tlsgd@ha", 82, 0},
    {"@got@tlsgd@l", 80, 0},
    {"@got@tlsld@ha", 86, 0},
    {"@got@tlsld@l", 84, 0},
    {"@dtprel@ha", 77, 0},
    {"@dtprel@l", 75, 102},
    {"@tls", 67, 0},
    {"@tlsgd", 107, 0},
    {"@tlsld", 108, 0},
    {"", emit::xcoff::branch, emit::xcoff::branch},
    {"", emit::xcoff::absolute_branch, emit::xcoff::absolute_branch},
    {"", emit::xcoff::cell, emit::xcoff::cell},
    {"@u", emit::xcoff::cell_upper, emit::xcoff::cell_upper},
    {"@l", emit::xcoff::cell_lower, emit::xcoff::cell_lower},
    {"", emit::xcoff::module_cell, emit::xcoff::module_cell},
    {"@u", emit::xcoff::module_cell_upper, emit::xcoff::module_cell_upper},
    {"@l", emit::xcoff::module_cell_lower, emit::xcoff::module_cell_lower},
};
static_assert(std::size(modifiers) == aix_module_cell_lower + 1);

constexpr machine::Operand modified(machine::Operand symbol, Modifier modifier) {
  symbol.detail = modifier;
  return symbol;
}

}  // namespace lathe::ppc64
