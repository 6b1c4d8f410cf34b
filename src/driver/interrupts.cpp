#include "driver/interrupts.h"

#include <unistd.h>

#include <atomic>

namespace lathe::driver {
namespace {

constexpr int interrupts[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU};

// A handler can take no lock. A command has only a few files at a time.
std::atomic<const char*> listed[16];

void replace_first(const char* old, const char* path) {
  for (std::atomic<const char*>& entry : listed)
    if (const char* expected = old; entry.compare_exchange_strong(expected, path)) return;
}

void clean_up(int signal) {
  for (const std::atomic<const char*>& entry : listed)
    if (const char* path = entry) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// What the caller has us ignore, as nohup does, stays ignored.
void handle(int signal, void (*handler)(int)) {
  if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
}

}  // namespace

void clean_up_on_interrupts() {
  for (const int signal : interrupts) handle(signal, clean_up);
  handle(SIGXFSZ, [](int) {});  // Children would inherit SIG_IGN.
}

void list_for_removal(const char* path) { replace_first(nullptr, path); }
void unlist_for_removal(const char* path) { replace_first(path, nullptr); }

Uninterrupted::Uninterrupted() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : interrupts) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &before_);
}

Uninterrupted::~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace lathe::driver
