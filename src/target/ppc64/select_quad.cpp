// IEEE fp128. It lives in a vector register, and libgcc does all its arithmetic.
//
// libgcc's machine mode for it is `kf` here, since `tf` is taken by ppc_fp128. The legaliser says `tf` for both.
#include <algorithm>

#include "target/ppc64/select_scalar.h"
#include "target/ppc64/vector_select.h"

namespace lathe::ppc64 {
namespace {

// clang-format off
constexpr std::string_view quad_routines[] = {
    "__addkf3", "__subkf3", "__mulkf3", "__divkf3", "__powikf2",
    "__eqkf2", "__gtkf2", "__gekf2", "__ltkf2", "__lekf2", "__unordkf2",
    "__extendsfkf2", "__extenddfkf2", "__trunckfhf2", "__trunckfsf2", "__trunckfdf2",
    "__fixkfsi", "__fixkfdi", "__fixkfti", "__fixunskfsi", "__fixunskfdi", "__fixunskfti",
    "__floatsikf", "__floatdikf", "__floattikf", "__floatunsikf", "__floatundikf", "__floatuntikf",
};
// clang-format on

bool has_quad(Span<const ir::Param> params) {
  return std::any_of(params.begin(), params.end(),
                     [](const ir::Param& param) { return param.type == ir::types::f128; });
}

}  // namespace

Operand library_routine(const Selector& s, const ir::Signature& signature, Operand routine) {
  if (!has_quad(signature.params) && !has_quad(signature.results)) return routine;
  const std::string_view name = s.source.tables().externals[routine.value];
  auto matches = [](char own, char usual) { return own == usual || (own == 'k' && usual == 't'); };
  for (const std::string_view own : quad_routines)
    if (std::equal(own.begin(), own.end(), name.begin(), name.end(), matches)) return s.function.make_external(own);
  return routine;
}

VReg materialize_quad(Selector& s, Value leaf) {
  const Span<const u64> words = s.source.wide_words(s[leaf]);
  VectorBytes bytes;
  for (u32 i = 0; i < vector_size; ++i) bytes[vector_size - 1 - i] = words[i / 8] >> i % 8 * 8;
  return vector_constant(s, bytes);
}

}  // namespace lathe::ppc64
