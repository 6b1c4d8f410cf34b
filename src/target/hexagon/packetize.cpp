// Schedules each block into packets, from the top down.
//
// A block is cut into stretches that end at calls and at the jumps that are always taken. A packet takes first what
// must run before the next exit, longest chain first, and then whatever from beyond that exit does no harm.
//
// Unwind steps follow the packet of the instruction that they follow, so that they never change the code. But they go
// before one that calls, since an unwinder looks there when the whole packet has run.

#include <algorithm>

#include "target/hexagon/finish.h"
#include "target/hexagon/frame.h"
#include "target/hexagon/packet_builder.h"

namespace lathe::hexagon {
namespace {

using ir::BlockId;
using machine::DependenceGraph;
using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Operand;
using machine::RegSet;
using Nodes = DependenceGraph::Nodes;

template <typename Visit>
void each_node(Nodes nodes, Visit visit) {
  for (; nodes != 0; nodes &= nodes - 1) visit(static_cast<u32>(std::countr_zero(nodes)));
}

class Packetizer {
 public:
  Packetizer(Function& function, Features features, const Liveness* liveness)
      : function_(function), liveness_(liveness), packet_(graph_, features) {}

  void run() {
    const Span<u32> offsets(function_.arena().allocate<u32>(function_.block_count()), function_.block_count());
    data_of(function_).block_offsets = offsets;
    out_.reserve(function_.insts.size() + 8);
    for (u32 i = 0; i < function_.order.size(); ++i) {
      const BlockId block = function_.order[i];
      const u32 start = out_.size();
      offsets[block.index] = words_ * word_size;
      pack_block(block, i + 1 < function_.order.size() ? function_.order[i + 1] : BlockId());
      function_.blocks[block].insts = {start, out_.size() - start};
    }
    function_.insts = std::move(out_);
  }

 private:
  // An instruction of the stretch.
  struct Item {
    const Inst* inst;
    RegSet live_after;
    u32 steps = 0;  // How many generic instructions follow it.
    u32 exits_before = 0;
    u32 height = 0;
  };

  void pack_block(BlockId block, BlockId next) {
    const Span<const Inst> code = function_.code(block);
    if (liveness_) {
      live_after_.resize(code.size());
      RegSet live = liveness_->at_end(block, next);
      for (u32 at = code.size(); at-- > 0;) live = liveness_->before(code[at], live_after_[at] = live);
    }
    for (u32 at = 0; at < code.size(); ++at) {
      const Inst& inst = code[at];
      if (inst.opcode < machine::generic::first_target) {
        items_.empty() ? emit_steps({&inst, 1}) : void(++items_.back().steps);
      } else if (!liveness_ || inst.opcode == INLINEASM || encodings[inst.opcode].is_alone) {
        schedule();
        emit_alone(inst);
      } else {
        if (items_.size() == DependenceGraph::capacity) schedule();
        add(inst, live_after_[at]);
        if (function_.info(inst).has(InstInfo::call | InstInfo::barrier) || inst.opcode == ENDLOOP) schedule();
      }
    }
    schedule();
  }

  void add(const Inst& inst, RegSet live_after) {
    machine::Effects effects = effects_of(inst.opcode, function_.operands(inst).data());
    if (effects.is_exit) effects.live_at_exit = liveness_->at_exit(inst);
    const u32 count = items_.size();
    const u32 exits = count == 0 ? 0 : items_.back().exits_before + graph_.effects(count - 1).is_exit;
    graph_.add(effects);
    items_.push_back({.inst = &inst, .live_after = live_after, .exits_before = exits});
  }

  Member member(u32 node) const { return {items_[node].inst->opcode, function_.operands(*items_[node].inst), node}; }

  void rank() {
    waiting_.clear();
    for (u32 node = items_.size(); node-- > 0;) {
      const DependenceGraph::Dependences& needs = graph_[node];
      const auto raise = [&](Nodes earlier, u32 height) {
        each_node(earlier, [&](u32 other) { items_[other].height = std::max(items_[other].height, height); });
      };
      raise(needs.flow | needs.memory, items_[node].height + 1);
      raise(needs.anti, items_[node].height);
      waiting_.push_back(node);
    }
    std::ranges::sort(waiting_, {}, [&](u32 node) {
      return items_[node].exits_before << 16 | (255 - items_[node].height) << 8 | node;
    });
  }

