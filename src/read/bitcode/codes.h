// The numbers that bitcode gives to its blocks and records. Those that LLVM 14 no longer wrote are left out.
#pragma once

#include "support/basics.h"

namespace lathe::read::bitcode {

// clang-format off
enum class BlockKind : u32 {
  block_info = 0, module = 8, attribute_lists = 9, attribute_groups = 10, constants = 11, function = 12,
  identification = 13, metadata = 15, metadata_attachments = 16, types = 17, bundle_tags = 21, string_table = 23,
};

enum class ModuleCode : u32 {
  version = 1, triple = 2, data_layout = 3, assembly = 4, section_name = 5, variable = 7, function = 8, comdat = 12,
  alias = 14, source_name = 16, ifunc = 18,
};

enum class TypeCode : u32 {
  count = 1, void_ = 2, f32 = 3, f64 = 4, label = 5, opaque = 6, integer = 7, typed_pointer = 8, f16 = 10, array = 11,
  vector = 12, f80 = 13, f128 = 14, double_double = 15, metadata = 16, mmx = 17, literal_struct = 18, struct_name = 19,
  named_struct = 20, function = 21, token = 22, bf16 = 23, amx = 24, pointer = 25, target = 26,
};

enum class ConstantCode : u32 {
  set_type = 1, null = 2, undef = 3, integer = 4, wide_integer = 5, floating = 6, aggregate = 7, string = 8,
  c_string = 9, binary = 10, cast = 11, old_gep = 12, select = 13, extract_lane = 14, insert_lane = 15, shuffle = 16,
  compare = 17, resizing_shuffle = 19, old_in_bounds_gep = 20, block_address = 21, data = 22, old_in_range_gep = 24,
  unary = 25, poison = 26, dso_local_equivalent = 27, no_cfi = 29, inline_asm = 30, in_range_gep = 31, gep = 32,
};

enum class FunctionCode : u32 {
  declare_blocks = 1, binary = 2, cast = 3, extract_lane = 6, insert_lane = 7, shuffle = 8, ret = 10, br = 11,
  switch_br = 12, invoke = 13, unreachable = 15, phi = 16, allocate = 19, load = 20, next_variadic = 23,
  extract_value = 26, insert_value = 27, compare = 28, select = 29, indirect_br = 31, debug_location_again = 33,
  call = 34, debug_location = 35, fence = 36, resume = 39, atomic_load = 41, gep = 43, store = 44, atomic_store = 45,
  cmpxchg = 46, landing_pad = 47, cleanup_ret = 48, catch_ret = 49, catch_pad = 50, cleanup_pad = 51,
  catch_switch = 52, operand_bundle = 55, unary = 56, call_br = 57, freeze = 58, atomic_rmw = 59,
  block_address_users = 60, debug_value = 61, debug_declare = 62, debug_assign = 63, debug_simple_value = 64,
  debug_label = 65, debug_declare_value = 66,
};

enum class MetadataCode : u32 {
  value = 2, node = 3, name = 4, distinct_node = 5, kind = 6, location = 7, named_node = 10, expression = 29,
  strings = 35, global_attachment = 36, index_offset = 38, index = 39,
};
// clang-format on

}  // namespace lathe::read::bitcode
