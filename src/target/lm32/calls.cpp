// GCC's calling convention, and the selection of calls, of the function's entry and of its returns.
//
// After legalisation every argument is a word or a `byval` copy. Eight words go in r1 to r8, and the rest on the stack
// from sp+4. A value of several words that does not wholly fit in the registers goes on the stack, as do all later
// ones. An argument for `...` is split instead: the callee stores r8 just below the stack arguments, and its va_list
// is a pointer that steps through both.
//
// A call is one instruction, whose register arguments are fixed uses and whose results are fixed definitions.

#include <algorithm>

#include "machine/calls.h"
#include "target/lm32/selector.h"

namespace lathe::lm32 {
namespace {

using ir::Op;
using ir::Param;

constexpr u32 argument_registers = r8 - r1 + 1;

void check_convention(ir::CallingConvention convention) {
  using enum ir::CallingConvention;
  // ARM's mean only that the IR was made for the stand-in.
  constexpr auto apcs = static_cast<ir::CallingConvention>(66);
  for (const ir::CallingConvention known : {c, fast, cold, apcs, aapcs, aapcs_vfp})
    if (convention == known) return;
  unsupported("calling convention ", static_cast<u32>(convention), " on LM32");
}

// Whether the scalar or aggregate that starts with the first of these fits in so many registers.
bool fits_in_registers(Span<const Param> params, u32 free) {
  if (params[0].has(Param::by_value)) return false;
  if (params[0].aggregate.is_void()) return params[0].part + free >= params[0].part_count;
  for (u32 i = 0; i < free && i < params.size(); ++i)
    if (params[i].ends_aggregate) return true;
  return false;
}

void place_arguments(const ir::Signature& signature, Arguments& out) {
  check_convention(signature.convention);
  out.places.clear();
  out.registers = out.stack_size = 0;
  for (u32 i = 0; i < signature.params.size(); ++i) {
    const Param& param = signature.params[i];
    if (param.has(Param::nest)) {
      out.places.push_back({static_chain, 1, 0});
      continue;
    }
    if (!param.has(Param::variadic) &&
        !fits_in_registers(signature.params.subspan(i), argument_registers - out.registers))
      out.registers = argument_registers;
    const u64 words = param.has(Param::by_value) ? (param.size + word_size - 1) / word_size : 1;
    machine::check_argument_bytes(out.stack_size + words * word_size);
    const u32 in_registers = std::min<u64>(words, argument_registers - out.registers);
    out.places.push_back({static_cast<machine::Reg>(r1 + out.registers), in_registers, out.stack_size});
    out.registers += in_registers;
    out.stack_size += (words - in_registers) * word_size;
  }
}

// Whoever passes a narrow value extends it.
VReg passed(Selector& s, const Param& param, Value value) {
  if (param.has(Param::sign_extend)) return sign_extended(s, value);
  return param.has(Param::zero_extend) ? zero_extended(s, value) : s.vreg(value);
}

// An i1 must be 0 or 1, which only `zeroext` promises. So any other is defined twice: as it arrives, and then cleaned.
bool needs_cleaning(const Param& param) { return param.type == ir::types::i1 && !param.has(Param::zero_extend); }

void clean_arrivals(Selector& s, Span<const std::pair<VReg, VReg>> bits) {
  for (const auto& [bit, arrived] : bits) s.emit(ANDI, Operand::define(bit), arrived, 1);
}

VReg arrival_of(Selector& s, const Param& param, Value value, Vec<std::pair<VReg, VReg>>& bits) {
  if (!needs_cleaning(param)) return s.vreg(value);
  bits.push_back({s.vreg(value), s.new_vreg(gpr)});
  return bits.back().second;
}

// memcpy has no stack arguments, so it leaves alone those that have been stored already.
void copy_bytes(Selector& s, Address to, Address from, u32 size) {
  call_routine(s, "memcpy", {s.compute(gpr, ADDI, to), s.compute(gpr, ADDI, from), constant(s, size)});
}

void pass_copy(Selector& s, const Param& param, Value pointer, const ArgumentPlace& place, Address on_stack) {
  const u32 in_registers = std::min<u64>(param.size, u64{place.register_words} * word_size);
  if (param.size > in_registers)
    copy_bytes(s, on_stack, {s.use(pointer), static_cast<i32>(in_registers)}, param.size - in_registers);
  if (in_registers == 0) return;
  // The original may be misaligned, or end within a word.
  const Operand words = Operand::slot(s.function.slots.add({u64{place.register_words} * word_size, word_size}));
  copy_bytes(s, {words}, {s.use(pointer)}, in_registers);
  for (u32 i = 0; i < place.register_words; ++i)
    s.operands.push_back(Operand::use(s.compute(gpr, LW, words, i * word_size), place.reg + i));
}

// Stores the stack arguments, and lists the callee and the register arguments. Returns whether the call is direct.
bool prepare_call(Selector& s, Value call, Address area) {
  const Span<const Param> params = s.source.call(s[call]).signature.params;
  const Span<const Value> values = s.source.operands(call);
  const std::optional<Operand> symbol = machine::direct_callee(s, values.back());
  s.operands.assign(1, symbol ? *symbol : s.use(values.back()));
  for (u32 i = 0; i < params.size(); ++i) {
    const ArgumentPlace& place = s.arguments.places[i];
    const Address on_stack{area.base, static_cast<i32>(area.offset + place.offset)};
    if (s.op(values[i]) == Op::undef) continue;
    if (params[i].has(Param::by_value)) {
      pass_copy(s, params[i], values[i], place, on_stack);
    } else if (place.register_words) {
      s.operands.push_back(Operand::use(passed(s, params[i], values[i]), place.reg));
    } else {
      s.emit(SW, passed(s, params[i], values[i]), on_stack);
    }
  }
  return symbol.has_value();
}

bool try_tail_call(Selector& s, Value ret) {
  const Value call = s.is_optimizing() || s.must_tail_call ? machine::call_before(s, ret) : Value();
  if (!call) return false;
  const ir::Call& details = s.source.call(s[call]);
  place_arguments(details.signature, s.arguments);
  const bool copies =
      std::ranges::any_of(details.signature.params, [](const Param& param) { return param.has(Param::by_value); });
  if (details.tail != ir::TailCall::required) {
    if (!s.is_optimizing() || copies || s.arguments.stack_size || !machine::is_in_tail_position(s, call, ret))
      return false;
  } else if (copies || details.signature.is_variadic || s.arguments.stack_size > s.parameters.stack_size) {
    unsupported("a musttail call with '...', a byval argument, or more arguments than its caller, on LM32");
  }
  s.claim(call);
  s.location = s.source.locations[call];
  const bool is_direct = prepare_call(s, call, s.arguments.stack_size ? incoming_address(s, 0) : Address());
  s.emit_list(is_direct ? TAIL_BI : TAIL_B, s.operands);
  return true;
}

// Defines a parameter that is on the stack, where it stays unless a tail call may overwrite it. Returns its slot.
Operand receive_from_stack(Selector& s, const Param& param, u32 offset, VReg result) {
  const Address home = incoming_address(s, static_cast<i32>(offset));
  s.emit(param.has(Param::by_value) ? ADDI : LW, Operand::define(result), home);
  if (!s.must_tail_call) s.make_last_a_recipe();
  return home.base;
}

}  // namespace

Address incoming_address(Selector& s, i32 offset) { return {incoming_slot(s, offset)}; }

VReg call_routine(Selector& s, std::string_view name, std::initializer_list<VReg> arguments) {
  return call_with_words(s, CALLI, s.function.make_external(name), r1, caller_saved_registers, arguments);
}

void lower_call(Selector& s, Value call) {
  const ir::Call& details = s.source.call(s[call]);
  place_arguments(details.signature, s.arguments);
  const bool is_direct = prepare_call(s, call, {Operand::physical(sp), word_size});
  Vec<std::pair<VReg, VReg>> bits(s.function.arena());
  for (u32 i = 0; i < details.signature.results.size(); ++i)
    if (const Value result = machine::result_of(s, call, i); s.is_demanded(result))
      s.operands.push_back(Operand::define(arrival_of(s, details.signature.results[i], result, bits), r1 + i));
  s.operands.push_back(s.function.make_clobbers(caller_saved_registers));
  s.emit_list(is_direct ? CALLI : CALL, s.operands);
  clean_arrivals(s, bits);

  note_call(s.function.frame, details, s.arguments.stack_size);
}

void lower_return(Selector& s, Value ret) {
  if (try_tail_call(s, ret)) return;
  const Span<const Value> values = s.source.operands(ret);
  s.operands.clear();
  for (u32 i = 0; i < values.size(); ++i)
    if (s.op(values[i]) != Op::undef)
      s.operands.push_back(Operand::use(passed(s, s.source.signature.results[i], values[i]), r1 + i));
  s.emit_list(RET, s.operands);
}

void begin_function(Selector& s) { place_arguments(s.source.signature, s.parameters); }

void lower_entry(Selector& s) {
  const Span<const Param> params = s.source.signature.params;
  Vec<std::pair<VReg, VReg>> bits(s.function.arena());
  s.operands.clear();
  for (u32 i = 0; i < params.size(); ++i)
    if (const ArgumentPlace& place = s.parameters.places[i]; place.register_words && s.demanded_argument(i))
      s.operands.push_back(Operand::define(arrival_of(s, params[i], s.argument(i), bits), place.reg));
  s.emit_list(machine::generic::entry, s.operands);

  for (u32 i = 0; i < params.size(); ++i) {
    Operand home;  // For a debugger.
    if (const ArgumentPlace& place = s.parameters.places[i]; s.demanded_argument(i))
      home = place.register_words
                 ? s.use(s.argument(i))
                 : receive_from_stack(s, params[i], place.offset, arrival_of(s, params[i], s.argument(i), bits));
    s.function.parameters.push_back(params[i].type.is_pointer() ? home : Operand());
  }
  clean_arrivals(s, bits);
}

void finish_function(Selector& s) {
  s.request.incoming_size = s.parameters.stack_size;
  reserve_frame_registers(s.function, s.request);
}

void lower_variadic(Selector& s, Value value) {
  const Address list = address(s, s[value][0]);
  if (s.op(value) == Op::va_copy) return s.emit(SW, s.compute(gpr, LW, address(s, s[value][1])), list);
  if (s.op(value) == Op::va_arg) {
    const VReg next = s.compute(gpr, LW, list);
    s.emit(SW, s.compute(gpr, ADDI, next, word_size), list);
    return s.type(value) == ir::types::i1 ? s.produce(ANDI, s.compute(gpr, LW, next, 0), 1) : s.produce(LW, next, 0);
  }
  s.request.unnamed_registers = argument_registers - s.parameters.registers;
  const auto first = static_cast<i32>(s.parameters.stack_size - s.request.unnamed_registers * word_size);
  s.emit(SW, s.compute(gpr, ADDI, incoming_address(s, first)), list);
}

}  // namespace lathe::lm32
