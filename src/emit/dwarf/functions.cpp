// The entries of functions: their scopes, the calls inlined into them, and their variables (DWARF 5, section 3.3).
//
// Compiled code gets an entry that is complete in itself. A subprogram gets another, the one that references lead
// to, if it is only declared or if something was inlined from it.
#include <algorithm>
#include <tuple>

#include "emit/dwarf/describer.h"

namespace lathe::emit::dwarf {
namespace {

bool is_parameter(const Entity& variable) { return variable.number != 0; }
// Whether it stands for a subprogram as such, and not for any of its code.
bool is_abstract(const Scope& scope) { return scope.depth == 0 && scope.ranges.empty(); }

}  // namespace

void Describer::write_function(const Fragment& fragment) {
  static constexpr u8 frame_base[] = {DW_OP_call_frame_cfa};
  const Span<const Scope> scopes = fragment.debug->scopes;
  const Entity& subprogram = metadata_[scopes[0].entity];
  enter_namespace(subprogram.declaration ? MetadataId() : subprogram.scope);
  out_.begin(DW_TAG_subprogram);
  out_.code_range(fragment.function, scopes[0].ranges[0]);
  out_.expression(DW_AT_frame_base, frame_base);
  add_subprogram_attributes(subprogram);

  for (const Scope& scope : scopes) {
    for (; !open_scopes_.empty() && open_scopes_.back() >= scope.depth; open_scopes_.pop_back()) out_.end();
    collect_locals(scope);
    if (scope.depth > 0 && !begin_inner_scope(fragment.function, scope)) continue;
    open_scopes_.push_back(scope.depth);
    write_locals(scope);
  }
  for (; !open_scopes_.empty(); open_scopes_.pop_back()) out_.end();
}

void Describer::write_subprogram(MetadataId id) {
  const Entity& subprogram = metadata_[id];
  out_.begin(DW_TAG_subprogram, id);
  add_subprogram_attributes(subprogram);
  if (subprogram.has(Entity::definition)) {
    out_.number(DW_AT_inline, DW_INL_inlined);
    const Scope scope{.entity = id};
    collect_locals(scope);
    write_locals(scope);
  } else {
    out_.flag(DW_AT_declaration, true);
    write_parameter_types(subprogram.type);
    write_templates(subprogram.templates);
  }
  out_.end();
}

void Describer::add_subprogram_attributes(const Entity& subprogram) {
  auto result_of = [&](const Entity& function) {
    const Span<const MetadataId> types = metadata_.list(metadata_[function.type].elements);
    return types.empty() ? MetadataId() : types[0];
  };
  const Entity& declaration = metadata_[subprogram.declaration];
  if (declaration.kind == MetadataKind::subprogram && !declaration.has(Entity::definition)) {
    refer(DW_AT_specification, subprogram.declaration);
    if (subprogram.line != declaration.line || subprogram.file != declaration.file) add_source(subprogram);
    if (metadata_.string(subprogram.linkage_name) != metadata_.string(declaration.linkage_name))
      out_.string(DW_AT_linkage_name, subprogram.linkage_name);
    // Only the definition knows what `auto` stands for.
    if (result_of(subprogram) != result_of(declaration)) refer(DW_AT_type, result_of(subprogram));
    return;
  }
  add_name_and_source(subprogram);
  out_.string(DW_AT_linkage_name, subprogram.linkage_name);
  refer(DW_AT_type, result_of(subprogram));
  add_accessibility(subprogram);
  out_.flag(DW_AT_external, !subprogram.has(Entity::local));
  out_.flag(DW_AT_prototyped, subprogram.has(Entity::prototyped));
  out_.flag(DW_AT_artificial, subprogram.has(Entity::artificial));
  out_.flag(DW_AT_explicit, subprogram.has(Entity::explicit_));
  out_.flag(DW_AT_reference, subprogram.has(Entity::lvalue_method));
  out_.flag(DW_AT_rvalue_reference, subprogram.has(Entity::rvalue_method));
  out_.flag(DW_AT_noreturn, subprogram.has(Entity::no_return));
  out_.flag(DW_AT_deleted, subprogram.has(Entity::deleted));
  out_.flag(DW_AT_main_subprogram, subprogram.has(Entity::main));
  if (!subprogram.has(Entity::virtuality)) return;
  out_.number(DW_AT_virtuality, subprogram.traits & Entity::virtuality);
  new_expression().byte(DW_OP_constu);
  expression_.uleb(subprogram.offset);
  out_.expression(DW_AT_vtable_elem_location, expression_.bytes);
  refer(DW_AT_containing_type, subprogram.extra);
}

// A block that declares nothing gets no entry, and its children go in its parent's.
bool Describer::begin_inner_scope(ir::GlobalId function, const Scope& scope) {
  if (metadata_.kind(scope.entity) == MetadataKind::block) {
    if (locals_.empty() && (scope.inlined_at || metadata_.children(scope.entity).empty())) return false;
    out_.begin(DW_TAG_lexical_block);
  } else {
    const ir::Location& call = *metadata_.location(scope.inlined_at);
    out_.begin(DW_TAG_inlined_subroutine);
    refer(DW_AT_abstract_origin, scope.entity);
    out_.number(DW_AT_call_file, lines_.number_of(metadata_[call.scope].file));
    out_.number(DW_AT_call_line, call.line);
    out_.number(DW_AT_call_column, call.column);
  }
  if (scope.ranges.size() == 1) {
    out_.code_range(function, scope.ranges[0]);
  } else {
    out_.section_offset(DW_AT_ranges, ranges_.section(), ranges_.add_scope(function, scope.ranges));
  }
  return true;
}

// Fills `locals_` with the parameters in their order, and then the variables. Those that have no place are listed
// too, so that a debugger calls them optimised out. Inlined copies are many, so they list only the parameters among
// those; and with no place for anything they list nothing, and inherit their origin's.
void Describer::collect_locals(const Scope& scope) {
  locals_.clear();
  if (scope.inlined_at && scope.locals.empty()) return;
  const bool lists_all = !scope.inlined_at && !is_abstract(scope);
  Span<const Local> placed = scope.locals;
  for (const MetadataId id : metadata_.children(scope.entity)) {
    if (!placed.empty() && placed[0].variable == id) {
      locals_.push_back(placed[0]);
      placed = placed.subspan(1);
    } else if (metadata_.kind(id) == MetadataKind::local_variable && (lists_all || is_parameter(metadata_[id]))) {
      locals_.push_back({id});
    }
  }
  std::ranges::sort(locals_, {}, [&](const Local& local) {
    const Entity& variable = metadata_[local.variable];
    return std::tuple(variable.number - 1, variable.line, local.variable.index);
  });
}

void Describer::write_locals(const Scope& scope) {
  for (const Local& local : locals_) {
    // What refers to a parameter is an inlined copy of it. What refers to a variable is an array that it bounds.
    const bool is_argument = is_parameter(metadata_[local.variable]);
    if (is_argument && scope.inlined_at) {
      out_.begin(DW_TAG_formal_parameter);
      out_.reference(DW_AT_abstract_origin, local.variable);
      out_.expression(DW_AT_location, local.location);
      out_.end();
    } else {
      write_local(local, !is_argument || is_abstract(scope));
    }
  }
  if (scope.inlined_at) return;
  const Entity& entity = metadata_[scope.entity];
  if (const auto types = metadata_.list(metadata_[entity.type].elements); types.size() > 1 && !types.back()) {
    out_.begin(DW_TAG_unspecified_parameters);
    out_.end();
  }
  write_templates(entity.templates);
  write_children(scope.entity);
}

void Describer::write_local(const Local& local, bool is_referable) {
  const Entity& variable = metadata_[local.variable];
  out_.begin(is_parameter(variable) ? DW_TAG_formal_parameter : DW_TAG_variable,
             is_referable ? local.variable : MetadataId());
  add_name_and_source(variable);
  refer(DW_AT_type, variable.type);
  add_alignment(variable);
  out_.flag(DW_AT_artificial, variable.has(Entity::artificial));
  out_.expression(DW_AT_location, local.location);
  out_.end();
}

}  // namespace lathe::emit::dwarf
