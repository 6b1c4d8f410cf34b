// Removes the stores, copies and fills whose bytes nothing reads.
//
// From each one a search runs forward along every path, until the bytes are overwritten or their slot's life ends.

#include "opt/dead_code.h"
#include "opt/memory/memory.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::Location;
using Event = Memory::Event;

class StoreFinder {
 public:
  StoreFinder(const Function& function, const Memory& memory, u32 reach)
      : function_(function),
        memory_(memory),
        aliasing_(memory.aliasing),
        reach_(reach),
        seen_for_(function.arena(), function.block_count()),
        work_(function.arena()) {}

  bool is_dead(const Event& store, BlockId block) {
    const Location& location = store.location;
    const bool is_slot = aliasing_.is_slot(location.object);
    if (is_slot && aliasing_.is_never_read(location.object)) return true;
    if (!is_slot && !memory_.is_revisited(location)) return false;
    budget_ = reach_;
    work_.clear();
    if (!is_unread(store, {&store + 1, memory_.events(block).end()}, block)) return false;
    while (!work_.empty()) {
      block = work_.pop_back();
      // There the base takes a new value, so offsets from it can no longer be compared.
      if (block == aliasing_.home(location.base) || !is_unread(store, memory_.events(block), block)) return false;
    }
    return true;
  }

  // Whether it stores what was loaded from there just before.
  bool restores(const Event& store, BlockId block) const {
    const Value loaded = function_[store.value][0];
    if (store.op != Op::store || function_.op(loaded) != Op::load || aliasing_.home(loaded) != block) return false;
    if (!aliasing_.target(function_[loaded]).equals(store.location)) return false;
    const Event* event = &store - 1;
    for (u32 budget = reach_; event->value != loaded; --event)
      if (budget-- == 0 || memory_.may_write(*event, store.location)) return false;
    return event->is_plain;
  }

 private:
  // Adds the successors to the work list if the bytes last to the block's end.
  bool is_unread(const Event& store, Span<const Event> events, BlockId block) {
    const Location& location = store.location;
    const bool is_slot = aliasing_.is_slot(location.object);
    for (const Event& event : events) {
      const Inst& inst = function_[event.value];
      if (budget_-- == 0 || memory_.may_read(event, location)) return false;
      if (event.is_plain) {
        if (&event != &store && event.op != Op::load && event.location.covers(location)) return true;
      } else if (event.op == Op::lifetime_end) {
        if (aliasing_.marks(inst, location.object)) return true;
      } else if (!is_slot && analysis::may_stop(function_, inst)) {
        return false;
      }
    }
    if (memory_.graph.successors(block).empty()) return is_slot;
    for (const BlockId next : memory_.graph.successors(block)) {
      if (budget_-- == 0 || (!is_slot && memory_.graph.position(next) <= memory_.graph.position(block))) return false;
      if (seen_for_[next] != store.value) work_.push_back(next);
      seen_for_[next] = store.value;
    }
    return true;
  }

  const Function& function_;
  const Memory& memory_;
  const analysis::Aliasing& aliasing_;
  u32 reach_;
  u32 budget_ = 0;
  IdVec<BlockId, Value> seen_for_;
  Vec<BlockId> work_;
};

}  // namespace

bool remove_dead_stores(Function& function, Memory& memory, u32 reach) {
  // A second return from setjmp is a path that the graph does not show.
  for (const Call& call : function.tables().calls)
    if (call.attributes & attribute::returns_twice) return false;
  StoreFinder finder(function, memory, reach);
  bool has_changed = false;
  for (const BlockId block : memory.graph.order()) {
    for (Event& event : memory.events(block)) {
      if (!event.is_plain || event.op == Op::load) continue;
      if (!finder.is_dead(event, block) && !finder.restores(event, block)) continue;
      erase(function, event.value);
      event = {event.value, Op::undef, false, {}};
      has_changed = true;
    }
  }
  return has_changed;
}

}  // namespace lathe::opt
