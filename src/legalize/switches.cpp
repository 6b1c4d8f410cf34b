// Lowers a switch to jump tables, bit tests and a search tree.
//
// The cases are sorted, and neighbours with one destination merge into ranges. A greedy sweep gathers the ranges into
// clusters: a dense run becomes a table, and a short run with few destinations becomes tests of a bit mask. A binary
// search, balanced by the edges' weights, finds the cluster. It remembers the bounds that it has passed, so no test
// is made whose outcome is known, nor one that only guards an unreachable default.

#include "legalize/switches.h"

#include <algorithm>
#include <tuple>

#include "legalize/term.h"

namespace lathe::legalize {

using namespace ir;
using enum Predicate;

namespace {

constexpr u32 min_table_ranges = 4;
constexpr u32 max_mask_destinations = 3;
constexpr u32 max_linear_clusters = 3;

// `high - low`, which may not fit in an i64.
u64 distance(i64 low, i64 high) { return static_cast<u64>(high) - static_cast<u64>(low); }

bool is_unreachable(const Function& function, BlockId block) {
  const Value terminator = function.terminator(block);
  return function.op(terminator) == Op::unreachable && *function.body(block).begin() == terminator;
}

struct Range {
  i64 low;
  i64 high;
  u32 destination;  // The first of the switch's edges that is equal to this range's.
  u64 weight;
};

struct Cluster {
  enum class Kind : u8 { range, table, masks };

  Kind kind;
  Slice ranges;
  i64 low;
  i64 high;
  u64 weight;
};

// A part of the search that is still to be built. The value is known to lie from `low` to `high`.
struct Subtree {
  BlockId block;
  Slice clusters;
  i64 low;
  i64 high;
  u64 default_weight;
};

class SwitchLowering {
 public:
  SwitchLowering(Builder& build, const Legality& legality, const Function& old, BlockId block, Value value,
                 Span<const Edge> edges)
      : build_(build),
        legality_(legality),
        old_(old),
        value_(build, value),
        cases_(old.operands(old.terminator(block)).subspan(1)),
        old_edges_(old.edges(block)),
        edges_(edges),
        has_default_(!is_unreachable(old, edges[0].target)),
        default_weight_(edges[0].weight),
        ranges_(old.arena()),
        clusters_(old.arena()),
        pending_(old.arena()),
        entries_(old.arena()) {
    for (const Edge& edge : edges) total_weight_ += edge.weight;
  }

  void run() {
    collect_ranges();
    if (ranges_.empty()) return build_.br(edges_[0]);
    if (value_.width() > 64) {
      narrow_wide_value();
    } else if (value_.width() == 1 || !legality_.has_scalar(value_.type())) {
      value_ = value_.sext(legality_.container(value_.width()));
    }
    peel_dominant_range();
    form_clusters();
    const i64 highest = low_mask(value_.width() - 1);
    search({{}, {0, clusters_.size()}, -highest - 1, highest, default_weight_});
    while (!pending_.empty()) {
      const Subtree subtree = pending_.pop_back();
      build_.start_block(subtree.block);
      search(subtree);
    }
  }

 private:
  // Edges and branches.

  Edge weighted(Edge edge, u64 weight) const {
    const u32 excess_bits = std::bit_width(total_weight_ >> 31);
    edge.weight = total_weight_ ? std::max<u64>(weight >> excess_bits, 1) : 0;
    return edge;
  }
  Edge edge_to(u32 destination, u64 weight) const { return weighted(edges_[destination], weight); }
  Edge edge_to(BlockId block, u64 weight) const { return weighted(build_.edge(block), weight); }

  // Leaves by `taken` if the condition holds, and otherwise goes on in a new block.
  void leave_if(Value condition, const Edge& taken, u64 remaining_weight) {
    const BlockId next = build_.new_block();
    build_.cond_br(condition, taken, edge_to(next, remaining_weight));
    build_.start_block(next);
  }

  // From cases to clusters.

  // For each edge, an edge that is equal to it and that stands for all such. The default stands for its own.
  Vec<u32> find_destinations() const {
    Vec<u32> order(old_.arena());
    for (u32 i = 0; i < edges_.size(); ++i) order.push_back(i);
    std::sort(order.begin(), order.end(), [&](u32 a, u32 b) {
      return std::pair(edges_[a].target.index, a) < std::pair(edges_[b].target.index, b);
    });
    Vec<u32> destinations(old_.arena(), edges_.size());
    u32 leader = order[0];
    for (const u32 index : order) {
      if (!are_equal(leader, index)) leader = index;
      destinations[index] = leader;
    }
    return destinations;
  }

