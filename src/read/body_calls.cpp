// Calls, invokes and inline assembly.
//
// A call's signature is the call site's, since C may call a function through another type. The callee's attributes
// are added where the types agree.

#include <algorithm>

#include "read/body_builder.h"

namespace lathe::read {
namespace {

using Form = Intrinsic::Form;
using ir::Param;

[[noreturn]] void refuse_intrinsic(std::string_view name) {
  constexpr std::pair<std::string_view, std::string_view> families[] = {
      {"llvm.coro.", "unlowered coroutines"},
      {"llvm.experimental.stackmap", "stack maps"},
      {"llvm.experimental.patchpoint", "stack maps"},
      {"llvm.experimental.gc.", "statepoints"},
      {"llvm.gc", "garbage collection"},
      {"llvm.vp.", "vector predication"},
  };
  for (const auto& [prefix, feature] : families)
    if (name.starts_with(prefix)) unsupported(feature, " (", name, ')');
  unsupported("the intrinsic ", name);
}

// Marks the operands from `first` on as labels, with a `!`. Outputs are operands only if they are indirect.
std::string mark_label_constraints(std::string_view constraints, u32 first) {
  std::string marked;
  for (u32 operand = 0; !constraints.empty();) {
    const std::string_view item = constraints.substr(0, constraints.substr(0, constraints.size() - 1).find(','));
    const bool is_operand = item.starts_with('=') ? item.find('*') != std::string_view::npos : !item.starts_with('~');
    if (is_operand && operand++ >= first) marked += '!';
    marked += constraints.substr(0, item.size() + 1);
    constraints.remove_prefix(std::min(item.size() + 1, constraints.size()));
  }
  return marked;
}

}  // namespace

CallSite& BodyBuilder::begin_call() {
  site_.tail = ir::TailCall::no;
  site_.forbids_tail_call = false;
  site_.flags = 0;
  site_.arguments.clear();
  site_.metadata.clear();
  site_.bundle = {};
  site_.callee = {};
  site_.direct = {};
  site_.assembly = nullptr;
  site_.intrinsic.form = Form::none;
  return site_;
}

void BodyBuilder::set_callee(const Constant& callee) {
  if (callee.kind == Constant::Kind::inline_asm) {
    site_.assembly = callee.assembly;
  } else if (callee.kind == Constant::Kind::global && module_.intrinsic(GlobalId(callee.detail)).form != Form::none) {
    site_.direct = GlobalId(callee.detail);
    set_intrinsic(module_.module[site_.direct].name, module_.intrinsic(site_.direct));
  } else {
    set_callee(materialize(callee));
  }
}

void BodyBuilder::set_callee(Value callee) {
  expect_pointer(callee);
  site_.callee = callee;
  const ir::Inst& inst = function_[callee];
  if (inst.op() != Op::global_address || inst.offset() != 0) return;
  if (module_.module[inst.global()].kind == ir::GlobalKind::function) site_.direct = inst.global();
}

void BodyBuilder::set_undeclared_intrinsic(std::string_view name) {
  set_intrinsic(name, find_intrinsic(types_, name, *site_.type, 0));
  if (site_.intrinsic.form == Form::target) fail("the intrinsic @", name, " must be declared");
}

void BodyBuilder::set_intrinsic(std::string_view name, const Intrinsic& intrinsic) {
  if (intrinsic.form == Form::unknown) refuse_intrinsic(name);
  if (intrinsic.form == Form::ill_typed) fail("the intrinsic @", name, " has the wrong type");
  site_.intrinsic = intrinsic;
  site_.intrinsic_name = name;
}

void BodyBuilder::check_intrinsic_type() const {
  const FunctionType& declared = *site_.intrinsic.type;
  const FunctionType& called = *site_.type;
  if (&declared != &called && (declared.result != called.result || declared.is_variadic != called.is_variadic ||
                               !std::ranges::equal(declared.params, called.params)))
    fail("a call to @", site_.intrinsic_name, " does not match its declaration");
}

void BodyBuilder::check_arguments() const {
  const FunctionType& expected = *site_.type;
  const size_t count = site_.arguments.size() + site_.metadata.size();
  if (expected.is_variadic ? count < expected.params.size() : count != expected.params.size())
    fail("a call has ", count, " arguments, but its type has ", expected.params.size(), " parameters");
  if (!site_.metadata.empty() && site_.intrinsic.form == Form::none) fail("only an intrinsic can take metadata");
  u32 index = 0;
  for (const Type param : expected.params) {
    if (param == metadata_type && !site_.metadata.empty()) continue;
    if (index == site_.arguments.size()) fail("a call has metadata where a value is expected");
    expect_type(site_.arguments[index++], param);
  }
  // An assumption's bundles are only hints.
  if (!site_.bundle.empty() && site_.intrinsic.form != Form::dropped && site_.intrinsic.form != Form::assume)
    unsupported("the operand bundle \"", site_.bundle, '"');
}

ir::Signature BodyBuilder::call_signature() {
  const FunctionType& called = *site_.type;
  const ir::Signature declared = site_.direct ? module_.module[site_.direct].signature : ir::Signature();
  const u32 count = site_.arguments.size();
  const bool has_result = !called.result.is_void();
  Param* params = function_.arena().allocate<Param>(count + has_result);
  for (u32 i = 0; i < count; ++i) {
    const Type argument = type(site_.arguments[i]);
    params[i] =
        i < declared.params.size() && declared.params[i].type == argument ? declared.params[i] : Param{argument};
    if (i >= called.params.size()) params[i].attributes |= Param::variadic;
  }
  for (const ParamAttributes& attributes : site_.attributes->params)
    if (attributes.index < count) attributes.apply_to(params[attributes.index], types_);
  if (has_result) {
    const bool agrees = !declared.results.empty() && declared.results[0].type == called.result;
    params[count] = agrees ? declared.results[0] : Param{value_type(called.result)};
    params[count].attributes |= site_.attributes->result.flags;
  }
  return {{params, count}, {params + count, has_result}, site_.convention, called.is_variadic};
}

Value BodyBuilder::add_call(Op op) {
  ir::Call details{call_signature(), site_.assembly, site_.attributes->function.flags, site_.tail};
  if (site_.forbids_tail_call) details.attributes |= ir::attribute::no_tail_calls;
  if (site_.direct) details.attributes |= module_.module[site_.direct].attributes->flags;
  if (site_.callee) site_.arguments.push_back(site_.callee);
  const Value value = build.call(op, details, site_.arguments);
  return site_.type->result.is_void() ? Value() : value;
}

void BodyBuilder::assume_range(Value value, const ParamAttributes& attributes) {
  if (attributes.range_size == 0 || !attributes.is_defined || !build.is_optimizing()) return;
  if (!type(value).is_integer() || type(value).bits() > 64) return;
  const Value distance = build.binary(Op::add, value, -attributes.range_start);
  const Value is_within =
      build.compare(ir::Predicate::ult, distance, build.constant(type(value), attributes.range_size));
  build.add({Op::assume, {}, is_within});
}

void BodyBuilder::assume_parameter_ranges(Values arguments) {
  if (!build.is_optimizing()) return;
  for (const ParamAttributes& attributes : module_.parameter_attributes(function_.id()))
    if (attributes.index < arguments.size()) assume_range(arguments[attributes.index], attributes);
}

Value BodyBuilder::call() {
  check_arguments();
  if (site_.intrinsic.form == Form::none) {
    const Value value = add_call(site_.assembly ? Op::inline_asm : Op::call);
    // Nothing may come between a tail call and its return.
    if (value && site_.tail == ir::TailCall::no) assume_range(value, site_.attributes->result);
    return value;
  }
  check_intrinsic_type();
  const Value value = call_intrinsic();
  return site_.type->result.is_void() ? Value() : value;
}

Value BodyBuilder::invoke(BlockId normal, BlockId unwind) {
  check_arguments();
  if (!site_.callee) unsupported("invoke of ", site_.assembly ? "inline assembly" : "an intrinsic");
  if (!function_.global().personality) fail("a function with an invoke needs a personality");
  const BlockId targets[] = {normal, unwind};
  set_edges(targets);
  return add_call(Op::invoke);
}

Value BodyBuilder::asm_branch(Span<const BlockId> targets) {
  check_arguments();
  if (!site_.assembly) unsupported("callbr of anything but inline assembly");
  if (targets.size() > 1 && site_.assembly->constraints.find('!') == std::string_view::npos)
    upgrade_asm_labels(targets.size() - 1);
  set_edges(targets);
  return add_call(Op::asm_br);
}

// LLVM 14 passed the address of each label as a last argument.
void BodyBuilder::upgrade_asm_labels(u32 label_count) {
  for (u32 i = 0; i < label_count; ++i)
    if (site_.arguments.empty() || function_.op(site_.arguments.pop_back()) != Op::block_address)
      fail("callbr needs a label constraint for each of its indirect destinations");
  ir::InlineAsm upgraded = *site_.assembly;
  const std::string constraints = mark_label_constraints(upgraded.constraints, site_.arguments.size());
  upgraded.constraints = function_.arena().copy(std::string_view(constraints));
  site_.assembly = function_.arena().make(upgraded);
}

}  // namespace lathe::read
