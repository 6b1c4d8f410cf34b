#include "read/text/debug_metadata.h"

#include <algorithm>
#include <charconv>

#include "read/metadata_schema.h"
#include "read/text/numbers.h"

namespace lathe::read::text {
namespace {

using ir::Entity;
using ir::MetadataId;
using ir::MetadataKind;

// Calls `take_item` for each item between the brackets that start here.
template <typename TakeItem>
void take_list(Lexer& in, char open, char close, TakeItem take_item) {
  in.expect(open);
  if (in.accept(close)) return;
  do take_item();
  while (in.accept(','));
  in.expect(close);
}

template <typename TakeField>
void take_fields(Lexer& in, TakeField take_field) {
  take_list(in, '(', ')', [&] { take_field(in.take_name(TokenKind::label, "a field's name")); });
}

bool at_end_of_item(const Lexer& in) { return in.at(',') || in.at(')') || in.at('}') || in.at(TokenKind::end); }

void skip_item(Lexer& in) {
  while (!at_end_of_item(in)) in.skip();
}

bool accept_node(Lexer& in, u64 name) {
  const bool is_there = in.at(TokenKind::metadata) && !in.token().name.is_number() && in.token().name.hash == name;
  if (is_there) in.advance();
  return is_there;
}

// Integers and keywords, joined by `|`. As with an integer constant, what does not fit is cut off.
u64 take_number(Lexer& in) {
  u64 value = 0;
  do {
    const std::string_view text = in.token().name.text;
    if (in.at(TokenKind::integer)) {
      u64 magnitude = 0;
      for (const char digit : text.substr(text[0] == '-')) magnitude = magnitude * 10 + (digit - '0');
      value |= text[0] == '-' ? -magnitude : magnitude;
    } else if (in.at(TokenKind::word)) {
      value |= value_of_keyword(text);
    } else {
      in.fail_expected("a number");
    }
    in.advance();
  } while (in.accept('|'));
  return value;
}

void take_operations(Lexer& in, Vec<u64>& operations) {
  take_list(in, '(', ')', [&] { operations.push_back(take_number(in)); });
}

template <typename TakeNode>
ir::Location take_location_fields(Lexer& in, TakeNode take_node) {
  ir::Location location{};
  take_fields(in, [&](const Name& field) {
    switch (field.hash) {
      case "line"_word: location.line = in.take_unsigned(); break;
      case "column"_word: location.column = in.take_unsigned(); break;
      case "scope"_word: location.scope = take_node(); break;
      case "inlinedAt"_word: location.inlined_at = take_node(); break;
      default: skip_item(in);
    }
  });
  return location;
}

// Void if a constant of the type is of no use here.
Type number_type(std::string_view word) {
  if (word == "float" || word == "double") return word == "float" ? types::f32 : types::f64;
  u32 bits = 0;
  if (word.starts_with('i')) std::from_chars(word.data() + 1, word.data() + word.size(), bits);
  return bits > 0 && bits <= 128 ? Type::integer(bits) : types::none;
}

class NodeParser {
 public:
  NodeParser(const ModuleTables& tables, ir::Metadata& metadata)
      : tables_(tables), metadata_(metadata), in_(tables.source, metadata.arena) {}

  void read_all() {
    const u32 count = tables_.metadata.size();
    metadata_.reserve(count * size_t{3});
    for (u32 index = 0; index < count; ++index) metadata_.add();
    for (u32 index = 0; index < count; ++index) {
      in_.seek(tables_.metadata[index]);
      define(MetadataId(index), 0);
    }
  }

 private:
  MetadataId take_node(u32 depth) {
    if (in_.accept("null"_word)) return {};
    if (const MetadataId id = numbered_node(tables_, in_)) {
      in_.advance();
      return id;
    }
    if (depth == Constant::max_depth) in_.fail_at(in_.token().start, "metadata is nested too deeply");
    const MetadataId id = metadata_.add();
    define(id, depth + 1);
    return id;
  }

  void define(MetadataId id, u32 depth) {
    in_.accept("distinct"_word);
    if (in_.accept('!') && in_.at('{')) return define_list(id, depth);
    if (in_.at(TokenKind::string)) return metadata_.define_string(id, in_.take_string());
    if (in_.at(TokenKind::integer)) return metadata_.define_number(id, {64, {take_number(in_)}});
    if (!in_.at(TokenKind::metadata)) return define_constant(id);
    if (accept_node(in_, "DILocation"_word))
      return metadata_.define_location(id, take_location_fields(in_, [&] { return take_node(depth); }));
    if (accept_node(in_, "DIExpression"_word)) {
      operations_.clear();
      take_operations(in_, operations_);
      return metadata_.define_expression(id, operations_);
    }
    const NodeSchema* schema = find_schema(in_.take_name(TokenKind::metadata, "metadata").text);
    if (schema) return define_entity(id, *schema, depth);
    if (in_.at('(')) in_.skip();
  }

  void define_list(MetadataId id, u32 depth) {
    const u32 first = members_.size();
    take_list(in_, '{', '}', [&] {
      const MetadataId member = take_node(depth);
      members_.push_back(member);
    });
    std::copy(members_.begin() + first, members_.end(), metadata_.define_list(id, members_.size() - first).begin());
    members_.truncate(first);
  }

  void define_constant(MetadataId id) {
    const Type type = in_.at(TokenKind::word) ? number_type(in_.token().name.text) : types::none;
    if (!type.is_void()) {
      in_.advance();
      const std::string_view text = in_.token().name.text;
      std::optional<Constant> constant;
      if (in_.word() == "true"_word || in_.word() == "false"_word) {
        constant = Constant::scalar(type, in_.word() == "true"_word);
      } else if (in_.at(TokenKind::integer) || in_.at(TokenKind::floating)) {
        constant = (type.is_integer() ? integer_constant : float_constant)(text, type, scratch_);
      }
      if (constant) metadata_.define_number(id, *as_number(*constant));
    }
    skip_item(in_);
  }

