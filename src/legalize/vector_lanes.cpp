// Moves lanes between registers, and between registers and scalars.
//
// Everything comes down to `gather`, which leaves the target three kinds of shuffle: one whose operands have the
// result's type, one that takes a half of a register, and one that joins two registers. Lanes are followed back
// through earlier shuffles and insertions, so code that takes a vector apart and rebuilds it leaves no trace.

#include <algorithm>

#include "legalize/vector_builder.h"

namespace lathe::legalize {

using namespace ir;

namespace {

// How many instructions a lane is followed back through.
constexpr u32 max_trace_depth = 8;

// The distinct registers that lanes come from, in order of appearance.
class Registers {
 public:
  explicit Registers(Span<const LaneSource> sources) {
    for (const LaneSource& source : sources)
      if (source.vector && position(source.vector) == count_) values_[count_++] = source.vector;
  }

  u32 size() const { return count_; }
  const Value* begin() const { return values_; }
  const Value* end() const { return values_ + count_; }
  Value operator[](u32 index) const { return values_[index]; }
  u32 position(Value vector) const { return std::find(begin(), end(), vector) - begin(); }

 private:
  Value values_[max_register_lanes];
  u32 count_ = 0;
};

// The lane that all defined lanes come from, if there is one.
LaneSource common_source(Span<const LaneSource> sources) {
  LaneSource common;
  for (const LaneSource& source : sources) {
    if (!source.vector) continue;
    if (common.vector && (source.vector != common.vector || source.lane != common.lane)) return {};
    common = source;
  }
  return common;
}

bool stay_in_place(Span<const LaneSource> sources) {
  for (u32 lane = 0; lane < sources.size(); ++lane)
    if (sources[lane].vector && sources[lane].lane != lane) return false;
  return true;
}

bool is_broadcast(const Function& function, Value vector) {
  if (function.op(vector) != Op::shuffle) return false;
  const Span<const i32> mask = function.mask(function[vector]);
  return std::ranges::all_of(mask, [&](i32 index) { return index == mask[0]; });
}

// A target may have vectors of double words, but move only words in and out of them.
bool moves_as_words(const Legality& legality, Type vector) {
  return vector.element() == types::i64 && !legality.has_scalar(types::i64);
}

Value word_of(Builder& build, Value double_word, u32 rank) {
  if (build[double_word].op() == Op::undef) return build.undef(types::i32);
  if (build[double_word].op() == Op::constant)
    return build.constant(types::i32, build[double_word].bits() >> rank * 32);
  return build.cast(Op::trunc, types::i32, rank ? build.binary(Op::lshr, double_word, 32) : double_word);
}

}  // namespace

std::optional<u64> splat_constant(const Function& function, Value vector) {
  if (function.op(vector) != Op::vector_constant) return std::nullopt;
  std::optional<u64> bits;
  for (const Value lane : function.operands(vector)) {
    if (function.op(lane) == Op::undef) continue;
    if (function.op(lane) != Op::constant || (bits && *bits != function[lane].bits())) return std::nullopt;
    bits = function[lane].bits();
  }
  return bits;
}

Value without_bitcasts(const Function& function, Value vector) {
  while (function.op(vector) == Op::bitcast && function.type(function[vector][0]).is_vector())
    vector = function[vector][0];
  return vector;
}

Value VectorBuilder::view(Type to, Value vector) {
  if (type(vector) == to) return vector;
  vector = without_bitcasts(function_, vector);
  if (function_.op(vector) == Op::undef) return build_.undef(to);
  if (function_.op(vector) == Op::vector_constant) return reshape_constant(to, vector);
  return build_.cast(Op::bitcast, to, vector);
}

Value VectorBuilder::reshape_constant(Type to, Value constant) {
  const Span<const Value> old_lanes = function_.operands(constant);
  const u32 old_size = type(constant).element_bits() / 8;
  const u32 new_size = to.element_bits() / 8;
  Value lanes[max_register_lanes];
  for (u32 lane = 0; lane < to.lanes(); ++lane) {
    u64 bits = 0;
    bool is_defined = false;
    for (u32 byte = 0; byte < new_size; ++byte) {
      const u32 at = lane * new_size + byte;
      const Inst& source = function_[old_lanes[at / old_size]];
      if (source.op() == Op::undef) continue;
      is_defined = true;
      bits |= (source.bits() >> by_significance(at % old_size, old_size) * 8 & 255)
              << by_significance(byte, new_size) * 8;
    }
    lanes[lane] = is_defined ? build_.constant(to.element(), bits) : build_.undef(to.element());
  }
  return build_.build_vector(to, {lanes, to.lanes()});
}

LaneSource VectorBuilder::through_shuffle(LaneSource source) const {
  if (!source.vector || function_.op(source.vector) != Op::shuffle) return source;
  const Inst& shuffle = function_[source.vector];
  const i32 index = function_.mask(shuffle)[source.lane];
  const u32 lanes = type(shuffle[0]).lanes();
  return index < 0 ? LaneSource{} : LaneSource{shuffle[index / lanes], index % lanes};
}

Value VectorBuilder::lane(Value vector, u32 index) {
  const Type element = type(vector).element();
  auto extract = [&](Value from, u32 at) {
    if (!moves_as_words(legality_, type(from))) return build_.extract_lane(from, at);
    const Value words = view(reshaped(type(from), 32), from);
    auto word = [&](u32 rank) {
      return build_.cast(Op::zext, element, lane(words, at * 2 + by_significance(rank, 2)));
    };
    const Value low = word(0);
    return build_.binary(Op::bit_or, low, build_.binary(Op::shl, word(1), 32));
  };
  LaneSource source{vector, index};
  for (u32 depth = 0; depth < max_trace_depth; ++depth) {
    if (!source.vector || function_.op(source.vector) == Op::undef) return build_.undef(element);
    const Inst inst = function_[source.vector];
    if (inst.op() == Op::build_vector || inst.op() == Op::vector_constant) return function_.operands(inst)[source.lane];
    if (inst.op() == Op::insert_lane) {
      if (function_.is_constant(inst[2], source.lane)) return inst[1];
      source.vector = inst[0];
    } else if (inst.op() == Op::shuffle) {
      source = through_shuffle(source);
    } else {
      return extract(source.vector, source.lane);
    }
  }
  return extract(vector, index);
}

Value VectorBuilder::insert(Value vector, Value element, u32 index) {
  const Type whole = type(vector);
  const Op base = function_.op(vector);
  // A vector from an earlier block may have been put there to stay out of a loop.
  const bool is_local = vector.index >= function_.blocks[build_.current_block()].first;
  if (base == Op::undef || base == Op::vector_constant || (base == Op::build_vector && is_local)) {
    Value lanes[max_register_lanes];
    for (u32 i = 0; i < whole.lanes(); ++i) lanes[i] = i == index ? element : lane(vector, i);
    return from_lanes(whole, {lanes, whole.lanes()});
  }
  if (moves_as_words(legality_, whole)) {
    Value words = view(reshaped(whole, 32), vector);
    for (const u32 rank : {0, 1})
      words = insert(words, word_of(build_, element, rank), index * 2 + by_significance(rank, 2));
    return view(whole, words);
  }
  const Inst source = function_[element];
  if (source.op() == Op::extract_lane && whole.element_bits() >= 32) {
    const LaneSource moved{source[0], static_cast<u32>(function_[source[1]].bits())};
    return generate(whole, [&](u32 i) { return i == index ? moved : LaneSource{vector, i}; });
  }
  return build_.ternary(Op::insert_lane, whole, vector, element, build_.constant(types::i32, index));
}

Value VectorBuilder::from_lanes(Type whole, Span<const Value> lanes) {
  auto is_constant = [&](Value lane) { return function_.op(lane) == Op::constant || function_.op(lane) == Op::undef; };
  if (moves_as_words(legality_, whole) && !std::ranges::all_of(lanes, is_constant)) {
    Value words[max_register_lanes];
    for (u32 i = 0; i < lanes.size() * 2; ++i) words[i] = word_of(build_, lanes[i / 2], by_significance(i % 2, 2));
    return view(whole, from_lanes(reshaped(whole, 32), {words, lanes.size() * 2}));
  }
  const bool are_extracted = std::ranges::all_of(
      lanes, [&](Value lane) { return function_.op(lane) == Op::extract_lane || function_.op(lane) == Op::undef; });
  if (!are_extracted) return build_.build_vector(whole, lanes);
  return generate(whole, [&](u32 i) {
    const Inst& source = function_[lanes[i]];
    return source.op() == Op::undef ? LaneSource{}
                                    : LaneSource{source[0], static_cast<u32>(function_[source[1]].bits())};
  });
}

Value VectorBuilder::splat(Type whole, Value element) {
  const Value first = insert(build_.undef(whole), element, 0);
  return generate(whole, [&](u32) { return LaneSource{first, 0}; });
}

Value VectorBuilder::splat_element(Value vector) {
  if (const std::optional<u64> bits = splat_constant(function_, vector))
    return build_.constant(type(vector).element(), *bits);
  if (function_.op(vector) != Op::shuffle) return {};
  const u32 count = type(vector).lanes();
  LaneSource sources[max_register_lanes];
  for (u32 i = 0; i < count; ++i) sources[i] = through_shuffle({vector, i});
  const LaneSource common = common_source({sources, count});
  return common.vector ? lane(common.vector, common.lane) : Value();
}

Value VectorBuilder::half(Value vector, u32 which) {
  const Type result = halved(type(vector));
  return generate(result, [&](u32 i) { return LaneSource{vector, which * result.lanes() + i}; });
}

Value VectorBuilder::concatenate(Value low, Value high) {
  const u32 count = type(low).lanes();
  return generate(Type::vector(type(low).element(), count * 2),
                  [&](u32 i) { return LaneSource{i < count ? low : high, i % count}; });
}

Value VectorBuilder::gather(Type result, Span<LaneSource> sources) {
  for (LaneSource& source : sources) {
    // Undo a split or a join that this would reverse.
    if (source.vector && type(source.vector) != result && function_.op(source.vector) == Op::shuffle &&
        type(function_[source.vector][0]) == result)
      source = through_shuffle(source);
    if (source.vector && function_.op(source.vector) == Op::undef) source = {};
  }
  const Registers registers(sources);
  if (registers.size() == 0) return build_.undef(result);
  if (registers.size() == 1 && type(registers[0]) == result &&
      (stay_in_place(sources) || is_broadcast(function_, registers[0])))
    return registers[0];
  if (std::ranges::all_of(registers, [&](Value vector) { return function_.op(vector) == Op::vector_constant; }))
    return gather_constants(result, sources);
  if (std::ranges::any_of(registers, [&](Value vector) { return type(vector).lanes() < result.lanes(); }))
    return gather_from_narrower(result, sources);
  narrow_sources(result, sources);
  merge_shuffles(result, sources);
  return gather_alike(result, sources);
}

Value VectorBuilder::gather_constants(Type result, Span<const LaneSource> sources) {
  Value lanes[max_register_lanes];
  for (u32 i = 0; i < sources.size(); ++i)
    lanes[i] = sources[i].vector ? lane(sources[i].vector, sources[i].lane) : build_.undef(result.element());
  return build_.build_vector(result, {lanes, sources.size()});
}

Value VectorBuilder::gather_from_narrower(Type result, Span<LaneSource> sources) {
  const Type narrow = halved(result);
  if (const LaneSource common = common_source(sources); common.vector && type(common.vector) == narrow) {
    const Value widened = run_of_lanes(common.vector, build_.undef(narrow), 0, result.lanes());
    std::ranges::fill(sources, LaneSource{widened, common.lane});
    return gather_alike(result, sources);
  }
  const Value low = gather(narrow, sources.first(narrow.lanes()));
  const Value high = gather(narrow, sources.last(narrow.lanes()));
  return run_of_lanes(low, high, 0, result.lanes());
}

// Replaces each register that is wider than the result with the pieces of it that are needed.
void VectorBuilder::narrow_sources(Type result, Span<LaneSource> sources) {
  const u32 count = result.lanes();
  for (const LaneSource wide : sources) {
    if (!wide.vector || type(wide.vector) == result) continue;
    const u32 first = wide.lane - wide.lane % count;
    Value piece;
    if (function_.op(wide.vector) == Op::vector_constant || function_.op(wide.vector) == Op::build_vector) {
      piece = build_.build_vector(result, function_.operands(wide.vector).subspan(first, count));
    } else {
      piece = run_of_lanes(wide.vector, build_.undef(type(wide.vector)), first, count);
    }
    for (LaneSource& source : sources)
      if (source.vector == wide.vector && source.lane - first < count) source = {piece, source.lane - first};
  }
}

// Takes lanes from where earlier shuffles found them, if the one shuffle that results is sure to be cheap. Few
// targets can permute many narrow lanes at will, so there two simple shuffles may well beat one.
void VectorBuilder::merge_shuffles(Type result, Span<LaneSource> sources) const {
  LaneSource buffer[max_register_lanes];
  const Span<LaneSource> merged(buffer, sources.size());
  for (u32 i = 0; i < sources.size(); ++i) {
    merged[i] = through_shuffle(sources[i]);
    if (merged[i].vector && type(merged[i].vector) != result) merged[i] = sources[i];
  }
  const u32 count = Registers(merged).size();
  const bool is_trivial = count <= 1 && (stay_in_place(merged) || common_source(merged).vector);
  if (is_trivial || (result.lanes() <= 4 && count <= std::min(2U, Registers(sources).size())))
    std::ranges::copy(merged, sources.begin());
}

// All the sources have the result's type. More than two are split into two groups, which are then blended.
Value VectorBuilder::gather_alike(Type result, Span<const LaneSource> sources) {
  const Registers registers(sources);
  const u32 count = result.lanes();
  if (registers.size() == 0) return build_.undef(result);
  if (registers.size() == 1 && stay_in_place(sources)) return registers[0];
  i32 mask[max_register_lanes];
  if (registers.size() <= 2) {
    for (u32 i = 0; i < count; ++i)
      mask[i] =
          sources[i].vector ? static_cast<i32>(registers.position(sources[i].vector) * count + sources[i].lane) : -1;
    return build_.shuffle(registers[0], registers.size() == 2 ? registers[1] : build_.undef(result), {mask, count});
  }
  LaneSource groups[2][max_register_lanes];
  for (u32 i = 0; i < count; ++i) {
    const u32 group = registers.position(sources[i].vector) * 2 >= registers.size();
    groups[group][i] = sources[i];
    mask[i] = sources[i].vector ? static_cast<i32>(group * count + i) : -1;
  }
  const Value first = gather_alike(result, {groups[0], count});
  const Value second = gather_alike(result, {groups[1], count});
  return build_.shuffle(first, second, {mask, count});
}

Value VectorBuilder::run_of_lanes(Value a, Value b, u32 first, u32 count) {
  i32 mask[max_register_lanes];
  for (u32 i = 0; i < count; ++i) mask[i] = static_cast<i32>(first + i);
  return build_.shuffle(a, b, {mask, count});
}

}  // namespace lathe::legalize
