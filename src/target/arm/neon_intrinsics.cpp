// Selects the llvm.arm.neon.* intrinsics, which are what is left of arm_neon.h once the plain operations are taken out.
//
// Most are one row, with their arguments in the same order. A module may declare an intrinsic with any type, so each
// call is checked against the registers and lanes that the row has.

#include <algorithm>

#include "legalize/vector_builder.h"
#include "support/error.h"
#include "target/arm/encoding.h"
#include "target/arm/vector_select.h"

namespace lathe::arm {

using ir::Type;
using machine::Opcode;
using machine::generic::nop;

namespace {

constexpr std::string_view prefix = "llvm.arm.neon.";

struct Row {
  std::string_view name;  // If it ends in `*`, that is `s` for signed lanes or `u` for unsigned.
  Opcode integers;
  Opcode floats = nop;
};

// clang-format off
constexpr Row plain_rows[] = {
    {"vabd*", VABDd, VABDFd}, {"vabs", VABSd, VABSFd}, {"vacge", nop, VACGEFd}, {"vacgt", nop, VACGTFd},
    {"vbsl", VBSLd, VBSLd}, {"vcls", VCLSd}, {"vcvtfp2hf", nop, VCVT_to_half}, {"vcvthf2fp", VCVT_from_half},
    {"vcvtfp2fx*", nop, VCVT_to_fixedd}, {"vhadd*", VHADDd}, {"vhsub*", VHSUBd}, {"vrhadd*", VRHADDd},
    {"vmax*", VMAXd, VMAXFd}, {"vmin*", VMINd, VMINFd}, {"vmulp", VMULPd}, {"vmullp", VMULLP},
    {"vpadal*", VPADALd}, {"vpadd", VPADDd, VPADDFd}, {"vpaddl*", VPADDLd}, {"vpmax*", VPMAXd, VPMAXFd},
    {"vpmin*", VPMINd, VPMINFd}, {"vqabs", VQABSd}, {"vqneg", VQNEGd}, {"vqadd*", VQADDd}, {"vqsub*", VQSUBd},
    {"vqmovnsu", VQMOVUN}, {"vqmovn*", VQMOVN}, {"vraddhn", VRADDHN}, {"vrsubhn", VRSUBHN},
    {"vrecpe", VRECPEd, VRECPEFd}, {"vrecps", nop, VRECPSFd}, {"vrsqrte", VRSQRTEd, VRSQRTEFd},
    {"vrsqrts", nop, VRSQRTSFd}, {"vtbl1", VTBL1}, {"vtbx1", VTBX1},
};
// clang-format on

struct ProductRow {
  std::string_view name;
  Product rows;
};

constexpr ProductRow product_rows[] = {
    {"vqdmulh", {VQDMULHd, VQDMULH_halfd, VQDMULH_wordd}},
    {"vqrdmulh", {VQRDMULHd, VQRDMULH_halfd, VQRDMULH_wordd}},
    {"vqdmull", {VQDMULL, VQDMULL_half, VQDMULL_word}},
};

// The last argument is a vector of distances to the left. Some have only the forms for one constant.
struct ShiftRow {
  std::string_view name;
  Opcode by_register;
  Opcode to_the_left;
  Opcode to_the_right;
};

constexpr ShiftRow shift_rows[] = {
    {"vshift*", VSHLd, VSHLid, VSHRid},  {"vrshift*", VRSHLd, nop, VRSHRid}, {"vqshiftsu", nop, VQSHLUid, nop},
    {"vqshift*", VQSHLd, VQSHLid, nop},  {"vqrshift*", VQRSHLd, nop, nop},   {"vshiftins", nop, VSLIid, VSRIid},
    {"vrshiftn", nop, nop, VRSHRN},      {"vqshiftnsu", nop, nop, VQSHRUN},  {"vqshiftn*", nop, nop, VQSHRN},
    {"vqrshiftnsu", nop, nop, VQRSHRUN}, {"vqrshiftn*", nop, nop, VQRSHRN},
};

class Intrinsic {
 public:
  Intrinsic(Selector& selector, Value call, std::string_view name)
      : s(selector), call_(call), name_(name), arguments_(s.source.operands(call)), type_(s.type(call)) {}

