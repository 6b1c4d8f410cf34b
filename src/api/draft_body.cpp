// Plays one function of a draft to a BodyBuilder.
//
// A draft does not know its values' types, so there can be no placeholders. Instead the blocks are played in reverse
// post-order, in which a definition comes before every use that it dominates.

#include "api/draft_reader.h"
#include "ir/cfg.h"
#include "read/body_builder.h"

namespace lathe::api {
namespace {

using ir::BlockId;
using ir::Op;
using ir::Value;
using Index = Draft::Index;
using Kind = Draft::Kind;

// In the order of lathe.h.
constexpr Op binary_ops[] = {Op::add,     Op::sub,  Op::mul,  Op::udiv, Op::sdiv,    Op::urem,
                             Op::srem,    Op::shl,  Op::lshr, Op::ashr, Op::bit_and, Op::bit_or,
                             Op::bit_xor, Op::fadd, Op::fsub, Op::fmul, Op::fdiv,    Op::frem};
static_assert(std::size(binary_ops) == LATHE_FREM - LATHE_ADD + 1);
static_assert(LATHE_BITCAST - LATHE_TRUNC == static_cast<int>(read::CastKind::bitcast));

// What reverse_post_order asks of a graph. A BlockId is a block's number in its function.
class BlockGraph {
 public:
  BlockGraph(const Draft& draft, const Draft::Global& function, Arena& arena)
      : arena_(arena), slices_(arena), edges_(arena) {
    for (const Index index : function.blocks) {
      const Index last = draft.blocks[index].last;
      const Slice targets = last == Draft::none ? Slice() : draft.instructions[last].targets;
      slices_.add({edges_.size(), targets.count});
      for (const Index target : draft[targets]) edges_.push_back({BlockId(draft.blocks[target].number)});
    }
  }

  Arena& arena() const { return arena_; }
  u32 block_count() const { return slices_.size(); }
  BlockId entry() const { return BlockId(0); }
  Span<const ir::Edge> edges(BlockId block) const { return edges_[slices_[block]]; }

 private:
  Arena& arena_;
  IdVec<BlockId, Slice> slices_;
  Vec<ir::Edge> edges_;
};

class BodyPlayer final : private read::OperandSource {
 public:
  BodyPlayer(const DraftReader& reader, ir::Function& function, u32 level)
      : reader_(reader),
        draft_(reader.draft),
        drafted_(draft_.globals[function.id().index]),
        function_(function),
        body_(reader.builder, function, level, *this, reader.builder.constants.end()) {}

  void play() {
    const Vec<BlockId> order = ir::reverse_post_order(BlockGraph(draft_, drafted_, arena_));
    for (const BlockId number : order) blocks_[number.index] = body_.build.new_block();
    for (u32 i = 0; i < function_.signature.params.size(); ++i) arguments_.push_back(body_.build.argument(i));
    try {
      for (const BlockId number : order) play_block(number.index);
      places_.push_back({function_.insts.size()});
      culprit_ = places_.size() - 1;
      body_.finish();
    } catch (Error& error) {
      if (!places_.empty() && places_[culprit_].block != Draft::none)
        append(error.message, " (at instruction ", places_[culprit_].position, " of block ", places_[culprit_].block,
               ')');
      throw;
    }
  }

 private:
  // Where the IR from one instruction on has come from. Blocks and their instructions count from 0.
  struct Place {
    u32 first_value;
    u32 block = Draft::none;
    u32 position = 0;
  };

  Value phi_operand(u32 reference, ir::Type) override { return find(reference); }
  std::string_view metadata_string(u32) override { fail("a built module has no metadata"); }
  void blame(Value instruction) override {
    for (u32 i = 0; i < places_.size() && places_[i].first_value <= instruction.index; ++i) culprit_ = i;
  }

  const read::Constant& constant(Draft::Reference reference) const {
    return reader_.builder.constants[read::ConstantId(Draft::index_of(reference))];
  }

  Value find(Draft::Reference reference) {
    if (Draft::is_constant(reference)) return body_.materialize(constant(reference));
    const Draft::Instruction& source = draft_.instructions[Draft::index_of(reference)];
    const Value value = source.kind == Kind::parameter ? arguments_[source.detail] : values_[source.number];
    if (!value) fail("an operand's definition does not dominate this use");
    return value;
  }

  Span<const Value> find_all(Span<const Draft::Reference> references) {
    operands_.clear();
    for (const Draft::Reference reference : references)
      operands_.push_back(Draft::is_constant(reference) ? find(reference) : body_.use(find(reference)));
    return operands_;
  }

  BlockId block(Index index) const { return blocks_[draft_.blocks[index].number]; }

  void play_block(u32 number) {
    body_.start_block(blocks_[number]);
    if (number == 0) {
      for (const Index index : drafted_.slots) {
        const Draft::Instruction& slot = draft_.instructions[index];
        values_[slot.number] = body_.allocate(reader_.types[slot.type], {}, 0);
      }
    }
    Index index = draft_.blocks[drafted_.blocks[number]].first;
    for (u32 position = 0; body_.build.current_block(); ++position) {
      culprit_ = places_.size();
      places_.push_back({function_.insts.size(), number, position});
      if (index == Draft::none) fail("the block does not end");
      const Draft::Instruction& instruction = draft_.instructions[index];
      values_[instruction.number] = play_instruction(instruction);
      index = instruction.next;
    }
  }

