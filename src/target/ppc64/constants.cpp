// The selector's pseudos, which stay one instruction through allocation so that they can be recipes.
#include "target/ppc64/constants.h"

#include "target/ppc64/modifier.h"
#include "target/ppc64/opcodes.h"
#include "target/ppc64/registers.h"
#include "target/ppc64/symbols.h"

namespace lathe::ppc64 {
namespace {

using machine::Operand;
using machine::OperandKind;

class Expander {
 public:
  Expander(machine::Function& function, machine::Reg reg, ir::LocationId location, Vec<machine::Inst>& code)
      : function_(function), reg_(Operand::physical(reg)), location_(location), code_(code) {}

  void immediate(i64 number) {
    if (fits_signed(number, 16)) return write(LI, number);
    if (fits_signed(number, 32)) {
      write(LIS, number >> 16);
      return combine(ORI, number);
    }
    const auto bits = static_cast<u64>(number);
    const i32 leading = std::countl_zero(bits);
    const i32 trailing = std::countr_zero(bits);
    const u64 filled = bits | ~low_mask(64 - leading);  // The rotation can clear leading ones.
    for (const u32 width : {16U, 32U}) {
      if (fits_signed(number >> trailing, width)) return rotated(number >> trailing, RLDICR, trailing, 63 - trailing);
      if (const i64 middle = static_cast<i64>(filled) >> trailing; fits_signed(middle, width))
        return rotated(middle, RLDIC, trailing, leading);
      for (i32 count = 1; count < 64; ++count)
        if (const auto turned = static_cast<i64>(std::rotr(bits, count)); fits_signed(turned, width))
          return rotated(turned, RLDICL, count, 0);
    }
    if (bits >> 32 == (bits & low_mask(32))) {
      immediate(number >> 32);
      return write(RLDIMI, reg_, reg_, 32, 0);
    }
    rotated(number >> 32, RLDICR, 32, 31);
    combine(ORIS, number >> 16);
    combine(ORI, number);
  }

  void address(Operand symbol, i32 offset) {
    const bool is_near = is_near_toc(function_.source.module(), symbol);
    write(ADDIS, Operand::physical(r2), modified(symbol, is_near ? toc_ha : got_ha));
    write(is_near ? ADDI : LD, reg_, modified(symbol, is_near ? toc_lo : got_lo));
    if (offset != 0) write(ADDI, reg_, offset);
  }

  void read_bit(machine::Reg bit) {
    write(MFCR);
    write(RLWINM, reg_, (bit - cr0_lt + 1) % 32, 31, 31);
  }

 private:
  static Operand operand(Operand given) { return given; }
  static Operand operand(i64 number) { return Operand::immediate(static_cast<i32>(number)); }

  template <typename... Arguments>
  void write(machine::Opcode opcode, Arguments... arguments) {
    code_.push_back(function_.make(opcode, {reg_, operand(arguments)...}, location_));
  }
  void combine(machine::Opcode opcode, i64 half) {
    if (half & 0xffff) write(opcode, reg_, half & 0xffff);
  }
  void rotated(i64 number, machine::Opcode opcode, i32 count, i32 bound) {
    immediate(number);
    write(opcode, reg_, count, bound);
  }

  machine::Function& function_;
  Operand reg_;
  ir::LocationId location_;
  Vec<machine::Inst>& code_;
};

}  // namespace

bool is_near_toc(const ir::Module& module, Operand symbol) {
  if (symbol.kind != OperandKind::global) return symbol.kind != OperandKind::external;
  return is_near_toc(module[ir::GlobalId(symbol.value)]);
}

void load_immediate(machine::Function& function, machine::Reg reg, i64 number, ir::LocationId location,
                    Vec<machine::Inst>& code) {
  Expander(function, reg, location, code).immediate(number);
}

bool expand_constant(machine::Function& function, const machine::Inst& inst, Vec<machine::Inst>& code) {
  if (inst.operand_count == 0) return false;
  auto operand = [&](u32 index) { return function.operands(inst)[index]; };
  Expander expander(function, operand(0).reg, inst.location, code);
  switch (inst.opcode) {
    case LOAD_IMMEDIATE: expander.immediate(function.immediate(operand(1))); return true;
    case LOAD_ADDRESS: expander.address(operand(1), operand(2).number()); return true;
    case READ_CR_BIT: expander.read_bit(operand(1).reg); return true;
    default: return false;
  }
}

}  // namespace lathe::ppc64
