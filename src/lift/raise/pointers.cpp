// A word is a pointer if it is used as an address, or made from one. Any choice is right but one: the base of a
// `getelementptr` must be the object that is accessed. Compilers reach one array by adding a difference to the address
// of another, so a sum with what may be a difference stays a sum.

#include "lift/raise/pointers.h"

#include <algorithm>
#include <utility>

#include "ir/incoming.h"
#include "ir/rewriter.h"
#include "opt/dead_code.h"

namespace lathe::lift::raise {
namespace {

using ir::Op;
using ir::Type;
using ir::Value;
namespace types = ir::types;

class PointerFinder {
 public:
  PointerFinder(const ir::Function& function, const std::vector<bool>& is_guessed, bool is_signature_final)
      : function_(function),
        is_guessed_(is_guessed),
        is_signature_final_(is_signature_final),
        graph_(function),
        incoming_(function, graph_),
        words_(function.arena(), function.insts.size()),
        values_(function.arena()),
        work_(function.arena()) {
    for (const ir::BlockId block : graph_.order()) {
      for (const Value phi : function.phis(block)) {
        words_[phi].block = block;
        values_.push_back(phi);
      }
      for (const Value value : function.body(block)) values_.push_back(value);
    }
    find_differences();
    for (const bool may_guess : {false, true}) {
      may_guess_ = may_guess;
      for (const Value value : values_)
        if (function.op(value) == Op::bitcast && function.type(value).is_pointer()) demand(function[value][0]);
      supply();
    }
  }

  bool is_pointer(Value value) const {
    const ir::Inst& inst = function_[value];
    return words_[value].is_pointer || inst.op() == Op::global_address || inst.type().is_pointer() ||
           (inst.op() == Op::bitcast && function_.type(inst[0]).is_pointer());
  }
  bool may_be_pointer(Value value) const {
    return is_pointer(value) || function_.op(value) == Op::undef || function_.is_constant(value, 0);
  }
  // Of a sum that is a pointer: which operand is its base.
  u32 base(Value sum) const { return words_[sum].base; }

 private:
  struct Word {
    ir::BlockId block;  // Of a phi.
    bool is_pointer = false;
    bool is_difference = false;  // It may be.
    u8 base = 0;
  };

  // The values that a phi or a select chooses among.
  template <typename Visit>
  void each_choice(Value value, Visit visit) const {
    const ir::Inst& inst = function_[value];
    if (inst.op() == Op::select) {
      visit(inst[1]);
      visit(inst[2]);
    }
    if (inst.op() != Op::phi) return;
    for (const ir::IncomingEdges::Entry& entry : incoming_[words_[value].block])
      visit(function_.arguments(function_.edge_pool[entry.edge])[inst.payload()]);
  }

  bool is_in_frame(Value pointer) const {
    if (function_.op(pointer) == Op::ptr_add) pointer = function_[pointer][0];
    return function_.op(pointer) == Op::stack_slot || function_.op(pointer) == Op::dynamic_alloca;
  }

  // A value that was spilled may be anything.
  void find_differences() {
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (const Value value : values_) {
        const ir::Inst& inst = function_[value];
        const Op op = inst.op();
        bool is_difference = op == Op::sub || op == Op::bit_xor || (op == Op::load && is_in_frame(inst[0]));
        if (op == Op::add) is_difference = words_[inst[0]].is_difference || words_[inst[1]].is_difference;
        each_choice(value, [&](Value choice) { is_difference |= words_[choice].is_difference; });
        has_changed |= graph_.has_cycle() && is_difference != words_[value].is_difference;
        words_[value].is_difference = is_difference;
      }
    }
  }

  bool is_index(Value value, u32 depth = 0) const {
    constexpr u32 deepest = 3;
    const ir::Inst& inst = function_[value];
    switch (inst.op()) {
      case Op::constant:
      case Op::shl:
      case Op::mul:
      case Op::lshr:
      case Op::ashr:
      case Op::zext:
      case Op::sext: return true;
      case Op::bit_and: return function_.op(inst[1]) == Op::constant && function_[inst[1]].signed_bits() >= 0;
      case Op::add:
      case Op::bit_or: return depth < deepest && is_index(inst[0], depth + 1) && is_index(inst[1], depth + 1);
      case Op::phi: {
        bool counts = false;
        each_choice(value, [&](Value choice) {
          counts |= function_.op(choice) == Op::constant && !function_.is_constant(choice, 0);
        });
        return counts && !words_[value].is_difference && !is_pointer(value);
      }
      default: return false;
    }
  }

