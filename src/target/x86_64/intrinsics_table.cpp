// The table of x86 intrinsics. An instruction's row says which features it needs.

#include <algorithm>
#include <array>

#include "target/x86_64/intrinsics.h"

namespace lathe::x86_64 {
namespace {

using enum Intrinsic::Form;

// clang-format off
#define BOTH_WIDTHS(name, OP, tail, form) {name, OP##tail, form}, {name ".256", OP##Y##tail, form}
#define WIDE_FLOATS(name, OP, tail, form) \
  {"avx." name ".ps.256", V##OP##PSY##tail, form}, {"avx." name ".pd.256", V##OP##PDY##tail, form}
#define PACKED(set, name, OP, tail, form) \
  {set "." name ".ps", OP##PS##tail, form}, {set "." name ".pd", OP##PD##tail, form}, WIDE_FLOATS(name, OP, tail, form)
#define FLOATS(name, OP, tail, form) \
  {"sse." name ".ps", OP##PS##tail, form}, {"sse." name ".ss", OP##SS##tail##_Int, form}, \
  {"sse2." name ".pd", OP##PD##tail, form}, {"sse2." name ".sd", OP##SD##tail##_Int, form}, \
  WIDE_FLOATS(name, OP, tail, form)
#define COMPARISONS(name, type, OP) \
  {name "eq" type, OP, compare, Condition::e}, {name "neq" type, OP, compare, Condition::ne}, \
  {name "gt" type, OP, compare, Condition::a}, {name "ge" type, OP, compare, Condition::ae}, \
  {name "lt" type, OP, compare_below, Condition::a}, {name "le" type, OP, compare_below, Condition::ae}
#define INTEGERS(set, name, suffix, OP) {set "." name suffix, OP##rr}, {"avx2." name, V##OP##Yrr}
#define SHIFTS(name, lane, OP) \
  INTEGERS("sse2", name "." lane, "", OP), \
  {"sse2." name "i." lane, OP##ri, shift, {}, OP##rr}, {"avx2." name "i." lane, V##OP##Yri, shift, {}, V##OP##Yrr}
#define TESTS(name, suffix, OP) \
  {name "z" suffix, OP, test, Condition::e}, {name "c" suffix, OP, test, Condition::b}, \
  {name "nzc" suffix, OP, test, Condition::a}
#define STRINGS(name, OP) \
  {name "m128", OP##Mrri, string}, {name "i128", OP##Irri, string}, \
  {name "ia128", OP##Irri, string_test, Condition::a}, {name "ic128", OP##Irri, string_test, Condition::b}, \
  {name "io128", OP##Irri, string_test, Condition::o}, {name "is128", OP##Irri, string_test, Condition::s}, \
  {name "iz128", OP##Irri, string_test, Condition::e}
#define MASKED(set, type, OP) \
  BOTH_WIDTHS(set ".maskload." type, OP, rm, reversed), BOTH_WIDTHS(set ".maskstore." type, OP, mr, plain)

constexpr Intrinsic listed[] = {
    // Floats.
    FLOATS("min", MIN, rr, plain), FLOATS("max", MAX, rr, plain), FLOATS("cmp", CMP, rri, immediate),
    {"sse.rcp.ps", RCPPSr}, {"sse.rsqrt.ps", RSQRTPSr}, {"avx.rcp.ps.256", VRCPPSYr}, {"avx.rsqrt.ps.256", VRSQRTPSYr},
    {"sse.rcp.ss", RCPSSr_Int, in_place}, {"sse.rsqrt.ss", RSQRTSSr_Int, in_place},
    PACKED("sse3", "addsub", ADDSUB, rr, plain), PACKED("sse3", "hadd", HADD, rr, plain),
    PACKED("sse3", "hsub", HSUB, rr, plain), PACKED("sse41", "round", ROUND, ri, immediate),
    {"sse41.round.ss", ROUNDSSri_Int, immediate}, {"sse41.round.sd", ROUNDSDri_Int, immediate},
    {"sse41.dpps", DPPSrri, immediate}, {"sse41.dppd", DPPDrri, immediate}, {"avx.dp.ps.256", VDPPSYrri, immediate},
    {"sse41.insertps", INSERTPSrri, immediate},
    {"sse41.blendvps", BLENDVPSrr0}, {"sse41.blendvpd", BLENDVPDrr0}, {"avx.blendv.ps.256", VBLENDVPSYrr0},
    {"avx.blendv.pd.256", VBLENDVPDYrr0},
    {"sse.movmsk.ps", MOVMSKPSrr}, {"sse2.movmsk.pd", MOVMSKPDrr}, {"avx.movmsk.ps.256", VMOVMSKPSYrr},
    {"avx.movmsk.pd.256", VMOVMSKPDYrr},
    BOTH_WIDTHS("avx.vpermilvar.ps", VPERMILPS, rr, plain), BOTH_WIDTHS("avx.vpermilvar.pd", VPERMILPD, rr, plain),
    BOTH_WIDTHS("fma.vfmaddsub.ps", VFMADDSUB213PS, r, plain),
    BOTH_WIDTHS("fma.vfmaddsub.pd", VFMADDSUB213PD, r, plain),
    COMPARISONS("sse.comi", ".ss", COMISSrr), COMPARISONS("sse.ucomi", ".ss", UCOMISSrr),
    COMPARISONS("sse2.comi", ".sd", COMISDrr), COMPARISONS("sse2.ucomi", ".sd", UCOMISDrr),

    // Conversions.
    {"sse.cvtss2si", CVTSS2SIrr}, {"sse.cvtss2si64", CVTSS2SI64rr}, {"sse.cvttss2si", CVTTSS2SIrr},
    {"sse.cvttss2si64", CVTTSS2SI64rr}, {"sse2.cvtsd2si", CVTSD2SIrr}, {"sse2.cvtsd2si64", CVTSD2SI64rr},
    {"sse2.cvttsd2si", CVTTSD2SIrr}, {"sse2.cvttsd2si64", CVTTSD2SI64rr},
    {"sse2.cvtps2dq", CVTPS2DQrr}, {"sse2.cvttps2dq", CVTTPS2DQrr}, {"sse2.cvtpd2dq", CVTPD2DQrr},
    {"sse2.cvttpd2dq", CVTTPD2DQrr}, {"sse2.cvtpd2ps", CVTPD2PSrr}, {"sse2.cvtsd2ss", CVTSD2SSrr_Int},
    {"avx.cvt.ps2dq.256", VCVTPS2DQYrr}, {"avx.cvtt.ps2dq.256", VCVTTPS2DQYrr}, {"avx.cvt.pd2dq.256", VCVTPD2DQYrr},
    {"avx.cvtt.pd2dq.256", VCVTTPD2DQYrr}, {"avx.cvt.pd2.ps.256", VCVTPD2PSYrr},
    {"vcvtps2ph.128", VCVTPS2PHrr, immediate}, {"vcvtps2ph.256", VCVTPS2PHYrr, immediate},

    // Integers.
    INTEGERS("sse2", "packsswb", ".128", PACKSSWB), INTEGERS("sse2", "packssdw", ".128", PACKSSDW),
    INTEGERS("sse2", "packuswb", ".128", PACKUSWB), INTEGERS("sse41", "packusdw", "", PACKUSDW),
    INTEGERS("sse2", "pmadd.wd", "", PMADDWD), INTEGERS("sse2", "pmulh.w", "", PMULHW),
    INTEGERS("sse2", "pmulhu.w", "", PMULHUW), INTEGERS("sse2", "pavg.b", "", PAVGB),
    INTEGERS("sse2", "pavg.w", "", PAVGW), INTEGERS("sse2", "psad.bw", "", PSADBW),
    INTEGERS("sse2", "pmovmskb", ".128", PMOVMSKB), INTEGERS("ssse3", "phadd.w", ".128", PHADDW),
    INTEGERS("ssse3", "phadd.d", ".128", PHADDD), INTEGERS("ssse3", "phadd.sw", ".128", PHADDSW),
    INTEGERS("ssse3", "phsub.w", ".128", PHSUBW), INTEGERS("ssse3", "phsub.d", ".128", PHSUBD),
    INTEGERS("ssse3", "phsub.sw", ".128", PHSUBSW), INTEGERS("ssse3", "pmadd.ub.sw", ".128", PMADDUBSW),
    INTEGERS("ssse3", "pmul.hr.sw", ".128", PMULHRSW), INTEGERS("ssse3", "pshuf.b", ".128", PSHUFB),
    INTEGERS("ssse3", "psign.b", ".128", PSIGNB), INTEGERS("ssse3", "psign.w", ".128", PSIGNW),
    INTEGERS("ssse3", "psign.d", ".128", PSIGND),
    {"sse41.pblendvb", PBLENDVBrr0}, {"avx2.pblendvb", VPBLENDVBYrr0}, {"sse41.mpsadbw", MPSADBWrri, immediate},
    {"avx2.mpsadbw", VMPSADBWYrri, immediate}, {"sse41.phminposuw", PHMINPOSUWrr}, {"avx2.permd", VPERMDYrr, reversed},
    {"avx2.permps", VPERMPSYrr, reversed},
    SHIFTS("psll", "w", PSLLW), SHIFTS("psll", "d", PSLLD), SHIFTS("psll", "q", PSLLQ), SHIFTS("psrl", "w", PSRLW),
    SHIFTS("psrl", "d", PSRLD), SHIFTS("psrl", "q", PSRLQ), SHIFTS("psra", "w", PSRAW), SHIFTS("psra", "d", PSRAD),
    BOTH_WIDTHS("avx2.psllv.d", VPSLLVD, rr, plain), BOTH_WIDTHS("avx2.psllv.q", VPSLLVQ, rr, plain),
    BOTH_WIDTHS("avx2.psrlv.d", VPSRLVD, rr, plain), BOTH_WIDTHS("avx2.psrlv.q", VPSRLVQ, rr, plain),
    BOTH_WIDTHS("avx2.psrav.d", VPSRAVD, rr, plain),
    TESTS("sse41.ptest", "", PTESTrr), TESTS("avx.ptest", ".256", VPTESTYrr), TESTS("avx.vtest", ".ps", VTESTPSrr),
    TESTS("avx.vtest", ".ps.256", VTESTPSYrr), TESTS("avx.vtest", ".pd", VTESTPDrr),
    TESTS("avx.vtest", ".pd.256", VTESTPDYrr), STRINGS("sse42.pcmpestr", PCMPESTR), STRINGS("sse42.pcmpistr", PCMPISTR),

    // Memory.
    {"sse3.ldu.dq", LDDQUrm}, {"avx.ldu.dq.256", VLDDQUYrm}, {"sse2.maskmov.dqu", MASKMOVDQU, masked_move},
    MASKED("avx", "ps", VMASKMOVPS), MASKED("avx", "pd", VMASKMOVPD), MASKED("avx2", "d", VPMASKMOVD),
    MASKED("avx2", "q", VPMASKMOVQ),
    BOTH_WIDTHS("avx2.gather.d.d", VPGATHERDD, rm, gather), BOTH_WIDTHS("avx2.gather.d.q", VPGATHERDQ, rm, gather),
    BOTH_WIDTHS("avx2.gather.d.ps", VGATHERDPS, rm, gather), BOTH_WIDTHS("avx2.gather.d.pd", VGATHERDPD, rm, gather),
    BOTH_WIDTHS("avx2.gather.q.d", VPGATHERQD, rm, gather), BOTH_WIDTHS("avx2.gather.q.q", VPGATHERQQ, rm, gather),
    BOTH_WIDTHS("avx2.gather.q.ps", VGATHERQPS, rm, gather), BOTH_WIDTHS("avx2.gather.q.pd", VGATHERQPD, rm, gather),

    // Cryptography and bits.
    {"aesni.aesenc", AESENCrr}, {"aesni.aesenclast", AESENCLASTrr}, {"aesni.aesdec", AESDECrr},
    {"aesni.aesdeclast", AESDECLASTrr}, {"aesni.aesimc", AESIMCrr},
    {"aesni.aeskeygenassist", AESKEYGENASSISTrri, immediate}, {"pclmulqdq", PCLMULQDQrri, immediate},
    {"sha1nexte", SHA1NEXTErr}, {"sha1msg1", SHA1MSG1rr}, {"sha1msg2", SHA1MSG2rr}, {"sha256msg1", SHA256MSG1rr},
    {"sha256msg2", SHA256MSG2rr}, {"sha256rnds2", SHA256RNDS2rr}, {"sha1rnds4", SHA1RNDS4rri, immediate},
    {"sse42.crc32.32.8", CRC32r32r8}, {"sse42.crc32.32.16", CRC32r32r16}, {"sse42.crc32.32.32", CRC32r32r32},
    {"sse42.crc32.64.64", CRC32r64r64}, {"bmi.bextr.32", BEXTR32rr}, {"bmi.bextr.64", BEXTR64rr},
    {"bmi.bzhi.32", BZHI32rr}, {"bmi.bzhi.64", BZHI64rr}, {"bmi.pdep.32", PDEP32rr}, {"bmi.pdep.64", PDEP64rr},
    {"bmi.pext.32", PEXT32rr}, {"bmi.pext.64", PEXT64rr}, {"addcarry.32", ADC32rr, with_carry},
    {"addcarry.64", ADC64rr, with_carry}, {"subborrow.32", SBB32rr, with_carry}, {"subborrow.64", SBB64rr, with_carry},

    // The processor.
    {"sse2.pause", PAUSE}, {"sse.sfence", SFENCE}, {"sse2.lfence", LFENCE}, {"sse2.mfence", MFENCE},
    {"sse2.clflush", CLFLUSH}, {"sse.ldmxcsr", LDMXCSR}, {"sse.stmxcsr", STMXCSR}, {"mmx.emms", EMMS},
    {"fxsave", FXSAVE}, {"fxrstor", FXRSTOR}, {"fxsave64", FXSAVE64}, {"fxrstor64", FXRSTOR64},
    {"xsave", XSAVE, wide_operand}, {"xrstor", XRSTOR, wide_operand}, {"xsave64", XSAVE64, wide_operand},
    {"xrstor64", XRSTOR64, wide_operand}, {"rdtsc", RDTSC, wide_result}, {"rdtscp", RDTSCP, wide_result},
    {"rdpmc", RDPMC, wide_result}, {"xgetbv", XGETBV, wide_result}, {"rdrand.16", RDRAND16r, random},
    {"rdrand.32", RDRAND32r, random}, {"rdrand.64", RDRAND64r, random}, {"rdseed.16", RDSEED16r, random},
    {"rdseed.32", RDSEED32r, random}, {"rdseed.64", RDSEED64r, random}, {"avx.vzeroupper", VZEROUPPER, clears_vectors},
    {"avx.vzeroall", VZEROALL, clears_vectors},
};
// clang-format on

constexpr auto sorted = [] {
  auto table = std::to_array(listed);
  std::ranges::sort(table, {}, &Intrinsic::name);
  return table;
}();

}  // namespace

const Intrinsic* find_intrinsic(std::string_view name) {
  constexpr std::string_view prefix = "llvm.x86.";
  if (!name.starts_with(prefix)) return nullptr;
  name.remove_prefix(prefix.size());
  const auto found = std::ranges::lower_bound(sorted, name, {}, &Intrinsic::name);
  return found != sorted.end() && found->name == name ? &*found : nullptr;
}

}  // namespace lathe::x86_64
