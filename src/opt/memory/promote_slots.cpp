// Scalar replacement of aggregates: turns the pieces of stack slots into SSA values.
//
// An access that does not match one piece is put together from those that it overlaps, and a block copy becomes a copy
// of each piece. That can leave another slot with only plain accesses, so the pass may go round again.

#include <algorithm>
#include <optional>

#include "opt/memory/reinterpret.h"
#include "opt/memory/slot_pieces.h"
#include "opt/passes.h"
#include "opt/ssa_rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;
using Piece = SlotPieces::Piece;

class Promoter : public SsaRewriter<Promoter> {
 public:
  Promoter(const Function& function, const FlowGraph& graph, const Dominators& dominators, SlotPieces& slots)
      : SsaRewriter(function, graph, dominators), slots_(slots) {
    for (Piece& piece : slots.all())
      if (!piece.type.is_void()) piece.variable = declare(piece.type);
    for (const SlotPieces::Use& use : slots.uses()) {
      if (!slots.is_split(use.slot)) continue;
      for (const Piece& piece : slots.overlapping(use.slot, use.begin, use.end)) {
        if (!piece.variable) continue;
        const bool is_read = use.kind == SlotPieces::Use::Kind::read;
        if (is_read || !covers(use.begin, use.end, piece)) phis.note_read(piece.variable, use.block);
        if (!is_read) phis.note_write(piece.variable, use.block);
      }
    }
  }

  Value rewrite(Value value) {
    const Inst& inst = old[value];
    switch (inst.op()) {
      case Op::ptr_add: return slots_.stays_in_memory(slots_.address(value).slot) ? copy(value) : Value();
      case Op::load: return is_split(inst[0]) ? load(place(inst[0], inst.access()), inst.type()) : copy(value);
      case Op::store:
        if (!is_split(inst[1])) return copy(value);
        store(place(inst[1], inst.access()), get(inst[0]));
        return {};
      case Op::memcpy:
      case Op::memmove:
      case Op::memset: return rewrite_block_access(value);
      case Op::lifetime_start:
        if (slots_.is_split(SlotId(inst.payload())))
          for (const Piece& piece : slots_.overlapping(SlotId(inst.payload()), 0, ~0U))
            if (piece.variable) write(piece.variable, {});
        [[fallthrough]];
      case Op::lifetime_end: return slots_.stays_in_memory(SlotId(inst.payload())) ? copy(value) : Value();
      default: return copy(value);
    }
  }

 private:
  // Some bytes past an old pointer.
  struct Place {
    Value pointer;
    Access access;  // At `pointer`.
    SlotId slot;    // None to use memory.
    u32 start;      // Of `pointer` in the slot.
    u32 offset;     // In the slot.

    Place at(u32 other) const { return {pointer, access, slot, start, other}; }
    Place in_memory() const { return {pointer, access, {}, start, offset}; }
    Access moved_access() const { return access.at_offset(offset - start); }
  };

  static bool covers(u32 begin, u32 end, const Piece& piece) { return begin <= piece.begin && end >= piece.end; }
  bool is_split(Value pointer) const { return slots_.is_split(slots_.address(pointer).slot); }

  Place place(Value pointer, Access access) const {
    if (!is_split(pointer)) return {pointer, access, {}, 0, 0};
    const auto [slot, offset] = slots_.address(pointer);
    return {pointer, access, slot, offset, offset};
  }

  Value address(const Place& place) { return build.offset_pointer(get(place.pointer), place.offset - place.start); }

  // Calls `visit` with each piece that has some of the `size` bytes, and with the bounds of those.
  template <typename Visit>
  void each_piece(const Place& place, u32 size, Visit visit) {
    for (const Piece& piece : slots_.overlapping(place.slot, place.offset, place.offset + size))
      visit(piece, std::max(piece.begin, place.offset), std::min(piece.end, place.offset + size));
  }

  Value load(const Place& from, Type type) {
    if (!from.slot) return build.load(type, address(from), from.moved_access());
    if (type.is_aggregate()) {
      const Aggregate& shape = old.module().types[type];
      Vec<Value> members(old.arena());
      for (u32 i = 0; i < shape.count; ++i)
        members.push_back(load(from.at(from.offset + shape.offset(i)), shape.member(i)));
      return build.add_list(Op::build_aggregate, type, members);
    }
    Value result;
    each_piece(from, type.store_size(), [&](const Piece& piece, u32 begin, u32 end) {
      const bool is_all = end - begin == type.store_size();
      const Type part = is_all ? type : Type::integer((end - begin) * 8);
      const Value bytes = piece.variable ? extract_bytes(build, read(piece.variable), begin - piece.begin, part)
                                         : load(from.at(begin).in_memory(), part);
      result = is_all ? bytes : insert_bytes(build, result ? result : build.undef(type), begin - from.offset, bytes);
    });
    return result;
  }

