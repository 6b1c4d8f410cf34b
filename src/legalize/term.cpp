#include "legalize/term.h"

namespace lathe::legalize {

ir::Value splat_words(ir::Builder& build, ir::Type type, Span<const u64> words) {
  const ir::Value lane = build.wide_constant(type.element(), words);
  if (!type.is_vector()) return lane;
  return build.build_vector(type, Vec<ir::Value>(build.function().arena(), type.lanes(), lane));
}

Term Term::mask(u32 first_bit, u32 count) const {
  if (width() <= 64) return constant(count ? low_mask(count) << first_bit : 0);
  Vec<u64> words(build_->function().arena(), (width() + 63) / 64);
  auto below = [](u32 bit, u32 word) { return bit > word * 64 ? low_mask(bit - word * 64) : 0; };
  for (u32 word = 0; word < words.size(); ++word)
    words[word] = below(first_bit + count, word) & ~below(first_bit, word);
  return wrap(splat_words(*build_, type(), words));
}

}  // namespace lathe::legalize