  bool are_equal(u32 a, u32 b) const {
    return old_edges_[a].target == old_edges_[b].target &&
           std::ranges::equal(old_.arguments(old_edges_[a]), old_.arguments(old_edges_[b]));
  }

  void collect_ranges() {
    const Vec<u32> destinations = find_destinations();
    for (u32 i = 0; i < cases_.size(); ++i) {
      const Inst& constant = old_[cases_[i]];
      const u32 destination = destinations[i + 1];
      const u64 weight = edges_[i + 1].weight;
      if (destination == 0) {
        default_weight_ += weight;
      } else if (constant.op() == Op::constant) {
        ranges_.push_back({constant.signed_bits(), constant.signed_bits(), destination, weight});
      } else if (const Span<const u64> words = old_.wide_words(constant); fits_64_bits(words)) {
        ranges_.push_back({static_cast<i64>(words[0]), static_cast<i64>(words[0]), destination, weight});
      } else {
        leave_if(value_.is(eq, build_.wide_constant(value_.type(), words)), edge_to(destination, weight),
                 total_weight_ - weight);
      }
    }
    std::sort(ranges_.begin(), ranges_.end(), [](const Range& a, const Range& b) { return a.low < b.low; });
    u32 count = 0;
    for (const Range& range : ranges_) {
      Range& last = ranges_[count ? count - 1 : 0];
      if (count > 0 && last.destination == range.destination && distance(last.high, range.low) <= 1) {
        last.high = range.high;
        last.weight += range.weight;
      } else {
        ranges_[count++] = range;
      }
    }
    ranges_.truncate(count);
  }

  // Whether a wide case is its low word, zero-extended.
  static bool fits_64_bits(Span<const u64> words) {
    return std::ranges::all_of(words.subspan(1), [](u64 word) { return word == 0; });
  }

  void narrow_wide_value() {
    if (has_default_) leave_if((value_ >> 64).is(ne, 0), edge_to(0U, 0), total_weight_);
    value_ = value_.zext(types::i64);
  }

  // The range stays among the others, where it may keep a table dense.
  void peel_dominant_range() {
    if (ranges_.size() <= max_linear_clusters) return;
    Range& heaviest = *std::ranges::max_element(ranges_, {}, &Range::weight);
    if (heaviest.weight * 3 <= total_weight_ * 2) return;
    leave_if(is_within(heaviest.low, heaviest.high), edge_to(heaviest.destination, heaviest.weight),
             total_weight_ - heaviest.weight);
    heaviest.weight = 0;
  }

  // How many ranges from `first` on would make a table, or 0.
  u32 table_extent(u32 first) const {
    const FunctionAttributes& attributes = old_.attributes();
    if (attributes.has(attribute::no_jump_tables)) return 0;
    const u64 entries_per_case = attributes.has(attribute::optimize_size) ? 3 : 10;
    // A bound on the ranges that are looked at and not taken keeps the sweep linear.
    constexpr u32 patience = 64;
    u64 cases = 0;
    u32 extent = 0;
    for (u32 count = 1; first + count <= ranges_.size() && count <= extent + patience; ++count) {
      const Range& last = ranges_[first + count - 1];
      cases += distance(last.low, last.high) + 1;
      if (distance(ranges_[first].low, last.high) < cases * entries_per_case) extent = count;
    }
    return extent >= min_table_ranges ? extent : 0;
  }

  // How many ranges from `first` on would save comparisons as bit tests, or 0.
  u32 masks_extent(u32 first) const {
    constexpr u32 comparisons_to_beat[max_mask_destinations] = {3, 5, 6};
    u32 destinations[max_mask_destinations];
    u32 destination_count = 0;
    u32 comparisons = 0;
    u32 extent = 0;
    for (u32 count = 1; first + count <= ranges_.size(); ++count) {
      const Range& last = ranges_[first + count - 1];
      if (distance(ranges_[first].low, last.high) >= legality_.limits.word.bits()) break;
      if (std::count(destinations, destinations + destination_count, last.destination) == 0) {
        if (destination_count == max_mask_destinations) break;
        destinations[destination_count++] = last.destination;
      }
      comparisons += last.low == last.high ? 1 : 2;
      if (comparisons >= comparisons_to_beat[destination_count - 1]) extent = count;
    }
    return extent;
  }

