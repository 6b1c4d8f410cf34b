// Finds the form that a word is, and judges whether the manual gives it a meaning.
//
// Each instruction set has an index from a few of a word's bits to the forms that can match, most specific first. It is
// built from the table on first use. The first form whose fixed bits match and whose operands exist is the instruction.
// Thumb's VFP and NEON words are first rewritten as A32's, since the table has one pattern for both.

#include "target/arm/decoder.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "target/arm/printer.h"

namespace lathe::arm {
namespace {

using machine::InstInfo;
using machine::Opcode;
using machine::Operand;

// A form, with what is known of it before any word is seen.
struct Candidate {
  u32 bits;
  u32 fixed_bits;
  const Form* form;
  Opcode opcode;
  u8 never_pc = 0;       // A mask of the operands that make it unpredictable by being the pc,
  u8 other_if_pc = 0;    // and of those that make it another instruction, or none.
  u8 list = no_operand;  // Which operand is a list of general registers.
  bool names_coprocessor = false;

  static constexpr u8 no_operand = 0xff;
};

// ---- Where the pc may stand

bool is_data_processing(Opcode opcode) { return opcode >= ANDri && opcode < MOVW; }
bool writes_back(Opcode opcode) {
  const Span<const Operand> roles = instruction_table[opcode].operands;
  const auto is_new_base = [](const Operand& role) {
    return role.is_def() && role.has(Operand::tied) && role.detail == gpr;
  };
  return std::any_of(roles.begin(), roles.end(), is_new_base);
}

// The first register within the brackets, as a mask of operands.
u32 base_of(Opcode opcode) {
  const std::string_view text = syntaxes[opcode].text;
  const size_t bracket = text.find(" [$");
  if (bracket == text.npos) return 0;
  return 1 << syntaxes[opcode].fields[std::count(text.begin(), text.begin() + bracket, '$')].index;
}

u32 where_a_transfer_takes_pc(Opcode opcode, bool is_thumb) {
  const InstInfo& info = instruction_table[opcode];
  const std::string_view text = syntaxes[opcode].text;
  const bool is_exclusive = info.has(InstInfo::side_effects) && info.has(InstInfo::loads | InstInfo::stores);
  const bool has_plain_base = !writes_back(opcode) && !is_exclusive && !required_features[opcode].has(Feature::neon) &&
                              !(is_thumb && info.has(InstInfo::stores));
  const bool moves_pc = text.starts_with("ldr ") || (!is_thumb && text.starts_with("str "));
  return (has_plain_base ? base_of(opcode) : 0) | (moves_pc ? 1 << syntaxes[opcode].fields[0].index : 0);
}

// A mask of operands.
u32 where_it_takes_pc(Opcode opcode, const Form& form, bool is_thumb) {
  constexpr u32 all = ~0U;
  if (opcode == BX || opcode == JUMP || opcode == MRC || opcode == MRC2) return all;
  if (!is_data_processing(opcode)) return base_of(opcode) ? where_a_transfer_takes_pc(opcode, is_thumb) : 0;
  if (!is_thumb) return (form.bits & 0x02000010) == 0x10 ? 0 : all;  // Unless a register gives the shift.
  if (form.size() == 2) return opcode == CMPrr ? 0 : all;
  return form.mnemonic ? 1 << 1 : 0;  // `addw` and `subw` of the pc are `adr`.
}

Candidate describe(Opcode opcode, const Form& form, bool is_thumb) {
  Candidate candidate{form.bits, form.fixed_bits, &form, opcode};
  for (const Place& place : form.places()) {
    if (place.field.type == OperandType::list) candidate.list = place.field.index;
    if (place.field.type == OperandType::gpr && place.codec != Place::is) candidate.never_pc |= 1 << place.field.index;
  }
  // Whatever the rest of its bits, a single transfer with the pc for a base is a literal's, which has its own form.
  if (form.sets == Form::in_t32 && form.bits >> 25 == 0x7c)
    candidate.other_if_pc = candidate.never_pc & base_of(opcode);
  candidate.never_pc &= ~where_it_takes_pc(opcode, form, is_thumb);
  candidate.names_coprocessor = std::string_view(syntaxes[opcode].text).find(" p$") != std::string_view::npos;
  return candidate;
}

// ---- The index

// The key is a run of high bits and a run of low ones.
class Index {
 public:
  struct Run {
    u32 low;
    u32 width;
  };

