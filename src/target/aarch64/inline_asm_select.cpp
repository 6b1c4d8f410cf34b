// AArch64's part in selecting inline assembly. The letters are those of GCC's manual, "Machine Constraints".

#include <charconv>

#include "machine/asm_selector.h"
#include "target/aarch64/constants.h"
#include "target/aarch64/printer.h"
#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using machine::AsmMemory;
using machine::AsmPlace;
using machine::Reg;

// By any of its names, such as `w3`, `x3`, `d8` or `v8`.
std::optional<Reg> find_register(std::string_view name) {
  if (name == "fp" || name == "lr" || name == "sp") return name == "fp" ? x29 : name == "lr" ? x30 : sp;
  if (name.size() < 2) return {};
  u32 number = 0;
  const auto [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), number);
  if (error != std::errc() || end != name.data() + name.size()) return {};
  if (std::string_view("wxr").find(name[0]) != name.npos && number < 31) return x0 + number;
  if (std::string_view("bhsdqvz").find(name[0]) != name.npos && number < 32) return v0 + number;
  return {};
}

class StatementSelector final : public machine::AsmSelector {
 public:
  StatementSelector(Selector& s, Value statement) : AsmSelector(s, statement, {.symbol = "S", .memory = "Q"}), s(s) {}

 private:
  bool fits_constant(std::string_view code, const ir::Inst& constant) const override {
    const auto number = static_cast<u64>(constant.signed_bits());
    const auto is_one_move = [](u64 bits) { return ConstantPlan(bits).steps().size() == 1; };
    switch (code.size() == 1 ? code[0] : 0) {
      case 'I': return is_addend(number);
      case 'J': return is_addend(-number);
      case 'K': return encode_bitmask(number, 32).has_value();
      case 'L': return encode_bitmask(number, 64).has_value();
      case 'M': return is_one_move(number & low_mask(32));
      case 'N': return is_one_move(number);
      case 'Y':
      case 'Z':
      case 'z': return number == 0;
      default: return false;
    }
  }

  MaybePlace in_register(std::string_view code, u32 index) const override {
    const bool is_full = type(index).bits() > 64;
    if (code == "r") return is_full ? MaybePlace() : AsmPlace{Kind::reg, 0, gpr};
    if (code == "w" || code == "x") return AsmPlace{Kind::reg, 0, code == "x" ? low_vector : is_full ? vec : fpr};
    if (!code.starts_with('{')) return {};
    const std::string_view name = code.substr(1, code.size() - 2);
    if (name.starts_with("@cc")) {
      const std::optional<u32> condition = find_operand_name(OperandType::cond, name.substr(3));
      return condition && is_output(index) ? AsmPlace{Kind::flag, static_cast<u16>(*condition)} : MaybePlace();
    }
    const std::optional<Reg> reg = find_register(name);
    if (!reg || part_count(index) > 1 || (*reg < v0 && is_full)) return {};
    if (*reg == sp) return AsmPlace{.kind = Kind::reg, .reg_class = gpr, .regs = {sp}, .is_unallocated = true};
    if (reserved_registers.has(*reg)) unsupported("an operand of inline assembly in ", name);
    return AsmPlace{Kind::reg, 0, *reg < v0 ? gpr : is_full ? vec : fpr, {*reg, machine::no_reg}};
  }

  machine::RegSet clobbered_by(std::string_view name) override {
    const std::optional<Reg> reg = find_register(name);
    if (reg == link_register) s.function.frame.has_calls = true;
    return reg ? machine::RegSet{*reg} - reserved_registers : machine::RegSet();
  }

  Address address_of(AsmMemory memory, ir::Type type) {
    return memory.pointer ? address(s, memory.pointer, type.store_size(), memory.offset)
                          : at(Operand::slot(memory.slot), memory.offset);
  }
  VReg load(ir::Type type, AsmMemory from) override {
    return s.compute(type, load_opcode(type), address_of(from, type));
  }
  void store(ir::Type type, VReg value, AsmMemory to) override {
    if (type == ir::types::i1) value = s.compute(gpr, ANDWri, value, *encode_bitmask(1, 32));
    s.emit(store_opcode(type), value, address_of(to, type));
  }

  VReg transfer(VReg value, ir::Type type, machine::RegClass to) override {
    return to == gpr ? to_general(s, type, value) : from_general(s, type, Operand::use(value));
  }

  // The template may write its outputs before it uses the address.
  void add_address(AsmMemory memory, bool is_output, Vec<Operand>& operands) override {
    Operand base = memory.pointer ? s.use(memory.pointer)
                                  : Operand::use(s.compute(gpr, ADDXri, Operand::slot(memory.slot), memory.offset));
    base.role |= is_output ? Operand::late : 0;
    operands.push_back(base);
  }

  VReg bit_as_number(Value bit) override { return zero_extended(s, bit); }
  void define_bit(Value bit, VReg number) override { s.alias(bit, number); }

  VReg read_output(const AsmPlace& place, ir::Type) override {
    return place.kind == Kind::flag ? s.compute(gpr, CSETW, place.detail)
                                    : s.compute(gpr, ADDXri, Operand::physical(sp), 0);
  }

  void branch_on(VReg number, u32 count) override {
    if (count > 2) return select_table_branch(s, number);
    s.emit(CBNZW, number, Operand::block(s.successor(1)));
    s.jump(s.successor(0));
  }

  Selector& s;
};

}  // namespace

void lower_inline_asm(Selector& s, Value value) { StatementSelector(s, value).select(INLINEASM); }

}  // namespace lathe::aarch64
