// Gives each global a name of its own.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "lift/image/image.h"
#include "support/arena.h"

namespace lathe::lift::raise {

inline constexpr std::string_view exact_prefix = "guest.";

class Names {
 public:
  Names(const Image& image, Arena& arena);

  // The name itself if it is free, or else with a number. One that the linker sees is kept for whoever `is_linked`.
  std::string_view claim(std::string_view name, bool is_linked = false);
  // `str.` and the first words of the text.
  std::string_view claim_for_text(std::string_view text);

 private:
  Arena& arena_;
  std::unordered_set<std::string_view> linked_;
  std::unordered_map<std::string_view, u32> taken_;  // With the last number that was tried for it.
};

}  // namespace lathe::lift::raise
