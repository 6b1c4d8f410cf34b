// Selects calls, invokes and tail calls.
//
// A call is one instruction: its register arguments are fixed uses, its results fixed definitions, and one operand
// lists what it destroys. Arguments in memory are stored just before it, to an area at the bottom of the frame that is
// large enough for every call.
#include <algorithm>

#include "support/error.h"
#include "target/arm/call_state.h"
#include "target/arm/reach.h"
#include "target/arm/runtime.h"

namespace lathe::arm {
namespace {

using ir::Op;
using ir::Param;
using ir::Type;
using machine::OperandKind;
using machine::Reg;

Address moved(Address address, u32 distance) { return {address.base, static_cast<i32>(address.offset + distance)}; }

void store_word(Selector& s, VReg word, Address to) {
  s.emit(STRi, word, to.base, Operand::immediate(to.offset, pairable_mark));
}

// Reads a `byval` argument. It cannot call memcpy, which might need the area that is being filled.
class Original {
 public:
  Original(Selector& s, const Param& param, Value pointer)
      : s(s), pointer_(pointer), size_(param.size), is_aligned_(param.align_log2 >= 2) {}

  // Nothing beyond the end is read.
  VReg word(u32 offset) const {
    if (offset + word_size <= size_ && reads_words()) {
      const Address from = address(s, LDRi, pointer_, offset);
      return s.compute(gpr, LDRi, from.base, Operand::immediate(from.offset, is_aligned_ ? pairable_mark : 0));
    }
    VReg bytes = constant(s, 0);
    for (u32 i = 0; i < word_size && offset + i < size_; ++i) {
      const VReg byte = s.compute(gpr, LDRBi, address(s, LDRBi, pointer_, offset + i));
      bytes = i == 0 ? byte : s.compute(gpr, ORRrsi, bytes, byte, 8 * i);
    }
    return bytes;
  }

  // Copies all from `offset` on.
  void copy(u32 offset, Address to) const {
    constexpr u32 max_unrolled = 32;
    if (offset + max_unrolled < size_) {
      const u32 whole = (size_ - offset) / word_size * word_size;
      copy_in_loop(add_constant(s, s.vreg(pointer_), offset), s.compute(gpr, ADDri, to), whole);
      offset += whole;
      to = moved(to, whole);
    }
    for (u32 done = 0; offset + done < size_; done += word_size) store_word(s, word(offset + done), moved(to, done));
  }

 private:
  bool reads_words() const { return is_aligned_ || !s.has(Feature::strict_align); }

  void copy_in_loop(VReg from, VReg to, u32 size) const {
    const u32 step = reads_words() ? word_size : 1;
    const float finishes = static_cast<float>(step) / size;
    const VReg left = s.new_vreg(gpr);
    const ir::BlockId loop = s.new_block({left});
    const ir::BlockId done = s.new_block();
    const VReg all = constant(s, size);
    s.jump(loop);
    s.end_block({s.edge_to(loop, 1, {all})}, loop);

    const VReg at = s.compute(gpr, SUBSri, left, step);
    s.emit(reads_words() ? STRr : STRBr, s.compute(gpr, reads_words() ? LDRr : LDRBr, from, at, 0), to, at, 0);
    s.jump_if(Condition::ne, loop);
    s.jump(done);
    s.end_block({s.edge_to(loop, 1 - finishes, {at}), s.edge_to(done, finishes)}, done);
  }

  Selector& s;
  Value pointer_;
  u32 size_;
  bool is_aligned_;
};

const RuntimeRoutine* runtime_routine(const Selector& s, Value callee) {
  if (s.op(callee) != Op::external_address) return nullptr;
  return find_runtime_routine(s.source.tables().externals[s[callee].payload()]);
}

class CallBuilder {
 public:
  CallBuilder(Selector& s, Value call)
      : s(s),
        state_(*s.call_state),
        call_(call),
        details_(s.source.call(s[call])),
        signature_(details_.signature),
        values_(s.source.operands(call)),
        routine_(runtime_routine(s, values_.back())),
        symbol_(routine_ ? s.function.make_external(routine_->name) : direct_callee(s, values_.back())),
        convention_(s.subtarget, signature_, routine_) {
    state_.operands.clear();
    state_.call_places.clear();
    area_ = convention_.place_arguments(s.source.module().types, signature_.params, state_.call_places);
  }

