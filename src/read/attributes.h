// Attributes of functions, calls and parameters, reduced to those that bear on code generation.
#pragma once

#include <string_view>

#include "ir/module.h"
#include "read/source_types.h"

namespace lathe::read {

// The attributes that LLVM knows by keyword, in the order of their numbers in bitcode.
enum class AttributeKind : u8 {
  unknown,
#define ATTRIBUTE(name) name,
#include "read/attributes.def"
#undef ATTRIBUTE
  count,
};

std::string_view to_string(AttributeKind kind);

// The `memory` attribute has two bits for each kind of location. These are all the bits of one access.
inline constexpr u64 memory_reads = 0x5555;
inline constexpr u64 memory_writes = 0xaaaa;
// And these are both bits of one kind.
inline constexpr u64 argument_memory = 0x3;
inline constexpr u64 inaccessible_memory = 0xc;
inline constexpr u64 other_memory = 0xfff0;

struct ParamAttributes {
  u32 index = 0;  // Of the parameter.
  u16 flags = 0;  // Param::Attribute
  Type pointee;   // From byval, sret or elementtype.
  u8 dereferenceable = 0;
  bool is_defined = false;  // noundef, without which a value outside its range is merely poison.
  u64 alignment = 0;
  u8 stack_align_log2 = 0;  // From alignstack.
  u64 range_start = 0;
  u64 range_size = 0;  // 0 if there is no range.

  bool empty() const {
    return flags == 0 && pointee.is_void() && dereferenceable == 0 && alignment == 0 && stack_align_log2 == 0 &&
           range_size == 0;
  }
  // From `start` up to but not including `end`, wrapping round.
  void set_range(u64 start, u64 end) {
    range_start = start;
    range_size = end - start;
  }
  void apply_to(ir::Param& param, const ir::TypeTable& table) const;
};

// The attributes written at one place: on a function, its result or a parameter.
struct AttributeSet {
  void add(AttributeKind kind, u64 value = 0, Type type = {});
  // The characters must live as long as the module.
  void add(std::string_view key, std::string_view value);
  // Adds the function attributes of another set.
  void merge(const AttributeSet& other);

  ir::FunctionAttributes function;
  ParamAttributes param;
};

struct AttributeList {
  // The alignment promised for a pointer parameter, or 1.
  u64 alignment(u32 index) const;

  ir::FunctionAttributes function;
  ParamAttributes result;
  Span<const ParamAttributes> params;  // Only those that have any.
};

inline constexpr AttributeList no_attributes;

// Fails unless `alignment` is one that LLVM allows.
u64 checked_alignment(u64 alignment);

}  // namespace lathe::read
