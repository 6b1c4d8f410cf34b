// The figures behind -time-passes and -stats. Each thread keeps its own, and they are added at the end.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "opt/combine/rule_log.h"
#include "support/basics.h"
#include "support/span.h"

namespace lathe::driver {

struct Statistics {
  u64 functions = 0;
  u64 blocks = 0;
  u64 instructions = 0;
  u64 machine_instructions = 0;
  u64 moves = 0;
  u64 spills = 0;
  u64 reloads = 0;
  u64 code_bytes = 0;
  u64 sections = 0;
  u64 threads = 0;
};

struct RuleCounts final : opt::RuleLog {
  void note(const char* rule) override { ++by_name[rule]; }

  std::map<std::string_view, u64> by_name;
};

struct Report {
  static constexpr u32 most_passes = 48;

  void add(const Report& other);
  std::string describe_times(Span<const std::string_view> pass_names) const;
  std::string describe_statistics() const;

  double open_seconds = 0;
  double pass_seconds[most_passes] = {};
  double keep_seconds = 0;
  double join_seconds = 0;
  double output_seconds = 0;
  Statistics statistics;
  RuleCounts rules;
};

// Adds the time for which it lives to a total. One that is off does not read the clock.
class Timer {
 public:
  Timer(bool is_on, double& total) : total_(is_on ? &total : nullptr), start_(is_on ? now() : 0) {}
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer() {
    if (total_) *total_ += now() - start_;
  }

 private:
  static double now();

  double* total_;
  double start_;
};

}  // namespace lathe::driver
