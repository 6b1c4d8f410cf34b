// llc calls this for Hexagon where it knows something about a copy.

#include <string.h>

void* __hexagon_memcpy_likely_aligned_min32bytes_mult8bytes(void* to, const void* from, size_t size) {
  return memcpy(to, from, size);
}
