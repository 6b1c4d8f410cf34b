// Finds where the address of each variable ended up.
//
// A variable has one place for its whole scope, so the address must be a stack slot's, or be kept in one from when it
// is known. The fast allocator gives each spilled value a slot of its own; the global one shares them.
#include "machine/describe.h"

#include <algorithm>

#include "emit/dwarf/dwarf.h"
#include "machine/target.h"

namespace lathe::machine {
namespace {

using emit::dwarf::Home;
using Anchor = ir::Variable::Anchor;

bool is_whole_pointer(const ir::Param& param) {
  return param.type.is_pointer() && param.original.is_void() && param.aggregate.is_void();
}

class HomeFinder {
 public:
  explicit HomeFinder(const Function& function) : function_(function), legal_index_(function.arena()) {}

  Home find(const ir::Variable& variable) {
    switch (variable.anchor) {
      case Anchor::slot: return in_slot(SlotId(variable.index), Home::Kind::at_offset);
      case Anchor::parameter: return of_parameter(variable.index);
      case Anchor::dynamic_alloca: return of_dynamic_alloca(ir::LocationId(variable.index));
    }
    return {};
  }

 private:
  Home in_slot(SlotId id, Home::Kind kind) const {
    if (!id || function_.slots[id].base == no_reg) return {};
    const Slot& slot = function_.slots[id];
    return {kind, function_.target.registers.dwarf_numbers[slot.base], slot.offset};
  }

  Home spilled(VReg vreg) const {
    return vreg && !function_.options.optimize ? in_slot(function_.vregs[vreg].slot, Home::Kind::stored) : Home();
  }

  // The legaliser splits other parameters, and may put a pointer to the result first. So pointers pair up from the end.
  void match_pointer_parameters() {
    const Span<const ir::Param> original = function_.source.global().signature.params;
    const Span<const ir::Param> legal = function_.source.signature.params;
    legal_index_.resize(original.size());
    for (u32 index = original.size(), match = legal.size(); index-- > 0;) {
      if (!is_whole_pointer(original[index])) continue;
      while (match > 0 && !is_whole_pointer(legal[--match])) continue;
      legal_index_[index] = match;
    }
  }

  Home of_parameter(u32 original_index) {
    if (legal_index_.empty()) match_pointer_parameters();
    const u32 index = legal_index_[original_index];
    if (index >= function_.parameters.size()) return {};
    const Operand& arrival = function_.parameters[index];
    if (arrival.is_vreg()) return spilled(arrival.vreg());
    if (arrival.kind != OperandKind::slot) return {};
    const bool is_copy = function_.source.signature.params[index].has(ir::Param::by_value);
    return in_slot(SlotId(arrival.value), is_copy ? Home::Kind::at_offset : Home::Kind::stored);
  }

  Home of_dynamic_alloca(ir::LocationId location) const {
    const auto& allocas = function_.dynamic_allocas;
    const DynamicAlloca* found = std::ranges::lower_bound(
        allocas, location.index, {}, [](const DynamicAlloca& entry) { return entry.location.index; });
    return found != allocas.end() && found->location == location ? spilled(found->address) : Home();
  }

  const Function& function_;
  Vec<u32> legal_index_;  // Of each original parameter that is a pointer.
};

}  // namespace

void describe_function(const Function& function, const CodeMap& code, const emit::Format& format, Arena& output,
                       emit::Fragment& fragment) {
  const ir::Tables& tables = function.source.tables();
  if (!tables.subprogram) return;
  HomeFinder finder(function);
  Vec<Home> homes(function.arena());
  for (const ir::Variable& variable : tables.variables) homes.push_back(finder.find(variable));
  fragment.debug = emit::dwarf::describe_function(function.source, format, code.rows, fragment.end, homes, output);
}

}  // namespace lathe::machine
