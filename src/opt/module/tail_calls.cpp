// A front end marks no tail calls. One is possible where the callee cannot touch the caller's frame.
//
// A function's tail call to itself becomes a jump to its start. So does `return x + f(y)`, for any integer operation
// that may be regrouped: the x's are gathered on the way down, and each real return combines them with its value.

#include <algorithm>
#include <optional>

#include "ir/rewriter.h"
#include "ir/uses.h"
#include "opt/module/passes.h"
#include "opt/module/pointer_uses.h"
#include "opt/module/summary.h"

namespace lathe::opt {
namespace {

using namespace ir;

// Which of a function's calls leave its frame alone.
class FrameSafety {
 public:
  explicit FrameSafety(const Function& function) : function_(function) {
    bool has_frame = false;
    is_hopeless_ = function.attributes().has(attribute::no_tail_calls) || function.signature.is_variadic;
    for (const Param& param : function.signature.params) has_frame |= param.has(Param::by_value);
    for (const Inst& inst : function.insts) {
      has_frame |= inst.op() == Op::stack_slot || inst.op() == Op::dynamic_alloca;
      is_hopeless_ |= inst.op() == Op::frame_address || inst.op() == Op::return_address_slot ||
                      inst.op() == Op::builtin_setjmp ||
                      (inst.is_call() && function.call(inst).attributes & attribute::returns_twice);
    }
    if (has_frame && !is_hopeless_)
      is_hopeless_ = uses_.emplace(function, reverse_post_order(function)).frame_escapes();
  }

  bool allows(const Inst& call) const {
    if (is_hopeless_ || function_.call(call).attributes & attribute::no_tail_calls) return false;
    const Span<const Value> operands = function_.operands(call);
    return !uses_ || std::none_of(operands.begin(), operands.end(), [&](Value operand) {
      return uses_->root(operand) && uses_->is_in_frame(uses_->root(operand));
    });
  }

 private:
  const Function& function_;
  bool is_hopeless_ = false;
  std::optional<PointerUses> uses_;
};

bool may_accumulate(const Inst& inst) {
  const Op op = inst.op();
  return inst.type().is_integer() &&
         (op == Op::add || op == Op::mul || op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor);
}

bool may_precede_call(const Inst& inst) {
  return inst.op() == Op::lifetime_end ||
         (inst.has(OpInfo::floating | OpInfo::leaf) && !inst.has(OpInfo::may_trap | OpInfo::rounds));
}

class RecursionLooper : public Rewriter<RecursionLooper> {
 public:
  struct Site {
    Value call;
    Value step;  // The operation on its result, if any.
  };

  RecursionLooper(const Function& function, const IdVec<BlockId, Site>& sites, Op accumulation)
      : Rewriter(function, Builder::Mode::verbatim), sites_(sites), accumulation_(accumulation) {}

  void rewrite_block(BlockId block) {
    if (block == old.entry()) start_loop();
    site_ = sites_[block];
    Rewriter::rewrite_block(block);
  }

  Value rewrite(Value value) { return value == site_.call || value == site_.step ? Value() : copy(value); }

  void rewrite_terminator(BlockId block, Value terminator) {
    if (site_.call) return repeat();
    if (!total_ || old.op(terminator) != Op::ret) return copy_terminator(block, terminator);
    build.add_list(Op::ret, {}, {build.binary(accumulation_, total_, get(old.operands(terminator)[0]))});
  }

 private:
  void start_loop() {
    Vec<Value> values(old.arena());
    for (u32 index = 0; index < old.signature.params.size(); ++index) values.push_back(build.argument(index));
    if (accumulation_ != Op::undef) {
      const i64 identity = accumulation_ == Op::mul ? 1 : accumulation_ == Op::bit_and ? -1 : 0;
      values.push_back(build.signed_constant(old.signature.results[0].type, identity));
    }
    header_ = build.new_block();
    build.br(build.edge(header_, values));
    build.start_block(header_);
    for (Value& value : values) value = build.phi(build.type(value));
    if (accumulation_ != Op::undef) total_ = values.back();
    for (const Value value : old.insts.ids())
      if (old.op(value) == Op::argument) new_value[value] = values[old[value].payload()];
  }

