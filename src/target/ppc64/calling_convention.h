// Where the 64-bit ELF ABIs and AIX put arguments and results, and which registers a call destroys.
//
// Signatures are as the legaliser leaves them: every part has a type that lives in one register.
#pragma once

#include "ir/module.h"
#include "target/ppc64/registers.h"
#include "target/ppc64/subtarget.h"

namespace lathe::ppc64 {

inline constexpr u32 doubleword = 8;
inline constexpr u32 argument_gpr_count = 8;
inline constexpr u32 argument_gpr_bytes = argument_gpr_count * doubleword;

// The linkage area is at the stack pointer, and the parameter save area follows it.
constexpr i32 linkage_size(Abi abi) { return abi == Abi::elf_v2 ? 32 : 48; }
constexpr i32 toc_save_offset(Abi abi) { return linkage_size(abi) - doubleword; }
inline constexpr i32 link_save_offset = 16;

inline constexpr machine::RegSet call_clobbers =
    (general_registers | float_registers | vector_registers | value_bits) - callee_saved_registers - reserved_registers;

// The arguments of a call are laid out in the parameter save area, whose first eight doublewords travel in r3 to r10.
// A float or a vector travels in a register of its own kind while those last.
struct Place {
  machine::Reg reg = machine::no_reg;  // A floating-point or vector register, or r11 for `nest`.
  machine::Reg gpr = machine::no_reg;  // Stands for the doubleword at `offset`. The next ones stand for what follows.
  u32 gpr_count = 0;
  bool is_in_memory = false;       // If only in part. The caller then stores it, whatever registers it also has.
  u32 offset = 0;                  // Of its first byte in the area. An integer fills a doubleword.
  bool is_high_word = false;       // Of `gpr`, for a float.
  bool is_left_justified = false;  // The last few bytes of a `byval` argument are at the high end of their register.
};

// Hands out the places of a signature's parameters, one at a time and in order.
class ArgumentPlacer {
 public:
  // Fails for a convention that PPC64 does not have here.
  ArgumentPlacer(const ir::TypeTable& types, const ir::Signature& signature, Abi abi);

  Place place(const ir::Param& param);

  u32 end() const { return offset_; }
  bool uses_memory() const { return uses_memory_; }
  // Of the parameter save area that the caller must provide.
  u32 area_size() const;

 private:
  bool is_array_member(const ir::Param& param) const;
  u64 alignment_of(const ir::Param& param) const;
  machine::Reg take_own_register(ir::Type type);
  Place place_for_aix(const ir::Param& param);

  const ir::TypeTable& types_;
  Abi abi_;
  u32 linkage_size_;
  bool is_fast_;
  bool is_variadic_;
  bool needs_area_;
  bool uses_memory_ = false;
  u32 offset_ = 0;
  u32 gprs_ = 0;
  u32 fprs_ = 0;
  u32 vrs_ = 0;
};

// The same for results.
class ResultPlacer {
 public:
  // `no_reg` once the registers have run out.
  machine::Reg place(ir::Type type);

 private:
  u8 gprs_ = 0;
  u8 fprs_ = 0;
  u8 vrs_ = 0;
};

}  // namespace lathe::ppc64
