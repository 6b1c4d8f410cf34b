// Finds metadata by its number, so that only the nodes that are wanted are ever decoded.
#pragma once

#include <optional>

#include "read/bitcode/bitstream.h"

namespace lathe::read::bitcode {

// Those of a `strings` record.
Span<const std::string_view> read_strings(const Input& input, Record& record, Arena& arena);

// The metadata of a module, or of a function, whose numbers carry on from its module's. Strings come first.
class NodeIndex {
 public:
  struct NamedNode {
    std::string_view name;
    Span<const u64> operands;
  };

  // `block` may be missing. Several threads may share an index.
  NodeIndex(const Input& input, const Block& block, const NodeIndex* parent, Arena& arena);

  u32 end() const { return first_node() + positions_.size(); }
  // Empty unless the number is a string's.
  std::string_view string(u64 number) const;
  Span<const NamedNode> named_nodes() const { return named_nodes_; }
  // The records that attach metadata to globals: a value number, then pairs of a kind and a node.
  Span<const Span<const u64>> global_attachments() const { return global_attachments_; }

 private:
  friend class NodeReader;

  u32 first_node() const { return first_ + strings_.size(); }
  void read_written_index(Record& record);

  const NodeIndex* parent_;
  u32 first_;
  Bitstream stream_;  // Has met every abbreviation.
  Span<const std::string_view> strings_;
  Vec<u64> positions_;
  Vec<NamedNode> named_nodes_;
  Vec<Span<const u64>> global_attachments_;
};

// Decodes nodes, for one thread. A record lasts until the next is read.
class NodeReader {
 public:
  NodeReader(const NodeIndex& index, Arena& arena);

  // Null unless the number is a node's.
  Record* read(u64 number);
  // The operands of a plain node, each a number plus one, or 0 for null. Empty for anything else.
  Span<const u64> tuple(u64 number);
  // The value number that a node wraps.
  std::optional<u32> value(u64 number);

 private:
  const NodeIndex& index_;
  Arena& arena_;
  Bitstream own_;
  Bitstream inherited_;
};

}  // namespace lathe::read::bitcode
