#include "emit/dwarf/describer.h"

#include <algorithm>
#include <tuple>

#include "emit/dwarf/dwarf.h"
#include "emit/dwarf/expression.h"

namespace lathe::emit::dwarf {
namespace {

// Classes that nest deeper than this are written as if they stood alone.
constexpr u32 max_nesting = 200;

}  // namespace

Describer::Describer(Object& object, u32 version)
    : module_(object.module),
      metadata_(object.module.metadata),
      arena_(object.arena),
      out_(object, version),
      lines_(object, version),
      ranges_(object, version),
      expression_(object.arena, object.format) {
  collect_global_parts();
}

// A global that the optimiser removed is known only from its unit's list, and may have left a constant there.
void Describer::collect_global_parts() {
  auto add = [&](MetadataId id, ir::GlobalId global) {
    const Expression expression = metadata_.expression(metadata_[id].extra);
    if (is_expressible(expression) && (global || (expression.size() >= 3 && expression[2] == DW_OP_stack_value)))
      global_parts_.push_back({metadata_[id].declaration, global, expression});
  };
  for (const ir::Metadata::Attachment& attachment : metadata_.attachments) {
    const ir::Global& global = module_[attachment.global];
    if (global.kind == ir::GlobalKind::variable && global.is_emitted()) add(attachment.expression, attachment.global);
  }
  for (const MetadataId unit : metadata_.units)
    for (const MetadataId id : metadata_.list(metadata_[unit].extra)) add(id, {});
  std::ranges::sort(global_parts_, {}, [](const GlobalPart& part) {
    return std::tuple(part.variable.index, portion_of(part.expression).offset, part.global.index,
                      part.expression.size() > 1 ? part.expression[1] : 0);
  });
}

void Describer::write_unit(MetadataId id, Span<const Fragment* const> functions) {
  const Entity& unit = metadata_[id];
  out_.start_unit();
  out_.begin(DW_TAG_compile_unit);
  out_.string(DW_AT_producer, unit.name);
  out_.number(DW_AT_language, unit.number);
  out_.string(DW_AT_name, metadata_[unit.file].name);
  out_.string(DW_AT_comp_dir, metadata_[unit.file].linkage_name);
  out_.section_offset(DW_AT_stmt_list, lines_.section(), lines_.start_unit(unit.file));
  if (!functions.empty()) {
    out_.zero_base_address();
    out_.section_offset(DW_AT_ranges, ranges_.section(), ranges_.add_unit(functions));
  }

  for (const Fragment* fragment : functions) {
    lines_.add_function(*fragment);
    write_function(*fragment);
  }
  for (const MetadataId list : {unit.extra, unit.elements, unit.templates, unit.declaration}) {
    for (MetadataId listed : metadata_.list(list)) {
      if (metadata_.kind(listed) == MetadataKind::global_expression) listed = metadata_[listed].declaration;
      if (can_describe(listed)) out_.want(listed);
    }
  }
  write_wanted();

  enter_namespace({});
  out_.end();
  out_.end_unit();
  lines_.end_unit();
}

void Describer::finish() {
  out_.finish();
  ranges_.finish();
}

// In rounds, each sorted by scope, so that a namespace is opened once a round and not once an entity.
void Describer::write_wanted() {
  Vec<u64> round(arena_);
  while (!out_.wanted.empty()) {
    round.clear();
    for (const MetadataId id : out_.wanted)
      if (!out_.is_written(id)) round.push_back(u64{metadata_[id].scope.index} << 32 | id.index);
    out_.wanted.clear();
    std::ranges::sort(round);
    for (const u64 key : round)
      if (const MetadataId id(static_cast<u32>(key)); !out_.is_written(id)) write_in_place(id);
  }
}

// Writes the outermost class or subprogram that holds the entity, and so the entity too.
void Describer::write_in_place(MetadataId id) {
  if (metadata_.kind(id) == MetadataKind::name_space) return enter_namespace(id);
  MetadataId outermost = id;
  for (u32 depth = 0; depth < max_nesting; ++depth) {
    const MetadataId owner = metadata_.owner(metadata_[outermost]);
    if (!can_describe(owner) || out_.is_written(owner)) break;
    outermost = owner;
  }
  for (const MetadataId entity : {outermost, id}) {
    if (out_.is_written(entity)) continue;
    enter_namespace(metadata_[entity].scope);
    write_entity(entity);
  }
}

// Any other kind of scope stands for the top of the unit.
void Describer::enter_namespace(MetadataId scope) {
  if (!open_namespaces_.empty() && open_namespaces_.back() == scope) return;
  path_.clear();
  for (; metadata_.kind(scope) == MetadataKind::name_space && path_.size() < max_nesting;
       scope = metadata_[scope].scope)
    path_.push_back(scope);
  u32 shared = 0;
  for (; shared < open_namespaces_.size() && !path_.empty() && open_namespaces_[shared] == path_.back(); ++shared)
    path_.pop_back();
  for (; open_namespaces_.size() > shared; open_namespaces_.pop_back()) out_.end();
  while (!path_.empty()) {
    const MetadataId id = path_.pop_back();
    const Entity& space = metadata_[id];
    open_namespaces_.push_back(id);
    out_.begin(space.tag, id);
    out_.string(DW_AT_name, space.name);
    out_.flag(DW_AT_export_symbols, space.has(Entity::is_inline));
  }
}

bool Describer::can_describe(MetadataId id) const {
  using enum MetadataKind;
  switch (metadata_.kind(id)) {
    case name_space:
    case basic_type:
    case derived_type:
    case composite_type:
    case function_type:
    case subprogram:
    case global_variable:
    case import: return metadata_[id].tag != 0;
    default: return false;
  }
}

void Describer::write_entity(MetadataId id) {
  ++nesting_;
  switch (metadata_.kind(id)) {
    case MetadataKind::basic_type: write_basic_type(id); break;
    case MetadataKind::derived_type: write_derived_type(id); break;
    case MetadataKind::composite_type: write_composite_type(id); break;
    case MetadataKind::function_type: write_function_type(id); break;
    case MetadataKind::subprogram: write_subprogram(id); break;
    case MetadataKind::global_variable: write_global_variable(id); break;
    case MetadataKind::local_variable: write_local({id}, true); break;
    case MetadataKind::import: write_import(id); break;
    default: break;
  }
  --nesting_;
}

void Describer::write_nested(MetadataId id) {
  if (nesting_ < max_nesting && can_describe(id) && !out_.is_written(id)) write_entity(id);
}

void Describer::write_children(MetadataId scope) {
  for (const MetadataId child : metadata_.children(scope)) write_nested(child);
}

void Describer::write_import(MetadataId id) {
  const Entity& import = metadata_[id];
  out_.begin(import.tag, id);
  add_name_and_source(import);
  refer(DW_AT_import, import.type);
  out_.end();
}

void Describer::write_global_variable(MetadataId id) {
  const Entity& variable = metadata_[id];
  out_.begin(DW_TAG_variable, id);
  if (metadata_.kind(variable.declaration) == MetadataKind::derived_type) {
    refer(DW_AT_specification, variable.declaration);
    // The definition of an array may know its size where the declaration did not.
    if (variable.type != metadata_[variable.declaration].type) refer(DW_AT_type, variable.type);
  } else {
    add_name_and_source(variable);
    refer(DW_AT_type, variable.type);
    out_.flag(DW_AT_external, !variable.has(Entity::local));
  }
  out_.flag(DW_AT_declaration, !variable.has(Entity::definition));
  out_.string(DW_AT_linkage_name, variable.linkage_name);
  add_alignment(variable);
  add_global_location(id);
  write_templates(variable.templates);
  out_.end();
}

void Describer::add_global_location(MetadataId id) {
  const auto parts =
      std::ranges::equal_range(global_parts_, id.index, {}, [](const GlobalPart& part) { return part.variable.index; });
  if (parts.empty()) return;
  if (const GlobalPart& first = parts[0]; !first.global && first.expression.size() == 3)
    return out_.constant(DW_AT_const_value, {64, {first.expression[1]}}, is_signed(metadata_[id].type));
  LocationWriter location(new_expression());
  for (const GlobalPart& part : parts) location.add(module_, part.global, part.expression);
  out_.expression(DW_AT_location, expression_.bytes, expression_.fixups);
}

void Describer::refer(Attribute attribute, MetadataId id) {
  if (can_describe(id)) out_.reference(attribute, id);
}

void Describer::add_name_and_source(const Entity& entity) {
  out_.string(DW_AT_name, entity.name);
  add_source(entity);
}

void Describer::add_source(const Entity& entity) {
  if (entity.line == 0) return;
  out_.number(DW_AT_decl_file, lines_.number_of(entity.file));
  out_.number(DW_AT_decl_line, entity.line);
}

// LLVM counts from private to public, and DWARF the other way.
void Describer::add_accessibility(const Entity& entity) {
  if (entity.has(Entity::access)) out_.number(DW_AT_accessibility, 4 - (entity.flags & Entity::access));
}

void Describer::add_alignment(const Entity& entity) {
  if (entity.alignment >= 8) out_.number(DW_AT_alignment, entity.alignment / 8);
}

void Describer::add_constant(Attribute attribute, MetadataId value, MetadataId type) {
  if (const ir::Number* number = metadata_.number(value)) out_.constant(attribute, *number, is_signed(type));
}

Data& Describer::new_expression() {
  expression_.bytes.clear();
  expression_.fixups.clear();
  return expression_;
}

void write_sections(Object& object, Span<const Fragment> fragments) {
  const ir::Metadata& metadata = object.module.metadata;
  if (metadata.units.empty()) return;
  auto unit_of = [&](const Fragment* fragment) { return metadata[fragment->debug->scopes[0].entity].unit.index; };
  std::vector<const Fragment*> functions;
  for (const Fragment& fragment : fragments)
    if (fragment.debug) functions.push_back(&fragment);
  std::ranges::sort(functions, {}, [&](const Fragment* fragment) { return std::pair(unit_of(fragment), fragment); });

  Describer describer(object, std::clamp(metadata.dwarf_version, 4U, 5U));
  for (const MetadataId unit : metadata.units)
    describer.write_unit(unit, std::ranges::equal_range(functions, unit.index, {}, unit_of));
  describer.finish();
}

}  // namespace lathe::emit::dwarf
