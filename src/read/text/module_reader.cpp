// Anything at the top level may name what comes later, so it is read twice. The first pass skips whatever is in
// brackets, and only finds where each entity starts and what it is called. The second parses them, kind by kind.
//
// Workers cannot add to the table of types. So while the first pass skips a body it notes each `[` and `{`, and those
// that open a type are parsed here, ahead of time.

#include "read/text/module_reader.h"

#include <utility>

#include "read/text/debug_metadata.h"
#include "read/text/function_reader.h"

namespace lathe::read::text {
namespace {

using ir::Global;
using ir::GlobalId;
using ir::GlobalKind;
using ir::Linkage;

std::optional<Linkage> linkage(u64 word) {
  switch (word) {
    case "external"_word: return Linkage::external;
    case "available_externally"_word: return Linkage::available_externally;
    case "linkonce"_word: return Linkage::link_once;
    case "linkonce_odr"_word: return Linkage::link_once_odr;
    case "weak"_word: return Linkage::weak;
    case "weak_odr"_word: return Linkage::weak_odr;
    case "common"_word: return Linkage::common;
    case "extern_weak"_word: return Linkage::extern_weak;
    case "internal"_word: return Linkage::internal;
    case "private"_word: return Linkage::private_;
    default: return std::nullopt;
  }
}

class ModuleParser final : private Parser, private Lexer::BracketVisitor {
 public:
  explicit ModuleParser(ModuleTables& tables)
      : Parser(tables, tables.builder.module.arena),
        filled_(tables),
        builder_(tables.builder),
        module_(tables.builder.module),
        comdats_(tables.builder.arena) {}

  void read(const LayoutSource& layouts) {
    try {
      for (seek(statement_ = tables_.source.data()); !at(TokenKind::end);) index_entity();
      statement_ = layout_position_ ? layout_position_ : tables_.source.data();
      builder_.set_layout(layout_, layouts);
      for (u32 i = 0; i < tables_.types.size(); ++i) {
        seek(statement_ = tables_.types[i].definition);
        named_type(tables_.types.name(i));
      }
      for (const char* group : groups_) read_attribute_group(group);
      for (const GlobalId id : module_.global_ids()) read_global(id);
      for (const char* bracket : brackets_in_bodies_) read_if_type(bracket);
      read_module_flags();
      read_debug_metadata(tables_, module_);
      for (const GlobalId id : module_.global_ids()) {
        if (id.index < extents_.size()) statement_ = extents_[id.index].start;
        builder_.finish(id);
      }
    } catch (Error& error) {
      locate(error, statement_);
      throw;
    }
  }

 private:
  struct Extent {
    const char* start;
    const char* end;  // Where the next entity starts, or the function's body.
  };

  // The first pass.

  bool at_entity() const {
    switch (word()) {
      case 0:
        return at(TokenKind::end) || (token().kind >= TokenKind::local && !at(TokenKind::hashed) && peek() == '=');
      case "target"_word: return peek() != '(';
      case "define"_word:
      case "declare"_word:
      case "attributes"_word:
      case "source_filename"_word:
      case "module"_word:
      case "uselistorder"_word:
      case "uselistorder_bb"_word: return true;
      default: return false;
    }
  }

  void skip_entity() {
    while (!at_entity()) skip();
  }

  void index_entity() {
    const Token first = token();
    statement_ = first.start;
    if (!at_entity()) fail_expected("a definition or a declaration");
    advance();
    if (first.kind == TokenKind::word) return index_keyword_entity(first.name.hash);
    expect('=');
    switch (first.kind) {
      case TokenKind::global:
        add_global(first, GlobalKind::variable);
        skip_entity();
        extents_.push_back({first.start, token().start});
        return;
      case TokenKind::local:
        expect_word("type");
        define(filled_.types, first).definition = token().start;
        return skip_entity();
      case TokenKind::metadata: define(filled_.metadata, first) = token().start; return skip_metadata();
      case TokenKind::comdat: return read_comdat(first);
      default: return skip_entity();
    }
  }

  void index_keyword_entity(u64 keyword) {
    switch (keyword) {
      case "define"_word:
      case "declare"_word: return index_function(keyword == "define"_word);
      case "attributes"_word:
        groups_.push_back(token().start);
        take_name(TokenKind::hashed, "the number of an attribute group");
        expect('=');
        return skip();
      case "source_filename"_word:
        expect('=');
        module_.source_name = take_string();
        return;
      case "module"_word:
        expect_word("asm");
        module_.assembly += take_string();
        if (!module_.assembly.empty() && !module_.assembly.ends_with('\n')) module_.assembly += '\n';
        return;
      case "target"_word: return read_target();
      default: return skip_entity();
    }
  }

