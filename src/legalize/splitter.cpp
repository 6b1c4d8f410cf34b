#include "legalize/splitter.h"

#include <algorithm>
#include <utility>

#include "legalize/switches.h"
#include "support/error.h"

namespace lathe::legalize {

using namespace ir;

namespace {

bool is_call(Op op) { return op == Op::call || op == Op::invoke; }
bool is_assembly(Op op) { return op == Op::inline_asm || op == Op::asm_br; }

// A callee from LLVM counts on the preferred alignment of the memory in which it returns a result.
u64 result_alignment(const TypeTable& types, Type type) {
  while (type.is_aggregate() && types[type].is_array) type = types[type].member(0);
  return type.is_aggregate() ? types.alignment(type) : types.layout.preferred_alignment(type);
}

}  // namespace

Splitter::Splitter(const Function& source, const Legality& target, Builder::Mode mode)
    : Rewriter(source, mode),
      legality(target),
      lowering(build, target),
      runs_(source.arena(), source.insts.size(), {undefined, 0}),
      pool_(source.arena()) {}

void Splitter::run(Function& function) {
  result_in_memory_ = returns_in_memory(old.signature);
  fresh.signature = split_signature(old.signature, result_in_memory_);
  Rewriter::run(function);
}

Splitter::Values Splitter::parts(Value value) {
  if (!is_split(value)) {
    get(value);
    return {&new_value[value], 1};
  }
  if (runs_[value].start == undefined) {
    assert(old[value].has(OpInfo::leaf));
    Vec<Value> made = make_vec();
    if (old.op(value) == Op::undef) {
      Vec<Type> types = make_vec<Type>();
      part_types(old.type(value), types);
      for (const Type type : types) made.push_back(build.undef(type));
    } else {
      split_leaf(value, made);
    }
    define(value, made);
  }
  return pool_[runs_[value]];
}

void Splitter::define(Value value, Values made) {
  if (is_split(value)) {
    runs_[value] = pool_.append(made);
  } else {
    assert(made.size() == 1);
    new_value[value] = made[0];
  }
}

void Splitter::define_within(Value value, Value whole, Slice run) {
  const Values all = parts(whole);
  if (!is_split(value)) return define(value, all[run.start]);
  runs_[value] = {runs_[whole].start + run.start, run.count};
}

// The walk.

void Splitter::rewrite_block(BlockId block) {
  if (block == old.entry()) receive_arguments();
  Rewriter::rewrite_block(block);
}

Value Splitter::rewrite_phi(Value phi) {
  if (!is_split(phi)) return build.phi(old.type(phi));
  Vec<Type> types = make_vec<Type>();
  part_types(old.type(phi), types);
  runs_[phi] = {pool_.size(), types.size()};
  for (const Type type : types) pool_.push_back(build.phi(type));
  return {};
}

void Splitter::rewrite_argument(Value, Value argument, Vec<Value>& out) { out.append(parts(argument)); }

bool Splitter::touches_split_type(Value value) const {
  return is_split(value) || std::ranges::any_of(old.operands(value), [&](Value operand) { return is_split(operand); });
}

Value Splitter::rewrite(Value value) {
  const Op op = old.op(value);
  if (op == Op::call || op == Op::inline_asm) {
    if (!must_split_call(value)) return rewrite_whole(value);
    split_call(value, {});
  } else {
    if (!touches_split_type(value)) return rewrite_whole(value);
    split_operation(value);
  }
  return new_value[value];
}

void Splitter::rewrite_terminator(BlockId block, Value terminator) {
  const Op op = old.op(terminator);
  if ((is_call(op) || is_assembly(op)) && must_split_call(terminator)) return split_call(terminator, block);
  if (op == Op::ret && (result_in_memory_ || touches_split_type(terminator))) return split_return(terminator);
  if (op == Op::resume) return split_operation(terminator);
  if (op != Op::switch_br) return copy_terminator(block, terminator);
  // A switch on a type that the target lacks is lowered before the type is.
  Vec<Edge> edges = make_vec<Edge>();
  for (const Edge& edge : old.edges(block)) edges.push_back(copy_edge(edge));
  lower_switch(build, legality, old, block, get(old.operands(terminator)[0]), edges);
}

// Signatures.

void Splitter::append_pieces(const Param& whole, Span<const Type> types, Vec<Param>& out) {
  for (u32 i = 0; i < types.size(); ++i) {
    Param piece = whole;
    piece.type = types[i];
    if (whole.original.is_void()) piece.original = whole.type;
    // A lane that only changes its type keeps its place among the others.
    if (types.size() > 1) {
      piece.part = i;
      piece.part_count = types.size();
    }
    piece.attributes &= ~Param::returned;
    piece.ends_aggregate = whole.ends_aggregate && i + 1 == types.size();
    out.push_back(piece);
  }
}

void Splitter::split_param(const Param& whole, Vec<Param>& out) const {
  Vec<Type> types = make_vec<Type>();
  part_types(whole.type, types);
  append_pieces(whole, types, out);
}

Span<const Param> Splitter::split_params(Span<const Param> params, const Param* first) const {
  if (!first && std::ranges::none_of(params, [&](const Param& param) { return is_split(param.type); })) return params;
  Vec<Param> split = make_vec<Param>();
  if (first) split.push_back(*first);
  for (const Param& param : params) {
    if (is_split(param.type)) {
      split_param(param, split);
    } else {
      split.push_back(param);
    }
  }
  return {split.data(), split.size()};
}

Signature Splitter::split_signature(const Signature& signature, bool in_memory) const {
  Signature split = signature;
  if (in_memory) {
    const u64 size = old.module().types.size(signature.results[0].type);
    const Param hidden{.type = old.pointer_type(), .attributes = Param::struct_return, .size = size};
    split.params = split_params(signature.params, &hidden);
    split.results = {};
  } else {
    split.params = split_params(signature.params);
    split.results = split_params(signature.results);
  }
  return split;
}

void Splitter::pass(const Param& param, Value value, Vec<Value>& out) {
  if (is_split(param.type) && converts(param)) return to_params(param, parts(value), out);
  out.append(parts(value));
}

// Defines `value` from the arguments or results that `param` became. `source` gives each by its number.
template <typename Source>
void Splitter::receive(const Param& param, Value value, u32& next, Source source) {
  if (!is_split(param.type)) {
    new_value[value] = source(next++);
    return;
  }
  const u32 first = std::exchange(next, next + split_params({&param, 1}).size());
  Vec<Value> received = make_vec();
  for (u32 index = first; index < next; ++index) received.push_back(source(index));
  if (!converts(param)) return define(value, received);
  Vec<Value> converted = make_vec();
  from_params(param, received, converted);
  define(value, converted);
}

void Splitter::receive_arguments() {
  const Span<const Param> params = old.signature.params;
  if (fresh.signature.params.data() == params.data()) return;
  if (result_in_memory_) result_address_ = build.argument(0);
  Vec<u32> first_part = make_vec<u32>();
  u32 next = result_in_memory_;
  for (const Param& param : params) {
    first_part.push_back(next);
    next += split_params({&param, 1}).size();
  }
  for (const Value value : old.insts.ids()) {
    if (old.op(value) != Op::argument) continue;
    const u32 index = old[value].payload();
    next = first_part[index];
    receive(params[index], value, next, [&](u32 part) { return build.argument(part); });
  }
}

// Calls and returns.

bool Splitter::must_split_call(Value call) const {
  const Signature& signature = old.call(old[call]).signature;
  auto is_split_param = [&](const Param& param) { return is_split(param.type); };
  return std::ranges::any_of(signature.params, is_split_param) ||
         std::ranges::any_of(signature.results, is_split_param) ||
         (is_call(old.op(call)) && returns_in_memory(signature));
}

// `block` is the one that the call ends, if it is a terminator.
void Splitter::split_call(Value call, BlockId block) {
  const Op op = old.op(call);
  const Call whole = old.call(old[call]);
  const bool in_memory = is_call(op) && returns_in_memory(whole.signature);
  Call split = whole;
  split.signature = split_signature(whole.signature, in_memory);

  Vec<Value> operands = make_vec();
  Value memory;
  if (in_memory) {
    const Type type = whole.signature.results[0].type;
    const TypeTable& types = old.module().types;
    const bool forwards = whole.tail == TailCall::required && result_in_memory_;
    memory = forwards ? result_address_ : build.stack_slot({types.size(type), result_alignment(types, type)});
    if (!forwards) split.tail = TailCall::no;
    split.attributes &= ~attribute::writes_no_memory;
    operands.push_back(memory);
  }
  const Values old_operands = old.operands(call);
  for (u32 i = 0; i < whole.signature.params.size(); ++i) pass(whole.signature.params[i], old_operands[i], operands);
  if (is_call(op)) operands.push_back(get(old_operands.back()));

  const BlockId built = build.current_block();
  const Value made = build.call(op, split, operands);
  if (!block) return receive_results(call, made, memory);

  const bool needs_code = in_memory || std::ranges::any_of(whole.signature.results, [&](const Param& result) {
                            return is_split(result.type) && converts(result);
                          });
  if (!needs_code) {
    receive_results(call, made, memory);
    return copy_edges(block, built);
  }
  if (op == Op::asm_br) unsupported("a result of type ", whole.signature.results[0].type, " from 'callbr'");
  const BlockId returned = build.new_block();
  build.start_block(returned);
  receive_results(call, made, memory);
  const Edge normal = copy_edge(old.edges(block)[0]);
  build.br(normal);
  const Edge edges[] = {build.edge(returned, {}, normal.weight), copy_edge(old.edges(block)[1])};
  fresh.blocks[built].edges = fresh.edge_pool.append(edges);
}

void Splitter::receive_results(Value call, Value made, Value memory) {
  if (memory) {
    if (memory != result_address_) load_result(call, memory);
    return;
  }
  const Span<const Param> results = old.call(old[call]).signature.results;
  u32 next = 0;
  for (u32 i = 0; i < results.size(); ++i) {
    const Value result = results.size() == 1 ? call : Value(call.index + 1 + i);
    receive(results[i], result, next, [&](u32 part) { return build.result(made, part); });
  }
}

void Splitter::split_return(Value ret) {
  const Values values = old.operands(ret);
  Vec<Value> operands = make_vec();
  if (result_in_memory_) {
    // A musttail call has written the result itself, and nothing may follow it.
    const Inst& source = old[values[0]];
    if (source.op() != Op::call || old.call(source).tail != TailCall::required)
      store_result(values[0], result_address_);
  } else {
    for (u32 i = 0; i < values.size(); ++i) pass(old.signature.results[i], values[i], operands);
  }
  build.add_list(Op::ret, types::none, operands);
}

}  // namespace lathe::legalize
