#include "workshop.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "driver/files.h"
#include "lathe/flags.h"

namespace lathe::cc {
namespace {

volatile std::sig_atomic_t caught_signal = 0;
volatile std::sig_atomic_t running_child = 0;

void pass_on(int signal) {
  caught_signal = signal;
  if (running_child) kill(running_child, signal);
}

[[noreturn]] void fail_to(std::string_view action, std::string_view name, int error) {
  throw driver::FileError(concat("cannot ", action, " '", name, "': ", std::strerror(error)));
}

std::vector<char*> pointers_to(const Words& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words environment_with(const Words& variables) {
  Words environment = variables;
  for (char** each = environ; *each; ++each) {
    const std::string_view name(*each, std::strcspn(*each, "=") + 1);
    if (std::ranges::none_of(variables, [&](const std::string& own) { return own.starts_with(name); }))
      environment.emplace_back(*each);
  }
  return environment;
}

// Gives zero or an error number.
int start(pid_t& child, const Words& command, const Surroundings& surroundings) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!surroundings.errors.empty())
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, surroundings.errors.c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&child, command[0].c_str(), &actions, nullptr, pointers_to(command).data(),
                                 pointers_to(environment_with(surroundings.variables)).data());
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

Workshop::Workshop() {
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGTERM})
    if (std::signal(signal, pass_on) == SIG_IGN) std::signal(signal, SIG_IGN);
  folder_ = concat(driver::temporary_prefix(), "-XXXXXX");
  if (!mkdtemp(folder_.data())) fail_to("make the folder", folder_, errno);
}

Workshop::~Workshop() {
  constexpr int open_folders = 4;
  const auto remove = [](const char* path, const struct stat*, int, FTW*) { return std::remove(path); };
  nftw(folder_.c_str(), remove, open_folders, FTW_DEPTH | FTW_PHYS);
}

std::string Workshop::new_path(std::string_view name) {
  constexpr size_t longest = NAME_MAX - 32;  // The tools add to it, for their own temporary files.
  const std::string folder = concat(folder_, '/', ++paths_);
  if (mkdir(folder.c_str(), 0700) != 0) fail_to("make the folder", folder, errno);
  name = base_name(name);
  name.remove_prefix(name.size() - std::min(name.size(), longest));
  return concat(folder, '/', name.find_first_not_of('.') == name.npos ? "unnamed" : name);
}

std::string Workshop::new_file(std::string_view name, std::string_view contents) {
  const std::string path = new_path(name);
  driver::OutputFile file(path);
  file.write(contents);
  file.commit();
  return path;
}

int Workshop::run(const Words& command, const Surroundings& surroundings) {
  check_for_signals();
  pid_t child;
  int error = start(child, command, surroundings);
  if (error == E2BIG) {
    std::string rest;
    // Clang must see at once that it is not the driver.
    const size_t kept = command[1].starts_with("-cc1") ? 2 : 1;
    for (size_t i = kept; i < command.size(); ++i) append(rest, in_quotes(command[i]), '\n');
    Words shorter(command.begin(), command.begin() + kept);
    shorter.push_back(concat('@', new_file("arguments", rest)));
    error = start(child, shorter, surroundings);
  }
  if (error) fail_to("run", command[0], error);

  running_child = child;
  if (caught_signal) kill(child, caught_signal);  // It came while the child was starting.
  int status;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail_to("wait for", command[0], errno);
  running_child = 0;
  check_for_signals();
  if (WIFSIGNALED(status)) fail("'", command[0], "' was ended by a signal: ", strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status);
}

void Workshop::check_for_signals() {
  if (caught_signal) fail("interrupted");
}

void Workshop::end_process_if_signalled() {
  if (!caught_signal) return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

Words find_programs(std::string_view name) {
  const char* folders = std::getenv("PATH");
  Words found;
  for (const std::string_view folder : command::split(folders ? folders : "/usr/local/bin:/usr/bin:/bin", ':')) {
    const std::string path = concat(folder.empty() ? "." : folder, '/', name);
    char resolved[PATH_MAX];
    if (access(path.c_str(), X_OK) == 0 && realpath(path.c_str(), resolved)) found.emplace_back(resolved);
  }
  return found;
}

}  // namespace lathe::cc
