// Page faults are a tenth of the time for a module of a megabyte, and one huge page saves 511 of them. Linux often
// gives huge pages only where it is asked to, so this grows the heap once, asks, and has malloc serve all from there.

#include "heap.h"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>

#include "support/basics.h"

namespace lathe::command {

void prepare_heap([[maybe_unused]] size_t input_size) {
#ifdef __GLIBC__
  constexpr size_t smallest_input = 128 << 10;
  constexpr size_t huge_page = 2 << 20;
  if (input_size < smallest_input) return;
  // One heap for all threads and all sizes, which never shrinks.
  if (!mallopt(M_ARENA_MAX, 1) || !mallopt(M_MMAP_MAX, 0) || !mallopt(M_TRIM_THRESHOLD, -1)) return;

  const size_t size = align_to(input_size * 32, huge_page) + 16 * huge_page;
  char* block = static_cast<char*>(std::malloc(size + huge_page));
  if (!block) return;
  const size_t lead = huge_page - reinterpret_cast<uintptr_t>(block) % huge_page;
  madvise(block + lead, size, MADV_HUGEPAGE);
  // What comes before the first huge page stays allocated, and untouched.
  [[maybe_unused]] static void* const volatile kept = std::realloc(block, lead);
#endif
}

}  // namespace lathe::command
