// memcpy, memmove, memset, memcmp and bcmp: a few loads and stores if the size is small and known, or else a call.
// Also the loads and stores that are less aligned than the target needs.

#include <algorithm>

#include "legalize/library.h"
#include "legalize/loop.h"
#include "legalize/lowering.h"

namespace lathe::legalize {

using namespace ir;

namespace {

constexpr u64 each_byte = 0x0101010101010101;

// Covers a block with the fewest accesses. The last may overlap the one before it: 7 bytes take two of 4.
class Moves {
 public:
  static constexpr u32 capacity = 8;
  struct Move {
    Type type;
    u32 offset;
  };

  Moves(const Limits& limits, Type widest, u64 size, u64 alignment, bool may_overlap, u32 most) {
    u64 step = widest.store_size();
    if (!limits.allows_misalignment) step = std::min(step, alignment);
    may_overlap &= limits.allows_misalignment;
    for (u64 done = 0; done < size; done += step) {
      if (count_ == most) return;
      const u64 left = size - done;
      if (left < step) step = may_overlap && done > 0 ? std::bit_ceil(left) : std::bit_floor(left);
      const bool is_widest = step == widest.store_size();
      if (!is_widest) step = std::min<u64>(step, limits.word.store_size());
      moves_[count_++] = {is_widest ? widest : Type::integer(step * 8), static_cast<u32>(std::min(done, size - step))};
    }
    is_complete_ = true;
  }

  bool is_complete() const { return is_complete_; }
  Span<const Move> all() const { return {moves_, count_}; }

 private:
  Move moves_[capacity];
  u32 count_ = 0;
  bool is_complete_ = false;
};

Access plain_access(u32 align_log2, bool is_volatile) {
  Access access;
  access.align_log2 = align_log2;
  access.is_volatile = is_volatile;
  return access;
}

Term load_move(Builder& build, Value address, Access access, const Moves::Move& move) {
  return {build, build.load(move.type, build.offset_pointer(address, move.offset), access.at_offset(move.offset))};
}

class BlockOperation {
 public:
  BlockOperation(Builder& build, const Legality& legality, const Inst& inst)
      : build_(build),
        limits_(legality.limits),
        op_(inst.op()),
        access_(inst.access()),
        to_(build.function().operands(inst)[0]),
        source_(build.function().operands(inst)[1]),
        size_(build.function().operands(inst)[2]),
        writing_(plain_access(access_.align_log2, access_.is_volatile)),
        reading_(plain_access(access_.source_align_log2, access_.is_volatile)) {}

  void lower() {
    if (build_[size_].op() == Op::constant) {
      if (const Moves moves = plan(build_[size_].bits()); moves.is_complete()) return unroll(moves);
    }
    const Term size = Term(build_, size_).zext(build_.function().size_type());
    if (op_ != Op::memmove && (access_.must_inline || is_beyond_library())) return loop_over_bytes(size);
    const std::string_view name = op_ == Op::memset ? "memset" : op_ == Op::memcpy ? "memcpy" : "memmove";
    const Value source = op_ == Op::memset ? Term(build_, source_).zext(types::i32) : source_;
    call_routine(build_, {.name = name, .may_tail_call = access_.may_tail_call != 0}, {to_, source, size});
  }

 private:
  bool is_beyond_library() const { return build_.type(to_).address_space() || build_.type(source_).address_space(); }
  bool fills_with_variable() const { return op_ == Op::memset && build_[source_].op() != Op::constant; }

  Moves plan(u64 size) const {
    const bool favours_speed = build_.is_optimizing() && !build_.function().attributes().has(attribute::optimize_size);
    const u32 most = favours_speed || access_.must_inline ? Moves::capacity : Moves::capacity / 2;
    const u64 alignment = std::min(writing_.alignment(), op_ == Op::memset ? ~u64{0} : reading_.alignment());
    const Type widest = fills_with_variable() ? limits_.word : limits_.widest_move;
    return {limits_, widest, size, alignment, !access_.is_volatile, most};
  }

  void unroll(const Moves& moves) {
    const Span<const Moves::Move> all = moves.all();
    Value values[Moves::capacity];
    auto store = [&](u32 i) {
      build_.store(values[i], build_.offset_pointer(to_, all[i].offset), writing_.at_offset(all[i].offset));
    };
    // How many values are read before any is written.
    const u32 batch = op_ == Op::memmove ? Moves::capacity : limits_.moves_pairs ? 2 : 1;
    for (u32 i = 0, stored = 0; i < all.size(); ++i) {
      if (op_ != Op::memset) {
        values[i] = load_move(build_, source_, reading_, all[i]);
      } else {
        values[i] = i > 0 && all[i].type == all[i - 1].type ? values[i - 1] : filling(all[i].type, values[0]);
      }
      if (i + 1 - stored == batch || i + 1 == all.size())
        while (stored <= i) store(stored++);
    }
  }

