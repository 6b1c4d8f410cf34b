// Gathers the bytes and integers of an object file into blocks for its Output.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>

#include "emit/output.h"
#include "emit/symbol.h"
#include "support/span.h"

namespace lathe::emit {

class Stream {
 public:
  Stream(Output& output, bool is_big_endian)
      : output_(output), swaps_(is_big_endian != (std::endian::native == std::endian::big)) {}

  u64 position() const { return flushed_ + used_; }

  // Each value has the size of its type.
  template <typename... Integers>
  void integers(Integers... values) {
    constexpr size_t size = (sizeof(Integers) + ...);
    if (used_ + size > output_block_size) flush();
    char* out = &buffer_[used_];
    used_ += size;
    const auto store = [&out]<typename Integer>(Integer value) {
      std::memcpy(out, &value, sizeof value);
      out += sizeof value;
    };
    swaps_ ? (store(swapped(values)), ...) : (store(values), ...);
  }

  void bytes(std::string_view data) {
    if (used_ + data.size() > output_block_size) flush();
    if (data.size() > output_block_size) {
      output_.write(data);
      flushed_ += data.size();
    } else {
      used_ += data.copy(&buffer_[used_], data.size());
    }
  }

  void bytes(Span<const u8> data) { bytes(std::string_view(reinterpret_cast<const char*>(data.data()), data.size())); }

  // Lets `complete(fixup, field)` change each field of `size_of(fixup)` bytes on its way out. The fixups are in order,
  // and beyond the data their fields start as zero.
  template <typename SizeOf, typename Complete>
  void bytes_with_fields(Span<const u8> data, Span<const Fixup> fixups, SizeOf size_of, Complete complete) {
    const u64 start = position();
    const auto between = [&](u64 from, u64 to) {
      from = std::min<u64>(from, data.size());
      return data.subspan(from, std::min<u64>(to, data.size()) - from);
    };
    for (const Fixup& fixup : fixups) {
      const u32 size = size_of(fixup);
      if (size == 0) continue;
      bytes(between(position() - start, fixup.offset));
      fill_to(start + fixup.offset);
      u8 field[8] = {};
      const Span<const u8> given = between(fixup.offset, fixup.offset + size);
      std::copy(given.begin(), given.end(), field);
      complete(fixup, field);
      bytes(Span<const u8>(field, size));
    }
    bytes(between(position() - start, data.size()));
  }

  void fill_to(u64 end, u8 byte = 0) {
    assert(end >= position());
    while (position() < end) {
      if (used_ == output_block_size) flush();
      const size_t count = std::min(end - position(), output_block_size - used_);
      std::memset(&buffer_[used_], byte, count);
      used_ += count;
    }
  }

  void flush() {
    output_.write({buffer_.get(), used_});
    flushed_ += used_;
    used_ = 0;
  }

 private:
  template <typename Integer>
  static Integer swapped(Integer value) {
    return __builtin_bswap64(value) >> (64 - 8 * sizeof value);
  }

  Output& output_;
  const bool swaps_;
  const std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(output_block_size);
  size_t used_ = 0;
  u64 flushed_ = 0;
};

}  // namespace lathe::emit
