// Replaces each struct or array with the scalars and vectors in it, and returns through memory what registers
// cannot hold.
//
// A large aggregate that is only copied from memory to memory is never taken apart, and a chain of insert_value
// changes one list of members in place, so the work stays linear.

#include <algorithm>

#include "ir/uses.h"
#include "legalize/library.h"
#include "legalize/passes.h"
#include "legalize/splitter.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

constexpr u64 max_members = 1 << 20;
// With more members than this an aggregate is large, and no convention returns it in registers.
constexpr u64 max_small_members = 32;

// The scalars and vectors in a type, in memory order. Recursion is as deep as the readers let types nest.
class Members {
 public:
  Members(const TypeTable& types, Arena& arena) : types_(types), structs_(arena), starts_(arena) {}

  // At most `max_members + 1`.
  u64 count(Type type) const {
    if (!type.is_aggregate()) return 1;
    const Aggregate& shape = types_[type];
    if (shape.size == 0) return 0;
    return std::min(max_members + 1, position(type, std::min(shape.count, shape.is_array ? max_members + 1 : ~u64{0})));
  }

  // How many members come before element `index`.
  u64 position(Type type, u64 index) const {
    const Aggregate& shape = types_[type];
    if (shape.is_array) return index * count(shape.member(0));
    return starts_[starts_of(type) + index];
  }

  template <typename Visit>
  void for_each(Type type, Visit visit) const {
    if (count(type) > max_members) unsupported("a value with more than ", max_members, " members");
    walk(type, 0, visit);
  }

 private:
  struct Struct {
    Type type;
    u32 starts;
  };

  // Where in `starts_` a struct's positions are. They end with its count.
  u32 starts_of(Type type) const {
    for (const Struct& known : structs_)
      if (known.type == type) return known.starts;
    const Span<const Type> members = types_[type].members;
    const u32 first = starts_.size();
    starts_.resize(first + members.size() + 1);
    for (u32 i = 0; i < members.size(); ++i) {
      const u64 end = starts_[first + i] + count(members[i]);
      starts_[first + i + 1] = end;
    }
    structs_.push_back({type, first});
    return first;
  }

  template <typename Visit>
  void walk(Type type, u64 offset, Visit& visit) const {
    if (!type.is_aggregate()) return visit(type, offset);
    const Aggregate& shape = types_[type];
    if (shape.size == 0) return;
    for (u64 i = 0; i < shape.count; ++i) walk(shape.member(i), offset + shape.offset(i), visit);
  }

  const TypeTable& types_;
  mutable Vec<Struct> structs_;
  mutable Vec<u64> starts_;
};

class AggregateSplitter final : public Splitter {
 public:
  AggregateSplitter(const Function& source, const Legality& target, Mode mode)
      : Splitter(source, target, mode),
        types_(source.module().types),
        members_(types_, source.arena()),
        uses_(source.arena()) {}

 private:
  struct Uses {
    u32 all = 0;
    u32 stores = 0;
    Value bytes;  // Of a large load that is only stored: their address.
  };

  bool splits(Type type) const override { return type.is_aggregate(); }

  void part_types(Type type, Vec<Type>& out) const override {
    members_.for_each(type, [&](Type member, u64) { out.push_back(member); });
  }

  void split_leaf(Value leaf, Vec<Value>& out) override {
    members_.for_each(old.type(leaf), [&](Type member, u64) { out.push_back(build.zero(member)); });
  }

  void split_param(const Param& whole, Vec<Param>& out) const override {
    const u32 first = out.size();
    const u16 attributes = whole.attributes & (Param::variadic | Param::in_register);
    members_.for_each(whole.type, [&](Type member, u64) {
      out.push_back(
          {.type = member, .attributes = attributes, .align_log2 = whole.align_log2, .aggregate = whole.type});
    });
    if (out.size() > first) out.back().ends_aggregate = true;
  }

