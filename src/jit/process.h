// The symbols of this process, and of the libraries on which compiled code counts though the process may lack them.
#pragma once

#include <optional>

namespace lathe::jit {

class Process {
 public:
  Process() = default;
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Both give null for what is missing.
  void* find(const char* name);
  void* find_in_shared_unwinder(const char* name) { return find_in(0, name); }

 private:
  static constexpr const char* library_names[] = {"libgcc_s.so.1", "libm.so.6", "libstdc++.so.6", "libatomic.so.1"};

  void* find_in(unsigned library, const char* name);

  // Each is opened when it is first needed, and is then null if the system has none.
  std::optional<void*> libraries_[sizeof library_names / sizeof *library_names];
};

}  // namespace lathe::jit
