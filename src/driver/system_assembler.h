// Hands a module to the system's assembler, for the sake of inline assembly that Lathe's own does not know.
#pragma once

#include "driver/files.h"
#include "support/span.h"

namespace lathe::driver {

class SystemAssembler {
 public:
  // `reason` says what it is needed for, should it be missing.
  SystemAssembler(Span<const char* const> command, std::string reason);

  emit::Output& source() { return source_; }
  // Assembles what was written to `source`. Fails with the assembler's own messages.
  void run(emit::Output& object);

 private:
  int wait_for_command(const TemporaryFile& object, const TemporaryFile& messages);

  Span<const char* const> command_;
  std::string reason_;
  TemporaryFile source_;
};

}  // namespace lathe::driver
