// Traces lanes at constant places through insertions, shuffles and built vectors, before legalisation.
//
// A vector is described by where each of its lanes comes from, and is then made again in the plainest way: as one of
// its sources, as one shuffle of two, or from scalars. Lanes that nothing reads are not worked out.

#include <algorithm>

#include "opt/combine/rewriting.h"

namespace lathe::opt::rules {
namespace {

using namespace ir;

constexpr u32 most_lanes = 64;  // Longer vectors are left as they are, which keeps a run of insertions linear.

// A lane of a vector; or a scalar; or, without a value, undefined.
struct Source {
  Value value;
  u32 lane = 0;
};

class Lanes {
 public:
  explicit Lanes(Rewriting& rewriting) : s(rewriting) {}

  Value extract(const Inst& self) {
    const std::optional<u32> index = place(self[1], self[0]);
    if (!index) return {};
    Source source{self[0], *index};
    for (u32 step = 0; step < most_lanes && is_lane(source) && step_back(source);) ++step;
    if (is_lane(source)) source.value = only_lanes(source.value, u64{1} << source.lane % most_lanes, 0);
    if (source.value == self[0]) return {};
    s.note("a lane is extracted from where it came");
    return scalar(source, self.type());
  }

  Value insert(const Inst& self) {
    const std::optional<u32> index = place(self[2], self[0]);
    const u32 count = self.type().lanes();
    if (!index || count > most_lanes) return {};
    const Op base = s.op(self[0]);
    const bool is_built =
        base == Op::undef || base == Op::vector_constant || (base == Op::build_vector && s.can_fold(self[0]));
    const bool is_shuffled = base == Op::shuffle && s.can_fold(self[0]);
    Source sources[most_lanes];
    for (u32 i = 0; i < count; ++i) {
      sources[i] = {self[0], i};
      if (is_built || is_shuffled) step_back(sources[i]);
    }
    sources[*index] = {self[1]};
    if (is_built) {
      s.note("an insertion into a built vector");
      Value lanes[most_lanes];
      for (u32 i = 0; i < count; ++i) lanes[i] = scalar(sources[i], self.type().element());
      const Value plainer = built(self.type(), {lanes, count});
      return plainer ? plainer : s.build.build_vector(self.type(), {lanes, count});
    }
    sources[*index] = extracted(self[1]);
    if (is_shuffled)
      if (const Value shuffled = as_shuffle(self.type(), {sources, count}, "an insertion joins a shuffle"))
        return shuffled;
    const Value rest = only_lanes(self[0], low_mask(count) & ~(u64{1} << *index), 0);
    if (rest == self[0]) return {};
    s.note("an insertion hides another");
    return s.make({Op::insert_lane, self.type(), rest, self[1], self[2].index});
  }

  // A plainer form for the vector of these scalars, or none.
  Value built(Type type, Span<const Value> lanes) {
    auto is_constant = [&](Value lane) {
      return s.op(lane) == Op::constant || s.op(lane) == Op::wide_constant || s.op(lane) == Op::undef;
    };
    if (std::ranges::all_of(lanes, is_constant)) return s.build.build_vector(type, lanes);
    if (lanes.size() > most_lanes) return {};
    Source sources[most_lanes];
    for (u32 i = 0; i < lanes.size(); ++i) sources[i] = extracted(lanes[i]);
    if (const Value shuffled = as_shuffle(type, {sources, lanes.size()}, "a vector built of lanes is a shuffle"))
      return shuffled;
    if (lanes.size() == 1 || std::ranges::count(lanes, lanes[0]) != std::ssize(lanes)) return {};
    const Value first = s.make({Op::insert_lane, type, s.build.undef(type), lanes[0], s.build.zero(types::i32).index});
    std::ranges::fill(sources, Source{first, 0});
    return as_shuffle(type, {sources, lanes.size()}, "a vector built of one scalar is a broadcast");
  }