  template <typename Entry>
  Entry& define(NameTable<Entry>& table, const Token& name) {
    const u32 known = table.size();
    const u32 index = table.intern(name.name);
    if (index < known) fail_at(name.start, concat(*name.start, name.name, " is defined twice"));
    return table[index];
  }

  GlobalId add_global(const Token& name, GlobalKind kind) {
    filled_.bodies.emplace_back();
    return define(filled_.globals, name) = builder_.add_global(name.name.text, kind);
  }

  void index_function(bool is_defined) {
    while (!at(TokenKind::global) && !at_entity()) skip();
    if (!at(TokenKind::global)) fail_at(statement_, "expected the function's name");
    const GlobalId id = add_global(token(), GlobalKind::function);
    module_[id].is_defined = is_defined;
    advance();
    while (!at_entity() && !(is_defined && at('{'))) {
      // These are followed by braces that are not the body's.
      if (word() == "prefix"_word || word() == "prologue"_word) unsupported(token().name.text, " data");
      at('!') ? skip_metadata() : skip();
    }
    extents_.push_back({statement_, token().start});
    if (!is_defined) return;
    if (!at('{')) fail_expected("the function's body");
    ModuleTables::Body& body = filled_.bodies[id.index];
    body.start = token().start;
    skip_brackets(this);
    body.size = token().start - body.start;
    if (!fits_unsigned(body.size, 31)) unsupported("a function of more than 2 GB of text");
  }

  void visit(const char* bracket) override {
    // Most square brackets belong to phis, and LLVM starts those with a space and a name.
    const bool is_phi = *bracket == '[' && bracket[1] == ' ' && bracket[2] == '%';
    if (!is_phi && bracket[-1] != '!') brackets_in_bodies_.push_back(bracket);
  }

  void read_target() {
    const bool is_triple = accept("triple"_word);
    if (!is_triple && !accept("datalayout"_word)) fail_expected("'triple' or 'datalayout'");
    expect('=');
    if (is_triple) {
      module_.triple = take_string();
    } else {
      layout_position_ = token().start;
      layout_ = take_string();
    }
  }

  void read_comdat(const Token& name) {
    expect_word("comdat");
    const bool deduplicates = accept("any"_word);
    if (!deduplicates && !accept("nodeduplicate"_word)) unsupported("a comdat that is not `any` or `nodeduplicate`");
    define(comdats_, name) = builder_.add_comdat(name.name.text, deduplicates);
  }

  ConstantPool& pool() override { return builder_.constants; }

  // Types.

  Type named_type(const Name& name) override {
    if (!tables_.types.find(name)) return {};
    const u32 index = filled_.types.intern(name);
    if (!tables_.types[index].type.is_void()) return tables_.types[index].type;
    if (std::exchange(filled_.types[index].is_started, true)) fail("the type %", name, " holds itself");
    const char* resume = token().start;
    const bool was_defining = std::exchange(is_defining_type_, true);
    seek(tables_.types[index].definition);
    const Type type = accept("opaque"_word) ? struct_type({}, false) : parse_value_type();
    if (!at_entity()) fail_expected("a definition or a declaration");
    is_defining_type_ = was_defining;
    seek(resume);
    return filled_.types[index].type = type;
  }

  Type struct_type(Span<const Type> members, bool is_packed) override {
    return module_.types.struct_of(members, is_packed);
  }
  Type array_type(Type element, u64 count) override { return module_.types.array_of(element, count); }

  // The bracket may also open a constant, an operand of a phi or a list of labels.
  void read_if_type(const char* bracket) {
    seek(statement_ = bracket);
    if (accept('[')) {
      if (!at(TokenKind::integer) || peek() != 'x') return;
    } else {
      advance();
      if (at(TokenKind::integer)) return;
      if (!at('}')) parse_type();
      if (!at(',') && !at('}')) return;
      const char* before = bracket - 1;
      while (*before == ' ' || *before == '\t') --before;
      if (*before == '<') bracket = before;
    }
    seek(bracket);
    parse_type();
  }

  // Globals.

