#include "target/ppc64/registers.h"

#include <array>

namespace lathe::ppc64 {
namespace {

using machine::RegSet;

constexpr std::string_view names[] = {
    "r0",     "r1",     "r2",     "r3",     "r4",     "r5",     "r6",     "r7",     "r8",     "r9",     "r10",
    "r11",    "r12",    "r13",    "r14",    "r15",    "r16",    "r17",    "r18",    "r19",    "r20",    "r21",
    "r22",    "r23",    "r24",    "r25",    "r26",    "r27",    "r28",    "r29",    "r30",    "r31",    "f0",
    "f1",     "f2",     "f3",     "f4",     "f5",     "f6",     "f7",     "f8",     "f9",     "f10",    "f11",
    "f12",    "f13",    "f14",    "f15",    "f16",    "f17",    "f18",    "f19",    "f20",    "f21",    "f22",
    "f23",    "f24",    "f25",    "f26",    "f27",    "f28",    "f29",    "f30",    "f31",    "v0",     "v1",
    "v2",     "v3",     "v4",     "v5",     "v6",     "v7",     "v8",     "v9",     "v10",    "v11",    "v12",
    "v13",    "v14",    "v15",    "v16",    "v17",    "v18",    "v19",    "v20",    "v21",    "v22",    "v23",
    "v24",    "v25",    "v26",    "v27",    "v28",    "v29",    "v30",    "v31",    "cr0_lt", "cr0_gt", "cr0_eq",
    "cr0_so", "cr1_lt", "cr1_gt", "cr1_eq", "cr1_so", "cr2_lt", "cr2_gt", "cr2_eq", "cr2_so", "cr3_lt", "cr3_gt",
    "cr3_eq", "cr3_so", "cr4_lt", "cr4_gt", "cr4_eq", "cr4_so", "cr5_lt", "cr5_gt", "cr5_eq", "cr5_so", "cr6_lt",
    "cr6_gt", "cr6_eq", "cr6_so", "cr7_lt", "cr7_gt", "cr7_eq", "cr7_so", "lr"};

constexpr machine::RegClassInfo classes[] = {
    {"any", general_registers | float_registers | vector_registers | condition_bits, 0},
    {"gpr", general_registers, 8},
    {"gpr_not_r0", RegSet::range(r1, r31), 8},
    {"fpr", float_registers, 8},
    {"vr", vector_registers, 16},
    {"crbit", condition_bits, 4},
};

// 64-bit ELF V2 ABI, "DWARF Definition". The condition register has a number for each field.
constexpr auto dwarf_numbers = [] {
  std::array<u16, std::size(names)> numbers{};
  for (u16 i = 0; i < 32; ++i) {
    numbers[r0 + i] = i;
    numbers[f0 + i] = 32 + i;
    numbers[v0 + i] = 77 + i;
    numbers[cr0_lt + i] = 68 + i / 4;
  }
  numbers[link_register] = 65;
  return numbers;
}();

}  // namespace

const machine::RegisterInfo register_info = {
    .names = names,
    .classes = classes,
    .dwarf_numbers = dwarf_numbers,
    .callee_saved = callee_saved_registers,
    .exception_registers = {r3, r4},
    .preferred = classes[any].regs - callee_saved_registers,
    .stack_alignment = 16,
};

}  // namespace lathe::ppc64
