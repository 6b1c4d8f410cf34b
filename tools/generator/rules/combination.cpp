// Results as calls of opt::Rewriting.
//
// A rule first gains the guards that the language leaves unsaid: its result must be well typed and allowed, and its
// expressions must fit a word. So a rule that starts to build always finishes.
#include "combination.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "matcher.h"
#include "typing.h"

namespace lathe::generator::rules {
namespace {

bool is_constant_name(std::string_view name) { return std::isupper(name[0]); }
bool is_word(char c) { return std::isalnum(static_cast<u8>(c)) || c == '_'; }

std::string spelling(const Term& term) {
  std::string text = term.binder.empty() ? "" : term.binder + '@';
  if (term.kind == Term::Kind::code) return concat('`', term.text, '`');
  if (term.kind != Term::Kind::list) return text + term.text;
  append(text, '(', term.text, term.qualifier.empty() ? "" : ".", term.qualifier);
  for (const std::string& flag : term.flags) append(text, '.', flag);
  for (const Term& child : term.children) append(text, ' ', spelling(child));
  return text + ')';
}

std::string rule_name(std::string_view path, const Rule& rule) {
  return concat(path.substr(path.rfind('/') + 1), ':', rule.line, ": ", spelling(rule.pattern), " => ",
                spelling(rule.result));
}

std::vector<Rule> typed_rules(std::string_view text) {
  std::vector<Rule> rules = parse(text);
  for (Rule& rule : rules) {
    for (const Term& guard : rule.guards)
      if (guard.kind == Term::Kind::list) reject(rule.line, "a combining rule's guard is +early or an `expression`");
    infer_types(rule);
  }
  return rules;
}

// Turns a typed rule into one whose guards and result are plain C++.
class Lowering {
 public:
  Lowering(std::string_view path, const Rule& rule) : rule_(rule), name_(rule_name(path, rule)) {}

  Rule lower() {
    Rule lowered{.line = rule_.line, .pattern = rule_.pattern, .has_constants_right = true};
    prepare(lowered.pattern, true);
    std::vector<Term> written = rule_.guards;
    for (Term& guard : written)
      if (guard.kind == Term::Kind::code) guard.text = expression(guard.text);
    const std::string result = build(rule_.result, true);

    for (const std::string& check : early_checks_) lowered.guards.push_back({Term::Kind::code, check});
    lowered.guards.insert(lowered.guards.end(), written.begin(), written.end());
    for (const std::string& check : late_checks_) lowered.guards.push_back({Term::Kind::code, check});
    std::string text = concat("s.note(\"", name_, "\"); ", statements_, "return ", result, ';');
    if (!changes_.empty()) text = concat(narrowings_, "if (", changes_, ") { ", text, " }");
    lowered.result = {Term::Kind::code, text};
    return lowered;
  }

 private:
  void prepare(Term& term, bool is_root) {
    if (term.kind == Term::Kind::name && is_constant_name(term.text) && constants_.insert(term.text).second)
      term = {.kind = Term::Kind::list, .text = "is_number", .binder = term.text, .types = term.types};
    // These two alone may have an operand of another shape than their own.
    if (term.kind == Term::Kind::list && (term.text == "select" || term.text == "bitcast")) {
      if (!is_root && term.binder.empty()) term.binder = concat("part_", variables_++);
      early_checks_.insert(concat("s.is_lanewise(", is_root ? "self" : term.binder, ')'));
    }
    for (Term& child : term.children) prepare(child, false);
  }

  // The pattern's names stand for Bits if they are constants, and otherwise for a Subject.
  std::string expression(std::string_view code) {
    std::string text;
    while (!code.empty()) {
      const size_t size = is_word(code[0]) ? std::ranges::find_if_not(code, is_word) - code.begin() : 1;
      const std::string token(code.substr(0, size));
      code.remove_prefix(size);
      if (token == "demanded") {
        text += "s.demanded()";
      } else if (token != "self" && !binds(rule_.pattern, token)) {
        text += token;
      } else if (is_constant_name(token)) {
        append(text, "s.number(", token, ')');
      } else {
        early_checks_.insert(concat("s.fits_word(", token, ')'));
        append(text, "s.subject(", token, ')');
      }
    }
    return text;
  }

  std::string type_of(const std::string& type) const {
    if (type[0] == '~') return type_of(type.substr(1)) + ".as_integer()";
    if (type == "self" || binds(rule_.pattern, type)) return concat("s.type(", type, ')');
    return concat("s.type(self).with_element(", type_expression(type, rule_.line), ')');
  }

