// Joins a module's functions and variables into csects.
//
// Everything that has a name is placed first. Then each function's references are resolved, which makes the TOC's
// cells and the undefined entry points as they are needed.
//
// A function's traceback table and jump tables follow its code in the same csect. So a table's entries are constants,
// and GNU as, which gets a difference between csects wrong, never sees one.

#include "emit/join.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "emit/names.h"
#include "emit/xcoff/names.h"
#include "support/error.h"

namespace lathe::emit::xcoff {
namespace {

using ir::GlobalId;
using ir::GlobalKind;

constexpr u32 word = 4;
constexpr u32 doubleword = 8;

// Spreads a constructor's priority over the range that AIX's linker sorts by, just as LLVM does, so that objects from
// both run in the right order. 65535, the default, becomes 2^31.
u32 linker_priority(u32 priority) {
  if (priority > 65535) unsupported("a constructor's or destructor's priority of ", priority, " on AIX");
  if (priority <= 20) return priority;
  if (priority <= 80) return 20 + (priority - 20) * 16;
  if (priority <= 1124) return 1004 + (priority - 81);
  return priority < 64512 ? 2047 + (priority - 1124) * 33878 : 2147482625 + (priority - 64512);
}

std::string hexadecimal(u64 number, u32 digits) {
  std::string text;
  while (digits-- > 0) text += "0123456789abcdef"[number >> 4 * digits & 15];
  return text;
}

class Joiner {
 public:
  Joiner(Object& object, Span<const Fragment> fragments) : object_(object), fragments_(fragments) {}

  void run() {
    if (!module_.metadata.units.empty()) unsupported("debug information (-g) on AIX");
    for (const GlobalId id : module_.global_ids()) declare(id);
    for (const Fragment& fragment : fragments_)
      for (const std::string_view name : fragment.externals) declare_library_routine(name);
    for (const Fragment& fragment : fragments_) place_function(fragment);
    for (const GlobalId id : module_.global_ids())
      if (module_[id].kind == GlobalKind::variable && module_[id].is_emitted()) place_variable(id);
    for (const GlobalId id : aliases_in_order(module_, object_.arena)) place_alias(id);
    add_structors("__sinit", module_.constructors);
    add_structors("__sterm", module_.destructors);

    for (const SectionId csect : object_.section_ids())
      if (!object_[csect].holds_functions) resolve_data(csect);
    for (u32 i = 0; i < fragments_.size(); ++i) resolve_function(fragments_[i], placed_[i]);
  }

 private:
  struct PlacedFunction {
    Piece* code;
    SymbolId first_table;  // The labels of its jump tables are numbered in a row.
  };

  struct LibraryRoutine {
    SymbolId symbol;
    SymbolId entry_point;
  };

  // Symbols and csects.

  SymbolEntry& symbol_of(GlobalId id) { return object_[Object::symbol_of(id)]; }
  std::string_view keep(const std::string& name) { return object_.arena.copy(std::string_view(name)); }

  SymbolId add_private(const std::string& name, SectionId csect = {}, u64 offset = 0) {
    return object_.add_symbol({.name = keep(name), .offset = offset, .section = csect, .is_private = true});
  }
  SymbolId add_label(GlobalId function, Symbol label, SectionId csect = {}, u64 offset = 0) {
    std::string name;
    append_local_label(name, function, label);
    return add_private(name, csect, offset);
  }

  // Makes a symbol a csect of its own.
  SectionId add_csect(SymbolId symbol, StorageClass storage_class) {
    const SectionId csect =
        object_.add_section({.name = object_[symbol].name, .type = storage_class, .named_after = symbol});
    return object_[symbol].section = csect;
  }
  SectionId shared_csect(std::string_view name, StorageClass storage_class) {
    return object_.section({.name = name, .type = storage_class, .holds_functions = storage_class == program});
  }

  void define(SymbolId symbol, SectionId csect, u64 size, u64 alignment) {
    if (alignment > u64{1} << 31) unsupported("an alignment of more than 2 GiB on AIX");
    object_[symbol].section = csect;
    object_[symbol].offset = object_.reserve(csect, size, alignment);
    object_[symbol].align_log2 = floor_log2(alignment);
  }

