// The entries of types, and of what they are made of (DWARF 5, chapter 5).
#include "emit/dwarf/describer.h"
#include "emit/dwarf/expression.h"

namespace lathe::emit::dwarf {
namespace {

bool is_pointer_like(u16 tag) {
  return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type ||
         tag == DW_TAG_ptr_to_member_type;
}

bool is_member(const Entity& entity) {
  return entity.kind == MetadataKind::derived_type &&
         (entity.tag == DW_TAG_member || entity.tag == DW_TAG_inheritance || entity.tag == DW_TAG_variable);
}

}  // namespace

bool Describer::is_signed(MetadataId type) const {
  for (u32 depth = 0; type && depth < ir::Metadata::max_depth; ++depth, type = metadata_[type].type) {
    const Entity& entity = metadata_[type];
    if (entity.kind == MetadataKind::basic_type)
      return entity.number == DW_ATE_signed || entity.number == DW_ATE_signed_char;
    if (is_pointer_like(entity.tag)) break;
  }
  return false;
}

void Describer::write_basic_type(MetadataId id) {
  const Entity& type = metadata_[id];
  out_.begin(type.tag, id);
  out_.string(DW_AT_name, type.name);
  if (type.tag != DW_TAG_unspecified_type) {
    out_.number(DW_AT_encoding, type.number);
    out_.number(DW_AT_byte_size, (type.size + 7) / 8);
  }
  out_.end();
}

void Describer::write_derived_type(MetadataId id) {
  const Entity& type = metadata_[id];
  if (is_member(type)) return write_member(id);
  out_.begin(type.tag, id);
  refer(type.tag == DW_TAG_friend ? DW_AT_friend : DW_AT_type, type.type);
  add_name_and_source(type);
  add_accessibility(type);
  add_alignment(type);
  if (type.size != 0 && !is_pointer_like(type.tag)) out_.number(DW_AT_byte_size, type.size / 8);
  if (type.tag == DW_TAG_ptr_to_member_type) refer(DW_AT_containing_type, type.extra);
  if (type.tag == DW_TAG_template_alias) write_templates(type.extra);
  out_.end();
}

void Describer::write_member(MetadataId id) {
  const Entity& member = metadata_[id];
  out_.begin(member.tag, id);
  add_name_and_source(member);
  refer(DW_AT_type, member.type);
  add_accessibility(member);
  add_alignment(member);
  out_.flag(DW_AT_artificial, member.has(Entity::artificial));
  if (member.has(Entity::static_member)) {
    out_.flag(DW_AT_external, true);
    out_.flag(DW_AT_declaration, true);
    add_constant(DW_AT_const_value, member.extra, member.type);
  } else if (member.has(Entity::virtual_base)) {
    // The base's offset is in the virtual table, `offset` bytes before where the object points (Itanium C++ ABI, 2.5).
    const u64 operations[] = {DW_OP_dup,   DW_OP_deref, DW_OP_constu, member.offset,
                              DW_OP_minus, DW_OP_deref, DW_OP_plus};
    write_operations(new_expression(), operations);
    out_.expression(DW_AT_data_member_location, expression_.bytes);
    out_.number(DW_AT_virtuality, DW_VIRTUALITY_virtual);
  } else if (member.has(Entity::bit_field)) {
    out_.number(DW_AT_bit_size, member.size);
    out_.number(DW_AT_data_bit_offset, member.offset);
  } else {
    out_.number(DW_AT_data_member_location, member.offset / 8);
  }
  out_.end();
}

void Describer::write_function_type(MetadataId id) {
  const Entity& type = metadata_[id];
  const Span<const MetadataId> types = metadata_.list(type.elements);
  out_.begin(DW_TAG_subroutine_type, id);
  if (!types.empty()) refer(DW_AT_type, types[0]);
  // C's `int ()` comes as `int (...)`.
  out_.flag(DW_AT_prototyped, types.size() != 2 || types[1]);
  out_.flag(DW_AT_reference, type.has(Entity::lvalue_method));
  out_.flag(DW_AT_rvalue_reference, type.has(Entity::rvalue_method));
  write_parameter_types(id);
  out_.end();
}

// The list starts with the result, and has a gap at its end for `...`.
void Describer::write_parameter_types(MetadataId function_type) {
  const Span<const MetadataId> types = metadata_.list(metadata_[function_type].elements);
  for (u32 index = 1; index < types.size(); ++index) {
    out_.begin(types[index] ? DW_TAG_formal_parameter : DW_TAG_unspecified_parameters);
    refer(DW_AT_type, types[index]);
    out_.flag(DW_AT_artificial, metadata_[types[index]].has(Entity::artificial));
    out_.end();
  }
}

void Describer::write_composite_type(MetadataId id) {
  const Entity& type = metadata_[id];
  const bool is_complete = !type.has(Entity::declaration_only);
  out_.begin(type.tag, id);
  add_name_and_source(type);
  add_accessibility(type);
  refer(DW_AT_type, type.type);
  out_.flag(DW_AT_declaration, !is_complete);
  out_.flag(DW_AT_GNU_vector, type.has(Entity::vector));
  out_.flag(DW_AT_enum_class, type.has(Entity::enum_class));
  out_.flag(DW_AT_export_symbols, type.has(Entity::exports_symbols));
  if (type.tag == DW_TAG_variant_part) {
    write_variants(type);
    return out_.end();
  }
  // A vector may be padded beyond its lanes, but any other array's size follows from its bounds.
  if (is_complete && (type.tag != DW_TAG_array_type || type.has(Entity::vector))) {
    out_.number(DW_AT_byte_size, type.size / 8);
    add_alignment(type);
  }
  if (type.has(Entity::passed_by_value) || type.has(Entity::passed_by_reference))
    out_.number(DW_AT_calling_convention,
                type.has(Entity::passed_by_value) ? DW_CC_pass_by_value : DW_CC_pass_by_reference);
  refer(DW_AT_containing_type, type.extra);

  write_templates(type.templates);
  for (const MetadataId element : metadata_.list(type.elements)) write_element(element);
  write_children(id);
  out_.end();
}

void Describer::write_element(MetadataId id) {
  const Entity& element = metadata_[id];
  if (element.kind == MetadataKind::subrange) return write_subrange(element);
  if (is_member(element)) return write_member(id);
  if (element.kind != MetadataKind::enumerator) return write_nested(id);
  out_.begin(DW_TAG_enumerator);
  out_.string(DW_AT_name, element.name);
  out_.constant(DW_AT_const_value, {64, {element.offset}}, !element.has(Entity::is_unsigned));
  out_.end();
}

// The cases of a Rust enum. Each member has the discriminant's value for it, but one may stand for all other values.
void Describer::write_variants(const Entity& part) {
  if (const MetadataId discriminant = part.declaration; is_member(metadata_[discriminant])) {
    refer(DW_AT_discr, discriminant);
    write_member(discriminant);
  }
  for (const MetadataId id : metadata_.list(part.elements)) {
    if (!is_member(metadata_[id])) continue;
    out_.begin(DW_TAG_variant);
    add_constant(DW_AT_discr_value, metadata_[id].extra, part.declaration);
    write_member(id);
    out_.end();
  }
}

void Describer::write_subrange(const Entity& subrange) {
  const ir::Number* count = metadata_.number(subrange.elements);
  out_.begin(DW_TAG_subrange_type);
  add_bound(DW_AT_lower_bound, subrange.templates);
  add_bound(DW_AT_upper_bound, subrange.extra);
  if (!count || count->words[0] != low_mask(count->bits)) add_bound(DW_AT_count, subrange.elements);  // -1 is unknown.
  out_.end();
}

// A variable-length array's is a hidden variable, which its function has described by now.
void Describer::add_bound(Attribute attribute, MetadataId bound) {
  if (const ir::Number* number = metadata_.number(bound)) return out_.constant(attribute, *number, true);
  if (metadata_.kind(bound) == MetadataKind::local_variable && out_.is_written(bound))
    return out_.reference(attribute, bound);
  if (const Expression expression = metadata_.expression(bound); is_expressible(expression)) {
    write_operations(new_expression(), expression);
    out_.expression(attribute, expression_.bytes);
  }
}

void Describer::write_templates(MetadataId list, bool in_pack) {
  for (const MetadataId id : metadata_.list(list)) {
    const Entity& parameter = metadata_[id];
    if (parameter.kind != MetadataKind::template_parameter || parameter.tag == 0) continue;
    out_.begin(parameter.tag);
    out_.string(DW_AT_name, parameter.name);
    refer(DW_AT_type, parameter.type);
    add_constant(DW_AT_const_value, parameter.extra, parameter.type);
    out_.string(DW_AT_GNU_template_name, parameter.extra);
    if (!in_pack) write_templates(parameter.extra, true);
    out_.end();
  }
}

}  // namespace lathe::emit::dwarf
