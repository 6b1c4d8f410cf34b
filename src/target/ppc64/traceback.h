// The traceback table that follows each function on AIX. Debuggers and the unwinder find it by searching forwards for
// a word of zeros, and learn from it how the frame looks. See "Traceback Tags" in IBM's "Assembler Language Reference".
#pragma once

#include "machine/encoder.h"

namespace lathe::ppc64 {

// Needs the FrameLayout that frame lowering leaves in `target_data`.
class Traceback final : public machine::Traceback {
 public:
  void describe(const machine::Function& function, u32 end, bool has_exception_table, emit::Data& out) const override;
};

}  // namespace lathe::ppc64