  std::optional<u8> choose_base(const ir::Inst& sum) const {
    const bool indexes[] = {is_index(sum[0]), is_index(sum[1])};
    if (indexes[0] || indexes[1]) return indexes[0] && indexes[1] ? std::nullopt : std::optional<u8>(indexes[0]);
    const bool pointers[] = {is_pointer(sum[0]), is_pointer(sum[1])};
    const u8 base = pointers[1];
    if (pointers[0] == pointers[1] && (pointers[0] || !may_guess_)) return std::nullopt;
    return words_[sum[!base]].is_difference ? std::nullopt : std::optional(base);
  }

  void demand(Value first) {
    for (work_.assign(1, first); !work_.empty();) {
      const Value value = work_.pop_back();
      const ir::Inst& inst = function_[value];
      if (inst.type() != types::i32 || is_pointer(value)) continue;
      Word& word = words_[value];
      switch (inst.op()) {
        case Op::argument: word.is_pointer = !is_signature_final_; break;
        case Op::load: word.is_pointer = true; break;
        case Op::call: word.is_pointer = is_guessed_[inst.payload()]; break;
        case Op::phi:
        case Op::select:
          word.is_pointer = true;
          each_choice(value, [&](Value choice) { work_.push_back(choice); });
          break;
        case Op::add:
          if (const std::optional<u8> base = choose_base(inst)) {
            word = {{}, true, word.is_difference, *base};
            work_.push_back(inst[*base]);
          }
          break;
        default: break;
      }
    }
  }

  void supply() {
    for (const Value value : values_) {
      const ir::Inst& inst = function_[value];
      if (inst.type() != types::i32 || is_pointer(value)) continue;
      if (inst.op() == Op::add) {
        const std::optional<u8> base = choose_base(inst);
        if (base && is_pointer(inst[*base])) words_[value] = {{}, true, words_[value].is_difference, *base};
      }
      bool any = false;
      bool all = true;
      each_choice(value, [&](Value choice) {
        any |= is_pointer(choice);
        all &= may_be_pointer(choice) || (function_.op(choice) == Op::add && function_[choice][0] == value);
      });
      words_[value].is_pointer |= any && all;
    }
  }

  const ir::Function& function_;
  const std::vector<bool>& is_guessed_;
  const bool is_signature_final_;
  const ir::FlowGraph graph_;
  const ir::IncomingEdges incoming_;
  IdVec<Value, Word> words_;
  Vec<Value> values_;  // Each after its operands, but for phis.
  Vec<Value> work_;
  bool may_guess_ = false;  // Which operand of a sum is the base.
};

class PointerTyper : public ir::Rewriter<PointerTyper> {
 public:
  PointerTyper(const ir::Function& function, Globals& globals, const std::vector<bool>& is_guessed,
               bool is_signature_final)
      : Rewriter(function, ir::Builder::Mode::optimize),
        globals_(globals),
        is_guessed_(is_guessed),
        found_(function, is_guessed, is_signature_final),
        operands_(function.arena()) {
    if (!is_signature_final) retype_signature();
  }

  // A phi is traced to the start of its block.
  void rewrite_block(ir::BlockId block) {
    build.location = old.locations[*old.body(block).begin()];
    for (const Value phi : old.phis(block)) new_value[phi] = build.phi(type_of(phi));
    for (const Value value : old.body(block)) {
      if (old.locations[value]) build.location = old.locations[value];
      new_value[value] = rewrite(value);
    }
    if (old.locations[old.terminator(block)]) build.location = old.locations[old.terminator(block)];
    end_block(block);
  }

  Value rewrite_leaf(Value leaf) {
    const ir::Inst& inst = old[leaf];
    if (inst.op() == Op::argument) return build.argument(inst.payload());
    if (inst.op() != Op::global_address) return copy(leaf);
    const Reference named = globals_.name({inst.global(), static_cast<i32>(inst.offset())});
    return named.global ? build.global_address(pointer_type, named.global, named.offset)
                        : build.constant(types::i32, named.offset);
  }

  void rewrite_argument(Value phi, Value argument, Vec<Value>& out) { out.push_back(as(argument, type_of(phi))); }

 private:
  Type type_of(Value value) const { return found_.is_pointer(value) ? pointer_type : old.type(value); }

  Value as(Value value, Type type) {
    const Value rewritten = get(value);
    const ir::Inst inst = fresh[rewritten];
    if (inst.type() == type) return rewritten;
    if (inst.op() == Op::undef) return build.undef(type);
    if (inst.op() == Op::constant) return build.constant(type, inst.bits());
    if (inst.op() == Op::global_address && !type.is_float() && !type.is_vector())
      return build.global_address(type, inst.global(), inst.offset());
    return build.cast(Op::bitcast, type, rewritten);
  }

