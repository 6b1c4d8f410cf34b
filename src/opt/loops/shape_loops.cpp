// Fits innermost loops to a machine that counts their iterations itself, or that steps a pointer as it goes through it.
//
// A loop whose count is known on entry gets a loop_start before it, and a loop_again in place of its test. A counter
// that is then needed only for addresses gives way to a pointer for each base, which the first access through it
// advances:
//
//   i = phi(0, i + 4); load a + i; load a + i + 8      becomes      p = phi(a - 4, q); q = p + 4; load q; load q + 8
//
// For a machine that adds after an access, that is `p = phi(a, q); load p; load p + 8; q = p + 4`.
//
// Needs: legal IR whose code has been placed, so that what is invariant is outside its loop. No later pass may move
// code or change branches.

#include <algorithm>

#include "analysis/induction.h"
#include "ir/fold.h"
#include "ir/rewriter.h"
#include "ir/uses.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::CountedExit;
using analysis::Induction;
using analysis::SimpleLoop;

// The accesses at `base + counter + constant`, for one base. A counter that is a pointer has none.
struct Stream {
  Induction counter;
  Value base;
  Value first_access;
  BlockId first_block;
  u64 first_offset;
  Value phi = {};      // These two are values of the new function.
  Value current = {};  // What the next edge into the header gives the phi.
};

struct Reference {
  Value access;
  u32 stream;
  u64 offset;
};

struct LoopPlan {
  BlockId header;
  BlockId entry;
  std::optional<CountedExit> exit;
  Slice streams;
};

bool may_disturb_count(Op op) {
  switch (op) {
    case Op::call:
    case Op::invoke:
    case Op::tls_address:
    case Op::inline_asm:
    case Op::asm_br:
    case Op::table_br:
    case Op::indirect_br:
    case Op::dynamic_alloca:
    case Op::builtin_setjmp:
    case Op::builtin_longjmp: return true;
    default: return false;
  }
}

u32 address_index(const Inst& access) { return access.op() == Op::store; }

class Planner {
 public:
  Planner(const Function& function, const FlowGraph& graph, const Traits& traits)
      : uses(count_uses(function)),
        is_dropped(function.arena(), function.insts.size()),
        reference_of(function.arena(), function.insts.size(), nullptr),
        plan_of(function.arena(), function.block_count(), nullptr),
        streams(function.arena()),
        function_(function),
        traits_(traits),
        dominators_(graph),
        references_(function.arena()) {
    const analysis::Loops loops(graph, &dominators_);
    IdVec<Value, analysis::LoopId> owners(function.arena(), function.insts.size());
    for (const analysis::LoopId id : loops.ids())
      if (const std::optional<SimpleLoop> loop = SimpleLoop::find(function, graph, loops, id, owners)) plan(*loop);
  }

  IdVec<Value, u32> uses;  // Those that the plans leave.
  IdVec<Value, bool> is_dropped;
  IdVec<Value, const Reference*> reference_of;
  IdVec<BlockId, const LoopPlan*> plan_of;  // For a header, and for the block of a counted exit.
  Vec<Stream> streams;
  bool has_changes = false;

 private:
  static constexpr u32 most_streams = 6;   // In a loop.
  static constexpr u32 most_counters = 8;  // That are looked at, each of which takes a sweep over the loop.

  void plan(const SimpleLoop& loop) {
    LoopPlan plan{loop.header, loop.entry, find_exit(loop)};
    if (plan.exit) release(loop, function_[function_.terminator(plan.exit->block)][0]);

    first_stream_ = streams.size();
    u32 counters = 0;
    for (const Value phi : function_.phis(loop.header)) {
      const std::optional<Induction> counter = loop.induction(phi);
      if (!counter || counters++ >= most_counters) continue;
      if (is_idle(*counter) || (traits_.steps_pointers && try_streams(loop, *counter)))
        is_dropped[phi] = is_dropped[counter->next] = true;
    }
    plan.streams = {first_stream_, streams.size() - first_stream_};

    if (!plan.exit && plan.streams.count == 0) return;
    plan_of[loop.header] = function_.arena().make(plan);
    if (plan.exit) plan_of[plan.exit->block] = plan_of[loop.header];
    has_changes = true;
  }

