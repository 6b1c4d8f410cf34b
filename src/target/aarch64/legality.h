// The types and operations that AArch64's selector takes.
#pragma once

#include "legalize/legality.h"
#include "target/aarch64/features.h"

namespace lathe::aarch64 {

class Legality final : public legalize::Legality {
 public:
  explicit Legality(const Features& features);

  bool can_return(const ir::Signature& signature) const override;  // In calling_convention.cpp.
  bool has_reduction(ir::Op op, ir::Type type) const override;

 private:
  bool has_vector_type(ir::Type type) const override;
  bool has_vector_operation(const ir::Function& function, const ir::Inst& inst) const override;
  void allow_integers();
  void allow_floats();

  const Features features_;
};

}  // namespace lathe::aarch64
