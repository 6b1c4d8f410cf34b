// Where x86-64's calling conventions put arguments and results, and which registers they preserve.
//
// Signatures are as the legaliser leaves them: every part has a type that lives in one register.
#pragma once

#include "ir/signature.h"
#include "target/x86_64/registers.h"

namespace lathe::x86_64 {

struct Convention {
  Span<const machine::Reg> integer_arguments;
  machine::RegSet preserved;
  machine::Reg scratch = r11;  // Carries no argument, so a prologue or a tail call may use it.
  bool callee_pops = false;
  bool is_windows = false;
};

// Fails for a convention that x86-64 does not have here.
const Convention& convention_of(const ir::Signature& signature);

inline constexpr u32 vector_argument_count = 8;

struct Place {
  machine::Reg reg = machine::no_reg;
  bool is_indirect = false;  // The register or stack word holds the address of a copy that the caller makes.
  u32 offset = 0;            // Without a register: from the first stack argument.

  bool is_on_stack() const { return reg == machine::no_reg; }
};

// Hands out the places of a signature's parameters, one at a time and in order.
class ArgumentPlacer {
 public:
  explicit ArgumentPlacer(const ir::Signature& signature);

  Place place(const ir::Param& param);

  u32 integers_used() const { return taken_.size(); }
  u32 vectors_used() const { return vectors_; }
  u32 stack_used() const { return stack_; }
  u32 stack_alignment() const { return stack_alignment_; }
  // What a callee removes from the stack as it returns.
  u32 bytes_popped() const;

 private:
  Place place_integer(const ir::Param& param);
  Place place_for_windows(const ir::Param& param);
  machine::Reg take_first_free(Span<const machine::Reg> registers);
  Place on_stack(u64 size, u64 alignment);

  const Convention& convention_;
  bool is_variadic_;
  bool pair_is_on_stack_ = false;
  machine::RegSet taken_;  // Of the general registers.
  u32 vectors_ = 0;
  u32 stack_ = 0;
  u32 stack_alignment_ = 8;
};

// The same for results.
class ResultPlacer {
 public:
  // Some results travel on the x87 stack. This register and the next stand for st(0) and st(1).
  static constexpr machine::Reg first_x87 = xmm4;

  // `no_reg` once the registers have run out.
  machine::Reg place(ir::Type type);

 private:
  u8 integers_ = 0;
  u8 vectors_ = 0;
  u8 x87_ = 0;
};

// The registers that a function of this signature hands back unchanged.
machine::RegSet preserved_registers(const ir::Signature& signature);

}  // namespace lathe::x86_64
