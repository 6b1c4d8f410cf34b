// Parses instructions and hands them to a BodyBuilder.
//
// Values and blocks share one table of names. One that is used before it is defined gets its entry at once: a block is
// given its id, and a value a placeholder, unless it is only a phi that wants it.

#include "read/text/function_reader.h"
#include "ir/tracer.h"

#include <algorithm>
#include <utility>

#include "read/alias_tags.h"
#include "read/body_builder.h"
#include "read/text/debug_metadata.h"

namespace lathe::read::text {
namespace {

using ir::Access;
using ir::Ordering;

// In the order of RmwOp and of Ordering.
constexpr std::string_view rmw_keywords[] = {
    "xchg", "add",  "sub",  "and",  "nand",      "or",        "xor",       "max",      "min",      "umax",    "umin",
    "fadd", "fsub", "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum"};
constexpr std::string_view ordering_keywords[] = {"",        "unordered", "monotonic", "acquire",
                                                  "release", "acq_rel",   "seq_cst"};

class FunctionReader final : private Parser, private OperandSource, private LocalValues, private TagSource {
 public:
  FunctionReader(const ModuleTables& tables, ir::Function& function, u32 level)
      : Parser(tables, function.arena()),
        function_(function),
        text_(tables.bodies[function.id().index]),
        body_(tables.builder, function, level, *this, tables.builder.constants.end()),
        locals_(arena_),
        statements_(arena_),
        operands_(arena_),
        targets_(arena_),
        indices_(arena_),
        param_types_(arena_),
        param_attributes_(arena_),
        debug_(tables, function, *this, *this) {}

  void read() {
    try {
      read_params();
      seek(text_.start);
      expect('{');
      do read_block();
      while (!at('}') && word() != "uselistorder"_word);
      statement_ = text_.params;
      for (const ModuleTables::Label& label : text_.labels)
        function_.labels.push_back({block(label.block, label.position), label.global});
      for (u32 i = 0; i < locals_.size(); ++i)
        if (!locals_[i].is_defined) fail_at(locals_[i].first_use, concat('%', locals_.name(i), " is not defined"));
      body_.finish();
    } catch (Error& error) {
      locate(error, statement_);
      throw;
    }
  }

 private:
  struct Local {
    Value value;
    BlockId block;
    const char* first_use = nullptr;
    bool is_defined = false;
  };
  struct Statement {
    u32 first_instruction;
    const char* position;
  };

  // A phi's operand is the number of a local, or this plus a ConstantId.
  static constexpr u32 constant_reference = 1U << 31;

  // What the base classes ask for.

  ConstantPool& pool() override { return body_.constants; }

  Type named_type(const Name& name) override {
    const ModuleTables::NamedType* named = tables_.types.find(name);
    return named ? named->type : Type();
  }
  Type struct_type(Span<const Type> members, bool is_packed) override {
    return foreseen(types_.find_struct(members, is_packed));
  }
  Type array_type(Type element, u64 count) override { return foreseen(types_.find_array(element, count)); }
  static Type foreseen(Type type) {
    if (type.is_void()) unsupported("a comment or a line break inside the opening of a type");
    return type;
  }

  Constant block_address(Type type, GlobalId function) override {
    if (function != function_.id()) unsupported("the address of a block in another function");
    return Constant::of(Constant::Kind::block_address, type, parse_block_name().index);
  }

  Value phi_operand(u32 reference, Type) override {
    if (reference >= constant_reference) return body_.materialize(pool()[ConstantId(reference - constant_reference)]);
    if (locals_[reference].block) fail_at(locals_[reference].first_use, "a phi's operand is a block, not a value");
    return locals_[reference].value;
  }

  // A reference to metadata is its distance from the start of the body.
  std::string_view metadata_string(u32 reference) override {
    const char* resume = token().start;
    seek(text_.start + reference);
    const std::string_view text = parse_metadata_string();
    seek(resume);
    return text;
  }

  Value find_value(const Name& name) const override {
    const Local* local = locals_.find(name);
    return local ? local->value : Value();
  }

