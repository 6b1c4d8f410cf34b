// Where the AAPCS and its VFP variant put arguments and results.
//
// Signatures are as the legaliser leaves them: every part has a type that lives in one register. A part may travel in
// the other bank, as a double does in two core registers under the base standard.
#pragma once

#include "ir/module.h"
#include "support/vec.h"
#include "target/arm/registers.h"
#include "target/arm/subtarget.h"

namespace lathe::arm {

inline constexpr u32 word_size = 4;
inline constexpr u32 argument_gpr_count = 4;
inline constexpr u32 stack_alignment = 8;

constexpr u32 words_in(ir::Type type) { return (type.store_size() + word_size - 1) / word_size; }

// The first words are in consecutive registers, and any others are on the stack.
struct ArgumentPlace {
  machine::Reg reg = machine::no_reg;
  u8 register_words = 0;
  bool is_in_memory = false;  // If only in part.
  u32 offset = 0;             // Of that part, from the first stack argument.
};

struct ArgumentArea {
  u32 size = 0;
  u32 gprs = 0;  // How many are used or skipped.
};

class Convention {
 public:
  // Fails for a convention that ARM does not have here. With `is_base`, floats never use their own registers.
  Convention(const Subtarget& subtarget, const ir::Signature& signature, bool is_base = false);

  // Appends one place for each parameter.
  ArgumentArea place_arguments(const ir::TypeTable& types, Span<const ir::Param> params,
                               Vec<ArgumentPlace>& places) const;
  // How many units make up the kind of VFP register in which it travels, or 0 if it goes in core registers.
  u32 vfp_width(const ir::Param& param) const;
  bool uses_vfp() const { return uses_vfp_; }
  // Whether it is one of two words that share a D register: of a vector's i64, or of a double where the VFP has only
  // single precision.
  bool is_half_of_double(const ir::Param& param) const;

 private:
  bool uses_vfp_;
  bool has_neon_;
};

// Hands out the registers of a signature's results, one at a time and in order.
class ResultPlacer {
 public:
  explicit ResultPlacer(const Convention& convention) : convention_(convention) {}

  // `no_reg` once the registers have run out.
  machine::Reg place(const ir::Param& result);

 private:
  const Convention& convention_;
  u32 taken_gprs_ = 0;
  u32 taken_singles_ = 0;
  machine::Reg last_ = machine::no_reg;
};

}  // namespace lathe::arm