  // Targets do arithmetic on 32 bits and on words, but not always on less.
  std::optional<CountedExit> find_exit(const SimpleLoop& loop) const {
    const std::optional<CountedExit> exit = traits_.counts_loops ? loop.counted_exit() : std::nullopt;
    const u32 bits = exit ? function_.type(exit->bound).bits() : 0;
    if (bits < 32 || bits > function_.size_type().bits()) return {};
    if (!traits_.count_wraps && may_run_whole_turn(*exit)) return {};
    for (const BlockId block : loop.blocks()) {
      if (may_disturb_count(function_.op(function_.terminator(block)))) return {};
      for (const Value value : function_.body(block))
        if (may_disturb_count(function_.op(value))) return {};
    }
    return exit;
  }

  // Whether the counter may take every value of its type.
  bool may_run_whole_turn(const CountedExit& exit) const {
    if (exit.step_log2 != 0 || (exit.cannot_wrap && exit.tests_next)) return false;
    const Inst& start = function_[exit.counter.start];
    const Inst& bound = function_[exit.bound];
    if (start.op() != Op::constant || bound.op() != Op::constant) return true;
    return fits_signed(sign_extend(bound.bits() - start.bits(), bound.type().bits()), 2);
  }

  bool is_idle(const Induction& counter) const { return uses[counter.phi] == 1 && uses[counter.next] == 1; }

  // These two take away one use of a value, and give it back. They recurse only through the few instructions of a test
  // or an address that was recognised, since a counter always keeps a use.
  void release(const SimpleLoop& loop, Value value) {
    if (!loop.defines(value) || --uses[value] != 0) return;
    is_dropped[value] = true;
    for (const Value operand : function_.operands(value)) release(loop, operand);
  }
  void retain(const SimpleLoop& loop, Value value) {
    if (!loop.defines(value) || uses[value]++ != 0) return;
    is_dropped[value] = false;
    for (const Value operand : function_.operands(value)) retain(loop, operand);
  }

  // Streams pay only if they leave the counter with nothing to do.
  bool try_streams(const SimpleLoop& loop, const Induction& counter) {
    if (function_.type(counter.phi).bits() != function_.size_type().bits()) return false;
    const u32 known_streams = streams.size();
    references_.clear();
    for (const BlockId block : loop.blocks())
      for (const Value value : function_.body(block))
        if (is_steppable(function_[value])) examine(loop, counter, block, value);

    auto address_of = [&](const Reference& reference) {
      return function_[reference.access][address_index(function_[reference.access])];
    };
    for (const Reference& reference : references_) release(loop, address_of(reference));
    if (is_idle(counter)) {
      for (const Reference& reference : references_) reference_of[reference.access] = function_.arena().make(reference);
      return true;
    }
    for (const Reference& reference : references_) retain(loop, address_of(reference));
    streams.truncate(known_streams);
    return false;
  }

  bool is_steppable(const Inst& inst) const {
    if (inst.op() != Op::load && inst.op() != Op::store) return false;
    const Type type = inst.op() == Op::load ? inst.type() : function_.type(inst[0]);
    const bool is_scalar = !type.is_vector() && type != types::i1 && type.bits() <= 64;
    return is_scalar && inst.access().ordering == Ordering::not_atomic &&
           function_.type(inst[address_index(inst)]) == function_.pointer_type();
  }

