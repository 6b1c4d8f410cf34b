#include "target/lm32/target.h"

#include "machine/target_cache.h"
#include "target/lm32/encoder.h"
#include "target/lm32/legality.h"
#include "target/lm32/selector.h"

namespace lathe::lm32 {
namespace {

// One for each set of features in a module.
struct Parts {
  explicit Parts(Features features) : legality(features), selector(features), encoder(features) {}

  const Legality legality;
  const machine::SelectWith<Features, select_instructions> selector;
  const Encoder encoder;
  const machine::BranchTable branches{BI, conditional_branches};
  const FrameLowering frames{};
  const machine::Target target{
      .registers = register_info,
      .instructions = instruction_table,
      .legality = legality,
      .selector = selector,
      .branches = branches,
      .frames = frames,
      .encoder = encoder,
      .function_align_log2 = 2,
      .loop_align_log2 = 0,
      .largest_index_shift = 0,
      .traits = {.selects_cheaply = false},
  };
};

constexpr emit::Machine elf_machine{
    .elf_machine = 138,
    .elf_flags = 1,  // As GNU as sets them.
    .pointer_size = word_size,
    .is_big_endian = true,
    .field_relocations = {absolute8, absolute16, absolute32},
    .code_fill = 0,
    .pads_sections = true,
    .has_only_absolute_fields = true,
    .unwind_section_type = 1,
    .code_alignment = word_size,
    .data_alignment = -word_size,
    .stack_pointer = sp,
    .return_address = ra,
    .call_pushes = 0,
    .has_frame_directives = false,
};

void refuse_thread_locals(std::string_view, const ir::Module& module) {
  for (const ir::Global& global : module.globals)
    if (global.tls != ir::TlsModel::none) unsupported("thread-local storage on LM32, for '", global.name, "'");
}

constexpr std::string_view triple_names[] = {"lm32"};
constexpr const char* assembler[] = {"lm32-elf-as"};

}  // namespace

constinit const machine::Architecture architecture{
    .name = "lm32",
    .triple_names = triple_names,
    .data_layout = "E-m:e-p:32:32-i64:64-n32-S32",
    .machine = elf_machine,
    .make_targets = machine::make_target_cache<Parts, Features::parse>,
    .assembler = assembler,
    .check_abi = refuse_thread_locals,
};

}  // namespace lathe::lm32
