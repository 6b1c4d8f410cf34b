#include "target/lm32/registers.h"

#include <array>

namespace lathe::lm32 {
namespace {

constexpr std::string_view names[] = {"r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10",
                                      "r11", "r12", "r13", "r14", "r15", "r16", "r17", "r18", "r19", "r20", "r21",
                                      "r22", "r23", "r24", "r25", "gp",  "fp",  "sp",  "ra",  "ea",  "ba"};

constexpr machine::RegClassInfo classes[] = {{"any", allocatable_registers, 0},
                                             {"gpr", allocatable_registers, word_size}};

constexpr auto dwarf_numbers = [] {
  std::array<u16, std::size(names)> numbers{};
  for (u32 i = 0; i < numbers.size(); ++i) numbers[i] = i;
  return numbers;
}();

}  // namespace

const machine::RegisterInfo register_info = {
    .names = names,
    .classes = classes,
    .dwarf_numbers = dwarf_numbers,
    .callee_saved = callee_saved_registers,
    .exception_registers = {r1, r2},
    .preferred = caller_saved_registers,
    .stack_alignment = word_size,
};

}  // namespace lathe::lm32
