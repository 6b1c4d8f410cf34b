// Writes PowerPC instructions as bytes or as text, from the rows of the instruction table.
//
// A Fixup's type is an ELF relocation, and its offset that of the relocated field, as ELF wants it:
// - R_PPC64_REL24 for a call or tail call, always to the symbol itself;
// - the 16-bit and marker relocations of the Modifiers. Only the TOC16 ones may name a section in a symbol's place.
#pragma once

#include "machine/encoder.h"

namespace lathe::ppc64 {

// Appends an instruction that is not a pseudo-instruction.
void encode_instruction(machine::Opcode opcode, const machine::Operand* operands, bool is_big_endian, Vec<u8>& bytes,
                        Vec<machine::Fixup>& fixups);

class Encoder final : public machine::Encoder, machine::BranchPrinter {
 public:
  explicit Encoder(bool is_big_endian) : is_big_endian_(is_big_endian) {}

  void encode(const machine::Function& function, Span<const machine::Inst> code, Vec<u8>& bytes,
              Vec<machine::Fixup>& fixups) const override;
  void print(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
             std::string& out) const override;
  u32 branch_size(const machine::Function& function, const machine::Inst& branch, i64 distance) const override;
  void encode_branch(const machine::Function& function, const machine::Inst& branch, i64 distance,
                     Span<u8> out) const override;
  void pad(Span<u8> out) const override;
  const BranchPrinter* branch_printer() const override { return this; }

 private:
  u32 largest_size(const machine::Function& function, const machine::Inst& inst) const override;
  void print_branch(const machine::Function& function, const machine::Inst& branch, u32 size,
                    const machine::SymbolNames& names, std::string& out) const override;

  bool is_big_endian_;
};

}  // namespace lathe::ppc64
