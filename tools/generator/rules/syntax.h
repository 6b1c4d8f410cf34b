// The rule language, as docs/rules.md describes it, and its parser. Nothing here knows what a result means.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace lathe::generator::rules {

// Part of a pattern, a result or a guard.
struct Term {
  enum class Kind {
    name,     // x
    number,   // -1 or 1.0
    code,     // `c * 2`
    feature,  // +avx
    list,     // (head children...)
    address,  // [child]
  };

  Kind kind = Kind::name;
  std::string text;       // For a list, its head.
  std::string qualifier;  // (icmp.slt ...)
  std::string binder;     // x@(...)
  std::vector<std::string> types;
  std::vector<std::string> flags;  // (add.nsw ...)
  std::vector<Term> children;
  bool is_shared = false;   // (op* ...)
  bool is_negated = false;  // A guard's ! or a feature's -.
};

struct Rule {
  u32 line;
  Term pattern;
  Term result;
  std::vector<Term> guards;
  bool has_constants_right = false;  // Whether the code to be matched has no constant on the left where it can commute.
  std::string text;                  // As written, with its fields filled in and its spaces squeezed.
};

// Throws an Error that has the line.
[[noreturn]] void reject(u32 line, const std::string& message);

// The C++ for a flag such as `nsw`, or nothing if there is none of that name.
std::string_view flag_expression(std::string_view name);

// The rules in the file's order, with `each` fields expanded.
std::vector<Rule> parse(std::string_view text);

}  // namespace lathe::generator::rules
