// Makes a copy of a copy read the first one's source, and a copy of filled bytes a fill. The first is then often dead.

#include <algorithm>

#include "opt/memory/memory.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::Location;
using Event = Memory::Event;

class CopyForwarder {
 public:
  CopyForwarder(Function& function, Memory& memory, u32 reach)
      : function_(function), memory_(memory), reach_(reach), passed_(function.arena()) {}

  bool forward(Event& copy, BlockId block) {
    Inst& inst = function_[copy.value];
    const Location from = memory_.aliasing.source(inst);
    const Event* earlier = last_writer(from, copy, block);
    if (!earlier || !earlier->is_plain || earlier->op == Op::store || !earlier->location.covers(from)) return false;
    const Inst& first = function_[earlier->value];
    Access access = inst.access();
    if (earlier->op == Op::memset) {
      copy.op = Op::memset;
      access.source_align_log2 = 0;
    } else {
      Location origin = memory_.aliasing.source(first);
      origin.size = from.size;
      if (earlier->location.offset != from.offset || memory_.may_write(*earlier, origin)) return false;
      for (const Event* between : passed_)
        if (memory_.may_write(*between, origin) || ends_a_lifetime(*between, origin)) return false;
      if (memory_.aliasing.may_overlap(origin, copy.location)) {
        if (access.must_inline) return false;
        copy.op = Op::memmove;
      }
      access.source_align_log2 = first.access().source_align_log2;
      access.may_tail_call = false;
    }
    function_.operands(inst)[1] = function_.operands(first)[1];
    inst = Inst::with_list(copy.op, {}, inst.list(), access.payload());
    return true;
  }

 private:
  // A pointer of unknown origin may lead into any slot that has escaped.
  bool ends_a_lifetime(const Event& event, const Location& location) const {
    return event.op == Op::lifetime_end && !function_[location.object].has(OpInfo::leaf);
  }

  // Looks back as far as the nearest join.
  const Event* last_writer(const Location& location, const Event& start, BlockId block) {
    passed_.clear();
    const Event* event = &start;
    for (u32 budget = reach_; budget > 0; --budget) {
      if (event != memory_.events(block).begin()) {
        if (memory_.may_write(*--event, location)) return event;
        passed_.push_back(event);
      } else if (memory_.graph.predecessors(block).size() == 1) {
        block = memory_.graph.predecessors(block)[0];
        event = memory_.events(block).end();
      } else {
        break;
      }
    }
    return nullptr;
  }

  Function& function_;
  Memory& memory_;
  u32 reach_;
  Vec<const Event*> passed_;
};

}  // namespace

bool forward_copies(Function& function, Memory& memory, u32 reach) {
  CopyForwarder forwarder(function, memory, reach);
  bool has_changed = false;
  for (const BlockId block : memory.graph.order())
    for (Event& event : memory.events(block))
      if (event.is_plain && (event.op == Op::memcpy || event.op == Op::memmove))
        has_changed |= forwarder.forward(event, block);
  return has_changed;
}

}  // namespace lathe::opt
