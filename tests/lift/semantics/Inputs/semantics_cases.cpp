// Draws the cases for every_row_agrees_with_qemu.test, and writes `image`, `runs`, `cases.ll` and `cases.txt`.
//
// Usage: semantics_cases SEED ENCODINGS STATES
//
// Each case has a slot in the image. A state is redrawn until the case touches only the data, or reads only the image,
// and goes only where it must raise a signal. The semantics themselves say where that is: if they are wrong, qemu
// faults or ends up elsewhere.

#include <algorithm>
#include <map>

#include "case_module.h"
#include "runs.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

using arm::Condition;
using arm::Decoded;
using arm::Form;
using arm::OperandType;
using machine::InstInfo;
using machine::Opcode;

// A row that no case can have: it calls by name, or is the system's affair.
struct Exemption {
  std::string_view prefixes;  // Of rows' names, each between spaces.
  std::string_view reason;
};
constexpr Exemption exemptions[] = {
    {" SVC ", "what it does is up to the system"},
    {" WFI WFE SEV ", "it waits for or signals hardware"},
    {" CPS ERET RFE SRS SMC HVC MRS_ MSR_banked MSR_special VMRS_ VMSR_ ", "it is privileged"},
    {" LDMDA_user LDM_user LDMDB_user LDMIB_user LDMDAwb_user LDMwb_user LDMDBwb_user LDMIBwb_user "
     "STMDA_user STM_user STMDB_user STMIB_user STMDAwb_user STMwb_user STMDBwb_user STMIBwb_user ",
     "it moves another mode's registers"},
    {" MRC MCR MRRC CDP LDC STC ", "it depends on a coprocessor"},
    {" SETENDBE ", "big-endian data are refused"},
};

bool is_exempt(std::string_view row) {
  for (const Exemption& exemption : exemptions)
    for (size_t length = 1; length <= row.size(); ++length)
      if (exemption.prefixes.find(concat(' ', row.substr(0, length), ' ')) != std::string_view::npos) return true;
  return false;
}

constexpr u32 slot_size = 32;
constexpr u32 code_size = 16;  // The rest of a slot is always undefined.
constexpr u32 first_slot = image_start + 0x2000;

std::string_view syntax_of(const Decoded& inst) { return arm::syntaxes[inst.opcode].text; }
bool says(const Decoded& inst, std::string_view text) { return syntax_of(inst).find(text) != std::string_view::npos; }
bool is_neon(const Decoded& inst) { return arm::required_features[inst.opcode].has(arm::Feature::neon); }

Span<const arm::Field> fields_of(const Decoded& inst) {
  const std::string_view text = syntax_of(inst);
  return {arm::syntaxes[inst.opcode].fields, static_cast<size_t>(std::count(text.begin(), text.end(), '$'))};
}

u32 operand_of(const Decoded& inst, OperandType type) {
  for (const arm::Field field : fields_of(inst))
    if (field.type == type) return inst[field.index];
  return 0;
}

u32 size_of_lanes(const Decoded& inst) {
  return operand_of(inst, OperandType::size) | operand_of(inst, OperandType::twice_size);
}

// Of a form for both instruction sets.
u32 in_thumb(const Form& form, u32 word) {
  if (form.is_conditional()) return (word & 0x0fffffff) | 0xe0000000;
  if (word >> 24 == 0xf4) return word ^ 0x0d000000;
  return word >> 25 == 0x79 ? (word & 0x00ffffff) | 0xef000000 | (word & 0x01000000) << 4 : word;
}

