// Thread-local variables. The system has room only for those of the libraries that it has loaded itself, so each thread
// gets a module's block from the heap, when it first asks.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "machine/loader.h"

namespace lathe::jit {

// One module's. The threads' blocks share in owning it, so a thread may end before or after the module is unloaded.
class ThreadStorage : public std::enable_shared_from_this<ThreadStorage> {
 public:
  // These three act for the calling thread.
  u8* block();
  int add_destructor(void (*destroy)(void*), void* object);
  void run_destructors();

  // Other threads free their blocks later, and run no more destructors.
  void unload();
  bool is_unloaded() const { return is_unloaded_; }

  std::vector<u8> initial;  // Zeros follow it.
  u64 size = 0;
  u64 alignment = 1;

 private:
  std::atomic<bool> is_unloaded_ = false;
};

struct ThreadVariable : machine::ThreadVariable {
  static ThreadVariable in_module(ThreadStorage& storage, u64 offset);
  // One of the process's own, from the address of the calling thread's copy.
  static ThreadVariable in_process(std::string_view name, u64 address);

  ThreadStorage* storage = nullptr;
  void* (*ask_system)(const u64* library_and_offset) = nullptr;
  u64 library_and_offset[2] = {};
};

}  // namespace lathe::jit
