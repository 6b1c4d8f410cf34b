// What ARM instructions mean, as generic IR on a Processor.
//
// The caller handles the condition of a conditional instruction, a branch included: it asks `lift_condition` for an i1,
// and then either branches around `lift_instruction` or, if the Effects are pure, makes each write a `select`. Nothing
// here starts or ends a block.
#pragma once

#include <memory>

#include "lift/semantics/processor.h"
#include "target/arm/decoder.h"

namespace lathe::lift {

// Builds an instruction as if its condition held. A flag that is not in `live_after` is neither computed nor written.
// An instruction that has no meaning is a `trap`.
void lift_instruction(Processor& processor, const arm::Decoded& instruction, RegSet live_after = all_registers);

// An i1. After a comparison or a subtraction, of integers or floats, it is one `icmp` or `fcmp` of the operands.
ir::Value lift_condition(Processor& processor, arm::Condition condition);

// What an instruction does to the state, its condition included.
struct Effects {
  enum Action : u8 {
    loads = 1 << 0,
    stores = 1 << 1,
    jumps = 1 << 2,
    calls = 1 << 3,
    calls_system = 1 << 4,
    traps = 1 << 5,
    is_unknown = 1 << 6,  // It traps because it has no meaning here.
    other = 1 << 7,       // The monitor, a barrier, the FPSCR's control bits, the thread pointer or a named call.
  };

  bool has(u32 any_action) const { return actions & any_action; }
  bool is_pure() const { return actions == 0; }
  RegSet live_before(RegSet live_after) const { return (live_after - replaces) | reads; }

  RegSet reads;
  RegSet writes;            // What it may change.
  RegSet replaces;          // Those of `writes` of whose old value nothing can be left. None, if it is conditional.
  RegSet reads_by_size[3];  // The VFP units that it reads as parts of S, D and Q registers.
  u8 actions = 0;
};

// Finds Effects by lifting into a scratch function, so they cannot disagree with the semantics. Keep one for each
// thread: an instruction then costs less than lifting it does.
class EffectFinder {
 public:
  EffectFinder();
  ~EffectFinder();

  Effects find(const arm::Decoded& instruction);

 private:
  struct Scratch;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace lathe::lift