  Value shuffle(const Inst& self) {
    const u32 count = self.type().lanes();
    const u32 width = s.type(self[0]).lanes();
    if (count > most_lanes || width > most_lanes) return {};
    const Span<const i32> mask = s.source.mask(self);
    u64 read[2] = {};
    for (const i32 lane : mask)
      if (lane >= 0) read[self[0] != self[1] && static_cast<u32>(lane) >= width] |= u64{1} << lane % width;
    const Value first = only_lanes(self[0], read[0], 0);
    const Value second = self[0] == self[1] ? first : only_lanes(self[1], read[1], 0);

    Source sources[most_lanes];
    Source deeper[most_lanes];
    bool goes_deeper = false;
    for (u32 i = 0; i < count; ++i) {
      const Value from = mask[i] < 0 ? Value() : static_cast<u32>(mask[i]) < width ? first : second;
      if (from && s.op(from) != Op::undef) sources[i] = {from, mask[i] % width};
      deeper[i] = sources[i];
      if (sources[i].value && s.op(from) == Op::shuffle && s.can_fold(from)) goes_deeper |= step_back(deeper[i]);
    }
    if (goes_deeper && is_cheap(self.type(), {deeper, count}))
      if (const Value merged = as_shuffle(self.type(), {deeper, count}, "a shuffle of shuffles")) return merged;
    const bool is_plain = first == self[0] && second == self[1] && read[0] != 0 && s.op(first) != Op::undef &&
                          s.op(first) != Op::vector_constant && !stay_in_place(self.type(), {sources, count});
    return is_plain && first != second ? Value() : as_shuffle(self.type(), {sources, count}, "a shuffle needs less");
  }

  // Of a constant, between shapes. The first lane is at the lowest address.
  Value bitcast(const Inst& self) {
    const Type from = s.type(self[0]);
    const Type to = self.type();
    if (s.op(self[0]) == Op::undef) return s.build.undef(to);
    if (!s.may_be_number(self[0]) || from.element_bits() > 64 || to.element_bits() > 64 || to.lanes() > most_lanes)
      return {};
    const bool is_big_endian = s.source.module().types.layout.is_big_endian();
    auto position = [&](u32 bit, Type type) {
      const u32 within = bit % type.element_bits();
      return is_big_endian ? type.element_bits() - 1 - within : within;
    };
    u64 words[most_lanes] = {};
    for (u32 bit = 0; bit < to.bits(); ++bit) {
      const Inst& lane = s[from.is_vector() ? s.source.operands(self[0])[bit / from.element_bits()] : self[0]];
      if (lane.op() == Op::constant)
        words[bit / to.element_bits()] |= (lane.bits() >> position(bit, from) & 1) << position(bit, to);
    }
    Value lanes[most_lanes];
    for (u32 i = 0; i < to.lanes(); ++i) lanes[i] = s.build.constant(to.element(), words[i]);
    return to.is_vector() ? s.build.build_vector(to, {lanes, to.lanes()}) : lanes[0];
  }

 private:
  bool is_lane(Source source) const { return source.value && s.type(source.value).is_vector(); }

  std::optional<u32> place(Value index, Value vector) const {
    if (s.op(index) != Op::constant || s[index].bits() >= s.type(vector).lanes()) return std::nullopt;
    return s[index].bits();
  }

  Source extracted(Value scalar) const {
    const Inst& inst = s[scalar];
    const std::optional<u32> index = inst.op() == Op::extract_lane ? place(inst[1], inst[0]) : std::nullopt;
    return index ? Source{inst[0], *index} : inst.op() == Op::undef ? Source{} : Source{scalar};
  }

  Value scalar(Source source, Type type) {
    if (!is_lane(source)) return source.value ? source.value : s.build.undef(type);
    return s.make({Op::extract_lane, type, source.value, s.build.constant(types::i32, source.lane)});
  }

  // Moves to where the vector took the lane from, if that can be told.
  bool step_back(Source& source) const {
    const Inst& inst = s[source.value];
    switch (inst.op()) {
      case Op::undef: source = {}; return true;
      case Op::vector_constant:
      case Op::build_vector: source = {s.source.operands(inst)[source.lane]}; return true;
      case Op::insert_lane: {
        const std::optional<u32> index = place(inst[2], inst[0]);
        if (index) source = *index == source.lane ? Source{inst[1]} : Source{inst[0], source.lane};
        return index.has_value();
      }
      case Op::shuffle: {
        const i32 lane = s.source.mask(inst)[source.lane];
        const u32 width = s.type(inst[0]).lanes();
        source =
            lane < 0 || s.op(inst[lane / width]) == Op::undef ? Source{} : Source{inst[lane / width], lane % width};
        return true;
      }
      default: return false;
    }
  }

