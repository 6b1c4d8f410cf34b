// Finds byte swaps that are spelled as shifts, masks and ors, in whatever order.
//
// Each byte of the whole is traced back through those operations to a byte of one value, or to zero.

#include <array>

#include "opt/combine/rewriting.h"

namespace lathe::opt::rules {
namespace {

using namespace ir;

constexpr i8 zero_byte = -1;
// Byte `i` of a value is byte `map[i]` of the origin.
using ByteMap = std::array<i8, 8>;

class ByteTracer {
 public:
  explicit ByteTracer(const Function& function) : function_(function) {}

  Value origin;

  bool trace_operation(const Inst& inst, ByteMap& map) {
    if (steps_left_ == 0) return false;
    --steps_left_;
    if (inst.op() == Op::bit_or) {
      ByteMap other;
      if (!trace(inst[0], map) || !trace(inst[1], other)) return false;
      for (u32 i = 0; i < map.size(); ++i) {
        if (map[i] != zero_byte && other[i] != zero_byte) return false;
        if (map[i] == zero_byte) map[i] = other[i];
      }
      return true;
    }
    ByteMap operand;
    if (!trace(inst[0], operand)) return false;
    const u32 size = inst.type().store_size();
    const u64 constant = info(inst.op()).operands == 2 ? function_[inst[1]].bits() : 0;
    for (u32 i = 0; i < map.size(); ++i) {
      const u64 from = source_byte(inst.op(), i, size, constant);
      map[i] = i < size && from < map.size() ? operand[from] : zero_byte;
    }
    return true;
  }

 private:
  // Out of range for a zero.
  static u64 source_byte(Op op, u32 byte, u32 size, u64 constant) {
    switch (op) {
      case Op::shl: return byte - constant / 8;
      case Op::lshr: return byte + constant / 8;
      case Op::rotl: return (byte + size - constant / 8 % size) % size;
      case Op::bit_and: return constant >> 8 * byte & 1 ? byte : ~u64{0};
      case Op::bswap: return size - 1 - byte;
      default: return byte;
    }
  }

  static bool is_whole_bytes(Type type) { return type.is_integer() && type.bits() <= 64 && type.bits() % 8 == 0; }

  bool moves_whole_bytes(const Inst& inst) const {
    constexpr u64 low_bits = 0x0101010101010101;
    const Op op = inst.op();
    if (op == Op::bit_or || op == Op::bswap) return true;
    if (op == Op::zext || op == Op::trunc) return is_whole_bytes(function_.type(inst[0]));
    if (op != Op::bit_and && op != Op::shl && op != Op::lshr && op != Op::rotl) return false;
    if (function_.op(inst[1]) != Op::constant) return false;
    const u64 constant = function_[inst[1]].bits();
    return op == Op::bit_and ? (constant & low_bits) * 255 == constant : constant % 8 == 0;
  }

  bool trace(Value value, ByteMap& map) {
    const Inst& inst = function_[value];
    if (moves_whole_bytes(inst)) return trace_operation(inst, map);
    if (origin && origin != value) return false;
    origin = value;
    for (u32 i = 0; i < map.size(); ++i) map[i] = i < inst.type().store_size() ? i : zero_byte;
    return true;
  }

  const Function& function_;
  u32 steps_left_ = 48;  // Also bounds the recursion. Eight bytes with two masks each take about 40.
};

}  // namespace

Value combine_bytes(Rewriting& s, const Inst& self) {
  const Type type = self.type();
  if (type != types::i16 && type != types::i32 && type != types::i64) return {};
  ByteTracer tracer(s.source);
  ByteMap map;
  if (!tracer.trace_operation(self, map)) return {};

  // The low `size` bytes are the origin's, reversed or in place, and the rest are zero.
  const bool is_reversed = map[0] > 0;
  u32 size = 0;
  while (size < map.size() && map[size] != zero_byte) ++size;
  if (size < 2 || !std::has_single_bit(size)) return {};
  for (u32 i = 0; i < map.size(); ++i)
    if (map[i] != (i >= size ? zero_byte : static_cast<i8>(is_reversed ? size - 1 - i : i))) return {};
  s.note("bytes that are put together again, or swapped");
  const Type part = Type::integer(8 * size);
  const Value low = s.make({Op::trunc, part, tracer.origin});
  return s.make({Op::zext, type, is_reversed ? s.make({Op::bswap, part, low}) : low});
}

}  // namespace lathe::opt::rules