  void store(const Place& to, Value value) {
    if (!to.slot) return build.store(value, address(to), to.moved_access());
    const Type type = build.type(value);
    if (type.is_aggregate()) {
      const Aggregate& shape = old.module().types[type];
      for (u32 i = 0; i < shape.count; ++i)
        store(to.at(to.offset + shape.offset(i)), build.add({Op::extract_value, shape.member(i), value, {}, i}));
      return;
    }
    each_piece(to, type.store_size(), [&](const Piece& piece, u32 begin, u32 end) {
      if (covers(begin, end, piece))
        return write(piece.variable, extract_bytes(build, value, begin - to.offset, piece.type));
      const Type part = end - begin == type.store_size() ? type : Type::integer((end - begin) * 8);
      const Value bytes = extract_bytes(build, value, begin - to.offset, part);
      write(piece.variable, insert_bytes(build, read(piece.variable), begin - piece.begin, bytes));
    });
  }

  Value rewrite_block_access(Value value) {
    const Inst& inst = old[value];
    const Span<const Value> operands = old.operands(inst);
    if (!is_split(operands[0]) && !is_split(operands[1])) return copy(value);
    const Place to = place(operands[0], Access::aligned(inst.access().alignment()));
    const u32 size = old[operands[2]].bits();
    if (inst.op() == Op::memset) {
      fill(inst, to, size);
    } else {
      copy_bytes(inst, to, place(operands[1], Access::aligned(u64{1} << inst.access().source_align_log2)), size);
    }
    return {};
  }

  void fill(const Inst& inst, const Place& to, u32 size) {
    const Value byte = old.operands(inst)[1];
    each_piece(to, size, [&](const Piece& piece, u32 begin, u32 end) {
      if (piece.variable) return store(to.at(begin), repeat_byte(build, part_of(piece, begin, end), old[byte].bits()));
      add_block_access(inst, to.at(begin), get(byte), Access(), end - begin);
    });
  }

  void copy_bytes(const Inst& inst, const Place& to, const Place& from, u32 size) {
    if (!to.slot && !from.slot) return add_block_access(inst, to, address(from), from.moved_access(), size);
    const Place& split = to.slot ? to : from;
    each_piece(split, size, [&](const Piece& piece, u32 begin, u32 end) {
      const Place target = to.at(to.offset + begin - split.offset);
      const Place source = from.at(from.offset + begin - split.offset);
      if (piece.variable) return store(target, load(source, part_of(piece, begin, end)));
      copy_bytes(inst, target.in_memory(), to.slot ? source : source.in_memory(), end - begin);
    });
  }

  static Type part_of(const Piece& piece, u32 begin, u32 end) {
    return covers(begin, end, piece) ? piece.type : Type::integer((end - begin) * 8);
  }

  void add_block_access(const Inst& like, const Place& to, Value source, Access source_access, u32 size) {
    Access access = to.moved_access();
    access.source_align_log2 = source_access.align_log2;
    access.must_inline = like.access().must_inline;
    const Value target = address(to);
    build.add_list(like.op(), {}, {target, source, build.constant(old.type(old.operands(like)[2]), size)},
                   access.payload());
  }

  const SlotPieces& slots_;
};

bool has_slots(const Function& function) {
  if (function.tables().slots.empty()) return false;
  return std::any_of(function.insts.begin(), function.insts.end(),
                     [](const Inst& inst) { return inst.op() == Op::stack_slot || inst.op() == Op::lifetime_start; });
}

}  // namespace

bool promote_slots(Function& function) {
  constexpr u32 most_rounds = 8;
  if (!has_slots(function)) return false;
  const FlowGraph graph(function);  // No round changes it.
  std::optional<Dominators> dominators;
  for (u32 round = 0; round < most_rounds; ++round) {
    SlotPieces slots(function, graph);
    if (!slots.splits_any) break;
    if (!dominators) dominators.emplace(graph);
    Promoter(function, graph, *dominators, slots).run(function);
    if (!slots.may_free_others) break;
  }
  return dominators.has_value();
}

}  // namespace lathe::opt
