#include "read/body_metadata.h"

#include "ir/dwarf.h"

namespace lathe::read {

using ir::MetadataId;
using ir::Op;
using Anchor = ir::Variable::Anchor;

std::optional<ir::Number> as_number(const Constant& constant) {
  using Kind = Constant::Kind;
  const Type type = constant.type;
  if (constant.kind != Kind::zero && constant.kind != Kind::scalar && constant.kind != Kind::wide) return std::nullopt;
  if (!(type.is_integer() || type.is_float() || type.is_pointer()) || type.bits() > 128) return std::nullopt;
  return ir::Number{type.bits(), {constant.word(0), constant.word(1)}};
}

void BodyMetadata::set_subprogram(MetadataId id) {
  const ir::Entity& subprogram = metadata_[id];
  if (subprogram.kind == ir::MetadataKind::subprogram && metadata_[subprogram.unit].size != 0)
    function_.tables().subprogram = id;
}

void BodyMetadata::declare(ir::Value address, MetadataId variable, std::span<const u64> expression,
                           MetadataId inlined_at) {
  if (!address || metadata_.kind(variable) != ir::MetadataKind::local_variable) return;
  ir::Tables& tables = function_.tables();
  const ir::Inst& inst = function_[address];
  auto add = [&](Anchor anchor, u32 index) {
    tables.variables.push_back({variable, inlined_at, expression, anchor, index});
  };
  if (inst.op() == Op::stack_slot) return add(Anchor::slot, inst.payload());
  if (inst.op() == Op::argument && inst.type().is_pointer()) return add(Anchor::parameter, inst.payload());
  if (inst.op() != Op::dynamic_alloca) return;
  // Passes keep an instruction's location, so one that no other has can serve as its name.
  ir::LocationId& location = function_.locations[address];
  location = tables.locations.add(location ? ir::Location(tables.locations[location]) : ir::Location());
  add(Anchor::dynamic_alloca, location.index);
}

// The expression is on the stored value, so all that it may say of the home is which part of the variable it is.
void BodyMetadata::assign(ir::Value address, MetadataId variable, std::span<const u64> expression,
                          std::span<const u64> address_expression, MetadataId inlined_at) {
  const bool is_plain =
      expression.empty() || (expression.size() == 3 && expression[0] == ir::dwarf::DW_OP_LLVM_fragment);
  if (is_plain && address_expression.empty() && address && function_.op(address) == Op::stack_slot)
    declare(address, variable, expression, inlined_at);
}

}  // namespace lathe::read
