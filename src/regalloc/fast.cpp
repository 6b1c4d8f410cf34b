// The fast allocator. A value that is used outside its block is stored as soon as it is defined, and phis live in
// their slots, so every block starts with empty registers and no liveness analysis is needed.

#include <algorithm>

#include "regalloc/assigner.h"
#include "regalloc/checker.h"
#include "regalloc/edge_writer.h"
#include "regalloc/regalloc.h"

namespace lathe::regalloc {
namespace {

u32 first_mention(Span<const Operand> operands, VReg vreg) {
  u32 index = 0;
  while (!operands[index].is_vreg() || operands[index].vreg() != vreg) ++index;
  return index;
}

class FastAllocator {
 public:
  explicit FastAllocator(Function& function)
      : function_(function),
        context_(function),
        out_(function.arena()),
        assigner_(context_, out_),
        edges_(context_, out_),
        next_(function.arena(), function.vregs.size(), never),
        exit_(function.arena()),
        moves_(function.arena()) {
    out_.reserve(function.insts.size() * 3 / 2);
  }

  void run() {
    for (const BlockId block : function_.order) scan(block);
    keep_pointer_parameters();
    for (const BlockId block : function_.order) {
      const u32 start = out_.size();
      assigner_.prepare(block);
      assigner_.run();
      edges_.start_block(block, start);
      leave(block);
      edges_.finish_block();
    }
    edges_.finish_function();
  }

 private:
  void keep_in_slot(VReg vreg) {
    if (context_.has_recipe(vreg)) return;
    context_.values[vreg].stored_at_definition = true;
    context_.require_slot(vreg);
  }

  // A pointer parameter may be all that leads a debugger to a variable. It stays in memory, with debug information or
  // without, unless the code starts by storing it to a slot anyway.
  void keep_pointer_parameters() {
    const Span<const Inst> code = function_.code(function_.entry());
    auto is_slot = [](const Operand& operand) { return operand.kind == OperandKind::slot; };
    for (const Operand& parameter : function_.parameters) {
      if (!parameter.is_vreg()) continue;
      const Distance first_use = next_[parameter.vreg()];
      if (first_use >= code.size() || !function_.info(code[first_use]).has(InstInfo::stores) ||
          std::ranges::none_of(function_.operands(code[first_use]), is_slot))
        keep_in_slot(parameter.vreg());
    }
  }

  // Notes that the block mentions the value, and returns its next use there.
  Distance mention(VReg vreg, BlockId block) {
    ValueInfo& value = context_.values[vreg];
    if (value.block == block) return next_[vreg];
    if (value.block) keep_in_slot(vreg);
    value.block = block;
    return next_[vreg] = never;
  }

  // Backward through the block, to find next uses.
  void scan(BlockId block) {
    const Span<const Inst> code = function_.code(block);
    for (const Edge& edge : function_.edges(block)) {
      for (const Operand& argument : function_.arguments(edge)) {
        if (!argument.is_vreg() || context_.has_recipe(argument.vreg())) continue;
        mention(argument.vreg(), block);
        next_[argument.vreg()] = code.size();
      }
    }
    for (u32 position = code.size(); position-- > 0;) {
      const Inst& inst = code[position];
      const Span<const Operand> operands = function_.operands(inst);
      Distance* next_use = context_.next_use.data() + inst.first_operand;
      for (u32 i = 0; i < operands.size(); ++i) {
        const Operand operand = operands[i];
        if (!operand.is_vreg()) continue;
        next_use[i] = mention(operand.vreg(), block);
        if (operand.is_def()) continue;
        if (next_use[i] == position) next_use[i] = next_use[first_mention(operands, operand.vreg())];
        next_[operand.vreg()] = position;
        if (operand.has(Operand::fixed)) context_.values[operand.vreg()].hint = operand.reg;
      }
    }
    for (const Operand& phi : function_.phis(block)) keep_in_slot(phi.vreg());
  }

  void leave(BlockId block) {
    exit_.clear();
    assigner_.leave(exit_);
    context_.give_own_slots();
    for (const Held& held : exit_) context_.values[held.vreg].reg = held.reg;
    for (u32 index = 0; index < function_.edges(block).size(); ++index) {
      const Edge& edge = function_.edges(block)[index];
      moves_.clear();
      // What a branch itself defines could not be stored any earlier.
      for (const Held& held : exit_)
        if (held.is_dirty && context_.values[held.vreg].stored_at_definition)
          moves_.push_back({{held.vreg}, {held.vreg, held.reg}});
      const Span<const Operand> arguments = function_.arguments(edge);
      for (u32 i = 0; i < arguments.size(); ++i) {
        if (!arguments[i].is_vreg()) continue;
        const VReg argument = arguments[i].vreg();
        moves_.push_back({{function_.phis(edge.target)[i].vreg()}, {argument, context_.values[argument].reg}});
      }
      edges_.write(index, moves_, {});
    }
    for (const Held& held : exit_) context_.values[held.vreg].reg = no_reg;
  }

  Function& function_;
  Context context_;
  Vec<Inst> out_;
  Assigner assigner_;
  EdgeWriter edges_;
  IdVec<VReg, Distance> next_;
  Vec<Held> exit_;
  Vec<Move> moves_;
};

}  // namespace

void allocate_fast(Function& function, bool check) {
  const Checker checker(function, check);
  FastAllocator(function).run();
  checker.run();
  leave_ssa(function);
}

}  // namespace lathe::regalloc
