// Writes x86-64 instructions as bytes or as AT&T text, from the rows of the instruction table.
#pragma once

#include "machine/encoder.h"
#include "target/x86_64/features.h"

namespace lathe::x86_64 {

// With AVX, an SSE instruction is written as its VEX twin, since mixing the two encodings is slow.
class Encoder final : public machine::Encoder {
 public:
  explicit Encoder(Features features) : uses_vex_(features.has(Feature::avx)) {}

  void encode(const machine::Function& function, Span<const machine::Inst> code, Vec<u8>& bytes,
              Vec<machine::Fixup>& fixups) const override;
  void print(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
             std::string& out) const override;
  u32 branch_size(const machine::Function& function, const machine::Inst& branch, i64 distance) const override;
  void encode_branch(const machine::Function& function, const machine::Inst& branch, i64 distance,
                     Span<u8> out) const override;
  void pad(Span<u8> out) const override;

 private:
  bool uses_vex_;
};

}  // namespace lathe::x86_64
