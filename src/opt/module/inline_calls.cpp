// Copies the chosen callees into their caller, all in one rebuild. It folds nothing: `simplify` comes next.
//
// Through an invoke, whatever unwinds out of the callee must reach the invoke's landing pad. So the callee's calls
// become invokes, its own pads take on that pad's clauses, and its `resume` jumps to just after that pad.

#include <algorithm>

#include "ir/rewriter.h"
#include "opt/module/copier.h"
#include "opt/module/inline_choice.h"

namespace lathe::opt {
namespace {

using namespace ir;

// Where an invoke's exceptions go.
struct Handler {
  Edge edge;
  Span<const Value> arguments;
  LandingPad pad;
  BlockId after_pad;  // Its phis are those of the pad's block, and then the exception.
};

// One copy of a callee.
class Splice {
 public:
  Splice(Builder& build, const Summary& callee, const Call& call, const Handler* handler)
      : build_(build),
        caller_(build.function()),
        summary_(callee),
        callee_(*callee.body),
        call_(call),
        handler_(handler),
        copier_(callee_, build),
        slots_(caller_.arena()) {}

  // Leaves a block open at the point of return, and gives the result.
  Value run(Span<Value> arguments) {
    const LocationId location = build_.location;
    caller_.is_strict |= callee_.is_strict;
    copy_values_passed(arguments);
    copier_.inline_here(arguments);
    start_lifetimes();
    const Value stack =
        summary_.has(Summary::grows_stack) ? build_.add({Op::stack_save, caller_.pointer_type()}) : Value();
    const Value result = copy_blocks();
    copier_.copy_variables();
    build_.location = location;
    if (stack) build_.add({Op::stack_restore, {}, stack});
    for (const SlotId slot : slots_) build_.add({Op::lifetime_end, {}, {}, {}, slot.index});
    return result;
  }

 private:
  void start_lifetime(SlotId slot) {
    build_.add({Op::lifetime_start, {}, {}, {}, slot.index});
    slots_.push_back(slot);
  }

  void copy_values_passed(Span<Value> arguments) {
    for (u32 index = 0; index < callee_.signature.params.size(); ++index) {
      const Param& param = callee_.signature.params[index];
      if (!param.has(Param::by_value)) continue;
      Access access = Access::aligned(u64{1} << param.align_log2);
      access.source_align_log2 = call_.signature.params[index].align_log2;
      const Value copy = build_.stack_slot({param.size, access.alignment()});
      start_lifetime(SlotId(build_[copy].payload()));
      const Value size = build_.constant(caller_.size_type(), param.size);
      build_.add_list(Op::memcpy, {}, {copy, arguments[index], size}, access.payload());
      arguments[index] = copy;
    }
  }

  // Without markers a slot would be alive throughout the caller, and could share its room with nothing.
  void start_lifetimes() {
    if (callee_.tables().slots.empty()) return;
    IdVec<SlotId, bool> has_start(caller_.arena(), callee_.tables().slots.size());
    for (const Inst& inst : callee_.insts)
      if (inst.op() == Op::lifetime_start) has_start[SlotId(inst.payload())] = true;
    for (const SlotId slot : has_start.ids())
      if (!has_start[slot]) start_lifetime(copier_.slot(slot));
  }

  bool returns(BlockId block) const { return callee_.op(callee_.terminator(block)) == Op::ret; }

  // The entry carries on in the current block. If only the last block returns, the caller carries on in that.
  Value copy_blocks() {
    const BlockId last(callee_.block_count() - 1);
    for (const BlockId block : callee_.blocks.ids()) {
      if (block != callee_.entry()) copier_.map_block(block, build_.new_block());
      if (!exit_ && returns(block) != (block == last)) exit_ = build_.new_block();
    }
    for (const BlockId block : callee_.blocks.ids()) {
      if (block != callee_.entry()) copier_.start_block(block);
      for (const Value value : callee_.body(block)) copy(value);
      if (exit_ || block != last) end_block(block);
    }
    if (!exit_) {
      const Span<const Value> results = copier_.operands(callee_.terminator(last));
      return results.empty() ? Value() : results[0];
    }
    build_.start_block(exit_);
    return callee_.signature.results.empty() ? Value() : build_.phi(callee_.signature.results[0].type);
  }

  // What could not touch the callee's frame may well touch the caller's, so nothing stays a tail call.
  void copy(Value value) {
    const Inst& inst = callee_[value];
    copier_.locate(value);
    if (inst.op() == Op::call) return copy_call(value);
    Inst& copied = caller_[copier_.copy(value)];
    if (inst.op() == Op::landing_pad && handler_) merge_clauses(caller_.tables().landing_pads[copied.payload()]);
    if (inst.op() == Op::memcpy || inst.op() == Op::memmove || inst.op() == Op::memset) {
      Access access = inst.access();
      access.may_tail_call = false;
      copied.set_payload(access.payload());
    }
  }

