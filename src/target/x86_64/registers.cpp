#include "target/x86_64/registers.h"

namespace lathe::x86_64 {
namespace {

using machine::RegSet;

constexpr std::string_view names[] = {"rax",  "rcx",  "rdx",   "rbx",   "rsp",   "rbp",   "rsi",   "rdi",
                                      "r8",   "r9",   "r10",   "r11",   "r12",   "r13",   "r14",   "r15",
                                      "xmm0", "xmm1", "xmm2",  "xmm3",  "xmm4",  "xmm5",  "xmm6",  "xmm7",
                                      "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"};

constexpr machine::RegClassInfo classes[] = {
    {"any", general_registers | vector_registers, 0},
    {"gpr32", general_registers, 8},
    {"gpr64", general_registers, 8},
    {"abcd", {rax, rbx, rcx, rdx}, 8},
    {"fpr32", vector_registers, 4},
    {"fpr64", vector_registers, 8},
    {"vec128", vector_registers, 16},
    {"vec256", vector_registers, 32},
};

// System V AMD64 psABI, "DWARF Register Number Mapping".
constexpr u16 dwarf_numbers[] = {0,  2,  1,  3,  7,  6,  4,  5,  8,  9,  10, 11, 12, 13, 14, 15,
                                 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};

}  // namespace

const machine::RegisterInfo register_info = {
    .names = names,
    .classes = classes,
    .dwarf_numbers = dwarf_numbers,
    .callee_saved = callee_saved_registers,
    .exception_registers = {rax, rdx},
    .preferred = RegSet::range(rax, rdi) | RegSet::range(xmm0, xmm7),
    .stack_alignment = 16,
};

}  // namespace lathe::x86_64
