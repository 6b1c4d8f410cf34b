// One walk in the order of the output keeps the literals that are waiting for a place, and the last position at which
// their island could start. Every instruction counts at its largest, so what is in reach now stays in reach when the
// branches are relaxed.
//
// An island goes where control does not fall through, if the next such place is too far. Where there is none in time, a
// block is split and a branch goes around the island.
//
// Needs: lowered code. Leaves: edges that no longer describe the blocks.

#include "machine/islands.h"

#include <algorithm>

#include "machine/target.h"

namespace lathe::machine {
namespace {

constexpr i64 never = i64{1} << 60;
// Covers a branch around an island, and the padding before one or before an aligned block.
constexpr u32 island_overhead = 16;

class Islands {
 public:
  Islands(Function& function, FootprintOf footprint_of) : function_(function), footprint_of_(footprint_of) {}

  void place() {
    measure();
    const Vec<BlockId> blocks = std::move(function_.order);
    function_.order = Vec<BlockId>(function_.arena());
    for (u32 i = 0; i < blocks.size(); ++i) {
      add_block(blocks[i]);
      if (next_stretch_[i] > 0 && position_ + next_stretch_[i] > preferred_deadline_) add_island();
    }
    add_island();
  }

 private:
  u32 padding(BlockId block) const { return (1U << function_.blocks[block].align_log2) - 1; }

  // Notes each instruction's footprint and, after each block that does not fall through, the size of the code up to
  // the next one.
  void measure() {
    i64 stretch = 0;
    u32 last_end = ~0U;
    for (u32 i = 0; i < function_.order.size(); ++i) {
      bool falls_through = true;
      stretch += padding(function_.order[i]);
      for (const Inst& inst : function_.code(function_.order[i])) {
        const bool is_real = inst.opcode >= generic::first_target;
        footprints_.push_back(is_real ? footprint_of_(function_, inst) : Footprint{.follows_closely = true});
        stretch += footprints_.back().largest_size;
        if (is_real) falls_through = footprints_.back().falls_through;
      }
      if (falls_through && i + 1 < function_.order.size()) continue;
      if (last_end != ~0U) next_stretch_[last_end] = stretch;
      last_end = i;
      stretch = 0;
    }
  }

  // Whether the next place for an island would be too late, or the next instruction would not reach its end.
  bool is_island_due(const Footprint& next) const {
    i64 size = next.largest_size;
    for (u32 i = next_ + 1; i < footprints_.size() && footprints_[i].follows_closely; ++i)
      size += footprints_[i].largest_size;
    return position_ + size > deadline_ || (next.reach && size + island_size_ + island_overhead > next.reach);
  }

  void add_block(BlockId block) {
    function_.order.push_back(block);
    position_ += padding(block);
    for (u32 done = 0; done < function_.blocks[block].insts.count; ++done, ++next_) {
      const Footprint& footprint = footprints_[next_];
      if (!waiting_.empty() && !footprint.follows_closely && is_island_due(footprint)) {
        block = interrupt(block, done);
        done = 0;
      }
      if (footprint.reach) wait_for(function_.code(block)[done], footprint);
      position_ += footprint.largest_size;
    }
  }

  Operand& literal_operand(const Inst& load) {
    return *std::ranges::find(function_.operands(load), OperandKind::block, &Operand::kind);
  }

  void wait_for(Inst load, const Footprint& footprint) {
    const BlockId original(literal_operand(load).value);
    Literal& literal = literals_[original];
    if (literal.island != island_number_) {
      literal = {literal.copy ? copy_of(original) : original, island_number_, island_size_};
      waiting_.push_back(literal.copy);
      for (const Inst& word : function_.code(original)) island_size_ += footprint_of_(function_, word).largest_size;
    }
    literal_operand(load).value = literal.copy.index;
    const i64 origin = position_ - literal.offset - island_overhead;
    deadline_ = std::min(deadline_, origin + footprint.reach);
    preferred_deadline_ = std::min(preferred_deadline_, origin + footprint.short_reach);
  }

  BlockId copy_of(BlockId literal) {
    Block copy = function_.blocks[literal];
    copy.insts.start = function_.insts.size();
    for (const Inst& word : function_.code(literal)) function_.insts.push_back(function_.clone(word));
    return function_.blocks.add(copy);
  }

  void add_island() {
    if (waiting_.empty()) return;
    function_.order.append(waiting_);
    position_ += island_size_ + island_overhead;
    waiting_.clear();
    island_size_ = 0;
    ++island_number_;
    deadline_ = preferred_deadline_ = never;
  }

  // Puts an island after the first `count` instructions of a block, and returns the block that has the rest.
  BlockId interrupt(BlockId block, u32 count) {
    const Block whole = function_.blocks[block];
    const BlockId rest = function_.blocks.add({.insts = {whole.insts.start + count, whole.insts.count - count}});
    function_.blocks[block].insts.count = count;
    const auto is_call = [&](const Inst& inst) { return function_.info(inst).has(InstInfo::call); };
    if (whole.unwinds_to && std::ranges::any_of(function_.code(rest), is_call)) {
      std::swap(function_.blocks[rest].unwinds_to, function_.blocks[block].unwinds_to);
      function_.blocks[rest].landing_pad = whole.landing_pad;
    }

    const u32 start = function_.insts.size();
    function_.target.branches.insert(function_, {.otherwise = rest}, function_.code(rest)[0].location, function_.insts);
    function_.order.push_back(function_.blocks.add({.insts = {start, function_.insts.size() - start}}));
    add_island();
    function_.order.push_back(rest);
    return rest;
  }

  struct Literal {
    BlockId copy;  // The latest.
    u32 island = 0;
    u32 offset = 0;
  };

  Function& function_;
  const FootprintOf footprint_of_;
  Vec<Footprint> footprints_{function_.arena()};
  u32 next_ = 0;  // In `footprints_`.
  Vec<i64> next_stretch_{function_.arena(), function_.order.size(), 0};
  IdVec<BlockId, Literal> literals_{function_.arena(), function_.block_count()};
  i64 position_ = 0;

  // The next island.
  Vec<BlockId> waiting_{function_.arena()};
  u32 island_number_ = 1;
  u32 island_size_ = 0;
  i64 deadline_ = never;
  i64 preferred_deadline_ = never;
};

}  // namespace

void place_islands(Function& function, FootprintOf footprint_of) { Islands(function, footprint_of).place(); }

}  // namespace lathe::machine
