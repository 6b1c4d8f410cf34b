// Writes a decision tree as C++: one function for each operation, and one that picks among them.
#pragma once

#include "tree.h"

namespace lathe::generator::rules {

// What results mean. It is all that differs between one kind of rule file and another.
class Dialect {
 public:
  virtual ~Dialect() = default;

  virtual std::string_view context_type() const = 0;  // Of `s`.
  // The statements, on one line, that carry out a matched rule's result.
  virtual std::string statements(const Node& match) const = 0;
};

// A name, a number or a C++ expression, in a guard or a result.
std::string atom(const Term& term, const Node& match);

// Defines `bool NAME_rules(Context& s, Value self)`, where NAME is the stem of `path`.
std::string write_matcher(const Node& tree, std::string_view path, const Dialect& dialect);

}  // namespace lathe::generator::rules
