// Runs other programs, never through a shell, and keeps the files that pass between them in a private folder.
#pragma once

#include "support/basics.h"
#include "words.h"

namespace lathe::cc {

struct Surroundings {
  Words variables;     // NAME=VALUE, in place of the environment's.
  std::string errors;  // A file to take the standard error.
};

// There is one in a process, since it handles the signals.
class Workshop {
 public:
  Workshop();
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  const std::string& folder() const { return folder_; }
  // A path that nothing has yet. It ends in the last part of `name`, which tools will put in their messages.
  std::string new_path(std::string_view name);
  std::string new_file(std::string_view name, std::string_view contents);

  // Gives the exit status. Throws an Error if the program cannot start, or is killed.
  int run(const Words& command, const Surroundings& surroundings = {});

  // A signal that should end the process first becomes an Error, so that the folder is removed.
  static void check_for_signals();
  static void end_process_if_signalled();

 private:
  std::string folder_;
  u32 paths_ = 0;
};

// Each file of this name in the folders of PATH that can be run, with its links resolved.
Words find_programs(std::string_view name);

}  // namespace lathe::cc