  void examine(const SimpleLoop& loop, const Induction& counter, BlockId block, Value access) {
    u64 offset = 0;
    auto strip = [&](Value value) {
      for (u32 steps = 0; steps < 4 && loop.defines(value); ++steps) {
        const Inst& inst = function_[value];
        if ((inst.op() != Op::ptr_add && inst.op() != Op::add) || function_.op(inst[1]) != Op::constant) break;
        offset += function_[inst[1]].bits();
        value = inst[0];
      }
      return value;
    };
    const Value address = strip(function_[access][address_index(function_[access])]);
    Value base;
    if (address != counter.phi) {
      if (function_.op(address) != Op::ptr_add || strip(function_[address][1]) != counter.phi) return;
      base = strip(function_[address][0]);
      if (loop.defines(base)) return;
    }

    u32 index = first_stream_;
    while (index < streams.size() && (streams[index].counter.phi != counter.phi || streams[index].base != base))
      ++index;
    if (index == streams.size()) {
      if (index - first_stream_ == most_streams || !dominators_.dominates(block, loop.latch)) return;
      streams.push_back({counter, base, access, block, offset});
    }
    if (dominators_.dominates(streams[index].first_block, block)) references_.push_back({access, index, offset});
  }

  const Function& function_;
  const Traits& traits_;
  const Dominators dominators_;
  Vec<Reference> references_;  // Of the counter being tried.
  u32 first_stream_ = 0;       // Of the loop being planned.
};

// The builder is verbatim, since folding would join an access's offset to its stream's step.
class Shaper : public Rewriter<Shaper> {
 public:
  Shaper(const Function& function, Planner& plans, bool steps_after)
      : Rewriter(function, Builder::Mode::verbatim), plans_(plans), steps_after_(steps_after) {}

  void rewrite_block(BlockId block) {
    streams_ = streams_of(block);
    Rewriter::rewrite_block(block);
  }

  Value rewrite_phi(Value phi) {
    if (!plans_.is_dropped[phi]) return build.phi(old.type(phi));
    for (Stream& stream : streams_)
      if (stream.counter.phi == phi) stream.phi = build.phi(old.pointer_type());
    return {};
  }

  void rewrite_argument(Value phi, Value argument, Vec<Value>& out) {
    if (!plans_.is_dropped[phi]) return void(out.push_back(get(argument)));
    for (const Stream& stream : streams_)
      if (stream.counter.phi == phi) out.push_back(stream.current);
  }

  Value rewrite(Value value) {
    if (plans_.is_dropped[value]) return {};
    const Reference* reference = plans_.reference_of[value];
    if (!reference) return copy(value);
    Stream& stream = plans_.streams[reference->stream];
    Inst access = old[value];
    if (access.op() == Op::store) access[0] = get(access[0]);
    if (value == stream.first_access) stream.current = steps_after_ ? stream.phi : stepped(stream);
    const u64 offset = reference->offset - stream.first_offset;
    access[address_index(access)] = offset ? build.binary(Op::ptr_add, stream.current, word(offset)) : stream.current;
    return build.add(access);
  }

  void rewrite_terminator(BlockId block, Value terminator) {
    const Span<const Edge> edges = old.edges(block);
    if (old.op(terminator) == Op::br) return build.br(follow(block, edges[0]));
    if (old.op(terminator) != Op::cond_br) return copy_terminator(block, terminator);

    // A loop is set up in a block of its own, where no other loop's count can be alive.
    Edge copies[2];
    for (const u32 i : {0, 1})
      copies[i] =
          entered_by(block, edges[i]) ? build.edge(build.new_block(), {}, edges[i].weight) : follow(block, edges[i]);
    const LoopPlan* plan = plans_.plan_of[block];
    if (plan && plan->exit && plan->exit->block == block) {
      const u32 staying = plan->exit->staying_edge;
      build.cond_br(build.add({Op::loop_again, types::i1}), copies[staying], copies[1 - staying]);
    } else {
      build.cond_br(get(old[terminator][0]), copies[0], copies[1]);
    }
    for (const u32 i : {0, 1}) {
      if (!entered_by(block, edges[i])) continue;
      build.start_block(copies[i].target);
      build.br(follow(block, edges[i]));
    }
  }

 private:
  Span<Stream> streams_of(BlockId block) {
    const LoopPlan* plan = plans_.plan_of[block];
    return plan && plan->header == block ? plans_.streams[plan->streams] : Span<Stream>();
  }