  bool returns_in_memory(const Signature& signature) const override {
    if (signature.results.size() != 1) return false;
    const Param& result = signature.results[0];
    if (!result.type.is_aggregate()) return !legality.has_type(result.type) && !legality.can_return(signature);
    if (is_large(result.type)) return true;
    Vec<Param> results = make_vec<Param>();
    split_param(result, results);
    Signature split = signature;
    split.results = results;
    return !legality.can_return(split);
  }

  void store_result(Value value, Value address) override { store(value, address, natural_access(value)); }
  void load_result(Value value, Value address) override { load(value, address, natural_access(value)); }

  void split_operation(Value value) override {
    const Inst& inst = old[value];
    switch (inst.op()) {
      case Op::extract_value: return define_within(value, inst[0], element(inst[0], inst.payload()));
      case Op::insert_value: return insert(value);
      case Op::build_aggregate: return concatenate(value);
      case Op::select:
      case Op::freeze: return apply_to_members(value);
      case Op::load: return is_only_copied(value) ? load_bytes(value) : load(value, get(inst[0]), inst.access());
      case Op::store: return store(inst[0], get(inst[1]), inst.access());
      case Op::math: return split_math(value);
      case Op::landing_pad:
      case Op::intrinsic:
      case Op::pure_intrinsic: return split_results(value);
      case Op::resume: return resume(inst[0]);
      default: unsupported("'", inst.op(), "' of a struct or an array");
    }
  }

  bool is_large(Type type) const { return members_.count(type) > max_small_members; }
  Access natural_access(Value value) const { return Access::aligned(types_.alignment(old.type(value))); }

  // Counted when first needed, which is only for large aggregates.
  Uses& uses(Value value) {
    if (uses_.empty()) {
      for (const u32 count : count_uses(old)) uses_.push_back({.all = count});
      for (const Inst& inst : old.insts)
        if (inst.op() == Op::store) ++uses_[inst[0]].stores;
    }
    return uses_[value];
  }

  // Elements.

  Slice element(Value aggregate, u32 index) const {
    const Type type = old.type(aggregate);
    return {static_cast<u32>(members_.position(type, index)),
            static_cast<u32>(members_.count(types_[type].member(index)))};
  }

  void insert(Value value) {
    const Inst& inst = old[value];
    const Values inserted = parts(inst[1]);
    const Values whole = parts(inst[0]);
    if (old.op(inst[0]) == Op::insert_value && is_large(inst.type()) && uses(inst[0]).all == 1) {
      define_within(value, inst[0], {0, static_cast<u32>(whole.size())});
    } else {
      define(value, whole);
    }
    std::ranges::copy(inserted, mutable_parts(value).begin() + element(value, inst.payload()).start);
  }

  void concatenate(Value value) {
    Vec<Value> made = make_vec();
    for (const Value operand : old.operands(value)) made.append(parts(operand));
    define(value, made);
  }

  void apply_to_members(Value value) {
    const Inst& inst = old[value];
    Vec<Value> made = make_vec();
    if (inst.op() == Op::freeze) {
      for (const Value member : parts(inst[0])) made.push_back(build.unary(Op::freeze, member));
    } else {
      const Values if_true = parts(inst[1]);
      const Values if_false = parts(inst[2]);
      for (u32 i = 0; i < if_true.size(); ++i) made.push_back(build.select(get(inst[0]), if_true[i], if_false[i]));
    }
    define(value, made);
  }

  // Memory.

  void load(Value value, Value address, Access access) {
    Vec<Value> made = make_vec();
    members_.for_each(old.type(value), [&](Type member, u64 offset) {
      made.push_back(build.load(member, build.offset_pointer(address, offset), access.at_offset(offset)));
    });
    define(value, made);
  }

  bool is_only_copied(Value value) {
    return old.op(value) == Op::load && is_large(old.type(value)) && uses(value).all == uses(value).stores;
  }

  void move_bytes(Op op, Type type, Value to, Value source, Access access) {
    build.add_list(op, types::none, {to, source, build.constant(old.size_type(), types_.size(type))}, access.payload());
  }

