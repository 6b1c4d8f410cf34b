#include "ir/rewriter.h"

#include "ir/tracer.h"

namespace lathe::ir {

RewriterBase::RewriterBase(const Function& source, Builder::Mode mode)
    : old(source),
      fresh(source.empty_copy()),
      build(fresh, mode),
      new_value(source.arena(), source.insts.size()),
      built_for(source.arena(), source.block_count()) {
  build.reserve(old.insts.size() + old.insts.size() / 4 + 16);
  fresh.lists.reserve(old.lists.size());
  fresh.edge_pool.reserve(old.edge_pool.size());
  fresh.blocks.resize(old.block_count());
  fresh.labels.append(old.labels);
}

Value RewriterBase::copy_with(Value value, Span<const Value> operands) {
  Inst inst = old[value];
  Value copied;
  if (inst.has_list()) {
    copied = build.add_list(inst.op(), inst.type(), operands, inst.payload());
  } else {
    for (u32 i = 0; i < operands.size(); ++i) inst[i] = operands[i];
    copied = build.add(inst);
  }
  if (inst.type() == types::results) {
    for (Value result(value.index + 1); result.index < old.insts.size() && old.op(result) == Op::result; ++result.index)
      new_value[result] = build.add(old[result]);
  }
  return copied;
}

void RewriterBase::finish(Function& replaced) {
  Vec<BlockId> order(old.arena());
  order.reserve(fresh.order.size());
  for (const BlockId block : old.order) order.append(fresh.order[built_for[block]]);
  fresh.order = std::move(order);
  for (Label& label : fresh.labels)
    if (label.block && !fresh.terminator(label.block)) label.block = {};
  build.finish();
  if (Tracer* tracer = old.tables().tracer) tracer->rebuilt(old, fresh, new_value);
  replaced = std::move(fresh);
}

}  // namespace lathe::ir