// The manual leaves these open, though they assemble.
bool is_unspecified(const Decoded& inst) {
  const Span<const machine::Operand> roles = inst.info().operands;
  const bool writes_one_twice = roles.size() > 1 && roles[1].is_def() && inst[0] == inst[1];
  const bool overwrites_status = says(inst, "strex") && inst.read_registers() & inst.written_registers();
  const bool has_no_fields = says(inst, "msr $") && inst[0] == 0;
  const bool loads_index = says(inst, "ldrd") && inst.info().name.find('r') != std::string_view::npos &&
                           std::popcount(inst.read_registers() & inst.written_registers()) > 1;
  const bool stores_base = inst.is_thumb && inst.size == 4 && says(inst, "stm") && says(inst, "!") &&
                           operand_of(inst, OperandType::list) & inst.written_registers();
  const bool has_short_list = inst.is_thumb && inst.size == 4 && (says(inst, "stm") || says(inst, "ldm")) &&
                              std::has_single_bit(operand_of(inst, OperandType::list));
  return has_short_list || writes_one_twice || overwrites_status || has_no_fields || loads_index || stores_base;
}

// Which of several NaNs comes out of VFP's arithmetic is the host's choice.
bool has_several_nans(const Decoded& inst, const u32* state) {
  if (is_neon(inst) || !says(inst, ".f") || fields_of(inst).size() != 3 || says(inst, "#")) return false;
  u32 count = 0;
  for (u32 i = 1; i < inst.info().operands.size(); ++i) {
    const u32* bits = state + inst[i];
    count += says(inst, ".f32") ? bits[0] << 1 > 0xff000000 : (u64{bits[1]} << 32 | bits[0]) << 1 > u64{0x7ff} << 53;
  }
  return count > 1;
}

class Generator {
 public:
  Generator(u64 seed, u32 encodings, u32 states) : seed_(seed), encodings_(encodings), states_(states) {
    // Any two such halfwords are undefined, in both instruction sets.
    for (u32 at = 0; at < image_size; at += 2) image_[at] = 0xf0 | below(16), image_[at + 1] = 0xff;
    for (u32 at = 0; at < data_size; ++at) image_[data_start - image_start + at] = below(256);
  }

  void add_rows();
  void add_conditions();
  void write() const;

 private:
  struct Draft {
    bool is_thumb;
    u32 address;
    std::vector<u8> bytes;
    Case instructions;
  };

  u32 below(u32 limit) { return next_random(&seed_) % limit; }

  Draft start(bool is_thumb) { return {is_thumb, first_slot + case_count_ * slot_size + (is_thumb ? 2 * below(2) : 0)}; }
  bool append_word(Draft& draft, u32 word, u32 size);
  bool append_form(Draft& draft, Opcode opcode, const Form& form, Condition condition);
  bool append_row(Draft& draft, Opcode opcode, Condition condition = Condition::always);
  void add_form(Opcode opcode, const Form& form, bool is_thumb);
  void add_exclusive_pairs();
  bool draw_run(const Draft& draft, Run& run);
  bool is_safe(const Draft& draft, const Forecast& forecast) const;
  bool add(const Draft& draft);

  u64 seed_;
  const u32 encodings_;
  const u32 states_;
  std::vector<u8> image_ = std::vector<u8>(image_size);
  std::vector<Run> runs_;
  std::string names_;
  u32 case_count_ = 0;
  u32 unchecked_ = 0;
  CaseModule module_;
  EffectFinder finder_;
};

bool Generator::append_word(Draft& draft, u32 word, u32 size) {
  const u32 at = draft.bytes.size();
  if (draft.is_thumb && size == 4) word = std::rotl(word, 16);
  for (u32 i = 0; i < size; ++i) draft.bytes.push_back(word >> 8 * i);
  const arm::ItState it = draft.instructions.empty() ? arm::ItState() : draft.instructions.back().next_it;
  const Decoded inst = arm::decode(Span(draft.bytes).subspan(at), draft.address + at, draft.is_thumb, it);
  draft.instructions.push_back(inst);
  return inst && inst.size == size && !is_unspecified(inst);
}

