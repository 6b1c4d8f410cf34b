// Memory operands: which of a pointer's arithmetic they absorb, and how they name a symbol.
//
// Matching fills in a Sum without asking for any register, so it can try a form and back out. The forms for symbols
// follow the System V AMD64 psABI, "Architectural Constraints" and "Data Objects".
#include "emit/placement.h"
#include "machine/calls.h"
#include "support/error.h"
#include "target/x86_64/select_scalar.h"

namespace lathe::x86_64 {
namespace {

using emit::CodeModel;
using ir::Op;
using machine::OperandKind;
using machine::symbol_of;

// The psABI keeps symbols this far from the end of their range, so that a smaller offset cannot overflow.
constexpr i64 max_symbol_offset = 1 << 24;

// Whether a symbol may be out of reach of 32 bits.
bool is_far(const Selector& s, Operand symbol) {
  if (s.code_model() == CodeModel::large) return true;
  if (s.code_model() != CodeModel::medium || symbol.kind != OperandKind::global) return false;
  const ir::Global* global = &s.source.module()[ir::GlobalId(symbol.value)];
  if (global->kind == ir::GlobalKind::alias) global = &s.source.module()[global->target];
  return emit::is_large_data(*global, s.code_model());
}

bool is_direct(const Selector& s, Operand symbol, i64 offset) {
  const i64 lowest = s.code_model() == CodeModel::kernel ? 0 : -max_symbol_offset;
  return offset >= lowest && offset < max_symbol_offset && binds_locally(s, symbol) && !is_far(s, symbol);
}

Operand with_modifier(Operand symbol, Modifier modifier) {
  symbol.detail = modifier;
  return symbol;
}

// The address of a symbol that is far, or that another module may define.
VReg indirect_symbol(Selector& s, Operand symbol) {
  const bool is_local = binds_locally(s, symbol);
  const bool is_large = s.code_model() == CodeModel::large;
  if (!s.is_pic() && (is_local || is_large)) return s.recipe(gpr64, MOV64ri, with_modifier(symbol, absolute));
  if (!is_local && !is_large) return s.recipe(gpr64, MOV64rm, Address{with_modifier(symbol, got_pcrel)});
  const VReg table = s.recipe(gpr64, LEA64r, Address{s.function.make_external("_GLOBAL_OFFSET_TABLE_")});
  const VReg offset = s.recipe(gpr64, MOV64ri, with_modifier(symbol, is_local ? got_off : got));
  return s.compute(gpr64, is_local ? LEA64r : MOV64rm, scaled(table, offset, 0));
}

class SumMatcher {
 public:
  // A memory operand repeats arithmetic for nothing. An LEA gains only where the arithmetic then goes.
  enum class Purpose : u8 { access, arithmetic };

  SumMatcher(const Selector& s, Purpose purpose, u32 bits) : s_(s), purpose_(purpose), bits_(bits) {}

  bool add(Value value, u32 depth) {
    const ir::Inst& inst = s_[value];
    if (inst.op() == Op::constant && add_constant(inst.signed_bits())) return true;
    if ((inst.op() == Op::stack_slot || inst.op() == Op::global_address) && add_symbol(value)) return true;
    if (depth < max_depth && is_arithmetic(inst) && may_absorb(value)) {
      const Sum before = sum;
      if (add_parts(inst, depth + 1)) return true;
      sum = before;
    }
    return add_register(value);
  }

  bool add_parts(const ir::Inst& inst, u32 depth) {
    if (inst.op() == Op::bitcast) return add(inst[0], depth);
    if (inst.op() == Op::shl || inst.op() == Op::mul) return add_product(inst);
    const Sum before = sum;
    if (add(inst[0], depth) && add(inst[1], depth)) return true;
    sum = before;
    if (add(inst[1], depth) && add(inst[0], depth)) return true;
    sum = before;
    return add_register(inst[0]) && add(inst[1], max_depth);
  }

  bool is_arithmetic(const ir::Inst& inst) const {
    switch (inst.op()) {
      case Op::ptr_add:
      case Op::add: return true;
      case Op::bit_or: return (inst.flags() & ir::flag::disjoint) && inst.type() != ir::types::i1;
      case Op::shl:
      case Op::mul: return s_.op(inst[1]) == Op::constant;
      case Op::bitcast: return s_.rule_type(inst[0]) == ir::types::i64;
      default: return false;
    }
  }

  Sum sum;

