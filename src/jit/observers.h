// Tells the unwinder, debuggers and perf about loaded code. The first two forget it when its entry is destroyed.
#pragma once

#include "jit/object_file.h"
#include "jit/process.h"

namespace lathe::jit {

// A program that has libgcc linked in may have a second unwinder in libgcc_s, and either may meet the code's frames.
struct SharedUnwinder {
  explicit SharedUnwinder(Process& process);

  void (*add)(void* frames) = nullptr;  // Null if there is no second one.
  void (*remove)(void* frames) = nullptr;
};

class UnwindEntry {
 public:
  UnwindEntry() = default;
  UnwindEntry(const UnwindEntry&) = delete;
  UnwindEntry& operator=(const UnwindEntry&) = delete;
  ~UnwindEntry();

  // The unwinder must outlive it.
  void add(const ObjectFile& linked, const SharedUnwinder& shared);

 private:
  void* frames_ = nullptr;
  const SharedUnwinder* shared_ = nullptr;
};

// The layout is that of `jit_code_entry`, in the chapter "JIT Compilation Interface" of GDB's manual.
class DebuggerEntry {
 public:
  DebuggerEntry() = default;
  DebuggerEntry(const DebuggerEntry&) = delete;
  DebuggerEntry& operator=(const DebuggerEntry&) = delete;
  ~DebuggerEntry();

  void add(const ObjectFile& linked);

 private:
  DebuggerEntry* next_ = nullptr;
  DebuggerEntry* previous_ = nullptr;
  const char* file_ = nullptr;
  u64 size_ = 0;
};

// Appends the functions to /tmp/perf-PID.map.
void add_to_perf_map(const ObjectFile& linked);

}  // namespace lathe::jit
