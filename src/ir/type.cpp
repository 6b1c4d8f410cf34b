#include "ir/type.h"

#include "support/error.h"

namespace lathe::ir {

std::string to_string(Type type) {
  if (type.is_vector()) return concat('<', type.lanes(), " x ", type.element(), '>');
  switch (type.kind()) {
    case TypeKind::none: return "void";
    case TypeKind::integer: return concat('i', type.bits());
    case TypeKind::pointer: return type.address_space() ? concat("ptr addrspace(", type.address_space(), ')') : "ptr";
    case TypeKind::f16: return "half";
    case TypeKind::bf16: return "bfloat";
    case TypeKind::f32: return "float";
    case TypeKind::f64: return "double";
    case TypeKind::f80: return "x86_fp80";
    case TypeKind::f128: return "fp128";
    case TypeKind::double_double: return "ppc_fp128";
    case TypeKind::aggregate: return concat("%aggregate.", type.aggregate_index());
    case TypeKind::results: return "results";
  }
  return "?";
}

}  // namespace lathe::ir
