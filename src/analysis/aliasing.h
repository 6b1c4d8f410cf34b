// Which memory accesses may touch the same bytes.
//
// Each pointer is a base plus a constant, and lies in some object. Accesses from one base are told apart by their
// offsets, and others by their objects or their types. A stack slot, a fresh allocation or a `noalias` parameter is
// private unless its address escapes: then nothing reaches it but the pointers that visibly come from it.
#pragma once

#include "ir/incoming.h"

namespace lathe::analysis {

struct Location {
  static constexpr u64 unknown_size = ~u64{0};  // Any bytes of the object, before the offset too.

  ir::Value base;
  ir::Value object;
  i64 offset = 0;
  u64 size = unknown_size;
  ir::AliasClass alias_class = {};

  // These compare offsets, so both must mean the same run-time value by their base.
  bool covers(const Location& part) const {
    return base == part.base && size != unknown_size && part.size <= size &&
           static_cast<u64>(part.offset - offset) <= size - part.size;
  }
  bool equals(const Location& other) const { return covers(other) && size == other.size; }
};

class Aliasing {
 public:
  Aliasing(const ir::Function& function, const ir::FlowGraph& graph, const ir::IncomingEdges& incoming);

  Location locate(ir::Value pointer, u64 size = Location::unknown_size) const {
    const Pointer& found = pointers_[pointer];
    return {found.base, found.object, found.offset, size};
  }
  // What a load reads, or what a store, copy or fill writes.
  Location target(const ir::Inst& inst) const;
  Location source(const ir::Inst& copy) const;
  ir::BlockId home(ir::Value value) const { return pointers_[value].home; }  // None for a leaf.

  bool may_overlap(const Location& a, const Location& b) const {
    if (a.base != b.base) return may_alias(a.alias_class, b.alias_class) && may_share(a.object, b.object);
    if (a.size == Location::unknown_size || b.size == Location::unknown_size) return true;
    return static_cast<u64>(b.offset - a.offset) < a.size || static_cast<u64>(a.offset - b.offset) < b.size;
  }
  // An access that orders other threads' counts as reading and writing all that those could see.
  bool may_write(const ir::Inst& inst, const Location& location) const;
  bool may_read(const ir::Inst& inst, const Location& location) const;

  bool is_slot(ir::Value object) const { return function_.op(object) == ir::Op::stack_slot; }
  bool is_private(ir::Value object) const { return is_local(object) && !pointers_[object].escapes; }
  bool is_never_read(ir::Value object) const { return is_private(object) && !pointers_[object].is_read; }
  // Whether a load cannot trap, wherever it is put.
  bool is_readable(const Location& location) const;
  // Whether a lifetime marker is about the object.
  bool marks(const ir::Inst& marker, ir::Value object) const {
    return is_slot(object) && function_[object].payload() == marker.payload();
  }

 private:
  enum class Origin : u8 { unknown, parameter, global, local };

  struct Pointer {
    ir::Value base;
    ir::Value object;
    i64 offset = 0;
    ir::BlockId home;
    Origin origin = Origin::unknown;  // These three are for objects.
    bool escapes = false;
    bool is_read = false;
    bool is_mixed = false;  // A phi whose back edges turned out to bring other objects.
  };

  bool is_local(ir::Value object) const { return pointers_[object].origin == Origin::local; }
  bool may_share(ir::Value a, ir::Value b) const;
  bool call_may_touch(const ir::Inst& call, const Location& location, bool writes) const;
  void describe_leaves();
  void trace(ir::Value value, ir::BlockId block);
  bool trace_all(bool trusts_back_edges);
  ir::Value argument(ir::Value phi, const ir::IncomingEdges::Entry& entry) const;
  void find_escapes();
  void note_uses(ir::Value user);

  const ir::Function& function_;
  const ir::FlowGraph& graph_;
  const ir::IncomingEdges& incoming_;
  IdVec<ir::Value, Pointer> pointers_;
  bool has_locals_ = false;
};

// Whether control may fail to get past the instruction, with no undefined behaviour.
bool may_stop(const ir::Function& function, const ir::Inst& inst);

}  // namespace lathe::analysis
