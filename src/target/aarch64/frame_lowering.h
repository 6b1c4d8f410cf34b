// What follows allocation and block layout on AArch64: see frame_lowering.cpp.
#pragma once

#include "machine/target.h"

namespace lathe::aarch64 {

class FrameLowering final : public machine::FrameLowering {
 public:
  void lower(machine::Function& function) const override;
};

}  // namespace lathe::aarch64
