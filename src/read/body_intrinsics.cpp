// Translates calls to intrinsics. The arguments' types are already known to match a row of intrinsics.cpp.

#include <algorithm>

#include "ir/questions.h"
#include "read/body_builder.h"

namespace lathe::read {

using ir::Predicate;

Value BodyBuilder::call_intrinsic() {
  using Form = Intrinsic::Form;
  const Intrinsic& intrinsic = site_.intrinsic;
  const Op op = intrinsic.op;
  const Values args = site_.arguments;
  const Type result = site_.type->result;
  function_.is_strict |= intrinsic.is_strict;
  switch (intrinsic.form) {
    case Form::identity: return args[0];
    case Form::constant: return build.constant(result, intrinsic.payload);
    case Form::plain: return plain_intrinsic();
    case Form::immediate:
      return build.add({op, result, args.size() > 1 ? args[0] : Value(), {}, static_cast<u32>(immediate(args.back()))});
    case Form::cast: return cast(static_cast<CastKind>(intrinsic.payload), args[0], result, site_.flags);
    case Form::target: return build.add_list(op, result, args, site_.direct.index);
    case Form::count_zeros: return build.unary(op, args[0], immediate(args[1]) ? ir::flag::zero_is_poison : 0);
    case Form::funnel_shift:
      if (args[0] == args[1]) return build.binary(op == Op::fshl ? Op::rotl : Op::rotr, args[0], args[2]);
      return build.ternary(op, result, args[0], args[1], args[2]);
    case Form::overflow: {
      const Value value = build.binary(static_cast<Op>(intrinsic.payload), args[0], args[1]);
      const Value overflowed = build.add({op, types_[result].members[1], args[0], args[1]});
      return build.add_list(Op::build_aggregate, result, {value, overflowed});
    }
    case Form::three_way: return three_way_compare();
    case Form::number_extreme: {
      // As `minimum` or `maximum`, but a NaN gives way to the other operand.
      const Value a = build.select(build.compare(Predicate::f_uno, args[0], args[0]), args[1], args[0]);
      const Value b = build.select(build.compare(Predicate::f_uno, args[1], args[1]), args[0], args[1]);
      return build.binary(op, a, b, site_.flags);
    }
    case Form::canonicalize:
      return build.binary(Op::fmul, args[0],
                          build.cast(Op::sitofp, result, build.constant(result.with_element(types::i32), 1)),
                          ir::flag::signaling);
    case Form::strict_compare: return strict_compare();
    case Form::reduce: return build.add_list(op, result, args, site_.flags | intrinsic.payload);
    case Form::lanes: return lane_intrinsic();
    case Form::block_memory: return block_memory();
    case Form::masked_memory: return masked_memory();
    case Form::prefetch: {
      const ir::Prefetch hint{static_cast<u8>(immediate(args[2]) & 3), immediate(args[1]) != 0,
                              immediate(args[3]) == 0};
      return build.add({Op::prefetch, {}, args[0], {}, std::bit_cast<u32>(hint)});
    }
    case Form::lifetime: lifetime_marker(); return {};
    case Form::sanitizer_trap: {
      const ir::Trap trap{ir::TrapKind::sanitizer, static_cast<u8>(immediate(args[0]))};
      return build.add({Op::trap, {}, {}, {}, std::bit_cast<u32>(trap)});
    }
    case Form::type_id: {
      const bool is_null = function_.is_constant(args[0], 0);
      if (!is_null && function_.op(args[0]) != Op::global_address) fail("llvm.eh.typeid.for needs a global");
      return build.add({Op::eh_type_id, result, {}, {}, (is_null ? GlobalId() : function_[args[0]].global()).index});
    }
    case Form::object_size: return ask({Op::object_size, result, args[0], {}, immediate(args[1]) != 0});
    case Form::is_constant: return ask({Op::is_constant, result, args[0]});
    case Form::expect:
      if (args.size() > 1) expect(args[0], args[1], args.back());
      return args[0];
    case Form::assume:
      if (build.is_optimizing() && function_.op(args[0]) != Op::constant) build.add({Op::assume, {}, args[0]});
      return {};
    case Form::pointer_mask: {
      if (!has_pointers(result)) fail_type(args[0], "a pointer");
      const Value mask = build.resize(Op::zext, result.as_integer(), args[1]);
      const Value address = build.cast(Op::bitcast, result.as_integer(), args[0]);
      return build.cast(Op::bitcast, result, build.binary(Op::bit_and, address, mask));
    }
    case Form::load_relative: {
      const Value entry = element_pointer(types::i8, args[0], args.subspan(1), false);
      const Value distance = build.load(types::i32, entry, ir::Access::aligned(4));
      return build.cast(Op::bitcast, result, element_pointer(types::i8, args[0], {&distance, 1}, false));
    }
    case Form::clear_cache: clear_cache(); return {};
    default: return result.is_void() ? Value() : build.undef(result);
  }
}

Value BodyBuilder::plain_intrinsic() {
  const Intrinsic& intrinsic = site_.intrinsic;
  const ir::OpInfo& info = ir::info(intrinsic.op);
  const Type result = site_.type->result;
  if (info.operands == ir::OpInfo::list)
    return build.add_list(intrinsic.op, result, site_.arguments, intrinsic.payload);
  ir::Inst inst(intrinsic.op, result, {}, {}, info.payload == ir::PayloadKind::flags ? site_.flags : intrinsic.payload);
  for (u32 i = 0; i < info.operands; ++i) inst[i] = site_.arguments[i];
  return build.add(inst);
}

Value BodyBuilder::three_way_compare() {
  const auto less = static_cast<Predicate>(site_.intrinsic.payload);
  auto outcome = [&](Predicate predicate) {
    return build.cast(Op::zext, site_.type->result, build.compare(predicate, site_.arguments[0], site_.arguments[1]));
  };
  const Value greater = outcome(ir::swapped(less));
  return build.binary(Op::sub, greater, outcome(less));
}

Value BodyBuilder::strict_compare() {
  const std::string_view name = site_.metadata.empty() ? "" : source_.metadata_string(site_.metadata[0]);
  for (u32 code = 0; code <= static_cast<u32>(Predicate::f_true); ++code)
    if (to_string(static_cast<Predicate>(code)) == name)
      return compare(code, site_.arguments[0], site_.arguments[1], site_.intrinsic.payload);
  fail("a constrained comparison has the unknown predicate \"", name, '"');
}

Value BodyBuilder::block_memory() {
  const Values args = site_.arguments;
  ir::Access access = ir::Access::aligned(site_.attributes->alignment(0));
  access.source_align_log2 = floor_log2(site_.attributes->alignment(1));
  access.is_volatile = immediate(args[3]);
  access.must_inline = site_.intrinsic.payload;
  access.may_tail_call = site_.tail != ir::TailCall::no;
  const Value size = function_.op(args[2]) == Op::constant && type(args[2]) != function_.size_type()
                         ? build.constant(function_.size_type(), immediate(args[2]))
                         : build.resize(Op::zext, function_.size_type(), args[2]);
  return build.add_list(site_.intrinsic.op, {}, {args[0], args[1], size}, access.payload());
}

Value BodyBuilder::masked_memory() {
  const Values args = site_.arguments;
  const u32 address = site_.type->result.is_void() ? 1 : 0;
  const bool has_alignment_argument = args.size() == 4;
  const u64 alignment = has_alignment_argument ? checked_alignment(std::max<u64>(immediate(args[address + 1]), 1))
                                               : site_.attributes->alignment(address);
  Value operands[3];
  for (u32 i = 0; i < 3; ++i) operands[i] = args[i + (has_alignment_argument && i > address)];
  return build.add_list(site_.intrinsic.op, site_.type->result, operands, ir::Access::aligned(alignment).payload());
}

// Unless the inliner is still to come, the optimiser has answered all but the plainest cases.
Value BodyBuilder::ask(const ir::Inst& question) {
  const Value known = ir::answer(build, question, !is_unoptimized() || type(question[0]).is_aggregate());
  return known ? known : build.add(question);
}

// The usual odds are LLVM's.
void BodyBuilder::expect(Value value, Value likely, Value probability) {
  if (!build.is_optimizing() || !type(value).is_integer() || type(likely) != type(value)) return;
  if (function_.op(likely) != Op::constant || function_.op(value) == Op::constant) return;
  expected_ = {value, build.current_block(), immediate(likely), 2000, 1};
  if (type(probability) != types::f64 || function_.op(probability) != Op::constant) return;
  constexpr u32 certain = 1 << 20;
  const double chance = std::bit_cast<double>(immediate(probability));
  expected_.weight = 1 + (chance >= 0 && chance <= 1 ? static_cast<u32>(chance * certain) : 0);
  expected_.other_weight = certain + 2 - expected_.weight;
}

void BodyBuilder::lifetime_marker() {
  const ir::Inst object = function_[site_.arguments.back()];
  if (object.op() == Op::stack_slot) {
    build.add({site_.intrinsic.op, {}, {}, {}, object.payload()});
  } else if (object.op() != Op::undef && object.op() != Op::dynamic_alloca) {
    has_lost_lifetime_ = true;
  }
}

// Before LLVM 22 a marker could reach its slot through a phi or an offset. Without that one the others mislead.
void BodyBuilder::drop_lifetime_markers() {
  for (ir::Inst& inst : function_.insts)
    if (inst.op() == Op::lifetime_start || inst.op() == Op::lifetime_end) inst = {Op::undef, types::i8};
}

// libgcc's routine does whatever the processor needs, which may be nothing.
void BodyBuilder::clear_cache() {
  site_.callee = build.external_address("__clear_cache");
  add_call(Op::call);
}

}  // namespace lathe::read
