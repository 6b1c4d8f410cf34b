// Loads and stores: which of a pointer's arithmetic they absorb, and how a symbol's address is made.
#include <algorithm>

#include "machine/addresses.h"
#include "support/error.h"
#include "target/arm/modifier.h"
#include "target/arm/reach.h"
#include "target/arm/select_scalar.h"

namespace lathe::arm {
namespace {

using ir::Op;
using machine::Displaced;
using machine::is_sum;
using machine::OperandKind;

struct Transfer {
  Opcode displaced;
  Opcode indexed = no_opcode;
};

Transfer load_of(ir::Type type, bool is_signed = false) {
  constexpr Transfer integers[][3] = {{{LDRBi, LDRBr}, {LDRHi, LDRHr}, {LDRi, LDRr}},
                                      {{LDRSBi, LDRSBr}, {LDRSHi, LDRSHr}, {LDRi, LDRr}}};
  constexpr Transfer others[] = {{VLDRS}, {VLDRD}, {LOAD_QUAD}};
  const u32 size_log2 = floor_log2(type.store_size());
  return type.is_float() || type.is_vector() ? others[size_log2 - 2] : integers[is_signed][size_log2];
}

Transfer store_of(ir::Type type) {
  constexpr Transfer integers[] = {{STRBi, STRBr}, {STRHi, STRHr}, {STRi, STRr}};
  constexpr Transfer others[] = {{VSTRS}, {VSTRD}, {STORE_QUAD}};
  const u32 size_log2 = floor_log2(type.store_size());
  return type.is_float() || type.is_vector() ? others[size_log2 - 2] : integers[size_log2];
}

Displaced strip_offsets(const Selector& s, Reach reach, Displaced place) {
  return machine::strip_offsets(s, place, [&](i64 total, Value sum) {
    return s.op(s[sum][0]) == Op::stack_slot || reach.holds(total) || s.can_fold(sum);
  });
}

Address address(Selector& s, Reach reach, Displaced place) {
  const ir::Inst& inst = s[place.base];
  if (inst.op() == Op::stack_slot) return {Operand::slot(ir::SlotId(inst.payload())), static_cast<i32>(place.offset)};
  VReg base;
  if (inst.op() == Op::global_address && reach.holds(static_cast<i32>(inst.bits() + place.offset))) {
    place.offset = static_cast<i32>(inst.bits() + place.offset);
    base = symbol_register(s, machine::symbol_of(inst));
  } else {
    base = s.vreg(place.base);
  }
  const i32 low = reach.holds(place.offset) ? place.offset : reach.low_part(place.offset);
  return {Operand::use(add_constant(s, base, static_cast<u32>(place.offset) - low)), low};
}

// Thumb shifts an index left by up to 3. A32 shifts it in any way, but not for halfwords or signed bytes.
bool can_shift_index(const Selector& s, Opcode indexed, Operand shift) {
  if (s.is_thumb()) return shift.value <= 3;
  return indexed == LDRr || indexed == STRr || indexed == LDRBr || indexed == STRBr;
}

void emit_indexed(Selector& s, Opcode opcode, Operand value, const ir::Inst& sum) {
  for (const u32 side : {1, 0}) {
    const auto index = as_shifted(s, sum[side]);
    if (index && can_shift_index(s, opcode, index->shift))
      return s.emit(opcode, value, sum[1 - side], index->source, index->shift);
  }
  s.emit(opcode, value, sum[0], sum[1], 0);
}

void transfer(Selector& s, Transfer forms, Operand value, Value pointer, ir::Access access) {
  if (s.type(pointer).bits() != 32) unsupported("memory access through a ", s.type(pointer).bits(), "-bit pointer");
  const Reach reach = reach_of(forms.displaced, s.is_thumb());
  const Displaced place = strip_offsets(s, reach, {pointer, 0});
  const ir::Inst& base = s[place.base];
  if (forms.indexed != no_opcode && place.offset == 0 && is_sum(base) && !number(s, base[1]) &&
      s.may_absorb(place.base))
    return emit_indexed(s, forms.indexed, value, base);
  const Address at = address(s, reach, place);
  const bool is_pairable = access.is_simple() && access.alignment() >= 4;
  s.emit(forms.displaced, value, at.base, Operand::immediate(at.offset, is_pairable ? pairable_mark : 0));
}

Modifier modifier_for(const Selector& s, Operand symbol) {
  if (!s.is_pic()) return plain;
  if (symbol.kind != OperandKind::global) return binds_locally(s, symbol) ? pc_relative : got;
  const ir::Global& global = s.source.module()[ir::GlobalId(symbol.value)];
  const bool may_be_far = global.linkage == ir::Linkage::extern_weak || global.kind == ir::GlobalKind::ifunc;
  return binds_locally(s, symbol) && !may_be_far ? pc_relative : got;
}

}  // namespace

Address address(Selector& s, Opcode opcode, Value pointer, i32 offset) {
  const Reach reach = reach_of(opcode, s.is_thumb());
  return address(s, reach, strip_offsets(s, reach, {pointer, offset}));
}

VReg symbol_register(Selector& s, Operand symbol) {
  auto& known = s.known_symbols[symbol.value % s.known_symbols.size()];
  if (known.symbol.kind != symbol.kind || known.symbol.value != symbol.value)
    known = {symbol, s.recipe(gpr, ADDRESS, modified(symbol, modifier_for(s, symbol)), 0)};
  return known.vreg;
}

VReg materialize_address(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.op() == Op::stack_slot) return s.recipe(gpr, ADDri, Address{Operand::slot(ir::SlotId(inst.payload()))});
  const Operand symbol = machine::symbol_of(inst);
  const auto offset = static_cast<i32>(inst.op() == Op::global_address ? inst.offset() : 0);
  const Modifier modifier = modifier_for(s, symbol);
  // A relocation sets a Thumb function's low bit after it has added the offset, which would lose an odd one's carry.
  const bool can_fold = offset % 2 == 0 || s.source.module()[inst.global()].kind == ir::GlobalKind::variable;
  if (offset != 0 && modifier != got && can_fold) return s.recipe(gpr, ADDRESS, modified(symbol, modifier), offset);
  return add_constant(s, symbol_register(s, symbol), offset);
}

