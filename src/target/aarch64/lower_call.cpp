// Selects calls, invokes and tail calls.
//
// A call is one instruction: its register arguments are fixed uses, its results fixed definitions, and one operand
// lists what it destroys. Arguments in memory are stored just before it, to an area at the bottom of the frame that is
// large enough for every call.

#include "target/aarch64/call_state.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Param;
using ir::Type;
using machine::no_reg;

// Frame lowering deals with a slot or the stack pointer that is out of reach.
Address moved(Selector& s, Operand base, i64 offset, u32 size) {
  return !base.is_vreg() || is_offset(offset, size) ? at(base, offset) : at(add_constant(s, base, offset));
}

// It cannot call memcpy, which might need the area that is being filled.
void copy_bytes(Selector& s, Operand to, u32 offset, Operand from, u32 size) {
  constexpr u32 max_unrolled = 128;
  u32 done = 0;
  if (size > max_unrolled) {
    done = size - size % 8;
    s.emit(COPY_WORDS, s.compute(gpr, ADDXri, to, offset), from, done);
  }
  for (u32 step = 0; done < size; done += step) {
    step = std::min(8U, std::bit_floor(size - done));
    const Type type = Type::integer(step * 8);
    const VReg bytes = s.compute(gpr, load_opcode(type), moved(s, from, done, step));
    s.emit(store_opcode(type), bytes, at(to, offset + done));
  }
}

class CallBuilder {
 public:
  CallBuilder(Selector& s, Value call)
      : s(s),
        call_(call),
        details_(s.source.call(s[call])),
        signature_(details_.signature),
        values_(s.source.operands(call)),
        symbol_(direct_callee(s, values_.back())),
        placer_(signature_.params, s.source.module().types),
        operands_(s.call_state->operands) {
    check_convention(signature_.convention);
    operands_.clear();
    operands_.push_back(symbol_ ? *symbol_ : s.use(values_.back()));
  }

  void emit_call() {
    pass_arguments(Operand::physical(sp));
    const u32 first_result = operands_.size();
    define_results();
    operands_.push_back(s.function.make_clobbers(call_clobbers));
    s.emit_list(symbol_ ? BL : BLR, operands_);
    move_results(first_result);

    note_call(s.function.frame, details_, placer_.stack_size());
  }

  void emit_tail_call(bool uses_memory) {
    pass_arguments(uses_memory ? incoming_slot(s, 0) : Operand());
    if (signature_.is_variadic) operands_.append(s.call_state->forwarded);
    s.emit_list(symbol_ ? TAIL_B : TAIL_BR, operands_);
  }

 private:
  void pass_arguments(Operand area) {
    for (u32 i = 0; i < signature_.params.size(); ++i) {
      const Param& param = signature_.params[i];
      const Place place = placer_.next();
      if (s.op(values_[i]) == Op::undef) continue;
      if (param.has(Param::by_value)) {
        if (area.is_register() || !is_own_copy(values_[i], place))
          copy_bytes(s, area, place.offset, s.use(values_[i]), param.size);
      } else if (place.reg != no_reg) {
        operands_.push_back(Operand::use(passed_register(s, param, values_[i]), place.reg));
      } else {
        store_argument(param, values_[i], at(area, place.offset));
      }
    }
  }

  // A tail call can only leave a copy where it is.
  bool is_own_copy(Value pointer, Place place) const {
    const ir::Inst& inst = s[pointer];
    if (inst.op() != Op::argument || !s.source.signature.params[inst.payload()].has(Param::by_value) ||
        s.call_state->places[inst.payload()].offset != place.offset)
      unsupported("a musttail call that moves a byval argument");
    return true;
  }

  void store_argument(const Param& param, Value value, const Address& to) {
    if (s.class_of(param.type) != gpr || changes_bank(s, param)) return s.emit(store_opcode(param.type), value, to);
    const Operand stored =
        s.source.is_constant(value, 0) ? zero_register : Operand::use(passed_register(s, param, value));
    s.emit(STRX, stored, to);
  }

  void define_results() {
    ArgumentPlacer placer(signature_.results, s.source.module().types);
    for (u32 i = 0; i < signature_.results.size(); ++i) {
      const Value value = machine::result_of(s, call_, i);
      const machine::Reg reg = placer.next().reg;
      if (reg == no_reg) internal_error("a call has more results than registers");
      if (!s.is_demanded(value)) continue;
      const bool is_moved = changes_bank(s, signature_.results[i]);
      if (is_moved && s.op(call_) == Op::invoke) unsupported("an invoke that gives ", signature_.results[i].original);
      operands_.push_back(Operand::define(is_moved ? s.new_vreg(fpr) : s.vreg(value), reg));
    }
  }

  void move_results(u32 position) {
    for (u32 i = 0; i < signature_.results.size(); ++i) {
      const Value value = machine::result_of(s, call_, i);
      if (!s.is_demanded(value)) continue;
      const VReg arrived = operands_[position++].vreg();
      if (changes_bank(s, signature_.results[i])) s.emit(FMOVXD, s.define(value), arrived);
    }
  }

  Selector& s;
  Value call_;
  const ir::Call& details_;
  const ir::Signature& signature_;
  Span<const Value> values_;
  std::optional<Operand> symbol_;
  ArgumentPlacer placer_;
  Vec<Operand>& operands_;
};

}  // namespace

// Whatever its attributes, an i1 is passed as 0 or 1.
VReg passed_register(Selector& s, const Param& param, Value value) {
  if (changes_bank(s, param)) return from_general(s, ir::types::i64, s.use(value));
  if (!param.type.is_integer()) return s.vreg(value);
  if (param.has(Param::sign_extend)) return sign_extended(s, value);
  return param.has(Param::zero_extend) || param.type == ir::types::i1 ? zero_extended(s, value) : s.vreg(value);
}

void lower_call(Selector& s, Value call) { CallBuilder(s, call).emit_call(); }

bool try_tail_call(Selector& s, Value ret) {
  const Value call = s.is_optimizing() || s.call_state->overwrites_arguments ? call_before(s, ret) : Value();
  if (!call) return false;
  const ir::Call& details = s.source.call(s[call]);
  ArgumentPlacer placer(details.signature.params, s.source.module().types);
  for (u32 i = 0; i < details.signature.params.size(); ++i) placer.next();
  if (details.tail != ir::TailCall::required) {
    const bool keeps_enough = preserved_by(s.source.signature.convention) == callee_saved_registers;
    if (!s.is_optimizing() || !keeps_enough || placer.stack_size() > 0 || !s.call_state->forwarded.empty() ||
        !is_in_tail_position(s, call, ret))
      return false;
  }
  s.claim(call);
  s.location = s.source.locations[call];
  CallBuilder(s, call).emit_tail_call(placer.stack_size() > 0);
  return true;
}

void call_routine(Selector& s, std::string_view name, std::initializer_list<Operand> operands) {
  Vec<Operand>& all = s.call_state->operands;
  all.clear();
  all.push_back(s.function.make_external(name));
  all.append(operands);
  all.push_back(s.function.make_clobbers(call_clobbers));
  s.emit_list(BL, all);
  s.function.frame.has_calls = true;
}

}  // namespace lathe::aarch64
