// Writes instructions as bytes or as text, from the rows of the instruction table.
#pragma once

#include "machine/branch_table.h"
#include "machine/encoder.h"
#include "target/lm32/encoding.h"

namespace lathe::lm32 {

// Each, its reverse, and the position of its block. From these, shared code analyses, inserts, removes and reverses.
inline constexpr machine::ConditionalBranch conditional_branches[] = {
    {BE, BNE, 2}, {BNE, BE, 2},   {BG, BLE, 2},   {BLE, BG, 2},   {BGE, BL, 2},
    {BL, BGE, 2}, {BGU, BLEU, 2}, {BLEU, BGU, 2}, {BGEU, BLU, 2}, {BLU, BGEU, 2}};

class Encoder final : public machine::Encoder, machine::BranchPrinter {
 public:
  using Function = machine::Function;
  using Inst = machine::Inst;
  using Names = machine::SymbolNames;

  explicit Encoder(Features features) : features_(features) {}

  void encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
              Vec<machine::Fixup>& fixups) const override;
  void print(const Function& function, const Inst& inst, const Names& names, std::string& out) const override;
  u32 branch_size(const Function& function, const Inst& branch, i64 distance) const override;
  void encode_branch(const Function& function, const Inst& branch, i64 distance, Span<u8> out) const override;
  void pad(Span<u8> out) const override;
  const BranchPrinter* branch_printer() const override { return this; }  // GNU as does not lengthen branches.

 private:
  u32 largest_size(const Function& function, const Inst& inst) const override;
  void print_branch(const Function& function, const Inst& branch, u32 size, const Names& names,
                    std::string& out) const override;
  void check_features(machine::Opcode opcode) const;

  Features features_;
};

}  // namespace lathe::lm32
