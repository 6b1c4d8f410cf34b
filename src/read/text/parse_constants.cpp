// Constants, including the expressions that only older versions of LLVM have, and the keywords that expressions share
// with instructions.

#include "read/body_builder.h"
#include "read/text/numbers.h"
#include "read/text/parser.h"

namespace lathe::read::text {
namespace {

using Kind = Constant::Kind;
namespace flag = ir::flag;

std::optional<Op> binary_op(u64 word) {
  switch (word) {
    case "add"_word: return Op::add;
    case "sub"_word: return Op::sub;
    case "mul"_word: return Op::mul;
    case "udiv"_word: return Op::udiv;
    case "sdiv"_word: return Op::sdiv;
    case "urem"_word: return Op::urem;
    case "srem"_word: return Op::srem;
    case "shl"_word: return Op::shl;
    case "lshr"_word: return Op::lshr;
    case "ashr"_word: return Op::ashr;
    case "and"_word: return Op::bit_and;
    case "or"_word: return Op::bit_or;
    case "xor"_word: return Op::bit_xor;
    case "fadd"_word: return Op::fadd;
    case "fsub"_word: return Op::fsub;
    case "fmul"_word: return Op::fmul;
    case "fdiv"_word: return Op::fdiv;
    case "frem"_word: return Op::frem;
    default: return std::nullopt;
  }
}

std::optional<CastKind> cast_kind(u64 word) {
  switch (word) {
    case "trunc"_word: return CastKind::trunc;
    case "zext"_word: return CastKind::zext;
    case "sext"_word: return CastKind::sext;
    case "fptoui"_word: return CastKind::fptoui;
    case "fptosi"_word: return CastKind::fptosi;
    case "uitofp"_word: return CastKind::uitofp;
    case "sitofp"_word: return CastKind::sitofp;
    case "fptrunc"_word: return CastKind::fptrunc;
    case "fpext"_word: return CastKind::fpext;
    case "ptrtoint"_word: return CastKind::ptrtoint;
    case "ptrtoaddr"_word: return CastKind::ptrtoaddr;
    case "inttoptr"_word: return CastKind::inttoptr;
    case "bitcast"_word: return CastKind::bitcast;
    case "addrspacecast"_word: return CastKind::addrspacecast;
    default: return std::nullopt;
  }
}

std::optional<u32> flag_bits(u64 word) {
  switch (word) {
    case "nuw"_word: return flag::no_unsigned_wrap;
    case "nsw"_word: return flag::no_signed_wrap;
    case "exact"_word: return flag::exact;
    case "disjoint"_word: return flag::disjoint;
    case "nneg"_word: return flag::non_negative;
    case "inbounds"_word: return flag::in_bounds;
    case "nnan"_word: return flag::no_nans;
    case "ninf"_word: return flag::no_infinities;
    case "nsz"_word: return flag::no_signed_zeros;
    case "arcp"_word: return flag::allow_reciprocal;
    case "contract"_word: return flag::allow_contraction;
    case "afn"_word: return flag::approximate;
    case "reassoc"_word: return flag::allow_reassociation;
    case "fast"_word: return fast_math_flags;
    case "nusw"_word:
    case "samesign"_word: return 0;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<Op> Parser::accept_binary_op() {
  const std::optional<Op> op = binary_op(word());
  if (op) advance();
  return op;
}

std::optional<CastKind> Parser::accept_cast() {
  const std::optional<CastKind> kind = cast_kind(word());
  if (kind) advance();
  return kind;
}

u32 Parser::parse_flags(u32 allowed) {
  u32 flags = 0;
  for (; const std::optional<u32> bits = flag_bits(word()); advance()) {
    if (*bits & ~allowed) fail_at(token().start, concat("this operation cannot be '", token().name, '\''));
    flags |= *bits;
  }
  return flags;
}

ir::Predicate Parser::parse_predicate(bool is_float) {
  using ir::Predicate;
  const auto [first, last] =
      is_float ? std::pair(Predicate::f_false, Predicate::f_true) : std::pair(Predicate::eq, Predicate::sle);
  for (u8 code = static_cast<u8>(first); at(TokenKind::word) && code <= static_cast<u8>(last); ++code) {
    if (to_string(static_cast<Predicate>(code)) != token().name.text) continue;
    advance();
    return static_cast<Predicate>(code);
  }
  fail_expected("a predicate");
}

GlobalId Parser::parse_global() {
  if (!at(TokenKind::global)) fail_expected("a global");
  const GlobalId* id = tables_.globals.find(token().name);
  if (!id) fail_at(token().start, concat('@', token().name, " is not defined"));
  advance();
  return *id;
}

void Parser::require(bool suits_type, Type type, const char* position) const {
  if (!suits_type) fail_at(position, concat("this constant cannot have type ", spell(types_, type)));
}

Constant Parser::parse_constant(Type type) {
  const Token first = token();
  const bool is_hexadecimal =
      at(TokenKind::word) && (first.name.text.starts_with("u0x") || first.name.text.starts_with("s0x"));
  if (at(TokenKind::integer) || at(TokenKind::floating) || is_hexadecimal) {
    const std::optional<Constant> number =
        (at(TokenKind::floating) ? float_constant : integer_constant)(first.name.text, type, arena_);
    require(number.has_value(), type, first.start);
    advance();
    return *number;
  }
  if (at(TokenKind::global)) {
    require(type.is_pointer(), type, first.start);
    return Constant::of(Kind::global, type, parse_global().index);
  }
  const Nesting nesting(*this);
  return at(TokenKind::word) ? parse_word_constant(type) : parse_members(type);
}

Constant Parser::parse_word_constant(Type type) {
  const char* start = token().start;
  if (accept("zeroinitializer"_word)) return Constant::of(Kind::zero, type);
  if (accept("undef"_word) || accept("poison"_word)) return Constant::of(Kind::undef, type);
  if (accept("null"_word)) {
    require(type.is_pointer(), type, start);
    return Constant::of(Kind::zero, type);
  }
  if (const bool is_true = accept("true"_word); is_true || accept("false"_word)) {
    require(type == types::i1, type, start);
    return Constant::scalar(type, is_true);
  }
  if (accept("c"_word)) return parse_string_constant(type);
  if (accept("splat"_word)) return parse_splat(type);
  if (accept("asm"_word)) return parse_inline_asm(type);
  if (accept("dso_local_equivalent"_word) || accept("no_cfi"_word)) return parse_constant(type);
  if (!accept("blockaddress"_word)) return parse_expression(type);
  require(type.is_pointer(), type, start);
  expect('(');
  const GlobalId function = parse_global();
  expect(',');
  const Constant address = block_address(type, function);
  expect(')');
  return address;
}

Constant Parser::parse_members(Type type) {
  const char* start = token().start;
  const bool is_angled = accept('<');
  const bool is_struct = accept('{');
  if (!is_angled && !is_struct && !accept('[')) fail_expected("a value");
  const bool is_vector = is_angled && !is_struct;
  require(is_vector ? type.is_vector()
                    : type.is_aggregate() && types_[type].is_array != is_struct && types_[type].is_packed == is_angled,
          type, start);

  Vec<ConstantId> members(arena_);
  const u64 count = pool().member_count(type);
  parse_list(is_struct   ? '}'
             : is_vector ? '>'
                         : ']',
             [&] {
               require(members.size() < count, type, start);
               const Type expected = is_vector ? type.element() : types_[type].member(members.size());
               if (const char* member = token().start; parse_type() != expected)
                 fail_at(member, concat("expected a member of type ", spell(types_, expected)));
               members.push_back(pool().add(parse_constant(expected)));
             });
  if (is_angled && is_struct) expect('>');
  require(members.size() == count, type, start);
  return Constant::with_operands(Kind::list, type, members);
}

Constant Parser::parse_splat(Type type) {
  const char* start = token().start;
  expect('(');
  const Constant lane = parse_typed_constant();
  expect(')');
  require(type.is_vector() && type.element() == lane.type, type, start);
  return Constant::with_operands(Kind::list, type, Vec<ConstantId>(arena_, type.lanes(), pool().add(lane)));
}

Constant Parser::parse_string_constant(Type type) {
  const char* start = token().start;
  const std::string_view bytes = take_string();
  require(
      type.is_aggregate() && type == types_.find_array(types::i8, bytes.size()) && types_.size(type) == bytes.size(),
      type, start);
  return Constant::data(type, reinterpret_cast<const u8*>(bytes.data()));
}

Constant Parser::parse_inline_asm(Type type) {
  ir::InlineAsm assembly;
  assembly.has_side_effects = accept("sideeffect"_word);
  assembly.aligns_stack = accept("alignstack"_word);
  assembly.is_intel = accept("inteldialect"_word);
  accept("unwind"_word);
  assembly.text = take_string();
  expect(',');
  assembly.constraints = take_string();
  return Constant::of(type, arena_.make(assembly));
}

Constant Parser::parse_expression(Type type) {
  if (const std::optional<CastKind> kind = accept_cast()) return parse_cast_expression(*kind, type);
  if (const std::optional<Op> op = accept_binary_op()) {
    parse_flags(allowed_flags(*op));
    return parse_operands(Kind::arithmetic, type, 2, static_cast<u32>(*op));
  }
  if (const bool is_float = accept("fcmp"_word); is_float || accept("icmp"_word))
    return parse_operands(Kind::compare, type, 2, static_cast<u32>(parse_predicate(is_float)));
  if (accept("getelementptr"_word)) return parse_element_pointer(type);
  if (accept("fneg"_word)) return parse_operands(Kind::arithmetic, type, 1, static_cast<u32>(Op::fneg));
  if (accept("select"_word)) return parse_operands(Kind::select, type, 3);
  if (accept("extractelement"_word)) return parse_operands(Kind::extract_lane, type, 2);
  if (accept("insertelement"_word)) return parse_operands(Kind::insert_lane, type, 3);
  if (accept("shufflevector"_word)) return parse_operands(Kind::shuffle, type, 3);
  fail_expected("a value");
}

Constant Parser::parse_cast_expression(CastKind kind, Type type) {
  parse_flags(allowed_flags(kind));
  expect('(');
  const Constant source = parse_typed_constant();
  expect_word("to");
  const char* result = token().start;
  require(parse_type() == type, type, result);
  check_cast(types_, kind, source.type, type);
  expect(')');
  return Constant::with_operands(Kind::cast, type, {arena_.make(pool().add(source)), 1}, static_cast<u32>(kind));
}

Constant Parser::parse_operands(Kind kind, Type type, u32 count, u32 detail) {
  const Span operands(arena_.allocate<ConstantId>(count), count);
  for (u32 i = 0; i < count; ++i) {
    expect(i == 0 ? '(' : ',');
    operands[i] = pool().add(parse_typed_constant());
  }
  expect(')');
  return Constant::with_operands(kind, type, operands, detail);
}

// `inrange` has moved from an index to the front.
Constant Parser::parse_element_pointer(Type type) {
  parse_flags(element_pointer_flags);
  if (accept("inrange"_word)) skip();
  expect('(');
  const Type source = parse_value_type();
  Vec<ConstantId> operands(arena_);
  expect(',');
  do {
    accept("inrange"_word);
    operands.push_back(pool().add(parse_typed_constant()));
  } while (accept(','));
  expect(')');
  return Constant::with_operands(Kind::element_pointer, type, operands, source.raw());
}

}  // namespace lathe::read::text
