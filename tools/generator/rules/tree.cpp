// Checks patterns against the IR's table of operations, adds their commuted forms, and builds the decision tree.
#include "tree.h"

#include <algorithm>

namespace lathe::generator::rules {
namespace {

using ir::OpInfo;

constexpr std::string_view operation_names[] = {
#define OP(name, operands, payload, properties) #name,
#include "ir/ops.def"
#undef OP
};

bool is_integer_predicate(std::string_view name) {
  constexpr std::string_view names[] = {"eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"};
  return std::ranges::count(names, name);
}

bool takes_any_operands(const Term& list) { return list.children.size() == 1 && list.children[0].text == "..."; }

u32 count_uses(const Term& term, const std::string& name) {
  u32 count = (term.kind == Term::Kind::name && term.text == name) + (term.binder == name);
  for (const Term& child : term.children) count += count_uses(child, name);
  return count;
}

// Whether exchanging the operands could make the rule match where it did not.
bool order_matters(const Term& list, const Rule& rule) {
  const Term& right = list.children[1];
  if (rule.has_constants_right && (right.kind == Term::Kind::number || right.text == "is_number")) return false;
  const bool has_conditions =
      std::ranges::any_of(rule.guards, [](const Term& guard) { return guard.kind != Term::Kind::feature; });
  return has_conditions || std::ranges::any_of(list.children, [&](const Term& child) {
           return child.kind != Term::Kind::name || (child.text != "_" && count_uses(rule.pattern, child.text) > 1);
         });
}

// The term as written, and then with commutative operations' operands exchanged.
std::vector<Term> commuted_forms(const Term& term, const Rule& rule) {
  std::vector<Term> forms{term};
  for (size_t i = 0; i < term.children.size(); ++i) {
    std::vector<Term> longer;
    for (const Term& form : forms)
      for (Term& child : commuted_forms(term.children[i], rule)) longer.emplace_back(form).children[i] = child;
    forms = std::move(longer);
  }
  const OpInfo* info = term.kind == Term::Kind::list ? find_operation(term.text) : nullptr;
  if (!info || !info->has(OpInfo::commutative) || term.children.size() != 2 || !order_matters(term, rule)) return forms;
  for (size_t i = 0, count = forms.size(); i < count; ++i) {
    Term exchanged = forms[i];
    std::swap(exchanged.children[0], exchanged.children[1]);
    forms.push_back(exchanged);
  }
  return forms;
}

// Turns one form of a pattern into tests.
class Flattener {
 public:
  Flattener(const Rule& rule, const Term& pattern) : rule_(rule) {
    if (pattern.kind != Term::Kind::list || !find_operation(pattern.text))
      reject(rule.line, concat("a pattern must start with an operation, not '", pattern.text, '\''));
    match(pattern, root);
  }

  std::vector<Test> tests;
  std::map<std::string, std::string> bindings;

 private:
  static constexpr const char* root = "self";

  void match(const Term& term, const std::string& subject) {
    if (!term.binder.empty()) bind(term.binder, subject);
    const OpInfo* info = term.kind == Term::Kind::list ? find_operation(term.text) : nullptr;
    if (info) return match_operation(term, *info, subject);
    match_types(term, subject);
    switch (term.kind) {
      case Term::Kind::name: return bind(term.text, subject);
      case Term::Kind::number: return tests.push_back({Test::Kind::constant, subject, {term.text}});
      case Term::Kind::list: return match_extractor(term, subject);
      default: reject(rule_.line, "a pattern cannot hold an address or a C++ expression");
    }
  }

  void bind(const std::string& name, const std::string& subject) {
    if (name == "_") return;
    if (name == "s" || name == root || name == "...") reject(rule_.line, concat('\'', name, "' cannot name a value"));
    const auto [first, is_new] = bindings.emplace(name, subject);
    if (!is_new) tests.push_back({Test::Kind::same, subject, {first->second}});
  }

  void match_types(const Term& term, const std::string& subject) {
    if (term.types.empty()) return;
    Test test{Test::Kind::type, subject, {}};
    for (const std::string& type : term.types) test.accepted.push_back(type_expression(type, rule_.line) + ".raw()");
    tests.push_back(test);
  }

  void match_extractor(const Term& term, const std::string& subject) {
    if (term.children.empty()) return tests.push_back({Test::Kind::check, subject, {term.text}});
    if (term.children.size() > 1 || term.children[0].kind != Term::Kind::name)
      reject(rule_.line, concat('\'', term.text, "' is not an operation, and an extractor takes one name"));
    tests.push_back({Test::Kind::extract, subject, {term.text}});
    const std::string& name = term.children[0].text;
    if (name != "_" && !bindings.emplace(name, "*" + tests.back().extracted()).second)
      reject(rule_.line, concat("the extractor's name '", name, "' is already in use"));
  }

