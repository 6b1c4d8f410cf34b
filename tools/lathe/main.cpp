// The `lathe` command: picks a subcommand, and reports any error as a diagnostic with status 1.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <new>

#include "commands.h"
#include "driver/files.h"
#include "targets.h"

namespace lathe::command {
namespace {

struct Subcommand {
  std::string_view name, arguments, purpose;
  int (*run)(Invocation& invocation);
};

// The first is the one that has no name.
constexpr Subcommand subcommands[] = {
    {"", "[FLAG...] [INPUT]", "compile LLVM IR, as text or bitcode, to assembly or an object", compile},
    {"opt", "[FLAG...] [INPUT]", "optimise it, and write LLVM IR", optimize},
};

// The line, or of a long one the part around the column, and under it a caret.
std::string point_at(std::string_view line, size_t column) {
  constexpr size_t context = 100;
  const size_t offset = std::min(std::max<size_t>(column, 1) - 1, line.size());
  const size_t start = offset > context ? offset - context : 0;
  const size_t end = std::min(line.size(), offset + context);
  std::string shown = start > 0 ? "..." : "";
  std::string indent(shown.size(), ' ');
  for (size_t i = start; i < end; ++i) {
    const u8 byte = line[i];
    const bool continues_character = (byte & 0xc0) == 0x80;  // In UTF-8.
    shown += (byte < ' ' && byte != '\t') || byte == 0x7f ? '?' : line[i];
    if (i < offset && !continues_character) indent += byte == '\t' ? '\t' : ' ';
  }
  return concat(shown, end < line.size() ? "..." : "", '\n', indent, "^\n");
}

std::string describe(const Error& error, std::string_view where) {
  if (error.line != 0)
    return concat(where, ':', error.line, ':', error.column, ": error: ", error.message, '\n',
                  point_at(error.source_line, error.column));
  const std::string function = error.function.empty() ? "" : concat("in function '", error.function, "': ");
  return concat(where, ": error: ", function, error.message, '\n');
}

int report(const Error& error, std::string_view where) {
  const std::string text = describe(error, where);
  std::fwrite(text.data(), 1, text.size(), stderr);
  return 1;
}

int run(Arguments arguments) {
  const Subcommand* chosen = &subcommands[0];
  for (const Subcommand& subcommand : Span<const Subcommand>(subcommands).subspan(1))
    if (!arguments.empty() && subcommand.name == arguments[0]) chosen = &subcommand;
  Invocation invocation{arguments.subspan(chosen != &subcommands[0])};
  const std::string& where = invocation.where;
  try {
    return chosen->run(invocation);
  } catch (const driver::FileError& error) {
    return report(error, "lathe");
  } catch (const Error& error) {
    return report(error, where);
  } catch (const std::bad_alloc&) {
    return report(Error("out of memory"), where);
  } catch (const std::exception& error) {
    return report(Error(concat("internal error: ", error.what())), where);
  }
}

}  // namespace

std::string usage() {
  constexpr size_t purpose_column = 44;
  std::string text;
  for (const Subcommand& each : subcommands) {
    std::string line =
        concat(text.empty() ? "Usage: " : "       ", "lathe ", each.name, each.name.empty() ? "" : " ", each.arguments);
    line.resize(std::max(line.size() + 2, purpose_column), ' ');
    append(text, line, each.purpose, '\n');
  }
  return text;
}

int print(std::string_view text) {
  driver::Stream(STDOUT_FILENO, "<stdout>").write(text);
  return 0;
}

}  // namespace lathe::command

int main(int count, char** arguments) {
  return lathe::command::run(lathe::command::Arguments(arguments, count).subspan(count > 0));
}
