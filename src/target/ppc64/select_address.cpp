// Loads and stores: which of a pointer's arithmetic they absorb, and how they name a symbol (see symbols.h).
#include <algorithm>

#include "machine/addresses.h"
#include "machine/stepped_access.h"
#include "support/error.h"
#include "target/ppc64/constants.h"
#include "target/ppc64/modifier.h"
#include "target/ppc64/select_scalar.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;
using machine::Displaced;
using machine::is_sum;
using machine::Opcode;
using machine::symbol_of;

struct Forms {
  Opcode displaced;
  Opcode indexed;
  Opcode updating;  // `nop` if there is none.
  Opcode updating_indexed;
  u32 multiple = 1;  // Of the displacement.
};

Forms load_forms(ir::Type type) {
  if (type.is_float()) return type.bits() == 32 ? Forms{LFS, LFSX, LFSU, LFSUX} : Forms{LFD, LFDX, LFDU, LFDUX};
  constexpr Forms by_size[] = {
      {LBZ, LBZX, LBZU, LBZUX}, {LHZ, LHZX, LHZU, LHZUX}, {LWZ, LWZX, LWZU, LWZUX}, {LD, LDX, LDU, LDUX, 4}};
  return by_size[floor_log2(type.store_size())];
}

Forms store_forms(ir::Type type) {
  if (type.is_float()) return type.bits() == 32 ? Forms{STFS, STFSX, STFSU, STFSUX} : Forms{STFD, STFDX, STFDU, STFDUX};
  constexpr Forms by_size[] = {
      {STB, STBX, STBU, STBUX}, {STH, STHX, STHU, STHUX}, {STW, STWX, STWU, STWUX}, {STD, STDX, STDU, STDUX, 4}};
  return by_size[floor_log2(type.store_size())];
}

// A register with a symbol's address or, if it has a modifier, with the upper half of that.
VReg symbol_recipe(Selector& s, Operand symbol) {
  auto& known = s.known_symbols[(symbol.value * 2 + (symbol.detail != 0)) % s.known_symbols.size()];
  if (std::bit_cast<u64>(known.symbol) != std::bit_cast<u64>(symbol))
    known = {symbol, symbol.detail ? s.recipe(gpr, ADDIS, Operand::physical(r2), symbol)
                                   : s.recipe(gpr, LOAD_ADDRESS, symbol, 0)};
  return known.vreg;
}

Address near_address(Selector& s, Operand symbol) {
  return {Operand::use(symbol_recipe(s, modified(symbol, toc_ha))), modified(symbol, toc_lo)};
}

Displaced strip_offsets(const Selector& s, Value pointer, i64 offset) {
  return machine::strip_offsets(s, {pointer, offset},
                                [&](i64 total, Value sum) { return fits_signed(total, s.can_fold(sum) ? 31 : 16); });
}

Address displace(Selector& s, VReg base, i64 offset, u32 multiple) {
  const i64 low = offset % multiple == 0 ? sign_extend(offset, 16) : 0;
  return {Operand::use(add_constant(s, base, static_cast<i64>(static_cast<u64>(offset) - low))),
          Operand::immediate(static_cast<i32>(low))};
}

Address address(Selector& s, Displaced place, u32 multiple) {
  const ir::Inst& inst = s[place.base];
  if (inst.op() == Op::stack_slot && place.offset % multiple == 0 && fits_signed(place.offset, 16)) {
    const ir::SlotId slot(inst.payload());
    u64& alignment = s.function.slots[slot].alignment;
    alignment = std::max<u64>(alignment, multiple);
    return {Operand::slot(slot), Operand::immediate(static_cast<i32>(place.offset))};
  }
  if (inst.op() != Op::global_address) return displace(s, s.vreg(place.base), place.offset, multiple);

  const Operand symbol = symbol_of(inst);
  const auto offset = static_cast<i64>(inst.bits() + place.offset);
  const ir::Global& global = s.source.module()[inst.global()];
  if (offset == 0 && global.kind == ir::GlobalKind::variable && global.alignment >= multiple && s.abi() != Abi::aix &&
      is_near_toc(s.source.module(), symbol))
    return near_address(s, symbol);
  return displace(s, symbol_register(s, symbol), offset, multiple);
}

bool has_index(const Selector& s, Value pointer) { return is_sum(s[pointer]) && s.may_absorb(pointer); }

