// What selectors know of the bits above a narrow integer in its register, so that they can spare an extension.
#pragma once

#include "machine/selector.h"

namespace lathe::machine {

enum Extension : u8 { with_zeros = 1, with_sign = 2, with_both = 3 };

// For a convention under which whoever passes a value extends it.
inline u8 promised_extension(const ir::Param& param) {
  if (!param.original.is_void()) return 0;
  return param.has(ir::Param::zero_extend) ? with_zeros : param.has(ir::Param::sign_extend) ? with_sign : 0;
}

// The bits of an integer that may be ones.
u64 possible_bits(const Selector& s, Value value, u32 depth = 3);

// Assumes that every phi is extended both ways, and strikes out what an argument contradicts. A function whose phis
// do not settle in a few rounds is not worth more. `extension_of` reads `extensions` when it meets a phi.
template <typename ExtensionOf>
void find_phi_extensions(const ir::Function& source, IdVec<Value, u8>& extensions, ExtensionOf extension_of) {
  constexpr u32 max_rounds = 6;
  extensions.resize(source.insts.size(), with_both);
  for (u32 round = 0; round < max_rounds; ++round) {
    bool changed = false;
    for (const ir::BlockId block : source.order) {
      for (const ir::Edge& edge : source.edges(block)) {
        const Span<const Value> arguments = source.arguments(edge);
        for (u32 i = 0; i < arguments.size(); ++i) {
          const Value phi = source.phis(edge.target)[i];
          u8& known = extensions[phi];
          if (known == 0 || !source.type(phi).is_integer() || source.type(phi) == ir::types::i1) continue;
          const u8 kept = known & extension_of(arguments[i]);
          changed |= kept != known;
          known = kept;
        }
      }
    }
    if (!changed) return;
  }
  extensions.assign(source.insts.size(), 0);
}

}  // namespace lathe::machine
