// The relocations are those of "ELF for the Arm 64-bit Architecture" that position-independent code has.

#include "target/aarch64/loader.h"

#include <elf.h>

#ifdef __AARCH64EL__
// The function of a TLS descriptor. It gives the variable's distance from the thread pointer in x0, and must keep every
// other register. Those that it saves are the ones that ThreadVariable::locate need not.
extern "C" void aarch64_thread_descriptor();
asm(R"(
  .pushsection .text
  .p2align 2
  .hidden aarch64_thread_descriptor
  .global aarch64_thread_descriptor
  .type aarch64_thread_descriptor, %function
aarch64_thread_descriptor:
  hint #34  // bti c
  stp x29, x30, [sp, #-16]!
  mov x29, sp
  .irp n, 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18
  str x\n, [sp, #-16]!
  .endr
  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  str q\n, [sp, #-16]!
  .endr
  ldr x0, [x0, #8]
  ldr x1, [x0]
  blr x1
  mrs x1, tpidr_el0
  sub x0, x0, x1
  .irp n, 31,30,29,28,27,26,25,24,23,22,21,20,19,18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1,0
  ldr q\n, [sp], #16
  .endr
  .irp n, 18,17,16,15,14,13,12,11,10,9,8,7,6,5,4,3,2,1
  ldr x\n, [sp], #16
  .endr
  ldp x29, x30, [sp], #16
  ret
  .size aarch64_thread_descriptor, . - aarch64_thread_descriptor
  .popsection
)");
#else
constexpr void (*aarch64_thread_descriptor)() = nullptr;
#endif

namespace lathe::aarch64 {
namespace {

using machine::address_of;
using machine::Route;

constexpr u32 page_bits = 12;

// Instructions come with zeros in the fields that are relocated.
bool add_bits(u8* instruction, u32 bits) {
  u32 word;
  std::memcpy(&word, instruction, sizeof word);
  word |= bits;
  std::memcpy(instruction, &word, sizeof word);
  return true;
}

// A distance in instructions.
template <u32 width, u32 shift>
bool apply_distance(u8* field, u64 address) {
  const auto distance = static_cast<i64>(address - address_of(field));
  return distance % 4 == 0 && fits_signed(distance, width + 2) &&
         add_bits(field, (distance >> 2 & low_mask(width)) << shift);
}

// ADR counts bytes and ADRP pages, and both keep the two lowest bits apart.
template <u32 unit_bits>
bool apply_split(u8* field, u64 address) {
  const auto distance = static_cast<i64>((address >> unit_bits) - (address_of(field) >> unit_bits));
  return fits_signed(distance, 21) && add_bits(field, (distance & 3) << 29 | (distance >> 2 & low_mask(19)) << 5);
}

// The offset in the page, in units of the access's size.
template <u32 size>
bool apply_low(u8* field, u64 address) {
  return address % size == 0 && add_bits(field, (address & low_mask(page_bits)) / size << 10);
}

constexpr machine::RelocationRule rules[] = {
    {R_AARCH64_CALL26, Route::call, apply_distance<26, 0>},
    {R_AARCH64_ADR_PREL_PG_HI21, Route::symbol, apply_split<page_bits>},
    {R_AARCH64_ADD_ABS_LO12_NC, Route::symbol, apply_low<1>},
    {R_AARCH64_PREL32, Route::symbol, machine::apply_relative<i32>},
    {R_AARCH64_ABS64, Route::symbol, machine::apply_absolute<u64>},
    {R_AARCH64_JUMP26, Route::call, apply_distance<26, 0>},
    {R_AARCH64_ADR_GOT_PAGE, Route::cell, apply_split<page_bits>},
    {R_AARCH64_LD64_GOT_LO12_NC, Route::cell, apply_low<8>},
    {R_AARCH64_LDST8_ABS_LO12_NC, Route::symbol, apply_low<1>},
    {R_AARCH64_LDST16_ABS_LO12_NC, Route::symbol, apply_low<2>},
    {R_AARCH64_LDST32_ABS_LO12_NC, Route::symbol, apply_low<4>},
    {R_AARCH64_LDST64_ABS_LO12_NC, Route::symbol, apply_low<8>},
    {R_AARCH64_LDST128_ABS_LO12_NC, Route::symbol, apply_low<16>},
    {R_AARCH64_TLSDESC_ADR_PAGE21, Route::thread_cell, apply_split<page_bits>},
    {R_AARCH64_TLSDESC_LD64_LO12, Route::thread_cell, apply_low<8>},
    {R_AARCH64_TLSDESC_ADD_LO12, Route::thread_cell, apply_low<1>},
    {R_AARCH64_TLSDESC_CALL, Route::thread_cell, [](u8*, u64) { return true; }},
    {R_AARCH64_ADR_PREL_LO21, Route::symbol, apply_split<0>},
    {R_AARCH64_LD_PREL_LO19, Route::symbol, apply_distance<19, 5>},
    {R_AARCH64_CONDBR19, Route::call, apply_distance<19, 5>},
    {R_AARCH64_TSTBR14, Route::call, apply_distance<14, 5>},
    {R_AARCH64_PREL64, Route::symbol, machine::apply_relative<i64>},
    {R_AARCH64_ABS32, Route::symbol, machine::apply_absolute<u32>},
};

// adrp xN, cell; ldr xN, [xN, :lo12:cell]; and then `last`.
bool load_cell(u8* code, u32 reg, u64 cell, u32 last) {
  constexpr u32 nop = 0xd503201f;
  const u32 words[] = {0x90000000 | reg, 0xf9400000 | reg << 5 | reg, last ? last : nop, nop};
  static_assert(sizeof words == machine::Loader::stub_size);
  std::memcpy(code, words, sizeof words);
  return apply_split<page_bits>(code, cell) && apply_low<8>(code + 4, cell);
}

constexpr u32 branch_to_x16 = 0xd61f0200;

}  // namespace

constinit const machine::Loader loader{
    .triple = "aarch64-unknown-linux-gnu",
    .features = "-outline-atomics",  // Their helpers are only in the static libgcc.
    .relocations = rules,
    .write_jump = [](u8* code, u64 cell) { return load_cell(code, 16, cell, branch_to_x16); },
    .write_fourth_argument = [](u8* code, u64 cell) { return load_cell(code, 3, cell, 0); },
    .descriptor_function = aarch64_thread_descriptor,
};

}  // namespace lathe::aarch64
