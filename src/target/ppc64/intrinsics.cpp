// Selects the llvm.ppc.* intrinsics that are one vector instruction each.
//
// Such an intrinsic bears its instruction's name, and has its operands in the same order. It numbers lanes as the
// hardware does in both byte orders: altivec.h is what makes up for that. Any other intrinsic is refused.

#include <algorithm>

#include "support/error.h"
#include "target/ppc64/encoding.h"
#include "target/ppc64/vector_select.h"

namespace lathe::ppc64 {

using machine::InstInfo;
using machine::Opcode;

namespace {

// clang-format off
constexpr Opcode altivec_intrinsics[] = {
    LVX, LVXL, LVEBX, LVEHX, LVEWX, LVSL, LVSR, STVX, STVXL, STVEBX, STVEHX, STVEWX, MFVSCR, MTVSCR,
    VADDCUW, VADDUBS, VADDUHS, VADDUWS, VADDSBS, VADDSHS, VADDSWS,
    VSUBCUW, VSUBUBS, VSUBUHS, VSUBUWS, VSUBSBS, VSUBSHS, VSUBSWS,
    VMAXUB, VMAXUH, VMAXUW, VMAXUD, VMAXSB, VMAXSH, VMAXSW, VMAXSD, VMAXFP,
    VMINUB, VMINUH, VMINUW, VMINUD, VMINSB, VMINSH, VMINSW, VMINSD, VMINFP,
    VAVGUB, VAVGUH, VAVGUW, VAVGSB, VAVGSH, VAVGSW,
    VRLB, VRLH, VRLW, VRLD, VSLB, VSLH, VSLW, VSRB, VSRH, VSRW, VSRAB, VSRAH, VSRAW, VSL, VSR, VSLO, VSRO,
    VMULEUB, VMULEUH, VMULEUW, VMULESB, VMULESH, VMULESW, VMULOUB, VMULOUH, VMULOUW, VMULOSB, VMULOSH, VMULOSW,
    VMHADDSHS, VMHRADDSHS, VMLADDUHM, VMSUMUBM, VMSUMMBM, VMSUMUHM, VMSUMUHS, VMSUMSHM, VMSUMSHS,
    VSUM4UBS, VSUM4SBS, VSUM4SHS, VSUM2SWS, VSUMSWS,
    VPKUHUS, VPKUWUS, VPKUDUS, VPKSHUS, VPKSWUS, VPKSDUS, VPKSHSS, VPKSWSS, VPKSDSS, VPKPX,
    VUPKHSB, VUPKHSH, VUPKHSW, VUPKHPX, VUPKLSB, VUPKLSH, VUPKLSW, VUPKLPX, VPERM, VSEL, VBPERMQ, VGBBD,
    VCMPEQUB, VCMPEQUH, VCMPEQUW, VCMPEQUD, VCMPGTUB, VCMPGTUH, VCMPGTUW, VCMPGTUD,
    VCMPGTSB, VCMPGTSH, VCMPGTSW, VCMPGTSD, VCMPEQFP, VCMPGEFP, VCMPGTFP, VCMPBFP,
    VMADDFP, VNMSUBFP, VREFP, VRSQRTEFP, VEXPTEFP, VLOGEFP, VRFIN, VRFIZ, VRFIP, VRFIM, VCFUX, VCFSX, VCTUXS, VCTSXS,
};
constexpr Opcode crypto_intrinsics[] = {
    VPMSUMB, VPMSUMH, VPMSUMW, VPMSUMD, VCIPHER, VCIPHERLAST, VNCIPHER, VNCIPHERLAST,
};
constexpr Opcode vsx_intrinsics[] = {
    XVMAXSP, XVMAXDP, XVMINSP, XVMINDP, XVDIVSP, XVDIVDP, XVRESP, XVREDP, XVRSQRTESP, XVRSQRTEDP, XVRSPIP, XVRDPIP,
    XVCMPEQSP, XVCMPEQDP, XVCMPGESP, XVCMPGEDP, XVCMPGTSP, XVCMPGTDP, XXLEQV,
    XVCVDPSP, XVCVSPDP, XVCVDPSXWS, XVCVDPUXWS, XVCVSPSXDS, XVCVSPUXDS, XVCVSXWDP, XVCVUXWDP, XVCVSXDSP, XVCVUXDSP,
};
// clang-format on

struct Family {
  std::string_view prefix;
  Span<const Opcode> opcodes;
};

const Family families[] = {
    {"llvm.ppc.altivec.", altivec_intrinsics},
    {"llvm.ppc.altivec.crypto.", crypto_intrinsics},
    {"llvm.ppc.vsx.", vsx_intrinsics},
};

std::optional<Opcode> find_opcode(const machine::Function& function, std::string_view name) {
  auto is_lower_case_of = [](char lower, char upper) { return lower == (upper | 0x20); };
  for (const Family& family : families) {
    if (!name.starts_with(family.prefix)) continue;
    const std::string_view rest = name.substr(family.prefix.size());
    for (const Opcode opcode : family.opcodes) {
      const std::string_view row = function.info(opcode).name;
      if (std::equal(rest.begin(), rest.end(), row.begin(), row.end(), is_lower_case_of)) return opcode;
    }
  }
  return std::nullopt;
}

// A module may declare an intrinsic with any type.
bool has_right_types(const Selector& s, Value call, const InstInfo& info) {
  Span<const Operand> row = info.operands;
  if (row[0].is_def() ? !s.type(call).is_vector() : !s.type(call).is_void()) return false;
  if (row[0].is_def()) row = row.subspan(1);
  const bool has_address = info.has(InstInfo::loads | InstInfo::stores);
  const Span<const Value> arguments = s.source.operands(call);
  if (arguments.size() + has_address != row.size()) return false;
  for (u32 i = 0; i < arguments.size(); ++i) {
    const ir::Inst& argument = s[arguments[i]];
    const bool suits = has_address && i + 1 == arguments.size() ? argument.type().is_pointer()
                       : row[i].is_vreg() ? argument.type().is_vector()
                                          : argument.op() == ir::Op::constant && argument.bits() < 32;
    if (!suits) return false;
  }
  return true;
}

}  // namespace

void select_intrinsic(Selector& s, Value value) {
  const std::string_view name = s.source.module()[s[value].global()].name;
  const std::optional<Opcode> opcode = find_opcode(s.function, name);
  if (!opcode) unsupported("the intrinsic '", name, "'");
  if (!s.subtarget.features.has_all(required_features[*opcode]))
    unsupported("the intrinsic '", name, "' with this function's target features");
  if (!has_right_types(s, value, s.function.info(*opcode)))
    fail("the intrinsic '", name, "' is called with the wrong types");

  Vec<Operand> operands(s.function.arena());
  if (!s.type(value).is_void()) operands.push_back(s.define(value));
  for (const Value argument : s.source.operands(value)) {
    if (s.type(argument).is_pointer()) {
      operands.append(indexed_address(s, argument).operands());
    } else {
      operands.push_back(s.type(argument).is_vector() ? s.use(argument)
                                                      : s.function.make_immediate(s[argument].bits()));
    }
  }
  s.emit_list(*opcode, operands);
}

}  // namespace lathe::ppc64
