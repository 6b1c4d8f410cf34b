// Which instruction does each vector operation. Legality and selection read the one table, so they cannot disagree.
#pragma once

#include "ir/function.h"
#include "target/x86_64/features.h"
#include "target/x86_64/opcodes.h"

namespace lathe::x86_64 {

// An instruction on 128 bits, and on 256.
struct VectorOpcode {
  machine::Opcode narrow = machine::generic::nop;
  machine::Opcode wide = machine::generic::nop;

  constexpr machine::Opcode pick(bool is_wide) const { return is_wide ? wide : narrow; }
};

// The first is for an SSE instruction, and the second for one that only AVX has.
#define LATHE_SSE(name, form) (VectorOpcode{name##form, V##name##Y##form})
#define LATHE_AVX(name, form) (VectorOpcode{name##form, name##Y##form})

constexpr bool is_wide(ir::Type type) { return type.bits() == 256; }

// The register form of the instruction that does `inst` alone, or `nop` if these features have none. It knows
// arithmetic, comparisons and conversions, but not the moving of lanes.
machine::Opcode vector_opcode(Features features, const ir::Function& function, const ir::Inst& inst);
// The immediate that ends that instruction, for a float comparison or a rounding; otherwise -1.
i32 control_byte(const ir::Function& function, const ir::Inst& inst);

// A lane_select that is `a < b ? a : b` or `a > b ? a : b` on floats.
struct MinMax {
  VectorOpcode opcode;
  ir::Value a;
  ir::Value b;
};
bool match_min_max(const ir::Function& function, const ir::Inst& select, MinMax& match);

bool has_vector_type(Features features, ir::Type type);
bool has_vector_operation(Features features, const ir::Function& function, const ir::Inst& inst);

}  // namespace lathe::x86_64
