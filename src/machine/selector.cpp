// The selector's walk. See selector.h.
//
// Each IR instruction's code is reversed as soon as it is emitted, so a block's code grows backward at the end of
// Function::insts, and one more reversal puts it all in order.
//
// Needs: legal IR. Leaves: machine SSA.
#include "machine/selector.h"

#include <algorithm>
#include <utility>

#include "ir/cfg.h"
#include "ir/tracer.h"

namespace lathe::machine {
namespace {

using ir::Op;
using ir::OpInfo;

// In place of an opcode: `end_block` was called here, and `first_operand` indexes the splits.
constexpr Opcode split_marker = 0xffff;

// How many instructions back a search goes, which keeps selection linear.
constexpr u32 search_reach = 24;

void reverse_from(Vec<Inst>& code, u32 start) {
  if (code.size() - start > 1) std::reverse(code.begin() + start, code.end());
}

}  // namespace

Selector::Selector(Function& function)
    : function(function),
      source(function.source),
      values_(function.arena(), source.insts.size()),
      arguments_(function.arena(), source.signature.params.size()),
      aliases_(function.arena()),
      successors_(function.arena()),
      edges_(function.arena()),
      edge_of_target_(function.arena(), source.block_count()),
      placed_after_(function.arena(), source.block_count()),
      splits_(function.arena()) {}

void Selector::run() {
  function.vregs.reserve(source.insts.size());
  function.edge_pool.reserve(source.edge_pool.size());
  count_uses();
  const Vec<BlockId> reachable = ir::reverse_post_order(source);
  for (const BlockId block : reachable) make_phis(block);
  if (indirect_branches_ > 1) plan_dispatch(reachable);
  for (u32 i = reachable.size(); i-- > 0;) select_block(reachable[i]);
  resolve_aliases();
  make_order(reachable);
  if (!source.tables().variables.empty() && function.frame.has_dynamic_allocas) list_dynamic_allocas();
  if (source.tables().tracer) trace_registers();
}

inline void Selector::trace_rule() {
  if (ir::Tracer* tracer = source.tables().tracer; tracer && rule) [[unlikely]]
    tracer->fired(std::exchange(rule, nullptr), source, source.locations[current_]);
}

void Selector::trace_registers() const {
  for (const Value value : source.insts.ids())
    if (const VReg vreg = values_[value].vreg)
      source.tables().tracer->assigned(value, (aliases_.empty() ? vreg : aliases_[vreg]).index);
}

void Selector::list_dynamic_allocas() {
  for (const Value value : source.insts.ids())
    if (source.op(value) == Op::dynamic_alloca)
      function.dynamic_allocas.push_back({source.locations[value], values_[value].vreg});
  std::ranges::sort(function.dynamic_allocas, {}, [](const DynamicAlloca& entry) { return entry.location.index; });
}

void Selector::count_uses() {
  ValueState* const states = values_.data();
  u32 epoch = 0;
  u32 indirect_branches = 0;
  for (const Value value : source.insts.ids()) {
    const ir::Inst& inst = source[value];
    const OpInfo info = ir::info(inst.op());
    states[value.index].epoch = epoch;
    if (inst.op() == Op::argument && inst.payload() < arguments_.size()) arguments_[inst.payload()] = value;
    if (info.operands > 2) {
      for (const Value operand : source.operands(inst)) ++states[operand.index].uses;
    } else {
      // The number of operands is too hard to predict to branch on, so an absent one adds zero to the first value.
      const u32 has_first = info.operands > 0;
      const u32 has_second = info.operands > 1;
      states[inst[0].index & -has_first].uses += has_first;
      states[inst[1].index & -has_second].uses += has_second;
    }
    // A load may not sink past an acquiring load either, nor past a change of the stack pointer.
    const u32 is_ordered_read = u32{info.has(OpInfo::reads)} & u32{!inst.access().is_simple()};
    epoch += is_ordered_read | u32{info.has(OpInfo::writes | OpInfo::effect | OpInfo::terminator)};
    indirect_branches += inst.op() == Op::indirect_br;
  }
  indirect_branches_ = indirect_branches;
  for (const BlockId block : source.order)
    for (const ir::Edge& edge : source.edges(block))
      for (const Value argument : source.arguments(edge)) ++values_[argument].uses;
}

bool Selector::is_constant(Value value, i64 number) const {
  const ir::Inst& inst = source[value];
  if (inst.op() == Op::constant) return inst.bits() == (number & low_mask(inst.type().bits()));
  return inst.op() == Op::vector_constant &&
         std::ranges::all_of(source.operands(inst), [&](Value lane) { return is_constant(lane, number); });
}

bool Selector::try_claim(Value value, Value except) {
  if (!is_in_block(value) || current_.index - value.index > search_reach || use_count(value) == claimed) return false;
  for (u32 index = value.index + 1; index < current_.index; ++index)
    if (Value(index) != except && std::ranges::count(source.operands(Value(index)), value)) return false;
  claim(value);
  return true;
}

bool Selector::try_claim_update(Value value) {
  const Value load = source[value][0];
  if (op(load) != Op::load || use_count(load) != 1 || use_count(value) != 2 || is_demanded(value)) return false;
  if (!is_in_block(load) || !source[load].access().is_simple()) return false;
  for (u32 index = current_.index - 1; index > value.index && current_.index - index <= search_reach; --index) {
    const Value store(index);
    const ir::Inst& inst = source[store];
    if (!inst.has(OpInfo::reads | OpInfo::writes | OpInfo::effect | OpInfo::may_trap)) continue;
    const bool is_update = inst.op() == Op::store && inst[0] == value && inst[1] == source[load][0] &&
                           inst.access().is_simple() && values_[store].epoch == values_[load].epoch &&
                           use_count(store) != claimed;
    if (is_update) claim(store);
    return is_update;
  }
  return false;
}

Value Selector::find_before(Value value, Op op, Value a, Value b) const {
  for (u32 index = value.index - 1; value.index - index <= search_reach && is_in_block(Value(index)); --index) {
    const ir::Inst& other = source[Value(index)];
    if (other.op() == op && other[0] == a && other[1] == b) return Value(index);
  }
  return {};
}

VReg Selector::first_vreg(Value value) {
  const ir::Inst& inst = source[value];
  VReg& known = values_[value].vreg;
  if (!inst.has(OpInfo::leaf) || inst.op() == Op::result) return known = new_vreg(inst.type());
  if (is_undefined(value)) return known = recipe(inst.type(), generic::undef);
  if (inst.op() == Op::argument) {
    const Value first = arguments_[inst.payload()];
    return known = first == value ? new_vreg(inst.type()) : vreg(first);
  }
  const VReg made = materialize(value);
  if (function.vregs[made].has_recipe()) known = made;
  return made;
}

void Selector::make_last_a_recipe() {
  Inst inst = function.insts.pop_back();
  inst.location = {};  // It runs wherever the value is needed.
  function.vregs[function.operands(inst)[0].vreg()].recipe = function.recipes.size();
  function.recipes.push_back(inst);
}

void Selector::alias(Value value, VReg same) {
  // An undefined value's recipe may give each use other bits, and this one could be on its way to a freeze.
  const VRegInfo& info = function.vregs[same];
  if (info.has_recipe() && function.recipes[info.recipe].opcode == generic::undef)
    return emit(generic::undef, define(value));
  const VReg name = values_[value].vreg;
  if (name) {
    if (name.index >= aliases_.size()) aliases_.resize(function.vregs.size());
    aliases_[name] = same;
  }
  values_[value].vreg = same;
}

void Selector::resolve_aliases() {
  if (aliases_.empty()) return;
  aliases_.resize(function.vregs.size());
  // Each register comes to name the end of its chain, which names itself.
  for (const VReg vreg : aliases_.ids()) {
    VReg last = vreg;
    while (aliases_[last] && aliases_[last] != last) last = aliases_[last];
    for (VReg at = vreg; at != last;) at = std::exchange(aliases_[at], last);
    aliases_[last] = last;
  }
  // Without a branch, which would be mispredicted: other kinds of operand look up register 0, and ignore the answer.
  const VReg* const final_name = aliases_.data();
  for (Operand& operand : function.operand_pool) {
    const u32 mask = -u32{operand.is_vreg()};
    operand.value = (final_name[operand.value & mask].index & mask) | (operand.value & ~mask);
  }
}

// A phi that nothing uses is dropped, and so are its arguments.
void Selector::make_phis(BlockId block) {
  const u32 start = function.operand_pool.size();
  for (const Value phi : source.phis(block))
    if (use_count(phi) != 0) function.operand_pool.push_back(define(phi));
  function.blocks[block].phis = {start, function.operand_pool.size() - start};
}

void Selector::select_block(BlockId block) {
  const ir::Block& bounds = source.blocks[block];
  block_ = block;
  block_first_ = bounds.first;
  block_size_ = bounds.terminator.index + 1 - bounds.first;

  Vec<Inst>& code = function.insts;
  const u32 first = code.size();

  current_ = bounds.terminator;
  location = source.locations[current_];
  select_terminator();
  trace_rule();
  const Slice edges = function.edge_pool.append(edges_);
  reverse_from(code, first);
  if (is_optimizing()) sink_increments();

  for (u32 index = bounds.terminator.index, last = bounds.first + bounds.phi_count; index-- > last;) {
    const Value value(index);
    const ir::Inst& inst = source[value];
    if (inst.has(OpInfo::leaf) || values_[value].uses == claimed) continue;
    if (is_demanded(value) || source.has_effect(inst) || inst.type() == ir::types::results) select_instruction(value);
  }

  if (block == source.entry()) {
    const u32 start = code.size();
    location = {};
    select_entry();
    reverse_from(code, start);
  }
  reverse_from(code, first);
  finish_block(block, first, edges);
}

inline void Selector::select_instruction(Value value) {
  const u32 start = function.insts.size();
  current_ = value;
  location = source.locations[value];
  select(value);
  trace_rule();
  reverse_from(function.insts, start);
}

// A phi's next value can share its register only if it is computed after the phi's last use. So `p + 1` in `*p++`
// moves to the end of the block, where nothing in the block needs it.
void Selector::sink_increments() {
  const Value terminator = current_;
  if (op(terminator) != Op::br && op(terminator) != Op::cond_br) return;
  for (const ir::Edge& edge : source.edges(block_)) {
    for (const Value argument : source.arguments(edge)) {
      const ir::Inst& inst = source[argument];
      if ((inst.op() != Op::add && inst.op() != Op::ptr_add) || op(inst[1]) != Op::constant) continue;
      current_ = terminator;
      if (use_count(inst[0]) > 1 && is_demanded(argument) && try_claim(argument)) select_instruction(argument);
    }
  }
}

void Selector::select_terminator() {
  const Op kind = op(current_);
  if (kind == Op::indirect_br && dispatch_.block && fits_dispatch()) return branch_to_dispatch();
  gather_edges();
  switch (kind) {
    case Op::unreachable: return;
    case Op::br: return jump(successor(0));
    case Op::cond_br: return edges_.size() == 1 ? jump(successor(0)) : select(current_);
    case Op::indirect_br:
      return indirect_branches_ > 1 ? compare_with_labels() : jump_indirect(vreg(source[current_][0]));
    case Op::invoke: select(current_); return jump(successor(0));
    default: return select(current_);
  }
}

// Deals the code from `first` on to the block, and to those that `end_block` added.
void Selector::finish_block(BlockId block, u32 first, Slice edges) {
  const BlockId forwarders = placed_after_[block];
  const u32 end = function.insts.size();
  for (u32 at = splits_.empty() ? end : first; at < end; ++at) {
    Inst& marker = function.insts[at];
    if (marker.opcode != split_marker) continue;
    const Split split = splits_[marker.first_operand];
    marker = deleted;
    function.blocks[block].insts = {first, at - first};
    function.blocks[block].edges = split.edges;
    place_after(block, split.next);
    block = split.next;
    first = at + 1;
  }
  splits_.clear();

  Block& last = function.blocks[block];
  last.insts = {first, end - first};
  last.edges = edges;
  if (op(source.terminator(block_)) == Op::invoke) {
    last.unwinds_to = successor(1);
    last.landing_pad = source[*source.body(last.unwinds_to).begin()].payload();
    function.blocks[last.unwinds_to].is_landing_pad = true;
  }

  for (BlockId forwarder = forwarders; forwarder; forwarder = placed_after_[forwarder]) {
    const u32 start = function.insts.size();
    location = source.locations[source.terminator(block_)];
    jump(function.edges(forwarder)[0].target);
    function.blocks[forwarder].insts = {start, function.insts.size() - start};
  }
}

void Selector::make_order(Span<const BlockId> reachable) {
  IdVec<BlockId, bool> is_reachable(function.arena(), source.block_count());
  for (const BlockId block : reachable) is_reachable[block] = true;
  function.order.reserve(function.block_count());
  for (const BlockId head : source.order)
    if (is_reachable[head])
      for (BlockId block = head; block; block = placed_after_[block]) function.order.push_back(block);
  if (dispatch_.block) function.order.push_back(dispatch_.block);
  for (ir::Label& label : function.labels)
    if (label.block && !is_reachable[label.block]) label.block = {};
}

BlockId Selector::new_block(std::initializer_list<VReg> phis) {
  const Slice definitions{function.operand_pool.size(), static_cast<u32>(phis.size())};
  for (const VReg phi : phis) function.operand_pool.push_back(Operand::define(phi));
  placed_after_.add({});
  return function.blocks.add({.phis = definitions});
}

Edge Selector::edge_to(BlockId target, float probability, std::initializer_list<VReg> arguments) {
  const Edge edge{target, probability, function.operand_pool.size()};
  for (const VReg argument : arguments) function.operand_pool.push_back(Operand::use(argument));
  return edge;
}

void Selector::end_block(std::initializer_list<Edge> edges, BlockId next) {
  emit_inst({split_marker, 0, splits_.size(), {}});
  splits_.push_back({function.edge_pool.append(edges), next});
}

void Selector::place_after(BlockId earlier, BlockId block) {
  placed_after_[block] = std::exchange(placed_after_[earlier], block);
}

}  // namespace lathe::machine
