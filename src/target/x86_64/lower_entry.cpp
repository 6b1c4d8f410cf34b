// Selects the ways into and out of a function: its arguments and its returns.
//
// Register arguments are fixed definitions of `generic::entry`, and results are fixed uses of the return. A stack
// argument stays where the caller put it: its load is a recipe, run wherever the value is needed.
#include <algorithm>
#include <new>

#include "support/error.h"
#include "target/x86_64/call_state.h"

namespace lathe::x86_64 {
namespace {

using ir::Param;
using machine::Reg;

// A jump that reuses the incoming arguments' room makes their loads unsafe to repeat later.
void plan_required_tail_calls(Selector& s, CallState& state) {
  const Convention& convention = convention_of(s.source.signature);
  const bool is_required = machine::has_required_tail_call(s.source);
  state.overwrites_arguments = is_required || convention.callee_pops;
  if (!is_required || !s.source.signature.is_variadic) return;

  if (convention.is_windows) unsupported("musttail in a variadic win64cc function");
  for (const Reg reg : convention.integer_arguments.subspan(state.placer.integers_used()))
    state.forwarded.push_back(Operand::use(s.new_vreg(gpr64), reg));
  for (u32 i = state.placer.vectors_used(); i < vector_argument_count; ++i)
    state.forwarded.push_back(Operand::use(s.new_vreg(vec128), xmm0 + i));
  state.forwarded.push_back(Operand::use(s.new_vreg(gpr32), rax));
}

VReg demanded_parameter(Selector& s, u32 index) {
  if (index == s.call_state->struct_return && s.call_state->returned_address) return s.call_state->returned_address;
  return s.demanded_argument(index);
}

// Without `zeroext`, only the lowest bit of an i1 is defined.
bool needs_mask(const Param& param) { return param.type == ir::types::i1 && !param.has(Param::zero_extend); }
bool needs_load(const Param& param, const Place& place) { return place.is_indirect && !param.has(Param::by_value); }

// Makes `result` from what arrived for a parameter, unless they are one register.
void convert_parameter(Selector& s, const Param& param, VReg arrived, VReg result) {
  if (arrived == result) return;
  if (needs_mask(param)) return s.emit(AND32ri, Operand::define(result), arrived, 1);
  load_register(s, result, at(arrived));
}

void read_stack_parameter(Selector& s, const Param& param, const Place& place, VReg result) {
  const Address address = incoming_address(s, place.offset);
  if (param.has(Param::by_value) && !place.is_indirect) {
    s.emit(LEA64r, Operand::define(result), address);
    return s.make_last_a_recipe();
  }
  const VReg arrived = needs_mask(param) ? s.new_vreg(gpr32) : needs_load(param, place) ? s.new_vreg(gpr64) : result;
  load_register(s, arrived, address);
  if (!s.call_state->overwrites_arguments) s.make_last_a_recipe();
  convert_parameter(s, param, arrived, result);
}

Operand arrival(Selector& s, const Place& place, VReg result) {
  if (place.is_on_stack() && !place.is_indirect) return incoming_address(s, place.offset).base;
  return result ? Operand::use(result) : Operand();
}

// Adds definitions of the argument registers that follow the named ones.
void define_variadic_registers(Selector& s, Vec<Operand>& defined) {
  const CallState& state = *s.call_state;
  for (const Operand& use : state.forwarded) defined.push_back(Operand::define(use.vreg(), use.reg));
  if (!state.forwarded.empty() || !state.register_save_area) return;

  const Convention& convention = convention_of(s.source.signature);
  for (const Reg reg : convention.integer_arguments.subspan(state.placer.integers_used()))
    defined.push_back(Operand::define(s.new_vreg(gpr64), reg));
  if (convention.is_windows) return;
  for (u32 i = state.placer.vectors_used(); i < vector_argument_count; ++i)
    defined.push_back(Operand::define(s.new_vreg(vec128), xmm0 + i));
}

}  // namespace

void load_register(Selector& s, VReg to, const Address& from) {
  s.emit(moves_for(s.function.vregs[to].reg_class, s.features).load, Operand::define(to), from);
}

void store_register(Selector& s, const Address& to, VReg from) {
  s.emit(moves_for(s.function.vregs[from].reg_class, s.features).store, to, from);
}

void store_as(Selector& s, ir::Type type, const Address& to, VReg from) {
  s.emit(moves_for(s.class_of(type), s.features).store, to, from);
}

Address incoming_address(Selector& s, i64 offset) { return at(incoming_slot(s, offset)); }

VReg load_return_address(Selector& s) { return s.compute(gpr64, MOV64rm, incoming_address(s, -i64{word_size})); }

VReg returned_address(Selector& s) {
  CallState& state = *s.call_state;
  if (!state.returned_address) {
    const Value leaf = s.argument(state.struct_return);
    state.returned_address = leaf ? s.vreg(leaf) : s.new_vreg(gpr64);
  }
  return state.returned_address;
}

void begin_function(Selector& s) {
  Arena& arena = s.function.arena();
  CallState& state = *new (arena.allocate<CallState>(1)) CallState(s.source);
  s.call_state = &state;
  state.places.reserve(s.source.signature.params.size());
  for (const Param& param : s.source.signature.params) {
    if (param.has(Param::struct_return)) state.struct_return = state.places.size();
    state.places.push_back(state.placer.place(param));
  }
  s.function.target_data = arena.make(FrameNeeds{.bytes_popped = state.placer.bytes_popped()});
  plan_required_tail_calls(s, state);
}

void lower_entry(Selector& s) {
  CallState& state = *s.call_state;
  const Span<const Param> params = s.source.signature.params;
  Vec<Operand>& defined = state.operands;
  defined.clear();
  for (u32 i = 0; i < params.size(); ++i) {
    const Place& place = state.places[i];
    const VReg result = demanded_parameter(s, i);
    s.function.parameters.push_back(params[i].type.is_pointer() ? arrival(s, place, result) : Operand());
    if (!result || place.is_on_stack()) continue;
    const bool is_converted = needs_mask(params[i]) || needs_load(params[i], place);
    defined.push_back(Operand::define(is_converted ? s.new_vreg(gpr64) : result, place.reg));
  }
  const u32 named_count = defined.size();
  define_variadic_registers(s, defined);
  s.emit_list(machine::generic::entry, defined);

  if (state.register_save_area) save_variadic_registers(s, defined[Slice{named_count, defined.size() - named_count}]);
  for (u32 i = 0, next = 0; i < params.size(); ++i) {
    const VReg result = demanded_parameter(s, i);
    if (!result) continue;
    if (state.places[i].is_on_stack()) {
      read_stack_parameter(s, params[i], state.places[i], result);
    } else {
      convert_parameter(s, params[i], defined[next++].vreg(), result);
    }
  }
}

void finish_function(Selector& s) { reserve_frame_registers(s.function); }

void lower_return(Selector& s, Value ret) {
  if (try_tail_call(s, ret)) return;

  const Span<const Value> values = s.source.operands(ret);
  Vec<Operand>& uses = s.call_state->operands;
  uses.clear();
  Value on_x87[2];
  ResultPlacer placer;
  for (u32 i = 0; i < values.size(); ++i) {
    const Param& result = s.source.signature.results[i];
    const Reg reg = placer.place(result.type);
    if (reg >= ResultPlacer::first_x87) {
      on_x87[reg - ResultPlacer::first_x87] = values[i];
    } else if (result.type == ir::types::i1 && result.has(Param::sign_extend)) {
      // The callee extends a result only to 8 bits: callers rely on no more.
      uses.push_back(Operand::use(sign_extended(s, values[i]), reg));
    } else if (s.op(values[i]) != ir::Op::undef) {
      uses.push_back(s.use(values[i], reg));
    }
  }
  // psABI, "Returning of Values": a result in memory comes back with its address in %rax.
  if (s.call_state->struct_return != CallState::no_parameter && values.empty())
    uses.push_back(Operand::use(returned_address(s), rax));
  for (const Value value : {on_x87[1], on_x87[0]})
    if (value) push_x87(s, value);
  s.emit_list(RET, uses);
}

}  // namespace lathe::x86_64
