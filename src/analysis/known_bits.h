// The bits of an integer or a pointer that are the same wherever it is used, unless it is poison.
//
// Values are worked out when first asked for, from their operands down to a fixed depth, and remembered. The function
// may grow meanwhile. A vector has the bits that its lanes share. Nothing is known of a float or of over 64 bits.
#pragma once

#include <optional>

#include "ir/function.h"

namespace lathe::analysis {

struct KnownBits {
  u64 zeros = 0;
  u64 ones = 0;
  u32 sign_bits = 1;  // How many of the top bits are equal.

  static KnownBits of_constant(u64 bits, u32 width) {
    const i64 extended = sign_extend(bits, width);
    return {~bits & low_mask(width), bits, std::countl_zero(static_cast<u64>(extended ^ extended >> 63)) + width - 64};
  }
  // What holds of a value that is one of the two.
  KnownBits either(const KnownBits& other) const;
};

// The bits of a constant of at most 64, or those that every lane of a constant vector has.
std::optional<u64> uniform_constant(const ir::Function& function, ir::Value value);

class BitAnalysis {
 public:
  // Knows about phis, whose arguments the analysis cannot find.
  class PhiSource {
   public:
    virtual KnownBits phi_bits(ir::Value phi) = 0;

   protected:
    ~PhiSource() = default;
  };

  explicit BitAnalysis(const ir::Function& function, PhiSource* phis = nullptr) : function_(function), phis_(phis) {}

  KnownBits operator[](ir::Value value) { return find(value, 0); }
  // Whether the value comes from memory, a call or the caller, so that nothing can be known of it.
  bool is_opaque(ir::Value value) const {
    const ir::Inst& inst = function_[value];
    return !inst.has(ir::OpInfo::floating) && inst.op() != ir::Op::phi;
  }

 private:
  KnownBits find(ir::Value value, u32 depth) {
    const ir::Inst& inst = function_[value];
    if (inst.op() == ir::Op::constant) return KnownBits::of_constant(inst.bits(), inst.type().element_bits());
    if (is_opaque(value)) return {};
    return value.index < places_.size() && places_[value] != 0 ? known_[places_[value] - 1] : work_out(value, depth);
  }
  KnownBits work_out(ir::Value value, u32 depth);
  KnownBits transfer(ir::Value value, u32 width, u32 depth);

  const ir::Function& function_;
  PhiSource* phis_;
  IdVec<ir::Value, u32> places_{function_.arena()};  // One more than a value's index in `known_`, or 0.
  Vec<KnownBits> known_{function_.arena()};
};

// The known bits of a whole function's phis. A counter that steps by a constant keeps its low zeros, and its sign if
// it cannot wrap.
class PhiBits final : public BitAnalysis::PhiSource {
 public:
  PhiBits(const ir::Function& function, Span<const ir::BlockId> reachable)
      : function_(function), reachable_(reachable), bits_(function, this), first_(function.arena()) {}

  KnownBits phi_bits(ir::Value phi) override;

 private:
  struct Arrival {
    u32 arguments;
    u32 next;
  };

  void list_arrivals();

  const ir::Function& function_;
  Span<const ir::BlockId> reachable_;
  BitAnalysis bits_;
  IdVec<ir::Value, u32> first_;  // For a block's first phi, the head of its list in `arrivals_`, or 0.
  Vec<Arrival> arrivals_{function_.arena()};
  u32 nesting_ = 0;
};

}  // namespace lathe::analysis
