// What the C standard promises about the library's commonest functions.
#pragma once

#include <optional>

#include "ir/builder.h"

namespace lathe::opt {

struct LibraryFunction {
  enum class Fold : u8 { none, operation, block, checked_block, length, string_copy, string_compare, block_compare };

  // The attributes of parameter `index`, which may be past the last.
  u16 attributes_of(u32 index) const;
  bool suits(const ir::Signature& signature) const;

  std::string_view name;
  std::string_view letters;  // See library.cpp.
  u32 attributes;
  Fold fold = Fold::none;
  ir::Op op = ir::Op::undef;
};

// Null unless the global is a declaration of one.
const LibraryFunction* find_library_function(const ir::Global& global);

// An instruction that may stand for the call. If it is void, the call's result is its first operand.
// `build` is used only for leaves.
std::optional<ir::Inst> fold_library_call(ir::Builder& build, const LibraryFunction& callee, ir::Inst call);

}  // namespace lathe::opt
