#include "target/aarch64/target.h"

#include "machine/target_cache.h"
#include "target/aarch64/assembler.h"
#include "target/aarch64/branches.h"
#include "target/aarch64/encoder.h"
#include "target/aarch64/frame_lowering.h"
#include "target/aarch64/legality.h"
#include "target/aarch64/loader.h"
#include "target/aarch64/merge_accesses.h"
#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

struct Parts {
  explicit Parts(const Features& features) : features(features) {}

  const Features features;
  const Legality legality{features};
  const InstructionSelector selector{features};
  const FrameLowering frames{};
  const AccessMerger merger{};
  const Encoder encoder{};
  const machine::Target target{
      .registers = register_info,
      .instructions = instruction_table,
      .legality = legality,
      .selector = selector,
      .branches = branch_table,
      .frames = frames,
      .encoder = encoder,
      .function_align_log2 = 2,
      .loop_align_log2 = 0,
      .largest_index_shift = 3,
      .finisher = &merger,
      .traits = {.condition_logic = 2},
  };
};

constexpr emit::Mode modes[] = {{"", "$x"}};

// The numbers are from "ELF for the Arm 64-bit Architecture" and "DWARF for the Arm 64-bit Architecture".
constexpr emit::Machine elf_machine = {
    .elf_machine = 183,
    .pointer_size = 8,
    // clang-format off
    .field_relocations = {0, 259, 258, 257,   // R_AARCH64_ABS16, ABS32, ABS64
                          0, 262, 261, 260},  // R_AARCH64_PREL16, PREL32, PREL64
    // clang-format on
    .code_fill = 0,  // An undefined instruction.
    // Each function has its own features, so the assembler is told to take what any of them may have.
    .preamble = "\t.arch\tarmv8.5-a+crypto+fp16+sha3+sve2+i8mm+bf16\n",
    .is_always_position_independent = true,
    .needs_alias_symbols = true,
    .modes = modes,
    .unwind_section_type = 1,
    .code_alignment = instruction_size,
    .data_alignment = -8,
    .stack_pointer = 31,
    .return_address = 30,
    .call_pushes = 0,
};

void refuse_narrow_pointers(std::string_view triple, const ir::Module& module) {
  if (triple.ends_with("ilp32") || module.pointer_type.bits() != 64) unsupported("the ILP32 ABI of AArch64");
}

constexpr std::string_view triple_names[] = {"aarch64", "arm64"};
constexpr const char* system_assembler[] = {"aarch64-linux-gnu-as"};

}  // namespace

constinit const machine::Architecture architecture{
    .name = "aarch64",
    .triple_names = triple_names,
    .data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
    .machine = elf_machine,
    .make_targets = machine::make_target_cache<Parts, Features::parse>,
    .assemble_module = assemble_module,
    .assembler = system_assembler,
    .check_abi = refuse_narrow_pointers,
    .loader = host_loader,
};

}  // namespace lathe::aarch64
