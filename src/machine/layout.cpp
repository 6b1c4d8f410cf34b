// Blocks are joined into chains along the most frequent edges first (Pettis and Hansen 1990). That also rotates
// loops, since a cycle is left open at its cheapest edge. Chains keep the incoming order, with the cold ones last.

#include "machine/layout.h"

#include <algorithm>
#include <tuple>

#include "ir/cfg.h"
#include "machine/target.h"

namespace lathe::machine {
namespace {

class Layout {
 public:
  explicit Layout(Function& function)
      : function_(function), branches_(function.target.branches), nodes_(function.arena(), function.block_count()) {
    for (const BlockId block : function.order) {
      const std::optional<Branch> branch = branches_.analyze(function, function.code(block));
      Node& node = nodes_[block];
      node.is_plain = branch && branch->otherwise;
      if (node.is_plain) node.branch = *branch;
    }
  }

  void run() {
    const bool optimize = function_.options.optimize && function_.order.size() > 1;
    if (optimize) {
      skip_empty_blocks();
      form_chains();
      order_chains();
    }
    rewrite_branches();
    if (optimize && !function_.source.attributes().has(ir::attribute::optimize_size)) align_loops();
  }

 private:
  struct Node {
    Branch branch;
    bool is_plain = false;  // `branch` describes how it ends.
    BlockId forwards_to;    // If it only jumps.
    BlockId next;           // In its chain.
    BlockId previous;
    BlockId other_end;  // Of its chain, if it is at one end.
    u32 position = 0;
  };

  float frequency(BlockId block) const { return function_.blocks[block].frequency; }

  // Points plain branches past the blocks that only jump, and drops the blocks that are then unreachable.
  void skip_empty_blocks() {
    bool any = false;
    for (u32 i = function_.order.size(); i-- > 1;) {
      const BlockId block = function_.order[i];
      Node& node = nodes_[block];
      if (!node.is_plain || node.branch.condition || function_.edges(block).size() != 1) continue;
      if (!branches_.remove(function_, function_.code(block)).empty()) continue;
      const BlockId further = nodes_[node.branch.otherwise].forwards_to;
      node.forwards_to = further ? further : node.branch.otherwise;
      any = true;
    }
    if (!any) return;
    for (const BlockId block : function_.order) forward_branches(block);
    IdVec<BlockId, bool> is_reachable(function_.arena(), function_.block_count());
    for (const BlockId block : ir::reverse_post_order(function_)) is_reachable[block] = true;
    const auto dropped = std::ranges::remove_if(function_.order, [&](BlockId block) { return !is_reachable[block]; });
    function_.order.truncate(function_.order.size() - dropped.size());
  }

  void forward_branches(BlockId block) {
    Branch& branch = nodes_[block].branch;
    const Span<Edge> edges = function_.edges(block);
    if (!nodes_[block].is_plain) return;
    // A branch that the analysis does not describe may lead to the same block.
    const Span<const Inst> body = branches_.remove(function_, function_.code(block));
    if (!body.empty() && function_.may_branch(body.back())) return;
    for (Edge& edge : edges) {
      const BlockId to = nodes_[edge.target].forwards_to;
      if (!to || std::ranges::find(edges, to, &Edge::target) != edges.end()) continue;
      if (branch.taken == edge.target) {
        edge.target = branch.taken = to;
      } else if (branch.otherwise == edge.target) {
        edge.target = branch.otherwise = to;
      }
    }
  }

