// Commands as lists of words, and the quoting that response files and clang's listings share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lathe::cc {

using Words = std::vector<std::string>;

// Spaces part words, either kind of quote holds them together, and a backslash takes the next character as it is.
Words split_words(std::string_view text);
// Takes one line's words, and the line's end, from the start of `text`.
Words take_line(std::string_view& text);
// In double quotes, as clang lists a word.
std::string in_quotes(std::string_view word);
// A line as `clang -v` shows it, which is the form in which CMake and libtool look for the linker's command.
std::string show(const Words& command);

// Puts the words of FILE in the place of each @FILE. As in GCC, a word that names no file stays.
Words expand_response_files(const Words& words);

void extend(Words& words, const Words& more);
bool has(const Words& words, std::string_view word);
// What follows the last `option`, or nothing.
std::string value_of(const Words& words, std::string_view option);
std::string_view base_name(std::string_view path);

}  // namespace lathe::cc
