// Chooses the section for each global, under the names that linker scripts expect.
#pragma once

#include "emit/object.h"

namespace lathe::emit {

bool is_all_zero(const ir::Initializer& initializer);
// Whether the code model puts a variable where a 32-bit offset from the code may not reach it.
bool is_large_data(const ir::Global& global, CodeModel model);

class Placement {
 public:
  explicit Placement(Object& object) : object_(object) {}

  SectionId for_function(ir::GlobalId id);
  SectionId for_variable(ir::GlobalId id);
  SectionId for_constant(u64 size, u64 alignment);
  // For read-only tables that refer to a function's code, which the linker must drop when it drops the function.
  SectionId for_table(std::string_view name, ir::GlobalId function);
  SectionId for_relocated_constants();
  SectionId for_structor(bool is_constructor, const ir::Structor& structor);

 private:
  SectionId choose(Section shape, ir::GlobalId id, bool wants_own);
  Section mergeable_strings(u32 character_size, u64 alignment);

  Object& object_;
};

}  // namespace lathe::emit
