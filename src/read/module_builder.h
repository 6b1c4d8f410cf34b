// Fills in a module's globals for either reader, and keeps what the bodies will need to know about them.
#pragma once

#include <vector>

#include "read/attributes.h"
#include "read/initializer.h"
#include "read/intrinsics.h"
#include "read/reader.h"

namespace lathe::read {

class ModuleBuilder {
 public:
  explicit ModuleBuilder(ir::Module& filled)
      : module(filled), constants(filled, arena), initializers_(constants, filled.arena) {}

  // Comes after the triple is set, and before any type is made. `stated` may be empty.
  void set_layout(std::string_view stated, const LayoutSource& layouts);

  // The name must live as long as the module.
  ir::GlobalId add_global(std::string_view name, ir::GlobalKind kind);
  ir::GlobalId add_label(ir::GlobalId function);
  ir::ComdatId add_comdat(std::string_view name, bool deduplicates);

  // Each of these follows the global's linkage, section, alignment and `is_defined`. They take the type as written.
  void declare_variable(ir::GlobalId id, Type type);
  void declare_alias(ir::GlobalId id, Type type);
  // The function's attributes must live as long as the module.
  void declare_function(ir::GlobalId id, const FunctionType& type, const AttributeList& attributes, u64 convention);

  // A variable's initialiser, an alias's aliasee, an ifunc's resolver or a function's personality.
  void set_operand(ir::GlobalId id, ConstantId operand);

  // An entry of llvm.module.flags. The name must live as long as the builder.
  void set_flag(std::string_view name, u64 value);
  void set_flag(std::string_view name, std::string_view value);
  std::optional<u64> flag(std::string_view name) const;

  // Applies the rules that span globals. Each is finished once all have their operands.
  void finish(ir::GlobalId id);

  const Intrinsic& intrinsic(ir::GlobalId id) const { return intrinsics_[id.index]; }
  Span<const ParamAttributes> parameter_attributes(ir::GlobalId id) const { return parameter_attributes_[id.index]; }

  ir::Module& module;
  Arena arena;  // For what only the readers need.
  ConstantPool constants;

 private:
  void digest_special_variable(ir::Global& variable, const Constant& list);
  std::vector<ir::Structor> read_structors(const Constant& list) const;
  void resolve_alias(ir::Global& alias) const;

  InitializerWriter initializers_;
  std::vector<std::pair<std::string_view, u64>> flags_;
  std::vector<Intrinsic> intrinsics_;                              // By GlobalId.
  std::vector<Span<const ParamAttributes>> parameter_attributes_;  // Likewise.
};

ir::CallingConvention calling_convention(u64 number);

}  // namespace lathe::read
