// Inline assembly: GCC's constraints for LM32, how values reach their places, and how operands are spelled.

#include "target/lm32/inline_asm.h"

#include "machine/asm_selector.h"
#include "target/lm32/selector.h"

namespace lathe::lm32 {
namespace {

using machine::AsmMemory;
using machine::Reg;

// Clang's stand-in checks names as ARM's, and hands on r14 as `lr` and r15 as `pc`.
std::optional<Reg> find_register(std::string_view name) {
  if (name == "lr" || name == "pc") return name == "lr" ? 14 : 15;
  for (u32 reg = 0; reg < register_info.names.size(); ++reg)
    if (name == register_info.names[reg] || name == concat('r', reg)) return reg;
  return {};
}

class StatementSelector final : public machine::AsmSelector {
 public:
  StatementSelector(Selector& s, Value statement) : AsmSelector(s, statement, {}), s(s) {}

 private:
  bool fits_constant(std::string_view code, const ir::Inst& constant) const override {
    if (code == "J" || code == "M") return constant.bits() == (code == "M");
    if (code == "K") return fits_signed(constant.signed_bits(), 16);
    if (code == "L") return fits_unsigned(constant.bits(), 16);
    return code == "U" && (constant.bits() & ~u64{0xffff0000}) == 0;
  }

  MaybePlace in_register(std::string_view code, u32 index) const override {
    // The words of a wide value get unrelated registers, which only an empty template cannot tell.
    const bool is_word = part_count(index) == 1;
    machine::AsmPlace place{Kind::reg, 0, gpr};
    if (code == "r" && (is_word || call_.assembly->text.empty())) return place;
    const std::optional<Reg> named = code[0] == '{' ? find_register(code.substr(1, code.size() - 2)) : std::nullopt;
    if (!named || !is_word || !allocatable_registers.has(*named)) return {};
    place.regs[0] = *named;
    return place;
  }

  machine::RegSet clobbered_by(std::string_view name) override {
    if (name == "sp") return {13};  // No statement may change the real one, so this is the stand-in's name for r13.
    const std::optional<Reg> reg = find_register(name);
    if (reg == ra) s.function.frame.has_calls = true;
    return reg ? machine::RegSet{*reg} & allocatable_registers : machine::RegSet();
  }

  Address address_of(AsmMemory memory) {
    return {memory.pointer ? s.use(memory.pointer) : Operand::slot(memory.slot), memory.offset};
  }
  VReg load(ir::Type type, AsmMemory from) override {
    return s.compute(gpr, type.bits() > 16 ? LW : type.bits() > 8 ? LHU : LBU, address_of(from));
  }
  void store(ir::Type type, VReg value, AsmMemory to) override {
    s.emit(type.bits() > 16 ? SW : type.bits() > 8 ? SH : SB, value, address_of(to));
  }
  VReg transfer(VReg value, ir::Type, machine::RegClass) override { return value; }
  void define_bit(Value bit, VReg number) override { s.emit(ANDI, s.define(bit), number, 1); }

  void add_address(AsmMemory memory, bool is_output, Vec<Operand>& operands) override {
    operands.push_back(memory.pointer ? s.use(memory.pointer) : Operand::use(s.compute(gpr, ADDI, address_of(memory))));
    if (is_output) operands.back().role |= Operand::late;  // The template may write other outputs first.
  }

  void branch_on(VReg number, u32) override { select_table_branch(s, number); }

  Selector& s;
};

class Statement final : public machine::AsmStatement {
 public:
  Statement(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names)
      : AsmStatement(function, inst, names, "#") {
    check_reserved_registers(allocatable_registers);
  }

 private:
  void append_load(Reg reg, u32 number, std::string& out) const override {
    append(out, "\tmvi ", register_info.names[reg], ", ", number, '\n');
  }
  void append_jump(std::string_view label, std::string& out) const override { append(out, "\tbi ", label, '\n'); }

  // `z` spells a zero as r0, `n` negates, `a` makes an address, and `c` changes nothing.
  bool print_operand(const Slot& slot, char modifier, std::string& out) const override {
    if (slot.shape.kind == Kind::symbol) {
      append_symbol(slot, out);
    } else if (slot.shape.kind == Kind::immediate) {
      const u64 bits = number(slot);
      append(out, modifier == 'z' && bits == 0 ? "r" : "", static_cast<i64>(modifier == 'n' ? -bits : bits));
      if (modifier == 'n') return true;
    } else {
      const std::string_view name = register_info.names[slot.operands->reg];
      slot.shape.kind == Kind::address || modifier == 'a' ? append(out, '(', name, "+0)") : append(out, name);
    }
    return modifier == 0 || modifier == 'z' || modifier == 'a' || modifier == 'c';
  }
};

}  // namespace

void lower_inline_asm(Selector& s, Value value) { StatementSelector(s, value).select(INLINEASM); }

void print_inline_asm(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names,
                      std::string& out) {
  Statement(function, inst, names).append_marked(out);
}

void encode_inline_asm(const machine::Function& function, const machine::Inst& inst) {
  Statement(function, inst, machine::Placeholders()).require_no_code();
}

}  // namespace lathe::lm32
