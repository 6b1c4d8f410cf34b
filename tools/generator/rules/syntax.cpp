// Parses a rule file line by line. `each` fields are replaced in a rule's text before it is parsed.
#include "syntax.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>

namespace lathe::generator::rules {
namespace {

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (size_t at = 0; (at = text.find_first_not_of(separators, at)) != text.npos;) {
    const size_t end = std::min(text.find_first_of(separators, at), text.size());
    parts.emplace_back(text.substr(at, end - at));
    at = end;
  }
  return parts;
}

std::string_view without_comment(std::string_view line) {
  bool is_code = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '`') is_code = !is_code;
    if (line[i] == ';' && !is_code) return line.substr(0, i);
  }
  return line;
}

class RuleParser {
 public:
  RuleParser(std::string_view text, u32 line) : text_(text), line_(line) {}

  Rule rule() {
    const std::string_view text = text_;
    Rule rule{line_, term()};
    for (size_t i = 0; i < text.size(); ++i)
      if (!std::isspace(static_cast<u8>(text[i])))
        append(rule.text, !rule.text.empty() && std::isspace(static_cast<u8>(text[i - 1])) ? " " : "", text[i]);
    expect("=>");
    rule.result = term();
    if (at_end()) return rule;
    expect("if");
    do {
      rule.guards.push_back(guard());
    } while (!at_end());
    return rule;
  }

 private:
  bool at_end() {
    while (!text_.empty() && std::isspace(static_cast<u8>(text_[0]))) text_.remove_prefix(1);
    return text_.empty();
  }
  // With no space before it.
  bool touches(std::string_view token) {
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }
  bool accept(std::string_view token) { return !at_end() && touches(token); }
  void expect(std::string_view token) {
    if (!accept(token)) missing(concat('\'', token, '\''));
  }
  [[noreturn]] void missing(const std::string& what) {
    reject(line_, at_end() ? concat("expected ", what, " at the end of the line")
                           : concat("expected ", what, " before '", split(text_, " \t")[0], '\''));
  }

  std::string word() {
    size_t size = 0;
    while (size < text_.size() && (std::isalnum(static_cast<u8>(text_[size])) || text_[size] == '_')) ++size;
    if (size == 0) missing("a name");
    const std::string word(text_.substr(0, size));
    text_.remove_prefix(size);
    return word;
  }

  Term number(std::string text) {
    if (touches(".")) append(text, '.', word());
    return {Term::Kind::number, std::move(text)};
  }

  void read_types(Term& term) {
    if (!touches(":")) return;
    do {
      term.types.push_back(word());
    } while (touches("|"));
  }

  Term list() {
    Term list{Term::Kind::list, word()};
    list.is_shared = touches("*");
    while (touches(".")) {
      const std::string suffix = word();
      (flag_expression(suffix).empty() ? list.qualifier : list.flags.emplace_back()) = suffix;
    }
    list.is_shared |= touches("*");
    read_types(list);
    while (!accept(")")) {
      if (at_end()) missing("')'");
      list.children.push_back(term());
    }
    return list;
  }

  Term code() {
    const size_t end = text_.find('`');
    if (end == text_.npos) reject(line_, "a C++ expression has no closing '`'");
    Term code{Term::Kind::code, std::string(text_.substr(0, end))};
    text_.remove_prefix(end + 1);
    return code;
  }

  Term term() {
    if (accept("(")) return list();
    if (accept("`")) return code();
    if (accept("...")) return {Term::Kind::name, "..."};
    if (accept("-")) return number("-" + word());
    if (accept("[")) {
      Term address{.kind = Term::Kind::address, .children = {term()}};
      expect("]");
      return address;
    }
    Term name{Term::Kind::name, word()};
    if (std::isdigit(static_cast<u8>(name.text[0]))) name = number(name.text);
    if (touches("@")) {
      Term named = term();
      named.binder = name.text;
      return named;
    }
    read_types(name);
    return name;
  }

