// Keeps the prologue off the paths that leave a function without ever needing its frame.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

enum class FrameState : u8 {
  present,  // The frame is there when the block starts.
  absent,   // The whole block runs without it.
  built,    // The block starts with the prologue.
};

// Runs after block layout, and may add blocks. `saved` are the registers that the prologue saves.
// Empty if the prologue belongs in the entry block.
IdVec<BlockId, FrameState> shrink_wrap(Function& function, RegSet saved);

}  // namespace lathe::machine
