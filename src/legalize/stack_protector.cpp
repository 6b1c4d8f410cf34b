// Puts a guard word between a function's arrays and its return address, and checks it on the way out.
//
// Which functions get one follows LLVM's language reference. `ssp` asks for character arrays of at least the buffer
// size, and allocas of variable size; `sspstrong` for any array, and any local whose address is taken; `sspreq` for a
// guard whatever the function holds. Frame layout reads each slot's `protection`, and puts the arrays next to the
// guard.
#include "legalize/stack_protector.h"

#include "ir/rewriter.h"

namespace lathe::legalize {
namespace {

using namespace ir;
using Protection = StackSlot::Protection;

class ArrayFinder {
 public:
  explicit ArrayFinder(const Function& function)
      : types_(function.module().types),
        buffer_size_(function.attributes().protector_buffer_size),
        any_array_(function.attributes().stack_protector != StackProtector::basic),
        pending_(function.arena()) {}

  Protection protection_for(const StackSlot& slot) {
    if (slot.is_array_allocation) return for_array(slot.size);
    Protection found = Protection::none;
    pending_.assign(1, slot.type);
    for (u32 visits = 0; !pending_.empty() && found != Protection::large_array; ++visits) {
      if (visits == max_visits) return Protection::large_array;
      const Type type = pending_.pop_back();
      if (!type.is_aggregate()) continue;
      const Aggregate& aggregate = types_[type];
      if (!aggregate.is_array) {
        pending_.append(aggregate.members);
      } else if (any_array_ || aggregate.member(0) == types::i8) {
        found = std::max(found, for_array(aggregate.size));
      }
    }
    return found;
  }

 private:
  // Structs that share members can unfold to any size. One this intricate is taken to hold an array.
  static constexpr u32 max_visits = 4096;

  Protection for_array(u64 size) const {
    return size >= buffer_size_ ? Protection::large_array : any_array_ ? Protection::small_array : Protection::none;
  }

  const TypeTable& types_;
  u32 buffer_size_;
  bool any_array_;
  Vec<Type> pending_;
};

// Whether a value is the address of a slot, or a constant distance from it.
bool points_to_slot(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op() == Op::ptr_add && function.op(inst[1]) == Op::constant) value = inst[0];
  return function.op(value) == Op::stack_slot;
}

// Whether an instruction does more with a local's address than load or store through it.
bool takes_address(const Function& function, Value value) {
  const Inst& inst = function[value];
  if (inst.op() == Op::load || points_to_slot(function, value)) return false;
  if (inst.op() == Op::store) return points_to_slot(function, inst[0]);
  return std::ranges::any_of(function.operands(inst), [&](Value operand) { return points_to_slot(function, operand); });
}

bool has_risky_code(const Function& function) {
  const bool is_strong = function.attributes().stack_protector == StackProtector::strong;
  for (const Value value : function.insts.ids())
    if (function.op(value) == Op::dynamic_alloca || (is_strong && takes_address(function, value))) return true;
  if (is_strong)
    for (const BlockId block : function.order)
      for (const Edge& edge : function.edges(block))
        for (const Value argument : function.arguments(edge))
          if (points_to_slot(function, argument)) return true;
  return false;
}

class GuardInserter : public Rewriter<GuardInserter> {
 public:
  using Rewriter::Rewriter;

  void rewrite_block(BlockId block) {
    if (block == old.entry()) set_guard();
    exit_ = exit_point(block);
    Rewriter::rewrite_block(block);
  }
  Value rewrite(Value value) {
    if (value == exit_) check_guard();
    return copy(value);
  }
  void rewrite_terminator(BlockId block, Value terminator) {
    if (terminator == exit_) check_guard();
    copy_terminator(block, terminator);
  }

 private:
  // Where a block leaves the frame: its `ret`, or a call before it that must be a tail call.
  Value exit_point(BlockId block) const {
    if (old.op(old.terminator(block)) != Op::ret) return {};
    for (const Value value : old.body(block))
      if (old.op(value) == Op::call && old.call(old[value]).tail == TailCall::required) return value;
    return old.terminator(block);
  }

  Access guard_access() const {
    Access access = Access::aligned(old.size_type().store_size());
    access.is_volatile = true;
    return access;
  }
  Value secret() { return build.add({Op::stack_guard, old.pointer_type()}); }

  void set_guard() {
    const u64 size = old.size_type().store_size();
    guard_ = build.stack_slot({.size = size, .alignment = size, .protection = Protection::guard});
    build.store(secret(), guard_, guard_access());
  }

  void check_guard() {
    constexpr u32 intact_weight = 1 << 20;
    const BlockId intact = build.new_block();
    const BlockId smashed = build.new_block();
    const Value expected = secret();
    const Value is_intact =
        build.compare(Predicate::eq, expected, build.load(old.pointer_type(), guard_, guard_access()));
    build.cond_br(is_intact, build.edge(intact, {}, intact_weight), build.edge(smashed, {}, 1));

    build.start_block(smashed);
    const Value report = build.external_address("__stack_chk_fail");
    build.call(Op::call, {.attributes = attribute::no_return | attribute::no_unwind | attribute::cold}, {&report, 1});
    build.add({Op::unreachable, types::none});
    build.start_block(intact);
  }

  Value guard_;
  Value exit_;
};

}  // namespace

void protect_stack(Function& function, Builder::Mode mode) {
  const FunctionAttributes& attributes = function.attributes();
  if (attributes.stack_protector == StackProtector::none || attributes.has(attribute::naked)) return;

  bool has_arrays = false;
  ArrayFinder finder(function);
  for (StackSlot& slot : function.tables().slots) {
    slot.protection = finder.protection_for(slot);
    has_arrays |= slot.protection != Protection::none;
  }
  if (has_arrays || attributes.stack_protector == StackProtector::required || has_risky_code(function))
    GuardInserter(function, mode).run(function);
}

}  // namespace lathe::legalize
