// The one way that compilation fails: an exception that the driver turns into a diagnostic.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/basics.h"

namespace lathe {

class Error : public std::exception {
 public:
  explicit Error(std::string text) : message(std::move(text)) {}
  const char* what() const noexcept override { return message.c_str(); }

  std::string message;
  std::string function;  // Where it happened, if inside one.
  u32 line = 0;          // These three are set for text input. Lines and columns count from 1.
  u32 column = 0;
  std::string source_line;
};

// Appends strings, characters, integers, and anything that has a `to_string`.
template <typename... Parts>
void append(std::string& out, const Parts&... parts) {
  [[maybe_unused]] auto append_one = [&out]<typename Part>(const Part& part) {
    if constexpr (std::is_same_v<Part, char> || std::is_convertible_v<Part, std::string_view>) {
      out += part;
    } else if constexpr (std::is_integral_v<Part>) {
      out += std::to_string(part);
    } else {
      out += to_string(part);
    }
  };
  (append_one(parts), ...);
}

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  append(text, parts...);
  return text;
}

// The input is malformed.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw Error(concat(parts...));
}

// The input is valid, but Lathe cannot compile it. The parts name the feature.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void unsupported(const Parts&... parts) {
  throw Error(concat("unsupported: ", parts...));
}

// Lathe broke one of its own invariants.
template <typename... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void internal_error(const Parts&... parts) {
  throw Error(concat("internal error: ", parts...));
}

}  // namespace lathe
