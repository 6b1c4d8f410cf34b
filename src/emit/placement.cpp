#include "emit/placement.h"

#include <algorithm>

#include "support/error.h"

namespace lathe::emit {
namespace {

using namespace section_flag;

struct Kind {
  std::string_view name;
  std::string_view large_name;
  u32 type;
  u32 flags;

  Section shape() const { return {name, type, flags}; }
};

constexpr Kind text{".text", ".ltext", progbits, allocate | execute};
constexpr Kind read_only{".rodata", ".lrodata", progbits, allocate};
constexpr Kind relocated{".data.rel.ro", ".ldata.rel.ro", progbits, allocate | write};
constexpr Kind data{".data", ".ldata", progbits, allocate | write};
constexpr Kind zeros{".bss", ".lbss", nobits, allocate | write};
constexpr Kind thread_data{".tdata", {}, progbits, allocate | write | tls};
constexpr Kind thread_zeros{".tbss", {}, nobits, allocate | write | tls};
constexpr Kind constructors{".init_array", {}, init_array, allocate | write};
constexpr Kind destructors{".fini_array", {}, fini_array, allocate | write};
constexpr Kind early_constructors{".preinit_array", {}, preinit_array, allocate | write};
constexpr Kind notes{".note", {}, note, allocate};

// A section that the input names takes its attributes from one of these, if it is that or a part of it.
constexpr const Kind* kinds_known_by_name[] = {
    &text,        &read_only,          &data, &zeros, &thread_data, &thread_zeros, &constructors,
    &destructors, &early_constructors, &notes};

// Tools read these from the file, so they take no room in the running program.
constexpr std::string_view unloaded_sections[] = {"__llvm_covdata",  "__llvm_covfun", "__llvm_covmap",
                                                  "__llvm_covnames", ".llvmbc",       ".llvmcmd"};

bool is_zero(u8 byte) { return byte == 0; }

const Kind& kind_of_variable(const ir::Global& global, const Format& format) {
  const bool needs_no_bytes = global.section.empty() && !global.is_constant && is_all_zero(global.initializer);
  if (global.tls != ir::TlsModel::none) return needs_no_bytes ? thread_zeros : thread_data;
  if (!global.is_constant) return needs_no_bytes ? zeros : data;
  const auto is_absolute = [](const ir::Initializer::Address& address) { return !address.minus; };
  const bool loader_writes =
      format.is_position_independent() && std::ranges::any_of(global.initializer.addresses, is_absolute);
  return loader_writes ? relocated : read_only;
}

bool is_part_of(std::string_view name, std::string_view whole) {
  return !whole.empty() && name.starts_with(whole) && (name.size() == whole.size() || name[whole.size()] == '.');
}

Section named_section(const ir::Global& global, const Kind& contents, const Machine& machine) {
  const std::string_view name = global.section;
  if (name.find('\0') != name.npos) fail("the section of '", global.name, "' has a zero byte in its name");
  Section shape{name, progbits, std::ranges::count(unloaded_sections, name) ? 0 : contents.flags};
  for (const Kind* kind : kinds_known_by_name) {
    const bool is_large = is_part_of(name, kind->large_name);
    if (!is_large && !is_part_of(name, kind->name)) continue;
    shape.type = kind->type;
    shape.flags |= kind->flags | (is_large ? machine.large_section_flag : 0);
  }
  if (shape.type == nobits && (global.kind == ir::GlobalKind::function || !is_all_zero(global.initializer)))
    fail("'", global.name, "' is not all zeros, so it cannot be in section '", name, "'");
  return shape;
}

// The size of a character if the variable is a string that ends at its only zero, and otherwise 0.
u32 string_character_size(const ir::Global& global, const ir::TypeTable& types) {
  if (!global.value_type.is_aggregate() || !types[global.value_type].is_array || global.size == 0) return 0;
  const ir::Type character = types[global.value_type].members[0];
  if (character != ir::types::i8 && character != ir::types::i16 && character != ir::types::i32) return 0;
  const u32 size = character.store_size();
  const u64 length = global.size - size;
  const auto runs = global.initializer.bytes;
  if (runs.size() > 1 || (runs.size() == 1 && runs[0].offset != 0)) return 0;
  const Span<const u8> bytes = runs.empty() ? Span<const u8>() : runs[0].data;
  if (bytes.size() < length || !std::ranges::all_of(bytes.subspan(length), is_zero)) return 0;
  if (size == 1) return length == 0 || !std::memchr(bytes.data(), 0, length);
  for (u64 at = 0; at < length; at += size)
    if (std::ranges::all_of(bytes.subspan(at, size), is_zero)) return 0;
  return size;
}

}  // namespace

bool is_all_zero(const ir::Initializer& initializer) {
  return initializer.addresses.empty() &&
         std::ranges::all_of(initializer.bytes, [](const auto& run) { return std::ranges::all_of(run.data, is_zero); });
}

bool is_large_data(const ir::Global& global, CodeModel model) {
  constexpr u64 medium_model_threshold = 65536;
  if (global.kind != ir::GlobalKind::variable || global.tls != ir::TlsModel::none) return false;
  if (!global.section.empty())
    return std::ranges::any_of(kinds_known_by_name,
                               [&](const Kind* kind) { return is_part_of(global.section, kind->large_name); });
  // An array of unknown length has size 0.
  return model == CodeModel::large ||
         (model == CodeModel::medium && (global.size == 0 || global.size > medium_model_threshold));
}

SectionId Placement::choose(Section shape, ir::GlobalId id, bool wants_own) {
  const ir::Global& global = object_.module[id];
  shape.group = GroupId(global.comdat.index);
  if (global.is_retained) shape.flags |= retain;
  if (!global.section.empty() || !(wants_own || global.comdat || global.is_retained)) return object_.section(shape);
  shape.named_after = Object::symbol_of(id);
  return object_.add_section(shape);
}

SectionId Placement::for_function(ir::GlobalId id) {
  const ir::Global& global = object_.module[id];
  const Format& format = object_.format;
  Section shape = text.shape();
  if (!global.section.empty()) {
    shape = named_section(global, text, format.machine);
  } else if (format.code_model == CodeModel::large && format.machine.large_section_flag) {
    shape.name = text.large_name;
    shape.flags |= format.machine.large_section_flag;
  } else if (global.attributes->has(ir::attribute::cold)) {
    shape.name = ".text.unlikely";
  }
  shape.holds_functions = true;
  return choose(shape, id, format.function_sections);
}

SectionId Placement::for_variable(ir::GlobalId id) {
  const ir::Global& global = object_.module[id];
  const Format& format = object_.format;
  const Kind& kind = kind_of_variable(global, format);
  if (!global.section.empty()) return choose(named_section(global, kind, format.machine), id, false);

  Section shape = kind.shape();
  if (format.machine.large_section_flag && is_large_data(global, format.code_model)) {
    shape.name = kind.large_name;
    shape.flags |= format.machine.large_section_flag;
  } else if (&kind == &read_only && global.has_unnamed_address && global.initializer.addresses.empty() &&
             !global.comdat && !global.is_retained) {
    if (const u32 character_size = string_character_size(global, object_.module.types))
      return object_.section(mergeable_strings(character_size, global.alignment));
    const SectionId constants = for_constant(global.size, global.alignment);
    if (object_[constants].flags & merge) return constants;
  }
  return choose(shape, id, format.data_sections);
}

Section Placement::mergeable_strings(u32 character_size, u64 alignment) {
  Section shape{".rodata.str1.1", progbits, allocate | merge | strings, character_size};
  if (character_size != 1 || alignment != 1)
    shape.name = object_.arena.copy(std::string_view(concat(".rodata.str", character_size, '.', alignment)));
  return shape;
}

SectionId Placement::for_constant(u64 size, u64 alignment) {
  constexpr std::string_view names[] = {".rodata.cst4", ".rodata.cst8", ".rodata.cst16", ".rodata.cst32"};
  if (size < 4 || size > 32 || !std::has_single_bit(size) || alignment > size)
    return object_.section(read_only.shape());
  return object_.section({names[floor_log2(size) - 2], progbits, allocate | merge, static_cast<u32>(size)});
}

SectionId Placement::for_table(std::string_view name, ir::GlobalId function) {
  const Section& code = object_[object_[object_.code_of(function)].section];
  if (!code.group && !code.named_after) return object_.section({name, progbits, allocate});
  return object_.add_section({name, progbits, allocate, 0, code.group, Object::symbol_of(function)});
}

SectionId Placement::for_relocated_constants() { return object_.section(relocated.shape()); }

SectionId Placement::for_structor(bool is_constructor, const ir::Structor& structor) {
  constexpr u32 default_priority = 65535;
  Section shape = (is_constructor ? constructors : destructors).shape();
  if (structor.priority < default_priority)
    shape.name = object_.arena.copy(std::string_view(concat(shape.name, '.', structor.priority)));
  if (structor.key) shape.group = GroupId(object_.module[structor.key].comdat.index);
  return object_.section(shape);
}

}  // namespace lathe::emit
