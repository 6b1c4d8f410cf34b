// Selects calls, invokes and tail calls.
//
// A call is one instruction: its register arguments are fixed uses, its results fixed definitions, and one operand
// lists what it destroys. Arguments in memory are stored just before it, to a parameter save area at the bottom of the
// frame that is large enough for every call.
//
// A call can become a jump only if the callee shares the TOC, since nothing would restore r2 after it.
#include <algorithm>

#include "support/error.h"
#include "target/ppc64/call_state.h"
#include "target/ppc64/modifier.h"
#include "target/ppc64/symbols.h"

namespace lathe::ppc64 {
namespace {

using ir::Op;
using ir::Param;
using ir::Type;
using machine::no_reg;
using machine::Reg;

bool callee_shares_toc(const Selector& s, std::optional<Operand> symbol) {
  return symbol && symbol->kind == machine::OperandKind::global &&
         shares_toc(s.source.module()[ir::GlobalId(symbol->value)]);
}

VReg load_bytes(Selector& s, const Address& from, u32 size) {
  const VReg loaded = s.new_vreg(gpr);
  emit_load(s, Type::integer(size * 8), loaded, from);
  return loaded;
}

// Up to eight bytes as one integer. Nothing beyond them is read.
VReg load_integer(Selector& s, const Address& from, u32 size) {
  const u32 first_size = std::bit_floor(size);
  const VReg first = load_bytes(s, from, first_size);
  if (size == first_size) return first;
  const VReg rest = load_integer(s, moved(s, from, first_size), size - first_size);
  if (s.is_big_endian()) return s.compute(gpr, RLDIMI, rest, first, (size - first_size) * 8, 0);
  return s.compute(gpr, RLDIMI, first, rest, first_size * 8, 0);
}

// It cannot call memcpy, which might need the area that is being filled.
void copy_bytes(Selector& s, Address to, Address from, u32 size) {
  constexpr u32 max_unrolled = 64;
  if (size > max_unrolled) {
    const u32 whole = size - size % doubleword;
    const VReg destination = s.compute(gpr, ADDI, to);
    s.compute(gpr, COPY_DOUBLEWORDS, destination, s.compute(gpr, ADDI, from), whole);
    if (whole == size) return;
    to = moved(s, to, whole);
    from = moved(s, from, whole);
    size -= whole;
  }
  for (u32 done = 0, step; done < size; done += step) {
    step = std::min(doubleword, std::bit_floor(size - done));
    const VReg bytes = load_bytes(s, moved(s, from, done), step);
    emit_store(s, Type::integer(step * 8), bytes, moved(s, to, done));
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
        placer_(s.source.module().types, signature_, s.abi()),
        operands_(s.call_state->operands) {
    operands_.clear();
    if (s.op(values_.back()) == Op::external_address) symbol_ = library_routine(s, signature_, *symbol_);
    if (symbol_ && s.abi() == Abi::aix) symbol_ = modified(*symbol_, aix_branch);
  }

  void emit_call() {
    const bool needs_nop = !callee_shares_toc(s, symbol_);
    const bool is_pseudo = !symbol_ || gives_condition();
    operands_.push_back(symbol_.value_or(Operand()));
    if (is_pseudo) operands_.push_back(Operand::immediate(needs_nop));
    if (!symbol_) operands_.push_back(s.use(values_.back(), r12));
    pass_arguments(at(Operand::physical(r1), linkage_size(s.abi())));
    define_results();
    operands_.push_back(s.function.make_clobbers(call_clobbers));
    s.emit_list(is_pseudo ? CALL : needs_nop ? BL_NOP : BL, operands_);

    note_call(s.function.frame, details_, placer_.area_size());
  }

  void emit_tail_call(bool uses_memory) {
    operands_.push_back(*symbol_);
    pass_arguments(uses_memory ? incoming_address(s, 0) : Address());
    s.emit_list(TAIL_B, operands_);
  }

 private:
  bool gives_condition() const {
    for (u32 i = 0; i < signature_.results.size(); ++i)
      if (signature_.results[i].type == ir::types::i1 && s.is_demanded(result_of(s, call_, i))) return true;
    return false;
  }

  void pass_arguments(const Address& area) {
    for (u32 i = 0; i < signature_.params.size(); ++i) {
      const Param& param = signature_.params[i];
      const Place place = placer_.place(param);
      if (s.op(values_[i]) == Op::undef) continue;
      if (param.has(Param::by_value)) {
        pass_copy(param.size, place, at(s.vreg(values_[i])), area);
      } else {
        pass_value(param.type, place, passed_register(s, param, values_[i]), area);
      }
    }
    for (u32 i = 0; i < argument_gpr_count; ++i)
      if (gprs_[i]) operands_.push_back(Operand::use(gprs_[i], r3 + i));
  }

  void pass_value(Type type, const Place& place, VReg value, const Address& area) {
    if (place.reg != no_reg) operands_.push_back(Operand::use(value, place.reg));
    if (place.is_in_memory || (is_in_vector_register(type) && place.gpr_count))
      store_argument(s, type, value, moved(s, area, place.offset));
    if (place.gpr_count == 0) return;

    VReg* const general = gprs_ + (place.gpr - r3);
    if (is_in_vector_register(type)) {
      for (u32 i = 0; i < place.gpr_count; ++i)
        general[i] = s.compute(gpr, LD, moved(s, area, place.offset + i * doubleword));
    } else if (type == ir::types::f32) {
      // Two members of an array share a register.
      const VReg bits = float_to_bits(s, type, value);
      const bool is_high = place.is_high_word;
      if (*general) {
        *general = s.compute(gpr, RLDIMI, *general, bits, is_high ? 32 : 0, is_high ? 0 : 32);
      } else {
        *general = is_high ? s.compute(gpr, RLDICR, bits, 32, 31) : bits;
      }
    } else {
      *general = type.is_float() ? float_to_bits(s, type, value) : value;
    }
  }

  void pass_copy(u32 size, const Place& place, const Address& from, const Address& area) {
    u32 done = 0;
    for (u32 i = 0; i < place.gpr_count; ++i, done += doubleword) {
      const u32 count = std::min(doubleword, size - done);
      VReg& bytes = gprs_[place.gpr - r3 + i] = load_integer(s, moved(s, from, done), count);
      if (place.is_left_justified && count < doubleword)
        bytes = s.compute(gpr, RLDICR, bytes, 64 - count * 8, count * 8 - 1);
    }
    if (done >= size) return;
    const Address to = moved(s, area, place.offset + done);
    copy_bytes(s, to, moved(s, from, done), size - done);
  }

  void define_results() {
    ResultPlacer placer;
    for (u32 i = 0; i < signature_.results.size(); ++i) {
      const Type type = signature_.results[i].type;
      const Value value = result_of(s, call_, i);
      const Reg reg = placer.place(type);
      if (s.is_demanded(value)) operands_.push_back(s.define(value, type == ir::types::i1 ? cr5_lt + (reg - r3) : reg));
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
  VReg gprs_[argument_gpr_count];
};

}  // namespace

Address moved(Selector& s, const Address& address, i64 distance) {
  const i64 sum = address.displacement.number() + distance;
  if (fits_signed(sum, 16) || address.base.kind == machine::OperandKind::slot) return at(address.base, sum);
  const i64 low = sign_extend(sum, 16);
  return at(s.compute(gpr, ADDIS, address.base, (sum - low) >> 16), low);
}

void load_argument(Selector& s, Type type, VReg result, const Address& from) {
  if (is_in_vector_register(type))
    return s.emit(LVX, Operand::define(result), Operand::physical(r0), s.compute(gpr, ADDI, from));
  s.emit(type == ir::types::f32 ? LFS : type.is_float() ? LFD : LD, Operand::define(result), from);
}

void store_argument(Selector& s, Type type, VReg value, const Address& to) {
  if (is_in_vector_register(type)) return s.emit(STVX, value, Operand::physical(r0), s.compute(gpr, ADDI, to));
  s.emit(type == ir::types::f32 ? STFS : type.is_float() ? STFD : STD, value, to);
}

VReg passed_register(Selector& s, const Param& param, Value value) {
  if (!param.type.is_integer() || param.type.bits() == 64) return s.vreg(value);
  if (param.has(Param::sign_extend)) return sign_extended(s, value);
  return param.has(Param::zero_extend) || param.type == ir::types::i1 ? zero_extended(s, value) : s.vreg(value);
}

void lower_call(Selector& s, Value call) { CallBuilder(s, call).emit_call(); }

bool try_tail_call(Selector& s, Value ret) {
  const CallState& state = *s.call_state;
  const Value call = s.is_optimizing() || state.overwrites_arguments ? call_before(s, ret) : Value();
  if (!call) return false;
  const ir::Call& details = s.source.call(s[call]);
  const bool is_required = details.tail == ir::TailCall::required;
  if (!callee_shares_toc(s, direct_callee(s, s.source.operands(call).back()))) {
    if (is_required) unsupported("a musttail call to a function that may have another TOC");
    return false;
  }

  ArgumentPlacer placed(s.source.module().types, details.signature, s.abi());
  bool has_copies = false;
  for (const Param& param : details.signature.params) {
    placed.place(param);
    has_copies |= param.has(Param::by_value);
  }
  const bool fits = !has_copies && !details.signature.is_variadic && placed.area_size() <= state.placer.area_size();
  if (is_required && !fits) unsupported("a musttail call with byval or variadic arguments on PPC64");
  if (!is_required && !(fits && s.is_optimizing() && !placed.uses_memory() && is_in_tail_position(s, call, ret)))
    return false;

  s.claim(call);
  s.location = s.source.locations[call];
  CallBuilder(s, call).emit_tail_call(placed.uses_memory());
  return true;
}

}  // namespace lathe::ppc64
