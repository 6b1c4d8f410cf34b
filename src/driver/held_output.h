// An output that waits in memory until it is whole. Long runs of zeros take no room.
#pragma once

#include <string>
#include <vector>

#include "emit/output.h"
#include "support/basics.h"

namespace lathe::driver {

class HeldOutput final : public emit::Output {
 public:
  void write(std::string_view bytes) override;
  u64 size() const { return size_; }
  void replay(emit::Output& output) const;

 private:
  struct Run {
    u64 zeros = 0;
    std::string bytes;  // After the zeros.
  };

  std::vector<Run> runs_;
  u64 size_ = 0;
};

}  // namespace lathe::driver
