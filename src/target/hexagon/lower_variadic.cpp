// Selects va_start, va_arg and va_copy.

#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

using ir::Op;

// musl's va_list. The registers that `...` may have used are in a slot, where each pair is aligned. Once they are used
// up, `next` follows `overflow`, which is above every slot.
enum class VaList : i32 { next = 0, end = 4, overflow = 8 };

Location field(Location list, VaList which) { return {list.base, list.offset + static_cast<i32>(which)}; }

void start_list(Selector& s, Location list) {
  if (!s.unnamed_registers)
    s.unnamed_registers = s.function.slots.add({u64{argument_registers} * word_size, pair_size});
  const Operand area = Operand::slot(s.unnamed_registers);
  s.emit(STW_O, s.compute(gpr, ADDI, area, s.parameters.registers * word_size), field(list, VaList::next));
  s.emit(STW_O, s.compute(gpr, ADDI, area, argument_registers * word_size), field(list, VaList::end));
  s.emit(STW_O, s.compute(gpr, ADDI, incoming_location(s, align_to(s.parameters.stack_size, word_size))),
         field(list, VaList::overflow));
}

void take_from_list(Selector& s, Location list, Value value) {
  const i32 size = s.type(value).bits() > 32 ? pair_size : word_size;
  const auto aligned = [&](VaList which) {
    return s.compute(gpr, ANDI, s.compute(gpr, ADDI, s.compute(gpr, LDW_O, field(list, which)), size - 1), -size);
  };
  const VReg saved = aligned(VaList::next);
  const VReg is_saved = s.compute(pred, GTU, s.compute(gpr, LDW_O, field(list, VaList::end)), saved);
  const VReg found = s.compute(gpr, MUX, is_saved, saved, aligned(VaList::overflow));
  const VReg after = s.compute(gpr, ADDI, found, size);
  const VReg overflow = s.compute(gpr, MUX, is_saved, s.compute(gpr, LDW_O, field(list, VaList::overflow)), after);
  s.emit(STW_O, after, field(list, VaList::next));
  s.emit(STW_O, overflow, field(list, VaList::overflow));
  if (s.type(value) == ir::types::i1) return define_bit(s, s.vreg(value), s.compute(gpr, LDW_O, found, 0));
  s.produce(load_for(size), found, 0);
}

}  // namespace

void lower_variadic(Selector& s, Value value) {
  const Location list = location_of(s, s[value][0]);
  if (s.op(value) == Op::va_start) return start_list(s, list);
  if (s.op(value) == Op::va_arg) return take_from_list(s, list, value);
  const Location source = location_of(s, s[value][1]);
  for (const VaList which : {VaList::next, VaList::end, VaList::overflow})
    s.emit(STW_O, s.compute(gpr, LDW_O, field(source, which)), field(list, which));
}

}  // namespace lathe::hexagon
