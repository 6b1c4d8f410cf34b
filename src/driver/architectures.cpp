#include "driver/architectures.h"

#include <algorithm>

#include "support/error.h"
#include "targets.h"

namespace lathe::driver {
namespace {

// The first serves modules that name no triple.
constexpr const machine::Architecture* all[] = {
#ifdef LATHE_TARGET_x86_64
    &x86_64::architecture,
#endif
#ifdef LATHE_TARGET_ppc64
    &ppc64::big_endian,     &ppc64::little_endian, &ppc64::aix,
#endif
#ifdef LATHE_TARGET_arm
    &arm::architecture,
#endif
#ifdef LATHE_TARGET_aarch64
    &aarch64::architecture,
#endif
#ifdef LATHE_TARGET_lm32
    &lm32::architecture,
#endif
#ifdef LATHE_TARGET_hexagon
    &hexagon::architecture,
#endif
};

// How a later part of a triple starts, and what it then asks for.
constexpr std::pair<std::string_view, std::string_view> refused_systems[] = {
    {"darwin", "Mach-O objects"},  {"macos", "Mach-O objects"},
    {"ios", "Mach-O objects"},     {"tvos", "Mach-O objects"},
    {"watchos", "Mach-O objects"}, {"xros", "Mach-O objects"},
    {"macho", "Mach-O objects"},   {"windows", "COFF objects"},
    {"win32", "COFF objects"},     {"mingw", "COFF objects"},
    {"cygwin", "COFF objects"},    {"uefi", "COFF objects"},
    {"coff", "COFF objects"},      {"aix", "XCOFF objects for any processor but powerpc64"},
    {"gnux32", "the x32 ABI"},     {"muslx32", "the x32 ABI"},
};

bool has_part(std::string_view triple, std::string_view start) {
  for (size_t at = 0; at < triple.size(); ++at)
    if (triple[at] == '-' && triple.substr(at + 1).starts_with(start)) return true;
  return false;
}

// One scan, and not a `has_part` for each row: the JIT comes here for every module.
void check_system(std::string_view triple) {
  for (size_t dash = triple.find('-'); dash != triple.npos && dash + 1 < triple.size();
       dash = triple.find('-', dash + 1))
    for (const auto& [start, feature] : refused_systems)
      if (triple[dash + 1] == start[0] && triple.substr(dash + 1).starts_with(start))
        unsupported(feature, ", for the triple '", triple, "'");
}

}  // namespace

Span<const machine::Architecture* const> architectures() { return all; }

const machine::Architecture& find_architecture(std::string_view triple, std::string_view name) {
  if (name.empty()) name = triple.substr(0, triple.find('-'));
  const auto is_named = [&](const machine::Architecture* architecture) {
    return name == architecture->name || std::ranges::count(architecture->triple_names, name);
  };
  for (const machine::Architecture* architecture : all)
    if (!architecture->system.empty() && has_part(triple, architecture->system) && is_named(architecture))
      return *architecture;
  check_system(triple);
  if (name.empty() || name == "unknown") return *all[0];
  std::string known;
  for (const machine::Architecture* architecture : all) {
    if (is_named(architecture)) return *architecture;
    append(known, known.empty() ? "" : ", ", architecture->name);
  }
  unsupported("the architecture '", name, "'; Lathe has ", known);
}

void check_runtime(std::string_view triple, const ir::Module& module) {
  const bool emulates_tls = has_part(triple, "android") || has_part(triple, "ohos") || has_part(triple, "openbsd");
  const bool has_other_guard =
      !triple.empty() && !has_part(triple, "linux") && !has_part(triple, "none-eabi") && !has_part(triple, "elf");
  if (!emulates_tls && !has_other_guard) return;
  for (const ir::Global& global : module.globals) {
    if (emulates_tls && global.tls != ir::TlsModel::none)
      unsupported("emulated thread-local storage, for the triple '", triple, "'");
    const bool is_compiled = global.kind == ir::GlobalKind::function && global.is_emitted();
    if (has_other_guard && is_compiled && global.attributes->stack_protector != ir::StackProtector::none)
      unsupported("stack protectors, for the triple '", triple, "'");
  }
}

}  // namespace lathe::driver
