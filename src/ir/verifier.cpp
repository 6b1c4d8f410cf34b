// The checks run in an order that lets each rely on those before it: first that every index is in range and the blocks
// are well formed, then the types, and last the dominance of definitions over uses.
#include "ir/verifier.h"

#include <algorithm>

#include "ir/dominators.h"
#include "support/error.h"

namespace lathe::ir {
namespace {

bool has_integers(Type type) { return type.kind() == TypeKind::integer; }
bool has_pointers(Type type) { return type.kind() == TypeKind::pointer; }
bool has_floats(Type type) { return type.element().is_float(); }
bool has_bits(Type type) { return has_integers(type) || has_pointers(type) || has_floats(type); }
bool same_shape(Type a, Type b) { return a.is_vector() == b.is_vector() && a.lanes() == b.lanes(); }

class Verifier {
 public:
  explicit Verifier(const Function& function)
      : function_(function), tables_(function.tables()), block_of_(function.arena(), function.insts.size()) {}

  void run() {
    if (function_.order.empty()) fail("invalid IR: the function has no blocks");
    if (function_.locations.size() != function_.insts.size()) fail("invalid IR: not every value has a location");
    for (const BlockId block : function_.order) check_extent(block);
    for (const BlockId block : function_.order) check_block(block);
    const FlowGraph graph(function_);
    const Dominators dominators(graph);
    for (const BlockId block : graph.order()) check_dominance(block, graph, dominators);
  }

 private:
  // Reports a fault in the current instruction. The printer cannot be trusted with it, so it is shown in raw form.
  [[noreturn]] void reject(std::string_view problem) const {
    std::string where = concat("b", block_.index);
    if (value_) {
      const Inst& inst = function_[value_];
      append(where, ": %v", value_.index, " = ", inst.op(), ' ', inst.type());
      if (!inst.has_list() || in_pool(inst.list(), function_.lists.size()))
        for (const Value operand : function_.operands(inst))
          append(where, ", ", exists(operand) ? to_string(function_.type(operand)) : "?", " %v", operand.index);
    }
    fail("invalid IR: ", problem, ", in ", where);
  }
  void require(bool condition, std::string_view problem) const {
    if (!condition) [[unlikely]] {
      reject(problem);
    }
  }

  static bool in_pool(Slice slice, u32 size) { return u64{slice.start} + slice.count <= size; }
  bool exists(Value value) const { return value.index < function_.insts.size(); }
  bool is_built(BlockId block) const { return block.index < function_.block_count() && function_.terminator(block); }
  Type type(Value value) const { return function_.type(value); }
  Value producer(Value result) const { return Value(result.index - function_[result].payload() - 1); }

  void check_extent(BlockId id) {
    block_ = id;
    value_ = {};
    require(is_built(id) && exists(function_.terminator(id)), "the block has no terminator");
    const Block& block = function_.blocks[id];
    require(in_pool({block.first, block.phi_count}, block.terminator.index), "the block ends before it starts");
    require(in_pool(block.edges, function_.edge_pool.size()), "the block's edges are out of range");
    for (const Value value : IdRange<Value>{block.first, block.terminator.index + 1}) {
      value_ = value;
      const Inst& inst = function_[value];
      const u32 position = value.index - block.first;
      require((inst.op() == Op::phi) == (position < block.phi_count), "phis must come first");
      require(inst.op() != Op::phi || inst.payload() == position, "the phi has the wrong number");
      require(inst.has(OpInfo::terminator) == (value == block.terminator), "a terminator must come last");
      require(!block_of_[value], "the instruction is in two blocks");
      if (!inst.has(OpInfo::leaf)) block_of_[value] = id;
    }
  }

  void check_block(BlockId block) {
    block_ = block;
    for (const Value value : function_.body(block)) check_instruction(value);
    check_instruction(function_.terminator(block));
    const Span<const Edge> edges = function_.edges(block);
    for (u32 index = 0; index < edges.size(); ++index) check_edge(edges[index], index);
  }

