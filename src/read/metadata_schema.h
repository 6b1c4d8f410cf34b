// Where each field of a DI* node is in bitcode, what it is called in text, and where it goes in an ir::Entity.
//
// Since LLVM 14 fields have only been added at the ends of records, so one table serves every version. Fields that
// DWARF has no use for are left out.
#pragma once

#include <string_view>

#include "ir/metadata.h"
#include "support/span.h"

namespace lathe::read {

struct FieldSchema {
  enum class Form : u8 {
    node,
    word,
    wide,
    size,  // As `wide`, but since LLVM 21 bitcode may hold it in a node.
    tag,
    trait,  // True or false.
  };
  static constexpr u8 text_only = 255;

  // Takes any form but `node`.
  void store(ir::Entity& entity, u64 value) const {
    switch (form) {
      case Form::word: entity.*word |= value; break;
      case Form::tag: entity.tag = value; break;
      case Form::trait: entity.traits |= value ? trait : 0; break;
      default: entity.*wide = value;
    }
  }

  std::string_view name;
  u8 position;
  Form form;
  ir::MetadataId ir::Entity::* node = nullptr;
  u32 ir::Entity::* word = nullptr;
  u64 ir::Entity::* wide = nullptr;
  u32 trait = 0;
};

struct NodeSchema {
  std::string_view name;
  u32 code;  // Of its record.
  ir::MetadataKind kind;
  u16 tag;  // Unless a field gives another.
  Span<const FieldSchema> fields;
  u8 sizes_are_nodes = 0;  // The bit of the record's first field that says so.
};

// These give null for a node that is not an entity.
const NodeSchema* find_schema(u32 code);
const NodeSchema* find_schema(std::string_view name);

// The value of a name such as DW_TAG_member or DIFlagPublic. It is 0 for those that make no difference here.
u64 value_of_keyword(std::string_view keyword);

}  // namespace lathe::read
