// The AAPCS gives out core registers, VFP registers and stack words each in order. So a signature reaches a place by
// having an argument for every place before it, used or not.

#include "lift/raise/prototype.h"

#include <algorithm>

namespace lathe::lift::raise {
namespace {

namespace types = ir::types;

// Whether any of the set lies from `reg` up to `last`.
bool reaches(RegSet set, Reg reg, Reg last) { return reg <= last && intersect(set, RegSet::range(reg, last)); }

void add_floats(std::vector<Place>& places, Registers registers, RegSet taken) {
  for (Reg reg = arm::s0; reaches(registers.all, reg, arm::s15); reg += arm::double_width) {
    if (taken.has_any(reg, 2)) continue;
    const bool is_half = registers.all.has(reg) != registers.all.has(reg + 1);
    if (!is_half && !(registers.singles & registers.all).has_any(reg, 2)) {
      places.push_back({types::f64, reg});
      continue;
    }
    places.push_back({types::f32, reg});
    if (reaches(registers.all, reg + 1, arm::s15)) places.push_back({types::f32, static_cast<Reg>(reg + 1)});
  }
}

void add_others(std::vector<Place>& places, RegSet registers) {
  for (const Reg reg : registers - argument_registers) places.push_back({plain_type(reg, 1), reg});
}

RegSet units_of(const std::vector<Place>& places) {
  RegSet units;
  for (const Place& place : places) units |= place.units();
  return units;
}

}  // namespace

void Prototype::add(ir::Type type, bool has_hard_float) {
  const u32 width = unit_count(type);
  const RegSet taken = reads();
  if (has_hard_float && type.is_float()) {
    const RegSet free = (float_arguments - taken).whole(width);
    if (!free.empty()) return params.push_back({type, free.first()});
  } else if (stack_words() == 0) {
    Reg next = arm::r0;
    while (reaches(taken, next, arm::r3)) next += width;
    if (next <= arm::r3) return params.push_back({type, next});
  }
  params.push_back({type, machine::no_reg, static_cast<u32>(4 * align_to(stack_words(), width))});
}

void Prototype::cover(Registers registers, u32 words) {
  const u32 covered = stack_words();
  const RegSet wanted = words > covered ? registers.all | core_arguments : registers.all;
  const RegSet taken = reads();
  for (Reg reg = arm::r0; reaches(wanted, reg, arm::r3) && covered == 0; ++reg)
    if (!reaches(taken, reg, arm::r3)) params.push_back({types::i32, reg});
  for (u32 word = covered; word < words; ++word) params.push_back({types::i32, machine::no_reg, 4 * word});
  add_floats(params, registers, taken);
  add_others(params, registers.all);
}

void Prototype::set_results(Registers registers) {
  results.clear();
  if (registers.all == core_results) return results.push_back({types::i64, arm::r0});
  for (Reg reg = arm::r0; reaches(registers.all, reg, arm::r3); ++reg) results.push_back({types::i32, reg});
  add_floats(results, registers, {});
  add_others(results, registers.all);
}

RegSet Prototype::reads() const { return units_of(params); }
RegSet Prototype::gives() const { return units_of(results); }

RegSet Prototype::singles() const {
  RegSet units;
  for (const std::vector<Place>* places : {&params, &results})
    for (const Place& place : *places)
      if (place.type == types::f32) units |= place.units();
  return units & arm::float_registers;
}

u32 Prototype::stack_words() const {
  const auto last =
      std::find_if(params.rbegin(), params.rend(), [](const Place& place) { return place.is_on_stack(); });
  return last == params.rend() ? 0 : last->offset / 4 + unit_count(last->type);
}

ir::Signature Prototype::signature(Arena& arena) const {
  const auto copy = [&](const std::vector<Place>& places, u32 fixed) {
    ir::Param* first = arena.allocate<ir::Param>(places.size());
    for (u32 i = 0; i < places.size(); ++i) first[i] = {places[i].type, i < fixed ? u16{0} : u16{ir::Param::variadic}};
    return Span<const ir::Param>(first, places.size());
  };
  ir::Signature signature{
      .params = copy(params, fixed_count), .results = copy(results, ~0U), .is_variadic = is_variadic()};
  // The compiler's helpers keep floats in core registers even under hard float.
  const auto is_soft = [](const Place& place) {
    return place.type.is_float() && intersect(place.units(), core_arguments);
  };
  if (!is_variadic() && (std::ranges::any_of(params, is_soft) || std::ranges::any_of(results, is_soft)))
    signature.convention = ir::CallingConvention::aapcs;
  return signature;
}

}  // namespace lathe::lift::raise
