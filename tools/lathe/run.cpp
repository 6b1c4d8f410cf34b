// `lathe run`: loads a module into this process and calls its `main`, as lli does.

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>

#include "commands.h"
#include "driver/files.h"
#include "jit/jit.h"
#include "option_flags.h"

namespace lathe::command {
namespace {

struct CommandLine {
  bool wants_help = false;
  driver::Options options;
  jit::Settings settings;
  std::string entry = "main";
  std::vector<std::string> libraries;
  std::vector<std::string> modules;
};

constexpr Flag<CommandLine> flags[] = {
    {"entry-function", "NAME", "The function to call, in place of main",
     [](const Use& u, CommandLine& line) { line.entry = u.value; }},
    {"extra-module", "FILE", "Load this module first; each may use those before it",
     [](const Use& u, CommandLine& line) { line.modules.emplace_back(u.value); }},
    {"dlopen", "LIBRARY", "Let the program use this shared library",
     [](const Use& u, CommandLine& line) { line.libraries.emplace_back(u.value); }},
    {"perf-map", "", "List the functions for perf, in /tmp/perf-PID.map",
     [](const Use& u, CommandLine& line) { line.settings.writes_perf_map = u.boolean(); }},
    {"help", "", "Show this text", [](const Use&, CommandLine& line) { line.wants_help = true; }},
};

// The program's exit handlers and other threads may need its code until the very end.
class LoadedProgram final : public Program {
 public:
  LoadedProgram(const jit::Settings& settings, const Names& arguments) : settings_(settings) {
    // Each is a whole argument of this process, so it ends in a zero and may be written to.
    for (const std::string_view argument : arguments) arguments_.push_back(const_cast<char*>(argument.data()));
    arguments_.push_back(nullptr);
  }

  void load(const std::string& path, const driver::Options& options) {
    const driver::InputFile input(path);
    driver::Stream log(STDERR_FILENO, "<stderr>");
    images_.push_back(&jit_.load(read::IrSource(input.contents()), options, log));
  }

  void choose_entry(std::string_view name) {
    void* address = jit_.library().address(name);
    if (!jit_.library().is_function(name)) fail("'", name, "' is not a function");
    entry_ = reinterpret_cast<decltype(entry_)>(address);
  }

  int run() override {
    for (jit::Image* image : images_) image->run_constructors();
    errno = 0;
    return entry_(static_cast<int>(arguments_.size() - 1), arguments_.data(), environ);
  }

 private:
  const jit::Settings settings_;
  jit::Jit jit_{settings_};
  std::vector<jit::Image*> images_;
  std::vector<char*> arguments_;
  int (*entry_)(int, char**, char**) = nullptr;
};

}  // namespace

int load_program(Invocation& invocation) {
  CommandLine line;
  FlagReader reader;
  add_option_flags(reader, line.options);
  Names arguments = reader.add(flags, line).read_leading(invocation.arguments);
  if (line.wants_help)
    return print(concat("Usage: lathe run [FLAG...] [INPUT [ARG...]]\n\n",
                        "Compiles LLVM IR into this process, and runs it with the arguments.\n\n", reader.help()));
  static char standard_input[] = "-";
  if (arguments.empty()) arguments.emplace_back(standard_input);
  for (const std::string& library : line.libraries)
    if (!dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL)) fail("cannot load a library: ", dlerror());

  auto program = std::make_unique<LoadedProgram>(line.settings, arguments);
  line.modules.emplace_back(arguments[0]);
  for (const std::string& path : line.modules) {
    invocation.blame(path);
    program->load(path, line.options);
  }
  program->choose_entry(line.entry);
  [[maybe_unused]] static Program* const volatile kept = invocation.program = program.release();
  return 0;
}

}  // namespace lathe::command
