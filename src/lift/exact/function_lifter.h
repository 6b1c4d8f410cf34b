// Lifts one guest function to SSA form. Exact and readable IR both come from here, through two subclasses.
//
// This class does what the two share: it walks the Flow, evaluates conditions, builds branches and switches, leaves out
// dead flags, and keeps registers and flags as values, with a phi only where different ones meet. A subclass decides
// the rest. It implements the Processor's memory, traps, system and `code_address`; says in `transfer` what each call
// and each way out does to the registers; and builds the entry, the calls and the returns.
//
// A subclass may give registers *homes* in memory. Then every live register is, at any point, a value or in its home.
// It is loaded when it is first read, and stored only when a callee or a caller needs it there, or when paths join and
// no instruction is about to read it. Without homes, every live register is a value, and one that was never written
// is undefined.
//
// Each instruction's location has the guest address as its `line`. Blocks end up in the order of their addresses.
#pragma once

#include "lift/exact/flow.h"
#include "lift/exact/register_file.h"

namespace lathe::lift {

// What a call does to the registers. For a way out of the function only `reads` and `passed` count.
struct Transfer {
  // Those whose values the other side must be given, if these are live after the call.
  RegSet needs(RegSet live_after) const { return reads | (live_after & changes & keeps); }
  RegSet live_before(RegSet live_after) const { return needs(live_after) | (live_after - changes); }

  RegSet reads;
  RegSet changes;                 // All others keep their values.
  RegSet keeps;                   // Those of `changes` that on some path it leaves as they were.
  RegSet passed = all_registers;  // Those that go as values, if they go. The rest are put in their homes beforehand.
  RegSet received;                // Those of `changes` that `make_call` writes. The rest are found in their homes.
};

class FunctionLifter : public Processor {
 public:
  // The builder is in `optimize` mode, and its function is empty. Call `run` once.
  FunctionLifter(ir::Builder& builder, const CodeMap& map, const Flow& flow, bool has_homes);
  void run();

  Value read(Reg reg, ir::Type type) override;
  void write(Reg reg, Value value) override;
  Value read(Reg reg) { return read(reg, register_type(reg)); }  // A core register or a flag.

 protected:
  ~FunctionLifter() = default;

  // ---- The seams. Those that build may add blocks of their own.

  // For a node that `is_call` or `leaves`. It is asked once for each, before anything is built.
  virtual Transfer transfer(const Node& node) const = 0;
  // Writes the registers that arrive as values, in the entry block. `live` are those whose values matter.
  virtual void enter(RegSet live) = 0;
  // For a call or a system call. It reads the arguments, of which only those in `needed` matter, and writes all that is
  // `received`. `target` is an i32, or none for a system call. If the node has no edge, it may end the block.
  virtual void make_call(const Node& node, Value target, RegSet needed) = 0;
  // For a node that `leaves`: builds the return or the tail call, and so ends the block.
  virtual void leave(const Node& node, Value target, RegSet needed) = 0;
  // For a `beyond_table` node, before its `unreachable`.
  virtual void miss_table() {}

  // Only with homes.
  virtual Value load_home(Piece piece) { return build.undef(piece.type); }
  virtual void store_home(Reg, Value) {}
  // Only with reentries. It starts the `reentry` node's block, so it may add phis, and gives the address to go to.
  virtual Value reenter() { return {}; }

  // ---- For the seams' use.
  ir::BlockId block_of(NodeId id) const { return plans_[id].block; }
  const Node& node() const { return *node_; }  // That is being lifted. Not for `enter`.
  // Null except while an instruction's semantics are being built.
  const arm::Decoded* instruction() const { return step_ ? &step_->instruction : nullptr; }
  const Step* step() const { return step_; }
  Address address() const { return address_; }  // That new instructions are traced to.

  const CodeMap& map;
  const Flow& flow;

 private:
  // All that passes along an edge to a node that has no other way in.
  struct State {
    RegisterFile registers;
    Value target;  // Of the last jump or call.
    Value index;   // Of a table.
  };
  // An edge that came to a join before the join was built.
  struct Arrival {
    u32 edge;    // In Function::edge_pool.
    u32 values;  // In `values_`: one for each of the join's pieces.
    u32 next;
  };
  struct Plan {
    ir::BlockId block;
    u32 position = 0;  // In the flow's order.
    Transfer transfer;
    RegSet carried;     // Live at its start, and best held as values there.
    RegSet dirty;       // Those that may be so at its start.
    RegSet read_as[3];  // VFP units whose next read is as a part of an S, a D or a Q register.
    const State* inherited = nullptr;

    // Of a join.
    bool has_pieces = false;
    bool is_header = false;
    RegSet changed_in_loop;
    Slice pieces;  // How `carried` is cut up. Once the block has started, only those that have phis.
    u32 arrivals = none;
    // The block that holds the code for the edges from a switch.
    NodeId detour_from;
    ir::BlockId detour;
  };
  static constexpr u32 none = ~0U;

  void jump(Value target) final { state_.target = target; }
  void jump_if(Value condition, Value) final { condition_ = condition; }
  void call(Value target) final { state_.target = target; }
  void system_call(u32) override { state_.target = {}; }

  // function_plan.cpp
  void plan();
  void find_carried();
  void find_dirty();
  void find_read_widths();
  void find_loops();
  RegSet live_after(const Node& node) const { return flow.live_after(node, live_in_); }

  // function_lifter.cpp
  void locate(Address address);
  void lift_node(NodeId id);
  void lift_steps(RegSet live);
  void lift_exit(const Plan& plan);
  void lift_switch(Value chooser);
  void flush(RegSet registers);
  void branch(ir::Op op, Span<const Value> operands);
  void go_to(NodeId target);
  void cut_into_pieces(Plan& join);
  bool needs_code(NodeId join);
  u32 gather(NodeId join);
  void arrive(Plan& join, u32 edge, u32 values);
  void start_join(Plan& join);
  void sort_blocks();

  const bool has_homes_;
  IdVec<NodeId, Plan> plans_;
  Vec<RegSet> live_in_;
  Vec<Piece> pieces_;
  Vec<Arrival> arrivals_;
  Vec<Value> values_;
  Vec<RegSet> live_after_step_;
  Vec<u64> block_keys_;  // For each of Function::order.

  State state_;
  NodeId id_;
  const Node* node_ = nullptr;
  const Step* step_ = nullptr;
  RegSet live_;      // After the step.
  Value condition_;  // Of the step's choice, or of a CBZ.
  Address address_ = 0;
};

}  // namespace lathe::lift
