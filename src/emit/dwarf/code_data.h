// Data that refers to the code of many functions.
//
// A Position means something only within its function, and an Object learns the function from the chunk that holds
// the fixup. So the data remembers where the function changes, and is handed over in as many chunks.
#pragma once

#include "emit/object.h"

namespace lathe::emit::dwarf {

class CodeData : public Data {
 public:
  explicit CodeData(Object& object) : Data(object.arena, object.format), object_(object), runs_(object.arena, 1) {}

  // The positions that follow are this function's.
  void enter(ir::GlobalId function) {
    if (runs_.back().function != function) runs_.push_back({function, size(), fixups.size()});
  }
  void code_address(Position position) { address({SymbolKind::position, position}); }
  void section_offset(SectionId section, u64 offset) { field(absolute, 4, start_of(section), offset); }

  // A unit or table starts with the length of the rest of it. Returns the offset of the start.
  u32 start_length() {
    integer(0, 4);
    return size() - 4;
  }
  void end_length(u32 start) { patch(start, size() - start - 4, 4); }

  void append_to(SectionId section) {
    runs_.push_back({{}, size(), fixups.size()});
    for (const Run* run = runs_.begin(); run + 1 != runs_.end(); ++run) {
      const Chunk chunk{bytes[Slice{run->offset, run[1].offset - run->offset}],
                        fixups[Slice{run->first_fixup, run[1].first_fixup - run->first_fixup}]};
      for (Fixup& fixup : chunk.fixups) fixup.offset -= run->offset;
      if (!chunk.bytes.empty()) object_.append(section, chunk, 1, run->function);
    }
  }

 private:
  struct Run {
    ir::GlobalId function;
    u32 offset = 0;
    u32 first_fixup = 0;
  };

  Object& object_;
  Vec<Run> runs_;
};

}  // namespace lathe::emit::dwarf
