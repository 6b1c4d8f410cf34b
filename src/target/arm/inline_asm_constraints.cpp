// The constraints of inline assembly on ARM, and how values reach their places. The letters are those of GCC's manual,
// "Machine Constraints: ARM family".

#include <charconv>

#include "machine/asm_selector.h"
#include "target/arm/inline_asm.h"
#include "target/arm/selector.h"

namespace lathe::arm {
namespace {

using machine::AsmMemory;
using machine::AsmPlace;
using machine::Reg;
using machine::RegClass;
using machine::RegSet;

struct NamedRegister {
  Reg reg;
  u32 width = 1;
};

std::optional<NamedRegister> find_register(std::string_view name) {
  constexpr std::pair<std::string_view, Reg> aliases[] = {{"sb", r9}, {"sl", r10}, {"fp", r11}, {"ip", r12},
                                                          {"sp", sp}, {"lr", lr},  {"pc", pc}};
  for (const auto& [alias, reg] : aliases)
    if (name == alias) return NamedRegister{reg};
  if (name.size() < 2) return {};
  u32 number;
  const auto [end, error] = std::from_chars(name.data() + 1, name.data() + name.size(), number);
  if (error != std::errc() || end != name.data() + name.size()) return {};
  if (name[0] == 'r' && number < 16) return NamedRegister{static_cast<Reg>(number)};
  if (name[0] == 's' && number < 32) return NamedRegister{single_register(number)};
  if (name[0] == 'd' && number < 32) return NamedRegister{double_register(number), double_width};
  if (name[0] == 'q' && number < 16) return NamedRegister{quad_register(number), quad_width};
  return {};
}

// Those that the constraints name in braces, as operands or as clobbers.
RegSet named_registers(std::string_view constraints) {
  RegSet named;
  for (size_t open = constraints.find('{'); open != constraints.npos; open = constraints.find('{', open + 1)) {
    const std::string_view rest = constraints.substr(open + 1);
    if (const auto found = find_register(rest.substr(0, rest.find('}')))) named.add(found->reg);
  }
  return named;
}

class StatementSelector final : public machine::AsmSelector {
 public:
  StatementSelector(Selector& s, Value statement)
      : AsmSelector(s, statement, {.memory = "Q,^Um,^Un,^Uq,^Us,^Ut,^Uv,^Uy"}), s(s) {}

 private:
  // Constraints.

  bool fits_constant(std::string_view code, const ir::Inst& constant) const override {
    const i64 number = constant.signed_bits();
    const u32 word = number;
    if (!fits_signed(number, 33)) return false;
    switch (code[0]) {
      case 'I': return is_modified_immediate(word, s.is_thumb());
      case 'J': return number >= -4095 && number <= 4095;
      case 'K': return is_modified_immediate(~word, s.is_thumb());
      case 'L': return is_modified_immediate(-word, s.is_thumb());
      case 'M': return word <= 32 || std::has_single_bit(word);
      case 'j': return word <= 0xffff;
      default: return false;
    }
  }

  MaybePlace in_register(std::string_view code, u32 index) const override {
    if (code[0] == '{') return named(code.substr(1, code.size() - 2), index);
    if (code == "r" || code == "l") return in_core(code == "l" && s.is_thumb() ? gpr_low : gpr, index);
    if (code == "w" || code == "t" || code == "x") return in_float(code[0], index);
    return {};
  }

  bool has_text() const { return !call_.assembly->text.empty(); }
  u32 width(u32 index) const { return register_info.classes[own_class(type(index))].width; }

  MaybePlace in_core(RegClass reg_class, u32 index) const {
    // An empty template cannot tell where its operands are.
    if (!has_text() && (part_count(index) > 1 || width(index) > 1))
      return AsmPlace{Kind::reg, 0, own_class(type(index))};
    if (width(index) > 1 || part_count(index) > 2) return {};
    if (part_count(index) == 1) return AsmPlace{Kind::reg, 0, reg_class};
    const std::optional<Reg> first = free_pair(index);
    return first ? pair_at(*first) : std::nullopt;
  }

  static MaybePlace pair_at(Reg first) {
    return AsmPlace{Kind::reg, register_pair, gpr, {first, static_cast<Reg>(first + 1)}};
  }

