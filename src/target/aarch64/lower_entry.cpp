// Selects the ways into and out of a function: its arguments, named or not, and its returns.
//
// Register arguments are fixed definitions of `generic::entry`, and results are fixed uses of the return. An argument
// in memory stays where the caller put it: its load is a recipe, run wherever the value is needed.

#include <algorithm>

#include "target/aarch64/call_state.h"
#include "target/aarch64/frame_plan.h"

namespace lathe::aarch64 {
namespace {

using ir::Param;
using machine::no_reg;
using machine::Reg;

// AAPCS64, "The va_list type". The two offsets are negative, and reach zero when the registers have run out.
enum VaList : i32 {
  va_stack = 0,
  va_general_top = 8,
  va_vector_top = 16,
  va_general_offset = 24,
  va_vector_offset = 28
};
constexpr i32 va_list_size = 32;

// The argument registers of one kind that the named parameters leave.
struct Unnamed {
  Unnamed(const Selector& s, bool is_vector)
      : reg_class(is_vector ? vec : gpr),
        size(is_vector ? 16 : 8),
        end((is_vector ? v0 : x0) + argument_register_count) {
    const ArgumentPlacer& placer = s.call_state->placer;
    count = argument_register_count - (is_vector ? placer.vector_count() : placer.general_count());
    if (is_vector && !s.has(Feature::fp_armv8)) count = 0;
  }

  // They are saved at the end of this, so that an even register is aligned as a pair must be.
  u32 area_size() const { return align_to(count * size, 16); }

  machine::RegClass reg_class;
  u32 size;
  Reg end;
  u32 count;
};

class EntryBuilder {
 public:
  explicit EntryBuilder(Selector& s) : s(s), state_(*s.call_state), params_(s.source.signature.params) {}

  void run() {
    state_.operands.clear();
    for (u32 i = 0; i < params_.size(); ++i)
      if (const VReg result = s.demanded_argument(i); result && state_.places[i].reg != no_reg)
        arrive(changes_bank(s, params_[i]) ? s.new_vreg(fpr) : result, state_.places[i].reg);
    for (const Operand& forwarded : state_.forwarded) arrive(forwarded.vreg(), forwarded.reg);
    for (const bool is_vector : {false, true}) define_unnamed(is_vector);
    s.emit_list(machine::generic::entry, state_.operands);

    for (const bool is_vector : {false, true}) save_unnamed(is_vector);
    for (u32 i = 0; i < params_.size(); ++i) {
      const VReg result = s.demanded_argument(i);
      const Operand home = result ? receive(params_[i], state_.places[i], result) : Operand();
      s.function.parameters.push_back(params_[i].type.is_pointer() ? home : Operand());
    }
  }

 private:
  void arrive(VReg vreg, Reg reg) { state_.operands.push_back(Operand::define(arrived_[reg] = vreg, reg)); }

  void define_unnamed(bool is_vector) {
    if (!state_.unnamed_registers[is_vector]) return;
    const Unnamed unnamed(s, is_vector);
    for (Reg reg = unnamed.end - unnamed.count; reg < unnamed.end; ++reg)
      if (!arrived_[reg]) arrive(s.new_vreg(unnamed.reg_class), reg);
  }

  void save_unnamed(bool is_vector) {
    const ir::SlotId slot = state_.unnamed_registers[is_vector];
    const Unnamed unnamed(s, is_vector);
    for (u32 left = slot ? unnamed.count : 0; left > 0; --left)
      s.emit(is_vector ? STRQ : STRX, arrived_[unnamed.end - left],
             at(Operand::slot(slot), unnamed.area_size() - left * unnamed.size));
  }

  // Returns where a debugger finds it.
  Operand receive(const Param& param, Place place, VReg result) {
    if (place.reg != no_reg) {
      if (changes_bank(s, param)) s.emit(FMOVXD, Operand::define(result), arrived_[place.reg]);
      return Operand::use(result);
    }
    const Operand slot = incoming_slot(s, place.offset);
    if (param.has(Param::by_value)) {
      s.emit(ADDXri, Operand::define(result), slot, 0);
    } else {
      s.emit(load_opcode(param.type), Operand::define(result), at(slot));
    }
    if (param.has(Param::by_value) || !state_.overwrites_arguments) s.make_last_a_recipe();
    return slot;
  }

