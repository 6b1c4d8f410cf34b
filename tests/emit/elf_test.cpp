// No x86-64 file is 32-bit or big-endian, so those forms are checked here, field by field.

#include <gtest/gtest.h>

#include "emit/object.h"
#include "emit/output.h"

namespace lathe::emit {
namespace {

struct BigEndianFile : Output {
  void write(std::string_view more) override { bytes += more; }
  u32 number(u32 offset, u32 size) const {
    u32 value = 0;
    for (const u8 byte : bytes.substr(offset, size)) value = value << 8 | byte;
    return value;
  }
  // The `field`th word of a section's header.
  u32 header(u32 section, u32 field) const { return number(number(32, 4) + section * 40 + field * 4, 4); }
  std::string_view string(u32 offset) const { return &bytes.at(header(number(50, 2), 4) + offset); }

  std::string bytes;
};

TEST(Elf, Writes32BitBigEndianFiles) {
  constexpr Machine machine{
      .elf_machine = 20, .pointer_size = 4, .is_big_endian = true, .field_relocations = {0, 0, 1}};
  const Format format{machine};
  const ir::Module module;
  Object object(module, format);
  Data data(object.arena, format);
  data.integer(0x01020304, 4);
  data.address(numbered(object.symbol("elsewhere")), -2);
  object.append(object.section({".data"}), data.chunk(), 4);
  BigEndianFile file;
  write_elf(object, file);

  EXPECT_EQ(file.bytes.substr(0, 6), "\177ELF\1\2");
  EXPECT_EQ(file.number(18, 2), 20U);
  ASSERT_EQ(file.number(48, 2), 5U);
  EXPECT_EQ(file.bytes.size(), file.number(32, 4) + 5 * 40);
  EXPECT_EQ(file.string(file.header(3, 0)), ".data");
  EXPECT_EQ(file.number(file.header(3, 4), 4), 0x01020304U);
  EXPECT_EQ(file.string(file.header(4, 0)), ".rela.data");

  const u32 relocation = file.header(4, 4);
  EXPECT_EQ(file.number(relocation, 4), 4U);
  EXPECT_EQ(file.number(relocation + 7, 1), 1U);
  EXPECT_EQ(file.number(relocation + 8, 4), 0xfffffffeU);
  const u32 symbol = file.header(2, 4) + file.number(relocation + 4, 3) * 16;
  EXPECT_EQ(file.string(file.number(symbol, 4)), "elsewhere");
  EXPECT_EQ(file.number(symbol + 12, 1), 0x10U);  // Global, of no type.
}

}  // namespace
}  // namespace lathe::emit
