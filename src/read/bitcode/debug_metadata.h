// Reads debug information from bitcode.
//
// A node that only one function uses is kept in that function's block, and its number carries on from the module's, so
// numbers repeat from one function to the next. Such nodes are read with the module's, and given ids of their own.
#pragma once

#include "read/bitcode/module_reader.h"
#include "read/body_metadata.h"

namespace lathe::read::bitcode {

// Fills the module's metadata and `tables.first_nodes`, if the module lists any compile unit.
void read_debug_metadata(ModuleTables& tables, const Block& module_block);

// The ids of the nodes that one function can name.
class NodeNumbering {
 public:
  NodeNumbering(u32 module_count, u32 first_local) : module_count_(module_count), shift_(first_local - module_count) {}

  ir::MetadataId operator()(u64 number) const {
    return ir::MetadataId(number < module_count_ ? number : number + shift_);
  }
  // For a field that holds the number plus one, or 0 for null.
  ir::MetadataId optional(u64 field) const { return field ? (*this)(field - 1) : ir::MetadataId(); }

 private:
  u32 module_count_;
  u32 shift_;
};

// Takes the records and calls in a body that are about debug information.
class DebugRecordReader {
 public:
  // `values` are those that the body has defined so far, from number `first_value`.
  DebugRecordReader(const ModuleTables& tables, ir::Function& function, const Vec<ir::Value>& values, u32 first_value);

  bool is_wanted() const { return body_.is_wanted(); }
  void start_instruction() { body_.start_instruction(); }
  void read(Record& record);
  // Before LLVM 19, a variable was declared by a call, whose location follows it.
  void read_call(std::string_view intrinsic, Span<const u32> in);
  void read_attachments(Span<const u64> pairs);

 private:
  ir::Value value(u64 node) const;
  ir::MetadataId inlined_at(u64 location) const;
  Span<const u64> expression(u64 node) const { return metadata_.expression(ids_(node)); }

  const ir::Metadata& metadata_;
  BodyMetadata body_;
  const NodeNumbering ids_;
  const Vec<ir::Value>& values_;
  const u32 first_value_;
};

}  // namespace lathe::read::bitcode
