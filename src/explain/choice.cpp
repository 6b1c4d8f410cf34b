#include "explain/choice.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

#include "support/error.h"

namespace lathe::explain {
namespace {

using Functions = std::vector<ir::GlobalId>;

std::string listed(const ir::Module& module, const Functions& functions) {
  constexpr size_t most = 20;
  std::string text;
  for (size_t i = 0; i < std::min(functions.size(), most); ++i) {
    const std::string_view symbol = module[functions[i]].name;
    const std::string title = demangled(symbol);
    append(text, "\n  ", symbol, title == symbol ? "" : concat("  ", title));
  }
  return functions.size() > most ? concat(text, "\n  and ", functions.size() - most, " more") : text;
}

// A template's name follows its result type, and Rust ends a name with a hash.
bool is_called(std::string_view title, std::string_view name) {
  for (size_t at = title.find(name); at != title.npos; at = title.find(name, at + 1)) {
    const std::string_view before = title.substr(0, at), after = title.substr(at + name.size());
    const bool starts = before.empty() || (before.ends_with(' ') && before.find('(') == before.npos);
    const bool is_hash = after.starts_with("::h") && after.size() == std::string_view("::h0123456789abcdef").size();
    if (starts && (after.empty() || after[0] == '(' || is_hash)) return true;
  }
  return false;
}

}  // namespace

std::string demangled(std::string_view symbol) {
  std::string name(symbol);
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : name;
}

ir::GlobalId choose_function(const ir::Module& module, std::string_view name) {
  Functions defined, matching, similar;
  for (const ir::GlobalId id : module.global_ids()) {
    const ir::Global& global = module[id];
    if (global.kind != ir::GlobalKind::function) continue;
    if (!name.empty() && global.name == name) {
      if (!global.is_defined) fail("the function '", name, "' is only declared here");
      return id;
    }
    if (global.is_defined) defined.push_back(id);
  }
  if (defined.empty()) fail("the module defines no function");
  for (const ir::GlobalId id : defined) {
    const std::string title = demangled(module[id].name);
    if (name.empty() || (title != module[id].name && is_called(title, name))) matching.push_back(id);
    if (title.find(name) != title.npos) similar.push_back(id);
  }
  if (matching.size() == 1) return matching[0];
  if (!matching.empty()) fail("choose one of these with --function:", listed(module, matching));
  fail("there is no function '", name, "'; there are:", listed(module, similar.empty() ? defined : similar));
}

}  // namespace lathe::explain
