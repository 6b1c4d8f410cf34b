#include "command_line.h"

#include <algorithm>
#include <charconv>
#include <numeric>

#include "driver/architectures.h"
#include "driver/pipeline.h"
#include "support/error.h"

namespace lathe::command {
namespace {

using driver::FileType;
using driver::Options;
using Names = std::vector<std::string_view>;

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (letter != b[j]);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, diagonal + 1, row[j] + 1});
    }
  }
  return row.back();
}

std::string join(const Names& names, std::string_view separator) {
  std::string text;
  for (const std::string_view name : names) append(text, text.empty() ? "" : separator, name);
  return text;
}

Names split(std::string_view text, char separator) {
  Names parts;
  for (size_t start = 0; start < text.size(); start += parts.back().size() + 1)
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  return parts;
}

struct Flag;

// A flag as the user gave it.
struct Use {
  const Flag& flag;
  std::string_view value;
  CommandLine& line;
  Options& options = line.options;

  [[noreturn]] void refuse(std::string_view expected) const;
  // The one of `meanings` that stands where the value does among the flag's choices.
  template <typename T>
  T choose(std::initializer_list<T> meanings) const;
  bool boolean() const {
    if (value != "true" && value != "1" && value != "false" && value != "0") refuse("true or false");
    return value == "true" || value == "1";
  }
};

struct Flag {
  std::string_view name;
  std::string_view value;  // A placeholder, or the choices with `|` between them. Empty for a switch.
  std::string_view help;
  void (*apply)(const Use& use);
};

void Use::refuse(std::string_view expected) const { fail("-", flag.name, " takes ", expected, ", not '", value, "'"); }

template <typename T>
T Use::choose(std::initializer_list<T> meanings) const {
  const Names choices = split(flag.value, '|');
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) refuse(concat("one of ", join(choices, ", ")));
  return meanings.begin()[found - choices.begin()];
}

void set_file_type(const Use& use) {
  const FileType type = use.choose({FileType::assembly, FileType::object, FileType::object});
  if (use.options.file_type == FileType::ir) fail("'lathe opt' writes only LLVM IR, so it takes no -filetype");
  use.options.file_type = type;
  use.line.discards_output = use.value == "null";
}

void set_threads(const Use& use) {
  const char* end = use.value.data() + use.value.size();
  const auto [stop, error] = std::from_chars(use.value.data(), end, use.options.threads);
  if (error != std::errc() || stop != end || use.options.threads == 0) use.refuse("a number of threads, 1 or more");
}

void add_printed_passes(const Use& use) {
  const Names passes = driver::pass_names();
  for (const std::string_view name : split(use.value, ',')) {
    if (!std::ranges::count(passes, name)) use.refuse(concat("some of ", join(passes, ", ")));
    use.options.print_after.emplace_back(name);
  }
}

void add_printed_functions(const Use& use) {
  for (const std::string_view name : split(use.value, ',')) use.options.print_functions.emplace_back(name);
}

using enum emit::RelocationModel;
using enum emit::CodeModel;
using ir::FramePointer;

constexpr Flag flags[] = {
    {"O", "0|1|2|3", "How hard to optimise; the default is 2, and for `lathe opt` 0",
     [](const Use& u) { u.options.level = u.choose({0, 1, 2, 3}); }},
    {"o", "FILE", "The output, or - for standard output", [](const Use& u) { u.line.output = u.value; }},
    {"filetype", "asm|obj|null", "Write assembly (the default), an ELF object, or nothing", set_file_type},
    {"S", "", "Write text, which is the default",
     [](const Use& u) {
       u.options.file_type = u.options.file_type == FileType::ir ? FileType::ir : FileType::assembly;
     }},
    {"j", "N", "Use at most N threads; the default is one for each core", set_threads},
    {"mtriple", "TRIPLE", "The target, in place of the module's", [](const Use& u) { u.options.triple = u.value; }},
    {"march", "NAME", "The architecture, in place of the triple's",
     [](const Use& u) { u.options.architecture = u.value; }},
    {"mcpu", "NAME", "The CPU, for functions that name none", [](const Use& u) { u.options.cpu = u.value; }},
    {"mattr", "+A,-B", "CPU features to add or remove",
     [](const Use& u) { append(u.options.features, u.options.features.empty() ? "" : ",", u.value); }},
    {"float-abi", "default|soft|hard", "On ARM, where floats are passed; the default is the triple's",
     [](const Use& u) {
       // The target hears of it as a feature.
       append(u.options.features, u.options.features.empty() ? "" : ",",
              u.choose({"+default-abi", "+soft-abi", "+hard-abi"}));
     }},
    {"relocation-model", "static|pic|dynamic-no-pic", "Whether code is position-independent; the default is static",
     [](const Use& u) { u.options.relocation_model = u.choose({static_, pic, static_}); }},
    {"code-model", "small|kernel|medium|large", "How far apart code and data may be, in place of the module's choice",
     [](const Use& u) { u.options.code_model = u.choose({small, kernel, medium, large}); }},
    {"frame-pointer", "none|non-leaf|all", "Which functions keep a frame pointer, besides those that ask to",
     [](const Use& u) {
       u.options.frame_pointer = u.choose({FramePointer::none, FramePointer::non_leaf, FramePointer::all});
     }},
    {"function-sections", "", "Put each function in its own section",
     [](const Use& u) { u.options.function_sections = u.boolean(); }},
    {"data-sections", "", "Put each variable in its own section",
     [](const Use& u) { u.options.data_sections = u.boolean(); }},
    {"print-after", "PASS,...", "Print each function after these passes", add_printed_passes},
    {"print-after-all", "", "Print each function after every pass",
     [](const Use& u) { u.options.print_after_all = u.boolean(); }},
    {"filter-print-funcs", "NAME,...", "Print only these functions", add_printed_functions},
    {"verify-machineinstrs", "", "Check each function after every pass, and prove the register allocation",
     [](const Use& u) { u.options.verify = u.boolean(); }},
    {"time-passes", "", "Report the time that each pass takes",
     [](const Use& u) { u.options.time_passes = u.boolean(); }},
    {"stats", "", "Report counts of instructions, spills and so on",
     [](const Use& u) { u.options.statistics = u.boolean(); }},
    {"version", "", "Show the version and the targets",
     [](const Use& u) { u.line.action = CommandLine::Action::version; }},
    {"help", "", "Show this text", [](const Use& u) { u.line.action = CommandLine::Action::help; }},
};

