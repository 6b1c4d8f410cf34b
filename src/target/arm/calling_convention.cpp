// See "Parameter Passing" in the AAPCS32, whose rules C.1 to C.8 are named below, and "The Standard Variants".
//
// Front ends pass a composite as an array of integers, or as a struct or array of up to four floats or vectors. Under
// the VFP variant each of those is placed as one block. The members of any other aggregate are placed one by one, as
// LLVM does. `fastcc` is the VFP variant wherever there is a VFP.
#include "target/arm/calling_convention.h"

#include <algorithm>
#include <optional>

#include "machine/calls.h"
#include "support/error.h"

namespace lathe::arm {

using ir::Param;
using ir::Type;
using machine::no_reg;
using machine::Reg;

namespace {

constexpr u32 argument_single_count = 16;
constexpr u32 max_homogeneous_members = 4;

Type whole_type(const Param& param) { return param.original.is_void() ? param.type : param.original; }
bool is_short_vector(Type type) { return type.is_vector() && (type.bits() == 64 || type.bits() == 128); }

// Counts the members of a homogeneous aggregate, or gives more than one can have. Vectors of one size are alike.
u64 count_alike(const ir::TypeTable& types, Type type, Type& kind) {
  constexpr u64 too_many = max_homogeneous_members + 1;
  if (!type.is_aggregate()) {
    if (type != ir::types::f32 && type != ir::types::f64 && !is_short_vector(type)) return too_many;
    if (type.is_vector()) type = Type::integer(type.bits());
    if (kind.is_void()) kind = type;
    return kind == type ? 1 : too_many;
  }
  const ir::Aggregate& shape = types[type];
  if (shape.count == 0 || shape.count >= too_many) return too_many;
  u64 count = 0;
  for (u32 i = 0; i < shape.count && count < too_many; ++i) count += count_alike(types, shape.member(i), kind);
  return count;
}

// Takes the first run of `count` free units below `limit` that starts at a multiple of `step`, and gives its start.
std::optional<u32> take_run(u32& taken, u32 limit, u32 count, u32 step) {
  for (u32 first = 0; first + count <= limit; first += step) {
    if (taken >> first & low_mask(count)) continue;
    taken |= low_mask(count) << first;
    return first;
  }
  return {};
}

class ArgumentPlacer {
 public:
  ArgumentPlacer(const Convention& convention, const ir::TypeTable& types, Vec<ArgumentPlace>& places)
      : convention_(convention), types_(types), places_(places) {}

  ArgumentArea run(Span<const Param> params) {
    while (!params.empty()) {
      const Span<const Param> block = params.first(block_size(params));
      params = params.subspan(block.size());
      if (block[0].has(Param::nest)) {
        places_.push_back({r12, 1});
      } else if (const u32 width = convention_.vfp_width(block[0])) {
        place_in_vfp(block, width);
      } else {
        place_in_core(block);
      }
    }
    return area_;
  }

 private:
  // How many of the first parts stay together.
  u32 block_size(Span<const Param> params) const {
    const Param& first = params[0];
    if (!convention_.uses_vfp()) return 1;
    if (first.aggregate.is_aggregate() && is_one_block(first.aggregate))
      return std::ranges::find(params, true, &Param::ends_aggregate) - params.begin() + 1;
    const bool is_lone_vector = is_short_vector(first.original) && first.aggregate.is_void();
    if (!is_lone_vector && !convention_.is_half_of_double(first)) return 1;
    return is_lone_vector && first.original.element_bits() > first.type.bits() ? words_in(first.original)
                                                                               : first.part_count;
  }

  bool is_one_block(Type aggregate) const {
    Type kind;
    return (types_[aggregate].is_array && types_[aggregate].member(0).is_integer()) ||
           count_alike(types_, aggregate, kind) <= max_homogeneous_members;
  }

  u64 alignment_of(const Param& param) const {
    if (param.has(Param::by_value)) return std::max<u64>(word_size, u64{1} << param.align_log2);
    if (words_in(param.type) > 1 || param.align_log2 > 2) return stack_alignment;
    if (param.part != 0 || param.original.is_void()) return word_size;
    // LLVM takes an fp128's 16 for no alignment at all.
    const u64 alignment = types_.alignment(param.original);
    return alignment == 8 || (alignment > 8 && param.original.is_vector()) ? stack_alignment : word_size;
  }

  static u64 words_of(const Param& param) {
    if (!param.has(Param::by_value)) return words_in(param.type);
    machine::check_argument_bytes(param.size);
    return std::max<u64>(1, (param.size + word_size - 1) / word_size);
  }

