// Maps names to entries, which are numbered in the order that they were added.
#pragma once

#include "read/text/lexer.h"
#include "support/vec.h"

namespace lathe::read::text {

template <typename Entry>
class NameTable {
 public:
  explicit NameTable(Arena& arena) : names_(arena), entries_(arena), slots_(arena, 64) {}

  u32 size() const { return entries_.size(); }
  const Name& name(u32 index) const { return names_[index]; }
  Entry& operator[](u32 index) { return entries_[index]; }
  const Entry& operator[](u32 index) const { return entries_[index]; }

  const Entry* find(const Name& name) const {
    const u32 slot = slots_[probe(name)];
    return slot ? &entries_[slot - 1] : nullptr;
  }

  // The entry's number. If the name is new, so is the entry.
  u32 intern(const Name& name) {
    if (size() * 2 >= slots_.size()) grow();
    u32& slot = slots_[probe(name)];
    if (!slot) {
      names_.push_back(name);
      entries_.push_back({});
      slot = size();
    }
    return slot - 1;
  }

 private:
  u32 probe(const Name& name) const {
    const u32 mask = slots_.size() - 1;
    u32 at = name.hash * 0x9e3779b97f4a7c15 >> 32 & mask;
    while (slots_[at] && names_[slots_[at] - 1] != name) at = (at + 1) & mask;
    return at;
  }

  void grow() {
    slots_.assign(slots_.size() * 4, 0);
    for (u32 index = 0; index < size(); ++index) slots_[probe(names_[index])] = index + 1;
  }

  Vec<Name> names_;
  Vec<Entry> entries_;
  Vec<u32> slots_;  // Open addressing. Each is an entry's number plus one, or 0.
};

}  // namespace lathe::read::text