bool Generator::append_form(Draft& draft, Opcode opcode, const Form& form, Condition condition) {
  // Fields of all zeros or all ones are often special, and a branch must often be short.
  u32 word = next_random(&seed_);
  if (const u32 odds = below(8); odds < 2) word = odds ? word | next_random(&seed_) : word & next_random(&seed_);
  word = form.bits | (word & ~form.fixed_bits & low_mask(8 * form.size()));
  if (!draft.is_thumb) {
    if (form.is_conditional()) word = (word & 0x0fffffff) | static_cast<u32>(condition) << 28;
  } else {
    if (form.sets & Form::in_a32) word = in_thumb(form, word);
    if (condition != Condition::always) append_word(draft, 0xbf08 | static_cast<u32>(condition) << 4, 2);
  }
  if (!append_word(draft, word, form.size())) return false;
  const Decoded& inst = draft.instructions.back();
  return inst.form == &form && (inst.opcode == opcode || opcode == arm::Bcc);
}

// In A32.
bool Generator::append_row(Draft& draft, Opcode opcode, Condition condition) {
  for (const Form& form : arm::encodings[opcode].forms)
    if (form.sets & Form::in_a32) return append_form(draft, opcode, form, condition);
  return false;
}

bool Generator::is_safe(const Draft& draft, const Forecast& forecast) const {
  const auto is_in_slots = [](u32 address) { return address - image_start < data_start - image_start - slot_size; };
  for (const auto [address, size, is_store] : forecast.accesses) {
    if (address - data_start <= data_size - size) continue;
    // Later slots are not filled yet, so a target must not come from them.
    if (is_store || !is_in_slots(address) || (forecast.target && address + size > draft.address)) return false;
  }
  if (!forecast.target) return !forecast.calls_by_name;
  const u32 target = *forecast.target;
  if (forecast.calls_by_name || target % 4 == 2) return false;
  if (target - image_start < image_size) return is_in_slots(target) && target % slot_size - code_size <= code_size - 4;
  // The runner, its stack and the kernel's pages are at these three places.
  return target >> 24 != 0 && target >> 24 != 0x3f && target >> 24 != 0x40 && target >> 24 != 0xff;
}

bool Generator::draw_run(const Draft& draft, Run& run) {
  const Decoded& last = draft.instructions.back();
  const bool has_comparison = std::any_of(draft.instructions.begin(), draft.instructions.end(),
                                          [](const Decoded& inst) { return says(inst, "vcmp.f64"); });
  const bool is_double = has_comparison || says(last, ".f64 ");
  const bool has_floats = is_double || says(last, ".f32 ") || says(draft.instructions[0], "vcmp");
  run = {.number = case_count_,
         .start = draft.address | draft.is_thumb,
         .seed = below(~0U),
         .lane_bits = has_floats ? 32U << is_double : 8U << std::min(size_of_lanes(last) + (below(3) == 0), 3U),
         .has_floats = has_floats};
  if (!has_floats && !says(last, "$$")) run.lane_bits = says(last, ".$ ") ? run.lane_bits : 8U << below(4);
  // NEON and the conversions from fixed point round to nearest in any mode, which the host does not know.
  if (says(last, ".f") && !is_neon(last) && !says(last, "#") && !says(last, "f16") && below(3) == 0)
    run.float_control = below(4) << rounding_shift;
  if (last.opcode == arm::VMRS) run.float_control = below(~0U) & 0x0fc0009f;

  const Effects effects = finder_.find(last);
  if (effects.is_pure() && !has_floats) return true;
  u32 state[state_words];
  start_state(&run, state);
  if (effects.is_pure()) return !has_several_nans(last, state);

  Forecast forecast = module_.forecast(draft.instructions, state, image_);
  const RegSet bases = effects.reads & RegSet::range(arm::r0, arm::lr);
  if (!forecast.accesses.empty() && !bases.empty()) {
    do run.base = below(arm::pc);
    while (!bases.has(run.base));
    const bool is_plain = !effects.has(Effects::other | Effects::jumps) && forecast.accesses.size() == 1 &&
                          (syntax_of(last).starts_with("ldr") || syntax_of(last).starts_with("str"));
    const bool may_be_odd = is_plain || (is_neon(last) && !operand_of(last, OperandType::alignment));
    run.adjustment = data_start + (below(data_size / 2) & (may_be_odd ? ~0 : ~31)) - forecast.accesses[0].address;
    state[run.base] += run.adjustment;
    const u32 wanted = forecast.accesses[0].address + run.adjustment;
    forecast = module_.forecast(draft.instructions, state, image_);
    if (forecast.accesses[0].address != wanted) return false;
  }
  return is_safe(draft, forecast);
}

