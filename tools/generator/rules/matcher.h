// Writes a decision tree as C++: one function for each operation, and one that picks among them.
#pragma once

#include "tree.h"

namespace lathe::generator::rules {

// What results mean. It is all that differs between one kind of rule file and another.
class Dialect {
 public:
  virtual ~Dialect() = default;

  // Of a function that takes the context `s` and the instruction `self`.
  virtual std::string signature(std::string_view name) const = 0;
  // The statements, on one line, that carry out a matched rule's result and return.
  virtual std::string statements(const Node& match) const = 0;
};

std::string string_literal(std::string_view text);

// A name, a number or a C++ expression, in a guard or a result.
std::string atom(const Term& term, const Node& match);

// Defines `NAME_rules(s, self)`, where NAME is the stem of `path`. What it returns is false if no rule matches.
std::string write_matcher(const Node& tree, std::string_view path, const Dialect& dialect);

}  // namespace lathe::generator::rules
