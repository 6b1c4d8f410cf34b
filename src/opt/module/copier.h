// Copies instructions into a function that has tables of its own: slots, calls, locations and the rest are renumbered,
// and only those that are used come along. Keeping a body and inlining one are both built on it.
//
// A location names the call that it was inlined at by a MetadataId, but workers cannot add metadata. So until
// `publish_call_sites`, such a call is one more of the function's own locations, and its id has the top bit set.
#pragma once

#include <unordered_map>

#include "ir/builder.h"

namespace lathe::opt {

class Copier {
 public:
  // It allocates only in the builder's arena, so `source` may be shared with other threads.
  Copier(const ir::Function& source, ir::Builder& build);

  // Makes the copy an inlined one, whose call is at the builder's present location.
  void inline_here(Span<const ir::Value> arguments);

  // Blocks must be started in reverse post-order.
  void map_block(ir::BlockId from, ir::BlockId to) { blocks_[from] = to; }
  void start_block(ir::BlockId block);
  void locate(ir::Value value) { build_.location = location(source_.locations[value], 0); }

  ir::Value get(ir::Value value) { return values_[value] ? values_[value] : copy(value); }
  void bind(ir::Value value, ir::Value copied) { values_[value] = copied; }
  // The spans last until the next call.
  Span<const ir::Value> operands(ir::Value value);
  ir::Value copy(ir::Value value);
  void copy_terminator(ir::BlockId block);
  ir::SlotId slot(ir::SlotId id);

  // Copies the variables whose addresses were copied.
  void copy_variables();

 private:
  u32 payload(const ir::Inst& inst);
  ir::LocationId location(ir::LocationId id, u32 depth);
  ir::MetadataId call_site(ir::MetadataId id, u32 depth);

  const ir::Function& source_;
  ir::Builder& build_;
  const ir::Tables& from_;
  ir::Tables& to_;
  IdVec<ir::Value, ir::Value> values_;
  IdVec<ir::BlockId, ir::BlockId> blocks_;
  IdVec<ir::SlotId, ir::SlotId> slots_;
  IdVec<ir::LocationId, ir::LocationId> locations_;
  Vec<ir::Value> operands_;

  bool is_inlining_ = false;
  Span<const ir::Value> arguments_;
  ir::LocationId call_location_;
  ir::MetadataId call_;                                    // None if the copy is to have no locations of its own.
  std::unordered_map<u32, ir::MetadataId> earlier_calls_;  // Copies of the calls that the input had already inlined.
};

// Turns the calls that were inlined into the function into nodes of `metadata`.
void publish_call_sites(ir::Function& function, ir::Metadata& metadata);

}  // namespace lathe::opt
