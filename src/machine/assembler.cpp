// Statements, labels and expressions.
//
// The whole text is assembled again and again, each time with the labels where the last pass left them, until none
// moves. The first pass does not know the labels ahead of it, so it takes every branch to be short.

#include "machine/assembler.h"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace lathe::machine {
namespace {

constexpr u32 most_passes = 32;
constexpr u32 deepest_expression = 200;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_number(std::string_view word) { return !word.empty() && std::ranges::all_of(word, is_digit); }

u64 parse_number(std::string_view word, const AsmScanner& scanner) {
  const int marker = word.size() > 2 && word[0] == '0' ? word[1] | 0x20 : 0;
  const int base = marker == 'x' ? 16 : marker == 'b' ? 2 : word[0] == '0' ? 8 : 10;
  if (base == 16 || base == 2) word.remove_prefix(2);
  u64 value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base);
  if (error != std::errc() || end != word.data() + word.size()) scanner.give_up();
  return value;
}

i64 apply(char operation, i64 left, i64 right, const AsmScanner& scanner) {
  const bool is_shift = operation == '<' || operation == '>';
  const bool is_division = operation == '/' || operation == '%';
  if ((is_shift && (right < 0 || right > 63)) || (is_division && right <= 0)) scanner.give_up();
  switch (operation) {
    case '*': return static_cast<u64>(left) * right;
    case '/': return left / right;
    case '%': return left % right;
    case '<': return left << right;
    case '>': return static_cast<u64>(left) >> right;
    case '|': return left | right;
    case '&': return left & right;
    default: return left ^ right;
  }
}

}  // namespace

size_t quoted_size(std::string_view text) {
  size_t size = 1;
  while (size < text.size() && text[size] != '"') size += text[size] == '\\' ? 2 : 1;
  return std::min(size + 1, text.size());
}

char AsmScanner::peek() {
  while (!rest_.empty() && (rest_[0] == ' ' || rest_[0] == '\t' || rest_[0] == '\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\0')) give_up();
  return rest_.empty() ? 0 : rest_[0];
}

bool AsmScanner::take(std::string_view token) {
  if (at_end() || !rest_.starts_with(token)) return false;
  rest_.remove_prefix(token.size());
  return true;
}

void AsmScanner::expect(std::string_view token) {
  if (!take(token)) give_up();
}

std::string_view AsmScanner::word() {
  if (peek() == '$') return {};
  auto is_in_word = [](u8 letter) { return std::isalnum(letter) || letter == '_' || letter == '.' || letter == '$'; };
  const std::string_view word = rest_.substr(0, std::ranges::find_if_not(rest_, is_in_word) - rest_.begin());
  rest_.remove_prefix(word.size());
  return word;
}

std::string_view AsmScanner::in_quotes() {
  if (peek() != '"') give_up();
  const std::string_view text = rest_.substr(0, quoted_size(rest_));
  if (text.size() < 2 || text.back() != '"') give_up();
  rest_.remove_prefix(text.size());
  return text.substr(1, text.size() - 2);
}

void AsmScanner::give_up() const { throw NeedsAssembler(concat("cannot assemble '", statement_, "'")); }

void Assembler::assemble(std::string_view text) {
  const std::vector<std::string_view> statements = split_statements(text);
  switch_section({.name = ".text", .flags = emit::section_flag::allocate | emit::section_flag::execute});
  for (u32 pass = 0; pass == 0 || needs_another_pass_; ++pass) {
    if (pass == most_passes) throw NeedsAssembler("the labels of the assembly do not settle");
    is_first_pass_ = pass == 0;
    run_pass(statements);
  }
  for (const Symbol& symbol : symbols)
    if (symbol.is_temporary() && !symbol.is_defined()) throw NeedsAssembler("the assembly lacks a label that it uses");
  if (!section_stack_.empty()) throw NeedsAssembler("the assembly does not pop a section");
}

// Blanks the comments in a copy of the text, and cuts it at line ends and semicolons.
std::vector<std::string_view> Assembler::split_statements(std::string_view text) {
  const Span<char> copy = arena_.copy(Span(text));
  std::vector<std::string_view> statements;
  size_t start = 0;
  for (size_t at = 0, size; at <= text.size(); at += size) {
    const std::string_view rest = text.substr(at);
    size = 1;
    if (rest.empty() || rest[0] == '\n' || rest[0] == ';') {
      statements.emplace_back(copy.data() + start, at - start);
      start = at + 1;
    } else if (rest[0] == '"') {
      size = quoted_size(rest);
    } else if (rest[0] == comment_ || rest.starts_with("//") || rest.starts_with("/*")) {
      size = rest.starts_with("/*") ? std::min(rest.find("*/", 2), rest.size() - 2) + 2
                                    : std::min(rest.find('\n'), rest.size());
      std::ranges::fill(copy.subspan(at, size), ' ');
    }
  }
  return statements;
}

void Assembler::run_pass(Span<const std::string_view> statements) {
  for (Section& each : sections) {
    each.bytes.clear();
    each.fixups.clear();
  }
  for (auto& [name, label] : numbered_labels_) label.defined = 0;
  section_stack_.clear();
  section_ = previous_section_ = branch_count_ = 0;
  needs_another_pass_ = false;
  begin_pass();
  for (const std::string_view text : statements) statement(AsmScanner(text));
}

void Assembler::statement(AsmScanner scanner) {
  while (!scanner.at_end()) {
    const std::string_view word = scanner.name();
    if (word.empty()) scanner.give_up();
    if (scanner.take(":")) {
      define_label(word, scanner);
      continue;
    }
    if (!word.starts_with('.') || !directive(word, scanner)) assemble_statement(word, scanner);
    if (!scanner.at_end()) scanner.give_up();
  }
}

