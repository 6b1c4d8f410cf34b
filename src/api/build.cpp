// The calls of lathe.h that build a module. Each checks its handles and adds to the Draft.

#include <algorithm>

#include "api/context.h"

namespace lathe::api {
namespace {

using Kind = Draft::Kind;
using Index = Draft::Index;
using Type = Draft::Type;
using Constant = Draft::Constant;

[[gnu::cold]] lathe_status spoil(lathe_module& module, const char* call) {
  Context& context = *module.context;
  const lathe_status status = context.attempt(module.name, [&] {
    try {
      throw;
    } catch (Error& error) {
      append(error.message, " (in ", call, ')');
      throw;
    }
  });
  if (!module.draft) return status;
  module.first_failure.status = status;
  context.attempt(module.name, [&] { module.first_failure.message = context.failure.message; });
  return status;
}

template <typename Change>
lathe_status change(lathe_module* module, Change body, const char* call = __builtin_FUNCTION()) {
  if (!module) return LATHE_INVALID;
  try {
    if (module->first_failure.status != LATHE_OK) throw Failure(module->first_failure);
    if (!module->draft) fail("a module that was made from IR cannot be added to");
    body(*module->draft);
    return LATHE_OK;
  } catch (...) {
    return spoil(*module, call);
  }
}

// The same, for a `body` that gives a handle.
template <typename Make>
auto make(lathe_module* module, Make body, const char* call = __builtin_FUNCTION()) {
  decltype(body(*module->draft)) handle = nullptr;
  change(module, [&](Draft& draft) { handle = body(draft); }, call);
  return handle;
}

Slice with_types(Draft& draft, Slice list, lathe_type* const* handles, size_t count) {
  draft.extend(list, handles, count, [&](const lathe_type* type) { return draft.value_type(type); });
  return list;
}

Slice with_operands(Draft& draft, Slice list, lathe_value* const* handles, size_t count) {
  draft.extend(list, handles, count, [&](const lathe_value* value) { return draft.operand(value); });
  return list;
}

Slice operands(Draft& draft, std::initializer_list<lathe_value*> handles) {
  return with_operands(draft, draft.list({}), handles.begin(), handles.size());
}

Index type_of_kind(const Draft& draft, const lathe_type* handle, Type::Kind kind, std::string_view what) {
  const Index type = draft.any_type(handle);
  if (draft.types[type].kind != kind) fail("expected ", what, " type");
  return type;
}

u32 one_of(lathe_operation operation, std::initializer_list<std::pair<int, int>> ranges) {
  for (const auto& [first, last] : ranges)
    if (operation >= first && operation <= last) return operation;
  fail("operation ", operation, " is of the wrong kind");
}

lathe_value* add_global(Draft& draft, const char* name, Index type, unsigned flags, bool is_function) {
  const unsigned allowed = LATHE_LOCAL | LATHE_WEAK | (is_function ? 0 : LATHE_CONSTANT | LATHE_THREAD_LOCAL);
  if (flags & ~allowed || (flags & LATHE_LOCAL && flags & LATHE_WEAK)) fail("the flags ", flags, " do not suit");
  if (!(flags & LATHE_LOCAL) && (!name || !*name)) fail("only what is local may have no name");
  draft.globals.push_back({name ? name : "", type, flags, is_function});
  return draft.add(Constant{.kind = Constant::global, .bits = draft.globals.size() - 1});
}

u32 parameter_count(const Draft& draft, Index function_type) { return draft.types[function_type].members.count - 1; }

read::AttributeKind attribute_kind(std::string_view name, int position, bool has_type) {
  using enum read::AttributeKind;
  static constexpr read::AttributeKind of_functions[] = {alwaysinline, cold,     noinline,
                                                         noreturn,     nounwind, returns_twice};
  static constexpr read::AttributeKind of_values[] = {inreg, noalias, signext, zeroext, byval, sret};
  for (const read::AttributeKind kind : position == LATHE_AT_FUNCTION ? of_functions : of_values) {
    if (to_string(kind) != name) continue;
    const bool needs_type = kind == byval || kind == sret;
    if (needs_type && position == LATHE_AT_RESULT) break;
    if (has_type != needs_type) fail("the attribute '", name, "' takes ", needs_type ? "a" : "no", " type");
    return kind;
  }
  fail("there is no attribute '", name, "' for that position");
}

void add_attribute(Draft& draft, const lathe_value* owner, int position, std::string_view name,
                   const lathe_type* type) {
  Index* list;
  u32 count;
  if (Draft::is_constant(draft.value(owner))) {
    Draft::Global& function = draft.globals[draft.global(owner, true)];
    list = &function.attributes;
    count = parameter_count(draft, function.type);
  } else {
    Draft::Instruction& call = draft.instructions[draft.instruction(owner, Kind::call)];
    list = &call.extras;
    count = call.operands.count - 1;
  }
  if (position < LATHE_AT_FUNCTION || position >= static_cast<int>(count)) fail("there is no parameter ", position);
  const read::AttributeKind kind = attribute_kind(name, position, type);
  draft.attributes.push_back({position, kind, type ? draft.value_type(type) : Draft::none, *list});
  *list = draft.attributes.size() - 1;
}

}  // namespace
}  // namespace lathe::api

