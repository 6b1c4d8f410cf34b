#include "lift/raise/stack_slots.h"

#include <algorithm>

namespace lathe::lift::raise {
namespace {

using ir::Op;
using ir::Value;
namespace types = ir::types;

constexpr u32 stack_alignment = 8;

}  // namespace

// Only as far as some callee is certain to take arguments from there.
i32 StackSlots::end_of_outgoing() const {
  i64 end = frame_.bottom;
  for (const NodeId id : routine_.flow.order) {
    const std::optional<i32> sp = frame_.exits[id.index].sp;
    if (routine_.flow[id].kind != Node::call || !sp) continue;
    const Site& site = routine_.site(id);
    const u32 words = site.is_complete ? site.stack_words : site.known ? routines_[site.known].frame.incoming_words : 0;
    if (words > 0) end = std::max(end, *sp + 4 * i64{words});
  }
  return frame_.is_dynamic || end > std::min(frame_.saves, frame_.lowest_shared.value_or(0)) ? frame_.bottom : end;
}

StackSlots::Area StackSlots::add_slot(i32 start, i64 end) {
  return {start, build_.stack_slot({static_cast<u64>(std::max<i64>(end - start, 0)), stack_alignment})};
}

void StackSlots::allocate() {
  // `longjmp` finds the frame as it was last written, and the registers as they were at `setjmp`.
  stays_in_memory_ = std::ranges::any_of(routine_.sites, &Site::returns_twice);
  const i64 top = 4 * i64{routine_.stack_words};
  const bool is_joined = frame_.shares_arguments && !routine_.is_variadic;
  const i64 end = routine_.is_variadic ? frame_.arguments : is_joined ? top : 0;
  if (frame_.is_dynamic) {
    // What the function allocates later lies right below, as it did in the original.
    const Value size = build_.constant(types::i32, align_to(std::max<i64>(end - frame_.bottom, 1), stack_alignment));
    variables_ = {frame_.bottom, build_.add({Op::dynamic_alloca, pointer_type, size, {}, floor_log2(stack_alignment)})};
  } else {
    variables_ = add_slot(frame_.bottom, end);
  }
  outgoing_ = add_slot(frame_.bottom, end_of_outgoing());
  if (!is_joined && !routine_.is_variadic) incoming_ = add_slot(0, top);
  if (!routine_.is_variadic) return;
  const Value list = build_.stack_slot({4, 4, pointer_type});
  build_.add({Op::va_start, {}, list});
  incoming_ = {frame_.arguments, build_.load(pointer_type, list, ir::Access::aligned(4))};
}

Value StackSlots::address(i32 offset, i32 reach) {
  const Area& area = routine_.is_variadic && frame_.is_argument(reach) ? incoming_ : variables_;
  const Value value = build_.cast(Op::bitcast, types::i32, pointer(area, offset));
  offsets_[value.index] = offset;
  return value;
}

std::optional<i32> StackSlots::offset_of(Value address) const {
  u32 offset = 0;
  for (ir::Inst inst; !offsets_.contains(address.index); address = inst[0]) {
    inst = build_[address];
    if ((inst.op() != Op::add && inst.op() != Op::sub) || build_[inst[1]].op() != Op::constant) return std::nullopt;
    offset += inst.op() == Op::add ? build_[inst[1]].bits() : -build_[inst[1]].bits();
  }
  return static_cast<i32>(offsets_.at(address.index) + offset);
}

Value StackSlots::pointer(i32 offset) {
  const u64 outgoing_size = build_.function().tables().slots[ir::SlotId(build_[outgoing_.base].payload())].size;
  const bool is_outgoing = static_cast<u64>(i64{offset} - outgoing_.start) < outgoing_size;
  return pointer(incoming_.base && offset >= incoming_.start ? incoming_
                 : is_outgoing                               ? outgoing_
                                                             : variables_,
                 offset);
}

ir::Access StackSlots::access(i32 offset, bool may_be_volatile) const {
  ir::Access access = ir::Access::aligned(4).at_offset(static_cast<u32>(offset));
  access.is_volatile = stays_in_memory_ && may_be_volatile;
  return access;
}

Value StackSlots::load(ir::Type type, i32 offset, bool is_restore) {
  const Value value = build_.load(type, pointer(offset), access(offset, !is_restore));
  if (build_.current_block() == build_.function().entry()) origins_[value.index] = offset;
  return value;
}

void StackSlots::store(Value value, i32 offset) {
  // A variadic function has its registers spilled for it.
  const auto origin = origins_.find(value.index);
  if (origin != origins_.end() && origin->second == offset && spilled_.insert(offset).second) return;
  if (build_[value].op() != Op::undef) build_.store(value, pointer(offset), access(offset, true));
}

// With a dynamic alloca at the entry, llc's sp is the function's own.
Value StackSlots::move_sp(Value old, Value wanted, bool is_direct) {
  const std::optional<i32> from = offset_of(old);
  const std::optional<i32> to = offset_of(wanted);
  if (!frame_.is_dynamic || (from && to)) return wanted;
  const ir::Inst change = build_[wanted];
  if (is_direct && change.op() == Op::sub && change[0] == old && from.value_or(frame_.bottom) == frame_.bottom) {
    const Value space = build_.add({Op::dynamic_alloca, pointer_type, change[1], {}, floor_log2(stack_alignment)});
    return build_.cast(Op::bitcast, types::i32, space);
  }
  build_.add({Op::stack_restore, {}, to ? variables_.base : build_.cast(Op::bitcast, pointer_type, wanted)});
  return wanted;
}

}  // namespace lathe::lift::raise
