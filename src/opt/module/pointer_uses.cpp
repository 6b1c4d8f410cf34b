#include "opt/module/pointer_uses.h"

#include <utility>

namespace lathe::opt {

using namespace ir;

namespace {

constexpr u8 accessed = use::read | use::written;

// Whether its value depends on more than its operands and memory, or running it matters.
bool is_opaque(const Function& function, const Inst& inst) {
  switch (inst.op()) {
    case Op::frame_address:
    case Op::return_address:
    case Op::return_address_slot: return true;
    case Op::assume:
    case Op::lifetime_start:
    case Op::lifetime_end:
    case Op::dynamic_alloca:
    case Op::stack_save:
    case Op::stack_restore: return false;
    default:
      return inst.has(OpInfo::reads | OpInfo::writes | OpInfo::effect) ||
             (function.is_strict && inst.has(OpInfo::rounds));
  }
}

}  // namespace

PointerUses::PointerUses(const Function& function, Span<const BlockId> order)
    : function_(function),
      roots_(function.arena(), function.insts.size()),
      uses_(function.arena(), function.insts.size()),
      progress_(function.arena(), function.block_count()) {
  for (const BlockId block : order) {
    progress_[block] = Progress::visited;
    for (const Value value : function.body(block)) visit(value);
    visit(function.terminator(block));
    for (const Edge& edge : function.edges(block)) visit_edge(edge);
  }
}

Value PointerUses::root(Value value) const {
  const Op op = function_.op(value);
  const bool is_root =
      op == Op::argument || op == Op::stack_slot || op == Op::global_address || op == Op::dynamic_alloca;
  return is_root ? value : roots_[value];
}

bool PointerUses::is_in_frame(Value root) const {
  const Inst& inst = function_[root];
  if (inst.op() == Op::argument) return function_.signature.params[inst.payload()].has(Param::by_value);
  return inst.op() == Op::stack_slot || inst.op() == Op::dynamic_alloca;
}

bool PointerUses::frame_escapes() const {
  for (const Value value : uses_.ids())
    if (uses_[value] & use::escaped && is_in_frame(value)) return true;
  return false;
}

void PointerUses::note(Value value, u8 uses) {
  const Value known = root(value);
  (known ? uses_[known] : elsewhere_) |= uses | use::named;
}

void PointerUses::visit(Value value) {
  const Inst& inst = function_[value];
  const Span<const Value> operands = function_.operands(inst);
  const bool is_simple = info(inst.op()).payload != PayloadKind::access || inst.access().is_simple();
  switch (is_simple ? inst.op() : Op::fence) {
    case Op::call:
    case Op::invoke: return visit_call(inst);
    case Op::load: return note(inst[0], use::read);
    case Op::store: note(inst[0], use::escaped); return note(inst[1], use::written);
    case Op::icmp: note(inst[0], 0); return note(inst[1], 0);
    case Op::ptr_add:
      roots_[value] = root(inst[0]);
      note(inst[0], 0);
      return note(inst[1], use::escaped);
    case Op::memcpy:
    case Op::memmove:
    case Op::memset:
      note(operands[0], use::written);
      note(operands[1], inst.op() == Op::memset ? use::escaped : use::read);
      return note(operands[2], use::escaped);
    default:
      for (const Value operand : operands) note(operand, use::escaped);
      if (is_opaque(function_, inst)) elsewhere_ |= accessed;
  }
}

void PointerUses::visit_call(const Inst& call) {
  const Call& details = function_.call(call);
  const Span<const Value> operands = function_.operands(call);
  const u8 possible = (details.attributes & attribute::reads_no_memory ? 0 : use::read) |
                      (details.attributes & attribute::writes_no_memory ? 0 : use::written);
  if (!(details.attributes & attribute::argument_memory_only)) elsewhere_ |= possible;
  if (possible & use::written) hidden_ |= possible;

  for (u32 index = 0; index < details.signature.params.size(); ++index) {
    const Param& param = details.signature.params[index];
    const u8 ruled_out =
        (param.has(Param::read_only) ? use::written : 0) | (param.has(Param::write_only) ? use::read : 0);
    const u8 accesses = param.type.kind() == TypeKind::pointer ? possible & ~ruled_out : 0;
    const u8 capture = param.has(Param::no_capture) ? 0 : use::escaped;
    note(operands[index], param.has(Param::by_value) ? use::read : accesses | capture);
  }
  const Inst& callee = function_[operands.back()];
  note(operands.back(), callee.op() == Op::global_address && callee.offset() == 0 ? use::called : use::escaped);
}

// A phi takes its root from the first edge. If a back edge disagrees, it is too late to take that back.
void PointerUses::visit_edge(const Edge& edge) {
  const Progress progress = progress_[edge.target];
  if (progress == Progress::unseen) progress_[edge.target] = Progress::entered;
  const IdRange<Value> phis = function_.phis(edge.target);
  for (u32 index = 0; index < phis.size(); ++index) {
    const Value argument = function_.arguments(edge)[index];
    if (progress == Progress::unseen) roots_[phis[index]] = root(argument);
    const bool agrees = roots_[phis[index]] == root(argument);
    note(argument, agrees ? 0 : use::escaped);
    if (agrees) continue;
    note(phis[index], progress == Progress::visited ? use::escaped | use::confused : use::escaped);
    if (progress == Progress::entered) roots_[phis[index]] = {};
  }
}

}  // namespace lathe::opt
