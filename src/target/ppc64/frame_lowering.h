// The last stage before encoding on PPC64: see frame_lowering.cpp.
#pragma once

#include "machine/target.h"
#include "target/ppc64/features.h"

namespace lathe::ppc64 {

class FrameLowering final : public machine::FrameLowering {
 public:
  explicit FrameLowering(Features features) : features_(features) {}

  void lower(machine::Function& function) const override;

 private:
  Features features_;
};

}  // namespace lathe::ppc64
