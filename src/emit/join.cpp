// Everything that has a name is placed first, so that each fixup can then be resolved at a single visit. The tables
// that belong to a function (constants, jump tables, unwind information) are added as its fixups are resolved.

#include "emit/join.h"

#include <algorithm>
#include <unordered_map>

#include "emit/frame_description.h"
#include "emit/names.h"
#include "emit/placement.h"
#include "emit/unwind_index.h"
#include "support/error.h"

namespace lathe::emit {
namespace {

using ir::GlobalId;
using ir::GlobalKind;

class Joiner {
 public:
  explicit Joiner(Object& object) : object_(object), module_(object.module), format_(object.format) {}

  void run(Span<const Fragment> fragments) {
    for (const Fragment& fragment : fragments) place_function(fragment);
    for (const GlobalId id : module_.global_ids())
      if (module_[id].kind == GlobalKind::variable && module_[id].is_emitted()) place_variable(id);
    for (const GlobalId id : aliases_in_order(module_, object_.arena)) place_alias(id);

    for (const SectionId section : object_.section_ids())
      if (!object_[section].holds_functions) resolve_initializers(section);
    for (const Fragment& fragment : fragments) add_tables(fragment);
    add_structors(true, module_.constructors);
    add_structors(false, module_.destructors);
    object_.section({".note.GNU-stack"});  // Without it, the linker makes the stack executable.
    if (format_.machine.pads_sections && !format_.is_assembly)
      for (Section& section : object_.sections) section.size = align_to(section.size, u64{1} << section.align_log2);
  }

 private:
  SymbolEntry& symbol_of(GlobalId id) { return object_[Object::symbol_of(id)]; }

  SymbolEntry& define(GlobalId id, SectionId section, u64 room, u64 alignment) {
    SymbolEntry& symbol = symbol_of(id);
    symbol.section = section;
    symbol.offset = object_.reserve(section, room, alignment);
    symbol.align_log2 = floor_log2(alignment);
    offer_signature(id);
    return symbol;
  }

  void offer_signature(GlobalId id) {
    const ir::Global& global = module_[id];
    if (!global.comdat || is_private(global)) return;
    Group& group = object_.groups[global.comdat.index];
    if (group.name == global.name) group.signature = Object::symbol_of(id);
  }

  void place_function(const Fragment& fragment) {
    const GlobalId id = fragment.function;
    const SectionId section = placement_.for_function(id);
    SymbolEntry& symbol = define(id, section, fragment.code.bytes.size(), u64{1} << fragment.align_log2);
    symbol.type = SymbolType::function;
    symbol.size = fragment.end;
    symbol.target_flags = fragment.symbol_flags;
    symbol.mode = fragment.mode;
    object_.add_piece(section, {nullptr, symbol.offset, fragment.code.bytes, fragment.code.fixups, id});
    for (const LabelDefinition& label : fragment.labels) {
      symbol_of(label.global).section = section;
      symbol_of(label.global).offset = symbol.offset + label.position;
    }
    if (!format_.machine.descriptor_section.empty()) move_to_descriptor(id);
    if (!format_.machine.modes.empty() && !format_.is_assembly) add_mapping_symbols(fragment, section);
  }

  // They tell disassemblers and linkers where each instruction set starts, and where data does.
  void add_mapping_symbols(const Fragment& fragment, SectionId section) {
    const u64 start = symbol_of(fragment.function).offset;
    const std::string_view code = format_.machine.modes[fragment.mode].mapping_symbol;
    const auto change_to = [&](std::string_view name, u32 offset) {
      if (section != mapped_section_ || name != mapping_)
        object_.add_symbol({.name = name, .offset = start + offset, .section = section});
      mapped_section_ = section;
      mapping_ = name;
    };
    change_to(code, 0);
    for (const Slice data : fragment.inline_data) {
      change_to("$d", data.start);
      if (data.start + data.count < fragment.end) change_to(code, data.start + data.count);
    }
  }

  // All descriptors share a section that is in no group. The linker drops those whose code it has dropped.
  void move_to_descriptor(GlobalId id) {
    const Machine& machine = format_.machine;
    const u32 word = machine.pointer_size;
    const SymbolId code = add_label(id, {SymbolKind::code, 0}, symbol_of(id).section, symbol_of(id).offset);
    object_[code].align_log2 = symbol_of(id).align_log2;
    symbol_of(id).code = code;

    Data descriptor(object_.arena, format_);
    descriptor.address(numbered(code));
    descriptor.fixups.push_back({word, machine.data_base_relocation, {SymbolKind::data_base, 0}, 0});
    descriptor.bytes.resize(3 * word, 0);
    if (!descriptors_)
      descriptors_ =
          object_.section({machine.descriptor_section, progbits, section_flag::allocate | section_flag::write});
    define(id, descriptors_, descriptor.size(), word);
    object_.add_piece(descriptors_, {nullptr, symbol_of(id).offset, descriptor.bytes, descriptor.fixups});
  }

