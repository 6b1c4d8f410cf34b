#include "emit/names.h"

#include <algorithm>

#include "support/error.h"

namespace lathe::emit {
namespace {

constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || is_capital(c) || is_digit(c) || c == '_' || c == '.' || c == '$';
}

}  // namespace

std::string made_up_name(ir::GlobalId global) { return concat("__unnamed_", global.index); }

void append_string(std::string& out, std::string_view text) {
  out += '"';
  for (const char c : text) {
    const u8 code = c;
    if (c == '"' || c == '\\') {
      append(out, '\\', c);
    } else if (c == '\n') {
      out += "\\n";
    } else if (code < ' ' || code > '~') {
      append(out, '\\', code >> 6, code >> 3 & 7, code & 7);
    } else {
      out += c;
    }
  }
  out += '"';
}

bool is_plain_name(std::string_view name) {
  return !name.empty() && !is_digit(name[0]) && name[0] != '$' && name != "." &&
         std::ranges::all_of(name, is_name_character);
}

void append_name(std::string& out, std::string_view name) {
  if (is_plain_name(name)) {
    out += name;
    return;
  }
  // A quoted symbol has only two escapes, so there is no way to write the end of a line.
  out += '"';
  for (const char c : name) {
    if (c == '\n' || c == '\0') unsupported("a symbol with a line break or a zero byte in its name, in assembly");
    if (c == '"' || c == '\\') out += '\\';
    out += c;
  }
  out += '"';
}

void append_second_name(std::string& out, ir::GlobalId global) { append(out, ".LG", global.index); }

void append_global(std::string& out, const ir::Module& module, ir::GlobalId id) {
  const ir::Global& global = module[id];
  const std::string_view prefix = is_private(global) ? ".L" : "";
  if (global.name.empty()) return append(out, prefix, made_up_name(id));
  if (!is_plain_name(global.name) || (is_private(global) && is_capital(global.name[0])))
    return append_second_name(out, id);
  append(out, prefix, global.name);
}

void append_label(std::string& out, ir::GlobalId function, Symbol symbol) {
  const auto append_own = [&](std::string_view prefix) { append(out, prefix, function.index, '_', symbol.index); };
  switch (symbol.kind) {
    case SymbolKind::constant: return append_own(".LCPI");
    case SymbolKind::jump_table: return append_own(".LJTI");
    case SymbolKind::block: return append_own(".LBB");
    case SymbolKind::position: return append_own(".LP");
    case SymbolKind::code: return append(out, ".LF", function.index);
    case SymbolKind::exception_table: return append(out, ".LEX", function.index);
    case SymbolKind::indirect: return append(out, ".LREF", symbol.index);
    case SymbolKind::section: return append(out, ".LS", symbol.index);
    default: internal_error("a symbol that is no label");
  }
}

}  // namespace lathe::emit
