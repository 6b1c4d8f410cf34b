// Merges loads and stores with their neighbours, once they have their registers: see merge_accesses.cpp.
#pragma once

#include "machine/target.h"

namespace lathe::aarch64 {

class AccessMerger final : public machine::Finisher {
 public:
  void finish(machine::Function& function) const override;
};

}  // namespace lathe::aarch64
