#include "read/reader.h"

#include "read/bitcode/module_reader.h"
#include "read/text/module_reader.h"

namespace lathe::read {

std::unique_ptr<Reader> open_module(std::string_view input, const LayoutSource& layouts, ir::Module& module) {
  if (!bitcode::is_bitcode(input)) return std::make_unique<text::ModuleReader>(input, layouts, module);
  return std::make_unique<bitcode::ModuleReader>(input, layouts, module);
}

}  // namespace lathe::read
