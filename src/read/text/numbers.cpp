#include "read/text/numbers.h"

#include <algorithm>
#include <charconv>

#include "read/text/lexer.h"

namespace lathe::read::text {
namespace {

constexpr u32 double_fraction_bits = 52;
constexpr i32 double_bias = 1023;

// words = words * base + digit
void shift_in(Span<u64> words, u32 base, u64 digit) {
  u64 carry = digit;
  for (u64& word : words) {
    const u64 low = (word & low_mask(32)) * base + carry;
    const u64 high = (word >> 32) * base + (low >> 32);
    word = high << 32 | (low & low_mask(32));
    carry = high >> 32;
  }
}

void negate(Span<u64> words) {
  for (u64& word : words) word = ~word;
  shift_in(words, 1, 1);
}

// `s0x` is signed by its highest set bit.
void extend_highest_bit(Span<u64> words) {
  for (size_t i = words.size(); i-- > 0;) {
    if (words[i] == 0) continue;
    words[i] = sign_extend(words[i], floor_log2(words[i]) + 1);
    return std::fill(words.begin() + i + 1, words.end(), ~u64{0});
  }
}

std::optional<u64> hexadecimal(std::string_view digits) {
  u64 value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, error] = std::from_chars(digits.data(), last, value, 16);
  return end == last && error == std::errc() ? std::optional(value) : std::nullopt;
}

std::optional<u64> decimal_double(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  return end == last && error == std::errc() ? std::optional(std::bit_cast<u64>(value)) : std::nullopt;
}

// Works on the bits, since the processor's conversion would quiet a signalling NaN.
std::optional<u64> narrow_exactly(u64 bits, u32 exponent_bits, u32 fraction_bits) {
  const i32 bias = (1 << (exponent_bits - 1)) - 1;
  const i32 exponent = static_cast<i32>(bits >> double_fraction_bits & 0x7ff) - double_bias;
  u64 fraction = bits & low_mask(double_fraction_bits);
  u32 dropped = double_fraction_bits - fraction_bits;
  u64 field = 0;
  if (exponent > double_bias) {
    field = low_mask(exponent_bits);
  } else if (exponent > bias) {
    return std::nullopt;
  } else if (exponent > -bias) {
    field = exponent + bias;
  } else if (bits << 1 != 0) {
    fraction |= u64{1} << double_fraction_bits;
    dropped += 1 - bias - exponent;
  }
  if (fraction & low_mask(dropped)) return std::nullopt;
  return (bits >> 63 << exponent_bits | field) << fraction_bits | fraction >> dropped;
}

// 0xK, 0xL, 0xM, 0xH and 0xR give the bits of one type each. Only an x86_fp80 starts with its high word.
std::optional<Constant> lettered_float(char letter, std::string_view digits, Type type, Arena& arena) {
  constexpr std::pair<char, Type> letters[] = {
      {'H', types::f16}, {'R', types::bf16}, {'K', types::f80}, {'L', types::f128}, {'M', types::double_double}};
  if (std::ranges::count(letters, std::pair(letter, type)) == 0 || digits.size() > type.bits() / 4) return std::nullopt;
  const size_t split = std::min<size_t>(type == types::f80 ? 4 : 16, digits.size());
  const std::optional<u64> first = hexadecimal(digits.substr(0, split));
  const std::optional<u64> second = split == digits.size() ? 0 : hexadecimal(digits.substr(split));
  if (!first || !second) return std::nullopt;
  u64 words[] = {*first, *second};
  if (type == types::f80) std::swap(words[0], words[1]);
  return Constant::wide(type, arena.copy(Span<u64>(words)));
}

}  // namespace

std::optional<Constant> integer_constant(std::string_view text, Type type, Arena& arena) {
  if (!type.is_integer()) return std::nullopt;
  const char prefix = text[0];
  const u32 base = prefix == 'u' || prefix == 's' ? 16 : 10;
  text.remove_prefix(base == 16 ? 3 : prefix == '-');

  u64 single = 0;
  const size_t count = (type.bits() + 63) / 64;
  const Span words(count == 1 ? &single : arena.allocate<u64>(count), count);
  std::ranges::fill(words, 0);
  for (const char digit : text) {
    if (hex_digit(digit) >= base) return std::nullopt;
    shift_in(words, base, hex_digit(digit));
  }
  if (prefix == '-') negate(words);
  if (prefix == 's') extend_highest_bit(words);
  return Constant::wide(type, words);
}

std::optional<Constant> float_constant(std::string_view text, Type type, Arena& arena) {
  if (!type.is_float()) return std::nullopt;
  const bool is_hexadecimal = text.starts_with("0x") && text.size() > 2;
  if (is_hexadecimal && hex_digit(text[2]) == 16) return lettered_float(text[2], text.substr(3), type, arena);
  // Anything else is written as a double, whatever its type.
  std::optional<u64> bits = is_hexadecimal ? hexadecimal(text.substr(2)) : decimal_double(text);
  if (!bits || type.bits() > 64) return std::nullopt;
  if (type == types::f32) bits = narrow_exactly(*bits, 8, 23);
  if (type == types::f16) bits = narrow_exactly(*bits, 5, 10);
  if (type == types::bf16) bits = narrow_exactly(*bits, 8, 7);
  return bits ? std::optional(Constant::scalar(type, *bits)) : std::nullopt;
}

}  // namespace lathe::read::text
