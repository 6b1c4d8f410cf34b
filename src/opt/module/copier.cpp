#include "opt/module/copier.h"

#include <vector>

namespace lathe::opt {

using namespace ir;

namespace {

constexpr u32 own_call_bit = 1U << 31;
constexpr u32 max_call_depth = 256;  // A longer chain of inlined calls loses its outer part.

MetadataId as_call_site(LocationId id) { return MetadataId(own_call_bit | id.index); }

LocationId as_own_location(const Tables& tables, MetadataId id) {
  const u32 index = id.index ^ own_call_bit;
  return id.index >= own_call_bit && index < tables.locations.size() ? LocationId(index) : LocationId();
}

}  // namespace

Copier::Copier(const Function& source, Builder& build)
    : source_(source),
      build_(build),
      from_(source.tables()),
      to_(build.function().tables()),
      values_(build.function().arena(), source.insts.size()),
      blocks_(build.function().arena(), source.block_count()),
      slots_(build.function().arena(), from_.slots.size()),
      locations_(build.function().arena(), from_.locations.size()),
      operands_(build.function().arena()) {}

// Each inlined copy needs a call site of its own, even where two calls share a location.
void Copier::inline_here(Span<const Value> arguments) {
  is_inlining_ = true;
  arguments_ = arguments;
  call_location_ = build_.location;
  if (call_location_ && from_.subprogram) call_ = as_call_site(to_.locations.add(to_.locations[call_location_]));
}

void Copier::start_block(BlockId block) {
  build_.start_block(blocks_[block]);
  for (const Value phi : source_.phis(block)) {
    locate(phi);
    values_[phi] = build_.phi(source_.type(phi));
  }
}

Span<const Value> Copier::operands(Value value) {
  // A vector constant has operands too, so all are made before any is listed.
  for (const Value operand : source_.operands(value)) get(operand);
  operands_.clear();
  for (const Value operand : source_.operands(value)) operands_.push_back(values_[operand]);
  return operands_;
}

Value Copier::copy(Value value) {
  Inst inst = source_[value];
  if (inst.op() == Op::argument && is_inlining_) return values_[value] = arguments_[inst.payload()];
  if (inst.has_list()) return values_[value] = build_.add_list(inst.op(), inst.type(), operands(value), payload(inst));
  inst.set_payload(payload(inst));
  for (u32 i = 0, count = info(inst.op()).operands; i < count; ++i) inst[i] = get(inst[i]);
  return values_[value] = build_.add(inst);
}

// The edges come after the terminator, as an invoke's may carry its result.
void Copier::copy_terminator(BlockId block) {
  Function& function = build_.function();
  const BlockId built = build_.current_block();
  copy(source_.terminator(block));
  function.blocks[built].edges = function.edge_pool.append(source_.edges(block));
  for (Edge& edge : function.edges(built)) {
    const Span<const Value> arguments = source_.arguments(edge);
    for (const Value argument : arguments) get(argument);
    edge = {blocks_[edge.target], edge.weight, function.lists.size()};
    for (const Value argument : arguments) function.lists.push_back(values_[argument]);
  }
}

SlotId Copier::slot(SlotId id) { return slots_[id] ? slots_[id] : slots_[id] = to_.slots.add(from_.slots[id]); }

u32 Copier::payload(const Inst& inst) {
  switch (inst.op()) {
    case Op::wide_constant: return to_.words.append(source_.wide_words(inst)).start;
    case Op::shuffle: return to_.masks.append(source_.mask(inst)).start;
    case Op::external_address: return to_.external(from_.externals[inst.payload()]);
    case Op::stack_slot:
    case Op::lifetime_start:
    case Op::lifetime_end: return slot(SlotId(inst.payload())).index;
    case Op::call:
    case Op::invoke:
    case Op::inline_asm:
    case Op::asm_br: to_.calls.push_back(source_.call(inst)); return to_.calls.size() - 1;
    case Op::landing_pad:
      to_.landing_pads.push_back(from_.landing_pads[inst.payload()]);
      return to_.landing_pads.size() - 1;
    default: return inst.payload();
  }
}

LocationId Copier::location(LocationId id, u32 depth) {
  if (!id || (is_inlining_ && !call_)) return call_location_;
  if (locations_[id]) return locations_[id];
  Location copied = from_.locations[id];
  copied.inlined_at = call_site(copied.inlined_at, depth + 1);
  return locations_[id] = to_.locations.add(copied);
}

MetadataId Copier::call_site(MetadataId id, u32 depth) {
  if (!id || depth > max_call_depth) return call_;
  if (const LocationId own = as_own_location(from_, id)) return as_call_site(location(own, depth));
  const Location* node = source_.module().metadata.location(id);
  if (!node) return call_;
  if (!is_inlining_) return id;
  if (const auto found = earlier_calls_.find(id.index); found != earlier_calls_.end()) return found->second;
  Location copied = *node;
  copied.inlined_at = call_site(node->inlined_at, depth + 1);
  return earlier_calls_[id.index] = as_call_site(to_.locations.add(copied));
}

void Copier::copy_variables() {
  if (is_inlining_ && !call_) return;
  for (Variable variable : from_.variables) {
    switch (variable.anchor) {
      case Variable::Anchor::slot: variable.index = slots_[SlotId(variable.index)].index; break;
      case Variable::Anchor::dynamic_alloca: variable.index = locations_[LocationId(variable.index)].index; break;
      case Variable::Anchor::parameter:
        if (is_inlining_) continue;
    }
    if (variable.index == SlotId().index) continue;
    variable.inlined_at = call_site(variable.inlined_at, 0);
    to_.variables.push_back(variable);
  }
}

void publish_call_sites(Function& function, Metadata& metadata) {
  Tables& tables = function.tables();
  std::vector<MetadataId> nodes(tables.locations.size());
  auto publish = [&](MetadataId& call) {
    const LocationId own = as_own_location(tables, call);
    if (!own) return;
    if (!nodes[own.index]) nodes[own.index] = metadata.add();
    call = nodes[own.index];
  };
  for (Location& location : tables.locations) publish(location.inlined_at);
  for (Variable& variable : tables.variables) publish(variable.inlined_at);
  for (const LocationId id : tables.locations.ids())
    if (nodes[id.index]) metadata.define_location(nodes[id.index], tables.locations[id]);
}

}  // namespace lathe::opt
