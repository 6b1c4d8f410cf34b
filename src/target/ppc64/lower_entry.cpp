// Selects the ways into and out of a function: its arguments, named or not, and its returns.
//
// Register arguments are fixed definitions of `generic::entry`, and results are fixed uses of the return. An argument
// in memory stays where the caller put it: its load is a recipe, run wherever the value is needed.
//
// A va_list is a pointer into the caller's parameter save area, to which the entry adds what came in r3 to r10.
#include <new>

#include "support/error.h"
#include "target/ppc64/call_state.h"
#include "target/ppc64/frame_plan.h"

namespace lathe::ppc64 {
namespace {

using ir::Param;
using machine::no_reg;
using machine::Reg;

class EntryBuilder {
 public:
  explicit EntryBuilder(Selector& s) : s(s), state_(*s.call_state), params_(s.source.signature.params) {}

  void run() {
    state_.operands.clear();
    for (u32 i = 0; i < params_.size(); ++i)
      if (const VReg result = s.demanded_argument(i)) define_registers(params_[i], state_.places[i], result);
    const u32 first_unnamed = state_.has_va_start ? state_.placer.end() / doubleword : argument_gpr_count;
    for (u32 i = first_unnamed; i < argument_gpr_count; ++i) arrived(r3 + i);
    s.emit_list(machine::generic::entry, state_.operands);

    for (u32 i = first_unnamed; i < argument_gpr_count; ++i)
      s.emit(STD, arrived(r3 + i), incoming_address(s, i * doubleword));
    for (u32 i = 0; i < params_.size(); ++i) {
      const VReg result = s.demanded_argument(i);
      const Operand home = result ? receive(params_[i], state_.places[i], result) : Operand();
      s.function.parameters.push_back(params_[i].type.is_pointer() ? home : Operand());
    }
  }

 private:
  // The register in which a parameter arrives just as the body wants it, if there is one.
  static Reg own_register(const Param& param, const Place& place) {
    if (place.reg != no_reg) return place.reg;
    const bool is_plain =
        param.type.is_pointer() ? !param.has(Param::by_value) : param.type.is_integer() && param.type != ir::types::i1;
    return is_plain && place.gpr_count ? place.gpr : no_reg;
  }

  VReg arrived(Reg reg) {
    VReg& known = gprs_[reg - r3];
    if (!known) state_.operands.push_back(Operand::define(known = s.new_vreg(gpr), reg));
    return known;
  }

  void define_registers(const Param& param, const Place& place, VReg result) {
    if (const Reg reg = own_register(param, place); reg != no_reg)
      return state_.operands.push_back(Operand::define(result, reg));
    for (u32 i = 0; i < place.gpr_count; ++i) arrived(place.gpr + i);
  }

  // Returns where a debugger finds it.
  Operand receive(const Param& param, const Place& place, VReg result) {
    if (param.has(Param::by_value)) return receive_copy(param, place, result);
    if (own_register(param, place) != no_reg) return Operand::use(result);
    if (place.gpr_count == 0 || is_in_vector_register(param.type))
      return receive_from_memory(param.type, place, result);

    VReg bits = arrived(place.gpr);
    if (param.type == ir::types::i1) {
      define_low_bit(s, result, bits);
    } else {
      if (param.type == ir::types::f32 && place.is_high_word) bits = s.compute(gpr, RLDICL, bits, 32, 32);
      s.emit(machine::generic::copy, Operand::define(result), bits_to_float(s, param.type, bits));
    }
    return {};
  }

  Operand receive_from_memory(ir::Type type, const Place& place, VReg result) {
    const Address address = incoming_address(s, place.offset);
    if (type == ir::types::i1) {
      define_low_bit(s, result, s.compute(gpr, LD, address));
    } else {
      load_argument(s, type, result, address);
      if (!is_in_vector_register(type) && !state_.overwrites_arguments) s.make_last_a_recipe();
    }
    return address.base;
  }

  // What came in registers joins the rest in the caller's area. If there is no rest, there may be no area either.
  Operand receive_copy(const Param& param, const Place& place, VReg result) {
    const u32 padding = place.offset % doubleword;
    const u64 alignment = std::max<u64>(doubleword, u64{1} << param.align_log2);
    const Operand home = place.is_in_memory
                             ? incoming_address(s, place.offset - padding).base
                             : Operand::slot(s.function.slots.add({place.gpr_count * doubleword, alignment}));
    for (u32 i = 0; i < place.gpr_count; ++i) {
      VReg bytes = arrived(place.gpr + i);
      // LLVM leaves the last few bytes at the register's low end.
      if (const u64 left = param.size - i * doubleword;
          s.is_big_endian() && !place.is_left_justified && i > 0 && left < doubleword)
        bytes = s.compute(gpr, RLDICL, bytes, 64 - left * 8, 0);
      s.emit(STD, bytes, at(home, i * doubleword));
    }
    s.emit(ADDI, Operand::define(result), at(home, padding));
    s.make_last_a_recipe();
    return padding ? Operand::use(result) : home;
  }

  Selector& s;
  CallState& state_;
  Span<const Param> params_;
  VReg gprs_[argument_gpr_count];
};

void lower_va_arg(Selector& s, Value value) {
  const ir::Type type = s.type(value);
  const Address list = at(s.vreg(s[value][0]));
  VReg next = s.compute(gpr, LD, list);
  if (is_in_vector_register(type)) next = s.compute(gpr, RLDICR, s.compute(gpr, ADDI, next, 15), 0, 59);
  s.emit(STD, s.compute(gpr, ADDI, next, is_in_vector_register(type) ? 16 : doubleword), list);
  if (type == ir::types::i1) return define_low_bit(s, s.vreg(value), s.compute(gpr, LD, at(next)));
  load_argument(s, type, s.vreg(value), at(next, type == ir::types::f32 && s.is_big_endian() ? 4 : 0));
}

}  // namespace

Address incoming_address(Selector& s, i64 offset) { return at(incoming_slot(s, offset)); }

void begin_function(Selector& s) {
  CallState& state = *new (s.function.arena().allocate<CallState>(1)) CallState(s.source, s.abi());
  s.call_state = &state;
  state.places.reserve(s.source.signature.params.size());
  for (const Param& param : s.source.signature.params) state.places.push_back(state.placer.place(param));
  state.overwrites_arguments = machine::has_required_tail_call(s.source);
}

void lower_entry(Selector& s) { EntryBuilder(s).run(); }

void finish_function(Selector& s) { reserve_frame_registers(s.function, s.abi()); }

void lower_return(Selector& s, Value ret) {
  if (try_tail_call(s, ret)) return;
  const Span<const Value> values = s.source.operands(ret);
  Vec<Operand>& uses = s.call_state->operands;
  uses.clear();
  ResultPlacer placer;
  for (u32 i = 0; i < values.size(); ++i) {
    const Param& result = s.source.signature.results[i];
    const Reg reg = placer.place(result.type);
    if (s.op(values[i]) != ir::Op::undef) uses.push_back(Operand::use(passed_register(s, result, values[i]), reg));
  }
  s.emit_list(BLR, uses);
}

void lower_variadic(Selector& s, Value value) {
  if (s.op(value) == ir::Op::va_arg) return lower_va_arg(s, value);
  VReg next;
  if (s.op(value) == ir::Op::va_copy) {
    next = s.compute(gpr, LD, at(s.vreg(s[value][1])));
  } else {
    s.call_state->has_va_start = true;
    next = s.compute(gpr, ADDI, incoming_address(s, s.call_state->placer.end()));
  }
  s.emit(STD, next, at(s.vreg(s[value][0])));
}

}  // namespace lathe::ppc64
