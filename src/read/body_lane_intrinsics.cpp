// The intrinsics that LLVM's vectorisers use to number, find and move lanes. With a fixed number of lanes, each is a
// few ordinary operations.

#include "read/body_builder.h"

namespace lathe::read {
namespace {

using ir::Predicate;

// 0, 1, 2 ...
Value lane_numbers(ir::Builder& build, Type type) {
  Vec<Value> lanes(build.function().arena());
  for (u32 lane = 0; lane < type.lanes(); ++lane) lanes.push_back(build.constant(type.element(), lane));
  return build.build_vector(type, lanes);
}

template <typename SourceOfLane>
Value pick_lanes(ir::Builder& build, Value a, Value b, u32 count, SourceOfLane source) {
  Vec<i32> mask(build.function().arena());
  for (u32 lane = 0; lane < count; ++lane) mask.push_back(static_cast<i32>(source(lane)));
  return build.shuffle(a, b, mask);
}

// How many lanes are false before the first true one, counting from either end.
Value count_false_lanes(ir::Builder& build, Value mask, bool from_last, Type result) {
  const bool first_is_lowest = !build.function().module().types.layout.is_big_endian();
  const Value bits = build.cast(Op::bitcast, Type::integer(build.type(mask).lanes()), mask);
  return build.resize(Op::zext, result, build.unary(first_is_lowest != from_last ? Op::cttz : Op::ctlz, bits));
}

Value last_active_lane(ir::Builder& build, Value vector, Value mask, Value otherwise) {
  const Value last = build.constant(types::i32, build.type(vector).lanes() - 1);
  const Value skipped = count_false_lanes(build, mask, true, types::i32);
  const Value lane = build.binary(Op::usub_sat, last, skipped);
  const Value element = build.add({Op::extract_lane, build.type(otherwise), vector, lane});
  return build.select(build.compare(Predicate::ule, skipped, last), element, otherwise);
}

}  // namespace

Value BodyBuilder::lane_intrinsic() {
  const Values args = site_.arguments;
  const Type result = site_.type->result;
  switch (static_cast<LaneIntrinsic>(site_.intrinsic.payload)) {
    case LaneIntrinsic::step:
      if (!has_integers(result)) fail("a step vector must hold integers");
      return lane_numbers(build, result);
    case LaneIntrinsic::active_mask: {
      if (result.element() != types::i1) fail("a mask must be a vector of i1");
      expect_type(args[1], type(args[0]));
      const Type counters = vector_type(type(args[0]), result.lanes());
      const Value base = splat(args[0], counters);
      const Value positions = build.binary(Op::uadd_sat, base, lane_numbers(build, counters));
      return build.compare(Predicate::ult, positions, splat(args[1], counters));
    }
    case LaneIntrinsic::first_active: {
      if (!type(args[0]).is_vector()) fail_type(args[0], "a vector");
      const bool is_mask = type(args[0]).element() == types::i1;
      const Value mask = is_mask ? args[0] : build.compare(Predicate::ne, args[0], build.zero(type(args[0])));
      return count_false_lanes(build, mask, false, result);
    }
    case LaneIntrinsic::last_active: return last_active_lane(build, args[0], args[1], args[2]);
    case LaneIntrinsic::reverse:
      return pick_lanes(build, args[0], build.undef(result), result.lanes(),
                        [&](u32 lane) { return result.lanes() - 1 - lane; });
    case LaneIntrinsic::extract: {
      const u32 first = subvector_start(type(args[0]), result, args[1]);
      return pick_lanes(build, args[0], build.undef(type(args[0])), result.lanes(),
                        [&](u32 lane) { return first + lane; });
    }
    case LaneIntrinsic::insert: return insert_subvector(args[0], args[1], args[2]);
  }
  return {};
}

u32 BodyBuilder::subvector_start(Type whole, Type part, Value index) const {
  const u64 first = immediate(index);
  if (part.element() != whole.element() || first > whole.lanes() || part.lanes() > whole.lanes() - first)
    fail(whole, " has no ", part, " at lane ", first);
  return first;
}

Value BodyBuilder::insert_subvector(Value whole, Value part, Value index) {
  const u32 first = subvector_start(type(whole), type(part), index);
  const u32 lanes = type(whole).lanes();
  const u32 count = type(part).lanes();
  const Value widened =
      pick_lanes(build, part, build.undef(type(part)), lanes, [&](u32 lane) { return lane < count ? lane : ~0U; });
  return pick_lanes(build, whole, widened, lanes,
                    [&](u32 lane) { return lane - first < count ? lanes + lane - first : lane; });
}

}  // namespace lathe::read
