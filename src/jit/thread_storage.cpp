#include "jit/thread_storage.h"

#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <cstdlib>
#include <new>
#include <unordered_map>
#include <utility>

#include "support/error.h"

extern "C" void* __dso_handle;  // NOLINT(readability-identifier-naming)

namespace lathe::jit {
namespace {

struct Block {
  struct Free {
    void operator()(u8* memory) const { std::free(memory); }
  };

  std::shared_ptr<ThreadStorage> owner;
  std::unique_ptr<u8, Free> memory;
  std::vector<std::pair<void (*)(void*), void*>> destructors;
};

// One thread's. It is no C++ thread_local object, since destructors and exit handlers still use it after those have
// gone.
struct Blocks {
  std::unordered_map<const ThreadStorage*, Block> by_owner;
  Block* latest = nullptr;
  bool has_waited = false;
};
thread_local Blocks* own_blocks = nullptr;

void set_own_blocks(Blocks* blocks);

// It lets one round of the keys' destructors go first, as those may use the variables.
void end_thread(void*) {
  if (!std::exchange(own_blocks->has_waited, true)) return set_own_blocks(own_blocks);
  delete std::exchange(own_blocks, nullptr);
}

void set_own_blocks(Blocks* blocks) {
  static const pthread_key_t key = [] {
    pthread_key_t made;
    if (pthread_key_create(&made, end_thread) != 0) throw std::bad_alloc();
    return made;
  }();
  own_blocks = blocks;
  pthread_setspecific(key, blocks);
}

Block* find_block(const ThreadStorage* owner) {
  if (!own_blocks) return nullptr;
  if (own_blocks->latest && own_blocks->latest->owner.get() == owner) return own_blocks->latest;
  const auto found = own_blocks->by_owner.find(owner);
  return own_blocks->latest = found == own_blocks->by_owner.end() ? nullptr : &found->second;
}

void drop_unloaded_blocks() {
  own_blocks->latest = nullptr;
  std::erase_if(own_blocks->by_owner, [](const auto& entry) { return entry.second.owner->is_unloaded(); });
}

Block& own_block(ThreadStorage& owner) {
  if (Block* block = find_block(&owner)) return *block;
  if (!own_blocks) set_own_blocks(new Blocks);
  drop_unloaded_blocks();
  const u64 size = align_to(owner.size + 1, owner.alignment);
  Block block{owner.shared_from_this(), {static_cast<u8*>(std::aligned_alloc(owner.alignment, size)), {}}};
  if (!block.memory) throw std::bad_alloc();
  std::fill(std::copy(owner.initial.begin(), owner.initial.end(), block.memory.get()), block.memory.get() + size, 0);
  return own_blocks->by_owner.emplace(&owner, std::move(block)).first->second;
}

// The owner may be gone, so it is only a key.
bool run_latest_destructor(const ThreadStorage* owner) {
  Block* block = find_block(owner);
  if (!block || block->destructors.empty() || block->owner->is_unloaded()) return false;
  const auto [destroy, object] = block->destructors.back();
  block->destructors.pop_back();
  destroy(object);
  return true;
}

const ThreadVariable& whole(const machine::ThreadVariable* variable) {
  return *static_cast<const ThreadVariable*>(variable);
}

// Turns the address in place of the offset into the two numbers, if it is in this library's block.
int find_in_library(dl_phdr_info* library, size_t, void* data) {
  auto& [number, address] = static_cast<ThreadVariable*>(data)->library_and_offset;
  const u64 offset = address - machine::address_of(library->dlpi_tls_data);
  for (const auto& segment : Span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (segment.p_type != PT_TLS || !library->dlpi_tls_data || offset >= segment.p_memsz) continue;
    number = library->dlpi_tls_modid;
    address = offset;
    return true;
  }
  return false;
}

}  // namespace

u8* ThreadStorage::block() { return own_block(*this).memory.get(); }

int ThreadStorage::add_destructor(void (*destroy)(void*), void* object) {
  own_block(*this).destructors.emplace_back(destroy, object);
  const auto run = [](void* owner) { run_latest_destructor(static_cast<ThreadStorage*>(owner)); };
  return abi::__cxa_thread_atexit(run, this, &__dso_handle);
}

void ThreadStorage::run_destructors() {
  while (run_latest_destructor(this)) continue;
}

void ThreadStorage::unload() {
  is_unloaded_ = true;
  if (!own_blocks) return;
  drop_unloaded_blocks();
  if (!own_blocks->by_owner.empty()) return;
  delete own_blocks;
  set_own_blocks(nullptr);
}

ThreadVariable ThreadVariable::in_module(ThreadStorage& storage, u64 offset) {
  const auto locate = [](const machine::ThreadVariable* self) -> void* {
    return whole(self).storage->block() + whole(self).library_and_offset[1];
  };
  return {{locate}, &storage, nullptr, {0, offset}};
}

ThreadVariable ThreadVariable::in_process(std::string_view name, u64 address) {
  const auto locate = [](const machine::ThreadVariable* self) {
    return whole(self).ask_system(whole(self).library_and_offset);
  };
  ThreadVariable variable{{locate}, nullptr, nullptr, {0, address}};
  variable.ask_system = reinterpret_cast<decltype(ask_system)>(dlsym(RTLD_DEFAULT, "__tls_get_addr"));
  if (!variable.ask_system || !dl_iterate_phdr(find_in_library, &variable))
    fail("'", name, "' is declared as thread-local, but its definition is not");
  return variable;
}

}  // namespace lathe::jit
