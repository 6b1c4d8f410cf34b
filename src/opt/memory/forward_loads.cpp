// Replaces a load with the value that earlier accesses left at its address.
//
// From each load a search runs backward along every path, and follows the address through phis. If each path meets an
// access that gives the value, the load becomes a variable that those accesses write. If only one edge into the
// nearest join lacks one, the load moves to that edge, which also takes loads out of loops.

#include <algorithm>
#include <optional>

#include "opt/memory/memory.h"
#include "opt/memory/reinterpret.h"
#include "opt/ssa_rewriter.h"

namespace lathe::opt {
namespace {

using namespace ir;
using analysis::Location;
using Event = Memory::Event;

// Where a variable gets its value.
struct Source {
  Value giver;  // An access, a lifetime's start, or the terminator before which to load.
  BlockId block;
  Value base;  // For a terminator.
  i64 offset;  // From that base, or into the bytes of the access.
  u32 variable = 0;
  const Source* next = nullptr;  // With the same giver.
};

struct Replacement {
  Value load;
  BlockId block;
  Slice sources;
  bool is_local;  // Its one source comes earlier in the load's block.
};

class Finder {
 public:
  Finder(const Function& function, const Memory& memory, u32 reach)
      : variables(function.arena()),
        sources(function.arena()),
        function_(function),
        memory_(memory),
        aliasing_(memory.aliasing),
        reach_(reach),
        marks_(function.arena(), function.block_count()),
        marked_(function.arena()),
        work_(function.arena()) {
    for (const BlockId block : memory.graph.order())
      for (const Event& event : memory.events(block))
        if (event.is_plain && event.op == Op::load) examine(event, block);
  }

  Vec<Replacement> variables;  // A load through a select has two, one for each side.
  Vec<Source> sources;

 private:
  enum class Finding : u8 { nothing, value, clobber };

  struct Step {
    BlockId block;
    Location location;
  };

  void examine(const Event& load, BlockId block) {
    const Location& location = load.location;
    const Inst& base = function_[location.base];
    load_ = &load;
    block_ = block;
    const bool may_be_found = memory_.is_revisited(location) || base.op() == Op::phi;
    if ((may_be_found && search(location, true)) || base.op() != Op::select) return;
    const u32 known = variables.size();
    if (!search(through(location, base[1]), false) || !search(through(location, base[2]), false))
      variables.truncate(known);
  }

  // The same bytes, given that their base has the value of `pointer`.
  Location through(const Location& location, Value pointer) const {
    Location moved = aliasing_.locate(pointer, location.size);
    moved.offset += location.offset;
    moved.alias_class = location.alias_class;
    return moved;
  }

  bool search(const Location& location, bool may_move) {
    const u32 first = sources.size();
    budget_ = reach_;
    is_certain_ = true;
    const Finding local = scan({memory_.events(block_).begin(), load_}, block_, location, true);
    const bool is_found = local == Finding::nothing ? search_above(location, may_move) : local == Finding::value;
    unmark(0);
    if (!is_found) {
      sources.truncate(first);
      return false;
    }
    variables.push_back({load_->value, block_, {first, sources.size() - first}, local == Finding::value});
    return true;
  }