using namespace lathe;
using namespace lathe::api;

// Types.

lathe_type* lathe_type_void(lathe_module* module) {
  return make(module, [](Draft& d) { return d.add(Type{Type::nothing}); });
}

lathe_type* lathe_type_int(lathe_module* module, unsigned bits) {
  return make(module, [&](Draft& d) { return d.add(Type{Type::integer, read::integer_type(bits).bits()}); });
}

lathe_type* lathe_type_float(lathe_module* module, unsigned bits) {
  return make(module, [&](Draft& d) {
    if (bits != 16 && bits != 32 && bits != 64 && bits != 80 && bits != 128) fail("no float has ", bits, " bits");
    return d.add(Type{Type::real, bits});
  });
}

lathe_type* lathe_type_pointer(lathe_module* module) {
  return make(module, [](Draft& d) { return d.add(Type{Type::pointer}); });
}

lathe_type* lathe_type_vector(lathe_module* module, lathe_type* lane, unsigned count) {
  return make(module, [&](Draft& d) { return d.add(Type{Type::vector, count, d.list({d.value_type(lane)})}); });
}

lathe_type* lathe_type_array(lathe_module* module, lathe_type* element, uint64_t count) {
  return make(module, [&](Draft& d) { return d.add(Type{Type::array, count, d.list({d.value_type(element)})}); });
}

lathe_type* lathe_type_struct(lathe_module* module, lathe_type* const* members, size_t count) {
  return make(module,
              [&](Draft& d) { return d.add(Type{Type::structure, count, with_types(d, d.list({}), members, count)}); });
}

lathe_type* lathe_type_function(lathe_module* module, lathe_type* result, lathe_type* const* parameters, size_t count,
                                int is_variadic) {
  return make(module, [&](Draft& d) {
    const Index returned =
        d.types[d.any_type(result)].kind == Type::nothing ? d.any_type(result) : d.value_type(result);
    return d.add(Type{Type::function, is_variadic != 0, with_types(d, d.list({returned}), parameters, count)});
  });
}

// Constants.

lathe_value* lathe_const_int(lathe_module* module, lathe_type* type, int64_t number) {
  return make(module, [&](Draft& d) {
    return d.add(
        Constant{Constant::integer, type_of_kind(d, type, Type::integer, "an integer"), static_cast<u64>(number)});
  });
}

lathe_value* lathe_const_float(lathe_module* module, lathe_type* type, double number) {
  return make(module, [&](Draft& d) {
    return d.add(Constant{Constant::real, type_of_kind(d, type, Type::real, "a float"), std::bit_cast<u64>(number)});
  });
}

lathe_value* lathe_const_zero(lathe_module* module, lathe_type* type) {
  return make(module, [&](Draft& d) { return d.add(Constant{Constant::zero, d.value_type(type)}); });
}

lathe_value* lathe_const_bytes(lathe_module* module, const void* bytes, size_t size) {
  return make(module, [&](Draft& d) {
    Draft::check_size(size);
    Draft::check_size(d.bytes.size());
    const Slice items{static_cast<u32>(d.bytes.size()), static_cast<u32>(size)};
    if (size != 0) d.bytes.append(static_cast<const char*>(required(bytes, "an array")), size);
    return d.add(Constant{.kind = Constant::bytes, .items = items});
  });
}