  Value play_instruction(const Draft::Instruction& instruction) {
    if (instruction.kind == Kind::call) return play_call(instruction);
    const Span<const Value> v = find_all(draft_[instruction.operands]);
    const ir::Type type = instruction.type == Draft::none ? ir::Type() : reader_.types[instruction.type];
    switch (instruction.kind) {
      case Kind::unary: return instruction.detail == LATHE_FNEG ? body_.negate(v[0], 0) : body_.freeze(v[0]);
      case Kind::binary: return play_binary(instruction.detail, v[0], v[1]);
      case Kind::cast: return body_.cast(static_cast<read::CastKind>(instruction.detail - LATHE_TRUNC), v[0], type, 0);
      case Kind::select: return body_.select(v[0], v[1], v[2]);
      case Kind::extract:
        return is_vector(v[0]) ? body_.extract_lane(v[0], v[1]) : body_.extract_value(v[0], member_index(v[1]));
      case Kind::insert:
        return is_vector(v[0]) ? body_.insert_lane(v[0], v[2], v[1])
                               : body_.insert_value(v[0], v[2], member_index(v[1]));
      case Kind::allocate: return body_.allocate(type, v[0], 0);
      case Kind::load: return body_.load(type, v[0], access(type));
      case Kind::store: body_.store(v[0], v[1], access(body_.type(v[0]))); return {};
      case Kind::element: return body_.element_pointer(type, v[0], v.subspan(1), false);
      case Kind::phi: return play_phi(type, instruction.extras);
      default: play_terminator(instruction, v); return {};
    }
  }

  bool is_vector(Value value) const { return body_.type(value).is_vector(); }
  ir::Access access(ir::Type type) const { return ir::Access::aligned(function_.module().types.alignment(type)); }

  Span<const u64> member_index(Value index) {
    if (function_.op(index) != Op::constant || !body_.type(index).is_integer())
      fail("a member's index must be a constant integer");
    return {arena_.make(function_[index].bits()), 1};
  }

  Value play_binary(u32 operation, Value a, Value b) {
    using ir::Predicate;
    if (operation >= LATHE_FOEQ)
      return body_.compare(operation - LATHE_FOEQ + static_cast<u8>(Predicate::f_oeq), a, b, 0);
    if (operation >= LATHE_EQ) return body_.compare(operation - LATHE_EQ + static_cast<u8>(Predicate::eq), a, b, 0);
    return body_.binary(binary_ops[operation - LATHE_ADD], a, b, 0);
  }

  Value play_call(const Draft::Instruction& call) {
    const Span<const Draft::Reference> operands = draft_[call.operands];
    read::CallSite& site = body_.begin_call();
    site.type = &reader_.function_types[call.type];
    site.attributes = &reader_.attributes(call.extras, arena_);
    Draft::is_constant(operands[0]) ? body_.set_callee(constant(operands[0]))
                                    : body_.set_callee(body_.use(find(operands[0])));
    site.arguments.append(find_all(operands.subspan(1)));
    return body_.call();
  }

  Value play_phi(ir::Type type, Index first) {
    const Value phi = body_.phi(type);
    for (Index index = first; index != Draft::none; index = draft_.incoming[index].next)
      if (const BlockId from = block(draft_.incoming[index].from))
        body_.add_incoming(from, draft_.incoming[index].value);
    return phi;
  }

  void play_terminator(const Draft::Instruction& terminator, Span<const Value> operands) {
    Vec<BlockId> targets(arena_);
    for (const Index target : draft_[terminator.targets]) targets.push_back(block(target));
    switch (terminator.kind) {
      case Kind::return_: return body_.ret(operands.empty() ? Value() : operands[0]);
      case Kind::jump: return body_.br(targets[0]);
      case Kind::branch: return body_.cond_br(operands[0], targets[0], targets[1]);
      case Kind::switch_: return body_.switch_br(operands, targets);
      default: return body_.unreachable();
    }
  }

  const DraftReader& reader_;
  const Draft& draft_;
  const Draft::Global& drafted_;
  ir::Function& function_;
  Arena& arena_ = function_.arena();
  read::BodyBuilder body_;
  // By their numbers in the function. Those that cannot be reached stay none.
  Vec<BlockId> blocks_{arena_, static_cast<u32>(drafted_.blocks.size())};
  Vec<Value> values_{arena_, drafted_.instruction_count};
  Vec<Value> arguments_{arena_};
  Vec<Value> operands_{arena_};
  Vec<Place> places_{arena_};
  u32 culprit_ = 0;  // The place that an error would lie at.
};

}  // namespace

void DraftReader::read_body(ir::Function& function, u32 level) const { BodyPlayer(*this, function, level).play(); }

}  // namespace lathe::api
