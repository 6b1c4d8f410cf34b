// Where the 64-bit ELF ABIs put arguments and results, and which registers a call destroys.
//
// Signatures are as the legaliser leaves them: every part has a type that lives in one register.
#pragma once

#include "ir/module.h"
#include "legalize/legality.h"
#include "machine/instruction.h"

namespace lathe::ppc64 {

inline constexpr u32 doubleword = 8;
inline constexpr machine::Reg first_argument_gpr = 3;
inline constexpr u32 argument_gpr_count = 8;
inline constexpr u32 argument_gpr_bytes = argument_gpr_count * doubleword;

// What differs between ELFv1 and ELFv2. Offsets are from the stack pointer.
struct Abi {
  static Abi of(const ir::Module& module) { return {module.types.layout.is_big_endian()}; }

  bool has_descriptors() const { return is_big_endian; }
  u32 linkage_size() const { return has_descriptors() ? 48 : 32; }  // The parameter save area follows.
  i32 toc_save_offset() const { return linkage_size() - doubleword; }
  static constexpr i32 link_save_offset = 16;

  bool is_big_endian;
};

// The arguments of a call are laid out in the parameter save area, whose first eight doublewords travel in r3 to r10.
// A float or a vector travels in a register of its own kind while those last.
struct Place {
  machine::Reg reg = machine::no_reg;  // A floating-point or vector register, or r11 for `nest`.
  machine::Reg gpr = machine::no_reg;  // Stands for the doubleword at `offset`. The next ones stand for what follows.
  u32 gpr_count = 0;
  u32 offset = 0;  // Of its first byte in the area. An integer fills a doubleword.
};

// Hands out the places of a signature's parameters, one at a time and in order.
class ArgumentPlacer {
 public:
  // Fails for a convention that PPC64 does not have here.
  ArgumentPlacer(const ir::Module& module, const ir::Signature& signature);

  Place place(const ir::Param& param);

  u32 end() const { return offset_; }
  bool uses_memory() const { return uses_memory_; }
  // Of the parameter save area that the caller must provide.
  u32 area_size() const;

 private:
  bool is_array_member(const ir::Param& param) const;
  u64 alignment_of(const ir::Param& param) const;
  machine::Reg take_own_register(ir::Type type);

  const ir::TypeTable& types_;
  Abi abi_;
  bool is_fast_;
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

// For Legality::can_return.
bool can_return(const legalize::Legality& legality, const ir::Signature& signature);

// r0, r3 to r12, f0 to f13, v0 to v19, and the condition bits.
inline constexpr machine::RegSet call_clobbers = machine::RegSet{0} | machine::RegSet::range(3, 12) |
                                                 machine::RegSet::range(32, 45) | machine::RegSet::range(64, 83) |
                                                 machine::RegSet::range(96, 127);

}  // namespace lathe::ppc64
