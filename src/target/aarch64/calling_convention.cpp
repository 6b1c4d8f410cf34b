// The rules are those of AAPCS64, "Parameter passing rules", as LLVM applies them to the types of its IR.

#include "target/aarch64/calling_convention.h"

#include <algorithm>

#include "machine/calls.h"
#include "support/error.h"
#include "target/aarch64/legality.h"

namespace lathe::aarch64 {
namespace {

using ir::Param;
using ir::Type;

constexpr u32 slot_size = 8;
constexpr machine::Reg result_address = x8;
constexpr machine::Reg static_chain = x15;

// Pointers are integers here.
Type whole_type(const Param& param) {
  const Type type = param.original.is_void() ? param.type : param.original;
  return type.element().is_pointer() ? type.as_integer() : type;
}

// Of the register that carries it, in bytes.
u32 carried_size(const Param& param) {
  const bool is_one_lane = param.original.is_vector() && param.original.lanes() == 1;
  const u32 size = param.type.store_size();
  return param.type.is_float() && !is_one_lane ? size : std::max(size, slot_size);
}

// Counts the registers that the parts of a type take, before the legaliser has made those.
void count_registers(Type type, bool has_floats, bool has_vectors, u32 (&counts)[2]) {
  const Type lane = type.element();
  // Lanes of other widths are held as scalars.
  const bool is_plain_lane =
      lane.bits() == 1 ? type.lanes() > 1 : lane.bits() >= 8 && lane.bits() <= 64 && std::has_single_bit(lane.bits());
  if (type.is_vector() && has_vectors && is_plain_lane && std::has_single_bit(type.lanes())) {
    counts[1] += std::max<u32>(1, type.lanes() * std::bit_ceil(std::max(lane.bits(), 8U)) / 128);
  } else if (type.is_vector() && has_vectors && is_plain_lane && lane.bits() >= 8 && type.bits() <= 128) {
    counts[1] += 1;
  } else if (lane.is_float() ? has_floats : type.is_vector() && lane.bits() == 64 && has_vectors) {
    counts[1] += type.lanes();
  } else {
    counts[0] += type.lanes() * ((lane.bits() + 63) / 64);
  }
}

}  // namespace

bool uses_vector_register(const Param& param) {
  if (param.type.is_float() || param.type.is_vector()) return true;
  const Type whole = param.original;
  if (!whole.is_vector() || whole.element_bits() != param.type.bits()) return false;
  return param.type.bits() == 64 || (whole.lanes() == 1 && param.type.bits() >= 8);
}

// How many parameters from this one make up an array whose members are alike. Zero for anything else.
u32 ArgumentPlacer::block_length(u32 first) const {
  const Param& head = params_[first];
  const bool starts_aggregate =
      first == 0 || params_[first - 1].aggregate.is_void() || params_[first - 1].ends_aggregate;
  if (head.aggregate.is_void() || !starts_aggregate || !types_[head.aggregate].is_array) return 0;
  if (!uses_vector_register(head) && head.type.bits() != 64) return 0;
  for (u32 last = first; whole_type(params_[last]) == whole_type(head); ++last)
    if (params_[last].ends_aggregate) return last + 1 - first;
  return 0;
}

// It goes wholly in registers, or wholly on the stack, where all later arguments of its bank then follow it.
void ArgumentPlacer::start_block(const Param& first, u32 length) {
  block_end_ = index_ + length;
  u32& taken = taken_[uses_vector_register(first)];
  if (taken + length <= argument_register_count) return;
  taken = argument_register_count;
  const u64 stated = first.align_log2 ? u64{1} << first.align_log2 : types_.alignment(whole_type(first));
  offset_ = align_to(offset_, std::clamp<u64>(stated, slot_size, 16));
}

Place ArgumentPlacer::on_stack(u64 size, u64 alignment) {
  const u64 start = align_to(offset_, alignment);
  machine::check_argument_bytes(std::max<u64>({size, start + size}));
  offset_ = start + size;
  return {.offset = static_cast<u32>(start)};
}

Place ArgumentPlacer::next() {
  const Param& param = params_[index_];
  if (index_ >= block_end_ && !param.aggregate.is_void())
    if (const u32 length = block_length(index_)) start_block(param, length);
  const bool is_in_block = index_++ < block_end_;
  if (param.has(Param::by_value))
    return on_stack(std::max<u64>(param.size, slot_size), std::max<u64>(u64{1} << param.align_log2, slot_size));
  if (param.has(Param::struct_return)) return {result_address};
  if (param.has(Param::nest)) return {static_chain};

  const bool is_vector = uses_vector_register(param);
  u32& taken = taken_[is_vector];
  // An integer of several words starts in an even register.
  const bool starts_pair =
      !is_vector && !is_in_block && param.part == 0 && param.part_count > 1 && param.type.bits() == 64;
  if (starts_pair) taken += taken % 2;
  if (taken < argument_register_count) return {static_cast<machine::Reg>((is_vector ? v0 : x0) + taken++)};
  const u32 size = carried_size(param);
  if (is_in_block) return on_stack(size, 1);
  return on_stack(std::max(size, slot_size), starts_pair ? 16 : std::max(size, slot_size));
}

void check_convention(ir::CallingConvention convention) {
  using enum ir::CallingConvention;
  if (convention != c && convention != fast && convention != cold && convention != preserve_most)
    unsupported("calling convention ", static_cast<u32>(convention), " on AArch64");
}

machine::RegSet preserved_by(ir::CallingConvention convention) {
  const bool keeps_more = convention == ir::CallingConvention::preserve_most;
  return keeps_more ? callee_saved_registers | machine::RegSet::range(x9, x15) : callee_saved_registers;
}

bool Legality::can_return(const ir::Signature& signature) const {
  u32 counts[2] = {};
  for (const Param& result : signature.results) {
    const bool is_pair = !result.type.is_float() && result.type.element_bits() > 64;
    if (is_pair) counts[0] += counts[0] % 2;
    count_registers(result.type, features_.has(Feature::fp_armv8), features_.has(Feature::neon), counts);
  }
  return std::max(counts[0], counts[1]) <= argument_register_count;
}

}  // namespace lathe::aarch64
