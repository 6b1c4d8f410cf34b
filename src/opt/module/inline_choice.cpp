// A call is inlined if its callee costs no more than the call itself plus an allowance. That is large where the callee
// then dies, and next to nothing on a path that seldom runs. The calls of a popular function share one, and those in
// loops get the larger parts.
//
// A callee has had its own calls inlined by now, so the allowances bound how fast code can multiply. Two more limits
// keep the work linear: a caller grows only so far, and a small one does not swallow a large one.

#include "opt/module/inline_choice.h"

#include <algorithm>
#include <optional>

#include "analysis/loops.h"
#include "opt/module/inline_cost.h"
#include "opt/module/program.h"

namespace lathe::opt {
namespace {

using namespace ir;

// In instructions.
constexpr u32 cold_allowance = 3;
constexpr u32 size_allowance = 5;
constexpr u32 usual_allowance = 45;
constexpr u32 hinted_allowance = 65;
constexpr u32 shared_allowance = 400;  // Among all the calls of one function.
constexpr u32 least_share = 15;
constexpr u32 last_call_allowance = 3000;
constexpr u32 largest_estimated = 2000;
constexpr u32 free_growth = 8000;

constexpr u64 most_frame_growth = 16 << 10;
constexpr u64 most_recursive_frame_growth = 512;

// Each is a list such as "+sse2,-avx".
bool has_features(std::string_view caller, std::string_view callee) {
  auto lists = [](std::string_view list, std::string_view feature) {
    for (size_t at = 0; (at = list.find(feature, at)) != std::string_view::npos;)
      if (at += feature.size(); at == list.size() || list[at] == ',') return true;
    return false;
  };
  while (!callee.empty()) {
    const std::string_view feature = callee.substr(0, callee.find(','));
    callee.remove_prefix(std::min(feature.size() + 1, callee.size()));
    if (!feature.empty() && !lists(caller, feature)) return false;
  }
  return true;
}

// Where in a function its calls are.
class Places {
 public:
  Places(const Function& function, const FlowGraph& graph)
      : loops_(graph), is_warm_(function.arena(), function.block_count()) {
    IdVec<BlockId, bool> is_doomed(function.arena(), function.block_count());
    for (size_t position = graph.order().size(); position-- > 0;) {
      const BlockId block = graph.order()[position];
      const Span<const BlockId> next = graph.successors(block);
      is_doomed[block] = function.op(function.terminator(block)) != Op::ret &&
                         std::all_of(next.begin(), next.end(), [&](BlockId to) { return is_doomed[to]; });
    }
    is_warm_[function.entry()] = true;
    for (const BlockId block : graph.order())
      if (is_warm_[block]) spread_warmth(function, block, is_doomed);
  }

  bool is_cold(BlockId block) const { return !is_warm_[block]; }
  u32 loop_depth(BlockId block) const { return loops_.depth(block); }

 private:
  // A path that must end in `unreachable` is cold where there is another.
  void spread_warmth(const Function& function, BlockId block, const IdVec<BlockId, bool>& is_doomed) {
    constexpr u64 rarity = 100;
    const Span<const Edge> edges = function.edges(block);
    if (function.op(function.terminator(block)) == Op::invoke) {
      is_warm_[edges[0].target] = true;
      return;
    }
    u32 heaviest = 0;
    for (const Edge& edge : edges) heaviest = std::max(heaviest, edge.weight);
    for (const Edge& edge : edges)
      is_warm_[edge.target] |= edge.weight * rarity >= heaviest && is_doomed[edge.target] == is_doomed[block];
  }

  analysis::Loops loops_;
  IdVec<BlockId, bool> is_warm_;
};

class Chooser {
 public:
  Chooser(const Function& caller, const Program& program, InlineRound round)
      : caller_(caller),
        program_(program),
        round_(round),
        own_cost_(program[caller.id()].cost),
        growth_left_((free_growth * instruction_cost + 2 * u64{own_cost_}) >> round.number),
        copying_left_(8 * growth_left_),
        frame_left_(program.facts(caller.id()).is_recursive ? most_recursive_frame_growth : most_frame_growth),
        personality_(caller.global().personality ? caller.global().personality : program.usual_personality()) {}

  IdVec<Value, const Summary*> run() {
    IdVec<Value, const Summary*> chosen(caller_.arena());
    for (const BlockId block : caller_.order) {
      for (const Value value : IdRange<Value>{caller_.blocks[block].first, caller_.terminator(block).index + 1}) {
        const GlobalId id = caller_[value].is_call() ? direct_callee(caller_, caller_[value]) : GlobalId();
        if (!id || !is_possible(caller_[value], id) || !is_wanted(caller_[value], block, id)) continue;
        chosen.resize(caller_.insts.size());
        chosen[value] = &program_[id];
      }
    }
    return chosen;
  }

