// The data that exact code shares with the runtime. runtime/guest/guest.h says the same in C.
#pragma once

#include "lift/semantics/processor.h"

namespace lathe::lift {

// `lathe_guest_state` is an array of words, in which a register's home is at its number. A flag uses the low byte. The
// pc's holds the target of a jump that is being looked up, and these fill the gap after the flags.
enum : Reg { monitor_is_open = float_v + 1, thread_pointer_home, monitored_value };
inline constexpr u32 state_size = 4 * (arm::d31 + arm::double_width);

// `lathe_guest_jump_cache` has an entry for each value of a target's bits 1 and up: a CodeAddress, and 8 bytes on the
// function for it.
inline constexpr u32 jump_cache_entries = 1 << 14;
inline constexpr u32 jump_cache_entry_size = 16;
inline constexpr u32 jump_cache_size = jump_cache_entries * jump_cache_entry_size;

// The guest has no memory this near either end of its addresses.
inline constexpr i32 unmapped_margin = 0x8000;

// What `lathe_guest_trap` is told. The first three are those of `Trap`.
enum class Stop : u8 { undefined, breakpoint, unknown, privileged, beyond_table };

}  // namespace lathe::lift
