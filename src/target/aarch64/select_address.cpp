// Loads and stores: which of a pointer's arithmetic they absorb, and how they name a symbol.
//
//   adrp r, s;       add r, r, :lo12:s           What is sure to be in this executable or shared object. A load or a
//                                                store may take :lo12:s in its address.
//   adrp r, :got:s;  ldr r, [r, :got_lo12:s]     All else, and in the large code model every global.

#include "machine/addresses.h"
#include "target/aarch64/encoding.h"
#include "target/aarch64/selector.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using machine::Displaced;
using machine::is_sum;
using machine::OperandKind;
using machine::symbol_of;

// An undefined weak symbol is null, which is out of ADRP's reach.
bool is_near(const Selector& s, Operand symbol) {
  if (symbol.kind != OperandKind::global) return symbol.kind != OperandKind::external;
  const ir::Global& global = s.source.module()[ir::GlobalId(symbol.value)];
  if (global.kind == ir::GlobalKind::label) return true;
  return global.is_dso_local && global.kind != ir::GlobalKind::ifunc && global.linkage != ir::Linkage::extern_weak &&
         s.code_model() != emit::CodeModel::large;
}

// Only an addend that stays within the object is sure to be in reach.
bool takes_addend(const Selector& s, const ir::Inst& leaf, i64 addend) {
  const u64 limit = std::min<u64>(s.source.module()[leaf.global()].size, 1 << 20);
  return static_cast<u64>(addend) <= limit && is_near(s, symbol_of(leaf));
}

Selector::KnownSymbol& known(Selector& s, Operand symbol) {
  Selector::KnownSymbol& entry = s.known_symbols[symbol.value % s.known_symbols.size()];
  if (entry.symbol.kind != symbol.kind || entry.symbol.value != symbol.value) entry = {symbol};
  return entry;
}

// One access is shortest with its own page. Several, to different parts of a global, had better share its address.
std::optional<Address> paged_address(Selector& s, const ir::Inst& leaf, i64 offset, u32 size) {
  const bool is_aligned = s.source.module()[leaf.global()].alignment >= size && offset % size == 0;
  if (!is_aligned || !takes_addend(s, leaf, offset)) return {};
  const Operand symbol = symbol_of(leaf);
  Selector::KnownSymbol& entry = known(s, symbol);
  const bool is_same = entry.page && entry.page_addend == offset;
  const bool has_neighbour =
      entry.address_block == s.current_block() || (entry.page_block == s.current_block() && !is_same);
  if (has_neighbour && is_offset(offset, size)) return {};
  if (!is_same) entry.page = s.recipe(gpr, ADRP, symbol, offset);
  entry.page_addend = static_cast<i32>(offset);
  entry.page_block = s.current_block();
  return Address{Operand::use(entry.page), modified(symbol, lo12), Operand::immediate(entry.page_addend)};
}

Displaced strip_offsets(const Selector& s, Value pointer, i64 offset, u32 size) {
  return machine::strip_offsets(s, {pointer, offset}, [&](i64 total, Value sum) {
    return is_offset(total, size) || (fits_signed(total, 31) && (s.op(s[sum][0]) == Op::stack_slot || s.can_fold(sum)));
  });
}

Address displace(Selector& s, VReg base, i64 offset, u32 size) {
  if (is_offset(offset, size)) return at(base, offset);
  if (const i64 low = offset & 0xfff; is_offset(low, size) && fits_signed(offset, 24))
    return at(add_constant(s, Operand::use(base), offset - low), low);
  return {Operand::use(base), Operand::use(constant(s, offset)), Operand::immediate(0, Address::index_lsl)};
}

// An index may be a word to extend, and may be scaled by the size of the access.
std::optional<Address> indexed(Selector& s, Value base, Value index, u32 size) {
  const auto with = [&](Value value, u32 shift, Address::Mode mode) {
    return Address{s.use(base), s.use(value), Operand::immediate(static_cast<i32>(shift), mode)};
  };
  const u32 scale = floor_log2(size);
  if (const std::optional<Altered> word = extended(s, index)) {
    for (const u32 shift : {0U, scale}) {
      if (word->how == extended_by(Extend::sxtw, shift)) return with(word->value, shift, Address::index_sxtw);
      if (word->how == extended_by(Extend::uxtw, shift)) return with(word->value, shift, Address::index_uxtw);
    }
    return {};
  }
  const std::optional<Altered> scaled = shifted(s, index);
  if (!scaled) return with(index, 0, Address::index_lsl);
  if (scaled->how != shifted_by(Shift::lsl, scale)) return {};
  return with(scaled->value, scale, Address::index_lsl);
}

