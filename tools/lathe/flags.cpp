#include "flags.h"

#include <algorithm>
#include <numeric>

#include "support/error.h"

namespace lathe::command {
namespace {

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

}  // namespace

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

std::string only_input(const Names& arguments) {
  if (arguments.size() > 1)
    fail("there can be only one input, but there are '", arguments[0], "' and '", arguments[1], "'");
  return std::string(arguments.empty() || arguments[0].empty() ? "-" : arguments[0]);
}

void Use::refuse(std::string_view expected) const { fail("-", flag.name, " takes ", expected, ", not '", value, "'"); }

bool Use::boolean() const {
  if (value != "true" && value != "1" && value != "false" && value != "0") refuse("true or false");
  return value == "true" || value == "1";
}

size_t Use::choice() const {
  const Names choices = split(flag.value, '|');
  const auto found = std::ranges::find(choices, value);
  if (found == choices.end()) refuse(concat("one of ", join(choices, ", ")));
  return found - choices.begin();
}

const FlagReader::Entry& FlagReader::find(std::string_view dashes, std::string_view name) const {
  for (const Entry& entry : entries_)
    if (entry.text.name == (name == "h" ? "help" : name)) return entry;
  // What starts a flag's name, or starts with one, is nearer than its count of edits says.
  const auto distance = [&](const Entry& entry) {
    const std::string_view known = entry.text.name;
    const bool overlaps =
        std::min(name.size(), known.size()) > 2 && (known.starts_with(name) || name.starts_with(known));
    const size_t edits = edit_distance(name, known);
    return std::pair(overlaps ? std::min<size_t>(edits, 2) : edits, edits);
  };
  const Entry& nearest = *std::ranges::min_element(entries_, {}, distance);
  fail("unknown flag '", dashes, name, "'; did you mean '", dashes, nearest.text.name, "'?");
}

// Takes the flag, and its value if that is the next argument.
void FlagReader::read_flag(Arguments& arguments) const {
  std::string_view text = arguments[0];
  arguments = arguments.subspan(1);
  const std::string_view dashes = text.substr(0, text.starts_with("--") ? 2 : 1);
  text.remove_prefix(dashes.size());

  const bool is_joined = text.size() > 1 && text[1] != '=' && (text[0] == 'O' || (text[0] == 'j' && text[1] <= '9'));
  const size_t name_size = is_joined ? 1 : std::min(text.find('='), text.size());
  const Entry& entry = find(dashes, text.substr(0, name_size));
  const FlagText& flag = entry.text;
  std::string_view value = "true";
  if (name_size < text.size()) {
    value = text.substr(name_size + !is_joined);
  } else if (!flag.value.empty()) {
    if (arguments.empty()) fail(dashes, flag.name, " needs a value: ", flag.value);
    value = arguments[0];
    arguments = arguments.subspan(1);
  }
  entry.apply(entry, {flag, value});
}

Names FlagReader::read(Arguments arguments, bool stops_early) const {
  Names others;
  bool takes_flags = true;
  while (!arguments.empty()) {
    const std::string_view argument = arguments[0];
    if (takes_flags && argument.size() > 1 && argument[0] == '-' && argument != "--") {
      read_flag(arguments);
      continue;
    }
    arguments = arguments.subspan(1);
    const bool ends_flags = takes_flags && argument == "--";
    if (!ends_flags) others.push_back(argument);
    if (ends_flags || stops_early) takes_flags = false;
  }
  return others;
}

std::string FlagReader::help() const {
  constexpr size_t help_column = 28;
  std::string text;
  for (const Entry& entry : entries_) {
    const FlagText& flag = entry.text;
    const std::string_view separator = flag.value.empty() || flag.name == "O" ? "" : flag.name.size() == 1 ? " " : "=";
    const std::string usage = concat("  -", flag.name, separator, flag.value);
    const bool fits = usage.size() + 2 <= help_column;
    append(text, usage, fits ? "" : "\n", std::string(help_column - (fits ? usage.size() : 0), ' '), flag.help, '\n');
  }
  return text;
}

}  // namespace lathe::command
