#include "lift/exact/exact_lifter.h"

#include <algorithm>
#include <array>

namespace lathe::lift {

using ir::Access;
using ir::Op;
using ir::Predicate;
using ir::Value;
namespace types = ir::types;

ExactLifter::ExactLifter(ir::Builder& builder, const Context& context, FunctionId id)
    : FunctionLifter(builder, context.map, context.summaries.flow(id), true),
      context_(context),
      id_(id),
      pointer_type_(builder.function().pointer_type()) {
  corrects_nans = context.options.corrects_nans;
}

// ---- Calls and returns

void ExactLifter::enter(RegSet live) {
  for (u32 i = 0; i < std::size(passed_registers); ++i)
    if (live.has(passed_registers[i])) write(passed_registers[i], build.argument(i));
}

void ExactLifter::make_call(const Node& node, Value target, RegSet needed) {
  if (node.kind == Node::system_call) {
    const Value went_to = call_routine("lathe_guest_system_call", types::i32, std::array{word(node.return_address)});
    const Value r0 = load_home({arm::r0, types::i32});
    return check_return(node, went_to, r0, load_home({arm::sp, types::i32}));
  }
  const Value outcome = call_function(node, target, needed, ir::TailCall::no);
  Value parts[3];
  for (u32 i = 0; i < 3; ++i) parts[i] = build.add({Op::extract_value, types::i32, outcome, {}, i});
  check_return(node, parts[0], parts[1], parts[2]);
}

void ExactLifter::check_return(const Node& node, Value went_to, Value r0, Value sp) {
  constexpr u32 usual = 1 << 20;
  const ir::Edge astray = build.edge(block_of(flow.reentry), std::array{went_to, r0, sp}, 1);
  if (node.edges.count == 0) return build.br(astray);
  const ir::BlockId next = build.new_block();
  build.cond_br(build.compare(Predicate::eq, went_to, word(node.return_address)), build.edge(next, {}, usual), astray);
  build.start_block(next);
  write(arm::r0, r0);
  write(arm::sp, sp);
}

Value ExactLifter::reenter() {
  const Value went_to = build.phi(types::i32);
  for (const Reg reg : returned_registers) write(reg, build.phi(types::i32));
  return went_to;
}

void ExactLifter::leave(const Node& node, Value target, RegSet needed) {
  Value outcome;
  if (node.kind != Node::returns) {
    outcome = call_function(node, target, needed, ir::TailCall::required);
  } else if (node.block) {
    const std::array parts{target, read(arm::r0), read(arm::sp)};
    outcome = build.add_list(Op::build_aggregate, context_.symbols.signature.results[0].type, parts);
  } else {
    const Value unused = build.undef(types::i32);
    const std::array operands{
        target, read(arm::r0), read(arm::sp), unused, unused, unused, symbol(context_.symbols.stray)};
    outcome = build.call(Op::call, {.signature = context_.symbols.signature, .tail = ir::TailCall::required}, operands);
  }
  build.add_list(Op::ret, {}, {outcome});
}

Value ExactLifter::call_function(const Node& node, Value target, RegSet needed, ir::TailCall tail) {
  Value operands[std::size(passed_registers) + 1];
  std::ranges::transform(passed_registers, operands,
                         [&](Reg reg) { return needed.has(reg) ? read(reg) : build.undef(types::i32); });
  operands[std::size(passed_registers)] =
      node.callee ? symbol(context_.symbols.function(node.callee)) : look_up(target);
  return build.call(Op::call, {.signature = context_.symbols.signature, .tail = tail}, operands);
}

// It takes no branch, so that each jump of the guest's is one of the host's and is predicted by itself.
Value ExactLifter::look_up(Value target) {
  store_home(arm::pc, target);
  const Value twice_index = build.binary(Op::bit_and, target, 2 * jump_cache_entries - 2);
  const Value offset = build.binary(Op::shl, build.resize(Op::zext, pointer_type_.as_integer(), twice_index),
                                    floor_log2(jump_cache_entry_size) - 1);
  const Value entry = build.binary(Op::ptr_add, symbol(context_.symbols.jump_cache), offset);
  const Value is_hit = build.compare(Predicate::eq, build.load(types::i32, entry, Access::aligned(4)), target);
  const Value function = build.load(pointer_type_, build.offset_pointer(entry, 8), Access::aligned(8));
  return build.select(is_hit, function, symbol(context_.symbols.miss));
}

// ---- Memory

Value ExactLifter::load_home(Piece piece) {
  if (piece.type != types::i1) return build.load(piece.type, home(piece.reg), Access::aligned(4));
  return build.cast(Op::trunc, types::i1, build.load(types::i8, home(piece.reg), ir::Access::aligned(1)));
}

void ExactLifter::store_home(Reg reg, Value value) {
  if (build.type(value) == types::i1) value = build.cast(Op::zext, types::i8, value);
  build.store(value, home(reg), Access::aligned(4));
}

// A small offset is added to the host's pointer, where it costs nothing. If the guest's sum would have wrapped, both
// fault. Only the instruction's own offsets are moved, or a register would outlive its increments; but all of a frame
// is best reached from one pointer.
Value ExactLifter::pointer(Value address) {
  const bool is_in_frame = instruction()->read_registers() >> arm::sp & 1;
  i64 offset = 0;
  while (is_in_frame || build.function().locations[address] == build.location) {
    const ir::Inst sum = build[address];
    if ((sum.op() != Op::add && sum.op() != Op::sub) || build[sum[1]].op() != Op::constant) break;
    const i64 total = offset + (sum.op() == Op::add ? 1 : -1) * build[sum[1]].signed_bits();
    if (total <= -unmapped_margin || total >= unmapped_margin) break;
    offset = total;
    address = sum[0];
  }
  const Value base =
      build.cast(Op::bitcast, pointer_type_, build.resize(Op::zext, pointer_type_.as_integer(), address));
  return build.offset_pointer(base, offset + context_.options.memory_base);
}

Value ExactLifter::load(Type type, Value address) {
  if (build[address].op() == Op::constant)
    if (const Value constant = load_constant(type, build[address].bits())) return constant;
  return build.load(type, pointer(address), ir::Access::aligned(1));
}

// What is relocated and then protected does not count, since the program's own start-up code writes it.
Value ExactLifter::load_constant(Type type, Address address) {
  const Image& image = context_.image;
  const Segment* segment = image.segment_at(address);
  const Span<const u8> bytes = image.bytes_at(address);
  const u32 size = type.store_size();
  if (!segment || segment->is_writable || type.is_vector() || bytes.size() < size) return {};
  const auto relocation = std::ranges::partition_point(
      image.relocations, [&](const Relocation& each) { return u64{each.address} + 4 <= address; });
  const bool is_relocated = relocation != image.relocations.end() && relocation->address < address + size;
  if (is_relocated && image.kind != Image::object) return {};
  u64 bits = 0;
  for (u32 i = size; i-- > 0;) bits = bits << 8 | bytes[i];
  return build.constant(type, bits);
}

// Another process may share the memory, so the store takes place only if the value is still the one that was loaded.
Value ExactLifter::load_exclusive(Type type, Value address) {
  ir::Access access;
  access.is_volatile = true;
  const Value value = build.load(type, pointer(address), access);
  store_home(monitored_value, value);
  store_home(monitor_is_open, word(1));
  return value;
}

Value ExactLifter::store_exclusive(Value value, Value address) {
  const Type type = build.type(value);
  const Value is_open = load_home({monitor_is_open, types::i1});
  const Value expected = load_home({monitored_value, type});
  Access access = Access::aligned(type.store_size());
  access.ordering = ir::Ordering::monotonic;
  const Value old = build.add_list(
      Op::cmpxchg, type, {pointer(address), expected, build.select(is_open, value, expected)}, access.payload());
  clear_exclusive();
  return build.binary(Op::bit_and, build.compare(Predicate::eq, old, expected), is_open);
}

void ExactLifter::barrier() { build.add({Op::fence, {}, {}, {}, Access{.ordering = ir::Ordering::acq_rel}.payload()}); }

// ---- The runtime

Value ExactLifter::call_routine(std::string_view name, Type result, Values arguments, u32 attributes) {
  Arena& arena = build.function().arena();
  Vec<ir::Param> params(arena);
  Vec<Value> operands(arena);
  for (const Value argument : arguments) params.push_back({build.type(argument)});
  operands.append(arguments);
  operands.push_back(build.external_address(name));
  const ir::Signature signature{params, {arena.make(ir::Param{result}), !result.is_void()}};
  return build.call(Op::call, {.signature = signature, .attributes = attributes}, operands);
}

void ExactLifter::stop(Stop reason) {
  call_routine("lathe_guest_trap", {}, std::array{word(static_cast<u32>(reason)), word(address())},
               ir::attribute::cold);
}

Value ExactLifter::named_call(std::string_view name, Type result, Values arguments) {
  if (!context_.options.is_user_mode) return call_routine(name, result, arguments);
  constexpr std::string_view ignored[] = {"arm.wfi",   "arm.wfe",   "arm.sev",     "arm.cps",
                                          "arm.cpsie", "arm.cpsid", "arm.msr.cpsr"};
  if (!std::ranges::count(ignored, name)) stop(Stop::privileged);
  return result.is_void() ? Value() : build.zero(result);
}

}  // namespace lathe::lift
