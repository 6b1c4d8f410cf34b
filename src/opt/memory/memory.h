// What the passes over memory share: each block's accesses, with their locations.
#pragma once

#include "analysis/aliasing.h"

namespace lathe::opt {

class Memory {
 public:
  struct Event {
    ir::Value value;
    ir::Op op;      // `undef` once the instruction is erased.
    bool is_plain;  // A load, store, copy or fill that is neither volatile nor atomic. Only those have a location.
    analysis::Location location;
  };

  explicit Memory(const ir::Function& function);

  Span<Event> events(ir::BlockId block) { return events_[blocks_[block]]; }
  Span<const Event> events(ir::BlockId block) const { return events_[blocks_[block]]; }
  // False only if no other plain access has the same base and any of the same bytes.
  bool is_revisited(const analysis::Location& location) const;

  bool may_write(const Event& event, const analysis::Location& location) const {
    if (event.is_plain) return event.op != ir::Op::load && aliasing.may_overlap(event.location, location);
    return aliasing.may_write(function_[event.value], location);
  }
  bool may_read(const Event& event, const analysis::Location& location) const {
    if (event.is_plain && event.op == ir::Op::load) return aliasing.may_overlap(event.location, location);
    return aliasing.may_read(function_[event.value], location);
  }

  const ir::FlowGraph graph;
  const ir::IncomingEdges incoming;
  const analysis::Aliasing aliasing;

 private:
  void add_event(ir::Value value);
  void count_visits(const analysis::Location& location);
  u32 bucket(ir::Value base, i64 granule) const;

  const ir::Function& function_;
  Vec<Event> events_;
  IdVec<ir::BlockId, Slice> blocks_;
  Vec<u8> visits_;  // A counting filter, over a base and a granule of its offsets.
};

// `reach` is how many accesses and blocks a search may look at. The first two keep `memory` true.
bool forward_copies(ir::Function& function, Memory& memory, u32 reach);
bool remove_dead_stores(ir::Function& function, Memory& memory, u32 reach);
bool forward_loads(ir::Function& function, const Memory& memory, u32 reach);

}  // namespace lathe::opt
