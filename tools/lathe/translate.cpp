// `lathe translate`: an ARM program in, a native one out.

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdio>
#include <filesystem>

#include "commands.h"
#include "driver/architectures.h"
#include "driver/files.h"
#include "lift/image/hexadecimal.h"
#include "lift/translate/image_source.h"
#include "option_flags.h"
#include "support/error.h"
#include "translate_link.h"

namespace lathe::command {
namespace {

std::string own_path() {
  std::error_code error;
  return std::filesystem::read_symlink("/proc/self/exe", error);
}

struct CommandLine {
  bool wants_help = false;
  driver::Options options;
  lift::GuestOptions guest;
  std::string output;
  std::string compiler;
  std::string cache = ObjectCache::default_folder();
  std::string translator = own_path();
  std::vector<u32> patch;  // The code's address, the file's, and the memory's base.
};

u32 read_address(const Use& use, std::string_view digits) {
  if (digits.starts_with("0x")) digits.remove_prefix(2);
  u32 address;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), address, 16);
  if (error != std::errc() || stop != digits.end()) use.refuse(concat(use.flag.value, ", in hexadecimal"));
  return address;
}

void add_entry(const Use& use, CommandLine& line) {
  const size_t colon = use.value.rfind(':');
  const lift::CodeAddress address = read_address(use, use.value.substr(colon + 1));
  line.guest.entries.push_back({std::string(colon == use.value.npos ? "" : use.value.substr(0, colon)), address});
}

void set_patch(const Use& use, CommandLine& line) {
  for (const std::string_view part : split(use.value, ',')) line.patch.push_back(read_address(use, part));
  if (line.patch.size() != 3) use.refuse(use.flag.value);
}

void check_runtime(const Use& use, CommandLine&) {
  if (use.value != runtime_fingerprint()) fail("the program was translated by another version of Lathe");
}

constexpr Flag<CommandLine> flags[] = {
    {"o", "FILE", "The executable to write", [](const Use& u, CommandLine& line) { line.output = u.value; }},
    {"sysroot", "DIR", "Where the ARM dynamic linker and libraries are",
     [](const Use& u, CommandLine& line) { line.guest.sysroot = u.value; }},
    {"library", "FILE", "Translate this library too, for dlopen or in place of the sysroot's",
     [](const Use& u, CommandLine& line) { line.guest.libraries.emplace_back(u.value); }},
    {"entry", "[NAME:]ADDRESS", "Code starts here in the program, or in the named file; odd for Thumb", add_entry},
    {"cc", "COMMAND", "The C compiler that builds the runtime and links",
     [](const Use& u, CommandLine& line) { line.compiler = u.value; }},
    {"cache", "DIR", "Where translated libraries are kept; empty for nowhere",
     [](const Use& u, CommandLine& line) { line.cache = u.value; }},
    {"translator", "COMMAND", "The Lathe that the program asks for code that was not found; empty for none",
     [](const Use& u, CommandLine& line) { line.translator = u.value; }},
    {"patch", "CODE,FILE,MEMORY", "How it asks: write an object for the code at an address", set_patch},
    {"runtime", "NUMBER", "The version of the runtime that asks", check_runtime},
    {"help", "", "Show this text", [](const Use&, CommandLine& line) { line.wants_help = true; }},
};

// A machine that the runtime knows.
struct Host {
  std::string_view architecture;
  std::string_view machine;  // As uname has it.
  std::string_view cpu;
  bool has_other_nans;
};
constexpr Host hosts[] = {{"x86-64", "x86_64", "x86-64-v2", true}, {"aarch64", "aarch64", "", false}};

// Fills in what the command line has left open.
const Host& choose_host(CommandLine& line) {
  utsname own;
  uname(&own);
  driver::Options& options = line.options;
  const std::string_view name =
      driver::find_architecture(options.triple.empty() ? own.machine : options.triple, options.architecture).name;
  const Host* host = std::ranges::find(hosts, name, &Host::architecture);
  if (host == std::end(hosts)) unsupported("translating for ", name, "; the host must be x86-64 or aarch64");
  options.triple = concat(host->machine, "-linux-gnu");
  options.architecture.clear();
  options.file_type = driver::FileType::object;
  options.relocation_model = emit::RelocationModel::pic;
  if (options.cpu.empty()) options.cpu = host->cpu;
  if (line.compiler.empty()) line.compiler = host->machine == own.machine ? "cc" : concat(options.triple, "-gcc");
  return *host;
}

// On a terminal, one line that each step overwrites. Warnings are printed anywhere.
class Progress final : public lift::TranslationListener {
 public:
  explicit Progress(bool is_terminal) : is_terminal_(is_terminal) {}
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() { show(""); }

  void show(std::string_view text) const {
    if (is_terminal_) say(concat("\r\033[K", text));
  }
  void start(const lift::GuestFile& file, size_t number, size_t count) {
    file_ = &file;
    title_ = concat("Translating ", file.name, count > 1 ? concat(" (", number, " of ", count, ')') : "");
    percent_ = warnings_ = 0;
    show(title_);
  }

