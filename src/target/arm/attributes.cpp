// See "Addenda to, and Errata in, the ABI for the Arm Architecture", "Build attributes".

#include "target/arm/attributes.h"

#include <algorithm>

#include "support/error.h"

namespace lathe::arm {
namespace {

using enum Feature;

enum Tag : u8 {
  whole_file = 1,
  cpu_arch = 6,
  cpu_arch_profile = 7,
  arm_isa_use = 8,
  thumb_isa_use = 9,
  fp_arch = 10,
  advanced_simd_arch = 12,
  pcs_r9_use = 14,
  pcs_rw_data = 15,
  pcs_ro_data = 16,
  pcs_got_use = 17,
  fp_denormal = 20,
  fp_number_model = 23,
  align_needed = 24,
  align_preserved = 25,
  hard_fp_use = 27,
  vfp_args = 28,
  unaligned_access = 34,
  fp_half_extension = 36,
  fp_16bit_format = 38,
  mp_extension_use = 42,
  div_use = 44,
};

struct Attribute {
  Tag tag;
  u32 value;  // Zero is the default, and is left out.
};

// The first of each list whose features are all there is meant.
struct Level {
  Features features;
  std::string_view name;
  u8 number;
  u8 simd = 0;
};

constexpr Level architectures[] = {
    {{mclass, dsp}, "armv7e-m", 13}, {{mclass}, "armv7-m", 10}, {{v8}, "armv8-a", 14},
    {{rclass}, "armv7-r", 10},       {{}, "armv7-a", 10},
};

constexpr Level float_units[] = {
    {{crypto}, "crypto-neon-fp-armv8", 7, 3},
    {{neon, fp_armv8}, "neon-fp-armv8", 7, 3},
    {{neon, vfp4}, "neon-vfpv4", 5, 2},
    {{neon, fp16}, "neon-fp16", 3, 1},
    {{neon}, "neon", 3, 1},
    {{fp_armv8, d32}, "fp-armv8", 7},
    {{fp_armv8, fp64}, "fpv5-d16", 8},
    {{fp_armv8}, "fpv5-sp-d16", 8},
    {{vfp4, d32}, "vfpv4", 5},
    {{vfp4, fp64}, "vfpv4-d16", 6},
    {{vfp4}, "fpv4-sp-d16", 6},
    {{vfp3, d32, fp16}, "vfpv3-fp16", 3},
    {{vfp3, d32}, "vfpv3", 3},
    {{vfp3, fp64, fp16}, "vfpv3-d16-fp16", 4},
    {{vfp3, fp64}, "vfpv3-d16", 4},
    {{vfp3, fp16}, "vfpv3xd-fp16", 4},
    {{vfp3}, "vfpv3xd", 4},
    {{vfp2}, "vfpv2", 2},
    {{}, "softvfp", 0},
};

const Level& level_of(Span<const Level> levels, const Subtarget& whole) {
  return *std::ranges::find_if(levels, [&](const Level& level) { return whole.features.has_all(level.features); });
}

bool is_application_v7(const Subtarget& whole) { return !whole.has(mclass) && !whole.has(rclass) && !whole.has(v8); }
bool has_divide_extension(const Subtarget& whole) {
  return is_application_v7(whole) ? whole.has(hwdiv_arm) || whole.has(hwdiv_thumb)
                                  : whole.has(rclass) && whole.has(hwdiv_arm);
}
bool has_mp_extension(const Subtarget& whole) { return whole.has(mp) && !whole.has(mclass); }

// An assembler works these out from `.arch` and `.fpu`.
void add_processor(Vec<Attribute>& list, const Subtarget& whole) {
  const Level& unit = level_of(float_units, whole);
  list.append({{cpu_arch, level_of(architectures, whole).number},
               {cpu_arch_profile, static_cast<u8>(whole.has(mclass)   ? 'M'
                                                  : whole.has(rclass) ? 'R'
                                                                      : 'A')},
               {arm_isa_use, !whole.has(mclass)},
               {thumb_isa_use, 2},
               {fp_arch, unit.number},
               {advanced_simd_arch, unit.simd},
               {hard_fp_use, whole.has(vfp2) && !whole.has(fp64)},
               {fp_half_extension, whole.has(fp16) && !whole.has(vfp4)},  // That version implies it.
               {mp_extension_use, has_mp_extension(whole)},
               {div_use, has_divide_extension(whole) ? 2U : 0}});
}

void add_conventions(Vec<Attribute>& list, const Subtarget& whole, bool is_pic) {
  list.append({{pcs_r9_use, whole.has(reserve_r9) ? 3U : 0},
               {pcs_rw_data, is_pic},
               {pcs_ro_data, is_pic},
               {pcs_got_use, is_pic ? 2U : 1},
               {fp_denormal, 1},
               {fp_number_model, 3},
               {align_needed, 1},
               {align_preserved, 1},
               {vfp_args, whole.is_hard_float},
               {unaligned_access, !whole.has(strict_align)},
               {fp_16bit_format, 1}});
}

std::string directives(Span<const Attribute> conventions, const Subtarget& whole) {
  std::string text = concat("\t.arch\t", level_of(architectures, whole).name, '\n');
  if (has_divide_extension(whole)) text += "\t.arch_extension\tidiv\n";
  if (has_mp_extension(whole) && !whole.has(v8)) text += "\t.arch_extension\tmp\n";
  if (whole.has(crc) && whole.has(v8)) text += "\t.arch_extension\tcrc\n";
  append(text, "\t.fpu\t", level_of(float_units, whole).name, '\n');
  for (const auto [tag, value] : conventions)
    if (value) append(text, "\t.eabi_attribute\t", u32{tag}, ", ", value, '\n');
  return text + (whole.is_thumb() ? "\t.thumb\n" : "");  // For the module's own assembly.
}

void add_section(emit::Object& object, Span<const Attribute> attributes) {
  constexpr u32 section_type = 0x70000003;
  emit::Data out(object.arena, object.format);
  out.byte('A');  // The format's version.
  const u32 vendor = out.size();
  out.integer(0, 4);
  out.string("aeabi");
  const u32 scope = out.size();
  out.byte(whole_file);
  out.integer(0, 4);
  for (const auto [tag, value] : attributes) {
    if (!value) continue;
    out.uleb(tag);
    out.uleb(value);
  }
  out.patch(vendor, out.size() - vendor, 4);
  out.patch(scope + 1, out.size() - scope, 4);
  object.append(object.section({".ARM.attributes", section_type}), out.chunk());
}

}  // namespace

void add_build_attributes(emit::Object& object, const Subtarget& whole) {
  Vec<Attribute> attributes(object.arena);
  add_conventions(attributes, whole, object.format.is_position_independent());
  if (object.format.is_assembly) {
    object.preamble = object.arena.copy(std::string_view(directives(attributes, whole)));
    return;
  }
  add_processor(attributes, whole);
  std::ranges::sort(attributes, {}, &Attribute::tag);
  add_section(object, attributes);
}

}  // namespace lathe::arm
