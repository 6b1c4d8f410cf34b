#include "jit/pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <new>

#include "support/error.h"

namespace lathe::jit {
namespace {

void protect(u8* start, u64 size, int access) {
  if (size == 0 || mprotect(start, size, access) == 0) return;
  if (errno == ENOMEM) throw std::bad_alloc();
  fail("the system refuses to make memory executable: ", std::strerror(errno));
}

}  // namespace

u64 page_size() { return getpagesize(); }

Pages::Pages(u64 size, bool at_once) : size_(size) {
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | (at_once ? MAP_POPULATE : 0);
  void* mapped = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  start_ = static_cast<u8*>(mapped);
}

Pages::~Pages() {
  if (size_ != 0) munmap(start_, size_);
}

Pages Pages::take_front(u64 size) {
  Pages front;
  front.start_ = std::exchange(start_, start_ + size);
  front.size_ = size;
  size_ -= size;
  return front;
}

void make_executable(u8* start, u64 size) {
  __builtin___clear_cache(reinterpret_cast<char*>(start), reinterpret_cast<char*>(start + size));
  protect(start, size, PROT_READ | PROT_EXEC);
}

void make_read_only(u8* start, u64 size) { protect(start, size, PROT_READ); }

Pages PagePool::take(u64 size) {
  constexpr u64 most_pooled_pages = 4;
  constexpr u64 most_pages_in_batch = 64;
  if (size > most_pooled_pages * page_size()) return Pages(size, false);
  if (size > spare_.size()) {
    pages_in_batch_ = std::min(pages_in_batch_ * 2, most_pages_in_batch);
    spare_ = Pages(pages_in_batch_ * page_size(), true);
  }
  return spare_.take_front(size);
}

}  // namespace lathe::jit
