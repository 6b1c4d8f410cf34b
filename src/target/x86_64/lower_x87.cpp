// Selects x86_fp80 arithmetic.
//
// The allocator knows nothing of the x87 stack. Between operations a value lives in a vector register or its spill
// slot, and it reaches the x87 through memory. That trip is slow, so a whole tree of operations that have one use each
// is evaluated on the stack at once, with its loads, its constants and its final store. The stack is empty again
// before the next IR instruction, so spills, calls and branches never see it.
#include "support/error.h"
#include "target/x86_64/call_state.h"

namespace lathe::x86_64 {
namespace {

using ir::Op;
using ir::Predicate;
using machine::Opcode;
namespace types = ir::types;

// Each level of a tree keeps at most one value waiting, and the stack has eight registers.
constexpr u32 max_depth = 5;
constexpr i32 saved_control_word = 16;
constexpr i32 truncating_control_word = 18;

void push(Selector& s, Value value, u32 depth);

Opcode load_opcode(ir::Type type) {
  switch (type.raw()) {
    case types::f32.raw(): return LD_F32m;
    case types::f64.raw(): return LD_F64m;
    case types::f80.raw(): return LD_F80m;
    case types::i32.raw(): return ILD_F32m;
    case types::i64.raw(): return ILD_F64m;
    default: internal_error("the x87 cannot load ", type);
  }
}

// Pushes what an operation gives. False, with no code, if the x87 has no such operation.
bool evaluate(Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  auto apply = [&](Opcode opcode) {
    for (const Value operand : s.source.operands(inst)) push(s, operand, depth + 1);
    if (ir::info(inst.op()).operands == 2) {
      s.emit(opcode, 1);
    } else {
      s.emit(opcode);
    }
    return true;
  };
  switch (inst.op()) {
    case Op::fadd: return apply(ADD_FPrST0);
    case Op::fsub: return apply(SUB_FPrST0);
    case Op::fmul: return apply(MUL_FPrST0);
    case Op::fdiv: return apply(DIV_FPrST0);
    case Op::fneg: return apply(CHS_F);
    case Op::fabs: return apply(ABS_F);
    case Op::sqrt: return apply(SQRT_F);
    case Op::fpext:
    case Op::sitofp: push(s, inst[0], max_depth); return true;
    default: return false;
  }
}

void push(Selector& s, Value value, u32 depth) {
  const ir::Inst& inst = s[value];
  const Opcode load = load_opcode(inst.type());
  if (inst.op() == Op::undef) return s.emit(LD_F0);
  if (inst.op() == Op::wide_constant) {
    const Span<const u64> words = s.source.wide_words(inst);
    u8 bytes[16];
    for (u32 i = 0; i < std::size(bytes); ++i) bytes[i] = words[i / 8] >> i % 8 * 8;
    return s.emit(load, pool_address(s, bytes, std::size(bytes)));
  }
  if (s.can_sink(value)) return s.emit(load, address(s, inst[0]));
  if (inst.type() == types::f80 && depth < max_depth && s.can_fold(value) && evaluate(s, value, depth)) return;
  const Address scratch = at(x87_scratch(s));
  store_as(s, inst.type(), scratch, s.vreg(value));
  s.emit(load, scratch);
}

void pop_into(Selector& s, Value result, Opcode store) {
  const Address scratch = at(x87_scratch(s));
  s.emit(store, scratch);
  load_register(s, s.vreg(result), scratch);
}

// Before SSE3's fisttp, the only way to round towards zero is to change the rounding mode for a moment.
void pop_truncated(Selector& s, Value result) {
  const bool is_wide = s.type(result).bits() == 64;
  if (s.has(Feature::sse3)) return pop_into(s, result, is_wide ? ISTT_FP64m : ISTT_FP32m);

  constexpr i32 round_towards_zero = 0xc00;
  const Address saved = at(x87_scratch(s), saved_control_word);
  const Address truncating = at(x87_scratch(s), truncating_control_word);
  s.emit(FNSTCW16m, saved);
  s.emit(MOV16mr, truncating, s.compute(gpr32, OR32ri, s.compute(gpr32, MOVZX32rm16, saved), round_towards_zero));
  s.emit(FLDCW16m, truncating);
  pop_into(s, result, is_wide ? IST_FP64m : IST_FP32m);
  s.emit(FLDCW16m, saved);
}

// fucomip sets the flags as ucomisd does: unordered looks like both "below" and "equal", with the parity flag set.
void compare(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  Predicate predicate = inst.predicate();
  if (predicate == Predicate::f_false || predicate == Predicate::f_true)
    return s.alias(value, constant(s, predicate == Predicate::f_true));
  const bool swaps = predicate == Predicate::f_olt || predicate == Predicate::f_ole || predicate == Predicate::f_ugt ||
                     predicate == Predicate::f_uge;
  if (swaps) predicate = ir::swapped(predicate);
  push(s, inst[swaps ? 0 : 1], 0);
  push(s, inst[swaps ? 1 : 0], 0);
  s.emit(inst.flags() & ir::flag::signaling ? COM_FIPr : UCOM_FIPr, 1);
  s.emit(ST_FPrr, 0);

  auto both = [&](Opcode combine, Condition first, Condition second) {
    const VReg outcome = s.compute(gpr32, SETCCr, first);
    s.produce(combine, outcome, s.compute(gpr32, SETCCr, second));
  };
  switch (predicate) {
    case Predicate::f_oeq: return both(AND8rr, Condition::e, Condition::np);
    case Predicate::f_une: return both(OR8rr, Condition::ne, Condition::p);
    case Predicate::f_ogt: return s.produce(SETCCr, Condition::a);
    case Predicate::f_oge: return s.produce(SETCCr, Condition::ae);
    case Predicate::f_one: return s.produce(SETCCr, Condition::ne);
    case Predicate::f_ord: return s.produce(SETCCr, Condition::np);
    case Predicate::f_uno: return s.produce(SETCCr, Condition::p);
    case Predicate::f_ueq: return s.produce(SETCCr, Condition::e);
    case Predicate::f_ult: return s.produce(SETCCr, Condition::b);
    default: return s.produce(SETCCr, Condition::be);
  }
}

}  // namespace

ir::SlotId x87_scratch(Selector& s) {
  ir::SlotId& slot = s.call_state->x87_scratch;
  if (!slot) slot = s.function.slots.add({truncating_control_word + 2, 16});
  return slot;
}

void push_x87(Selector& s, Value value) { push(s, value, 0); }

void lower_x87(Selector& s, Value value) {
  const ir::Inst& inst = s[value];
  switch (inst.op()) {
    case Op::fcmp: return compare(s, value);
    case Op::load: s.emit(LD_F80m, address(s, inst[0])); return pop_into(s, value, ST_FP80m);
    case Op::store: push_x87(s, inst[0]); return s.emit(ST_FP80m, address(s, inst[1]));
    case Op::fptosi: push_x87(s, inst[0]); return pop_truncated(s, value);
    case Op::fptrunc: push_x87(s, inst[0]); return pop_into(s, value, inst.type() == types::f32 ? ST_FP32m : ST_FP64m);
    default:
      if (!evaluate(s, value, 0)) internal_error("the x87 has no ", inst.op());
      pop_into(s, value, ST_FP80m);
  }
}

}  // namespace lathe::x86_64