Address access_address(Selector& s, Opcode opcode, Value pointer, const ir::Inst& access) {
  const u32 size = address_place(opcode)->field.size();
  if (s.has(Feature::strict_align) && access.access().alignment() < std::min(size, 16U))
    unsupported("a misaligned access of ", size, " bytes with +strict-align");
  Address result = address(s, pointer, size);
  if (!access.access().is_simple()) result.displacement.detail |= Address::is_ordered;
  return result;
}

}  // namespace

VReg add_constant(Selector& s, Operand base, i64 number) {
  const u64 magnitude = number < 0 ? -static_cast<u64>(number) : number;
  const Opcode opcode = number < 0 ? SUBXri : ADDXri;
  if (magnitude >= 1 << 24) return s.compute(gpr, ADD_SP, base, constant(s, number));
  if (is_addend(magnitude)) return s.compute(gpr, opcode, base, magnitude);
  return s.compute(gpr, opcode, s.compute(gpr, opcode, base, magnitude & ~u64{0xfff}), magnitude & 0xfff);
}

Address address(Selector& s, Value pointer, u32 size, i32 offset) {
  const Displaced place = strip_offsets(s, pointer, offset, size);
  const ir::Inst& inst = s[place.base];
  if (inst.op() == Op::stack_slot) return at(Operand::slot(ir::SlotId(inst.payload())), place.offset);
  if (inst.op() == Op::global_address) {
    const auto total = static_cast<i64>(inst.bits() + place.offset);
    if (const std::optional<Address> paged = paged_address(s, inst, total, size)) return *paged;
    if (is_offset(total, size)) return at(symbol_register(s, symbol_of(inst)), total);
  }
  if (place.offset == 0 && is_sum(inst) && s.op(inst[1]) != Op::constant && s.may_absorb(place.base))
    if (const std::optional<Address> with_index = indexed(s, inst[0], inst[1], size)) return *with_index;
  return displace(s, s.vreg(place.base), place.offset, size);
}

VReg symbol_register(Selector& s, Operand symbol) {
  Selector::KnownSymbol& entry = known(s, symbol);
  if (!entry.address)
    entry.address = is_near(s, symbol) ? s.recipe(gpr, LOAD_ADDRESS, symbol, 0) : s.recipe(gpr, LOAD_FROM_GOT, symbol);
  entry.address_block = s.current_block();
  return entry.address;
}

VReg materialize_address(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.op() == Op::stack_slot) return s.recipe(gpr, ADDXri, Operand::slot(ir::SlotId(inst.payload())), 0);
  const i64 offset = inst.op() == Op::global_address ? inst.offset() : 0;
  if (offset == 0) return symbol_register(s, symbol_of(inst));
  if (takes_addend(s, inst, offset)) return s.recipe(gpr, LOAD_ADDRESS, symbol_of(inst), offset);
  return add_constant(s, Operand::use(symbol_register(s, symbol_of(inst))), offset);
}

Opcode load_opcode(ir::Type type) {
  constexpr Opcode general[] = {LDRBW, LDRHW, LDRW, LDRX};
  constexpr Opcode vector[] = {LDRB, LDRH, LDRS, LDRD, LDRQ};
  const u32 log2 = floor_log2(type.store_size());
  return type.is_vector() || type.is_float() ? vector[log2] : general[log2];
}

Opcode store_opcode(ir::Type type) {
  static_assert(STRBW == LDRBW + 1 && STRQ == LDRQ + 1);
  return load_opcode(type) + 1;
}

Opcode signed_load_opcode(ir::Type from, ir::Type to) {
  return from.bits() == 32 ? Opcode{LDRSW} : sized(from.bits() == 8 ? LDRSBW : LDRSHW, to);
}

void emit_load(Selector& s, Opcode opcode, VReg result, Value load) {
  s.emit(opcode, Operand::define(result), access_address(s, opcode, s[load][0], s[load]));
}

void emit_store(Selector& s, Opcode opcode, Operand value, Value store) {
  s.emit(opcode, value, access_address(s, opcode, s[store][1], s[store]));
}

}  // namespace lathe::aarch64
