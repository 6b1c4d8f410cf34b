// Checks each instruction against its row of the target's table, each block's edges against its branches, and, in SSA
// form, each use against its definition.
#include "machine/verify.h"

#include <algorithm>

#include "ir/dominators.h"
#include "machine/dump.h"
#include "machine/inline_asm.h"
#include "machine/target.h"
#include "support/error.h"

namespace lathe::machine {
namespace {

class Verifier {
 public:
  Verifier(const Function& function, Form form)
      : function_(function),
        form_(form),
        is_placed_(function.arena(), function.block_count()),
        edge_from_(function.arena(), function.block_count()),
        branch_from_(function.arena(), function.block_count()),
        is_operand_taken_(function.arena(), function.operand_pool.size()),
        definitions_(function.arena(), function.vregs.size()) {}

  void run() {
    for (const BlockId block : function_.order) {
      block_ = block;
      require(!is_placed_[block], "the block is in the order twice");
      is_placed_[block] = true;
    }
    for (u32 index = 0; index < function_.order.size(); ++index) {
      block_ = function_.order[index];
      check_code();
      check_edges(index + 1 < function_.order.size() ? function_.order[index + 1] : BlockId());
    }
    if (form_ == Form::ssa) check_definitions();
  }

 private:
  struct Definition {
    BlockId block;
    u32 position = 0;  // 0 for a phi, then 1 for the first instruction.
  };

  void require(bool condition, std::string_view problem) const {
    if (condition) [[likely]] {
      return;
    }
    if (inst_) internal_error("invalid machine IR: ", problem, ", in b", block_.index, ": ", dump(function_, *inst_));
    internal_error("invalid machine IR: ", problem, ", in\n", dump(function_, block_));
  }

  void check_code() {
    require(form_ == Form::ssa || function_.phis(block_).empty(), "a phi survived allocation");
    bool after_terminator = false;
    for (const Inst& inst : function_.code(block_)) {
      if (inst.opcode == generic::nop) continue;
      inst_ = &inst;
      check_instruction(inst);
      const bool is_terminator = function_.info(inst).has(InstInfo::terminator);
      // Frame lowering puts unwind steps after a return, and pseudo-instructions may expand to branches.
      require(is_terminator || !after_terminator || form_ == Form::lowered, "an instruction follows a terminator");
      after_terminator |= is_terminator;
    }
    inst_ = nullptr;
  }

  void check_instruction(const Inst& inst) {
    require(inst.opcode < function_.target.instructions.size(), "the opcode does not exist");
    const InstInfo& row = function_.info(inst);
    const Function::Operands operands = function_.operands(inst);
    // Finished code may have a predicate after its row's operands.
    const bool may_have_more = row.has(InstInfo::variadic) || (form_ == Form::lowered && function_.target.finisher);
    require(may_have_more ? operands.size() >= row.operands.size() : operands.size() == row.operands.size(),
            "the number of operands is wrong");
    if (form_ == Form::lowered)
      require(inst.opcode < generic::first_target ? inst.opcode == generic::unwind
                                                  : !row.has(InstInfo::pseudo) || is_inline_asm(row),
              "the instruction has no encoding");
    int unmatched_ties = 0;
    for (u32 index = 0; index < operands.size(); ++index) {
      const Operand& operand = operands[index];
      require(!is_operand_taken_[inst.first_operand + index], "two instructions share operands");
      is_operand_taken_[inst.first_operand + index] = true;
      check_operand(operand);
      if (form_ != Form::ssa || !operand.is_vreg()) continue;
      if (index < row.operands.size()) check_against_row(operand, row.operands[index]);
      const int width = static_cast<int>(function_.width(operand.vreg()));
      require(operand.part() < function_.width(operand.vreg()), "an operand names a part that its value lacks");
      require(!operand.has(Operand::fixed) || operand.reg % width == 0, "a fixed register is not aligned to its width");
      if (operand.has(Operand::tied)) unmatched_ties += operand.is_def() ? width : -width;
    }
    require(unmatched_ties == 0, "a tied operand has no partner of its width");
    if (form_ == Form::ssa && inst.opcode == generic::copy) check_same_width(operands[0], operands[1]);
  }

  void check_same_width(const Operand& to, const Operand& from) const {
    require(!from.is_vreg() || function_.width(to.vreg()) == function_.width(from.vreg()),
            "a copy or a phi changes a value's width");
  }

  void check_against_row(const Operand& operand, const Operand& expected) {
    require(operand.is_def() == expected.is_def(), "a definition and a use are mixed up");
    require((operand.role & expected.role) == expected.role, "an operand lacks a role that its row gives");
    const Span<const RegClassInfo> classes = function_.target.registers.classes;
    const RegSet possible = classes[function_.vregs[operand.vreg()].reg_class].regs;
    require(operand.detail < classes.size() && !(possible & classes[operand.detail].regs).empty(),
            "an operand is in the wrong register class");
    require(!operand.has(Operand::fixed) || possible.has(operand.reg), "a fixed register is outside its value's class");
  }

