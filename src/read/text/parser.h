// The grammar that a module's top level and its bodies have in common: types, constants and attributes.
//
// The methods are in three files: parse_types, parse_constants and parse_attributes.
#pragma once

#include <optional>
#include <vector>

#include "read/module_builder.h"
#include "read/text/name_table.h"

namespace lathe::read::text {

// What bodies refer to. It does not change once the module has been read.
struct ModuleTables {
  struct NamedType {
    const char* definition = nullptr;
    Type type;  // Void until the definition has been read.
    bool is_started = false;
  };
  // A block that an initialiser names.
  struct Label {
    Name block;
    const char* position;
    ir::GlobalId global;
  };
  struct Body {
    const char* params = nullptr;
    const char* start = nullptr;
    u64 size = 0;
    std::vector<Label> labels;
    ir::MetadataId subprogram;
  };

  ModuleTables(std::string_view text, ir::Module& module)
      : source(text),
        builder(module),
        globals(builder.arena),
        types(builder.arena),
        attribute_groups(builder.arena),
        metadata(builder.arena) {}

  std::string_view source;
  ModuleBuilder builder;
  NameTable<ir::GlobalId> globals;
  NameTable<NamedType> types;
  NameTable<AttributeSet> attribute_groups;
  NameTable<const char*> metadata;  // Where each node's definition continues after the `=`.
  std::vector<Body> bodies;         // By GlobalId.
};

class Parser : protected Lexer {
 protected:
  Parser(const ModuleTables& tables, Arena& arena);
  ~Parser() = default;

  virtual ConstantPool& pool() = 0;
  // Only the module's parser may add types.
  virtual Type named_type(const Name& name) = 0;
  virtual Type struct_type(Span<const Type> members, bool is_packed) = 0;
  virtual Type array_type(Type element, u64 count) = 0;
  // The current token is the block's name.
  virtual Constant block_address(Type type, ir::GlobalId function) = 0;

  // A comma that does not lead to a metadata attachment.
  bool accept_comma() { return at(',') && peek() != '!' && accept(','); }
  // Calls `parse_item` for each item up to the closing bracket, and moves past that.
  template <typename ParseItem>
  void parse_list(char close, ParseItem parse_item) {
    if (accept(close)) return;
    do parse_item();
    while (accept(','));
    if (!accept(close)) fail_expected(concat("',' or '", close, '\''));
  }

  // Types. A function type's details go to `function`, if it is given.
  Type parse_type(FunctionType* function = nullptr);
  Type parse_value_type();
  u64 parse_address_space();

  // Constants.
  Constant parse_constant(Type type);
  Constant parse_typed_constant() { return parse_constant(parse_value_type()); }
  ir::GlobalId parse_global();
  // Each of these takes its keyword if it is there.
  std::optional<ir::Op> accept_binary_op();
  std::optional<CastKind> accept_cast();
  u32 parse_flags(u32 allowed);
  ir::Predicate parse_predicate(bool is_float);

  // Attributes.
  AttributeSet parse_attributes();
  // Notes any attributes of the next parameter.
  void parse_param_attributes(Vec<ParamAttributes>& params, u32 index);
  u64 parse_calling_convention();

  // Metadata.
  void skip_metadata();
  // Moves to the first operand of the tuple that the current token names or opens. False if it is anything else.
  bool enter_tuple();
  // The current token is `!`.
  std::string_view parse_metadata_string();

  const ModuleTables& tables_;
  const ir::TypeTable& types_;
  bool is_defining_type_ = false;

 private:
  // Counts how deep the grammar has recursed.
  class Nesting {
   public:
    explicit Nesting(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > Constant::max_depth)
        unsupported("types or constants nested more than ", Constant::max_depth, " deep");
    }
    ~Nesting() { --depth_; }

   private:
    u32& depth_;
  };

  Type parse_base_type();
  Type parse_word_type();
  Type parse_struct_type(bool is_packed);
  Type parse_sequence_type(char close);
  FunctionType parse_function_type(Type result);
  bool skip_pointee();

  void require(bool suits_type, Type type, const char* position) const;
  Constant parse_word_constant(Type type);
  Constant parse_members(Type type);
  Constant parse_splat(Type type);
  Constant parse_string_constant(Type type);
  Constant parse_inline_asm(Type type);
  Constant parse_expression(Type type);
  Constant parse_cast_expression(CastKind kind, Type type);
  Constant parse_operands(Constant::Kind kind, Type type, u32 count, u32 detail = 0);
  Constant parse_element_pointer(Type type);

  bool parse_attribute(AttributeSet& set);
  u64 parse_memory_effects();

  Vec<Type> member_stack_;
  u32 depth_ = 0;
};

}  // namespace lathe::read::text
