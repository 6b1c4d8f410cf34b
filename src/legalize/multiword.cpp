#include "legalize/multiword.h"

#include <algorithm>

#include "legalize/loop.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

// Beyond this a product's rows are a loop, as their size grows with the square.
constexpr u32 max_unrolled_rows = 8;

Predicate as_unsigned(Predicate predicate) {
  const u32 step = static_cast<u32>(sgt) - static_cast<u32>(ugt);
  return is_signed(predicate) ? static_cast<Predicate>(static_cast<u32>(predicate) - step) : predicate;
}

}  // namespace

Value Multiword::combine(Op op, Value a, Value b) const {
  const bool zero_wins = op == Op::bit_and || op == Op::mul || op == Op::umul_high;
  if (is_zero(b)) return zero_wins ? b : a;
  if (is_zero(a) && op != Op::sub) return zero_wins ? a : b;
  return build_.binary(op, a, b);
}

Words Multiword::add(Op op, Words a, Words b) const {
  const Type word = build_.type(a[0]);
  auto carries = [&](Value x, Value y) -> Value {
    if (is_zero(y) || (op == Op::add && is_zero(x))) return {};
    return op == Op::add ? term(x).overflows(Op::uadd_overflow, y) : term(x).is(ult, y);
  };
  Value carry;  // An i1, or none if there can be no carry.
  return generate(a.size(), [&](u32 i) {
    const bool is_top = i + 1 == a.size();
    const Value partial = combine(op, a[i], b[i]);
    const Value first = is_top ? Value() : carries(a[i], b[i]);
    if (!carry) {
      carry = first;
      return partial;
    }
    const Value incoming = term(carry).zext(word);
    const Value sum = combine(op, partial, incoming);
    const Value second = is_top ? Value() : carries(partial, incoming);
    carry = first && second ? term(first) | second : first ? first : second;
    return sum;
  });
}

Words Multiword::multiply_by_word(Words a, Value word) const {
  const Words low = generate(a.size(), [&](u32 i) { return combine(Op::mul, a[i], word); });
  const Words high = generate(a.size(), [&](u32 i) {
    return i == 0 ? build_.zero(build_.type(word)) : combine(Op::umul_high, a[i - 1], word);
  });
  return add(Op::add, low, high);
}

Words Multiword::multiply(Words a, Words b) const {
  auto rows = [&](Words words) { return std::ranges::count_if(words, [&](Value word) { return !is_zero(word); }); };
  if (rows(a) < rows(b)) std::swap(a, b);
  if (rows(b) > max_unrolled_rows) return multiply_in_loop(a, b);
  Words product = multiply_by_word(a, b[0]);
  for (u32 row = 1; row < b.size(); ++row) {
    if (is_zero(b[row])) continue;
    const Words upper = add(Op::add, product.subspan(row), multiply_by_word(a.first(a.size() - row), b[row]));
    product = generate(a.size(), [&](u32 i) { return i < row ? product[i] : upper[i - row]; });
  }
  return product;
}

// Horner's rule, from the top word of `b` down. The variables are the product, the rest of `b`, and a count.
Words Multiword::multiply_in_loop(Words a, Words b) const {
  const u32 size = a.size();
  const Term zero = term(a[0]).constant(0);
  auto variables = [&](auto product, auto factor, Value count) {
    return generate(2 * size + 1, [&](u32 i) -> Value {
      return i < size ? product(i) : i < 2 * size ? factor(i - size) : count;
    });
  };
  Loop loop(build_, variables([&](u32) -> Value { return zero; }, [&](u32 i) { return b[i]; }, zero.constant(size)));
  auto moved_up = [&](u32 first, u32 i) -> Value { return i == 0 ? zero : loop[first + i - 1]; };
  const Words scaled = generate(size, [&](u32 i) { return moved_up(0, i); });
  const Words product = add(Op::add, scaled, multiply_by_word(a, loop[2 * size - 1]));
  const Term rows_left = loop[2 * size] - 1;
  loop.repeat_while(rows_left.is(ne, 0),
                    variables([&](u32 i) { return product[i]; }, [&](u32 i) { return moved_up(size, i); }, rows_left));
  return product;
}

Words Multiword::bitwise(Op op, Words a, Words b) const {
  return generate(a.size(), [&](u32 i) { return op == Op::bit_and && is_ones(b[i]) ? a[i] : combine(op, a[i], b[i]); });
}

// What a shift brings in.
Value Multiword::filler(Op op, Words a) const {
  return op == Op::ashr ? term(a.back()).sign_mask() : term(a[0]).constant(0);
}