  void place_variable(GlobalId id) {
    const ir::Global& global = module_[id];
    if (global.section == "llvm.metadata") return;
    SymbolEntry& symbol = symbol_of(id);
    symbol.size = global.size;
    if (symbol.type != SymbolType::tls) symbol.type = SymbolType::object;
    if (global.linkage == ir::Linkage::common && symbol.type != SymbolType::tls && global.section.empty()) {
      symbol.is_common = true;
      symbol.align_log2 = floor_log2(global.alignment);
      return;
    }
    if (global.linkage == ir::Linkage::common) symbol.binding = Binding::weak;
    // An empty variable still has its own address, but a named section may be an array that must have no gaps.
    const u64 room = global.section.empty() ? std::max<u64>(global.size, 1) : global.size;
    define(id, placement_.for_variable(id), room, global.alignment);
    if (object_[symbol.section].type != nobits)
      object_.add_initializer(global.initializer, symbol.section, symbol.offset);
  }

  void place_alias(GlobalId id) {
    const ir::Global& global = module_[id];
    const SymbolEntry& target = symbol_of(global.target);
    if (!target.section) fail("'", global.name, "' stands for '", target.name, "', which is not defined here");
    SymbolEntry& symbol = symbol_of(id);
    symbol.section = target.section;
    symbol.type = global.kind == GlobalKind::ifunc ? SymbolType::ifunc : target.type;
    symbol.size = global.value_type.is_void() ? (global.target_offset ? 0 : target.size) : global.size;
    if (global.target_offset == 0) symbol.target_flags = target.target_flags;
    symbol.mode = target.mode;
    symbol.offset = global.target_offset + (format_.is_assembly ? 0 : target.offset);
    if (format_.is_assembly) symbol.same_as = Object::symbol_of(global.target);
  }

  void resolve_initializers(SectionId section) {
    for (Piece* piece = object_[section].first; piece; piece = piece->next) {
      if (piece->minus) resolve_difference(section, *piece);
      for (Fixup& fixup : piece->fixups) object_.resolve(fixup, {});
    }
  }

  // ELF has no relocation for `a - b`. It is a constant if both are in one section, and relative to the field if `b`
  // is in the field's section.
  void resolve_difference(SectionId section, Piece& piece) {
    Fixup& fixup = piece.fixups[0];
    const SymbolEntry& left = object_.symbols[fixup.symbol.index];
    const SymbolEntry& right = object_[piece.minus];
    if (!right.section || (right.section != section && right.section != left.section))
      unsupported("the difference between '", left.name, "' and '", right.name, "', which are in different sections");
    if (format_.is_assembly) return;
    const u32 size = field_size(fixup.type);
    piece.minus = {};
    if (right.section == section) {
      fixup.type = field_type(relative, size);
      fixup.addend += piece.offset - right.offset;
      return;
    }
    u8* bytes = object_.arena.allocate<u8>(size);
    store_integer(bytes, left.offset + left.mode + fixup.addend - right.offset - right.mode, size,
                  format_.machine.is_big_endian);
    piece.bytes = {bytes, size};
    piece.fixups = {};
    --object_[section].fixup_count;
  }

  void add_structors(bool are_constructors, const std::vector<ir::Structor>& structors) {
    for (const ir::Structor& structor : structors) {
      if (structor.key && !module_[structor.key].is_emitted()) continue;
      Data entry(object_.arena, format_);
      entry.address({SymbolKind::global, structor.function.index});
      object_.append(placement_.for_structor(are_constructors, structor), entry.chunk(), format_.machine.pointer_size);
    }
  }

  // Gives a place the name by which assembly refers to it. In an object file it needs none.
  SymbolId add_label(GlobalId function, Symbol label, SectionId section, u64 offset) {
    if (!format_.is_assembly)
      return object_.add_symbol({.name = "CPI", .offset = offset, .section = section, .is_private = true});
    std::string name;
    append_label(name, function, label);
    return object_.add_symbol(
        {.name = object_.arena.copy(std::string_view(name)), .offset = offset, .section = section});
  }

