// Selects loads and stores, and their addresses. An extender makes any offset reach, for a word but for no packet.

#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

using ir::Op;

// A pointer, and the constant that is added to it.
struct Sum {
  Value base;
  u32 offset = 0;
};

// A sum that is in a register anyway is the better base: what it was made from can die.
Sum split_offset(const Selector& s, Value pointer) {
  const ir::Inst& sum = s[pointer];
  if (sum.op() != Op::ptr_add || s.op(sum[1]) != Op::constant) return {pointer};
  if (s.is_demanded(pointer) && s.op(sum[0]) != Op::stack_slot) return {pointer};
  return {sum[0], static_cast<u32>(s[sum[1]].bits())};
}

struct Address {
  Opcode opcode;
  u32 count;
  Operand parts[4];

  Span<const Operand> operands() const { return {parts, count}; }
};

Operand number(u32 bits) { return Operand::immediate(static_cast<i32>(bits)); }

bool is_absolute(const Selector& s, Value pointer) { return s.op(pointer) == Op::global_address && !s.is_pic(); }

std::optional<Address> indexed_address(Selector& s, Opcode opcode, Sum sum) {
  const ir::Inst& inst = s[sum.base];
  if (inst.op() != Op::ptr_add || s.op(inst[1]) == Op::constant || s.is_demanded(sum.base) || !s.is_in_block(sum.base))
    return {};
  if (sum.offset != 0 && !is_absolute(s, inst[0])) return {};
  Value index = inst[1];
  u32 shift = 0;
  if (const ir::Inst& scaled = s[index];
      scaled.op() == Op::shl && s.op(scaled[1]) == Op::constant && s[scaled[1]].bits() <= 3 && s.is_in_block(index)) {
    shift = s[scaled[1]].bits();
    index = scaled[0];
  }
  if (!is_absolute(s, inst[0])) return Address{indexed_form(opcode), 3, {s.use(inst[0]), s.use(index), number(shift)}};
  const ir::Inst& table = s[inst[0]];
  return Address{table_form(opcode),
                 4,
                 {s.use(index), number(shift), machine::symbol_of(table), number(sum.offset + table.offset())}};
}

Address unmarked_address(Selector& s, Opcode opcode, Value pointer) {
  const Sum sum = split_offset(s, pointer);
  const ir::Inst& base = s[sum.base];
  if (base.op() == Op::constant || is_absolute(s, sum.base)) {
    const Operand symbol = base.op() == Op::constant ? Operand() : machine::symbol_of(base);
    return {absolute_form(opcode), 2, {symbol, number(sum.offset + base.bits())}};
  }
  if (const std::optional<Address> indexed = indexed_address(s, opcode, sum)) return *indexed;
  const Location location = location_of(s, pointer);
  return {opcode, 2, {location.base, Operand::immediate(location.offset)}};
}

Address address_of(Selector& s, Opcode opcode, const ir::Inst& access) {
  Address address = unmarked_address(s, opcode, access[access.op() == Op::store]);
  if (!access.access().is_simple()) address.parts[address.count - 1].detail = ordered;
  return address;
}

struct Updates {
  Opcode add, subtract, bit_and, bit_or, add_constant, subtract_constant, set;
};
constexpr Updates updates[] = {{STB_ADD, STB_SUB, STB_AND, STB_OR, STB_ADDI, STB_SUBI, STB_I},
                               {STH_ADD, STH_SUB, STH_AND, STH_OR, STH_ADDI, STH_SUBI, STH_I},
                               {STW_ADD, STW_SUB, STW_AND, STW_OR, STW_ADDI, STW_SUBI, STW_I}};

// `*p += x` and its like.
bool try_update(Selector& s, const ir::Inst& store, const Updates& rows) {
  const ir::Inst& inst = s[store[0]];
  Opcode opcode;
  switch (inst.op()) {
    case Op::add:
    case Op::ptr_add: opcode = rows.add; break;
    case Op::sub: opcode = rows.subtract; break;
    case Op::bit_and: opcode = rows.bit_and; break;
    case Op::bit_or: opcode = rows.bit_or; break;
    default: return false;
  }
  const auto is_old_value = [&](Value value) { return s.can_sink(value) && s[value][0] == store[1]; };
  if (!s.can_fold(store[0]) || !store.access().is_simple() || is_absolute(s, store[1])) return false;
  if (!is_old_value(inst[0]) && (inst.op() == Op::sub || !is_old_value(inst[1]))) return false;

  const Value operand = inst[is_old_value(inst[0])];
  const i64 addend = opcode == rows.add && s.op(operand) == Op::constant ? s[operand].signed_bits() : 32;
  if (addend > -32 && addend < 32) {
    s.emit(addend < 0 ? rows.subtract_constant : rows.add_constant, addend < 0 ? -addend : addend,
           location_of(s, store[1]));
  } else {
    s.emit(opcode, operand, location_of(s, store[1]));
  }
  return true;
}

}  // namespace

Opcode load_for(u32 size) { return size == 1 ? LDUB_O : size == 2 ? LDUH_O : size == 4 ? LDW_O : LDD_O; }
Opcode store_for(u32 size) { return size == 1 ? STB_O : size == 2 ? STH_O : size == 4 ? STW_O : STD_O; }

Location location_of(Selector& s, Value pointer) {
  const Sum sum = split_offset(s, pointer);
  const ir::Inst& base = s[sum.base];
  if (base.op() == Op::stack_slot) return {Operand::slot(ir::SlotId(base.payload())), static_cast<i32>(sum.offset)};
  if (base.op() != Op::global_address) return {s.use(sum.base), static_cast<i32>(sum.offset)};
  return {Operand::use(symbol_register(s, machine::symbol_of(base))), static_cast<i32>(sum.offset + base.offset())};
}

void select_load(Selector& s, Opcode opcode, Value load) {
  const Address address = address_of(s, opcode, s[load]);
  if (s.type(load) != ir::types::i1) return s.produce(address.opcode, address);
  define_bit(s, s.vreg(load), s.compute(gpr, address.opcode, address));
}

void select_store(Selector& s, Value store) {
  const ir::Inst& inst = s[store];
  const Value value = inst[0];
  const u32 size = s.type(value).store_size();
  const bool is_bit = s.type(value) == ir::types::i1;
  const Updates* rows = size <= word_size && !is_bit ? &updates[floor_log2(size)] : nullptr;
  if (rows && try_update(s, inst, *rows)) return;

  const Address address = address_of(s, store_for(size), inst);
  if (rows && s.op(value) == Op::constant && address.opcode == store_for(size)) {
    const Operand operands[] = {number(s[value].signed_bits()), address.parts[0], address.parts[1]};
    if (word_count(rows->set, operands)) return s.emit_list(rows->set, operands);
  }
  s.emit(address.opcode, is_bit ? bit_as_number(s, value, 1) : s.vreg(value), address);
}

}  // namespace lathe::hexagon