 private:
  static constexpr u32 max_depth = 4;

  // Absorbing a value that stays in a register anyway would only keep its operands alive beside it. So would
  // absorbing one from another block, unless it has just one register operand.
  bool may_absorb(Value value) const {
    const ir::Inst& inst = s_[value];
    if (purpose_ == Purpose::arithmetic) return s_.can_fold(value);
    const bool is_offset = inst.op() == Op::bitcast || s_.op(inst[1]) == Op::constant;
    if (is_offset && s_.op(inst[0]) == Op::stack_slot) return true;
    if (s_.is_demanded(value)) return false;
    return s_.is_in_block(value) || (is_offset && inst.op() != Op::mul && s_.is_optimizing());
  }

  u32 registers() const { return static_cast<bool>(sum.base) + static_cast<bool>(sum.index); }
  // A symbol takes the base's place, and leaves none for an index if it is relative to %rip.
  u32 room_beside(Value symbol) const { return !symbol ? 2 : s_.op(symbol) == Op::stack_slot || !s_.is_pic(); }

  bool fits(Value symbol, i64 displacement) const {
    if (!symbol) return fits_signed(displacement, 32);
    const ir::Inst& leaf = s_[symbol];
    if (leaf.op() == Op::stack_slot) return fits_signed(displacement, 30);  // Its own offset is still to come.
    return is_direct(s_, symbol_of(leaf), static_cast<i64>(leaf.bits() + displacement));
  }

  bool add_constant(u64 number) {
    const i64 total = sign_extend(sum.displacement + number, bits_);
    if (!fits(sum.symbol, total)) return false;
    sum.displacement = total;
    return true;
  }

  bool add_symbol(Value leaf) {
    if (sum.symbol || registers() > room_beside(leaf) || !fits(leaf, sum.displacement)) return false;
    sum.symbol = leaf;
    return true;
  }

  bool add_register(Value value) {
    if (registers() == room_beside(sum.symbol)) return false;
    (sum.base ? sum.index : sum.base) = value;
    return true;
  }

  bool add_product(const ir::Inst& inst) {
    const u64 number = s_[inst[1]].bits();
    if (sum.index || registers() == room_beside(sum.symbol) || number > (inst.op() == Op::shl ? 3 : 9)) return false;
    const u64 factor = inst.op() == Op::shl ? 1 << number : number;
    if (!std::has_single_bit(factor)) {
      if (!std::has_single_bit(factor - 1) || sum.base || sum.symbol) return false;
      sum.base = inst[0];
    }
    sum.index = inst[0];
    sum.scale_log2 = floor_log2(factor);
    // (x + c) * factor
    const ir::Inst& inner = s_[inst[0]];
    if (inner.op() == Op::add && s_.op(inner[1]) == Op::constant && may_absorb(inst[0]) &&
        add_constant(s_[inner[1]].signed_bits() * factor)) {
      sum.index = inner[0];
      if (!std::has_single_bit(factor)) sum.base = inner[0];
    }
    return true;
  }

