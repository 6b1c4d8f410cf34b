// Operations that treat each lane alike, and reductions.
//
// An operation is tried on whole registers, then as its generic expansion, and at last lane by lane. The last is
// always right, and is the only way for what could trap on the lanes past a vector's end.

#include <algorithm>

#include "legalize/expand.h"
#include "legalize/lowering.h"
#include "legalize/vector_pieces.h"

namespace lathe::legalize {

using namespace ir;

namespace {

bool is_cast(Op op) { return op >= Op::trunc && op <= Op::sitofp; }

// Whether the generic expansion, on registers, beats scalar code.
bool is_worth_expanding(Op op, Type operand) {
  switch (op) {
    case Op::umul_high:
    case Op::smul_high:
    case Op::round:
    case Op::fptoui_sat:
    case Op::fptosi_sat:
    case Op::uitofp: return false;
    case Op::fptoui:
    case Op::umul_overflow:
    case Op::smul_overflow:
    case Op::ctlz:
    case Op::cttz: return operand.element_bits() <= 32;
    default: return true;
  }
}

// On i1, much of arithmetic is logic.
std::optional<Op> as_logic(Op op) {
  switch (op) {
    case Op::bit_xor:
    case Op::add:
    case Op::sub: return Op::bit_xor;
    case Op::bit_and:
    case Op::mul:
    case Op::umin:
    case Op::smax: return Op::bit_and;
    case Op::bit_or:
    case Op::umax:
    case Op::smin: return Op::bit_or;
    default: return std::nullopt;
  }
}

}  // namespace

Pieces PieceBuilder::lanewise(const Inst& inst, Span<const Pieces> operands) {
  if (inst.op() == Op::bitcast) return bitcast(operands[0], inst.type());
  if (inst.op() == Op::freeze) return freeze(operands[0]);
  if (inst.op() == Op::select && is_in_registers(operands[1]) && operands[0].type != Type::vector(types::i1, 1))
    return select(operands[0], operands[1], operands[2]);
  const bool fits_registers =
      !inst.has_list() && layout.is_in_registers(inst.type()) &&
      std::ranges::all_of(operands, [&](const Pieces& operand) { return is_in_registers(operand); });
  if (fits_registers)
    if (const Attempt result = in_registers(inst, operands)) return *result;
  return scalarize(inst, operands);
}

Pieces PieceBuilder::binary(Op op, const Pieces& a, const Pieces& b) {
  const Pieces operands[] = {a, b};
  return lanewise({op, a.type}, operands);
}

PieceBuilder::Attempt PieceBuilder::try_instruction(Op op, const Pieces& a, const Pieces& b) {
  return is_in_registers(a) && vectors_.has(op, piece_type(a)) ? binary(op, a, b) : Attempt();
}

PieceBuilder::Attempt PieceBuilder::in_registers(const Inst& inst, Span<const Pieces> operands) {
  const Type operand = operands[0].type;
  const Type piece = piece_type(operands[0]);
  if (operand.element().is_float() && operand.element() != piece.element()) {
    const bool touches_only_signs = inst.op() == Op::fneg || inst.op() == Op::fabs || inst.op() == Op::copysign;
    return touches_only_signs ? by_expansion(inst, operands) : std::nullopt;
  }
  if (function_.is_strict && inst.has(OpInfo::rounds)) {
    // Stray lanes and the steps of an expansion could raise exceptions of their own.
    const bool is_exact =
        operand == inst.type() && operand.lanes() % piece.lanes() == 0 && vectors_.has(inst.op(), piece);
    return is_exact ? piece_by_piece(inst, operands) : std::nullopt;
  }
  if (is_mask(operand) && !is_cast(inst.op())) return combine_masks(inst, operands);
  // A target may have double words in registers only to move them.
  if (const Value first = operands[0].parts[0]; piece.element() == types::i64 && !is_mask(operand) &&
                                                !vectors_.has({Op::add, piece, first, first}) &&
                                                !vectors_.has(Op::add, piece) && !vectors_.has(inst.op(), piece))
    return std::nullopt;
  const Attempt result = is_cast(inst.op()) ? cast(inst, operands[0]) : piece_by_piece(inst, operands);
  return result || is_mask(operand) ? result : by_expansion(inst, operands);
}

PieceBuilder::Attempt PieceBuilder::piece_by_piece(const Inst& inst, Span<const Pieces> operands) {
  const bool is_comparison = inst.op() == Op::icmp || inst.op() == Op::fcmp;
  if (is_division(inst.op()) || (is_mask(inst.type()) && !is_comparison)) return std::nullopt;
  const Type piece = piece_type(operands[0]);
  const Op op = is_comparison ? Op::lane_compare : inst.op() == Op::ptr_add ? Op::add : inst.op();
  Inst narrow(op, is_comparison ? piece.as_integer() : piece, {}, {},
              is_comparison ? inst.payload() & 255 : inst.payload());
  bool has_failed = false;
  const Values parts = collect(operands[0].parts.size(), [&](u32 index) {
    for (u32 i = 0; i < operands.size(); ++i) narrow[i] = operands[i].parts[index];
    const Value part = has_failed ? Value() : vectors_.try_emit(narrow);
    has_failed = !part;
    return part;
  });
  return has_failed ? Attempt() : Pieces{inst.type(), parts};
}

PieceBuilder::Attempt PieceBuilder::combine_masks(const Inst& inst, Span<const Pieces> operands) {
  const std::optional<Op> op = as_logic(inst.op());
  if (!op) return std::nullopt;
  const u32 width = common_mask_width(operands[0], operands[1]);
  const Pieces a = mask_at(operands[0], width);
  return Pieces{inst.type(), binary(*op, a, mask_at(operands[1], width)).parts};
}

Pieces PieceBuilder::select(const Pieces& condition, Pieces a, Pieces b) {
  const Type type = a.type;
  const bool is_per_lane = condition.type.is_vector();
  if (is_mask(type)) {
    const u32 width = is_per_lane ? piece_type(condition).element_bits() : common_mask_width(a, b);
    a = mask_at(a, width);
    b = mask_at(b, width);
  }
  const Pieces mask = is_per_lane ? mask_at(condition, piece_type(a).element_bits()) : condition;
  return {type, collect(a.parts.size(), [&](u32 i) {
            return is_per_lane ? vectors_.select(mask.parts[i], a.parts[i], b.parts[i])
                               : build_.select(mask.parts[0], a.parts[i], b.parts[i]);
          })};
}

Pieces PieceBuilder::freeze(const Pieces& vector) {
  return {vector.type, collect(vector.parts.size(), [&](u32 i) {
            const Value frozen = build_.unary(Op::freeze, vector.parts[i]);
            // A mask's undefined lanes need not be 0 or -1.
            const bool may_be_ragged =
                is_mask(vector.type) && is_in_registers(vector) && function_.op(vector.parts[i]) != Op::lane_compare;
            return may_be_ragged ? vectors_.sign_mask(frozen) : frozen;
          })};
}

std::optional<u64> PieceBuilder::constant_divisor(const Pieces& divisors) const {
  const std::optional<u64> divisor = splat_constant(function_, divisors.parts[0]);
  if (!divisor || *divisor == 0) return std::nullopt;
  const bool are_alike =
      std::ranges::all_of(divisors.parts, [&](Value part) { return splat_constant(function_, part) == divisor; });
  return are_alike && (divisors.type.element_bits() <= 32 || std::has_single_bit(*divisor)) ? divisor : std::nullopt;
}

// The expansion is built on whole vectors in a function of its own, and then replayed on pieces.
PieceBuilder::Attempt PieceBuilder::by_expansion(const Inst& inst, Span<const Pieces> operands) {
  const std::optional<u64> divisor = is_division(inst.op()) ? constant_divisor(operands[1]) : std::nullopt;
  if (is_division(inst.op()) ? !divisor : !is_worth_expanding(inst.op(), operands[0].type)) return std::nullopt;
  if (is_cast(inst.op()) && inst.type().element_bits() != operands[0].type.element_bits()) return std::nullopt;
  Function draft = function_.empty_copy();
  Builder drafting(draft, Builder::Mode::verbatim);
  Inst whole = inst;
  for (u32 i = 0; i < operands.size(); ++i) whole[i] = drafting.add({Op::argument, operands[i].type, {}, {}, i});
  const Value result = divisor ? divide_by_constant(drafting, whole, *divisor) : expand(drafting, whole);
  if (!result) return std::nullopt;

  IdVec<Value, Pieces> replayed(function_.arena());
  replayed.append(operands);
  for (const Value value : IdRange<Value>{replayed.size(), draft.insts.size()}) {
    const Inst& step = draft[value];
    if (step.has(OpInfo::leaf)) {
      replayed.add(step.type().is_vector() ? constant(draft, value) : Pieces{});
      continue;
    }
    Pieces inputs[3];
    const u32 count = info(step.op()).operands;
    for (u32 i = 0; i < count; ++i) inputs[i] = replayed[step[i]];
    replayed.add(lanewise(step, {inputs, count}));
  }
  return replayed[result];
}

Pieces PieceBuilder::scalarize(const Inst& inst, Span<const Pieces> operands) {
  const Type type = inst.type();
  return from_lanes(type, collect(type.lanes(), [&](u32 index) {
                      const Values lanes = collect(operands.size(), [&](u32 i) { return lane(operands[i], index); });
                      if (inst.has_list()) return build_.add_list(inst.op(), type.element(), lanes, inst.payload());
                      Inst scalar(inst.op(), type.element(), {}, {}, inst.payload());
                      for (u32 i = 0; i < lanes.size(); ++i) scalar[i] = lanes[i];
                      return build_.add(scalar);
                    }));
}

// Folds the upper half of the lanes onto the lower until two are left. `start` may be none.
Value PieceBuilder::reduce(Op op, u32 flags, Value start, Pieces vector) {
  if (is_mask(vector.type) && is_in_registers(vector)) return reduce_mask(*as_logic(op), vector);
  const bool is_ordered = (op == Op::fadd || op == Op::fmul) && !(flags & flag::allow_reassociation);
  Value total = start;
  auto include = [&](u32 index) {
    const Value element = lane(vector, index);
    total = total ? build_.binary(op, total, element, flags) : element;
  };
  while (!is_ordered && is_in_registers(vector) && vector.type.lanes() >= 4) {
    if (vector.type == piece_type(vector) && legality_.has_reduction(op, vector.type)) {
      const Value all = build_.add_list(Op::reduce, vector.type.element(), vector.parts, flags | static_cast<u32>(op));
      return total ? build_.binary(op, total, all, flags) : all;
    }
    const u32 half = vector.type.lanes() / 2;
    if (vector.type.lanes() % 2) include(half * 2);
    const Pieces halves[] = {slice(vector, 0, half), slice(vector, half, half)};
    vector = lanewise({op, halves[0].type, {}, {}, flags}, halves);
  }
  for (u32 index = 0; index < vector.type.lanes(); ++index) include(index);
  return total;
}

Value PieceBuilder::reduce_mask(Op op, const Pieces& mask) {
  const Value bits = mask_to_integer(mask);
  const Type type = function_.type(bits);
  if (op == Op::bit_xor) return build_.cast(Op::trunc, types::i1, build_.unary(Op::ctpop, bits));
  return op == Op::bit_or ? build_.compare(Predicate::ne, bits, build_.zero(type))
                          : build_.compare(Predicate::eq, bits, build_.signed_constant(type, -1));
}

}  // namespace lathe::legalize
