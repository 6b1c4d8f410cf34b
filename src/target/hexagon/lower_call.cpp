// Selects calls, the function's entry and its returns. A call is one instruction, whose register arguments are fixed
// uses and whose results are fixed definitions.

#include <algorithm>

#include "target/hexagon/selector.h"

namespace lathe::hexagon {
namespace {

using ir::Op;
using ir::Param;

// The routines that the legaliser names as libgcc does. runtime/hexagon defines them.
constexpr std::string_view helpers[] = {"__hexagon_divsi3",  "__hexagon_udivsi3", "__hexagon_modsi3",
                                        "__hexagon_umodsi3", "__hexagon_divdi3",  "__hexagon_udivdi3",
                                        "__hexagon_moddi3",  "__hexagon_umoddi3", "__hexagon_adddf3",
                                        "__hexagon_subdf3",  "__hexagon_muldf3",  "__hexagon_divdf3"};

Operand as_callee(Selector& s, Operand symbol) {
  if (symbol.kind == machine::OperandKind::external) {
    const std::string_view name = s.source.tables().externals[symbol.value];
    for (const std::string_view helper : helpers)
      if (name.starts_with("__") && name.substr(2) == helper.substr(std::size("__hexagon")))
        symbol = s.function.make_external(helper);
  }
  symbol.detail = s.has(Feature::long_calls) ? is_far : 0;
  return symbol;
}

machine::RegClass class_of(const Piece& piece) { return piece.words == 2 ? pair : gpr; }

// Sending. Whoever passes a narrow value extends it.

VReg packed_word(Selector& s, Span<const Value> lanes, u32 lane_bits) {
  const auto bits_of = [&](Value lane) {
    return s.type(lane) == ir::types::i1 ? zero_extended(s, lane) : s.vreg(lane);
  };
  VReg word = bits_of(lanes[0]);
  for (u32 i = 1; i < lanes.size(); ++i)
    word = s.compute(gpr, INSERT, word, bits_of(lanes[i]), lane_bits, i * lane_bits);
  return word;
}

VReg sent(Selector& s, const Piece& piece, Span<const Param> params, Span<const Value> values) {
  const Value value = values[piece.first];
  if (piece.lane_bits == 0) {
    if (params[piece.first].has(Param::sign_extend)) return sign_extended(s, value);
    const bool is_bit = s.type(value) == ir::types::i1;
    return is_bit || params[piece.first].has(Param::zero_extend) ? zero_extended(s, value) : s.vreg(value);
  }
  const Span<const Value> lanes = values.subspan(piece.first, piece.count);
  if (piece.words == 1) return packed_word(s, lanes, piece.lane_bits);
  const u32 half = 32 / piece.lane_bits;
  const VReg lower = packed_word(s, lanes.first(half), piece.lane_bits);
  return s.compute(pair, COMBINE, packed_word(s, lanes.subspan(half), piece.lane_bits), lower);
}

bool is_undefined(const Selector& s, const Piece& piece, Span<const Value> values) {
  return piece.count == 1 && s.op(values[piece.first]) == Op::undef;
}

// memcpy has no stack arguments, so it leaves alone those that have been stored already.
void copy_argument(Selector& s, const Param& param, Value pointer, Location to) {
  constexpr u32 most_moves = 8;
  u32 step = std::min<u64>(u64{1} << param.align_log2, pair_size);
  if (param.size > u64{most_moves} * step) {
    call_routine(s, CALL, s.function.make_external("memcpy"),
                 {s.compute(gpr, ADDI, to), s.vreg(pointer), constant(s, param.size)});
    return;
  }
  const Location from = location_of(s, pointer);
  for (u32 done = 0; done < param.size; done += step) {
    step = std::min<u32>(step, std::bit_floor(param.size - done));
    const VReg bits =
        s.compute(step == pair_size ? pair : gpr, load_for(step), from.base, static_cast<i32>(from.offset + done));
    s.emit(store_for(step), bits, to.base, to.offset + done);
  }
}

// Stores the stack arguments, and lists the callee and the register arguments. Returns whether the call is direct.
bool prepare_call(Selector& s, Value call, Operand area) {
  const Span<const Param> params = s.source.call(s[call]).signature.params;
  const Span<const Value> values = s.source.operands(call);
  const std::optional<Operand> symbol = machine::direct_callee(s, values.back());
  s.operands.assign(1, symbol ? as_callee(s, *symbol) : s.use(values.back()));
  for (const Piece& piece : s.arguments.pieces) {
    const Location on_stack{area, static_cast<i32>(piece.offset)};
    if (is_undefined(s, piece, values)) continue;
    if (params[piece.first].has(Param::by_value)) {
      copy_argument(s, params[piece.first], values[piece.first], on_stack);
    } else if (piece.reg != machine::no_reg) {
      s.operands.push_back(Operand::use(sent(s, piece, params, values), piece.reg));
    } else {
      s.emit(store_for(piece.words * word_size), sent(s, piece, params, values), on_stack);
    }
  }
  return symbol.has_value();
}

bool try_tail_call(Selector& s, Value ret) {
  const Value call = s.is_optimizing() || s.must_tail_call ? machine::call_before(s, ret) : Value();
  if (!call) return false;
  const ir::Call& details = s.source.call(s[call]);
  const ir::Signature& signature = details.signature;
  s.arguments.place(signature.params, signature.convention);
  if (details.tail != ir::TailCall::required) {
    // Equal lanes need not be equally packed.
    const auto is_lane = [](const Param& result) { return result.original.is_vector(); };
    if (!s.is_optimizing() || s.arguments.stack_size || !machine::is_in_tail_position(s, call, ret) ||
        std::ranges::any_of(signature.results, is_lane) || std::ranges::any_of(s.source.signature.results, is_lane))
      return false;
  } else if (std::ranges::any_of(signature.params, [](const Param& param) { return param.has(Param::by_value); }) ||
             signature.is_variadic || s.arguments.stack_size > s.parameters.stack_size) {
    unsupported("a musttail call with '...', a byval argument, or more arguments than its caller, on Hexagon");
  }
  s.claim(call);
  s.location = s.source.locations[call];
  const bool is_direct = prepare_call(s, call, s.arguments.stack_size ? incoming_location(s, 0).base : Operand());
  s.emit_list(is_direct ? TAIL_JUMP : TAIL_JUMPR, s.operands);
  return true;
}

// Receiving. An i1 or a lane arrives in a register that is not its own, and is taken out once all have arrived.
template <typename ValueAt>
class Receiver {
 public:
  Receiver(Selector& s, ValueAt value_at) : s(s), value_at_(value_at) {}

