#include "target/hexagon/target.h"

#include <algorithm>

#include "emit/object.h"
#include "machine/branch_table.h"
#include "machine/target_cache.h"
#include "target/hexagon/encoder.h"
#include "target/hexagon/finish.h"
#include "target/hexagon/legality.h"
#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

constexpr machine::ConditionalBranch conditional_branches[] = {
    {.opcode = JUMP_IF, .reversed = JUMP_IF, .target = 0, .code = 2}, {ENDLOOP, EXITLOOP, 0}, {EXITLOOP, ENDLOOP, 0}};

// One for each set of features in a module.
struct Parts {
  explicit Parts(Features features) : legality(features), selector(features), encoder(features), finisher(features) {}

  const Legality legality;
  const machine::SelectWith<Features, select_instructions> selector;
  const Encoder encoder;
  const machine::BranchTable branches{JUMP, conditional_branches};
  const FrameLowering frames{};
  const Finisher finisher;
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
      .largest_index_shift = 3,
      .finisher = &finisher,
      .traits = {.counts_loops = true, .steps_pointers = true, .steps_after_access = true, .count_wraps = false},
  };
};

// The object names the latest version that any of its functions is for.
class TargetCache final : public machine::TargetCache {
 public:
  void start_module(std::string_view, std::string_view cpu, std::string_view list) override { note(cpu, list); }
  const machine::Target& get(std::string_view cpu, std::string_view list) override {
    note(cpu, list);
    return targets_->get(cpu, list);
  }
  void describe_module(emit::Object& object) const override { object.elf_flags = version_; }

 private:
  void note(std::string_view cpu, std::string_view list) {
    version_ = std::max(version_, Features::parse(cpu, list).elf_flags());
  }

  const std::unique_ptr<machine::TargetCache> targets_ = machine::make_target_cache<Parts, Features::parse>();
  u32 version_ = 0;
};

constexpr emit::Machine elf_machine{
    .elf_machine = 164,
    .pointer_size = word_size,
    // clang-format off
    .field_relocations = {8, 7, 6, 0,    // R_HEX_8, R_HEX_16, R_HEX_32
                          0, 0, 31, 0,   // R_HEX_32_PCREL
                          0, 0, 47, 0},  // R_HEX_DTPREL_32
    // clang-format on
    .thread_offset_suffix = "@DTPREL",
    .code_fill = 0,
    .has_string_escapes_in_sections = false,
    .unwind_section_type = 1,
    .code_alignment = word_size,
    .data_alignment = -word_size,
    .stack_pointer = sp,
    .return_address = lr,
    .call_pushes = 0,
    .has_frame_directives = false,  // llvm-mc's would start each function with the frame at fp, and not at sp.
};

void refuse_other_abis(std::string_view triple, const ir::Module&) {
  const bool names_a_system = triple.starts_with("hexagon-");
  if (names_a_system && triple.find("-musl") == triple.npos)
    unsupported("the ABI of '", triple, "'; Lathe has that of hexagon-unknown-linux-musl");
}

constexpr std::string_view triple_names[] = {"hexagon"};
constexpr const char* assembler[] = {"llvm-mc", "-triple=hexagon", "-mcpu=hexagonv67", "-filetype=obj"};

}  // namespace

constinit const machine::Architecture architecture{
    .name = "hexagon",
    .triple_names = triple_names,
    .data_layout =
        "e-m:e-p:32:32:32-a:0-n16:32-i64:64:64-i32:32:32-i16:16:16-i1:8:8-f32:32:32-f64:64:64-v32:32:32-"
        "v64:64:64-v512:512:512-v1024:1024:1024-v2048:2048:2048",
    .machine = elf_machine,
    .make_targets = []() -> std::unique_ptr<machine::TargetCache> { return std::make_unique<TargetCache>(); },
    .assembler = assembler,
    .check_abi = refuse_other_abis,
};

}  // namespace lathe::hexagon
