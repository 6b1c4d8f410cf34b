#include "option_flags.h"

#include <algorithm>
#include <charconv>

#include "driver/pipeline.h"
#include "support/error.h"

namespace lathe::command {
namespace {

using driver::Options;

void set_threads(const Use& use, Options& options) {
  const char* end = use.value.data() + use.value.size();
  const auto [stop, error] = std::from_chars(use.value.data(), end, options.threads);
  if (error != std::errc() || stop != end || options.threads == 0) use.refuse("a number of threads, 1 or more");
}

void add_printed_passes(const Use& use, Options& options) {
  const Names passes = driver::pass_names();
  for (const std::string_view name : split(use.value, ',')) {
    if (!std::ranges::count(passes, name)) use.refuse(concat("some of ", join(passes, ", ")));
    options.print_after.emplace_back(name);
  }
}

void add_printed_functions(const Use& use, Options& options) {
  for (const std::string_view name : split(use.value, ',')) options.print_functions.emplace_back(name);
}

using enum emit::RelocationModel;
using enum emit::CodeModel;
using ir::FramePointer;

constexpr Flag<Options> flags[] = {
    {"O", "0|1|2|3", "How hard to optimise; the default is 2, and for `lathe opt` 0",
     [](const Use& u, Options& o) { o.level = u.choose({0, 1, 2, 3}); }},
    {"j", "N", "Use at most N threads; the default is one for each core", set_threads},
    {"mtriple", "TRIPLE", "The target, in place of the module's", [](const Use& u, Options& o) { o.triple = u.value; }},
    {"march", "NAME", "The architecture, in place of the triple's",
     [](const Use& u, Options& o) { o.architecture = u.value; }},
    {"mcpu", "NAME", "The CPU, for functions that name none", [](const Use& u, Options& o) { o.cpu = u.value; }},
    {"mattr", "+A,-B", "CPU features to add or remove",
     [](const Use& u, Options& o) { append(o.features, o.features.empty() ? "" : ",", u.value); }},
    {"default-mattr", "+A,-B", "CPU features for functions that name none",
     [](const Use& u, Options& o) { o.default_features = u.value; }},
    {"float-abi", "default|soft|hard", "On ARM, where floats are passed; the default is the triple's",
     [](const Use& u, Options& o) {
       // The target hears of it as a feature.
       append(o.features, o.features.empty() ? "" : ",", u.choose({"+default-abi", "+soft-abi", "+hard-abi"}));
     }},
    {"relocation-model", "static|pic|dynamic-no-pic", "Whether code is position-independent; the default is static",
     [](const Use& u, Options& o) { o.relocation_model = u.choose({static_, pic, static_}); }},
    {"code-model", "small|kernel|medium|large", "How far apart code and data may be, in place of the module's choice",
     [](const Use& u, Options& o) { o.code_model = u.choose({small, kernel, medium, large}); }},
    {"frame-pointer", "none|non-leaf|all", "Which functions keep a frame pointer, besides those that ask to",
     [](const Use& u, Options& o) {
       o.frame_pointer = u.choose({FramePointer::none, FramePointer::non_leaf, FramePointer::all});
     }},
    {"function-sections", "", "Put each function in its own section",
     [](const Use& u, Options& o) { o.function_sections = u.boolean(); }},
    {"data-sections", "", "Put each variable in its own section",
     [](const Use& u, Options& o) { o.data_sections = u.boolean(); }},
    {"print-after", "PASS,...", "Print each function after these passes", add_printed_passes},
    {"print-after-all", "", "Print each function after every pass",
     [](const Use& u, Options& o) { o.print_after_all = u.boolean(); }},
    {"filter-print-funcs", "NAME,...", "Print only these functions", add_printed_functions},
    {"verify-machineinstrs", "", "Check each function after every pass, and prove the register allocation",
     [](const Use& u, Options& o) { o.verify = u.boolean(); }},
    {"time-passes", "", "Report the time that each pass takes",
     [](const Use& u, Options& o) { o.time_passes = u.boolean(); }},
    {"stats", "", "Report counts of instructions, spills and so on",
     [](const Use& u, Options& o) { o.statistics = u.boolean(); }},
};

}  // namespace

void add_option_flags(FlagReader& reader, Options& options) { reader.add(flags, options); }

}  // namespace lathe::command
