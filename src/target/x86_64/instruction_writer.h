// Encodes one instruction from its row: prefixes, REX or VEX, opcode, ModRM, SIB, displacement and immediate
// (Intel's manual, volume 2, chapter 2). Where there is a choice it takes the shortest form, as assemblers do.
#pragma once

#include "machine/encoder.h"
#include "target/x86_64/address.h"
#include "target/x86_64/encoding.h"

namespace lathe::x86_64 {

// System V AMD64 psABI, "Relocation Types".
namespace relocation {
enum : u32 {
  absolute_64 = 1,
  pc_32 = 2,
  plt_32 = 4,
  got_pcrel = 9,
  absolute_32 = 10,
  absolute_32_signed = 11,
  absolute_16 = 12,
  absolute_8 = 14,
  dtpoff_64 = 17,
  tpoff_64 = 18,
  tls_gd = 19,
  tls_ld = 20,
  dtpoff_32 = 21,
  got_tpoff = 22,
  tpoff_32 = 23,
  got_off_64 = 25,
  got_64 = 27,
  got_pcrel_relaxable = 41,
  got_pcrel_relaxable_rex = 42,
};
}  // namespace relocation

// %ah, %ch, %dh and %bh, which only inline assembly names. Their low four bits are their encodings.
inline constexpr machine::Reg first_high_byte = 36;

constexpr bool is_rip_relative(const machine::Operand& base) {
  return base.is_symbol() && base.detail != absolute && base.detail != tpoff && base.detail != dtpoff;
}

// An unscaled index with no base register is shorter as the base.
constexpr bool index_serves_as_base(const Address& address) {
  return !address.base.is_register() && address.index.is_register() && address.index.reg < xmm0 &&
         address.scale_log2 == 0;
}

class InstructionWriter {
 public:
  InstructionWriter(Span<const i64> wide_immediates, Vec<u8>& bytes, Vec<machine::Fixup>& fixups)
      : wide_immediates_(wide_immediates), bytes_(bytes), fixups_(fixups) {}

  void write(machine::Opcode opcode, const machine::Operand* operands);
  // Writes code up to the first instruction that has no bits, and returns how many that was.
  size_t write(Span<const machine::Inst> code, const machine::Operand* operand_pool, bool uses_vex);

 private:
  u8* write_at(u8* out, const Encoding& encoding, const machine::Operand* operands);
  u8* write_address(u8* out, u32 reg_bits, const Address& address, const Encoding& encoding, u32 rex, u32 trailing);
  void add_fixup(const u8* field, u32 type, const machine::Operand& symbol, i64 addend);

  Span<const i64> wide_immediates_;
  Vec<u8>& bytes_;
  Vec<machine::Fixup>& fixups_;
};

inline constexpr u32 short_branch_size = 2;
// Writes a JMP or a JCC whose target is `distance` bytes from its first byte. The size of `out` picks the form.
void write_branch(machine::Opcode opcode, const machine::Operand* operands, i64 distance, Span<u8> out);
// Fills the bytes with the fewest no-operations.
void write_padding(Span<u8> out);

}  // namespace lathe::x86_64