  void define_entity(MetadataId id, const NodeSchema& schema, u32 depth) {
    Entity& entity = metadata_.define_entity(id, schema.kind, schema.tag);
    // These two are definitions unless they say otherwise.
    bool is_definition = schema.kind == MetadataKind::subprogram || schema.kind == MetadataKind::global_variable;
    take_fields(in_, [&](const Name& name) {
      if (name.hash == "spFlags"_word || name.hash == "isDefinition"_word) is_definition = false;
      const auto field = std::ranges::find(schema.fields, name.text, &FieldSchema::name);
      if (field != schema.fields.end() && field->form == FieldSchema::Form::node) {
        entity.*field->node = take_node(depth);
      } else if (field == schema.fields.end() || in_.at(TokenKind::metadata)) {
        skip_item(in_);
      } else {
        field->store(entity, take_number(in_));
      }
    });
    if (is_definition) entity.traits |= Entity::definition;
  }

  const ModuleTables& tables_;
  ir::Metadata& metadata_;
  Lexer in_;
  Arena scratch_;
  Vec<MetadataId> members_{scratch_};  // A stack, as lists nest.
  Vec<u64> operations_{scratch_};
};

MetadataId id_of(const ModuleTables& tables, const Name& name) {
  const char* const* entry = tables.metadata.find(name);
  return entry ? MetadataId(entry - &tables.metadata[0]) : MetadataId();
}

}  // namespace

MetadataId numbered_node(const ModuleTables& tables, const Lexer& lexer) {
  const Token& token = lexer.token();
  if (token.kind != TokenKind::metadata || !token.name.is_number()) return {};
  const MetadataId id = id_of(tables, token.name);
  if (!id) lexer.fail_at(token.start, concat('!', token.name, " is not defined"));
  return id;
}

void read_debug_metadata(const ModuleTables& tables, ir::Module& module) {
  const MetadataId units = id_of(tables, {"llvm.dbg.cu", "llvm.dbg.cu"_word});
  if (!units) return;
  ir::Metadata& metadata = module.metadata;
  NodeParser(tables, metadata).read_all();
  metadata.units.assign(metadata.list(units).begin(), metadata.list(units).end());
  metadata.finish();
}

DebugRecordReader::DebugRecordReader(const ModuleTables& tables, ir::Function& function, Lexer& lexer,
                                     const LocalValues& values)
    : tables_(tables),
      metadata_(function.module().metadata),
      arena_(function.arena()),
      in_(lexer),
      values_(values),
      body_(function) {
  body_.set_subprogram(tables.bodies[function.id().index].subprogram);
}

// A worker cannot add nodes, so of those written in place it can use only locations and expressions.
MetadataId DebugRecordReader::take_node() {
  const MetadataId id = numbered_node(tables_, in_);
  skip_item(in_);
  return id;
}

// The value's name comes last, after a type of any shape.
ir::Value DebugRecordReader::take_value() {
  Token last;
  for (; !at_end_of_item(in_); in_.skip()) last = in_.token();
  return last.kind == TokenKind::local ? values_.find_value(last.name) : ir::Value();
}

Span<const u64> DebugRecordReader::take_expression() {
  if (!accept_node(in_, "DIExpression"_word)) return metadata_.expression(take_node());
  Vec<u64> operations(arena_);
  take_operations(in_, operations);
  return operations;
}

std::optional<ir::Location> DebugRecordReader::take_location() {
  if (accept_node(in_, "DILocation"_word)) return take_location_fields(in_, [&] { return take_node(); });
  const ir::Location* location = metadata_.location(numbered_node(tables_, in_));
  if (!in_.take_name(TokenKind::metadata, "a location").is_number() && in_.at('(')) in_.skip();
  return location ? std::optional(*location) : std::nullopt;
}

void DebugRecordReader::read_location() {
  const MetadataId id = numbered_node(tables_, in_);
  if (id && id == last_location_) {
    in_.advance();
    return body_.locate_as_before();
  }
  if (const std::optional<ir::Location> location = take_location()) {
    last_location_ = id;
    body_.locate(*location);
  }
}

void DebugRecordReader::read_record() {
  const u64 kind = in_.take_name(TokenKind::hashed, "a debug record").hash;
  if (!is_wanted() || (kind != "dbg_declare"_word && kind != "dbg_assign"_word)) return in_.skip_brackets();
  in_.expect('(');
  read_variable(kind == "dbg_assign"_word, false);
  in_.expect(')');
}

void DebugRecordReader::read_call(std::string_view intrinsic, const char* arguments) {
  if (!is_wanted() || !(is_declaring_intrinsic(intrinsic) || is_assigning_intrinsic(intrinsic))) return;
  const char* resume = in_.token().start;
  in_.seek(arguments);
  read_variable(is_assigning_intrinsic(intrinsic), true);
  in_.seek(resume);
}

void DebugRecordReader::read_variable(bool is_assignment, bool is_call) {
  auto next = [&] {
    in_.expect(',');
    if (is_call) in_.expect_word("metadata");
    return this;
  };
  BodyMetadata::Record record{.address = take_value()};
  record.variable = next()->take_node();
  record.expression = next()->take_expression();
  if (is_assignment) {
    next()->take_node();
    record.address = next()->take_value();
    record.address_expression = next()->take_expression();
  }
  if (!is_call) record.inlined_at = next()->take_location().value_or(ir::Location()).inlined_at;
  body_.add(record);
}

}  // namespace lathe::read::text
