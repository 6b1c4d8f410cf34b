// Arithmetic on integers that are held in several words, least significant first.
//
// A word that is the constant zero costs nothing, so a product of two extended words takes one multiplication. The
// code is linear in the number of words. Everything also works on a single word, of any type.
#pragma once

#include "legalize/term.h"

namespace lathe::legalize {

using Words = Span<const ir::Value>;

class Multiword {
 public:
  explicit Multiword(ir::Builder& build) : build_(build) {}

  // `op` is add or sub.
  Words add(ir::Op op, Words a, Words b) const;
  Words multiply(Words a, Words b) const;
  // `op` is bit_and, bit_or or bit_xor.
  Words bitwise(ir::Op op, Words a, Words b) const;
  // `op` is shl, lshr or ashr, and `amount` is one word.
  Words shift(ir::Op op, Words a, ir::Value amount) const;
  ir::Value compare(ir::Predicate predicate, Words a, Words b) const;
  // `op` is ctpop, ctlz or cttz. The count is one word.
  ir::Value count(ir::Op op, Words a, u32 flags) const;

  // The words that `make` gives for each index below `count`, in order.
  template <typename Make>
  Words generate(u32 count, Make make) const {
    ir::Value* words = build_.function().arena().allocate<ir::Value>(count);
    for (u32 i = 0; i < count; ++i) words[i] = make(i);
    return {words, count};
  }

 private:
  Term term(ir::Value value) const { return {build_, value}; }
  bool is_zero(ir::Value word) const { return build_.function().is_constant(word, 0); }
  bool is_ones(ir::Value word) const { return build_.function().is_constant(word, low_mask(build_.type(word).bits())); }
  ir::Value combine(ir::Op op, ir::Value a, ir::Value b) const;
  Words multiply_by_word(Words a, ir::Value word) const;
  Words multiply_in_loop(Words a, Words b) const;
  Words shift_by_constant(ir::Op op, Words a, u64 amount) const;
  Words shift_pair(ir::Op op, Words a, Term amount) const;
  Words shift_through_memory(ir::Op op, Words a, Term amount) const;
  ir::Value filler(ir::Op op, Words a) const;

  ir::Builder& build_;
};

}  // namespace lathe::legalize
