#include "text.h"

#include <cstdio>
#include <optional>

namespace lathe::generator {
namespace {

std::optional<std::string> try_read(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rb");
  if (!file) return std::nullopt;
  std::string contents;
  char buffer[1 << 14];
  while (const size_t count = std::fread(buffer, 1, sizeof buffer, file)) contents.append(buffer, count);
  std::fclose(file);
  return contents;
}

}  // namespace

std::string read_file(const std::string& path) {
  std::optional<std::string> contents = try_read(path);
  if (!contents) fail(path, ": error: cannot read this file");
  return *contents;
}

void write_file(const std::string& path, std::string_view contents) {
  if (try_read(path) == contents) return;
  std::FILE* file = std::fopen(path.c_str(), "wb");
  if (!file || std::fwrite(contents.data(), 1, contents.size(), file) != contents.size() || std::fclose(file) != 0)
    fail(path, ": error: cannot write this file");
}

std::vector<Line> read_lines(const std::string& path) {
  const std::string contents = read_file(path);
  std::vector<Line> lines;
  bool continues = false;
  u32 number = 0;
  for (size_t start = 0; start < contents.size();) {
    const size_t end = std::min(contents.find('\n', start), contents.size());
    const std::string text = split(std::string_view(contents).substr(start, end - start), ';')[0];
    start = end + 1;
    ++number;
    if (text.empty()) continue;
    if (!continues) lines.push_back({"", concat(path, ':', number)});
    lines.back().text += text;
    continues = text.ends_with('\\');
    if (continues) lines.back().text.back() = ' ';
  }
  return lines;
}

std::string_view trim(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r");
  return first == text.npos ? "" : text.substr(first, text.find_last_not_of(" \t\r") + 1 - first);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  bool is_quoted = false;
  size_t start = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') is_quoted = !is_quoted;
    if (text[at] != separator || is_quoted) continue;
    pieces.emplace_back(trim(text.substr(start, at - start)));
    start = at + 1;
  }
  pieces.emplace_back(trim(text.substr(start)));
  return pieces;
}

std::vector<std::string> words(std::string_view text) {
  std::vector<std::string> pieces = split(text, ' ');
  std::erase(pieces, "");
  return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
  std::string text;
  for (const std::string& piece : pieces) append(text, &piece == pieces.data() ? "" : separator, piece);
  return text;
}

}  // namespace lathe::generator