  // None if nothing in the piece is needed.
  VReg arrival(const Piece& piece) {
    bool is_needed = false;
    for (u32 i = 0; i < piece.count; ++i) is_needed |= is_wanted(value_at_(piece.first + i));
    if (!is_needed) return {};
    const Value first = value_at_(piece.first);
    if (piece.lane_bits == 0 && s.type(first) != ir::types::i1) return s.vreg(first);
    packed_.push_back({piece, s.new_vreg(class_of(piece))});
    return packed_.back().second;
  }

  void unpack() {
    for (const auto& [piece, whole] : packed_) {
      if (piece.lane_bits == 0) define_bit(s, s.vreg(value_at_(piece.first)), whole);
      for (u32 i = 0; piece.lane_bits && i < piece.count; ++i) {
        const Value lane = value_at_(piece.first + i);
        const u32 bit = i * piece.lane_bits;
        const Operand word = bit < 32 ? low(whole) : high(whole);
        if (!is_wanted(lane)) continue;
        if (s.type(lane) == ir::types::i1) {
          s.emit(TSTBITI, s.define(lane), word, bit % 32);
        } else {
          bit % 32 ? s.emit(LSRI, s.define(lane), word, bit % 32) : s.emit(MOVE, s.define(lane), word);
        }
      }
    }
  }

 private:
  bool is_wanted(Value value) const { return value && s.is_demanded(value); }

