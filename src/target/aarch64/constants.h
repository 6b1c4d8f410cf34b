// The few instructions that put any number in a general register.
#pragma once

#include "machine/instruction.h"

namespace lathe::aarch64 {

class ConstantPlan {
 public:
  // The first is a MOVZ, a MOVN or an ORR of the zero register, and the others are MOVK.
  struct Step {
    machine::Opcode opcode;
    i32 operand;
  };

  explicit ConstantPlan(u64 number);

  Span<const Step> steps() const { return {steps_, count_}; }

 private:
  void offer(u64 number, Step first, u64 first_gives);

  Step steps_[4];
  u32 count_ = 5;
};

}  // namespace lathe::aarch64
