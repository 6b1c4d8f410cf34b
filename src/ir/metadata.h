// A module's debug information: LLVM's graph of DI* nodes, as far as DWARF needs it.
//
// Readers decode all of it before the first body, those nodes too that bitcode keeps inside a function, so a
// MetadataId means the same on every thread. A module without debug information has no nodes.
//
// Nothing checks the graph. Instead every accessor takes any id, and gives an empty answer for one that is missing
// or of another kind. So faulty metadata describes less, and whatever follows links must limit how far it goes.
#pragma once

#include <string_view>
#include <vector>

#include "support/arena.h"

namespace lathe::ir {

using GlobalId = Id<struct GlobalTag>;
using MetadataId = Id<struct MetadataTag>;

enum class MetadataKind : u8 {
  other,  // Of no use here.
  string,
  number,
  list,
  location,
  expression,
  local_value,  // In bitcode, an operand of a variable record.
  // The rest are Entities.
  file,
  unit,
  name_space,
  basic_type,
  derived_type,  // Members and base classes too.
  composite_type,
  function_type,
  subrange,
  enumerator,
  template_parameter,
  subprogram,
  block,
  block_file,  // Changes the file, and is no scope of its own.
  global_variable,
  global_expression,  // Pairs a global variable with an expression on its address.
  local_variable,
  import,
};

struct Location {
  u32 line;
  u32 column;
  MetadataId scope;
  MetadataId inlined_at;
};

// An integer, or the bits of a floating-point number.
struct Number {
  u32 bits;
  u64 words[2];  // Low word first, zero-extended.
};

// A type, scope or variable. All kinds share one shape, so that one table can drive both readers.
struct Entity {
  // LLVM's DIFlags.
  enum Flag : u32 {
    access = 3,  // Private, protected or public.
    declaration_only = 1 << 2,
    virtual_base = 1 << 5,
    artificial = 1 << 6,
    explicit_ = 1 << 7,
    prototyped = 1 << 8,
    vector = 1 << 11,
    static_member = 1 << 12,
    lvalue_method = 1 << 13,
    rvalue_method = 1 << 14,
    exports_symbols = 1 << 15,
    bit_field = 1 << 19,
    no_return = 1 << 20,
    passed_by_value = 1 << 22,
    passed_by_reference = 1 << 23,
    enum_class = 1 << 24,
  };
  // LLVM's DISPFlags, which here serve other kinds too.
  enum Trait : u32 {
    virtuality = 3,  // DWARF's number.
    local = 1 << 2,
    definition = 1 << 3,
    main = 1 << 8,
    deleted = 1 << 9,
    is_unsigned = 1 << 30,  // An enumerator.
    is_inline = 1U << 31,   // A namespace.
  };

  bool has(Flag flag) const { return flags & flag; }
  bool has(Trait trait) const { return traits & trait; }

  MetadataKind kind = MetadataKind::other;
  u16 tag = 0;  // DWARF's.
  u32 flags = 0;
  u32 traits = 0;
  u32 line = 0;
  // A basic type's encoding, a unit's language, a parameter's position from 1, or the line of a subprogram's brace.
  u32 number = 0;
  u32 alignment = 0;  // In bits, as are the next two.
  u64 size = 0;       // For a unit, how much it describes: 0 is nothing.
  u64 offset = 0;     // For an enumerator, its value. For a virtual function, its place in the table.
  MetadataId name;    // For a unit, its producer.
  // For a file, its directory. For a unit, the name of its split DWARF file.
  MetadataId linkage_name;
  MetadataId scope;
  MetadataId file;
  MetadataId type;  // What it has or is derived from. For an import, what it names.
  MetadataId unit;
  // A unit uses the last four for its lists of enumerations, retained types, globals and imports.
  MetadataId elements;   // Members, or a function type's result and parameters. For a subrange, its count.
  MetadataId templates;  // For a subrange, its lower bound.
  // A constant value; the class of a member pointer, of a virtual function or of a virtual table; a subrange's upper
  // bound; or the expression of a global_expression.
  MetadataId extra;
  // Where a subprogram or static member was declared; a variant part's discriminant; a global_expression's variable.
  MetadataId declaration;
};

class Metadata {
 public:
  // The deepest nest of scopes that is followed.
  static constexpr u32 max_depth = 4096;