  // Returns the C++ for a term's value.
  std::string build(const Term& term, bool is_root) {
    const std::string type = type_of(term.types[0]);
    switch (term.kind) {
      case Term::Kind::name:
        if (term.types[0] != term.text) late_checks_.insert(concat("s.type(", term.text, ") == ", type));
        return term.text;
      case Term::Kind::number: return variable(concat("s.constant(", type, ", ", term.text, ')'));
      case Term::Kind::code:
        early_checks_.insert(concat(type, ".element_bits() <= 64"));
        return variable(concat("s.constant(", type, ", ", expression(term.text), ')'));
      default: return term.text == "only" ? narrow(term) : operation(term, is_root);
    }
  }

  std::string narrow(const Term& only) {
    const Term& mask = only.children[1];
    if (only.children[0].kind != Term::Kind::name || mask.kind != Term::Kind::code)
      reject(rule_.line, "'only' takes a name and an `expression`");
    const std::string value = build(only.children[0], false);
    const std::string name = concat("step_", variables_++);
    early_checks_.insert(concat("s.fits_word(", value, ')'));
    append(narrowings_, "const ir::Value ", name, " = s.only(", value, ", ", expression(mask.text), "); ");
    append(changes_, changes_.empty() ? "" : " || ", name, " != ", value);
    return name;
  }

  std::string operation(const Term& list, bool is_root) {
    const std::string head = concat("ir::Op::", list.text, ", ", type_of(list.types[0]));
    std::vector<std::string> arguments;
    for (const Term& child : list.children) arguments.push_back(build(child, false));
    if (!list.children.empty())
      late_checks_.insert(concat("s.can_make(", head, ", ", type_of(list.children[0].types[0]), ')'));
    arguments.resize(std::max<size_t>(arguments.size(), 2), "{}");
    std::string payload = list.qualifier.empty() ? "0" : qualifier_expression(list, rule_.line);
    for (const std::string& flag : list.flags) append(payload, " | ", flag_expression(flag));
    if (arguments.size() == 3) payload = arguments[2] + ".index";
    const std::string made = concat("s.make({", head, ", ", arguments[0], ", ", arguments[1], ", ", payload, "})");
    return is_root ? made : variable(made);
  }

  std::string variable(const std::string& value) {
    const std::string name = concat("step_", variables_++);
    append(statements_, "const ir::Value ", name, " = ", value, "; ");
    return name;
  }

  const Rule& rule_;
  const std::string name_;
  std::set<std::string> constants_;
  std::set<std::string> early_checks_;  // Those that the written guards rely on.
  std::set<std::string> late_checks_;
  std::string narrowings_;  // The statements for each `only`, one of which must change something.
  std::string changes_;
  std::string statements_;
  u32 variables_ = 0;
};

class Combination final : public Dialect {
 public:
  std::string signature(std::string_view name) const override {
    // Kept apart, the functions for the operations cost the others no saved registers.
    return concat("__attribute__((noinline)) ir::Value ", name, "(Rewriting& s, const ir::Inst& self)");
  }
  std::string statements(const Node& match) const override { return match.rule->result.text; }
};

std::string json(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) append(out, c == '"' || c == '\\' ? "\\" : "", c == '\t' ? ' ' : c);
  return out + '"';
}

std::string json(const Term& term);

template <typename Element>
std::string json(const std::vector<Element>& elements) {
  std::string out;
  for (const Element& element : elements) append(out, out.empty() ? "" : ", ", json(element));
  return concat('[', out, ']');
}

std::string json(const Term& term) {
  constexpr std::string_view kinds[] = {"name", "number", "code", "feature", "list", "address"};
  return concat("{\"kind\": ", json(kinds[static_cast<u32>(term.kind)]), ", \"text\": ", json(term.text),
                ", \"qualifier\": ", json(term.qualifier), ", \"binder\": ", json(term.binder),
                ", \"types\": ", json(term.types), ", \"flags\": ", json(term.flags),
                ", \"negated\": ", term.is_negated ? "true" : "false", ", \"children\": ", json(term.children), '}');
}

}  // namespace

std::string compile_combination(std::string_view path, std::string_view text) {
  std::vector<Rule> rules;
  for (const Rule& rule : typed_rules(text)) rules.push_back(Lowering(path, rule).lower());
  return concat("#include \"opt/combine/rewriting.h\"\n\nnamespace lathe::opt::rules {\n\n",
                write_matcher(build_tree(rules), path, Combination()), "\n}  // namespace lathe::opt::rules\n");
}

std::string describe_combination(std::string_view path, std::string_view text) {
  std::string out;
  for (const Rule& rule : typed_rules(text))
    append(out, out.empty() ? "" : ",\n", "{\"name\": ", json(rule_name(path, rule)),
           ", \"pattern\": ", json(rule.pattern), ", \"result\": ", json(rule.result),
           ", \"guards\": ", json(rule.guards), '}');
  return concat("[\n", out, "\n]\n");
}

}  // namespace lathe::generator::rules