void Assembler::define_label(std::string_view name, AsmScanner& scanner) {
  NumberedLabel* numbered = is_number(name) || name == "." ? &numbered_labels_[name] : nullptr;
  Symbol& symbol = symbols[numbered ? numbered_symbol(*numbered, numbered->defined++) : named_symbol(name)];
  if (is_first_pass_ && symbol.is_defined()) scanner.give_up();
  needs_another_pass_ |= !symbol.is_defined() || symbol.offset != section().bytes.size();
  symbol.section = section_;
  symbol.offset = section().bytes.size();
}

u32 Assembler::named_symbol(std::string_view name) {
  if (name.empty() || name.find('\\') != name.npos) AsmScanner(name).give_up();
  const auto [entry, is_new] = symbols_by_name_.emplace(name, symbols.size());
  if (is_new) symbols.push_back({name});
  return entry->second;
}

u32 Assembler::numbered_symbol(NumberedLabel& label, u32 instance) {
  if (instance == label.symbols.size()) {
    label.symbols.push_back(symbols.size());
    symbols.emplace_back();
  }
  return label.symbols[instance];
}

AsmValue Assembler::operand(AsmScanner& scanner) {
  if (scanner.take("(")) {
    const AsmValue value = expression(scanner);
    scanner.expect(")");
    return value;
  }
  if (const char sign = scanner.peek(); sign == '-' || sign == '+' || sign == '~') {
    scanner.expect({&sign, 1});
    const AsmValue value = expression(scanner, product + 1);
    if (sign == '+') return value;
    if (value.has_symbol()) scanner.give_up();
    return {static_cast<i64>(~static_cast<u64>(value.number) + (sign == '-'))};
  }

  const bool is_numeric = is_digit(scanner.peek());
  std::string_view word = scanner.name();
  if (word.empty()) scanner.give_up();
  bool looks_back = word.back() == 'b';
  if (word == ".") {
    // The current place is a label like the numbered ones, which each mention defines anew.
    define_label(word, scanner);
    looks_back = true;
  } else if (!is_numeric) {
    const u32 symbol = named_symbol(word);
    return {0, symbol, scanner.take("@") ? scanner.word() : ""};
  } else if ((looks_back || word.back() == 'f') && is_number(word.substr(0, word.size() - 1))) {
    word.remove_suffix(1);
  } else {
    return {static_cast<i64>(parse_number(word, scanner))};
  }
  NumberedLabel& label = numbered_labels_[word];
  if (looks_back && label.defined == 0) scanner.give_up();
  return {0, numbered_symbol(label, label.defined - looks_back)};
}

AsmValue Assembler::expression(AsmScanner& scanner, u32 precedence) {
  static constexpr std::pair<std::string_view, Precedence> operators[] = {
      {"+", sum},     {"-", sum},     {"|", bitwise}, {"&", bitwise},  {"^", bitwise},
      {"*", product}, {"/", product}, {"%", product}, {"<<", product}, {">>", product},
  };
  if (++depth_ > deepest_expression) scanner.give_up();
  AsmValue left = operand(scanner);
  while (true) {
    const auto* found = std::ranges::find_if(
        operators, [&](const auto& entry) { return entry.second >= precedence && scanner.take(entry.first); });
    if (found == std::end(operators)) break;
    const AsmValue right = expression(scanner, found->second + 1);
    if (found->second == sum) {
      left = add(scanner, left, right, found->first == "-");
    } else {
      if (left.has_symbol() || right.has_symbol()) scanner.give_up();
      left.number = apply(found->first[0], left.number, right.number, scanner);
    }
  }
  --depth_;
  return left;
}

AsmValue Assembler::add(AsmScanner& scanner, AsmValue left, const AsmValue& right, bool subtracts) {
  left.number = static_cast<u64>(left.number) + (subtracts ? -static_cast<u64>(right.number) : right.number);
  if (!right.has_symbol()) return left;
  if (!subtracts && !left.has_symbol()) return {left.number, right.symbol, right.modifier};
  if (!subtracts || !left.has_symbol() || !left.modifier.empty() || !right.modifier.empty()) scanner.give_up();

  const Symbol& end = symbols[left.symbol];
  const Symbol& start = symbols[right.symbol];
  if (end.is_defined() && end.section == start.section)
    return {static_cast<i64>(left.number + end.offset - start.offset)};
  if (!is_first_pass_) scanner.give_up();
  needs_another_pass_ = true;
  return {};
}

i64 Assembler::constant(AsmScanner& scanner) {
  const AsmValue value = expression(scanner);
  if (value.has_symbol()) scanner.give_up();
  return value.number;
}

std::optional<i64> Assembler::local_offset(const AsmValue& value) const {
  if (!value.has_symbol() || !value.modifier.empty()) return {};
  const Symbol& symbol = symbols[value.symbol];
  if (symbol.section != section_ || symbol.binding.value_or(emit::Binding::local) != emit::Binding::local) return {};
  return symbol.offset + value.number;
}

bool Assembler::needs_long_branch(const AsmValue& target, u32 short_size, u32 short_bits) {
  const u32 branch = branch_count_++;
  if (is_first_pass_) {
    long_branches_.push_back(false);
    needs_another_pass_ = true;
  } else if (!long_branches_[branch]) {
    const std::optional<i64> offset = local_offset(target);
    const u64 end = section().bytes.size() + short_size;
    long_branches_[branch] = !offset || !fits_signed(*offset - end, short_bits);
  }
  return long_branches_[branch];
}

}  // namespace lathe::machine
