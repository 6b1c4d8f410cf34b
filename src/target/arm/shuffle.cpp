// Selects shuffles.
//
// A mask is first restated on the widest lanes that move together, and then compared with what each fixed instruction
// does. Failing that, words are moved one by one, and narrower lanes are looked up with vtbl.

#include <algorithm>
#include <utility>

#include "machine/lane_mask.h"
#include "target/arm/vector_select.h"

namespace lathe::arm {

using ir::Op;
using machine::LaneMask;
using machine::Opcode;

namespace {

// One of the two results of vtrn, vzip or vuzp.
struct Paired {
  Opcode opcode;
  u32 which;

  friend bool operator==(Paired, Paired) = default;
};

// VTRN comes first, because it alone has a form for two lanes.
std::optional<Paired> find_pairing(const LaneMask& mask) {
  constexpr std::pair<LaneMask::Pairing, Opcode> rows[] = {
      {LaneMask::Pairing::transpose, VTRNd}, {LaneMask::Pairing::zip, VZIPd}, {LaneMask::Pairing::unzip, VUZPd}};
  if (mask.lane_bytes() == 8) return std::nullopt;
  for (const auto& [pairing, opcode] : rows)
    for (const u32 which : {0, 1})
      if (mask.is_result_of(pairing, which)) return Paired{opcode, which};
  return std::nullopt;
}

LaneMask mask_of(const Selector& s, const ir::Inst& inst) {
  return {s.source.mask(inst), inst.type().element_bits() / 8};
}

LaneMask widest_form(LaneMask mask) {
  while (const std::optional<LaneMask> wider = mask.lane_bytes() < 8 ? mask.widened() : std::nullopt) mask = *wider;
  return mask;
}

// A shuffle whose operands have its own type.
class Shuffle {
 public:
  Shuffle(Selector& selector, ir::Type type, Value a, Value b, const LaneMask& mask)
      : s(selector), type_(type), operands_{a, b}, mask_(mask), lanes_{floor_log2(mask.lane_bytes())} {}

  // None if no one instruction does it with the operands in this order.
  VReg try_fixed_pattern();
  VReg select_any();
  void emit_pair(Opcode opcode, VReg first, VReg second);

 private:
  VReg emit(Opcode opcode, const OperandList& operands) { return neon(s, form_for(type_, opcode), operands, lanes_); }
  Lane lane(u32 index) {
    const u32 byte = index % mask_.size() * mask_.lane_bytes();
    return {half(s, operands_[index / mask_.size()], byte / 8), byte % 8 / mask_.lane_bytes()};
  }
  VReg try_reversal();
  VReg replace_lane(VReg whole, u32 index);
  VReg blend();
  std::optional<Operand> table_indices(u32 which, u32 first_operand, u32 operand_count);
  VReg look_up();

