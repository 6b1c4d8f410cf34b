// Everything in a draft but its bodies. A type or a constant names only earlier ones, so one walk does for each.

#include "api/draft_reader.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"

namespace lathe::api {
namespace {

using ir::Type;
using read::Constant;

Type float_type(u64 bits) {
  using namespace ir::types;
  return bits == 16 ? f16 : bits == 32 ? f32 : bits == 64 ? f64 : bits == 80 ? f80 : f128;
}

Constant wide_constant(Type type, u64 low, u64 high, Arena& arena) {
  const Span words(arena.allocate<u64>((type.bits() + 63) / 64), (type.bits() + 63) / 64);
  std::fill(words.begin(), words.end(), high);
  words[0] = low;
  return Constant::wide(type, words);
}

// Both wide formats have a sign and 15 bits of exponent. Only x87's spells out the leading one.
Constant widened_float(Type type, double number, Arena& arena) {
  constexpr int bias = 16383;
  int exponent = 0;
  u64 significand = 0;
  if (!std::isfinite(number)) {
    exponent = 0x7fff;
    significand = u64{1} << 63 | std::bit_cast<u64>(number) << 11;
  } else if (number != 0) {
    significand = static_cast<u64>(std::ldexp(std::frexp(std::fabs(number), &exponent), 64));
    exponent += bias - 1;
  }
  const u64 top = u64{std::signbit(number)} << 15 | exponent;
  if (type == ir::types::f80) return wide_constant(type, significand, top, arena);
  return wide_constant(type, significand << 49, top << 48 | significand << 1 >> 16, arena);
}

Constant float_constant(Type type, u64 double_bits, Arena& arena) {
  if (type.bits() > 64) return widened_float(type, std::bit_cast<double>(double_bits), arena);
  if (type.bits() == 64) return Constant::scalar(type, double_bits);
  const u64 not_a_number = low_mask(type.bits() - 1);
  const auto rounded = ir::evaluate_float({ir::Op::fptrunc, type}, ir::types::f64, {double_bits, 0, 0});
  return Constant::scalar(type, rounded.value_or(not_a_number));
}

ir::Linkage linkage_of(unsigned flags, bool is_defined) {
  using enum ir::Linkage;
  return flags & LATHE_LOCAL ? internal : !(flags & LATHE_WEAK) ? external : is_defined ? weak : extern_weak;
}

}  // namespace

std::unique_ptr<read::Reader> DraftSource::open(const read::LayoutSource& layouts, ir::Module& module) const {
  module.source_name = name_;
  return std::make_unique<DraftReader>(draft_, layouts, module);
}

DraftReader::DraftReader(const Draft& read, const read::LayoutSource& layouts, ir::Module& module)
    : draft(read), builder(module) {
  builder.set_layout("", layouts);
  function_types.resize(draft.types.size());
  for (const Draft::Type& type : draft.types) types.push_back(read_type(type, function_types[types.size()]));
  for (const Draft::Constant& constant : draft.constants) builder.constants.add(read_constant(constant));
  for (const Draft::Global& global : draft.globals) declare(global);
  check_names();
  for (const ir::GlobalId id : module.global_ids()) {
    const Draft::Index initializer = draft.globals[id.index].initializer;
    if (initializer != Draft::none) builder.set_operand(id, read::ConstantId(initializer));
    builder.finish(id);
  }
}

Type DraftReader::read_type(const Draft::Type& type, read::FunctionType& function) {
  const Span members(builder.arena.allocate<Type>(type.members.count), type.members.count);
  for (u32 i = 0; i < members.size(); ++i) members[i] = types[draft[type.members][i]];
  switch (type.kind) {
    case Draft::Type::nothing: return {};
    case Draft::Type::integer: return Type::integer(type.count);
    case Draft::Type::real: return float_type(type.count);
    case Draft::Type::pointer: return builder.module.pointer_type;
    case Draft::Type::vector: return read::vector_type(members[0], type.count);
    case Draft::Type::array: return builder.module.types.array_of(members[0], type.count);
    case Draft::Type::structure: return builder.module.types.struct_of(members);
    case Draft::Type::function: break;
  }
  function = {members[0], members.subspan(1), type.count != 0};
  return read::function_type;
}

Constant DraftReader::read_constant(const Draft::Constant& constant) {
  const Type type = constant.type == Draft::none ? builder.module.pointer_type : types[constant.type];
  switch (constant.kind) {
    case Draft::Constant::integer:
      if (type.bits() <= 64) return Constant::scalar(type, constant.bits);
      return wide_constant(type, constant.bits, static_cast<i64>(constant.bits) >> 63, builder.arena);
    case Draft::Constant::real: return float_constant(type, constant.bits, builder.arena);
    case Draft::Constant::zero: return Constant::of(Constant::Kind::zero, type);
    case Draft::Constant::bytes:
      return Constant::data(builder.module.types.array_of(ir::types::i8, constant.items.count),
                            reinterpret_cast<const u8*>(draft.bytes.data()) + constant.items.start);
    case Draft::Constant::global: return Constant::of(Constant::Kind::global, type, constant.bits);
    case Draft::Constant::members: break;
  }
  Vec<read::ConstantId> members(builder.arena);
  for (const Draft::Index member : draft[constant.items]) members.push_back(read::ConstantId(member));
  return Constant::with_operands(Constant::Kind::list, type, members);
}

void DraftReader::declare(const Draft::Global& global) {
  const ir::GlobalId id =
      builder.add_global(global.name, global.is_function ? ir::GlobalKind::function : ir::GlobalKind::variable);
  ir::Global& declared = builder.module[id];
  declared.is_defined = !global.blocks.empty() || global.initializer != Draft::none;
  declared.linkage = linkage_of(global.flags, declared.is_defined);
  declared.is_constant = global.flags & LATHE_CONSTANT;
  if (global.flags & LATHE_THREAD_LOCAL) declared.tls = ir::TlsModel::general_dynamic;
  if (!global.is_function) return builder.declare_variable(id, types[global.type]);
  builder.declare_function(id, function_types[global.type], attributes(global.attributes, builder.module.arena), 0);
}

void DraftReader::check_names() {
  Vec<std::string_view> names(builder.arena);
  for (const ir::Global& global : builder.module.globals)
    if (!global.name.empty()) names.push_back(global.name);
  std::sort(names.begin(), names.end());
  if (const auto* twice = std::adjacent_find(names.begin(), names.end()); twice != names.end())
    fail("the name '", *twice, "' is given twice");
}

const read::AttributeList& DraftReader::attributes(Draft::Index first, Arena& arena) const {
  if (first == Draft::none) return read::no_attributes;
  read::AttributeList list;
  Vec<read::ParamAttributes> params(arena);
  for (Draft::Index index = first; index != Draft::none; index = draft.attributes[index].next) {
    const Draft::Attribute& attribute = draft.attributes[index];
    read::AttributeSet set;
    set.add(attribute.kind, 0, attribute.type == Draft::none ? Type() : types[attribute.type]);
    set.param.index = attribute.position;
    list.function.flags |= set.function.flags;
    if (attribute.position == LATHE_AT_RESULT) list.result.flags |= set.param.flags;
    if (attribute.position >= 0) params.push_back(set.param);
  }
  list.params = params;
  return *arena.make(list);
}

u64 DraftReader::body_size(ir::GlobalId function) const {
  constexpr u64 bytes_for_each_instruction = 5;  // As in bitcode.
  return draft.globals[function.index].instruction_count * bytes_for_each_instruction;
}

}  // namespace lathe::api
