// Makes the addresses in innermost loops cheap.
//
// An address that is affine in a counter of its loop is regrouped as `invariant + counter * scale + constant`, so
// that code placement can hoist the first part and an addressing mode can absorb the rest. Where no addressing mode
// has the scale, the product becomes a counter of its own, which all addresses with that scale share.
//
// All arithmetic here wraps at the pointer's width, so regrouping needs no promise about overflow.

#include "analysis/loops.h"
#include "ir/rewriter.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

struct Term {
  Value value;
  u64 factor;
};

// terms + counter * scale * stride + constant
struct Affine {
  static constexpr u32 most_terms = 4;

  Value pointer;
  Term terms[most_terms];
  u32 term_count = 0;
  Value counter;
  u64 scale = 0;
  Value stride;  // Defined outside the loop. None stands for 1.
  u64 constant = 0;
  u32 product = ~0U;  // The counter that stands for the middle part, if it has one.
};

// A phi that every back edge advances by the same constant.
struct Counter {
  u64 step;
  BlockId header;
  Slice products = {};  // Those of its loop.
};

struct Product {
  Value counter;
  u64 scale;
  Value stride;
  Value phi = {};       // These two are values of the new function.
  Value argument = {};  // For the edge being copied.
};

class AddressFinder {
 public:
  AddressFinder(const Function& function, const FlowGraph& graph, const analysis::Loops& loops, u32 largest_index_shift)
      : form_of(function.arena(), function.insts.size(), nullptr),
        counter_of(function.arena(), function.insts.size(), nullptr),
        products(function.arena()),
        function_(function),
        graph_(graph),
        loops_(loops),
        largest_index_shift_(largest_index_shift),
        variance_(function.arena(), function.insts.size(), Variance::outside) {
    for (const analysis::LoopId loop : loops.ids())
      if (loops[loop].height == 1 && find_counters(loop)) find_addresses(loop);
  }

  IdVec<Value, const Affine*> form_of;  // For the loads and stores to change.
  IdVec<Value, Counter*> counter_of;
  Vec<Product> products;
  bool has_changes = false;

 private:
  enum class Variance : u8 { outside, invariant, varying };

  bool find_counters(analysis::LoopId loop) {
    constexpr u32 most_edges = 8;
    header_ = loops_[loop].header;
    if (graph_.predecessors(header_).size() > most_edges) return false;
    for (const BlockId from : graph_.predecessors(header_)) {
      const Op branch = function_.op(function_.terminator(from));
      if (branch != Op::br && branch != Op::cond_br) return false;
      if (branch == Op::cond_br && function_.edges(from)[0].target == function_.edges(from)[1].target) return false;
    }
    bool any = false;
    for (const Value phi : function_.phis(header_)) {
      if (function_.type(phi) != function_.size_type()) continue;
      const Value next = next_value(loop, phi);
      if (!next || function_.op(next) != Op::add || function_[next][0] != phi) continue;
      const Inst& step = function_[function_[next][1]];
      if (step.op() != Op::constant) continue;
      counter_of[phi] = function_.arena().make(Counter{step.bits(), header_});
      any = true;
    }
    return any;
  }

  Value next_value(analysis::LoopId loop, Value phi) const {
    Value next;
    for (const BlockId from : graph_.predecessors(header_)) {
      if (!loops_.contains(loop, from)) continue;
      const Edge& edge = *std::ranges::find(function_.edges(from), header_, &Edge::target);
      const Value argument = function_.arguments(edge)[function_[phi].payload()];
      if (next && argument != next) return {};
      next = argument;
    }
    return next;
  }

