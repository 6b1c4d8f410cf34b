// The module's types, by the numbers that records use for them.
#pragma once

#include <vector>

#include "read/bitcode/bitstream.h"
#include "read/source_types.h"

namespace lathe::read::bitcode {

class TypeList {
 public:
  // `table` already has its layout.
  void read(Bitstream stream, ir::TypeTable& table, Arena& arena);

  Type operator[](u64 number) const {
    if (number >= types_.size()) fail_missing(number);
    return types_[number];
  }
  const FunctionType& function(u64 number) const {
    if ((*this)[number] != function_type) fail("expected a function type");
    return *functions_[number];
  }

 private:
  class Resolver;

  [[noreturn]] static void fail_missing(u64 number);

  std::vector<Type> types_;
  std::vector<const FunctionType*> functions_;
};

}  // namespace lathe::read::bitcode
