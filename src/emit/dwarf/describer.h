// Decides which entries .debug_info has, and what they say.
//
// A unit's functions are written first, then what the unit lists, and then whatever those refer to, until nothing is
// wanted. An entry must stand inside its scope's. A class or local scope is written once, with all that is declared in
// it; a namespace is opened again whenever something in it comes up.
#pragma once

#include "emit/dwarf/entry_writer.h"
#include "emit/dwarf/line_table.h"
#include "emit/dwarf/range_lists.h"

namespace lathe::emit::dwarf {

using ir::Entity;
using ir::MetadataKind;

class Describer {
 public:
  Describer(Object& object, u32 version);

  void write_unit(MetadataId unit, Span<const Fragment* const> functions);
  void finish();

 private:
  // A portion of a global variable.
  struct GlobalPart {
    MetadataId variable;
    ir::GlobalId global;  // None if the expression gives a constant.
    Span<const u64> expression;
  };

  // describer.cpp: units, namespaces, and the attributes that all kinds share.
  void collect_global_parts();
  void write_wanted();
  void write_in_place(MetadataId id);
  void enter_namespace(MetadataId scope);
  void write_entity(MetadataId id);
  void write_nested(MetadataId id);
  void write_children(MetadataId scope);
  void write_import(MetadataId id);
  void write_global_variable(MetadataId id);
  void add_global_location(MetadataId id);
  bool can_describe(MetadataId id) const;
  void refer(Attribute attribute, MetadataId id);
  void add_name_and_source(const Entity& entity);
  void add_source(const Entity& entity);
  void add_accessibility(const Entity& entity);
  void add_alignment(const Entity& entity);
  void add_constant(Attribute attribute, MetadataId value, MetadataId type);
  Data& new_expression();

  // types.cpp
  bool is_signed(MetadataId type) const;
  void write_basic_type(MetadataId id);
  void write_derived_type(MetadataId id);
  void write_member(MetadataId id);
  void write_function_type(MetadataId id);
  void write_parameter_types(MetadataId function_type);
  void write_composite_type(MetadataId id);
  void write_element(MetadataId id);
  void write_variants(const Entity& part);
  void write_subrange(const Entity& subrange);
  void add_bound(Attribute attribute, MetadataId bound);
  void write_templates(MetadataId list, bool in_pack = false);

  // functions.cpp
  void write_function(const Fragment& fragment);
  void write_subprogram(MetadataId id);
  void add_subprogram_attributes(const Entity& subprogram);
  bool begin_inner_scope(ir::GlobalId function, const Scope& scope);
  void collect_locals(const Scope& scope);
  void write_locals(const Scope& scope);
  void write_local(const Local& local, bool is_referable);

  const ir::Module& module_;
  const ir::Metadata& metadata_;
  Arena& arena_;
  EntryWriter out_;
  LineTable lines_;
  RangeLists ranges_;
  Data expression_;
  Vec<GlobalPart> global_parts_{arena_};  // In order of variable, and then of offset.
  Vec<MetadataId> open_namespaces_{arena_};
  Vec<MetadataId> path_{arena_};
  Vec<Local> locals_{arena_};
  Vec<u32> open_scopes_{arena_};  // The depth of each scope whose entry has not ended.
  u32 nesting_ = 0;               // Of `write_entity` within itself.
};

}  // namespace lathe::emit::dwarf