  void find_addresses(analysis::LoopId loop) {
    first_product_ = products.size();
    for (const BlockId block : loops_.blocks(loop)) {
      const Block& bounds = function_.blocks[block];
      for (const Value value : IdRange<Value>{bounds.first, end_of(bounds)}) {
        const Inst& inst = function_[value];
        variance_[value] = variance(inst);
        if (inst.op() == Op::load || inst.op() == Op::store) examine(value, inst[inst.op() == Op::store]);
      }
    }
    for (const BlockId block : loops_.blocks(loop))
      for (const Value value : IdRange<Value>{function_.blocks[block].first, end_of(function_.blocks[block])})
        variance_[value] = Variance::outside;
    for (const Value phi : function_.phis(header_))
      if (counter_of[phi]) counter_of[phi]->products = {first_product_, products.size() - first_product_};
  }

  // With any results of its terminator.
  u32 end_of(const Block& block) const {
    u32 end = block.terminator.index + 1;
    while (end < function_.insts.size() && function_.op(Value(end)) == Op::result) ++end;
    return end;
  }

  Variance variance(const Inst& inst) const {
    if (inst.has(OpInfo::leaf)) return inst.op() == Op::result ? Variance::varying : Variance::outside;
    if (!inst.has(OpInfo::floating) || inst.has(OpInfo::may_trap)) return Variance::varying;
    for (const Value operand : function_.operands(inst))
      if (variance_[operand] == Variance::varying) return Variance::varying;
    return Variance::invariant;
  }

  void examine(Value access, Value address) {
    constexpr u32 most_products = 4;
    Affine form;
    if (function_.type(address) != function_.pointer_type() || !gather(address, 1, 0, form)) return;
    form.scale &= low_mask(function_.size_type().bits());
    if (!form.counter || !form.pointer || form.scale == 0) return;
    if (form.stride || !std::has_single_bit(form.scale) || floor_log2(form.scale) > largest_index_shift_) {
      form.product = first_product_;
      auto is_wanted = [&](const Product& product) {
        return product.counter == form.counter && product.scale == form.scale && product.stride == form.stride;
      };
      while (form.product < products.size() && !is_wanted(products[form.product])) ++form.product;
      if (form.product == first_product_ + most_products) return;
      if (form.product == products.size()) products.push_back({form.counter, form.scale, form.stride});
    } else if (form.term_count == 0 && form.constant == 0) {
      return;
    }
    std::sort(form.terms, form.terms + form.term_count, [](const Term& a, const Term& b) { return a.value < b.value; });
    form_of[access] = function_.arena().make(form);
    has_changes = true;
  }

  // Adds `value * factor` to the form.
  bool gather(Value value, u64 factor, u32 depth, Affine& form) const {
    constexpr u32 deepest = 8;
    const Inst& inst = function_[value];
    if (inst.op() == Op::constant && inst.type().is_integer()) {
      form.constant += inst.bits() * factor;
      return true;
    }
    if (is_counter(value)) return add_counter(value, factor, {}, form);
    const bool adds_constant = inst.op() == Op::ptr_add && function_.op(inst[1]) == Op::constant;
    if (variance_[value] != Variance::varying && !adds_constant) return add_invariant(value, factor, form);
    if (++depth > deepest) return false;
    switch (inst.op()) {
      case Op::bit_or:
        if (!(inst.flags() & flag::disjoint)) return false;
        [[fallthrough]];
      case Op::ptr_add:
      case Op::add: return gather(inst[0], factor, depth, form) && gather(inst[1], factor, depth, form);
      case Op::sub: return gather(inst[0], factor, depth, form) && gather(inst[1], -factor, depth, form);
      case Op::shl:
        return function_.op(inst[1]) == Op::constant &&
               gather(inst[0], factor << (function_[inst[1]].bits() & 63), depth, form);
      case Op::mul:
        if (function_.op(inst[1]) == Op::constant)
          return gather(inst[0], factor * function_[inst[1]].bits(), depth, form);
        for (const u32 side : {0, 1})
          if (is_counter(inst[side]) && variance_[inst[1 - side]] == Variance::outside)
            return add_counter(inst[side], factor, inst[1 - side], form);
        return false;
      default: return false;
    }
  }

  bool is_counter(Value value) const { return counter_of[value] && counter_of[value]->header == header_; }

