// The global entry point of ELFv2. A caller in another module leaves the function's address in r12, from which two
// instructions find the TOC. Callers that share the TOC skip them. See the ELFv2 ABI, "Function Prologue".
#pragma once

#include "machine/encoder.h"

namespace lathe::ppc64 {

class GlobalEntry final : public machine::EntryCode {
 public:
  u8 encode(const machine::Function& function, Vec<u8>& bytes, Vec<machine::Fixup>& fixups) const override;
  void print(const machine::Function& function, std::string& out) const override;
};

}  // namespace lathe::ppc64