  void read_attribute_group(const char* position) {
    seek(statement_ = position);
    AttributeSet& group = filled_.attribute_groups[filled_.attribute_groups.intern(token().name)];
    advance();
    expect('=');
    expect('{');
    group.merge(parse_attributes());
    if (!at('}')) fail_expected("an attribute");
  }

  Constant block_address(Type type, GlobalId function) override {
    const char* position = token().start;
    const Name block = take_name(TokenKind::local, "a block's name");
    const GlobalId label = builder_.add_label(function);
    filled_.bodies[function.index].labels.push_back({block, position, label});
    return Constant::of(Constant::Kind::global, type, label.index);
  }

  void read_global(GlobalId id) {
    seek(statement_ = extents_[id.index].start);
    advance();
    if (module_[id].kind == GlobalKind::function) {
      read_function(id);
    } else {
      expect('=');
      const bool is_external = read_qualifiers(module_[id]);
      word() == "alias"_word || word() == "ifunc"_word ? read_alias(id) : read_variable(id, !is_external);
    }
    if (token().start != extents_[id.index].end) fail_expected("an attribute, or the next definition");
    pool().truncate(0);
  }

  // What comes before the type. True if it has a linkage that only declarations spell out.
  bool read_qualifiers(Global& global) {
    bool is_external = false;
    for (;;) {
      if (const std::optional<Linkage> stated = linkage(word())) {
        global.linkage = *stated;
        is_external = stated == Linkage::external || stated == Linkage::extern_weak;
      } else {
        switch (word()) {
          case "dso_local"_word: global.is_dso_local = true; break;
          case "hidden"_word: global.visibility = ir::Visibility::hidden; break;
          case "protected"_word: global.visibility = ir::Visibility::protected_; break;
          case "unnamed_addr"_word: global.has_unnamed_address = true; break;
          case "thread_local"_word: global.tls = read_tls_model(); continue;
          case "addrspace"_word: parse_address_space(); continue;
          case "appending"_word:
          case "default"_word:
          case "dso_preemptable"_word:
          case "dllimport"_word:
          case "dllexport"_word:
          case "local_unnamed_addr"_word: break;
          case "externally_initialized"_word: global.has_unseen_uses = true; break;
          default: return is_external;
        }
      }
      advance();
    }
  }

  ir::TlsModel read_tls_model() {
    using enum ir::TlsModel;
    advance();
    if (!accept('(')) return general_dynamic;
    const ir::TlsModel model = accept("localdynamic"_word)  ? local_dynamic
                               : accept("initialexec"_word) ? initial_exec
                               : accept("localexec"_word)   ? local_exec
                                                            : none;
    if (model == none) fail_expected("localdynamic, initialexec or localexec");
    expect(')');
    return model;
  }

  // What may follow both a variable and a function's parameters.
  bool read_placement(GlobalId id) {
    Global& global = module_[id];
    if (accept("section"_word)) {
      global.section = take_string();
    } else if (accept("align"_word)) {
      global.alignment = checked_alignment(take_unsigned());
    } else if (accept("partition"_word)) {
      take_string();
    } else if (word() == "code_model"_word) {
      unsupported("a variable with its own code model (@", global.name, ')');
    } else if (accept("comdat"_word)) {
      const bool is_named = accept('(');
      const Name name = is_named ? take_name(TokenKind::comdat, "a comdat") : tables_.globals.name(id.index);
      if (is_named) expect(')');
      if (!comdats_.find(name)) fail('$', name, " is not defined");
      global.comdat = *comdats_.find(name);
    } else {
      return false;
    }
    return true;
  }

  void read_attachment(GlobalId id) {
    if (take_name(TokenKind::metadata, "a property").hash == "dbg"_word) {
      const ir::MetadataId node = numbered_node(tables_, *this);
      if (module_[id].kind == GlobalKind::function) {
        filled_.bodies[id.index].subprogram = node;
      } else {
        module_.metadata.attachments.push_back({id, node});
      }
    }
    skip_metadata();
  }

  void read_variable(GlobalId id, bool is_defined) {
    module_[id].is_defined = is_defined;
    module_[id].is_constant = accept("constant"_word);
    if (!module_[id].is_constant && !accept("global"_word)) fail_expected("'global' or 'constant'");
    const Type type = parse_value_type();
    const ConstantId initializer = is_defined ? pool().add(parse_constant(type)) : ConstantId();
    while (accept(',')) {
      if (at(TokenKind::word) && token().name.text.find("sanitize_") != std::string_view::npos) {
        advance();
      } else if (!read_placement(id)) {
        read_attachment(id);
      }
    }
    parse_attributes();
    builder_.declare_variable(id, type);
    if (initializer) builder_.set_operand(id, initializer);
  }

