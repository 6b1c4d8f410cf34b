// Reads debug information from text.
//
// A named node's id is its place in the table of names. Nodes that are written inside others get the ids after those.
#pragma once

#include "read/body_metadata.h"
#include "read/text/parser.h"

namespace lathe::read::text {

// Fills the module's metadata, if it lists any compile unit.
void read_debug_metadata(const ModuleTables& tables, ir::Module& module);

// The node that the current token names by number, if it does.
ir::MetadataId numbered_node(const ModuleTables& tables, const Lexer& lexer);

class LocalValues {
 public:
  virtual ir::Value find_value(const Name& name) const = 0;  // None if the name has no value yet.

 protected:
  ~LocalValues() = default;
};

// Takes the records, calls and attachments in a body that are about debug information.
class DebugRecordReader {
 public:
  DebugRecordReader(const ModuleTables& tables, ir::Function& function, Lexer& lexer, const LocalValues& values);

  bool is_wanted() const { return body_.is_wanted(); }
  void start_instruction() { body_.start_instruction(); }
  // These two start at the record's name or the attachment's node, and move past it.
  void read_record();
  void read_location();
  // Before LLVM 19, a variable was declared by a call. `arguments` is where its first one starts, after `metadata`.
  void read_call(std::string_view intrinsic, const char* arguments);

 private:
  void read_variable(bool is_assignment, bool is_call);
  ir::Value take_value();
  ir::MetadataId take_node();
  Span<const u64> take_expression();
  std::optional<ir::Location> take_location();

  const ModuleTables& tables_;
  const ir::Metadata& metadata_;
  Arena& arena_;
  Lexer& in_;
  const LocalValues& values_;
  BodyMetadata body_;
  ir::MetadataId last_location_;
};

}  // namespace lathe::read::text
