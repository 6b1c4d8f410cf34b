// Turns CPU names and feature lists, as LLVM spells them, into Features.

#include "target/x86_64/features.h"

#include "support/error.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace lathe::x86_64 {
namespace {

// In the order of Feature.
constexpr machine::FeatureName feature_names[] = {
    {"sse2"},          {"sse3"},        {"ssse3", "sse3"}, {"sse4.1", "ssse3"}, {"sse4.2", "sse4.1"},
    {"avx", "sse4.2"}, {"avx2", "avx"}, {"fma", "avx"},    {"f16c", "avx"},     {"avx512f", "avx2,fma,f16c"},
    {"bmi"},           {"bmi2"},        {"lzcnt"},         {"popcnt"},          {"movbe"},
    {"cx16"},          {"adx"},         {"aes"},           {"pclmul"},          {"sha"},
    {"crc32"},         {"prfchw"},      {"rdrnd"},         {"rdseed"},          {"xsave"},
};
static_assert(std::size(feature_names) == static_cast<u8>(Feature::xsave) + 1);

constexpr machine::FeatureName wider_features[] = {
    {"avx512", "avx512f"},    {"avx10", "avx512f"}, {"avxvnni", "avx2"},          {"avxifma", "avx2"},
    {"avxneconvert", "avx2"}, {"vaes", "avx2,aes"}, {"vpclmulqdq", "avx,pclmul"}, {"sse4a", "sse3"},
    {"fma4", "avx"},          {"xop", "avx"},       {"xsave", "xsave"},
};

constexpr machine::Processor cpus[] = {
    {"x86-64,generic,k8,opteron,athlon64,athlon-fx"},
    {"nocona,k8-sse3,opteron-sse3,athlon64-sse3", "", "sse3,cx16"},
    {"amdfam10,barcelona", "nocona", "popcnt,lzcnt,prfchw"},
    {"btver1", "amdfam10", "ssse3"},
    {"core2", "", "ssse3,cx16"},
    {"bonnell,atom", "core2", "movbe"},
    {"penryn", "core2", "sse4.1"},
    {"x86-64-v2,nehalem,corei7", "core2", "sse4.2,crc32,popcnt"},
    {"westmere", "nehalem", "pclmul"},
    {"silvermont,slm", "westmere", "movbe,prfchw,rdrnd"},
    {"goldmont,goldmont-plus,tremont", "silvermont", "aes,sha,rdseed,xsave"},
    {"sandybridge,corei7-avx", "westmere", "avx,xsave"},
    {"ivybridge,core-avx-i", "sandybridge", "f16c,rdrnd"},
    {"bdver1", "sandybridge", "aes,lzcnt,prfchw"},
    {"btver2", "bdver1", "bmi,f16c,movbe"},
    {"bdver2,bdver3", "bdver1", "bmi,f16c,fma"},
    {"bdver4", "bdver2", "avx2,bmi2,movbe,rdrnd"},
    {"x86-64-v3", "x86-64-v2", "avx2,fma,f16c,bmi,bmi2,lzcnt,movbe,xsave"},
    {"x86-64-v4", "x86-64-v3", "avx512f"},
    {"haswell,core-avx2", "x86-64-v3", "pclmul,rdrnd"},
    {"broadwell", "haswell", "adx,prfchw,rdseed"},
    {"skylake", "broadwell", "aes"},
    {"skylake-avx512,skx,cascadelake,cooperlake,knl,knm", "skylake", "avx512f"},
    {"alderlake,raptorlake,meteorlake,arrowlake,arrowlake-s,lunarlake,pantherlake,wildcatlake,gracemont,sierraforest,"
     "grandridge,clearwaterforest,znver1,znver2,znver3",
     "skylake", "sha"},
    {"cannonlake,icelake-client,icelake-server,rocketlake,tigerlake,sapphirerapids,emeraldrapids,graniterapids,"
     "graniterapids-d,diamondrapids,novalake,znver4,znver5",
     "skylake", "avx512f,sha"},
};

constexpr machine::FeatureTable table{feature_names, cpus, wider_features};

u64 host_features() {
  u64 bits = 0;
#if defined(__x86_64__)
  // Where CPUID reports each feature, in the order of Feature.
  enum Word : u8 { leaf1_ecx, leaf1_edx, leaf7_ebx, extended_ecx };
  constexpr struct {
    Word word;
    u8 bit;
  } places[] = {
      {leaf1_edx, 26}, {leaf1_ecx, 0},    {leaf1_ecx, 9},    {leaf1_ecx, 19}, {leaf1_ecx, 20},
      {leaf1_ecx, 28}, {leaf7_ebx, 5},    {leaf1_ecx, 12},   {leaf1_ecx, 29}, {leaf7_ebx, 16},
      {leaf7_ebx, 3},  {leaf7_ebx, 8},    {extended_ecx, 5}, {leaf1_ecx, 23}, {leaf1_ecx, 22},
      {leaf1_ecx, 13}, {leaf7_ebx, 19},   {leaf1_ecx, 25},   {leaf1_ecx, 1},  {leaf7_ebx, 29},
      {leaf1_ecx, 20}, {extended_ecx, 8}, {leaf1_ecx, 30},   {leaf7_ebx, 18}, {leaf1_ecx, 26},
  };
  static_assert(std::size(places) == std::size(feature_names));

  u32 words[4] = {};
  u32 unused;
  __get_cpuid(1, &unused, &unused, &words[0], &words[1]);
  __get_cpuid_count(7, 0, &unused, &words[2], &unused, &unused);
  __get_cpuid(0x80000001, &unused, &unused, &words[3], &unused);
  for (u32 i = 0; i < std::size(places); ++i) bits |= u64{words[places[i].word] >> places[i].bit & 1} << i;
  // The operating system must also save the wider registers, which these check.
  if (!__builtin_cpu_supports("avx")) bits = table.without(bits, "avx");
  if (!__builtin_cpu_supports("avx512f")) bits = table.without(bits, "avx512f");
#endif
  return bits;
}

u64 cpu_features(std::string_view name) {
  if (name.empty()) return 0;
  if (name == "native") {
    static const u64 host = host_features();  // Under a hypervisor, each CPUID takes longer than a small module does.
    return host;
  }
  if (const std::optional<u64> bits = table.of_processor(name)) return *bits;
  fail("'", name, "' is not a known x86-64 processor");
}

}  // namespace

Features Features::parse(std::string_view cpu, std::string_view list) {
  const u64 offered = bit(Feature::sse2) | cpu_features(cpu);
  for (const std::string_view item : {"-sse", "-sse2", "+soft-float"})
    if (machine::list_has(list, item)) unsupported("x86-64 without SSE2 ('", item, "')");
  machine::refuse_features(list, "+retpoline,+lvi-,+seses,+harden-sls,+reserve-,+tagged-globals");
  Features features;
  features.bits_ = table.apply(offered, list);
  return features;
}

}  // namespace lathe::x86_64