  void declare(GlobalId id) {
    const ir::Global& global = module_[id];
    if (global.kind == GlobalKind::ifunc) unsupported("the ifunc '", global.name, "' on AIX");
    if (global.name.find('\0') != global.name.npos) unsupported("a symbol with a zero byte in its name");
    if (is_private(global)) symbol_of(id).name = keep(name_of(module_, id));
    if (!global.is_emitted()) symbol_of(id).target_flags = class_of(global);
  }

  // Comes before there are cells, which share their targets' names.
  void declare_library_routine(std::string_view name) {
    const SymbolId symbol = library_routines_[name].symbol = object_.symbol(name);
    if (symbol.index >= module_.globals.size()) object_[symbol].target_flags = descriptor;
  }

  // Undefined until it is placed.
  SymbolId add_entry_point(SymbolEntry function) {
    return object_.add_symbol({.name = keep(concat('.', function.name)),
                               .binding = function.binding,
                               .visibility = function.visibility,
                               .target_flags = program,
                               .is_private = function.is_private});
  }
  SymbolId entry_point(SymbolId function) {
    if (object_[function].code) return object_[function].code;
    const SymbolId added = add_entry_point(object_[function]);
    return object_[function].code = added;
  }

  // Placement.

  void place_function(const Fragment& fragment) {
    const GlobalId id = fragment.function;
    const ir::Global& global = module_[id];
    const SymbolId code = entry_point(Object::symbol_of(id));
    const SectionId csect = has_own_code_csect(global, format_)
                                ? add_csect(code, program)
                                : shared_csect(global.section.empty() ? ".text" : global.section, program);
    object_[csect].holds_functions = true;
    define(code, csect, align_to(fragment.code.bytes.size(), word), u64{1} << fragment.align_log2);
    const u64 start = object_[code].offset;
    object_.add_piece(csect, {nullptr, start, fragment.code.bytes, {}, id});
    for (const LabelDefinition& label : fragment.labels) {
      symbol_of(label.global).section = csect;
      symbol_of(label.global).offset = start + label.position;
    }

    PlacedFunction placed{object_[csect].last};
    const Chunk& traceback = fragment.frame_description;
    const u64 offset = object_.reserve(csect, traceback.bytes.size(), word);
    object_.add_piece(csect, {nullptr, offset, traceback.bytes, traceback.fixups, id});
    placed.first_table = SymbolId(object_.symbols.size());
    for (u32 i = 0; i < fragment.jump_tables.size(); ++i) place_jump_table(fragment, i, csect, start);
    placed_.push_back(placed);
    place_descriptor(Object::symbol_of(id), code);
  }

  void place_jump_table(const Fragment& fragment, u32 index, SectionId csect, u64 code_start) {
    if (!fragment.compact_tables.empty()) unsupported("compact jump tables in XCOFF");
    const u64 start = object_[csect].size;
    Data table(object_.arena, format_);
    for (const Position target : fragment.jump_tables[index]) {
      format_.is_assembly ? table.field(relative, word, {SymbolKind::position, target}, table.size())
                          : table.integer(code_start + target - start, word);
    }
    object_.append(csect, table.chunk(), word, fragment.function);
    add_label(fragment.function, {SymbolKind::jump_table, index}, csect, start);
  }

  void place_descriptor(SymbolId function, SymbolId code) {
    Data words(object_.arena, format_);
    words.address(numbered(code));
    words.address(numbered(anchor()));
    words.integer(0, doubleword);
    const SectionId csect = add_csect(function, descriptor);
    define(function, csect, words.size(), doubleword);
    object_.add_piece(csect, {.bytes = words.bytes, .fixups = words.fixups});
  }

  void place_variable(GlobalId id) {
    const ir::Global& global = module_[id];
    if (global.section == "llvm.metadata") return;
    const SymbolId symbol = Object::symbol_of(id);
    const bool is_alone = global.section.empty();
    const SectionId csect =
        is_alone ? add_csect(symbol, class_of(global)) : shared_csect(global.section, class_of(global));
    // An empty variable still has its own address, but a named section may be an array that must have no gaps.
    define(symbol, csect, std::max<u64>(global.size, is_alone), global.alignment);
    object_[symbol].is_common = is_common(global);
    if (!object_[symbol].is_common) object_.add_initializer(global.initializer, csect, object_[symbol].offset);
  }

