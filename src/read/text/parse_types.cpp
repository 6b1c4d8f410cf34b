// Types. A typed pointer, such as LLVM 14's `i32 (i8*)*`, is read as `ptr`.

#include <charconv>

#include "read/text/parser.h"

namespace lathe::read::text {

Parser::Parser(const ModuleTables& tables, Arena& arena)
    : Lexer(tables.source, arena), tables_(tables), types_(tables.builder.module.types), member_stack_(arena) {}

Type Parser::parse_type(FunctionType* function) {
  Type type = is_defining_type_ && skip_pointee() ? types::i8 : parse_base_type();
  for (;;) {
    if (at('*') || word() == "addrspace"_word) {
      type = pointer_type(types_, parse_address_space());
      expect('*');
    } else if (!at('(')) {
      return type;
    } else if (is_defining_type_) {
      skip_brackets();
      type = function_type;
    } else {
      const FunctionType details = parse_function_type(type);
      if (function) *function = details;
      type = function_type;
    }
  }
}

Type Parser::parse_value_type() {
  const char* start = token().start;
  const Type type = parse_type();
  if (!is_value_type(type) && type != token_type)
    fail_at(start, concat("expected the type of a value, not ", spell(types_, type)));
  return value_type(type);
}

// A named type may point to itself, so its definition must not follow pointers.
bool Parser::skip_pointee() {
  const char* start = token().start;
  if (word() == "ptr"_word || word() == "target"_word) return false;
  skip();
  if (at('*') || at('(') || word() == "addrspace"_word) return true;
  seek(start);
  return false;
}

u64 Parser::parse_address_space() {
  if (!accept("addrspace"_word)) return 0;
  expect('(');
  const u64 space = take_unsigned();
  expect(')');
  return space;
}

Type Parser::parse_base_type() {
  if (at(TokenKind::word)) return parse_word_type();
  const Nesting nesting(*this);
  if (at(TokenKind::local)) {
    const Type type = named_type(token().name);
    if (type.is_void()) fail_at(token().start, concat("the type %", token().name, " is not defined"));
    advance();
    return type;
  }
  if (accept('[')) return parse_sequence_type(']');
  if (accept('{')) return parse_struct_type(false);
  if (!accept('<')) fail_expected("a type");
  return accept('{') ? parse_struct_type(true) : parse_sequence_type('>');
}

Type Parser::parse_word_type() {
  Type type;
  switch (word()) {
    case "ptr"_word:
      advance();
      return word() == "addrspace"_word ? pointer_type(types_, parse_address_space())
                                        : tables_.builder.module.pointer_type;
    case "void"_word: break;
    case "half"_word: type = types::f16; break;
    case "bfloat"_word: type = types::bf16; break;
    case "float"_word: type = types::f32; break;
    case "double"_word: type = types::f64; break;
    case "x86_fp80"_word: type = types::f80; break;
    case "fp128"_word: type = types::f128; break;
    case "ppc_fp128"_word: type = types::double_double; break;
    case "x86_mmx"_word: type = mmx_type; break;
    case "label"_word: type = label_type; break;
    case "metadata"_word: type = metadata_type; break;
    case "token"_word: type = token_type; break;
    case "x86_amx"_word: unsupported("the type x86_amx");
    case "target"_word: unsupported("target extension types");
    default: {
      const std::string_view text = token().name.text;
      const char* last = text.data() + text.size();
      u64 bits = 0;
      const auto [end, error] = std::from_chars(text.data() + 1, last, bits);
      if (text[0] != 'i' || end != last || error != std::errc()) fail_expected("a type");
      type = integer_type(bits);
    }
  }
  advance();
  return type;
}

Type Parser::parse_struct_type(bool is_packed) {
  const u32 first = member_stack_.size();
  parse_list('}', [&] {
    const Type member = parse_value_type();
    member_stack_.push_back(member);
  });
  if (is_packed) expect('>');
  const Type type = struct_type(Span(member_stack_).subspan(first), is_packed);
  member_stack_.truncate(first);
  return type;
}

Type Parser::parse_sequence_type(char close) {
  if (word() == "vscale"_word) unsupported("scalable vectors");
  const u64 count = take_unsigned();
  expect_word("x");
  const Type element = parse_value_type();
  expect(close);
  return close == ']' ? array_type(element, count) : vector_type(element, count);
}

FunctionType Parser::parse_function_type(Type result) {
  const Nesting nesting(*this);
  Vec<Type> params(arena_);
  bool is_variadic = false;
  expect('(');
  parse_list(')', [&] {
    if (is_variadic) fail_expected("')'");
    is_variadic = accept('.');
    if (!is_variadic) params.push_back(parse_type());
  });
  return {result, params, is_variadic};
}

}  // namespace lathe::read::text