  // A vector that agrees with this one in the lanes of `mask`.
  Value only_lanes(Value vector, u64 mask, u32 depth) {
    constexpr u32 most_depth = 4;
    Inst inst = s[vector];
    const u32 count = inst.type().lanes();
    if (count > most_lanes || mask == low_mask(count) || inst.op() == Op::undef) return vector;
    if (mask == 0) return s.build.undef(inst.type());
    if (depth == most_depth) return vector;
    const std::optional<u32> index = inst.op() == Op::insert_lane ? place(inst[2], vector) : std::nullopt;
    if (index && !(mask >> *index & 1)) return only_lanes(inst[0], mask, depth + 1);
    const bool is_lanewise = inst.op() >= Op::add && inst.op() <= Op::roundeven && !s.source.is_strict;
    if (!s.can_fold(vector) || inst.has(OpInfo::may_trap) || !(index || is_lanewise)) return vector;
    for (u32 i = 0; i < (index ? 1 : info(inst.op()).operands); ++i)
      inst[i] = only_lanes(inst[i], index ? mask & ~(u64{1} << *index) : mask, depth + 1);
    return inst == s[vector] ? vector : s.make(inst);
  }

  bool stay_in_place(Type type, Span<const Source> sources) const {
    Value only;
    for (u32 i = 0; i < sources.size(); ++i) {
      if (!sources[i].value) continue;
      if (!only) only = sources[i].value;
      if (sources[i].value != only || sources[i].lane != i) return false;
    }
    return !only || s.type(only) == type;
  }

  // Two shuffles of narrow lanes can cost less than the one that they make. The legaliser, which knows, merges those.
  bool is_cheap(Type type, Span<const Source> sources) const {
    auto is_like_first = [&](Source source) {
      return source.value == sources[0].value && source.lane == sources[0].lane;
    };
    return type.element_bits() >= 32 || stay_in_place(type, sources) || std::ranges::all_of(sources, is_like_first);
  }

  // None unless the sources are lanes of at most two vectors of one type.
  Value as_shuffle(Type type, Span<const Source> sources, const char* rule) {
    Value inputs[2];
    i32 mask[most_lanes];
    for (u32 i = 0; i < sources.size(); ++i) {
      mask[i] = -1;
      const Value value = sources[i].value;
      if (!value) continue;
      const bool is_second = inputs[0] && inputs[0] != value;
      if (!is_lane(sources[i]) || (inputs[is_second] && inputs[is_second] != value)) return {};
      inputs[is_second] = value;
      if (s.type(value) != s.type(inputs[0])) return {};
      mask[i] = sources[i].lane + (is_second ? s.type(value).lanes() : 0);
    }
    s.note(rule);
    if (stay_in_place(type, sources)) return inputs[0] ? inputs[0] : s.build.undef(type);
    if (s.op(inputs[0]) == Op::vector_constant && (!inputs[1] || s.op(inputs[1]) == Op::vector_constant)) {
      Value lanes[most_lanes];
      for (u32 i = 0; i < sources.size(); ++i)
        lanes[i] =
            sources[i].value ? s.source.operands(sources[i].value)[sources[i].lane] : s.build.undef(type.element());
      return s.build.build_vector(type, {lanes, sources.size()});
    }
    return s.build.shuffle(inputs[0], inputs[1] ? inputs[1] : s.build.undef(s.type(inputs[0])), {mask, sources.size()});
  }

  Rewriting& s;
};

}  // namespace

Value combine_lanes(Rewriting& s, const Inst& self) {
  switch (self.op()) {
    case Op::extract_lane: return Lanes(s).extract(self);
    case Op::insert_lane: return Lanes(s).insert(self);
    case Op::shuffle: return Lanes(s).shuffle(self);
    case Op::bitcast: return Lanes(s).bitcast(self);
    default: return Lanes(s).built(self.type(), s.source.operands(self));
  }
}

}  // namespace lathe::opt::rules