  void read_alias(GlobalId id) {
    module_[id].kind = word() == "alias"_word ? GlobalKind::alias : GlobalKind::ifunc;
    advance();
    builder_.declare_alias(id, parse_type());
    expect(',');
    // An expression is written without its type.
    const bool is_bare = word() == "getelementptr"_word || word() == "bitcast"_word || word() == "inttoptr"_word ||
                         word() == "addrspacecast"_word;
    builder_.set_operand(id, pool().add(is_bare ? parse_constant(module_.pointer_type) : parse_typed_constant()));
    while (accept(','))
      if (!read_placement(id)) read_attachment(id);
  }

  void read_function(GlobalId id) {
    while (at(TokenKind::metadata)) read_attachment(id);
    read_qualifiers(module_[id]);
    const u64 convention = parse_calling_convention();
    AttributeList& attributes = *arena_.make(AttributeList{.result = parse_attributes().param});
    FunctionType& type = *arena_.make(FunctionType{parse_type()});
    parse_global();
    filled_.bodies[id.index].params = token().start;
    read_params(type, attributes);

    module_[id].has_unnamed_address = accept("unnamed_addr"_word);
    accept("local_unnamed_addr"_word);
    if (parse_address_space() != 0) unsupported("functions outside address space 0");
    const AttributeSet set = parse_attributes();
    attributes.function = set.function;
    module_[id].alignment = set.param.alignment;
    while (read_placement(id)) continue;
    if (word() == "gc"_word) unsupported("garbage collection (`gc` on @", module_[id].name, ')');
    if (accept("personality"_word)) builder_.set_operand(id, pool().add(parse_typed_constant()));
    while (module_[id].is_defined && at(TokenKind::metadata)) read_attachment(id);
    builder_.declare_function(id, type, attributes, convention);
  }

  void read_params(FunctionType& type, AttributeList& attributes) {
    Vec<Type> params(arena_);
    Vec<ParamAttributes> param_attributes(arena_);
    expect('(');
    parse_list(')', [&] {
      if (type.is_variadic) fail_expected("')'");
      type.is_variadic = accept('.');
      if (type.is_variadic) return;
      params.push_back(parse_type());
      parse_param_attributes(param_attributes, params.size() - 1);
      if (at(TokenKind::local)) advance();
    });
    type.params = params;
    attributes.params = param_attributes;
  }

  // Each flag is a tuple of a merging rule, a name and a value.
  void read_module_flags() {
    const char* const* flags = tables_.metadata.find({"llvm.module.flags", "llvm.module.flags"_word});
    if (!flags) return;
    seek(statement_ = *flags);
    if (!enter_tuple()) fail_expected("a tuple");
    parse_list('}', [&] {
      const char* flag = token().start;
      if (!enter_tuple()) fail_at(flag, "a module flag must be a tuple");
      parse_typed_constant();
      expect(',');
      const std::string_view name = parse_metadata_string();
      expect(',');
      if (word() == "i32"_word || word() == "i64"_word) {
        builder_.set_flag(name, parse_typed_constant().word(0));
      } else if (accept('!') && at(TokenKind::string)) {
        builder_.set_flag(name, take_string());
      }
      seek(flag);
      skip_metadata();
    });
  }

  ModuleTables& filled_;
  ModuleBuilder& builder_;
  ir::Module& module_;
  const char* statement_ = nullptr;  // Where an error is, unless it knows better.
  std::string_view layout_;
  const char* layout_position_ = nullptr;
  NameTable<ir::ComdatId> comdats_;
  std::vector<Extent> extents_;  // By GlobalId.
  std::vector<const char*> groups_;
  std::vector<const char*> brackets_in_bodies_;
};

std::string_view without_byte_order_mark(std::string_view source) {
  if (source.starts_with("\xff\xfe") || source.starts_with("\xfe\xff")) unsupported("text in UTF-16");
  return source.substr(source.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

}  // namespace

ModuleReader::ModuleReader(std::string_view source, const LayoutSource& layouts, ir::Module& module)
    : tables_(without_byte_order_mark(source), module) {
  ModuleParser(tables_).read(layouts);
}

void ModuleReader::read_body(ir::Function& function, u32 level) const { read_function_body(tables_, function, level); }

}  // namespace lathe::read::text