  void check_edge(const Edge& edge, u32 index) {
    require(is_built(edge.target) && block_of_[function_.terminator(edge.target)], "an edge leads to no block");
    require(edge.target != function_.entry(), "an edge leads to the entry block");
    const IdRange<Value> phis = function_.phis(edge.target);
    require(in_pool({edge.arguments, phis.size()}, function_.lists.size()), "an edge has too few arguments");
    for (u32 i = 0; i < phis.size(); ++i) {
      const Value argument = function_.arguments(edge)[i];
      check_operand(argument);
      require(type(argument) == type(phis[i]), "an edge's argument and its phi differ in type");
    }
    const bool unwinds = function_.op(value_) == Op::invoke && index == 1;
    require(unwinds == (function_.op(*function_.body(edge.target).begin()) == Op::landing_pad),
            "the edges that unwind, and no others, must lead to landing pads");
  }

  void check_operand(Value operand) {
    require(exists(operand), "an operand does not exist");
    require(!type(operand).is_void() && type(operand) != types::results, "an operand has no value");
    if (function_[operand].has(OpInfo::leaf)) return check_leaf(operand);
    require(bool{block_of_[operand]}, "an operand is in no block");
  }

  void check_leaf(Value leaf) {
    const Inst& inst = function_[leaf];
    const Type kind = inst.type();
    const u32 index = inst.payload();
    switch (inst.op()) {
      case Op::argument:
        return require(index < function_.signature.params.size() && function_.signature.params[index].type == kind,
                       "an argument does not match the signature");
      case Op::constant:
        return require(
            has_bits(kind) && !kind.is_vector() && kind.bits() <= 64 && fits_unsigned(inst.bits(), kind.bits()),
            "a constant does not fit its type");
      case Op::wide_constant:
        return require(
            !kind.is_vector() && kind.bits() > 64 && in_pool({index, (kind.bits() + 63) / 64}, tables_.words.size()),
            "a wide constant does not fit its type");
      case Op::vector_constant:
        require(kind.is_vector() && in_pool(inst.list(), function_.lists.size()) && inst.list().count == kind.lanes(),
                "a vector constant has the wrong number of lanes");
        for (const Value lane : function_.operands(inst))
          require(exists(lane) && function_[lane].has(OpInfo::leaf) && type(lane) == kind.element(),
                  "a vector constant has a bad lane");
        return;
      case Op::zero_aggregate: return require(kind.is_aggregate(), "a zero aggregate is not an aggregate");
      case Op::global_address: return require(index < function_.module().globals.size(), "a global does not exist");
      case Op::external_address: return require(index < tables_.externals.size(), "a routine does not exist");
      case Op::block_address: return require(index < function_.labels.size(), "a label does not exist");
      case Op::stack_slot: return require(index < tables_.slots.size(), "a slot does not exist");
      case Op::result:
        return require(index < leaf.index && type(producer(leaf)) == types::results && block_of_[producer(leaf)],
                       "a result follows no instruction that has several");
      default: return require(inst.op() != Op::forward, "a placeholder was never replaced");
    }
  }

  void check_instruction(Value value) {
    value_ = value;
    const Inst& inst = function_[value];
    require(!inst.has_list() || in_pool(inst.list(), function_.lists.size()), "the operands are out of range");
    for (const Value operand : function_.operands(inst)) check_operand(operand);
    const LocationId location = function_.locations[value];
    require(!location || location.index < tables_.locations.size(), "the location does not exist");
    require(is_well_typed(inst), "the types do not suit the operation");
    if (inst.has(OpInfo::terminator)) require(has_right_edges(inst), "the block has the wrong number of edges");
    if (inst.op() == Op::landing_pad)
      require(*function_.body(block_).begin() == value, "a landing pad must follow the phis");
  }

  bool all_have(Span<const Value> values, Type expected) const {
    return std::ranges::all_of(values, [&](Value value) { return type(value) == expected; });
  }
  bool match(Span<const Value> values, Span<const Param> params) const {
    return std::ranges::equal(values, params,
                              [&](Value value, const Param& param) { return type(value) == param.type; });
  }

