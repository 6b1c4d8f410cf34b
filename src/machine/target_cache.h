// The TargetCache that every architecture uses.
#pragma once

#include <forward_list>

#include "machine/architecture.h"

namespace lathe::machine {

// `parse(cpu, features)` gives a key that can be compared. `Parts` is made from that, and owns a Target named `target`.
template <typename Parts, auto parse>
std::unique_ptr<TargetCache> make_target_cache() {
  using Key = decltype(parse(std::string_view(), std::string_view()));

  struct Entry {
    explicit Entry(const Key& parsed) : key(parsed), parts(parsed) {}

    const Key key;
    const Parts parts;
  };

  class Cache final : public TargetCache {
   public:
    const Target& get(std::string_view cpu, std::string_view features) override {
      const Key key = parse(cpu, features);
      for (const Entry& entry : made_)
        if (entry.key == key) return entry.parts.target;
      return made_.emplace_front(key).parts.target;
    }

   private:
    std::forward_list<Entry> made_;
  };

  return std::make_unique<Cache>();
}

}  // namespace lathe::machine
