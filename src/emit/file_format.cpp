// The parts of ELF and of the GNU assembler's dialect, as a FileFormat.

#include "emit/file_format.h"

#include "emit/frame_description.h"
#include "emit/join.h"
#include "emit/names.h"
#include "emit/output.h"

namespace lathe::emit {
namespace {

void append_operand(std::string& out, const Format& format, const ir::Function& function, Symbol symbol, u32) {
  if (symbol.kind == SymbolKind::external) return append_name(out, function.tables().externals[symbol.index]);
  if (symbol.kind != SymbolKind::global) return append_label(out, function.id(), symbol);
  const ir::Module& module = function.module();
  const ir::GlobalId global(symbol.index);
  has_local_alias(module, format, module[global]) ? append_second_name(out, global)
                                                  : append_global(out, module, global);
}

}  // namespace

constinit const FileFormat elf_format{
    .join = join,
    .write_object = write_elf,
    .write_assembly = write_assembly,
    .append_operand = append_operand,
    .align_directive = ".p2align",
    .own_address = '.',
    .lists_references = false,
    .type_encoding = pointer_encoding::indirect_relative32,
    .type_size = 4,
};

}  // namespace lathe::emit
