#include "target/arm/registers.h"

#include <array>

namespace lathe::arm {
namespace {

using machine::RegSet;

// The units from s32 on have these names only in dumps.
constexpr std::string_view names[] = {
    "r0",  "r1",  "r2",  "r3",  "r4",  "r5",  "r6",  "r7",  "r8",  "r9",  "r10", "r11", "r12", "sp",  "lr",  "pc",
    "",    "",    "",    "",    "",    "",    "",    "",    "",    "",    "",    "",    "",    "",    "",    "",
    "s0",  "s1",  "s2",  "s3",  "s4",  "s5",  "s6",  "s7",  "s8",  "s9",  "s10", "s11", "s12", "s13", "s14", "s15",
    "s16", "s17", "s18", "s19", "s20", "s21", "s22", "s23", "s24", "s25", "s26", "s27", "s28", "s29", "s30", "s31",
    "s32", "s33", "s34", "s35", "s36", "s37", "s38", "s39", "s40", "s41", "s42", "s43", "s44", "s45", "s46", "s47",
    "s48", "s49", "s50", "s51", "s52", "s53", "s54", "s55", "s56", "s57", "s58", "s59", "s60", "s61", "s62", "s63"};

constexpr machine::RegClassInfo classes[] = {
    {"any", general_registers | float_registers, 0},
    {"gpr", general_registers, 4, 1, {lr}},
    {"gpr_low", low_registers, 4},
    {"dpr", float_registers, 8, double_width},
    {"spr", single_registers, 4, single_width},
    {"qpr", float_registers, 16, quad_width},
    {"dpr_low", single_registers, 8, double_width},
    {"dpr_lowest", RegSet::range(d0, d7 + 1), 8, double_width},
};

// "DWARF for the Arm Architecture", "DWARF register names". Only D registers are saved, so each unit has its D's
// number.
constexpr auto dwarf_numbers = [] {
  std::array<u16, std::size(names)> numbers{};
  for (u16 reg = r0; reg <= pc; ++reg) numbers[reg] = reg;
  for (const machine::Reg reg : float_registers) numbers[reg] = 256 + double_number(reg);
  return numbers;
}();

}  // namespace

const machine::RegisterInfo register_info = {
    .names = names,
    .classes = classes,
    .dwarf_numbers = dwarf_numbers,
    .callee_saved = callee_saved_registers | RegSet{lr},
    .exception_registers = {r0, r1},
    // Thumb's short encodings name only the low registers.
    .preferred = low_registers,
    .stack_alignment = 8,
};

}  // namespace lathe::arm