  // Climbs to the nearest join, and then tries each of its edges.
  bool search_above(const Location& location, bool may_move) {
    BlockId block = block_;
    while (memory_.incoming[block].size() == 1) {
      if (block == aliasing_.home(location.base) || !spend()) return false;
      block = memory_.incoming[block][0].from;
      is_certain_ &= memory_.graph.successors(block).size() == 1;
      mark(block, location);
      if (const Finding found = scan(memory_.events(block), block, location, true); found != Finding::nothing)
        return found == Finding::value;
    }
    const bool is_certain = is_certain_;
    const Span<const IncomingEdges::Entry> entries = memory_.incoming[block];
    if (entries.empty() || entries.size() > budget_) return false;
    u32 moves = 0;
    for (const IncomingEdges::Entry& entry : entries) {
      const std::optional<Location> there = across(block, entry, location);
      if (!there) return false;
      const u32 known = sources.size();
      const u32 marked = marked_.size();
      if (search_all_paths({entry.from, *there})) continue;
      sources.truncate(known);
      unmark(marked);
      if (!may_move || marks_[entry.from].base || !can_load(entry.from, *there, is_certain)) return false;
      // A load through a phi of slots keeps them all in memory, so there any number of loads is a gain.
      const bool frees_slot = there->base != location.base && aliasing_.is_slot(there->base);
      const bool is_in_cycle = memory_.graph.position(entry.from) >= memory_.graph.position(block);
      if (!frees_slot && (moves++ > 0 || is_in_cycle || memory_.graph.successors(entry.from).size() > 1)) return false;
      mark(entry.from, *there);
      sources.push_back({function_.terminator(entry.from), entry.from, there->base, there->offset});
    }
    return true;
  }

  bool can_load(BlockId block, const Location& location, bool is_certain) const {
    const Op branch = function_.op(function_.terminator(block));
    if (branch == Op::br && is_certain) return true;
    return (branch == Op::br || branch == Op::cond_br) && aliasing_.is_readable(location);
  }

  // What a location at the start of `block` is at the end of a predecessor. Nothing if its base is made in `block`.
  std::optional<Location> across(BlockId block, const IncomingEdges::Entry& entry, const Location& location) const {
    if (block != aliasing_.home(location.base)) return location;
    const Inst& base = function_[location.base];
    if (base.op() != Op::phi) return std::nullopt;
    return through(location, function_.arguments(function_.edge_pool[entry.edge])[base.payload()]);
  }

  bool search_all_paths(const Step& start) {
    work_.assign(1, start);
    while (!work_.empty()) {
      const auto [block, location] = work_.pop_back();
      if (marks_[block].base) {
        if (!marks_[block].equals(location)) return false;
        continue;
      }
      mark(block, location);
      const Span<const Event> events = memory_.events(block);
      const Finding found = scan({block == block_ ? load_ : events.begin(), events.end()}, block, location, false);
      if (found == Finding::value) continue;
      if (found == Finding::clobber || block == block_ || memory_.incoming[block].empty()) return false;
      for (const IncomingEdges::Entry& entry : memory_.incoming[block]) {
        const std::optional<Location> there = across(block, entry, location);
        if (!there || !spend()) return false;
        work_.push_back({entry.from, *there});
      }
    }
    return true;
  }

  Finding scan(Span<const Event> events, BlockId block, const Location& location, bool dominates) {
    for (const Event* event = events.end(); event != events.begin();) {
      if (!spend()) return Finding::clobber;
      if (gives_value(*--event, location, dominates)) {
        const i64 offset = event->is_plain ? location.offset - event->location.offset : 0;
        sources.push_back({event->value, block, {}, offset});
        return Finding::value;
      }
      if (memory_.may_write(*event, location)) return Finding::clobber;
      if (!event->is_plain) is_certain_ &= !analysis::may_stop(function_, function_[event->value]);
    }
    return Finding::nothing;
  }

  bool gives_value(const Event& event, const Location& location, bool dominates) const {
    const Inst& inst = function_[event.value];
    if (!event.is_plain) return event.op == Op::lifetime_start && aliasing_.marks(inst, location.object);
    if (!event.location.covers(location)) return false;
    const Type wanted = function_.type(load_->value);
    if (event.op == Op::memset)
      return function_.op(function_.operands(inst)[1]) == Op::constant && has_plain_bytes(wanted);
    // To load from a copy's source pays only if the copy may then be dead.
    if (inst.has_list())
      return dominates && aliasing_.is_slot(location.object) && aliasing_.is_private(location.object);
    const Type given = event.op == Op::store ? function_.type(inst[0]) : inst.type();
    if (given == wanted) return true;
    const bool is_cheap = event.op == Op::store || event.location.size == location.size;
    return is_cheap && given.bits() % 8 == 0 && has_plain_bytes(given) && has_plain_bytes(wanted);
  }

