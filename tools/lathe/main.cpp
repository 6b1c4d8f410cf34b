// The `lathe` command: picks a subcommand, and reports any error as a diagnostic with status 1.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <new>

#include "cc/workshop.h"
#include "commands.h"
#include "driver/diagnostic.h"
#include "driver/files.h"
#include "driver/interrupts.h"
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
    {"run", "[FLAG...] [INPUT [ARG...]]", "compile it into this process, and run it", load_program},
    {"explain", "INPUT --function NAME", "write a page that shows each stage of a function", explain_function},
    {"cc", "[CLANG FLAG...] FILE...", "compile C with clang's front end; also called lathe-cc", compile_c},
    {"c++", "[CLANG FLAG...] FILE...", "the same for C++; also called lathe-c++", compile_cxx},
#ifdef LATHE_TARGET_arm
    {"lift", "[FLAG...] FILE", "lift a 32-bit ARM binary to LLVM IR, or list its code", lift_binary},
    {"translate", "PROGRAM -o NATIVE", "turn a 32-bit ARM program into a native one", translate},
#endif
};

int report(const Error& error, std::string_view where) {
  cc::Workshop::end_process_if_signalled();
  const std::string text = driver::describe(error, where);
  std::fwrite(text.data(), 1, text.size(), stderr);
  return 1;
}

// Takes the program's name, and the subcommand's, off the arguments. A compiler may also be named by the former.
const Subcommand& choose(Arguments& arguments) {
  if (arguments.empty()) return subcommands[0];
  const std::string_view program = arguments[0];
  arguments = arguments.subspan(1);
  const std::string_view implied = program.ends_with("++") ? "c++" : program.ends_with("cc") ? "cc" : "";
  for (const Subcommand& subcommand : Span<const Subcommand>(subcommands).subspan(1)) {
    if (subcommand.name == implied) return subcommand;
    if (!implied.empty() || arguments.empty() || subcommand.name != arguments[0]) continue;
    arguments = arguments.subspan(1);
    return subcommand;
  }
  return subcommands[0];
}

int run(Arguments arguments, Program*& program) {
  const Subcommand& chosen = choose(arguments);
  if (chosen.run != load_program) driver::clean_up_on_interrupts();  // That program has signals of its own.
  Invocation invocation{arguments};
  const std::string& where = invocation.where;
  try {
    const int status = chosen.run(invocation);
    cc::Workshop::end_process_if_signalled();
    program = invocation.program;
    return status;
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

std::string output_beside(std::string_view input, std::string_view suffix) {
  if (input == "-") return "-";
  if (input.ends_with(".ll") || input.ends_with(".bc")) input.remove_suffix(3);
  return concat(input, suffix);
}

std::string usage() {
  constexpr size_t purpose_column = 45;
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
  lathe::command::Program* program = nullptr;
  const int status = lathe::command::run(lathe::command::Arguments(arguments, count), program);
  return program ? program->run() : status;
}