lathe_value* lathe_const_members(lathe_module* module, lathe_type* type, lathe_value* const* members, size_t count) {
  return make(module, [&](Draft& d) {
    Constant constant{.kind = Constant::members, .type = d.value_type(type), .items = d.list({})};
    const Type& whole = d.types[constant.type];
    if (whole.kind < Type::vector) fail("expected a vector, array or struct type");
    if (whole.count != count) fail("the type has ", whole.count, " members, not ", count);
    d.extend(constant.items, members, count, [&](const lathe_value* member) { return d.constant(member); });
    return d.add(constant);
  });
}

// Functions and variables.

lathe_value* lathe_add_function(lathe_module* module, const char* name, lathe_type* type, unsigned flags) {
  return make(module, [&](Draft& d) { return add_global(d, name, d.function_type(type), flags, true); });
}

lathe_value* lathe_add_variable(lathe_module* module, const char* name, lathe_type* type, unsigned flags) {
  return make(module, [&](Draft& d) { return add_global(d, name, d.value_type(type), flags, false); });
}

lathe_status lathe_set_initializer(lathe_module* module, lathe_value* variable, lathe_value* constant) {
  return change(module, [&](Draft& d) { d.globals[d.global(variable, false)].initializer = d.constant(constant); });
}

lathe_status lathe_add_attribute(lathe_module* module, lathe_value* function_or_call, int position, const char* name,
                                 lathe_type* type) {
  return change(module,
                [&](Draft& d) { add_attribute(d, function_or_call, position, required(name, "the name"), type); });
}

lathe_value* lathe_parameter(lathe_module* module, lathe_value* function, unsigned index) {
  return make(module, [&](Draft& d) {
    const Index owner = d.global(function, true);
    if (index >= parameter_count(d, d.globals[owner].type)) fail("there is no parameter ", index);
    return d.add_outside_blocks({Kind::parameter, index}, owner);
  });
}

lathe_block* lathe_add_block(lathe_module* module, lathe_value* function) {
  return make(module, [&](Draft& d) { return d.add_block(d.global(function, true)); });
}

lathe_status lathe_build_at(lathe_module* module, lathe_block* block) {
  return change(module, [&](Draft& d) { d.current_block = d.block(block); });
}

// Values.

lathe_value* lathe_build_unary(lathe_module* module, lathe_operation operation, lathe_value* a) {
  return make(module, [&](Draft& d) {
    const u32 detail = one_of(operation, {{LATHE_FNEG, LATHE_FREEZE}});
    return d.append({.kind = Kind::unary, .detail = detail, .operands = operands(d, {a})});
  });
}

lathe_value* lathe_build_binary(lathe_module* module, lathe_operation operation, lathe_value* a, lathe_value* b) {
  return make(module, [&](Draft& d) {
    const u32 detail = one_of(operation, {{LATHE_ADD, LATHE_FREM}, {LATHE_EQ, LATHE_SLE}, {LATHE_FOEQ, LATHE_FUNE}});
    return d.append({.kind = Kind::binary, .detail = detail, .operands = operands(d, {a, b})});
  });
}

lathe_value* lathe_build_cast(lathe_module* module, lathe_operation operation, lathe_value* a, lathe_type* type) {
  return make(module, [&](Draft& d) {
    const u32 detail = one_of(operation, {{LATHE_TRUNC, LATHE_BITCAST}});
    return d.append({.kind = Kind::cast, .detail = detail, .type = d.value_type(type), .operands = operands(d, {a})});
  });
}

lathe_value* lathe_build_select(lathe_module* module, lathe_value* condition, lathe_value* if_true,
                                lathe_value* if_false) {
  return make(module, [&](Draft& d) {
    return d.append({.kind = Kind::select, .operands = operands(d, {condition, if_true, if_false})});
  });
}

lathe_value* lathe_build_extract(lathe_module* module, lathe_value* whole, lathe_value* index) {
  return make(module,
              [&](Draft& d) { return d.append({.kind = Kind::extract, .operands = operands(d, {whole, index})}); });
}

