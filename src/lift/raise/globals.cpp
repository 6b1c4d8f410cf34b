#include "lift/raise/globals.h"

#include <algorithm>
#include <utility>

#include "lift/raise/text.h"
#include "support/error.h"

namespace lathe::lift::raise {
namespace {

using ir::Global;
using ir::GlobalId;
using ir::GlobalKind;
using ir::Linkage;

constexpr ir::FunctionAttributes plain;

GlobalId add_to(ir::Module& module, Global global) {
  if (global.kind == GlobalKind::function) global.attributes = &plain;
  global.is_dropped = true;
  module.globals.push_back(global);
  return GlobalId(module.globals.size() - 1);
}

}  // namespace

Globals::Globals(const Routines& all_routines, ir::Module& target, bool is_partial)
    : routines(all_routines),
      image(routines.image),
      module(target),
      code(add_to(module, {})),
      counter(add_to(module, {})),
      is_partial_(is_partial),
      names_(image, module.arena) {
  module[code].name = names_.claim("image.base");
  add_functions();
  index_data();
}

GlobalId Globals::add(const Global& global) { return add_to(module, global); }

bool Globals::is_exported(const Symbol& symbol) const {
  return image.kind == Image::object ? symbol.binding != Symbol::local : symbol.is_dynamic;
}

void Globals::link_as(Global& global, const Symbol& symbol) const {
  global.linkage = !is_exported(symbol)             ? Linkage::internal
                   : symbol.binding == Symbol::weak ? Linkage::weak
                                                    : Linkage::external;
  if (symbol.is_hidden && is_exported(symbol)) global.visibility = ir::Visibility::hidden;
}

void Globals::add_functions() {
  // Nothing else is linked with firmware or a static program, so `internal` would say nothing.
  const bool stands_alone = image.kind == Image::raw || (image.kind == Image::executable && image.interpreter.empty());
  for (const FunctionId id : routines.map.ids()) {
    const Function& function = routines.map[id];
    if (function.import && !image[function.import].is_defined) {
      functions_.push_back(import(function.import));
      continue;
    }
    Global global{.kind = GlobalKind::function, .linkage = Linkage::internal};
    std::string name = function.name;
    for (const SymbolId symbol : routines.names(id)) {
      if (image[symbol].name != function.name) continue;
      if (image[symbol].kind == Symbol::ifunc) name = concat(function.name, ".resolver");
      if (image[symbol].kind != Symbol::ifunc && global.is_local()) link_as(global, image[symbol]);
    }
    if (stands_alone || (name == "main" && image.kind != Image::object)) global.linkage = Linkage::external;
    global.name = names_.claim(name, !global.is_local());
    functions_.push_back(add(global));
  }
}

GlobalId Globals::import(SymbolId id) {
  const Symbol& symbol = image[id];
  const auto [found, is_new] = declared_.try_emplace(symbol.name);
  if (!is_new) return found->second;
  return found->second = add({
             .name = names_.claim(symbol.name, true),
             .kind = symbol.is_code() ? GlobalKind::function : GlobalKind::variable,
             .linkage = symbol.binding == Symbol::weak ? Linkage::extern_weak : Linkage::external,
             .tls = symbol.kind == Symbol::thread_local_object ? ir::TlsModel::general_dynamic : ir::TlsModel::none,
         });
}

GlobalId Globals::declare(std::string_view name) {
  const auto [found, is_new] = declared_.try_emplace(name);
  if (is_new)
    found->second =
        add({.name = name.starts_with("llvm.") ? name : names_.claim(name, true), .kind = GlobalKind::function});
  return found->second;
}

GlobalId Globals::callee(FunctionId id) {
  if (!routines.map[id].is_resolver) return function(id);
  const auto [found, is_new] = ifuncs_.try_emplace(id.index);
  if (!is_new) return found->second;
  Global global{.kind = GlobalKind::function, .linkage = Linkage::internal};
  for (const SymbolId symbol : routines.names(id)) {
    if (image[symbol].kind != Symbol::ifunc || !global.name.empty()) continue;
    link_as(global, image[symbol]);
    global.name = names_.claim(image[symbol].name, true);
  }
  if (global.name.empty()) global.name = names_.claim(concat(routines.map[id].name, ".ifunc"));
  return found->second = add(global);
}

Reference Globals::refer(SymbolId id, i32 addend) {
  if (!id) return {{}, addend};
  const Symbol& symbol = image[id];
  const Relocation* copy = image.kind == Image::object ? nullptr : image.relocation_at(symbol.address);
  if (!symbol.is_defined || (copy && copy->type == RelocationType::copy)) return {import(id), addend};
  if (symbol.name == "_GLOBAL_OFFSET_TABLE_") return got() + addend;
  if (const FunctionId function_id = symbol.is_code() ? routines.map.function_at(symbol.code_address()) : FunctionId())
    return {symbol.kind == Symbol::ifunc ? callee(function_id) : function(function_id), addend};
  const Section* section = image.section_at(symbol.address);
  if (!section) section = image.section_at(symbol.address - 1);
  if (image.kind != Image::object || (section && section->is_executable))
    return locate(symbol.is_code() ? symbol.code_address() : symbol.address) + addend;

  if (section && section->holds_strings && section->name.find(".str1.") != std::string_view::npos) {
    // Only a section's own symbol leaves it to the addend to say which string is meant.
    const i32 chosen = symbol.kind == Symbol::section ? addend : 0;
    if (section->contains(symbol.address + chosen))
      return string_around(*section, symbol.address + chosen) + (addend - chosen);
  }
  Region& region = section ? region_of(*section) : region_of({symbol.address, 0}, ".empty", nullptr);
  if (symbol.binding == Symbol::weak) return {part_for(region, id), addend};
  return Reference{region.global, addend} + (symbol.address - region.address);
}

std::optional<Reference> Globals::target_of(const Relocation& relocation) {
  using enum RelocationType;
  switch (relocation.type) {
    case abs32:
    case target1:
    case movt_abs:
    case thumb_movt_abs: return refer(relocation.symbol, relocation.addend);
    case rel32:
    case movt_prel:
    case thumb_movt_prel: return refer(relocation.symbol, relocation.addend) + -relocation.address;
    case got_offset: return refer(relocation.symbol, relocation.addend);
    case glob_dat:
    case jump_slot: return refer(relocation.symbol, 0);
    case relative: return locate(relocation.addend);
    case irelative:
      if (const FunctionId resolver = routines.map.function_at(relocation.addend)) return Reference{callee(resolver)};
      return std::nullopt;
    case base_prel:
    case got_prel:
    case tls_general_dynamic:
    case tls_local_dynamic:
    case tls_initial_exec: return got() + (*image.read(relocation.address) - image.got);
    default: return std::nullopt;
  }
}

std::optional<Reference> Globals::guess(u32 word) {
  constexpr u32 smallest = 0x100;  // Firmware may start at 0.
  if ((image.kind != Image::executable && image.kind != Image::raw) || word < smallest) return std::nullopt;
  if (routines.map.function_at(word)) return locate(word);
  if (!image.segment_at(word)) return std::nullopt;
  if (!image.may_be_code(word))
    return image.sections.empty() || image.section_at(word) ? std::optional(locate(word)) : std::nullopt;
  const std::optional<std::string_view> text = string_at(image, word);
  const bool is_data = image.symbol_at(word) || (text && text->size() > 1 && is_text(*text));
  return is_data && pool_at(word) ? std::optional(locate(word)) : std::nullopt;
}

std::optional<Address> Globals::address_of(Reference reference) const {
  if (reference.global == code) return reference.offset;
  const auto found = by_global_.find(reference.global.index);
  if (found == by_global_.end() || found->second->is_thread_local) return std::nullopt;
  return found->second->address + reference.offset;
}

// A label's address is a number, for which a computed goto has a case.
Reference Globals::name_code(Address address) {
  if (const FunctionId id = routines.resolve(routines.map.function_at(address))) {
    const bool is_through_plt = routines.map[id].entry != address;
    return {is_through_plt ? callee(id) : function(id)};
  }
  if (Region* pool = pool_at(address)) return name_data(*pool, address - pool->address);
  if (image.may_be_code(address) || image.kind != Image::shared) return {{}, static_cast<i32>(address)};
  const Reference data = locate(address);
  return data.global == code ? data : name(data);
}

Reference Globals::name(Reference reference) {
  // The relocation that the pc is added to has had the pc's value taken off, as a number.
  if (reference.global == counter) return {image.kind == Image::shared ? code : GlobalId(), reference.offset};
  if (reference.global == code) return name_code(reference.offset);
  const auto found = by_global_.find(reference.global.index);
  return found == by_global_.end() ? reference : name_data(*found->second, reference.offset);
}

void Globals::use(GlobalId id) {
  if (!std::exchange(module[id].is_dropped, false)) return;
  if (module[id].kind == GlobalKind::alias) use(module[id].target);
  if (const auto found = by_global_.find(id.index); found != by_global_.end()) unfilled_.push_back(found->second);
}

void Globals::add_other_names(FunctionId id) {
  const GlobalId global = function(id);
  const Span<const ir::Param> results = module[global].signature.results;
  const bool resolves = routines.map[id].is_resolver && results.size() == 1 && results[0].type.is_pointer();
  if (resolves) {
    const GlobalId ifunc = callee(id);
    module[ifunc].kind = GlobalKind::ifunc;
    module[ifunc].target = global;
    use(ifunc);
  }
  std::unordered_set<std::string_view> seen{module[global].name};
  for (const SymbolId symbol_id : routines.names(id)) {
    const Symbol& symbol = image[symbol_id];
    if (!is_exported(symbol) || symbol.is_old_version || !seen.insert(symbol.name).second) continue;
    const bool is_ifunc = symbol.kind == Symbol::ifunc;
    if (is_ifunc && (!resolves || module[callee(id)].name == symbol.name)) continue;
    Global alias{.name = names_.claim(symbol.name, true),
                 .kind = is_ifunc ? GlobalKind::ifunc : GlobalKind::alias,
                 .target = global};
    link_as(alias, symbol);
    use(add(alias));
  }
}

void Globals::finish() {
  if (!is_partial_) {
    for (const FunctionId id : routines.order())
      if (routines[id].is_raisable()) add_other_names(id);
    for (const SymbolId id : IdRange<SymbolId>{0, static_cast<u32>(image.symbols.size())}) {
      const Symbol& symbol = image[id];
      if (!symbol.is_defined || !is_exported(symbol) || symbol.is_code() || symbol.name.empty()) continue;
      if (symbol.kind == Symbol::thread_local_object) use(thread_block().global);
      if (symbol.kind == Symbol::thread_local_object || symbol.name == "_GLOBAL_OFFSET_TABLE_") continue;
      if (symbol.kind == Symbol::object ||
          (image.kind == Image::object && !routines.map.function_at(symbol.code_address())))
        if (const GlobalId global = name(refer(id, 0)).global) use(global);
    }
    // The linker finds these by their sections' names.
    for (const Section& section : image.sections)
      if (image.kind == Image::object && !section.is_executable && !module[region_of(section).global].section.empty())
        use(region_of(section).global);
    constexpr u32 usual_priority = 65535;
    for (const Root& root : image.roots) {
      const FunctionId id = routines.map.function_at(root.address);
      if (!id || image.kind == Image::object || (root.kind != Root::initializer && root.kind != Root::finalizer))
        continue;
      (root.kind == Root::initializer ? module.constructors : module.destructors)
          .push_back({usual_priority, function(id)});
      use(function(id));
    }
  }
  fill_regions();
}

}  // namespace lathe::lift::raise
