// Tunes the process's heap, which only the command may do: the library runs in other people's processes.
#pragma once

#include <cstddef>

namespace lathe::command {

// Backs the heap with huge pages, if the input is large enough to repay clearing them and the system has them.
void prepare_heap(size_t input_size);

}  // namespace lathe::command
