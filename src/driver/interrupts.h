// Removes temporary files when a signal ends the process.
#pragma once

#include <csignal>

namespace lathe::driver {

// For a command. The library leaves its host's signals alone, and so its files are only listed.
// It also turns a write beyond the limit on a file's size from a signal into an error.
void clean_up_on_interrupts();

// The path must stay as it is for as long as it is listed.
void list_for_removal(const char* path);
void unlist_for_removal(const char* path);

// Makes the signals that end a process wait, in this thread.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t before_;
};

}  // namespace lathe::driver
