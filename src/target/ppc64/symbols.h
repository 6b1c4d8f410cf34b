// How code names an address. On AIX it loads every one from a cell of the TOC: see emit/xcoff/xcoff.h.
//
// On Linux the linker makes the GOT, so there is no .toc section of ours.
//
//   addis r, r2, s@toc@ha;  addi r, r, s@toc@l       Pool constants, jump tables, labels and `is_near_toc` globals.
//                                                    A load or a store may take s@toc@l as its displacement.
//   addis r, r2, s@got@ha;  ld r, s@got@l(r)         Other globals, and library routines. No offset goes with these.
//   bl s;  nop                                       Any function under either ABI: the linker finds the local entry
//                                                    or the descriptor's code. Only `shares_toc` spares the nop.
//
// A jump table always holds signed 32-bit offsets from its own start. A function's address is that of its symbol,
// which under ELFv1 is the descriptor. The fixup of a 16-bit field is at that halfword, so two bytes into a
// big-endian instruction.
//
// Selection and frames make no global entry point: entry_code.h adds one to each function that makes a call or
// names r2 in an operand. In unwind steps, LR is machine::UnwindStep::return_address.
#pragma once

#include "ir/module.h"

namespace lathe::ppc64 {

// Whether the linker is sure to put a global within 2 GB of the TOC.
inline bool is_near_toc(const ir::Global& global) {
  if (global.kind == ir::GlobalKind::label) return true;
  const bool is_ours = global.is_emitted() || global.visibility != ir::Visibility::normal;
  return global.is_dso_local && is_ours && global.kind != ir::GlobalKind::ifunc &&
         global.linkage != ir::Linkage::extern_weak;
}

// Whether a callee is sure to use this module's TOC. Then the call needs no nop, and may be a jump.
inline bool shares_toc(const ir::Global& callee) {
  return callee.kind == ir::GlobalKind::function && callee.is_emitted() && callee.is_dso_local &&
         (callee.is_local() || callee.linkage == ir::Linkage::external);
}

}  // namespace lathe::ppc64