  // It has the forms that are in `sets` and in none of `excluded`.
  Index(u8 sets, u8 excluded, bool is_thumb, Run high, Run low) : high_(high), low_(low) {
    for (Opcode opcode = machine::generic::first_target; opcode < opcode_count; ++opcode)
      for (const Form& form : encodings[opcode].forms)
        if ((form.sets & sets) == sets && !(form.sets & excluded)) forms_.push_back(describe(opcode, form, is_thumb));
    std::sort(forms_.begin(), forms_.end(), [](const Candidate& a, const Candidate& b) {
      return std::tuple(std::popcount(b.fixed_bits), a.opcode, a.form) <
             std::tuple(std::popcount(a.fixed_bits), b.opcode, b.form);
    });

    starts_.resize((1 << (high.width + low.width)) + 2);
    for_each_key([&](u32 key, u32) { ++starts_[key + 2]; });
    for (size_t key = 1; key < starts_.size(); ++key) starts_[key] += starts_[key - 1];
    entries_.resize(starts_.back());
    for_each_key([&](u32 key, u32 form) { entries_[starts_[key + 1]++] = form; });
  }

  Span<const u16> entries(u32 word) const {
    const u32 key = key_of(word);
    return {entries_.data() + starts_[key], entries_.data() + starts_[key + 1]};
  }
  const Candidate& operator[](u16 entry) const { return forms_[entry]; }

 private:
  u32 key_of(u32 word) const {
    return (word >> high_.low & low_mask(high_.width)) << low_.width | (word >> low_.low & low_mask(low_.width));
  }

  template <typename Visit>
  void for_each_key(Visit visit) const {
    for (u32 form = 0; form < forms_.size(); ++form) {
      const u32 free = key_of(~forms_[form].fixed_bits);
      u32 part = 0;
      do {
        visit(key_of(forms_[form].bits) | part, form);
        part = (part - free) & free;
      } while (part);
    }
  }