  // The byte, repeated. `wider` is the same for a wider type, if that has been made.
  Value filling(Type type, Value wider) const {
    if (!fills_with_variable()) return build_.constant(type, build_[source_].bits() * each_byte);
    if (type == types::i8) return source_;
    return wider ? Term(build_, wider).zext(type) : Term(build_, source_).zext(type) * each_byte;
  }

  // For the intrinsics that must not call the library, which may be what is being compiled, and for addresses that
  // it cannot follow.
  void loop_over_bytes(Term size) {
    const BlockId start = build_.new_block();
    const BlockId done = build_.new_block();
    build_.cond_br(size.is(Predicate::ne, 0), build_.edge(start), build_.edge(done));
    build_.start_block(start);
    Loop loop(build_, {size.constant(0)});
    const Access bytewise = plain_access(0, access_.is_volatile);
    const Value byte =
        op_ == Op::memset ? source_ : build_.load(types::i8, build_.binary(Op::ptr_add, source_, loop[0]), bytewise);
    build_.store(byte, build_.binary(Op::ptr_add, to_, loop[0]), bytewise);
    const Term next = loop[0] + 1;
    loop.repeat_while(next.is(Predicate::ne, size), {next});
    build_.br(build_.edge(done));
    build_.start_block(done);
  }

  Builder& build_;
  const Limits& limits_;
  Op op_;
  Access access_;
  Value to_;
  Value source_;  // An address, or memset's byte.
  Value size_;
  Access writing_;
  Access reading_;
};

// bcmp says only whether the blocks differ, so any number of loads can be merged. memcmp must order them.
Moves plan_comparison(const Legality& legality, const Function& function, const Inst& call) {
  const Span<const Value> operands = function.operands(call);
  const bool is_ordered = library_callee(function, call) == "memcmp";
  return {legality.limits, legality.limits.word, function[operands[2]].bits(), 1, true, is_ordered ? 1U : 4U};
}

}  // namespace

bool is_misaligned(const Legality& legality, const Function& function, const Inst& access) {
  const Type type = accessed_type(function, access);
  return legality.has_scalar(type) &&
         access.access().alignment() < std::min(type.store_size(), legality.limits.word.store_size());
}

Value lower_misaligned(Builder& build, const Inst& access) {
  const Type type = accessed_type(build.function(), access);
  const bool is_store = access.op() == Op::store;
  const bool is_big_endian = build.function().module().types.layout.is_big_endian();
  const u32 step = access.access().alignment();
  const Type piece = Type::integer(step * 8);
  Value bits = is_store ? Value(Term(build, access[0]).as_integer()) : Value();
  for (u32 offset = 0; offset < type.store_size(); offset += step) {
    const u32 shift = 8 * (is_big_endian ? type.store_size() - step - offset : offset);
    const Value address = build.offset_pointer(access[is_store], offset);
    if (is_store) {
      build.store((Term(build, bits) >> shift).zext(piece), address, access.access());
    } else {
      const Term placed = Term(build, build.load(piece, address, access.access())).zext(type.as_integer()) << shift;
      bits = bits ? Term(build, bits) | placed : placed;
    }
  }
  return is_store ? Value() : build.cast(Op::bitcast, type, bits);
}

Value lower_block_operation(Builder& build, const Legality& legality, const Inst& inst) {
  BlockOperation(build, legality, inst).lower();
  return {};
}

bool is_small_block_comparison(const Legality& legality, const Function& function, const Inst& call) {
  const Span<const Value> operands = function.operands(call);
  if (operands.size() != 4 || function.op(operands[2]) != Op::constant || call.type() != types::i32) return false;
  const std::string_view name = library_callee(function, call);
  return (name == "bcmp" || name == "memcmp") && function.type(operands[0]).is_pointer() &&
         function.type(operands[1]).is_pointer() && plan_comparison(legality, function, call).is_complete();
}

Value lower_block_comparison(Builder& build, const Legality& legality, const Inst& call) {
  const Function& function = build.function();
  const Span<const Value> operands = function.operands(call);
  const Moves moves = plan_comparison(legality, function, call);
  if (moves.all().empty()) return build.zero(types::i32);
  auto load = [&](u32 side, const Moves::Move& move) {
    return load_move(build, operands[side], Access::aligned(1), move);
  };
  const Moves::Move& first = moves.all()[0];
  Term a = load(0, first);
  Term b = load(1, first);

  if (library_callee(function, call) == "memcmp") {
    if (a.width() > 8 && !function.module().types.layout.is_big_endian()) {
      a = a.apply(Op::bswap);
      b = b.apply(Op::bswap);
    }
    if (a.width() < 32) return a.zext(types::i32) - b.zext(types::i32);
    return a.is(Predicate::ugt, b).zext(types::i32) - a.is(Predicate::ult, b).zext(types::i32);
  }
  if (moves.all().size() == 1) return a.is(Predicate::ne, b).zext(types::i32);
  Term difference = a ^ b;
  for (const Moves::Move& move : moves.all().subspan(1)) {
    const Term left = load(0, move);
    difference = difference | (left ^ load(1, move)).zext(first.type);
  }
  return difference.is(Predicate::ne, 0).zext(types::i32);
}

}  // namespace lathe::legalize
