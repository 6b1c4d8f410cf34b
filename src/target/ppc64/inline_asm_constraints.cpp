#include "target/ppc64/inline_asm_constraints.h"

#include <charconv>

namespace lathe::ppc64 {
namespace {

using machine::AsmConstraint;
using machine::RegClass;
using MaybePlace = std::optional<AsmPlace>;

bool fits_constant_code(char code, const ir::Inst& constant) {
  const i64 number = constant.signed_bits();
  switch (code) {
    case 'I': return fits_signed(number, 16);
    case 'J': return (constant.bits() & ~u64{0xffff0000}) == 0;
    case 'K': return fits_unsigned(constant.bits(), 16);
    case 'L': return fits_signed(number, 32) && (number & 0xffff) == 0;
    case 'M': return number > 31;
    case 'N': return number > 0 && std::has_single_bit(constant.bits());
    case 'O': return number == 0;
    case 'P': return fits_signed(-static_cast<u64>(number), 16);
    default: return code == 'i' || code == 'n' || code == 'g' || code == 'X' || code == 'E' || code == 'F';
  }
}

// Weighs the codes of one operand.
class Chooser {
 public:
  Chooser(const Selector& s, Value statement, const AsmConstraint& constraint, bool is_tied)
      : s(s),
        call_(s.source.call(s[statement])),
        constraint_(constraint),
        type_(asm_operand_type(call_.signature, constraint)),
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
      case AsmKind::immediate: return 5;
      case AsmKind::memory: return constraint_.is_indirect && !is_tied_ ? 4 : 1;
      case AsmKind::symbol: return 0;  // No instruction can hold a whole address.
      default: return place.reg_class == own_class() ? 3 : 2;
    }
  }

  RegClass own_class() const { return type_ == ir::types::i1 ? RegClass{gpr} : s.class_of(type_); }

  MaybePlace constant(std::string_view code) const {
    if (!value_) return {};
    const ir::Op op = value_->op();
    if (op == ir::Op::constant && fits_constant_code(code[0], *value_)) return AsmPlace{AsmKind::immediate};
    const bool is_symbol = op == ir::Op::global_address || op == ir::Op::block_address;
    if (is_symbol && (code == "i" || code == "s" || code == "X")) return AsmPlace{AsmKind::symbol};
    return {};
  }

  MaybePlace in_memory(std::string_view code) const {
    if ((code == "p" || code == "a") && value_ && type_.is_pointer())
      return AsmPlace{.kind = AsmKind::memory, .is_pointer = true};
    if (code != "^es" && code != "^Zy" && std::string_view("moVQYZgX").find(code[0]) == std::string_view::npos)
      return {};
    return AsmPlace{AsmKind::memory};
  }

  MaybePlace in_register(std::string_view code) const {
    // The parts of a wide value get unrelated registers, which only an empty template cannot tell.
    if (type_.is_void() || (constraint_.values.count > 1 && !call_.assembly->text.empty())) return {};
    if (constraint_.is_indirect && type_.is_vector()) return {};
    if (code[0] == '{') return named(code.substr(1, code.size() - 2));
    if (code == "r" || code == "b" || code == "g") return in_class(gpr);
    if (code == "f" || code == "d") return in_class(fpr);
    if (code == "v") return in_class(vr);
    if (code == "X") return in_class(own_class());
    if (code.size() == 3 && code.starts_with("^w") && std::string_view("adfisw").find(code[2]) != code.npos)
      return in_class(own_class() == vr ? vr : fpr);
    return {};
  }

  MaybePlace named(std::string_view name) const {
    const std::optional<machine::Reg> reg = find_register(name);
    if (!reg || constraint_.values.count > 1 || *reg == r1 || *reg == r2 || *reg == r13) return {};
    MaybePlace place = in_class(*reg < f0 ? gpr : *reg < v0 ? fpr : vr);
    if (!place) return {};
    if (*reg == r0)
      place->kind = constraint_.kind == AsmConstraint::Kind::output ? AsmKind::out_of_r0 : AsmKind::into_r0;
    else
      place->reg = *reg;
    return place;
  }

  MaybePlace in_class(RegClass reg_class) const {
    if ((reg_class == vr) == (own_class() == vr)) return AsmPlace{AsmKind::reg, reg_class};
    return call_.assembly->text.empty() ? MaybePlace({AsmKind::reg, own_class()}) : std::nullopt;
  }

  const Selector& s;
  const ir::Call& call_;
  const AsmConstraint& constraint_;
  const ir::Type type_;
  const bool is_tied_;
  const ir::Inst* value_ = nullptr;  // Of a direct input.
};

// Returns the constraint that cannot be met, if there is one.
const AsmConstraint* place_alternative(const Selector& s, Value statement, Span<const AsmConstraint> constraints,
                                       u32 alternative, Vec<AsmPlace>& places) {
  places.assign(constraints.size(), {});
  // Inputs come after outputs, so going backward finds the ties first.
  for (u32 i = constraints.size(); i-- > 0;) {
    const AsmConstraint& constraint = constraints[i];
    const std::string_view codes = constraint.codes(alternative);
    if (constraint.kind == AsmConstraint::Kind::label) {
      places[i] = {AsmKind::label};
    } else if (const std::optional<u32> output = machine::tied_output(codes)) {
      if (constraint.kind != AsmConstraint::Kind::input || *output >= i) return &constraint;
      if (constraints[*output].kind != AsmConstraint::Kind::output) return &constraint;
      if (places[*output].tie != AsmPlace::untied) return &constraint;
      places[*output].tie = i;
      places[i] = {.kind = AsmKind::same, .tie = *output};
    } else {
      MaybePlace place = Chooser(s, statement, constraint, places[i].tie != AsmPlace::untied).choose(codes);
      if (!place) return &constraint;
      place->tie = places[i].tie;
      places[i] = *place;
    }
  }
  return nullptr;
}

}  // namespace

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

Vec<AsmPlace> place_asm_operands(const Selector& s, Value statement, const machine::AsmConstraints& constraints) {
  Vec<AsmPlace> places(s.function.arena());
  const AsmConstraint* culprit = nullptr;
  for (u32 alternative = 0; alternative < constraints.alternative_count; ++alternative) {
    culprit = place_alternative(s, statement, constraints.operands, alternative, places);
    if (!culprit) return places;
  }
  unsupported("the inline assembly constraint '", culprit->text, "' for this operand");
}

}  // namespace lathe::ppc64
