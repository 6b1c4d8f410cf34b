// Reads flags as llc does: with one dash or two, and with a value after `=` or a space.
//
// A command lists its flags in a table of `Flag<Line>`, where `Line` is its record of what was asked.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "support/span.h"

namespace lathe::command {

using Arguments = Span<const char* const>;
using Names = std::vector<std::string_view>;

struct FlagText {
  std::string_view name;
  std::string_view value;  // A placeholder, or the choices with `|` between them. Empty for a switch.
  std::string_view help;
};

// A flag as the user gave it.
struct Use {
  const FlagText& flag;
  std::string_view value;

  [[noreturn]] void refuse(std::string_view expected) const;
  bool boolean() const;
  // The one of `meanings` that stands where the value does among the flag's choices.
  template <typename T>
  T choose(std::initializer_list<T> meanings) const {
    return meanings.begin()[choice()];
  }
  size_t choice() const;
};

template <typename Line>
struct Flag {
  std::string_view name, value, help;  // As in FlagText.
  void (*apply)(const Use& use, Line& line);
};

// Several tables can be read together, each into its own record.
class FlagReader {
 public:
  template <typename Line, size_t count>
  FlagReader& add(const Flag<Line> (&flags)[count], Line& line) {
    for (const Flag<Line>& flag : flags)
      entries_.push_back({{flag.name, flag.value, flag.help}, &flag, &line, [](const Entry& entry, const Use& use) {
                            static_cast<const Flag<Line>*>(entry.flag)->apply(use, *static_cast<Line*>(entry.line));
                          }});
    return *this;
  }

  // Applies the flags, and gives the other arguments. Throws an Error.
  Names read(Arguments arguments) const { return read(arguments, false); }
  // The same, but all that follows the first other argument is left as it is, for a program that will be run.
  Names read_leading(Arguments arguments) const { return read(arguments, true); }
  std::string help() const;

 private:
  struct Entry {
    FlagText text;
    const void* flag;
    void* line;
    void (*apply)(const Entry& entry, const Use& use);
  };

  Names read(Arguments arguments, bool stops_early) const;
  void read_flag(Arguments& arguments) const;
  const Entry& find(std::string_view dashes, std::string_view name) const;

  std::vector<Entry> entries_;
};

// The one input among the arguments, or `-` if there is none.
std::string only_input(const Names& arguments);

std::string join(const Names& names, std::string_view separator);
Names split(std::string_view text, char separator);

}  // namespace lathe::command