lathe_value* lathe_build_insert(lathe_module* module, lathe_value* whole, lathe_value* index, lathe_value* part) {
  return make(module, [&](Draft& d) {
    return d.append({.kind = Kind::insert, .operands = operands(d, {whole, index, part})});
  });
}

// Memory and calls.

lathe_value* lathe_build_alloca(lathe_module* module, lathe_type* type, lathe_value* count) {
  return make(module, [&](Draft& d) {
    if (count) return d.append({.kind = Kind::allocate, .type = d.value_type(type), .operands = operands(d, {count})});
    lathe_value* slot = d.add_outside_blocks({.kind = Kind::slot, .type = d.value_type(type)}, d.current_function());
    d.globals[d.current_function()].slots.push_back(d.instructions.size() - 1);
    return slot;
  });
}

lathe_value* lathe_build_load(lathe_module* module, lathe_type* type, lathe_value* address) {
  return make(module, [&](Draft& d) {
    return d.append({.kind = Kind::load, .type = d.value_type(type), .operands = operands(d, {address})});
  });
}

lathe_status lathe_build_store(lathe_module* module, lathe_value* value, lathe_value* address) {
  return change(module, [&](Draft& d) { d.append({.kind = Kind::store, .operands = operands(d, {value, address})}); });
}

lathe_value* lathe_build_element(lathe_module* module, lathe_type* type, lathe_value* base, lathe_value* const* indices,
                                 size_t count) {
  return make(module, [&](Draft& d) {
    const Slice all = with_operands(d, operands(d, {base}), indices, count);
    return d.append({.kind = Kind::element, .type = d.value_type(type), .operands = all});
  });
}

lathe_value* lathe_build_call(lathe_module* module, lathe_type* type, lathe_value* callee,
                              lathe_value* const* arguments, size_t count) {
  return make(module, [&](Draft& d) {
    const Slice all = with_operands(d, operands(d, {callee}), arguments, count);
    return d.append({.kind = Kind::call, .type = d.function_type(type), .operands = all});
  });
}

// Control.

lathe_value* lathe_build_phi(lathe_module* module, lathe_type* type) {
  return make(module, [&](Draft& d) { return d.append({.kind = Kind::phi, .type = d.value_type(type)}); });
}

lathe_status lathe_add_incoming(lathe_module* module, lathe_value* phi, lathe_value* value, lathe_block* from) {
  return change(module, [&](Draft& d) {
    Draft::Instruction& owner = d.instructions[d.instruction(phi, Kind::phi)];
    d.incoming.push_back({d.operand(value, owner.function), d.target(from, owner.function), owner.extras});
    owner.extras = d.incoming.size() - 1;
  });
}

lathe_status lathe_build_return(lathe_module* module, lathe_value* value) {
  return change(
      module, [&](Draft& d) { d.append({.kind = Kind::return_, .operands = value ? operands(d, {value}) : Slice()}); });
}

lathe_status lathe_build_jump(lathe_module* module, lathe_block* target) {
  return change(module, [&](Draft& d) { d.append({.kind = Kind::jump, .targets = d.list({d.target(target)})}); });
}

lathe_status lathe_build_branch(lathe_module* module, lathe_value* condition, lathe_block* if_true,
                                lathe_block* if_false) {
  return change(module, [&](Draft& d) {
    const Slice targets = d.list({d.target(if_true), d.target(if_false)});
    d.append({.kind = Kind::branch, .operands = operands(d, {condition}), .targets = targets});
  });
}

lathe_status lathe_build_switch(lathe_module* module, lathe_value* value, lathe_block* otherwise,
                                lathe_value* const* cases, lathe_block* const* targets, size_t count) {
  return change(module, [&](Draft& d) {
    Slice blocks = d.list({d.target(otherwise)});
    d.extend(blocks, targets, count, [&](const lathe_block* block) { return d.target(block); });
    const Slice all = with_operands(d, operands(d, {value}), cases, count);
    d.append({.kind = Kind::switch_, .operands = all, .targets = blocks});
  });
}

lathe_status lathe_build_unreachable(lathe_module* module) {
  return change(module, [](Draft& d) { d.append({Kind::unreachable}); });
}
