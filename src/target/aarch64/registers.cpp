#include "target/aarch64/registers.h"

#include <array>

namespace lathe::aarch64 {
namespace {

using machine::RegSet;

constexpr std::string_view names[] = {"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",  "x8",  "x9",  "x10",
                                      "x11", "x12", "x13", "x14", "x15", "x16", "x17", "x18", "x19", "x20", "x21",
                                      "x22", "x23", "x24", "x25", "x26", "x27", "x28", "x29", "x30", "sp",  "v0",
                                      "v1",  "v2",  "v3",  "v4",  "v5",  "v6",  "v7",  "v8",  "v9",  "v10", "v11",
                                      "v12", "v13", "v14", "v15", "v16", "v17", "v18", "v19", "v20", "v21", "v22",
                                      "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", "v31", "xzr"};

constexpr machine::RegClassInfo classes[] = {
    {"any", general_registers | vector_registers, 0},
    {"gpr", general_registers, 8},
    {"fpr", vector_registers, 8},
    {.name = "vec", .regs = vector_registers, .spill_size = 16, .lost_in_calls = RegSet::range(v8, v15)},
    {.name = "low_vector", .regs = RegSet::range(v0, v15), .spill_size = 16, .lost_in_calls = RegSet::range(v8, v15)},
};

// DWARF for the Arm 64-bit Architecture, "DWARF register names".
constexpr auto dwarf_numbers = [] {
  std::array<u16, std::size(names)> numbers{};
  for (u16 i = 0; i < 32; ++i) {
    numbers[x0 + i] = i;
    numbers[v0 + i] = 64 + i;
  }
  return numbers;
}();

}  // namespace

const machine::RegisterInfo register_info = {
    .names = names,
    .classes = classes,
    .dwarf_numbers = dwarf_numbers,
    .callee_saved = callee_saved_registers,
    .exception_registers = {x0, x1},
    .preferred = classes[any].regs - callee_saved_registers,
    .stack_alignment = 16,
};

}  // namespace lathe::aarch64
