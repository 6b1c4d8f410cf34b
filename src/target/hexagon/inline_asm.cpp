// Inline assembly: the constraints that clang knows for Hexagon, how values reach their places, and how operands are
// spelled. A statement makes its own packets, and nothing is moved past it.

#include "target/hexagon/inline_asm.h"

#include "machine/asm_selector.h"
#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

using machine::AsmMemory;
using machine::Reg;
using machine::RegSet;

// The units of a register, a pair such as `r1:0` or `d0`, or `p3:0`. Empty for any other name.
RegSet find_registers(std::string_view name) {
  if (name == "p3:0" || name == "c4") return predicate_registers;
  if (name == "sp" || name == "fp" || name == "lr") return {name == "sp" ? sp : name == "fp" ? fp : lr};
  for (u32 reg = 0; reg <= p3; ++reg) {
    if (name == register_info.names[reg]) return RegSet::of(reg, 1);
    if (reg < p0 && reg % 2 == 0 && (name == concat('r', reg + 1, ':', reg) || name == concat('d', reg / 2)))
      return RegSet::of(reg, 2);
  }
  return {};
}

class StatementSelector final : public machine::AsmSelector {
 public:
  StatementSelector(Selector& s, Value statement) : AsmSelector(s, statement, {}), s(s) {}

 private:
  bool fits_constant(std::string_view, const ir::Inst&) const override { return false; }

  MaybePlace in_register(std::string_view code, u32 index) const override {
    // The parts of a wide value get unrelated registers, which only an empty template cannot tell.
    const bool is_whole = part_count(index) == 1;
    machine::AsmPlace place{Kind::reg, 0, own_class(type(index))};
    if (code == "r" && (is_whole || call_.assembly->text.empty())) return place;
    const RegSet named = code[0] == '{' ? find_registers(code.substr(1, code.size() - 2)) : RegSet();
    if (named.empty() || !is_whole || named.first() >= p0) return {};
    const u32 width = place.reg_class == pair ? 2 : 1;
    if (named.first() % width != 0 || named.size() > width) return {};
    place.regs[0] = named.first();
    place.is_unallocated = !general_registers.has(named.first());
    return place.is_unallocated && (width == 2 || named.first() == scratch) ? MaybePlace() : place;
  }

  RegSet clobbered_by(std::string_view name) override {
    const RegSet named = find_registers(name);
    if (named.has(lr)) s.function.frame.has_calls = true;
    return named & allocatable_registers;
  }

  Location location_of(AsmMemory memory) {
    return {memory.pointer ? s.use(memory.pointer) : Operand::slot(memory.slot), memory.offset};
  }
  VReg load(ir::Type type, AsmMemory from) override {
    return s.compute(own_class(type), load_for(type.store_size()), location_of(from));
  }
  void store(ir::Type type, VReg value, AsmMemory to) override {
    if (s.function.vregs[value].reg_class == pred) value = s.compute(gpr, MUX_II, value, 1, 0);
    s.emit(store_for(type.store_size()), value, location_of(to));
  }
  VReg transfer(VReg value, ir::Type, machine::RegClass) override { return value; }
  VReg bit_as_number(Value bit) override { return zero_extended(s, bit); }
  void define_bit(Value bit, VReg number) override { hexagon::define_bit(s, s.vreg(bit), number); }
  VReg read_output(const machine::AsmPlace& place, ir::Type) override {
    return s.compute(gpr, MOVE, Operand::physical(place.regs[0]));
  }

  void add_address(AsmMemory memory, bool is_output, Vec<Operand>& operands) override {
    operands.push_back(memory.pointer ? s.use(memory.pointer)
                                      : Operand::use(s.compute(gpr, ADDI, location_of(memory))));
    if (is_output) operands.back().role |= Operand::late;  // The template may write other outputs first.
  }

  void branch_on(VReg number, u32) override { select_table_branch(s, number); }

  Selector& s;
};

class Statement final : public machine::AsmStatement {
 public:
  Statement(const machine::Function& function, const machine::Inst& inst, const machine::SymbolNames& names)
      : AsmStatement(function, inst, names, "//") {
    check_reserved_registers(allocatable_registers);
  }

 private:
  void append_load(Reg reg, u32 number, std::string& out) const override {
    append(out, "\tr", reg + 0, " = #", number, '\n');
  }
  void append_jump(std::string_view label, std::string& out) const override { append(out, "\tjump ", label, '\n'); }

  // `L` and `H` name the halves of a pair, `I` gives an `i` for a constant, `n` negates, and `a` and `c` change
  // nothing.
  bool print_operand(const Slot& slot, char modifier, std::string& out) const override {
    const bool is_constant = slot.shape.kind == Kind::immediate;
    if (modifier == 'I') return out += is_constant ? "i" : "", true;
    if (is_constant) {
      const u64 bits = number(slot);
      append(out, static_cast<i64>(modifier == 'n' ? -bits : bits));
      if (modifier == 'n') return true;
    } else if (slot.shape.kind == Kind::symbol) {
      append_symbol(slot, out);
    } else {
      const u32 reg = slot.operands->reg;
      const bool is_pair = slot.shape.kind == Kind::reg && slot.shape.size == pair_size;
      if (is_pair && modifier == 0) {
        append(out, 'r', reg + 1, ':', reg);
      } else {
        append(out, 'r', reg + (is_pair && modifier == 'H'));
      }
      if (modifier == 'L' || modifier == 'H') return true;
    }
    return modifier == 0 || modifier == 'a' || modifier == 'c';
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

}  // namespace lathe::hexagon
