// The types and operations that ARM's selector takes.
#pragma once

#include "legalize/legality.h"
#include "target/arm/subtarget.h"

namespace lathe::arm {

class Legality final : public legalize::Legality {
 public:
  explicit Legality(const Subtarget& subtarget);

  bool can_return(const ir::Signature& signature) const override;
  void check_vector_param(ir::Type type) const override;

  const Subtarget subtarget;

 private:
  // In vector_legality.cpp.
  bool has_vector_type(ir::Type type) const override;
  bool has_vector_operation(const ir::Function& function, const ir::Inst& inst) const override;

  void allow_integers();
  void allow_floats();
};

}  // namespace lathe::arm
