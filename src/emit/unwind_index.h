// The unwind tables of the "Exception Handling ABI for the Arm Architecture", and the directives that make them.
//
// .ARM.exidx has two words for each function: its address, and either how to unwind it or the address of an entry in
// .ARM.extab, which then also holds any exception table. One description serves the whole function, so it is that of
// the frame as its calls find it.
#pragma once

#include <string>

#include "emit/frame_description.h"
#include "emit/object.h"

namespace lathe::emit {

inline constexpr u32 cannot_unwind = 1;
// R_ARM_TARGET2, by which an exception table names a type.
inline constexpr u32 type_reference = 41;

// Returns the second word of the index, or 0 after starting an entry in `table`. The rules are those up to the first
// call. The personality is none for a function that has no exception table.
u32 make_index_entry(Data& table, Arena& arena, Span<const FrameRule> rules, ir::GlobalId personality);

// For assembly: what comes between a function's code and its `.fnend`.
void print_index_entry(std::string& out, Arena& arena, Span<const FrameRule> rules);
void print_handler_data(std::string& out, const ir::Function& function, const Data& exception_table);

// Joins the entries of an object file's functions, which come in the order of their code.
class UnwindIndex {
 public:
  explicit UnwindIndex(Object& object) : object_(object) {}

  // `entry` is where the fragment's exception_table was put, if it has one.
  void add(const Fragment& fragment, SectionId table, u64 entry);

 private:
  SectionId index_for(ir::GlobalId function);

  Object& object_;
  IdVec<SectionId, SectionId> indices_{object_.arena};  // By the section of the code.
  SymbolId routines_[2];
};

}  // namespace lathe::emit
