// The skeleton of a pass that replaces each value of certain types with a run of parts.
//
// The skeleton splits whatever only passes values on: the signature, arguments, phis, edges, calls, inline assembly,
// returns and undef. A pass says which types it splits and into what, and rewrites the other instructions that make
// or use them. One part is enough, and so is none: widening a type is splitting it in one.
#pragma once

#include "ir/rewriter.h"
#include "legalize/lowering.h"

namespace lathe::legalize {

class Splitter : public ir::Rewriter<Splitter> {
 public:
  using Values = Span<const ir::Value>;

  Splitter(const ir::Function& source, const Legality& target, ir::Builder::Mode mode);
  virtual ~Splitter() = default;

  void run(ir::Function& function);

 protected:
  // Never asked about a scalar that the target has.
  virtual bool splits(ir::Type type) const = 0;
  // Appends the types of a split type's parts.
  virtual void part_types(ir::Type type, Vec<ir::Type>& out) const = 0;
  // Appends the parts of a constant or an address. They must be leaves.
  virtual void split_leaf(ir::Value leaf, Vec<ir::Value>& out) = 0;
  // Rewrites an instruction whose result or some operand is split, and gives any result to `define`.
  virtual void split_operation(ir::Value value) = 0;
  // Rewrites any other instruction but a phi or a terminator.
  virtual ir::Value rewrite_whole(ir::Value value) { return copy(value); }

  // How a value of a split type crosses a call. By default its parts cross as they are.
  virtual void split_param(const ir::Param& whole, Vec<ir::Param>& out) const;
  // Whether the next two must be called to turn parts into what `split_param` describes, and back.
  virtual bool converts(const ir::Param&) const { return false; }
  virtual void to_params(const ir::Param&, Values, Vec<ir::Value>&) {}
  virtual void from_params(const ir::Param&, Values, Vec<ir::Value>&) {}
  // Whether a signature's one result, before splitting, goes through a hidden pointer instead. If so the last two
  // move the old value through it.
  virtual bool returns_in_memory(const ir::Signature&) const { return false; }
  virtual void store_result(ir::Value, ir::Value /*address*/) {}
  virtual void load_result(ir::Value, ir::Value /*address*/) {}

  bool is_split(ir::Type type) const { return !legality.has_scalar(type) && splits(type); }
  bool is_split(ir::Value value) const { return is_split(old.type(value)); }
  // The parts of an old value. One that is not split is its own single part. The span stays valid.
  Values parts(ir::Value value);
  // Says what an old value became: its parts, or a single value if its type is not split.
  void define(ir::Value value, Values made);
  void define(ir::Value value, ir::Value made) { define(value, {&made, 1}); }
  // The same, without copying: `value` is some of the parts of `whole`.
  void define_within(ir::Value value, ir::Value whole, Slice run);
  // The parts of a value that nothing else will ask for, to change in place.
  Span<ir::Value> mutable_parts(ir::Value value) { return pool_[runs_[value]]; }
  // Appends one Param for each of the types, each of which remembers that it is a piece of `whole`.
  static void append_pieces(const ir::Param& whole, Span<const ir::Type> types, Vec<ir::Param>& out);
  template <typename T = ir::Value>
  Vec<T> make_vec() const {
    return Vec<T>(old.arena());
  }

  const Legality& legality;
  Lowering lowering;

 private:
  friend class ir::Rewriter<Splitter>;

  void rewrite_block(ir::BlockId block);
  ir::Value rewrite_phi(ir::Value phi);
  ir::Value rewrite(ir::Value value);
  void rewrite_argument(ir::Value phi, ir::Value argument, Vec<ir::Value>& out);
  void rewrite_terminator(ir::BlockId block, ir::Value terminator);

  bool touches_split_type(ir::Value value) const;
  bool must_split_call(ir::Value call) const;
  Span<const ir::Param> split_params(Span<const ir::Param> params, const ir::Param* first = nullptr) const;
  ir::Signature split_signature(const ir::Signature& signature, bool in_memory) const;
  void pass(const ir::Param& param, ir::Value value, Vec<ir::Value>& out);
  template <typename Source>
  void receive(const ir::Param& param, ir::Value value, u32& next, Source source);
  void receive_arguments();
  void split_call(ir::Value call, ir::BlockId block);
  void receive_results(ir::Value call, ir::Value made, ir::Value memory);
  void split_return(ir::Value ret);

  static constexpr u32 undefined = ~0U;
  IdVec<ir::Value, Slice> runs_;
  Vec<ir::Value> pool_;
  bool result_in_memory_ = false;
  ir::Value result_address_;
};

}  // namespace lathe::legalize
