// An output that is kept in memory.
#pragma once

#include <string>

#include "emit/output.h"

namespace lathe::driver {

struct MemoryOutput final : emit::Output {
  void write(std::string_view more) override { bytes += more; }

  std::string bytes;
};

}  // namespace lathe::driver
