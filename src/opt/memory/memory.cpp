#include "opt/memory/memory.h"

#include <algorithm>

#include "opt/passes.h"

namespace lathe::opt {

using namespace ir;
using analysis::Location;

namespace {

constexpr u32 granule_log2 = 2;
constexpr u64 largest_counted = 32;
constexpr i64 any_granule = INT32_MIN;  // Stands for a larger access.

bool has_two_accesses(const Function& function) {
  u32 count = 0;
  for (const Inst& inst : function.insts) {
    count += info(inst.op()).payload == PayloadKind::access || inst.op() == Op::stack_slot;
    if (count == 2) return true;
  }
  return false;
}

}  // namespace

Memory::Memory(const Function& function)
    : graph(function),
      incoming(function, graph),
      aliasing(function, graph, incoming),
      function_(function),
      events_(function.arena()),
      blocks_(function.arena(), function.block_count()),
      visits_(function.arena(), std::bit_ceil(function.insts.size() * 4)) {
  events_.reserve(function.insts.size() / 2);
  for (const BlockId block : graph.order()) {
    const u32 first = events_.size();
    for (const Value value : function.body(block)) add_event(value);
    add_event(function.terminator(block));
    blocks_[block] = {first, events_.size() - first};
  }
}

void Memory::add_event(Value value) {
  const Inst& inst = function_[value];
  if (!inst.has(OpInfo::reads | OpInfo::writes)) return;
  const Op op = inst.op();
  const bool has_target =
      op == Op::load || op == Op::store || op == Op::memcpy || op == Op::memmove || op == Op::memset;
  const bool is_plain = has_target && inst.access().is_simple();
  events_.push_back({value, op, is_plain, is_plain ? aliasing.target(inst) : Location()});
  if (is_plain) count_visits(events_.back().location);
}

u32 Memory::bucket(Value base, i64 granule) const {
  return (base.index * 0x9e3779b1 + static_cast<u32>(granule)) & (visits_.size() - 1);
}

void Memory::count_visits(const Location& location) {
  auto count = [&](i64 granule) {
    u8& visits = visits_[bucket(location.base, granule)];
    visits += visits < 2;
  };
  if (location.size > largest_counted) return count(any_granule);
  const i64 first = location.offset >> granule_log2;
  const u64 end = (location.offset & low_mask(granule_log2)) + location.size;
  for (u32 i = 0; i << granule_log2 < end; ++i) count(first + i);
}

bool Memory::is_revisited(const Location& location) const {
  return visits_[bucket(location.base, location.offset >> granule_log2)] > 1 ||
         visits_[bucket(location.base, any_granule)] > 0;
}

bool optimize_memory(Function& function, Effort effort) {
  if (!has_two_accesses(function)) return false;
  const u32 reach = effort == Effort::thorough ? 160 : 24;
  Memory memory(function);
  bool has_changed = forward_copies(function, memory, reach);
  has_changed |= remove_dead_stores(function, memory, reach);
  has_changed |= forward_loads(function, memory, reach);
  return has_changed;
}

}  // namespace lathe::opt
