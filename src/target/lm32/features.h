// The units that a LatticeMico32 may be built without.
#pragma once

#include "machine/features.h"

namespace lathe::lm32 {

enum class Feature : u8 { barrel_shift, multiply, divide, sign_extend };

class Features : public machine::FeatureSet<Feature> {
 public:
  using FeatureSet::FeatureSet;

  // A soft core has no model names, so the processor is ignored, as are the ARM features in IR from clang's stand-in.
  static Features parse(std::string_view /*cpu*/, std::string_view list) {
    static constexpr machine::FeatureName names[] = {{"barrel-shift"}, {"multiply"}, {"divide"}, {"sign-extend"}};
    machine::refuse_features(list, "+reserve-");
    Features features;
    features.bits_ = machine::FeatureTable{names}.apply(0, list);
    return features;
  }
};

}  // namespace lathe::lm32
