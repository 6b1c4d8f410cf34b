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

inline bool is_declaring_intrinsic(std::string_view name) {
  return name == "llvm.dbg.declare" || name == "llvm.dbg.addr";
}
inline bool is_assigning_intrinsic(std::string_view name) { return name == "llvm.dbg.assign"; }

class BodyMetadata {
 public:
  // Says that a variable is in memory. The expressions must outlive the function.
  struct Record {
    ir::Value address;
    ir::MetadataId variable;
    Span<const u64> expression;
    std::optional<Span<const u64>> address_expression;  // Only an assignment has one.
    std::optional<ir::MetadataId> inlined_at;           // A call has it in the location that follows.
  };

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
  void locate_as_before();

  // An address that cannot be followed through code generation leaves the variable without a place.
  void add(const Record& record);

 private:
  ir::Function& function_;
  const ir::Metadata& metadata_;
  bool awaits_location_ = false;  // The last variable does.
  u32 first_built_ = 0;
  ir::LocationId last_;
};

}  // namespace lathe::read
