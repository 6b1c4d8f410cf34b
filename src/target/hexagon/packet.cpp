// The rules are those of the "Hexagon V67 Programmer's Reference Manual", chapter 3.

#include "target/hexagon/packet.h"

#include <utility>

namespace lathe::hexagon {
namespace {

using machine::InstInfo;
using machine::Opcode;

constexpr u8 slot0 = 1, slot1 = 2, slot2 = 4, slot3 = 8;

bool stores(Opcode opcode) { return instruction_table[opcode].has(InstInfo::stores); }
bool is_branch(Opcode opcode) { return instruction_table[opcode].has(InstInfo::terminator | InstInfo::call); }
bool is_plain_jump(Opcode opcode) { return opcode == JUMP || opcode == JUMP_IF; }

struct Census {
  Census(Span<const Opcode> members, Features features) : features(features) {
    for (const Opcode opcode : members) branches += is_branch(opcode);
    for (const Opcode opcode : members) {
      const Encoding& encoding = encodings[opcode];
      ++by_slots[slots_of(opcode)];
      store_count += stores(opcode);
      plain_jumps += is_plain_jump(opcode);
      preferring_slot3 += encoding.prefers_slot3;
      sets_up_loop |= opcode == LOOP || opcode == LOOPI;
      if (encoding.slots == slot0) in_slot0 = opcode;
    }
  }

  // From V62, a direct jump that is its packet's only branch may be in any slot.
  u8 slots_of(Opcode opcode) const {
    const bool is_free = features.has(Feature::v62) && branches == 1 && (is_plain_jump(opcode) || opcode == TAIL_JUMP);
    return is_free ? slot0 | slot1 | slot2 | slot3 : encodings[opcode].slots;
  }
  u32 accesses() const { return by_slots[slot0] + by_slots[slot0 | slot1]; }

  Features features;
  u8 by_slots[16] = {};
  u32 store_count = 0;
  u32 branches = 0;
  u32 plain_jumps = 0;
  u32 preferring_slot3 = 0;
  bool sets_up_loop = false;
  Opcode in_slot0 = NOP;  // What can go nowhere else.
};

}  // namespace

bool fit_together(Span<const Opcode> members, Features features) {
  const Census census(members, features);
  const u8* count = census.by_slots;
  if (count[slot0] > 1 || count[slot2] > 1 || count[slot3] > 1) return false;
  if (census.accesses() > 2 || count[slot2] + count[slot3] + count[slot2 | slot3] > 2) return false;
  // Slot 1 may store only beside a plain store or `allocframe`.
  if (census.in_slot0 != NOP && census.in_slot0 != ALLOCFRAME && census.store_count > stores(census.in_slot0))
    return false;
  // Of two branches the first that is taken wins, but only direct jumps can be company for one, or for a LOOP.
  return census.branches == census.plain_jumps || (census.branches == 1 && !census.sets_up_loop);
}

// Each slot in turn takes the member that has the least choice. That also gives the order that llvm-mc does.
std::array<u8, slot_count> in_slot_order(Span<const Opcode> members, Features features) {
  const Census census(members, features);
  const bool grants_slot3 = census.preferring_slot3 == 1 && census.by_slots[slot3] == 0 && census.branches < 2;
  u8 choices[slot_count];
  u8 next_store = census.store_count > 1 ? slot1 : slot0;
  u8 next_branch = slot3;
  for (u32 i = 0; i < members.size(); ++i) {
    const Encoding& encoding = encodings[members[i]];
    choices[i] = census.slots_of(members[i]);
    // Two stores or two branches take effect from the higher slot down.
    if (encoding.slots == (slot0 | slot1) && stores(members[i])) choices[i] = std::exchange(next_store, slot0);
    if (encoding.slots == (slot0 | slot1) && stores(members[i]) && census.in_slot0 != NOP) choices[i] = slot1;
    if (encoding.slots == (slot0 | slot1) && census.accesses() == 1) choices[i] = slot0;
    if (census.branches > 1 && is_branch(members[i])) choices[i] = std::exchange(next_branch, slot2);
    if (grants_slot3 && encoding.prefers_slot3 && choices[i] & slot3) choices[i] = slot3;
  }

  std::array<u8, slot_count> order{};
  u32 placed = 0;
  for (u8 slot = slot3; slot != 0; slot >>= 1) {
    u32 best = slot_count;
    for (u32 i = 0; i < members.size(); ++i)
      if (choices[i] & slot && (best == slot_count || std::popcount(choices[i]) < std::popcount(choices[best])))
        best = i;
    if (best == slot_count) continue;
    choices[best] = 0;
    order[placed++] = best;
  }
  assert(placed == members.size());
  return order;
}

}  // namespace lathe::hexagon
