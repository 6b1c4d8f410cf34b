#include "ir/type_infos.h"

#include <algorithm>

namespace lathe::ir {

TypeInfos::TypeInfos(const Function& function) {
  Vec<GlobalId> types(function.arena());
  for (const LandingPad& pad : function.tables().landing_pads)
    for (const LandingPad::Clause& clause : pad.clauses) types.append(clause.types);
  std::sort(types.begin(), types.end());
  types_ = {types.begin(), std::unique(types.begin(), types.end())};
}

u32 TypeInfos::number(GlobalId type) const {
  const auto found = std::lower_bound(types_.begin(), types_.end(), type);
  return (found != types_.end() && *found == type ? found - types_.begin() : types_.size()) + 1;
}

}  // namespace lathe::ir
