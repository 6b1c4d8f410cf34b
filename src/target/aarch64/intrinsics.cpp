// Selects the llvm.aarch64.* intrinsics, which arm_neon.h and arm_acle.h use for what plain IR cannot say.
//
// Most bear the name of a row of the instruction table, and have its operands in order. The shape is that of their
// narrowest vector. Those that reduce a vector or work on scalars use the same rows, on the first lane. Any intrinsic
// that fits no row is refused.

#include <algorithm>
#include <utility>

#include "target/aarch64/encoder.h"
#include "target/aarch64/encoding.h"
#include "target/aarch64/vector_select.h"

namespace lathe::aarch64 {
namespace {

using ir::Op;
using ir::Type;
using machine::InstInfo;

// Where the names differ.
constexpr std::pair<std::string_view, Opcode> renamed[] = {
    {"uaddv", VADDV},
    {"saddv", VADDV},
    {"faddv", VFADDP},
    {"vsli", VSLI},
    {"vsri", VSRI},
    {"vcvtfxs2fp", VCVTFXS2FP},
    {"vcvtfxu2fp", VCVTFXU2FP},
    {"vcvtfp2fxs", VCVTFP2FXS},
    {"vcvtfp2fxu", VCVTFP2FXU},
    {"vcvtfp2hf", VFCVTN},
    {"vcvthf2fp", VFCVTL},
};

// A reduction of two lanes is a pairwise operation.
constexpr std::pair<Opcode, Opcode> pairwise_forms[] = {
    {VADDV, VADDP},       {VSMAXV, VSMAXP},     {VSMINV, VSMINP},   {VUMAXV, VUMAXP},
    {VUMINV, VUMINP},     {VFMAXV, VFMAXP},     {VFMINV, VFMINP},   {VFADDP, VFADDP},
    {VFMAXNMV, VFMAXNMP}, {VFMINNMV, VFMINNMP}, {VSADDLV, VSADDLP}, {VUADDLV, VUADDLP},
};

// Compares with the row's name in capitals, after `skipped` letters of it.
std::optional<Opcode> find_row(std::string_view name, Opcode first, Opcode last, u32 skipped) {
  const auto is_same = [](char lower, char upper) { return lower == (upper | 0x20); };
  for (Opcode opcode = first; opcode <= last; ++opcode) {
    const std::string_view row = instruction_table[opcode].name;
    if ((skipped == 0 || row[0] == 'V') &&
        std::equal(name.begin(), name.end(), row.begin() + skipped, row.end(), is_same))
      return opcode;
  }
  return {};
}

class Intrinsic {
 public:
  Intrinsic(Selector& s, Value call)
      : s(s), call_(call), name_(s.source.module()[s[call].global()].name), arguments_(s.source.operands(call)) {}

  void select() {
    std::string_view rest = name_;
    const auto take = [&](std::string_view prefix) {
      return rest.starts_with(prefix) && (rest.remove_prefix(prefix.size()), true);
    };
    if (!take("llvm.aarch64.")) refuse();
    if (!take("neon.") && !take("crypto.")) return select_system(rest);
    const std::string_view word = rest.substr(0, rest.find('.'));
    const auto other =
        std::find_if(std::begin(renamed), std::end(renamed), [&](auto& row) { return row.first == word; });
    const std::optional<Opcode> opcode =
        other != std::end(renamed) ? other->second : find_row(word, VSHADD, VSHA256SU1, 1);
    if (!opcode || !s.has(Feature::neon) || arguments_.empty()) refuse();
    require_features(*opcode);

    rest.remove_prefix(word.size());
    if (take(".lane")) return select_by_lane(*opcode);
    if (result_count() == 1 && !result_type().is_vector() && s.type(arguments_[0]).is_vector())
      return reduce(*opcode, word);
    select_row(*opcode, narrowest_shape());
  }

 private:
  [[noreturn]] void refuse() const { unsupported("the intrinsic '", name_, "'"); }
  void require(bool has_right_types) const {
    if (!has_right_types) unsupported("the intrinsic '", name_, "' with these operands");
  }
  void require_features(Opcode opcode) const {
    if (!s.features.has_all(required_features[opcode]))
      unsupported("the intrinsic '", name_, "' with this function's target features");
  }

