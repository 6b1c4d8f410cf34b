// Checks every row of the instruction table, with several choices of operands, against llvm-mc.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>

#include "target/ppc64/encoder.h"
#include "target/ppc64/encoding.h"
#include "target/ppc64/modifier.h"
#include "target/ppc64/printer.h"

namespace lathe::ppc64 {
namespace {

using machine::Opcode;
using machine::Operand;

constexpr Operand symbol(Modifier modifier) { return Operand::of(machine::OperandKind::external, modifier, modifier); }

// llvm-mc takes a marked call only to this function.
class Names final : public machine::SymbolNames {
  void append_name(std::string& out, emit::Symbol name) const override {
    out += name.index ? "variable" : "__tls_get_addr";
  }
};

// Between them the patterns set and clear each bit of a field, and give an instruction's fields different values.
constexpr u32 patterns[] = {0x5555'5555, 0xaaaa'aaaa, 0x3333'3333, 0xffff'fff0};

Operand choose_operand(Opcode opcode, const Place& place, u32 pattern) {
  const u32 bits = pattern + 3 * place.field.index;
  switch (place.field.type) {
    case OperandType::gpr:
    case OperandType::base: return Operand::physical(r1 + bits % 31);
    case OperandType::fpr: return Operand::physical(f0 + bits % 32);
    case OperandType::vr: return Operand::physical(v0 + bits % 32);
    case OperandType::vs: return Operand::physical(f0 + bits % 64);
    case OperandType::crbit: return Operand::physical(cr0_lt + bits % 32);
    case OperandType::target:
      // A conditional branch never leads to a symbol, and after `bdnz` a minus sign would read as a hint.
      if (place.width == 16) return Operand::immediate(bits & 0x7ffc);
      return symbol(place.kind != Place::marker ? plain : opcode == ADD_TLS ? tls_marker : tlsgd_marker);
    default: break;
  }
  if (opcode == MFOCRF || opcode == MTOCRF) return Operand::immediate(1 << bits % 8);
  if (place.kind == Place::scaled) return Operand::immediate(sign_extend(bits & ~3, place.width));
  return Operand::immediate(place.kind == Place::signed_bits ? sign_extend(bits, place.width)
                                                             : bits & low_mask(place.width));
}

// Instructions, both encoded and printed.
struct Listing {
  void add(Opcode opcode, const Operand* operands) {
    std::string line;
    print_instruction(opcode, operands, Names(), line);
    text += line;
    encode_instruction(opcode, operands, is_big_endian, bytes, fixups);
    lines.resize(bytes.size() / 4, line);
  }

  // The output of a shell command that reads the object which llvm-mc makes of the text.
  std::string assemble_into(std::string_view command) const {
    std::string path = testing::TempDir() + "rows-XXXXXX";
    std::FILE* source = fdopen(mkstemp(path.data()), "w");
    std::fputs(text.c_str(), source);
    std::fclose(source);
    const std::string line = concat("llvm-mc-22 -triple=powerpc64", is_big_endian ? "" : "le",
                                    " -mcpu=pwr8 -filetype=obj <'", path, "' | ", command);
    std::FILE* pipe = popen(line.c_str(), "r");
    std::string output;
    for (int letter; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
    EXPECT_EQ(pclose(pipe), 0);
    unlink(path.c_str());
    return output;
  }

  bool is_big_endian;
  Arena arena{};
  Vec<u8> bytes{arena};
  Vec<machine::Fixup> fixups{arena};
  std::string text{};
  std::vector<std::string> lines{};  // One for each word.
};

TEST(PowerInstructionTable, EveryRowEncodesAsLlvmAssemblesIt) {
  for (const bool is_big_endian : {false, true}) {
    Listing listing{is_big_endian};
    for (const Opcode opcode : opcodes_by_mnemonic) {
      for (const u32 pattern : patterns) {
        Operand operands[8];
        for (const Place& place : encodings[opcode].places())
          operands[place.field.index] = choose_operand(opcode, place, pattern);
        listing.add(opcode, operands);
      }
    }
    const std::string expected = listing.assemble_into("llvm-objcopy-22 -O binary --only-section=.text - -");
    const std::string actual(listing.bytes.begin(), listing.bytes.end());
    ASSERT_EQ(actual.size(), expected.size());
    for (size_t word = 0; word < listing.lines.size(); ++word)
      EXPECT_EQ(actual.substr(4 * word, 4), expected.substr(4 * word, 4)) << listing.lines[word];
  }
}

TEST(PowerInstructionTable, EveryModifierGivesLlvmsRelocation) {
  for (const bool is_big_endian : {false, true}) {
    Listing listing{is_big_endian};
    const Operand reg = Operand::physical(r3);
    const auto add = [&](Opcode opcode, std::initializer_list<Operand> operands) {
      listing.add(opcode, operands.begin());
    };
    for (u8 number = toc_ha; number < tls_marker; ++number) {
      const Operand displacement = symbol(static_cast<Modifier>(number));
      const ModifierInfo& info = modifiers[number];
      if (info.relocation) add(info.suffix.ends_with("@ha") ? ADDIS : ADDI, {reg, reg, displacement});
      if (info.ds_relocation) add(LD, {reg, reg, displacement});
    }
    add(ADD_TLS, {reg, reg, symbol(tls_marker)});
    add(BL_TLS, {symbol(plain), symbol(tlsgd_marker)});
    add(BL_TLS, {symbol(plain), symbol(tlsld_marker)});

    const std::string table = listing.assemble_into("llvm-readelf-22 -r - | grep R_PPC64");
    std::string expected;
    for (size_t at = 0; at < table.size(); at = table.find('\n', at) + 1) {
      char* info;
      const u64 offset = std::strtoull(&table[at], &info, 16);
      append(expected, offset, ' ', static_cast<u32>(std::strtoull(info, nullptr, 16)), '\n');
    }
    std::string actual;
    for (const machine::Fixup& fixup : listing.fixups) append(actual, fixup.offset, ' ', fixup.type, '\n');
    EXPECT_EQ(actual, expected);
  }
}

TEST(PowerInstructionTable, AnOperandThatDoesNotFitIsAnError) {
  Listing listing{false};
  const Operand reg = Operand::physical(r3);
  for (const Operand displacement : {Operand::immediate(2), Operand::immediate(0x8000), symbol(toc_ha), reg}) {
    const Operand operands[] = {reg, reg, displacement};
    EXPECT_THROW(encode_instruction(LD, operands, false, listing.bytes, listing.fixups), Error);
  }
}

TEST(PowerFeatures, FollowTheProcessorAndTheList) {
  EXPECT_TRUE(Features::parse("ppc64le", "").has_all({Feature::vsx, Feature::direct_move, Feature::isel}));
  EXPECT_TRUE(Features::parse("pwr10", "").has(Feature::power8_vector));
  EXPECT_FALSE(Features::parse("ppc64", "").has(Feature::isel));
  EXPECT_FALSE(Features::parse("pwr8", "-altivec").has(Feature::direct_move));
}

}  // namespace
}  // namespace lathe::ppc64
