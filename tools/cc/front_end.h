// A job of `clang -cc1` that would have LLVM generate code, turned into one that writes bitcode, and flags for Lathe.
#pragma once

#include <optional>

#include "support/basics.h"
#include "words.h"

namespace lathe::cc {

class FrontEndJob {
 public:
  // Nothing if the job generates no code. Refuses, by name, an option for LLVM's back end that Lathe lacks.
  static std::optional<FrontEndJob> from(const Words& job, bool wants_lathe_optimizer);

  const std::string& source() const { return job_[source_]; }
  const std::string& output() const { return job_[output_]; }
  const Words& lathe_flags() const { return lathe_flags_; }

  Words command_to_write(const std::string& bitcode) const;
  // Without LLVM's optimiser, nothing has yet split the coroutines or added what a sanitizer or profiler asks for.
  bool needs_lowering(std::string_view bitcode) const;
  // Runs only those passes, which are the ones that run at -O0.
  Words command_to_lower(const std::string& bitcode, const std::string& lowered) const;

 private:
  explicit FrontEndJob(const Words& job) : job_(job), source_(job.size() - 1) {}

  void read_option(size_t position, std::string_view value);
  void check_option(std::string_view option, std::string_view value) const;

  Words job_;
  size_t action_ = 0, output_ = 0, language_ = 0, source_;  // Positions in it.
  u32 level_ = 0;
  bool skips_llvm_passes_ = false;
  bool is_instrumented_ = false;
  std::string features_;
  Words lathe_flags_;
};

}  // namespace lathe::cc
