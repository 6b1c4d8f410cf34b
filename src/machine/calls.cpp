#include "machine/calls.h"

#include <algorithm>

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

void define_exception(Selector& s, Value pad, Reg first) {
  Operand defined[2];
  const u32 count = s.type(pad) == ir::types::results ? 2 : !s.type(pad).is_void();
  for (u32 i = 0; i < count; ++i) defined[i] = s.define(result_of(s, pad, i), first + i);
  s.emit_list(generic::entry, {defined, count});
}

ir::TlsModel tls_model(const Selector& s, ir::GlobalId variable, bool binds_locally) {
  using enum ir::TlsModel;
  const ir::Module& module = s.source.module();
  const bool is_shared = s.function.options.relocation_model == emit::RelocationModel::pic && !module.is_pie;
  const ir::TlsModel safe =
      is_shared ? (binds_locally ? local_dynamic : general_dynamic) : (binds_locally ? local_exec : initial_exec);
  return std::max(safe, module[variable].tls);
}

}  // namespace lathe::machine
