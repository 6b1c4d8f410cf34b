// Compiles modules for the machine that Lathe runs on, and loads them into the process.
//
// A module goes by way of an ELF object. That costs little, debuggers want one anyway, and the system's assembler can
// then stand in for Lathe's own just as it does for the command.
#pragma once

#include "driver/options.h"
#include "emit/output.h"
#include "jit/library.h"
#include "machine/architecture.h"
#include "read/reader.h"

namespace lathe::jit {

class Jit {
 public:
  // Fails on a machine for which Lathe has no loader.
  explicit Jit(const Settings& settings);

  // The relocation model, the code model and the choice of sections are the JIT's own.
  Image& load(const read::Source& source, driver::Options options, emit::Output& log);
  Library& library() { return library_; }

 private:
  const machine::Architecture& host_;
  const std::unique_ptr<machine::TargetCache> targets_;
  Library library_;
};

}  // namespace lathe::jit