  u32 result_count() const {
    if (s.type(call_) != ir::types::results) return !s.type(call_).is_void();
    u32 count = 0;
    while (is_result(Value(call_.index + 1 + count), count)) ++count;
    return count;
  }
  bool is_result(Value value, u32 index) const {
    return value.index < s.source.insts.size() && s.op(value) == Op::result && s[value].payload() == index;
  }
  Value result(u32 index) const { return s.type(call_) == ir::types::results ? Value(call_.index + 1 + index) : call_; }
  Type result_type() const { return s.type(result(0)); }

  // A table's shape is that of its indices. A scalar is the first lane of a vector.
  Shape narrowest_shape() const {
    Type narrowest = result_count() > 0 ? result_type() : s.type(arguments_[0]);
    for (const Value argument : arguments_) {
      const Type type = s.type(argument);
      if (type.is_vector() && type.element_bits() < narrowest.element_bits()) narrowest = type;
    }
    require(narrowest.element_bits() >= 8 && narrowest.element_bits() <= 64);
    return lanewise_shape(narrowest.is_vector() ? narrowest : Type::vector(narrowest, 64 / narrowest.bits()));
  }

  VReg in_vector(Value argument) {
    const Type type = s.type(argument);
    return s.class_of(type) == gpr ? from_general(s, type, s.use(argument)) : s.vreg(argument);
  }

  // Checks the immediates by encoding the instruction, with any registers.
  void emit_checked(Opcode opcode, Span<const Operand> operands) {
    Operand trial[max_operands];
    for (u32 i = 0; i < operands.size(); ++i) {
      const bool is_general = s.function.info(opcode).operands[i].detail == gpr;
      trial[i] = operands[i].is_vreg() ? Operand::physical(is_general ? x0 : v0) : operands[i];
    }
    require(try_encode(opcode, trial).word != 0);
    s.emit_list(opcode, operands);
  }

  Operand operand_for(Value argument, const Operand& wanted) {
    if (wanted.is_vreg() && wanted.detail != gpr) return Operand::use(in_vector(argument));
    if (wanted.is_vreg()) return require(s.class_of(s.type(argument)) == gpr), s.use(argument);
    const std::optional<u64> bits = s.op(argument) == Op::constant ? s[argument].bits() : splat_bits(s, argument);
    require(bits && *bits < 1 << 16);
    return Operand::immediate(static_cast<i32>(*bits));
  }

  void select_row(Opcode opcode, Shape shape) {
    const Span<const Operand> row = s.function.info(opcode).operands;
    const Span<const Place> places = encodings[opcode].places();
    const bool has_shape =
        std::any_of(places.begin(), places.end(), [](auto& place) { return place.kind == Place::shape; });
    const u32 results = result_count();
    require(results + arguments_.size() + has_shape == row.size());

    Operand operands[max_operands];
    bool is_in_lane = false;
    for (u32 i = 0; i < row.size() - has_shape; ++i) {
      require(row[i].is_def() == (i < results));
      if (i >= results) {
        operands[i] = operand_for(arguments_[i - results], row[i]);
        continue;
      }
      const bool is_general = s.class_of(s.type(result(i))) == gpr;
      is_in_lane = is_general && row[i].detail != gpr;
      require(is_general ? results == 1 : row[i].detail != gpr);
      operands[i] = is_in_lane ? Operand::define(s.new_vreg(fpr)) : s.define(result(i));
    }
    if (has_shape) operands[row.size() - 1] = Operand::immediate(shape);
    require_matching_sizes(opcode);
    emit_checked(opcode, {operands, row.size()});
    if (is_in_lane) s.emit(UMOV_B + lane_log2(result_type()), s.define(call_), operands[0].vreg(), 0);
  }

