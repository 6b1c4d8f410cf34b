// Turns LLVM's instructions into Lathe's, for either reader.
//
// Each method checks its operands as LLVM's verifier would, so that no ill-formed function reaches a later stage.
// A reader passes every operand that is not a fresh constant through `use`, and ends with `finish`.
//
// The methods are spread over body_values, body_control, body_constants, body_calls and the two for intrinsics.
#pragma once

#include "ir/builder.h"
#include "read/dominance.h"
#include "read/flags.h"
#include "read/module_builder.h"

namespace lathe::read {

using ir::BlockId;
using ir::GlobalId;
using ir::Op;
using ir::Value;

// Operands that are looked up late, by a number that only their reader understands.
class OperandSource {
 public:
  // Called once the whole body has been read. It does not pass the value through `use`.
  virtual Value phi_operand(u32 reference, Type type) = 0;
  virtual std::string_view metadata_string(u32 reference) = 0;
  // Says that the error about to be thrown lies in this instruction, which was read some time ago.
  virtual void blame(Value instruction) = 0;

 protected:
  ~OperandSource() = default;
};

struct CallSite {
  explicit CallSite(Arena& arena) : arguments(arena), metadata(arena) {}

  const FunctionType* type = nullptr;
  const AttributeList* attributes = &no_attributes;
  ir::CallingConvention convention = ir::CallingConvention::c;
  ir::TailCall tail = ir::TailCall::no;
  bool forbids_tail_call = false;
  u32 flags = 0;
  Vec<Value> arguments;     // But for metadata.
  Vec<u32> metadata;        // The other arguments, for OperandSource::metadata_string.
  std::string_view bundle;  // The tag of any operand bundle.

  // Set by BodyBuilder::set_callee.
  Value callee;     // None for intrinsics and inline assembly.
  GlobalId direct;  // If the callee is a function that the module names.
  const ir::InlineAsm* assembly = nullptr;
  Intrinsic intrinsic;
  std::string_view intrinsic_name;
};

void check_cast(const ir::TypeTable& table, CastKind kind, Type from, Type to);

class BodyBuilder {
 public:
  using Values = Span<const Value>;

  // The ids of the function's own constants start at `first_constant`.
  BodyBuilder(const ModuleBuilder& module, ir::Function& function, u32 level, OperandSource& source,
              u32 first_constant);

  Type type(Value value) const { return function_.type(value); }
  void expect_type(Value value, Type expected) const {
    if (type(value) != expected) fail_type(value, spell(types_, expected));
  }

  bool is_unoptimized() const { return level_ >= 3; }  // The input is: it has come straight from a front end.

  // Operands.
  Value use(Value value) {
    const ir::Inst& inst = function_[value];
    if (inst.has(ir::OpInfo::leaf) ? inst.op() == Op::forward : is_distant(value))
      distant_uses_.push_back({value, build.current_block(), function_.insts.size()});
    return value;
  }
  void resolve(Value placeholder, Value value);
  // The result is available everywhere if it is a leaf; otherwise only here.
  Value materialize(const Constant& constant);

  // Arithmetic and conversion.
  Value binary(Op op, Value a, Value b, u32 flags);
  Value negate(Value a, u32 flags);
  Value compare(u64 predicate, Value a, Value b, u32 flags);
  Value cast(CastKind kind, Value a, Type to, u32 flags);
  Value select(Value condition, Value a, Value b);
  Value freeze(Value a) { return build.unary(Op::freeze, a); }
  Value element_pointer(Type source, Value base, Values indices, bool in_bounds);

  // Vectors and aggregates.
  Value extract_lane(Value vector, Value lane);
  Value insert_lane(Value vector, Value element, Value lane);
  Value shuffle(Value a, Value b, const Constant& mask);
  Value extract_value(Value aggregate, Span<const u64> indices);
  Value insert_value(Value aggregate, Value element, Span<const u64> indices);

  // Memory. `count` may be none.
  Value allocate(Type element, Value count, u64 alignment);
  Value load(Type loaded, Value address, ir::Access access);
  void store(Value value, Value address, ir::Access access);
  Value atomic_rmw(Value address, Value value, ir::Access access);
  Value cmpxchg(Value address, Value expected, Value desired, ir::Access access, ir::Ordering on_failure);
  void fence(ir::Access access);
  // Does nothing unless the instruction is a load or a store.
  void set_alias_class(Value instruction, ir::AliasClass kind);
  Value next_variadic(Value list, Type result);

  // Comes first in the entry block.
  void assume_parameter_ranges(Values arguments);

