#include "machine/extensions.h"

namespace lathe::machine {

using ir::Op;

u64 possible_bits(const Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  const u64 all = low_mask(inst.type().bits());
  if (inst.op() == Op::constant) return inst.bits();
  auto of = [&](u32 index) {
    return depth > 0 ? possible_bits(s, inst[index], depth - 1) : low_mask(s.type(inst[index]).bits());
  };
  auto has_count = [&] { return s.op(inst[1]) == Op::constant && s[inst[1]].bits() < inst.type().bits(); };
  switch (inst.op()) {
    case Op::zext:
    case Op::trunc: return of(0) & all;
    case Op::bit_and: return of(0) & of(1);
    case Op::bit_or:
    case Op::bit_xor: return of(0) | of(1);
    case Op::shl: return has_count() ? of(0) << s[inst[1]].bits() & all : all;
    case Op::lshr: return has_count() ? of(0) >> s[inst[1]].bits() : all;
    case Op::ctpop:
    case Op::ctlz:
    case Op::cttz: return 127;
    default: return all;
  }
}

}  // namespace lathe::machine
