// Gives a function its source locations and variables, for either reader.
//
// None of this makes or uses a value, so the code is the same without it.
#pragma once

#include <optional>

#include "ir/function.h"
#include "read/constant.h"

namespace lathe::read {

// Nothing unless the constant is an integer or a floating-point number of at most 128 bits, or a null pointer.
std::optional<ir::Number> as_number(const Constant& constant);

class BodyMetadata {
 public:
  explicit BodyMetadata(ir::Function& function) : function_(function), metadata_(function.module().metadata) {}

  // If not, there is no need to call anything else.
  bool is_wanted() const { return !metadata_.units.empty(); }

  void set_subprogram(ir::MetadataId subprogram);

  // A location comes after its instruction, and is for all that the reader built since it called `start_instruction`.
  void start_instruction() { first_built_ = function_.insts.size(); }
  void locate(const ir::Location& location) {
    last_ = function_.tables().locations.add(location);
    locate_as_before();
  }
  void locate_as_before() {
    for (const ir::Value value : IdRange<ir::Value>{first_built_, function_.insts.size()})
      function_.locations[value] = last_;
  }
  ir::MetadataId last_inlined_at() const {
    return last_ ? function_.tables().locations[last_].inlined_at : ir::MetadataId();
  }

  // Says that the variable is in memory, at what `expression` makes of `address`. The expression must outlive the
  // function. An address that cannot be followed through code generation leaves the variable without a place.
  void declare(ir::Value address, ir::MetadataId variable, std::span<const u64> expression, ir::MetadataId inlined_at);
  // For `dbg_assign`. Each store to the variable has one, and those that name the start of a slot reveal its home.
  void assign(ir::Value address, ir::MetadataId variable, std::span<const u64> expression,
              std::span<const u64> address_expression, ir::MetadataId inlined_at);

 private:
  ir::Function& function_;
  const ir::Metadata& metadata_;
  u32 first_built_ = 0;
  ir::LocationId last_;
};

}  // namespace lathe::read