  // Makes `alias` a label, and for a function its entry point too.
  void add_alias(SymbolId alias, SymbolId target, i64 distance) {
    const SymbolEntry to = object_[target];
    const std::string_view name = object_[alias].name;
    if (!to.section) fail("'", name, "' stands for '", to.name, "', which is not defined here");
    if (to.is_common) unsupported("an alias, '", name, "', of a common or zeroed local variable on AIX");
    const u64 offset = to.offset + distance;
    if (offset > object_[to.section].size || (to.code && distance != 0))
      unsupported("an alias, '", name, "', beyond a variable or within a function on AIX");
    object_[alias].section = to.section;
    object_[alias].offset = offset;
    if (to.code) add_alias(entry_point(alias), to.code, 0);
  }
  void place_alias(GlobalId id) {
    add_alias(Object::symbol_of(id), Object::symbol_of(module_[id].target), module_[id].target_offset);
  }

  // The linker collects functions by the start of their names. The rest must differ from every other module's.
  void add_structors(std::string_view prefix, const std::vector<ir::Structor>& structors) {
    if (structors.empty()) return;
    const std::string module_id = hexadecimal(fingerprint(), 16);
    u32 count = 0;
    for (const ir::Structor& structor : structors) {
      if (structor.key && !module_[structor.key].is_emitted()) continue;
      const SymbolEntry& function = symbol_of(structor.function);
      if (!function.section || !function.code)
        unsupported("a constructor or destructor, '", function.name, "', that another module defines, on AIX");
      const std::string name = concat(prefix, hexadecimal(linker_priority(structor.priority), 8), "_lathe_", module_id,
                                      '_', hexadecimal(count++, 8));
      add_alias(object_.add_symbol({.name = keep(name), .binding = Binding::global}),
                Object::symbol_of(structor.function), 0);
    }
  }

  // FNV-1a of the module's names and contents.
  u64 fingerprint() const {
    u64 hash = 0xcbf29ce484222325;
    const auto mix = [&hash](const auto& bytes) {
      for (const u8 byte : bytes) hash = (hash ^ byte) * 0x100000001b3;
    };
    mix(module_.source_name);
    for (const ir::Global& global : module_.globals) {
      mix(global.name);
      for (const ir::Initializer::Bytes& run : global.initializer.bytes) mix(run.data);
    }
    for (const Fragment& fragment : fragments_) mix(fragment.code.bytes);
    return hash;
  }

  // The TOC.

  SymbolId anchor() {
    if (anchor_) return anchor_;
    anchor_ = add_private("TOC");
    define(anchor_, add_csect(anchor_, toc_anchor), 0, doubleword);
    return anchor_;
  }

  // The linker merges the cells that have the name of the symbol that they hold.
  SymbolId add_cell(SymbolId name, Fixup contents, GlobalId function = {}, bool is_far = false) {
    anchor();
    const SectionId csect = add_csect(name, is_far || format_.code_model != CodeModel::small ? far_toc_cell : toc_cell);
    if (contents.symbol.kind != SymbolKind::block) object_.resolve(contents, function);
    define(name, csect, doubleword, doubleword);
    object_.add_piece(csect, {.fixups = {object_.arena.make(contents), 1}, .function = function});
    return name;
  }

  u32 type_of_cell(SymbolId target) const {
    switch (target.index < module_.globals.size() ? module_.globals[target.index].tls : ir::TlsModel::none) {
      case ir::TlsModel::none: return field_type(absolute, doubleword);
      case ir::TlsModel::initial_exec: return initial_exec;
      case ir::TlsModel::local_exec: return local_exec;
      default: return general_dynamic;
    }
  }

  SymbolId cell_of(SymbolId target) {
    if (cells_.size() <= target.index) cells_.resize(object_.symbols.size(), {});
    if (cells_[target.index]) return cells_[target.index];
    const SymbolId name = object_.add_symbol({.name = object_[target].name, .is_private = object_[target].is_private});
    return cells_[target.index] = add_cell(name, {0, type_of_cell(target), numbered(target), 0});
  }

