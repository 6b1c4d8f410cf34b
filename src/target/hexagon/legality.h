// The types and operations that selection takes. An i64 or a double lives in a pair of registers, and vectors are left
// to the legaliser.
#pragma once

#include "legalize/legality.h"
#include "target/hexagon/features.h"

namespace lathe::hexagon {

class Legality final : public legalize::Legality {
 public:
  explicit Legality(Features features);

  bool can_return(const ir::Signature& signature) const override;
  void check_vector_param(ir::Type type) const override;

 private:
  Features features_;
};

}  // namespace lathe::hexagon
