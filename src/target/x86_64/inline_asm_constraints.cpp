#include "target/x86_64/inline_asm_constraints.h"

#include <algorithm>
#include <utility>

#include "target/x86_64/assembler.h"
#include "target/x86_64/instruction_writer.h"

namespace lathe::x86_64 {
namespace {

using machine::AsmConstraint;
using machine::no_reg;
using Kind = AsmOperand::Kind;
using MaybePlace = std::optional<AsmPlace>;

bool fits_constant_code(char code, const ir::Inst& constant) {
  const u64 bits = constant.bits();
  switch (code) {
    case 'I': return bits < 32;
    case 'J': return bits < 64;
    case 'K': return fits_signed(constant.signed_bits(), 8);
    case 'L': return bits == 0xff || bits == 0xffff || bits == 0xffffffff;
    case 'M': return bits < 4;
    case 'N': return bits < 256;
    case 'O': return bits < 128;
    case 'e': return fits_signed(constant.signed_bits(), 32);
    case 'Z': return fits_unsigned(bits, 32);
    default: return code == 'i' || code == 'n' || code == 'g' || code == 'X' || code == 'E' || code == 'F';
  }
}

// Weighs the codes of one operand.
class Chooser {
 public:
  Chooser(const Selector& s, Value statement, const AsmConstraint& constraint, bool is_tied)
      : s(s),
        constraint_(constraint),
        type_(asm_operand_type(s.source.call(s[statement]).signature, constraint)),
        is_tied_(is_tied) {
    if (constraint.kind == AsmConstraint::Kind::input && !constraint.is_indirect && constraint.values.count == 1)
      value_ = &s[s.source.operands(statement)[constraint.values.start]];
  }

  MaybePlace choose(std::string_view codes) const {
    MaybePlace best;
    while (!codes.empty()) {
      const std::string_view code = machine::take_constraint_code(codes);
      for (const MaybePlace& place : {constant(code), in_register(code), in_memory(code)})
        if (place && (!best || rank(*place) > rank(*best))) best = place;
    }
    return best;
  }

 private:
  u32 rank(const AsmPlace& place) const {
    switch (place.kind) {
      case Kind::immediate: return 6;
      case Kind::address: return constraint_.is_indirect && !is_tied_ ? 5 : 1;
      // Most instructions cannot hold a symbol's address in position-independent code.
      case Kind::symbol: return 0;
      default: return place.reg_class == s.class_of(type_) ? 3 : 2;
    }
  }

  MaybePlace constant(std::string_view code) const {
    if (!value_) return {};
    const ir::Op op = value_->op();
    if (op == ir::Op::constant && fits_constant_code(code[0], *value_)) return AsmPlace{Kind::immediate};
    const bool is_symbol = op == ir::Op::global_address || op == ir::Op::block_address;
    if (is_symbol && (code == "i" || code == "s" || code == "X" || code == "^Ws" || code == "e" || code == "Z"))
      return AsmPlace{Kind::symbol};
    return {};
  }

  MaybePlace in_memory(std::string_view code) const {
    if (code == "p" && value_ && (type_.is_pointer() || type_ == ir::types::i64))
      return AsmPlace{.kind = Kind::address, .is_pointer = true};
    if (std::string_view("moV<>gX").find(code) == std::string_view::npos) return {};
    return AsmPlace{Kind::address};
  }

  MaybePlace in_register(std::string_view code) const {
    if (type_.is_void()) return {};
    if (code[0] == '{') return named(code.substr(1, code.size() - 2));
    if (code == "^Yz") return vector(xmm0);
    if (code == "^Yi" || code == "^Yt" || code == "^Y2") return vector();
    switch (code[0]) {
      case 'r':
      case 'q':
      case 'l':
      case 'g': return general();
      case 'Q':
      case 'R': return general(no_reg, abcd);
      case 'a': return general(rax);
      case 'b': return general(rbx);
      case 'c': return general(rcx);
      case 'd': return general(rdx);
      case 'S': return general(rsi);
      case 'D': return general(rdi);
      case 'A': return general(rax);
      case 'x':
      case 'v': return vector();
      case 't': return x87(0);
      case 'u': return x87(1);
      case 'f': return x87(AsmPlace::any_position);
      case 'X':
        if (value_ && (value_->op() == ir::Op::global_address || value_->op() == ir::Op::block_address)) return {};
        return is_vector_class() ? vector() : general();
      default: return {};
    }
  }

