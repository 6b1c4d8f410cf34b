#include "explain/lineage.h"

#include <algorithm>
#include <set>

#include "ir/cfg.h"

namespace lathe::explain {
namespace {

using ir::Op;
using ir::Value;

// In place of a column, it tells our locations from those of the debug information.
constexpr u32 own_mark = ~0U;
constexpr u32 hidden_parameter = ~0U;

bool is_leaf(const ir::Function& function, Value value) { return function[value].has(ir::OpInfo::leaf); }

// For each parameter, the one in the source that it is a part of.
std::vector<u32> parameter_origins(const ir::Function& function) {
  const ir::Signature& signature = function.signature;
  const bool returns_in_memory = signature.results.empty() && !function.global().signature.results.empty();
  std::vector<u32> origins;
  u32 origin = 0;
  for (const ir::Param& param : signature.params) {
    const bool is_hidden = origins.empty() && returns_in_memory && param.has(ir::Param::struct_return);
    origins.push_back(is_hidden ? hidden_parameter : origin);
    if (!is_hidden) origin += param.aggregate.is_void() ? param.part + 1 == param.part_count : param.ends_aggregate;
  }
  return origins;
}

template <typename Visit>
void each_slot_operand(const ir::Function& function, Visit visit) {
  for (const Value user : function.insts.ids()) {
    if (is_leaf(function, user)) continue;
    const Span<const Value> operands = function.operands(user);
    for (u32 i = 0; i < operands.size(); ++i)
      if (function.op(operands[i]) == Op::stack_slot) visit(user, i, function[operands[i]].payload());
  }
}

bool names_register(const machine::Operand& operand) {
  return operand.is_vreg() || operand.kind == machine::OperandKind::spilled;
}

// What the allocator adds has the location of a neighbour, but is about its own operands.
bool is_added_by_allocator(const machine::Function& function, const machine::Inst& inst) {
  namespace generic = machine::generic;
  if (inst.opcode == generic::move || inst.opcode == generic::spill || inst.opcode == generic::reload) return true;
  const Span<const machine::Operand> operands = function.operands(inst);
  return !operands.empty() && operands[0].is_vreg() && operands[0].is_def() &&
         function.vregs[operands[0].vreg()].has_recipe();
}

}  // namespace

Node Lineage::add(Node parent) {
  const Node node(story_.parents.size());
  story_.parents.emplace_back();
  link(node, parent);
  return node;
}

void Lineage::link(Node child, Node parent) {
  if (!child || !parent) return;
  std::vector<Node>& parents = story_.parents[child.index];
  if (!std::ranges::count(parents, parent)) parents.push_back(parent);
}

ir::LocationId Lineage::location_for(const ir::Function& function, Node node) {
  return function.tables().locations.add({.line = node.index, .column = own_mark});
}

Node Lineage::of(const ir::Function& function, ir::LocationId id) {
  if (!id) return {};
  const ir::Location& location = function.tables().locations[id];
  return location.column == own_mark && !location.scope ? Node(location.line) : Node();
}

Node Lineage::of(const ir::Function& function, Value value) const {
  const u32 payload = function[value].payload();
  switch (function.op(value)) {
    case Op::argument: return payload < arguments_.size() ? arguments_[payload] : Node();
    case Op::stack_slot: return payload < slots_.size() ? slots_[payload] : Node();
    case Op::result: return of(function, Value(value.index - payload - 1));
    default: return is_leaf(function, value) ? Node() : of(function, function.locations[value]);
  }
}

void Lineage::attach(ir::Function& function) {
  function.tables().tracer = this;
  while (arguments_.size() < function.signature.params.size()) arguments_.push_back(add());
  slots_.assign(function.tables().slots.size(), {});
  each_slot_operand(function, [&](Value user, u32 position, u32 slot) {
    if (const auto found = slot_operands_.find({of(function, user), position}); found != slot_operands_.end())
      slots_[slot] = found->second;
  });
}

void Lineage::prepare_for_storing(const ir::Function& function) {
  slot_operands_.clear();
  each_slot_operand(function, [&](Value user, u32 position, u32 slot) {
    if (slot < slots_.size()) slot_operands_[{of(function, user), position}] = slots_[slot];
  });
}

void Lineage::parsed(std::string_view statement, ir::Function& function, Value first, Value result) {
  const Node node = add();
  statements_.push_back({statement, node});
  const ir::LocationId location = location_for(function, node);
  for (Value value = first; value.index < function.insts.size(); ++value.index) function.locations[value] = location;
  if (result) results_.emplace_back(result, node);
}

void Lineage::fired(const char* rule, const ir::Function& function, ir::LocationId location) {
  firings_.push_back({rule, of(function, location)});
}

void Lineage::renew(ir::Function& function) {
  for (const Value value : function.insts.ids())
    if (!is_leaf(function, value)) function.locations[value] = location_for(function, add(of(function, value)));
  slots_.resize(function.tables().slots.size());
  for (Node& node : slots_) node = add(node);
  for (Node& node : arguments_) node = add(node);
  // A statement may have been folded into a value that was there already.
  for (const auto& [result, statement] : std::exchange(results_, {})) link(of(function, result), statement);
}

void Lineage::rebuilt(const ir::Function& old, ir::Function& fresh, const IdVec<Value, Value>& new_value) {
  std::vector<Node> old_nodes;
  for (const Value value : old.insts.ids()) old_nodes.push_back(of(old, value));
  if (old.signature.params.data() != fresh.signature.params.data()) follow_split_arguments(old, fresh);
  renew(fresh);
  for (const Value value : new_value.ids())
    if (new_value[value]) link(of(fresh, new_value[value]), old_nodes[value.index]);
}

void Lineage::follow_split_arguments(const ir::Function& old, const ir::Function& fresh) {
  const std::vector<u32> old_origins = parameter_origins(old);
  std::vector<Node> parts;
  for (const u32 origin : parameter_origins(fresh)) {
    parts.push_back(add());
    for (u32 i = 0; i < old_origins.size(); ++i)
      if (old_origins[i] == origin) link(parts.back(), arguments_[i]);
  }
  arguments_ = parts;
}

void Lineage::renew_selected(machine::Function& function) {
  const ir::Function& source = function.source;
  std::vector<Node>& registers = story_.registers;
  while (registers.size() < function.vregs.size()) registers.push_back(add());
  for (const auto& [value, vreg] : assignments_) link(registers[vreg], of(source, value));

  std::map<Node, std::vector<Node>> made_for;
  for (const ir::BlockId block : function.order) {
    for (machine::Inst& inst : function.code(block)) {
      const Node origin = of(source, inst.location), node = add(origin);
      made_for[origin].push_back(node);
      inst.location = location_for(source, node);
      for (const machine::Operand& operand : function.operands(inst)) {
        if (!operand.is_vreg() || !operand.is_def()) continue;
        const Node defined = registers[operand.value];
        if (story_.parents[defined.index].empty()) link(defined, origin);  // A temporary.
        link(node, defined);
      }
    }
  }
  link_folded(source, std::move(made_for));
}

// A value with neither code nor a register of its own, such as an address or a comparison, is in its users' code.
void Lineage::link_folded(const ir::Function& source, std::map<Node, std::vector<Node>> made_for) {
  std::vector<bool> stands_alone(source.insts.size());
  for (const auto& [value, vreg] : assignments_) stands_alone[value.index] = true;
  std::vector<std::set<Node>> users_code(source.insts.size());
  const Vec<ir::BlockId> order = ir::reverse_post_order(source);
  for (u32 position = order.size(); position-- > 0;) {
    const ir::Block& block = source.blocks[order[position]];
    for (u32 index = block.terminator.index + 1; index-- > block.first;) {
      const Value value(index);
      if (is_leaf(source, value)) continue;
      std::vector<Node>& code = made_for[of(source, value)];
      if (code.empty() && !stands_alone[index]) {
        code.assign(users_code[index].begin(), users_code[index].end());
        for (const Node node : code) link(node, of(source, value));
      }
      for (const Value operand : source.operands(value)) users_code[operand.index].insert(code.begin(), code.end());
    }
  }
}

void Lineage::renew(machine::Function& function, bool was_just_allocated) {
  std::vector<Node>& registers = story_.registers;
  while (registers.size() < function.vregs.size()) registers.push_back(add());
  for (const ir::BlockId block : function.order) {
    for (machine::Inst& inst : function.code(block)) {
      const bool is_added = was_just_allocated && is_added_by_allocator(function, inst);
      const Node origin = is_added ? Node() : of(function.source, inst.location), node = add(origin);
      inst.location = location_for(function.source, node);
      for (const machine::Operand& operand : function.operands(inst))
        if (!origin && names_register(operand) && (is_added || operand.is_def())) link(node, registers[operand.value]);
    }
  }
}

}  // namespace lathe::explain
