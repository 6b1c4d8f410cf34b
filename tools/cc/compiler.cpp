// lathe-cc and lathe-c++: clang's front end, with Lathe behind it.
//
// Clang's driver says which jobs it would run, and they are run from here. One that would generate code writes bitcode
// instead, for Lathe to compile. One that links first has any bitcode among its inputs compiled. The others, such as
// preprocessing and assembling, run as they are.

#include <algorithm>

#include "driver/files.h"
#include "front_end.h"
#include "lathe/commands.h"
#include "link.h"
#include "plan.h"
#include "tools.h"

namespace lathe::cc {
namespace {

void compile_source(const FrontEndJob& job, Tools& tools) {
  const std::string name = concat(job.source(), ".bc");
  std::string bitcode = tools.workshop.new_path(name);
  tools.run(job.command_to_write(bitcode));
  if (job.needs_lowering(tools.request.runs_commands ? driver::InputFile(bitcode).contents() : "")) {
    const std::string lowered = tools.workshop.new_path(name);
    tools.run(job.command_to_lower(bitcode, lowered));
    bitcode = lowered;
  }
  Words flags = job.lathe_flags();
  flags.push_back("-j1");  // A build keeps the cores busy itself.
  tools.compile(flags, bitcode, job.output(), job.source());
}

void run_job(const Words& job, Tools& tools) {
  const Request& request = tools.request;
  if (const auto front_end = FrontEndJob::from(job, request.optimizes)) return compile_source(*front_end, tools);
  if (has(job, "-cc1")) return tools.run(job);
  const Words command = request.lm32 ? request.lm32->tool_for(job) : job;
  tools.run(has(command, "-cc1as") ? command : compile_bitcode_inputs(command, tools));
}

// As under clang, a failure stops only the jobs that need its output.
int run_jobs(const std::vector<Words>& jobs, Tools& tools) {
  int status = 0;
  Words missing;
  for (const Words& job : jobs) {
    try {
      if (std::ranges::any_of(missing, [&](const std::string& path) { return has(job, path); })) throw Failure{status};
      run_job(job, tools);
    } catch (const Failure& failure) {
      status = failure.status;
      const std::string output = value_of(job, "-o");
      if (!output.empty() && output != "-") missing.push_back(output);
    }
  }
  return status;
}

int serve(const Request& request) {
  if (request.lm32 && has(request.for_clang, "-dumpmachine")) return command::print(request.lm32->triple() + '\n');
  Workshop workshop;
  const Plan plan = ask_clang(request, workshop);
  if (plan.status != 0) return plan.status;
  if (plan.jobs.empty() && has(request.for_clang, "--version")) command::print("Back end: Lathe " LATHE_VERSION "\n");
  if (plan.jobs.empty() && has(request.for_clang, "--help"))
    command::print(
        "\nLATHE'S OPTIONS:\n"
        "  -flathe-optimizer       Optimise with Lathe's -O3 in place of LLVM's optimiser\n"
        "  -Xlathe <arg>           Pass <arg> to Lathe: see `lathe --help`\n");
  Tools tools(request, workshop);
  return run_jobs(plan.jobs, tools);
}

int run(Language language, std::string_view name, command::Invocation& invocation) {
  invocation.where = name;
  try {
    return serve(Request(language, {invocation.arguments.begin(), invocation.arguments.end()}));
  } catch (const driver::FileError& error) {
    throw Error(error.message);  // So that it too is reported under this name.
  }
}

}  // namespace
}  // namespace lathe::cc

namespace lathe::command {

int compile_c(Invocation& invocation) { return cc::run(cc::Language::c, "lathe-cc", invocation); }

int compile_cxx(Invocation& invocation) { return cc::run(cc::Language::cxx, "lathe-c++", invocation); }

}  // namespace lathe::command
