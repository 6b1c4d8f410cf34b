// Fills one packet with the instructions of a dependence graph, rewriting those that need each other's results.
//
// An instruction that depends on one in the same packet can still join it, if
//
//   the result is its guard                    if (p0.new) r0 = r1
//   the result is what it stores               memw(r0+#0) = r1.new
//   it is a comparison that only a jump reads  if (cmp.eq(r1.new,#0)) jump
//   the result is a copy, or a constant away from a register, which it can read instead
//   the other is a branch that it must not run beyond, whose opposite guard it can take
#pragma once

#include "target/hexagon/effects.h"
#include "target/hexagon/packet.h"

namespace lathe::hexagon {

struct Member {
  static constexpr u32 most_operands = 6;

  Member() = default;
  Member(machine::Opcode row, Span<const machine::Operand> given, u32 place);
  u32 words() const { return word_count(opcode, operands); }

  machine::Opcode opcode = NOP;
  u32 node = 0;
  machine::Operand operands[most_operands];
};

class PacketBuilder {
 public:
  using Nodes = machine::DependenceGraph::Nodes;

  PacketBuilder(const machine::DependenceGraph& graph, Features features) : graph_(graph), features_(features) {}

  void clear();
  // All that the instruction depends on must be in this packet or an earlier one.
  bool try_add(Member member);
  // The same for `comparison`, and for `jump` but for the comparison, whose predicate nothing else may read.
  bool try_new_value_jump(const Member& comparison, const Member& jump);

  Nodes nodes() const { return nodes_; }
  u32 words() const { return words_; }
  Span<const Member> members() const { return {members_, count_}; }  // In the order of the program.

 private:
  bool has_room_for(const Member& member) const;
  void insert(const Member& member);
  const Member* producer_of(machine::RegSet registers, u32 node) const;
  bool may_share_memory(u32 node) const;
  bool take_opposite_guard(Member& member, Nodes exits) const;
  bool read_results(Member& member) const;
  bool try_split_choice(const Member& choice);

  const machine::DependenceGraph& graph_;
  Features features_;
  Member members_[most_members];
  u32 count_ = 0;
  u32 words_ = 0;
  Nodes nodes_ = 0;
};

}  // namespace lathe::hexagon
