// Sets of CPU features, and the processor names and lists such as "+avx2,-fma" from which they are made.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>

#include "support/span.h"

namespace lathe::machine {

// `Feature` is an enumeration of up to 64.
template <typename Feature>
class FeatureSet {
 public:
  constexpr FeatureSet() = default;
  constexpr FeatureSet(std::initializer_list<Feature> features) {
    for (const Feature feature : features) bits_ |= bit(feature);
  }

  constexpr bool has(Feature feature) const { return bits_ & bit(feature); }
  constexpr bool has_all(FeatureSet others) const { return (others.bits_ & ~bits_) == 0; }
  friend constexpr bool operator==(FeatureSet, FeatureSet) = default;

 protected:
  static constexpr u64 bit(Feature feature) { return u64{1} << static_cast<u8>(feature); }

  u64 bits_ = 0;
};

// Every list here has commas between its items.

struct FeatureName {
  std::string_view name;
  std::string_view implies;
};

struct Processor {
  std::string_view names;
  std::string_view extends;  // Another processor, all of whose features it has.
  std::string_view features;
};

// Removes the first item of a list, and returns it.
std::string_view take_item(std::string_view& list);
bool list_has(std::string_view list, std::string_view item);

// A target's names. The results are a FeatureSet's bits.
struct FeatureTable {
  // The features in a list without signs, and all that they imply.
  u64 closure(std::string_view list) const;
  // Clears a feature, and all that imply it.
  u64 without(u64 bits, std::string_view name) const;
  // Adds and removes what a list says, from left to right. Unknown names are passed over.
  u64 apply(u64 bits, std::string_view list) const;
  std::optional<u64> of_processor(std::string_view name) const;

  Span<const FeatureName> features;  // In the order of the enumeration.
  Span<const Processor> processors;
  // Features that Lathe does not use, but that imply some that it does. A name stands for all that start with it.
  Span<const FeatureName> wider;
};

// Refuses a list with an item that starts with one of `demands`. Most unknown features only offer instructions, but
// some, such as "+reserve-x18", make a demand of the code.
void refuse_features(std::string_view list, std::string_view demands);

}  // namespace lathe::machine