  SymbolId add_constant(GlobalId function, u32 index, const PoolConstant& constant) {
    if (constant.bytes.empty()) return {};
    const Symbol label{SymbolKind::constant, index};
    SymbolId& shared = constants_[{reinterpret_cast<const char*>(constant.bytes.data()), constant.bytes.size()}];
    if (shared && u64{1} << object_[shared].align_log2 >= constant.alignment)
      return format_.is_assembly ? add_label(function, label, object_[shared].section, object_[shared].offset) : shared;
    const SectionId section = placement_.for_constant(constant.bytes.size(), constant.alignment);
    const u64 offset = object_.reserve(section, constant.bytes.size(), constant.alignment);
    object_.add_piece(section, {.offset = offset, .bytes = constant.bytes});
    shared = add_label(function, label, section, offset);
    object_[shared].align_log2 = floor_log2(constant.alignment);
    return shared;
  }

  SymbolId add_jump_table(GlobalId function, u32 index, SectionId section, Span<const Position> targets) {
    const bool is_relative = format_.is_position_independent();
    const u32 entry_size = is_relative ? 4 : format_.machine.pointer_size;
    Data table(object_.arena, format_);
    table.bytes.reserve(targets.size() * entry_size);
    table.fixups.reserve(targets.size());
    for (const Position target : targets)
      table.field(is_relative ? relative : absolute, entry_size, {SymbolKind::position, target},
                  is_relative ? table.size() : 0);
    const u64 offset = object_.append(section, table.chunk(), entry_size, function);
    return add_label(function, {SymbolKind::jump_table, index}, section, offset);
  }

  SymbolId add_compact_table(GlobalId function, u32 index, SectionId section, Span<const Position> targets,
                             const CompactTable& form) {
    Data table(object_.arena, format_);
    for (const Position target : targets) {
      if (format_.is_assembly) {
        table.field(instruction_distance, form.entry_size, {SymbolKind::position, target}, form.base);
        continue;
      }
      const u32 entry = (target - form.base) / format_.machine.code_alignment;
      if (!fits_unsigned(entry, 8 * form.entry_size)) internal_error("a jump table's entries are too narrow");
      table.integer(entry, form.entry_size);
    }
    const u64 offset = object_.append(section, table.chunk(), form.entry_size, function);
    return add_label(function, {SymbolKind::jump_table, index}, section, offset);
  }

  SymbolId indirect_cell(GlobalId global) {
    SymbolId& cell = cells_[global.index];
    if (cell) return cell;
    Data address(object_.arena, format_);
    address.address({SymbolKind::global, global.index});
    const SectionId section = placement_.for_relocated_constants();
    const u64 offset = object_.append(section, address.chunk(), format_.machine.pointer_size);
    return cell = add_label({}, {SymbolKind::indirect, global.index}, section, offset);
  }

  void use_local_alias(Fixup& fixup) {
    if (!format_.machine.needs_alias_symbols) return object_.bypass_symbol(fixup);
    SymbolId& alias = local_aliases_[fixup.symbol.index];
    if (!alias) {
      SymbolEntry entry = object_.symbols[fixup.symbol.index];
      entry.binding = Binding::local;
      entry.is_private = true;
      alias = object_.add_symbol(entry);
    }
    fixup.symbol = numbered(alias);
  }

  // Replaces the symbols that only a function's own numbering explains.
  void renumber(Fixup& fixup, const Fragment& fragment) {
    const u32 index = fixup.symbol.index;
    switch (fixup.symbol.kind) {
      case SymbolKind::external: fixup.symbol = numbered(object_.symbol(fragment.externals[index])); break;
      case SymbolKind::data_base: fixup.symbol = numbered(object_.symbol(format_.machine.data_base)); break;
      case SymbolKind::constant: fixup.symbol = numbered(constant_symbols_[index]); break;
      case SymbolKind::jump_table: fixup.symbol = numbered(table_symbols_[index]); break;
      case SymbolKind::indirect: fixup.symbol = numbered(indirect_cell(GlobalId(index))); break;
      case SymbolKind::exception_table:
        fixup.symbol = start_of(exception_section_);
        fixup.addend += exception_offset_;
        break;
      default: break;
    }
  }

  u64 append_for(const Fragment& fragment, SectionId section, const Chunk& chunk) {
    for (Fixup& fixup : chunk.fixups) renumber(fixup, fragment);
    return object_.append(section, chunk, 4, fragment.function);
  }