  const Selector& s_;
  Purpose purpose_;
  u32 bits_;
};

Segment segment_of(ir::Type pointer) {
  if (pointer.bits() != 64) unsupported("memory access through a ", pointer.bits(), "-bit pointer");
  return pointer.address_space() == 256 ? Segment::gs : pointer.address_space() == 257 ? Segment::fs : Segment::none;
}

}  // namespace

Address scaled(VReg base, VReg index, u8 scale_log2) {
  return {base ? Operand::use(base) : Operand(), Operand::use(index), 0, scale_log2};
}

Address address(Selector& s, const Sum& sum) {
  Address result{.displacement = static_cast<i32>(sum.displacement), .scale_log2 = sum.scale_log2};
  if (sum.index) result.index = s.use(sum.index);
  if (!sum.symbol) {
    if (sum.base) {
      result.base = s.use(sum.base);
    } else if (sum.scale_log2 <= 1) {  // With no base, the displacement would take four bytes.
      result.base = result.index;
      if (sum.scale_log2 == 0) result.index = {};
      result.scale_log2 = 0;
    }
    return result;
  }
  if (sum.base) result.index = s.use(sum.base);
  const ir::Inst& leaf = s[sum.symbol];
  if (leaf.op() == Op::stack_slot) {
    result.base = Operand::slot(ir::SlotId(leaf.payload()));
  } else {
    result.base = with_modifier(symbol_of(leaf), result.index.is_vreg() ? absolute : relative);
    result.displacement = static_cast<i32>(sum.displacement + leaf.bits());
  }
  return result;
}

Address address(Selector& s, Value pointer, i32 offset) {
  const ir::Inst& inst = s[pointer];
  if (inst.op() == Op::stack_slot && fits_signed(offset, 30))
    return {Operand::slot(ir::SlotId(inst.payload())), {}, offset};
  SumMatcher matcher(s, SumMatcher::Purpose::access, 64);
  matcher.sum.displacement = offset;
  matcher.add(pointer, 0);
  Address result = address(s, matcher.sum);
  if (inst.type() != s.source.pointer_type()) result.segment = segment_of(inst.type());
  return result;
}

std::optional<Sum> long_sum(const Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  SumMatcher matcher(s, SumMatcher::Purpose::arithmetic, inst.type().bits() == 64 ? 64 : 32);
  auto adds_more = [&](Value operand) { return s.op(operand) == Op::stack_slot || matcher.is_arithmetic(s[operand]); };
  if (!matcher.is_arithmetic(inst) || !(adds_more(inst[0]) || adds_more(inst[1]))) return {};
  if (!matcher.add_parts(inst, 1)) return {};
  const Sum& sum = matcher.sum;
  auto is_operand = [&](Value part) { return !part || part == inst[0] || part == inst[1]; };
  if (!sum.symbol && is_operand(sum.base) && is_operand(sum.index) && sum.scale_log2 == 0 &&
      (sum.index || sum.base == inst[0]))
    return {};
  return sum;
}

Address symbol_address(Selector& s, Operand symbol) {
  return {is_direct(s, symbol, 0) ? symbol : Operand::use(indirect_symbol(s, symbol))};
}

Address pool_address(Selector& s, Span<const u8> bytes, u32 alignment) {
  return symbol_address(s, s.function.make_constant(bytes, alignment));
}

VReg symbol_register(Selector& s, Operand symbol, i64 offset) {
  const auto displacement = static_cast<i32>(offset);
  if (is_direct(s, symbol, offset)) {
    if (s.is_pic() || offset != 0) return s.recipe(gpr64, LEA64r, Address{symbol, {}, displacement});
    return s.recipe(gpr64, s.code_model() == CodeModel::kernel ? MOV64ri32 : MOV32ri, with_modifier(symbol, absolute));
  }
  const VReg base = is_direct(s, symbol, 0) ? symbol_register(s, symbol) : indirect_symbol(s, symbol);
  if (offset == 0) return base;
  return s.compute(
      gpr64, LEA64r,
      offset == displacement ? Address{Operand::use(base), {}, displacement} : scaled(base, constant(s, offset), 0));
}

VReg materialize_address(Selector& s, Value leaf) {
  const ir::Inst& inst = s[leaf];
  if (inst.op() == Op::stack_slot) return s.recipe(gpr64, LEA64r, address(s, leaf));
  return symbol_register(s, symbol_of(inst), inst.op() == Op::global_address ? inst.offset() : 0);
}

std::optional<Operand> direct_callee(Selector& s, Value callee) {
  const ir::Inst& inst = s[callee];
  const bool is_global = inst.op() == Op::global_address && inst.offset() == 0;
  if ((!is_global && inst.op() != Op::external_address) || s.code_model() == CodeModel::large) return {};
  const Operand symbol = symbol_of(inst);
  if (is_global && !binds_locally(s, symbol)) {
    const ir::FunctionAttributes* attributes = s.source.module()[inst.global()].attributes;
    if (attributes && attributes->has(ir::attribute::non_lazy_bind)) return {};
  }
  return with_modifier(symbol, binds_locally(s, symbol) ? relative : plt);
}

// A position-independent table holds 32-bit distances from its start; any other holds addresses. The jump names the
// table once more, which is how later passes find it.
void select_table_branch(Selector& s, VReg index) {
  const Operand table = s.make_jump_table();
  if (!s.is_pic()) {
    Address entry = scaled({}, index, 3);
    entry.base = is_far(s, table) ? Operand::use(symbol_register(s, table)) : with_modifier(table, absolute);
    return s.emit(JMP64m, entry, table);
  }
  const VReg base = symbol_register(s, table);
  const VReg distance = s.compute(gpr64, MOVSX64rm32, scaled(base, index, 2));
  s.emit(JMP64r, s.compute(gpr64, ADD64rr, distance, base), table);
}

}  // namespace lathe::x86_64
