// What is done to allocated code: predication, stepping accesses, and packets. finish.cpp has the order.
#pragma once

#include "target/hexagon/effects.h"

namespace lathe::hexagon {

class Finisher final : public machine::Finisher {
 public:
  explicit Finisher(Features features) : features_(features) {}
  void finish(machine::Function& function) const override;

 private:
  Features features_;
};

// Comes before frame lowering. Points each LOOP at the target of its ENDLOOP, and leaves no EXITLOOP.
void settle_hardware_loops(machine::Function& function);

// These three read the flow of control from the code, and leave blocks that may have exits anywhere.
void predicate_short_blocks(machine::Function& function, const Liveness& liveness);
void return_early(machine::Function& function);
void join_blocks(machine::Function& function);

void rename_registers(machine::Function& function, const Liveness& liveness);

// Without liveness, each instruction gets a packet of its own. Needs each target's Reach.
void packetize(machine::Function& function, Features features, const Liveness* liveness);

}  // namespace lathe::hexagon