bool Generator::add(const Draft& draft) {
  if (draft.address >= data_start - 0x2000) fail("the image is full");
  const size_t first = runs_.size();
  for (u32 attempt = 0; runs_.size() - first < states_ && attempt < (runs_.size() == first ? 8 : 8 * states_); ++attempt)
    if (Run run; draw_run(draft, run)) runs_.push_back(run);
  if (runs_.size() == first) return false;

  std::copy(draft.bytes.begin(), draft.bytes.end(), &image_[draft.address - image_start]);
  module_.add(draft.instructions);
  append(names_, draft.is_thumb ? "Thumb " : "A32 ", draft.instructions.back().info().name, ':');
  for (const Decoded& inst : draft.instructions) arm::print_decoded(inst, names_ += "  ");
  names_ += '\n';
  ++case_count_;
  return true;
}

// Each type of lane has its own cases. Core instructions have more, since more depends on their operands.
void Generator::add_form(Opcode opcode, const Form& form, bool is_thumb) {
  const InstInfo& info = arm::instruction_table[opcode];
  const bool is_core = arm::syntaxes[opcode].text[0] != 'v';
  const u32 wanted = encodings_ * (is_core ? 3 : 1);
  std::map<u32, u32> counts;
  bool has_meaning = true;
  const auto is_enough = [&](u32 attempt) {
    const auto is_full = [&](auto entry) { return entry.second >= wanted; };
    return attempt > 40 && !counts.empty() && std::all_of(counts.begin(), counts.end(), is_full);
  };
  for (u32 attempt = 0; attempt < 400 + 40 * wanted && !is_enough(attempt); ++attempt) {
    Draft draft = start(is_thumb);
    const bool has_condition = form.context == Form::only_inside_it || opcode == arm::Bcc || (is_core && below(4) == 0);
    const bool needs_no_it = is_thumb && (opcode == arm::Bcc || opcode == arm::UDF || opcode == arm::BKPT);
    const auto condition = has_condition && !needs_no_it ? static_cast<Condition>(below(14)) : Condition::always;
    if (opcode == arm::IT) append_word(draft, 0xbf00 | below(14) << 4 | (1 + below(15)), 2);
    while (opcode == arm::IT && draft.instructions.back().next_it.is_in_block()) append_word(draft, 0x1800 | below(0x400), 2);
    if (opcode != arm::IT && !append_form(draft, opcode, form, condition)) continue;
    const Decoded& inst = draft.instructions.back();
    has_meaning &= !finder_.find(inst).has(Effects::is_unknown) || opcode == arm::SETENDBE;
    if (is_exempt(info.name)) break;
    u32& count = counts[size_of_lanes(inst) * 2 + operand_of(inst, OperandType::sign)];
    if (count < wanted) count += add(draft);
  }
  const bool is_checked =
      !counts.empty() && std::all_of(counts.begin(), counts.end(), [](auto entry) { return entry.second > 0; });
  if (has_meaning && (is_checked || is_exempt(info.name))) return;
  std::fprintf(stderr, "%s: the %s form %08x has no case\n", std::string(info.name).c_str(), is_thumb ? "Thumb" : "A32", form.bits);
  ++unchecked_;
}