  Selector& s;
  ValueAt value_at_;
  Vec<std::pair<Piece, VReg>> packed_{s.function.arena()};
};

}  // namespace

Location incoming_location(Selector& s, u32 offset) { return {incoming_slot(s, offset)}; }

VReg call_routine(Selector& s, Opcode opcode, Operand callee, std::initializer_list<VReg> arguments) {
  return call_with_words(s, opcode, as_callee(s, callee), r0, caller_saved_registers, arguments);
}

void lower_call(Selector& s, Value call) {
  const ir::Call& details = s.source.call(s[call]);
  s.arguments.place(details.signature.params, details.signature.convention);
  s.results.place(details.signature.results, details.signature.convention);
  const bool is_direct = prepare_call(s, call, Operand::physical(sp));
  Receiver receiver(s, [&](u32 index) { return machine::result_of(s, call, index); });
  for (const Piece& piece : s.results.pieces)
    if (const VReg result = receiver.arrival(piece)) s.operands.push_back(Operand::define(result, piece.reg));
  s.operands.push_back(s.function.make_clobbers(caller_saved_registers));
  s.emit_list(is_direct ? CALL : CALLR, s.operands);
  receiver.unpack();

  note_call(s.function.frame, details, s.arguments.stack_size);
  s.data.outgoing_alignment = std::max(s.data.outgoing_alignment, s.arguments.stack_alignment);
}

void lower_return(Selector& s, Value ret) {
  if (try_tail_call(s, ret)) return;
  const ir::Signature& signature = s.source.signature;
  const Span<const Value> values = s.source.operands(ret);
  s.results.place(signature.results.first(values.size()), signature.convention);
  s.operands.clear();
  for (const Piece& piece : s.results.pieces)
    if (!is_undefined(s, piece, values))
      s.operands.push_back(Operand::use(sent(s, piece, signature.results, values), piece.reg));
  s.emit_list(RET, s.operands);
}

void begin_function(Selector& s) { s.parameters.place(s.source.signature.params, s.source.signature.convention); }

void lower_entry(Selector& s) {
  const Span<const Param> params = s.source.signature.params;
  Vec<Operand>& homes = s.function.parameters;  // For a debugger.
  homes.resize(params.size());
  Receiver receiver(s, [&](u32 index) { return s.argument(index); });
  s.operands.clear();
  for (const Piece& piece : s.parameters.pieces) {
    const VReg parameter = piece.reg == machine::no_reg ? VReg() : receiver.arrival(piece);
    if (!parameter) continue;
    s.operands.push_back(Operand::define(parameter, piece.reg));
    if (params[piece.first].type.is_pointer() && !piece.lane_bits) homes[piece.first] = Operand::use(parameter);
  }
  const u32 named = s.operands.size();
  for (u32 index = s.parameters.registers; s.unnamed_registers && index < argument_registers; ++index)
    s.operands.push_back(Operand::define(s.new_vreg(gpr), r0 + index));
  s.emit_list(machine::generic::entry, s.operands);
  for (const Operand& unnamed : Span(s.operands).subspan(named))
    s.emit(STW_O, unnamed.vreg(), Operand::slot(s.unnamed_registers), unnamed.reg * word_size);

  // A parameter on the stack stays there, unless a tail call may overwrite it.
  for (const Piece& piece : s.parameters.pieces) {
    const VReg parameter = piece.reg == machine::no_reg ? receiver.arrival(piece) : VReg();
    if (!parameter) continue;
    const Location home = incoming_location(s, piece.offset);
    const Param& param = params[piece.first];
    s.emit(param.has(Param::by_value) ? Opcode{ADDI} : load_for(piece.words * word_size), Operand::define(parameter),
           home);
    if (!s.must_tail_call) s.make_last_a_recipe();
    if (param.type.is_pointer() && !piece.lane_bits) homes[piece.first] = home.base;
  }
  receiver.unpack();
}

void finish_function(Selector& s) {
  if (s.has(Feature::reserved_r19)) s.function.frame.reserved.add(r19);
  reserve_frame_registers(s.function, s.data);
}

}  // namespace lathe::hexagon
