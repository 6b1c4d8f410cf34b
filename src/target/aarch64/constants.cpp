// One instruction gets as many of the four halfwords right as it can, and a MOVK mends each of the others.

#include "target/aarch64/constants.h"

#include "target/aarch64/opcodes.h"
#include "target/aarch64/operands.h"

namespace lathe::aarch64 {
namespace {

constexpr u64 quarter_mask(u32 quarter) { return u64{0xffff} << 16 * quarter; }

// The lowest halfword that is not zero, or else the lowest.
u32 first_quarter(u64 bits) { return std::countr_zero(bits) % 64 / 16; }

}  // namespace

ConstantPlan::ConstantPlan(u64 number) {
  const bool is_wide = number >> 32;
  const u64 all = low_mask(is_wide ? 64 : 32);
  const auto form = [&](machine::Opcode for_word) { return is_wide ? x_form(for_word) : for_word; };
  const auto offer_bitmask = [&](u64 bits) {
    if (const auto fields = encode_bitmask(bits, is_wide ? 64 : 32)) offer(number, {form(ORRWri), *fields}, bits);
  };

  const u32 set = first_quarter(number);
  offer(number, {form(MOVZW), halfword_at(number >> 16 * set, set)}, number & quarter_mask(set));
  if (count_ == 1) return;
  const u32 clear = first_quarter(~number & all);
  offer(number, {form(MOVNW), halfword_at(~number >> 16 * clear, clear)}, (number | ~quarter_mask(clear)) & all);
  offer_bitmask(number);
  for (u32 quarter = 0; quarter < 4 && count_ > 2; ++quarter) {
    const u64 mask = quarter_mask(quarter);
    for (const u64 filling : {u64{0}, mask, std::rotl(number, 32) & mask}) offer_bitmask((number & ~mask) | filling);
  }
}

void ConstantPlan::offer(u64 number, Step first, u64 first_gives) {
  u32 count = 1;
  for (u32 quarter = 0; quarter < 4; ++quarter) count += ((number ^ first_gives) & quarter_mask(quarter)) != 0;
  if (count >= count_) return;
  steps_[0] = first;
  count_ = 1;
  for (u32 quarter = 0; quarter < 4; ++quarter)
    if ((number ^ first_gives) & quarter_mask(quarter))
      steps_[count_++] = {number >> 32 ? MOVKX : MOVKW, halfword_at(number >> 16 * quarter, quarter)};
}

}  // namespace lathe::aarch64
