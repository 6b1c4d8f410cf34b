#include "typing.h"

#include <algorithm>

#include "tree.h"

namespace lathe::generator::rules {
namespace {

bool is_test(const Term& list) { return list.text.ends_with("cmp") || list.text.ends_with("_overflow"); }

// Whether the operands' types say nothing about the result's.
bool changes_type(const Term& list) {
  constexpr std::string_view names[] = {"trunc",  "zext",   "sext",   "fptrunc", "fpext",       "fptoui",
                                        "fptosi", "uitofp", "sitofp", "bitcast", "extract_lane"};
  return std::ranges::count(names, list.text);
}

std::string own_type(const Term& term);

std::string first_own_type(const Term& list, size_t first) {
  for (size_t i = first; i < list.children.size(); ++i)
    if (std::string type = own_type(list.children[i]); !type.empty()) return type;
  return {};
}

// What a term says about its type wherever it stands, or nothing.
std::string own_type(const Term& term) {
  if (!term.types.empty()) return term.types[0];
  if (term.kind == Term::Kind::name) return term.text;
  if (term.kind != Term::Kind::list || changes_type(term)) return {};
  return is_test(term) ? "i1" : first_own_type(term, term.text == "select");
}

std::string operand_type(const Term& list, size_t index) {
  const std::string& type = list.types[0];
  if (is_test(list)) return first_own_type(list, 0);
  if (changes_type(list) || (list.text == "insert_lane" && index > 0)) return own_type(list.children[index]);
  if (list.text == "select" && index == 0) return "i1";
  return list.text == "ptr_add" && index == 1 ? '~' + type : type;
}

void check_operation(const Term& list, u32 line) {
  const ir::OpInfo* info = find_operation(list.text);
  if (!info && list.text != "only") reject(line, concat('\'', list.text, "' is not an operation"));
  const u32 operands = info ? info->operands : 2;
  if (list.children.size() != operands)
    reject(line, concat('\'', list.text, "' takes ", operands, " operands, not ", list.children.size()));
}

void annotate(Term& term, const std::string& type, const Rule& rule) {
  if (type.empty()) reject(rule.line, concat("nothing gives the type of '", term.text, "': write it after a colon"));
  if (term.kind == Term::Kind::name && !binds(rule.pattern, term.text))
    reject(rule.line, concat("the pattern does not bind '", term.text, '\''));
  if (term.kind == Term::Kind::address) reject(rule.line, "a combining rule cannot hold an address");
  term.types = {type};
  if (term.kind != Term::Kind::list) return;
  check_operation(term, rule.line);
  std::vector<std::string> types;
  for (size_t i = 0; i < term.children.size(); ++i) types.push_back(operand_type(term, i));
  for (size_t i = 0; i < term.children.size(); ++i) annotate(term.children[i], types[i], rule);
}

}  // namespace

void infer_types(Rule& rule) { annotate(rule.result, "self", rule); }

bool binds(const Term& pattern, std::string_view name) {
  return pattern.binder == name || (pattern.kind == Term::Kind::name && pattern.text == name) ||
         std::ranges::any_of(pattern.children, [&](const Term& child) { return binds(child, name); });
}

}  // namespace lathe::generator::rules
