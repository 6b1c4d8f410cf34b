// Loads a file that is only bytes. If it starts with a Cortex-M vector table, that gives its base and its entries.

#include <algorithm>

#include "lift/image/byte_reader.h"
#include "lift/image/loaders.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

// The ARMv7-M manual, "The vector table": a stack pointer, and then the handlers of reset, NMI and hard faults.
constexpr u32 required_vectors = 4;
constexpr u32 system_vectors = 16;
constexpr u32 most_vectors = 512;

bool is_handler(u32 word, Range code) { return is_thumb(word) && code.contains(word); }

// Some firmware copies its handlers there.
Range ram_below(Address stack) {
  const u32 size = std::min<u32>(stack, 1 << 18);
  return {stack - size, size};
}

bool starts_with_vectors(Span<const u8> bytes, Range code) {
  ByteReader words(bytes);
  const u32 stack = words.number();
  if (stack % 4 != 0 || stack == 0 || stack >= 0xe0000000 || !is_handler(words.number(), code)) return false;
  for (u32 number = 2; number < required_vectors; ++number) {
    const u32 word = words.number();
    if (word != 0 && !is_handler(word, code) && !is_handler(word, ram_below(stack))) return false;
  }
  return static_cast<bool>(words);
}

// The roundest address at which the file holds its own handlers, after the table.
std::optional<Address> guess_base(Span<const u8> file) {
  constexpr u32 least_alignment = 128;
  ByteReader words(file);
  words.number();
  const u32 reset = words.number();
  const u32 table_size = std::min<size_t>(4 * required_vectors, file.size());
  for (u32 alignment = 1U << 31; alignment >= least_alignment; alignment /= 2) {
    const Address base = reset & -alignment;
    if (starts_with_vectors(file, {base + table_size, static_cast<u32>(file.size() - table_size)})) return base;
  }
  return std::nullopt;
}

}  // namespace

bool add_vectors(Address table, Image& image) {
  if (image.code.empty()) return false;
  const Range code{image.code.front().address, image.code.back().end() - image.code.front().address};
  if (!starts_with_vectors(image.bytes_at(table), code)) return false;
  const Range ram = ram_below(image.read(table).value_or(0));
  Address end = ~0U;  // The first handler after the table.
  for (u32 number = 1; number < most_vectors && table + 4 * number < end; ++number) {
    const std::optional<u32> word = image.read(table + 4 * number);
    if (word && is_handler(*word, code)) {
      image.roots.push_back({*word, Root::vector, number});
      if (*word > table) end = std::min(end, address_of(*word));
    } else if (word != 0U && number >= system_vectors && !is_handler(word.value_or(0), ram)) {
      break;  // Among the system's there may be anything, for vendors keep checksums in the reserved ones.
    }
  }
  return true;
}

void load_raw(const LoadOptions& options, Image& image) {
  const Span<const u8> file = image.file;
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  if (!options.is_raw && text.starts_with("!<arch>\n")) unsupported("an archive; take its objects out with 'ar x'");
  const Address base = options.base ? *options.base : guess_base(file).value_or(0);
  if (base % 2 != 0) fail("the base of an image must be even");

  Segment segment{checked_range(base, file.size(), "the image"), file};
  segment.is_executable = true;
  image.segments.push_back(segment);
  ImageIndexer::index_memory(image);
  image.is_microcontroller = add_vectors(base, image);
  if (image.is_microcontroller) {
    image.entry = image.roots.front().address;
    return;
  }
  if (!options.is_raw) fail("this is not an ELF file, and it does not start with a Cortex-M vector table");
  image.segments.front().is_writable = true;  // It is not known to be in flash.
  if (!options.entries.empty()) return;
  if (!options.is_thumb && base % 4 != 0) fail("the base of an A32 image must be a multiple of 4");
  image.entry = base | options.is_thumb;
  image.roots.push_back({*image.entry, Root::entry});
}

}  // namespace lathe::lift