  const LoopPlan* entered_by(BlockId block, const Edge& edge) const {
    const LoopPlan* plan = plans_.plan_of[edge.target];
    return plan && plan->header == edge.target && plan->entry == block ? plan : nullptr;
  }

  Edge follow(BlockId block, const Edge& edge) {
    streams_ = streams_of(edge.target);
    if (const LoopPlan* plan = entered_by(block, edge)) {
      if (plan->exit) build.add({Op::loop_start, {}, trip_count(*plan->exit)});
      for (Stream& stream : streams_) stream.current = first_pointer(stream);
    } else if (steps_after_) {
      for (Stream& stream : streams_) stream.current = stepped(stream);
    }
    return copy_edge(edge);
  }

  Value stepped(const Stream& stream) { return build.binary(Op::ptr_add, stream.phi, get(stream.counter.step)); }

  Value word(u64 bits) { return build.constant(old.size_type(), bits); }
  Value compute(Inst inst) {
    const Value folded = fold(build, inst);
    return folded ? folded : build.add(inst);
  }
  Value compute(Op op, Value a, Value b) { return compute({op, build.type(a), a, b}); }
  Value convert(Op op, Type type, Value a) { return build.type(a) == type ? a : compute({op, type, a}); }

  // An invariant value as an integer, before its loop.
  Value number_before_loop(Value value) {
    const bool is_there = new_value[value] || old[value].has(OpInfo::leaf);
    return convert(Op::bitcast, old.type(value).as_integer(), is_there ? get(value) : copy(value));
  }

  Value first_pointer(const Stream& stream) {
    const Value start = get(stream.counter.start);
    const Value pointer = stream.base ? compute(Op::ptr_add, get(stream.base), start) : start;
    const Value offset = word(stream.first_offset);
    return compute(Op::ptr_add, pointer, steps_after_ ? offset : compute(Op::sub, offset, get(stream.counter.step)));
  }

  // One more than the number of times that the test holds.
  Value trip_count(const CountedExit& exit) {
    const Value bound = number_before_loop(exit.bound);
    const Value start = number_before_loop(exit.counter.start);
    const Type type = build.type(bound);
    auto number = [&](u64 bits) { return build.constant(type, bits); };
    auto distance = [&](Value from) {
      return exit.is_downward ? compute(Op::sub, from, bound) : compute(Op::sub, bound, from);
    };
    auto in_steps = [&](Value length) { return compute(Op::lshr, length, number(exit.step_log2)); };
    auto as_word = [&](Value count) { return convert(Op::zext, old.size_type(), count); };

    // A distance of zero stands for a whole turn round the type, unless that is ruled out.
    const bool turns_with_count = exit.step_log2 == 0 && type == old.size_type();
    if (exit.predicate == Predicate::ne && exit.tests_next && (exit.cannot_wrap || turns_with_count))
      return as_word(in_steps(distance(start)));

    const Value first = exit.tests_next ? compute(Op::add, start, get(exit.counter.step)) : start;
    Value passes = distance(first);
    if (exit.predicate == Predicate::ne) {
      passes = in_steps(passes);
    } else {
      if (exit.step_log2 != 0)
        passes = compute(Op::add, in_steps(compute(Op::add, passes, number(~u64{0}))), number(1));
      const Value holds = compute({Op::icmp, types::i1, first, bound, static_cast<u32>(exit.predicate)});
      passes = compute({Op::select, type, holds, passes, number(0).index});
    }
    return compute(Op::add, as_word(passes), word(1));
  }

  Planner& plans_;
  const bool steps_after_;
  Span<Stream> streams_;  // Of the block whose phis, or whose phis' arguments, are being rewritten.
};

}  // namespace

void shape_loops(Function& function, const Traits& traits) {
  if ((!traits.counts_loops && !traits.steps_pointers) || function.order.size() == 1) return;
  const FlowGraph graph(function);
  if (!graph.has_cycle()) return;
  Planner plans(function, graph, traits);
  if (plans.has_changes) Shaper(function, plans, traits.steps_after_access).run(function);
}

}  // namespace lathe::opt
