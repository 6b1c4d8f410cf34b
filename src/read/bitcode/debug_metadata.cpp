#include "read/bitcode/debug_metadata.h"

#include <algorithm>

#include "read/metadata_schema.h"

namespace lathe::read::bitcode {
namespace {

using ir::Entity;
using ir::MetadataId;
using ir::MetadataKind;

constexpr u64 debug_attachment = 0;  // The kind of `!dbg`.

class NodeDecoder {
 public:
  NodeDecoder(const ModuleTables& tables, ir::Metadata& metadata) : tables_(tables), metadata_(metadata) {}

  void read_block(const Block& block, NodeNumbering ids) {
    ids_ = ids;
    for (Bitstream stream(tables_.input, block, scratch_); stream.next_record();) read_record(stream.record());
    scratch_.reset();
  }

  // It comes before the first instruction, if at all.
  Block find_block_in(const Block& body) {
    Bitstream stream(tables_.input, body, scratch_);
    for (Bitstream::Entry entry; (entry = stream.next()) != Bitstream::Entry::end;) {
      if (entry == Bitstream::Entry::block && stream.block().kind == BlockKind::metadata) return stream.block();
      if (entry == Bitstream::Entry::record && stream.record().code<FunctionCode>() != FunctionCode::declare_blocks)
        break;
    }
    return {};
  }

 private:
  void read_record(Record& record) {
    switch (record.code<MetadataCode>()) {
      case MetadataCode::strings:
        for (const std::string_view text : read_strings(tables_.input, record, scratch_))
          metadata_.define_string(metadata_.add(), text);
        return;
      case MetadataCode::name:
      case MetadataCode::kind:
      case MetadataCode::named_node:
      case MetadataCode::global_attachment:
      case MetadataCode::index_offset:
      case MetadataCode::index: return;
      default: read_node(record, metadata_.add());
    }
  }

  void read_node(Record& record, MetadataId id) {
    switch (record.code<MetadataCode>()) {
      case MetadataCode::value: return read_value(record.take(2)[1], id);
      case MetadataCode::node:
      case MetadataCode::distinct_node:
        for (MetadataId& member : metadata_.define_list(id, record.size())) member = ids_.optional(record.take());
        return;
      case MetadataCode::location: {
        const Span<const u64> fields = record.take(5);
        return metadata_.define_location(
            id, {static_cast<u32>(fields[1]), static_cast<u32>(fields[2]), ids_(fields[3]), ids_.optional(fields[4])});
      }
      case MetadataCode::expression: record.take(); return metadata_.define_expression(id, record.take_rest());
      default:
        if (const NodeSchema* schema = find_schema(record.code<u32>())) read_entity(*schema, record, id);
    }
  }

  void read_value(u32 number, MetadataId id) {
    const ConstantPool& constants = tables_.builder.constants;
    if (number >= constants.end()) return metadata_.define_local_value(id, number);
    if (const std::optional<ir::Number> value = as_number(constants[ConstantId(number)]))
      metadata_.define_number(id, *value);
  }

  void read_entity(const NodeSchema& schema, Record& record, MetadataId id) {
    const Span<const u64> fields = record.peek();
    const u64 marks = record.take();
    Entity& entity = metadata_.define_entity(id, schema.kind, schema.tag);
    for (const FieldSchema& field : schema.fields) {
      if (field.position >= fields.size() || field.position == FieldSchema::text_only) continue;
      const u64 value = fields[field.position];
      if (field.form == FieldSchema::Form::node) {
        entity.*field.node = ids_.optional(value);
      } else if (field.form == FieldSchema::Form::size && (marks & schema.sizes_are_nodes)) {
        // Values are written before the nodes that use them.
        if (const ir::Number* size = metadata_.number(ids_.optional(value))) field.store(entity, size->words[0]);
      } else {
        field.store(entity, value);
      }
    }
    if (schema.kind == MetadataKind::name_space && (marks & 2)) entity.traits |= Entity::is_inline;
    if (schema.kind == MetadataKind::enumerator) read_enumerator(record, marks, entity);
  }

  static void read_enumerator(Record& record, u64 marks, Entity& entity) {
    const u32 bits = std::clamp<u64>(record.take(2)[0], 1, 64);
    const u64 value = record.empty() ? 0 : record.take_signed();
    if (marks & 2) entity.traits |= Entity::is_unsigned;
    entity.offset = entity.has(Entity::is_unsigned) ? value : sign_extend(value, bits);
  }

