// Numbers the types that a function's landing pads catch or filter.
//
// The personality routine hands a landing pad the number of the type that matched, and `eh_type_id` must give the
// same number. Both take it from here.
#pragma once

#include "ir/function.h"

namespace lathe::ir {

class TypeInfos {
 public:
  explicit TypeInfos(const Function& function);

  // Counts from 1. A type that no landing pad names gets a number that no exception has.
  u32 number(GlobalId type) const;
  // In the order of their numbers. The type of a catch-all is none.
  Span<const GlobalId> types() const { return types_; }

 private:
  Span<const GlobalId> types_;
};

}  // namespace lathe::ir