  // The allocator has no class for pairs, so each gets fixed registers. The later operands have their places already.
  std::optional<Reg> free_pair(u32 index) const {
    RegSet taken = named_registers(call_.assembly->constraints) | s.function.frame.reserved;
    for (u32 other = index + 1; other < places_.size(); ++other)
      if (places_[other].kind == Kind::reg && places_[other].detail == register_pair)
        taken.add(places_[other].regs[0], 2);
    // The last two may hold the frame or base pointer.
    for (const Reg first : {r0, r2, r4, r8, s.is_thumb() ? r10 : r6})
      if (!taken.has_any(first, 2)) return first;
    return {};
  }

  MaybePlace in_float(char letter, u32 index) const {
    if (!s.has(Feature::vfp2) || part_count(index) > 1) return {};
    const RegClass own = own_class(type(index));
    if (own == gpr) return letter == 'x' ? std::nullopt : MaybePlace({Kind::reg, 0, spr});
    const RegClass narrowed = letter == 'x' ? dpr_lowest : dpr_low;
    return AsmPlace{Kind::reg, 0, letter == 'w' || (letter == 't' && own == spr) ? own : narrowed};
  }

  MaybePlace named(std::string_view name, u32 index) const {
    const std::optional<NamedRegister> found = find_register(name);
    if (!found || found->reg == pc) return {};
    if (part_count(index) > 1) return part_count(index) == 2 && found->reg < r12 ? pair_at(found->reg) : std::nullopt;
    if (found->width != width(index) || (found->reg >= s0 && !s.has(Feature::vfp2))) return {};
    const RegClass reg_class = found->reg < s0     ? RegClass{gpr}
                               : found->width == 1 ? RegClass{spr}
                                                   : own_class(type(index));
    return AsmPlace{Kind::reg, 0, reg_class, {found->reg, machine::no_reg}, found->reg == sp};
  }

  // The others, such as `cc` and `fpscr`, name registers that never hold a value across a statement.
  RegSet clobbered_by(std::string_view name) override {
    const std::optional<NamedRegister> found = find_register(name);
    return found ? RegSet::of(found->reg, found->width) & (general_registers | float_registers) : RegSet();
  }

  // Moves.

  VReg pointer_to(AsmMemory memory) {
    if (memory.pointer)
      return memory.offset ? add_constant(s, s.vreg(memory.pointer), memory.offset) : s.vreg(memory.pointer);
    return s.compute(gpr, ADDri, Operand::slot(memory.slot), memory.offset);
  }

  VReg load(ir::Type type, AsmMemory from) override {
    const VReg result = s.new_vreg(type);
    emit_load(s, type, result, {Operand::use(pointer_to(from))});
    return result;
  }

  void store(ir::Type type, VReg value, AsmMemory to) override {
    emit_store(s, type, value, {Operand::use(pointer_to(to))});
  }

  VReg transfer(VReg value, ir::Type, RegClass to) override {
    if (s.function.width(value) != 1 || register_info.classes[to].width != 1)
      unsupported("a tie between operands of inline assembly that differ in size");
    return to == spr ? s.compute(spr, VMOVSR, value) : s.compute(gpr, VMOVRS, value);
  }

  void add_address(AsmMemory memory, bool is_output, Vec<Operand>& operands) override {
    Operand base = Operand::use(pointer_to(memory));
    if (is_output) base.role |= Operand::late;  // The template may write its outputs before it uses the address.
    operands.push_back(base);
  }

  void define_bit(Value bit, VReg number) override { s.emit(ANDri, s.define(bit), number, 1); }

  VReg read_output(const AsmPlace& place, ir::Type) override {
    return s.compute(gpr, MOVr, Operand::physical(place.regs[0]));
  }

  // A block may have only one branch to each successor, so more than two take a table.
  void branch_on(VReg number, u32 count) override {
    if (count > 2) return select_table_branch(s, number);
    s.emit(CMPri, number, 0);
    s.jump_if(Condition::ne, s.successor(1));
    s.jump(s.successor(0));
  }

  Selector& s;
};

}  // namespace

void lower_inline_asm(Selector& s, Value value) { StatementSelector(s, value).select(INLINEASM); }

}  // namespace lathe::arm
