// The vector types and operations that PPC64's selector takes. All the types have 128 bits.
#pragma once

#include "ir/function.h"
#include "target/ppc64/features.h"
#include "target/ppc64/opcodes.h"

namespace lathe::ppc64 {

// AltiVec gives <16 x i8>, <8 x i16>, <4 x i32> and <4 x float>. VSX adds <2 x i64> and <2 x double>.
bool has_vector_type(Features features, ir::Type type);
bool has_vector_operation(Features features, const ir::Function& function, const ir::Inst& inst);
// The instruction that does `inst`, or the main part of it; `nop` if these features have none. It knows arithmetic,
// comparisons and conversions, but not the moving of lanes.
machine::Opcode vector_opcode(Features features, const ir::Function& function, const ir::Inst& inst);

}  // namespace lathe::ppc64
