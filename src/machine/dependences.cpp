#include "machine/dependences.h"

namespace lathe::machine {

// The versions may go on counting, since too few writes lie between two nodes for one to come round again.
void DependenceGraph::clear() { nodes_.clear(); }

bool DependenceGraph::are_exclusive(const Node& a, const Node& b) {
  return a.effects.guard != no_reg && a.effects.guard == b.effects.guard && a.guard_version == b.guard_version &&
         a.effects.guard_value != b.effects.guard_value;
}

bool DependenceGraph::meet_in_memory(const Node& a, const Node& b) {
  const MemoryEffect& x = a.effects.memory;
  const MemoryEffect& y = b.effects.memory;
  if (!(x.loads || x.stores) || !(y.loads || y.stores)) return false;
  if (x.is_ordered || y.is_ordered) return true;
  if (!(x.stores || y.stores) || !(static_cast<u8>(x.space) & static_cast<u8>(y.space))) return false;
  if (x.base == no_reg || x.base != y.base || a.base_version != b.base_version) return true;
  const u32 distance = static_cast<u32>(y.offset) - static_cast<u32>(x.offset);
  return distance < x.size || -distance < y.size;
}

void DependenceGraph::add(const Effects& effects) {
  assert(size() < capacity);
  Node node{effects, {}, version(effects.guard), version(effects.memory.base)};
  Dependences& found = node.dependences;
  Nodes bit = 1;
  for (const Node& earlier : nodes_) {
    const auto note = [&](Nodes& kind, bool holds) { kind |= holds ? bit : 0; };
    const auto meet = [](RegSet a, RegSet b) { return !(a & b).empty(); };
    const Effects& before = earlier.effects;
    note(found.exit, effects.is_exit);
    if (!are_exclusive(earlier, node)) {
      note(found.flow, meet(before.writes, effects.reads));
      note(found.anti, meet(before.reads, effects.writes));
      note(found.output, meet(before.writes, effects.writes));
      note(found.memory, meet_in_memory(earlier, node));
      note(found.control, before.is_exit && (!effects.is_speculable || meet(before.live_at_exit, effects.writes)));
    }
    bit <<= 1;
  }
  nodes_.push_back(node);
  for (const Reg reg : effects.writes) ++versions_[reg];
}

}  // namespace lathe::machine
