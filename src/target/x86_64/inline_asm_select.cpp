// The constraints of inline assembly on x86-64, and how values reach their places. The letters are those of GCC's
// manual, "Machine Constraints: x86 family".

#include <algorithm>
#include <utility>

#include "machine/asm_selector.h"
#include "target/x86_64/assembler.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using machine::AsmMemory;
using machine::AsmPlace;
using machine::no_reg;
using machine::Opcode;
using machine::RegClass;

// How a value of some size moves between memory and a register of each bank, and the x87 stack.
struct Access {
  Opcode load;
  Opcode store;
};

Access access(RegClass reg_class, u32 size) {
  constexpr Access general[] = {{MOVZX32rm8, MOV8mr}, {MOVZX32rm16, MOV16mr}, {MOV32rm, MOV32mr}, {MOV64rm, MOV64mr}};
  constexpr Access vector[] = {{MOVSSrm, MOVSSmr}, {MOVSDrm, MOVSDmr}, {MOVUPSrm, MOVUPSmr}, {VMOVUPSYrm, VMOVUPSYmr}};
  const u32 size_log2 = floor_log2(std::bit_ceil(size));
  return reg_class < fpr32 ? general[size_log2] : vector[std::max(size_log2, 2U) - 2];
}

Access x87_access(ir::Type type) {
  if (type == ir::types::f80) return {LD_F80m, ST_FP80m};
  return type == ir::types::f64 ? Access{LD_F64m, ST_FP64m} : Access{LD_F32m, ST_FP32m};
}

class StatementSelector final : public machine::AsmSelector {
 public:
  StatementSelector(Selector& s, Value statement) : AsmSelector(s, statement, {.symbol = "^Ws,e,Z"}), s(s) {}

 private:
  static constexpr u16 any_position = 255;  // On the x87 stack.

  // Constraints.

  bool fits_constant(std::string_view code, const ir::Inst& constant) const override {
    const u64 bits = constant.bits();
    switch (code[0]) {
      case 'I': return bits < 32;
      case 'J': return bits < 64;
      case 'K': return fits_signed(constant.signed_bits(), 8);
      case 'L': return bits == 0xff || bits == 0xffff || bits == 0xffffffff;
      case 'M': return bits < 4;
      case 'N': return bits < 256;
      case 'O': return bits < 128;
      case 'e': return fits_signed(constant.signed_bits(), 32);
      case 'Z': return fits_unsigned(bits, 32);
      default: return false;
    }
  }

  MaybePlace in_register(std::string_view code, u32 index) const override {
    if (code[0] == '{') return named(code.substr(1, code.size() - 2), index);
    if (code == "^Yz") return vector(index, xmm0);
    if (code == "^Yi" || code == "^Yt" || code == "^Y2") return vector(index);
    switch (code[0]) {
      case 'r':
      case 'q':
      case 'l': return general(index);
      case 'Q':
      case 'R': return general(index, no_reg, abcd);
      case 'a':
      case 'A': return general(index, rax);
      case 'b': return general(index, rbx);
      case 'c': return general(index, rcx);
      case 'd': return general(index, rdx);
      case 'S': return general(index, rsi);
      case 'D': return general(index, rdi);
      case 'x':
      case 'v': return vector(index);
      case 't': return x87(index, 0);
      case 'u': return x87(index, 1);
      case 'f': return x87(index, any_position);
      default: return {};
    }
  }

  MaybePlace named(std::string_view name, u32 index) const {
    if (name.starts_with("@cc")) {
      const std::optional<Condition> condition = find_condition(name.substr(3));
      if (!condition || !constraint(index).is_result() || !type(index).is_integer() || part_count(index) != 1)
        return {};
      return AsmPlace{Kind::flag, static_cast<u16>(*condition)};
    }
    if (const std::optional<u32> position = find_x87_register(name)) return x87(index, *position);
    const std::optional<NamedRegister> found = find_register(name);
    if (!found || found->reg >= first_high_byte) return {};
    return found->reg < xmm0 ? general(index, found->reg) : vector(index, found->reg);
  }

  // A value in two parts that starts in %rax goes on in %rdx.
  MaybePlace general(u32 index, machine::Reg reg = no_reg, RegClass reg_class = gpr64) const {
    if (type(index).bits() > 64 || part_count(index) > (reg == no_reg || reg == rax ? 2U : 1U)) return {};
    if (const RegClass own = own_class(type(index)); reg_class == gpr64 && own < fpr32) reg_class = own;
    return AsmPlace{Kind::reg, 0, reg_class, {reg, reg == rax ? machine::Reg{rdx} : no_reg}, reg == rsp};
  }

  MaybePlace vector(u32 index, machine::Reg reg = no_reg) const {
    if (part_count(index) > 1) return {};
    const RegClass own = own_class(type(index));
    return AsmPlace{Kind::reg, 0, own >= fpr32 ? own : RegClass{fpr64}, {reg, no_reg}};
  }

