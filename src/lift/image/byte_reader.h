// Reads little-endian fields in order from bytes that cannot be trusted.
#pragma once

#include <algorithm>
#include <string_view>

#include "support/span.h"

namespace lathe::lift {

// Past the end it gives zeros, and is false from then on. So a whole record can be read and then checked once.
class ByteReader {
 public:
  explicit ByteReader(Span<const u8> bytes) : rest_(bytes) {}

  explicit operator bool() const { return !has_overrun_; }
  bool has_more() const { return !rest_.empty(); }

  Span<const u8> take(u64 size) {
    has_overrun_ |= size > rest_.size();
    const Span<const u8> taken = has_overrun_ ? Span<const u8>() : rest_.first(size);
    rest_ = has_overrun_ ? Span<const u8>() : rest_.subspan(size);
    return taken;
  }

  u32 number(u32 size = 4) {
    u32 value = 0;
    u32 shift = 0;
    for (const u8 byte : take(size)) {
      value |= u32{byte} << shift;
      shift += 8;
    }
    return value;
  }

  u32 uleb128() {
    u32 value = 0;
    for (u32 shift = 0;; shift += 7) {
      const u32 byte = number(1);
      if (shift < 32) value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  // Up to a zero, which is skipped.
  std::string_view string() {
    const Span<const u8> text = take(std::find(rest_.begin(), rest_.end(), 0) - rest_.begin() + 1);
    return text.empty() ? std::string_view()
                        : std::string_view(reinterpret_cast<const char*>(text.data()), text.size() - 1);
  }

 private:
  Span<const u8> rest_;
  bool has_overrun_ = false;
};

}  // namespace lathe::lift