  void form_clusters() {
    for (u32 first = 0; first < ranges_.size();) {
      const u32 table = table_extent(first);
      const u32 masks = masks_extent(first);
      const u32 count = std::max({table, masks, 1U});
      const Cluster::Kind kind = count == 1      ? Cluster::Kind::range
                                 : masks < table ? Cluster::Kind::table
                                                 : Cluster::Kind::masks;
      u64 weight = 0;
      for (const Range& range : ranges_[Slice{first, count}]) weight += range.weight;
      clusters_.push_back({kind, {first, count}, ranges_[first].low, ranges_[first + count - 1].high, weight});
      first += count;
    }
  }

  // The search.

  Term constant(i64 value) const { return value_.constant(value); }
  Term offset_from(i64 base) const { return base == 0 ? value_ : value_ + -static_cast<u64>(base); }
  Term is_within(i64 low, i64 high) const {
    return low == high ? value_.is(eq, constant(low)) : offset_from(low).is(ule, distance(low, high));
  }

  void search(const Subtree& subtree) {
    const Span<Cluster> clusters = clusters_[subtree.clusters];
    if (clusters.size() <= max_linear_clusters) return test_in_turn(subtree);

    // Each cluster weighs at least one, which balances a switch that has no weights.
    u32 split = 1;
    u64 below = clusters.front().weight;
    u64 above = clusters.back().weight;
    for (u32 upper = clusters.size() - 1; split < upper;) {
      if (below + split < above + (clusters.size() - upper)) {
        below += clusters[split++].weight;
      } else {
        above += clusters[--upper].weight;
      }
    }
    const i64 pivot = clusters[split].low;
    const u64 share = subtree.default_weight / 2;
    const auto [first, count] = subtree.clusters;
    const Edge high = defer({{}, {first + split, count - split}, pivot, subtree.high, share}, above);
    const Edge low = defer({{}, {first, split}, subtree.low, pivot - 1, share}, below);
    build_.cond_br(value_.is(slt, constant(pivot)), low, high);
  }

  // An edge to a subtree, or past it if its answer is known.
  Edge defer(Subtree subtree, u64 weight) {
    const Cluster& first = clusters_[subtree.clusters.start];
    const bool is_certain = !has_default_ || (first.low == subtree.low && first.high == subtree.high);
    if (subtree.clusters.count == 1 && first.kind == Cluster::Kind::range && is_certain)
      return edge_to(ranges_[first.ranges.start].destination, weight);
    subtree.block = build_.new_block();
    pending_.push_back(subtree);
    return edge_to(subtree.block, weight + subtree.default_weight);
  }

  void test_in_turn(const Subtree& subtree) {
    const Span<Cluster> clusters = clusters_[subtree.clusters];
    u64 remaining = subtree.default_weight;
    u64 covered = 0;
    for (const Cluster& cluster : clusters) {
      remaining += cluster.weight;
      covered += distance(cluster.low, cluster.high) + 1;
    }
    const bool last_is_certain = !has_default_ || covered - 1 == distance(subtree.low, subtree.high);
    std::ranges::sort(clusters, [](const Cluster& a, const Cluster& b) {
      return a.weight != b.weight ? a.weight > b.weight : a.low < b.low;
    });
    for (const Cluster& cluster : clusters) {
      remaining -= cluster.weight;
      const bool is_last = &cluster == &clusters.back();
      if (is_last && last_is_certain) return test(cluster, nullptr);
      const Edge otherwise = is_last ? edge_to(0U, remaining) : edge_to(build_.new_block(), remaining);
      test(cluster, &otherwise);
      if (!is_last) build_.start_block(otherwise.target);
    }
  }

  // Ends the current block. `otherwise` is for values outside the cluster, and is null if there are none.
  void test(const Cluster& cluster, const Edge* otherwise) {
    if (cluster.kind == Cluster::Kind::range) {
      const Edge taken = edge_to(ranges_[cluster.ranges.start].destination, cluster.weight);
      return otherwise ? build_.cond_br(is_within(cluster.low, cluster.high), taken, *otherwise) : build_.br(taken);
    }
    // Starting from zero saves a subtraction, but sends the values below the cluster to the default.
    const i64 slack =
        cluster.kind == Cluster::Kind::table ? 4 : legality_.limits.word.bits() - distance(cluster.low, cluster.high);
    const bool from_zero = clusters_.size() == 1 && cluster.low > 0 && cluster.low < slack;
    const i64 base = from_zero ? 0 : cluster.low;
    const Term offset = offset_from(base);
    if (otherwise) {
      const BlockId inside = build_.new_block();
      build_.cond_br(offset.is(ule, distance(base, cluster.high)), edge_to(inside, cluster.weight), *otherwise);
      build_.start_block(inside);
    }
    if (cluster.kind == Cluster::Kind::table) return jump_through_table(cluster, base, offset);
    test_masks(cluster, base, offset);
  }

