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

// vec_all_eq and its relatives. The first operand asks whether no lane compares true (0), some (1), all (2) or not
// all (3). The answer is read from the mask, as the field cr6 that a recording comparison sets may hold values.
void select_predicate(Selector& s, Opcode comparison, Span<const Value> arguments) {
  const u64 question = s[arguments[0]].bits();
  const VReg mask = s.compute(vr, comparison, arguments[1], arguments[2]);
  const VReg first = extract_lane(s, ir::types::i64, mask, 0);
  const VReg second = extract_lane(s, ir::types::i64, mask, 1);
  const VReg exceptions = s.compute(gpr, question & 2 ? NAND : OR, first, second);
  const VReg has_none = s.compute(gpr, RLDICL, s.compute(gpr, CNTLZD, exceptions), 58, 6);
  s.alias(s.current(), question & 1 ? s.compute(gpr, XORI, has_none, 1) : has_none);
}

// -(a * b - c), whose instruction overwrites c.
bool try_negated_multiply_subtract(Selector& s, Value call, std::string_view name) {
  const Span<const Value> arguments = s.source.operands(call);
  const ir::Type type = s.type(call);
  if (!name.starts_with("llvm.ppc.fnmsub.v") || !s.has(Feature::vsx) || !type.is_vector() || arguments.size() != 3 ||
      std::any_of(arguments.begin(), arguments.end(), [&](Value argument) { return s.type(argument) != type; }))
    return false;
  s.produce(type.lanes() == 2 ? XVNMSUBADP : XVNMSUBASP, arguments[2], arguments[0], arguments[1]);
  return true;
}

bool has_predicate_types(const Selector& s, Value call) {
  const Span<const Value> arguments = s.source.operands(call);
  return s.type(call) == ir::types::i32 && arguments.size() == 3 && s.op(arguments[0]) == ir::Op::constant &&
         s.type(arguments[1]).is_vector() && s.type(arguments[2]).is_vector();
}

}  // namespace

void select_intrinsic(Selector& s, Value value) {
  const std::string_view name = s.source.module()[s[value].global()].name;
  if (try_negated_multiply_subtract(s, value, name)) return;
  const bool is_predicate = name.ends_with(".p") && name.find("vcmp") != std::string_view::npos;
  const std::optional<Opcode> opcode = find_opcode(s.function, name.substr(0, name.size() - (is_predicate ? 2 : 0)));
  if (!opcode) unsupported("the intrinsic '", name, "'");
  if (!s.subtarget.features.has_all(required_features[*opcode]))
    unsupported("the intrinsic '", name, "' with this function's target features");
  if (is_predicate ? !has_predicate_types(s, value) : !has_right_types(s, value, s.function.info(*opcode)))
    fail("the intrinsic '", name, "' is called with the wrong types");
  if (is_predicate) return select_predicate(s, *opcode, s.source.operands(value));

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