  void copy_call(Value value) {
    Call details = callee_.call(callee_[value]);
    details.tail = TailCall::no;
    details.attributes |= call_.attributes & attribute::no_unwind;
    const Span<const Value> operands = copier_.operands(value);
    if (!handler_ || details.attributes & attribute::no_unwind)
      return copier_.bind(value, build_.call(Op::call, details, operands));
    const Edge edges[] = {{build_.new_block()}, handler_->edge};
    build_.set_edges(edges);
    copier_.bind(value, build_.call(Op::invoke, details, operands));
    build_.start_block(edges[0].target);
  }

  void merge_clauses(LandingPad& pad) const {
    pad.is_cleanup |= handler_->pad.is_cleanup;
    if (handler_->pad.clauses.empty()) return;
    Vec<LandingPad::Clause> clauses(caller_.arena());
    clauses.append(pad.clauses);
    for (const LandingPad::Clause& outer : handler_->pad.clauses) {
      auto hides = [&](const LandingPad::Clause& inner) {
        return !inner.is_filter && (!inner.types[0] || (!outer.is_filter && inner.types[0] == outer.types[0]));
      };
      if (std::none_of(pad.clauses.begin(), pad.clauses.end(), hides)) clauses.push_back(outer);
    }
    pad.clauses = clauses;
  }

  void end_block(BlockId block) {
    const Value terminator = callee_.terminator(block);
    copier_.locate(terminator);
    if (returns(block)) return build_.br(build_.edge(exit_, copier_.operands(terminator)));
    if (callee_.op(terminator) != Op::resume || !handler_) return copier_.copy_terminator(block);
    const Value exception = copier_.get(callee_[terminator][0]);
    const Edge edge = build_.edge(handler_->after_pad, handler_->arguments);
    caller_.lists.push_back(exception);
    build_.br(edge);
  }

  Builder& build_;
  Function& caller_;
  const Summary& summary_;
  const Function& callee_;
  const Call& call_;
  const Handler* handler_;
  Copier copier_;
  Vec<SlotId> slots_;  // Those whose lifetimes are the call's.
  BlockId exit_;
};

class Inliner : public Rewriter<Inliner> {
 public:
  Inliner(const Function& caller, const IdVec<Value, const Summary*>& chosen)
      : Rewriter(caller, Builder::Mode::verbatim), chosen_(chosen), after_pad_(caller.arena(), caller.block_count()) {
    u32 size = old.insts.size();
    for (const Summary* callee : chosen) size += callee ? callee->body->insts.size() : 0;
    fresh.insts.reserve(size);
    fresh.locations.reserve(size);
    for (const BlockId block : old.order) {
      const Value terminator = old.terminator(block);
      if (!chosen[terminator] || !chosen[terminator]->has(Summary::resumes)) continue;
      BlockId& after = after_pad_[old.edges(block)[1].target];
      if (!after) after = build.new_block();
    }
  }

  void rewrite_block(BlockId block) {
    block_ = block;
    Rewriter::rewrite_block(block);
  }

  Value rewrite(Value value) {
    if (chosen_[value]) return splice(value, nullptr);
    return old.op(value) == Op::landing_pad && after_pad_[block_] ? split_after_pad(value) : copy(value);
  }

  void rewrite_terminator(BlockId block, Value invoke) {
    if (!chosen_[invoke]) return copy_terminator(block, invoke);
    Edge unwind = copy_edge(old.edges(block)[1]);
    unwind.weight = 0;
    const Inst& pad = old[*old.body(unwind.target).begin()];
    const Handler handler{unwind, fresh.lists[Slice{unwind.arguments, old.phis(unwind.target).size()}],
                          old.tables().landing_pads[pad.payload()], after_pad_[unwind.target]};
    new_value[invoke] = splice(invoke, &handler);
    Edge onward = copy_edge(old.edges(block)[0]);
    onward.weight = 0;
    build.br(onward);
  }

 private:
  Value splice(Value call, const Handler* handler) {
    const Call details = old.call(old[call]);
    Vec<Value> arguments(old.arena());
    for (const Value argument : old.operands(call).first(details.signature.params.size()))
      arguments.push_back(get(argument));
    return Splice(build, *chosen_[call], details, handler).run(arguments);
  }

  Value split_after_pad(Value pad) {
    Vec<Value> arguments(old.arena());
    for (const Value phi : old.phis(block_)) arguments.push_back(new_value[phi]);
    arguments.push_back(copy(pad));
    build.br(build.edge(after_pad_[block_], arguments));
    build.start_block(after_pad_[block_]);
    for (const Value phi : old.phis(block_)) new_value[phi] = build.phi(old.type(phi));
    return build.phi(old.type(pad));
  }

  const IdVec<Value, const Summary*>& chosen_;
  IdVec<BlockId, BlockId> after_pad_;  // For each landing pad that an inlined `resume` must skip.
  BlockId block_;
};

}  // namespace

bool inline_calls(Function& function, const Program& program, InlineRound round) {
  const IdVec<Value, const Summary*> chosen = choose_inlining(function, program, round);
  if (chosen.empty()) return false;
  Inliner(function, chosen).run(function);
  return true;
}

}  // namespace lathe::opt