// A store succeeds only after a load from the same place.
void Generator::add_exclusive_pairs() {
  constexpr Opcode pairs[][2] = {
      {arm::LDREX, arm::STREX}, {arm::LDREXB, arm::STREXB}, {arm::LDREXH, arm::STREXH}, {arm::LDREXD, arm::STREXD}};
  for (const auto [load, store] : pairs) {
    for (u32 count = 0; count < 4;) {
      Draft draft = start(false);
      if (!append_row(draft, load) || (count == 3 && !append_row(draft, arm::CLREX)) || !append_row(draft, store)) continue;
      const u32 base = draft.instructions[0].read_registers();
      const Decoded& last = draft.instructions.back();
      if (base == 1U << last[last.info().operands.size() - 1] && !(base & draft.instructions[0].written_registers()))
        count += add(draft);
    }
  }
}

void Generator::add_rows() {
  for (const Opcode opcode : arm::opcodes_by_mnemonic) {
    const Span<const Form> forms = arm::encodings[opcode].forms;
    for (const Form& form : forms) {
      // The same bits with the operands exchanged are only for the encoder, and Thumb's `subs pc, lr` is privileged.
      const auto is_twin = [&](const Form& other) {
        return other.bits == form.bits && other.fixed_bits == form.fixed_bits && other.sets == form.sets;
      };
      if (std::any_of(forms.begin(), &form, is_twin) || (opcode == arm::SUBSri && form.is_only_decoded)) continue;
      if (form.sets & Form::in_a32 && opcode != arm::Bcc) add_form(opcode, form, false);  // In A32 it is read as B.
      if (form.sets & (Form::in_t32 | Form::in_t16)) add_form(opcode, form, true);
    }
  }
  add_exclusive_pairs();
}

// Each condition after each way of setting the flags that `lift_condition` looks into, and some that it must not.
void Generator::add_conditions() {
  using namespace arm;
  const std::vector<std::vector<Opcode>> setters = {
      {CMPrr},         {CMPri},         {CMNrr},           {CMNri},          {SUBSrr},       {SUBSri},
      {ADDSri},        {ADDSrr},        {RSBSri},          {TSTrr},          {CMPrr, MOVSr}, {CMPrr, CMPri},
      {CMPrr, SBCSrr}, {RSBSri, RSCSri}, {ADDSrr, ADCSrr}, {CMPrr, SBCSrr, SBCSrr}, {VCMPS, FMSTAT},
      {VCMPD, FMSTAT}, {VCMPZS, FMSTAT}};
  for (const std::vector<Opcode>& opcodes : setters) {
    for (u32 count = 0; count < 14 * 2 * encodings_;) {
      Draft draft = start(false);
      bool is_valid = true;
      for (const Opcode opcode : opcodes) {
        const bool is_chained = opcode == CMPri && opcodes.size() == 2;
        is_valid &= append_row(draft, opcode, is_chained ? static_cast<Condition>(below(14)) : Condition::always);
        is_valid &= finder_.find(draft.instructions.back()).is_pure();
      }
      if (is_valid && append_row(draft, MOVW, static_cast<Condition>(count % 14))) count += add(draft);
    }
  }
}

void write_file(const char* path, const void* data, size_t size) {
  FILE* file = open_or_exit(path, "wb");
  if (std::fwrite(data, 1, size, file) != size || std::fclose(file) != 0) fail("cannot write ", path);
}

void Generator::write() const {
  const std::string text = module_.text();
  write_file("image", image_.data(), image_.size());
  write_file("runs", runs_.data(), runs_.size() * sizeof(Run));
  write_file("cases.ll", text.data(), text.size());
  write_file("cases.txt", names_.data(), names_.size());
  std::printf("%u cases, %zu runs\n", case_count_, runs_.size());
  if (unchecked_) fail(unchecked_, " forms have neither a case nor an exemption");
}

}  // namespace
}  // namespace lathe::lift

int main(int count, char** arguments) try {
  if (count != 4) lathe::fail("usage: semantics_cases SEED ENCODINGS STATES");
  lathe::lift::Generator generator(std::atoi(arguments[1]), std::atoi(arguments[2]), std::atoi(arguments[3]));
  generator.add_rows();
  generator.add_conditions();
  generator.write();
} catch (const lathe::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