const Flag& find_flag(std::string_view dashes, std::string_view name) {
  const Flag* found = std::ranges::find(flags, name == "h" ? "help" : name, &Flag::name);
  if (found != std::end(flags)) return *found;
  // What starts a flag's name, or starts with one, is nearer than its count of edits says.
  const auto distance = [&](const Flag& flag) {
    const bool overlaps =
        std::min(name.size(), flag.name.size()) > 2 && (flag.name.starts_with(name) || name.starts_with(flag.name));
    const size_t edits = edit_distance(name, flag.name);
    return std::pair(overlaps ? std::min<size_t>(edits, 2) : edits, edits);
  };
  const Flag& nearest = *std::ranges::min_element(flags, {}, distance);
  fail("unknown flag '", dashes, name, "'; did you mean '", dashes, nearest.name, "'?");
}

// Takes the flag, and its value if that is the next argument.
void parse_flag(std::span<const char* const>& arguments, CommandLine& line) {
  std::string_view text = arguments[0];
  arguments = arguments.subspan(1);
  const std::string_view dashes = text.substr(0, text.starts_with("--") ? 2 : 1);
  text.remove_prefix(dashes.size());

  const bool is_joined = text.size() > 1 && text[1] != '=' && (text[0] == 'O' || (text[0] == 'j' && text[1] <= '9'));
  const size_t name_size = is_joined ? 1 : std::min(text.find('='), text.size());
  const Flag& flag = find_flag(dashes, text.substr(0, name_size));
  std::string_view value = "true";
  if (name_size < text.size()) {
    value = text.substr(name_size + !is_joined);
  } else if (!flag.value.empty()) {
    if (arguments.empty()) fail(dashes, flag.name, " needs a value: ", flag.value);
    value = arguments[0];
    arguments = arguments.subspan(1);
  }
  flag.apply({flag, value, line});
}

std::string default_output(const CommandLine& line) {
  if (line.input == "-" || line.options.file_type == FileType::ir) return "-";
  std::string_view stem = line.input;
  if (stem.ends_with(".ll") || stem.ends_with(".bc")) stem.remove_suffix(3);
  return concat(stem, line.options.file_type == FileType::object ? ".o" : ".s");
}

}  // namespace

CommandLine parse(std::span<const char* const> arguments) {
  CommandLine line;
  if (!arguments.empty() && std::string_view(arguments[0]) == "opt") {
    line.options.file_type = FileType::ir;
    line.options.level = 0;
    arguments = arguments.subspan(1);
  }
  bool takes_flags = true;
  while (!arguments.empty()) {
    const std::string_view argument = arguments[0];
    if (takes_flags && argument.size() > 1 && argument[0] == '-' && argument != "--") {
      parse_flag(arguments, line);
      continue;
    }
    arguments = arguments.subspan(1);
    if (takes_flags && argument == "--") {
      takes_flags = false;
    } else if (line.input.empty()) {
      line.input = argument;
    } else {
      fail("there can be only one input, but there are '", line.input, "' and '", argument, "'");
    }
  }
  if (line.input.empty()) line.input = "-";
  if (line.output.empty()) line.output = default_output(line);
  if (line.discards_output) line.output = "/dev/null";
  return line;
}

std::string help() {
  constexpr size_t help_column = 28;
  std::string text =
      "Usage: lathe [FLAG...] [INPUT]       compile LLVM IR, as text or bitcode, to assembly or an object\n"
      "       lathe opt [FLAG...] [INPUT]   optimise it, and write LLVM IR\n\n"
      "With no input, or -, it reads standard input. A flag takes one dash or two.\n\n";
  for (const Flag& flag : flags) {
    const std::string_view separator = flag.value.empty() || flag.name == "O" ? "" : flag.name.size() == 1 ? " " : "=";
    const std::string usage = concat("  -", flag.name, separator, flag.value);
    const bool fits = usage.size() + 2 <= help_column;
    append(text, usage, fits ? "" : "\n", std::string(help_column - (fits ? usage.size() : 0), ' '), flag.help, '\n');
  }
  return concat(text, "\nPasses: ", join(driver::pass_names(), ", "), '\n');
}

std::string version() {
  Names names;
  for (const machine::Architecture* architecture : driver::architectures()) names.push_back(architecture->name);
  return concat("Lathe " LATHE_VERSION "\nTargets: ", join(names, ", "), '\n');
}

}  // namespace lathe::command
