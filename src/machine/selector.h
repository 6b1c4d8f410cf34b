// The half of instruction selection that all targets share: the walk, the values' registers, blocks and edges.
//
// Blocks are visited in post-order and instructions from last to first, so a value's users are selected before it
// is. A user either folds the value into its own instruction or asks for it in a register, and only values that were
// asked for, or that have an effect, are selected in their turn. Dead code therefore vanishes.
//
// A target derives from Selector. For each IR instruction it emits machine instructions in their natural order.
#pragma once

#include <array>

#include "machine/function.h"

namespace lathe::machine {

using ir::Value;

class Selector {
 public:
  // Selects the whole function.
  void run();

  bool is_optimizing() const { return function.options.optimize; }
  bool is_pic() const { return function.options.relocation_model == emit::RelocationModel::pic; }
  emit::CodeModel code_model() const { return function.options.code_model; }

  // The IR.

  const ir::Inst& operator[](Value value) const { return source[value]; }
  ir::Op op(Value value) const { return source.op(value); }
  ir::Type type(Value value) const { return source.type(value); }
  Value current() const { return current_; }  // The instruction being selected.
  BlockId current_block() const { return block_; }
  Value argument(u32 index) const { return arguments_[index]; }  // None for a parameter that has no leaf.
  u32 use_count(Value value) const { return values_[value].uses; }
  // Whether some user has asked for the value in a register. Final once the walk has reached its definition.
  bool is_demanded(Value value) const { return static_cast<bool>(values_[value].vreg); }
  bool is_in_block(Value value) const { return value.index - block_first_ < block_size_; }
  // Whether the current instruction may compute `value` itself at no loss: it is a leaf, or has no other use and is
  // in this block. A load must also be neither volatile nor atomic, and cross no write on the way.
  bool can_fold(Value value) const {
    const ir::Inst& inst = source[value];
    if (inst.has(ir::OpInfo::leaf)) return true;
    if (values_[value].uses != 1 || is_demanded(value) || !is_in_block(value) || source.has_effect(inst)) return false;
    return !inst.has(ir::OpInfo::reads) || values_[value].epoch == values_[current_].epoch;
  }
  // Whether the current instruction may do a pure operation's work itself, whatever else uses it. If all its users do,
  // it needs no code of its own.
  bool may_absorb(Value value) const { return is_in_block(value) && !is_demanded(value); }
  bool can_sink(Value load) const { return op(load) == ir::Op::load && can_fold(load); }
  // Whether `value` is this integer, or a vector of it.
  bool is_constant(Value value, i64 number) const;
  // A type as rules see it: pointers are integers.
  ir::Type rule_type(Value value) const {
    const ir::Type type = source.type(value);
    return type.kind() == ir::TypeKind::pointer ? type.as_integer() : type;
  }

  // Registers.

  virtual RegClass class_of(ir::Type type) const = 0;
  VReg new_vreg(RegClass reg_class) { return function.new_vreg(reg_class); }
  VReg new_vreg(ir::Type type) { return function.new_vreg(class_of(type)); }
  // The register that holds a value. Asking is what makes it be computed. May emit code that leaves flags alone.
  VReg vreg(Value value) {
    const VReg known = values_[value].vreg;
    return known ? known : first_vreg(value);
  }
  // The register of a parameter that some user has asked for, or none.
  VReg demanded_argument(u32 index) const { return argument(index) ? values_[argument(index)].vreg : VReg(); }
  Operand use(Value value) { return Operand::use(vreg(value)); }
  Operand use(Value value, Reg reg) { return Operand::use(vreg(value), reg); }
  Operand define(Value value) { return Operand::define(vreg(value)); }
  Operand define(Value value, Reg reg) { return Operand::define(vreg(value), reg); }
  // Defines `value` as another name for a register of the same bank, with no code.
  void alias(Value value, VReg same);
  void alias(Value value, Value same) { alias(value, vreg(same)); }
  // Says that the current instruction's code also does the work of an earlier one, which the walk then skips.
  void claim(Value value) { values_[value].uses = claimed; }
  // Claims a floating instruction shortly before the current one, if nothing between them but `except` uses it.
  bool try_claim(Value value, Value except = {});
  // An instruction shortly before `value` in this block that has the operation `op` and the same two operands.
  Value find_twin(Value value, ir::Op op) const { return find_before(value, op, source[value][0], source[value][1]); }
  Value find_before(Value value, ir::Op op, Value a, Value b) const;
  // For `value = operation(load(p), ...)`: claims the store of it to `p`, if the current instruction can do all three
  // at once. The value has one other use, which the caller takes care of.
  bool try_claim_update(Value value);

  // Code. An argument is an Operand; a Value or VReg, which is used; an integer or enumerator, which is an immediate;
  // or anything with `operands()`, such as an address.

