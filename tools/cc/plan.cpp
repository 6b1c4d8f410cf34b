// With -fdriver-only clang runs nothing, and with CC_PRINT_OPTIONS it lists the jobs in a file. There, unlike with
// -###, they cannot be confused with a message that quotes the user's text.

#include "plan.h"

#include <unistd.h>

#include <cstdlib>
#include <utility>

#include "driver/files.h"

namespace lathe::cc {
namespace {

std::string find_clang() {
  if (const char* chosen = std::getenv("LATHE_CLANG"); chosen && *chosen) return chosen;
  for (const char* name : {"clang-22", "clang-21", "clang-20", "clang-19", "clang"})
    for (const std::string& path : find_programs(name))
      if (base_name(path).starts_with("clang")) return path;  // And not ccache or distcc under that name.
  fail("there is no clang on the PATH; install clang-22, or set LATHE_CLANG");
}

std::vector<Words> read_jobs(std::string_view listing) {
  std::vector<Words> jobs;
  while (!listing.empty()) {
    const bool is_job = listing.starts_with(" \"");
    Words words = take_line(listing);
    if (is_job) jobs.push_back(std::move(words));
  }
  return jobs;
}

// Under -v clang shows the jobs too, but they are not yet those that will run.
void repeat_without_jobs(std::string messages, const std::vector<Words>& jobs) {
  for (const Words& job : jobs) {
    std::string line;
    for (const std::string& word : job) append(line, ' ', in_quotes(word));
    if (const size_t start = messages.find(line + '\n'); start != messages.npos) messages.erase(start, line.size() + 1);
  }
  driver::Stream(STDERR_FILENO, "<stderr>").write(messages);
}

}  // namespace

Plan ask_clang(const Request& request, Workshop& workshop) {
  Words command = {find_clang(), "-fdriver-only"};
  extend(command, request.for_clang);
  const std::string listing = workshop.new_file("jobs", "");
  const Surroundings surroundings{
      .variables = {"CC_PRINT_OPTIONS=1", "CC_PRINT_OPTIONS_FILE=" + listing, "TMPDIR=" + workshop.folder()},
      .errors = request.shows_commands ? workshop.new_path("messages") : "",
  };
  Plan plan{.status = workshop.run(command, surroundings)};
  plan.jobs = read_jobs(driver::InputFile(listing).contents());
  if (request.shows_commands)
    repeat_without_jobs(std::string(driver::InputFile(surroundings.errors).contents()), plan.jobs);
  return plan;
}

}  // namespace lathe::cc
