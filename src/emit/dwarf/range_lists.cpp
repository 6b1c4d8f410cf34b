// See section 2.17.3 of DWARF 4 and of DWARF 5.
#include "emit/dwarf/range_lists.h"

#include "emit/dwarf/constants.h"

namespace lathe::emit::dwarf {

RangeLists::RangeLists(Object& object, u32 version)
    : is_tagged_(version >= 5),
      section_(object.section({.name = is_tagged_ ? ".debug_rnglists" : ".debug_ranges"})),
      out_(object) {
  if (!is_tagged_) return;
  out_.start_length();
  out_.integer(version, 2);
  out_.bytes.append({object.format.machine.pointer_size, 0});
  out_.integer(0, 4);  // No table of offsets.
}

// Offsets from the function's start save two relocations for each range.
u32 RangeLists::add_scope(ir::GlobalId function, Span<const Range> ranges) {
  const u32 offset = out_.size();
  const u32 word = out_.format.machine.pointer_size;
  out_.enter(function);
  if (out_.format.is_assembly) {
    for (const Range range : ranges) add_whole(range);
  } else if (is_tagged_) {
    out_.byte(DW_RLE_base_address);
    out_.code_address(0);
    for (const Range range : ranges) {
      out_.byte(DW_RLE_offset_pair);
      out_.uleb(range.start);
      out_.uleb(range.end);
    }
  } else {
    out_.integer(~u64{0}, word);
    out_.code_address(0);
    for (const Range range : ranges) {
      out_.integer(range.start, word);
      out_.integer(range.end, word);
    }
  }
  end_list();
  return offset;
}

u32 RangeLists::add_unit(Span<const Fragment* const> functions) {
  const u32 offset = out_.size();
  for (const Fragment* fragment : functions) {
    out_.enter(fragment->function);
    if (fragment->end != 0) add_whole({0, fragment->end});
  }
  end_list();
  return offset;
}

void RangeLists::add_whole(Range range) {
  const bool by_length = is_tagged_ && !out_.format.is_assembly;
  if (is_tagged_) out_.byte(by_length ? DW_RLE_start_length : DW_RLE_start_end);
  out_.code_address(range.start);
  by_length ? out_.uleb(range.end - range.start) : out_.code_address(range.end);
}

void RangeLists::end_list() {
  if (is_tagged_) return out_.byte(DW_RLE_end_of_list);
  out_.bytes.resize(out_.size() + 2 * out_.format.machine.pointer_size, 0);
}

void RangeLists::finish() {
  if (is_tagged_) out_.end_length(0);
  out_.append_to(section_);
}

}  // namespace lathe::emit::dwarf
