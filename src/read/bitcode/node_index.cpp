// LLVM ends a large block with a list of where its nodes are, and says where that is before the first node. So even a
// module full of debug information is indexed without reading one.

#include "read/bitcode/node_index.h"

namespace lathe::read::bitcode {

NodeIndex::NodeIndex(const Input& input, const Block& block, const NodeIndex* parent, Arena& arena)
    : parent_(parent),
      first_(parent ? parent->end() : 0),
      stream_(input, block, arena),
      positions_(arena),
      named_nodes_(arena),
      global_attachments_(arena) {
  std::string_view name;
  for (u64 position = block.start; block && stream_.next_record(); position = stream_.position()) {
    Record& record = stream_.record();
    switch (record.code<MetadataCode>()) {
      case MetadataCode::strings:
        if (end() != first_) fail("bad metadata strings");
        strings_ = read_strings(input, record, arena);
        break;
      case MetadataCode::index_offset: read_written_index(record); break;
      case MetadataCode::name: name = record.take_text(arena); break;
      case MetadataCode::named_node: named_nodes_.push_back({name, arena.copy(record.take_rest())}); break;
      case MetadataCode::global_attachment: global_attachments_.push_back(arena.copy(record.take_rest())); break;
      case MetadataCode::kind:
      case MetadataCode::index: break;
      default: positions_.push_back(position);
    }
  }
}

// The blob starts with a bitstream of the strings' lengths.
Span<const std::string_view> read_strings(const Input& input, Record& record, Arena& arena) {
  const u64 count = record.take();
  const u64 lengths_size = record.take();
  if (record.blob().empty() || lengths_size > record.blob().size() || count > lengths_size * 2)
    fail("bad metadata strings");
  const u64 start = (reinterpret_cast<const u8*>(record.blob().data()) - input.data) * 8;
  Bitstream lengths(input, {.start = start, .end = start + lengths_size * 8}, arena);
  std::string_view characters = record.blob().substr(lengths_size);
  const Span strings(arena.allocate<std::string_view>(count), count);
  for (std::string_view& text : strings) {
    const u64 length = lengths.variable(6);
    if (length > characters.size()) fail("bad metadata strings");
    text = characters.substr(0, length);
    characters.remove_prefix(length);
  }
  return strings;
}

void NodeIndex::read_written_index(Record& record) {
  const Span<const u64> halves = record.take(2);
  const u64 distance = halves[0] | halves[1] << 32;
  u64 position = stream_.position();
  if (distance >= stream_.bits_left()) fail("bad metadata index");
  stream_.seek(position + distance);
  if (!stream_.next_record() || record.code<MetadataCode>() != MetadataCode::index) fail("bad metadata index");
  positions_.reserve(record.size());
  for (const u64 step : record.take_rest()) positions_.push_back(position += step);
}

std::string_view NodeIndex::string(u64 number) const {
  if (number < first_) return parent_->string(number);
  return number < first_node() ? strings_[number - first_] : "";
}

NodeReader::NodeReader(const NodeIndex& index, Arena& arena)
    : index_(index),
      arena_(arena),
      own_(index.stream_, arena),
      inherited_((index.parent_ ? index.parent_ : &index)->stream_, arena) {}

Record* NodeReader::read(u64 number) {
  const bool is_inherited = number < index_.first_;
  const NodeIndex& index = is_inherited ? *index_.parent_ : index_;
  if (number < index.first_node() || number >= index.end()) return nullptr;
  Bitstream& stream = is_inherited ? inherited_ : own_;
  stream.seek(index.positions_[number - index.first_node()]);
  return stream.next_record() ? &stream.record() : nullptr;
}

Span<const u64> NodeReader::tuple(u64 number) {
  Record* record = read(number);
  if (!record) return {};
  const auto code = record->code<MetadataCode>();
  if (code != MetadataCode::node && code != MetadataCode::distinct_node) return {};
  return arena_.copy(record->take_rest());
}

std::optional<u32> NodeReader::value(u64 number) {
  Record* record = read(number);
  if (!record || record->code<MetadataCode>() != MetadataCode::value) return std::nullopt;
  return record->take(2)[1];
}

}  // namespace lathe::read::bitcode
