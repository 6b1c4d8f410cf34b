// Finds locals that can share room because their lifetimes never overlap.
//
// A local that has a lifetime_start is dead until one runs, and again after a lifetime_end. Two are alive together
// only if one starts while the other may be alive, which a forward data-flow analysis shows. Locals are taken in
// batches of 64, largest first, so that a set is one word: a block's set then grows at most 64 times, and with a
// limit on the batches the whole is linear. Locals of different batches share nothing.
#include <algorithm>
#include <utility>

#include "machine/frame.h"

namespace lathe::machine {
namespace {

constexpr u32 batch_size = 64;
constexpr u32 max_batches = 16;
constexpr u32 no_rank = ~0U;

class SlotSharing {
 public:
  explicit SlotSharing(const ir::Function& source) : source_(source), slots_(source.tables().slots) {}

  IdVec<SlotId, SlotId> run(const IdVec<SlotId, bool>& needs_room) {
    IdVec<SlotId, SlotId> hosts(source_.arena());
    if (slots_.size() < 2) return hosts;
    collect_markers(needs_room);
    if (candidates_.size() < 2) return hosts;

    std::ranges::sort(candidates_, [&](SlotId a, SlotId b) {
      return slots_[a].size != slots_[b].size ? slots_[a].size > slots_[b].size : a < b;
    });
    for (u32 rank = 0; rank < candidates_.size(); ++rank) ranks_[candidates_[rank]] = rank;
    for (const SlotId id : slots_.ids()) hosts.add(id);
    for (u32 first = 0; first < std::min(candidates_.size(), max_batches * batch_size); first += batch_size) {
      find_conflicts(first);
      choose_hosts(candidates_[Slice{first, std::min(batch_size, candidates_.size() - first)}], hosts);
    }
    return hosts;
  }

 private:
  struct Marker {
    SlotId slot;
    bool starts;
  };
  struct BlockState {
    u64 alive = 0;  // On entry.
    bool is_reached = false;
    bool is_queued = false;
  };

  void collect_markers(const IdVec<SlotId, bool>& needs_room) {
    ranks_.resize(slots_.size(), no_rank);
    block_markers_.resize(source_.block_count());
    for (const BlockId block : source_.order) {
      const u32 first = markers_.size();
      for (const ir::Value value : source_.body(block)) {
        const ir::Op op = source_.op(value);
        if (op != ir::Op::lifetime_start && op != ir::Op::lifetime_end) continue;
        const Marker marker{SlotId(source_[value].payload()), op == ir::Op::lifetime_start};
        if (!needs_room[marker.slot]) continue;
        markers_.push_back(marker);
        if (marker.starts && std::exchange(ranks_[marker.slot], 0) == no_rank) candidates_.push_back(marker.slot);
      }
      block_markers_[block] = {first, markers_.size() - first};
    }
  }

  // For the batch that begins at rank `first`. Bit n of a set stands for rank `first + n`.
  void find_conflicts(u32 first) {
    std::ranges::fill(alive_at_start_, 0);
    states_.assign(source_.block_count(), {});
    queue_.clear();
    reach(source_.entry(), 0);
    for (u32 next = 0; next < queue_.size(); ++next) {
      const BlockId block = queue_[next];
      states_[block].is_queued = false;
      u64 alive = states_[block].alive;
      for (const Marker& marker : markers_[block_markers_[block]]) {
        const u32 bit = ranks_[marker.slot] - first;
        if (bit >= batch_size) continue;
        if (marker.starts) alive_at_start_[bit] |= alive;
        alive = marker.starts ? alive | u64{1} << bit : alive & ~(u64{1} << bit);
      }
      for (const ir::Edge& edge : source_.edges(block)) reach(edge.target, alive);
    }
  }

  void reach(BlockId block, u64 alive) {
    BlockState& state = states_[block];
    if (state.is_reached && (alive & ~state.alive) == 0) return;
    if (!state.is_queued) queue_.push_back(block);
    state = {state.alive | alive, true, true};
  }

  // First fit. A host is the largest of its group, and its place in the frame must suit all of them.
  void choose_hosts(Span<const SlotId> batch, IdVec<SlotId, SlotId>& hosts) const {
    struct Group {
      SlotId host;
      u64 members = 0;
      u64 alive_at_starts = 0;
    };
    Group groups[batch_size];
    Group* end = groups;
    for (u32 bit = 0; bit < batch.size(); ++bit) {
      Group* group = std::find_if(groups, end, [&](const Group& other) {
        return !(other.members & alive_at_start_[bit]) && !(other.alive_at_starts >> bit & 1) &&
               slots_[other.host].protection >= slots_[batch[bit]].protection;
      });
      if (group == end) end++->host = batch[bit];
      group->members |= u64{1} << bit;
      group->alive_at_starts |= alive_at_start_[bit];
      hosts[batch[bit]] = group->host;
    }
  }

  const ir::Function& source_;
  const IdVec<SlotId, ir::StackSlot>& slots_;
  Vec<Marker> markers_{source_.arena()};
  IdVec<BlockId, Slice> block_markers_{source_.arena()};
  Vec<SlotId> candidates_{source_.arena()};
  IdVec<SlotId, u32> ranks_{source_.arena()};  // Positions in `candidates_`.
  IdVec<BlockId, BlockState> states_{source_.arena()};
  Vec<BlockId> queue_{source_.arena()};
  u64 alive_at_start_[batch_size];
};

}  // namespace

IdVec<SlotId, SlotId> share_slots(const ir::Function& source, const IdVec<SlotId, bool>& needs_room) {
  return SlotSharing(source).run(needs_room);
}

}  // namespace lathe::machine