  const Run high_;
  const Run low_;
  std::vector<Candidate> forms_;
  std::vector<u32> starts_;  // Of each key's entries.
  std::vector<u16> entries_;
};

struct Indexes {
  Index a32{Form::in_a32, 0, false, {20, 8}, {4, 4}};
  Index narrow{Form::in_t16, 0, true, {8, 8}, {6, 2}};
  Index wide{Form::in_t32, Form::in_a32, true, {20, 9}, {12, 4}};
  Index shared{Form::in_t32 | Form::in_a32, 0, true, {20, 8}, {8, 4}};
};

const Indexes& indexes() {
  static const Indexes all;
  return all;
}

// The A32 word for a wide Thumb one, if it is of VFP, NEON or a coprocessor.
std::optional<u32> as_a32(u32 word) {
  if ((word & 0xef000000) == 0xef000000) return 0xf2000000 | (word >> 4 & 0x01000000) | (word & 0x00ffffff);
  if ((word & 0xec000000) == 0xec000000) return word;
  if ((word & 0xff100000) == 0xf9000000) return 0xf4000000 | (word & 0x00ffffff);
  return std::nullopt;
}

// ---- What the manual calls unpredictable

// A mask of the operands that are the pc, or are 15.
u32 where_pc_is(const Decoded& inst) {
  u32 mask = 0;
  for (u32 i = 0; i < Decoded::most_operands; ++i) mask |= (inst[i] == pc) << i;
  return mask;
}

bool defines_a_register_twice(const Decoded& inst) {
  const Span<const Operand> roles = inst.info().operands;
  for (u32 i = 1; i < roles.size() && roles[i].is_def(); ++i)
    if (inst[i] <= pc && (inst[i] == inst[0] || inst[i] == inst[i - 1])) return true;
  return false;
}

bool has_bad_list(const Decoded& inst, u32 list) {
  const bool loads = inst.info().has(InstInfo::loads);
  const bool moves_base = inst.opcode == POP || writes_back(inst.opcode);
  if (list == 0 || (loads && moves_base && list >> (inst.opcode == POP ? u32{sp} : inst[0]) & 1)) return true;
  return inst.is_thumb && list & (loads ? 1 << sp : 1 << sp | 1 << pc);
}

bool has_bad_fields(const Decoded& inst) {
  switch (inst.opcode) {
    case SBFX:
    case UBFX: return inst[2] + inst[3] > 32;
    case IT: return inst[0] == 15 || (inst[0] == 14 && !std::has_single_bit(inst[1]));
    default: break;
  }
  for (const Place& place : inst.form->places()) {
    if (place.codec == Place::pair && place.field.type == OperandType::gpr && inst[place.field.index] % 2 == 0)
      return true;
    if (place.codec == Place::twice && (inst.word >> 16 & 15) != (inst.word & 15)) return true;
  }
  return false;
}

bool is_misplaced_in_it_block(const Decoded& inst) {
  constexpr Opcode never_conditional[] = {IT,  Bcc,       CBZ,       CBNZ,     CPSIE,    CPSID,
                                          CPS, CPSIEmode, CPSIDmode, SETENDLE, SETENDBE, HVC};
  if (std::count(std::begin(never_conditional), std::end(never_conditional), inst.opcode)) return true;
  return !inst.it.is_last_in_block() && inst.written_registers() >> pc & 1;
}

bool is_unpredictable(const Decoded& inst, const Candidate& candidate) {
  return (where_pc_is(inst) & candidate.never_pc) || defines_a_register_twice(inst) || has_bad_fields(inst) ||
         (candidate.list != Candidate::no_operand && has_bad_list(inst, inst[candidate.list])) ||
         (inst.it.is_in_block() && is_misplaced_in_it_block(inst));
}

// ---- Matching

// `word` is as the index has it. Fills in the row and the operands of `inst`, if it is this form.
bool try_form(const Candidate& candidate, u32 word, Decoded& inst) {
  const Form& form = *candidate.form;
  if (form.sets & Form::in_a32 && form.is_conditional() && word >> 28 == 15) return false;
  if (form.context == (inst.it.is_in_block() ? Form::only_outside_it : Form::only_inside_it)) return false;
  if (candidate.names_coprocessor && (word >> 9 & 7) == 5) return false;
  if (candidate.opcode == BLXi && inst.is_thumb && word & 1) return false;
  const Decoded row = decode_as(candidate.opcode, form, word, inst.is_thumb);
  if (!row || where_pc_is(row) & candidate.other_if_pc) return false;
  inst.opcode = row.opcode;
  inst.form = row.form;
  std::copy_n(row.operands, Decoded::most_operands, inst.operands);
  if (inst.opcode == LDMwb && inst.size == 2 && inst[2] >> inst[0] & 1) {
    inst.opcode = LDM;
    inst.operands[1] = inst[2];
    inst.status = Decoded::valid;
  } else {
    inst.status = is_unpredictable(inst, candidate) ? Decoded::unpredictable : Decoded::valid;
  }
  return true;
}

void match(const Index& index, u32 word, Decoded& inst) {
  for (const u16 entry : index.entries(word)) {
    const Candidate& candidate = index[entry];
    if ((word & candidate.fixed_bits) == candidate.bits && try_form(candidate, word, inst)) return;
  }
}

u32 halfword_at(Span<const u8> bytes, u32 at) { return bytes[at] | bytes[at + 1] << 8; }

void decode_thumb(Span<const u8> bytes, Decoded& inst) {
  inst.condition = inst.it.condition();
  inst.next_it = inst.it.advanced();
  inst.word = bytes.size() < 2 ? 0 : halfword_at(bytes, 0);
  inst.size = inst.word >= 0xe800 ? 4 : 2;
  if (bytes.size() < inst.size) return;
  if (inst.size == 2) {
    match(indexes().narrow, inst.word, inst);
  } else {
    inst.word = inst.word << 16 | halfword_at(bytes, 2);
    const std::optional<u32> shared = as_a32(inst.word);
    match(shared ? indexes().shared : indexes().wide, shared.value_or(inst.word), inst);
  }
  if (inst.opcode == IT) inst.next_it = {static_cast<u8>(inst.word)};
  if (inst.opcode == BKPT) inst.condition = Condition::always;
  if (inst.opcode == Bcc) inst.condition = static_cast<Condition>(inst[1]);
}

void decode_a32(Span<const u8> bytes, Decoded& inst) {
  inst.size = 4;
  if (bytes.size() < inst.size) return;
  inst.word = halfword_at(bytes, 0) | halfword_at(bytes, 2) << 16;
  inst.condition = std::min(static_cast<Condition>(inst.word >> 28), Condition::always);
  match(indexes().a32, inst.word, inst);
}

// ---- Registers

u32 list_of(const Decoded& inst) {
  if (inst.opcode == LDM) return inst[1];
  for (const Place& place : inst.form->places())
    if (place.field.type == OperandType::list) return inst[place.field.index];
  return 0;
}

u32 named_registers(const Decoded& inst, bool are_definitions) {
  const Span<const Operand> roles = inst.info().operands;
  u32 mask = 0;
  for (u32 i = 0; i < roles.size(); ++i)
    if (roles[i].is_register() && roles[i].is_def() == are_definitions && inst[i] <= pc) mask |= 1 << inst[i];
  return mask;
}

bool moves_sp(Opcode opcode) {
  return opcode == PUSH || opcode == POP || opcode == VPUSHS || opcode == VPUSHD || opcode == VPOPS || opcode == VPOPD;
}

// ---- Printing

void append_hexadecimal(std::string& out, u32 value) {
  char digits[8];
  append(out, "0x", std::string_view(digits, std::to_chars(digits, std::end(digits), value, 16).ptr));
}

// A target comes as a block whose number is its address.
class Addresses final : public machine::SymbolNames {
  void append_name(std::string& out, emit::Symbol label) const override { append_hexadecimal(out, label.index); }
};

}  // namespace

Decoded decode(Span<const u8> bytes, u32 address, bool is_thumb, ItState it) {
  Decoded inst{.address = address, .is_thumb = is_thumb, .it = is_thumb ? it : ItState()};
  is_thumb ? decode_thumb(bytes, inst) : decode_a32(bytes, inst);
  if (inst.opcode == Bcc) inst.opcode = B;
  return inst;
}

bool Decoded::sets_flags() const {
  if (opcode == MRC || opcode == MRC2) return operands[0] == pc;
  if (opcode == MSR_fields || opcode == MSR_fieldsi) return (operands[0] & 24) == 8;
  // The table's calls and short branches only may destroy them, and a VFP comparison has flags of its own.
  if (info().has(InstInfo::call | InstInfo::terminator)) return false;
  return info().has(InstInfo::writes_flags) && (opcode == FMSTAT || !(form->sets == (Form::in_a32 | Form::in_t32)));
}

u32 Decoded::pc_value() const {
  const u32 ahead = address + pc_bias(is_thumb);
  const bool is_aligned = opcode == ADDri || opcode == SUBri || opcode == BLXi || opcode == PLDi || opcode == PLIi ||
                          info().has(InstInfo::loads);
  return is_aligned ? ahead & ~3U : ahead;
}

u32 Decoded::branch_target() const {
  const u32 distance = operands[opcode == CBZ || opcode == CBNZ];
  return (pc_value() + distance) | (is_thumb != (opcode == BLXi));
}

bool Decoded::rotates_immediate() const {
  if (!form) return false;
  for (const Place& place : form->places())
    if (place.codec == Place::modified) return word & (is_thumb ? 0x04004000 : 0xf00);
  return false;
}

u32 Decoded::written_registers() const {
  if (!form) return 0;
  if ((opcode == MRC || opcode == MRC2) && operands[0] == pc) return 0;
  u32 mask = named_registers(*this, true) | moves_sp(opcode) << sp;
  if (info().has(InstInfo::loads)) mask |= list_of(*this);
  if (info().has(InstInfo::call)) mask |= 1 << lr | 1 << pc;
  return mask | info().has(InstInfo::terminator) << pc;
}

u32 Decoded::read_registers() const {
  if (!form) return 0;
  const u32 mask = named_registers(*this, false) | moves_sp(opcode) << sp | (opcode == RET || opcode == ERET) << lr;
  return info().has(InstInfo::stores) ? mask | list_of(*this) : mask;
}

void print_decoded(const Decoded& inst, std::string& out) {
  if (!inst.form) {
    out += !inst.is_thumb ? ".inst " : inst.size == 2 ? ".inst.n " : ".inst.w ";
    return append_hexadecimal(out, inst.word);
  }
  const Span<const Operand> roles = inst.info().operands;
  Operand operands[Decoded::most_operands + 1];
  for (u32 i = 0; i < roles.size(); ++i)
    operands[i] = roles[i].is_register() ? Operand::physical(inst[i]) : Operand::immediate(inst.number(i));
  for (const Place& place : inst.form->places())
    if (place.field.type == OperandType::target)
      operands[place.field.index] = Operand::of(machine::OperandKind::block, inst.branch_target() & ~1U);
  operands[roles.size()] = predicate(inst.opcode == IT ? Condition::always : inst.condition);
  const size_t start = out.size();
  print_instruction(inst.opcode, *inst.form, {operands, roles.size() + 1}, inst.is_thumb, Addresses(), out);
  out.erase(start, 1);
  out.pop_back();
}

}  // namespace lathe::arm