  void jump_through_table(const Cluster& cluster, i64 base, Term offset) {
    // Entries reach a block that has phis through one block of their own, so that its copies are made once.
    if (entries_.empty()) entries_.resize(edges_.size());
    Vec<u32> forwarded(old_.arena());
    auto entry = [&](u32 destination, u64 weight) {
      if (old_.phis(edges_[destination].target).empty()) return edge_to(destination, weight);
      if (!entries_[destination]) {
        entries_[destination] = build_.new_block();
        forwarded.push_back(destination);
      }
      return edge_to(entries_[destination], weight);
    };

    const Span<const Range> ranges = ranges_[cluster.ranges];
    Vec<Edge> table(old_.arena());
    for (const Range& range : ranges) {
      if (const u64 start = distance(base, range.low); start > table.size())
        table.resize(start, entry(has_default_ ? 0 : range.destination, 0));
      const u64 count = distance(range.low, range.high) + 1;
      table.resize(table.size() + count, entry(range.destination, range.weight / count));
    }
    const Value index = offset.zext(old_.size_type());
    build_.set_edges(table);
    build_.add({Op::table_br, types::none, index});
    for (const u32 destination : forwarded) {
      build_.start_block(entries_[destination]);
      build_.br(edges_[destination]);
    }
  }

  void test_masks(const Cluster& cluster, i64 base, Term offset) {
    struct Mask {
      u32 destination;
      u64 bits;
      u64 weight;
    };
    Vec<Mask> masks(old_.arena());
    u64 all = 0;
    for (const Range& range : ranges_[cluster.ranges]) {
      const u32 index = std::ranges::find(masks, range.destination, &Mask::destination) - masks.begin();
      if (index == masks.size()) masks.push_back({range.destination, 0, 0});
      const u64 bits = low_mask(distance(range.low, range.high) + 1) << distance(base, range.low);
      masks[index].bits |= bits;
      masks[index].weight += range.weight;
      all |= bits;
    }
    std::ranges::sort(masks, [](const Mask& a, const Mask& b) {
      return std::tuple(a.weight, std::popcount(a.bits), a.bits) > std::tuple(b.weight, std::popcount(b.bits), b.bits);
    });

    const Term position = offset.zext(all >> 32 ? types::i64 : types::i32);
    auto is_in = [&](const Mask& mask) {
      if (std::has_single_bit(mask.bits)) return position.is(eq, std::countr_zero(mask.bits));
      return (position.constant(mask.bits) >> position & 1).is(ne, 0);
    };
    u64 remaining = cluster.weight + default_weight_ / 2;
    const Mask last = masks.pop_back();
    for (const Mask& mask : masks) {
      remaining -= mask.weight;
      leave_if(is_in(mask), edge_to(mask.destination, mask.weight), remaining);
    }
    const Edge taken = edge_to(last.destination, last.weight);
    if (!has_default_ || all == low_mask(std::bit_width(all))) return build_.br(taken);
    build_.cond_br(is_in(last), taken, edge_to(0U, remaining - last.weight));
  }

  Builder& build_;
  const Legality& legality_;
  const Function& old_;
  Term value_;
  Span<const Value> cases_;
  Span<const Edge> old_edges_;
  Span<const Edge> edges_;
  bool has_default_;
  u64 default_weight_;
  u64 total_weight_ = 0;
  Vec<Range> ranges_;
  Vec<Cluster> clusters_;
  Vec<Subtree> pending_;
  Vec<BlockId> entries_;  // By destination: the block through which tables reach it.
};

}  // namespace

void lower_switch(Builder& build, const Legality& legality, const Function& old, BlockId block, Value value,
                  Span<const Edge> edges) {
  SwitchLowering(build, legality, old, block, value, edges).run();
}

}  // namespace lathe::legalize
