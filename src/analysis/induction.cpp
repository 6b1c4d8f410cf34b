// A counted exit's step is a power of two, so that its count takes no division.

#include "analysis/induction.h"

#include <algorithm>

namespace lathe::analysis {

using namespace ir;

namespace {

bool is_sum(const Inst& inst) { return inst.op() == Op::add || inst.op() == Op::ptr_add; }

// How many of a number's lowest bits are sure to be zeros.
u32 low_zeros(const Function& function, Value value, u32 depth = 3) {
  const Inst& inst = function[value];
  if (inst.op() == Op::constant) return std::countr_zero(inst.bits());
  if (depth == 0) return 0;
  auto of = [&](u32 index) { return low_zeros(function, inst[index], depth - 1); };
  switch (inst.op()) {
    case Op::zext:
    case Op::sext:
    case Op::trunc: return of(0);
    case Op::bit_and:
    case Op::mul: return std::max(of(0), of(1));
    case Op::add:
    case Op::sub: return std::min(of(0), of(1));
    case Op::shl: return function.op(inst[1]) == Op::constant ? function[inst[1]].bits() % inst.type().bits() : 0;
    default: return 0;
  }
}

// Whether the flags of the step keep the counter from wrapping in the order that `predicate` compares by.
bool cannot_wrap(const Inst& next, Predicate predicate, bool is_downward) {
  const bool as_signed = next.op() == Op::add && (next.flags() & flag::no_signed_wrap);
  const bool as_unsigned =
      (next.flags() & flag::in_bounds) || (!is_downward && (next.flags() & flag::no_unsigned_wrap));
  return is_equality(predicate) ? as_signed || as_unsigned : is_signed(predicate) ? as_signed : as_unsigned;
}

}  // namespace

std::optional<SimpleLoop> SimpleLoop::find(const Function& function, const FlowGraph& graph, const Loops& loops,
                                           LoopId id, IdVec<Value, LoopId>& owners) {
  SimpleLoop loop(function, graph, loops, id, owners);
  if (loops[id].height != 1 || graph.predecessors(loop.header).size() != 2) return {};
  for (const BlockId from : graph.predecessors(loop.header)) {
    const Op branch = function.op(function.terminator(from));
    if (branch != Op::br && branch != Op::cond_br) return {};
    (loops.contains(id, from) ? loop.latch : loop.entry) = from;
  }
  for (const BlockId block : loop.blocks()) {
    const Block& bounds = function.blocks[block];
    for (Value value(bounds.first); value.index < function.insts.size(); ++value.index) {
      const bool is_result = function.op(value) == Op::result;
      if (value.index > bounds.terminator.index && !is_result) break;
      if (is_result || !function[value].has(OpInfo::leaf)) owners[value] = id;
    }
  }
  return loop;
}

bool SimpleLoop::is_invariant(Value value) const {
  if (!defines(value)) return true;
  const Inst& inst = function_[value];
  const bool is_offset = inst.op() == Op::ptr_add && function_.op(inst[1]) == Op::constant;
  return (is_offset || inst.op() == Op::trunc) && !defines(inst[0]);
}

Value SimpleLoop::argument(BlockId from, Value phi) const {
  const Span<const Edge> edges = function_.edges(from);
  return function_.arguments(edges[edges[0].target != header])[function_[phi].payload()];
}

std::optional<Induction> SimpleLoop::induction(Value phi) const {
  if (phi.index - function_.blocks[header].first >= function_.blocks[header].phi_count) return {};
  if (function_.op(phi) != Op::phi || function_.type(phi).is_vector()) return {};
  const Value next = argument(latch, phi);
  const Inst& sum = function_[next];
  if (!is_sum(sum) || sum[0] != phi || defines(sum[1])) return {};
  return Induction{phi, argument(entry, phi), next, sum[1]};
}

std::optional<CountedExit> SimpleLoop::counted_exit() const {
  BlockId last = latch;
  const Span<const BlockId> before = graph_.predecessors(latch);
  if (function_.op(function_.terminator(latch)) == Op::br && before.size() == 1) last = before[0];
  if (const std::optional<CountedExit> exit = exit_from(last)) return exit;
  return last == header ? std::nullopt : exit_from(header);
}

std::optional<Induction> SimpleLoop::counter_of(Value tested) const {
  if (!is_sum(function_[tested])) return induction(tested);
  const std::optional<Induction> counter = induction(function_[tested][0]);
  return counter && counter->next == tested ? counter : std::nullopt;
}

std::optional<CountedExit> SimpleLoop::exit_from(BlockId block) const {
  const Inst& branch = function_[function_.terminator(block)];
  if (branch.op() != Op::cond_br || function_.op(branch[0]) != Op::icmp) return {};
  const u32 staying_edge = loops_.contains(id_, function_.edges(block)[1].target);
  if (loops_.contains(id_, function_.edges(block)[1 - staying_edge].target)) return {};

  const Inst& test = function_[branch[0]];
  const u32 side = is_invariant(test[0]);
  const std::optional<Induction> counter = counter_of(test[side]);
  if (!counter || !is_invariant(test[1 - side]) || function_.op(counter->step) != Op::constant) return {};
  Predicate predicate = side == 0 ? test.predicate() : swapped(test.predicate());
  if (staying_edge == 1) predicate = inverse(predicate);

  const i64 step = function_[counter->step].signed_bits();
  const u64 size = step < 0 ? -static_cast<u64>(step) : step;
  if (!std::has_single_bit(size)) return {};
  const CountedExit exit{
      .block = block,
      .staying_edge = staying_edge,
      .counter = *counter,
      .tests_next = test[side] == counter->next,
      .predicate = predicate,
      .bound = test[1 - side],
      .is_downward = step < 0,
      .step_log2 = floor_log2(size),
      .cannot_wrap = cannot_wrap(function_[counter->next], predicate, step < 0),
  };
  return is_sure_to_fail(exit) ? std::optional(exit) : std::nullopt;
}

// A step larger than 1 might jump over the bound, or wrap before it gets there.
bool SimpleLoop::is_sure_to_fail(const CountedExit& exit) const {
  using enum Predicate;
  if (exit.predicate != ne) {
    const bool approaches = exit.is_downward ? exit.predicate == sgt || exit.predicate == ugt
                                             : exit.predicate == slt || exit.predicate == ult;
    return approaches && (exit.step_log2 == 0 || exit.cannot_wrap);
  }
  // With a second exit, a counter that misses its bound need never get as far as wrapping.
  return std::min(low_zeros(function_, exit.counter.start), low_zeros(function_, exit.bound)) >= exit.step_log2 ||
         (exit.cannot_wrap && has_one_exit());
}

bool SimpleLoop::has_one_exit() const {
  u32 exits = 0;
  for (const BlockId block : blocks())
    for (const BlockId successor : graph_.successors(block)) exits += !loops_.contains(id_, successor);
  return exits == 1;
}

}  // namespace lathe::analysis
