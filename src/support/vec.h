// Growable arrays in an arena, for plain data.
//
// Growth leaves the old storage readable, so a span taken earlier still shows the old elements. Writes through it
// are lost.
#pragma once

#include <initializer_list>

#include "support/arena.h"

namespace lathe {

template <typename T>
class Vec {
 public:
  explicit Vec(Arena& arena) : arena_(&arena) {}
  Vec(Arena& arena, u32 size, const T& value = T()) : arena_(&arena) { resize(size, value); }
  Vec(const Vec&) = delete;
  Vec(Vec&&) = default;
  Vec& operator=(const Vec&) = delete;
  Vec& operator=(Vec&&) = default;

  u32 size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() { return data_; }
  const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  T& back() { return (*this)[size_ - 1]; }
  const T& back() const { return (*this)[size_ - 1]; }

  T& operator[](u32 index) {
    assert(index < size_);
    return data_[index];
  }
  const T& operator[](u32 index) const {
    assert(index < size_);
    return data_[index];
  }
  Span<T> operator[](Slice slice) { return {data_ + slice.start, slice.count}; }
  Span<const T> operator[](Slice slice) const { return {data_ + slice.start, slice.count}; }

  void push_back(const T& value) {
    if (size_ == capacity_) [[unlikely]] {
      grow(size_ + 1);
    }
    data_[size_++] = value;
  }
  T pop_back() {
    assert(size_ > 0);
    return data_[--size_];
  }
  Slice append(Span<const T> values) {
    const Slice slice{size_, static_cast<u32>(values.size())};
    T* out = extend(slice.count);
    for (const T& value : values) *out++ = value;
    return slice;
  }
  Slice append(std::initializer_list<T> values) { return append(Span(values.begin(), values.size())); }

  // Adds `count` uninitialised elements and returns the first.
  T* extend(u32 count) {
    reserve(size_ + count);
    size_ += count;
    return data_ + size_ - count;
  }
  void reserve(u32 capacity) {
    if (capacity > capacity_) [[unlikely]] {
      grow(capacity);
    }
  }
  void resize(u32 size, const T value = T()) {
    reserve(size);
    for (T *at = data_ + size_, *last = data_ + size; at < last; ++at) *at = value;
    size_ = size;
  }
  void assign(u32 size, const T& value) {
    clear();
    resize(size, value);
  }
  void truncate(u32 size) {
    assert(size <= size_);
    size_ = size;
  }
  void clear() { size_ = 0; }

 private:
  [[gnu::noinline]] void grow(u32 needed) {
    static_assert(std::is_trivially_destructible_v<T>);
    const u32 doubled = capacity_ < 4 ? 8 : capacity_ * 2;
    const u32 capacity = needed > doubled ? needed : doubled;
    data_ = static_cast<T*>(arena_->grow(data_, capacity_ * sizeof(T), size_ * sizeof(T), capacity * sizeof(T)));
    capacity_ = capacity;
  }

  T* data_ = nullptr;
  u32 size_ = 0;
  u32 capacity_ = 0;
  Arena* arena_;
};

// A Vec that is indexed by one kind of id.
template <typename IdType, typename T>
class IdVec : public Vec<T> {
 public:
  using Vec<T>::Vec;

  T& operator[](IdType id) { return Vec<T>::operator[](id.index); }
  const T& operator[](IdType id) const { return Vec<T>::operator[](id.index); }
  IdRange<IdType> ids() const { return {0, this->size()}; }
  IdType add(const T& value) {
    this->push_back(value);
    return IdType(this->size() - 1);
  }
};

}  // namespace lathe
