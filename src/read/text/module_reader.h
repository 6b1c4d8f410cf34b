// Reads a module in LLVM's assembly language, but for its bodies, of which it notes only where they are.
#pragma once

#include "read/text/parser.h"

namespace lathe::read::text {

class ModuleReader final : public Reader {
 public:
  ModuleReader(std::string_view source, const LayoutSource& layouts, ir::Module& module);

  void read_body(ir::Function& function, u32 level) const override;
  u64 body_size(ir::GlobalId function) const override { return tables_.bodies[function.index].size; }
  std::optional<u64> flag(std::string_view name) const override { return tables_.builder.flag(name); }

 private:
  ModuleTables tables_;
};

}  // namespace lathe::read::text
