// Writes AArch64 instructions as bytes or as text, from the rows of the instruction table.
//
// A Fixup's type is a relocation of "ELF for the Arm 64-bit Architecture".
#pragma once

#include "machine/encoder.h"

namespace lathe::aarch64 {

inline constexpr u32 instruction_size = 4;

struct Encoded {
  u32 word = 0;        // Zero if an operand does not fit.
  u32 relocation = 0;  // Zero unless it names a symbol.
  emit::Symbol symbol = {};
  i32 addend = 0;
};

Encoded try_encode(machine::Opcode opcode, const machine::Operand* operands);
void append_encoded(const Encoded& encoded, Vec<u8>& bytes, Vec<machine::Fixup>& fixups);
void pad_with_nops(Span<u8> out);

class Encoder final : public machine::Encoder, machine::BranchPrinter {
 public:
  void encode(const machine::Function& function, Span<const machine::Inst> code, Vec<u8>& bytes,
              Vec<machine::Fixup>& fixups) const override;
  void print(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
             std::string& out) const override;
  u32 branch_size(const machine::Function& function, const machine::Inst& branch, i64 distance) const override;
  void encode_branch(const machine::Function& function, const machine::Inst& branch, i64 distance,
                     Span<u8> out) const override;
  void pad(Span<u8> out) const override { pad_with_nops(out); }
  const BranchPrinter* branch_printer() const override { return this; }

 private:
  u32 largest_size(const machine::Function& function, const machine::Inst& inst) const override;
  void print_branch(const machine::Function& function, const machine::Inst& branch, u32 size,
                    const machine::SymbolNames& names, std::string& out) const override;
};

}  // namespace lathe::aarch64