  Span<ir::Param> copy_of(Span<const ir::Param>& params) {
    const Span<ir::Param> copied = old.arena().copy(params);
    params = copied;
    return copied;
  }

  void retype_signature() {
    const Span<ir::Param> params = copy_of(fresh.signature.params);
    for (const Value value : old.insts.ids())
      if (old.op(value) == Op::argument && found_.is_pointer(value)) params[old[value].payload()].type = pointer_type;
    const Span<ir::Param> results = copy_of(fresh.signature.results);
    if (results.size() != 1 || results[0].type != types::i32) return;
    bool any = false;
    bool all = true;
    for (const ir::BlockId block : old.order) {
      if (old.op(old.terminator(block)) != Op::ret) continue;
      any |= found_.is_pointer(old.operands(old.terminator(block))[0]);
      all &= found_.may_be_pointer(old.operands(old.terminator(block))[0]);
    }
    if (any && all) results[0].type = pointer_type;
  }

  // With operands of these types, or else of their old ones.
  Value copy_as(Value value, Type type, std::initializer_list<Type> wanted = {}) {
    ir::Inst inst = old[value];
    operands_.clear();
    for (const Value operand : old.operands(inst))
      operands_.push_back(
          as(operand, operands_.size() < wanted.size() ? wanted.begin()[operands_.size()] : old.type(operand)));
    if (type == inst.type()) return copy_with(value, operands_);
    inst = {inst.op(), type, inst[0], inst[1], inst.payload()};
    for (u32 i = 0; i < operands_.size(); ++i) inst[i] = operands_[i];
    return build.add(inst);
  }

  Value rewrite(Value value) {
    const ir::Inst& inst = old[value];
    const Type type = type_of(value);
    switch (inst.op()) {
      case Op::bitcast: return as(inst[0], type);
      case Op::select: return copy_as(value, type, {old.type(inst[0]), type, type});
      case Op::store: return copy_as(value, type, {type_of(inst[0])});
      case Op::call: return rewrite_call(value);
      case Op::icmp:
        if (!found_.may_be_pointer(inst[0]) || !found_.may_be_pointer(inst[1]) || !found_.is_pointer(inst[0])) break;
        return copy_as(value, type, {pointer_type, pointer_type});
      case Op::add: {
        if (!type.is_pointer()) break;
        const Value base = as(inst[found_.base(value)], type);
        return build.binary(Op::ptr_add, base, as(inst[!found_.base(value)], types::i32));
      }
      // With a constant size, llc would make it a fixed slot.
      case Op::dynamic_alloca:
        if (old.op(inst[0]) != Op::constant) break;
        return build.add({inst.op(), type, build.unary(Op::freeze, get(inst[0])), {}, inst.payload()});
      default: break;
    }
    return copy_as(value, type);
  }

  Value rewrite_call(Value value) {
    const ir::Inst& inst = old[value];
    const Span<const Value> operands = old.operands(inst);
    ir::Signature signature = old.call(inst).signature;
    const Span<ir::Param> params = copy_of(signature.params);
    operands_.clear();
    for (u32 i = 0; i < params.size(); ++i) {
      if (is_guessed_[inst.payload()] || params[i].has(ir::Param::variadic)) params[i].type = type_of(operands[i]);
      operands_.push_back(as(operands[i], params[i].type));
    }
    operands_.push_back(as(operands.back(), pointer_type));
    const bool is_retyped = type_of(value) != inst.type();
    if (is_retyped) copy_of(signature.results)[0].type = pointer_type;
    old.tables().calls[inst.payload()].signature = signature;
    return is_retyped ? build.add_list(Op::call, pointer_type, operands_, inst.payload()) : copy_with(value, operands_);
  }

  // The edges come first, since their arguments may need casts.
  void end_block(ir::BlockId block) {
    const Value terminator = old.terminator(block);
    copy_edges(block, build.current_block());
    const Span<const ir::Param> results = fresh.signature.results;
    if (old.op(terminator) == Op::ret && results.size() == 1) return void(copy_as(terminator, {}, {results[0].type}));
    copy_as(terminator, {});
  }

  Globals& globals_;
  const std::vector<bool>& is_guessed_;
  const PointerFinder found_;
  Vec<Value> operands_;
};

}  // namespace

void type_pointers(ir::Function& function, Globals& globals, const std::vector<bool>& is_guessed,
                   bool is_signature_final) {
  PointerTyper(function, globals, is_guessed, is_signature_final).run(function);
  opt::erase_unused(function);
}

}  // namespace lathe::lift::raise
