// `lathe explain`: a module in, and a page about one of its functions out.

#include "explain/explain.h"

#include <unistd.h>

#include "commands.h"
#include "driver/files.h"
#include "option_flags.h"
#include "support/error.h"

namespace lathe::command {
namespace {

struct CommandLine {
  std::string function;
  std::string output;
  bool wants_help = false;
};

constexpr Flag<CommandLine> flags[] = {
    {"function", "NAME", "A symbol or a C++ name; not needed if the module defines one function",
     [](const Use& u, CommandLine& line) { line.function = u.value; }},
    {"o", "FILE", "The page, or - for standard output; the default is the input's name with .html",
     [](const Use& u, CommandLine& line) { line.output = u.value; }},
    {"help", "", "Show this text", [](const Use&, CommandLine& line) { line.wants_help = true; }},
};

}  // namespace

int explain_function(Invocation& invocation) {
  CommandLine line;
  driver::Options options;
  FlagReader reader;
  add_option_flags(reader.add(flags, line), options);
  const std::string path = only_input(reader.read(invocation.arguments));
  if (line.wants_help) return print(concat("Usage: lathe explain [FLAG...] [INPUT]\n\n", reader.help()));

  invocation.blame(path);
  const driver::InputFile input(path);
  driver::Stream log(STDERR_FILENO, "<stderr>");
  const std::string_view file_name = std::string_view(invocation.where).substr(invocation.where.rfind('/') + 1);
  const explain::Story story = explain::tell_story(input.contents(), file_name, line.function, options, log);
  driver::OutputFile output(line.output.empty() ? output_beside(path, ".html") : line.output);
  output.write(explain::make_page(story));
  output.commit();
  return 0;
}

}  // namespace lathe::command
