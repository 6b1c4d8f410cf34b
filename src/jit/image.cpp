// Starts and ends a module as the dynamic linker does a library. Everything that is to run at the end is registered
// with the C library under the module's handle, so it runs once: when the module is unloaded or the process exits.

#include "jit/image.h"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <new>

#ifdef __GLIBC__
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int __cxa_at_quick_exit(void (*handler)(void*), void* handle);
extern "C" int __register_atfork(void (*prepare)(), void (*parent)(), void (*child)(), void* handle);
// NOLINTEND(readability-identifier-naming)
#endif

namespace lathe::jit {
namespace {

using Procedure = void (*)();
using Handler = void (*)(void*);

// The functions in the sections of this type, by the priority that ends each section's name.
std::vector<Procedure> list_structors(const ObjectFile& object, u32 type) {
  constexpr u32 default_priority = 65535;
  std::vector<std::pair<u32, const Elf64_Shdr*>> sections;
  for (const Elf64_Shdr& section : object.sections) {
    if (section.sh_type != type) continue;
    const std::string_view name = object.name(section);
    u32 priority = default_priority;
    std::from_chars(name.data() + name.rfind('.') + 1, name.data() + name.size(), priority);
    sections.emplace_back(priority, &section);
  }
  std::sort(sections.begin(), sections.end());
  std::vector<Procedure> structors;
  for (const auto& [priority, section] : sections) {
    const auto* first = reinterpret_cast<const Procedure*>(section->sh_addr);
    structors.insert(structors.end(), first, first + section->sh_size / sizeof(Procedure));
  }
  return structors;
}

int at_exit(Handler handler, void*, void*, Image* caller) { return abi::__cxa_atexit(handler, nullptr, caller); }

int at_thread_exit(Handler destroy, void* object, void*, Image* caller) {
  return caller->thread_storage->add_destructor(destroy, object);
}

#ifdef __GLIBC__
int at_quick_exit(Handler handler, void*, void*, Image* caller) { return __cxa_at_quick_exit(handler, caller); }
#endif

void* thread_address(const machine::ThreadCell* cell) { return cell->variable->locate(cell->variable); }

}  // namespace

void Image::run_constructors() {
  for (const Procedure destructor : list_structors(object, SHT_FINI_ARRAY)) {
    may_have_exit_handlers = true;
    const auto run = [](void* procedure) { reinterpret_cast<Procedure>(procedure)(); };
    if (abi::__cxa_atexit(run, reinterpret_cast<void*>(destructor), this) != 0) throw std::bad_alloc();
  }
  for (const u32 type : {SHT_PREINIT_ARRAY, SHT_INIT_ARRAY})
    for (const Procedure constructor : list_structors(object, type)) constructor();
}

void Image::run_destructors() {
  if (thread_storage) thread_storage->run_destructors();
  if (may_have_exit_handlers) abi::__cxa_finalize(this);
  if (thread_storage) thread_storage->unload();
}

Definition find_service(std::string_view name, Image& caller) {
  const auto define = [&](Definition::Kind kind, auto* pointer) {
    caller.may_have_exit_handlers = true;
    return Definition{.kind = kind, .address = reinterpret_cast<uintptr_t>(pointer)};
  };
  using enum Definition::Kind;
  if (name == "__dso_handle") return define(address, &caller);
  if (name == "__tls_get_addr") return define(address, thread_address);
  if (name == "atexit") return define(service, at_exit);
  if (name == "__cxa_thread_atexit" || name == "__cxa_thread_atexit_impl") {
    if (!caller.thread_storage) caller.thread_storage = std::make_shared<ThreadStorage>();
    return define(service, at_thread_exit);
  }
#ifdef __GLIBC__
  if (name == "at_quick_exit") return define(service, at_quick_exit);
  if (name == "pthread_atfork") return define(service, __register_atfork);
#endif
  return {};
}

}  // namespace lathe::jit
