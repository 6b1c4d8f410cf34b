#include "driver/report.h"

#include <cstdio>
#include <ctime>
#include <numeric>

#include "support/error.h"

namespace lathe::driver {
namespace {

constexpr std::pair<u64 Statistics::*, const char*> counters[] = {
    {&Statistics::functions, "functions"},
    {&Statistics::blocks, "IR blocks"},
    {&Statistics::instructions, "IR instructions"},
    {&Statistics::machine_instructions, "machine instructions"},
    {&Statistics::moves, "moves between registers"},
    {&Statistics::spills, "spills"},
    {&Statistics::reloads, "reloads"},
    {&Statistics::code_bytes, "bytes of code"},
    {&Statistics::sections, "sections"},
    {&Statistics::threads, "threads"},
};

}  // namespace

// The thread's own CPU time, so that a busy machine does not distort the figures.
double Timer::now() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

void Report::add(const Report& other) {
  for (u32 i = 0; i < most_passes; ++i) pass_seconds[i] += other.pass_seconds[i];
  keep_seconds += other.keep_seconds;
  for (const auto& [counter, name] : counters) statistics.*counter += other.statistics.*counter;
  for (const auto& [name, count] : other.rules.by_name) rules.by_name[name] += count;
}

std::string Report::describe_times(Span<const std::string_view> pass_names) const {
  const double total = std::accumulate(pass_seconds, std::end(pass_seconds),
                                       open_seconds + keep_seconds + join_seconds + output_seconds);
  std::string text = "    CPU ms   share  pass\n";
  const auto add_line = [&](double seconds, std::string_view name) {
    char figures[64];
    std::snprintf(figures, sizeof figures, "%10.3f  %5.1f%%  ", seconds * 1e3, 100 * seconds / total);
    if (seconds > 0) append(text, figures, name, '\n');
  };
  add_line(open_seconds, "open the module");
  for (size_t i = 0; i < pass_names.size(); ++i) add_line(pass_seconds[i], pass_names[i]);
  add_line(keep_seconds, "keep the bodies");
  add_line(join_seconds, "join the functions");
  add_line(output_seconds, "write the file");
  add_line(total, "total");
  return text;
}

std::string Report::describe_statistics() const {
  constexpr size_t width = 10;
  std::string text;
  const auto add_line = [&](u64 count, std::string_view name) {
    const std::string number = concat(count);
    append(text, std::string(width - std::min(width, number.size()), ' '), number, "  ", name, '\n');
  };
  for (const auto& [counter, name] : counters) add_line(statistics.*counter, name);
  for (const auto& [name, count] : rules.by_name) add_line(count, name);
  return text;
}

}  // namespace lathe::driver
