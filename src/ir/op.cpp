#include "ir/op.h"

namespace lathe::ir {

std::string_view to_string(Op op) {
  static constexpr std::string_view names[] = {
#define OP(name, operands, payload, properties) #name,
#include "ir/ops.def"
#undef OP
  };
  return names[static_cast<u8>(op)];
}

std::string_view to_string(Predicate predicate) {
  static constexpr std::string_view floats[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                                "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
  static constexpr std::string_view integers[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
  const u32 code = static_cast<u32>(predicate);
  return predicate < Predicate::eq ? floats[code] : integers[code - static_cast<u32>(Predicate::eq)];
}

std::string_view to_string(MathFunction function) {
  static constexpr std::string_view names[math_function_count] = {
      "sin",   "cos",    "tan",     "asin",  "acos",   "atan",  "atan2", "sinh",  "cosh",
      "tanh",  "exp",    "exp2",    "exp10", "log",    "log2",  "log10", "pow",   "powi",
      "ldexp", "lround", "llround", "lrint", "llrint", "frexp", "modf",  "sincos"};
  return names[static_cast<u8>(function)];
}

}  // namespace lathe::ir