  // Calls: `begin_call`, then `set_callee`, then the arguments, then one of the last three.
  CallSite& begin_call();
  void set_callee(const Constant& callee);
  void set_callee(Value callee);
  void set_undeclared_intrinsic(std::string_view name);  // This one needs the site's type.
  Value call();
  Value invoke(BlockId normal, BlockId unwind);
  Value asm_branch(Span<const BlockId> targets);

  // Blocks. The first to be started is the entry.
  void start_block(BlockId block);
  Value phi(Type type);
  void add_incoming(BlockId from, u32 reference) { incoming_.push_back({last_phi_, from, reference}); }
  // Gives the type infos of a catch, or of a filter.
  ir::LandingPad::Clause clause(bool is_filter, const Constant& operand);
  Value landing_pad(Type result, bool is_cleanup, Span<const ir::LandingPad::Clause> clauses);

  // Terminators. For `ret`, `value` may be none. A switch's operands and targets are as in Op::switch_br.
  void ret(Value value);
  void br(BlockId target);
  void cond_br(Value condition, BlockId if_true, BlockId if_false);
  void switch_br(Values operands, Span<const BlockId> targets);
  void indirect_br(Value address, Span<const BlockId> targets);
  void resume(Value exception);
  void unreachable() { build.add({Op::unreachable, {}}); }
  // Ignores weights that do not match the block's edges.
  void set_weights(BlockId block, Span<const u32> weights);

  // Every block has been built, and every placeholder resolved.
  void finish();

  ir::Builder build;
  ConstantPool constants;

 private:
  struct Incoming {
    Value phi;
    BlockId from;
    u32 reference;
  };
  // What the last llvm.expect said, followed through comparisons and casts to its block's branch.
  struct Expectation {
    Value value;
    BlockId block;
    u64 bits = 0;
    u32 weight = 0;
    u32 other_weight = 0;
  };

  // The entry's instructions dominate every other block.
  bool is_distant(Value value) const { return value.index - entry_end_ < block_start_ - entry_end_; }
  [[noreturn]] void fail_type(Value value, std::string_view expected) const;
  void expect_pointer(Value value) const {
    if (!type(value).is_pointer()) fail_type(value, "a pointer");
  }
  u64 immediate(Value value) const;

  // body_values.cpp
  Value splat(Value value, Type shape);
  Value scaled_index(Value index, u64 stride, Type offset_type, bool in_bounds);
  Value vector_element_pointer(Type source, Value base, Values indices, Type shape);
  u64 field_index(Value index) const;
  Type member_type(Type aggregate, u64 index) const;
  Value member(Value aggregate, u64 index);
  void check_atomic(Type accessed) const;
  void follow_expectation(Value result, ir::Inst inst);

  // body_control.cpp
  void set_edges(Span<const BlockId> targets);
  void check_cases(Values cases);
  void weigh_cases(Values operands);
  [[noreturn]] void fail_at(Value instruction, std::string_view message) const;
  void check_edges() const;
  void connect_phis();
  void set_phi_argument(u32 position, const Incoming& incoming);

  // body_constants.cpp
  void need_block();
  Value materialize_members(const Constant& constant);
  Value materialize_expression(const Constant& constant);
  Value global_address(Type type, GlobalId global, i64 offset);

  // body_calls.cpp
  void assume_range(Value value, const ParamAttributes& attributes);
  void set_intrinsic(std::string_view name, const Intrinsic& intrinsic);
  void check_arguments() const;
  void check_intrinsic_type() const;
  ir::Signature call_signature();
  Value add_call(Op op);
  void upgrade_asm_labels(u32 label_count);

  // body_intrinsics.cpp
  Value call_intrinsic();
  Value plain_intrinsic();
  Value three_way_compare();
  Value strict_compare();
  Value block_memory();
  Value masked_memory();
  Value ask(const ir::Inst& question);
  void expect(Value value, Value likely, Value probability);
  void lifetime_marker();
  void drop_lifetime_markers();
  void clear_cache();

  // body_lane_intrinsics.cpp
  Value lane_intrinsic();
  u32 subvector_start(Type whole, Type part, Value index) const;
  Value insert_subvector(Value whole, Value part, Value index);

  u32 level_;
  const ModuleBuilder& module_;
  const ir::TypeTable& types_;
  ir::Function& function_;
  OperandSource& source_;
  CallSite site_;

  u32 entry_end_ = 0;
  u32 block_start_ = 0;
  Vec<DistantUse> distant_uses_;
  Value last_phi_;
  Vec<Incoming> incoming_;
  BlockId prologue_;  // Computes those operands of phis that are constant but not leaves.
  u32 constant_depth_ = 0;
  u32 constant_size_ = 0;
  Expectation expected_;
  bool has_lost_lifetime_ = false;
};

}  // namespace lathe::read
