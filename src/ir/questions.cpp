#include "ir/questions.h"

#include <algorithm>
#include <optional>

namespace lathe::ir {
namespace {

// How many bytes of its object there are from a pointer on.
std::optional<u64> bytes_left(const Function& function, Value pointer) {
  constexpr u32 max_steps = 16;
  Inst object = function[pointer];
  u64 offset = 0;
  for (u32 step = 0; step < max_steps && object.op() == Op::ptr_add && function.op(object[1]) == Op::constant; ++step) {
    offset += function[object[1]].signed_bits();
    object = function[object[0]];
  }
  u64 size = 0;
  if (object.op() == Op::stack_slot) {
    size = function.tables().slots[SlotId(object.payload())].size;
  } else if (object.op() == Op::global_address) {
    const Global& global = function.module()[object.global()];
    if (global.kind != GlobalKind::variable || !function.module().is_definitive(global)) return std::nullopt;
    size = global.size;
    offset += object.offset();
  } else {
    return std::nullopt;
  }
  return size - std::min(offset, size);
}

}  // namespace

Value answer(Builder& build, const Inst& question, bool is_last_chance) {
  const Type type = question.type();
  if (question.op() == Op::object_size) {
    if (const std::optional<u64> size = bytes_left(build.function(), question[0])) return build.constant(type, *size);
    return is_last_chance ? build.signed_constant(type, question.payload() ? 0 : -1) : Value();
  }
  const Op asked = build[question[0]].op();
  const bool is_constant = asked == Op::constant || asked == Op::wide_constant || asked == Op::vector_constant;
  return is_constant || is_last_chance ? build.constant(type, is_constant) : Value();
}

}  // namespace lathe::ir
