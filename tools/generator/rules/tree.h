// Merges rules' patterns into one decision tree.
//
// A pattern becomes a list of tests, each of one value. Rules share the nodes for the tests that they begin with, as
// far as that keeps the first matching rule first.
#pragma once

#include <map>

#include "ir/op.h"
#include "syntax.h"

namespace lathe::generator::rules {

struct Test {
  enum class Kind {
    // A value has one of each of these four, so tests with no `accepted` in common exclude each other.
    operation,
    type,
    qualifier,
    operand_count,
    foldable,
    flag,      // It has the flag `accepted[0]`.
    same,      // As the value `accepted[0]`.
    constant,  // The integer `accepted[0]`.
    extract,   // The function `accepted[0]` gives something.
    check,     // The function `accepted[0]` holds.
    feature,   // `accepted[0]` is there. It has no subject.
    no_feature,
  };

  Kind kind;
  std::string subject;                // A C++ variable: `self`, or `self_0_1` for the second operand of its first.
  std::vector<std::string> accepted;  // C++ expressions.
  u32 operands = 0;                   // How many of the subject's operands get variables once the test has passed.

  bool is_switchable() const { return kind <= Kind::operand_count; }
  bool excludes(const Test& other) const;
  std::string extracted() const { return concat(subject, '_', accepted[0]); }
  friend bool operator==(const Test&, const Test&) = default;
};

// Either a test and what to try if it passes, in order; or a rule whose pattern has matched.
struct Node {
  Test test;
  u32 line = 0;  // Of the first rule to need it.
  std::vector<Node> children;
  const Rule* rule = nullptr;
  std::map<std::string, std::string> bindings;  // The rule's names, and the C++ for each.
};

// The root has no test. Each of its children tests for a different operation.
Node build_tree(const std::vector<Rule>& rules);

// Null if there is none of that name.
const ir::OpInfo* find_operation(std::string_view name);
// The C++ for the predicate or reduction of a list such as `(icmp.slt a b)`.
std::string qualifier_expression(const Term& list, u32 line);
// Whether an operation always has a value.
bool is_floating(std::string_view operation);
// The C++ for a type such as `v4i32`.
std::string type_expression(std::string_view name, u32 line);

}  // namespace lathe::generator::rules
