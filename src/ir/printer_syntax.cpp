#include "ir/printer_syntax.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace lathe::ir::syntax {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_character(char c) {
  return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '$' || c == '.' || c == '_' || c == '-';
}

std::string_view convention_name(CallingConvention convention) {
  switch (convention) {
    case CallingConvention::fast: return "fastcc";
    case CallingConvention::cold: return "coldcc";
    case CallingConvention::preserve_most: return "preserve_mostcc";
    case CallingConvention::preserve_all: return "preserve_allcc";
    case CallingConvention::tail: return "tailcc";
    case CallingConvention::aapcs: return "arm_aapcscc";
    case CallingConvention::aapcs_vfp: return "arm_aapcs_vfpcc";
    default: return "";
  }
}

std::string_view extension(const Param& param) {
  if (!param.type.is_integer()) return "";
  return param.has(Param::zero_extend) ? "zeroext" : param.has(Param::sign_extend) ? "signext" : "";
}

std::string memory_effects(u32 flags) {
  const bool reads = !(flags & attribute::reads_no_memory);
  const bool writes = !(flags & attribute::writes_no_memory);
  if (!reads && !writes) return " memory(none)";
  const std::string how = concat(reads ? "read" : "", writes ? "write" : "");
  if (!(flags & attribute::argument_memory_only)) return reads && writes ? "" : concat(" memory(", how, ')');
  return concat(" memory(argmem: ", how, writes ? ", inaccessiblemem: " + how : "", ')');
}

std::string function_attributes(const FunctionAttributes& attributes) {
  static constexpr std::string_view protectors[] = {"", " ssp", " sspstrong", " sspreq"};
  static constexpr std::string_view frame_pointers[] = {"", R"( "frame-pointer"="non-leaf")",
                                                        R"( "frame-pointer"="all")"};
  std::string text = concat(attribute_flags(attributes.flags), protectors[static_cast<u8>(attributes.stack_protector)],
                            frame_pointers[static_cast<u8>(attributes.frame_pointer)]);
  if (attributes.protector_buffer_size != FunctionAttributes().protector_buffer_size)
    append(text, R"( "stack-protector-buffer-size"=")", attributes.protector_buffer_size, '"');
  if (!attributes.cpu.empty()) append(text, R"( "target-cpu"=)", in_quotes(attributes.cpu));
  if (!attributes.features.empty()) append(text, R"( "target-features"=)", in_quotes(attributes.features));
  return text;
}

// LLVM writes a float as the double of the same value. The hardware's conversion would quiet a signalling NaN.
u64 widen_float(u32 bits) {
  if ((bits >> 23 & 255) != 255) return std::bit_cast<u64>(double{std::bit_cast<float>(bits)});
  return u64{bits >> 31} << 63 | u64{0x7ff} << 52 | (bits & low_mask(23)) << 29;
}

// LLVM wants a point in a decimal.
std::string double_constant(u64 bits, bool prefers_decimal) {
  if (!prefers_decimal || (bits >> 52 & 0x7ff) == 0x7ff) return "0x" + hex(bits, 16);
  char digits[32];
  std::string text(digits, std::to_chars(digits, std::end(digits), std::bit_cast<double>(bits)).ptr);
  if (text.find('.') == std::string::npos) text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

}  // namespace

std::string hex(u64 bits, u32 digit_count) {
  std::string digits;
  while (digit_count-- > 0) digits += "0123456789ABCDEF"[bits >> digit_count * 4 & 15];
  return digits;
}

std::string scalar_constant(Type type, u64 bits, bool prefers_decimal) {
  switch (type.kind()) {
    case TypeKind::pointer: return bits ? concat("inttoptr (i64 ", static_cast<i64>(bits), " to ", type, ')') : "null";
    case TypeKind::f16: return "0xH" + hex(bits, 4);
    case TypeKind::bf16: return "0xR" + hex(bits, 4);
    case TypeKind::f32: return double_constant(widen_float(bits), prefers_decimal);
    case TypeKind::f64: return double_constant(bits, prefers_decimal);
    default: return type == types::i1 ? (bits ? "true" : "false") : concat(sign_extend(bits, type.bits()));
  }
}

void add_item(std::string& list, std::string_view item) { append(list, list.empty() ? "" : ", ", item); }

std::string in_quotes(std::string_view text) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string out = "\"";
  for (const char c : text) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      out += c;
    } else {
      append(out, '\\', digits[static_cast<u8>(c) >> 4], digits[c & 15]);
    }
  }
  return out + '"';
}

std::string identifier(char sigil, std::string_view name) {
  const bool is_plain = !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_character);
  return is_plain ? concat(sigil, name) : concat(sigil, in_quotes(name));
}

std::string global_name(const Module& module, GlobalId id) {
  if (module[id].kind == GlobalKind::label) return concat(label_prefix, id.index, '"');
  return module[id].name.empty() ? concat("@.unnamed.", id.index) : identifier('@', module[id].name);
}

std::string global_address(const Module& module, GlobalId id, i64 offset) {
  if (!id) return "null";
  if (offset == 0) return global_name(module, id);
  return concat("getelementptr (i8, ptr ", global_name(module, id), ", i64 ", offset, ')');
}

bool has_name(const TypeTable& types, Type type) {
  return type.is_aggregate() && std::ranges::any_of(types[type].members, &Type::is_aggregate);
}

std::string type_name(const TypeTable& types, Type type) {
  return type.is_aggregate() && !has_name(types, type) ? aggregate_body(types, type) : to_string(type);
}

