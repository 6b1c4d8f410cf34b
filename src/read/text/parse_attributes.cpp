// Attributes, calling conventions, and the little of metadata's grammar that is needed to step over it or into it.

#include "read/text/parser.h"

namespace lathe::read::text {
namespace {

AttributeKind attribute_kind(u64 word) {
  switch (word) {
#define ATTRIBUTE(name) \
  case hash_text(#name): return AttributeKind::name;
#include "read/attributes.def"
#undef ATTRIBUTE
    default: return AttributeKind::unknown;
  }
}

// Whether a target has a convention is for the target to say.
constexpr std::pair<std::string_view, u32> conventions[] = {
    {"ccc", 0},
    {"fastcc", 8},
    {"coldcc", 9},
    {"preserve_mostcc", 14},
    {"preserve_allcc", 15},
    {"tailcc", 18},
    {"preserve_nonecc", 21},
    {"arm_apcscc", 66},
    {"arm_aapcscc", 67},
    {"arm_aapcs_vfpcc", 68},
    {"x86_64_sysvcc", 78},
    {"win64cc", 79},
};

}  // namespace

AttributeSet Parser::parse_attributes() {
  AttributeSet set;
  while (parse_attribute(set)) continue;
  return set;
}

void Parser::parse_param_attributes(Vec<ParamAttributes>& params, u32 index) {
  ParamAttributes attributes = parse_attributes().param;
  attributes.index = index;
  if (!attributes.empty()) params.push_back(attributes);
}

bool Parser::parse_attribute(AttributeSet& set) {
  if (at(TokenKind::string)) {
    const std::string_view key = take_string();
    set.add(key, accept('=') ? take_string() : "");
    return true;
  }
  if (at(TokenKind::hashed) && token().name.is_number()) {
    // LLVM takes a group that is never defined to be empty.
    if (const AttributeSet* group = tables_.attribute_groups.find(token().name)) set.merge(*group);
    advance();
    return true;
  }

  using enum AttributeKind;
  const AttributeKind kind = attribute_kind(word());
  if (kind == unknown) return false;
  advance();
  if (kind == memory) {
    set.add(kind, parse_memory_effects());
  } else if (kind == byval || kind == sret || kind == elementtype) {
    expect('(');
    set.add(kind, 0, parse_type());
    expect(')');
  } else if (kind == align || kind == alignstack) {
    const bool is_bracketed = !accept('=') && accept('(');
    set.add(kind, take_unsigned());
    if (is_bracketed) expect(')');
  } else if (kind == captures) {
    const char* list = token().start;
    expect('(');
    set.add(kind, !(accept("none"_word) && at(')')));
    seek(list);
    skip_brackets();
  } else if (kind == dereferenceable) {
    expect('(');
    set.add(kind, take_unsigned());
    expect(')');
  } else if (kind == range) {
    expect('(');
    const Constant start = parse_typed_constant();
    expect(',');
    set.param.set_range(start.word(0), parse_constant(start.type).word(0));
    expect(')');
  } else {
    set.add(kind);
    if (at('(')) skip_brackets();
  }
  return true;
}

// An entry without a location is taken to cover all of them, even those that others name.
u64 Parser::parse_memory_effects() {
  u64 effects = 0;
  expect('(');
  parse_list(')', [&] {
    u64 where = memory_reads | memory_writes;
    if (at(TokenKind::label)) {
      const std::string_view location = token().name.text;
      where = location == "argmem"            ? argument_memory
              : location == "inaccessiblemem" ? inaccessible_memory
                                              : other_memory;
      advance();
    }
    if (accept("read"_word)) {
      effects |= where & memory_reads;
    } else if (accept("write"_word)) {
      effects |= where & memory_writes;
    } else if (accept("readwrite"_word)) {
      effects |= where;
    } else {
      expect_word("none");
    }
  });
  return effects;
}

u64 Parser::parse_calling_convention() {
  if (accept("cc"_word)) return take_unsigned();
  const std::string_view text = at(TokenKind::word) ? token().name.text : "";
  if (!text.ends_with("cc") && !text.starts_with("cc")) return 0;
  for (const auto& [keyword, number] : conventions) {
    if (keyword != text && concat("cc", number) != text) continue;
    advance();
    return number;
  }
  unsupported("the calling convention ", text);
}

// One of !7, !"text", !{...} and !DIThing(...)
void Parser::skip_metadata() {
  accept("distinct"_word);
  if (accept('!')) {
    if (!at('{') && !at(TokenKind::string)) fail_expected("'{' or a string");
    return skip();
  }
  if (!take_name(TokenKind::metadata, "metadata").is_number() && at('(')) skip_brackets();
}

bool Parser::enter_tuple() {
  if (at(TokenKind::metadata) && token().name.is_number()) {
    const char* const* definition = tables_.metadata.find(token().name);
    if (!definition) fail_at(token().start, concat('!', token().name, " is not defined"));
    seek(*definition);
  }
  accept("distinct"_word);
  return accept('!') && accept('{');
}

std::string_view Parser::parse_metadata_string() {
  expect('!');
  return take_string();
}

}  // namespace lathe::read::text
