// One module in memory, from when it is linked until it is unloaded.
#pragma once

#include <forward_list>

#include "jit/object_file.h"
#include "jit/observers.h"
#include "jit/pages.h"
#include "jit/thread_storage.h"

namespace lathe::jit {

struct Image;

// What a name stands for.
struct Definition {
  enum class Kind : u8 {
    missing,
    address,
    thread_variable,  // The address is that of a ThreadVariable.
    service,          // A function whose fourth argument must be the Image that calls it.
  };

  Kind kind = Kind::missing;
  bool is_weak = false;
  bool is_function = false;
  u64 address = 0;
  Image* image = nullptr;  // Null if it is not the JIT's.
};

// Its address serves as its `__dso_handle`.
struct Image {
  explicit Image(std::string object_bytes) : object(std::move(object_bytes)) {}
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  void run_constructors();
  // With all that its code has registered to run at the end of the process, or of this thread.
  void run_destructors();

  ObjectFile object;
  Pages memory;
  std::shared_ptr<ThreadStorage> thread_storage;
  std::forward_list<ThreadVariable> thread_variables;
  std::vector<std::pair<std::string_view, Definition>> exports;
  bool may_have_exit_handlers = false;
  UnwindEntry unwind_entry;
  DebuggerEntry debugger_entry;

  u64 id = 0;
  std::vector<Image*> dependencies;  // Each counts it once among its `users`, for each time that it is here.
  u64 users = 0;
  bool is_removed = false;
  Image* next_unused = nullptr;  // While it waits to be unloaded.
};

// What the C library leaves to each program's own start files and static part, or must not do for loaded code.
Definition find_service(std::string_view name, Image& caller);

}  // namespace lathe::jit
