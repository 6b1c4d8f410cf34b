#include "target/arm/features.h"

#include "support/error.h"

namespace lathe::arm {
namespace {

// Feature's, in its order, and then LLVM's names for their combinations.
constexpr machine::FeatureName names[] = {
    {"thumb-mode"},
    {"mclass"},
    {"rclass"},
    {"v8"},
    {"dsp"},
    {"hwdiv-in-this-mode"},
    {"hwdiv"},
    {"hwdiv-arm"},
    {"mp"},
    {"vfp2sp", "fpregs"},
    {"fp64"},
    {"d32"},
    {"vfp3d16sp", "vfp2sp"},
    {"fp16"},
    {"vfp4d16sp", "vfp3d16sp,fp16"},
    {"fp-armv8d16sp", "vfp4d16sp"},
    {"neon", "vfp3"},
    {"crc"},
    {"crypto", "neon"},
    {"read-tp-tpidruro"},
    {"strict-align"},
    {"reserve-r9"},
    {"long-calls"},
    {"soft-float"},

    {"fpregs"},
    {"vfp2", "vfp2sp,fp64"},
    {"vfp3d16", "vfp3d16sp,vfp2"},
    {"vfp3sp", "vfp3d16sp,d32"},
    {"vfp3", "vfp3d16,vfp3sp"},
    {"vfp4d16", "vfp4d16sp,vfp3d16"},
    {"vfp4sp", "vfp4d16sp,vfp3sp"},
    {"vfp4", "vfp4d16,vfp4sp,vfp3"},
    {"fp-armv8d16", "fp-armv8d16sp,vfp4d16"},
    {"fp-armv8sp", "fp-armv8d16sp,vfp4sp"},
    {"fp-armv8", "fp-armv8d16,fp-armv8sp,vfp4"},
};
static_assert(names[static_cast<u8>(Feature::soft_float)].name == "soft-float");

constexpr machine::FeatureName wider[] = {{"aes", "crypto"}, {"sha2", "crypto"}};

// The architectures are named as in a triple, after `arm` or `thumb`.
constexpr machine::Processor processors[] = {
    {"base", "", "dsp"},
    {"v7,v7a,v7l,v7hl,cortex-a8", "base", "neon"},
    {"cortex-a9", "v7", "mp,fp16"},
    {"cortex-a5", "v7", "mp,vfp4"},
    {"v7ve", "v7", "mp,hwdiv,hwdiv-arm"},
    {"cortex-a7,cortex-a12,cortex-a15,cortex-a17,krait", "v7ve", "vfp4"},
    {"v8,v8a,v8l,cortex-a32,cortex-a35,cortex-a53,cortex-a55,cortex-a57,cortex-a72,cortex-a73,cortex-a75,cortex-a76",
     "v7ve", "v8,fp-armv8,crc"},
    {"v7r,cortex-r4", "base", "rclass,hwdiv"},
    {"cortex-r4f", "v7r", "vfp3d16"},
    {"cortex-r5,cortex-r7,cortex-r8", "cortex-r4f", "hwdiv-arm"},
    {"v7m,cortex-m3,sc300", "", "mclass,hwdiv"},
    {"v7em", "v7m", "dsp"},
    {"cortex-m4", "v7em", "vfp4d16sp"},
    {"cortex-m7", "v7em", "fp-armv8d16"},
};

constexpr machine::FeatureTable table{names, processors, wider};

// Thumb-2, `movw` and `dmb` are taken for granted.
void refuse_older(std::string_view cpu, std::string_view list) {
  for (std::string_view older = "arm7,arm8,arm9,arm10,arm11,mpcore,strongarm,xscale,cortex-m0,cortex-m23,sc000";
       !older.empty();)
    if (cpu.starts_with(machine::take_item(older)) || cpu == "cortex-m1")
      unsupported("the processor '", cpu, "', which lacks ARMv7");
  machine::refuse_features(
      list, "+armv4,+armv5,+armv6,+armv8-m.base,+execute-only,+no-movt,+read-tp-tpidrurw,+read-tp-tpidrprw");
}

}  // namespace

Features Features::parse(std::string_view triple, std::string_view cpu, std::string_view list) {
  using enum Feature;
  refuse_older(cpu, list);
  const bool is_thumb = triple.starts_with("thumb");
  std::string_view version = triple.substr(0, triple.find('-'));
  version.remove_prefix(std::min(version.find('v'), version.size()));
  const u64 plain = table.closure(triple.ends_with("hf") ? "dsp,vfp3d16" : "dsp");

  Features features;
  features.bits_ = table.of_processor(cpu).value_or(table.of_processor(version).value_or(plain));
  features.bits_ = table.apply(features.bits_ | (is_thumb ? bit(thumb_mode) : 0), list);
  features.bits_ &= low_mask(static_cast<u8>(soft_float) + 1);
  if (features.has(mclass)) features.add({thumb_mode});
  if (features.has(features.has(thumb_mode) ? hwdiv_thumb : hwdiv_arm)) features.add({hwdiv});
  if (features.has(soft_float) || !features.has(vfp2))
    features.remove({vfp2, fp64, d32, vfp3, fp16, vfp4, fp_armv8, neon, crypto});
  return features;
}

}  // namespace lathe::arm
