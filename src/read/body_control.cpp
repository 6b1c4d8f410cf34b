// Blocks, phis and terminators.
//
// Edges are built bare. A phi's operands are only noted, and are handed out to the edges when the whole body has
// been read, so the values that a loop carries need no placeholders.

#include <algorithm>
#include <utility>

#include "read/body_builder.h"

namespace lathe::read {

using ir::Edge;
using ir::LandingPad;

BodyBuilder::BodyBuilder(const ModuleBuilder& module, ir::Function& function, u32 level, OperandSource& source,
                         u32 first_constant)
    : build(function, level == 0 ? ir::Builder::Mode::verbatim : ir::Builder::Mode::optimize),
      constants(module.constants, first_constant, function.arena()),
      level_(level),
      module_(module),
      types_(module.module.types),
      function_(function),
      source_(source),
      site_(function.arena()),
      distant_uses_(function.arena()),
      incoming_(function.arena()) {}

void BodyBuilder::resolve(Value placeholder, Value value) {
  expect_type(placeholder, type(value));
  while (function_.op(value) == Op::forward && Value(function_[value].payload()))
    value = Value(function_[value].payload());
  // Unreachable code may define a value as itself.
  build.resolve(placeholder, value == placeholder ? build.undef(type(value)) : value);
}

void BodyBuilder::start_block(BlockId block) {
  if (!function_.order.empty()) {
    entry_end_ = function_.terminator(function_.entry()).index;
    block_start_ = function_.insts.size();
  }
  build.start_block(block);
}

Value BodyBuilder::phi(Type type) {
  const ir::Block& block = function_.blocks[build.current_block()];
  if (block.first + block.phi_count != function_.insts.size()) fail("a phi must come before other instructions");
  if (function_.order.size() == 1) fail("the entry block cannot have a phi");
  return last_phi_ = build.phi(value_type(type));
}

LandingPad::Clause BodyBuilder::clause(bool is_filter, const Constant& operand) {
  const bool is_array = operand.type.is_aggregate() && types_[operand.type].is_array;
  if (is_filter ? !is_array : !operand.type.is_pointer()) fail("a catch takes a pointer, and a filter an array");
  const u64 count = is_filter ? constants.member_count(operand.type) : 1;
  if (!fits_unsigned(count, 16)) unsupported("a filter of ", count, " types");
  const Span infos(function_.arena().allocate<GlobalId>(count), count);
  for (u64 i = 0; i < count; ++i)
    infos[i] = constants.global_or_null(is_filter ? constants.member(operand, i) : operand);
  return {is_filter, infos};
}

Value BodyBuilder::landing_pad(Type result, bool is_cleanup, Span<const LandingPad::Clause> clauses) {
  const ir::Block& block = function_.blocks[build.current_block()];
  if (block.first + block.phi_count != function_.insts.size() || function_.order.size() == 1)
    fail("a landingpad must be the first instruction of a block that an invoke unwinds to");
  if (!function_.global().personality) fail("a function with a landingpad needs a personality");
  if (!is_cleanup && clauses.empty()) fail("a landingpad needs a clause or `cleanup`");
  const Type members[] = {function_.pointer_type(), types::i32};
  if (result.is_void() || result != types_.find_struct(members))
    unsupported("a landingpad of type ", spell(types_, result));
  Vec<LandingPad>& pads = function_.tables().landing_pads;
  pads.push_back({function_.arena().copy(clauses), is_cleanup});
  return build.add({Op::landing_pad, result, {}, {}, pads.size() - 1});
}

void BodyBuilder::set_edges(Span<const BlockId> targets) {
  function_.blocks[build.current_block()].edges = {function_.edge_pool.size(), static_cast<u32>(targets.size())};
  for (const BlockId target : targets) function_.edge_pool.push_back({target});
}

void BodyBuilder::ret(Value value) {
  const Span<const ir::Param> results = function_.signature.results;
  if (results.empty() == static_cast<bool>(value)) fail("ret does not match the function's result type");
  if (value) expect_type(value, results[0].type);
  build.add_list(Op::ret, {}, Values(&value, results.size()));
}

void BodyBuilder::br(BlockId target) { build.br({target}); }

void BodyBuilder::cond_br(Value condition, BlockId if_true, BlockId if_false) {
  expect_type(condition, types::i1);
  const bool is_foreseen = condition == expected_.value && build.current_block() == expected_.block;
  auto weight = [&](u64 outcome) {
    return !is_foreseen ? 0 : outcome == expected_.bits ? expected_.weight : expected_.other_weight;
  };
  build.cond_br(condition, {if_true, weight(1)}, {if_false, weight(0)});
}

void BodyBuilder::switch_br(Values operands, Span<const BlockId> targets) {
  if (!type(operands[0]).is_integer()) fail_type(operands[0], "an integer");
  for (const Value label : operands.subspan(1)) {
    expect_type(label, type(operands[0]));
    if (function_.op(label) != Op::constant && function_.op(label) != Op::wide_constant)
      fail("a switch's cases must be constant integers");
  }
  check_cases(operands.subspan(1));
  set_edges(targets);
  if (operands[0] == expected_.value && build.current_block() == expected_.block) weigh_cases(operands);
  build.add_list(Op::switch_br, {}, operands);
}

void BodyBuilder::weigh_cases(Values operands) {
  const Span<Edge> edges = function_.edges(build.current_block());
  u32 likely = 0;
  for (u32 i = 0; i < edges.size(); ++i) {
    edges[i].weight = expected_.other_weight;
    if (i > 0 && function_.is_constant(operands[i], expected_.bits)) likely = i;
  }
  edges[likely].weight = expected_.weight;
}

void BodyBuilder::check_cases(Values cases) {
  auto less = [&](Value a, Value b) {
    if (function_.op(a) == Op::constant) return function_[a].bits() < function_[b].bits();
    return std::ranges::lexicographical_compare(function_.wide_words(function_[a]), function_.wide_words(function_[b]));
  };
  const Span<Value> sorted = function_.arena().copy(cases);
  std::sort(sorted.begin(), sorted.end(), less);
  for (size_t i = 1; i < sorted.size(); ++i)
    if (!less(sorted[i - 1], sorted[i])) fail("a switch has the same case twice");
}

void BodyBuilder::indirect_br(Value address, Span<const BlockId> targets) {
  expect_pointer(address);
  if (targets.empty()) return unreachable();
  set_edges(targets);
  build.add({Op::indirect_br, {}, address});
}

void BodyBuilder::resume(Value exception) {
  const Type members[] = {function_.pointer_type(), types::i32};
  if (type(exception) != types_.find_struct(members)) fail_type(exception, "{ptr, i32}");
  build.add({Op::resume, {}, exception});
}

void BodyBuilder::set_weights(BlockId block, Span<const u32> weights) {
  const Span<Edge> edges = function_.edges(block);
  if (edges.size() != weights.size()) return;
  for (size_t i = 0; i < edges.size(); ++i) edges[i].weight = weights[i];
}

void BodyBuilder::fail_at(Value instruction, std::string_view message) const {
  source_.blame(instruction);
  fail(message);
}

void BodyBuilder::check_edges() const {
  const BlockId entry = function_.entry();
  for (const ir::Label& label : function_.labels)
    if (label.block == entry) fail("the entry block's address is taken");
  // Without a personality there is neither an invoke nor a landingpad.
  const bool may_unwind = static_cast<bool>(function_.global().personality);
  for (const BlockId block : function_.order) {
    const Value terminator = function_.terminator(block);
    const Span<const Edge> edges = function_.edges(block);
    for (size_t i = 0; i < edges.size(); ++i) {
      if (edges[i].target == entry) fail_at(terminator, "a branch leads to the entry block");
      if (!may_unwind) continue;
      const bool lands = function_.op(Value(function_.phis(edges[i].target).last)) == Op::landing_pad;
      if (lands != (i == 1 && function_.op(terminator) == Op::invoke))
        fail_at(terminator,
                lands ? "only unwinding can lead to a landingpad" : "an invoke must unwind to a landingpad");
    }
  }
}

// Block by block: makes a row of arguments for each predecessor, then drops each noted operand into its row.
void BodyBuilder::connect_phis() {
  constexpr std::string_view lacks_operand = "a phi lacks an operand for a predecessor";
  struct Arrival {
    BlockId from;
    u32 next;  // Another edge to the same block.
  };
  struct Links {
    u32 first_arrival = ~0U;
    BlockId row_target;  // The last block for which this one, as a predecessor, was given a row.
    u32 row = 0;
  };
  IdVec<BlockId, Links> links(function_.arena(), function_.block_count());
  Arrival* arrivals = function_.arena().allocate<Arrival>(function_.edge_pool.size());
  for (const BlockId block : function_.order) {
    const Slice edges = function_.blocks[block].edges;
    for (u32 edge = edges.start; edge < edges.start + edges.count; ++edge)
      arrivals[edge] = {block, std::exchange(links[function_.edge_pool[edge].target].first_arrival, edge)};
  }

  const Incoming* incoming = incoming_.begin();
  for (const BlockId block : Span<const BlockId>(function_.order)) {
    const IdRange<Value> phis = function_.phis(block);
    if (phis.empty()) continue;
    const u32 first_row = function_.lists.size();
    for (u32 edge = links[block].first_arrival; edge != ~0U; edge = arrivals[edge].next) {
      Links& from = links[arrivals[edge].from];
      if (std::exchange(from.row_target, block) != block) {
        from.row = function_.lists.size();
        if (from.row - first_row + phis.size() > incoming_.size()) fail_at(phis[0], lacks_operand);
        function_.lists.resize(from.row + phis.size());
      }
      function_.edge_pool[edge].arguments = from.row;
    }
    const Slice rows{first_row, function_.lists.size() - first_row};
    for (; incoming != incoming_.end() && incoming->phi.index < phis.last; ++incoming) {
      const Links& from = links[incoming->from];
      if (from.row_target != block) fail_at(incoming->phi, "a phi names a block that is not a predecessor");
      set_phi_argument(from.row + incoming->phi.index - phis.first, *incoming);
    }
    for (u32 i = 0; i < rows.count; ++i)
      if (!function_.lists[rows.start + i]) fail_at(phis[i % phis.size()], lacks_operand);
  }
}

void BodyBuilder::set_phi_argument(u32 position, const Incoming& incoming) {
  const u32 first_new = function_.insts.size();
  const Value value = source_.phi_operand(incoming.reference, type(incoming.phi));
  if (type(value) != type(incoming.phi)) source_.blame(incoming.phi);
  expect_type(value, type(incoming.phi));
  if (const Value earlier = function_.lists[position]) {
    // A constant that has just been built a second time is equal only if its operands are too.
    const bool is_comparable = value.index < first_new || function_.op(value) == Op::constant;
    if (is_comparable && function_[earlier] != function_[value])
      fail_at(incoming.phi, "a phi has two values for one predecessor");
    return;
  }
  function_.lists[position] = value;
  const ir::Block& from = function_.blocks[incoming.from];
  const bool is_near = value.index < entry_end_ || (value.index >= from.first && value < from.terminator);
  if (function_.op(value) == Op::forward || (!is_near && !function_[value].has(ir::OpInfo::leaf)))
    distant_uses_.push_back({value, incoming.from, incoming.phi.index, true});
}

void BodyBuilder::finish() {
  check_edges();
  build.location = {};
  if (last_phi_) connect_phis();
  if (prologue_) {
    build.br({function_.entry()});
    std::rotate(function_.order.begin(), function_.order.end() - 1, function_.order.end());
  }
  if (!distant_uses_.empty())
    if (const DistantUse* use = check_dominance(function_, distant_uses_))
      fail_at(Value(use->user), "an operand's definition does not dominate this use");
  if (has_lost_lifetime_) drop_lifetime_markers();
  build.finish();
}

}  // namespace lathe::read
