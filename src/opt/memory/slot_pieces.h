// Finds the stack slots whose address does not escape, and cuts each into pieces that can be SSA values.
//
// A slot is cut wherever an access starts or ends, except inside a pointer, a float or a full vector. A stretch that
// only block copies touch stays in memory, unless it is small.
#pragma once

#include "ir/flow_graph.h"
#include "opt/phi_placement.h"

namespace lathe::opt {

class SlotPieces {
 public:
  struct Address {
    ir::SlotId slot;  // None for any other pointer.
    u32 offset = 0;
  };

  struct Piece {
    u32 begin;
    u32 end;
    ir::Type type;  // Void if it stays in memory.
    VariableId variable = {};
  };

  struct Use {
    ir::SlotId slot;
    u32 begin;
    u32 end;
    ir::Type type;  // Void for a copy, a fill or the start of a lifetime.
    ir::BlockId block;
    enum class Kind : u8 { read, write, forget } kind;
  };

  SlotPieces(const ir::Function& function, const ir::FlowGraph& graph);

  Address address(ir::Value pointer) const { return addresses_[pointer]; }
  bool is_split(ir::SlotId slot) const { return slot && slots_[slot].is_split; }
  bool stays_in_memory(ir::SlotId slot) const { return !is_split(slot) || slots_[slot].has_memory; }
  Span<Piece> all() { return pieces_; }
  // The pieces of a split slot that have any of the bytes.
  Span<const Piece> overlapping(ir::SlotId slot, u32 begin, u32 end) const;
  Span<const Use> uses() const { return uses_; }  // In the order of the code.

  bool splits_any = false;
  bool may_free_others = false;  // Whether more slots may be split once these have gone.

 private:
  struct Slot {
    u32 first_use = ~0U;
    Slice pieces;
    bool escapes = false;
    bool is_mixed = false;  // Its accesses are not all of one scalar.
    bool is_marked = false;
    bool holds_slot_address = false;
    bool is_split = false;
    bool has_memory = false;
  };

  void examine(ir::Value value, ir::BlockId block);
  void escape(ir::Value pointer);
  void note(Address address, u64 size, ir::Type type, ir::BlockId block, Use::Kind kind);
  void note_members(Address address, ir::Type type, ir::BlockId block, Use::Kind kind);
  void note_block_access(const ir::Inst& inst, ir::BlockId block);
  void cut_all(bool chops_copies);
  void cut(Slot& slot, Span<const Use> uses, bool chops_copies);
  void add_piece(u32 begin, u32 end, ir::Type type, bool is_scalar, bool chops_copies);

  const ir::Function& function_;
  IdVec<ir::Value, Address> addresses_;
  IdVec<ir::SlotId, Slot> slots_;
  Vec<Use> uses_;
  Vec<Use> mixed_uses_;
  Vec<Piece> pieces_;
  Vec<u32> cuts_;
  bool has_small_copies_ = false;
};

}  // namespace lathe::opt
