// A function's use of the stack, and whether it keeps to the AAPCS.
//
// Offsets are from the sp at the entry. Downwards from there lie any argument registers that the function spills to
// extend its stack arguments, the registers that it saves, its variables, and the stack arguments of its calls.
#pragma once

#include <optional>
#include <vector>

#include "lift/exact/flow.h"
#include "lift/raise/obstacle.h"
#include "lift/raise/prototype.h"

namespace lathe::lift::raise {

inline constexpr u32 core_count = arm::pc;
inline constexpr u32 most_stack_words = 1024;  // Of one call's arguments.

struct Frame {
  // What is known just before an instruction.
  struct AtStep {
    RegSet exact;  // The core registers that point at their `offsets`.
    RegSet got;    // Those that hold the address of the GOT.
    i32 offsets[core_count] = {};
    // If the instruction adds a variable to an address in the frame: where the sum leads when the variable is zero.
    std::optional<i32> reach;
  };
  // The same for a node that calls or leaves.
  struct AtExit {
    std::optional<i32> sp;
    std::optional<u32> constants[arm::r7 + 1];
    RegSet intact;             // The core registers that are as they were at the entry.
    u32 offered_words = 0;     // From the sp up, so many may be arguments.
    u32 stored_words = 0;      // As many, if there may be gaps: a compiler drops arguments that it sees unused.
    bool is_dead_end = false;  // It would leave in disorder, but the compiler must have known that it is never reached.
  };

  // Whether an address that the code forms is that of an argument, and not of a variable or the end of one.
  bool is_argument(i32 offset) const { return offset >= arguments || (offset >= arguments - 4 && offset > saves); }

  std::vector<AtStep> steps;
  std::vector<AtExit> exits;  // For each node.

  i32 bottom = 0;                    // The lowest sp, rounded down to its alignment.
  i32 saves = 0;                     // Where the saved registers start.
  i32 arguments = 0;                 // Where the arguments start that may be reached through a pointer.
  std::optional<i32> lowest_shared;  // The lowest address that is used other than for an access at a fixed offset.
  bool shares_arguments = false;     // Such an address is an argument's, so there is no telling how many are read.
  u32 incoming_words = 0;            // As far as accesses at fixed offsets tell.
  bool is_dynamic = false;           // The sp moves by an amount that is not constant.
  bool reads_return_address = false;

  // Of the registers that hold no argument by the AAPCS: those whose first values it surely uses, and those that it
  // may.
  RegSet required;
  RegSet optional;
  Obstacle obstacle;
};

struct Routine;

// It ends the flow after calls that evidently never return, and takes the saving of registers out of its effects.
Frame survey_frame(const Image& image, const CodeMap& map, Routine& routine);

}  // namespace lathe::lift::raise
