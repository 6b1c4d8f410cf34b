#include "regalloc/spill_slots.h"

namespace lathe::regalloc {
namespace {

// Points are numbered along the block order. An instruction reads at one point and writes at the next.
struct Segment {
  u32 from;
  u32 to;  // Not included.
};

// Values that share a slot. Groups merge as in union-find.
struct Group {
  Group* merged_into;
  u32 size;
  Vec<Segment> segments;  // The latest first.
  u32 live_until = 0;     // While the segments are being found; 0 if it is not live.
  machine::SlotId slot = {};
};

class SlotAssigner {
 public:
  SlotAssigner(Context& context, Span<const BlockId> order)
      : context_(context),
        function_(context.function),
        order_(order),
        groups_(function_.arena()),
        group_of_(function_.arena(), function_.vregs.size(), nullptr),
        budget_(1'000'000 + i64{50} * function_.insts.size()) {
    groups_.reserve(context.spilled.size());
    for (const VReg vreg : context.spilled)
      group_of_[vreg] =
          new (groups_.extend(1)) Group{nullptr, context.spill_size(vreg), Vec<Segment>(function_.arena())};
  }

  void run(Liveness& liveness) {
    u32 end = 2 * (function_.insts.size() + order_.size()) + 1;
    for (u32 position = order_.size(); position-- > 0;) end = find_segments(order_[position], end, liveness);
    merge_phis();
    share_slots();
    for (const VReg vreg : context_.spilled) function_.vregs[vreg].slot = root(vreg)->slot;
  }

 private:
  // Returns the block's first point.
  u32 find_segments(BlockId block, u32 point, Liveness& liveness) {
    for (const LiveValue& live : liveness.live_out(block)) open(live.vreg, point);
    const Span<const Inst> code = function_.code(block);
    for (u32 position = code.size(); position-- > 0;) {
      point -= 2;
      for (const Operand& operand : function_.operands(code[position])) {
        if (!operand.is_vreg() && operand.kind != OperandKind::spilled) continue;
        operand.is_def() ? close(operand.vreg(), point + 1) : open(operand.vreg(), point + 1);
      }
    }
    point -= 2;
    for (const LiveValue& live : liveness.live_in(block)) close(live.vreg, point);
    return point;
  }

  void open(VReg vreg, u32 until) {
    if (Group* group = group_of_[vreg]; group && group->live_until == 0) group->live_until = until;
  }

  void close(VReg vreg, u32 from) {
    Group* group = group_of_[vreg];
    if (!group) return;
    const u32 to = std::max(std::exchange(group->live_until, 0), from + 1);
    if (!group->segments.empty() && group->segments.back().from == to) {
      group->segments.back().from = from;
    } else {
      group->segments.push_back({from, to});
    }
  }

  Group* root(VReg vreg) {
    Group* group = group_of_[vreg];
    while (group->merged_into) group = group->merged_into;
    return group_of_[vreg] = group;
  }

  void merge_phis() {
    struct Link {
      float frequency;
      VReg phi;
      VReg argument;
    };
    Vec<Link> links(function_.arena());
    for (const BlockId block : order_) {
      for (const Edge& edge : function_.edges(block)) {
        const Span<const Operand> arguments = function_.arguments(edge);
        for (u32 i = 0; i < arguments.size(); ++i) {
          const VReg phi = function_.phis(edge.target)[i].vreg();
          if (group_of_[phi] && arguments[i].is_vreg() && group_of_[arguments[i].vreg()])
            links.push_back({context_.frequency(block) * edge.probability, phi, arguments[i].vreg()});
        }
      }
    }
    std::ranges::sort(links, [](const Link& a, const Link& b) {
      return std::tuple(b.frequency, a.phi, a.argument) < std::tuple(a.frequency, b.phi, b.argument);
    });
    Vec<Segment> merged(function_.arena());
    for (const Link& link : links) try_merge(root(link.phi), root(link.argument), merged);
  }

  void try_merge(Group* a, Group* b, Vec<Segment>& merged) {
    if (a == b || a->size != b->size || budget_ < 0) return;
    if (a->segments.size() < b->segments.size()) std::swap(a, b);
    budget_ -= a->segments.size();
    merged.clear();
    const Segment* x = a->segments.begin();
    const Segment* y = b->segments.begin();
    while (x != a->segments.end() || y != b->segments.end()) {
      const Segment next = y == b->segments.end() || (x != a->segments.end() && x->from > y->from) ? *x++ : *y++;
      if (!merged.empty() && next.to > merged.back().from) return;
      if (!merged.empty() && next.to == merged.back().from) {
        merged.back().from = next.from;
      } else {
        merged.push_back(next);
      }
    }
    a->segments.clear();
    a->segments.append(merged);
    b->merged_into = a;
  }

  // A linear scan over the groups' whole extents, one size after another.
  void share_slots() {
    Vec<Group*> roots(function_.arena());
    for (Group& group : groups_)
      if (!group.merged_into) roots.push_back(&group);
    std::ranges::sort(roots, {},
                      [](const Group* group) { return std::tuple(group->size, group->segments.back().from, group); });
    auto ends_later = [](const Group* a, const Group* b) {
      return std::pair(a->segments[0].to, a) > std::pair(b->segments[0].to, b);
    };
    Vec<Group*> holders(function_.arena());  // A heap of each slot's latest group.
    for (Group* group : roots) {
      if (!holders.empty() && holders[0]->size != group->size) holders.clear();
      if (!holders.empty() && holders[0]->segments[0].to <= group->segments.back().from) {
        std::ranges::pop_heap(holders, ends_later);
        group->slot = holders.pop_back()->slot;
      } else {
        group->slot = context_.new_slot(group->size);
      }
      holders.push_back(group);
      std::ranges::push_heap(holders, ends_later);
    }
  }

  Context& context_;
  Function& function_;
  Span<const BlockId> order_;
  Vec<Group> groups_;
  IdVec<VReg, Group*> group_of_;
  i64 budget_;  // Merging copies segments, which without a limit could take quadratic time.
};

}  // namespace

void assign_spill_slots(Context& context, Liveness& liveness, Span<const BlockId> order) {
  // After a second return from setjmp, values that seemed dead are read again.
  if (context.spilled.size() < 2 || context.function.frame.calls_returns_twice) return context.give_own_slots();
  SlotAssigner(context, order).run(liveness);
}

}  // namespace lathe::regalloc