  void blame(Value instruction) override {
    for (const Statement& statement : statements_)
      if (statement.first_instruction <= instruction.index) statement_ = statement.position;
  }

  // Names.

  u32 mention(const Name& name, const char* position) {
    const u32 index = locals_.intern(name);
    if (!locals_[index].first_use) locals_[index].first_use = position;
    return index;
  }

  // What has no name takes the next number. Numbers may be left out, but must rise.
  Local& define(std::optional<Name> stated) {
    const Name name = stated.value_or(Name{{}, next_number_});
    Local& local = locals_[mention(name, statement_)];
    if (local.is_defined) fail('%', name, " is defined twice");
    if (name.is_number() && name.hash < next_number_) fail("expected a number of at least %", next_number_);
    if (name.is_number()) next_number_ = name.hash + 1;
    local.is_defined = true;
    return local;
  }

  void define_value(std::optional<Name> name, Value value) {
    Local& local = define(name);
    if (local.block) fail_at(local.first_use, "this is used as a block, but defined as a value");
    if (local.value) body_.resolve(local.value, value);
    local.value = value;
  }

  BlockId block_of(Local& local, const char* position) {
    if (local.value) fail_at(position, "this name is used both for a block and for a value");
    if (!local.block) local.block = body_.build.new_block();
    return local.block;
  }
  BlockId block(const Name& name, const char* position) { return block_of(locals_[mention(name, position)], position); }

  std::optional<Name> accept_name(TokenKind kind) {
    return at(kind) ? std::optional(take_name(kind, "")) : std::nullopt;
  }

  // Operands.

  BlockId parse_block_name() {
    const char* position = token().start;
    return block(take_name(TokenKind::local, "a block's name"), position);
  }
  BlockId parse_label() {
    expect_word("label");
    return parse_block_name();
  }
  void parse_labels() {
    expect('[');
    parse_list(']', [&] { targets_.push_back(parse_label()); });
  }

  Value parse_value(Type type) {
    if (!at(TokenKind::local)) return body_.materialize(parse_constant(type));
    Local& local = locals_[mention(token().name, token().start)];
    if (local.block) fail_at(token().start, concat('%', token().name, " is a block, not a value"));
    if (!local.value) local.value = body_.build.placeholder(type);
    if (body_.type(local.value) != type) {
      fail_at(token().start, concat('%', token().name, " has type ", spell(types_, body_.type(local.value)), ", not ",
                                    spell(types_, type)));
    }
    advance();
    return body_.use(local.value);
  }
  Value parse_operand() { return parse_value(parse_value_type()); }
  Value parse_next_operand() {
    expect(',');
    return parse_operand();
  }
  // The two operands that follow one type.
  std::pair<Value, Value> parse_pair() {
    const Type type = parse_value_type();
    const Value a = parse_value(type);
    expect(',');
    return {a, parse_value(type)};
  }
  Span<const u64> parse_indices() {
    indices_.clear();
    while (accept_comma()) indices_.push_back(take_unsigned());
    return indices_;
  }
  u32 parse_keyword(Span<const std::string_view> keywords, std::string_view description) {
    const auto found = at(TokenKind::word) ? std::ranges::find(keywords, token().name.text) : keywords.end();
    if (found == keywords.end()) fail_expected(description);
    advance();
    return found - keywords.begin();
  }

  // Statements.

  void read_params() {
    seek(text_.params);
    expect('(');
    for (u32 i = 0; i < function_.signature.params.size(); ++i) {
      statement_ = token().start;
      parse_type();
      parse_attributes();
      operands_.push_back(body_.build.argument(i));
      define_value(accept_name(TokenKind::local), operands_.back());
      accept(',');
    }
  }

  void read_block() {
    statement_ = token().start;
    const BlockId block = block_of(define(accept_name(TokenKind::label)), statement_);
    body_.start_block(block);
    if (function_.order.size() == 1) body_.assume_parameter_ranges(operands_);
    while (body_.build.current_block()) {
      if (at(TokenKind::hashed)) {
        read_debug_record();
      } else {
        read_statement(block);
      }
    }
  }