  MaybePlace x87(u32 index, u16 position) const {
    const bool fits = type(index) == ir::types::f32 || type(index) == ir::types::f64 || type(index) == ir::types::f80;
    return fits && !constraint(index).is_indirect ? MaybePlace({Kind::special, position}) : std::nullopt;
  }

  // The others, such as flags, masks and MMX, name registers that never hold a value across a statement.
  machine::RegSet clobbered_by(std::string_view name) override {
    if (const std::optional<u32> position = find_x87_register(name)) x87_popped_ |= 1 << *position;
    const std::optional<NamedRegister> found =
        find_register(name.starts_with("zmm") ? concat('x', name.substr(1)) : name);
    if (!found) return {};
    return machine::RegSet{static_cast<machine::Reg>(found->reg % first_high_byte)} - machine::RegSet{rsp};
  }

  // Moves.

  Address address_of(AsmMemory memory) {
    if (memory.pointer) return address(s, memory.pointer, memory.offset);
    return {.base = Operand::slot(memory.slot), .displacement = memory.offset};
  }

  VReg load(ir::Type type, AsmMemory from) override {
    return s.compute(type, access(s.class_of(type), type.store_size()).load, address_of(from));
  }
  void store(ir::Type type, VReg value, AsmMemory to) override {
    s.emit(access(s.class_of(type), type.store_size()).store, address_of(to), value);
  }
  VReg transfer(VReg value, ir::Type, RegClass to) override {
    return s.compute(to, to < fpr32 ? MOVSDto64rr : MOV64toSDrr, value);
  }
  void add_address(AsmMemory memory, bool, Vec<Operand>& operands) override {
    operands.append(address_of(memory).operands());
  }
  void define_bit(Value bit, VReg number) override { s.alias(bit, s.compute(gpr32, AND32ri, number, 1)); }

  VReg read_output(const AsmPlace& place, ir::Type type) override {
    if (place.kind == Kind::flag) return s.compute(type, MOVZX32rr8, s.compute(gpr32, SETCCr, place.detail));
    return s.compute(gpr64, MOV64rr, Operand::physical(rsp));
  }

  void branch_on(VReg number, u32 count) override {
    if (count > 2) return select_table_branch(s, number);
    s.emit(TEST32rr, number, number);
    s.jump_if(Condition::ne, s.successor(1));
    s.jump(s.successor(0));
  }

  // The x87 stack, which is empty before and after. GCC's manual gives the rules in "x86 Floating-Point asm Operands":
  // the template pops the inputs that are tied or clobbered, and pushes the outputs.

  // Gives the inputs or the outputs their positions, and returns who is at each.
  Vec<u32> arrange_x87_stack(bool outputs) {
    Vec<u32> stack(s.function.arena());
    for (const bool is_fixed : {true, false}) {
      for (u32 index = 0; index < places_.size(); ++index) {
        const bool is_tied = places_[index].kind == Kind::same;
        AsmPlace& place = places_[is_tied ? places_[index].detail : index];
        if (place.kind != Kind::special || is_output(index) != outputs) continue;
        if ((place.detail != any_position) != is_fixed) continue;
        if (!is_fixed) place.detail = std::ranges::find(stack, AsmPlace::untied) - stack.begin();
        if (place.detail >= stack.size()) stack.resize(place.detail + 1, AsmPlace::untied);
        if (std::exchange(stack[place.detail], index) != AsmPlace::untied) fail_on_x87_stack();
        if (is_tied) x87_popped_ |= 1 << std::min<u32>(place.detail, 8);
      }
    }
    if (stack.size() > 8 || std::ranges::count(stack, AsmPlace::untied) != 0) fail_on_x87_stack();
    return stack;
  }

  [[noreturn]] static void fail_on_x87_stack() { fail("the x87 operands of inline assembly do not form a stack"); }

  void before_statement() override {
    x87_outputs_ = arrange_x87_stack(true);
    const Vec<u32> inputs = arrange_x87_stack(false);
    for (u32 position = inputs.size(); position-- > 0;) {
      const u32 index = inputs[position];
      if (!type(index).is_float() || constraint(index).is_indirect) fail_on_x87_stack();
      const AsmMemory temporary = new_temporary(size_in_memory(index));
      store_input(index, temporary);
      s.emit(x87_access(type(index)).load, address_of(temporary));
      x87_left_ += !(x87_popped_ >> position & 1);
    }
  }

  void after_statement() override {
    for (const u32 index : x87_outputs_) {
      const Address temporary = address_of(new_temporary(size_in_memory(index)));
      s.emit(x87_access(type(index)).store, temporary);
      s.emit(access(s.class_of(type(index)), size_in_memory(index)).load, s.define(value(index)), temporary);
    }
    for (u32 i = 0; i < x87_left_; ++i) s.emit(ST_FPrr, 0);
  }

  Selector& s;
  Vec<u32> x87_outputs_{s.function.arena()};
  u32 x87_popped_ = 0;  // A bit for each position.
  u32 x87_left_ = 0;    // The inputs that the template leaves on the stack.
};

}  // namespace

void lower_inline_asm(Selector& s, Value value) { StatementSelector(s, value).select(INLINEASM); }

}  // namespace lathe::x86_64