 private:
  bool is_possible(const Inst& inst, GlobalId id) const {
    const Summary& summary = program_[id];
    const Global& callee = caller_.module()[id];
    const Call& call = caller_.call(inst);
    if (!summary.body || id == caller_.id() || summary.has(Summary::is_pinned | Summary::calls_itself)) return false;
    if ((call.attributes | callee.attributes->flags) &
        (attribute::no_inline | attribute::naked | attribute::returns_twice))
      return false;
    if (call.tail == TailCall::required || !matches(call.signature, callee.signature)) return false;
    if (!summary.body->tables().landing_pads.empty() && callee.personality != personality_) return false;
    return caller_.module().is_definitive(callee) || callee.attributes->has(attribute::always_inline);
  }

  // Whether the callee's code would mean the same, and be as safe, under the caller's attributes.
  bool is_compatible(const Summary& summary) const {
    const FunctionAttributes& inner = summary.body->attributes();
    const FunctionAttributes& outer = caller_.attributes();
    const u32 required =
        attribute::probe_stack | attribute::realign_stack | attribute::no_builtin | attribute::no_red_zone;
    if (inner.flags & required & ~outer.flags || inner.stack_protector > outer.stack_protector) return false;
    if (summary.has(Summary::needs_frame) || (summary.body->is_strict && !caller_.is_strict)) return false;
    if (summary.has(Summary::has_loop) && outer.flags & ~inner.flags & attribute::must_progress) return false;
    if (&inner == &outer || (inner.cpu == outer.cpu && inner.features == outer.features)) return true;
    return (inner.cpu == outer.cpu || inner.cpu.empty()) && !summary.has(Summary::passes_vectors) &&
           has_features(outer.features, inner.features);
  }

  bool is_wanted(const Inst& inst, BlockId block, GlobalId id) {
    const Summary& summary = program_[id];
    if ((caller_.call(inst).attributes | summary.body->attributes().flags) & attribute::always_inline) return true;
    if (round_.only_forced || summary.frame_size > frame_left_ || !is_compatible(summary)) return false;
    const u32 saved = cost_of(caller_, inst);
    if (summary.cost > saved) {
      const bool is_last = round_.number == 0 && program_.facts(id).sole_caller == caller_.id();
      if (summary.cost > copying_left_ || (!is_last && summary.cost > largest_estimated * instruction_cost))
        return false;
      const u32 budget =
          std::min<u64>(allowance(inst, block, summary, is_last) * instruction_cost, growth_left_) + saved;
      if (summary.cost > budget &&
          !estimator().fits(*summary.body, caller_.operands(inst).first(inst.list().count - 1), budget))
        return false;
      growth_left_ -= std::min(summary.cost, budget) - saved;
      copying_left_ -= summary.cost;
    }
    frame_left_ -= summary.frame_size;
    return true;
  }

  u32 allowance(const Inst& inst, BlockId block, const Summary& summary, bool is_last) {
    const u32 attributes = caller_.call(inst).attributes;
    if (attributes & (attribute::cold | attribute::no_return) || places().is_cold(block)) return cold_allowance;
    u32 allowed = attributes & attribute::inline_hint ? hinted_allowance : usual_allowance;
    if (summary.body->block_count() == 1) allowed += allowed / 2;
    const u32 share = shared_allowance / std::max(program_.facts(summary.body->id()).calls, 1U);
    allowed = std::min(allowed, std::max(least_share, places().loop_depth(block) > 0 ? 4 * share : share));
    if (caller_.attributes().has(attribute::optimize_size | attribute::cold)) allowed = size_allowance;
    return is_last ? std::min(last_call_allowance, 200 + 10 * own_cost_) : allowed;
  }

  const Places& places() { return places_ ? *places_ : places_.emplace(caller_, FlowGraph(caller_)); }
  CostEstimator& estimator() { return estimator_ ? *estimator_ : estimator_.emplace(caller_); }

  const Function& caller_;
  const Program& program_;
  InlineRound round_;
  u32 own_cost_;  // Before any inlining.
  u64 growth_left_;
  u64 copying_left_;  // Counts also what is copied only to fold away.
  u64 frame_left_;
  GlobalId personality_;
  std::optional<Places> places_;
  std::optional<CostEstimator> estimator_;
};

}  // namespace

IdVec<Value, const Summary*> choose_inlining(const Function& caller, const Program& program, InlineRound round) {
  return Chooser(caller, program, round).run();
}

}  // namespace lathe::opt
