#include "opt/cost.h"

#include <algorithm>

namespace lathe::opt {

using namespace ir;

namespace {

constexpr u32 call_cost = 6 * instruction_cost;  // With the spills around it.
constexpr u32 partial_cost = 2;                  // Of what an addressing mode or a load may well absorb.

}  // namespace

u32 cost_of(const Function& function, const Inst& inst) {
  switch (inst.op()) {
    case Op::br:
    case Op::ret:
    case Op::unreachable:
    case Op::bitcast:
    case Op::trunc:
    case Op::freeze:
    case Op::extract_value:
    case Op::insert_value:
    case Op::build_aggregate:
    case Op::lifetime_start:
    case Op::lifetime_end:
    case Op::assume:
    case Op::is_constant:
    case Op::object_size: return 0;
    case Op::ptr_add: return function.op(inst[1]) == Op::constant ? 0 : partial_cost;
    case Op::zext:
    case Op::sext: return partial_cost;
    case Op::call:
    case Op::invoke: return call_cost + (inst.list().count - 1) * instruction_cost;
    case Op::memcpy:
    case Op::memmove:
    case Op::memset: return function.op(function.operands(inst)[2]) == Op::constant ? 3 * instruction_cost : call_cost;
    case Op::inline_asm:
    case Op::asm_br: {
      const std::string_view text = function.call(inst).assembly->text;
      return instruction_cost * (1 + std::count(text.begin(), text.end(), '\n'));
    }
    case Op::switch_br: return (inst.list().count + 2) * instruction_cost;
    default: return instruction_cost;
  }
}

}  // namespace lathe::opt
