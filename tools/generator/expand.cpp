// Expansion is textual. A `for` is a template with no name that is used at once: both repeat a body for each tuple of
// a list such as `8,b | 16,w`, with {NAME} replaced by a parameter's value and {name} by the same in lower case.

#include "expand.h"

#include <cctype>
#include <map>
#include <span>

namespace lathe::generator {
namespace {

struct Template {
  std::vector<std::string> parameters;
  std::vector<Line> body;
};

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(letter));
  return text;
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

// A line's first word, and the rest.
std::pair<std::string, std::string> cut(std::string_view text) {
  const size_t space = std::min(text.find(' '), text.size());
  return {std::string(text.substr(0, space)), std::string(trim(text.substr(space)))};
}

// The lines between the one at `at` and its `end`, where `at` is left.
std::vector<Line> take_body(std::span<const Line> lines, size_t& at) {
  const size_t opening = at;
  for (u32 depth = 1; depth > 0;) {
    if (++at == lines.size()) lines[opening].fail("this has no 'end'");
    const std::string keyword = cut(lines[at].text).first;
    if (keyword == "for" || keyword == "template") ++depth;
    if (keyword == "end") --depth;
  }
  return {lines.begin() + opening + 1, lines.begin() + at};
}

class Expander {
 public:
  void expand(std::span<const Line> lines) {
    for (size_t at = 0; at < lines.size(); ++at) {
      const Line& line = lines[at];
      const auto [keyword, rest] = cut(line.text);
      if (keyword == "list") {
        const auto [name, tuples] = cut(rest);
        lists_[name] = tuples;
      } else if (keyword == "template") {
        const auto [name, parameters] = cut(rest);
        if (!templates_.emplace(name, Template{split(parameters, ','), take_body(lines, at)}).second)
          line.fail("there is already a template '", name, "'");
      } else if (keyword == "for") {
        const size_t in = rest.find(" in ");
        if (in == rest.npos) line.fail("expected 'for PARAMETERS in TUPLES'");
        repeat(line, {split(rest.substr(0, in), ','), take_body(lines, at)}, rest.substr(in + 4));
      } else if (templates_.contains(keyword)) {
        repeat(line, templates_[keyword], rest);
      } else {
        output.push_back(line);
      }
    }
  }

  std::vector<Line> output;

 private:
  void repeat(const Line& use, const Template& pattern, const std::string& tuples) {
    for (const std::string& tuple : split(tuples, '|')) {
      if (lists_.contains(tuple))
        repeat(use, pattern, lists_[tuple]);
      else
        instantiate(use, pattern, split(tuple, ','));
    }
  }

  void instantiate(const Line& use, const Template& pattern, std::vector<std::string> values) {
    if (values.size() > pattern.parameters.size()) use.fail("too many values in '", join(values, ", "), "'");
    values.resize(pattern.parameters.size());
    std::vector<Line> body = pattern.body;
    for (size_t i = 0; i < values.size(); ++i) {
      const std::string name = concat('{', pattern.parameters[i], '}');
      const std::string value = values[i].starts_with('"') ? values[i].substr(1, values[i].size() - 2) : values[i];
      for (Line& line : body) {
        replace_all(line.text, name, value);
        replace_all(line.text, lower_case(name), lower_case(value));
      }
    }
    expand(body);
  }

  std::map<std::string, std::string> lists_;
  std::map<std::string, Template> templates_;
};

}  // namespace

std::vector<Line> expand(const std::vector<Line>& lines) {
  Expander expander;
  expander.expand(lines);
  return expander.output;
}

}  // namespace lathe::generator
