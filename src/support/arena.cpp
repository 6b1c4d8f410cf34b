#include "support/arena.h"

#include <algorithm>
#include <new>
#include <utility>

#include "support/chunk_pool.h"

namespace lathe {
namespace {

constexpr size_t smallest_chunk = 256 << 10;

// For AddressSanitizer to see an overrun, or a use after `reset`, each allocation must be a chunk of its own.
#ifdef __SANITIZE_ADDRESS__
constexpr bool is_watched = true;
#else
constexpr bool is_watched = false;
#endif

thread_local ChunkPool* pool = nullptr;

}  // namespace

ChunkPool::~ChunkPool() {
  while (void* chunk = take()) ::operator delete(chunk);
}

ChunkPool::Use::Use(ChunkPool& used) : outer_(std::exchange(pool, &used)) {}
ChunkPool::Use::~Use() { pool = outer_; }

struct Arena::Chunk {
  Chunk* next;
  size_t size;

  char* data() { return reinterpret_cast<char*>(this + 1); }
};

Arena::~Arena() {
  while (first_) {
    Chunk* chunk = first_;
    first_ = chunk->next;
    if (!pool || chunk->size != smallest_chunk || !pool->keep(chunk)) ::operator delete(chunk);
  }
}

void Arena::next_chunk(size_t size) {
  Chunk** link = current_ ? &current_->next : &first_;
  while (*link && (*link)->size < size) link = &(*link)->next;
  if (!*link) {
    // Pages cost nothing until they are touched, so generous chunks waste only address space.
    const size_t chunk_size =
        is_watched ? size : std::max({size, smallest_chunk, current_ ? current_->size / 2 * 3 : 0});
    void* kept = pool && chunk_size == smallest_chunk ? pool->take() : nullptr;
    *link = new (kept ? kept : ::operator new(sizeof(Chunk) + chunk_size)) Chunk{nullptr, chunk_size};
  }
  current_ = *link;
  next_ = current_->data();
  limit_ = next_ + current_->size / alignment * alignment;
}

void* Arena::grow(void* old, size_t old_size, size_t used, size_t new_size) {
  char* start = static_cast<char*>(old);
  new_size = align_to(new_size, alignment);
  if (start && start + align_to(old_size, alignment) == next_ && new_size <= static_cast<size_t>(limit_ - start)) {
    next_ = start + new_size;
    return old;
  }
  void* moved = allocate_bytes(new_size);
  if (used != 0) std::memcpy(moved, old, used);
  return moved;
}

void Arena::reset() {
  while (is_watched && first_) ::operator delete(std::exchange(first_, first_->next));
  current_ = nullptr;
  next_ = limit_ = nullptr;
}

}  // namespace lathe