  // All the operands are given.
  template <typename... Arguments>
  void emit(Opcode opcode, const Arguments&... arguments) {
    OperandList list;
    (add(list, arguments), ...);
    emit_list(opcode, list.all());
  }
  void emit_list(Opcode opcode, Span<const Operand> operands) {
    emit_inst(function.make(substitute(opcode), operands, location));
  }
  void emit_inst(const Inst& inst) { function.insts.push_back(inst); }
  // In these three the row's first operand, a definition, is left out: it is the current value, a new register, or
  // a new register that has this instruction as its recipe.
  template <typename... Arguments>
  void produce(Opcode opcode, const Arguments&... arguments) {
    emit(opcode, define(current_), arguments...);
  }
  template <typename ClassOrType, typename... Arguments>
  VReg compute(ClassOrType kind, Opcode opcode, const Arguments&... arguments) {
    const VReg result = new_vreg(kind);
    emit(opcode, Operand::define(result), arguments...);
    return result;
  }
  template <typename ClassOrType, typename... Arguments>
  VReg recipe(ClassOrType kind, Opcode opcode, const Arguments&... arguments) {
    const VReg result = new_vreg(kind);
    emit(opcode, Operand::define(result), arguments...);
    make_last_a_recipe();
    return result;
  }
  // Takes back the instruction just emitted, and makes it the recipe of the register that it defines.
  void make_last_a_recipe();

  // Control flow. The walk gives a block its edges, and emits the jump that ends a `br` or follows an `invoke`.

  virtual void jump(BlockId target) = 0;
  BlockId successor(u32 edge) const { return successors_[edge]; }  // Where the terminator's nth IR edge leads.
  Operand make_jump_table();                                       // Of all the terminator's successors.

  // One instruction may become several blocks. Emit a block's branches, then call `end_block` with its edges and
  // the new block in which code continues. The last of them goes on to the rest of the IR block.
  BlockId new_block(std::initializer_list<VReg> phis = {});
  Edge edge_to(BlockId target, float probability = 1, std::initializer_list<VReg> arguments = {});
  void end_block(std::initializer_list<Edge> edges, BlockId next);

  Function& function;
  const ir::Function& source;
  ir::LocationId location;     // Given to what is emitted.
  const char* rule = nullptr;  // The last one to match, for a tracer.

 protected:
  explicit Selector(Function& function);
  ~Selector() = default;

  virtual void select(Value value) = 0;
  // Defines the arguments. Called last, but its code comes first.
  virtual void select_entry() = 0;
  // A register for a constant or an address. One that has a recipe serves all the leaf's uses.
  virtual VReg materialize(Value leaf) = 0;
  virtual void jump_indirect(VReg address) = 0;
  // Goes to `target` if `address` is that of a label, and else on to the next instruction.
  virtual void jump_if_label(VReg address, u32 label, BlockId target) = 0;

  // If set, gives for each opcode the one to emit in its place.
  const Opcode* substitutes_ = nullptr;

 private:
  static constexpr u32 claimed = ~0U;

  struct ValueState {
    VReg vreg;
    u32 uses = 0;
    u32 epoch = 0;  // How many writes and block ends come before it.
  };
  struct OperandList {
    OperandList() {}
    Span<const Operand> all() const { return {items, count}; }

    union {
      Operand items[10];  // In a union to stay uninitialised.
    };
    u32 count = 0;
  };
  // Where `end_block` was called.
  struct Split {
    Slice edges;
    BlockId next;
  };
  // The block that stands for all the indirect_br with the same destinations.
  struct Dispatch {
    BlockId block;
    Span<u32> first_phi;  // For each IR block that it leads to: where its own phis for that block's begin.
    Span<u32> label;      // For each IR block: a label of it.
  };

  template <typename T>
  void add(OperandList& list, const T& argument) {
    if constexpr (std::is_same_v<T, Operand>) {
      list.items[list.count++] = argument;
    } else if constexpr (std::is_same_v<T, Value>) {
      add(list, use(argument));
    } else if constexpr (std::is_same_v<T, VReg>) {
      add(list, Operand::use(argument));
    } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      add(list, function.make_immediate(static_cast<i64>(argument)));
    } else {
      for (const Operand& operand : argument.operands()) add(list, operand);
    }
  }
  Opcode substitute(Opcode opcode) const { return substitutes_ ? substitutes_[opcode] : opcode; }

  // Even an undefined i1 must be 0 or 1, so the target makes it as a constant.
  bool is_undefined(Value value) const { return op(value) == ir::Op::undef && type(value) != ir::types::i1; }

  void count_uses();
  void list_dynamic_allocas();
  VReg first_vreg(Value value);
  void make_phis(BlockId block);
  void select_block(BlockId block);
  void select_terminator();
  void select_instruction(Value value);
  void trace_rule();
  void trace_registers() const;
  void sink_increments();
  void finish_block(BlockId block, u32 first, Slice edges);
  void resolve_aliases();
  void make_order(Span<const BlockId> reachable);

  void gather_edges();
  u32 make_arguments(const ir::Edge& edge);
  BlockId make_forwarder(const ir::Edge& edge);
  void place_after(BlockId earlier, BlockId block);
  void plan_dispatch(Span<const BlockId> reachable);
  void make_dispatch(BlockId model);
  bool fits_dispatch() const;
  void branch_to_dispatch();
  void compare_with_labels();

  IdVec<Value, ValueState> values_;
  Vec<Value> arguments_;
  IdVec<VReg, VReg> aliases_;
  Vec<BlockId> successors_;
  Vec<Edge> edges_;                       // Of the block being selected.
  IdVec<BlockId, u32> edge_of_target_;    // Indexes `edges_`. An entry counts only if that edge does lead there.
  IdVec<BlockId, BlockId> placed_after_;  // The new block that follows a block in the order.
  Vec<Split> splits_;
  Dispatch dispatch_;
  Value current_;
  BlockId block_;
  u32 indirect_branches_ = 0;
  u32 block_first_ = 0;
  u32 block_size_ = 0;
};

}  // namespace lathe::machine
