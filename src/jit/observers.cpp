#include "jit/observers.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <mutex>

#include "support/error.h"

namespace lathe::jit {

struct DebuggerList {
  enum Action : u32 { nothing, added, removed };

  u32 version;
  Action action;
  DebuggerEntry* changed;
  DebuggerEntry* first;
};

}  // namespace lathe::jit

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void __register_frame(void* frames);
void __deregister_frame(void* frames);

// A debugger finds these two by name, even in a stripped library, and stops in the function. They are protected so that
// another JIT's pair does not take their place, and weak so that a static link with one succeeds.
[[gnu::weak, gnu::visibility("protected")]] lathe::jit::DebuggerList __jit_debug_descriptor = {1};
[[gnu::weak, gnu::visibility("protected"), gnu::noinline]] void __jit_debug_register_code() { asm("" ::: "memory"); }
}
// NOLINTEND(readability-identifier-naming)

namespace lathe::jit {
namespace {

constinit std::mutex debugger_lock;

void tell_debugger(DebuggerList::Action action, DebuggerEntry* entry) {
  __jit_debug_descriptor.action = action;
  __jit_debug_descriptor.changed = entry;
  __jit_debug_register_code();
}

void append_hexadecimal(std::string& out, u64 number) {
  char digits[16];
  out.append(digits, std::to_chars(digits, std::end(digits), number, 16).ptr) += ' ';
}

// Anyone may have left something under that name in /tmp, so it must be a plain file of our own.
bool append_to_own_file(const std::string& path, std::string_view text) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
  if (file < 0) return false;
  struct stat status;
  errno = EACCES;
  const bool is_written = fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
                          write(file, text.data(), text.size()) == static_cast<ssize_t>(text.size());
  close(file);
  return is_written;
}

}  // namespace

SharedUnwinder::SharedUnwinder(Process& process)
    : add(reinterpret_cast<decltype(add)>(process.find_in_shared_unwinder("__register_frame"))),
      remove(reinterpret_cast<decltype(remove)>(process.find_in_shared_unwinder("__deregister_frame"))) {
  if (add == __register_frame || !remove) add = nullptr;
}

void UnwindEntry::add(const ObjectFile& linked, const SharedUnwinder& shared) {
  for (const Elf64_Shdr& section : linked.sections)
    if (linked.name(section) == ".eh_frame") frames_ = reinterpret_cast<void*>(section.sh_addr);
  if (!frames_) return;
  shared_ = &shared;
  __register_frame(frames_);
  if (shared.add) shared.add(frames_);
}

UnwindEntry::~UnwindEntry() {
  if (!frames_) return;
  __deregister_frame(frames_);
  if (shared_->add) shared_->remove(frames_);
}

void DebuggerEntry::add(const ObjectFile& linked) {
  file_ = linked.bytes().data();
  size_ = linked.bytes().size();
  const std::lock_guard lock(debugger_lock);
  next_ = __jit_debug_descriptor.first;
  if (next_) next_->previous_ = this;
  __jit_debug_descriptor.first = this;
  tell_debugger(DebuggerList::added, this);
}

DebuggerEntry::~DebuggerEntry() {
  if (!file_) return;
  const std::lock_guard lock(debugger_lock);
  (previous_ ? previous_->next_ : __jit_debug_descriptor.first) = next_;
  if (next_) next_->previous_ = previous_;
  tell_debugger(DebuggerList::removed, this);
}

// Each line has an address, a size and a name.
void add_to_perf_map(const ObjectFile& linked) {
  std::string lines;
  for (const Elf64_Sym& symbol : linked.symbols) {
    if (type_of(symbol) != STT_FUNC || !linked.section_of(symbol)) continue;
    append_hexadecimal(lines, linked.sections[linked.section_of(symbol)].sh_addr + symbol.st_value);
    append_hexadecimal(lines, symbol.st_size);
    for (const char letter : linked.name(symbol)) lines += letter == '\n' ? ' ' : letter;
    lines += '\n';
  }
  const std::string path = concat("/tmp/perf-", getpid(), ".map");
  if (!append_to_own_file(path, lines)) fail("cannot write '", path, "': ", std::strerror(errno));
}

}  // namespace lathe::jit
