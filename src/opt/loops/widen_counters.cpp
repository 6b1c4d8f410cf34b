// Makes a loop's narrow counter as wide as a pointer, where it is extended to index memory.
//
// The counter must not overflow, as C's `int` may not. Extending a sum or product that makes the same promise is then
// the sum or product of the extensions, so the address becomes affine in the wide counter, for strength reduction.

#include "ir/rewriter.h"
#include "opt/loops/loop_edges.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

struct Role {
  Value counter;  // The phi that the value follows, by arithmetic that does not overflow.
  u8 depth = 0;
  bool is_next = false;
  bool is_non_negative = false;
  bool is_wanted = false;  // Of a counter: some extension follows it.
};

bool cannot_overflow(const Inst& inst) {
  const Op op = inst.op();
  return (op == Op::add || op == Op::sub || op == Op::mul || op == Op::shl) && (inst.flags() & flag::no_signed_wrap);
}

class CounterFinder {
 public:
  CounterFinder(const Function& function, const FlowGraph& graph)
      : roles(function.arena(), function.insts.size()), function_(function) {
    const IncomingEdges incoming(function, graph);
    const LoopEdges edges(function, graph, incoming);
    for (const analysis::LoopId loop : edges.loops.ids()) {
      const LoopEdges::Entry* preheader = edges.preheader(loop);
      if (!preheader) continue;
      for (const Value phi : function.phis(edges.loops[loop].header))
        note_counter(phi, edges.argument(phi, *preheader), edges.next_value(loop, phi));
    }
    for (const BlockId block : graph.order())
      for (const Value value : function.body(block)) follow(value);
  }

  bool extends_counter(const Inst& inst) const {
    if ((inst.op() != Op::sext && inst.op() != Op::zext) || inst.type() != function_.size_type()) return false;
    const Role& role = roles[inst[0]];
    return role.counter && (inst.op() == Op::sext || role.is_non_negative || (inst.flags() & flag::non_negative));
  }

  IdVec<Value, Role> roles;
  bool wants_any = false;

 private:
  void note_counter(Value phi, Value start, Value next) {
    if (!next || !cannot_overflow(function_[next]) || function_.type(phi).bits() >= function_.size_type().bits())
      return;
    auto is_non_negative = [&](Value value) {
      return function_.op(value) == Op::constant && function_[value].signed_bits() >= 0;
    };
    const bool rises = is_non_negative(start) && is_non_negative(function_[next][1]);
    roles[phi] = {phi, 0, false, rises};
    roles[next] = {phi, 1, true, rises};
  }

  void follow(Value value) {
    constexpr u32 deepest = 4;
    const Inst& inst = function_[value];
    if (extends_counter(inst)) wants_any = roles[roles[inst[0]].counter].is_wanted = true;
    if (roles[value].counter || !cannot_overflow(inst)) return;
    if (inst.op() == Op::shl && function_.op(inst[1]) != Op::constant) return;
    const u8 depth = std::max(roles[inst[0]].depth, roles[inst[1]].depth) + 1;
    // Of two counters, the later is that of the inner loop.
    const Value a = roles[inst[0]].counter;
    const Value b = roles[inst[1]].counter;
    if ((a || b) && depth <= deepest) roles[value] = {a && b ? std::max(a, b) : a ? a : b, depth};
  }

  const Function& function_;
};

class Widener : public Rewriter<Widener> {
 public:
  Widener(const Function& function, const CounterFinder& found)
      : Rewriter(function, Builder::Mode::verbatim), found_(found), wide_(function.arena(), function.insts.size()) {}

  void rewrite_block(BlockId block) {
    for (const Value phi : old.phis(block))
      (is_widened(phi) ? wide_ : new_value)[phi] = build.phi(is_widened(phi) ? old.size_type() : old.type(phi));
    for (const Value phi : old.phis(block))
      if (wide_[phi]) new_value[phi] = build.cast(Op::trunc, old.type(phi), wide_[phi]);
    for (const Value value : old.body(block)) {
      build.location = old.locations[value];
      new_value[value] = rewrite(value);
    }
    build.location = old.locations[old.terminator(block)];
    extend_starts(block);
    copy_terminator(block, old.terminator(block));
  }

  void rewrite_argument(Value phi, Value argument, Vec<Value>& out) {
    out.push_back(!is_widened(phi) ? get(argument) : wide_[argument] ? wide_[argument] : starts_[old[phi].payload()]);
  }

 private:
  bool is_widened(Value value) const {
    const Value counter = found_.roles[value].counter;
    return counter && found_.roles[counter].is_wanted;
  }

  Value rewrite(Value value) {
    if (found_.extends_counter(old[value])) return widen(old[value][0]);
    if (!found_.roles[value].is_next || !is_widened(value)) return copy(value);
    wide_[value] = widen(value);
    return build.cast(Op::trunc, old.type(value), wide_[value]);
  }

  Value widen(Value value) {
    if (wide_[value]) return wide_[value];
    if (!is_widened(value)) return build.cast(Op::sext, old.size_type(), get(value));
    const Inst& inst = old[value];
    const Value left = widen(inst[0]);
    return build.binary(inst.op(), left, widen(inst[1]), flag::no_signed_wrap);
  }

  void extend_starts(BlockId block) {
    if (old.op(old.terminator(block)) != Op::br) return;
    const Edge& edge = old.edges(block)[0];
    starts_.clear();
    for (const Value phi : old.phis(edge.target))
      starts_.push_back(is_widened(phi) ? widen(old.arguments(edge)[old[phi].payload()]) : Value());
  }

  const CounterFinder& found_;
  IdVec<Value, Value> wide_;  // For counters and their next values.
  Vec<Value> starts_{old.arena()};
};

}  // namespace

bool widen_counters(Function& function) {
  if (function.size_type().bits() <= 32 || !may_have_loops(function)) return false;
  const CounterFinder found(function, FlowGraph(function));
  if (found.wants_any) Widener(function, found).run(function);
  return found.wants_any;
}

}  // namespace lathe::opt
