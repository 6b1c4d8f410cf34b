#include "api/Inputs/watch.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace {

bool may_allocate() {
  return watch::allocations_left < 0 || (watch::allocations_left > 0 && watch::allocations_left--);
}

bool may_protect(int access) {
  if (!(access & PROT_EXEC)) return true;
  ++watch::executable_requests;
  if (access & PROT_WRITE) ++watch::writable_and_executable_requests;
  if (watch::refuses_executable_memory) errno = EACCES;
  return !watch::refuses_executable_memory;
}

}  // namespace

void* operator new(size_t size, std::align_val_t alignment) {
  void* memory = nullptr;
  if (!may_allocate() || posix_memalign(&memory, static_cast<size_t>(alignment), size) != 0) throw std::bad_alloc();
  ++watch::live_allocations;
  return memory;
}
void* operator new(size_t size) { return operator new(size, std::align_val_t{alignof(std::max_align_t)}); }

void operator delete(void* memory) noexcept {
  watch::live_allocations -= memory != nullptr;
  std::free(memory);
}
void operator delete(void* memory, size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { operator delete(memory); }
void operator delete(void* memory, size_t, std::align_val_t) noexcept { operator delete(memory); }

#pragma GCC visibility push(default)
extern "C" {

void* mmap(void* address, size_t size, int access, int flags, int file, off_t offset) noexcept {
  if (!may_allocate() || !may_protect(access)) return MAP_FAILED;
  void* mapped = reinterpret_cast<void*>(syscall(SYS_mmap, address, size, access, flags, file, offset));
  if (mapped != MAP_FAILED && !(flags & MAP_FIXED)) watch::mapped_bytes += size;
  return mapped;
}

int munmap(void* address, size_t size) noexcept {
  watch::mapped_bytes -= size;
  return syscall(SYS_munmap, address, size);
}

int mprotect(void* address, size_t size, int access) noexcept {
  return may_protect(access) ? syscall(SYS_mprotect, address, size, access) : -1;
}
}
#pragma GCC visibility pop
