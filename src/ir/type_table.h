// Sizes and alignments, by the module's own data layout, and the structs and arrays that the module uses.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ir/type.h"
#include "support/arena.h"

namespace lathe::ir {

class DataLayout {
 public:
  // Reads LLVM's `target datalayout` string; what it leaves out has LLVM's default.
  explicit DataLayout(std::string_view description = "");

  const std::string& description() const { return description_; }
  bool is_big_endian() const { return big_endian_; }
  Type pointer_type(u32 address_space = 0) const;
  // Of a scalar or a vector.
  u64 alignment(Type type) const {
    const Remembered& remembered = remembered_[slot(type)];
    return remembered.type == type ? remembered.alignment : entry_for(type).alignment;
  }
  u64 preferred_alignment(Type type) const;

 private:
  struct Entry {
    char letter;
    u32 key;  // A width in bits, or a pointer's address space.
    u32 bits;
    u32 alignment;
    u32 preferred;
  };

  // The commonest types' answers are worked out once.
  struct Remembered {
    Type type;
    u32 alignment = 1;
  };

  static u32 slot(Type type) { return (type.raw() >> 3) % 31; }
  void set(const Entry& entry);
  Entry entry_for(Type type) const;

  std::string description_;
  std::vector<Entry> entries_;
  Remembered remembered_[31];
  bool big_endian_ = false;
};

struct Aggregate {
  static constexpr u32 max_depth = 256;  // So that code may recurse on members.

  Span<const Type> members;  // An array has one.
  Span<const u64> offsets;   // An array has one: its stride.
  u64 count = 0;
  u64 size = 0;
  u64 alignment = 1;
  u32 depth = 1;
  bool is_array = false;
  bool is_packed = false;

  Type member(u64 index) const { return members[is_array ? 0 : index]; }
  u64 offset(u64 index) const { return is_array ? index * offsets[0] : offsets[index]; }
};

// Aggregates are structural: names are dropped, and equal shapes are one Type.
// Only readers add to the table, and never from a worker thread.
class TypeTable {
 public:
  Type struct_of(Span<const Type> members, bool is_packed = false);
  Type array_of(Type element, u64 count);
  // These give void in place of adding a type, so any thread may call them.
  Type find_struct(Span<const Type> members, bool is_packed = false) const;
  Type find_array(Type element, u64 count) const;

  const Aggregate& operator[](Type type) const { return aggregates_[type.aggregate_index()]; }
  u32 aggregate_count() const { return aggregates_.size(); }
  // With the padding that an array of the type has.
  u64 size(Type type) const {
    return type.is_aggregate() ? (*this)[type].size : align_to(type.store_size(), layout.alignment(type));
  }
  u64 alignment(Type type) const { return type.is_aggregate() ? (*this)[type].alignment : layout.alignment(type); }

  DataLayout layout;  // Set before the first aggregate is made.

 private:
  Type find(const Aggregate& shape) const;
  Type intern(const Aggregate& shape);

  Arena arena_;
  std::vector<Aggregate> aggregates_;
  std::unordered_multimap<u64, Type> by_hash_;
};

}  // namespace lathe::ir
