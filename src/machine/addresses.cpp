#include "machine/addresses.h"

#include <algorithm>

namespace lathe::machine {

ir::TlsModel tls_model(const Selector& s, ir::GlobalId variable) {
  using enum ir::TlsModel;
  const ir::Module& module = s.source.module();
  const bool is_local = module[variable].is_dso_local;
  const bool is_shared = s.is_pic() && !module.is_pie;
  const ir::TlsModel safe =
      is_shared ? (is_local ? local_dynamic : general_dynamic) : (is_local ? local_exec : initial_exec);
  return std::max(safe, module[variable].tls);
}

}  // namespace lathe::machine