// The access also computes its pointer. A step that is no displacement goes in a register.
void access_with_update(Selector& s, Forms forms, Operand value, Value pointer) {
  const ir::Inst& sum = s[pointer];
  const std::optional<i32> number = imm(s, sum[1]);
  const bool is_displaced =
      number && *number % static_cast<i32>(forms.multiple) == 0 && forms.updating != machine::generic::nop;
  const Opcode opcode = is_displaced ? forms.updating : forms.updating_indexed;
  const Operand step = is_displaced ? Operand::immediate(*number) : s.use(sum[1]);
  value.is_def() ? s.emit(opcode, value, s.define(pointer), sum[0], step)
                 : s.emit(opcode, s.define(pointer), value, sum[0], step);
}

void access(Selector& s, Forms forms, Operand value, Value pointer) {
  if (claim_pointer_step(s, pointer)) return access_with_update(s, forms, value, pointer);
  const Displaced place = strip_offsets(s, pointer, 0);
  const ir::Inst& base = s[place.base];
  if (place.offset == 0 && has_index(s, place.base) && s.op(base[1]) != Op::constant)
    return s.emit(forms.indexed, value, base[0], base[1]);
  s.emit(forms.displaced, value, address(s, place, forms.multiple));
}

}  // namespace

VReg add_constant(Selector& s, VReg base, i64 number) {
  if (!fits_signed(number, 31)) return s.compute(gpr, ADD, base, constant(s, number));
  const i64 low = sign_extend(number, 16);
  if (number != low) base = s.compute(gpr, ADDIS, base, (number - low) >> 16);
  return low == 0 ? base : s.compute(gpr, ADDI, base, low);
}

Address address(Selector& s, Value pointer, i32 offset, u32 multiple) {
  return address(s, strip_offsets(s, pointer, offset), multiple);
}

IndexedAddress indexed_address(Selector& s, Value pointer) {
  if (has_index(s, pointer) && s.op(s[pointer][0]) != Op::stack_slot)
    return {s.use(s[pointer][0]), s.use(s[pointer][1])};
  return {zero_register, s.use(pointer)};
}

VReg symbol_register(Selector& s, Operand symbol) { return symbol_recipe(s, symbol); }

VReg pool_register(Selector& s, Span<const u8> bytes, u32 alignment) {
  return symbol_register(s, s.function.make_constant(bytes, alignment));
}

Address pool_address(Selector& s, Span<const u8> bytes, u32 alignment) {
  if (s.abi() == Abi::aix) return {Operand::use(pool_register(s, bytes, alignment))};
  return near_address(s, s.function.make_constant(bytes, alignment));
}

VReg materialize_address(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.op() == Op::stack_slot) return s.recipe(gpr, ADDI, Operand::slot(ir::SlotId(inst.payload())), 0);
  const i64 offset = inst.op() == Op::global_address ? inst.offset() : 0;
  if (offset != 0 && fits_signed(offset, 16)) return s.recipe(gpr, LOAD_ADDRESS, symbol_of(inst), offset);
  return add_constant(s, symbol_register(s, symbol_of(inst)), offset);
}

void emit_load(Selector& s, ir::Type type, VReg result, Address from) {
  if (type == ir::types::i1) return define_low_bit(s, result, s.compute(gpr, LBZ, from));
  s.emit(load_forms(type).displaced, Operand::define(result), from);
}

void emit_store(Selector& s, ir::Type type, VReg value, Address to) {
  if (type == ir::types::i1) value = as_number(s, Condition{Operand::use(value)});
  s.emit(store_forms(type).displaced, value, to);
}

void load(Selector& s, ir::Type type, Value pointer) { access(s, load_forms(type), s.define(s.current()), pointer); }

void load_signed(Selector& s, ir::Type type, Value pointer) {
  access(s, type.bits() == 16 ? Forms{LHA, LHAX, LHAU, LHAUX} : Forms{LWA, LWAX, machine::generic::nop, LWAUX, 4},
         s.define(s.current()), pointer);
}

void store(Selector& s, ir::Type type, VReg value, Value pointer) {
  access(s, store_forms(type), Operand::use(value), pointer);
}

// The jump names the table once more, which is how later passes find it.
void select_table_branch(Selector& s, VReg index) {
  const Operand table = s.make_jump_table();
  const VReg base = symbol_register(s, table);
  const VReg distance = s.compute(gpr, LWAX, base, shift_left(s, index, 2));
  s.emit(MTCTR, s.compute(gpr, ADD, distance, base));
  s.emit(BCTR, table);
}

}  // namespace lathe::ppc64
