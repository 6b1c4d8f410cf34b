// The parts of Image::load: one loader for each kind of file, and what they share.
#pragma once

#include <string_view>

#include "lift/image/image.h"

namespace lathe::lift {

class ElfFile;

// Each fills in an image that has only its `file`, and indexes it.
void load_linked(const ElfFile& elf, const LoadOptions& options, Image& image);
void load_object(const ElfFile& elf, const LoadOptions& options, Image& image);
void load_raw(const LoadOptions& options, Image& image);

// Adds the handlers as roots, if there is a Cortex-M vector table at this address.
bool add_vectors(Address table, Image& image);

// Throws unless the range fits in the address space, with room after it for an instruction that is cut short.
Range checked_range(u64 address, u64 size, std::string_view what);

// Sorts and checks an image's tables. Its queries work only afterwards.
class ImageIndexer {
 public:
  static void index_memory(Image& image);   // The segments, the sections and `code`.
  static void index_symbols(Image& image);  // Then the relocations, the mappings and the symbols.
};

}  // namespace lathe::lift
