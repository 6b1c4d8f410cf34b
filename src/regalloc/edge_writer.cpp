#include "regalloc/edge_writer.h"

namespace lathe::regalloc {

EdgeWriter::EdgeWriter(Context& context, Vec<Inst>& out)
    : function_(context.function),
      out_(out),
      moves_(context, out),
      order_(function_.arena()),
      split_targets_(function_.arena()),
      detour_(function_.arena(), function_.block_count()) {
  order_.reserve(function_.order.size());
}

void EdgeWriter::start_block(BlockId block, u32 start) {
  block_ = block;
  function_.blocks[block].insts = {start, out_.size() - start};
  order_.push_back(block);
  moves_.location = out_.size() > start ? out_.back().location : ir::LocationId();
}

bool EdgeWriter::ends_in_plain_jump() const {
  const machine::Block& block = function_.blocks[block_];
  if (block.edges.count != 1 || block.unwinds_to) return false;
  const Span<const Inst> code = out_[block.insts];
  const std::optional<machine::Branch> branch = function_.target.branches.analyze(function_, code);
  return branch && branch->otherwise && !branch->condition &&
         (code.size() < 2 || !function_.may_branch(code.end()[-2]));
}

void EdgeWriter::write(u32 edge_index, Span<Move> moves, RegSet live) {
  if (moves.empty()) return;
  const Edge edge = function_.edges(block_)[edge_index];
  if (ends_in_plain_jump()) {
    const Inst jump = out_.pop_back();
    moves_.write_parallel(moves, live);
    out_.push_back(jump);
    Slice& insts = function_.blocks[block_].insts;
    insts.count = out_.size() - insts.start;
    return;
  }

  const bool unwinds = function_.blocks[block_].unwinds_to == edge.target;
  const u32 start = out_.size();
  moves_.write_parallel(moves, unwinds ? live | function_.target.registers.exception_registers : live);
  if (out_.size() == start) return;
  function_.target.branches.insert(function_, {.otherwise = edge.target}, moves_.location, out_);
  const BlockId detour = function_.blocks.add({
      .insts = {start, out_.size() - start},
      .edges = function_.edge_pool.append({{edge.target, 1, edge.arguments}}),
      .frequency = function_.blocks[block_].frequency * edge.probability,
      .is_landing_pad = unwinds,
  });
  function_.edges(block_)[edge_index].target = detour_[edge.target] = detour;
  split_targets_.push_back(edge.target);
  order_.push_back(detour);
}

void EdgeWriter::retarget(BlockId& target) const {
  if (target && target.index < detour_.size() && detour_[target]) target = detour_[target];
}

void EdgeWriter::finish_block() {
  if (split_targets_.empty()) return;
  machine::Block& block = function_.blocks[block_];
  retarget(block.unwinds_to);
  bool jumps_to_label = false;
  bool has_table = false;
  for (const Inst& inst : out_[block.insts]) {
    if (!function_.may_branch(inst)) continue;
    jumps_to_label |= function_.info(inst).has(InstInfo::indirect_jump);
    for (Operand& operand : function_.operands(inst)) {
      if (operand.kind == OperandKind::block) {
        BlockId target(operand.value);
        retarget(target);
        operand.value = target.index;
      } else if (operand.kind == OperandKind::jump_table) {
        has_table = true;
        for (BlockId& target : function_.jump_tables[operand.value]) retarget(target);
      }
    }
  }
  if (jumps_to_label && !has_table)
    for (ir::Label& label : function_.labels) retarget(label.block);
  while (!split_targets_.empty()) detour_[split_targets_.pop_back()] = {};
}

void EdgeWriter::finish_function() {
  function_.insts = std::move(out_);
  function_.order = std::move(order_);
}

void leave_ssa(Function& function) {
  const Span<const machine::RegClassInfo> classes = function.target.registers.classes;
  if (std::ranges::any_of(classes, [](const machine::RegClassInfo& info) { return info.width > 1; })) {
    for (Operand& operand : function.operand_pool) {
      if (!operand.is_vreg() || operand.reg == no_reg) continue;
      operand.reg += operand.part();
      operand.role &= low_mask(Operand::part_shift);
    }
  }
  for (const BlockId block : function.order) {
    const Span<Inst> code = function.code(block);
    const Inst* end = std::remove_if(code.begin(), code.end(), [](const Inst& inst) {
      return inst.opcode == machine::generic::copy || inst.opcode == machine::generic::undef ||
             inst.opcode == machine::generic::nop;
    });
    function.blocks[block].insts.count = end - code.begin();
    function.blocks[block].phis = {};
  }
}

}  // namespace lathe::regalloc
