// A tag is {base type, access type, offset}. A scalar type is {name, parent, 0}, and a struct type is its name and then
// pairs of a member's type and offset. See "tbaa Metadata" in LLVM's language reference.

#include "read/alias_tags.h"

#include <algorithm>

namespace lathe::read {
namespace {

using ir::AliasClass;

constexpr u32 max_depth = 64;  // Of types in types. It also ends a cycle.
constexpr std::string_view character = "omnipotent char";
// These never collide. The other families share the numbers that are left.
constexpr std::string_view common_families[] = {character, "any pointer", "vtable pointer", "int",      "long",
                                                "short",   "float",       "double",         "long long"};

u32 hash(std::string_view name, u64 offset) {
  u64 state = offset;
  for (const char next : name) state = state * 31 + static_cast<u8>(next);
  return state * 0x9e3779b97f4a7c15 >> 32;
}

u32 family_number(std::string_view name) {
  constexpr u32 common = std::size(common_families);
  const u32 index = std::find(common_families, common_families + common, name) - common_families;
  return 1 + (index < common ? index : common + hash(name, 0) % (low_mask(AliasClass::family_bits) - common));
}

// A type's family is its highest ancestor short of `char`, so types of different families never hold one another.
AliasClass classify_scalar(TagSource& source, u64 type) {
  std::string_view family = character;
  for (u32 depth = 0; depth < max_depth; ++depth) {
    const Span<const u64> operands = source.operands(type);
    if (operands.empty()) break;
    const std::string_view name = source.string(operands[0]);
    if (operands.size() == 1) {
      const bool is_cxx = name == "Simple C++ TBAA";
      if (!is_cxx && name != "Simple C/C++ TBAA") break;
      return {.family = static_cast<u16>(family_number(family)), .is_cxx = is_cxx};
    }
    if (name.empty()) break;
    if (name != character) family = name;
    type = operands[1];
  }
  return {};
}

// The position among a struct's operands of the last member that starts at or before `offset`.
u32 member_at(TagSource& source, Span<const u64> operands, u64 offset) {
  u32 low = 0;
  for (u32 high = operands.size() / 2; high - low > 1;) {
    const u32 middle = (low + high) / 2;
    (source.number(operands[2 * middle + 2]).value_or(0) <= offset ? low : high) = middle;
  }
  return 2 * low + 1;
}

u32 field_number(TagSource& source, u64 base, u64 accessed, u64 offset) {
  u32 field = 0;
  for (u32 depth = 0; base != accessed; ++depth) {
    const Span<const u64> operands = source.operands(base);
    if (depth == max_depth || operands.size() < 3 || operands.size() % 2 == 0) return 0;
    field = 1 + hash(source.string(operands[0]), offset) % low_mask(AliasClass::field_bits);
    const u32 member = member_at(source, operands, offset);
    offset -= source.number(operands[member + 1]).value_or(0);
    base = operands[member];
  }
  return field;
}

}  // namespace

AliasClass classify_tag(TagSource& source, u64 tag) {
  const Span<const u64> operands = source.operands(tag);
  const std::optional<u64> offset = operands.size() < 3 ? std::nullopt : source.number(operands[2]);
  if (!offset) return {};
  AliasClass result = classify_scalar(source, operands[1]);
  result.field = field_number(source, operands[0], operands[1], *offset);
  // A char aliases everything, unless it is a struct's member.
  return result.family == family_number(character) && result.field == 0 ? AliasClass() : result;
}

}  // namespace lathe::read