  void add_tables(const Fragment& fragment) {
    const GlobalId id = fragment.function;
    constant_symbols_.clear();
    for (const PoolConstant& constant : fragment.constants)
      constant_symbols_.push_back(add_constant(id, constant_symbols_.size(), constant));
    table_symbols_.clear();
    const SectionId tables = fragment.jump_tables.empty() ? SectionId() : placement_.for_table(".rodata", id);
    for (const auto targets : fragment.jump_tables) {
      const u32 index = table_symbols_.size();
      const CompactTable form = fragment.compact_tables.empty() ? CompactTable() : fragment.compact_tables[index];
      table_symbols_.push_back(form.entry_size ? add_compact_table(id, index, tables, targets, form)
                                               : add_jump_table(id, index, tables, targets));
    }

    for (Fixup& fixup : fragment.code.fixups) {
      if (fixup.symbol.kind != SymbolKind::global) {
        renumber(fixup, fragment);
      } else if (has_local_alias(module_, format_, module_[GlobalId(fixup.symbol.index)])) {
        use_local_alias(fixup);
      }
      object_.resolve(fixup, id);
    }
    format_.machine.has_unwind_index ? add_indexed_unwinding(fragment) : add_unwind_tables(fragment);
  }

  // Assembly has directives for all of this.
  void add_indexed_unwinding(const Fragment& fragment) {
    if (format_.is_assembly) return;
    if (!fragment.exception_table.bytes.empty()) {
      exception_section_ = placement_.for_table(".ARM.extab", fragment.function);
      exception_offset_ = append_for(fragment, exception_section_, fragment.exception_table);
    }
    unwind_index_.add(fragment, exception_section_, exception_offset_);

    if (fragment.frame_description.bytes.empty()) return;
    if (!frames_) {
      frames_ = object_.section({".debug_frame"});
      object_.append(frames_, make_common_entry(object_.arena, format_, {}), 4);
    }
    fragment.frame_description.fixups[0].symbol = start_of(frames_);
    append_for(fragment, frames_, fragment.frame_description);
  }

  void add_unwind_tables(const Fragment& fragment) {
    const GlobalId id = fragment.function;
    GlobalId personality;
    if (!fragment.exception_table.bytes.empty()) {
      personality = module_[id].personality;
      exception_section_ = placement_.for_table(".gcc_except_table", id);
      exception_offset_ = append_for(fragment, exception_section_, fragment.exception_table);
      if (format_.is_assembly && format_.machine.has_frame_directives) {
        add_label(id, {SymbolKind::exception_table, 0}, exception_section_, exception_offset_);
        indirect_cell(personality);
      }
    }
    if (fragment.frame_description.bytes.empty()) return;
    if (!frames_) frames_ = object_.section({".eh_frame", format_.machine.unwind_section_type, section_flag::allocate});
    const auto [common, is_new] = common_entries_.try_emplace(personality.index);
    if (is_new) common->second = append_for(fragment, frames_, make_common_entry(object_.arena, format_, personality));
    const u64 offset = append_for(fragment, frames_, fragment.frame_description);
    link_to_common_entry(fragment.frame_description, offset - common->second, format_);
  }

  Object& object_;
  const ir::Module& module_;
  const Format& format_;
  Placement placement_{object_};
  std::unordered_map<std::string_view, SymbolId> constants_;
  std::unordered_map<u32, SymbolId> cells_;          // By the global whose address they hold.
  std::unordered_map<u32, u64> common_entries_;      // Offsets in .eh_frame, by personality.
  std::unordered_map<u32, SymbolId> local_aliases_;  // By global.
  UnwindIndex unwind_index_{object_};
  SectionId mapped_section_;  // With the name of the latest mapping symbol.
  std::string_view mapping_;
  SectionId frames_;
  SectionId descriptors_;

  // Of the current function.
  Vec<SymbolId> constant_symbols_{object_.arena};
  Vec<SymbolId> table_symbols_{object_.arena};
  SectionId exception_section_;
  u64 exception_offset_ = 0;
};

}  // namespace

Vec<GlobalId> aliases_in_order(const ir::Module& module, Arena& arena) {
  const auto is_alias = [&](GlobalId id) {
    return module[id].kind == GlobalKind::alias || module[id].kind == GlobalKind::ifunc;
  };
  Vec<GlobalId> order(arena);
  Vec<GlobalId> chain(arena);
  IdVec<GlobalId, bool> is_listed(arena, module.global_ids().size());
  for (const GlobalId first : module.global_ids()) {
    if (!module[first].is_emitted()) continue;
    for (GlobalId id = first; is_alias(id) && !is_listed[id]; id = module[id].target) {
      if (chain.size() > module.globals.size()) fail("alias '", module[first].name, "' leads to a cycle");
      chain.push_back(id);
    }
    while (!chain.empty()) {
      order.push_back(chain.pop_back());
      is_listed[order.back()] = true;
    }
  }
  return order;
}

void join(Object& object, Span<const Fragment> fragments) { Joiner(object).run(fragments); }

}  // namespace lathe::emit
