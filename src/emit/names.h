// How symbols are spelled. Workers and the writer of assembly must agree, with no table between them.
//
// Labels that Lathe makes up are `.L` and a capital letter. A private global is `.L` and its name, unless that could
// be taken for one of those.
#pragma once

#include <string>

#include "emit/format.h"
#include "ir/module.h"

namespace lathe::emit {

inline bool is_private(const ir::Global& global) {
  return global.linkage == ir::Linkage::private_ || global.kind == ir::GlobalKind::label;
}

// Whether code reaches a global through a local alias. In a shared library the linker refuses a direct reference to
// an exported symbol, though the module promises that nothing will take its place.
inline bool has_local_alias(const ir::Module& module, const Format& format, const ir::Global& global) {
  return format.relocation_model == RelocationModel::pic && !module.is_pie && global.is_dso_local &&
         global.is_defined && global.linkage == ir::Linkage::external && global.visibility == ir::Visibility::normal &&
         !global.comdat && global.kind != ir::GlobalKind::ifunc && global.tls == ir::TlsModel::none;
}

// For a global that has no name.
std::string made_up_name(ir::GlobalId global);

// In double quotes, with escapes, as `.ascii` and `.section` take it.
void append_string(std::string& out, std::string_view text);
// Whether a name needs no quotes.
bool is_plain_name(std::string_view name);
// For directives. Quoted if it has to be.
void append_name(std::string& out, std::string_view name);
// For operands, where quotes do not protect every character. So a global with an odd name goes by a second one,
// as does one that is reached through a local alias.
void append_global(std::string& out, const ir::Module& module, ir::GlobalId global);
void append_second_name(std::string& out, ir::GlobalId global);
// A symbol of `function` that is not a global or an external.
void append_label(std::string& out, ir::GlobalId function, Symbol symbol);

}  // namespace lathe::emit
