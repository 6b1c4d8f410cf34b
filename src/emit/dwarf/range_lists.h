// Writes .debug_ranges, or for DWARF 5 .debug_rnglists: the code of scopes and units that is not in one piece.
#pragma once

#include "emit/dwarf/code_data.h"
#include "emit/dwarf/record.h"

namespace lathe::emit::dwarf {

class RangeLists {
 public:
  RangeLists(Object& object, u32 version);

  SectionId section() const { return section_; }
  // These return the list's offset in the section.
  u32 add_scope(ir::GlobalId function, Span<const Range> ranges);
  u32 add_unit(Span<const Fragment* const> functions);
  void finish();

 private:
  void add_whole(Range range);
  void end_list();

  const bool is_tagged_;  // DWARF 5 says what each entry is. Before it, they are all pairs of addresses.
  const SectionId section_;
  CodeData out_;
};

}  // namespace lathe::emit::dwarf