  // For a table, which has room for any distance. GNU ld would take a cell that it can merge for the symbol itself.
  SymbolId far_cell_of(SymbolId target) {
    SymbolId& known = far_cells_[target.index];
    const Fixup address{0, field_type(absolute, doubleword), numbered(target), 0};
    if (!known) known = add_cell(add_private(concat("L..F", target.index)), address, {}, true);
    return known;
  }

  SymbolId module_cell_of(SymbolId variable) {
    SymbolId& known = module_cells_[variable.index];
    if (!known)
      known = add_cell(add_private(concat("L..M", variable.index)), {0, module_handle, numbered(variable), 0});
    return known;
  }

  SymbolId pool_constant(const Fragment& fragment, u32 index) {
    const PoolConstant& constant = fragment.constants[index];
    SymbolId& shared = constants_[{reinterpret_cast<const char*>(constant.bytes.data()), constant.bytes.size()}];
    if (shared && u64{1} << object_[shared].align_log2 >= constant.alignment) return shared;
    shared = add_label(fragment.function, {SymbolKind::constant, index});
    const SectionId csect = shared_csect(".rodata", read_only);
    define(shared, csect, constant.bytes.size(), constant.alignment);
    object_.add_piece(csect, {.offset = object_[shared].offset, .bytes = constant.bytes});
    return shared;
  }

  // A block, or in an object file its position. The function's text defines the label.
  SymbolId cell_of_block(GlobalId function, Symbol place) {
    SymbolId& known = block_cells_[u64{function.index} << 32 | place.index];
    if (!known) known = add_cell(add_label(function, place), {0, field_type(absolute, doubleword), place, 0}, function);
    return known;
  }

  // References.

  // A worker spells it as a csect or an undefined symbol. Where the module has a label of that name, the linker
  // decides.
  SymbolId library_entry_point(std::string_view name) {
    auto& [routine, known] = library_routines_[name];
    if (known) return known;
    const SymbolId code = object_[routine].section && !object_[routine].code ? SymbolId() : entry_point(routine);
    const bool is_label = !code || (object_[code].section && object_[object_[code].section].named_after != code);
    return known = is_label ? add_entry_point({.name = name, .binding = Binding::global}) : code;
  }

  SymbolId callee(const Fragment& fragment, Symbol symbol) {
    if (symbol.kind == SymbolKind::external) return library_entry_point(fragment.externals[symbol.index]);
    const SymbolEntry& function = object_.symbols[symbol.index];
    if (function.section && !function.code) unsupported("a call to '", function.name, "', which is a variable");
    return entry_point(SymbolId(symbol.index));
  }

  SymbolId named_by(const Fragment& fragment, const PlacedFunction& placed, Symbol symbol) {
    switch (symbol.kind) {
      case SymbolKind::global: return SymbolId(symbol.index);
      case SymbolKind::external: return library_routines_[fragment.externals[symbol.index]].symbol;
      case SymbolKind::constant: return pool_constant(fragment, symbol.index);
      case SymbolKind::jump_table: return SymbolId(placed.first_table.index + symbol.index);
      default: internal_error("code names a symbol that XCOFF has no cell for");
    }
  }

  SymbolId cell_for(const Fragment& fragment, const PlacedFunction& placed, const Fixup& fixup) {
    const Symbol symbol = fixup.symbol;
    const bool is_place = symbol.kind == SymbolKind::block || symbol.kind == SymbolKind::position;
    const SymbolId found = is_place                          ? cell_of_block(fragment.function, symbol)
                           : is_module_reference(fixup.type) ? module_cell_of(SymbolId(symbol.index))
                                                             : cell_of(named_by(fragment, placed, symbol));
    if (!format_.is_assembly) return found;
    std::string label;
    append_cell_label(label, fragment.function, symbol, fixup.type);
    if (!cell_labels_.contains(label)) {
      const SymbolId added = add_private(label, object_[found].section);
      cell_labels_.insert(object_[added].name);
    }
    return found;
  }

