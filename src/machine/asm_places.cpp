// Decides where each operand of inline assembly goes: the best of its codes, in the first alternative that suits all
// the operands.
#include <utility>

#include "machine/asm_selector.h"
#include "machine/features.h"

namespace lathe::machine {
namespace {

bool is_symbol(const ir::Inst* input) {
  return input && (input->op() == ir::Op::global_address || input->op() == ir::Op::block_address);
}

}  // namespace

void AsmSelector::choose_places() {
  const AsmConstraint* culprit = nullptr;
  for (u32 alternative = 0; alternative < constraints_.alternative_count; ++alternative) {
    culprit = place_alternative(alternative);
    if (!culprit) return;
  }
  unsupported("the inline assembly constraint '", culprit->text, "' for this operand");
}

// Returns the constraint that cannot be met, if there is one.
const AsmConstraint* AsmSelector::place_alternative(u32 alternative) {
  places_.assign(constraints_.operands.size(), {});
  // Inputs come after outputs, so going backward finds the ties first.
  for (u32 index = places_.size(); index-- > 0;) {
    const AsmConstraint& wanted = constraint(index);
    const std::string_view codes = wanted.codes(alternative);
    if (wanted.kind == AsmConstraint::Kind::label) {
      places_[index] = {Kind::label};
    } else if (const std::optional<u32> output = tied_output(codes)) {
      if (wanted.kind != AsmConstraint::Kind::input || *output >= index || !is_output(*output)) return &wanted;
      if (std::exchange(places_[*output].tied_input, index) != AsmPlace::untied) return &wanted;
      places_[index] = {Kind::same, static_cast<u16>(*output)};
    } else {
      MaybePlace place = choose(codes, index);
      if (!place) return &wanted;
      place->tied_input = places_[index].tied_input;
      places_[index] = *place;
    }
  }
  for (AsmPlace& place : places_)
    if (place.kind == Kind::label) place.detail = ++label_count_;
  return nullptr;
}

AsmSelector::MaybePlace AsmSelector::choose(std::string_view codes, u32 index) const {
  MaybePlace best;
  while (!codes.empty()) {
    const std::string_view code = take_constraint_code(codes);
    if (code == "X" && is_symbol(direct_input(index))) return AsmPlace{Kind::symbol};
    for (const MaybePlace& place : {as_constant(code, index), in_any_register(code, index), in_memory(code, index)})
      if (place && (!best || rank(*place, index) > rank(*best, index))) best = place;
  }
  return best;
}

u32 AsmSelector::rank(const AsmPlace& place, u32 index) const {
  switch (place.kind) {
    case Kind::immediate: return 5;
    case Kind::address: return constraint(index).is_indirect && places_[index].tied_input == AsmPlace::untied ? 4 : 1;
    case Kind::symbol: return 0;  // Few instructions can hold a whole address.
    default: return place.reg_class == own_class(type(index)) ? 3 : 2;
  }
}

const ir::Inst* AsmSelector::direct_input(u32 index) const {
  const bool is_direct = !is_output(index) && !constraint(index).is_indirect && part_count(index) == 1;
  return is_direct ? &selector_[value(index)] : nullptr;
}

AsmSelector::MaybePlace AsmSelector::as_constant(std::string_view code, u32 index) const {
  const ir::Inst* input = direct_input(index);
  if (input && input->op() == ir::Op::constant && (list_has("i,n,g,X,E,F", code) || fits_constant(code, *input)))
    return AsmPlace{Kind::immediate};
  if (is_symbol(input) && (code == "i" || code == "s" || list_has(codes_.symbol, code))) return AsmPlace{Kind::symbol};
  return {};
}

AsmSelector::MaybePlace AsmSelector::in_any_register(std::string_view code, u32 index) const {
  if (type(index).is_void()) return {};
  if (code == "X" && part_count(index) == 1) return AsmPlace{Kind::reg, 0, own_class(type(index))};
  return in_register(code == "g" || code == "X" ? "r" : code, index);
}

AsmSelector::MaybePlace AsmSelector::in_memory(std::string_view code, u32 index) const {
  if (list_has("m,o,V,<,>,g,X", code) || list_has(codes_.memory, code)) return AsmPlace{Kind::address};
  const ir::Type held = type(index);
  const bool is_address = held.is_pointer() || held == selector_.source.pointer_type().as_integer();
  if ((code == "p" || list_has(codes_.address, code)) && direct_input(index) && is_address)
    return AsmPlace{.kind = Kind::address, .is_pointer = true};
  return {};
}

}  // namespace lathe::machine
