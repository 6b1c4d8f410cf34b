// The recursion here follows a target's own tables, never the input.
#include "machine/features.h"

#include <algorithm>

#include "support/error.h"

namespace lathe::machine {
namespace {

// The bit of the feature with exactly this name, if there is one.
u64 bit_of(Span<const FeatureName> features, std::string_view name) {
  for (u32 i = 0; i < features.size(); ++i)
    if (features[i].name == name) return u64{1} << i;
  return 0;
}

}  // namespace

std::string_view take_item(std::string_view& list) {
  const std::string_view item = list.substr(0, list.find(','));
  list.remove_prefix(std::min(list.size(), item.size() + 1));
  return item;
}

bool list_has(std::string_view list, std::string_view item) {
  while (!list.empty())
    if (take_item(list) == item) return true;
  return false;
}

u64 FeatureTable::closure(std::string_view list) const {
  u64 bits = 0;
  while (!list.empty()) {
    const std::string_view name = take_item(list);
    if (const u64 bit = bit_of(features, name)) {
      bits |= bit | closure(features[floor_log2(bit)].implies);
      continue;
    }
    for (const FeatureName& family : wider)
      if (name.starts_with(family.name)) bits |= closure(family.implies);
  }
  return bits;
}

u64 FeatureTable::without(u64 bits, std::string_view name) const {
  const u64 removed = bit_of(features, name);
  if (!(bits & removed)) return bits;
  for (u32 i = 0; i < features.size(); ++i)
    if (closure(features[i].name) & removed) bits &= ~(u64{1} << i);
  return bits;
}

u64 FeatureTable::apply(u64 bits, std::string_view list) const {
  while (!list.empty()) {
    const std::string_view item = take_item(list);
    bits = item.starts_with('-') ? without(bits, item.substr(1)) : bits | closure(item.substr(item.starts_with('+')));
  }
  return bits;
}

std::optional<u64> FeatureTable::of_processor(std::string_view name) const {
  for (const Processor& processor : processors)
    if (list_has(processor.names, name))
      return of_processor(processor.extends).value_or(0) | closure(processor.features);
  return {};
}

void refuse_features(std::string_view list, std::string_view demands) {
  while (!list.empty()) {
    const std::string_view item = take_item(list);
    for (std::string_view rest = demands; !rest.empty();)
      if (item.starts_with(take_item(rest))) unsupported("the feature '", item, "'");
  }
}

}  // namespace lathe::machine
