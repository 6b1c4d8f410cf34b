// Where the finished file goes. It is written once, from start to end, and is never whole in memory.
#pragma once

#include <string_view>

namespace lathe::emit {

class Output {
 public:
  virtual ~Output() = default;
  virtual void write(std::string_view bytes) = 0;
};

// Writers gather this much before they call `write`: little enough to stay in the cache.
inline constexpr size_t output_block_size = 64 << 10;

class Object;

// A relocatable ELF file.
void write_elf(const Object& object, Output& output);
// Text for the GNU assembler.
void write_assembly(const Object& object, Output& output);

}  // namespace lathe::emit