  // Whether the one use of a value is the instruction after it.
  bool is_stored_at_once(Value value) {
    Function::Body::Iterator next{&old, value.index};
    ++next;
    return uses(value).all == 1 && old.op(*next) == Op::store && old[*next][0] == value;
  }

  // The bytes wait in a temporary if their source might change before they are stored.
  void load_bytes(Value value) {
    const Inst& inst = old[value];
    uses(value).bytes = get(inst[0]);
    if (is_stored_at_once(value) && !inst.access().is_volatile) return;
    uses(value).bytes = Temporary(build, inst.type()).address();
    Access access = natural_access(value);
    access.source_align_log2 = inst.access().align_log2;
    access.is_volatile = inst.access().is_volatile;
    move_bytes(Op::memcpy, inst.type(), uses(value).bytes, get(inst[0]), access);
  }

  void store(Value value, Value address, Access access) {
    const Type type = old.type(value);
    if (old.op(value) == Op::undef && !access.is_volatile) return;
    if (old.op(value) == Op::zero_aggregate && is_large(type))
      return move_bytes(Op::memset, type, address, build.zero(types::i8), access);
    if (is_only_copied(value)) return move_bytes(Op::memmove, type, address, uses(value).bytes, access);
    const Value* member = parts(value).data();
    members_.for_each(type, [&](Type, u64 offset) {
      build.store(*member++, build.offset_pointer(address, offset), access.at_offset(offset));
    });
  }

  // Operations with several results.

  void split_math(Value value) {
    const auto function = static_cast<MathFunction>(old[value].payload());
    const Value argument = get(old.operands(value)[0]);
    const Aggregate& shape = types_[old.type(value)];
    const bool is_vector = build.type(argument).is_vector();
    Vec<Value> lanes[] = {make_vec(), make_vec()};
    for (u32 lane = 0; lane < build.type(argument).lanes(); ++lane) {
      const std::array<Value, 2> pair =
          lower_math_pair(build, function, is_vector ? build.extract_lane(argument, lane) : argument);
      lanes[0].push_back(pair[0]);
      lanes[1].push_back(build.resize(Op::sext, shape.member(1).element(), pair[1]));
    }
    auto result = [&](u32 i) { return is_vector ? build.build_vector(shape.member(i), lanes[i]) : lanes[i][0]; };
    define(value, std::array{result(0), result(1)});
  }

  void split_results(Value value) {
    const Inst& inst = old[value];
    Vec<Param> results = make_vec<Param>();
    if (is_split(value)) split_param({inst.type()}, results);
    if (results.size() < 2) unsupported("'", inst.op(), "' with an aggregate that is not its several results");
    Vec<Value> made = make_vec();
    for (const Value operand : old.operands(inst)) made.append(parts(operand));
    // Results must follow their instruction, so it cannot merge with another.
    const Value whole = inst.op() == Op::landing_pad
                            ? build.add({inst.op(), types::results, {}, {}, inst.payload()})
                            : build.add_list(Op::intrinsic, types::results, made, inst.payload());
    build.add_results(results);
    made.clear();
    for (u32 i = 0; i < results.size(); ++i) made.push_back(build.result(whole, i));
    define(value, made);
  }

  void resume(Value exception) {
    const Values members = parts(exception);
    if (members.empty()) unsupported("'resume' without an exception");
    const GlobalId personality = build.function().global().personality;
    const bool is_cxx = personality && build.function().module()[personality].name == "__gxx_personality_v0";
    // The first ignores its argument.
    const char* routine = is_cxx && legality.limits.runtime_ends_cleanups ? "__cxa_end_cleanup" : "_Unwind_Resume";
    call_routine(build, {.name = routine, .may_tail_call = false, .attributes = attribute::no_return}, {members[0]});
    build.add({Op::unreachable, types::none});
  }

  const TypeTable& types_;
  Members members_;
  IdVec<Value, Uses> uses_;
};

}  // namespace

void split_aggregates(Function& function, const Legality& legality, Mode mode) {
  AggregateSplitter(function, legality, mode).run(function);
}

}  // namespace lathe::legalize
