// Writes finished ARM code as bytes or as text. encoder.cpp has the instructions that stand alone, and
// encoder_relaxed.cpp those that hold a distance: branches, loads of literals, and jump tables.
//
// A Fixup's type is an ELF relocation. That of an instruction names the symbol itself, and has its addend in place.
#pragma once

#include "machine/encoder.h"
#include "target/arm/encoding.h"

namespace lathe::arm {

// An operand that does not fit is an internal error, so that a mistake never becomes a different instruction.
Encoded encode_instruction(machine::Opcode opcode, Span<const machine::Operand> operands, bool is_thumb,
                           u32 least_size = 2);
void store_instruction(const Encoded& encoded, bool is_thumb, u8* out);
// For emit::Machine.
void store_addend(u32 relocation, i64 addend, u8* field);

class Encoder final : public machine::Encoder, machine::BranchPrinter, machine::InlineData {
 public:
  explicit Encoder(bool is_thumb) : is_thumb_(is_thumb) {}

  void encode(const machine::Function& function, Span<const machine::Inst> code, Vec<u8>& bytes,
              Vec<machine::Fixup>& fixups) const override;
  void print(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
             std::string& out) const override;
  u32 branch_size(const machine::Function& function, const machine::Inst& branch, i64 distance) const override;
  // A table needs the positions of many blocks, so `complete` writes them all.
  void encode_branch(const machine::Function&, const machine::Inst&, i64, Span<u8>) const override {}
  void pad(Span<u8> out) const override;
  const BranchPrinter* branch_printer() const override { return this; }
  const InlineData* inline_data() const override { return this; }

 private:
  u32 largest_size(const machine::Function& function, const machine::Inst& inst) const override;
  void print_branch(const machine::Function& function, const machine::Inst& branch, u32 size,
                    const machine::SymbolNames& names, std::string& out) const override;
  void complete(const machine::Function& function, const machine::Relaxer& layout, Span<u8> code,
                Span<machine::Fixup> fixups, Vec<Slice>& data) const override;

  bool is_thumb_;
};

// In text, this follows a literal's label to name the instruction that adds the pc to it.
inline constexpr std::string_view anchor_suffix = "_pc";

}  // namespace lathe::arm
