// Where the Procedure Call Standard (AAPCS64) puts arguments and results, and which registers a call destroys.
//
// Signatures are as the legaliser leaves them: every part has a type that lives in one register. A front end passes a
// homogeneous aggregate, and a struct of up to two words, as an array.
#pragma once

#include "ir/signature.h"
#include "ir/type_table.h"
#include "target/aarch64/registers.h"

namespace lathe::aarch64 {

inline constexpr u32 argument_register_count = 8;  // Of each bank.

inline constexpr machine::RegSet call_clobbers =
    (general_registers | vector_registers) - callee_saved_registers - reserved_registers;

// A register, or else a place among the arguments on the stack.
struct Place {
  machine::Reg reg = machine::no_reg;
  u32 offset = 0;
};

// Whether a parameter or result travels in a vector register. The only integers that do are a vector's one lane, or
// its lanes of 64 bits.
bool uses_vector_register(const ir::Param& param);

// Hands out the places of parameters or of results, one at a time and in order.
class ArgumentPlacer {
 public:
  explicit ArgumentPlacer(Span<const ir::Param> params, const ir::TypeTable& types) : params_(params), types_(types) {}

  Place next();

  u32 general_count() const { return taken_[0]; }
  u32 vector_count() const { return taken_[1]; }
  u32 stack_size() const { return align_to(offset_, 8); }

 private:
  u32 block_length(u32 first) const;
  void start_block(const ir::Param& first, u32 length);
  Place on_stack(u64 size, u64 alignment);

  Span<const ir::Param> params_;
  const ir::TypeTable& types_;
  u32 index_ = 0;
  u32 block_end_ = 0;  // The parameters before this one, and from `index_` on, must stay together.
  u32 taken_[2] = {};  // Of the general and the vector registers.
  u32 offset_ = 0;
};

// Fails for a convention that AArch64 does not have here.
void check_convention(ir::CallingConvention convention);
// What a function of this convention must keep.
machine::RegSet preserved_by(ir::CallingConvention convention);

}  // namespace lathe::aarch64