  void schedule() {
    if (items_.empty()) return;
    rank();
    for (done_ = 0; !waiting_.empty(); done_ |= packet_.nodes()) {
      packet_.clear();
      while (std::ranges::any_of(waiting_, [&](u32 node) { return try_place(node); })) continue;
      const auto placed = std::ranges::remove_if(waiting_, [&](u32 node) { return packet_.nodes() >> node & 1; });
      assert(!placed.empty());
      waiting_.truncate(waiting_.size() - placed.size());
      emit_packet();
    }
    items_.clear();
    graph_.clear();
  }

  bool try_place(u32 node) {
    const Nodes placed = done_ | packet_.nodes();
    if (placed >> node & 1) return false;
    const Nodes missing = graph_[node].all() & ~placed;
    if (missing == 0) return packet_.try_add(member(node));

    // A jump may take its comparison with it, if that alone is missing and nothing else needs the predicate.
    if (items_[node].inst->opcode != JUMP_IF || !std::has_single_bit(missing) || !(graph_[node].flow & missing))
      return false;
    const u32 comparison = std::countr_zero(missing);
    const machine::Effects& jump = graph_.effects(node);
    if (graph_[comparison].all() & ~placed || (items_[node].live_after | jump.live_at_exit).has(jump.guard))
      return false;
    return packet_.try_new_value_jump(member(comparison), member(node));
  }

  void emit_steps(Span<const Inst> generic) {
    for (const Inst& inst : generic)
      if (inst.opcode == machine::generic::unwind) out_.push_back(inst);
  }

  void emit_members(Span<const Member> members, u32 words, ir::LocationId location) {
    // The mark of a loop's end is in the first of at least two words.
    const u32 padding = members.back().opcode == ENDLOOP && words < 2 ? 2 - words : 0;
    for (u32 i = 0; i < padding; ++i) out_.push_back({NOP, 0, 0, location});
    for (const Member& member : members) {
      const Slice operands =
          function_.operand_pool.append({member.operands, instruction_table[member.opcode].operands.size()});
      out_.push_back({member.opcode, static_cast<u16>(operands.count), operands.start, location});
    }
    function_.operand_pool.push_back(Operand::immediate(static_cast<i32>(members.size() + padding)));
    ++out_.back().operand_count;
    words_ += words + padding;
  }

  void emit_alone(const Inst& inst) {
    if (inst.opcode == INLINEASM) return out_.push_back(inst);
    const Member only(inst.opcode, function_.operands(inst), 0);
    emit_members({&only, 1}, only.words(), inst.location);
  }

  void emit_packet() {
    const Span<const Member> members = packet_.members();
    const InstInfo& last = instruction_table[members.back().opcode];
    const bool calls = last.has(InstInfo::call) && !last.has(InstInfo::returns);
    const auto emit_all_steps = [&] {
      each_node(packet_.nodes(), [&](u32 node) { emit_steps({items_[node].inst + 1, items_[node].steps}); });
    };
    if (calls) emit_all_steps();
    emit_members(members, packet_.words(), items_[(calls ? members.back() : members.front()).node].inst->location);
    if (!calls) emit_all_steps();
  }

  Function& function_;
  const Liveness* liveness_;
  Vec<Inst> out_{function_.arena()};
  u32 words_ = 0;
  Vec<RegSet> live_after_{function_.arena()};  // For each instruction of the block.

  Vec<Item> items_{function_.arena()};
  DependenceGraph graph_{function_.arena()};
  PacketBuilder packet_;
  Vec<u32> waiting_{function_.arena()};  // The most urgent first.
  Nodes done_ = 0;                       // In earlier packets.
};

}  // namespace

void packetize(Function& function, Features features, const Liveness* liveness) {
  Packetizer(function, features, liveness).run();
}

}  // namespace lathe::hexagon
