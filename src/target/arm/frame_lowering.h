// The last stage before encoding on ARM: see frame_lowering.cpp.
#pragma once

#include "machine/target.h"
#include "target/arm/subtarget.h"

namespace lathe::arm {

class FrameLowering final : public machine::FrameLowering {
 public:
  explicit FrameLowering(const Subtarget& subtarget) : subtarget_(subtarget) {}

  void lower(machine::Function& function) const override;

 private:
  Subtarget subtarget_;
};

}  // namespace lathe::arm
