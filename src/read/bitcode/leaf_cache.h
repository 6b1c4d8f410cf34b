// The leaves that one function has made of its module's constants, by value number.
//
// It never forgets one. Debug information moves constants from functions to the module and renumbers them, and that
// must not change which uses share a leaf, or it would change the code. It is a hash table because an array would cost
// each function as much as the module is large.
#pragma once

#include <utility>

#include "ir/function.h"

namespace lathe::read::bitcode {

class LeafCache {
 public:
  explicit LeafCache(Arena& arena) : arena_(arena), entries_(arena, 32) {}

  ir::Value find(u32 number) { return entry_for(number).leaf; }
  void add(u32 number, ir::Value leaf) {
    entry_for(number) = {number, leaf};
    if (++count_ * 2 < entries_.size()) return;
    for (const Entry& entry : std::exchange(entries_, Vec<Entry>(arena_, entries_.size() * 4)))
      if (entry.leaf) entry_for(entry.number) = entry;
  }

 private:
  struct Entry {
    u32 number = 0;
    ir::Value leaf;
  };

  Entry& entry_for(u32 number) {
    const u32 mask = entries_.size() - 1;
    u32 at = number * 0x9e3779b97f4a7c15 >> 32 & mask;
    while (entries_[at].leaf && entries_[at].number != number) at = (at + 1) & mask;
    return entries_[at];
  }

  Arena& arena_;
  Vec<Entry> entries_;
  u32 count_ = 0;
};

}  // namespace lathe::read::bitcode
