#include "ir/builder.h"

#include <algorithm>

#include "ir/fold.h"
#include "ir/growing_dominators.h"
#include "support/error.h"

namespace lathe::ir {
namespace {

u32 hash(const Function& function, const Inst& inst) {
  constexpr u64 multiplier = 0x9e3779b97f4a7c15;
  u64 state = (u64{inst.payload()} << 32 | inst.type().raw() << 8 | static_cast<u8>(inst.op())) * multiplier;
  if (!inst.has_list()) return ((state >> 29 ^ state) + inst.bits()) * multiplier >> 32;
  for (const Value operand : function.operands(inst)) state = (state + operand.index) * multiplier;
  return state >> 32;
}

bool equal(const Function& function, const Inst& a, const Inst& b) {
  if (!a.has_list()) return a == b;
  return a.op() == b.op() && a.type() == b.type() && a.payload() == b.payload() &&
         std::ranges::equal(function.operands(a), function.operands(b));
}

}  // namespace

Builder::Builder(Function& function, Mode mode) : function_(function), mode_(mode), numbered_(function.arena()) {}

void Builder::reserve(u32 count) {
  function_.insts.reserve(function_.insts.size() + count);
  function_.locations.reserve(function_.insts.size() + count);
  if (is_optimizing() && count > numbered_.size()) grow_numbering(std::bit_ceil(count + count / 4));
}

void Builder::start_block(BlockId block) {
  assert(!block_);
  block_ = block;
  function_.blocks[block].first = function_.insts.size();
  function_.order.push_back(block);
}

Value Builder::phi(Type type) {
  Block& block = function_.blocks[block_];
  assert(block.first + block.phi_count == function_.insts.size());
  return append({Op::phi, type, {}, {}, block.phi_count++});
}

void Builder::br(const Edge& to) {
  set_edges({&to, 1});
  append({Op::br, {}});
}

void Builder::cond_br(Value condition, const Edge& if_true, const Edge& if_false) {
  const Edge edges[] = {if_true, if_false};
  set_edges(edges);
  append({Op::cond_br, {}, condition});
}

Value Builder::constant(Type type, u64 bits) {
  if (type.is_vector()) {
    const Vec<Value> lanes(function_.arena(), type.lanes(), constant(type.element(), bits));
    return add_list(Op::vector_constant, type, lanes);
  }
  if (type.bits() > 64) return wide_constant(type, {&bits, 1});
  return add(Inst::with_bits(Op::constant, type, bits & low_mask(type.bits())));
}

Value Builder::signed_constant(Type type, i64 value) {
  if (type.element_bits() <= 64 || value >= 0) return constant(type, value);
  Vec<u64> words(function_.arena(), (type.element_bits() + 63) / 64, ~u64{0});
  words[0] = value;
  const Value lane = wide_constant(type.element(), words);
  return type.is_vector() ? build_vector(type, Vec<Value>(function_.arena(), type.lanes(), lane)) : lane;
}

Value Builder::wide_constant(Type type, Span<const u64> words) {
  if (type.bits() <= 64) return constant(type, words.empty() ? 0 : words[0]);
  Vec<u64>& pool = function_.tables().words;
  const u32 start = pool.size();
  for (u32 bit = 0; bit < type.bits(); bit += 64)
    pool.push_back(bit / 64 < words.size() ? words[bit / 64] & low_mask(type.bits() - bit) : 0);
  return append({Op::wide_constant, type, {}, {}, start});
}

Value Builder::external_address(std::string_view name) {
  return add({Op::external_address, function_.pointer_type(), {}, {}, function_.tables().external(name)});
}

Value Builder::stack_slot(const StackSlot& slot) {
  return add({Op::stack_slot, function_.pointer_type(), {}, {}, function_.tables().slots.add(slot).index});
}

Value Builder::placeholder(Type type) {
  has_placeholders_ = true;
  return append({Op::forward, type, {}, {}, Value().index});
}

Value Builder::add_list(Op op, Type type, Values operands, u32 payload) {
  return add(Inst::with_list(op, type, function_.lists.append(operands), payload));
}

Value Builder::offset_pointer(Value pointer, i64 offset, u32 flags) {
  if (offset == 0) return pointer;
  const Inst base = function_[pointer];
  if (base.op() == Op::global_address) return global_address(base.type(), base.global(), base.bits() + offset);
  return binary(Op::ptr_add, pointer, signed_constant(base.type().as_integer(), offset), flags);
}

Value Builder::build_vector(Type type, Values lanes) {
  const bool is_constant = std::ranges::all_of(lanes, [&](Value lane) {
    const Op op = function_.op(lane);
    return op == Op::constant || op == Op::wide_constant || op == Op::undef;
  });
  return add_list(is_constant ? Op::vector_constant : Op::build_vector, type, lanes);
}

Value Builder::shuffle(Value a, Value b, Span<const i32> mask) {
  return add(
      {Op::shuffle, Type::vector(type(a).element(), mask.size()), a, b, function_.tables().masks.append(mask).start});
}

Value Builder::call(Op op, const Call& details, Values operands) {
  Vec<Call>& calls = function_.tables().calls;
  calls.push_back(details);
  const Span<const Param> results = details.signature.results;
  const Type type = results.empty() ? types::none : results.size() == 1 ? results[0].type : types::results;
  const Value value = append(Inst::with_list(op, type, function_.lists.append(operands), calls.size() - 1));
  if (results.size() > 1) add_results(results);
  return value;
}

void Builder::add_results(Span<const Param> results) {
  for (u32 i = 0; i < results.size(); ++i) append({Op::result, results[i].type, {}, {}, i});
}

Value Builder::add_with_care(Inst inst) {
  const bool merges =
      is_optimizing() && inst.has(OpInfo::floating) && !(function_.is_strict && inst.has(OpInfo::rounds));
  if (!inst.has(OpInfo::leaf)) {
    if (merges)
      if (const Value folded = fold(*this, inst)) return folded;
    if (filter && !filter->accepts(inst)) return filter->replace(inst);
  }
  return merges ? number(inst) : append(inst);
}

Value Builder::number(const Inst& inst) {
  if (numbered_count_ * 2 >= numbered_.size()) grow_numbering(std::max<u32>(32, numbered_.size() * 4));
  const u32 mask = numbered_.size() - 1;
  u32 at = hash(function_, inst) & mask;
  while (numbered_[at].value && !equal(function_, inst, function_[numbered_[at].value])) at = (at + 1) & mask;
  const auto [found, home] = numbered_[at];
  if (found && (home == block_ || inst.has(OpInfo::leaf) || (dominators && dominators->dominates(home, block_))))
    return found;
  numbered_count_ += !found;
  numbered_[at] = {append(inst), block_};
  return numbered_[at].value;
}

void Builder::grow_numbering(u32 size) {
  const Span<const Numbered> entries = numbered_;
  numbered_ = Vec<Numbered>(function_.arena(), size);
  const u32 mask = numbered_.size() - 1;
  for (const Numbered& entry : entries) {
    if (!entry.value) continue;
    u32 at = hash(function_, function_[entry.value]) & mask;
    while (numbered_[at].value) at = (at + 1) & mask;
    numbered_[at] = entry;
  }
}

void Builder::finish() {
  if (!has_placeholders_) return;
  auto replace = [&](Value& value) {
    for (u32 steps = 0; function_.op(value) == Op::forward; ++steps) {
      value = Value(function_[value].payload());
      if (!value || steps == function_.insts.size()) fail("a value is used but never defined");
    }
  };
  for (Inst& inst : function_.insts)
    for (Value& operand : function_.operands(inst)) replace(operand);
  for (const BlockId block : function_.order)
    for (const Edge& edge : function_.edges(block))
      for (Value& argument : function_.arguments(edge)) replace(argument);
  has_placeholders_ = false;
}

}  // namespace lathe::ir