  void read_debug_record() {
    if (!token().name.text.starts_with("dbg_") || peek() != '(') fail_expected("an instruction");
    debug_.read_record();
  }

  void read_statement(BlockId block) {
    statement_ = token().start;
    statements_.push_back({function_.insts.size(), statement_});
    const std::optional<Name> name = accept_name(TokenKind::local);
    if (name) expect('=');
    debug_.start_instruction();
    const Value result = read_instruction();
    if (result) {
      define_value(name, result);
    } else if (name) {
      fail("this instruction has no result to name");
    }
    while (accept(',')) {
      const Name kind = take_name(TokenKind::metadata, "a metadata attachment");
      if (kind.hash == "prof"_word && !body_.build.current_block() && body_.build.is_optimizing()) read_weights(block);
      if (kind.hash == "tbaa"_word && body_.is_unoptimized()) read_alias_tag();
      kind.hash == "dbg"_word && debug_.is_wanted() ? debug_.read_location() : skip_metadata();
    }
    if (ir::Tracer* tracer = function_.tables().tracer)
      tracer->parsed({statement_, token().start}, function_, Value(statements_.back().first_instruction), result);
  }

  void read_alias_tag() {
    if (!at(TokenKind::metadata) || function_.insts.size() == statements_.back().first_instruction) return;
    const u32 known = alias_classes_.size();
    const u32 index = alias_classes_.intern(token().name);
    if (index == known) {
      const char* resume = token().start;
      alias_classes_[index] = classify_tag(*this, node_position());
      seek(resume);
    }
    body_.set_alias_class(Value(function_.insts.size() - 1), alias_classes_[index]);
  }

  // A node is known by where in the source it is spelled out.
  u64 node_position() const {
    const char* const* definition = at(TokenKind::metadata) ? tables_.metadata.find(token().name) : nullptr;
    return (definition ? *definition : token().start) - tables_.source.data();
  }
  Span<const u64> operands(u64 node) override {
    seek(tables_.source.data() + node);
    Vec<u64> positions(arena_);
    if (!enter_tuple()) return {};
    parse_list('}', [&] {
      positions.push_back(node_position());
      while (!at(',') && !at('}') && !at(TokenKind::end)) skip();
    });
    return positions;
  }
  std::string_view string(u64 node) override {
    seek(tables_.source.data() + node);
    return accept('!') && at(TokenKind::string) ? take_string() : "";
  }
  std::optional<u64> number(u64 node) override {
    seek(tables_.source.data() + node);
    return word() == "i64"_word ? std::optional(parse_typed_constant().word(0)) : std::nullopt;
  }

  void read_weights(BlockId block) {
    const char* resume = token().start;
    if (enter_tuple() && at('!') && parse_metadata_string() == "branch_weights") {
      Vec<u32> weights(arena_);
      while (accept(',')) {
        if (at('!')) {
          skip_metadata();
        } else {
          weights.push_back(std::min(parse_typed_constant().word(0), low_mask(32)));
        }
      }
      body_.set_weights(block, weights);
    }
    seek(resume);
  }

