// What both readers do alike outside function bodies: defaults, checks, the llvm.* variables and module flags.

#include "read/module_builder.h"

#include <algorithm>

namespace lathe::read {
namespace {

using ir::Global;
using ir::GlobalId;
using ir::GlobalKind;
using ir::Linkage;

constexpr u32 max_alias_chain = 1024;

// A leading \1 asks for no prefix to be added, and ELF adds none anyway.
std::string_view symbol_name(std::string_view name) {
  if (name.find('\0') != std::string_view::npos) fail("a symbol's name holds a null character");
  return name.substr(name.starts_with('\1'));
}

// As LLVM does, give a large definition the alignment that vector instructions like.
u64 default_alignment(const ir::TypeTable& table, const Global& variable) {
  const Type type = variable.value_type;
  if (!variable.is_defined) return table.alignment(type);
  const u64 preferred = type.is_aggregate() ? table.alignment(type) : table.layout.preferred_alignment(type);
  return variable.size > 16 ? std::max<u64>(preferred, 16) : preferred;
}

void check_linkage(const Global& global) {
  const bool suits_declaration = global.linkage == Linkage::external || global.linkage == Linkage::extern_weak;
  if (global.is_defined ? global.linkage == Linkage::extern_weak : !suits_declaration)
    fail("the linkage of @", global.name, " does not suit a ", global.is_defined ? "definition" : "declaration");
  if (global.linkage == Linkage::common && global.kind != GlobalKind::variable)
    fail("@", global.name, " is common, but not a variable");
}

// A module flag that asks for code that Lathe cannot give, unless it has the one value that changes nothing.
struct RefusedFlag {
  std::string_view name;
  std::string_view harmless;
  std::string_view origin;
};

constexpr RefusedFlag refused_flags[] = {
    {"cf-protection-branch", "0", "-fcf-protection"},
    {"cf-protection-return", "0", "-fcf-protection"},
    {"function_return_thunk_extern", "0", "-mfunction-return"},
    {"kcfi", "0", "-fsanitize=kcfi"},
    {"override-stack-alignment", "16", "-mstack-alignment"},
    {"stack-protector-guard", "tls", "-mstack-protector-guard"},
    {"stack-protector-guard-offset", "", "-mstack-protector-guard-offset"},
    {"stack-protector-guard-reg", "", "-mstack-protector-guard-reg"},
    {"stack-protector-guard-symbol", "", "-mstack-protector-guard-symbol"},
};

void check_flag(std::string_view name, std::string_view value) {
  for (const RefusedFlag& flag : refused_flags)
    if (name == flag.name && value != flag.harmless) unsupported("the module flag \"", name, "\" (", flag.origin, ')');
}

}  // namespace

ir::CallingConvention calling_convention(u64 number) {
  if (number > 1023) fail("bad calling convention ", number);
  return static_cast<ir::CallingConvention>(number);
}

void ModuleBuilder::set_layout(std::string_view stated, const LayoutSource& layouts) {
  module.types.layout = ir::DataLayout(stated.empty() ? layouts.default_layout(module.triple) : stated);
  module.pointer_type = module.types.layout.pointer_type();
}

GlobalId ModuleBuilder::add_global(std::string_view name, GlobalKind kind) {
  Global& global = module.globals.emplace_back();
  global.name = symbol_name(name);
  global.kind = kind;
  intrinsics_.emplace_back();
  parameter_attributes_.emplace_back();
  return GlobalId(module.globals.size() - 1);
}

GlobalId ModuleBuilder::add_label(GlobalId function) {
  const GlobalId id = add_global("", GlobalKind::label);
  module[id].linkage = Linkage::private_;
  module[id].is_defined = true;
  module[id].target = function;
  return id;
}

ir::ComdatId ModuleBuilder::add_comdat(std::string_view name, bool deduplicates) {
  module.comdats.push_back({symbol_name(name), deduplicates});
  return ir::ComdatId(module.comdats.size() - 1);
}

void ModuleBuilder::declare_variable(GlobalId id, Type type) {
  Global& variable = module[id];
  check_linkage(variable);
  variable.value_type = value_type(type);
  variable.size = module.types.size(type);
  if (variable.alignment == 0) variable.alignment = default_alignment(module.types, variable);
  // Annotations live in this section, which is not for the output.
  if (variable.section == "llvm.metadata" && variable.is_local()) variable.linkage = Linkage::available_externally;
}

void ModuleBuilder::declare_alias(GlobalId id, Type type) {
  Global& alias = module[id];
  alias.is_defined = true;
  check_linkage(alias);
  if (!is_value_type(type)) return;
  alias.value_type = type;
  alias.size = module.types.size(type);
}

void ModuleBuilder::declare_function(GlobalId id, const FunctionType& type, const AttributeList& attributes,
                                     u64 convention) {
  Global& function = module[id];
  check_linkage(function);
  function.attributes = &attributes.function;
  parameter_attributes_[id.index] = attributes.params;
  function.signature.convention = calling_convention(convention);
  function.signature.is_variadic = type.is_variadic;
  if (function.is_intrinsic()) {
    if (function.is_defined) fail("the intrinsic @", function.name, " cannot be defined");
    intrinsics_[id.index] = find_intrinsic(module.types, function.name, type, attributes.function.flags);
    // Only a target's intrinsics reach later stages. The others may have types that no Signature can hold.
    if (intrinsic(id).form != Intrinsic::Form::target) return;
  }

  const Span params(module.arena.allocate<ir::Param>(type.params.size()), type.params.size());
  for (size_t i = 0; i < params.size(); ++i) params[i] = {value_type(type.params[i])};
  for (const ParamAttributes& param : attributes.params)
    if (param.index < params.size()) param.apply_to(params[param.index], module.types);
  function.signature.params = params;
  if (type.result.is_void()) return;
  function.signature.results = {module.arena.make(ir::Param{value_type(type.result), attributes.result.flags}), 1};
}

void ModuleBuilder::set_operand(GlobalId id, ConstantId operand) {
  Global& global = module[id];
  const Constant& constant = constants[operand];
  if (global.kind == GlobalKind::function) {
    global.personality = constants.global_or_null(constant);
  } else if (global.kind != GlobalKind::variable) {
    const std::optional<LinkTimeValue> address = constants.evaluate(constant);
    if (!address || !address->symbol || address->minus) unsupported("an alias that is not a global plus an offset");
    global.target = address->symbol;
    global.target_offset = static_cast<i64>(address->addend);
  } else if (constant.type != global.value_type) {
    fail("the initialiser of @", global.name, " has the wrong type");
  } else if (global.is_intrinsic()) {
    digest_special_variable(global, constant);
  } else {
    global.initializer = initializers_.flatten(constant);
  }
}

void ModuleBuilder::digest_special_variable(Global& variable, const Constant& list) {
  if (variable.name == "llvm.global_ctors") {
    module.constructors = read_structors(list);
  } else if (variable.name == "llvm.global_dtors") {
    module.destructors = read_structors(list);
  } else if (variable.name == "llvm.used" || variable.name == "llvm.compiler.used") {
    for (u32 i = 0; list.kind == Constant::Kind::list && i < list.count; ++i) {
      const GlobalId used = constants.global_or_null(constants.member(list, i));
      if (!used) continue;
      module[used].has_unseen_uses = true;
      module[used].is_retained |= variable.name == "llvm.used";
    }
  } else if (variable.section != "llvm.metadata") {
    // Such as llvm.embedded.module, which is ordinary data in a section of its own.
    variable.initializer = initializers_.flatten(list);
    return;
  }
  variable.is_defined = false;
  variable.linkage = Linkage::external;
}

std::vector<ir::Structor> ModuleBuilder::read_structors(const Constant& list) const {
  std::vector<ir::Structor> structors;
  for (u32 i = 0; list.kind == Constant::Kind::list && i < list.count; ++i) {
    const Constant entry = constants.member(list, i);
    if (!entry.type.is_aggregate() || constants.member_count(entry.type) != 3)
      fail("a constructor or destructor needs a priority, a function and a key");
    const GlobalId function = constants.global_or_null(constants.member(entry, 1));
    if (!function) break;
    const u32 priority = std::min<u64>(constants.member(entry, 0).word(0), 65535);
    structors.push_back({priority, function, constants.global_or_null(constants.member(entry, 2))});
  }
  return structors;
}

void ModuleBuilder::set_flag(std::string_view name, u64 value) {
  check_flag(name, concat(value));
  flags_.emplace_back(name, value);
  if (name == "PIE Level") module.is_pie = value != 0;
  if (name == "SemanticInterposition") module.allows_interposition = value != 0;
  if (name == "Dwarf Version") module.metadata.dwarf_version = value;
}

void ModuleBuilder::set_flag(std::string_view name, std::string_view value) { check_flag(name, value); }

std::optional<u64> ModuleBuilder::flag(std::string_view name) const {
  for (const auto& [stated, value] : flags_)
    if (stated == name) return value;
  return std::nullopt;
}

// Leaves the alias pointing at what is not itself an alias.
void ModuleBuilder::resolve_alias(Global& alias) const {
  for (u32 steps = 0; module[alias.target].kind == GlobalKind::alias; ++steps) {
    if (steps == max_alias_chain) fail("the alias @", alias.name, " is part of a cycle");
    const Global& next = module[alias.target];
    alias.target_offset = static_cast<i64>(static_cast<u64>(alias.target_offset) + next.target_offset);
    alias.target = next.target;
  }
  const Global& target = module[alias.target];
  if (alias.is_emitted() && (!target.is_emitted() || target.linkage == Linkage::common))
    fail("@", alias.name, " must point to a definition");
}

void ModuleBuilder::finish(GlobalId id) {
  Global& global = module[id];
  const bool is_hidden = global.visibility != ir::Visibility::normal && global.linkage != Linkage::extern_weak;
  global.is_dso_local |= global.is_local() || is_hidden;
  if (global.kind == GlobalKind::alias || global.kind == GlobalKind::ifunc) resolve_alias(global);
  if (global.kind != GlobalKind::label) return;
  const Global& function = module[global.target];
  if (function.kind != GlobalKind::function || !function.is_defined)
    fail("blockaddress names @", function.name, ", which is not a defined function");
  if (!function.is_emitted()) global.linkage = Linkage::available_externally;
}

}  // namespace lathe::read
