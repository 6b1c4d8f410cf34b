// Turns CPU names and feature lists, as LLVM spells them, into Features.

#include "target/x86_64/features.h"

#include <algorithm>

#include "support/error.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace lathe::x86_64 {
namespace {

// Where CPUID reports a feature.
enum class CpuidWord : u8 { leaf1_ecx, leaf1_edx, leaf7_ebx, extended_ecx };

struct FeatureInfo {
  std::string_view name;
  CpuidWord word;
  u8 bit;
  std::string_view implies;
};

// In the order of Feature.
constexpr FeatureInfo feature_infos[] = {
    {"sse2", CpuidWord::leaf1_edx, 26},
    {"sse3", CpuidWord::leaf1_ecx, 0},
    {"ssse3", CpuidWord::leaf1_ecx, 9, "sse3"},
    {"sse4.1", CpuidWord::leaf1_ecx, 19, "ssse3"},
    {"sse4.2", CpuidWord::leaf1_ecx, 20, "sse4.1"},
    {"avx", CpuidWord::leaf1_ecx, 28, "sse4.2"},
    {"avx2", CpuidWord::leaf7_ebx, 5, "avx"},
    {"fma", CpuidWord::leaf1_ecx, 12, "avx"},
    {"f16c", CpuidWord::leaf1_ecx, 29, "avx"},
    {"avx512f", CpuidWord::leaf7_ebx, 16, "avx2,fma,f16c"},
    {"bmi", CpuidWord::leaf7_ebx, 3},
    {"bmi2", CpuidWord::leaf7_ebx, 8},
    {"lzcnt", CpuidWord::extended_ecx, 5},
    {"popcnt", CpuidWord::leaf1_ecx, 23},
    {"movbe", CpuidWord::leaf1_ecx, 22},
    {"cx16", CpuidWord::leaf1_ecx, 13},
    {"adx", CpuidWord::leaf7_ebx, 19},
    {"aes", CpuidWord::leaf1_ecx, 25},
    {"pclmul", CpuidWord::leaf1_ecx, 1},
    {"sha", CpuidWord::leaf7_ebx, 29},
    {"crc32", CpuidWord::leaf1_ecx, 20},
    {"prfchw", CpuidWord::extended_ecx, 8},
    {"rdrnd", CpuidWord::leaf1_ecx, 30},
    {"rdseed", CpuidWord::leaf7_ebx, 18},
    {"xsave", CpuidWord::leaf1_ecx, 26},
};
static_assert(std::size(feature_infos) == static_cast<u8>(Feature::xsave) + 1);

// Features that Lathe does not use, but that imply some that it does. A name stands for all that start with it.
constexpr std::pair<std::string_view, std::string_view> wider_features[] = {
    {"avx512", "avx512f"},    {"avx10", "avx512f"}, {"avxvnni", "avx2"},          {"avxifma", "avx2"},
    {"avxneconvert", "avx2"}, {"vaes", "avx2,aes"}, {"vpclmulqdq", "avx,pclmul"}, {"sse4a", "sse3"},
    {"fma4", "avx"},          {"xop", "avx"},       {"xsave", "xsave"},
};

struct Cpu {
  std::string_view names;
  std::string_view extends;
  std::string_view features;
};

constexpr Cpu cpus[] = {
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

// Removes the first item of a list that commas separate, and returns it.
std::string_view take_item(std::string_view& list) {
  const std::string_view item = list.substr(0, list.find(','));
  list.remove_prefix(std::min(list.size(), item.size() + 1));
  return item;
}

// The bit of the feature with exactly this name, if there is one.
u64 bit_of(std::string_view name) {
  for (const FeatureInfo& info : feature_infos)
    if (info.name == name) return u64{1} << (&info - feature_infos);
  return 0;
}

// The features in a list, and all that they imply.
u64 closure(std::string_view list) {
  u64 bits = 0;
  while (!list.empty()) {
    const std::string_view name = take_item(list);
    if (const u64 bit = bit_of(name)) {
      bits |= bit | closure(feature_infos[floor_log2(bit)].implies);
      continue;
    }
    for (const auto& [prefix, implied] : wider_features)
      if (name.starts_with(prefix)) bits |= closure(implied);
  }
  return bits;
}

// Clears a feature, and all that imply it.
u64 without(u64 bits, std::string_view name) {
  const u64 removed = bit_of(name);
  if (!(bits & removed)) return bits;
  for (const FeatureInfo& info : feature_infos)
    if (closure(info.name) & removed) bits &= ~bit_of(info.name);
  return bits;
}

u64 host_features() {
  u64 bits = 0;
#if defined(__x86_64__)
  u32 words[4] = {};  // By CpuidWord.
  u32 unused;
  __get_cpuid(1, &unused, &unused, &words[0], &words[1]);
  __get_cpuid_count(7, 0, &unused, &words[2], &unused, &unused);
  __get_cpuid(0x80000001, &unused, &unused, &words[3], &unused);
  for (const FeatureInfo& info : feature_infos)
    if (words[static_cast<u8>(info.word)] >> info.bit & 1) bits |= bit_of(info.name);
  // The operating system must also save the wider registers, which these check.
  if (!__builtin_cpu_supports("avx")) bits = without(bits, "avx");
  if (!__builtin_cpu_supports("avx512f")) bits = without(bits, "avx512f");
#endif
  return bits;
}

u64 cpu_features(std::string_view name) {
  if (name.empty()) return 0;
  if (name == "native") return host_features();
  for (const Cpu& cpu : cpus)
    for (std::string_view names = cpu.names; !names.empty();)
      if (take_item(names) == name) return cpu_features(cpu.extends) | closure(cpu.features);
  fail("'", name, "' is not a known x86-64 processor");
}

}  // namespace

Features Features::parse(std::string_view cpu, std::string_view list) {
  Features features;
  features.bits_ |= cpu_features(cpu);
  while (!list.empty()) {
    const std::string_view item = take_item(list);
    if (item == "-sse" || item == "-sse2" || item == "+soft-float") unsupported("x86-64 without SSE2 ('", item, "')");
    // The other unknown features only offer instructions, but these make a demand of the code.
    for (const std::string_view demand :
         {"+retpoline", "+lvi-", "+seses", "+harden-sls", "+reserve-", "+tagged-globals"})
      if (item.starts_with(demand)) unsupported("the feature '", item, "'");
    if (item.starts_with('-'))
      features.bits_ = without(features.bits_, item.substr(1));
    else
      features.bits_ |= closure(item.substr(item.starts_with('+')));
  }
  return features;
}

}  // namespace lathe::x86_64
