// See "Parameter Passing in Registers" and "Parameter Save Area" in the ELFv2 ABI. ELFv1 differs only in that the area
// is always there.
//
// Front ends pass a small aggregate as an array, whose members are packed. `fastcc` is LLVM's own: there an argument
// that has a register takes no room in the area, and a float or a vector uses up no general register.
#include "target/ppc64/calling_convention.h"

#include <algorithm>

#include "machine/calls.h"
#include "support/error.h"
#include "target/ppc64/legality.h"

namespace lathe::ppc64 {

using ir::Param;
using ir::Type;
using machine::no_reg;
using machine::Reg;

namespace {

constexpr u32 argument_fpr_count = 13;
constexpr u32 argument_vr_count = 12;

// Such a value belongs in a vector register, but without VSX the legaliser has made integers of it.
void refuse_quadwords(const Param& param) {
  const Type type = param.original;
  if (type == ir::types::f128) unsupported("an argument or a result of type ", type, " on PPC64 without VSX");
}

}  // namespace

ArgumentPlacer::ArgumentPlacer(const ir::TypeTable& types, const ir::Signature& signature, Abi abi)
    : types_(types),
      abi_(abi),
      linkage_size_(linkage_size(abi)),
      is_fast_(signature.convention == ir::CallingConvention::fast && !signature.is_variadic),
      is_variadic_(signature.is_variadic),
      needs_area_(is_variadic_ || (abi == Abi::elf_v1 && !is_fast_) || abi == Abi::aix) {
  if (signature.convention != ir::CallingConvention::c && signature.convention != ir::CallingConvention::fast)
    unsupported("calling convention ", static_cast<u32>(signature.convention), " on PPC64");
  for (const Param& result : signature.results) refuse_quadwords(result);
}

bool ArgumentPlacer::is_array_member(const Param& param) const {
  return param.aggregate.is_aggregate() && types_[param.aggregate].is_array;
}

u64 ArgumentPlacer::alignment_of(const Param& param) const {
  if (param.has(Param::by_value)) return std::max<u64>(doubleword, u64{1} << param.align_log2);
  if (!is_array_member(param)) return is_in_vector_register(param.type) ? 16 : doubleword;
  if (param.part == 0 && param.part_count > 1 && param.original != ir::types::double_double)
    return std::bit_ceil(std::max(param.original.store_size(), doubleword));
  return param.type.is_vector() || param.type.is_float() ? param.type.store_size() : doubleword;
}

Reg ArgumentPlacer::take_own_register(Type type) {
  if (is_in_vector_register(type)) return vrs_ < argument_vr_count ? v2 + vrs_++ : no_reg;
  return type.is_float() && fprs_ < argument_fpr_count ? f1 + fprs_++ : no_reg;
}

Place ArgumentPlacer::place(const Param& param) {
  refuse_quadwords(param);
  if (param.has(Param::nest)) return {.reg = r11};
  if (abi_ == Abi::aix) return place_for_aix(param);
  const bool is_by_value = param.has(Param::by_value);
  const bool is_general = !param.type.is_vector() && !param.type.is_float();
  Place place{.reg = take_own_register(param.type)};
  if (is_fast_ && place.reg != no_reg) return place;
  if (is_fast_ && is_general && !is_by_value && gprs_ < argument_gpr_count)
    return {.gpr = static_cast<Reg>(r3 + gprs_++), .gpr_count = 1};

  const u64 size = is_by_value ? param.size : is_general ? doubleword : param.type.store_size();
  const u64 start = align_to(linkage_size_ + offset_, alignment_of(param)) - linkage_size_;
  machine::check_argument_bytes(std::max<u64>({size, start}));
  const bool is_packed = is_array_member(param);
  const bool is_right_justified = types_.layout.is_big_endian() && !is_packed && size > 0 && size < doubleword;
  place.offset = start + (is_right_justified ? doubleword - size : 0);
  place.is_high_word = (place.offset % doubleword == 0) == types_.layout.is_big_endian();
  offset_ = is_packed && !param.ends_aggregate ? start + size : align_to(start + size, doubleword);

  if (!is_fast_) gprs_ = std::min<u64>(start / doubleword, argument_gpr_count);
  if (place.reg != no_reg && !is_variadic_) return place;
  const u32 doublewords = align_to(size, doubleword) / doubleword;
  if (is_general || (!is_fast_ && (is_variadic_ || !is_in_vector_register(param.type)))) {
    place.gpr = r3 + gprs_;
    place.gpr_count = std::min(doublewords, argument_gpr_count - gprs_);
    gprs_ += place.gpr_count;
  }
  place.is_in_memory = place.gpr_count < doublewords;
  uses_memory_ |= place.is_in_memory;
  // A callee from LLVM may put a `byval` argument together in the area.
  needs_area_ |= place.is_in_memory || (is_by_value && (is_fast_ || start >= argument_gpr_bytes));
  return place;
}

// See "Subroutine Linkage Convention" in IBM's "Assembler Language Reference". Nothing is packed or right-justified,
// and `fastcc` is no different. Only in a variadic call does a vector use up general registers, or one that has a
// register take room.
Place ArgumentPlacer::place_for_aix(const Param& param) {
  if (param.type == ir::types::f128) unsupported("an argument of type ", param.type, " on AIX");
  const bool is_by_value = param.has(Param::by_value);
  const bool is_vector = param.type.is_vector();
  const u64 size = is_by_value ? param.size : is_vector ? 16 : doubleword;
  const u64 alignment = is_by_value ? std::max<u64>(doubleword, u64{1} << param.align_log2) : size;
  if (alignment > 16) unsupported("a byval argument aligned to more than 16 bytes on AIX");
  machine::check_argument_bytes(std::max<u64>({size, offset_}));
  Place place{.reg = param.has(Param::variadic) && is_vector ? no_reg : take_own_register(param.type),
              .offset = offset_,
              .is_left_justified = true};
  if (size == 0 || (is_vector && !is_variadic_ && place.reg != no_reg)) return place;

  const u32 room = align_to(size, alignment);
  place.offset = align_to(offset_, alignment);
  offset_ = place.offset + room;
  if (!is_vector || is_variadic_) {
    gprs_ = align_to(gprs_, alignment / doubleword);
    place.gpr = r3 + gprs_;
    place.gpr_count = std::min<u32>(align_to(size, doubleword) / doubleword, argument_gpr_count - gprs_);
    gprs_ = std::min(gprs_ + room / doubleword, argument_gpr_count);
  }
  // A float beyond the general registers is stored even if it has a register.
  place.is_in_memory = place.gpr_count * doubleword < size && !(is_vector && place.reg != no_reg);
  uses_memory_ |= place.is_in_memory;
  if (place.reg != no_reg && (is_vector || !is_variadic_)) place.gpr_count = 0;
  return place;
}

u32 ArgumentPlacer::area_size() const { return needs_area_ ? std::max(offset_, argument_gpr_bytes) : 0; }

Reg ResultPlacer::place(Type type) {
  if (is_in_vector_register(type)) return vrs_ < 8 ? v2 + vrs_++ : no_reg;
  if (type.is_float()) return fprs_ < 8 ? f1 + fprs_++ : no_reg;
  return gprs_ < 4 ? r3 + gprs_++ : no_reg;
}

bool Legality::can_return(const ir::Signature& signature) const {
  ResultPlacer placer;
  for (const Param& result : signature.results) {
    if (result.type.is_vector()) check_vector_param(result.type);
    if (result.type == ir::types::f128 && !has_type(result.type))
      unsupported("a result of type ", result.type, " on PPC64 without VSX");
    for (auto [part, count] = parts_of(result.type); count > 0; --count)
      if (placer.place(part) == no_reg) return false;
  }
  return true;
}

}  // namespace lathe::ppc64
