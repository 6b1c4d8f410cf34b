#include "target/hexagon/registers.h"

#include <array>

namespace lathe::hexagon {
namespace {

constexpr std::string_view names[] = {"r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",
                                      "r9",  "r10", "r11", "r12", "r13", "r14", "r15", "r16", "r17",
                                      "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26",
                                      "r27", "r28", "r29", "r30", "r31", "p0",  "p1",  "p2",  "p3"};

constexpr machine::RegClassInfo classes[] = {
    {"any", allocatable_registers, 0},
    {"gpr", general_registers, word_size},
    {"pair", general_registers, pair_size, 2},
    {"pred", predicate_registers, word_size},
};

constexpr auto dwarf_numbers = [] {
  constexpr u16 first_predicate = 63;
  std::array<u16, std::size(names)> numbers{};
  for (u32 i = 0; i < numbers.size(); ++i) numbers[i] = i < p0 ? i : first_predicate + i - p0;
  return numbers;
}();

}  // namespace

const machine::RegisterInfo register_info = {
    .names = names,
    .classes = classes,
    .dwarf_numbers = dwarf_numbers,
    .callee_saved = callee_saved_registers,
    .exception_registers = {r0, r1},
    .preferred = caller_saved_registers,
    .stack_alignment = pair_size,
};

}  // namespace lathe::hexagon
