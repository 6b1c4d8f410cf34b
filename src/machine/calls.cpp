#include "machine/calls.h"

#include "machine/addresses.h"
#include "machine/target.h"

namespace lathe::machine {

using ir::Op;
using ir::Param;

std::optional<Operand> direct_callee(const Selector& s, Value callee) {
  const ir::Inst& inst = s[callee];
  const bool is_function = inst.op() == Op::global_address && inst.offset() == 0 &&
                           s.source.module()[inst.global()].kind != ir::GlobalKind::variable;
  if (!is_function && inst.op() != Op::external_address) return {};
  return symbol_of(inst);
}

Value call_before(const Selector& s, Value ret) {
  for (Value value(ret.index - 1); s.is_in_block(value); --value.index) {
    if (s.op(value) == Op::call) return value;
    if (s.op(value) != Op::lifetime_end && s.source.has_effect(s[value])) break;
  }
  return {};
}

bool is_in_tail_position(const Selector& s, Value call, Value ret) {
  const ir::Call& details = s.source.call(s[call]);
  if (details.tail == ir::TailCall::no || details.attributes & ir::attribute::returns_twice) return false;
  if (s.source.attributes().has(ir::attribute::no_tail_calls)) return false;

  const Span<const Value> values = s.source.operands(ret);
  const Span<const Param> results = details.signature.results;
  if (!values.empty() && values.size() != results.size()) return false;
  for (u32 i = 0; i < values.size(); ++i) {
    const u32 extension = s.source.signature.results[i].attributes & (Param::zero_extend | Param::sign_extend);
    if (values[i] != result_of(s, call, i) || (extension && !results[i].has(extension))) return false;
  }
  return true;
}

bool has_required_tail_call(const ir::Function& function) {
  for (const ir::Call& call : function.tables().calls)
    if (call.tail == ir::TailCall::required) return true;
  return false;
}

VReg call_with_words(Selector& s, Opcode opcode, Operand callee, Reg first, RegSet clobbers,
                     std::initializer_list<VReg> arguments) {
  const VReg result = s.new_vreg(s.source.size_type());
  Vec<Operand> operands(s.function.arena());
  operands.push_back(callee);
  for (Reg reg = first; const VReg argument : arguments) operands.push_back(Operand::use(argument, reg++));
  operands.append({Operand::define(result, first), s.function.make_clobbers(clobbers)});
  s.emit_list(opcode, operands);
  s.function.frame.has_calls = true;
  return result;
}

void define_exception(Selector& s, Value pad) {
  Operand defined[2];
  const u32 count = s.type(pad) == ir::types::results ? 2 : !s.type(pad).is_void();
  RegSet::Iterator reg = s.function.target.registers.exception_registers.begin();
  for (u32 i = 0; i < count; ++i, ++reg) defined[i] = s.define(result_of(s, pad, i), *reg);
  s.emit_list(generic::entry, {defined, count});
}

void note_stack_operation(Frame& frame, const ir::Inst& inst) {
  constexpr u32 max_depth = 1 << 16;
  switch (inst.op()) {
    case Op::dynamic_alloca:
      if (inst.payload() > 30) unsupported("an alloca aligned to more than 1 GiB");
      [[fallthrough]];
    case Op::stack_restore: frame.has_dynamic_allocas = true; break;
    case Op::frame_address:
    case Op::return_address:
      if (inst.payload() > max_depth) unsupported("the address of a frame more than ", max_depth, " calls up");
      break;
    // It destroys every register, so all that lives across it is in the frame when a longjmp comes back.
    case Op::builtin_setjmp: frame.needs_frame_pointer = frame.calls_returns_twice = true; break;
    default: break;
  }
}

}  // namespace lathe::machine
