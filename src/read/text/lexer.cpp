#include "read/text/lexer.h"

#include <algorithm>
#include <array>
#include <charconv>

namespace lathe::read::text {
namespace {

using CharacterSet = std::array<bool, 256>;

consteval CharacterSet set_of(std::string_view members) {
  CharacterSet set{};
  for (const char member : members) set[static_cast<u8>(member)] = true;
  return set;
}

constexpr CharacterSet spaces = set_of(" \t\r\n");
constexpr CharacterSet name_characters = set_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-$._");
constexpr CharacterSet punctuation = set_of("=,*()[]{}<>!|:");
constexpr CharacterSet stops_skipping = set_of({"()[]{}<>\";/\0", 12});

bool is_in(const CharacterSet& set, char c) { return set[static_cast<u8>(c)]; }
bool is_all_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

}  // namespace

std::string to_string(const Name& name) {
  return name.is_number() ? std::to_string(name.hash) : std::string(name.text);
}

const char* Lexer::end_of_line(const char* at) const {
  return std::find_if(at, source_end(), [](char c) { return c == '\n' || c == '\r'; });
}

const char* Lexer::skip_space(const char* at) const {
  for (;;) {
    while (is_in(spaces, *at)) ++at;
    if (*at == ';') {
      at = end_of_line(at);
    } else if (*at == '/' && at[1] == '*') {
      const size_t close = source_.find("*/", at + 2 - source_.data());
      if (close == std::string_view::npos) fail_at(at, "this comment is never closed");
      at = source_.data() + close + 2;
    } else {
      return at;
    }
  }
}

const char* Lexer::closing_quote(const char* quote) const {
  const void* close = std::memchr(quote + 1, '"', source_end() - quote - 1);
  if (!close) fail_at(quote, "this string is never closed");
  return static_cast<const char*>(close);
}

void Lexer::advance() {
  const char* at = token_.start = skip_space(next_);
  switch (*at) {
    case '%': return lex_name(TokenKind::local, at + 1);
    case '@': return lex_name(TokenKind::global, at + 1);
    case '#': return lex_name(TokenKind::hashed, at + 1);
    case '^': return lex_name(TokenKind::summary, at + 1);
    case '"': return lex_string(at);
    case '$':
      lex_name(TokenKind::comdat, at + 1);
      if (*next_ == ':') lex_word_or_number(at);
      return;
    case '!':
      if (is_in(name_characters, at[1])) return lex_name(TokenKind::metadata, at + 1);
      break;
    default:
      if (is_in(name_characters, *at) || *at == '+') return lex_word_or_number(at);
  }
  if (at == source_end()) {
    token_.kind = TokenKind::end;
    next_ = at;
    return;
  }
  if (!is_in(punctuation, *at)) {
    const bool is_visible = *at > ' ' && *at <= '~';
    fail_at(at, is_visible ? concat("unexpected character '", *at, '\'')
                           : concat("unexpected byte ", u32{static_cast<u8>(*at)}));
  }
  token_.kind = TokenKind::punctuation;
  next_ = at + 1;
}

// The first character is taken on trust.
void Lexer::lex_bare_name(const char* at) {
  const char* end = at;
  u64 hash = hash_seed;
  do hash = hash_step(hash, *end++);
  while (is_in(name_characters, *end));
  token_.name = {{at, end}, hash};
  next_ = end;
}

void Lexer::lex_name(TokenKind kind, const char* at) {
  token_.kind = kind;
  if (*at == '"') {
    next_ = closing_quote(at) + 1;
    set_quoted_name({at + 1, next_ - 1});
  } else if (is_digit(*at)) {
    u64 number = 0;
    for (; is_digit(*at); ++at)
      if (!fits_unsigned(number = number * 10 + (*at - '0'), 32)) fail_at(token_.start, "this number is too large");
    token_.name = {{}, number};
    next_ = at;
  } else if (is_in(name_characters, *at)) {
    lex_bare_name(at);
  } else {
    fail_at(token_.start, concat("expected a name after '", *token_.start, '\''));
  }
}

void Lexer::set_quoted_name(std::string_view text) {
  if (text.empty()) fail_at(token_.start, "a name cannot be empty");
  text = unescape(text);
  token_.name = {text, hash_text(text)};
}

void Lexer::lex_string(const char* quote) {
  next_ = closing_quote(quote) + 1;
  token_.kind = TokenKind::string;
  token_.name = {{quote + 1, next_ - 1}};
  if (*next_ != ':') return;
  ++next_;
  token_.kind = TokenKind::label;
  set_quoted_name(token_.name.text);
}

void Lexer::lex_word_or_number(const char* at) {
  lex_bare_name(at);
  const std::string_view text = token_.name.text;
  if (*next_ == ':') {
    if (is_all_digits(text)) lex_name(TokenKind::label, at);
    token_.kind = TokenKind::label;
    ++next_;
  } else if (!is_digit(*at) && *at != '-' && *at != '+') {
    token_.kind = text == "..." ? TokenKind::punctuation : TokenKind::word;
  } else if (is_all_digits(text.substr(*at == '-'))) {
    token_.kind = TokenKind::integer;
  } else {
    // A plus sign in an exponent is the one part of a number that no name has.
    if (*next_ == '+' && (text.back() | 32) == 'e') lex_bare_name(next_);
    token_.kind = TokenKind::floating;
    token_.name.text = {at, next_};
  }
}

// A backslash is followed by another, or by two hexadecimal digits. Any other stands for itself.
std::string_view Lexer::unescape(std::string_view text) {
  if (text.find('\\') == std::string_view::npos) return text;
  char* const first = arena_.allocate<char>(text.size());
  char* out = first;
  for (const char *at = text.data(), *end = at + text.size(); at < end; ++at) {
    if (*at == '\\' && hex_digit(at[1]) < 16 && hex_digit(at[2]) < 16) {
      *out++ = static_cast<char>(hex_digit(at[1]) << 4 | hex_digit(at[2]));
      at += 2;
    } else {
      *out++ = *at;
      at += *at == '\\' && at[1] == '\\';
    }
  }
  return {first, out};
}

Name Lexer::take_name(TokenKind kind, std::string_view description) {
  if (!at(kind)) fail_expected(description);
  const Name name = token_.name;
  advance();
  return name;
}

u64 Lexer::take_unsigned() {
  const std::string_view digits = token_.name.text;
  if (!at(TokenKind::integer) || digits[0] == '-') fail_expected("a number");
  u64 number = 0;
  if (std::from_chars(digits.data(), digits.data() + digits.size(), number).ec != std::errc())
    fail_at(token_.start, "this number is too large");
  advance();
  return number;
}

std::string_view Lexer::take_string() { return unescape(take_name(TokenKind::string, "a string").text); }

void Lexer::skip_brackets(BracketVisitor* visitor) {
  const char open = *token_.start;
  const char close = open == '(' ? ')' : static_cast<char>(open + 2);
  const char* at = next_;
  for (u64 depth = 1; depth > 0; ++at) {
    while (!is_in(stops_skipping, *at)) ++at;
    if (*at == '"') {
      at = closing_quote(at);
    } else if (*at == ';' || (*at == '/' && at[1] == '*')) {
      at = skip_space(at) - 1;
    } else if (at == source_end()) {
      fail_at(token_.start, concat("this '", open, "' is never closed"));
    } else {
      depth += (*at == open) - (*at == close);
      if (visitor && (*at == '[' || *at == '{')) visitor->visit(at);
    }
  }
  seek(at);
}

void Lexer::fail_expected(std::string_view what) const {
  fail_at(token_.start, concat("expected ", what, at(TokenKind::end) ? ", but the file ends" : ""));
}

void Lexer::fail_at(const char* position, std::string message) const {
  Error error(std::move(message));
  locate(error, position);
  throw error;
}

void Lexer::locate(Error& error, const char* position) const {
  if (error.line != 0) return;
  const std::string_view before(source_.data(), position);
  const char* line_start = source_.data() + (before.find_last_of("\r\n") + 1);
  error.line = std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r')) + 1;
  error.column = position - line_start + 1;
  error.source_line.assign(line_start, end_of_line(position));
}

}  // namespace lathe::read::text
