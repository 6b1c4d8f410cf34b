#include "lift/raise/names.h"

#include "support/error.h"

namespace lathe::lift::raise {

Names::Names(const Image& image, Arena& arena) : arena_(arena) {
  for (const Symbol& symbol : image.symbols)
    if (symbol.binding != Symbol::local) linked_.insert(symbol.name);
}

std::string_view Names::claim(std::string_view name, bool is_linked) {
  // LLVM and exact IR give these a meaning.
  const bool is_reserved = name.empty() || name.starts_with("llvm.") || name.starts_with(exact_prefix) ||
                           name.starts_with("lathe_guest_") || name[0] == '\1';
  const std::string stem = concat(is_reserved ? "lifted." : "", name);
  std::string unique = stem;
  const auto first = taken_.find(stem);
  for (u32 number = first == taken_.end() ? 0 : first->second;
       taken_.contains(unique) || (linked_.contains(unique) && !(is_linked && unique == name));) {
    unique = concat(stem, '.', ++number);
    if (first != taken_.end()) first->second = number;
  }
  return taken_.emplace(arena_.copy(std::string_view(unique)), 0).first->first;
}

std::string_view Names::claim_for_text(std::string_view text) {
  constexpr size_t longest = 28;
  std::string name = "str.";
  for (const char c : text) {
    const bool is_word = (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
    if (is_word || (name.back() != '_' && name.back() != '.')) name += is_word ? c : '_';
    if (name.size() == longest) break;
  }
  if (name.back() == '_' || name.back() == '.') name.pop_back();
  return claim(name);
}

}  // namespace lathe::lift::raise
