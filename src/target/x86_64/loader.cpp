// The relocations are those of position-independent code in the small model, and those that data may have.

#include "target/x86_64/loader.h"

#include "target/x86_64/instruction_writer.h"

namespace lathe::x86_64 {
namespace {

using machine::apply_absolute;
using machine::apply_relative;
using machine::Route;

constexpr u32 pc_64 = 24;

constexpr machine::RelocationRule rules[] = {
    {relocation::pc_32, Route::symbol, apply_relative<i32>},
    {relocation::plt_32, Route::call, apply_relative<i32>},
    {relocation::absolute_64, Route::symbol, apply_absolute<u64>},
    {relocation::got_pcrel_relaxable_rex, Route::cell, apply_relative<i32>},
    {relocation::got_pcrel_relaxable, Route::cell, apply_relative<i32>},
    {relocation::got_pcrel, Route::cell, apply_relative<i32>},
    {relocation::tls_gd, Route::thread_cell, apply_relative<i32>},
    {pc_64, Route::symbol, apply_relative<i64>},
    {relocation::absolute_32, Route::symbol, apply_absolute<u32>},
    {relocation::absolute_32_signed, Route::symbol, apply_absolute<i32>},
};

// An instruction that ends in the cell's distance from the next one.
bool write_with_cell(u8* code, std::string_view opcode, u64 cell, u8 filler) {
  std::memset(code, filler, machine::Loader::stub_size);
  std::memcpy(code, opcode.data(), opcode.size());
  return apply_relative<i32>(code + opcode.size(), cell - sizeof(i32));
}

constexpr u8 int3 = 0xcc;
constexpr u8 nop = 0x90;
bool write_jump(u8* code, u64 cell) { return write_with_cell(code, "\xff\x25", cell, int3); }   // jmp *cell(%rip)
bool load_rcx(u8* code, u64 cell) { return write_with_cell(code, "\x48\x8b\x0d", cell, nop); }  // mov cell(%rip), %rcx

}  // namespace

constinit const machine::Loader loader{
    .triple = "x86_64-unknown-linux-gnu",
    .relocations = rules,
    .write_jump = write_jump,
    .write_fourth_argument = load_rcx,
};

}  // namespace lathe::x86_64
