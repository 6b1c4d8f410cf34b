// The listings that decode nothing: an image's contents, and its bytes.

#include <algorithm>

#include "lift/image/hexadecimal.h"
#include "lift/listing/listing.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

std::string right_aligned(u32 number, size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(width - std::min(width, digits.size()), ' ') + digits;
}

void describe_file(const Image& image, std::string& out) {
  constexpr const char* kinds[] = {"object", "executable", "shared library", "raw image"};
  const bool is_program = image.kind == Image::shared && !image.interpreter.empty() && image.soname.empty();
  append(out, "ARM ", is_program ? "position-independent executable" : kinds[image.kind]);
  if (image.is_microcontroller) out += ", M profile";
  if (image.has_hard_float) out += ", hard float";
  if (image.entry) append(out, ", entry 0x", Hexadecimal{*image.entry});
  out += '\n';
  if (!image.soname.empty()) append(out, "Name: ", printable(image.soname), '\n');
  if (!image.interpreter.empty()) append(out, "Interpreter: ", printable(image.interpreter), '\n');
  for (const std::string_view library : image.needed) append(out, "Needs: ", printable(library), '\n');
}

template <typename Part>
void describe_memory(const Part& part, std::string& out) {
  append(out, "  ", Hexadecimal{part.address, 8}, right_aligned(part.size, 10), "  r", part.is_writable ? 'w' : '-',
         part.is_executable ? 'x' : '-');
}

void describe_function(const CodeMap& map, const Function& function, std::string& out) {
  constexpr const char* origins[] = {"symbol   ", "root     ", "call     ", "unwinding",
                                     "pointer  ", "tail call", "sweep    "};
  u32 size = 0;
  for (const BlockId id : function.blocks) size += map[id].end - map[id].address;
  append(out, "  ", Hexadecimal{function.address(), 8}, right_aligned(size, 10),
         right_aligned(function.blocks.size(), 8), is_thumb(function.entry) ? "  thumb  " : "  arm    ",
         origins[function.origin], "  ", printable(function.name));
  if (function.import && function.blocks.empty()) out += ", undefined";
  if (function.is_resolver) out += ", ifunc resolver";
  if (function.never_returns) out += ", never returns";
  out += '\n';
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const u8 byte = letter;
    byte < ' ' || byte >= 0x7f ? append(result, "\\x", Hexadecimal{byte, 2}) : append(result, letter);
  }
  return result;
}

std::string list_contents(const Image& image, const CodeMap& map, Span<const FunctionId> functions) {
  std::string out;
  describe_file(image, out);
  out +=
      image.sections.empty() ? "\nSegments\n  address       size\n" : "\nSections\n  address       size       name\n";
  for (const Section& section : image.sections) {
    describe_memory(section, out);
    append(out, "  ", printable(section.name), '\n');
  }
  for (const Segment& segment : image.sections.empty() ? Span(image.segments) : Span<const Segment>()) {
    describe_memory(segment, out);
    out += '\n';
  }
  out += "\nFunctions\n  address       size  blocks  mode   found by   name\n";
  for (const FunctionId id : functions) describe_function(map, map[id], out);
  return out;
}

std::string dump_bytes(const Image& image, Range range) {
  constexpr u32 per_line = 16;
  const Segment* segment = image.segment_at(range.address);
  if (!segment) fail("nothing is at the address 0x", Hexadecimal{range.address});
  const u32 size = std::min(range.size, segment->end() - range.address);
  std::string out;
  for (u64 line = 0; line < size; line += per_line) {
    std::string text;
    append(out, Hexadecimal{static_cast<u32>(range.address + line), 8}, ' ');
    for (u64 at = line; at < line + per_line; ++at) {
      if (at % 8 == 0) out += ' ';
      if (at >= size) {
        out += "   ";
        continue;
      }
      const u32 byte = image.read(range.address + at, 1).value_or(0);
      append(out, Hexadecimal{byte, 2}, ' ');
      text += byte >= ' ' && byte < 0x7f ? static_cast<char>(byte) : '.';
    }
    append(out, " |", text, "|\n");
  }
  return out;
}

}  // namespace lathe::lift