  void emit_call() {
    state_.operands.push_back(callee());
    pass_arguments({Operand::physical(sp)});
    Arrival arrivals[max_results];
    const u32 count = define_results(arrivals);
    state_.operands.push_back(s.function.make_clobbers(caller_saved_registers));
    s.emit_list(is_direct() ? BL : BLX, state_.operands);
    for (u32 i = 0; i < count; ++i) arrivals[i].finish(s);

    note_call(s.function.frame, details_, area_.size);
  }

  // Whether a jump would do all that the call does.
  bool suits_tail_call() const {
    if (area_.size != 0 || (routine_ && routine_->first_result != r0) || is_weak()) return false;
    if (!gives_own_results()) return false;
    return std::ranges::none_of(signature_.params,
                                [](const Param& param) { return param.has(Param::by_value | Param::nest); });
  }

  void check_required_tail_call() const {
    if (area_.size > state_.area.size) unsupported("a musttail call with more arguments than its caller on ARM");
    for (u32 i = 0; i < signature_.params.size(); ++i) {
      if (signature_.params[i].has(Param::by_value) && !is_handed_on(i))
        unsupported("a musttail call with a new byval argument on ARM");
      if (signature_.params[i].has(Param::nest) && !is_direct())
        unsupported("an indirect musttail call with a nest argument on ARM");
    }
  }

  void emit_tail_call() {
    is_tail_ = true;
    state_.operands.push_back(callee());
    pass_arguments(area_.size ? incoming_address(s, 0) : Address());
    if (details_.tail == ir::TailCall::required && signature_.is_variadic)
      for (u32 i = area_.gprs; i < argument_gpr_count; ++i)
        if (state_.unnamed[i]) state_.operands.push_back(Operand::use(state_.unnamed[i], r0 + i));
    s.emit_list(is_direct() ? TAIL_B : TAIL_BX, state_.operands);
  }

 private:
  static constexpr u32 max_results = 20;

  // A linker turns a `bl` to an undefined weak symbol into nothing, but may do anything with a `b`.
  bool is_weak() const {
    return symbol_ && symbol_->kind == OperandKind::global &&
           s.source.module()[ir::GlobalId(symbol_->value)].linkage == ir::Linkage::extern_weak;
  }

  bool gives_own_results() const {
    if (convention_.uses_vfp() == state_.convention.uses_vfp()) return true;
    return std::ranges::none_of(s.source.signature.results, [&](const Param& result) {
      return convention_.vfp_width(result) || state_.convention.vfp_width(result);
    });
  }

  bool is_handed_on(u32 index) const {
    return s.op(values_[index]) == Op::argument && s[values_[index]].payload() == index;
  }

  bool is_direct() const { return symbol_ && !s.has(Feature::long_calls); }

  Operand callee() const {
    if (!symbol_) return s.use(values_.back());
    return is_direct() ? *symbol_ : Operand::use(symbol_register(s, *symbol_));
  }

  void pass_arguments(Address area) {
    for (u32 i = 0; i < signature_.params.size(); ++i) {
      const Param& param = signature_.params[i];
      const ArgumentPlace place = state_.call_places[i];
      if (s.op(values_[i]) == Op::undef) continue;
      if (param.has(Param::by_value)) {
        pass_copy(Original(s, param, values_[i]), place, moved(area, place.offset));
      } else {
        pass_value(param, values_[i], place, moved(area, place.offset));
      }
    }
  }

  void pass_value(const Param& param, Value value, const ArgumentPlace& place, Address to) {
    if (s.op(value) == Op::constant && param.type.is_float() && place.reg <= r3) {
      for (u32 i = 0; i < place.register_words; ++i)
        state_.operands.push_back(Operand::use(constant(s, s[value].bits() >> 32 * i), place.reg + i));
      return;
    }
    const VReg passed = passed_register(s, param, value);
    if (place.register_words == 0)
      return s.class_of(param.type) == gpr ? store_word(s, passed, to) : emit_store(s, param.type, passed, to);
    const Span<const VReg> rest = pass_in_registers(s, param.type, passed, place.reg, place.register_words);
    for (u32 i = 0; i < rest.size(); ++i) store_word(s, rest[i], moved(to, i * word_size));
  }

  // A tail call finds the rest in its place already.
  void pass_copy(const Original& original, const ArgumentPlace& place, Address to) {
    if (place.is_in_memory && !is_tail_) original.copy(place.register_words * word_size, to);
    for (u32 i = 0; i < place.register_words; ++i)
      state_.operands.push_back(Operand::use(original.word(i * word_size), place.reg + i));
  }

