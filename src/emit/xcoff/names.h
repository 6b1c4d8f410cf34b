// Which csect a global gets, and how symbols are spelled. Workers and writers must agree, with no table between them.
//
// Two dots in a row mark what Lathe makes up: `L..` starts a private name, and `_Renamed..` stands in for a name that
// the assembler cannot read. A name of the module's that has them is itself renamed.
#pragma once

#include <string>

#include "emit/xcoff/xcoff.h"

namespace lathe::emit::xcoff {

// Of a function's descriptor, or of a variable.
StorageClass class_of(const ir::Global& global);
// Whether a variable is only a size, for which the linker makes room.
bool is_common(const ir::Global& global);
// Whether `.f` is a csect, and no label in one that other functions share.
bool has_own_code_csect(const ir::Global& function, const Format& format);

// In an object file. A private one needs no other spelling.
std::string name_of(const ir::Module& module, ir::GlobalId id);

bool needs_renaming(std::string_view name);
void append_spelling(std::string& out, std::string_view name, std::string_view prefix = {});
// Such as `[RW]`. It follows the name of a csect or of an undefined symbol.
void append_class(std::string& out, StorageClass storage_class);
// A symbol of `function` that is not a global or an external.
void append_local_label(std::string& out, ir::GlobalId function, Symbol symbol);
// The label by which `function` finds the cell that a Reference to a symbol asks for.
void append_cell_label(std::string& out, ir::GlobalId function, Symbol symbol, u32 reference);

}  // namespace lathe::emit::xcoff
