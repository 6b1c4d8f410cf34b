// The System V AMD64 psABI ("Parameter Passing"), Microsoft's x64 convention, and LLVM's own variations on the first.
//
// A front end has already classified C types, so what is left is what llc does with IR types. Where that departs
// from the psABI, as with a third integer result in %rcx, llc is the rule: its objects are linked with ours.
#include "target/x86_64/calling_convention.h"

#include <algorithm>

#include "machine/calls.h"
#include "support/error.h"

namespace lathe::x86_64 {
namespace {

using ir::Param;
using machine::Reg;
using machine::RegSet;

constexpr Reg system_v_arguments[] = {rdi, rsi, rdx, rcx, r8, r9};
constexpr Reg preserve_none_arguments[] = {r12, r13, r14, r15, rdi, rsi, rdx, rcx, r8, r9, r11, rax};
constexpr Reg windows_arguments[] = {rcx, rdx, r8, r9};
constexpr Reg integer_results[] = {rax, rdx, rcx};

constexpr RegSet most_registers = general_registers - RegSet{rsp, r11};

constexpr Convention system_v{system_v_arguments, callee_saved_registers};
constexpr Convention tail{
    .integer_arguments = system_v_arguments, .preserved = callee_saved_registers, .callee_pops = true};
constexpr Convention cold{system_v_arguments, (general_registers | vector_registers) - RegSet{rsp, rax}};
constexpr Convention preserve_most{system_v_arguments, most_registers};
constexpr Convention preserve_all{system_v_arguments, most_registers | vector_registers};
constexpr Convention preserve_none{preserve_none_arguments, {rbp}, r10};
constexpr Convention windows{.integer_arguments = windows_arguments,
                             .preserved = callee_saved_registers | RegSet{rsi, rdi} | RegSet::range(xmm6, xmm15),
                             .is_windows = true};

[[noreturn]] void refuse(ir::CallingConvention convention) {
  constexpr std::pair<u32, std::string_view> names[] = {
      {10, "ghccc"},          {11, "HiPE"},           {13, "anyregcc"},         {16, "swiftcc"},
      {17, "cxx_fast_tlscc"}, {20, "swifttailcc"},    {64, "x86_stdcallcc"},    {65, "x86_fastcallcc"},
      {70, "x86_thiscallcc"}, {77, "intel_ocl_bicc"}, {80, "x86_vectorcallcc"}, {83, "x86_intrcc"},
      {92, "x86_regcallcc"}};
  for (const auto& [number, name] : names)
    if (number == static_cast<u32>(convention)) unsupported("the calling convention ", name);
  unsupported("the calling convention cc", static_cast<u32>(convention));
}

bool is_integer_class(ir::Type type) { return type.is_integer() || type.is_pointer(); }

}  // namespace

const Convention& convention_of(const ir::Signature& signature) {
  using enum ir::CallingConvention;
  switch (signature.convention) {
    case c:
    case fast:
    case sysv64: return system_v;
    case tail: return x86_64::tail;
    case cold: return x86_64::cold;
    case preserve_most: return x86_64::preserve_most;
    case preserve_all: return x86_64::preserve_all;
    case preserve_none:
      if (signature.is_variadic) unsupported("the calling convention preserve_nonecc with variadic arguments");
      return x86_64::preserve_none;
    case win64: return windows;
    default: break;
  }
  refuse(signature.convention);
}

ArgumentPlacer::ArgumentPlacer(const ir::Signature& signature)
    : convention_(convention_of(signature)), is_variadic_(signature.is_variadic) {
  if (convention_.is_windows) stack_ = 8 * std::size(windows_arguments);  // The register arguments' home area.
}

Place ArgumentPlacer::place(const Param& param) {
  // preserve_none gives a register to any 32 or 64 bits that it can, even the address of a `byval` argument. All else
  // is left to the C convention.
  if (&convention_ == &preserve_none && is_integer_class(param.type) && param.type.bits() > 16)
    if (const Reg reg = take_first_free(preserve_none_arguments); reg != machine::no_reg) return {reg};
  if (param.has(Param::nest)) return {r10};
  if (convention_.is_windows) return place_for_windows(param);
  if (param.has(Param::by_value)) return on_stack(std::max<u64>(param.size, 8), u64{1} << param.align_log2);
  if (is_integer_class(param.type)) return place_integer(param);

  const u32 size = std::bit_ceil(param.type.store_size());
  // The register save area has no room for a whole ymm register.
  const bool fits_register = param.type != ir::types::f80 && (size <= 16 || !is_variadic_);
  if (fits_register && vectors_ < vector_argument_count) return {static_cast<Reg>(xmm0 + vectors_++)};
  return on_stack(size, size);
}

// An i128 is never divided between a register and the stack, though a later argument may take the last register.
Place ArgumentPlacer::place_integer(const Param& param) {
  const bool is_pair = param.original == ir::types::i128 && param.aggregate.is_void();
  if (is_pair && param.part == 0) pair_is_on_stack_ = taken_.has(r8);
  if (is_pair && pair_is_on_stack_) return on_stack(8, param.part == 0 ? 16 : 8);
  const Reg reg = take_first_free(system_v_arguments);
  return reg != machine::no_reg ? Place{reg} : on_stack(8, 8);
}

Reg ArgumentPlacer::take_first_free(Span<const Reg> registers) {
  for (const Reg reg : registers) {
    if (taken_.has(reg)) continue;
    taken_.add(reg);
    return reg;
  }
  return machine::no_reg;
}

// Each argument takes one position, of which the first four are registers. What is wider than 8 bytes goes by address.
Place ArgumentPlacer::place_for_windows(const Param& param) {
  const bool is_indirect = param.has(Param::by_value) || param.type.store_size() > 8;
  const u32 position = integers_used();
  Place place{take_first_free(windows_arguments)};
  if (place.is_on_stack()) {
    place = on_stack(8, 8);
  } else if (!is_indirect && !is_integer_class(param.type)) {
    place.reg = xmm0 + position;
  }
  place.is_indirect = is_indirect;
  return place;
}

Place ArgumentPlacer::on_stack(u64 size, u64 alignment) {
  const u64 offset = align_to(stack_, alignment);
  machine::check_argument_bytes(std::max<u64>({size, alignment, offset + size}));
  stack_ = offset + align_to(size, 8);
  stack_alignment_ = std::max<u32>(stack_alignment_, alignment);
  return {.offset = static_cast<u32>(offset)};
}

// With the return address it is a multiple of 16, so that a tail call of any size keeps the stack aligned.
u32 ArgumentPlacer::bytes_popped() const {
  return convention_.callee_pops && !is_variadic_ ? align_to(stack_ + 8, 16) - 8 : 0;
}

Reg ResultPlacer::place(ir::Type type) {
  if (is_integer_class(type))
    return integers_ < std::size(integer_results) ? integer_results[integers_++] : machine::no_reg;
  const u32 vector_results = type.is_vector() || type.bits() == 16 ? 4 : 2;
  if (type != ir::types::f80 && vectors_ < vector_results) return xmm0 + vectors_++;
  // A third and fourth float or double overflow on to the x87 stack.
  const bool x87_holds_it = type == ir::types::f80 || type == ir::types::f64 || type == ir::types::f32;
  return x87_holds_it && x87_ < 2 ? first_x87 + x87_++ : machine::no_reg;
}

RegSet preserved_registers(const ir::Signature& signature) {
  RegSet preserved = convention_of(signature).preserved;
  ResultPlacer placer;
  for (const Param& result : signature.results)
    if (const Reg reg = placer.place(result.type); reg < ResultPlacer::first_x87) preserved.remove(reg);
  return preserved;
}

}  // namespace lathe::x86_64