  void resolve_function(const Fragment& fragment, const PlacedFunction& placed) {
    for (Fixup& fixup : fragment.code.fixups) {
      if (fixup.addend != 0) internal_error("an offset from a symbol in XCOFF code");
      // Without a type, it is an operand of inline assembly.
      fixup.symbol = numbered(fixup.type == 0                 ? named_by(fragment, placed, fixup.symbol)
                              : is_cell_reference(fixup.type) ? cell_for(fragment, placed, fixup)
                                                              : callee(fragment, fixup.symbol));
      object_.resolve(fixup, fragment.function);
    }
    if (!format_.is_assembly) placed.code->fixups = fragment.code.fixups;
    for (Fixup& fixup : fragment.frame_description.fixups)
      if (fixup.symbol.kind == SymbolKind::exception_table) refer_to_cell(fixup, add_exception_tables(fragment));
  }

  void refer_to_cell(Fixup& fixup, SymbolId cell_symbol) {
    fixup.type = toc_distance;
    fixup.symbol = numbered(cell_symbol);
    object_.resolve(fixup, {});
  }

  // The traceback table leads to a cell, which leads to a record of the exception table and the personality. Returns
  // the cell.
  SymbolId add_exception_tables(const Fragment& fragment) {
    const GlobalId id = fragment.function;
    for (Fixup& fixup : fragment.exception_table.fixups)
      if (fixup.symbol.kind == SymbolKind::indirect) refer_to_cell(fixup, far_cell_of(SymbolId(fixup.symbol.index)));
    const SymbolId table = add_label(id, {SymbolKind::exception_table, 0});
    object_.append(add_csect(table, read_only), fragment.exception_table, doubleword, id);

    Data words(object_.arena, format_);
    words.integer(0, doubleword);  // The version, and padding.
    words.address(numbered(table));
    words.address({SymbolKind::global, module_[id].personality.index});
    const SymbolId record = add_label(id, {SymbolKind::indirect, 0});
    object_.append(add_csect(record, read_write), words.chunk(), doubleword);
    return far_cell_of(record);
  }

  void resolve_data(SectionId csect) {
    for (Piece* piece = object_[csect].first; piece; piece = piece->next) {
      if (piece->minus) check_difference(csect, *piece);
      for (Fixup& fixup : piece->fixups) {
        const SymbolEntry& target = object_.symbols[fixup.symbol.index];
        if (target.type == SymbolType::tls) unsupported("the address of thread-local '", target.name, "' in data");
        if (field_size(fixup.type) < word && !piece->minus)
          unsupported("an address in a field of ", field_size(fixup.type), " bytes");
        object_.resolve(fixup, {});
      }
    }
  }

  void check_difference(SectionId csect, const Piece& piece) {
    const SymbolEntry& left = object_.symbols[piece.fixups[0].symbol.index];
    SymbolEntry& right = object_[piece.minus];
    if (left.section && left.section == right.section) return;
    right.is_referenced = true;
    const auto is_text = [&](SectionId id) { return id && object_[id].type <= read_only; };
    const bool loader_must_write_text = is_text(csect) && !(is_text(left.section) && is_text(right.section));
    if (format_.is_assembly || loader_must_write_text || field_size(piece.fixups[0].type) < word)
      unsupported("the difference between '", left.name, "' and '", right.name, "', which are in different csects");
  }

  Object& object_;
  const Span<const Fragment> fragments_;
  const ir::Module& module_ = object_.module;
  const Format& format_ = object_.format;
  Vec<PlacedFunction> placed_{object_.arena};  // By fragment.
  SymbolId anchor_;
  Vec<SymbolId> cells_{object_.arena};              // By the symbol whose address they hold.
  std::unordered_map<u32, SymbolId> far_cells_;     // Likewise.
  std::unordered_map<u32, SymbolId> module_cells_;  // By variable.
  std::unordered_map<u64, SymbolId> block_cells_;   // By function and place.
  std::unordered_map<std::string_view, SymbolId> constants_;
  std::unordered_map<std::string_view, LibraryRoutine> library_routines_;
  std::unordered_set<std::string_view> cell_labels_;
};

}  // namespace

void join(Object& object, Span<const Fragment> fragments) { Joiner(object, fragments).run(); }

}  // namespace lathe::emit::xcoff