  void form_chains() {
    struct Link {
      float gain;
      u32 rank;
      BlockId from;
      BlockId to;
    };
    Vec<Link> links(function_.arena());
    u32 position = 0;
    for (const BlockId block : function_.order) {
      nodes_[block].other_end = block;
      nodes_[block].position = position++;
    }
    for (const BlockId block : function_.order) {
      const Node& node = nodes_[block];
      if (!node.is_plain) continue;
      for (const Edge& edge : function_.edges(block)) {
        if (edge.target != node.branch.taken && edge.target != node.branch.otherwise) continue;
        // Falling through in place of a jump saves an instruction as well as a taken branch.
        float gain = frequency(block) * edge.probability * (node.branch.condition ? 1 : 1.6F);
        if (node.branch.condition && nodes_[edge.target].position <= node.position) gain /= 2;
        links.push_back({gain, links.size(), block, edge.target});
      }
    }
    std::ranges::sort(
        links, [](const Link& a, const Link& b) { return std::pair(b.gain, a.rank) < std::pair(a.gain, b.rank); });
    for (const Link& link : links) {
      Node& from = nodes_[link.from];
      Node& to = nodes_[link.to];
      if (from.next || to.previous || from.other_end == link.to) continue;
      from.next = link.to;
      to.previous = link.from;
      const BlockId head = from.other_end;
      const BlockId tail = to.other_end;
      nodes_[head].other_end = tail;
      nodes_[tail].other_end = head;
    }
  }

  void order_chains() {
    constexpr float cold = 1.0F / 64;
    struct Chain {
      bool is_cold;
      u32 position;
      BlockId head;
    };
    Vec<Chain> chains(function_.arena());
    for (const BlockId head : function_.order) {
      if (nodes_[head].previous) continue;
      Chain chain{true, nodes_[head].position, head};
      for (BlockId block = head; block; block = nodes_[block].next) {
        chain.is_cold &= frequency(block) < cold;
        chain.position = std::min(chain.position, nodes_[block].position);
      }
      chains.push_back(chain);
    }
    std::ranges::sort(chains, {}, [](const Chain& chain) { return std::pair(chain.is_cold, chain.position); });
    function_.order.clear();
    for (const Chain& chain : chains) {
      for (BlockId block = chain.head; block; block = nodes_[block].next) {
        nodes_[block].position = function_.order.size();
        function_.order.push_back(block);
      }
    }
  }

  // New branches overwrite the old where they fit, so that the rest of a block is not copied.
  void rewrite_branches() {
    Vec<Inst> added(function_.arena());
    for (u32 i = 0; i < function_.order.size(); ++i) {
      const BlockId block = function_.order[i];
      if (!nodes_[block].is_plain) continue;
      const BlockId next = i + 1 < function_.order.size() ? function_.order[i + 1] : BlockId();
      Branch branch = nodes_[block].branch;
      if (branch.condition && prefers_reversal(block, branch, next)) {
        branch.condition = branches_.reverse(*branch.condition);
        std::swap(branch.taken, branch.otherwise);
      }
      if (branch.otherwise == next) branch.otherwise = {};

      const Span<const Inst> code = function_.code(block);
      added.clear();
      branches_.insert(function_, branch, code.back().location, added);
      const Span<const Inst> body = branches_.remove(function_, code);
      Slice& insts = function_.blocks[block].insts;
      if (body.size() + added.size() > code.size()) {
        insts.start = function_.insts.append(body).start;
        function_.insts.extend(added.size());
      }
      insts.count = body.size() + added.size();
      std::ranges::copy(added, function_.insts.begin() + insts.start + body.size());
    }
  }

  // If neither successor is next, the likelier one should be reached by the first branch.
  bool prefers_reversal(BlockId block, const Branch& branch, BlockId next) const {
    if (branch.taken == next || branch.otherwise == next) return branch.taken == next;
    const Span<const Edge> edges = function_.edges(block);
    return std::ranges::find(edges, branch.taken, &Edge::target)->probability < 0.5F;
  }

  // Aligns the blocks that are mostly reached by a hot branch backward, so that the padding seldom runs.
  void align_loops() {
    constexpr float hot = 6;
    for (const BlockId block : function_.order) {
      for (const Edge& edge : function_.edges(block)) {
        const float taken = frequency(block) * edge.probability;
        if (nodes_[edge.target].position <= nodes_[block].position && taken >= hot &&
            taken * 2 > frequency(edge.target))
          function_.blocks[edge.target].align_log2 = function_.target.loop_align_log2;
      }
    }
  }

  Function& function_;
  const BranchInfo& branches_;
  IdVec<BlockId, Node> nodes_;
};

}  // namespace

void lay_out_blocks(Function& function) { Layout(function).run(); }

}  // namespace lathe::machine
