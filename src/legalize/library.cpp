#include "legalize/library.h"

#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

Term call_routine(Builder& build, const Routine& routine, Span<const Value> arguments) {
  Arena& arena = build.function().arena();
  Vec<Param> params(arena);
  Vec<Value> operands(arena);
  for (const Value argument : arguments) {
    const Type type = build.type(argument);
    if (type.address_space() != 0) unsupported(routine.name, " in address space ", type.address_space());
    const u16 extension = routine.is_unsigned ? Param::zero_extend : Param::sign_extend;
    params.push_back({type, type == types::i32 ? extension : u16{0}});
    operands.push_back(argument);
  }
  operands.push_back(build.external_address(routine.name));

  Call call{.signature = {.params = params}, .attributes = routine.attributes};
  if (!routine.result.is_void()) call.signature.results = {arena.make(Param{routine.result}), 1};
  if (routine.may_tail_call && build.is_optimizing()) call.tail = TailCall::allowed;
  return {build, build.call(Op::call, call, operands)};
}

std::string_view library_callee(const Function& function, const Inst& call) {
  const Inst& callee = function[function.operands(call).back()];
  if (callee.op() != Op::global_address || callee.offset() != 0) return {};
  const Global& global = function.module()[callee.global()];
  const Call& details = function.call(call);
  const bool is_opaque = (details.attributes | function.attributes().flags) & attribute::no_builtin;
  return global.is_defined || is_opaque || details.tail == TailCall::required ? std::string_view() : global.name;
}

u32 integer_mode(Type type) {
  assert(type == types::i32 || type == types::i64 || type == types::i128);
  return floor_log2(type.bits() / 32);
}

u32 float_mode(Type type) {
  if (type.kind() < TypeKind::f32 || type.kind() > TypeKind::double_double) unsupported("arithmetic on ", type);
  return static_cast<u32>(type.kind()) - static_cast<u32>(TypeKind::f32);
}

Temporary::Temporary(Builder& build, Type type) : build_(build), type_(type) {
  const TypeTable& types = build.function().module().types;
  access_ = Access::aligned(types.alignment(type));
  address_ = build.stack_slot({types.size(type), access_.alignment()});
}

Temporary::Temporary(Term initial) : Temporary(initial.builder(), initial.type()) { store(initial); }

}  // namespace lathe::legalize
