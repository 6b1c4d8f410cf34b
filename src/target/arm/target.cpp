#include "target/arm/target.h"

#include <forward_list>

#include "machine/branch_table.h"
#include "target/arm/attributes.h"
#include "target/arm/encoder.h"
#include "target/arm/finish.h"
#include "target/arm/frame_lowering.h"
#include "target/arm/legality.h"
#include "target/arm/selector.h"

namespace lathe::arm {
namespace {

constexpr machine::ConditionalBranch conditional_branches[] = {
    {.opcode = Bcc, .reversed = Bcc, .target = 0, .code = 1}};

struct Parts {
  explicit Parts(const Subtarget& subtarget) : subtarget(subtarget) {}

  const Subtarget subtarget;
  const Legality legality{subtarget};
  const InstructionSelector selector{subtarget};
  const machine::BranchTable branches{B, conditional_branches};
  const FrameLowering frames{subtarget};
  const Finisher finisher{};
  const Encoder encoder{subtarget.is_thumb()};
  const machine::Target target{
      .registers = register_info,
      .instructions = instruction_table,
      .legality = legality,
      .selector = selector,
      .branches = branches,
      .frames = frames,
      .encoder = encoder,
      .function_align_log2 = static_cast<u8>(subtarget.is_thumb() ? 1 : 2),
      .loop_align_log2 = 0,
      .largest_index_shift = 3,
      .finisher = &finisher,
      .mode = subtarget.is_thumb(),
  };
};

// The triple gives the default features and the conventions, and the object names all the features that were used.
class TargetCache final : public machine::TargetCache {
 public:
  void start_module(std::string_view triple, std::string_view cpu, std::string_view list) override {
    triple_ = triple;
    defaults_ = subtarget_for(cpu, list);
  }

  const machine::Target& get(std::string_view cpu, std::string_view list) override {
    const Subtarget subtarget = subtarget_for(cpu, list);
    for (const Parts& parts : made_)
      if (parts.subtarget.features == subtarget.features) return parts.target;
    return made_.emplace_front(subtarget).target;
  }

  void describe_module(emit::Object& object) const override {
    Subtarget whole = made_.empty() ? defaults_ : made_.front().subtarget;
    for (const Parts& parts : made_) {
      whole.features.add(parts.subtarget.features);
      whole.is_hard_float |= parts.subtarget.is_hard_float;
    }
    if (!defaults_.is_thumb()) whole.features.remove({Feature::thumb_mode});
    add_build_attributes(object, whole);
  }

 private:
  Subtarget subtarget_for(std::string_view cpu, std::string_view list) const {
    const Features features = Features::parse(triple_, cpu, list);
    const bool asks_for_hard =
        machine::list_has(list, "+hard-abi") || (triple_.ends_with("hf") && !machine::list_has(list, "+soft-abi"));
    return {.features = features,
            .is_hard_float = asks_for_hard && features.has(Feature::vfp2),
            .is_gnu = triple_.find("-gnu") != triple_.npos || triple_.find("-musl") != triple_.npos};
  }

  std::string triple_;
  Subtarget defaults_{};
  std::forward_list<Parts> made_;
};

constexpr emit::Mode modes[] = {{"\t.arm\n", "$a"}, {"\t.thumb\n\t.thumb_func\n", "$t"}};

// The numbers are from "ELF for the Arm Architecture" and "DWARF for the Arm Architecture".
constexpr emit::Machine elf_machine{
    .elf_machine = 40,
    .elf_flags = 0x05000000,  // Version 5 of the EABI.
    .pointer_size = 4,
    // clang-format off
    .field_relocations = {8, 5, 2, 0,     // R_ARM_ABS8, ABS16, ABS32
                          0, 0, 3, 0,     // R_ARM_REL32
                          0, 0, 106, 0},  // R_ARM_TLS_LDO32
    // clang-format on
    .thread_offset_suffix = "(tlsldo)",
    .code_fill = 0,
    .preamble = "\t.syntax\tunified\n\t.cfi_sections\t.debug_frame\n",
    .store_addend = store_addend,
    .modes = modes,
    .has_unwind_index = true,
    .unwind_section_type = 1,
    .code_alignment = 2,
    .data_alignment = -4,
    .stack_pointer = sp,
    .return_address = lr,
    .call_pushes = 0,
};

void refuse_old_abi(std::string_view triple, const ir::Module& module) {
  const std::string_view layout = module.types.layout.description();
  if (layout.find("-i64:64") == layout.npos || triple.ends_with("-gnu")) unsupported("ARM's ABI from before the EABI");
}

constexpr std::string_view triple_names[] = {"arm",       "armv7",   "armv7a",   "armv7l",    "armv7hl",  "armv7ve",
                                             "armv7r",    "armv7m",  "armv7em",  "armv8",     "armv8a",   "armv8l",
                                             "thumb",     "thumbv7", "thumbv7a", "thumbv7ve", "thumbv7r", "thumbv7m",
                                             "thumbv7em", "thumbv8", "thumbv8a"};
constexpr const char* assembler[] = {"arm-linux-gnueabihf-as"};

}  // namespace

constinit const machine::Architecture architecture{
    .name = "arm",
    .triple_names = triple_names,
    .data_layout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64",
    .machine = elf_machine,
    .make_targets = []() -> std::unique_ptr<machine::TargetCache> { return std::make_unique<TargetCache>(); },
    .assembler = assembler,
    .check_abi = refuse_old_abi,
};

}  // namespace lathe::arm