  struct Attachment {
    GlobalId global;
    MetadataId expression;  // A global_expression.
  };

  u32 size() const { return nodes_.size(); }
  u64 string_bytes() const { return string_bytes_; }

  MetadataKind kind(MetadataId id) const { return id.index < size() ? nodes_[id.index].kind : MetadataKind::other; }
  const Entity& operator[](MetadataId id) const {
    return kind(id) >= MetadataKind::file ? *static_cast<const Entity*>(nodes_[id.index].data) : no_entity;
  }
  std::string_view string(MetadataId id) const {
    const Span<const char> text = contents<char>(id, MetadataKind::string);
    return {text.data(), text.size()};
  }
  Span<const MetadataId> list(MetadataId id) const { return contents<MetadataId>(id, MetadataKind::list); }
  // DWARF's operations and LLVM's own, each followed by its operands.
  Span<const u64> expression(MetadataId id) const { return contents<u64>(id, MetadataKind::expression); }
  // These three may give null.
  const Number* number(MetadataId id) const { return contents<Number>(id, MetadataKind::number).data(); }
  const Location* location(MetadataId id) const { return contents<Location>(id, MetadataKind::location).data(); }
  const u32* local_value(MetadataId id) const {
    return kind(id) == MetadataKind::local_value ? &nodes_[id.index].count : nullptr;
  }

  // The scope itself, or for a block_file the scope that it is in.
  MetadataId true_scope(MetadataId scope) const;
  // The class or local scope whose description holds this entity's, if any.
  MetadataId owner(const Entity& entity) const;
  // What is declared in a class, subprogram or block, in order of id. A class's `elements` may repeat some.
  Span<const MetadataId> children(MetadataId scope) const;

  // For readers, which add a node, define it then or later, and at last call `finish`.
  MetadataId add() {
    nodes_.emplace_back();
    return MetadataId(size() - 1);
  }
  void reserve(size_t count) { nodes_.reserve(count); }
  // The characters must live as long as the module.
  void define_string(MetadataId id, std::string_view text) {
    string_bytes_ += text.size();
    define(id, MetadataKind::string, text.data(), text.size());
  }
  void define_number(MetadataId id, const Number& number) { define(id, MetadataKind::number, arena.make(number), 1); }
  void define_location(MetadataId id, const Location& at) { define(id, MetadataKind::location, arena.make(at), 1); }
  void define_local_value(MetadataId id, u32 value) { define(id, MetadataKind::local_value, nullptr, value); }
  void define_expression(MetadataId id, Span<const u64> operations) {
    define(id, MetadataKind::expression, arena.copy(operations).data(), operations.size());
  }
  // These two return what the reader is to fill in.
  Span<MetadataId> define_list(MetadataId id, u32 count) {
    MetadataId* members = arena.allocate<MetadataId>(count);
    define(id, MetadataKind::list, members, count);
    return {members, count};
  }
  Entity& define_entity(MetadataId id, MetadataKind kind, u16 tag) {
    Entity* entity = arena.make(Entity{.kind = kind, .tag = tag});
    define(id, kind, entity, 1);
    return *entity;
  }
  // Drops the units that describe nothing, refuses split DWARF, and finds each scope's children.
  void finish();

  Arena arena;
  std::vector<MetadataId> units;  // Empty if there is nothing to describe.
  std::vector<Attachment> attachments;
  u32 dwarf_version = 4;

 private:
  struct Node {
    MetadataKind kind = MetadataKind::other;
    u32 count = 0;
    const void* data = nullptr;
  };
  static const Entity no_entity;

  void define(MetadataId id, MetadataKind kind, const void* data, size_t count) {
    nodes_[id.index] = {kind, static_cast<u32>(count), data};
  }
  template <typename T>
  Span<const T> contents(MetadataId id, MetadataKind expected) const {
    if (kind(id) != expected) return {};
    return {static_cast<const T*>(nodes_[id.index].data), nodes_[id.index].count};
  }

  std::vector<Node> nodes_;
  u64 string_bytes_ = 0;
  std::vector<u32> first_child_;  // By scope, and one more: where its run of `children_` starts.
  std::vector<MetadataId> children_;
};

}  // namespace lathe::ir