  const ModuleTables& tables_;
  ir::Metadata& metadata_;
  NodeNumbering ids_{0, 0};
  Arena scratch_;
};

// Calls `take` for the `!dbg` nodes among pairs of a kind and a node.
template <typename Take>
void each_debug_attachment(Span<const u64> pairs, Take take) {
  for (size_t i = 0; i + 1 < pairs.size(); i += 2)
    if (pairs[i] == debug_attachment) take(pairs[i + 1]);
}

}  // namespace

void read_debug_metadata(ModuleTables& tables, const Block& module_block) {
  ir::Module& module = tables.builder.module;
  ir::Metadata& metadata = module.metadata;
  for (const NodeIndex::NamedNode& named : tables.nodes->named_nodes())
    if (named.name == "llvm.dbg.cu")
      for (const u64 number : named.operands) metadata.units.emplace_back(number);
  if (metadata.units.empty()) return;

  // A node and its uses take about this many bits of a body. Room that is never touched costs nothing.
  constexpr u64 bits_per_node = 64;
  u64 body_bits = 0;
  for (const Block& body : tables.bodies) body_bits += body.end - body.start;
  metadata.reserve(tables.nodes->end() + body_bits / bits_per_node);

  NodeDecoder decoder(tables, metadata);
  decoder.read_block(module_block, {0, 0});
  const u32 module_count = tables.nodes->end();
  if (metadata.size() != module_count) fail("bad metadata index");
  tables.first_nodes.resize(tables.bodies.size());
  for (u32 index = 0; index < tables.bodies.size(); ++index) {
    if (!tables.bodies[index]) continue;
    tables.first_nodes[index] = metadata.size();
    if (const Block block = decoder.find_block_in(tables.bodies[index]))
      decoder.read_block(block, {module_count, metadata.size()});
  }

  for (const Span<const u64> record : tables.nodes->global_attachments()) {
    if (record.empty() || record[0] >= module.globals.size()) fail("metadata is attached to no global");
    each_debug_attachment(record.subspan(1), [&](u64 node) {
      metadata.attachments.push_back({ir::GlobalId(record[0]), MetadataId(node)});
    });
  }
  metadata.finish();
}

DebugRecordReader::DebugRecordReader(const ModuleTables& tables, ir::Function& function, const Vec<ir::Value>& values,
                                     u32 first_value)
    : metadata_(function.module().metadata),
      body_(function),
      ids_(tables.nodes->end(), is_wanted() ? tables.first_nodes[function.id().index] : 0),
      values_(values),
      first_value_(first_value) {}

ir::Value DebugRecordReader::value(u64 node) const {
  const u32* number = metadata_.local_value(ids_(node));
  return number && *number - first_value_ < values_.size() ? values_[*number - first_value_] : ir::Value();
}

MetadataId DebugRecordReader::inlined_at(u64 location) const {
  const ir::Location* found = metadata_.location(ids_(location));
  return found ? found->inlined_at : MetadataId();
}

// A variable record starts with its location, variable and expression.
void DebugRecordReader::read(Record& record) {
  if (!is_wanted()) return;
  const auto code = record.code<FunctionCode>();
  if (code == FunctionCode::debug_location_again) {
    body_.locate_as_before();
  } else if (code == FunctionCode::debug_location) {
    const Span<const u64> in = record.take(4);
    body_.locate({static_cast<u32>(in[0]), static_cast<u32>(in[1]), ids_.optional(in[2]), ids_.optional(in[3])});
  } else if (code == FunctionCode::debug_declare) {
    const Span<const u64> in = record.take(4);
    body_.add({value(in[3]), ids_(in[1]), expression(in[2]), std::nullopt, inlined_at(in[0])});
  } else if (code == FunctionCode::debug_assign) {
    const Span<const u64> in = record.take(7);
    body_.add({value(in[6]), ids_(in[1]), expression(in[2]), expression(in[5]), inlined_at(in[0])});
  }
}

void DebugRecordReader::read_call(std::string_view intrinsic, Span<const u32> in) {
  if (in.size() == 3 && is_declaring_intrinsic(intrinsic)) body_.add({value(in[0]), ids_(in[1]), expression(in[2])});
  if (in.size() == 6 && is_assigning_intrinsic(intrinsic))
    body_.add({value(in[4]), ids_(in[1]), expression(in[2]), expression(in[5])});
}

void DebugRecordReader::read_attachments(Span<const u64> pairs) {
  each_debug_attachment(pairs, [&](u64 node) { body_.set_subprogram(ids_(node)); });
}

}  // namespace lathe::read::bitcode
