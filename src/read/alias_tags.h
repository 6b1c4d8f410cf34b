// Boils a `!tbaa` tag down to an AliasClass, for either reader.
#pragma once

#include <optional>
#include <string_view>

#include "ir/alias_class.h"
#include "support/span.h"

namespace lathe::read {

// Metadata, by numbers that only its reader understands. What is of another kind gives an empty answer.
class TagSource {
 public:
  virtual Span<const u64> operands(u64 node) = 0;
  virtual std::string_view string(u64 node) = 0;
  virtual std::optional<u64> number(u64 node) = 0;

 protected:
  ~TagSource() = default;
};

// A tag that is malformed, or is not from Clang's tree for C or C++, aliases everything.
ir::AliasClass classify_tag(TagSource& source, u64 tag);

}  // namespace lathe::read
