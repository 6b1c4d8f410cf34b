// Blocks are noted as they pass, and read once what they need is known: types need the data layout, which is written
// after them, and constants need every global. Symbol tables, use lists and summaries are never read.

#include "read/bitcode/module_reader.h"

#include <algorithm>
#include <charconv>

#include "read/bitcode/attribute_lists.h"
#include "read/bitcode/debug_metadata.h"
#include "read/bitcode/function_reader.h"

namespace lathe::read::bitcode {
namespace {

using ir::Global;
using ir::GlobalId;
using ir::GlobalKind;
using Entry = Bitstream::Entry;

constexpr std::string_view magic = "BC\xc0\xde";
constexpr std::string_view wrapper_magic = "\xde\xc0\x17\x0b";
constexpr u32 oldest_version = 14;
constexpr u32 newest_version = 22;

// The wrapper is five little-endian words: its magic, a version, the bitcode's offset and size, and a processor.
std::string_view unwrap(std::string_view bytes) {
  if (!bytes.starts_with(wrapper_magic)) return bytes;
  auto word = [&](size_t index) {
    u64 value = 0;
    for (size_t i = 4; i-- > 0;) value = value << 8 | static_cast<u8>(bytes[index * 4 + i]);
    return value;
  };
  if (bytes.size() < 20 || word(2) + word(3) > bytes.size() || !bytes.substr(word(2), word(3)).starts_with(magic))
    fail("bad bitcode wrapper");
  return bytes.substr(word(2), word(3));
}

ir::Linkage linkage(u64 code) {
  using enum ir::Linkage;
  switch (code) {
    case 0:
    case 2: return external;  // 2 is `appending`, which means nothing once modules are no longer linked.
    case 3: return internal;
    case 7: return extern_weak;
    case 8: return common;
    case 9: return private_;
    case 12: return available_externally;
    case 16: return weak;
    case 17: return weak_odr;
    case 18: return link_once;
    case 19: return link_once_odr;
    default: fail("unknown linkage ", code);
  }
}

template <typename Enum>
Enum enumerator(u64 code, Enum last, std::string_view what) {
  if (code > static_cast<u64>(last)) fail("unknown ", what, ' ', code);
  return static_cast<Enum>(code);
}

ir::Visibility visibility(u64 code) { return enumerator(code, ir::Visibility::protected_, "visibility"); }
ir::TlsModel tls_model(u64 code) { return enumerator(code, ir::TlsModel::local_exec, "TLS model"); }

}  // namespace

bool is_bitcode(std::string_view bytes) { return bytes.starts_with(magic) || bytes.starts_with(wrapper_magic); }

Span<const ModuleTables::Label> ModuleTables::labels_of(GlobalId function) const {
  return std::ranges::equal_range(labels, function.index, {}, [](const Label& label) { return label.function.index; });
}

ModuleReader::ModuleReader(std::string_view bytes, const LayoutSource& layouts, ir::Module& module)
    : tables_(module), module_(module), layouts_(layouts) {
  try {
    read_module(find_module(unwrap(bytes)));
  } catch (Error& error) {
    explain_version(error);
    throw;
  }
}

void ModuleReader::read_body(ir::Function& function, u32 level) const {
  try {
    read_function_body(tables_, function, level);
  } catch (Error& error) {
    error.function = function.global().name;
    explain_version(error);
    throw;
  }
}

u64 ModuleReader::body_size(GlobalId function) const {
  const Block& body = tables_.bodies[function.index];
  return (body.end - body.start) / 8;
}

void ModuleReader::explain_version(Error& error) const {
  if (!producer_.starts_with("LLVM")) return;
  const std::string_view release = producer_.substr(4);
  u32 major = newest_version;
  std::from_chars(release.data(), release.data() + release.size(), major);
  if (major < oldest_version || major > newest_version)
    append(error.message, " (LLVM ", release, " wrote this file; Lathe reads LLVM ", oldest_version, " to ",
           newest_version, ')');
}

Block ModuleReader::find_module(std::string_view bytes) {
  constexpr u32 smallest_block = 96;
  tables_.input.data = reinterpret_cast<const u8*>(bytes.data());
  Block module;
  Bitstream file = open({.id_width = 2, .start = magic.size() * 8, .end = bytes.size() / 4 * 32});
  while (file.bits_left() >= smallest_block && file.next() == Entry::block) {
    const Block& block = file.block();
    Bitstream stream = open(block);
    if (block.kind == BlockKind::module) {
      if (module) unsupported("several modules in one file");
      module = block;
    } else if (block.kind == BlockKind::identification && stream.next_record()) {
      producer_ = stream.record().take_text(tables_.builder.arena);
      if (stream.next_record() && stream.record().take() != 0) unsupported("a later epoch of bitcode");
    } else if (block.kind == BlockKind::string_table && stream.next_record()) {
      string_table_ = stream.record().blob();
    }
  }
  if (!module) fail("the bitcode holds no module");
  return module;
}

void ModuleReader::read_module(const Block& block) {
  // Room that is never touched costs nothing, while growing would touch every page twice.
  constexpr u64 few_bits_per_global = 1024;
  module_.globals.reserve(std::min<u64>((block.end - block.start) / few_bits_per_global, 1 << 18));
  Bitstream stream = open(block);
  for (Entry entry = stream.next(); entry != Entry::end; entry = stream.next()) {
    if (entry == Entry::block) {
      read_block(stream.block());
    } else {
      read_record(stream.record());
    }
  }
  finish();
}

void ModuleReader::read_block(const Block& block) {
  switch (block.kind) {
    case BlockKind::block_info: tables_.input.block_info = open(block).read_block_info(); break;
    case BlockKind::types: type_block_ = block; break;
    case BlockKind::attribute_groups: group_block_ = block; break;
    case BlockKind::attribute_lists: list_block_ = block; break;
    case BlockKind::constants: constant_block_ = block; break;
    case BlockKind::metadata: metadata_block_ = block; break;
    case BlockKind::function: body_blocks_.push_back(block); break;
    case BlockKind::bundle_tags:
      for (Bitstream stream = open(block); stream.next_record();)
        tables_.bundle_tags.push_back(stream.record().take_text(tables_.builder.arena));
      break;
    default: break;
  }
}

void ModuleReader::read_record(Record& record) {
  switch (record.code<ModuleCode>()) {
    case ModuleCode::version:
      if (const u64 version = record.take(); version != 2) unsupported("version ", version, " of the module format");
      break;
    case ModuleCode::triple: module_.triple = record.take_text(module_.arena); break;
    case ModuleCode::data_layout: layout_ = record.take_text(module_.arena); break;
    case ModuleCode::assembly: module_.assembly = record.take_text(module_.arena); break;
    case ModuleCode::source_name: module_.source_name = record.take_text(module_.arena); break;
    case ModuleCode::section_name: sections_.push_back(record.take_text(module_.arena)); break;
    case ModuleCode::comdat: return read_comdat(record);
    case ModuleCode::variable: return read_variable(record);
    case ModuleCode::function: return read_function(record);
    case ModuleCode::alias: return read_alias(record, GlobalKind::alias);
    case ModuleCode::ifunc: return read_alias(record, GlobalKind::ifunc);
  }
}

void ModuleReader::read_types_once() {
  if (!tables_.attribute_lists.empty()) return;
  tables_.builder.set_layout(layout_, layouts_);
  if (type_block_) tables_.types.read(open(type_block_), module_.types, tables_.builder.arena);
  tables_.attribute_lists =
      read_attribute_lists(tables_.input, group_block_, list_block_, tables_.types, module_.arena);
}

std::string_view ModuleReader::take_name(Record& record) const {
  const u64 offset = record.take();
  const u64 length = record.take();
  if (offset > string_table_.size() || length > string_table_.size() - offset)
    fail("a name is outside the string table");
  return string_table_.substr(offset, length);
}

std::string_view ModuleReader::section(u64 number) const {
  if (number > sections_.size()) fail("there is no section number ", number);
  return number == 0 ? "" : sections_[number - 1];
}

ir::ComdatId ModuleReader::comdat(u64 number) const {
  if (number > module_.comdats.size()) fail("there is no comdat number ", number);
  return ir::ComdatId(number - 1);
}

GlobalId ModuleReader::add_global(std::string_view name, GlobalKind kind, u64 address_space) {
  read_types_once();
  const GlobalId id = tables_.builder.add_global(name, kind);
  tables_.builder.constants.add(
      Constant::of(Constant::Kind::global, pointer_type(module_.types, address_space), id.index));
  return id;
}

void ModuleReader::read_comdat(Record& record) {
  constexpr u64 any = 1;
  constexpr u64 no_deduplicate = 4;
  const std::string_view name = take_name(record);
  const u64 selection = record.take();
  if (selection != any && selection != no_deduplicate) unsupported("a comdat that is not `any` or `nodeduplicate`");
  tables_.builder.add_comdat(name, selection == any);
}

void ModuleReader::read_variable(Record& record) {
  const std::string_view name = take_name(record);
  const u64 type = record.take();
  const u64 flags = record.take();
  const GlobalId id = add_global(name, GlobalKind::variable, flags >> 2);
  Global& variable = module_[id];
  variable.is_constant = flags & 1;
  if (const u64 initializer = record.take()) {
    variable.is_defined = true;
    operands_.push_back({id, ConstantId(initializer - 1)});
  }
  variable.linkage = linkage(record.take());
  variable.alignment = decode_alignment(record.take());
  variable.section = section(record.take());
  variable.visibility = visibility(record.take_or(0));
  variable.tls = tls_model(record.take_or(0));
  variable.has_unnamed_address = record.take_or(0) == 1;
  variable.has_unseen_uses = record.take_or(0);  // externally_initialized
  record.take_or(0);                             // DLL storage
  variable.comdat = comdat(record.take_or(0));
  record.take_or(0);  // attributes
  variable.is_dso_local = record.take_or(0);
  record.take_or(0);  // The partition's name: where it starts,
  record.take_or(0);  // and its length.
  record.take_or(0);  // sanitizer marks
  if (record.take_or(0)) unsupported("a variable with its own code model (@", name, ')');
  tables_.builder.declare_variable(id, tables_.types[type]);
}

void ModuleReader::read_function(Record& record) {
  const GlobalId id = add_global(take_name(record), GlobalKind::function, 0);
  Global& function = module_[id];
  const FunctionType& type = tables_.types.function(record.take());
  const u64 convention = record.take();
  function.is_defined = !record.take();
  function.linkage = linkage(record.take());
  const AttributeList& attributes = tables_.attributes(record.take());
  function.alignment = decode_alignment(record.take());
  function.section = section(record.take());
  function.visibility = visibility(record.take());
  if (record.take()) unsupported("garbage collection (`gc` on @", function.name, ')');
  function.has_unnamed_address = record.take() == 1;
  if (record.take()) unsupported("prologue data (on @", function.name, ')');
  record.take();  // DLL storage
  function.comdat = comdat(record.take());
  if (record.take()) unsupported("prefix data (on @", function.name, ')');
  if (const u64 personality = record.take()) operands_.push_back({id, ConstantId(personality - 1)});
  function.is_dso_local = record.take();
  if (record.take() != 0) unsupported("functions outside address space 0");
  tables_.builder.declare_function(id, type, attributes, convention);
}

void ModuleReader::read_alias(Record& record, GlobalKind kind) {
  const std::string_view name = take_name(record);
  const u64 type = record.take();
  const GlobalId id = add_global(name, kind, record.take());
  Global& alias = module_[id];
  operands_.push_back({id, ConstantId(record.take())});
  alias.linkage = linkage(record.take());
  alias.visibility = visibility(record.take());
  if (kind == GlobalKind::alias) {
    record.take();  // DLL storage
    alias.tls = tls_model(record.take());
    alias.has_unnamed_address = record.take() == 1;
  }
  alias.is_dso_local = record.take_or(0);
  tables_.builder.declare_alias(id, tables_.types[type]);
}

Constant ModuleReader::block_address(Type type, GlobalId function, u64 block) {
  const GlobalId label = tables_.builder.add_label(function);
  tables_.labels.push_back({function, static_cast<u32>(block), label});
  return Constant::of(Constant::Kind::global, type, label.index);
}

// Each flag is a node of a merging rule, a name and a value.
void ModuleReader::read_module_flags() {
  const NodeIndex& nodes = *tables_.nodes;
  NodeReader reader(nodes, tables_.builder.arena);
  for (const NodeIndex::NamedNode& named : nodes.named_nodes()) {
    if (named.name != "llvm.module.flags") continue;
    for (const u64 number : named.operands) {
      const Span<const u64> flag = reader.tuple(number);
      if (flag.size() != 3) continue;
      const std::string_view name = nodes.string(flag[1] - 1);
      if (const std::optional<u32> value = reader.value(flag[2] - 1)) {
        tables_.builder.set_flag(name, tables_.builder.constants[ConstantId(*value)].word(0));
      } else {
        tables_.builder.set_flag(name, nodes.string(flag[2] - 1));
      }
    }
  }
}

void ModuleReader::finish() {
  ModuleBuilder& builder = tables_.builder;
  read_types_once();
  if (constant_block_)
    read_constant_block(open(constant_block_), tables_.types, builder.constants, *this, module_.arena);
  std::ranges::sort(tables_.labels, {}, [](const ModuleTables::Label& label) { return label.function.index; });
  for (const Operand& operand : operands_) builder.set_operand(operand.global, operand.constant);
  for (const GlobalId id : module_.global_ids()) builder.finish(id);

  // Bodies come in the order of their functions' records.
  tables_.bodies.resize(module_.globals.size());
  auto body = body_blocks_.begin();
  for (const GlobalId id : module_.global_ids()) {
    if (module_[id].kind != GlobalKind::function || !module_[id].is_defined) continue;
    if (body == body_blocks_.end()) fail("@", module_[id].name, " has no body");
    tables_.bodies[id.index] = *body++;
  }
  if (body != body_blocks_.end()) fail("a body belongs to no function");

  tables_.nodes.emplace(tables_.input, metadata_block_, nullptr, builder.arena);
  tables_.alias_classes = std::make_unique<std::atomic<u16>[]>(tables_.nodes->end());
  read_module_flags();
  read_debug_metadata(tables_, metadata_block_);
}

}  // namespace lathe::read::bitcode