  // Operations that are not listed have only the checks that all share.
  bool is_well_typed(const Inst& inst) const {
    using enum Op;
    const Span<const Value> in = function_.operands(inst);
    const Type out = inst.type();
    const Type first = in.empty() ? types::none : type(in[0]);
    // clang-format off
    switch (inst.op()) {
      case add: case sub: case mul: case udiv: case sdiv: case urem: case srem: case bit_and: case bit_or: case bit_xor:
      case shl: case lshr: case ashr: case rotl: case rotr: case fshl: case fshr: case smin: case smax: case umin:
      case umax: case umul_high: case smul_high: case uadd_sat: case sadd_sat: case usub_sat: case ssub_sat:
      case ushl_sat: case sshl_sat: case abs: case ctpop: case ctlz: case cttz: case bswap: case bitreverse:
      case umul_halves: case smul_halves: case uaverage:
        return has_integers(out) && all_have(in, out);
      case uadd_overflow: case sadd_overflow: case usub_overflow: case ssub_overflow: case umul_overflow:
      case smul_overflow:
        return has_integers(first) && all_have(in, first) && out == first.with_element(types::i1);
      case fadd: case fsub: case fmul: case fdiv: case frem: case fneg: case fabs: case copysign: case sqrt: case fma:
      case fmuladd: case minnum: case maxnum: case minimum: case maximum: case floor: case ceil: case ftrunc: case rint:
      case nearbyint: case round: case roundeven:
        return has_floats(out) && all_have(in, out);
      case trunc: case zext: case sext: case fptrunc: case fpext: case fptoui: case fptosi: case fptoui_sat:
      case fptosi_sat: case uitofp: case sitofp:
        return same_shape(first, out) && converts(inst.op(), first, out);
      case shl_all: case lshr_all: case ashr_all:
        return out.is_vector() && first == out && type(in[1]) == types::i32;
      case load: case store: case atomic_rmw: case cmpxchg: case memcpy: case memmove: case memset:
        return accesses_memory_well(inst, in);
      case call: case invoke: case inline_asm: case asm_br:
        return matches_signature(inst, in);
      // clang-format on
      case ptr_add: return has_pointers(out) && first == out && type(in[1]) == out.as_integer();
      case is_fpclass: return has_floats(first) && out == first.with_element(types::i1);
      case math: return has_floats(first) && (inst.payload() & 255) < math_function_count;
      case icmp:
      case fcmp:
        return compares(inst, first) && has_floats(first) == (inst.op() == fcmp) &&
               out == first.with_element(types::i1);
      case lane_compare: return compares(inst, first) && out == first.as_integer();
      case select: return (first == types::i1 || first == out.with_element(types::i1)) && all_have(in.subspan(1), out);
      case lane_select: return first == out.as_integer() && all_have(in.subspan(1), out);
      case freeze: return first == out;
      case bitcast: return has_bits(first) && has_bits(out) && first.bits() == out.bits();
      case join_words: return out.is_float() && all_have(in, Type::integer(out.bits() / 2));
      case word_of: return first.is_float() && out == Type::integer(first.bits() / 2) && inst.payload() < 2;
      case convert_low: return converts(inst.reduction(), first, out);
      case extract_lane: return first.is_vector() && out == first.element() && type(in[1]).is_integer();
      case insert_lane:
        return out.is_vector() && first == out && type(in[1]) == out.element() && type(in[2]).is_integer();
      case shuffle:
        return first.is_vector() && all_have(in, first) && out.element() == first.element() && has_mask(inst);
      case build_vector: return out.is_vector() && in.size() == out.lanes() && all_have(in, out.element());
      case reduce: return !in.empty() && type(in.back()).is_vector() && type(in.back()).element() == out;
      case extract_value: return has_member(first, inst.payload(), out);
      case insert_value: return first == out && has_member(out, inst.payload(), type(in[1]));
      case build_aggregate:
        for (u32 index = 0; index < in.size(); ++index)
          if (!has_member(out, index, type(in[index]))) return false;
        return out.is_aggregate() && function_.module().types[out].count == in.size();
      case dynamic_alloca: return first.is_integer() && out.is_pointer();
      case lifetime_start:
      case lifetime_end: return inst.payload() < tables_.slots.size();
      case landing_pad: return inst.payload() < tables_.landing_pads.size();
      case is_constant: return out == types::i1;
      case object_size: return first.is_pointer() && out.is_integer();
      case assume:
      case cond_br: return first == types::i1;
      case switch_br: return first.is_integer() && all_have(in, first);
      case table_br: return first == function_.size_type();
      case indirect_br: return first.is_pointer();
      case ret: return match(in, function_.signature.results);
      default: return true;
    }
  }

  static bool converts(Op op, Type from, Type to) {
    const bool widens = to.element_bits() > from.element_bits();
    const bool narrows = to.element_bits() < from.element_bits();
    switch (op) {
      case Op::trunc: return has_integers(from) && has_integers(to) && narrows;
      case Op::zext:
      case Op::sext: return has_integers(from) && has_integers(to) && widens;
      case Op::fptrunc: return has_floats(from) && has_floats(to) && narrows;
      case Op::fpext: return has_floats(from) && has_floats(to) && widens;
      case Op::uitofp:
      case Op::sitofp: return has_integers(from) && has_floats(to);
      default: return has_floats(from) && has_integers(to);
    }
  }