  // Gives the result, if there is one.
  Value read_instruction() {
    if (const std::optional<Op> op = accept_binary_op()) return read_binary(*op);
    if (const std::optional<CastKind> kind = accept_cast()) return read_cast(*kind);
    const char* start = token().start;
    const Name opcode = take_name(TokenKind::word, "an instruction");
    switch (opcode.hash) {
      case "fneg"_word: return read_negate();
      case "icmp"_word: return read_compare(false);
      case "fcmp"_word: return read_compare(true);
      case "select"_word: return read_select();
      case "freeze"_word: return body_.freeze(parse_operand());
      case "getelementptr"_word: return read_element_pointer();
      case "extractelement"_word: return read_extract_lane();
      case "insertelement"_word: return read_insert_lane();
      case "shufflevector"_word: return read_shuffle();
      case "extractvalue"_word: return read_extract_value();
      case "insertvalue"_word: return read_insert_value();
      case "alloca"_word: return read_allocate();
      case "load"_word: return read_load();
      case "atomicrmw"_word: return read_atomic_rmw();
      case "cmpxchg"_word: return read_cmpxchg();
      case "va_arg"_word: return read_next_variadic();
      case "phi"_word: return read_phi();
      case "landingpad"_word: return read_landing_pad();
      case "call"_word: return read_call(ir::TailCall::no);
      case "notail"_word:
        expect_word("call");
        read_call_site().forbids_tail_call = true;
        return body_.call();
      case "tail"_word: expect_word("call"); return read_call(ir::TailCall::allowed);
      case "musttail"_word: expect_word("call"); return read_call(ir::TailCall::required);
      case "invoke"_word: return read_invoke();
      case "callbr"_word: return read_call_br();
      case "store"_word: read_store(); break;
      case "fence"_word: body_.fence(parse_scope_and_ordering(Access())); break;
      case "ret"_word: read_ret(); break;
      case "br"_word: read_br(); break;
      case "switch"_word: read_switch(); break;
      case "indirectbr"_word: read_indirect_br(); break;
      case "resume"_word: body_.resume(parse_operand()); break;
      case "unreachable"_word: body_.unreachable(); break;
      case "cleanupret"_word:
      case "catchret"_word:
      case "catchpad"_word:
      case "cleanuppad"_word:
      case "catchswitch"_word: unsupported("exception handling with funclets");
      default: fail_at(start, concat("unknown instruction '", opcode, '\''));
    }
    return {};
  }

  // Values.

  Value read_binary(Op op) {
    const u32 flags = parse_flags(allowed_flags(op));
    const auto [a, b] = parse_pair();
    return body_.binary(op, a, b, flags);
  }

  Value read_cast(CastKind kind) {
    const u32 flags = parse_flags(allowed_flags(kind));
    const Value source = parse_operand();
    expect_word("to");
    return body_.cast(kind, source, parse_value_type(), flags);
  }

  Value read_negate() {
    const u32 flags = parse_flags(fast_math_flags);
    return body_.negate(parse_operand(), flags);
  }

  Value read_compare(bool is_float) {
    const u32 flags = parse_flags(is_float ? fast_math_flags : 0);
    const ir::Predicate predicate = parse_predicate(is_float);
    const auto [a, b] = parse_pair();
    return body_.compare(static_cast<u64>(predicate), a, b, flags);
  }

  Value read_select() {
    parse_flags(fast_math_flags);
    const Value condition = parse_operand();
    const Value a = parse_next_operand();
    return body_.select(condition, a, parse_next_operand());
  }

  Value read_element_pointer() {
    const bool in_bounds = parse_flags(element_pointer_flags) & ir::flag::in_bounds;
    const Type source = parse_value_type();
    const Value base = parse_next_operand();
    operands_.clear();
    while (accept_comma()) operands_.push_back(parse_operand());
    return body_.element_pointer(source, base, operands_, in_bounds);
  }

  Value read_extract_lane() {
    const Value vector = parse_operand();
    return body_.extract_lane(vector, parse_next_operand());
  }

  Value read_insert_lane() {
    const Value vector = parse_operand();
    const Value element = parse_next_operand();
    return body_.insert_lane(vector, element, parse_next_operand());
  }

  Value read_shuffle() {
    const Value a = parse_operand();
    const Value b = parse_next_operand();
    expect(',');
    return body_.shuffle(a, b, parse_typed_constant());
  }

  Value read_extract_value() {
    const Value aggregate = parse_operand();
    return body_.extract_value(aggregate, parse_indices());
  }

  Value read_insert_value() {
    const Value aggregate = parse_operand();
    const Value element = parse_next_operand();
    return body_.insert_value(aggregate, element, parse_indices());
  }

  // Memory.

  Value read_allocate() {
    if (word() == "inalloca"_word || word() == "swifterror"_word) unsupported("inalloca and swifterror");
    const Type element = parse_value_type();
    Value count;
    u64 alignment = 0;
    while (accept_comma()) {
      if (accept("align"_word)) {
        alignment = checked_alignment(take_unsigned());
      } else if (word() != "addrspace"_word) {
        count = parse_operand();
      } else if (parse_address_space() != 0) {
        unsupported("an alloca outside address space 0");
      }
    }
    return body_.allocate(element, count, alignment);
  }

