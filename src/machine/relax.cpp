// Branches start at their smallest and only grow, until all reach. Real code settles in two or three rounds. But each
// branch of a chain can push the next out of reach, one in a round, so after a few rounds every branch is sized
// against the largest layout that there could be. That costs such a function a few bytes and keeps the time linear.

#include "machine/relax.h"

#include <algorithm>

#include "machine/target.h"

namespace lathe::machine {

Relaxer::Relaxer(const Function& function)
    : function_(function),
      encoder_(function.target.encoder),
      gaps_(function.arena()),
      growth_(function.arena()),
      blocks_(function.arena(), function.block_count()) {
  gaps_.reserve(function.order.size() * 2);
}

void Relaxer::start_block(BlockId block, u32 offset) {
  if (function_.blocks[block].align_log2) gaps_.push_back({nullptr, block, offset, 0});
  blocks_[block] = place_at(offset);
}

void Relaxer::add_branch(const Inst& branch, BlockId target, u32 offset) {
  gaps_.push_back({&branch, target, offset, encoder_.branch_size(function_, branch, 0)});
}

void Relaxer::lay_out() {
  for (u32 i = 0; i < gaps_.size(); ++i) {
    Gap& gap = gaps_[i];
    if (!gap.branch) gap.size = -(gap.offset + growth_[i]) & (alignment(gap) - 1);
    growth_[i + 1] = growth_[i] + gap.size;
  }
}

void Relaxer::lay_out_at_largest() {
  constexpr i64 far = 1 << 30;
  for (u32 i = 0; i < gaps_.size(); ++i) {
    const Gap& gap = gaps_[i];
    growth_[i + 1] = growth_[i] + (gap.branch ? encoder_.branch_size(function_, *gap.branch, far) : alignment(gap) - 1);
  }
}

bool Relaxer::grow_branches() {
  bool has_grown = false;
  for (u32 i = 0; i < gaps_.size(); ++i) {
    Gap& gap = gaps_[i];
    if (!gap.branch) continue;
    const u32 needed = encoder_.branch_size(function_, *gap.branch, distance(i));
    has_grown |= needed > gap.size;
    gap.size = std::max(gap.size, needed);
  }
  return has_grown;
}

void Relaxer::relax() {
  constexpr u32 most_rounds = 12;
  growth_.assign(gaps_.size() + 1, 0);
  for (u32 round = 0; round < most_rounds; ++round) {
    lay_out();
    if (!grow_branches()) return;
  }
  lay_out_at_largest();
  grow_branches();
  lay_out();
}

void Relaxer::fill(Span<const u8> bytes, Span<Fixup> fixups, Span<u8> out) const {
  auto fixup = fixups.begin();
  u32 start = 0;
  const auto copy_up_to = [&](u32 end, u32 growth) {
    std::copy(bytes.begin() + start, bytes.begin() + end, out.begin() + start + growth);
    for (; fixup != fixups.end() && fixup->offset < end; ++fixup) fixup->offset += growth;
    start = end;
  };
  for (u32 i = 0; i < gaps_.size(); ++i) {
    const Gap& gap = gaps_[i];
    copy_up_to(gap.offset, growth_[i]);
    const Span<u8> room = out.subspan(gap.offset + growth_[i], gap.size);
    gap.branch ? encoder_.encode_branch(function_, *gap.branch, distance(i), room) : encoder_.pad(room);
  }
  copy_up_to(bytes.size(), growth_.back());
}

}  // namespace lathe::machine
