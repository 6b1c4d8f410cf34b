// Splits LLVM's assembly language into tokens.
//
// A token is a view of the input and a hash, so nothing is copied and no table of keywords is needed: the parser
// switches on `"add"_word`. Lines are not counted until there is an error to report.
#pragma once

#include <string_view>

#include "support/arena.h"
#include "support/error.h"

namespace lathe::read::text {

// FNV-1a. With 64 bits, no other word is ever mistaken for a keyword.
inline constexpr u64 hash_seed = 0xcbf29ce484222325;
constexpr u64 hash_step(u64 state, char next) { return (state ^ static_cast<u8>(next)) * 0x100000001b3; }
constexpr u64 hash_text(std::string_view text) {
  u64 state = hash_seed;
  for (const char next : text) state = hash_step(state, next);
  return state;
}
consteval u64 operator""_word(const char* text, size_t length) { return hash_text({text, length}); }

// What follows a sigil, with any quotes and escapes removed. A number has no text, and is its own hash.
struct Name {
  std::string_view text;
  u64 hash = 0;

  bool is_number() const { return text.empty(); }
  friend bool operator==(const Name& a, const Name& b) { return a.hash == b.hash && a.text == b.text; }
};

std::string to_string(const Name& name);

enum class TokenKind : u8 {
  end,
  punctuation,  // Also `...`, which counts as a dot.
  word,
  integer,
  floating,
  string,    // The name's text is what stands between the quotes, escapes and all.
  label,     // name:
  local,     // %name
  global,    // @name
  comdat,    // $name
  metadata,  // !name
  hashed,    // #name
  summary,   // ^name
};

struct Token {
  TokenKind kind = TokenKind::end;
  const char* start = nullptr;
  Name name;
};

class Lexer {
 public:
  // `source` is the whole file, and is followed by a zero. Names with escapes are copied to `arena`.
  Lexer(std::string_view source, Arena& arena) : arena_(arena), source_(source) {}

  const Token& token() const { return token_; }
  void advance();
  void seek(const char* position) {
    next_ = position;
    advance();
  }

  bool at(TokenKind kind) const { return token_.kind == kind; }
  bool at(char punctuation) const { return at(TokenKind::punctuation) && *token_.start == punctuation; }
  // The hash of the current token if it is a word, and otherwise 0.
  u64 word() const { return at(TokenKind::word) ? token_.name.hash : 0; }
  // The first character of the token after this one.
  char peek() const { return *skip_space(next_); }

  bool accept(char punctuation) { return at(punctuation) && (advance(), true); }
  bool accept(u64 keyword) { return word() == keyword && (advance(), true); }
  void expect(char punctuation) {
    if (!accept(punctuation)) fail_expected(concat('\'', punctuation, '\''));
  }
  void expect_word(std::string_view keyword) {
    if (!accept(hash_text(keyword))) fail_expected(concat('\'', keyword, '\''));
  }
  Name take_name(TokenKind kind, std::string_view description);
  u64 take_unsigned();
  // With escapes replaced, in the input or in the arena.
  std::string_view take_string();

  // Moves past the bracket that closes the current one, without making tokens. The visitor is shown each `[` and `{`.
  struct BracketVisitor {
    virtual void visit(const char* bracket) = 0;
  };
  void skip_brackets(BracketVisitor* visitor = nullptr);
  // Moves past one token, or one pair of brackets.
  void skip() { at('(') || at('[') || at('{') || at('<') ? skip_brackets() : advance(); }

  [[noreturn]] void fail_expected(std::string_view what) const;
  [[noreturn]] void fail_at(const char* position, std::string message) const;
  // Gives a position to an error that has none.
  void locate(Error& error, const char* position) const;

 protected:
  Arena& arena_;

 private:
  const char* source_end() const { return source_.data() + source_.size(); }
  const char* skip_space(const char* at) const;
  const char* end_of_line(const char* at) const;
  const char* closing_quote(const char* quote) const;
  std::string_view unescape(std::string_view text);
  void lex_bare_name(const char* at);
  void lex_name(TokenKind kind, const char* at);
  void lex_string(const char* quote);
  void lex_word_or_number(const char* at);
  void set_quoted_name(std::string_view text);

  std::string_view source_;
  const char* next_ = nullptr;
  Token token_;
};

// The value of a hexadecimal digit, or 16 for any other character.
constexpr u32 hex_digit(char c) {
  return c >= '0' && c <= '9' ? c - '0' : (c | 32) >= 'a' && (c | 32) <= 'f' ? (c | 32) - 'a' + 10 : 16;
}
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

}  // namespace lathe::read::text