  static bool add_counter(Value counter, u64 factor, Value stride, Affine& form) {
    if (form.counter && (form.counter != counter || form.stride != stride)) return false;
    form.counter = counter;
    form.stride = stride;
    form.scale += factor;
    return true;
  }

  bool add_invariant(Value value, u64 factor, Affine& form) const {
    if (function_.type(value).is_pointer()) {
      form.pointer = value;
      return true;
    }
    if (form.term_count == Affine::most_terms) return false;
    form.terms[form.term_count++] = {value, factor};
    return true;
  }

  const Function& function_;
  const FlowGraph& graph_;
  const analysis::Loops& loops_;
  u32 largest_index_shift_;
  IdVec<Value, Variance> variance_;  // In the loop being examined.
  BlockId header_;
  u32 first_product_ = 0;
};

class Reducer : public Rewriter<Reducer> {
 public:
  Reducer(const Function& function, const analysis::Loops& loops, AddressFinder& found)
      : Rewriter(function, Builder::Mode::optimize), loops_(loops), found_(found) {}

  Value rewrite_phi(Value phi) {
    const Value copied = build.phi(old.type(phi));
    each_product(phi, [&](Product& product) { product.phi = build.phi(old.type(phi)); });
    return copied;
  }

  void rewrite_argument(Value phi, Value argument, Vec<Value>& out) {
    out.push_back(get(argument));
    each_product(phi, [&](const Product& product) { out.push_back(product.argument); });
  }

  Value rewrite(Value value) {
    if (!found_.form_of[value]) return copy(value);
    Inst access = old[value];
    if (access.op() == Op::store) access[0] = get(access[0]);
    access[access.op() == Op::store] = address(*found_.form_of[value]);
    return build.add(access);
  }

  void rewrite_terminator(BlockId block, Value terminator) {
    for (const Edge& edge : old.edges(block)) {
      if (!loops_.is_header(edge.target)) continue;
      for (const Value phi : old.phis(edge.target)) {
        each_product(phi, [&](Product& product) {
          if (!loops_.is_back_edge(block, edge.target)) {
            product.argument = multiply(get(old.arguments(edge)[old[phi].payload()]), product);
          } else {
            const Value step = build.constant(old.size_type(), found_.counter_of[phi]->step);
            product.argument = build.binary(Op::add, product.phi, multiply(step, product));
          }
        });
      }
    }
    copy_terminator(block, terminator);
  }

 private:
  template <typename Visit>
  void each_product(Value phi, Visit visit) {
    if (!found_.counter_of[phi]) return;
    for (Product& product : found_.products[found_.counter_of[phi]->products])
      if (product.counter == phi) visit(product);
  }

  Value scaled(Value value, u64 factor) {
    factor &= low_mask(old.size_type().bits());
    return std::has_single_bit(factor) ? build.binary(Op::shl, value, floor_log2(factor))
                                       : build.binary(Op::mul, value, factor);
  }

  Value multiply(Value value, const Product& product) {
    value = scaled(value, product.scale);
    return product.stride ? build.binary(Op::mul, get(product.stride), value) : value;
  }

  Value address(const Affine& form) {
    Value pointer = get(form.pointer);
    for (const Term& term : Span(form.terms, form.term_count))
      pointer = build.binary(Op::ptr_add, pointer, scaled(get(term.value), term.factor));
    const Value index = form.product == ~0U ? scaled(get(form.counter), form.scale) : found_.products[form.product].phi;
    return build.offset_pointer(build.binary(Op::ptr_add, pointer, index),
                                sign_extend(form.constant, old.size_type().bits()));
  }

  const analysis::Loops& loops_;
  AddressFinder& found_;
};

}  // namespace

void reduce_strength(Function& function, u32 largest_index_shift) {
  if (function.order.size() == 1) return;
  const FlowGraph graph(function);
  if (!graph.has_cycle()) return;
  const analysis::Loops loops(graph);
  AddressFinder found(function, graph, loops, largest_index_shift);
  if (found.has_changes) Reducer(function, loops, found).run(function);
}

}  // namespace lathe::opt
