#include "tools.h"

#include <unistd.h>

#include "driver/compilation.h"
#include "driver/diagnostic.h"
#include "driver/files.h"
#include "lathe/option_flags.h"

namespace lathe::cc {
namespace {

driver::Options options_from(const Words& flags) {
  std::vector<const char*> arguments;
  driver::Options options;
  for (const std::string& flag : flags) {
    if (flag == "-filetype=obj") options.file_type = driver::FileType::object;
    if (flag != "-filetype=obj" && flag != "-filetype=asm") arguments.push_back(flag.c_str());
  }
  command::FlagReader reader;
  command::add_option_flags(reader, options);
  const command::Names others = reader.read(arguments);
  if (!others.empty()) fail("-Xlathe takes a flag, not '", others[0], "'");
  return options;
}

}  // namespace

void Tools::run(const Words& command) {
  if (request.shows_commands) tell_user(show(command));
  if (!request.runs_commands) return;
  if (const int status = workshop.run(command)) throw Failure{status};
}

void Tools::compile(Words flags, const std::string& input, const std::string& output, std::string_view blamed) {
  if (request.lm32) extend(flags, request.lm32->lathe_flags());
  extend(flags, request.for_lathe);
  const driver::Options options = options_from(flags);
  if (request.shows_commands) {
    flags.insert(flags.begin(), "lathe");
    extend(flags, {input, "-o", output});
    tell_user(show(flags));
  }
  if (!request.runs_commands) return;

  const driver::InputFile module(input);
  driver::OutputFile result(output);
  driver::Stream log(STDERR_FILENO, "<stderr>");
  try {
    driver::Compilation(options, log).compile(read::IrSource(module.contents()), result);
  } catch (const driver::FileError&) {
    throw;
  } catch (const Error& error) {
    tell_user(driver::describe(error, blamed == "-" ? "<stdin>" : blamed));
    throw Failure();
  }
  Workshop::check_for_signals();
  result.commit();
}

void tell_user(std::string_view text) { driver::Stream(STDERR_FILENO, "<stderr>").write(text); }

}  // namespace lathe::cc