  bool spend() { return budget_ > 0 && budget_-- > 0; }

  void mark(BlockId block, const Location& location) {
    marks_[block] = location;
    marked_.push_back(block);
  }

  void unmark(u32 kept) {
    while (marked_.size() > kept) marks_[marked_.pop_back()].base = {};
  }

  const Function& function_;
  const Memory& memory_;
  const analysis::Aliasing& aliasing_;
  u32 reach_;
  IdVec<BlockId, Location> marks_;  // What the search wanted at the end of each block that it has been to.
  Vec<BlockId> marked_;
  Vec<Step> work_;
  const Event* load_ = nullptr;
  BlockId block_;
  u32 budget_ = 0;
  bool is_certain_ = true;  // Whether the load runs whenever control reaches the point that the search has got to.
};

class Forwarder : public SsaRewriter<Forwarder> {
 public:
  Forwarder(const Function& function, const Memory& memory, const Dominators& dominators, Finder& found)
      : SsaRewriter(function, memory.graph, dominators),
        found_(found),
        variable_of_(function.arena(), function.insts.size()),
        given_by_(function.arena(), function.insts.size(), nullptr) {
    for (const Replacement& variable : found.variables) {
      const VariableId id = declare(old.type(variable.load));
      if (!variable_of_[variable.load]) variable_of_[variable.load] = id;
      if (!variable.is_local) phis.note_read(id, variable.block);
      for (Source& source : found.sources[variable.sources]) {
        source.variable = id.index;
        source.next = std::exchange(given_by_[source.giver], &source);
        phis.note_write(id, source.block);
      }
    }
  }

  Value rewrite(Value value) {
    if (old[value].has_list()) {
      give(value, {});
      return copy(value);
    }
    const Value result = variable_of_[value] ? replacement(value) : copy(value);
    give(value, old.op(value) == Op::store ? build[result][0] : result);
    return result;
  }

  void before_terminator(BlockId block) { give(old.terminator(block), {}); }

 private:
  Value replacement(Value load) {
    const VariableId first = variable_of_[load];
    const VariableId second(first.index + 1);
    if (second.index == found_.variables.size() || found_.variables[second.index].load != load) return read(first);
    Value pointer = old[load][0];
    while (old.op(pointer) == Op::ptr_add) pointer = old[pointer][0];
    const Value condition = get(old[pointer][0]);
    const Value if_true = read(first);
    return build.select(condition, if_true, read(second));
  }

  void give(Value giver, Value accessed) {
    for (const Source* source = given_by_[giver]; source; source = source->next)
      write(VariableId(source->variable), value_from(*source, accessed));
  }

  Value value_from(const Source& source, Value accessed) {
    const Inst& giver = old[source.giver];
    const Inst& load = old[found_.variables[source.variable].load];
    switch (giver.op()) {
      case Op::load:
      case Op::store:
        return build.type(accessed) == load.type() ? accessed
                                                   : extract_bytes(build, accessed, source.offset, load.type());
      case Op::memset: return repeat_byte(build, load.type(), old[old.operands(giver)[1]].bits());
      case Op::memcpy:
      case Op::memmove: {
        const Access access = Access::aligned(u64{1} << giver.access().source_align_log2).at_offset(source.offset);
        return build.load(load.type(), build.offset_pointer(get(old.operands(giver)[1]), source.offset), access);
      }
      case Op::lifetime_start: return {};
      default: return build.load(load.type(), build.offset_pointer(get(source.base), source.offset), load.access());
    }
  }

  const Finder& found_;
  IdVec<Value, VariableId> variable_of_;
  IdVec<Value, const Source*> given_by_;
};

}  // namespace

bool forward_loads(Function& function, const Memory& memory, u32 reach) {
  Finder found(function, memory, reach);
  if (found.variables.empty()) return false;
  const Dominators dominators(memory.graph);
  Forwarder(function, memory, dominators, found).run(function);
  return true;
}

}  // namespace lathe::opt
