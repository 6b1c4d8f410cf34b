// A bump allocator. Each thread compiles one function in its arena, then resets it for the next.
#pragma once

#include <cstring>
#include <string_view>
#include <type_traits>

#include "support/basics.h"
#include "support/span.h"

namespace lathe {

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Uninitialised room for `count` objects. No destructor ever runs.
  template <typename T>
  T* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
    return static_cast<T*>(allocate_bytes(count * sizeof(T)));
  }

  template <typename T>
  T* make(const T& value) {
    T* object = allocate<T>(1);
    *object = value;
    return object;
  }

  template <typename T>
  Span<std::remove_const_t<T>> copy(Span<T> values) {
    auto* first = allocate<std::remove_const_t<T>>(values.size());
    if (!values.empty()) std::memcpy(static_cast<void*>(first), values.data(), values.size_bytes());
    return {first, values.size()};
  }

  std::string_view copy(std::string_view text) { return {copy(Span(text)).data(), text.size()}; }

  void* allocate_bytes(size_t size) {
    size = align_to(size, alignment);
    if (size > static_cast<size_t>(limit_ - next_)) [[unlikely]] {
      next_chunk(size);
    }
    char* result = next_;
    next_ += size;
    return result;
  }

  // Returns room for `new_size` bytes that starts with the first `used` of an allocation of `old_size`.
  void* grow(void* old, size_t old_size, size_t used, size_t new_size);

  // Frees everything, and keeps the pages for what comes next.
  void reset();

 private:
  struct Chunk;
  static constexpr size_t alignment = 8;

  void next_chunk(size_t size);

  char* next_ = nullptr;
  char* limit_ = nullptr;
  Chunk* first_ = nullptr;
  Chunk* current_ = nullptr;
};

}  // namespace lathe
