// The part of BodyLifter that builds the entry, the calls and the returns.

#include <algorithm>
#include <string>

#include "lift/raise/body_lifter.h"
#include "lift/raise/interfaces.h"
#include "support/error.h"

namespace lathe::lift::raise {

using ir::Op;
using ir::Value;
namespace types = ir::types;

Transfer BodyLifter::transfer(const Node& node) const { return transfer_of(routine_, flow.id_of(node)); }

// The value that a place holds, in so far as it is `wanted`.
Value BodyLifter::take(const Place& place, RegSet wanted, const Node& node) {
  if (place.is_on_stack()) {
    const std::optional<i32> sp = routine_.frame.exits[flow.id_of(node).index].sp;
    const Type type = place.type.is_pointer() ? types::i32 : place.type;
    const Value address = sp ? slots_.address(*sp, *sp) : read(arm::sp);
    return build.cast(Op::bitcast, place.type, load(type, build.binary(Op::add, address, place.offset)));
  }
  if (!intersect(place.units(), wanted)) return build.undef(place.type);
  if (place.reg >= core_count) return read(place.reg, place.type);
  if (unit_count(place.type) == 1) return build.cast(Op::bitcast, place.type, read(place.reg));
  const auto half = [&](Reg reg) {
    return build.cast(Op::zext, types::i64, wanted.has(reg) ? read(reg) : build.zero(types::i32));
  };
  const Value low = half(place.reg);
  const Value high = build.binary(Op::shl, half(place.reg + 1), 32);
  return build.cast(Op::bitcast, place.type, build.binary(Op::bit_or, high, low));
}

void BodyLifter::put(const Place& place, Value value, RegSet wanted) {
  if (place.is_on_stack()) return slots_.store(as_word(value), static_cast<i32>(place.offset));
  if (!intersect(place.units(), wanted)) return;
  if (place.reg >= core_count) return write(place.reg, value);
  if (unit_count(place.type) == 1) return write(place.reg, as_word(value));
  const Value bits = build.cast(Op::bitcast, types::i64, value);
  if (wanted.has(place.reg)) write(place.reg, build.cast(Op::trunc, types::i32, bits));
  if (wanted.has(place.reg + 1))
    write(place.reg + 1, build.cast(Op::trunc, types::i32, build.binary(Op::lshr, bits, 32)));
}

void BodyLifter::enter(RegSet live) {
  slots_.allocate();
  write(arm::sp, slots_.address(0, routine_.frame.bottom));
  if (routine_.frame.reads_return_address)
    write(arm::lr, as_word(build.add({Op::return_address, pointer_type, {}, {}, 0})));
  const std::vector<Place>& params = routine_.prototype.params;
  for (u32 i = 0; i < params.size(); ++i) put(params[i], build.argument(i), live);
  if (!routine_.is_variadic) return;
  for (const Reg reg : (live & core_arguments) - routine_.prototype.reads())
    write(reg, slots_.load(types::i32, 4 * (reg - 4), true));
}

Value BodyLifter::add_call(Op op, const ir::Call& details, Values operands, bool has_guessed_types) {
  is_guessed.push_back(has_guessed_types);
  return build.call(op, details, operands);
}

Value BodyLifter::callee_of(const Node& node, Value target) {
  const Site& site = routine_.site(flow.id_of(node));
  if (site.known) routines_[site.known].has_final_types = true;
  if (site.target) return build.global_address(pointer_type, globals_.callee(site.target));
  if (node.is_direct && routines_.image.kind != Image::executable && routines_.image.kind != Image::raw)
    obstacle.note(reason::unknown_target, node.address);
  if (node.is_direct) return build.constant(pointer_type, node.target);
  if (build[target].op() == Op::bit_or && build.function().is_constant(build[target][1], 1) &&
      build[build[target][0]].op() == Op::add)
    obstacle.note(reason::unknown_target, node.address);
  if (node.leaves() && build[target].op() == Op::add) obstacle.note(reason::unknown_target, node.address);
  return as_pointer(target);
}

Value BodyLifter::call_function(const Node& node, Value target, const Prototype& prototype) {
  const Site& site = routine_.site(flow.id_of(node));
  Vec<Value> operands(build.function().arena());
  for (const Place& place : prototype.params) operands.push_back(take(place, site.arguments.all, node));
  operands.push_back(callee_of(node, target));
  ir::Call details{prototype.signature(build.function().arena())};
  if (site.returns_twice) details.attributes |= ir::attribute::returns_twice;
  if (site.target && routines_[site.target].never_returns) details.attributes |= ir::attribute::no_return;
  if (node.leaves() && !routine_.frame.is_dynamic && !routine_.is_variadic &&
      routine_.frame.exits[flow.id_of(node).index].sp == 0)
    details.tail = ir::TailCall::allowed;
  return add_call(Op::call, details, operands, !site.known && !site.library);
}

void BodyLifter::receive(Value call, const Prototype& prototype, RegSet wanted) {
  for (const Reg reg : wanted - prototype.gives()) write(reg, load_home({reg, plain_type(reg, 1)}));
  for (u32 i = 0; i < prototype.results.size(); ++i) put(prototype.results[i], build.result(call, i), wanted);
}

void BodyLifter::make_call(const Node& node, Value target, RegSet) {
  if (node.kind == Node::system_call) return make_system_call(node);
  const Site& site = routine_.site(flow.id_of(node));
  if (site.target && map[site.target].name.starts_with("__aeabi_read_tp")) return write(arm::r0, thread_pointer());
  const Prototype prototype = prototype_of_call(routines_, routine_, flow.id_of(node));
  receive(call_function(node, target, prototype), prototype, site.results.all);
}

void BodyLifter::leave(const Node& node, Value target, RegSet) {
  const std::vector<Place>& results = routine_.prototype.results;
  Vec<Value> values(build.function().arena());
  if (has_site(node)) {
    const Site& site = routine_.site(flow.id_of(node));
    const Prototype prototype = prototype_of_call(routines_, routine_, flow.id_of(node));
    const Value call = call_function(node, target, prototype);
    // Taking a result apart and putting it together again would hide the tail call from llc.
    if (prototype.results == results && (routine_.results.all - site.changes).empty())
      for (u32 i = 0; i < results.size(); ++i) values.push_back(build.result(call, i));
    receive(call, prototype, site.results.all);
  }
  for (u32 i = values.size(); i < results.size(); ++i) values.push_back(take(results[i], routine_.results.all, node));
  build.add_list(Op::ret, {}, values);
}

ir::Signature BodyLifter::signature_for(Type result, Values arguments) {
  Prototype prototype;
  for (const Value argument : arguments) prototype.params.push_back({build.type(argument)});
  if (!result.is_void()) prototype.results.push_back({result});
  return prototype.signature(build.function().arena());
}

Value BodyLifter::named_call(std::string_view name, Type result, Values arguments) {
  Vec<Value> operands(build.function().arena());
  operands.append(arguments);
  operands.push_back(build.global_address(pointer_type, globals_.declare(name)));
  return add_call(Op::call, {signature_for(result, arguments)}, operands);
}

// Under Linux it stays an instruction, which compiles again. Firmware has a call by name, with the number first.
void BodyLifter::make_system_call(const Node& node) {
  Arena& arena = build.function().arena();
  const RegSet registers = routine_.site(flow.id_of(node)).arguments.all;
  Vec<Value> operands(arena);
  if (routines_.image.is_microcontroller) {
    operands.push_back(build.constant(types::i32, call_number_));
    for (const Reg reg : core_arguments) operands.push_back(take({types::i32, reg}, registers, node));
    return write(arm::r0, named_call("arm.svc", types::i32, operands));
  }
  std::string constraints = "={r0}";
  for (const Reg reg : registers) {
    append(constraints, ",{r", u32{reg}, '}');
    operands.push_back(read(reg));
  }
  const ir::InlineAsm assembly{arena.copy(std::string_view(concat("svc #", call_number_))),
                               arena.copy(std::string_view(constraints + ",~{memory}")), true};
  write(arm::r0, add_call(Op::inline_asm, {signature_for(types::i32, operands), arena.make(assembly)}, operands));
}

}  // namespace lathe::lift::raise
