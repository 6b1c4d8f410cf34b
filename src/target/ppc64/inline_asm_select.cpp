// The constraints of inline assembly on PPC64, and how values reach their places. The letters are those of GCC's
// manual, "Machine Constraints: PowerPC and IBM RS6000".

#include <algorithm>
#include <charconv>

#include "machine/asm_selector.h"
#include "target/ppc64/inline_asm.h"
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using machine::AsmMemory;
using machine::AsmPlace;
using machine::RegClass;
using machine::RegSet;

// A general, floating-point or vector register, by a name such as `r3`, `f1`, `v2` or `vs34`.
std::optional<machine::Reg> find_register(std::string_view name) {
  const size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const std::string_view bank = name.substr(0, digits);
  u32 number;
  const auto [end, error] = std::from_chars(name.data() + digits, name.data() + name.size(), number);
  if (error != std::errc() || end != name.data() + name.size() || number >= (bank == "vs" ? 64 : 32)) return {};
  if (bank == "r" || bank == "x" || bank.empty()) return r0 + number;
  if (bank == "f" || bank == "fr" || bank == "vs") return f0 + number;
  if (bank == "v") return v0 + number;
  return {};
}

class StatementSelector final : public machine::AsmSelector {
 public:
  StatementSelector(Selector& s, Value statement)
      : AsmSelector(s, statement, {.memory = "Q,Y,Z,^es,^Zy", .address = "a"}), s(s) {}

 private:
  // Constraints.

  bool fits_constant(std::string_view code, const ir::Inst& constant) const override {
    const i64 number = constant.signed_bits();
    switch (code[0]) {
      case 'I': return fits_signed(number, 16);
      case 'J': return (constant.bits() & ~u64{0xffff0000}) == 0;
      case 'K': return fits_unsigned(constant.bits(), 16);
      case 'L': return fits_signed(number, 32) && (number & 0xffff) == 0;
      case 'M': return number > 31;
      case 'N': return number > 0 && std::has_single_bit(constant.bits());
      case 'O': return number == 0;
      case 'P': return fits_signed(-static_cast<u64>(number), 16);
      default: return false;
    }
  }

  MaybePlace in_register(std::string_view code, u32 index) const override {
    // The parts of a wide value get unrelated registers, which only an empty template cannot tell.
    if (part_count(index) > 1 && has_text()) return {};
    if (constraint(index).is_indirect && type(index).is_vector()) return {};
    if (code[0] == '{') return named(code.substr(1, code.size() - 2), index);
    if (code == "r" || code == "b") return in_class(gpr, index);
    if (code == "f" || code == "d") return in_class(fpr, index);
    if (code == "v") return in_class(vr, index);
    if (code.size() == 3 && code.starts_with("^w") && std::string_view("adfisw").find(code[2]) != code.npos)
      return in_class(own_class(type(index)) == vr ? vr : fpr, index);
    return {};
  }

  MaybePlace named(std::string_view name, u32 index) const {
    const std::optional<machine::Reg> reg = find_register(name);
    if (!reg || part_count(index) > 1 || *reg == r1 || *reg == r2 || *reg == r13) return {};
    MaybePlace place = in_class(*reg < f0 ? gpr : *reg < v0 ? fpr : vr, index);
    if (!place) return {};
    if (*reg == r0)
      place->detail = by_way_of_r0;
    else
      place->regs[0] = *reg;
    return place;
  }

  MaybePlace in_class(RegClass reg_class, u32 index) const {
    const RegClass own = own_class(type(index));
    if ((reg_class == vr) == (own == vr)) return AsmPlace{Kind::reg, 0, reg_class};
    return has_text() ? std::nullopt : MaybePlace({Kind::reg, 0, own});
  }

  bool has_text() const { return !call_.assembly->text.empty(); }

  // The others, such as `ctr` and `xer`, name registers that never hold a value across a statement.
  RegSet clobbered_by(std::string_view name) override {
    if (name == "lr" || name == "lr8") s.function.frame.has_calls = true;
    const std::optional<machine::Reg> reg = find_register(name);
    if (reg == r2 || reg == r13) unsupported("inline assembly that clobbers ", name);
    if (reg) return RegSet{*reg} - reserved_registers;
    if (name.size() != 3 || !name.starts_with("cr") || name[2] < '1' || name[2] > '7') return {};
    const machine::Reg first = cr0_lt + 4 * (name[2] - '0');
    if (!value_bits.has(first)) unsupported("inline assembly that clobbers ", name, ", which callers keep");
    return RegSet::range(first, first + 3);
  }

  // Moves.

  Address address_of(AsmMemory memory) {
    if (memory.pointer) return address(s, memory.pointer, memory.offset, 4);
    if (s.is_big_endian() && memory.offset != 0 && has_text())
      unsupported("a wide value in a temporary of inline assembly");
    return {Operand::slot(memory.slot), Operand::immediate(memory.offset)};
  }

  // Only a temporary is sure to be aligned.
  VReg vector_address(AsmMemory memory) {
    if (memory.pointer) unsupported("a tie between memory operands of inline assembly");
    return s.compute(gpr, ADDI, address_of(memory));
  }

  VReg load(ir::Type type, AsmMemory from) override {
    if (s.class_of(type) == vr) return s.compute(vr, LVX, zero_register, vector_address(from));
    const VReg result = s.new_vreg(type);
    emit_load(s, type, result, address_of(from));
    return result;
  }

  void store(ir::Type type, VReg value, AsmMemory to) override {
    if (s.class_of(type) == vr) return s.emit(STVX, value, zero_register, vector_address(to));
    emit_store(s, type, value, address_of(to));
  }

  VReg transfer(VReg value, ir::Type type, RegClass to) override {
    if (to == vr || s.function.vregs[value].reg_class == vr)
      unsupported("a vector in a scalar's register of inline assembly");
    const ir::Type format = type == ir::types::f32 ? type : ir::types::f64;
    return to == fpr ? bits_to_float(s, format, value) : float_to_bits(s, format, value);
  }

  void add_address(AsmMemory memory, bool is_output, Vec<Operand>& operands) override {
    Operand base = Operand::use(memory.pointer ? s.vreg(memory.pointer) : s.compute(gpr, ADDI, address_of(memory)));
    if (is_output) base.role |= Operand::late;  // The template may write its outputs before it uses the address.
    operands.push_back(base);
  }

  VReg bit_as_number(Value bit) override { return zero_extended(s, bit); }
  void define_bit(Value bit, VReg number) override { define_low_bit(s, s.vreg(bit), number); }

  void branch_on(VReg number, u32 count) override {
    if (count > 2) return select_table_branch(s, number);
    s.emit(CMPDI, number, 0);
    s.jump_if({Operand::physical(cr0_eq), false}, s.successor(1));
    s.jump(s.successor(0));
  }

  Selector& s;
};

}  // namespace

void lower_inline_asm(Selector& s, Value value) { StatementSelector(s, value).select(INLINEASM); }

}  // namespace lathe::ppc64
