#include "emit/xcoff/names.h"

#include <algorithm>

#include "emit/frame_description.h"
#include "emit/names.h"
#include "emit/placement.h"
#include "support/error.h"

namespace lathe::emit::xcoff {
namespace {

using ir::GlobalKind;

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_alphanumeric(char c) { return (c >= 'a' && c <= 'z') || is_capital(c) || is_digit(c); }

bool has_only_name_characters(std::string_view name) {
  return std::all_of(name.begin(), name.end(), [](char c) { return is_alphanumeric(c) || c == '_' || c == '.'; });
}

// The letters of each kind of label that a function numbers.
std::string_view tag_of(SymbolKind kind) {
  switch (kind) {
    case SymbolKind::external: return "X";
    case SymbolKind::constant: return "CPI";
    case SymbolKind::jump_table: return "JTI";
    case SymbolKind::block: return "BB";
    case SymbolKind::position: return "P";
    case SymbolKind::exception_table: return "EX";
    case SymbolKind::indirect: return "EH";
    default: internal_error("a symbol that is no label");
  }
}

void append_global(std::string& out, const Format& format, const ir::Module& module, ir::GlobalId id, bool is_code) {
  const ir::Global& global = module[id];
  const std::string_view dot = is_code ? "." : "";
  if (is_private(global) || global.name.empty()) {
    append(out, dot, name_of(module, id));
  } else {
    append_spelling(out, global.name, dot);
  }
  const bool is_function = global.kind == GlobalKind::function;
  if (global.kind != GlobalKind::variable && !is_function) return;
  if (is_code) {
    if (!global.is_emitted() || has_own_code_csect(global, format)) append_class(out, program);
  } else if (is_function || !global.is_emitted() || global.section.empty()) {
    append_class(out, class_of(global));
  }
}

void append_operand(std::string& out, const Format& format, const ir::Function& function, Symbol symbol, u32 type) {
  if (is_cell_reference(type)) return append_cell_label(out, function.id(), symbol, type);
  const bool is_code = type == branch || type == absolute_branch;
  if (symbol.kind == SymbolKind::global)
    return append_global(out, format, function.module(), ir::GlobalId(symbol.index), is_code);
  if (symbol.kind != SymbolKind::external) return append_local_label(out, function.id(), symbol);
  append_spelling(out, function.tables().externals[symbol.index], is_code ? "." : "");
  append_class(out, is_code ? program : descriptor);
}

// GNU as takes the distance from the TOC's anchor to a cell for a constant, though the linker moves both.
void check_for_assembler(Span<const Fragment> fragments) {
  for (const Fragment& fragment : fragments)
    if (!fragment.exception_table.bytes.empty())
      unsupported("exception handlers in an AIX object that also needs the system's assembler");
}

}  // namespace

bool is_common(const ir::Global& global) {
  if (global.kind != GlobalKind::variable || !global.section.empty()) return false;
  return global.linkage == ir::Linkage::common ||
         (global.is_local() && !global.is_constant && is_all_zero(global.initializer));
}

StorageClass class_of(const ir::Global& global) {
  if (global.kind == GlobalKind::function) return descriptor;
  if (global.tls != ir::TlsModel::none) return !global.is_emitted() || is_common(global) ? thread_zeros : thread_data;
  if (!global.is_emitted()) return unclassified;
  if (is_common(global)) return global.is_local() ? zeros : read_write;
  // The loader does not write to the text section, where read-only data is.
  const auto addresses = global.initializer.addresses;
  const bool is_fixed =
      std::all_of(addresses.begin(), addresses.end(), [](const auto& field) { return !!field.minus; });
  return global.is_constant && is_fixed ? read_only : read_write;
}

// The linker can drop an overridden function only with its csect, and GNU as binds calls to a weak label for good.
bool has_own_code_csect(const ir::Global& function, const Format& format) {
  const bool is_weak = !function.is_local() && function.linkage != ir::Linkage::external;
  return function.section.empty() && (format.function_sections || is_weak);
}

std::string name_of(const ir::Module& module, ir::GlobalId id) {
  const std::string_view name = module[id].name;
  if (!is_private(module[id])) return name.empty() ? made_up_name(id) : std::string(name);
  const bool is_safe = !name.empty() && !is_capital(name[0]) && has_only_name_characters(name) && !name.ends_with('.');
  return is_safe ? concat("L..", name) : concat("L..G", id.index);
}

bool needs_renaming(std::string_view name) {
  // To GNU as these are its sections, and not the code of functions called `text` and so on.
  for (const std::string_view taken : {".", ".text", ".data", ".bss", ".tdata", ".tbss"})
    if (name == taken) return true;
  return name.empty() || is_digit(name[0]) || !has_only_name_characters(name) || name.find("..") != name.npos;
}

void append_spelling(std::string& out, std::string_view name, std::string_view prefix) {
  const size_t start = out.size();
  append(out, prefix, name);
  if (!needs_renaming(std::string_view(out).substr(start))) return;
  const std::string whole = out.substr(start);
  out.resize(start);
  constexpr std::string_view digits = "0123456789abcdef";
  out += "_Renamed..";
  for (const char c : whole) is_alphanumeric(c) ? append(out, c) : append(out, '_', digits[u8(c) >> 4], digits[c & 15]);
}

void append_class(std::string& out, StorageClass storage_class) {
  switch (storage_class) {
    case program: return append(out, "[PR]");
    case read_only: return append(out, "[RO]");
    case toc_cell: return append(out, "[TC]");
    case unclassified: return append(out, "[UA]");
    case read_write: return append(out, "[RW]");
    case zeros: return append(out, "[BS]");
    case descriptor: return append(out, "[DS]");
    case toc_anchor: return append(out, "[TC0]");
    case thread_data: return append(out, "[TL]");
    case thread_zeros: return append(out, "[UL]");
    case far_toc_cell: return append(out, "[TE]");
  }
}

void append_local_label(std::string& out, ir::GlobalId function, Symbol symbol) {
  append(out, "L..", tag_of(symbol.kind), function.index, '_', symbol.index);
}

void append_cell_label(std::string& out, ir::GlobalId function, Symbol symbol, u32 reference) {
  if (symbol.kind == SymbolKind::global)
    return append(out, is_module_reference(reference) ? "L..TM" : "L..T", symbol.index);
  append(out, "L..T", tag_of(symbol.kind), function.index, '_', symbol.index);
}

constinit const FileFormat format{
    .join = join,
    .write_object = write_object,
    .write_assembly = write_assembly,
    .append_operand = append_operand,
    .align_directive = ".align",
    .own_address = '$',
    .lists_references = true,
    .type_encoding = pointer_encoding::indirect_data_relative64,
    .type_size = 8,
    .check_for_assembler = check_for_assembler,
};

}  // namespace lathe::emit::xcoff