  void meet_unknown(const arm::Decoded& instruction, lift::Address address, const lift::Function& function) override {
    constexpr u32 most_warnings = 10;
    if (++warnings_ > most_warnings + 1) return;
    show("");
    if (warnings_ > most_warnings) return say(concat(file_->path, ": warning: there are more unknown instructions\n"));
    say(concat(file_->path, ": warning: unknown instruction 0x",
               lift::Hexadecimal{instruction.word, 2U * instruction.size}, " at 0x", lift::Hexadecimal{address}, " in ",
               function.name, "; it will trap if it runs\n"));
  }

  void advance(u64 done, u64 total) override {
    cc::Workshop::check_for_signals();
    const u32 percent = 100 * done / total;
    u32 shown = percent_;
    if (percent > shown && percent_.compare_exchange_strong(shown, percent)) show(concat(title_, ": ", percent, '%'));
  }

 private:
  static void say(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

  const bool is_terminal_;
  const lift::GuestFile* file_ = nullptr;
  std::string title_;
  std::atomic<u32> percent_ = 0;
  u32 warnings_ = 0;
};

class Translation {
 public:
  Translation(const CommandLine& line, const Host& host)
      : line_(line), cache_(line.cache), lifting_{line.options.triple, host.has_other_nans, 0, line.options.threads} {}

  void make_program(Span<const lift::GuestFile> files, Invocation& invocation) {
    lifting_.memory_base = lift::memory_base_for(files[0]);
    if (!line_.translator.empty()) lifting_.translator = patch_command();
    GuestLinker linker(line_.compiler, cache_);
    Progress progress(isatty(STDERR_FILENO));
    progress.show("Compiling the runtime");
    linker.add_runtime(line_.options);
    for (const lift::GuestFile& file : files) {
      invocation.blame(file.path);
      progress.start(file, &file - files.data() + 1, files.size());
      linker.add_object(file.name, compile(file, file.role != lift::GuestFile::program, progress));
    }
    progress.show("Linking");
    linker.link(line_.output);
  }

  void make_patch(const std::string& input) {
    const lift::LoadOptions options{.base = line_.patch[1], .entries = {line_.patch[0]}};
    lifting_.patch = line_.patch[0];
    lifting_.memory_base = line_.patch[2];
    Progress progress(false);
    driver::OutputFile output(line_.output);
    output.write(
        compile({input, "", lift::GuestFile::library, lift::Image::load_file(input, options)}, true, progress));
    output.commit();
  }

 private:
  std::string patch_command() const {
    const driver::Options& options = line_.options;
    std::string words;
    for (const std::string& word :
         {line_.translator, concat("translate"), concat("-"), concat("-o=-"),
          concat("--runtime=", runtime_fingerprint()), concat("--cache=", line_.cache), concat("-O", options.level),
          concat("-mtriple=", options.triple), concat("-mcpu=", options.cpu), concat("-mattr=", options.features)})
      append(words, word, '\0');
    return words;
  }

  // Empty if the options ask for a report, so that the file must be compiled anyway.
  std::string cache_key(const lift::GuestFile& file) const {
    const driver::Options& options = line_.options;
    const std::string lathe = ObjectCache::own_identity();
    if (options.prints() || options.verify || options.time_passes || options.statistics || lathe.empty()) return "";
    std::string key =
        concat(lathe, ' ', options.triple, ' ', options.level, ' ', options.cpu, ' ', options.features, ' ',
               static_cast<u32>(options.frame_pointer), ' ', lifting_.memory_base, ' ', file.image.bias, ' ',
               static_cast<u32>(file.role), ' ', file.name, ' ', lifting_.patch.value_or(0));
    for (const lift::Root& root : file.image.roots) append(key, ' ', root.address);
    return key.append(1, '\n').append(file.image.file.begin(), file.image.file.end());
  }

  std::string compile(const lift::GuestFile& file, bool is_worth_keeping, Progress& progress) const {
    const std::string key = is_worth_keeping ? cache_key(file) : "";
    if (std::optional<std::string> found = key.empty() ? std::nullopt : cache_.find(key)) return std::move(*found);
    std::string object = compile_object(lift::ImageSource(file, lifting_, progress), line_.options);
    if (!key.empty()) cache_.store(key, object);
    return object;
  }

  const CommandLine& line_;
  const ObjectCache cache_;
  lift::ImageSource::Options lifting_;
};

}  // namespace

int translate(Invocation& invocation) {
  CommandLine line;
  FlagReader reader;
  reader.add(flags, line);
  add_option_flags(reader, line.options);
  const Names inputs = reader.read(invocation.arguments);
  if (line.wants_help)
    return print(concat("Usage: lathe translate [FLAG...] PROGRAM -o NATIVE\n\n",
                        "Turns a Linux program for 32-bit ARM into one for x86-64 or AArch64.\n\n", reader.help()));
  if (inputs.empty()) fail("'lathe translate' needs a program");
  const std::string input = only_input(inputs);
  if (line.output.empty()) fail("'lathe translate' needs -o, and the name of the executable to write");
  if (std::error_code error; std::filesystem::equivalent(input, line.output, error))
    fail("the output '", line.output, "' is the program itself");
  const Host& host = choose_host(line);

  invocation.blame(input);
  Translation translation(line, host);
  line.patch.empty() ? translation.make_program(lift::find_guest_files(input, line.guest), invocation)
                     : translation.make_patch(input);
  return 0;
}

}  // namespace lathe::command
