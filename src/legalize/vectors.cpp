// Leaves only the vector types and operations that the target has.
//
// This file is the walk, and the crossing of calls. vector_pieces.h turns a vector of any type into registers, and
// vector_builder.h does in each register what the target has no instruction for.
//
// Needs: no aggregates. Leaves: scalars of any type, for the passes that follow.

#include "legalize/passes.h"
#include "legalize/splitter.h"
#include "legalize/vector_idioms.h"
#include "legalize/vector_pieces.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

// Whether this pass made the operation, in an earlier run.
bool is_legal_by_birth(Op op) { return op >= Op::lane_compare && op <= Op::lane_store; }

class VectorLegalizer final : public Splitter {
 public:
  VectorLegalizer(const Function& source, const Legality& target, Mode mode)
      : Splitter(source, target, mode), vectors_(build, target), made_as_(source.arena()) {
    for (const Edge& edge : old.edge_pool)
      for (const Value argument : old.arguments(edge))
        if (is_mask(old.type(argument))) note_mask_on_edge(argument);
  }

 private:
  // A mask that a phi takes must have the usual form, but its other users would rather have it as it was made.
  struct MaskOnEdge {
    bool is_on_edge = false;
    Values parts;
  };

  void note_mask_on_edge(Value mask) {
    made_as_.resize(old.insts.size());
    made_as_[mask].is_on_edge = true;
  }

  bool splits(Type type) const override { return type.is_vector() && !legality.has_type(type); }

  void part_types(Type type, Vec<Type>& out) const override {
    out.resize(out.size() + vectors_.layout.piece_count(type), vectors_.layout.piece_type(type));
  }

  void split_leaf(Value leaf, Vec<Value>& out) override { out.append(vectors_.constant(old, leaf).parts); }

  Pieces pieces(Value value) {
    if (!made_as_.empty() && !made_as_[value].parts.empty()) return {old.type(value), made_as_[value].parts};
    return {old.type(value), parts(value)};
  }

  void define_as(Value value, const Pieces& made) {
    if (made_as_.empty() || !made_as_[value].is_on_edge) return define(value, made.parts);
    made_as_[value].parts = made.parts;
    define(value, vectors_.usual_form(made).parts);
  }

  Value rewrite_whole(Value value) override {
    const Inst& inst = old[value];
    if (!is_vector_operation(old, inst) || is_legal_by_birth(inst.op()) || passes_vectors_on(inst)) return copy(value);
    split_operation(value);
    return new_value[value];
  }

  static bool passes_vectors_on(const Inst& inst) {
    const Op op = inst.op();
    return op == Op::call || op == Op::inline_asm || op == Op::intrinsic || op == Op::pure_intrinsic ||
           op == Op::va_arg;
  }

  void split_operation(Value value) override {
    const Inst& inst = old[value];
    Vec<Pieces> operands = make_vec<Pieces>();
    for (const Value operand : old.operands(inst)) operands.push_back(pieces(operand));
    auto scalar = [&](u32 index) { return operands[index].parts[0]; };
    const Type type = inst.type();
    switch (inst.op()) {
      case Op::load: return define_as(value, vectors_.load(type, scalar(0), inst.access()));
      case Op::store: return vectors_.store(operands[0], scalar(1), inst.access());
      case Op::masked_load:
      case Op::gather:
      case Op::expand_load:
        check_addressable(type);
        return define_as(value, vectors_.load_some(inst.op(), operands[0], operands[1], operands[2], inst.access()));
      case Op::masked_store:
      case Op::scatter:
      case Op::compress_store:
        check_addressable(operands[0].type);
        return vectors_.store_some(inst.op(), operands[0], operands[1], operands[2], inst.access());
      case Op::extract_lane: return define(value, extract(operands[0], scalar(1)));
      case Op::insert_lane: return define_as(value, insert(operands[0], scalar(1), scalar(2)));
      case Op::shuffle: return define_as(value, vectors_.shuffle(operands[0], operands[1], old.mask(inst)));
      case Op::build_vector: {
        Vec<Value> lanes = make_vec();
        for (u32 i = 0; i < operands.size(); ++i) lanes.push_back(scalar(i));
        return define_as(value, vectors_.from_lanes(type, lanes));
      }
      case Op::reduce:
        return define(value, vectors_.reduce(inst.reduction(), inst.flags(), operands.size() == 2 ? scalar(0) : Value(),
                                             operands.back()));
      case Op::trunc:
        if (const std::optional<Pieces> narrow = build.is_optimizing() ? try_narrow_operation(inst) : std::nullopt)
          return define_as(value, *narrow);
        return define_as(value, vectors_.lanewise(inst, operands));
      case Op::va_arg:
        if (vectors_.layout.piece_count(type) > 1) unsupported("'va_arg' of type ", type);
        return define(value, build.add({Op::va_arg, vectors_.layout.piece_type(type), scalar(0)}));
      case Op::intrinsic:
      case Op::pure_intrinsic:
        unsupported("the intrinsic '", old.module()[inst.global()].name, "' with this function's target features");
      case Op::atomic_rmw:
      case Op::cmpxchg: unsupported("an atomic update of ", type);
      default: return define_as(value, vectors_.lanewise(inst, operands));
    }
  }