  VReg select();  // None if the name is unknown.

 private:
  bool is(std::string_view pattern) const {
    if (!pattern.ends_with('*')) return name_ == pattern;
    return name_.size() == pattern.size() && name_.starts_with(pattern.substr(0, pattern.size() - 1)) &&
           (name_.back() == 's' || name_.back() == 'u');
  }
  void require(bool holds) const {
    if (!holds) fail_intrinsic_operands(s, call_);
  }
  // The narrowest lanes that it has.
  Lanes lanes(bool is_unsigned) const {
    const Type last = s.type(arguments_[arguments_.size() > 1 && s.type(arguments_[1]).is_vector()]);
    return lanes_of(last.element_bits() < type_.element_bits() ? last : type_, is_unsigned);
  }
  Opcode checked(Opcode opcode, Span<const Value> vectors, std::optional<i64> immediate, Lanes lanes) const;
  VReg emit(Opcode opcode, Span<const Value> vectors, std::optional<i64> immediate, bool is_unsigned);
  VReg select_plain(Opcode opcode, bool is_unsigned);
  VReg select_shift(const ShiftRow& row);
  VReg select_table(u32 count, bool keeps_others);

  Selector& s;
  const Value call_;
  const std::string_view name_;
  const Span<const Value> arguments_;
  const Type type_;
};

// The row of the right width, if the call suits it.
Opcode Intrinsic::checked(Opcode opcode, Span<const Value> vectors, std::optional<i64> immediate, Lanes lanes) const {
  require(opcode != nop);
  opcode = form_for(type_, opcode);
  if (!s.subtarget.features.has_all(required_features[opcode]))
    unsupported("the intrinsic '", prefix, name_, "' with this function's target features");
  const machine::InstInfo& row = s.function.info(opcode);
  auto suits = [&](Type type, const Operand& operand) {
    return type.is_vector() && operand.is_vreg() && is_quad(type) == (operand.detail == qpr);
  };
  require(vectors.size() < row.operands.size() && suits(type_, row.operands[0]));
  OperandList operands{Operand()};
  for (const Value vector : vectors) {
    require(suits(s.type(vector), row.operands[operands.all().size()]));
    operands.add({Operand()});
  }
  require(operands.all().size() == row.operands.size() || !row.operands[operands.all().size()].is_vreg());
  require(!immediate || fits_signed(*immediate, 8));
  if (immediate) operands.add({number(*immediate)});
  operands.add_lanes(row, lanes);
  require(operands.all().size() == row.operands.size() && is_encodable(s, opcode, operands.all()));
  return opcode;
}

VReg Intrinsic::emit(Opcode opcode, Span<const Value> vectors, std::optional<i64> immediate, bool is_unsigned) {
  opcode = checked(opcode, vectors, immediate, lanes(is_unsigned));
  const bool is_tied = s.function.info(opcode).operands[0].has(Operand::tied);
  OperandList operands;
  for (u32 i = 0; i < vectors.size(); ++i)
    operands.add({i == 0 && is_tied ? s.use(vectors[i]) : vector(s, vectors[i])});
  if (immediate) operands.add({number(*immediate)});
  return neon(s, opcode, operands, lanes(is_unsigned));
}

VReg Intrinsic::select_plain(Opcode opcode, bool is_unsigned) {
  if (s.type(arguments_.back()).is_vector()) return emit(opcode, arguments_, std::nullopt, is_unsigned);
  require(s.op(arguments_.back()) == ir::Op::constant);
  return emit(opcode, arguments_.first(arguments_.size() - 1), s[arguments_.back()].signed_bits(), is_unsigned);
}

VReg Intrinsic::select_shift(const ShiftRow& row) {
  const bool is_unsigned = name_.back() == 'u';
  const Value amounts = arguments_.back();
  if (const std::optional<u64> bits = legalize::splat_constant(s.source, amounts)) {
    const i64 amount = sign_extend(*bits, s.type(amounts).element_bits());
    const i64 width = type_.element_bits();
    const Opcode opcode = amount < 0 ? row.to_the_right : row.to_the_left;
    if (opcode != nop && amount >= -width && amount < width)
      return emit(opcode, arguments_.first(arguments_.size() - 1), std::abs(amount), is_unsigned);
  }
  return emit(row.by_register, arguments_, std::nullopt, is_unsigned);
}

// The arguments are any lanes to keep, the table's registers, and the indices.
VReg Intrinsic::select_table(u32 count, bool keeps_others) {
  constexpr Opcode rows[][2] = {{VTBL2, VTBX2}, {VTBL3, VTBX3}, {VTBL4, VTBX4}};
  require(arguments_.size() == keeps_others + count + 1 && !is_quad(type_));
  for (const Value argument : arguments_) require(s.type(argument) == type_);
  const Span<const Value> table = arguments_.subspan(keeps_others, count);
  auto in_place = [&](u32 i) { return s.use(table[i], double_register(28 + i)); };
  OperandList operands;
  if (keeps_others) operands.add({s.use(arguments_[0])});
  if (count == 2) {
    const Operand low = vector(s, table[0]);
    operands.add({Operand::use(join_halves(s, low, vector(s, table[1]))), vector(s, arguments_.back())});
  } else {
    operands.add({in_place(0), vector(s, arguments_.back())});
    for (u32 i = 1; i < count; ++i) operands.add({in_place(i)});
  }
  return neon(s, rows[count - 2][keeps_others], operands);
}

VReg Intrinsic::select() {
  require(type_.is_vector() && !arguments_.empty() && s.type(arguments_[0]).is_vector());
  const bool has_floats = s.type(arguments_[0]).element().is_float();
  require(!has_floats || s.type(arguments_[0]).element() == ir::types::f32);
  if (is("vmull*")) return select_product(s, call_);
  if (is("vcvtfxs2fp") || is("vcvtfxu2fp")) return select_plain(VCVT_from_fixedd, is("vcvtfxu2fp"));
  for (const Row& row : plain_rows)
    if (is(row.name)) return select_plain(has_floats ? row.floats : row.integers, name_.back() == 'u');
  for (const ShiftRow& row : shift_rows)
    if (is(row.name)) return select_shift(row);
  for (const ProductRow& row : product_rows) {
    if (!is(row.name)) continue;
    checked(row.rows.plain, arguments_, std::nullopt, lanes(false));
    require(s.type(arguments_[0]) == s.type(arguments_[1]) && s.type(arguments_[0]).lanes() == type_.lanes());
    return multiply(s, row.rows, {}, arguments_[0], arguments_[1]);
  }
  if ((name_.starts_with("vtbl") || name_.starts_with("vtbx")) && name_.size() == 5 && name_[4] >= '2' &&
      name_[4] <= '4')
    return select_table(name_[4] - '0', name_[3] == 'x');
  return {};
}

}  // namespace

std::string_view neon_intrinsic_name(const Selector& s, Value value) {
  if (s.op(value) != ir::Op::intrinsic && s.op(value) != ir::Op::pure_intrinsic) return {};
  const std::string_view name = s.source.module()[s[value].global()].name;
  return name.starts_with(prefix) ? name.substr(prefix.size(), name.find('.', prefix.size()) - prefix.size()) : "";
}

void fail_intrinsic_operands(const Selector& s, Value call) {
  fail("the intrinsic '", s.source.module()[s[call].global()].name, "' is called with operands that it does not take");
}

void select_intrinsic(Selector& s, Value call) {
  if (select_core_intrinsic(s, call)) return;
  const std::string_view name = neon_intrinsic_name(s, call);
  const std::string_view whole_name = s.source.module()[s[call].global()].name;
  if (name.empty()) unsupported("the intrinsic '", whole_name, "'");
  if (!s.has(Feature::neon)) unsupported("the intrinsic '", whole_name, "' with this function's target features");
  if (try_structure_access(s, call, name)) return;
  const VReg result = s.type(call).is_vector() ? Intrinsic(s, call, name).select() : VReg();
  if (!result) unsupported("the intrinsic '", whole_name, "'");
  s.alias(call, result);
}

}  // namespace lathe::arm
