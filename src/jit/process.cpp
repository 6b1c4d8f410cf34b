#include "jit/process.h"

#include <dlfcn.h>

#include <iterator>

namespace lathe::jit {
namespace {

// A failure would otherwise be there for the program's own next call of dlerror.
void* without_error(void* result) {
  if (!result) dlerror();
  return result;
}

}  // namespace

Process::~Process() {
  for (const std::optional<void*> library : libraries_)
    if (library && *library) dlclose(*library);
}

void* Process::find(const char* name) {
  void* address = without_error(dlsym(RTLD_DEFAULT, name));
  for (unsigned i = 0; !address && i < std::size(libraries_); ++i) address = find_in(i, name);
  return address;
}

void* Process::find_in(unsigned library, const char* name) {
  std::optional<void*>& handle = libraries_[library];
  if (!handle) handle = without_error(dlopen(library_names[library], RTLD_LAZY));
  return *handle ? without_error(dlsym(*handle, name)) : nullptr;
}

}  // namespace lathe::jit
