// Writes the entries of .debug_info straight to bytes, with their abbreviations and strings. No tree is built.
//
// An entry starts with the number of its abbreviation, which depends on the attributes that follow and on whether
// children follow them. So the number gets two bytes, which are filled in when the next entry begins or this one ends.
//
// An entity has one entry in the whole section, in the first unit that needs it. A reference to one that has none yet
// makes it `wanted`, and is filled in at the end of the unit.
#pragma once

#include "emit/dwarf/code_data.h"
#include "emit/dwarf/constants.h"
#include "emit/dwarf/record.h"

namespace lathe::emit::dwarf {

class EntryWriter {
 public:
  EntryWriter(Object& object, u32 version);

  void start_unit();
  void end_unit();  // Every wanted entity has been written.
  void finish();

  // Entries nest: attributes come first, then children, then `end`. References to `entity` will lead here.
  void begin(u16 tag, MetadataId entity = {});
  void end();
  bool is_written(MetadataId entity) const { return places_[entity] > wanted_mark; }
  void want(MetadataId entity) {
    if (places_[entity] != 0) return;
    places_[entity] = wanted_mark;
    wanted.push_back(entity);
  }

  // Attributes. Those that are false, empty or missing are left out.
  void flag(Attribute attribute, bool is_set) {
    if (is_set) add(attribute, DW_FORM_flag_present);
  }
  void number(Attribute attribute, u64 value) {
    add(attribute, DW_FORM_udata);
    out_.uleb(value);
  }
  void signed_number(Attribute attribute, i64 value) {
    add(attribute, DW_FORM_sdata);
    out_.sleb(value);
  }
  void constant(Attribute attribute, const ir::Number& value, bool is_signed);
  void string(Attribute attribute, MetadataId text);
  void reference(Attribute attribute, MetadataId entity);
  void section_offset(Attribute attribute, SectionId section, u64 offset);
  void expression(Attribute attribute, Span<const u8> bytes, Span<const Fixup> fixups = {});
  void code_range(ir::GlobalId function, Range range);
  void zero_base_address();

  Vec<MetadataId> wanted;

 private:
  // No entry is this near the start of the section.
  static constexpr u32 wanted_mark = 1;
  static constexpr u32 max_attributes = 24;

  // What an abbreviation says: the tag and whether there are children, then each attribute with its form.
  struct Shape {
    u32 count = 0;
    u32 words[1 + max_attributes];
  };
  struct Abbreviation {
    u32 code = 0;
    Slice shape;
  };
  struct Reference {
    u32 field;
    MetadataId entity;
  };

  void add(Attribute attribute, Form form) {
    assert(shape_.count > 0 && shape_.count <= max_attributes);
    shape_.words[shape_.count++] = attribute << 8 | form;
  }
  void seal(bool has_children);
  Abbreviation& find_abbreviation(Span<const u32> shape);
  u32 add_abbreviation(Span<const u32> shape);

  Object& object_;
  const ir::Metadata& metadata_;
  const u32 version_;
  const SectionId info_section_;
  const SectionId abbreviation_section_;
  const SectionId string_section_;
  CodeData out_;
  Data abbreviations_;
  Data strings_;

  u32 unit_start_ = 0;
  u32 entry_start_ = 0;
  Shape shape_;  // Of the entry whose abbreviation is still to be chosen, if there is one.
  // For an entity, its entry's offset. For a string, one more than its offset in .debug_str.
  IdVec<MetadataId, u32> places_;
  Vec<Reference> forward_references_;
  Vec<Abbreviation> abbreviation_index_;  // An open-addressed hash table.
  Vec<u32> shapes_;
  u32 abbreviation_count_ = 0;
};

}  // namespace lathe::emit::dwarf
