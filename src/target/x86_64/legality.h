// The types and operations that x86-64's selector takes.
#pragma once

#include "legalize/legality.h"
#include "target/x86_64/features.h"

namespace lathe::x86_64 {

class Legality final : public legalize::Legality {
 public:
  explicit Legality(Features features);

  bool can_return(const ir::Signature& signature) const override;
  void check_vector_param(ir::Type type) const override;

 private:
  bool has_vector_type(ir::Type type) const override;
  bool has_vector_operation(const ir::Function& function, const ir::Inst& inst) const override;
  void allow_integers();
  void allow_floats();

  Features features_;
};

}  // namespace lathe::x86_64
