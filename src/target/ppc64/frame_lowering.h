// The last stage before encoding on PPC64: see frame_lowering.cpp.
#pragma once

#include "machine/target.h"
#include "target/ppc64/subtarget.h"

namespace lathe::ppc64 {

class FrameLowering final : public machine::FrameLowering {
 public:
  explicit FrameLowering(const Subtarget& subtarget) : abi_(subtarget.abi) {}

  void lower(machine::Function& function) const override;

 private:
  Abi abi_;
};

}  // namespace lathe::ppc64