  Selector& s;
  const ir::Type type_;
  const Value operands_[2];
  const LaneMask mask_;
  const Lanes lanes_;
};

void Shuffle::emit_pair(Opcode opcode, VReg first, VReg second) {
  s.emit(form_for(type_, opcode), Operand::define(first), Operand::define(second), operands_[0], operands_[1],
         lanes_.size);
}

VReg Shuffle::try_reversal() {
  const std::optional<u32> group = mask_.reversed_group();
  if (!group) return {};
  const u32 bytes = *group * mask_.lane_bytes();
  const VReg reversed = emit(bytes == 2 ? VREV16d : bytes == 4 ? VREV32d : VREV64d, {vector(s, operands_[0])});
  return bytes < 16 ? reversed : emit(VEXTd, {Operand::use(reversed), Operand::use(reversed), number(8)});
}

VReg Shuffle::replace_lane(VReg whole, u32 index) {
  const Lane source = lane(mask_[index]);
  if (mask_.lane_bytes() < 4) return write_lane(s, whole, index, lanes_, read_lane(s, source, lanes_));
  if (mask_.lane_bytes() == 4)
    return update_part(s, VMOVS_into, Operand::use(whole).at_part(index), 1, {source.word()});
  return update_part(s, VORRd_into, Operand::use(whole).at_part(index * double_width), 2, {source.half, source.half});
}

VReg Shuffle::try_fixed_pattern() {
  if (mask_.is_identity()) return s.vreg(operands_[0]);
  if (const std::optional<u32> start = mask_.run_start())
    return emit(VEXTd, {vector(s, operands_[0]), vector(s, operands_[1]), number(*start * mask_.lane_bytes())});
  if (mask_.lane_bytes() == 8) return {};
  if (const std::optional<u32> index = mask_.repeated_lane()) {
    const Lane source = lane(*index);
    return emit(VDUP_laned, {source.half, number(source.index)});
  }
  if (const VReg reversed = try_reversal()) return reversed;
  if (const std::optional<Paired> paired = find_pairing(mask_)) {
    const VReg results[] = {s.new_vreg(type_), s.new_vreg(type_)};
    emit_pair(paired->opcode, results[0], results[1]);
    return results[paired->which];
  }
  const std::optional<u32> index = mask_.replaced_lane();
  return index ? replace_lane(s.vreg(operands_[0]), *index) : VReg();
}

// Each lane stays where it is, in one operand or the other.
VReg Shuffle::blend() {
  std::array<u8, 16> bytes;
  for (u32 at = 0; at < type_.store_size(); ++at)
    bytes[at] = mask_[at / mask_.lane_bytes()] < static_cast<i32>(mask_.size()) ? 0xff : 0;
  const Operand choices = Operand::use(vector_constant(s, {bytes.data(), type_.store_size()}));
  return emit(VBSLd, {choices, vector(s, operands_[0]), vector(s, operands_[1])});
}

// For a half of the result, which bytes to take from the table that these operands make. vtbx keeps the others.
std::optional<Operand> Shuffle::table_indices(u32 which, u32 first_operand, u32 operand_count) {
  constexpr u8 outside = 0xff;
  std::array<u8, 8> bytes;
  const u32 size = mask_.lane_bytes();
  for (u32 at = 0; at < 8; ++at) {
    const u32 index = mask_[(which * 8 + at) / size] - first_operand * mask_.size();
    bytes[at] = index < operand_count * mask_.size() ? index * size + at % size : outside;
  }
  if (std::count(bytes.begin(), bytes.end(), outside) == 8) return std::nullopt;
  return Operand::use(vector_constant(s, bytes));
}

VReg Shuffle::look_up() {
  if (!is_quad(type_)) {
    Operand table = vector(s, operands_[0]);
    if (mask_.reads(1)) table = Operand::use(join_halves(s, table, vector(s, operands_[1])));
    return neon(s, mask_.reads(1) ? VTBL2 : VTBL1, {table, *table_indices(0, 0, 2)});
  }
  VReg whole = s.recipe(qpr, machine::generic::undef);
  for (const u32 which : {0, 1}) {
    bool is_started = false;
    for (const u32 operand : {0, 1}) {
      const std::optional<Operand> indices = table_indices(which, operand, 1);
      if (!indices) continue;
      whole = update_part(s, is_started ? VTBX2 : VTBL2_into, Operand::use(whole).at_part(which * double_width),
                          is_started ? 0 : 2, {vector(s, operands_[operand]), *indices});
      is_started = true;
    }
  }
  return whole;
}

VReg Shuffle::select_any() {
  if (mask_.lane_bytes() >= 4) {
    auto stays = [&](u32 index) { return mask_[index] == static_cast<i32>(index); };
    bool keeps_some = false;
    for (u32 index = 0; index < mask_.size(); ++index) keeps_some |= stays(index);
    VReg whole = keeps_some ? s.vreg(operands_[0]) : s.recipe(type_, machine::generic::undef);
    for (u32 index = 0; index < mask_.size(); ++index)
      if (mask_[index] >= 0 && !stays(index)) whole = replace_lane(whole, index);
    return whole;
  }
  return mask_.with_operands_alike().is_identity() ? blend() : look_up();
}

VReg select_alone(Selector& s, const ir::Inst& inst) {
  LaneMask mask = mask_of(s, inst);
  const Value a = mask.reads(0) ? inst[0] : inst[1];
  const Value b = mask.reads(1) ? inst[1] : a;
  if (a == b && only_lane_value(s, a)) return s.vreg(a);
  mask = widest_form(a == b ? mask.with_operands_alike() : mask);
  Shuffle shuffle(s, inst.type(), a, b, mask);
  if (const VReg result = shuffle.try_fixed_pattern()) return result;
  if (a != b)
    if (const VReg result = Shuffle(s, inst.type(), b, a, mask.with_operands_exchanged()).try_fixed_pattern())
      return result;
  return shuffle.select_any();
}

// Two shuffles in one block may be both results of one instruction, the first before the second. Each finds the other,
// and the instruction is emitted at the first.

std::optional<Paired> as_paired(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (inst.op() != Op::shuffle || s.type(inst[0]) != inst.type()) return std::nullopt;
  const LaneMask mask = mask_of(s, inst);
  return mask.reads(1) ? find_pairing(mask) : std::nullopt;
}

// The nearest that gives the other result.
Value find_other(const Selector& s, Value value, Paired paired) {
  constexpr u32 reach = 12;
  for (u32 distance = 1; distance <= reach; ++distance) {
    const Value other(paired.which ? value.index - distance : value.index + distance);
    if (!s.is_in_block(other)) break;
    if (as_paired(s, other) == Paired{paired.opcode, 1 - paired.which} && s[other][0] == s[value][0] &&
        s[other][1] == s[value][1])
      return other;
  }
  return {};
}

bool try_both_results(Selector& s, Value value) {
  const std::optional<Paired> paired = as_paired(s, value);
  const Value other = paired ? find_other(s, value, *paired) : Value();
  if (!other || find_other(s, other, {paired->opcode, 1 - paired->which}) != value) return false;
  const VReg other_result = s.vreg(other);  // Asking for the first makes sure that it is selected.
  if (paired->which == 0)
    Shuffle(s, s.type(value), s[value][0], s[value][1], mask_of(s, s[value]))
        .emit_pair(paired->opcode, s.vreg(value), other_result);
  return true;
}

}  // namespace

void select_shuffle(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  if (s.type(inst[0]) == inst.type()) {
    if (!try_both_results(s, value)) s.alias(value, select_alone(s, inst));
  } else if (is_quad(inst.type())) {
    auto part = [&](Value half) { return s.op(half) == Op::undef ? Operand() : vector(s, half); };
    const Operand low = part(inst[0]);
    s.alias(value, join_halves(s, low, part(inst[1])));
  } else {
    s.alias(value, own_register(s, vector(s, value), false));
  }
}

}  // namespace lathe::arm
