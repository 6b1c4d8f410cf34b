// A module that is being built by calls.
//
// The calls are only recorded, with types that know no data layout. DraftSource later plays them to the builder that
// the readers use. So blocks may be filled in any order, one draft compiles for any target, and what checks files
// checks it. A draft itself ensures only that each handle is its own, and is of the kind that is wanted.
#pragma once

#include <lathe/lathe.h>

#include <initializer_list>
#include <string>
#include <vector>

#include "read/attributes.h"

namespace lathe::api {

class Draft {
 public:
  using Index = u32;  // Into one of the tables.
  static constexpr Index none = ~0U;

  enum class Table : u8 { types, constants, instructions, blocks };
  // A Table in the two lowest bits, and above them an Index. A handle is one of these with the draft's mark.
  using Reference = u32;
  static constexpr Reference refer(Table table, Index index) { return index << 2 | static_cast<u8>(table); }
  static constexpr Index index_of(Reference reference) { return reference >> 2; }
  static constexpr bool is_constant(Reference value) { return static_cast<Table>(value & 3) == Table::constants; }

  struct Type {
    enum Kind : u8 { nothing, integer, real, pointer, vector, array, structure, function };

    Kind kind;
    u64 count = 0;  // Of bits, lanes or elements. For a function, whether it is variadic.
    Slice members;  // Types. A function's result comes first.
  };

  struct Constant {
    enum Kind : u8 { integer, real, zero, bytes, members, global };

    Kind kind;
    Index type = none;
    u64 bits = 0;  // The number, or the Index of the global.
    Slice items;   // In `bytes`, or constants.
  };

  struct Global {
    std::string name;
    Index type;
    unsigned flags;
    bool is_function;
    Index initializer = none;
    Index attributes = none;
    std::vector<Index> blocks;
    std::vector<Index> slots;  // The allocas that have no count.
    u32 instruction_count = 0;
  };

  struct Block {
    Index function;
    u32 number;  // In its function.
    Index first = none;
    Index last = none;
  };

  // clang-format off
  enum class Kind : u8 {
    parameter, slot,  // These are in no block.
    unary, binary, cast, select, extract, insert, allocate, load, store, element, call, phi,
    return_, jump, branch, switch_, unreachable,
  };
  // clang-format on

  struct Instruction {
    Kind kind;
    u32 detail = 0;  // A lathe_operation, or a parameter's index.
    Index type = none;
    Index function = none;
    u32 number = 0;  // In its function.
    Slice operands;  // References.
    Slice targets;   // Blocks.
    Index next = none;
    Index extras = none;  // A call's attributes, or a phi's incoming values.

    bool ends_block() const { return kind >= Kind::return_; }
  };

  // These two are in lists, with the latest first.
  struct Attribute {
    int position;
    read::AttributeKind kind;
    Index type;
    Index next;
  };
  struct Incoming {
    Reference value;
    Index from;
    Index next;
  };

  Draft();

  // From handles. Each fails unless the handle is what its name says.
  Index any_type(const lathe_type* handle) const { return index_of(decode(handle, Table::types, "type")); }
  Index value_type(const lathe_type* handle) const;
  Index function_type(const lathe_type* handle) const;
  Reference value(const lathe_value* handle) const;
  Index constant(const lathe_value* handle) const;
  Index global(const lathe_value* handle, bool is_function) const;
  Index instruction(const lathe_value* handle, Kind kind) const;
  Index block(const lathe_block* handle) const { return index_of(decode(handle, Table::blocks, "block")); }
  // These two must also belong to the function, which is otherwise the one that is being built.
  Reference operand(const lathe_value* handle, Index function = none) const;
  Index target(const lathe_block* handle, Index function = none) const;

  lathe_type* add(const Type& type);
  lathe_value* add(const Constant& constant);
  lathe_block* add_block(Index function);
  lathe_value* add_outside_blocks(Instruction instruction, Index function);
  // To the current block.
  lathe_value* append(Instruction instruction);
  Index current_function() const;

  // Adds to `lists`.
  Slice list(std::initializer_list<u32> items);
  template <typename Handle, typename Convert>
  void extend(Slice& list, Handle* const* handles, size_t count, Convert convert) {
    if (count != 0 && !handles) fail("an array is null");
    check_size(count);
    for (size_t i = 0; i < count; ++i) lists.push_back(convert(handles[i]));
    check_size(lists.size());
    list.count += count;
  }
  Span<const u32> operator[](Slice list) const { return {lists.data() + list.start, list.count}; }
  static void check_size(size_t size);

  std::vector<Type> types;
  std::vector<Constant> constants;
  std::vector<Global> globals;
  std::vector<Block> blocks;
  std::vector<Instruction> instructions;
  std::vector<Attribute> attributes;
  std::vector<Incoming> incoming;
  std::vector<u32> lists;
  std::string bytes;
  Index current_block = none;

 private:
  template <typename Handle>
  Handle* encode(Table table, size_t index) const;
  Reference decode(const void* handle, Table table, std::string_view what) const;
  size_t size_of(Table table) const;

  const uintptr_t mark_;
  std::vector<Index> scalar_types_;
};

}  // namespace lathe::api