  static u64 words_of(Span<const Param> block) {
    u64 words = 0;
    for (const Param& param : block) words += words_of(param);
    return words;
  }

  // C.1 and C.2: a later float may fill a gap, until one has gone to the stack.
  void place_in_vfp(Span<const Param> block, u32 width) {
    const std::optional<u32> first = take_run(taken_singles_, argument_single_count, words_of(block), width);
    if (!first) taken_singles_ = ~0U;
    const u64 alignment = words_of(block) == 1 && block[0].align_log2 <= 2 ? word_size : alignment_of(block[0]);
    deal(block, single_register(first.value_or(0)), first ? words_of(block) : 0, alignment);
  }

  // C.3 to C.6: a block is split between registers and the stack only while the stack is empty.
  void place_in_core(Span<const Param> block) {
    const u64 words = words_of(block);
    u32 first = std::min<u64>(align_to(area_.gprs, alignment_of(block[0]) / word_size), argument_gpr_count);
    if (first + words > argument_gpr_count && area_.size != 0) first = argument_gpr_count;
    area_.gprs = std::min<u64>(first + words, argument_gpr_count);
    deal(block, r0 + first, area_.gprs - first, alignment_of(block[0]));
  }

  // Gives the block's first words the registers from `reg` on, and the others the stack: C.7 and C.8.
  void deal(Span<const Param> block, Reg reg, u32 register_words, u64 alignment) {
    if (register_words < words_of(block) || block[0].has(Param::by_value)) grow_to(area_.size, alignment);
    for (const Param& param : block) {
      const u64 words = words_of(param);
      const u8 taken = std::min<u64>(words, register_words);
      places_.push_back({taken ? reg : no_reg, taken, taken < words, area_.size});
      grow_to(area_.size + (words - taken) * word_size, word_size);
      reg += taken;
      register_words -= taken;
    }
  }

  void grow_to(u64 size, u64 alignment) {
    machine::check_argument_bytes(align_to(size, alignment));
    area_.size = align_to(size, alignment);
  }

  const Convention& convention_;
  const ir::TypeTable& types_;
  Vec<ArgumentPlace>& places_;
  ArgumentArea area_;
  u32 taken_singles_ = 0;
};

bool wants_vfp(const Subtarget& subtarget, ir::CallingConvention convention) {
  using enum ir::CallingConvention;
  switch (convention) {
    case c:
    case cold: return subtarget.is_hard_float;
    case fast:
    case aapcs_vfp: return true;
    case aapcs: return false;
    default: unsupported("calling convention ", static_cast<u32>(convention), " on ARM");
  }
}

}  // namespace

Convention::Convention(const Subtarget& subtarget, const ir::Signature& signature, bool is_base)
    : uses_vfp_(wants_vfp(subtarget, signature.convention) && subtarget.has(Feature::vfp2) && !signature.is_variadic &&
                !is_base),
      has_neon_(subtarget.has(Feature::neon)) {}

bool Convention::is_half_of_double(const Param& param) const {
  if (param.type != ir::types::i32) return false;
  return (has_neon_ && param.original.is_vector() && param.original.element() == ir::types::i64) ||
         (uses_vfp_ && param.original.element() == ir::types::f64);
}

u32 Convention::vfp_width(const Param& param) const {
  if (!uses_vfp_) return 0;
  if (param.type.is_float() || param.type.is_vector()) return words_in(param.type);
  if (is_half_of_double(param)) return double_width;
  const Type lane = whole_type(param).element();
  return lane.is_float() && lane.bits() == 16 ? single_width : 0;
}

ArgumentArea Convention::place_arguments(const ir::TypeTable& types, Span<const Param> params,
                                         Vec<ArgumentPlace>& places) const {
  return ArgumentPlacer(*this, types, places).run(params);
}

Reg ResultPlacer::place(const Param& result) {
  const bool is_half = convention_.is_half_of_double(result);
  if (is_half && result.part == 1) return last_ == no_reg ? no_reg : last_ + 1;
  const u32 words = is_half ? 2 : words_in(result.type);
  const u32 width = convention_.vfp_width(result);
  const std::optional<u32> first = width ? take_run(taken_singles_, argument_single_count, words, width)
                                         : take_run(taken_gprs_, argument_gpr_count, words, std::min(words, 2U));
  return last_ = !first ? no_reg : width ? single_register(*first) : r0 + *first;
}

}  // namespace lathe::arm
