#include "request.h"

#include <algorithm>

#include "support/error.h"

namespace lathe::cc {
namespace {

// Those whose value could be taken for a flag of ours.
bool takes_value(std::string_view flag) {
  constexpr std::string_view flags[] = {"-o",      "-MF",      "-MT",         "-MQ",           "-mllvm",
                                        "-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor"};
  return std::ranges::count(flags, flag) != 0;
}

// So that each has one form, with `=`.
Words join_values(const Words& words) {
  Words joined;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const bool is_last = i + 1 == words.size();
    if (word == "-Xlathe" && is_last) fail("-Xlathe needs a flag to pass on");
    if (!is_last && (word == "-target" || word == "--sysroot" || word == "-Xlathe")) {
      joined.push_back(concat(word == "-target" ? "--target" : word, '=', words[++i]));
      continue;
    }
    joined.push_back(word);
    if (!is_last && takes_value(word)) joined.push_back(words[++i]);
  }
  return joined;
}

std::string last_value(const Words& words, std::string_view start) {
  for (size_t i = words.size(); i-- > 0;)
    if (words[i].starts_with(start)) return words[i].substr(start.size());
  return "";
}

}  // namespace

Request::Request(Language language, const Words& arguments) {
  Words words = expand_response_files(arguments);
  const auto dashes = std::ranges::find(words, "--");
  const Words inputs(dashes, words.end());
  words = join_values({words.begin(), dashes});

  const std::string target = last_value(words, "--target=");
  if (Lm32::is_named_by(target)) lm32.emplace(target, last_value(words, "--sysroot="), !has(words, "-nostdinc"));

  Words kept;
  bool asks_for_lto = false;
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (word == "-flathe-optimizer" || word == "-fno-lathe-optimizer") {
      optimizes = word == "-flathe-optimizer";
    } else if (word.starts_with("-Xlathe=")) {
      for_lathe.push_back(word.substr(word.find('=') + 1));
    } else if (word == "-###" || word == "-fdriver-only") {
      shows_commands |= word == "-###";
      runs_commands = false;
    } else if (!lm32 || !(word.starts_with("--target=") || lm32->take_flag(word))) {
      shows_commands |= word == "-v" || word == "--verbose";
      asks_for_lto |= word.starts_with("-flto");
      kept.push_back(word);
      if (takes_value(word) && i + 1 < words.size()) kept.push_back(words[++i]);
    }
  }

  // What comes first, the user's flags override. A command that only links or assembles needs none of it.
  for_clang = {language == Language::cxx ? "--driver-mode=g++" : "--driver-mode=gcc", "--start-no-unused-arguments"};
  if (optimizes) for_clang.push_back("-O2");
  if (lm32) extend(for_clang, lm32->clang_flags());
  for_clang.push_back("--end-no-unused-arguments");
  extend(for_clang, kept);
  // Lathe compiles each module alone, so putting that off would only lose the later half of LLVM's optimiser.
  if (asks_for_lto && !has(kept, "-emit-llvm")) for_clang.push_back("-fno-lto");
  extend(for_clang, inputs);
}

}  // namespace lathe::cc
