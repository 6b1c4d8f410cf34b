// The `lathe` command: a module in, a file out, and any error as a diagnostic with status 1.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <new>

#include "command_line.h"
#include "driver/compilation.h"
#include "driver/files.h"
#include "heap.h"

namespace lathe::command {
namespace {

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

void compile(const CommandLine& line) {
  const driver::InputFile input(line.input);
  prepare_heap(input.contents().size());
  driver::OutputFile output(line.output);
  driver::Stream log(STDERR_FILENO, "<stderr>");
  driver::Compilation compilation(line.options, log);
  compilation.compile(input.contents(), output);
  output.commit();
#ifdef NDEBUG
  _exit(0);  // The system frees everything faster than the destructors would. Checked builds run them, to show leaks.
#endif
}

int run(std::span<const char* const> arguments) {
  std::string where = "lathe";
  try {
    const CommandLine line = parse(arguments);
    if (line.action != CommandLine::Action::compile) {
      driver::Stream(STDOUT_FILENO, "<stdout>").write(line.action == CommandLine::Action::help ? help() : version());
      return 0;
    }
    where = line.input == "-" ? "<stdin>" : line.input;
    compile(line);
    return 0;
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
}  // namespace lathe::command

int main(int count, char** arguments) { return lathe::command::run(std::span(arguments, count).subspan(count > 0)); }
