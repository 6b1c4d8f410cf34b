// Which instructions of a stretch of allocated code must keep their order, and why. It serves any scheduler or
// packetiser: the target describes each instruction, and decides what each kind of dependence costs.
//
// Control enters the stretch only at its start, but may leave at any number of exits. A stretch has at most 64
// instructions, so a set of them is one word, and comparing every pair is both exact and cheap.
#pragma once

#include "machine/instruction.h"

namespace lathe::machine {

struct MemoryEffect {
  // Accesses in different spaces never meet, but `all` meets both.
  enum class Space : u8 { program = 1, compiler = 2, all = 3 };

  bool loads = false;
  bool stores = false;
  bool is_ordered = false;  // It passes no other access.
  Space space = Space::program;
  Reg base = no_reg;  // If known, it covers `size` bytes at `offset` from this register.
  u32 size = 0;
  i32 offset = 0;
};

struct Effects {
  RegSet reads;
  RegSet writes;
  MemoryEffect memory;
  Reg guard = no_reg;          // If set, it runs only while this register, which it reads,
  bool guard_value = false;    // has this value.
  bool is_speculable = false;  // Running it in vain changes nothing but `writes`.
  bool is_exit = false;
  RegSet live_at_exit;
};

class DependenceGraph {
 public:
  using Nodes = u64;  // A bit for each instruction, in the order of the code.
  static constexpr u32 capacity = 64;

  // The earlier instructions on which one depends. Two that can never both run depend on each other only by `exit`.
  struct Dependences {
    Nodes flow = 0;     // They write a register that it reads,
    Nodes anti = 0;     // read one that it writes,
    Nodes output = 0;   // write one that it writes,
    Nodes memory = 0;   // or access memory that it may, and not both only to read.
    Nodes control = 0;  // Exits that it cannot be moved above.
    Nodes exit = 0;     // For an exit, all that comes before it.

    Nodes all() const { return flow | anti | output | memory | control | exit; }
  };

  explicit DependenceGraph(Arena& arena) : nodes_(arena) {}

  void clear();
  void add(const Effects& effects);

  u32 size() const { return nodes_.size(); }
  const Dependences& operator[](u32 node) const { return nodes_[node].dependences; }
  const Effects& effects(u32 node) const { return nodes_[node].effects; }

 private:
  struct Node {
    Effects effects;
    Dependences dependences;
    u8 guard_version;
    u8 base_version;
  };

  u8 version(Reg reg) const { return reg == no_reg ? 0 : versions_[reg]; }
  static bool are_exclusive(const Node& a, const Node& b);
  static bool meet_in_memory(const Node& a, const Node& b);

  Vec<Node> nodes_;
  u8 versions_[RegSet::capacity] = {};  // How often each register has been written. Only equality matters.
};

}  // namespace lathe::machine