  bool compares(const Inst& inst, Type compared) const {
    const Predicate predicate = inst.predicate();
    const bool suits = has_floats(compared) ? predicate <= Predicate::f_true
                                            : predicate >= Predicate::eq && predicate <= Predicate::sle;
    return suits && has_bits(compared) && type(inst[1]) == compared;
  }

  bool has_mask(const Inst& inst) const {
    const i32 limit = type(inst[0]).lanes() * 2;
    return in_pool({inst.payload(), inst.type().lanes()}, tables_.masks.size()) &&
           std::ranges::all_of(function_.mask(inst), [&](i32 lane) { return lane >= -1 && lane < limit; });
  }

  bool has_member(Type aggregate, u32 index, Type member) const {
    if (!aggregate.is_aggregate()) return false;
    const Aggregate& shape = function_.module().types[aggregate];
    return index < shape.count && shape.member(index) == member;
  }

  bool accesses_memory_well(const Inst& inst, Span<const Value> in) const {
    if (inst.has_list() && in.size() != 3) return false;
    if (!type(in[inst.op() == Op::store]).is_pointer()) return false;
    switch (inst.op()) {
      case Op::load: return !inst.type().is_void();
      case Op::store: return inst.type().is_void();
      case Op::atomic_rmw:
      case Op::cmpxchg: return all_have(in.subspan(1), inst.type());
      case Op::memset: return type(in[1]) == types::i8 && type(in[2]).is_integer();
      default: return type(in[1]).is_pointer() && type(in[2]).is_integer();
    }
  }

  bool matches_signature(const Inst& inst, Span<const Value> in) const {
    if (inst.payload() >= tables_.calls.size()) return false;
    const Call& details = function_.call(inst);
    const bool has_callee = inst.op() == Op::call || inst.op() == Op::invoke;
    if (has_callee ? in.empty() || !type(in.back()).is_pointer() : !details.assembly) return false;
    if (!match(in.first(in.size() - has_callee), details.signature.params)) return false;
    const Span<const Param> results = details.signature.results;
    if (results.size() < 2) return inst.type() == (results.empty() ? types::none : results[0].type);
    for (u32 index = 0; index < results.size(); ++index) {
      const Value result(value_.index + 1 + index);
      if (!exists(result) || function_[result] != Inst(Op::result, results[index].type, {}, {}, index)) return false;
    }
    return inst.type() == types::results;
  }

  bool has_right_edges(const Inst& inst) const {
    const size_t count = function_.edges(block_).size();
    switch (inst.op()) {
      case Op::br: return count == 1;
      case Op::cond_br:
      case Op::invoke: return count == 2;
      case Op::switch_br: return count == inst.list().count;
      case Op::table_br:
      case Op::asm_br: return count > 0;
      case Op::indirect_br: return true;
      default: return count == 0;
    }
  }

  void check_dominance(BlockId block, const FlowGraph& graph, const Dominators& dominators) {
    block_ = block;
    // `before` is the first value of this block that the use may not see.
    auto check_uses = [&](Span<const Value> uses, u32 before) {
      for (const Value use : uses) {
        const Value definition = function_.op(use) == Op::result ? producer(use) : use;
        const BlockId home = block_of_[definition];
        if (!home) continue;
        require(
            home == block ? definition.index < before : graph.is_reachable(home) && dominators.dominates(home, block),
            "a definition does not dominate its use");
      }
    };
    for (const Value value : function_.body(block)) {
      value_ = value;
      check_uses(function_.operands(value), value.index);
    }
    value_ = function_.terminator(block);
    check_uses(function_.operands(value_), value_.index);
    const Span<const Edge> edges = function_.edges(block);
    for (u32 index = 0; index < edges.size(); ++index) {
      const bool unwinds = function_.op(value_) == Op::invoke && index == 1;
      check_uses(function_.arguments(edges[index]), value_.index + !unwinds);
    }
  }

  const Function& function_;
  const Tables& tables_;
  IdVec<Value, BlockId> block_of_;  // None for a leaf.
  BlockId block_;
  Value value_;
};

}  // namespace

void verify(const Function& function) { Verifier(function).run(); }

}  // namespace lathe::ir
