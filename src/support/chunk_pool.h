// Keeps the first chunks of arenas from one compilation to the next. Freeing them would give their pages back to the
// system, and getting those again takes longer than compiling a small module does.
#pragma once

#include "support/basics.h"

namespace lathe {

class ChunkPool {
 public:
  // While it lives, the arenas of this thread draw on the pool.
  class Use {
   public:
    explicit Use(ChunkPool& used);
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;
    ~Use();

   private:
    ChunkPool* outer_;
  };

  ChunkPool() = default;
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;
  ~ChunkPool();

  void* take() { return count_ == 0 ? nullptr : chunks_[--count_]; }
  bool keep(void* chunk) {
    if (count_ == capacity) return false;
    chunks_[count_++] = chunk;
    return true;
  }

 private:
  static constexpr u32 capacity = 16;

  void* chunks_[capacity];
  u32 count_ = 0;
};

}  // namespace lathe
