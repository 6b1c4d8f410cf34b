// Memory for loaded code. A page starts writable, and may become executable only by ceasing to be that.
#pragma once

#include <utility>

#include "support/basics.h"

namespace lathe::jit {

u64 page_size();

// Whole pages, which it gives back to the system.
class Pages {
 public:
  Pages() = default;
  // They are zero, and writable. `at_once` has the system provide them now, which is cheaper than a fault for each.
  Pages(u64 size, bool at_once);
  Pages(Pages&& other) noexcept { *this = std::move(other); }
  Pages& operator=(Pages&& other) noexcept {
    std::swap(start_, other.start_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Pages();

  u8* start() const { return start_; }
  u64 size() const { return size_; }
  Pages take_front(u64 size);

 private:
  u8* start_ = nullptr;
  u64 size_ = 0;
};

// Both of these take whole pages, and leave them unwritable.
void make_executable(u8* start, u64 size);
void make_read_only(u8* start, u64 size);

// Serves small modules from one mapping, since a system call takes as long as compiling a few instructions does.
class PagePool {
 public:
  Pages take(u64 size);

 private:
  Pages spare_;
  u64 pages_in_batch_ = 2;
};

}  // namespace lathe::jit
