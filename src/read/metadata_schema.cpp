#include "read/metadata_schema.h"

#include <algorithm>
#include <array>

#include "ir/dwarf.h"

namespace lathe::read {
namespace {

using namespace ir::dwarf;
using E = ir::Entity;
using Form = FieldSchema::Form;
using Kind = ir::MetadataKind;
constexpr u8 text_only = FieldSchema::text_only;

constexpr FieldSchema field(std::string_view name, u8 position, ir::MetadataId E::* member) {
  return {name, position, Form::node, member};
}
constexpr FieldSchema field(std::string_view name, u8 position, u32 E::* member) {
  return {name, position, Form::word, nullptr, member};
}
constexpr FieldSchema field(std::string_view name, u8 position, u64 E::* member, Form form = Form::wide) {
  return {name, position, form, nullptr, nullptr, member};
}
constexpr FieldSchema field(std::string_view name, u8 position, E::Trait trait) {
  return {name, position, Form::trait, nullptr, nullptr, nullptr, trait};
}
constexpr FieldSchema tag{"tag", 1, Form::tag};

// clang-format off
constexpr FieldSchema file[] = {field("filename", 1, &E::name), field("directory", 2, &E::linkage_name)};
constexpr FieldSchema unit[] = {
    field("language", 1, &E::number), field("file", 2, &E::file), field("producer", 3, &E::name),
    field("splitDebugFilename", 7, &E::linkage_name), field("emissionKind", 8, &E::size),
    field("enums", 9, &E::elements), field("retainedTypes", 10, &E::templates), field("globals", 12, &E::extra),
    field("imports", 13, &E::declaration)};
constexpr FieldSchema name_space[] = {
    field("scope", 1, &E::scope), field("name", 2, &E::name), field("exportSymbols", text_only, E::is_inline)};
constexpr FieldSchema module[] = {field("scope", 2, &E::scope), field("name", 3, &E::name)};
constexpr FieldSchema basic_type[] = {
    tag, field("name", 2, &E::name), field("size", 3, &E::size, Form::size), field("encoding", 5, &E::number)};
// A derived type has the first eleven, and a composite type all but the first.
constexpr FieldSchema type[] = {
    field("extraData", 11, &E::extra), tag, field("name", 2, &E::name), field("file", 3, &E::file),
    field("line", 4, &E::line), field("scope", 5, &E::scope), field("baseType", 6, &E::type),
    field("size", 7, &E::size, Form::size), field("align", 8, &E::alignment),
    field("offset", 9, &E::offset, Form::size), field("flags", 10, &E::flags), field("elements", 11, &E::elements),
    field("vtableHolder", 13, &E::extra), field("templateParams", 14, &E::templates),
    field("discriminator", 16, &E::declaration)};
constexpr FieldSchema function_type[] = {field("flags", 1, &E::flags), field("types", 2, &E::elements)};
constexpr FieldSchema subrange[] = {
    field("count", 1, &E::elements), field("lowerBound", 2, &E::templates), field("upperBound", 3, &E::extra)};
constexpr FieldSchema enumerator[] = {
    field("name", 2, &E::name), field("value", text_only, &E::offset), field("isUnsigned", text_only, E::is_unsigned)};
constexpr FieldSchema template_type[] = {field("name", 1, &E::name), field("type", 2, &E::type)};
constexpr FieldSchema template_value[] = {
    tag, field("name", 2, &E::name), field("type", 3, &E::type), field("value", 5, &E::extra)};
constexpr FieldSchema subprogram[] = {
    field("scope", 1, &E::scope), field("name", 2, &E::name), field("linkageName", 3, &E::linkage_name),
    field("file", 4, &E::file), field("line", 5, &E::line), field("type", 6, &E::type),
    field("scopeLine", 7, &E::number), field("containingType", 8, &E::extra), field("spFlags", 9, &E::traits),
    field("virtualIndex", 10, &E::offset), field("flags", 11, &E::flags), field("unit", 12, &E::unit),
    field("templateParams", 13, &E::templates), field("declaration", 14, &E::declaration),
    field("isLocal", text_only, E::local), field("isDefinition", text_only, E::definition),
    field("virtuality", text_only, &E::traits)};
constexpr FieldSchema block[] = {field("scope", 1, &E::scope), field("file", 2, &E::file)};
constexpr FieldSchema global_variable[] = {
    field("scope", 1, &E::scope), field("name", 2, &E::name), field("linkageName", 3, &E::linkage_name),
    field("file", 4, &E::file), field("line", 5, &E::line), field("type", 6, &E::type), field("isLocal", 7, E::local),
    field("isDefinition", 8, E::definition), field("declaration", 9, &E::declaration),
    field("templateParams", 10, &E::templates), field("align", 11, &E::alignment)};
constexpr FieldSchema global_expression[] = {field("var", 1, &E::declaration), field("expr", 2, &E::extra)};
constexpr FieldSchema local_variable[] = {
    field("scope", 1, &E::scope), field("name", 2, &E::name), field("file", 3, &E::file), field("line", 4, &E::line),
    field("type", 5, &E::type), field("arg", 6, &E::number), field("flags", 7, &E::flags),
    field("align", 8, &E::alignment)};
constexpr FieldSchema import[] = {
    tag, field("scope", 2, &E::scope), field("entity", 3, &E::type), field("line", 4, &E::line),
    field("name", 5, &E::name), field("file", 6, &E::file)};

constexpr NodeSchema schemas[] = {
    {"DISubprogram",               21, Kind::subprogram,         DW_TAG_subprogram,               subprogram},
    {"DILocalVariable",            28, Kind::local_variable,     DW_TAG_variable,                 local_variable},
    {"DIDerivedType",              17, Kind::derived_type,       0, Span(type).first(11), 2},
    {"DILexicalBlock",             22, Kind::block,              DW_TAG_lexical_block,            block},
    {"DISubroutineType",           19, Kind::function_type,      DW_TAG_subroutine_type,          function_type},
    {"DICompositeType",            18, Kind::composite_type,     0, Span(type).subspan(1), 4},
    {"DITemplateTypeParameter",    25, Kind::template_parameter, DW_TAG_template_type_parameter,  template_type},
    {"DITemplateValueParameter",   26, Kind::template_parameter, DW_TAG_template_value_parameter, template_value},
    {"DILexicalBlockFile",         23, Kind::block_file,         DW_TAG_lexical_block,            block},
    {"DINamespace",                24, Kind::name_space,         DW_TAG_namespace,                name_space},
    {"DIModule",                   32, Kind::name_space,         DW_TAG_module,                   module},
    {"DIEnumerator",               14, Kind::enumerator,         DW_TAG_enumerator,               enumerator},
    {"DISubrange",                 13, Kind::subrange,           DW_TAG_subrange_type,            subrange},
    {"DIBasicType",                15, Kind::basic_type,         DW_TAG_base_type,                basic_type, 2},
    {"DIGlobalVariable",           27, Kind::global_variable,    DW_TAG_variable,                 global_variable},
    {"DIGlobalVariableExpression", 37, Kind::global_expression,  0,                               global_expression},
    {"DIImportedEntity",           31, Kind::import,             0,                               import},
    {"DIFile",                     16, Kind::file,               0,                               file},
    {"DICompileUnit",              20, Kind::unit,               DW_TAG_compile_unit,             unit},
};
// clang-format on

constexpr auto schemas_by_code = [] {
  std::array<const NodeSchema*, 64> table{};
  for (const NodeSchema& schema : schemas) table[schema.code] = &schema;
  return table;
}();

struct Keyword {
  std::string_view name;
  u32 value;
};

constexpr auto keywords = [] {
  // clang-format off
  auto table = std::to_array<Keyword>({
#define TAG(name, number) {#name, number},
#define OPERATION(name, number) {#name, number},
#include "ir/dwarf.def"
      {"DW_ATE_address", 1}, {"DW_ATE_boolean", 2}, {"DW_ATE_complex_float", 3}, {"DW_ATE_float", 4},
      {"DW_ATE_signed", 5}, {"DW_ATE_signed_char", 6}, {"DW_ATE_unsigned", 7}, {"DW_ATE_unsigned_char", 8},
      {"DW_ATE_imaginary_float", 9}, {"DW_ATE_signed_fixed", 0xd}, {"DW_ATE_unsigned_fixed", 0xe},
      {"DW_ATE_decimal_float", 0xf}, {"DW_ATE_UTF", 0x10}, {"DW_ATE_UCS", 0x11}, {"DW_ATE_ASCII", 0x12},

      {"DW_LANG_C89", 1}, {"DW_LANG_C", 2}, {"DW_LANG_C_plus_plus", 4}, {"DW_LANG_Fortran77", 7},
      {"DW_LANG_Fortran90", 8}, {"DW_LANG_Pascal83", 9}, {"DW_LANG_C99", 0xc}, {"DW_LANG_Ada95", 0xd},
      {"DW_LANG_Fortran95", 0xe}, {"DW_LANG_ObjC", 0x10}, {"DW_LANG_ObjC_plus_plus", 0x11}, {"DW_LANG_D", 0x13},
      {"DW_LANG_OpenCL", 0x15}, {"DW_LANG_Go", 0x16}, {"DW_LANG_Haskell", 0x18}, {"DW_LANG_C_plus_plus_03", 0x19},
      {"DW_LANG_C_plus_plus_11", 0x1a}, {"DW_LANG_OCaml", 0x1b}, {"DW_LANG_Rust", 0x1c}, {"DW_LANG_C11", 0x1d},
      {"DW_LANG_Swift", 0x1e}, {"DW_LANG_Julia", 0x1f}, {"DW_LANG_C_plus_plus_14", 0x21}, {"DW_LANG_Fortran03", 0x22},
      {"DW_LANG_Fortran08", 0x23}, {"DW_LANG_Kotlin", 0x26}, {"DW_LANG_Zig", 0x27}, {"DW_LANG_Crystal", 0x28},
      {"DW_LANG_C_plus_plus_17", 0x2a}, {"DW_LANG_C_plus_plus_20", 0x2b}, {"DW_LANG_C17", 0x2c},
      {"DW_LANG_Mips_Assembler", 0x8001},

      {"DIFlagPrivate", 1}, {"DIFlagProtected", 2}, {"DIFlagPublic", 3}, {"DIFlagFwdDecl", E::declaration_only},
      {"DIFlagVirtual", E::virtual_base}, {"DIFlagArtificial", E::artificial}, {"DIFlagExplicit", E::explicit_},
      {"DIFlagPrototyped", E::prototyped}, {"DIFlagVector", E::vector}, {"DIFlagStaticMember", E::static_member},
      {"DIFlagLValueReference", E::lvalue_method}, {"DIFlagRValueReference", E::rvalue_method},
      {"DIFlagExportSymbols", E::exports_symbols}, {"DIFlagBitField", E::bit_field}, {"DIFlagNoReturn", E::no_return},
      {"DIFlagTypePassByValue", E::passed_by_value}, {"DIFlagTypePassByReference", E::passed_by_reference},
      {"DIFlagEnumClass", E::enum_class},

      {"DISPFlagVirtual", 1}, {"DISPFlagPureVirtual", 2}, {"DISPFlagLocalToUnit", E::local},
      {"DISPFlagDefinition", E::definition}, {"DISPFlagMainSubprogram", E::main}, {"DISPFlagDeleted", E::deleted},
      {"DW_VIRTUALITY_virtual", 1}, {"DW_VIRTUALITY_pure_virtual", 2},

      {"FullDebug", 1}, {"LineTablesOnly", 2}, {"DebugDirectivesOnly", 3}, {"true", 1},
  });
  // clang-format on
  std::ranges::sort(table, {}, &Keyword::name);
  return table;
}();

}  // namespace

const NodeSchema* find_schema(u32 code) { return code < schemas_by_code.size() ? schemas_by_code[code] : nullptr; }

const NodeSchema* find_schema(std::string_view name) {
  const NodeSchema* found = std::ranges::find(schemas, name, &NodeSchema::name);
  return found == std::end(schemas) ? nullptr : found;
}

u64 value_of_keyword(std::string_view keyword) {
  const auto found = std::ranges::lower_bound(keywords, keyword, {}, &Keyword::name);
  return found != keywords.end() && found->name == keyword ? found->value : 0;
}

}  // namespace lathe::read
