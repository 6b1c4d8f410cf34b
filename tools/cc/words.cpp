#include "words.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "driver/files.h"

namespace lathe::cc {
namespace {

void expand_into(Words& expanded, const Words& words, u32 depth) {
  constexpr u32 deepest = 64;
  for (const std::string& word : words) {
    if (!word.starts_with('@') || word == "@-" || access(word.c_str() + 1, F_OK) != 0) {
      expanded.push_back(word);
      continue;
    }
    if (depth == deepest) fail("the response file '", word.substr(1), "' includes itself");
    expand_into(expanded, split_words(driver::InputFile(word.substr(1)).contents()), depth + 1);
  }
}

}  // namespace

Words take_line(std::string_view& text) {
  const auto take = [&] { return std::exchange(text, text.substr(1)).front(); };
  Words words;
  bool is_in_word = false;
  char open_quote = 0;
  while (!text.empty()) {
    const char letter = take();
    if (!open_quote && letter == '\n') break;
    if (!open_quote && (letter == ' ' || letter == '\t' || letter == '\r')) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) words.emplace_back();
    if (letter == '\\' && !text.empty()) {
      words.back() += take();
    } else if (open_quote ? letter == open_quote : letter == '"' || letter == '\'') {
      open_quote = open_quote ? '\0' : letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

Words split_words(std::string_view text) {
  Words words;
  while (!text.empty()) extend(words, take_line(text));
  return words;
}

std::string in_quotes(std::string_view word) {
  std::string text = "\"";
  for (const char letter : word) append(text, letter == '"' || letter == '\\' || letter == '$' ? "\\" : "", letter);
  return text + '"';
}

std::string show(const Words& command) {
  std::string line;
  for (const std::string& word : command) {
    const bool is_plain = !line.empty() && !word.empty() && word.find_first_of(" \t\n\"'\\$`;&|<>()*?") == word.npos;
    append(line, ' ', is_plain ? word : in_quotes(word));
  }
  return line + '\n';
}

Words expand_response_files(const Words& words) {
  Words expanded;
  expand_into(expanded, words, 0);
  return expanded;
}

void extend(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }

bool has(const Words& words, std::string_view word) { return std::ranges::count(words, word) != 0; }

std::string value_of(const Words& words, std::string_view option) {
  for (size_t i = words.size(); i > 1; --i)
    if (words[i - 2] == option) return words[i - 1];
  return "";
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace lathe::cc
