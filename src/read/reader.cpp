#include "read/reader.h"

#include "read/bitcode/module_reader.h"
#include "read/text/module_reader.h"

namespace lathe::read {

std::unique_ptr<Reader> IrSource::open(const LayoutSource& layouts, ir::Module& module) const {
  if (!bitcode::is_bitcode(input_)) return std::make_unique<text::ModuleReader>(input_, layouts, module);
  return std::make_unique<bitcode::ModuleReader>(input_, layouts, module);
}

}  // namespace lathe::read
