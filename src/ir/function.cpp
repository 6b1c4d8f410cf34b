#include "ir/function.h"

#include <new>

namespace lathe::ir {

u32 Tables::external(std::string_view name) {
  for (u32 index = 0; index < externals.size(); ++index)
    if (externals[index] == name) return index;
  externals.push_back(name);
  return externals.size() - 1;
}

Function::Function(const Module& module, GlobalId id, Arena& arena)
    : Function(module, id, arena, *new (arena.allocate<Tables>(1)) Tables(arena)) {}

Function::Function(const Module& module, GlobalId id, Arena& arena, Tables& tables)
    : signature(module[id].signature),
      insts(arena),
      locations(arena),
      blocks(arena),
      order(arena),
      lists(arena),
      edge_pool(arena),
      labels(arena),
      is_strict(module[id].attributes->has(attribute::strict_fp)),
      module_(&module),
      arena_(&arena),
      tables_(&tables),
      id_(id) {}

Function Function::empty_copy() const {
  Function copy(*module_, id_, *arena_, *tables_);
  copy.signature = signature;
  copy.is_strict = is_strict;
  return copy;
}

}  // namespace lathe::ir