  void check_operand(const Operand& operand) {
    const u32 index = operand.value;
    switch (operand.kind) {
      case OperandKind::vreg:
        require(index < function_.vregs.size(), "a virtual register does not exist");
        return require(operand.reg != no_reg || (form_ == Form::ssa && !operand.has(Operand::fixed)),
                       "an operand has no register");
      case OperandKind::physical:
        return require(operand.reg < function_.target.registers.names.size(), "a register does not exist");
      case OperandKind::spilled:
        return require(form_ != Form::ssa && index < function_.vregs.size() && function_.vregs[operand.vreg()].slot,
                       "a spilled value has no slot");
      case OperandKind::slot:
        require(form_ != Form::lowered, "a slot survived the frame's layout");
        return require(index < function_.slots.size(), "a slot does not exist");
      case OperandKind::block:
        return require(index < function_.block_count() && is_placed_[BlockId(index)], "a block is not in the function");
      case OperandKind::global:
        return require(index < function_.source.module().globals.size(), "a global does not exist");
      case OperandKind::constant: return require(index < function_.constants.size(), "a constant does not exist");
      case OperandKind::jump_table: return require(index < function_.jump_tables.size(), "a table does not exist");
      case OperandKind::label: return require(index < function_.labels.size(), "a label does not exist");
      default: return;
    }
  }

  void check_edges(BlockId next) {
    for (const Edge& edge : function_.edges(block_)) {
      require(edge.target.index < function_.block_count() && is_placed_[edge.target], "an edge leads to no block");
      require(edge.target != function_.entry(), "an edge leads to the entry block");
      require(edge_from_[edge.target] != block_, "two edges have the same target");
      edge_from_[edge.target] = block_;
    }
    // Frame lowering may add blocks of its own, such as a loop that probes the stack, and need not keep the edges.
    if (form_ == Form::lowered) return;
    if (const BlockId pad = function_.blocks[block_].unwinds_to) reach(pad);
    const bool may_go_anywhere = follow_branches(next);
    for (const Edge& edge : function_.edges(block_))
      require(may_go_anywhere || branch_from_[edge.target] == block_, "an edge has no branch");
  }

  void reach(BlockId target) {
    require(edge_from_[target] == block_, "a branch has no edge");
    branch_from_[target] = block_;
  }

  // Returns whether the block ends in a jump whose targets it does not name.
  bool follow_branches(BlockId next) {
    bool is_indirect = false;
    bool falls_through = true;
    for (const Inst& inst : function_.code(block_)) {
      if (inst.opcode == generic::nop) continue;
      const InstInfo& row = function_.info(inst);
      is_indirect |= row.has(InstInfo::indirect_jump);
      falls_through = !row.has(InstInfo::barrier);
      for (const Operand& operand : function_.operands(inst)) {
        if (operand.kind == OperandKind::block && row.has(InstInfo::terminator | InstInfo::variadic))
          reach(BlockId(operand.value));
        if (operand.kind == OperandKind::jump_table && row.has(InstInfo::indirect_jump))
          for (const BlockId target : function_.jump_tables[operand.value]) reach(target);
      }
    }
    if (form_ == Form::laid_out && falls_through && next && edge_from_[next] == block_) reach(next);
    return is_indirect;
  }

  // Calls `visit(operand, position)` for the virtual registers of a block: its phis, code and edge arguments.
  template <typename Visit>
  void each_vreg(BlockId block, Visit visit) {
    block_ = block;
    u32 position = 0;
    auto visit_all = [&](Function::Operands operands) {
      for (const Operand& operand : operands)
        if (operand.is_vreg()) visit(operand, position);
    };
    visit_all(function_.phis(block));
    for (const Inst& inst : function_.code(block)) {
      ++position;
      inst_ = &inst;
      if (inst.opcode != generic::nop) visit_all(function_.operands(inst));
    }
    ++position;
    inst_ = nullptr;
    for (const Edge& edge : function_.edges(block)) visit_all(function_.arguments(edge));
  }

  void check_definitions() {
    const ir::FlowGraph graph(function_);
    for (const BlockId block : function_.order) {
      block_ = block;
      require(graph.is_reachable(block), "the block cannot be reached");
      each_vreg(block, [&](const Operand& operand, u32 position) {
        require(operand.value < function_.vregs.size(), "a virtual register does not exist");
        require(position > 0 || operand.is_def(), "a phi is not a definition");
        if (!operand.is_def()) return;
        require(!definitions_[operand.vreg()].block && !function_.vregs[operand.vreg()].has_recipe(),
                "a virtual register is defined twice");
        definitions_[operand.vreg()] = {block, position};
      });
    }
    const ir::Dominators dominators(graph);
    for (const BlockId block : function_.order) {
      each_vreg(block, [&](const Operand& operand, u32 position) {
        if (operand.is_def() || function_.vregs[operand.vreg()].has_recipe()) return;
        const Definition& definition = definitions_[operand.vreg()];
        require(bool{definition.block}, "a virtual register is never defined");
        require(
            definition.block == block ? definition.position < position : dominators.dominates(definition.block, block),
            "a definition does not dominate its use");
      });
      for (const Edge& edge : function_.edges(block))
        for (u32 i = 0; i < function_.phis(edge.target).size(); ++i)
          check_same_width(function_.phis(edge.target)[i], function_.arguments(edge)[i]);
    }
  }

  const Function& function_;
  const Form form_;
  IdVec<BlockId, bool> is_placed_;
  // The last block that was seen to have an edge, or a branch, to each block.
  IdVec<BlockId, BlockId> edge_from_;
  IdVec<BlockId, BlockId> branch_from_;
  Vec<bool> is_operand_taken_;
  IdVec<VReg, Definition> definitions_;
  BlockId block_;
  const Inst* inst_ = nullptr;
};

}  // namespace

void verify(const Function& function, Form form) { Verifier(function, form).run(); }

}  // namespace lathe::machine