  Selector& s;
  CallState& state_;
  Span<const Param> params_;
  VReg arrived_[v0 + argument_register_count];
};

// A variadic function that ends in a `musttail` call passes on whatever it was given.
void forward_unnamed(Selector& s) {
  for (const bool is_vector : {false, true}) {
    const Unnamed unnamed(s, is_vector);
    for (Reg reg = unnamed.end - unnamed.count; reg < unnamed.end; ++reg)
      s.call_state->forwarded.push_back(Operand::use(s.new_vreg(unnamed.reg_class), reg));
  }
  const Vec<Place>& places = s.call_state->places;
  if (std::none_of(places.begin(), places.end(), [](Place place) { return place.reg == x8; }))
    s.call_state->forwarded.push_back(Operand::use(s.new_vreg(gpr), x8));
}

void lower_va_start(Selector& s, Value list) {
  CallState& state = *s.call_state;
  const auto store = [&](Opcode opcode, VReg value, i32 field) {
    s.emit(opcode, value, address(s, list, opcode == STRX ? 8 : 4, field));
  };
  store(STRX, s.compute(gpr, ADDXri, incoming_slot(s, state.placer.stack_size()), 0), va_stack);
  for (const bool is_vector : {false, true}) {
    const Unnamed unnamed(s, is_vector);
    const u32 size = unnamed.count * unnamed.size;
    ir::SlotId& slot = state.unnamed_registers[is_vector];
    if (!slot) slot = s.function.slots.add({unnamed.area_size(), 16});
    store(STRX, s.compute(gpr, ADDXri, Operand::slot(slot), unnamed.area_size()),
          is_vector ? va_vector_top : va_general_top);
    store(STRW, constant(s, -size), is_vector ? va_vector_offset : va_general_offset);
  }
}

// Front ends expand `va_arg` themselves, so this need not be quick. It takes no branch.
void lower_va_arg(Selector& s, Value value) {
  const ir::Type type = s.type(value);
  const bool is_vector = s.class_of(type) != gpr;
  const u32 size = std::max(type.store_size(), 8U);
  const VReg list = s.vreg(s[value][0]);
  const Address offset_field = at(list, is_vector ? va_vector_offset : va_general_offset);

  const VReg offset = s.compute(gpr, LDRSW, offset_field);
  const VReg saved =
      s.compute(gpr, ADDXrr, s.compute(gpr, LDRX, at(list, is_vector ? va_vector_top : va_general_top)), offset);
  const VReg stack = s.compute(gpr, LDRX, at(list, va_stack));
  const VReg aligned = s.compute(gpr, ANDXri, s.compute(gpr, ADDXri, stack, size - 1), *encode_bitmask(-u64{size}, 64));
  s.emit(CMPXri, offset, 0);
  const auto choose = [&](VReg in_register, VReg on_stack) {
    return s.compute(gpr, CSELX, in_register, on_stack, Condition::lt);
  };
  s.emit(STRW, choose(s.compute(gpr, ADDXri, offset, is_vector ? 16 : 8), offset), offset_field);
  s.emit(STRX, choose(stack, s.compute(gpr, ADDXri, aligned, size)), at(list, va_stack));
  s.produce(load_opcode(type), at(choose(saved, aligned)));
}

}  // namespace

void begin_function(Selector& s) {
  const ir::Signature& signature = s.source.signature;
  check_convention(signature.convention);
  CallState& state = *new (s.function.arena().allocate<CallState>(1)) CallState(s.source);
  s.call_state = &state;
  state.places.reserve(signature.params.size());
  for (u32 i = 0; i < signature.params.size(); ++i) state.places.push_back(state.placer.next());
  state.overwrites_arguments = machine::has_required_tail_call(s.source);
  if (state.overwrites_arguments && signature.is_variadic) forward_unnamed(s);
}

void lower_entry(Selector& s) { EntryBuilder(s).run(); }

void finish_function(Selector& s) {
  if (s.has(Feature::reserve_x18)) s.function.frame.reserved.add(x18);
  reserve_frame_registers(s.function);
}

void lower_return(Selector& s, Value ret) {
  if (try_tail_call(s, ret)) return;
  const Span<const Value> values = s.source.operands(ret);
  const Span<const Param> results = s.source.signature.results;
  Vec<Operand>& uses = s.call_state->operands;
  uses.clear();
  ArgumentPlacer placer(results, s.source.module().types);
  for (u32 i = 0; i < values.size(); ++i) {
    const Reg reg = placer.next().reg;
    if (reg == no_reg) internal_error("a function has more results than registers");
    if (s.op(values[i]) != ir::Op::undef) uses.push_back(Operand::use(passed_register(s, results[i], values[i]), reg));
  }
  s.emit_list(RET, uses);
}

void lower_variadic(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() == ir::Op::va_arg) return lower_va_arg(s, value);
  if (inst.op() == ir::Op::va_start) return lower_va_start(s, inst[0]);
  for (i32 offset = 0; offset < va_list_size; offset += 16) {
    const VReg first = s.compute(gpr, LDRX, address(s, inst[1], 8, offset));
    const VReg second = s.compute(gpr, LDRX, address(s, inst[1], 8, offset + 8));
    s.emit(STRX, first, address(s, inst[0], 8, offset));
    s.emit(STRX, second, address(s, inst[0], 8, offset + 8));
  }
}

}  // namespace lathe::aarch64
