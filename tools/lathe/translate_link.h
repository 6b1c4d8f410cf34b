// Makes an executable of translated objects and the runtime, whose sources the command carries.
//
// The host's C compiler compiles the runtime, since that needs the host's headers, and it runs the linker.
#pragma once

#include "cc/workshop.h"
#include "driver/options.h"
#include "read/reader.h"
#include "translate_cache.h"

namespace lathe::command {

// Changes whenever the runtime does.
std::string runtime_fingerprint();
std::string compile_object(const read::Source& source, const driver::Options& options);

class GuestLinker {
 public:
  GuestLinker(std::string compiler, const ObjectCache& cache) : compiler_(std::move(compiler)), cache_(cache) {}

  void add_runtime(const driver::Options& options);
  void add_object(std::string_view name, std::string_view object);
  // Leaves the path as it was, if it fails.
  void link(const std::string& output);

 private:
  std::string compile_runtime();
  void run_compiler(const cc::Words& arguments, std::string_view purpose);

  const std::string compiler_;
  const ObjectCache& cache_;
  cc::Workshop workshop_;
  cc::Words objects_;
};

}  // namespace lathe::command
