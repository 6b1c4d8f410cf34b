#include "driver/system_assembler.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <vector>

namespace lathe::driver {
namespace {

void check_open(const TemporaryFile& file) {
  if (file.is_open()) return;
  const char* reason = std::strerror(errno);
  throw FileError(concat("cannot make a temporary file '", temporary_prefix(), "...': ", reason));
}

}  // namespace

SystemAssembler::SystemAssembler(Span<const char* const> command, std::string reason)
    : command_(command), reason_(std::move(reason)), source_(temporary_prefix()) {
  check_open(source_);
}

void SystemAssembler::run(emit::Output& object) {
  const TemporaryFile assembled(temporary_prefix());
  check_open(assembled);
  const TemporaryFile messages(temporary_prefix());
  check_open(messages);
  if (wait_for_command(assembled, messages) != 0) {
    const InputFile text(messages.path());
    const std::string_view said = text.contents();
    fail("the system's assembler refused the module (-filetype=asm shows what it was given):\n",
         said.substr(0, said.find_last_not_of('\n') + 1));
  }
  object.write(InputFile(assembled.path()).contents());
}

// No shell comes between, and the source is standard input, so that the messages name no temporary file.
int SystemAssembler::wait_for_command(const TemporaryFile& object, const TemporaryFile& messages) {
  std::vector<const char*> arguments(command_.begin(), command_.end());
  arguments.insert(arguments.end(), {"-o", object.path().c_str(), nullptr});
  lseek(source_.descriptor(), 0, SEEK_SET);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, source_.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, messages.descriptor(), STDERR_FILENO);
  pid_t child;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error) fail("cannot run '", arguments[0], "': ", std::strerror(error), "; it is needed for: ", reason_);

  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("cannot wait for '", arguments[0], "': ", std::strerror(errno));
  return status;
}

}  // namespace lathe::driver