  u32 define_results(Span<Arrival> arrivals) {
    ResultPlacer placer(convention_);
    u32 count = 0;
    for (u32 i = 0; i < signature_.results.size(); ++i) {
      const Param& result = signature_.results[i];
      const Value value = result_of(s, call_, i);
      const Reg reg = placer.place(result) + (routine_ ? routine_->first_result : 0);
      if (s.is_demanded(value)) arrivals[count++] = Arrival(s, result, s.vreg(value), reg, words_in(result.type));
    }
    return count;
  }

  Selector& s;
  CallState& state_;
  Value call_;
  const ir::Call& details_;
  const ir::Signature& signature_;
  Span<const Value> values_;
  const RuntimeRoutine* routine_;
  std::optional<Operand> symbol_;
  Convention convention_;
  ArgumentArea area_;
  bool is_tail_ = false;
};

}  // namespace

VReg passed_register(Selector& s, const Param& param, Value value) {
  if (param.has(Param::sign_extend) && param.type.is_integer()) return sign_extended(s, value);
  // libgcc takes a half as an `unsigned short`.
  const bool wants_zeros = param.has(Param::zero_extend) || param.original == ir::types::f16;
  return wants_zeros && param.type.is_integer() ? zero_extended(s, value) : s.vreg(value);
}

Span<const VReg> pass_in_registers(Selector& s, Type type, VReg value, Reg reg, u32 count) {
  Vec<Operand>& uses = s.call_state->operands;
  const bool is_core = s.class_of(type) == gpr;
  if (is_core || float_registers.has(reg)) {
    uses.push_back(Operand::use(is_core && float_registers.has(reg) ? s.compute(spr, VMOVSR, value) : value, reg));
    return {};
  }
  const Span<VReg> words(s.function.arena().allocate<VReg>(words_in(type)), words_in(type));
  move_to_core(s, value, words);
  for (u32 i = 0; i < count; ++i) uses.push_back(Operand::use(words[i], reg + i));
  return words.subspan(count);
}

Arrival::Arrival(Selector& s, const Param& param, VReg result, Reg reg, u32 count)
    : type_(param.type), result_(result), is_in_vfp_(float_registers.has(reg)), is_bare_bit_(is_bare_bit(param)) {
  Vec<Operand>& definitions = s.call_state->operands;
  if (is_in_vfp_ == (s.class_of(type_) != gpr) && !is_bare_bit_) {
    definitions.push_back(Operand::define(result, reg));
    return;
  }
  for (u32 i = 0; i < count; ++i)
    definitions.push_back(Operand::define(words_[i] = s.new_vreg(is_in_vfp_ ? spr : gpr), reg + i));
}

void Arrival::finish(Selector& s, u32 offset_of_rest) {
  if (!words_[0]) return;
  if (is_bare_bit_) return s.emit(ANDri, Operand::define(result_), words_[0], 1);
  if (is_in_vfp_) return s.emit(VMOVRS, Operand::define(result_), words_[0]);
  for (u32 i = 0; i < words_in(type_); ++i) {
    if (words_[i]) continue;
    words_[i] = s.compute(gpr, LDRi, incoming_address(s, offset_of_rest));
    offset_of_rest += word_size;
  }
  move_from_core(s, result_, {words_, words_in(type_)});
}

void lower_call(Selector& s, Value call) { CallBuilder(s, call).emit_call(); }

bool try_tail_call(Selector& s, Value ret) {
  const Value call = s.is_optimizing() || s.call_state->overwrites_arguments ? call_before(s, ret) : Value();
  if (!call) return false;
  const bool is_required = s.source.call(s[call]).tail == ir::TailCall::required;
  if (!is_required && !(s.is_optimizing() && is_in_tail_position(s, call, ret))) return false;
  CallBuilder builder(s, call);
  if (is_required) builder.check_required_tail_call();
  if (!is_required && !builder.suits_tail_call()) return false;
  s.claim(call);
  s.location = s.source.locations[call];
  builder.emit_tail_call();
  return true;
}

VReg call_helper(Selector& s, std::string_view name, VReg argument, machine::RegSet clobbers) {
  const Operand routine = s.function.make_external(name);
  return argument ? call_with_words(s, BL, routine, r0, clobbers, {argument})
                  : call_with_words(s, BL, routine, r0, clobbers, {});
}

}  // namespace lathe::arm