  std::optional<Pieces> try_narrow_operation(const Inst& trunc) {
    const std::optional<NarrowOperation> match = match_narrow_operation(old, trunc);
    if (!match) return std::nullopt;
    if (!match->b) return vectors_.try_pack(match->op, pieces(match->a), trunc.type());
    auto narrow = [&](Value value) {
      return old.type(value) == trunc.type() ? pieces(value)
                                             : vectors_.splat(trunc.type(), *splat_constant(old, value));
    };
    return vectors_.try_instruction(match->op, narrow(match->a), narrow(match->b));
  }

  static void check_addressable(Type type) {
    if (type.element_bits() % 8) unsupported("a masked access to ", type, ", whose lanes are not whole bytes");
  }

  Value extract(const Pieces& vector, Value index) {
    if (fresh.op(index) != Op::constant) return vectors_.lane_at(vector, index);
    const u64 lane = fresh[index].bits();
    return lane < vector.type.lanes() ? vectors_.lane(vector, lane) : build.undef(vector.type.element());
  }

  Pieces insert(const Pieces& vector, Value element, Value index) {
    if (fresh.op(index) != Op::constant) return vectors_.insert_at(vector, element, index);
    const u64 lane = fresh[index].bits();
    return lane < vector.type.lanes() ? vectors_.insert(vector, element, lane) : vector;
  }

  // Calls. Lanes that are widened to cross one have anything in their new bits.

  void split_param(const Param& whole, Vec<Param>& out) const override {
    legality.check_vector_param(whole.type);
    Vec<Type> types = make_vec<Type>();
    const Type passed = vectors_.layout.passed_as(whole.type);
    if (passed.is_void()) {
      types.resize(whole.type.lanes(), whole.type.element());
    } else {
      part_types(passed, types);
    }
    append_pieces(whole, types, out);
  }

  bool converts(const Param& param) const override {
    const Type passed = vectors_.layout.passed_as(param.type);
    return passed.is_void() ? vectors_.layout.is_in_registers(param.type) : passed != param.type;
  }

  void to_params(const Param& param, Values parts, Vec<Value>& out) override {
    const Pieces vector{param.type, parts};
    const Type passed = vectors_.layout.passed_as(param.type);
    if (passed.is_void()) {
      for (u32 i = 0; i < param.type.lanes(); ++i) out.push_back(vectors_.lane(vector, i));
    } else {
      out.append(vectors_.lanewise({Op::sext, passed}, {&vector, 1}).parts);
    }
  }

  void from_params(const Param& param, Values received, Vec<Value>& out) override {
    const Pieces passed{vectors_.layout.passed_as(param.type), received};
    const Pieces vector = passed.type.is_void() ? vectors_.from_lanes(param.type, received)
                                                : vectors_.lanewise({Op::trunc, param.type}, {&passed, 1});
    out.append(vectors_.usual_form(vector).parts);
  }

  PieceBuilder vectors_;
  IdVec<Value, MaskOnEdge> made_as_;  // Empty if no mask is on an edge.
};

}  // namespace

void legalize_vectors(Function& function, const Legality& legality, Mode mode) {
  VectorLegalizer(function, legality, mode).run(function);
}

}  // namespace lathe::legalize
