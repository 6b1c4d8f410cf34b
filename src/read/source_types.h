// The parts of LLVM's type system that end at the readers: function types, and the types that no IR value has.
#pragma once

#include "ir/type_table.h"
#include "support/error.h"

namespace lathe::read {

using ir::Type;
namespace types = ir::types;

// No input can spell the kind `results`, so the readers borrow it.
inline constexpr Type label_type = Type::of(ir::TypeKind::results, 1);
inline constexpr Type metadata_type = Type::of(ir::TypeKind::results, 2);
inline constexpr Type token_type = Type::of(ir::TypeKind::results, 3);
inline constexpr Type function_type = Type::of(ir::TypeKind::results, 4);  // Any: a FunctionType has the details.

// LLVM 20 replaced x86_mmx with this.
inline constexpr Type mmx_type = Type::vector(types::i64, 1);

struct FunctionType {
  Type result;
  Span<const Type> params;
  bool is_variadic = false;
};

constexpr bool is_value_type(Type type) { return !type.is_void() && type.kind() != ir::TypeKind::results; }
constexpr bool has_integers(Type type) { return type.kind() == ir::TypeKind::integer; }
constexpr bool has_pointers(Type type) { return type.kind() == ir::TypeKind::pointer; }
constexpr bool has_floats(Type type) { return type.element().is_float(); }
constexpr bool same_shape(Type a, Type b) { return a.is_vector() == b.is_vector() && a.lanes() == b.lanes(); }

// For messages. Large aggregates are cut short.
std::string spell(const ir::TypeTable& table, Type type);

[[noreturn]] void fail_not_value_type(Type type);
inline Type value_type(Type type) {
  if (!is_value_type(type)) fail_not_value_type(type);
  return type;
}

// These check their arguments against LLVM's rules and Lathe's limits.
Type integer_type(u64 bits);
Type pointer_type(const ir::TypeTable& table, u64 address_space);
Type vector_type(Type lane, u64 lanes);

// Follows the indices of a getelementptr down through a type.
class IndexWalk {
 public:
  IndexWalk(const ir::TypeTable& table, Type source) : table_(table), current_(value_type(source)) {}

  // Whether the next index picks a struct's field, and so must be constant.
  bool at_struct() const { return started_ && current_.is_aggregate() && !table_[current_].is_array; }

  // Each of these steps past one index.
  u64 field_offset(u64 field) {
    const ir::Aggregate& aggregate = table_[current_];
    if (field >= aggregate.count) fail("getelementptr picks field ", field, " of ", spell(table_, current_));
    current_ = aggregate.members[field];
    return aggregate.offsets[field];
  }
  u64 stride() {
    if (!started_) {
      started_ = true;
      return table_.size(current_);
    }
    if (current_.is_aggregate()) {
      const ir::Aggregate& array = table_[current_];
      current_ = array.members[0];
      return array.offsets[0];
    }
    if (!current_.is_vector()) fail("getelementptr indexes into ", current_);
    current_ = current_.element();
    return current_.store_size();
  }

 private:
  const ir::TypeTable& table_;
  Type current_;
  bool started_ = false;
};

}  // namespace lathe::read
