// Selects the ways into and out of a function: its arguments, named or not, and its returns.
//
// Register arguments are fixed definitions of `generic::entry`, and results are fixed uses of the return. An argument
// in memory stays where the caller put it: its load is a recipe, run wherever the value is needed.
//
// For `...` and for a `byval` argument that starts in a register, the prologue pushes the argument registers next to
// the stack arguments. So a va_list is a plain pointer.
#include <algorithm>
#include <new>

#include "support/error.h"
#include "target/arm/call_state.h"

namespace lathe::arm {
namespace {

using ir::Op;
using ir::Param;

// Where the prologue pushes an argument register.
i32 offset_of_register(u32 number) { return -static_cast<i32>((argument_gpr_count - number) * word_size); }

bool starts_unnamed_arguments(const ir::Function& source) {
  return source.signature.is_variadic &&
         std::ranges::any_of(source.insts, [](const ir::Inst& inst) { return inst.op() == Op::va_start; });
}

class EntryBuilder {
 public:
  explicit EntryBuilder(Selector& s) : s(s), state_(*s.call_state), params_(s.source.signature.params) {}

  void run() {
    Vec<Arrival> arrivals(s.function.arena(), params_.size());
    state_.operands.clear();
    for (u32 i = 0; i < params_.size(); ++i) {
      const ArgumentPlace& place = state_.places[i];
      if (const VReg result = s.demanded_argument(i);
          result && place.register_words && !params_[i].has(Param::by_value))
        arrivals[i] = Arrival(s, params_[i], result, place.reg, place.register_words);
    }
    for (u32 i = 0; i < argument_gpr_count; ++i)
      if (state_.unnamed[i]) state_.operands.push_back(Operand::define(state_.unnamed[i], r0 + i));
    s.emit_list(machine::generic::entry, state_.operands);

    for (u32 i = 0; i < params_.size(); ++i) {
      arrivals[i].finish(s, state_.places[i].offset);
      const VReg result = s.demanded_argument(i);
      const Operand home = result ? receive(params_[i], state_.places[i], result) : Operand();
      s.function.parameters.push_back(params_[i].type.is_pointer() ? home : Operand());
    }
  }

 private:
  // Defines a parameter that is in memory. Returns where a debugger finds it.
  Operand receive(const Param& param, const ArgumentPlace& place, VReg result) {
    const bool is_copy = param.has(Param::by_value);
    if (place.register_words && !is_copy) return Operand::use(result);
    const Address home = incoming_address(s, place.register_words ? offset_of_register(place.reg) : place.offset);
    if (is_bare_bit(param)) {
      s.emit(ANDri, Operand::define(result), s.compute(gpr, LDRi, home), 1);
      return {};
    }
    if (is_copy) {
      s.emit(ADDri, Operand::define(result), home);
    } else {
      emit_load(s, s.class_of(param.type) == gpr ? ir::types::i32 : param.type, result, home);
    }
    if (is_copy || !state_.overwrites_arguments) s.make_last_a_recipe();
    return home.base;
  }

  Selector& s;
  CallState& state_;
  Span<const Param> params_;
};

void lower_va_arg(Selector& s, Value value) {
  const ir::Type type = s.type(value);
  const Address list = address(s, LDRi, s[value][0]);
  VReg next = s.compute(gpr, LDRi, list);
  if (words_in(type) > 1 || s[value].payload() > word_size)
    next = s.compute(gpr, BICri, s.compute(gpr, ADDri, next, stack_alignment - 1), stack_alignment - 1);
  s.emit(STRi, s.compute(gpr, ADDri, next, words_in(type) * word_size), list);
  const Address argument{Operand::use(next)};
  if (type == ir::types::i1) return s.produce(ANDri, s.compute(gpr, LDRi, argument), 1);
  emit_load(s, type, s.vreg(value), argument);
}

}  // namespace

Address incoming_address(Selector& s, i32 offset) { return {incoming_slot(s, offset)}; }

void begin_function(Selector& s) {
  const ir::Signature& signature = s.source.signature;
  CallState& state = *new (s.function.arena().allocate<CallState>(1)) CallState(s.source, s.subtarget);
  s.call_state = &state;
  s.function.target_data = &state.request;
  state.area = state.convention.place_arguments(s.source.module().types, signature.params, state.places);
  state.overwrites_arguments = machine::has_required_tail_call(s.source);

  u32 first_pushed = starts_unnamed_arguments(s.source) ? state.area.gprs : argument_gpr_count;
  for (u32 i = 0; i < signature.params.size(); ++i)
    if (signature.params[i].has(Param::by_value)) first_pushed = std::min<u32>(first_pushed, state.places[i].reg);
  state.request.pushed_arguments = argument_gpr_count - first_pushed;
  if (signature.is_variadic && state.overwrites_arguments)
    for (u32 i = state.area.gprs; i < argument_gpr_count; ++i) state.unnamed[i] = s.new_vreg(gpr);
}

void lower_entry(Selector& s) { EntryBuilder(s).run(); }

void finish_function(Selector& s) { reserve_frame_registers(s.function, s.subtarget); }

void lower_return(Selector& s, Value ret) {
  if (try_tail_call(s, ret)) return;
  const Span<const Value> values = s.source.operands(ret);
  s.call_state->operands.clear();
  ResultPlacer placer(s.call_state->convention);
  for (u32 i = 0; i < values.size(); ++i) {
    const Param& result = s.source.signature.results[i];
    const machine::Reg reg = placer.place(result);
    if (s.op(values[i]) != Op::undef)
      pass_in_registers(s, result.type, passed_register(s, result, values[i]), reg, words_in(result.type));
  }
  s.emit_list(RET, s.call_state->operands);
}

void lower_variadic(Selector& s, Value value) {
  if (s.op(value) == Op::va_arg) return lower_va_arg(s, value);
  VReg next;
  if (s.op(value) == Op::va_copy) {
    next = s.compute(gpr, LDRi, address(s, LDRi, s[value][1]));
  } else {
    const ArgumentArea& named = s.call_state->area;
    next = s.compute(gpr, ADDri, incoming_address(s, named.size + offset_of_register(named.gprs)));
  }
  s.emit(STRi, next, address(s, STRi, s[value][0]));
}

}  // namespace lathe::arm