  void repeat() {
    Vec<Value> values(old.arena());
    for (const Value argument : old.operands(site_.call).first(old.signature.params.size()))
      values.push_back(get(argument));
    if (site_.step) {
      const Inst& step = old[site_.step];
      values.push_back(build.binary(accumulation_, total_, get(step[step[0] == site_.call])));
    } else if (total_) {
      values.push_back(total_);
    }
    build.br(build.edge(header_, values));
  }

  const IdVec<BlockId, Site>& sites_;
  Op accumulation_;  // Op::undef if there is none.
  BlockId header_;
  Value total_;
  Site site_;
};

bool calls_itself(const Function& function, const Inst& inst) {
  return inst.op() == Op::call && direct_callee(function, inst) == function.id() &&
         matches(function.call(inst).signature, function.signature);
}

// What is returned straight after the block, which is none for a void function. Nothing if more is done first.
std::optional<Value> returned_after(const Function& function, BlockId block) {
  const Edge* edge = function.op(function.terminator(block)) == Op::br ? function.edges(block).data() : nullptr;
  const Value exit = function.terminator(edge ? edge->target : block);
  if (function.op(exit) != Op::ret) return std::nullopt;
  const Value result = function.operands(exit).empty() ? Value() : function.operands(exit)[0];
  if (!edge) return result;
  for (const Value value : function.body(edge->target))
    if (function.op(value) != Op::lifetime_end) return std::nullopt;
  const u32 phi = result.index - function.blocks[edge->target].first;
  return result && phi < function.phis(edge->target).size() ? function.arguments(*edge)[phi] : result;
}

RecursionLooper::Site find_site(const Function& function, BlockId block, const IdVec<Value, u32>& uses) {
  Value call(function.terminator(block).index - 1);
  const u32 first = function.blocks[block].first;
  while (call.index + 1 > first && may_precede_call(function[call])) --call.index;
  if (call.index + 1 == first || !calls_itself(function, function[call])) return {};
  const std::optional<Value> result = returned_after(function, block);
  if (!result) return {};
  if (!*result) return {call};
  if (uses[call] != 1) return {};
  if (*result == call) return {call};
  const Inst& step = function[*result];
  const bool is_step = may_accumulate(step) && uses[*result] == 1 && (step[0] == call || step[1] == call);
  return is_step ? RecursionLooper::Site{call, *result} : RecursionLooper::Site();
}

}  // namespace

void loop_tail_recursion(Function& function) {
  auto is_recursion = [&](const Inst& inst) { return calls_itself(function, inst); };
  if (std::none_of(function.insts.begin(), function.insts.end(), is_recursion)) return;
  if (!function.module().is_definitive(function.global())) return;
  for (const Param& param : function.signature.params)
    if (param.has(Param::by_value)) return;
  for (const Inst& inst : function.insts)
    if (inst.op() == Op::dynamic_alloca ||
        (inst.is_call() && function.call(inst).tail == TailCall::required && !is_recursion(inst)))
      return;

  const FrameSafety safety(function);
  const IdVec<Value, u32> uses = count_uses(function);
  IdVec<BlockId, RecursionLooper::Site> sites(function.arena(), function.block_count());
  Op accumulation = Op::undef;
  bool has_site = false;
  for (const BlockId block : function.order) {
    const RecursionLooper::Site site = find_site(function, block, uses);
    if (!site.call || !safety.allows(function[site.call])) continue;
    if (site.step && accumulation == Op::undef) accumulation = function.op(site.step);
    if (site.step && function.op(site.step) != accumulation) continue;
    sites[block] = site;
    has_site = true;
  }
  if (has_site) RecursionLooper(function, sites, accumulation).run(function);
}

void mark_tail_calls(Function& function) {
  if (function.tables().calls.empty()) return;
  const FrameSafety safety(function);
  // Passes that copy code leave several calls with one record, so each that is marked gets its own.
  Vec<Call>& calls = function.tables().calls;
  for (Inst& inst : function.insts) {
    if (inst.op() != Op::call || function.call(inst).tail != TailCall::no || !safety.allows(inst)) continue;
    calls.push_back(function.call(inst));
    calls.back().tail = TailCall::allowed;
    inst.set_payload(calls.size() - 1);
  }
}

}  // namespace lathe::opt