  MaybePlace named(std::string_view name) const {
    if (name.starts_with("@cc")) {
      const std::optional<Condition> condition = find_condition(name.substr(3));
      if (!condition || !constraint_.is_result() || !type_.is_integer() || constraint_.values.count != 1) return {};
      return AsmPlace{Kind::flag, static_cast<u16>(*condition)};
    }
    if (const std::optional<u32> position = find_x87_register(name)) return x87(*position);
    const std::optional<NamedRegister> found = find_register(name);
    if (!found || found->reg >= first_high_byte) return {};
    return found->reg < xmm0 ? general(found->reg) : vector(found->reg);
  }

  bool is_vector_class() const { return s.class_of(type_) >= fpr32; }

  // A value in two parts that starts in %rax goes on in %rdx.
  MaybePlace general(machine::Reg reg = no_reg, machine::RegClass reg_class = gpr64) const {
    if (type_.bits() > 64 || constraint_.values.count > (reg == no_reg || reg == rax ? 2U : 1U)) return {};
    if (reg_class == gpr64 && !is_vector_class()) reg_class = s.class_of(type_);
    return AsmPlace{Kind::reg, 0, reg_class, {reg, reg == rax ? machine::Reg{rdx} : no_reg}};
  }

  MaybePlace vector(machine::Reg reg = no_reg) const {
    if (constraint_.values.count > 1) return {};
    return AsmPlace{Kind::reg, 0, is_vector_class() ? s.class_of(type_) : machine::RegClass{fpr64}, {reg, no_reg}};
  }

  MaybePlace x87(u16 position) const {
    const bool fits = type_ == ir::types::f32 || type_ == ir::types::f64 || type_ == ir::types::f80;
    return fits && !constraint_.is_indirect ? MaybePlace({Kind::x87, position}) : std::nullopt;
  }

  const Selector& s;
  const AsmConstraint& constraint_;
  const ir::Type type_;
  const bool is_tied_;
  const ir::Inst* value_ = nullptr;  // Of a direct input.
};

// Returns the constraint that cannot be met, if there is one.
const AsmConstraint* place_alternative(const Selector& s, Value statement, Span<const AsmConstraint> constraints,
                                       u32 alternative, Vec<AsmPlace>& places) {
  places.assign(constraints.size(), {});
  u16 labels = 0;
  // Inputs come after outputs, so going backward finds the ties first.
  for (u32 i = constraints.size(); i-- > 0;) {
    const AsmConstraint& constraint = constraints[i];
    const std::optional<u32> output = machine::tied_output(constraint.codes(alternative));
    if (constraint.kind == AsmConstraint::Kind::label) {
      places[i] = {Kind::label, labels++};
    } else if (output) {
      if (constraint.kind != AsmConstraint::Kind::input || *output >= i) return &constraint;
      if (constraints[*output].kind != AsmConstraint::Kind::output) return &constraint;
      if (std::exchange(places[*output].tied_input, i) != AsmPlace::untied) return &constraint;
      places[i] = {Kind::same, static_cast<u16>(*output)};
    } else {
      const u32 input = places[i].tied_input;
      const MaybePlace place =
          Chooser(s, statement, constraint, input != AsmPlace::untied).choose(constraint.codes(alternative));
      if (!place) return &constraint;
      places[i] = *place;
      places[i].tied_input = input;
    }
  }
  for (AsmPlace& place : places)
    if (place.kind == Kind::label) place.detail = labels - place.detail;
  return nullptr;
}

}  // namespace

Vec<AsmPlace> place_asm_operands(const Selector& s, Value statement, const machine::AsmConstraints& constraints) {
  Vec<AsmPlace> places(s.function.arena());
  const AsmConstraint* culprit = nullptr;
  for (u32 alternative = 0; alternative < constraints.alternative_count; ++alternative) {
    culprit = place_alternative(s, statement, constraints.operands, alternative, places);
    if (!culprit) return places;
  }
  unsupported("the inline assembly constraint '", culprit->text, "' for this operand");
}

}  // namespace lathe::x86_64
