#include "target/x86_64/target.h"

#include "machine/branch_table.h"
#include "machine/target_cache.h"
#include "target/x86_64/assembler.h"
#include "target/x86_64/encoder.h"
#include "target/x86_64/frame_lowering.h"
#include "target/x86_64/inline_asm.h"
#include "target/x86_64/legality.h"
#include "target/x86_64/loader.h"
#include "target/x86_64/opcodes.h"
#include "target/x86_64/registers.h"
#include "target/x86_64/selector.h"

namespace lathe::x86_64 {
namespace {

constexpr machine::ConditionalBranch conditional_branches[] = {
    {.opcode = JCC, .reversed = JCC, .target = 0, .code = 1}};

struct Parts {
  explicit Parts(Features features) : features(features) {}

  const Features features;
  const Legality legality{features};
  const InstructionSelector selector{features};
  const machine::BranchTable branches{JMP, conditional_branches};
  const FrameLowering frames{features};
  const Encoder encoder{features};
  const machine::Target target{
      .registers = register_info,
      .instructions = instruction_table,
      .legality = legality,
      .selector = selector,
      .branches = branches,
      .frames = frames,
      .encoder = encoder,
      .function_align_log2 = 4,
      .loop_align_log2 = 4,
      .largest_index_shift = 3,
  };
};

// The numbers are from the System V AMD64 psABI, chapter 4, and its "DWARF Register Number Mapping".
constexpr emit::Machine elf_machine{
    .elf_machine = 62,
    .pointer_size = 8,
    // clang-format off
    .field_relocations = {14, 12, 10, 1,  // R_X86_64_8, 16, 32, 64
                          15, 13, 2, 24,  // R_X86_64_PC8, PC16, PC32, PC64
                          0, 0, 21, 17},  // R_X86_64_DTPOFF32, DTPOFF64
    // clang-format on
    .thread_offset_suffix = "@dtpoff",
    .large_section_flag = 0x10000000,
    .code_fill = 0xcc,  // int3
    .unwind_section_type = 0x70000001,
    .code_alignment = 1,
    .data_alignment = -8,
    .stack_pointer = 7,
    .return_address = 16,
    .call_pushes = 8,
};

constexpr std::string_view triple_names[] = {"x86_64", "amd64"};
constexpr const char* assembler[] = {"as", "--64"};

}  // namespace

constinit const machine::Architecture architecture{
    .name = "x86-64",
    .triple_names = triple_names,
    .data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    .machine = elf_machine,
    .make_targets = machine::make_target_cache<Parts, Features::parse>,
    .assemble_module = assemble_module,
    .module_assembly_text = [](std::string_view text) { return respell_for_gnu(text) + "\n\t.att_syntax"; },
    .assembler = assembler,
    .loader = host_loader,
};

}  // namespace lathe::x86_64
