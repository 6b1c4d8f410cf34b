// Each member has a header of text, with its name in the first 16 bytes and its size in 10 from offset 48.

#include "archive.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace lathe::cc {
namespace {

constexpr std::string_view plain_magic = "!<arch>\n", thin_magic = "!<thin>\n";
constexpr size_t header_size = 60;

std::string_view trimmed(std::string_view field, char padding = ' ') {
  return field.substr(0, field.find_last_not_of(padding) + 1);
}

// Larger than any size or offset, if it is not a number.
size_t number_in(std::string_view field) {
  size_t number = 0;
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), number);
  return error == std::errc() && stop == field.data() + field.size() ? number : field.npos;
}

// A long name is in GNU's table of them, or as BSD has it at the start of the contents.
bool resolve_name(Member& member, std::string_view long_names) {
  if (member.name.starts_with("#1/")) {
    const size_t size = number_in(member.name.substr(3));
    if (size > member.bytes.size()) return false;
    member.name = trimmed(member.bytes.substr(0, size), '\0');
    member.bytes.remove_prefix(size);
  } else if (member.name.starts_with('/')) {
    const size_t start = number_in(trimmed(trimmed(member.name.substr(1), '/')));
    if (start >= long_names.size()) return false;
    member.name = long_names.substr(start, long_names.find('\n', start) - start);
  }
  member.name = trimmed(member.name, '/');
  return true;
}

}  // namespace

bool is_archive(std::string_view start) { return start.starts_with(plain_magic) || start.starts_with(thin_magic); }

std::optional<std::vector<Member>> read_archive(std::string_view bytes, std::string_view path) {
  const bool is_thin = bytes.starts_with(thin_magic);
  const std::string_view folder = path.substr(0, path.rfind('/') + 1);
  bytes.remove_prefix(plain_magic.size());
  std::vector<Member> members;
  std::string_view long_names;
  while (!bytes.empty()) {
    if (bytes.size() < header_size || bytes.substr(header_size - 2, 2) != "`\n") return {};
    Member member{.name = trimmed(bytes.substr(0, 16))};
    const bool is_index = member.name == "/" || member.name == "/SYM64/" || member.name == "//";
    const size_t size = is_thin && !is_index ? 0 : number_in(trimmed(bytes.substr(48, 10)));
    bytes.remove_prefix(header_size);
    if (size > bytes.size()) return {};
    member.bytes = bytes.substr(0, size);
    bytes.remove_prefix(std::min(size + size % 2, bytes.size()));

    if (member.name == "//") long_names = member.bytes;
    if (is_index) continue;
    if (!resolve_name(member, long_names)) return {};
    if (is_thin) member.path = concat(member.name.starts_with('/') ? "" : folder, member.name);
    if (!member.name.starts_with("__.SYMDEF")) members.push_back(member);
  }
  return members;
}

}  // namespace lathe::cc
