// Appends instructions to a function, one whole block after another.
//
// In `optimize` mode it folds as it goes, and returns an earlier equal instruction in place of a new one. So the
// value that comes back need not have the operation that was asked for.
#pragma once

#include <initializer_list>

#include "ir/function.h"

namespace lathe::ir {

class GrowingDominators;

class Builder {
 public:
  enum class Mode : u8 { verbatim, optimize };
  using Values = Span<const Value>;

  // Sees each instruction that `add` is about to append, and may build something else in its place.
  class Filter {
   public:
    virtual bool accepts(const Inst& inst) const = 0;
    virtual Value replace(const Inst& inst) = 0;

   protected:
    ~Filter() = default;
  };

  Builder(Function& function, Mode mode);

  // Makes room for about this many more instructions.
  void reserve(u32 count);

  Function& function() const { return function_; }
  bool is_optimizing() const { return mode_ == Mode::optimize; }
  Type type(Value value) const { return function_.type(value); }
  const Inst& operator[](Value value) const { return function_[value]; }

  // Blocks. Phis are added straight after `start_block`, and a terminator ends the block.
  BlockId new_block() { return function_.blocks.add({}); }
  void start_block(BlockId block);
  BlockId current_block() const { return block_; }  // None after a terminator.
  Value phi(Type type);
  Edge edge(BlockId target, Values arguments = {}, u32 weight = 0) {
    return {target, weight, function_.lists.append(arguments).start};
  }
  // Gives the current block its edges. It comes just before the terminator.
  void set_edges(Span<const Edge> edges) { function_.blocks[block_].edges = function_.edge_pool.append(edges); }
  void br(const Edge& to);
  void cond_br(Value condition, const Edge& if_true, const Edge& if_false);

  // Leaves, which need no current block.
  Value argument(u32 index) { return append({Op::argument, function_.signature.params[index].type, {}, {}, index}); }
  // Of any scalar or vector type: `bits` is cut or zero-extended to a lane's width, and repeated in each lane.
  Value constant(Type type, u64 bits);
  Value signed_constant(Type type, i64 value);
  // A scalar of any width, low word first. Missing words are zero.
  Value wide_constant(Type type, Span<const u64> words);
  Value zero(Type type) { return type.is_aggregate() ? add({Op::zero_aggregate, type}) : constant(type, 0); }
  Value undef(Type type) { return add({Op::undef, type}); }
  Value global_address(Type type, GlobalId global, i64 offset = 0) {
    return add(Inst::with_bits(Op::global_address, type, offset, global.index));
  }
  Value external_address(std::string_view name);
  Value stack_slot(const StackSlot& slot);
  // A value that will be built later, and then named by `resolve`.
  Value placeholder(Type type);
  void resolve(Value placeholder, Value value) { function_[placeholder].set_payload(value.index); }

  // Any instruction whose operands are held in place. It is passed in registers, since copying one that was just
  // stored word by word would stall.
  Value add(Inst inst) { return mode_ == Mode::verbatim && !filter ? append(inst) : add_with_care(inst); }
  Value add_list(Op op, Type type, Values operands, u32 payload = 0);
  Value add_list(Op op, Type type, std::initializer_list<Value> operands, u32 payload = 0) {
    return add_list(op, type, Values(operands.begin(), operands.size()), payload);
  }

  Value unary(Op op, Value a, u32 flags = 0) { return add({op, type(a), a, {}, flags}); }
  Value binary(Op op, Value a, Value b, u32 flags = 0) { return add({op, type(a), a, b, flags}); }
  Value binary(Op op, Value a, u64 b, u32 flags = 0) { return binary(op, a, constant(type(a), b), flags); }
  Value ternary(Op op, Type result, Value a, Value b, Value c) { return add({op, result, a, b, c.index}); }
  Value select(Value condition, Value a, Value b) { return ternary(Op::select, type(a), condition, a, b); }
  Value compare(Predicate predicate, Value a, Value b, u32 flags = 0) {
    const Op op = predicate < Predicate::eq ? Op::fcmp : Op::icmp;
    return add({op, type(a).with_element(types::i1), a, b, flags | static_cast<u32>(predicate)});
  }
  // Gives `a` itself if it already has the type.
  Value cast(Op op, Type to, Value a, u32 flags = 0) { return type(a) == to ? a : add({op, to, a, {}, flags}); }
  // Truncates an integer, or extends it with `extension`.
  Value resize(Op extension, Type to, Value a) {
    return cast(to.element_bits() < type(a).element_bits() ? Op::trunc : extension, to, a);
  }
  Value offset_pointer(Value pointer, i64 offset, u32 flags = 0);
  Value load(Type type, Value address, Access access) { return add({Op::load, type, address, {}, access.payload()}); }
  void store(Value value, Value address, Access access) { add({Op::store, {}, value, address, access.payload()}); }
  // A vector_constant if every lane is constant.
  Value build_vector(Type type, Values lanes);
  Value extract_lane(Value vector, u32 lane) {
    return add({Op::extract_lane, type(vector).element(), vector, constant(types::i32, lane)});
  }
  Value shuffle(Value a, Value b, Span<const i32> mask);

  // A call, invoke, inline_asm or asm_br. With several results it has type `results`, and is followed by them.
  Value call(Op op, const Call& details, Values operands);
  // The `index`th result of a call, or of a landing_pad that `add_results` followed.
  Value result(Value call, u32 index) const {
    return type(call) == types::results ? Value(call.index + 1 + index) : call;
  }
  void add_results(Span<const Param> results);

  // Replaces placeholders. Fails if one was never resolved.
  void finish();

  LocationId location;  // Given to each new instruction.
  Filter* filter = nullptr;
  const GrowingDominators* dominators = nullptr;  // Without them, values are numbered only within a block.

 private:
  struct Numbered {
    Value value;
    BlockId block;
  };
  Value append(Inst inst) {
    const Value value = function_.insts.add(inst);
    function_.locations.push_back(location);
    if (inst.has(OpInfo::terminator)) {
      function_.blocks[block_].terminator = value;
      block_ = {};
    }
    return value;
  }
  Value add_with_care(Inst inst);
  Value number(const Inst& inst);
  void grow_numbering(u32 size);

  Function& function_;
  Mode mode_;
  BlockId block_;
  bool has_placeholders_ = false;
  Vec<Numbered> numbered_;  // An open-addressed hash table of floating instructions.
  u32 numbered_count_ = 0;
};

}  // namespace lathe::ir
