#include "read/body_metadata.h"

#include <utility>

#include "ir/dwarf.h"

namespace lathe::read {
namespace {

using ir::MetadataId;
using ir::Op;
using Anchor = ir::Variable::Anchor;

// Each store to a variable has an assignment. Its expression is about the stored value, so it suits the address too
// only if it says no more than which part of the variable that is.
bool reveals_home(const BodyMetadata::Record& assignment) {
  const Span<const u64> expression = assignment.expression;
  return assignment.address_expression->empty() &&
         (expression.empty() || (expression.size() == 3 && expression[0] == ir::dwarf::DW_OP_LLVM_fragment));
}

}  // namespace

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

void BodyMetadata::locate_as_before() {
  ir::Tables& tables = function_.tables();
  for (const ir::Value value : IdRange<ir::Value>{first_built_, function_.insts.size()})
    function_.locations[value] = last_;
  if (std::exchange(awaits_location_, false) && last_)
    tables.variables.back().inlined_at = tables.locations[last_].inlined_at;
}

void BodyMetadata::add(const Record& record) {
  if (!record.address || metadata_.kind(record.variable) != ir::MetadataKind::local_variable) return;
  ir::Tables& tables = function_.tables();
  const ir::Inst& inst = function_[record.address];
  if (record.address_expression && (inst.op() != Op::stack_slot || !reveals_home(record))) return;

  ir::Variable variable{record.variable, record.inlined_at.value_or(MetadataId()), record.expression, Anchor::slot,
                        inst.payload()};
  if (inst.op() == Op::argument && inst.type().is_pointer()) {
    variable.anchor = Anchor::parameter;
  } else if (inst.op() == Op::dynamic_alloca) {
    // Passes keep an instruction's location, so one that no other has can serve as its name.
    ir::LocationId& location = function_.locations[record.address];
    location = tables.locations.add(location ? tables.locations[location] : ir::Location());
    variable.anchor = Anchor::dynamic_alloca;
    variable.index = location.index;
  } else if (inst.op() != Op::stack_slot) {
    return;
  }
  tables.variables.push_back(variable);
  awaits_location_ = !record.inlined_at;
}

}  // namespace lathe::read