  // Only rows that widen or narrow take operands of another size than their result's. One double word in a structure
  // would move twice as much memory as it should.
  void require_matching_sizes(Opcode opcode) const {
    const bool has_address = s.function.info(opcode).has(InstInfo::loads | InstInfo::stores);
    if (has_address) return require((result_count() ? result_type() : s.type(arguments_[0])).lanes() > 1);
    if (result_count() == 0 || result_type().is_vector() || opcode < VSHADD) return;
    const bool changes_size = std::string_view(syntaxes[opcode].text).find('^') != std::string_view::npos;
    const Type given = s.type(arguments_[0]);
    require(changes_size ? given.bits() > result_type().bits() : given.bits() == result_type().bits());
  }

  // The last argument picks a lane of the one before it.
  void select_by_lane(Opcode opcode) {
    require(arguments_.size() == 3 && s.op(arguments_[2]) == Op::constant &&
            (opcode == VSQDMULH || opcode == VSQRDMULH));
    const Type type = result_type();
    const Type source = s.type(arguments_[1]);
    require(type.is_vector() && s.type(arguments_[0]) == type && source.is_vector() &&
            s[arguments_[2]].bits() < source.lanes());
    const VReg lane = s.compute(type, DUP_LANE_B + lane_log2(source), arguments_[1], s[arguments_[2]].bits());
    const Operand operands[] = {s.define(call_), s.use(arguments_[0]), Operand::use(lane),
                                Operand::immediate(shape_of(type))};
    emit_checked(opcode, operands);
  }

  void reduce(Opcode opcode, std::string_view word) {
    const Type type = s.type(arguments_[0]);
    const auto* form = std::find_if(std::begin(pairwise_forms), std::end(pairwise_forms),
                                    [&](const auto& row) { return row.first == opcode; });
    require(form != std::end(pairwise_forms) && arguments_.size() == 1 && type.is_vector() &&
            type.element().is_float() == result_type().is_float());
    VReg total = s.vreg(arguments_[0]);
    const auto step = [&](Opcode chosen) {
      const VReg next = s.new_vreg(vec);
      const Operand given = Operand::use(std::exchange(total, next));
      const Operand shape = Operand::immediate(shape_of(type));
      const bool is_binary = s.function.info(chosen).operands.size() == 4;
      const Operand operands[] = {Operand::define(next), given, is_binary ? given : shape, shape};
      emit_checked(chosen, {operands, 3U + is_binary});
    };
    step(type.lanes() == 2 ? form->second : opcode);
    if (opcode == VFADDP && type.lanes() == 4) step(VFADDP);

    if (result_type().is_float()) return s.alias(call_, total);
    const u32 log2 = lane_log2(type) + (opcode == VSADDLV || opcode == VUADDLV);
    s.produce(word[0] == 's' && log2 < 2 ? SMOV_B + log2 : UMOV_B + log2, total, 0);
  }

  void select_system(std::string_view word) {
    constexpr std::pair<std::string_view, Opcode> rows[] = {
        {"dmb", DMB}, {"dsb", DSB}, {"hint", HINT}, {"clrex", CLREX}};
    if (word == "isb") return s.emit(ISB);
    for (const auto& [name, opcode] : rows)
      if (name == word) return select_row(opcode, {});
    for (const auto& [name, which] : {std::pair<std::string_view, u32>{"fpcr", fpcr}, {"fpsr", fpsr}}) {
      if (!word.ends_with(name)) continue;
      if (word.starts_with("get.")) return require(s.type(call_) == ir::types::i64), s.produce(MRS, which);
      require(arguments_.size() == 1 && s.type(arguments_[0]) == ir::types::i64 && result_count() == 0);
      return s.emit(MSR, which, arguments_[0]);
    }
    const std::optional<Opcode> opcode = word == "cls"     ? CLSW
                                         : word == "cls64" ? CLSX
                                                           : find_row(word, CRC32B, CRC32CX, 0);
    if (!opcode) refuse();
    require_features(*opcode);
    select_row(*opcode, {});
  }

  static constexpr u32 max_operands = 8;

  Selector& s;
  Value call_;
  std::string_view name_;
  Span<const Value> arguments_;
};

}  // namespace

void select_intrinsic(Selector& s, Value value) { Intrinsic(s, value).select(); }

}  // namespace lathe::aarch64
