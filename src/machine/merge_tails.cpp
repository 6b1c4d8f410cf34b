// Two kinds of block can share an ending for nothing. Of those that jump to one place, at most one could have fallen
// through, and the others now jump a little earlier. Those that never return run at most once.
//
// Sorting by hashes of the last instructions makes neighbours of the blocks that end alike, so that each is compared
// with just one other.

#include "machine/merge_tails.h"

#include <algorithm>
#include <tuple>

#include "machine/target.h"

namespace lathe::machine {
namespace {

class TailMerger {
 public:
  explicit TailMerger(Function& function)
      : function_(function),
        branches_(function.target.branches),
        tails_(function.arena()),
        follower_(function.arena(), function.block_count()),
        jump_(function.arena()) {}

  void run() {
    for (const BlockId block : function_.order) consider(block);
    std::sort(tails_.begin(), tails_.end(), [](const Tail& a, const Tail& b) { return a.key() < b.key(); });
    const u32 old_count = function_.block_count();
    Tail shared;
    for (const Tail& tail : tails_)
      if (!shared.block || shared.successor != tail.successor || !merge(shared, tail)) shared = tail;
    if (function_.block_count() == old_count) return;

    Vec<BlockId> order(function_.arena());
    for (const BlockId head : function_.order)
      for (BlockId block = head; block; block = follower_[block]) order.push_back(block);
    function_.order = std::move(order);
  }

 private:
  struct Tail {
    BlockId block;
    BlockId successor;  // None if it never returns.
    u32 length = 0;     // Without its jump.
    u32 hashes[3] = {};

    std::tuple<u32, u32, u32, u32, u32> key() const {
      return {successor.index, hashes[0], hashes[1], hashes[2], block.index};
    }
  };

  void consider(BlockId block) {
    const Span<const Edge> edges = function_.edges(block);
    if (edges.size() > 1 || block == function_.entry()) return;
    const Span<const Inst> body = branches_.remove(function_, function_.code(block));
    if (body.empty() || function_.may_branch(body.back())) return;
    Tail tail{block, edges.empty() ? BlockId() : edges[0].target, static_cast<u32>(body.size())};
    // Of the last instruction, the two before it, and the four before those.
    for (u32 back = 1; back < 8 && back <= body.size(); ++back) {
      const Inst& inst = body[body.size() - back];
      u32& hash = tail.hashes[floor_log2(back)];
      hash = hash * 31 + inst.opcode;
      for (const Operand& operand : function_.operands(inst)) hash = hash * 31 + static_cast<u32>(meaning(operand));
    }
    tails_.push_back(tail);
  }

  // Equal for two operands of one kind if they come to the same in the finished code.
  u64 meaning(const Operand& operand) const {
    switch (operand.kind) {
      case OperandKind::vreg: return function_.vregs[operand.vreg()].reg_class << 8 | operand.reg;
      case OperandKind::spilled: {
        const VRegInfo& vreg = function_.vregs[operand.vreg()];
        return u64{vreg.slot.index} << 8 | vreg.reg_class;
      }
      case OperandKind::wide_immediate: return function_.immediate(operand);
      case OperandKind::clobbers: return 0;
      default: return u64{operand.value} << 16 | operand.detail << 8 | operand.reg;
    }
  }

  bool is_same(const Inst& a, const Inst& b) const {
    if (a.opcode != b.opcode || a.operand_count != b.operand_count || a.opcode == generic::entry) return false;
    for (u32 i = 0; i < a.operand_count; ++i) {
      const Operand& x = function_.operands(a)[i];
      const Operand& y = function_.operands(b)[i];
      if (x.kind != y.kind || meaning(x) != meaning(y)) return false;
    }
    return true;
  }

  Span<Inst> body(const Tail& tail) const { return function_.code(tail.block).first(tail.length); }

  // Stops short of parting a reader of the flags from their writer.
  u32 common_length(Span<const Inst> a, Span<const Inst> b) const {
    u32 length = 0;
    bool needs_flags = false;
    for (u32 back = 1; back <= a.size() && back <= b.size() && is_same(a[a.size() - back], b[b.size() - back]);
         ++back) {
      const InstInfo& info = function_.info(a[a.size() - back]);
      needs_flags = info.has(InstInfo::reads_flags) || (needs_flags && !info.has(InstInfo::writes_flags));
      if (!needs_flags) length = back;
    }
    return length;
  }

  bool merge(Tail& shared, const Tail& other) {
    const u32 length = common_length(body(shared), body(other));
    const u32 worthwhile = length == other.length ? 1 : 2;
    if (length < worthwhile) return false;
    if (length < shared.length) split(shared, length);
    const Span<const Inst> dropped = body(other).last(length);
    for (u32 i = 0; i < length; ++i)
      if (Inst& kept = body(shared)[i]; kept.location != dropped[i].location) kept.location = {};
    function_.blocks[shared.block].frequency += function_.blocks[other.block].frequency;
    end_with_jump(other.block, other.length - length, shared.block);
    return true;
  }

  // Moves the last `length` instructions to a block of their own, which `tail` then names.
  void split(Tail& tail, u32 length) {
    const Block whole = function_.blocks[tail.block];
    const u32 kept = tail.length - length;
    const BlockId rest = function_.blocks.add({.insts = {whole.insts.start + kept, whole.insts.count - kept},
                                               .edges = whole.edges,
                                               .frequency = whole.frequency});
    follower_.add({});
    follower_[tail.block] = rest;
    end_with_jump(tail.block, kept, rest);
    tail.block = rest;
    tail.length = length;
  }

  void end_with_jump(BlockId block, u32 kept, BlockId target) {
    const Span<const Inst> code = function_.code(block);
    jump_.clear();
    branches_.insert(function_, {.otherwise = target}, code[kept].location, jump_);
    function_.blocks[block].insts = {function_.insts.append(code.first(kept)).start, kept + jump_.size()};
    function_.insts.append(jump_);
    function_.blocks[block].edges = function_.edge_pool.append({{target}});
  }

  Function& function_;
  const BranchInfo& branches_;
  Vec<Tail> tails_;
  IdVec<BlockId, BlockId> follower_;  // The block that was split off its end.
  Vec<Inst> jump_;
};

}  // namespace

void merge_tails(Function& function) {
  if (function.order.size() > 2 && !function.frame.calls_returns_twice) TailMerger(function).run();
}

}  // namespace lathe::machine
