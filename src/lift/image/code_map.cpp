// Finds an image's code in four steps: explore from what the file vouches for, sweep the gaps, split the functions that
// have run together, and cut each into blocks.

#include "lift/image/code_map.h"

#include <algorithm>
#include <unordered_set>

#include "lift/image/evidence.h"
#include "lift/image/function_builder.h"
#include "lift/image/hexadecimal.h"
#include "lift/image/sweep.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

void add_known_entries(CodeGraph& graph, Explorer& explorer) {
  const Image& image = graph.image;
  const auto add_taken = [&](CodeAddress entry, Function::Origin origin) {
    if (const RoutineId id = explorer.add_entry(entry, origin)) graph[id].is_address_taken = true;
  };
  for (const PltEntry& plt : find_plt_entries(image))
    explorer.add_import(plt.entry, plt.slot->symbol, plt.slot->address);
  for (u32 i = 0; i < image.symbols.size(); ++i) {
    const Symbol& symbol = image.symbols[i];
    if (!symbol.is_code()) continue;
    if (!symbol.is_defined) {
      if (image.kind == Image::object) explorer.add_import(symbol.code_address(), SymbolId(i), 0);
    } else if (symbol.is_dynamic || (image.kind == Image::object && symbol.binding != Symbol::local)) {
      add_taken(symbol.code_address(), Function::named);
    } else {
      explorer.add_entry(symbol.code_address(), Function::named);
    }
  }
  for (const Root& root : image.roots) add_taken(root.address, Function::root);
  for (const Relocation& relocation : image.relocations)
    if (relocation.type == RelocationType::irelative) add_taken(relocation.addend, Function::root);
}

void link_edges(CodeMap& map) {
  const auto link = [&](Edge& edge) {
    if (!edge.block) edge.function = map.function_at(edge.address);
  };
  for (Block& block : map.blocks) {
    if (block.has_next) link(block.next);
    if (block.exit == Exit::jump || block.exit == Exit::call) link(block.target);
  }
  std::for_each(map.edges.begin(), map.edges.end(), link);
}

std::vector<Range> collect_literals(const CodeGraph& graph) {
  std::vector<Range> literals;
  for (const Range& range : graph.image.code) {
    for (Address at = align_to(range.address, 2); at + 2 <= range.end(); at += 2) {
      if (!(graph.marks_at(at) & CodeGraph::literal)) continue;
      if (literals.empty() || literals.back().end() != at) literals.push_back({at});
      literals.back().size += 2;
    }
  }
  return literals;
}

// ---- Names

// As CMSIS has them.
std::string vector_name(u32 number) {
  constexpr const char* names[] = {nullptr,      "Reset", "NMI",    "HardFault", "MemManage", "BusFault",
                                   "UsageFault", nullptr, nullptr,  nullptr,     nullptr,     "SVC",
                                   "DebugMon",   nullptr, "PendSV", "SysTick"};
  if (number >= std::size(names)) return concat("IRQ", number - std::size(names), "_Handler");
  return names[number] ? concat(names[number], "_Handler") : "";
}

void name_by_symbol(const Image& image, Function& function) {
  function.symbol = function.slot != 0 ? SymbolId() : image.symbol_at(function.address());
  if (function.import) function.name = concat(image[function.import].name, function.slot != 0 ? "@plt" : "");
  if (function.symbol && !image[function.symbol].name.starts_with(".L")) function.name = image[function.symbol].name;
  if (function.slot != 0 && !function.import) {
    const SymbolId resolver = image.symbol_at(address_of(image.relocation_at(function.slot)->addend));
    if (resolver) function.name = concat(image[resolver].name, "@plt");
  }
}

void name_functions(const Image& image, std::optional<CodeAddress> main, CodeMap& map) {
  for (Function& function : map.functions) name_by_symbol(image, function);
  const auto suggest = [&](std::optional<CodeAddress> entry, std::string name) {
    const FunctionId id = entry ? map.function_at(*entry) : FunctionId();
    if (id && map[id].name.empty()) map.functions[id.index].name = std::move(name);
  };
  for (const Root& root : image.roots)
    if (root.kind == Root::vector) suggest(root.address, vector_name(root.number));
  if (image.kind != Image::raw && !image.is_microcontroller) {
    suggest(image.entry, "_start");
    suggest(main, "main");
  }

  // Of several with one name, that which other files would link to keeps it.
  const auto has_claim = [&](const Function& function) {
    const Symbol* symbol = function.symbol ? &image[function.symbol] : nullptr;
    return symbol && symbol->binding != Symbol::local && !symbol->is_old_version;
  };
  std::unordered_set<std::string_view> taken;
  for (const bool claims : {true, false}) {
    for (Function& function : map.functions) {
      if (has_claim(function) != claims || (function.import && !function.name.empty())) continue;
      if (function.name.empty()) function.name = concat("sub_", Hexadecimal{function.address()});
      while (taken.contains(function.name)) append(function.name, '_', Hexadecimal{function.address()});
      taken.insert(function.name);
    }
  }
}

void mark_resolvers(const Image& image, CodeMap& map) {
  const auto mark = [&](CodeAddress entry) {
    if (const FunctionId id = map.function_at(entry)) map.functions[id.index].is_resolver = true;
  };
  for (const Symbol& symbol : image.symbols)
    if (symbol.kind == Symbol::ifunc && symbol.is_defined) mark(symbol.code_address());
  for (const Relocation& relocation : image.relocations)
    if (relocation.type == RelocationType::irelative) mark(relocation.addend);
}

}  // namespace

FunctionId CodeMap::function_at(CodeAddress entry) const {
  const auto found = std::partition_point(functions.begin(), functions.end(),
                                          [&](const Function& function) { return function.entry < entry; });
  return found != functions.end() && found->entry == entry ? FunctionId(found - functions.begin()) : FunctionId();
}

bool CodeMap::is_literal(Address address) const {
  const auto found = std::partition_point(literals.begin(), literals.end(),
                                          [&](const Range& range) { return range.end() <= address; });
  return found != literals.end() && found->contains(address);
}

CodeMap find_code(const Image& image) {
  CodeGraph graph(image);
  Explorer explorer(graph);
  gather_hints(graph);
  read_unwind_tables(graph);
  add_known_entries(graph, explorer);
  explorer.run();
  if (explorer.first_argument && !image.is_microcontroller) graph.add_hint(*explorer.first_argument, true);
  sweep_gaps(graph, explorer);
  split_functions(graph, explorer);

  CodeMap map;
  FunctionBuilder builder(graph, map);
  for (RoutineId id(0); id.index < graph.routines.size(); ++id.index) {
    const IdRange<BlockId> blocks = builder.build(id);
    const Routine& routine = graph[id];
    map.functions.push_back({.entry = routine.entry,
                             .import = routine.import,
                             .slot = routine.slot,
                             .blocks = blocks,
                             .origin = routine.origin,
                             .never_returns = !routine.may_return,
                             .is_address_taken = routine.is_address_taken || routine.origin == Function::sweep ||
                                                 routine.origin == Function::unwind_entry});
  }
  std::sort(map.functions.begin(), map.functions.end(),
            [](const Function& a, const Function& b) { return a.entry < b.entry; });
  link_edges(map);
  name_functions(image, explorer.first_argument, map);
  mark_resolvers(image, map);
  map.literals = collect_literals(graph);
  return map;
}

}  // namespace lathe::lift