void emit_load(Selector& s, ir::Type type, VReg result, Address from) {
  s.emit(load_of(type).displaced, Operand::define(result), from);
}

void emit_store(Selector& s, ir::Type type, VReg value, Address to) { s.emit(store_of(type).displaced, value, to); }

void load_into(Selector& s, VReg result, ir::Type type, Value load, bool is_signed) {
  const ir::Inst& inst = s[load];
  if (!type.is_float() || inst.access().alignment() >= 4)
    return transfer(s, load_of(type, is_signed), Operand::define(result), inst[0], inst.access());
  // The VFP needs a word's alignment.
  VReg words[2];
  for (u32 i = 0; i < type.bits() / 32; ++i) words[i] = s.compute(gpr, LDRi, address(s, LDRi, inst[0], 4 * i));
  move_from_core(s, result, {words, type.bits() / 32});
}

void select_load(Selector& s, ir::Type type, Value load, bool is_signed) {
  load_into(s, s.vreg(s.current()), type, load, is_signed);
}

void select_store(Selector& s, ir::Type type, VReg value, Value store) {
  const ir::Inst& inst = s[store];
  if (!type.is_float() || inst.access().alignment() >= 4)
    return transfer(s, store_of(type), Operand::use(value), inst[1], inst.access());
  VReg words[2];
  move_to_core(s, value, {words, type.bits() / 32});
  for (u32 i = 0; i < type.bits() / 32; ++i) s.emit(STRi, words[i], address(s, STRi, inst[1], 4 * i));
}

}  // namespace lathe::arm
