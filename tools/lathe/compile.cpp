// `lathe` and `lathe opt`: a module in, a file out.

#include <unistd.h>

#include "commands.h"
#include "driver/architectures.h"
#include "driver/compilation.h"
#include "driver/files.h"
#include "heap.h"
#include "option_flags.h"

namespace lathe::command {
namespace {

using driver::FileType;

struct CommandLine {
  enum class Action : u8 { compile, help, version };

  Action action = Action::compile;
  driver::Options options;
  std::string input;
  std::string output;
  bool discards_output = false;
};

void set_file_type(const Use& use, CommandLine& line) {
  const FileType type = use.choose({FileType::assembly, FileType::object, FileType::object});
  if (line.options.file_type == FileType::ir) fail("'lathe opt' writes only LLVM IR, so it takes no -filetype");
  line.options.file_type = type;
  line.discards_output = use.value == "null";
}

constexpr Flag<CommandLine> flags[] = {
    {"o", "FILE", "The output, or - for standard output",
     [](const Use& u, CommandLine& line) { line.output = u.value; }},
    {"filetype", "asm|obj|null", "Write assembly (the default), an ELF object, or nothing", set_file_type},
    {"S", "", "Write text, which is the default",
     [](const Use&, CommandLine& line) {
       line.options.file_type = line.options.file_type == FileType::ir ? FileType::ir : FileType::assembly;
     }},
    {"version", "", "Show the version and the targets",
     [](const Use&, CommandLine& line) { line.action = CommandLine::Action::version; }},
    {"help", "", "Show this text", [](const Use&, CommandLine& line) { line.action = CommandLine::Action::help; }},
};

std::string default_output(const CommandLine& line) {
  if (line.options.file_type == FileType::ir) return "-";
  return output_beside(line.input, line.options.file_type == FileType::object ? ".o" : ".s");
}

std::string help(const FlagReader& reader) {
  return concat(usage(), "\nWith no input, or -, it reads standard input. A flag takes one dash or two.\n\n",
                reader.help(), "\nPasses: ", join(driver::pass_names(), ", "), '\n');
}

std::string version() {
  Names names;
  for (const machine::Architecture* architecture : driver::architectures()) names.push_back(architecture->name);
  return concat("Lathe " LATHE_VERSION "\nTargets: ", join(names, ", "), '\n');
}

int run(Invocation& invocation, CommandLine line) {
  FlagReader reader;
  add_option_flags(reader, line.options);
  line.input = only_input(reader.add(flags, line).read(invocation.arguments));
  if (line.action != CommandLine::Action::compile)
    return print(line.action == CommandLine::Action::help ? help(reader) : version());

  invocation.blame(line.input);
  const driver::InputFile input(line.input);
  prepare_heap(input.contents().size());
  driver::OutputFile output(line.discards_output  ? "/dev/null"
                            : line.output.empty() ? default_output(line)
                                                  : line.output);
  driver::Stream log(STDERR_FILENO, "<stderr>");
  driver::Compilation compilation(line.options, log);
  compilation.compile(read::IrSource(input.contents()), output);
  output.commit();
#ifdef NDEBUG
  _exit(0);  // The system frees everything faster than the destructors would. Checked builds run them, to show leaks.
#endif
  return 0;
}

}  // namespace

int compile(Invocation& invocation) { return run(invocation, {}); }

int optimize(Invocation& invocation) { return run(invocation, {.options = {.level = 0, .file_type = FileType::ir}}); }

}  // namespace lathe::command
