#include "opt/memory/slot_pieces.h"

#include <algorithm>
#include <tuple>

#include "opt/memory/reinterpret.h"

namespace lathe::opt {

using namespace ir;

namespace {

constexpr u64 largest_slot = 1 << 20;
constexpr u64 largest_aggregate = 256;  // Of a single load or store.
constexpr u32 largest_chopped_copy = 32;

bool stays_whole(Type type) { return type.is_vector() ? type.bits() >= 128 : !type.is_void() && !type.is_integer(); }

}  // namespace

SlotPieces::SlotPieces(const Function& function, const FlowGraph& graph)
    : function_(function),
      addresses_(function.arena(), function.insts.size()),
      slots_(function.arena(), function.tables().slots.size()),
      uses_(function.arena()),
      mixed_uses_(function.arena()),
      pieces_(function.arena()),
      cuts_(function.arena()) {
  for (const Value value : function.insts.ids())
    if (function.op(value) == Op::stack_slot) addresses_[value].slot = SlotId(function[value].payload());
  for (const BlockId block : graph.order()) {
    for (const Value value : function.body(block)) examine(value, block);
    for (const Value operand : function.operands(function.terminator(block))) escape(operand);
    for (const Edge& edge : function.edges(block))
      for (const Value argument : function.arguments(edge)) escape(argument);
  }
  for (const Use& use : uses_)
    if (slots_[use.slot].is_mixed && !slots_[use.slot].escapes && use.kind != Use::Kind::forget)
      mixed_uses_.push_back(use);
  std::sort(mixed_uses_.begin(), mixed_uses_.end(), [](const Use& a, const Use& b) {
    return std::tuple(a.slot.index, a.begin, b.end, a.type.raw()) <
           std::tuple(b.slot.index, b.begin, a.end, b.type.raw());
  });
  // A copy from or to a slot that is split now shows next time what its bytes hold, so it is chopped up only last.
  cut_all(false);
  if (!splits_any && has_small_copies_) cut_all(true);
}

void SlotPieces::escape(Value pointer) {
  if (const SlotId slot = addresses_[pointer].slot) slots_[slot].escapes = true;
}

void SlotPieces::examine(Value value, BlockId block) {
  const Inst& inst = function_[value];
  switch (inst.op()) {
    case Op::ptr_add: {
      const Address base = addresses_[inst[0]];
      if (!base.slot) return;
      const Inst& offset = function_[inst[1]];
      if (offset.op() != Op::constant || base.offset + static_cast<u64>(offset.signed_bits()) > largest_slot) break;
      addresses_[value] = {base.slot, base.offset + static_cast<u32>(offset.signed_bits())};
      return;
    }
    case Op::load:
      if (!inst.access().is_simple()) break;
      return note_members(addresses_[inst[0]], inst.type(), block, Use::Kind::read);
    case Op::store:
      if (!inst.access().is_simple()) break;
      if (addresses_[inst[0]].slot && addresses_[inst[1]].slot)
        slots_[addresses_[inst[1]].slot].holds_slot_address = true;
      escape(inst[0]);
      return note_members(addresses_[inst[1]], function_.type(inst[0]), block, Use::Kind::write);
    case Op::memcpy:
    case Op::memmove:
    case Op::memset: return note_block_access(inst, block);
    case Op::lifetime_start:
      uses_.push_back({SlotId(inst.payload()), 0, ~0U, {}, block, Use::Kind::forget});
      [[fallthrough]];
    case Op::lifetime_end: slots_[SlotId(inst.payload())].is_marked = true; return;
    default: break;
  }
  for (const Value operand : function_.operands(inst)) escape(operand);
}

void SlotPieces::note_block_access(const Inst& inst, BlockId block) {
  const Span<const Value> operands = function_.operands(inst);
  const Address to = addresses_[operands[0]];
  const Address from = addresses_[operands[1]];
  const Inst& size = function_[operands[2]];
  const bool is_plain = inst.op() == Op::memset ? function_.op(operands[1]) == Op::constant : to.slot != from.slot;
  if (!is_plain || !inst.access().is_simple() || size.op() != Op::constant) {
    escape(operands[0]);
    return escape(operands[1]);
  }
  note(from, size.bits(), {}, block, Use::Kind::read);
  note(to, size.bits(), {}, block, Use::Kind::write);
}

void SlotPieces::note_members(Address address, Type type, BlockId block, Use::Kind kind) {
  if (!address.slot) return;
  if (!type.is_aggregate()) return note(address, type.store_size(), type, block, kind);
  const Aggregate& shape = function_.module().types[type];
  if (shape.size > largest_aggregate || shape.count > largest_aggregate || (shape.size == 0 && shape.depth > 2)) {
    slots_[address.slot].escapes = true;
    return;
  }
  for (u32 i = 0; i < shape.count; ++i)
    note_members({address.slot, address.offset + static_cast<u32>(shape.offset(i))}, shape.member(i), block, kind);
}

void SlotPieces::note(Address address, u64 size, Type type, BlockId block, Use::Kind kind) {
  if (!address.slot) return;
  Slot& slot = slots_[address.slot];
  const u64 room = std::min(function_.tables().slots[address.slot].size, largest_slot);
  slot.escapes |= size == 0 || size > room || address.offset > room - size;
  if (slot.escapes) return;
  if (slot.first_use == ~0U) slot.first_use = uses_.size();
  uses_.push_back({address.slot, address.offset, address.offset + static_cast<u32>(size), type, block, kind});
  const Use& first = uses_[slot.first_use];
  slot.is_mixed |= type.is_void() || type != first.type || address.offset != first.begin;
}

void SlotPieces::cut_all(bool chops_copies) {
  const Use* next = mixed_uses_.begin();
  pieces_.clear();
  bool leaves_memory = false;
  for (const SlotId id : slots_.ids()) {
    Slot& slot = slots_[id];
    if (slot.escapes) continue;
    slot.pieces.start = pieces_.size();
    if (slot.is_mixed) {
      const Use* first = next;
      while (next != mixed_uses_.end() && next->slot == id) ++next;
      cut(slot, {first, next}, chops_copies);
    } else if (slot.first_use != ~0U) {
      const Use& use = uses_[slot.first_use];
      pieces_.push_back({use.begin, use.end, use.type});
    }
    slot.pieces.count = pieces_.size() - slot.pieces.start;
    u32 in_memory = 0;
    for (const Piece& piece : pieces_[slot.pieces]) in_memory += piece.type.is_void();
    slot.has_memory = in_memory > 0;
    slot.is_split = slot.first_use == ~0U ? slot.is_marked : in_memory < slot.pieces.count;
    splits_any |= slot.is_split;
    leaves_memory |= slot.has_memory;
    may_free_others |= slot.is_split && slot.holds_slot_address;
  }
  may_free_others |= leaves_memory;
}

// The uses are sorted by their start, and then the longest first.
void SlotPieces::cut(Slot& slot, Span<const Use> uses, bool chops_copies) {
  cuts_.clear();
  bool has_copies = false;
  bool is_read = false;
  for (const Use& use : uses) {
    if (!use.type.is_void() && !has_plain_bytes(use.type)) return;
    has_copies |= use.type.is_void();
    is_read |= use.kind == Use::Kind::read;
    cuts_.append({use.begin, use.end});
  }
  std::sort(cuts_.begin(), cuts_.end());
  cuts_.truncate(std::unique(cuts_.begin(), cuts_.end()) - cuts_.begin());

  const Use* use = uses.begin();
  u32 begin = cuts_[0];
  u32 whole_until = 0;
  u32 scalar_until = 0;
  u32 used_until = 0;
  for (const u32 end : Span(cuts_).subspan(1)) {
    for (; use != uses.end() && use->begin < end; ++use) {
      used_until = std::max(used_until, use->end);
      if (!use->type.is_void()) scalar_until = std::max(scalar_until, use->end);
      if (stays_whole(use->type)) whole_until = std::max(whole_until, use->end);
    }
    if (end < whole_until) continue;
    Type type;
    for (const Use* other = use; other != uses.begin() && (--other)->begin >= begin;) {
      const bool is_better =
          type.is_void() || (type.is_integer() && (!other->type.is_integer() || other->type.bits() > type.bits()));
      if (other->begin == begin && other->end == end && !other->type.is_void() && is_better) type = other->type;
    }
    // An integer that does not fill its bytes would lose the bits that other accesses see.
    if (type.bits() % 8 != 0) type = {};
    if (used_until > begin) add_piece(begin, end, type, scalar_until > begin, chops_copies);
    begin = end;
  }
  // Each copy becomes an access for each piece.
  const u32 most_pieces = has_copies && is_read ? 40 : has_copies ? 128 : 1024;
  const bool is_too_wide = std::any_of(pieces_.begin() + slot.pieces.start, pieces_.end(), [](const Piece& piece) {
    return !piece.type.is_void() && !has_plain_bytes(piece.type);
  });
  if (is_too_wide || pieces_.size() - slot.pieces.start > most_pieces) pieces_.truncate(slot.pieces.start);
}

void SlotPieces::add_piece(u32 begin, u32 end, Type type, bool is_scalar, bool chops_copies) {
  const u32 size = end - begin;
  if (is_scalar) {
    const u32 bits = std::min(size * 8, Type::max_integer_bits);
    return pieces_.push_back({begin, end, type.is_void() ? Type::integer(bits) : type});
  }
  has_small_copies_ |= size <= largest_chopped_copy;
  const u32 word = function_.pointer_type().store_size();
  if (size > (chops_copies ? largest_chopped_copy : word - 1)) return pieces_.push_back({begin, end, {}});
  while (begin < end) {
    const u32 step = std::min(std::bit_floor(end - begin), 1U << std::countr_zero(begin | word));
    pieces_.push_back({begin, begin + step, Type::integer(step * 8)});
    begin += step;
  }
}

Span<const SlotPieces::Piece> SlotPieces::overlapping(SlotId slot, u32 begin, u32 end) const {
  const Span<const Piece> all = pieces_[slots_[slot].pieces];
  if (all.size() <= 1) return all;
  const Piece* first =
      std::partition_point(all.begin(), all.end(), [&](const Piece& piece) { return piece.end <= begin; });
  return {first, std::partition_point(first, all.end(), [&](const Piece& piece) { return piece.begin < end; })};
}

}  // namespace lathe::opt
