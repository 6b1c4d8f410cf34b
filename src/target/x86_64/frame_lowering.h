// The last stage before encoding on x86-64: see frame_lowering.cpp.
#pragma once

#include "machine/target.h"
#include "target/x86_64/features.h"

namespace lathe::x86_64 {

class FrameLowering final : public machine::FrameLowering {
 public:
  explicit FrameLowering(Features features) : features_(features) {}

  void lower(machine::Function& function) const override;

 private:
  Features features_;
};

}  // namespace lathe::x86_64
