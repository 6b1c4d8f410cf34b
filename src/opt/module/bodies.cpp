#include "opt/module/bodies.h"

#include <new>
#include <utility>

#include "ir/cfg.h"
#include "opt/module/copier.h"

namespace lathe::opt {

using namespace ir;

namespace {

// Phis all count as live, so one backward sweep finds the rest. Markers alone do not keep a slot.
class Liveness {
 public:
  Liveness(const Function& function, Span<const BlockId> order)
      : function_(function),
        is_used_(function.arena(), function.insts.size()),
        is_slot_used_(function.arena(), function.tables().slots.size()) {
    for (const BlockId block : order)
      for (const Edge& edge : function.edges(block)) use(function.arguments(edge));
    for (size_t position = order.size(); position-- > 0;) {
      const Block& block = function.blocks[order[position]];
      for (Value value(block.terminator.index + 1); value.index-- > block.first;)
        if (is_live(value)) use(function.operands(value));
    }
  }

  bool is_live(Value value) const {
    const Inst& inst = function_[value];
    if (inst.op() == Op::lifetime_start || inst.op() == Op::lifetime_end) return is_slot_used_[inst.payload()];
    return is_used_[value] || function_.has_effect(inst);
  }

 private:
  void use(Span<const Value> values) {
    for (const Value value : values) {
      is_used_[value] = true;
      if (function_.op(value) == Op::stack_slot) is_slot_used_[function_[value].payload()] = true;
    }
  }

  const Function& function_;
  IdVec<Value, bool> is_used_;
  Vec<bool> is_slot_used_;
};

template <typename T>
void copy_all(const Vec<T>& from, Vec<T>& to) {
  if (!from.empty()) std::memcpy(static_cast<void*>(to.extend(from.size())), from.data(), from.size() * sizeof(T));
}

// The input, the module or a literal holds the other strings.
const InlineAsm* store_assembly(const InlineAsm& assembly, Arena& arena) {
  InlineAsm* stored = arena.make(assembly);
  stored->text = arena.copy(assembly.text);
  stored->constraints = arena.copy(assembly.constraints);
  return stored;
}

}  // namespace

Function compact(const Function& function) {
  const Vec<BlockId> order = reverse_post_order(function);
  const Liveness liveness(function, order);
  Function result(function.module(), function.id(), function.arena());
  result.is_strict = function.is_strict;
  result.tables().subprogram = function.tables().subprogram;
  result.insts.reserve(function.insts.size());
  result.locations.reserve(function.insts.size());
  Builder build(result, Builder::Mode::verbatim);
  Copier copier(function, build);

  IdVec<BlockId, BlockId> new_block(function.arena(), function.block_count());
  for (const BlockId block : order) copier.map_block(block, new_block[block] = build.new_block());
  for (const BlockId block : order) {
    copier.start_block(block);
    for (const Value value : function.body(block)) {
      if (!liveness.is_live(value)) continue;
      copier.locate(value);
      copier.copy(value);
    }
    copier.locate(function.terminator(block));
    copier.copy_terminator(block);
  }
  copier.copy_variables();

  result.order.clear();
  for (const BlockId block : function.order)
    if (new_block[block]) result.order.push_back(new_block[block]);
  for (const Label& label : function.labels)
    result.labels.push_back({label.block ? new_block[label.block] : BlockId(), label.global});
  return result;
}

Function& store(const Function& function, Arena& arena) {
  Function& stored = *new (arena.allocate<Function>(1)) Function(function.module(), function.id(), arena);
  restore(function, stored);
  for (Call& call : stored.tables().calls) {
    call.signature.params = arena.copy(call.signature.params);
    call.signature.results = arena.copy(call.signature.results);
    if (call.assembly) call.assembly = store_assembly(*call.assembly, arena);
  }
  for (LandingPad& pad : stored.tables().landing_pads) {
    const Span<LandingPad::Clause> clauses = arena.copy(pad.clauses);
    for (LandingPad::Clause& clause : clauses) clause.types = arena.copy(clause.types);
    pad.clauses = clauses;
  }
  for (Variable& variable : stored.tables().variables) variable.expression = arena.copy(variable.expression);
  return stored;
}

void restore(const Function& stored, Function& function) {
  function.is_strict = stored.is_strict;
  copy_all(stored.insts, function.insts);
  copy_all(stored.locations, function.locations);
  copy_all(stored.blocks, function.blocks);
  copy_all(stored.order, function.order);
  copy_all(stored.lists, function.lists);
  copy_all(stored.edge_pool, function.edge_pool);
  copy_all(stored.labels, function.labels);
  const Tables& from = stored.tables();
  Tables& to = function.tables();
  to.subprogram = from.subprogram;
  copy_all(from.words, to.words);
  copy_all(from.masks, to.masks);
  copy_all(from.externals, to.externals);
  copy_all(from.slots, to.slots);
  copy_all(from.calls, to.calls);
  copy_all(from.landing_pads, to.landing_pads);
  copy_all(from.locations, to.locations);
  copy_all(from.variables, to.variables);
}

void reclaim_arena(Function& function) {
  constexpr u32 large = 1500;
  if (function.insts.size() < large) return;
  Arena aside;
  const Function& saved = store(function, aside);
  function.arena().reset();
  function = std::move(store(saved, function.arena()));
}

}  // namespace lathe::opt