Words Multiword::shift_by_constant(Op op, Words a, u64 amount) const {
  const u32 width = build_.type(a[0]).bits();
  const u64 skipped = amount / width;
  const u32 bits = amount % width;
  const Value fill = skipped ? filler(op, a) : Value();
  const bool is_left = op == Op::shl;
  return generate(a.size(), [&](u32 i) -> Value {
    const u64 from = is_left ? i - skipped : i + skipped;
    if (from >= a.size()) return fill;
    if (bits == 0) return a[from];
    const Term count = term(a[0]).constant(bits);
    if (from == (is_left ? 0 : a.size() - 1)) return is_zero(a[from]) ? a[from] : build_.binary(op, a[from], count);
    const Value high = a[is_left ? from : from + 1];
    const Value low = a[is_left ? from - 1 : from];
    const u32 left = is_left ? bits : width - bits;
    if (is_zero(high)) return is_zero(low) ? low : Value(term(low) >> (width - left));
    return is_zero(low) ? term(high) << left : term(high).funnel(is_left ? Op::fshl : Op::fshr, low, count);
  });
}

Words Multiword::shift_pair(Op op, Words a, Term amount) const {
  const bool is_left = op == Op::shl;
  const u32 outer = is_left ? 0 : 1;  // The word whose bits move into the other.
  const Term mixed = term(a[1]).funnel(is_left ? Op::fshl : Op::fshr, a[0], amount);
  const Term shifted = term(a[outer]).apply(op, amount & (amount.width() - 1));
  const Value fill = filler(op, a);
  const Term is_far = (amount & amount.width()).is(ne, 0);
  return generate(2, [&](u32 i) { return i == outer ? is_far.select(fill, shifted) : is_far.select(shifted, mixed); });
}

// Lays the words out beside as many of filler, and reads them back from an offset.
Words Multiword::shift_through_memory(Op op, Words a, Term amount) const {
  const u32 size = a.size();
  const Type word = amount.type();
  const u32 stride = word.store_size();
  const Access access = Access::aligned(stride);
  const bool is_left = op == Op::shl;
  const Value buffer = build_.stack_slot({2 * size * stride, stride});
  const Value fill = filler(op, a);
  for (u32 i = 0; i < 2 * size; ++i)
    build_.store((i >= size) == is_left ? a[i % size] : fill, build_.offset_pointer(buffer, i * stride), access);

  // Too large an amount gives poison, but must not read outside the buffer.
  const Term skipped = (amount >> floor_log2(word.bits())).apply(Op::umin, amount.constant(size - 1));
  const Term first = is_left ? amount.constant(size - 1) - skipped : skipped;
  const Value window =
      build_.binary(Op::ptr_add, buffer, (first << floor_log2(stride)).zext(build_.function().size_type()));
  const Words read =
      generate(size + 1, [&](u32 i) { return build_.load(word, build_.offset_pointer(window, i * stride), access); });
  return generate(size,
                  [&](u32 i) { return term(read[i + 1]).funnel(is_left ? Op::fshl : Op::fshr, read[i], amount); });
}

Words Multiword::shift(Op op, Words a, Value amount) const {
  if (a.size() == 1) return generate(1, [&](u32) { return build_.binary(op, a[0], amount); });
  if (build_[amount].op() == Op::constant) return shift_by_constant(op, a, build_[amount].bits());
  return a.size() == 2 ? shift_pair(op, a, term(amount)) : shift_through_memory(op, a, term(amount));
}

Value Multiword::compare(Predicate predicate, Words a, Words b) const {
  if (a.size() > 1 && is_equality(predicate)) {
    Value difference = combine(Op::bit_xor, a[0], b[0]);
    for (u32 i = 1; i < a.size(); ++i) difference = combine(Op::bit_or, difference, combine(Op::bit_xor, a[i], b[i]));
    return term(difference).is(predicate, 0);
  }
  // No word is below zero or above all ones, so low words like that cannot decide.
  const Predicate lower = as_unsigned(predicate);
  u32 first = 0;
  while (first + 1 < a.size() && (lower == ult || lower == uge ? is_zero(b[first]) : is_ones(b[first]))) ++first;
  Value result;
  for (u32 i = first; i < a.size(); ++i) {
    const Term here = term(a[i]).is(i + 1 == a.size() ? predicate : lower, b[i]);
    result = result ? term(a[i]).is(eq, b[i]).select(result, here) : here;
  }
  return result;
}

Value Multiword::count(Op op, Words a, u32 flags) const {
  const u32 size = a.size();
  if (op == Op::ctpop) {
    Term sum = term(a[0]).apply(op);
    for (const Value word : a.subspan(1)) sum = sum + term(word).apply(op);
    return sum;
  }
  // From the word that the count reaches last to the one that it starts in.
  Value result;
  for (u32 passed = size; passed-- > 0;) {
    const Term word = term(a[op == Op::cttz ? passed : size - 1 - passed]);
    const Value zeros = word.apply(op, result ? flag::zero_is_poison : flags);
    const Value total = combine(Op::add, zeros, word.constant(passed * word.width()));
    result = result ? word.is(ne, 0).select(total, result) : total;
  }
  return result;
}

}  // namespace lathe::legalize