  Term guard() {
    if (accept("+")) return {Term::Kind::feature, word()};
    if (accept("-")) return {.kind = Term::Kind::feature, .text = word(), .is_negated = true};
    const bool is_negated = accept("!");
    Term guard = term();
    if (guard.kind != Term::Kind::list && guard.kind != Term::Kind::code)
      reject(line_, concat("'", guard.text, "' is not a guard: write +feature, (function ...) or `code`"));
    guard.is_negated = is_negated;
    return guard;
  }

  std::string_view text_;
  u32 line_;
};

// The `each` declarations in force.
class Families {
 public:
  void declare(std::string_view text, u32 line) {
    const size_t equals = text.find('=');
    if (equals == text.npos) reject(line, "expected '=' after the fields of 'each'");
    auto family = std::make_shared<Family>(Family{split(text.substr(0, equals), " \t"), {}});
    for (const std::string& row : split(text.substr(equals + 1), ",")) {
      family->rows.push_back(split(row, " \t\r"));
      if (family->rows.back().size() != family->fields.size())
        reject(line, concat("row ", family->rows.size(), " of 'each' needs ", family->fields.size(), " fields"));
    }
    if (family->rows.empty()) reject(line, "'each' has no rows");
    for (const std::string& field : family->fields) by_field_[field] = family;
  }

  void expand(const std::string& text, u32 line, std::vector<Rule>& rules) const {
    const Family* family = first_family(text, line);
    if (!family) return rules.push_back(RuleParser(text, line).rule());
    for (const std::vector<std::string>& row : family->rows) {
      std::string copy = text;
      for (size_t i = 0; i < row.size(); ++i) {
        if (by_field_.at(family->fields[i]).get() != family) continue;
        const std::string key = concat('{', family->fields[i], '}');
        const std::string replacement = row[i] == "-" ? "" : row[i];
        for (size_t at = 0; (at = copy.find(key, at)) != copy.npos; at += replacement.size())
          copy.replace(at, key.size(), replacement);
      }
      expand(copy, line, rules);
    }
  }

 private:
  struct Family {
    std::vector<std::string> fields;
    std::vector<std::vector<std::string>> rows;
  };

  // Braces in a C++ expression are its own, unless they name a field.
  const Family* first_family(std::string_view text, u32 line) const {
    bool is_code = false;
    for (size_t i = 0; i < text.size(); ++i) {
      if (text[i] == '`') is_code = !is_code;
      if (text[i] != '{') continue;
      const std::string field(text.substr(i + 1, text.find('}', i) - i - 1));
      if (const auto found = by_field_.find(field); found != by_field_.end()) return found->second.get();
      if (!is_code) reject(line, concat("no 'each' declares the field '", field, '\''));
    }
    return nullptr;
  }

  std::map<std::string, std::shared_ptr<Family>> by_field_;
};

}  // namespace

void reject(u32 line, const std::string& message) {
  Error error(message);
  error.line = line;
  throw error;
}

std::string_view flag_expression(std::string_view name) {
  constexpr std::string_view flags[][2] = {
      {"nuw", "ir::flag::no_unsigned_wrap"},
      {"nsw", "ir::flag::no_signed_wrap"},
      {"exact", "ir::flag::exact"},
      {"disjoint", "ir::flag::disjoint"},
      {"nneg", "ir::flag::non_negative"},
      {"inbounds", "ir::flag::in_bounds"},
      {"nonzero", "ir::flag::zero_is_poison"},
      {"nnan", "ir::flag::no_nans"},
      {"ninf", "ir::flag::no_infinities"},
      {"nsz", "ir::flag::no_signed_zeros"},
      {"same", "self.flags()"},
  };
  for (const auto& [flag, expression] : flags)
    if (flag == name) return expression;
  return {};
}

std::vector<Rule> parse(std::string_view text) {
  constexpr std::string_view each = "each ";
  std::vector<Rule> rules;
  Families families;
  for (u32 number = 1; !text.empty(); ++number) {
    const size_t end = std::min(text.find('\n'), text.size());
    const std::string_view line = without_comment(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
    if (line.starts_with(each)) {
      families.declare(line.substr(each.size()), number);
    } else if (line.find_first_not_of(" \t\r") != line.npos) {
      families.expand(std::string(line), number, rules);
    }
  }
  return rules;
}

}  // namespace lathe::generator::rules
