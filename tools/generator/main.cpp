// The build's code generator: turns instruction tables and rules into plain C++.

#include <cstdio>

#include "rules/combination.h"
#include "rules/selection.h"
#include "table.h"

namespace lathe::generator {
namespace {

constexpr std::string_view usage =
    "usage: lathe_generator table TARGET DIRECTORY FILE.def...\n"
    "       lathe_generator select|combine|describe FILE.rules OUTPUT";

using RuleCompiler = std::string (*)(std::string_view path, std::string_view text);

void write_rules(RuleCompiler compile, const std::string& input, const std::string& output) {
  const std::string text = read_file(input);
  try {
    write_file(output, compile(input, text));
  } catch (const Error& error) {
    if (error.line == 0) throw;
    fail(input, ':', error.line, ": error: ", error.message);
  }
}

void run(const std::vector<std::string>& arguments) {
  if (arguments.size() == 3) {
    if (arguments[0] == "select") return write_rules(rules::compile_selection, arguments[1], arguments[2]);
    if (arguments[0] == "combine") return write_rules(rules::compile_combination, arguments[1], arguments[2]);
    if (arguments[0] == "describe") return write_rules(rules::describe_combination, arguments[1], arguments[2]);
  }
  if (arguments.size() < 4) fail(usage);
  const std::vector<std::string> inputs(arguments.begin() + 3, arguments.end());
  if (arguments[0] == "table")
    write_table(Table::read(inputs), arguments[1], arguments[2]);
  else
    fail(usage);
}

}  // namespace
}  // namespace lathe::generator

int main(int argc, char** argv) {
  try {
    lathe::generator::run({argv + 1, argv + argc});
    return 0;
  } catch (const lathe::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
