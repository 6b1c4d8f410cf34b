// Follows addresses in the frame, constants and the registers' first values through instructions.
//
// It is a Processor whose IR is thrown away: each value that an instruction writes or stores is traced back to the
// registers that it read. So it needs no knowledge of the instruction set.
#pragma once

#include <bitset>

#include "lift/raise/frame.h"

namespace lathe::lift::raise {

// A base plus an offset, plus anything if it is not exact.
struct Tracked {
  enum Base : u8 {
    number,
    frame,
    moved_sp,  // The present sp, where that has no fixed offset.
    entry,     // The first value of `reg`.
    got,
  };
  static constexpr u32 no_step = ~0U;

  static Tracked exactly(Base base, i32 offset) { return {base, true, 0, offset}; }
  static Tracked first_value(Reg reg) { return {entry, true, reg}; }
  bool is_exactly(Base other) const { return is_exact && base == other; }
  // Along a back edge the offset stays, or a pointer that a loop steps would never settle.
  void merge(const Tracked& other, bool is_back_edge);
  friend bool operator==(const Tracked&, const Tracked&) = default;

  Base base = number;
  bool is_exact = false;
  Reg reg = 0;
  i32 offset = 0;
  u32 root = no_step;  // The step that added a variable to an exact address.
};

// All that is known at one point.
struct Snapshot {
  using Words = std::bitset<most_stack_words>;  // From the sp up.
  // One for each core register, then d8 to d15, then the address of the GOT.
  static constexpr u32 got_copy = core_count + 8;

  static Snapshot at_entry();
  void merge(const Snapshot& other, bool is_back_edge);
  void forget(RegSet registers);
  RegSet intact() const;
  const Tracked& sp() const { return registers[arm::sp]; }
  // Notes a store, if it is above the sp.
  void offer(const Tracked& address, u32 size);
  friend bool operator==(const Snapshot&, const Snapshot&) = default;

  Tracked registers[core_count];
  RegSet intact_floats;
  std::optional<i32> copies[got_copy + 1];  // Where the frame holds them.
  RegSet unread;                            // Written, and not read since.
  Words offered;                            // Stored, and neither loaded nor taken by a call since.
  Words fresh;                              // Stored since the last call.
  u32 filled_from = most_stack_words;       // The first word that a store at a variable offset may have reached.
};

// What the instructions were seen to do.
struct Sightings {
  std::vector<Tracked> shared;   // Addresses in the frame that were stored, passed, or used with a variable.
  std::vector<i32> formed;       // Exact ones that were put in a register.
  std::vector<i32> variables;    // Offsets that cannot be those of outgoing arguments.
  std::vector<i32> array_reads;  // Those from which loads at a variable offset start.
  RegSet used;                   // Registers whose first values were put to use, and not just saved.
  RegSet reloaded;               // Argument registers that were pushed among the saved ones, and loaded again.
  i32 lowest_sp = 0;
  i32 first_sp = 0;  // After its first move.
  i32 highest_access = 0;
  std::optional<i32> lowest_save;
  std::optional<i32> end_of_saves;
  bool spills_r3 = false;  // Just below the stack arguments.
  bool moves_sp = false;   // By a variable.
  bool loads_sp = false;   // From somewhere unknown.
  Obstacle obstacle;
};

class FrameTracker {
 public:
  // What one instruction did, beyond changing the snapshot.
  struct Outcome {
    RegSet saved;  // It read these only to save their first values.
    Tracked target;
  };

  explicit FrameTracker(const Image& image);

  Outcome run(const Step& step, u32 index, Snapshot& state, Sightings& seen);

 private:
  const Image& image_;
  const ir::FunctionAttributes attributes_;
  ir::Module module_;
  Arena arena_;
};

}  // namespace lathe::lift::raise
