#include "analysis/aliasing.h"

#include <algorithm>

namespace lathe::analysis {

using namespace ir;

namespace {

bool is_unordered(const Inst& access) { return access.access().ordering == Ordering::not_atomic; }

u64 block_size(const Function& function, const Inst& inst) {
  const Inst& size = function[function.operands(inst)[2]];
  return size.op() == Op::constant && size.signed_bits() >= 0 ? size.bits() : Location::unknown_size;
}

}  // namespace

bool may_stop(const Function& function, const Inst& inst) {
  constexpr u32 always_returns = attribute::no_unwind | attribute::will_return;
  if (inst.is_call()) return (function.call(inst).attributes & always_returns) != always_returns;
  if (info(inst.op()).payload == PayloadKind::access) return inst.access().is_volatile;
  return inst.has(OpInfo::writes) && inst.op() != Op::lifetime_start && inst.op() != Op::lifetime_end;
}

Aliasing::Aliasing(const Function& function, const FlowGraph& graph, const IncomingEdges& incoming)
    : function_(function), graph_(graph), incoming_(incoming), pointers_(function.arena(), function.insts.size()) {
  describe_leaves();
  constexpr u32 most_guesses = 2;
  for (u32 guess = 0; !trace_all(guess < most_guesses);) ++guess;
  if (has_locals_) find_escapes();
}

// Several leaves may name one slot or global. The first stands for them all.
void Aliasing::describe_leaves() {
  IdVec<SlotId, Value> first_of_slot(function_.arena(), function_.tables().slots.size());
  Vec<Value> globals(function_.arena());
  for (const Value value : function_.insts.ids()) {
    const Inst& inst = function_[value];
    Pointer& pointer = pointers_[value];
    pointer.base = pointer.object = value;
    if (inst.op() == Op::stack_slot) {
      Value& first = first_of_slot[SlotId(inst.payload())];
      pointer.base = pointer.object = first = first ? first : value;
      pointer.origin = Origin::local;
    } else if (inst.op() == Op::argument) {
      const bool is_own = function_.signature.params[inst.payload()].has(Param::no_alias | Param::by_value);
      pointer.origin = is_own ? Origin::local : Origin::parameter;
    } else if (inst.op() == Op::global_address && inst.type().is_pointer()) {
      globals.push_back(value);
    } else if (inst.is_call() && inst.type().is_pointer() &&
               function_.call(inst).signature.results[0].has(Param::no_alias)) {
      pointer.origin = Origin::local;
    }
    has_locals_ |= pointer.origin == Origin::local;
  }
  auto key = [&](Value value) { return u64{function_[value].payload()} << 32 | value.index; };
  std::sort(globals.begin(), globals.end(), [&](Value a, Value b) { return key(a) < key(b); });
  Value first;
  for (const Value value : globals) {
    const Inst& inst = function_[value];
    if (!first || function_[first].global() != inst.global()) first = value;
    const bool is_object = function_.module()[inst.global()].kind == GlobalKind::variable;
    const i64 offset = sign_extend(inst.bits() - function_[first].bits(), inst.type().bits());
    pointers_[value] = {first, first, offset, {}, is_object ? Origin::global : Origin::unknown};
  }
}

Value Aliasing::argument(Value phi, const IncomingEdges::Entry& entry) const {
  return function_.lists[function_.edge_pool[entry.edge].arguments + function_[phi].payload()];
}

// Guesses that a loop's phi stays in the object where it starts, and returns whether that held.
bool Aliasing::trace_all(bool trusts_back_edges) {
  for (const BlockId block : graph_.order()) {
    for (const Value phi : function_.phis(block)) {
      pointers_[phi].home = block;
      if (!function_.type(phi).is_pointer()) continue;
      const Value object = pointers_[argument(phi, incoming_[block][0])].object;
      bool agrees = !pointers_[phi].is_mixed && pointers_[object].origin != Origin::unknown;
      for (const IncomingEdges::Entry& entry : incoming_[block]) {
        const bool is_forward = graph_.position(entry.from) < graph_.position(block);
        agrees &= is_forward ? pointers_[argument(phi, entry)].object == object : trusts_back_edges;
      }
      pointers_[phi].object = agrees ? object : phi;
    }
    for (const Value value : function_.body(block)) trace(value, block);
    pointers_[function_.terminator(block)].home = block;
  }
  if (!trusts_back_edges || !graph_.has_cycle()) return true;
  bool held = true;
  for (const BlockId block : graph_.order()) {
    for (const Value phi : function_.phis(block)) {
      if (pointers_[phi].object == phi) continue;
      for (const IncomingEdges::Entry& entry : incoming_[block])
        pointers_[phi].is_mixed |= pointers_[argument(phi, entry)].object != pointers_[phi].object;
      held &= !pointers_[phi].is_mixed;
    }
  }
  return held;
}

void Aliasing::trace(Value value, BlockId block) {
  const Inst& inst = function_[value];
  Pointer& pointer = pointers_[value];
  pointer.home = block;
  if (inst.op() == Op::ptr_add && inst.type().is_pointer()) {
    const Pointer& from = pointers_[inst[0]];
    pointer.object = from.object;
    if (function_.op(inst[1]) != Op::constant) return;
    pointer.base = from.base;
    pointer.offset = sign_extend(from.offset + function_[inst[1]].bits(), inst.type().bits());
  } else if (inst.op() == Op::select && inst.type().is_pointer()) {
    pointer.object = pointers_[inst[1]].object == pointers_[inst[2]].object ? pointers_[inst[1]].object : value;
  }
}

void Aliasing::find_escapes() {
  for (const BlockId block : graph_.order()) {
    for (const Value value : function_.body(block)) note_uses(value);
    note_uses(function_.terminator(block));
    for (const Edge& edge : function_.edges(block)) {
      for (u32 i = 0; i < function_.phis(edge.target).size(); ++i) {
        const Value object = pointers_[function_.arguments(edge)[i]].object;
        pointers_[object].escapes |= pointers_[function_.phis(edge.target)[i]].object != object;
      }
    }
  }
}

void Aliasing::note_uses(Value user) {
  const Inst& inst = function_[user];
  const Span<const Value> operands = function_.operands(inst);
  for (u32 i = 0; i < operands.size(); ++i) {
    const Value name = pointers_[operands[i]].object;
    Pointer& object = pointers_[name];
    if (object.origin != Origin::local) continue;
    switch (inst.op()) {
      case Op::load: object.is_read = true; break;
      case Op::store: object.escapes |= i == 0; break;
      case Op::memcpy:
      case Op::memmove:
      case Op::memset: object.is_read |= i == 1; break;
      case Op::icmp: break;
      case Op::call:
      case Op::invoke: {
        const Span<const Param> params = function_.call(inst).signature.params;
        object.escapes |= i >= params.size() || !params[i].has(Param::no_capture | Param::by_value);
        object.is_read = true;
        break;
      }
      default: object.escapes |= pointers_[user].object != name;
    }
  }
}

bool Aliasing::may_share(Value a, Value b) const {
  if (a == b) return true;
  const Origin lower = std::min(pointers_[a].origin, pointers_[b].origin);
  const Origin higher = std::max(pointers_[a].origin, pointers_[b].origin);
  if (higher == Origin::local) return lower == Origin::unknown && !is_private(a) && !is_private(b);
  return lower != Origin::global;
}

Location Aliasing::target(const Inst& inst) const {
  if (inst.has_list()) return locate(function_.operands(inst)[0], block_size(function_, inst));
  const bool is_store = inst.op() == Op::store;
  const Type type = is_store ? function_.type(inst[0]) : inst.type();
  Location location =
      locate(inst[is_store], type.is_aggregate() ? function_.module().types.size(type) : type.store_size());
  location.alias_class = inst.access().alias_class();
  return location;
}

Location Aliasing::source(const Inst& copy) const {
  return locate(function_.operands(copy)[1], block_size(function_, copy));
}

bool Aliasing::call_may_touch(const Inst& inst, const Location& location, bool writes) const {
  const Call& call = function_.call(inst);
  const bool spares_memory = call.attributes & (writes ? attribute::writes_no_memory : attribute::reads_no_memory);
  if (!spares_memory && !(call.attributes & attribute::argument_memory_only) && !is_private(location.object))
    return true;
  for (u32 i = 0; i < call.signature.params.size(); ++i) {
    const Param& param = call.signature.params[i];
    if (param.type.kind() != TypeKind::pointer) continue;
    // The caller makes the copy of an argument that is passed by value.
    const bool is_spared =
        param.has(Param::by_value) ? writes : spares_memory || param.has(writes ? Param::read_only : Param::write_only);
    if (!is_spared && may_share(pointers_[function_.operands(inst)[i]].object, location.object)) return true;
  }
  return false;
}

bool Aliasing::may_write(const Inst& inst, const Location& location) const {
  const Inst& object = function_[location.object];
  if (object.op() == Op::global_address && function_.module()[object.global()].is_constant) return false;
  switch (inst.op()) {
    case Op::load: return !is_unordered(inst) && !is_private(location.object);
    case Op::store:
    case Op::memcpy:
    case Op::memmove:
    case Op::memset:
      return may_overlap(target(inst), location) || (!is_unordered(inst) && !is_private(location.object));
    case Op::lifetime_start:
    case Op::lifetime_end: return marks(inst, location.object);
    case Op::call:
    case Op::invoke: return call_may_touch(inst, location, true);
    case Op::landing_pad: return false;
    default: return inst.has(OpInfo::writes) && !is_private(location.object);
  }
}

bool Aliasing::may_read(const Inst& inst, const Location& location) const {
  switch (inst.op()) {
    case Op::load: return may_overlap(target(inst), location) || (!is_unordered(inst) && !is_private(location.object));
    case Op::store: return !is_unordered(inst) && !is_private(location.object);
    case Op::memcpy:
    case Op::memmove: return may_overlap(source(inst), location);
    case Op::memset:
    case Op::lifetime_start:
    case Op::lifetime_end:
    case Op::landing_pad: return false;
    case Op::call:
    case Op::invoke: return call_may_touch(inst, location, false);
    default: return inst.has(OpInfo::reads | OpInfo::writes) && !is_private(location.object);
  }
}

bool Aliasing::is_readable(const Location& location) const {
  const Inst& base = function_[location.base];
  Location whole{location.base, location.object, 0, 0};
  if (base.op() == Op::stack_slot) {
    whole.size = function_.tables().slots[SlotId(base.payload())].size;
  } else if (base.op() == Op::argument) {
    const Param& param = function_.signature.params[base.payload()];
    whole.size = std::max<u64>(param.size, param.dereferenceable);
  } else if (base.op() == Op::global_address) {
    const Global& global = function_.module()[base.global()];
    if (global.kind != GlobalKind::variable || global.linkage == Linkage::extern_weak) return false;
    whole.offset = -base.offset();
    whole.size = global.size;
  }
  return whole.covers(location);
}

}  // namespace lathe::analysis