std::string aggregate_body(const TypeTable& types, Type type) {
  const Aggregate& shape = types[type];
  std::string members;
  for (const Type member : shape.members) add_item(members, type_name(types, member));
  if (shape.is_array) return concat('[', shape.count, " x ", members, ']');
  return shape.is_packed ? concat("<{ ", members, " }>") : concat("{ ", members, " }");
}

std::string byte_array(u64 size) { return concat('[', size, " x i8]"); }

std::string result_type(const TypeTable& types, const Signature& signature) {
  std::string list;
  for (const Param& result : signature.results) add_item(list, type_name(types, result.type));
  return list.empty() ? "void" : signature.results.size() == 1 ? list : concat("{ ", list, " }");
}

std::string call_prefix(const Signature& signature) {
  std::string text;
  if (const std::string_view name = convention_name(signature.convention); !name.empty()) {
    append(text, name, ' ');
  } else if (signature.convention != CallingConvention::c) {
    append(text, "cc ", static_cast<u32>(signature.convention), ' ');
  }
  if (signature.results.size() != 1) return text;
  const Param& result = signature.results[0];
  if (!extension(result).empty()) append(text, extension(result), ' ');
  if (result.has(Param::in_register)) text += "inreg ";
  if (result.has(Param::no_alias) && result.type.is_pointer()) text += "noalias ";
  if (result.has(Param::non_null) && result.type.is_pointer()) text += "nonnull ";
  return text;
}

std::string parameter(const TypeTable& types, const Signature& signature, u32 index) {
  const Param& param = signature.params[index];
  std::string text = type_name(types, param.type);
  if (!extension(param).empty()) append(text, ' ', extension(param));
  if (param.has(Param::in_register)) text += " inreg";
  if (!param.type.is_pointer()) return text;
  if (param.has(Param::nest)) text += " nest";
  if (param.has(Param::no_alias)) text += " noalias";
  if (param.has(Param::non_null)) text += " nonnull";
  if (param.dereferenceable) append(text, " dereferenceable(", param.dereferenceable, ')');
  if (param.has(Param::no_capture)) text += " captures(none)";
  if (param.has(Param::read_only)) text += param.has(Param::write_only) ? " readnone" : " readonly";
  if (param.has(Param::write_only) && !param.has(Param::read_only)) text += " writeonly";
  if (param.has(Param::by_value))
    append(text, " byval(", byte_array(param.size), ") align ", u64{1} << param.align_log2);
  if (param.has(Param::struct_return) && signature.results.empty()) append(text, " sret(", byte_array(param.size), ')');
  return text;
}

std::string attribute_flags(u32 flags) {
  using namespace attribute;
  static constexpr std::pair<u32, std::string_view> names[] = {
      {no_unwind, "nounwind"},
      {no_return, "noreturn"},
      {returns_twice, "returns_twice"},
      {cold, "cold"},
      {naked, "naked"},
      {no_red_zone, "noredzone"},
      {unwind_table, "uwtable"},
      {optimize_none, "optnone"},
      {optimize_size, "optsize"},
      {strict_fp, "strictfp"},
      {no_inline, "noinline"},
      {always_inline, "alwaysinline"},
      {inline_hint, "inlinehint"},
      {will_return, "willreturn"},
      {must_progress, "mustprogress"},
      {no_builtin, "nobuiltin"},
      {non_lazy_bind, "nonlazybind"},
      {no_jump_tables, R"("no-jump-tables"="true")"},
      {no_tail_calls, R"("disable-tail-calls"="true")"},
      {probe_stack, R"("probe-stack"="inline-asm")"},
      {realign_stack, R"("stackrealign")"},
  };
  std::string text;
  for (const auto& [flag, name] : names)
    if (flags & flag) append(text, ' ', name);
  return text + memory_effects(flags);
}

std::string linkage(const Global& global, bool is_definition) {
  static constexpr std::string_view linkages[] = {
      "",        "available_externally ", "linkonce ", "linkonce_odr ", "weak ", "weak_odr ",
      "common ", "extern_weak ",          "internal ", "private "};
  static constexpr std::string_view visibilities[] = {"", "hidden ", "protected "};
  std::string text;
  if (is_definition || global.linkage == Linkage::extern_weak) text = linkages[static_cast<u8>(global.linkage)];
  if (text.empty() && !is_definition && global.kind == GlobalKind::variable) text = "external ";
  if (global.is_local()) return text;
  return concat(text, global.is_dso_local ? "dso_local " : "", visibilities[static_cast<u8>(global.visibility)]);
}

std::string placement(const Module& module, const Global& global, bool is_definition, std::string_view separator) {
  std::string text;
  if (!global.section.empty()) append(text, separator, "section ", in_quotes(global.section));
  if (global.comdat && is_definition && global.is_emitted())
    append(text, separator, "comdat(", identifier('$', module.comdats[global.comdat.index].name), ')');
  if (global.alignment) append(text, separator, "align ", global.alignment);
  return text;
}

std::string prototype(const Module& module, GlobalId id, const Signature& signature, bool is_definition) {
  const Global& global = module[id];
  std::string params;
  for (u32 index = 0; index < signature.params.size(); ++index) {
    add_item(params, parameter(module.types, signature, index));
    if (is_definition) append(params, " %a", index);
  }
  if (signature.is_variadic) add_item(params, "...");
  std::string text = concat(is_definition ? "define " : "declare ", linkage(global, is_definition),
                            call_prefix(signature), result_type(module.types, signature), ' ', global_name(module, id),
                            '(', params, ')', global.has_unnamed_address ? " unnamed_addr" : "",
                            function_attributes(*global.attributes), placement(module, global, is_definition, " "));
  if (is_definition && global.personality) append(text, " personality ptr ", global_name(module, global.personality));
  return text;
}

}  // namespace lathe::ir::syntax
