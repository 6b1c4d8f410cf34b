// Writes .debug_line: a table for each compile unit, with a sequence for each function (DWARF 5, section 6.2).
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "emit/dwarf/code_data.h"
#include "emit/dwarf/record.h"

namespace lathe::emit::dwarf {

class LineTable {
 public:
  LineTable(Object& object, u32 version);

  SectionId section() const { return section_; }
  // Returns the table's offset in the section.
  u64 start_unit(MetadataId main_file);
  // The file's number in the current unit's table, which it is added to if it is new.
  u32 number_of(MetadataId file) {
    if (metadata_.kind(file) != ir::MetadataKind::file) return first_number();
    if (!places_[file]) add_file(file);
    return places_[file] - 1 + first_number();
  }
  void add_function(const Fragment& fragment);
  void end_unit();

 private:
  u32 first_number() const { return version_ < 5; }
  void add_file(MetadataId file);
  void set_address(Position position);
  void add_row(u32 bytes, i64 lines);
  void write_files(Data& header) const;

  Object& object_;
  const ir::Metadata& metadata_;
  const u32 version_;
  const SectionId section_;
  std::optional<CodeData> program_;  // It goes after the header, which must wait for the last file.
  std::string_view directory_;
  std::vector<std::string> paths_;
  // Places in `paths_` count from 1. Several nodes may name one file.
  std::unordered_map<std::string, u32> places_by_path_;
  IdVec<MetadataId, u32> places_;
  Vec<MetadataId> placed_files_;
};

}  // namespace lathe::emit::dwarf
