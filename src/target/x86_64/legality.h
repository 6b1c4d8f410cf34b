// The types and operations that x86-64's selector takes.
#pragma once

#include "legalize/legality.h"
#include "target/x86_64/features.h"

namespace lathe::x86_64 {

class Legality final : public legalize::Legality {
 public:
  explicit Legality(Features features);

  bool can_return(const ir::Signature& signature) const override;

 private:
  void allow_integers();
  void allow_floats();

  Features features_;
};

}  // namespace lathe::x86_64