  Access parse_volatility() {
    Access access;
    access.is_volatile = accept("volatile"_word);
    return access;
  }
  Ordering parse_ordering() { return static_cast<Ordering>(parse_keyword(ordering_keywords, "an atomic ordering")); }
  Access parse_scope_and_ordering(Access access) {
    if (accept("syncscope"_word)) {
      expect('(');
      access.single_thread = take_string() == "singlethread";
      expect(')');
    }
    access.ordering = parse_ordering();
    return access;
  }
  // An atomic access is aligned to its size unless it says otherwise.
  Access parse_alignment(Access access, Type accessed) {
    u64 alignment = 0;
    if (accept_comma()) {
      expect_word("align");
      alignment = checked_alignment(take_unsigned());
    } else {
      alignment = access.ordering == Ordering::not_atomic ? types_.alignment(accessed) : types_.size(accessed) | 1;
    }
    access.align_log2 = floor_log2(alignment);
    return access;
  }

  Value read_load() {
    const bool is_atomic = accept("atomic"_word);
    const Access access = parse_volatility();
    const Type type = parse_value_type();
    const Value address = parse_next_operand();
    return body_.load(type, address, parse_alignment(is_atomic ? parse_scope_and_ordering(access) : access, type));
  }

  void read_store() {
    const bool is_atomic = accept("atomic"_word);
    const Access access = parse_volatility();
    const Value value = parse_operand();
    const Value address = parse_next_operand();
    body_.store(value, address,
                parse_alignment(is_atomic ? parse_scope_and_ordering(access) : access, body_.type(value)));
  }

  Value read_atomic_rmw() {
    Access access = parse_volatility();
    access.rmw = static_cast<ir::RmwOp>(parse_keyword(rmw_keywords, "an atomic operation"));
    const Value address = parse_operand();
    const Value value = parse_next_operand();
    return body_.atomic_rmw(address, value, parse_alignment(parse_scope_and_ordering(access), body_.type(value)));
  }

  Value read_cmpxchg() {
    accept("weak"_word);  // A strong exchange serves for a weak one.
    Access access = parse_volatility();
    const Value address = parse_operand();
    const Value expected = parse_next_operand();
    const Value desired = parse_next_operand();
    access = parse_scope_and_ordering(access);
    const Ordering on_failure = parse_ordering();
    return body_.cmpxchg(address, expected, desired, parse_alignment(access, body_.type(expected)), on_failure);
  }

  Value read_next_variadic() {
    const Value list = parse_operand();
    expect(',');
    return body_.next_variadic(list, parse_value_type());
  }

  // Control.

  Value read_phi() {
    parse_flags(fast_math_flags);
    const Type type = parse_value_type();
    const Value phi = body_.phi(type);
    if (!at('[')) return phi;
    do {
      expect('[');
      const char* position = token().start;
      const std::optional<Name> name = accept_name(TokenKind::local);
      const u32 reference =
          name ? mention(*name, position) : constant_reference + pool().add(parse_constant(type)).index;
      expect(',');
      body_.add_incoming(parse_block_name(), reference);
      expect(']');
    } while (accept_comma());
    return phi;
  }

  Value read_landing_pad() {
    const Type type = parse_value_type();
    const bool is_cleanup = accept("cleanup"_word);
    Vec<ir::LandingPad::Clause> clauses(arena_);
    while (word() == "catch"_word || word() == "filter"_word) {
      const bool is_filter = word() == "filter"_word;
      advance();
      clauses.push_back(body_.clause(is_filter, parse_typed_constant()));
    }
    return body_.landing_pad(type, is_cleanup, clauses);
  }

  void read_ret() {
    const Type type = parse_type();
    body_.ret(type.is_void() ? Value() : parse_value(value_type(type)));
  }

  void read_br() {
    if (word() == "label"_word) return body_.br(parse_label());
    const Value condition = parse_operand();
    expect(',');
    const BlockId if_true = parse_label();
    expect(',');
    body_.cond_br(condition, if_true, parse_label());
  }