  void match_operation(const Term& term, const OpInfo& info, const std::string& subject) {
    const bool is_list = info.operands == OpInfo::list;
    const u32 count = term.children.size();
    if (!is_list && !takes_any_operands(term) && count != info.operands)
      reject(rule_.line, concat('\'', term.text, "' takes ", info.operands, " operands, not ", count));
    tests.push_back({Test::Kind::operation, subject, {"ir::Op::" + term.text}, is_list ? 0U : info.operands});
    match_types(term, subject);
    if (!term.qualifier.empty())
      tests.push_back({Test::Kind::qualifier, subject, {qualifier_expression(term, rule_.line)}});
    for (const std::string& flag : term.flags)
      tests.push_back({Test::Kind::flag, subject, {std::string(flag_expression(flag))}});
    if (subject == root) {
      match_features();
    } else if (!term.is_shared && !info.has(OpInfo::leaf)) {
      tests.push_back({Test::Kind::foldable, subject, {}});
    }
    if (takes_any_operands(term)) return;
    if (is_list) tests.push_back({Test::Kind::operand_count, subject, {std::to_string(count)}, count});
    for (u32 i = 0; i < count; ++i) match(term.children[i], concat(subject, '_', i));
  }

  void match_features() {
    for (const Term& guard : rule_.guards)
      if (guard.kind == Term::Kind::feature)
        tests.push_back({guard.is_negated ? Test::Kind::no_feature : Test::Kind::feature, "", {guard.text}});
  }

  const Rule& rule_;
};

// A later rule may join an earlier node if it passes only nodes that cannot match when it does.
Node& child_for(Node& node, const Test& test, u32 line) {
  for (auto child = node.children.rbegin(); child != node.children.rend() && !child->rule; ++child) {
    if (child->test == test) return *child;
    if (!child->test.excludes(test)) break;
  }
  return node.children.emplace_back(Node{test, line});
}

}  // namespace

bool Test::excludes(const Test& other) const {
  return is_switchable() && kind == other.kind && subject == other.subject &&
         std::ranges::find_first_of(accepted, other.accepted) == accepted.end();
}

const OpInfo* find_operation(std::string_view name) {
  const auto found = std::ranges::find(operation_names, name);
  return found == std::end(operation_names) ? nullptr : &ir::info(static_cast<ir::Op>(found - operation_names));
}

// A comparison of vectors may be of either kind, so there `f_` marks the predicates that both kinds have.
std::string qualifier_expression(const Term& list, u32 line) {
  const OpInfo& info = *find_operation(list.text);
  const std::string& name = list.qualifier;
  if (info.payload == ir::PayloadKind::reduction && find_operation(name)) return concat("u8(ir::Op::", name, ')');
  if (info.payload != ir::PayloadKind::predicate) reject(line, concat('\'', list.text, "' has no '.", name, '\''));
  const bool is_float = !name.starts_with("f_") && (list.text == "fcmp" || !is_integer_predicate(name));
  return concat("u8(ir::Predicate::", is_float ? "f_" : "", name, ')');
}

bool is_floating(std::string_view operation) { return find_operation(operation)->has(OpInfo::floating); }

std::string type_expression(std::string_view name, u32 line) {
  constexpr std::string_view digits = "0123456789";
  constexpr std::string_view floats[] = {"f16", "bf16", "f32", "f64", "f80", "f128"};
  if (std::ranges::count(floats, name)) return concat("ir::types::", name);
  const size_t end = name.find_first_not_of(digits, 1);
  if (name.size() > 1 && name[0] == 'i' && end == name.npos) return concat("ir::Type::integer(", name.substr(1), ')');
  if (name[0] != 'v' || end == 1 || end == name.npos || name[end] == 'v')
    reject(line, concat('\'', name, "' is not a type"));
  return concat("ir::Type::vector(", type_expression(name.substr(end), line), ", ", name.substr(1, end - 1), ')');
}

Node build_tree(const std::vector<Rule>& rules) {
  Node root{};
  for (const Rule& rule : rules) {
    for (const Term& form : commuted_forms(rule.pattern, rule)) {
      Flattener flat(rule, form);
      Node* node = &root;
      for (const Test& test : flat.tests) node = &child_for(*node, test, rule.line);
      node->children.push_back({.line = rule.line, .rule = &rule, .bindings = std::move(flat.bindings)});
    }
  }
  return root;
}

}  // namespace lathe::generator::rules
