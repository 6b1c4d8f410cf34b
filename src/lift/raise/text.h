// C strings in an image.
#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "lift/image/image.h"

namespace lathe::lift::raise {

// The bytes up to the next zero, if the program cannot change them.
inline std::optional<std::string_view> string_at(const Image& image, Address address) {
  const Span<const u8> bytes = image.bytes_at(address);
  const u8* end = std::find(bytes.begin(), bytes.end(), 0);
  if (end == bytes.end() || !image.is_read_only(address)) return std::nullopt;
  return std::string_view(reinterpret_cast<const char*>(bytes.data()), end - bytes.begin());
}

inline bool is_text(std::string_view bytes) {
  const auto is_printable = [](char c) { return (c >= ' ' && c <= '~') || (c >= '\a' && c <= '\r') || c == '\x1b'; };
  return !bytes.empty() && std::ranges::all_of(bytes, is_printable);
}

}  // namespace lathe::lift::raise