  void read_switch() {
    operands_.clear();
    targets_.clear();
    auto parse_case = [&] {
      operands_.push_back(parse_operand());
      expect(',');
      targets_.push_back(parse_label());
    };
    parse_case();
    expect('[');
    while (!accept(']')) parse_case();
    body_.switch_br(operands_, targets_);
  }

  void read_indirect_br() {
    const Value address = parse_operand();
    expect(',');
    targets_.clear();
    parse_labels();
    body_.indirect_br(address, targets_);
  }

  // Calls.

  // Gives the name of an intrinsic that is not declared, as LLVM now allows. That has to wait for the call's type.
  std::string_view read_callee() {
    const Name name = token().name;
    if (at(TokenKind::global) && name.text.starts_with("llvm.") && !tables_.globals.find(name)) {
      advance();
      return name.text;
    }
    if (at(TokenKind::local)) {
      body_.set_callee(parse_value(function_.pointer_type()));
    } else {
      body_.set_callee(parse_constant(function_.pointer_type()));
    }
    return {};
  }

  void read_argument(CallSite& site) {
    if (accept('.')) return;  // A musttail call in a variadic function forwards the rest, with or without this.
    const Type type = parse_type();
    param_types_.push_back(type);
    if (type == metadata_type) {
      site.metadata.push_back(token().start - text_.start);
      while (!at(',') && !at(')') && !at(TokenKind::end)) skip();
    } else {
      parse_param_attributes(param_attributes_, site.arguments.size());
      site.arguments.push_back(parse_value(value_type(type)));
    }
  }

  CallSite& read_call_site() {
    CallSite& site = body_.begin_call();
    site.type = &call_type_;
    site.attributes = &call_attributes_;
    site.flags = parse_flags(fast_math_flags);
    site.convention = calling_convention(parse_calling_convention());
    call_attributes_.result = parse_attributes().param;
    if (parse_address_space() != 0) unsupported("functions outside address space 0");
    const Type written = parse_type(&call_type_);
    const std::string_view undeclared = read_callee();

    param_types_.clear();
    param_attributes_.clear();
    expect('(');
    parse_list(')', [&] { read_argument(site); });
    if (written != function_type) call_type_ = {written, param_types_};
    if (!undeclared.empty()) body_.set_undeclared_intrinsic(undeclared);
    if (site.intrinsic.form == Intrinsic::Form::debug && !site.metadata.empty())
      debug_.read_call(site.direct ? function_.module()[site.direct].name : undeclared, text_.start + site.metadata[0]);
    call_attributes_.params = param_attributes_;
    call_attributes_.function = parse_attributes().function;
    if (accept('[')) {
      parse_list(']', [&] {
        site.bundle = take_string();
        skip();
      });
    }
    return site;
  }

  Value read_call(ir::TailCall tail) {
    read_call_site().tail = tail;
    return body_.call();
  }

  Value read_invoke() {
    read_call_site();
    expect_word("to");
    const BlockId normal = parse_label();
    expect_word("unwind");
    return body_.invoke(normal, parse_label());
  }

  Value read_call_br() {
    read_call_site();
    expect_word("to");
    targets_.assign(1, parse_label());
    parse_labels();
    return body_.asm_branch(targets_);
  }

  ir::Function& function_;
  const ModuleTables::Body& text_;
  BodyBuilder body_;
  NameTable<Local> locals_;
  u64 next_number_ = 0;
  const char* statement_ = text_.params;  // Where an error is, unless it knows better.
  Vec<Statement> statements_;
  NameTable<ir::AliasClass> alias_classes_{arena_};

  // For the instruction that is being read.
  Vec<Value> operands_;
  Vec<BlockId> targets_;
  Vec<u64> indices_;
  Vec<Type> param_types_;
  Vec<ParamAttributes> param_attributes_;
  FunctionType call_type_;
  AttributeList call_attributes_;

  DebugRecordReader debug_;
};

}  // namespace

void read_function_body(const ModuleTables& tables, ir::Function& function, u32 level) {
  FunctionReader(tables, function, level).read();
}

}  // namespace lathe::read::text
