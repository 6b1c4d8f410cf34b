#include "machine/inline_asm.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace lathe::machine {
namespace {

constexpr std::string_view digits = "0123456789";

std::string_view take_prefix(std::string_view& text, size_t size) {
  const std::string_view prefix = text.substr(0, size);
  text.remove_prefix(prefix.size());
  return prefix;
}

// Removes the text up to a delimiter, and the delimiter.
std::string_view take_until(std::string_view& text, char delimiter) {
  const std::string_view prefix = take_prefix(text, text.find(delimiter));
  take_prefix(text, 1);
  return prefix;
}

bool take(std::string_view& text, char letter) { return text.starts_with(letter) && !take_prefix(text, 1).empty(); }

AsmConstraint parse_constraint(std::string_view text) {
  using Kind = AsmConstraint::Kind;
  AsmConstraint constraint;
  constraint.kind = take(text, '=')   ? Kind::output
                    : take(text, '~') ? Kind::clobber
                    : take(text, '!') ? Kind::label
                                      : Kind::input;
  for (const char flag : take_prefix(text, text.find_first_not_of("*&%"))) {
    constraint.is_indirect |= flag == '*';
    constraint.is_early |= flag == '&';
  }
  constraint.text = text;
  return constraint;
}

// The parts of the next whole value. All of an aggregate argument is one operand, but a result's members are several.
Slice take_value(Span<const ir::Param> params, u32& next, bool keeps_aggregates) {
  if (next >= params.size()) fail("inline assembly has more constraints than arguments and results");
  const u32 first = next++;
  auto continues = [&] {
    const ir::Param& previous = params[next - 1];
    return params[next].part != 0 || (keeps_aggregates && !previous.aggregate.is_void() && !previous.ends_aggregate);
  };
  while (next < params.size() && continues()) ++next;
  return {first, next - first};
}

// A number that no other copy of any statement in the module has: Cantor's pairing of two that tell it apart.
u64 unique_number(const Function& function, const Inst& inst) {
  const u64 sum = u64{function.source.id().index} + inst.first_operand;
  return sum * (sum + 1) / 2 + inst.first_operand;
}

}  // namespace

std::string_view AsmConstraint::codes(u32 alternative) const {
  std::string_view rest = text;
  for (; alternative > 0 && rest.find('|') != rest.npos; --alternative) take_until(rest, '|');
  return take_until(rest, '|');
}

AsmConstraints::AsmConstraints(const ir::Call& call, Arena& arena) : operands(arena), clobbers(arena) {
  const ir::Signature& signature = call.signature;
  u32 arguments = 0;
  u32 results = 0;
  for (std::string_view rest = call.assembly->constraints; !rest.empty();) {
    AsmConstraint constraint = parse_constraint(take_until(rest, ','));
    if (constraint.kind == AsmConstraint::Kind::clobber) {
      if (take(constraint.text, '{')) clobbers.push_back(take_until(constraint.text, '}'));
      continue;
    }
    if (constraint.is_result())
      constraint.values = take_value(signature.results, results, false);
    else if (constraint.kind != AsmConstraint::Kind::label)
      constraint.values = take_value(signature.params, arguments, true);
    if (constraint.is_indirect && constraint.values.count &&
        !signature.params[constraint.values.start].type.is_pointer())
      fail("an indirect operand of inline assembly is not a pointer");
    alternative_count = std::max<u32>(alternative_count, std::ranges::count(constraint.text, '|') + 1);
    operands.push_back(constraint);
  }
  if (arguments != signature.params.size() || results != signature.results.size())
    fail("inline assembly has fewer constraints than arguments and results");
}

std::string_view take_constraint_code(std::string_view& codes) {
  if (codes[0] == '{') return take_prefix(codes, std::min(codes.find('}'), codes.size()) + 1);
  if (codes.starts_with("@3")) return take_prefix(codes, 5);
  if (codes[0] == '^') return take_prefix(codes, 3);
  return take_prefix(codes, std::max<size_t>(1, codes.find_first_not_of(digits)));
}

std::optional<u32> tied_output(std::string_view codes) {
  while (!codes.empty()) {
    const std::string_view code = machine::take_constraint_code(codes);
    u32 number;
    if (std::from_chars(code.data(), code.data() + code.size(), number).ec == std::errc()) return number;
  }
  return {};
}

ir::Type asm_operand_type(const ir::Signature& signature, const AsmConstraint& constraint, u32 part) {
  const ir::Param& param =
      (constraint.is_result() ? signature.results : signature.params)[constraint.values.start + part];
  if (!constraint.is_indirect) return param.type;
  if (!std::has_single_bit(param.size) || param.size > 16) return {};
  return param.size <= 8 ? ir::Type::integer(8 * param.size) : ir::Type::vector(ir::types::i64, 2);
}

void check_fixed_asm_registers(const Function& function, Span<const Operand> operands) {
  RegSet fixed[2];  // Uses, then definitions.
  VReg holders[RegSet::capacity];
  for (const Operand& operand : operands) {
    if (!operand.is_vreg() || !operand.has(Operand::fixed)) continue;
    const bool repeats = !operand.is_def() && holders[operand.reg] == operand.vreg();
    const u32 width = function.width(operand.vreg());
    if (fixed[operand.is_def()].has_any(operand.reg, width) && !repeats)
      fail("two operands of inline assembly need one register");
    fixed[operand.is_def()].add(operand.reg, width);
    if (!operand.is_def()) holders[operand.reg] = operand.vreg();
  }
}

void expand_asm_template(const Function& function, const Inst& inst, std::string_view text, const AsmDialect& dialect,
                         const AsmOperandPrinter& operands, std::string& out) {
  constexpr u32 no_variant = ~0U;
  u32 variant = no_variant;
  std::string discarded;
  while (!text.empty()) {
    std::string& sink = variant == no_variant || variant == dialect.variant ? out : discarded;
    sink += take_prefix(text, text.find('$'));
    if (!take(text, '$')) break;

    if (take(text, '$')) {
      sink += '$';
    } else if (take(text, '(')) {
      variant = 0;
    } else if (take(text, '|')) {
      if (variant == no_variant) sink += '|';
      variant += variant != no_variant;
    } else if (take(text, ')')) {
      if (variant == no_variant) sink += '}';
      variant = no_variant;
    } else {
      const std::string_view reference =
          take(text, '{') ? take_until(text, '}') : take_prefix(text, text.find_first_not_of(digits));
      std::string_view modifier = reference;
      const std::string_view number = take_until(modifier, ':');
      u32 index;
      const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), index);
      if (reference == ":uid")
        append(sink, unique_number(function, inst));
      else if (reference == ":comment")
        sink += dialect.comment;
      else if (reference == ":private")
        sink += ".L";
      else if (error == std::errc() && end == number.data() + number.size() && modifier.size() <= 1)
        operands.print(index, modifier.empty() ? 0 : modifier[0], sink);
      else
        fail("invalid operand '$", reference, "' in inline assembly");
    }
  }
}

}  // namespace lathe::machine
