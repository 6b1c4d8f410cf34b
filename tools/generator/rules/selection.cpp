// Results as calls of machine::Selector. Each inner result gets a variable, which fixes the order of the code.
#include "selection.h"

#include <cctype>

#include "matcher.h"

namespace lathe::generator::rules {
namespace {

bool is_instruction(const Term& list) { return std::isupper(list.text[0]); }

class ResultWriter {
 public:
  explicit ResultWriter(const Node& match) : match_(match) {}

  std::string write() {
    const Term& result = match_.rule->result;
    std::string last;
    if (result.kind != Term::Kind::list) {
      last = concat("s.alias(self, ", operand(result), ')');
    } else if (const std::string rest = arguments(result); !is_instruction(result)) {
      // A register that the function returned would be dropped, and leave `self` undefined.
      last = concat(result.text, "(s", rest, ')');
      append(statements_, "static_assert(std::is_void_v<decltype(", last, ")>); ");
    } else {
      last = concat("s.produce(", result.text, rest, ')');
      if (!is_floating(match_.rule->pattern.text))
        last = concat("s.type(self).is_void() ? s.emit(", result.text, rest, ") : ", last);
    }
    return concat(statements_, last, "; return true;");
  }

 private:
  std::string arguments(const Term& list) {
    std::string text;
    for (const Term& child : list.children) append(text, ", ", operand(child));
    return text;
  }

  std::string operand(const Term& term) {
    if (term.kind == Term::Kind::address) return variable(concat("address(s", arguments(term), ')'));
    if (term.kind != Term::Kind::list) return atom(term, match_);
    if (!is_instruction(term)) return variable(concat(term.text, "(s", arguments(term), ')'));
    if (term.types.size() > 1) reject(match_.line, concat('\'', term.text, "' can have only one type"));
    const std::string type = term.types.empty() ? "s.type(self)" : type_expression(term.types[0], match_.line);
    return variable(concat("s.compute(", type, ", ", term.text, arguments(term), ')'));
  }

  std::string variable(const std::string& value) {
    const std::string name = concat("step_", variables_++);
    append(statements_, "const auto ", name, " = ", value, "; ");
    return name;
  }

  const Node& match_;
  std::string statements_;
  u32 variables_ = 0;
};

class Selection final : public Dialect {
 public:
  explicit Selection(std::string_view path) : file_(path.substr(path.rfind('/') + 1)) {}

  std::string signature(std::string_view name) const override {
    return concat("bool ", name, "(Selector& s, ir::Value self)");
  }
  std::string statements(const Node& match) const override {
    const std::string name = concat(file_, ':', match.rule->line, ": ", match.rule->text);
    return concat("s.rule = ", string_literal(name), "; ", ResultWriter(match).write());
  }

 private:
  std::string_view file_;
};

}  // namespace

std::string compile_selection(std::string_view path, std::string_view text) {
  const std::vector<Rule> rules = parse(text);
  return write_matcher(build_tree(rules), path, Selection(path));
}

}  // namespace lathe::generator::rules
