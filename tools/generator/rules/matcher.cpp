// Writes a decision tree as nested `if` and `switch` statements. A test that fails falls out to the next sibling.
#include "matcher.h"

#include <algorithm>
#include <cctype>
#include <span>

namespace lathe::generator::rules {
namespace {

std::string call(const Term& list, const Node& match) {
  std::string out = list.text + "(s";
  for (const Term& child : list.children)
    append(out, ", ", child.kind == Term::Kind::list ? call(child, match) : atom(child, match));
  return out + ')';
}

std::string switched_expression(const Test& test) {
  switch (test.kind) {
    case Test::Kind::operation: return concat("s.op(", test.subject, ')');
    case Test::Kind::type: return concat("s.rule_type(", test.subject, ").raw()");
    case Test::Kind::qualifier: return concat("s[", test.subject, "].payload() & 255");
    default: return concat("s[", test.subject, "].list().count");
  }
}

std::string condition(const Test& test) {
  switch (test.kind) {
    case Test::Kind::foldable: return concat("s.can_fold(", test.subject, ')');
    case Test::Kind::flag: return concat("s[", test.subject, "].flags() & ", test.accepted[0]);
    case Test::Kind::same: return concat(test.subject, " == ", test.accepted[0]);
    case Test::Kind::constant: return concat("s.is_constant(", test.subject, ", ", test.accepted[0], ')');
    case Test::Kind::extract:
      return concat("const auto ", test.extracted(), " = ", test.accepted[0], "(s, ", test.subject, ')');
    case Test::Kind::check: return concat(test.accepted[0], "(s, ", test.subject, ')');
    default: return concat(test.kind == Test::Kind::no_feature ? "!" : "", "s.has(Feature::", test.accepted[0], ')');
  }
}

class Writer {
 public:
  Writer(std::string_view path, const Dialect& dialect) : path_(string_literal(path)), dialect_(dialect) {
    name_ = path.substr(path.rfind('/') + 1);
    name_ = name_.substr(0, name_.find('.')) + "_rules";
  }

  std::string write(const Node& tree) {
    line("// Generated from ", path_, ".");
    for (const Node& operation : tree.children) {
      open("static " + dialect_.signature(function_for(operation)));
      write_passed(operation);
      line("return {};");
      close();
    }
    open(dialect_.signature(name_));
    open("switch (s.op(self))");
    for (const Node& operation : tree.children)
      line("case ", operation.test.accepted[0], ": return ", function_for(operation), "(s, self);");
    line("default: return {};");
    close();
    close();
    return std::move(out_);
  }

 private:
  std::string function_for(const Node& operation) const {
    const std::string& enumerator = operation.test.accepted[0];
    return concat(name_, '_', enumerator.substr(enumerator.rfind(':') + 1));
  }

  template <typename... Parts>
  void line(const Parts&... parts) {
    append(out_, std::string(2 * depth_, ' '), parts..., '\n');
  }
  void open(const std::string& head) {
    line(head, " {");
    ++depth_;
  }
  void close() {
    --depth_;
    line('}');
  }
  void attribute_to(const Node& node) { append(out_, "#line ", node.line, ' ', path_, '\n'); }

  void write_passed(const Node& node) {
    const Test& test = node.test;
    const std::string operands = test.kind == Test::Kind::operation ? concat("s[", test.subject, ']')
                                                                    : concat("s.source.operands(", test.subject, ')');
    for (u32 i = 0; i < test.operands; ++i)
      line("[[maybe_unused]] const ir::Value ", test.subject, '_', i, " = ", operands, '[', i, "];");
    for (std::span<const Node> rest = node.children; !rest.empty();) rest = rest.subspan(write_next(rest));
  }

  // Returns how many of the siblings it wrote.
  size_t write_next(std::span<const Node> siblings) {
    const Node& first = siblings[0];
    if (first.rule) {
      write_match(first);
    } else if (first.test.is_switchable()) {
      return write_switch(siblings);
    } else {
      attribute_to(first);
      open(concat("if (", condition(first.test), ')'));
      write_passed(first);
      close();
    }
    return 1;
  }

  size_t write_switch(std::span<const Node> siblings) {
    size_t count = 1;
    auto excludes_next = [&](const Node& node) { return node.test.excludes(siblings[count].test); };
    while (count < siblings.size() && !siblings[count].rule &&
           std::ranges::all_of(siblings.first(count), excludes_next))
      ++count;
    open(concat("switch (", switched_expression(siblings[0].test), ')'));
    for (const Node& node : siblings.first(count)) {
      std::string labels;
      for (const std::string& accepted : node.test.accepted) append(labels, "case ", accepted, ": ");
      attribute_to(node);
      open(labels.substr(0, labels.size() - 1));
      write_passed(node);
      line("break;");
      close();
    }
    line("default: break;");
    close();
    return count;
  }

  void write_match(const Node& match) {
    std::string text = "{ ";
    for (const auto& [name, value] : match.bindings)
      append(text, "[[maybe_unused]] const auto ", name, " = ", value, "; ");
    std::string guards;
    for (const Term& guard : match.rule->guards)
      if (guard.kind != Term::Kind::feature)
        append(guards, guards.empty() ? "" : " && ", guard.is_negated ? "!" : "",
               guard.kind == Term::Kind::list ? call(guard, match) : atom(guard, match));
    if (!guards.empty()) append(text, "if (", guards, ") ");
    attribute_to(match);
    line(text, "{ ", dialect_.statements(match), " } }");
  }

  std::string path_;
  std::string name_;
  const Dialect& dialect_;
  std::string out_;
  u32 depth_ = 0;
};

}  // namespace

std::string string_literal(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) append(out, c == '"' || c == '\\' ? "\\" : "", c);
  return out + '"';
}

std::string atom(const Term& term, const Node& match) {
  if (term.kind == Term::Kind::code) return concat('(', term.text, ')');
  if (term.kind == Term::Kind::number) return term.text;
  if (term.kind != Term::Kind::name) reject(match.line, "a guard cannot hold an address");
  const bool is_known = term.text == "self" || match.bindings.contains(term.text) || std::isupper(term.text[0]);
  if (!is_known) reject(match.line, concat("the pattern does not bind '", term.text, '\''));
  return term.text;
}

std::string write_matcher(const Node& tree, std::string_view path, const Dialect& dialect) {
  return Writer(path, dialect).write(tree);
}

}  // namespace lathe::generator::rules
