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

// For facts about phis that are assumed until an argument contradicts them. `weaken(phi, argument)` returns whether it
// gave one up. False if they do not settle in a few rounds, and then none may be believed.
template <typename Weaken>
bool settle_phis(const ir::Function& source, Weaken weaken) {
  constexpr u32 max_rounds = 6;
  for (u32 round = 0; round < max_rounds; ++round) {
    bool changed = false;
    for (const ir::BlockId block : source.order) {
      for (const ir::Edge& edge : source.edges(block)) {
        const Span<const Value> arguments = source.arguments(edge);
        for (u32 i = 0; i < arguments.size(); ++i) changed |= weaken(source.phis(edge.target)[i], arguments[i]);
      }
    }
    if (!changed) return true;
  }
  return false;
}

// Knows of none until `find` is called, which is left until a selector first asks about a phi.
class PhiExtensions {
 public:
  explicit PhiExtensions(Arena& arena) : known_(arena) {}

  u8 operator[](Value phi) const { return known_.empty() ? 0 : known_[phi]; }

  // `extension_of(value)` reads this when it meets a phi.
  template <typename ExtensionOf>
  void find(const Selector& s, ExtensionOf extension_of) {
    if (!s.is_optimizing() || !known_.empty()) return;
    known_.resize(s.source.insts.size(), with_both);
    const auto weaken = [&](Value phi, Value argument) {
      const u8 assumed = known_[phi];
      if (assumed == 0 || !s.type(phi).is_integer() || s.type(phi) == ir::types::i1) return false;
      return (known_[phi] = assumed & extension_of(argument)) != assumed;
    };
    if (!settle_phis(s.source, weaken)) known_.assign(known_.size(), 0);
  }

 private:
  IdVec<Value, u8> known_;
};

}  // namespace lathe::machine
