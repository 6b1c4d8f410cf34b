// A view of consecutive elements, with the part of std::span's interface that Lathe uses.
//
// Every copy of a std::span makes the compiler check the range concepts, which doubles the time of a build.
#pragma once

#include <iterator>
#include <type_traits>

#include "support/basics.h"

namespace lathe {

template <typename T>
class Span {
 public:
  constexpr Span() = default;
  constexpr Span(T* first, size_t size) : data_(first), size_(size) {}
  template <typename End, typename = std::enable_if_t<std::is_convertible_v<End*, T*>>>
  constexpr Span(T* first, End* end) : data_(first), size_(end - first) {}
  template <size_t size>
  constexpr Span(T (&array)[size]) : data_(array), size_(size) {}
  // Any container of the same elements, and not of a derived type.
  template <typename Container, typename Element = std::remove_pointer_t<decltype(std::declval<Container&>().data())>,
            typename = std::enable_if_t<std::is_convertible_v<Element (*)[], T (*)[]>>>
  constexpr Span(Container&& container) : data_(container.data()), size_(container.size()) {}

  constexpr T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr size_t size_bytes() const { return size_ * sizeof(T); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T* begin() const { return data_; }
  constexpr T* end() const { return data_ + size_; }
  constexpr auto rbegin() const { return std::reverse_iterator(end()); }
  constexpr auto rend() const { return std::reverse_iterator(begin()); }
  constexpr T& front() const { return (*this)[0]; }
  constexpr T& back() const { return (*this)[size_ - 1]; }
  constexpr T& operator[](size_t index) const {
    assert(index < size_);
    return data_[index];
  }

  constexpr Span subspan(size_t start, size_t count) const {
    assert(start <= size_ && count <= size_ - start);
    return {data_ + start, count};
  }
  constexpr Span subspan(size_t start) const { return subspan(start, size_ - start); }
  constexpr Span first(size_t count) const { return subspan(0, count); }
  constexpr Span last(size_t count) const { return subspan(size_ - count); }

 private:
  T* data_ = nullptr;
  size_t size_ = 0;
};

template <typename T, size_t size>
Span(T (&)[size]) -> Span<T>;
template <typename Container>
Span(Container&&) -> Span<std::remove_pointer_t<decltype(std::declval<Container&>().data())>>;

}  // namespace lathe

// Algorithms may return iterators into a temporary Span, since it owns nothing.
template <typename T>
inline constexpr bool std::ranges::enable_borrowed_range<lathe::Span<T>> = true;
