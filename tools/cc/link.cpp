// An archive that holds bitcode is made anew, with the same name and members, so the linker still takes only the
// members that it needs. The options for LLVM's linker plugin become Lathe's flags, and the linker never sees them.

#include "link.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <utility>

#include "archive.h"
#include "driver/files.h"
#include "read/bitcode/module_reader.h"

namespace lathe::cc {
namespace {

// Those whose value may be the name of a file that is no input.
constexpr std::string_view options_with_values[] = {"-o", "-h", "-soname", "-Map", "-e", "-u", "-T", "--exclude-libs"};

bool is_file(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

// Enough to tell its kind, or nothing.
std::string start_of(const std::string& path) {
  const int descriptor = is_file(path) ? open(path.c_str(), O_RDONLY | O_CLOEXEC) : -1;
  if (descriptor < 0) return "";
  char bytes[8];
  const ssize_t count = ::read(descriptor, bytes, sizeof bytes);
  close(descriptor);
  return {bytes, static_cast<size_t>(std::max<ssize_t>(count, 0))};
}

bool holds_bitcode(const Member& member) {
  return read::bitcode::is_bitcode(member.path.empty() ? member.bytes : start_of(member.path));
}

// Gives -L, -l and the plugin's options one spelling each, as one word.
Words normalize(const Words& job) {
  constexpr std::pair<std::string_view, std::string_view> spellings[] = {
      {"-L", "-L"},
      {"--library-path", "-L"},
      {"-l", "-l"},
      {"--library", "-l"},
      {"-plugin", "-plugin="},
      {"--plugin", "-plugin="},
      {"-plugin-opt", "-plugin-opt="},
      {"--plugin-opt", "-plugin-opt="},
  };
  Words words;
  for (size_t i = 0; i < job.size(); ++i) {
    const std::string& word = job[i];
    words.push_back(word);
    for (const auto& [given, usual] : spellings) {
      if (word == given && i + 1 < job.size()) words.back() = concat(usual, job[++i]);
      if (given.size() > 2 && word.starts_with(concat(given, '=')))
        words.back() = concat(usual, word.substr(given.size() + 1));
    }
  }
  return words;
}

class Link {
 public:
  Link(const Words& job, Tools& tools) : tools_(tools), words_(normalize(expand_response_files(job))) {}

  // Empty if the job needs no change.
  Words rewrite();

 private:
  void choose_flags();
  void follow_mode(std::string_view option);
  std::string find_library(std::string_view name) const;
  // These give an empty path if there is no bitcode.
  std::string replacement_for(const std::string& path);
  std::string rebuild_archive(const std::string& path);
  std::string compile(const std::string& path, std::string_view blamed);

  Tools& tools_;
  Words words_;
  Words lathe_flags_;
  std::vector<bool> takes_only_archives_ = {false};  // A stack, for --push-state.
  std::map<std::string, std::string> replacements_;
};

// As under LLVM's plugin, each function and variable has its own section, and the kind of output says how to address.
void Link::choose_flags() {
  const bool is_pic = std::ranges::any_of(words_, [](std::string_view word) {
    return word == "-pie" || word == "--pie" || word == "-shared" || word == "--shared" || word == "-r";
  });
  const std::string_view highest = tools_.request.optimizes ? "-O3" : "-O2";
  lathe_flags_ = {"-filetype=obj", "-function-sections", "-data-sections", std::string(highest),
                  is_pic ? "-relocation-model=pic" : "-relocation-model=static"};
  for (const std::string& word : words_) {
    if (!word.starts_with("-plugin-opt=")) continue;
    const std::string_view option = std::string_view(word).substr(word.find('=') + 1);
    if (option.size() == 2 && option[0] == 'O') {
      lathe_flags_.emplace_back(option == "O0" ? "-O0" : option == "O1" && !tools_.request.optimizes ? "-O1" : highest);
    } else if (option.starts_with("mcpu=")) {
      lathe_flags_.push_back(concat('-', option));
    } else if (option != "thinlto" && !option.starts_with("jobs=")) {
      unsupported("the linker's option ", word);
    }
  }
}

void Link::follow_mode(std::string_view option) {
  if (option == "-Bstatic" || option == "-static" || option == "--static" || option == "-dn") {
    takes_only_archives_.back() = true;
  } else if (option == "-Bdynamic" || option == "-dy") {
    takes_only_archives_.back() = false;
  } else if (option == "--push-state") {
    takes_only_archives_.push_back(takes_only_archives_.back());
  } else if (option == "--pop-state" && takes_only_archives_.size() > 1) {
    takes_only_archives_.pop_back();
  }
}

std::string Link::find_library(std::string_view name) const {
  Words files = {concat("lib", name, ".a")};
  if (!takes_only_archives_.back()) files.insert(files.begin(), concat("lib", name, ".so"));
  if (name.starts_with(':')) files = {std::string(name.substr(1))};
  for (const std::string& word : words_) {
    if (!word.starts_with("-L")) continue;
    for (const std::string& file : files)
      if (std::string path = concat(word.substr(2), '/', file); is_file(path)) return path;
  }
  return "";
}

std::string Link::compile(const std::string& path, std::string_view blamed) {
  const std::string object = tools_.workshop.new_path(path);
  tools_.compile(lathe_flags_, path, object, blamed);
  return object;
}

std::string Link::rebuild_archive(const std::string& path) {
  const driver::InputFile file(path);
  const std::optional<std::vector<Member>> members = read_archive(file.contents(), path);
  if (!members || std::ranges::none_of(*members, holds_bitcode)) return "";
  const std::string rebuilt = tools_.workshop.new_path(path);
  Words command = {"ar", "qcsD", rebuilt};
  for (const Member& member : *members) {
    const std::string own = member.path.empty() ? tools_.workshop.new_file(member.name, member.bytes) : member.path;
    command.push_back(holds_bitcode(member) ? compile(own, concat(path, '(', member.name, ')')) : own);
  }
  tools_.run(command);
  return rebuilt;
}

std::string Link::replacement_for(const std::string& path) {
  const auto [entry, is_new] = replacements_.try_emplace(path);
  if (is_new) {
    const std::string start = start_of(path);
    if (read::bitcode::is_bitcode(start)) entry->second = compile(path, path);
    if (is_archive(start)) entry->second = rebuild_archive(path);
  }
  return entry->second;
}

Words Link::rewrite() {
  choose_flags();
  Words command = {words_[0]};
  for (size_t i = 1; i < words_.size(); ++i) {
    const std::string& word = words_[i];
    if (word.starts_with("-plugin=") || word.starts_with("-plugin-opt=")) continue;
    follow_mode(word);
    const bool is_input = !word.starts_with('-') && !std::ranges::count(options_with_values, words_[i - 1]);
    const std::string replacement = replacement_for(word.starts_with("-l") ? find_library(word.substr(2))
                                                    : is_input             ? word
                                                                           : "");
    command.push_back(replacement.empty() ? word : replacement);
  }
  const bool has_bitcode = std::ranges::any_of(replacements_, [](const auto& each) { return !each.second.empty(); });
  const bool has_plugin = std::ranges::any_of(words_, [](const auto& word) { return word.starts_with("-plugin"); });
  return has_bitcode || has_plugin ? command : Words();
}

}  // namespace

Words compile_bitcode_inputs(const Words& job, Tools& tools) {
  const Words command = Link(job, tools).rewrite();
  return command.empty() ? job : command;
}

}  // namespace lathe::cc
