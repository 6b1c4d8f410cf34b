#include "target/ppc64/target.h"

#include "emit/xcoff/xcoff.h"
#include "machine/branch_table.h"
#include "machine/target_cache.h"
#include "target/ppc64/encoder.h"
#include "target/ppc64/entry_code.h"
#include "target/ppc64/frame_lowering.h"
#include "target/ppc64/legality.h"
#include "target/ppc64/opcodes.h"
#include "target/ppc64/registers.h"
#include "target/ppc64/selector.h"
#include "target/ppc64/traceback.h"

namespace lathe::ppc64 {
namespace {

constexpr machine::ConditionalBranch conditional_branches[] = {{BT, BF, 1}, {BF, BT, 1}};

struct Parts {
  explicit Parts(const Subtarget& subtarget) : subtarget(subtarget) {}

  const Subtarget subtarget;
  const Legality legality{subtarget};
  const InstructionSelector selector{subtarget};
  const machine::BranchTable branches{B, conditional_branches};
  const FrameLowering frames{subtarget};
  const Encoder encoder{subtarget.is_big_endian};
  const GlobalEntry global_entry{};
  const Traceback traceback{};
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
      .largest_index_shift = 0,
      .entry_code = subtarget.abi == Abi::elf_v2 ? &global_entry : nullptr,
      .traceback = subtarget.abi == Abi::aix ? &traceback : nullptr,
      .traits = {.condition_logic = 2, .counts_loops = true, .steps_pointers = true},
  };
};

template <Abi abi, bool is_big_endian>
Subtarget parse_subtarget(std::string_view cpu, std::string_view list) {
  if (cpu.empty() || cpu == "generic") cpu = abi == Abi::aix ? "pwr7" : is_big_endian ? "ppc64" : "ppc64le";
  return {Features::parse(cpu, list), abi, is_big_endian};
}

template <Abi abi, bool is_big_endian>
std::unique_ptr<machine::TargetCache> make_targets() {
  return machine::make_target_cache<Parts, parse_subtarget<abi, is_big_endian>>();
}

// The numbers are from the ELFv2 ABI, "Relocation Types" and "DWARF Definition". ELFv1 has the same.
constexpr emit::Machine elf_machine(Abi abi, bool is_big_endian) {
  const bool is_v1 = abi == Abi::elf_v1;
  return {
      .elf_machine = 21,
      .elf_flags = is_v1 ? 1U : 2U,
      .pointer_size = 8,
      .is_big_endian = is_big_endian,
      // clang-format off
      .field_relocations = {0, 3, 1, 38,     // R_PPC64_ADDR16, ADDR32, ADDR64
                            0, 249, 26, 44,  // R_PPC64_REL16, REL32, REL64
                            0, 0, 0, 78},    // R_PPC64_DTPREL64
      // clang-format on
      .thread_offset_suffix = "@dtprel",
      .code_fill = 0,  // An illegal instruction.
      // Each function has its own features, so the assembler is told to take any instruction.
      .preamble = is_v1 ? "\t.abiversion 1\n\t.machine power10\n" : "\t.abiversion 2\n\t.machine power10\n",
      .is_always_position_independent = true,
      .needs_alias_symbols = true,
      .thread_offset_bias = 0x8000,
      .data_base = ".TOC.",
      .descriptor_section = is_v1 ? ".opd" : "",
      .data_base_relocation = 51,  // R_PPC64_TOC
      .data_base_suffix = "@tocbase",
      .unwind_section_type = 1,
      .code_alignment = 4,
      .data_alignment = -8,
      .stack_pointer = 1,
      .return_address = 65,
      .call_pushes = 0,
  };
}

constexpr emit::Machine big_machine = elf_machine(Abi::elf_v1, true);
constexpr emit::Machine little_machine = elf_machine(Abi::elf_v2, false);

constexpr emit::Machine aix_machine{
    .file_format = &emit::xcoff::format,
    .pointer_size = 8,
    .is_big_endian = true,
    .preamble = "\t.machine\t\"pwr10\"\n",
    .is_always_position_independent = true,
    .code_alignment = 4,
};

void refuse_big_endian_v2(std::string_view triple, const ir::Module& module) {
  // Function pointers that are aligned as code is cannot be descriptors. It is the only trace of -mabi=elfv2.
  const std::string_view layout = module.types.layout.description();
  if (layout.starts_with('E') && layout.find("-Fn32") != layout.npos) unsupported("big-endian ELFv2");
  for (const std::string_view system : {"-musl", "-freebsd", "-openbsd", "-elfv2"})
    if (triple.find(system) != triple.npos) unsupported("big-endian ELFv2, for the triple '", triple, "'");
}

constexpr std::string_view big_names[] = {"powerpc64"};
constexpr std::string_view little_names[] = {"powerpc64le"};
constexpr std::string_view aix_names[] = {"powerpc64", "ppc64"};
constexpr const char* aix_assembler[] = {"powerpc-ibm-aix7.2-as", "-a64"};
constexpr const char* big_assembler[] = {"powerpc64-linux-gnu-as", "-a64", "-mbig"};
constexpr const char* little_assembler[] = {"powerpc64le-linux-gnu-as", "-a64", "-mlittle"};

}  // namespace

constinit const machine::Architecture big_endian{
    .name = "ppc64",
    .triple_names = big_names,
    .data_layout = "E-m:e-Fi64-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512",
    .machine = big_machine,
    .make_targets = make_targets<Abi::elf_v1, true>,
    .assembler = big_assembler,
    .check_abi = refuse_big_endian_v2,
};

constinit const machine::Architecture little_endian{
    .name = "ppc64le",
    .triple_names = little_names,
    .data_layout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512",
    .machine = little_machine,
    .make_targets = make_targets<Abi::elf_v2, false>,
    .assembler = little_assembler,
};

constinit const machine::Architecture aix{
    .name = "ppc64-aix",
    .triple_names = aix_names,
    .data_layout = "E-m:a-Fi64-i64:64-i128:128-n32:64-f64:32:64-S128-v256:256:256-v512:512:512",
    .machine = aix_machine,
    .make_targets = make_targets<Abi::aix, true>,
    .assembler = aix_assembler,
    .system = "aix",
};

}  // namespace lathe::ppc64
