// Reads a block of constants. A constant's id is its value number.
#pragma once

#include "read/bitcode/type_list.h"
#include "read/constant.h"

namespace lathe::read::bitcode {

// A module and a function name blocks in different ways.
class BlockAddressSource {
 public:
  virtual Constant block_address(Type type, ir::GlobalId function, u64 block) = 0;

 protected:
  ~BlockAddressSource() = default;
};

// Adds to `pool`. What the constants point at is kept in `arena`.
void read_constant_block(Bitstream stream, const TypeList& types, ConstantPool& pool, BlockAddressSource& labels,
                         Arena& arena);

// The operation with this code on values of this type.
ir::Op binary_op(u64 code, Type type);
CastKind cast_kind(u64 code);
// An alignment is written as its logarithm plus one. Where there is none, the result is 0.
inline u64 decode_alignment(u64 code) {
  if (code > 33) fail("an alignment is above 2^32");
  return u64{1} << code >> 1;
}

}  // namespace lathe::read::bitcode
