#include "lift/image/tracker.h"

#include <utility>

namespace lathe::lift {
namespace {

using namespace arm;
using Maybe = std::optional<Tracked>;

Tracked constant(u32 value, bool is_from_pc = false) {
  return {.kind = Tracked::constant, .is_from_pc = is_from_pc, .base = value};
}

Maybe sum(const Maybe& a, const Maybe& b) {
  if (!a || !b || (a->kind != Tracked::constant && b->kind != Tracked::constant)) return std::nullopt;
  Tracked result = a->kind == Tracked::constant ? *b : *a;
  if (result.kind == Tracked::popped || result.sets_thumb_bit) return std::nullopt;
  result.base = a->base + b->base;
  result.is_from_pc = a->is_from_pc || b->is_from_pc;
  return result;
}

Maybe times(Tracked value, u32 factor) {
  if (value.kind == Tracked::popped || value.sets_thumb_bit) return std::nullopt;
  value.base *= factor;
  value.scale *= factor;
  return value;
}

// A number added to an index makes a new index, for that is how a switch starts from its lowest case.
Maybe plus_number(const Tracked& value, u32 number) {
  return value.is_plain_index() ? std::nullopt : sum(value, constant(number));
}

Maybe below(u64 count) { return count > 1 << 16 ? std::nullopt : Maybe({.count = static_cast<u32>(count)}); }

u32 load_size(machine::Opcode opcode) {
  switch (opcode) {
    case LDRBi:
    case LDRBr:
    case LDRSBi:
    case LDRSBr:
    case TBB: return 1;
    case LDRHi:
    case LDRHr:
    case LDRSHi:
    case LDRSHr:
    case TBH: return 2;
    case LDRDi:
    case VLDRD: return 8;
    default: return 4;
  }
}

}  // namespace

u32 pushed_registers(const Decoded& inst) {
  if (inst.opcode == PUSH) return inst[0];
  return inst.opcode == STRDpre && inst[0] == sp ? 1 << inst[1] | 1 << inst[2] : 0;
}

u32 popped_registers(const Decoded& inst) {
  if (inst.opcode == POP) return inst[0];
  const bool steps_sp = (inst.opcode == LDRDpost && inst[2] == sp) || (inst.opcode == LDRpost && inst[1] == sp);
  return steps_sp ? inst.written_registers() & ~(1 << sp) : 0;
}

std::optional<u32> Tracker::constant_in(machine::Reg reg) const {
  const Tracked* value = held_in(reg);
  return value && value->kind == Tracked::constant ? std::optional(value->base) : std::nullopt;
}

Tracked Tracker::read(const Decoded& inst, machine::Reg reg) const {
  if (reg == pc) return constant(inst.pc_value(), true);
  Tracked value = held_in(reg) ? registers_[reg] : Tracked();
  if (value.is_plain_index()) {
    value.index = reg;
    value.reader = inst.address;
  }
  return value;
}

Maybe Tracker::read_shifted(const Decoded& inst, machine::Reg reg, u32 shift) const {
  return shift_kind(shift) == Shift::lsl ? times(read(inst, reg), 1U << shift_amount(shift)) : std::nullopt;
}

Maybe Tracker::load(const Decoded& inst, Maybe address) const {
  const u32 size = load_size(inst.opcode);
  if (address && address->kind == Tracked::constant && size == 4) {
    const bool is_literal = inst.opcode == LDRi && inst[1] == pc;
    if (!spills_ && !is_literal && !image_->is_read_only(address->base)) return std::nullopt;
    const std::optional<u32> word = image_->pointer_at(address->base);
    return word && *word != 0 ? Maybe(constant(*word)) : std::nullopt;
  }
  if (!address || address->kind != Tracked::indexed || address->sets_thumb_bit || address->scale < size ||
      (address->base == 0 && !address->is_from_pc))
    return size == 1 && (inst.opcode == LDRBi || inst.opcode == LDRBr) ? below(256) : std::nullopt;
  Tracked entry = *address;
  entry.kind = Tracked::entry;
  entry.table = std::exchange(entry.base, 0);
  entry.stride = std::exchange(entry.scale, 1);
  entry.size = size;
  entry.is_signed = inst.opcode == LDRSBi || inst.opcode == LDRSBr || inst.opcode == LDRSHi || inst.opcode == LDRSHr;
  return entry;
}

Maybe Tracker::result_of(const Decoded& inst) const {
  const auto operand = [&](u32 position) { return read(inst, inst[position]); };
  switch (inst.opcode) {
    case RET: return read(inst, lr);
    case BX:
    case BXJ:
    case JUMP: return operand(0);
    case MOVr:
    case MOVSr: return operand(1);
    case MOVW: return constant(inst[1]);
    case MOVT: {
      const std::optional<u32> low = constant_in(inst[0]);
      return low ? Maybe(constant((*low & 0xffff) | inst[2] << 16)) : std::nullopt;
    }
    case ADDri:
    case ADDSri: return plus_number(operand(1), inst[2]);
    case SUBri:
    case SUBSri: return plus_number(operand(1), -inst[2]);
    case ADDrr:
    case ADDSrr: return inst[1] == inst[2] ? times(operand(1), 2) : sum(operand(1), operand(2));
    case ADDrsi:
    case ADDSrsi:
      if (inst[1] == inst[2] && shift_kind(inst[3]) == Shift::lsl) return times(operand(1), 1 + (1U << inst[3]));
      return sum(operand(1), read_shifted(inst, inst[2], inst[3]));
    case LSLri:
    case LSLSri: return times(operand(1), 1U << inst[2]);
    case ORRri:
    case ORRSri: {
      if (inst[2] != 1) return std::nullopt;
      Tracked value = operand(1);
      value.kind == Tracked::constant ? value.base |= 1 : value.sets_thumb_bit = true;
      return value.is_plain_index() || value.kind == Tracked::popped ? std::nullopt : Maybe(value);
    }
    case ANDri:
    case ANDSri: return below(u64{inst[2]} + 1);
    case UXTB: return below(256);
    case UBFX: return below(u64{1} << inst[3]);
    case LSRri:
    case LSRSri: return below(u64{1} << (32 - inst[2]));
    case LDRi:
      if (inst[1] == sp && spills_) {
        const auto found = spills_->find(slot(inst.number(2)));
        return found == spills_->end() ? std::nullopt : Maybe(found->second);
      }
      [[fallthrough]];
    case LDRBi:
    case LDRHi:
    case LDRSBi:
    case LDRSHi: return load(inst, plus_number(operand(1), inst[2]));
    case LDRr:
    case LDRBr:
    case LDRHr:
    case LDRSBr:
    case LDRSHr: {
      const Tracked base = inst[1] == pc ? constant(inst.pc_value(), true) : operand(1);
      return load(inst, sum(base, read_shifted(inst, inst[2], inst[3])));
    }
    case TBB:
    case TBH: {
      const Tracked here = constant(inst.address + pc_bias(true), true);
      const Maybe entry = load(inst, sum(inst[0] == pc ? here : operand(0), times(operand(1), load_size(inst.opcode))));
      return entry && entry->kind == Tracked::entry ? sum(times(*entry, 2), here) : std::nullopt;
    }
    case POP: return inst.size == 2 && std::has_single_bit(inst[0]) ? Maybe({.kind = Tracked::popped}) : std::nullopt;
    default: return std::nullopt;
  }
}

std::optional<Range> Tracker::literal_of(const Decoded& inst) const {
  const auto at = [&](u32 base, u32 offset, u32 size) -> std::optional<Range> {
    if (base == pc) return Range{inst.pc_value() + offset, size};
    const Tracked* held = held_in(base);
    if (!held || held->kind != Tracked::constant || !held->is_from_pc) return std::nullopt;
    return Range{held->base + offset, size};
  };
  switch (inst.opcode) {
    case LDRi:
    case LDRBi:
    case LDRHi:
    case LDRSBi:
    case LDRSHi:
    case VLDRS:
    case VLDRD: return at(inst[1], inst[2], load_size(inst.opcode));
    case LDRDi: return at(inst[2], inst[3], 8);
    case LDM: return at(inst[0], 0, 4 * std::popcount(inst[1]));
    default: return std::nullopt;
  }
}

void Tracker::note_store(const Decoded& inst) {
  const auto store = [&](u32 reg, i32 offset) {
    if (reg != pc && constant_in(reg)) spills_->insert_or_assign(slot(offset), registers_[reg]);
  };
  if (inst.opcode == STRi && inst[1] == sp) store(inst[0], inst.number(2));
  if (inst.opcode == STRDi && inst[2] == sp) {
    store(inst[0], inst.number(3));
    store(inst[1], inst.number(3) + 4);
  }
}

// A depth that is unknown stays far from zero, until the return address is popped.
void Tracker::move_sp(const Decoded& inst) {
  u32 growth = unknown_depth - depth_;
  switch (inst.opcode) {
    case PUSH: growth = 4 * std::popcount(inst[0]); break;
    case POP: growth = -4 * std::popcount(inst[0]); break;
    case VPUSHD: growth = 8 * inst[1]; break;
    case VPOPD: growth = -8 * inst[1]; break;
    case ADDri: growth = inst[1] == sp ? -inst[2] : growth; break;
    case SUBri: growth = inst[1] == sp ? inst[2] : growth; break;
    case STRpre:
    case LDRpost: growth = -inst[3]; break;
    case STRDpre:
    case LDRDpost: growth = -inst[4]; break;
    default: break;
  }
  depth_ = static_cast<i32>(depth_ + growth);
  if (depth_ > unknown_depth / 2 && inst.info().has(machine::InstInfo::loads) && inst.written_registers() >> lr & 1)
    depth_ = 0;
}

void Tracker::step(const Decoded& inst) {
  constexpr u32 scratch = 1 << r0 | 1 << r1 | 1 << r2 | 1 << r3 | 1 << r12;
  const bool runs = inst.condition == Condition::always;
  const bool calls = inst.info().has(machine::InstInfo::call) || inst.opcode == SVC;
  const u32 written = inst.written_registers() | (calls ? scratch : 0);
  const Maybe result = written & ~(1 << pc) && !calls && (runs || spills_) ? result_of(inst) : std::nullopt;
  if (spills_ && inst.info().has(machine::InstInfo::stores)) note_store(inst);
  if (written >> sp & 1 && runs) move_sp(inst);

  if (calls || inst.sets_flags() || (compared_ != machine::no_reg && written >> compared_ & 1))
    compared_ = machine::no_reg;
  const std::optional<u32> limit = inst.opcode == CMPri   ? std::optional(inst[1])
                                   : inst.opcode == CMPrr ? constant_in(inst[1])
                                                          : std::nullopt;
  if (limit && runs && inst[0] < pc) {
    compared_ = inst[0];
    limit_ = *limit;
  }

  known_ &= ~written;
  const u32 destination = inst.opcode == POP ? std::countr_zero(inst[0]) : inst[0];
  if (result && destination != sp && destination < pc) {
    registers_[destination] = *result;
    known_ |= 1 << destination;
  }
}

void Tracker::assume(Condition condition) {
  if (compared_ == machine::no_reg || (condition != Condition::ls && condition != Condition::lo)) return;
  const Maybe bounded = below(u64{limit_} + (condition == Condition::ls));
  if (!bounded) return;
  registers_[compared_] = *bounded;
  known_ |= 1 << compared_;
}

}  // namespace lathe::lift
