// Checks every row of the instruction table, with random operands, against llvm-mc and the built-in assembler.

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>

#include "target/aarch64/assembler.h"
#include "target/aarch64/constants.h"
#include "target/aarch64/encoder.h"
#include "target/aarch64/printer.h"

namespace lathe::aarch64 {
namespace {

using machine::Opcode;
using machine::Operand;

constexpr u32 samples_of_a_row = 24;

class Names final : public machine::SymbolNames {
  void append_name(std::string& out, emit::Symbol) const override { out += "variable"; }
};

// Most of what it draws does not fit, and the encoder is the judge of that.
class OperandSource {
 public:
  std::array<Operand, 12> draw(Opcode opcode) {
    // Some instructions are unpredictable unless their registers differ.
    std::iota(registers_.begin(), registers_.end(), 0);
    std::shuffle(registers_.begin(), registers_.end(), random_);
    std::array<Operand, 12> operands;
    for (const Place& place : encodings[opcode].places()) draw(place, &operands[place.field.index]);
    return operands;
  }

 private:
  u32 below(u32 limit) { return random_() % limit; }
  Operand number(u32 bits) { return Operand::immediate(static_cast<i32>(random_() & low_mask(below(bits + 1)))); }
  Operand symbol() { return Operand::of(machine::OperandKind::external, 0, below(std::size(modifier_names))); }
  Operand general(u32 index, machine::Reg last) {
    return Operand::physical(registers_[index] == 31 ? last : x0 + registers_[index]);
  }

  void draw_address(const Field& field, Operand* address) {
    address[0] = general(field.index, sp);
    const auto mode = static_cast<Address::Mode>(below(Address::index_sxtw + 1));
    address[2] = Operand::immediate(number(16).number() * (below(2) ? 1 : -1), mode);
    if (mode >= Address::index_uxtw) address[1] = general(field.index + 1, xzr);
    if (mode == Address::offset && below(4) == 0) address[1] = symbol(), address[2].value = 0;
  }

  void draw(const Place& place, Operand* operand) {
    switch (place.field.type) {
      case OperandType::mask32:
      case OperandType::mask64: {
        const u32 width = 8 * place.field.size();
        *operand = Operand::immediate(encode_bitmask(decode_bitmask(below(1 << 13), width), width).value_or(-1));
        return;
      }
      case OperandType::cond: *operand = Operand::immediate(below(14)); return;
      case OperandType::sysreg: *operand = Operand::immediate(below(2) ? u32{tpidr_el0} : 0x4780 + below(128)); return;
      case OperandType::field: operand[0] = number(6), operand[1] = number(7); return;
      case OperandType::symbol: operand[0] = symbol(), operand[1] = Operand::immediate(0); return;
      case OperandType::target:
        *operand = place.kind == Place::marker ? modified(symbol(), plain)
                                               : Operand::immediate(number(26).number() * (below(2) ? 4 : -4));
        return;
      default: break;
    }
    if (place.field.type >= OperandType::m1) return draw_address(place.field, operand);
    if (place.kind == Place::addend && below(4) == 0) {
      *operand = Operand::immediate(below(1 << 12) << 12);
    } else if (place.kind == Place::general || place.kind == Place::vector) {
      const u32 index = place.field.index;
      *operand = place.kind == Place::general ? general(index, place.extra) : Operand::physical(v0 + registers_[index]);
    } else {
      *operand = place.kind == Place::shape ? Operand::immediate(below(8)) : number(18);
    }
  }

  std::mt19937 random_{1};
  std::array<u8, 32> registers_ = {};
};

struct Sample {
  Opcode opcode;
  std::string line;
  Encoded encoded;
};

std::vector<Sample> sample_every_row() {
  OperandSource source;
  std::vector<Sample> samples;
  for (const Opcode opcode : opcodes_by_mnemonic) {
    u32 count = 0;
    for (u32 attempt = 0; attempt < 2000 && count < samples_of_a_row; ++attempt) {
      const auto operands = source.draw(opcode);
      Sample sample{opcode, "", try_encode(opcode, operands.data())};
      if (!sample.encoded.word) continue;
      print_instruction(opcode, operands.data(), Names(), sample.line);
      samples.push_back(sample);
      ++count;
    }
    EXPECT_EQ(count, samples_of_a_row) << instruction_table[opcode].name;
  }
  return samples;
}

// The output of a shell command that reads the object which llvm-mc makes of the samples.
std::string assemble_into(const std::vector<Sample>& samples, std::string_view command) {
  std::string path = testing::TempDir() + "rows-XXXXXX";
  std::FILE* source = fdopen(mkstemp(path.data()), "w");
  for (const Sample& sample : samples) std::fputs(sample.line.c_str(), source);
  std::fclose(source);
  const std::string line =
      concat("llvm-mc-22 -triple=aarch64 -mattr=+v8.4a,+aes,+sha2 -filetype=obj <'", path, "' | ", command);
  std::FILE* pipe = popen(line.c_str(), "r");
  std::string output;
  for (int letter; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
  EXPECT_EQ(pclose(pipe), 0);
  unlink(path.c_str());
  return output;
}

u32 word_at(const void* bytes, size_t index) {
  const u8* at = static_cast<const u8*>(bytes) + 4 * index;
  return at[0] | at[1] << 8 | at[2] << 16 | u32{at[3]} << 24;
}

TEST(AArch64InstructionTable, EveryRowEncodesAsLlvmAssemblesIt) {
  const std::vector<Sample> samples = sample_every_row();
  const std::string code = assemble_into(samples, "llvm-objcopy-22 -O binary --only-section=.text - -");
  ASSERT_EQ(code.size(), 4 * samples.size());
  std::vector<u32> relocations(samples.size());
  const std::string table = assemble_into(samples, "llvm-readelf-22 -r - | grep R_AARCH64");
  for (size_t at = 0; at < table.size(); at = table.find('\n', at) + 1) {
    char* info;
    const u64 offset = std::strtoull(&table[at], &info, 16);
    relocations[offset / 4] = std::strtoull(info, nullptr, 16);
  }
  for (size_t i = 0; i < samples.size(); ++i) {
    EXPECT_EQ(samples[i].encoded.word, word_at(code.data(), i)) << samples[i].line;
    EXPECT_EQ(samples[i].encoded.relocation, relocations[i]) << samples[i].line;
  }
}

// It reads no floats or masks of bytes, no operand that has a number for a name, and no `.tlsdesccall`.
bool is_for_the_system_assembler(const Sample& sample) {
  for (const Place& place : encodings[sample.opcode].places()) {
    const OperandType type = place.field.type;
    if (type == OperandType::float8 || type == OperandType::bytemask || place.kind == Place::marker) return true;
    if (type == OperandType::sysreg) return sample.line.find("tpidr") == std::string::npos;
    if (type == OperandType::barrier || type == OperandType::prefetch)
      return sample.line.find('#') != std::string::npos;
  }
  return false;
}

TEST(AArch64InstructionTable, TheBuiltInAssemblerReadsWhatThePrinterWrites) {
  const std::vector<Sample> samples = sample_every_row();
  for (size_t i = 0; i < samples.size(); i += 4) {
    const Sample& sample = samples[i];
    if (is_for_the_system_assembler(sample)) continue;
    Arena arena;
    Assembler assembler(arena);
    ASSERT_NO_THROW(assembler.assemble(sample.line)) << sample.line;
    const Assembler::Section& text = assembler.sections[0];
    EXPECT_EQ(word_at(text.bytes.data(), 0), sample.encoded.word) << sample.line;
    EXPECT_EQ(text.fixups.empty() ? 0 : text.fixups[0].type, sample.encoded.relocation) << sample.line;
  }
}

u64 run(const ConstantPlan& plan) {
  u64 reg = 0;
  for (const auto [opcode, operand] : plan.steps()) {
    const u32 shift = (operand >> 16) * 16 % 64;
    const u64 placed = (operand & u64{0xffff}) << shift;
    if (opcode == MOVZW || opcode == MOVZX) reg = placed;
    if (opcode == MOVNW || opcode == MOVNX) reg = ~placed;
    if (opcode == MOVKW || opcode == MOVKX) reg = (reg & ~(u64{0xffff} << shift)) | placed;
    if (opcode == ORRWri || opcode == ORRXri) reg = decode_bitmask(operand, 64);
    if (x_form(opcode) != opcode) reg &= low_mask(32);
  }
  return reg;
}

TEST(AArch64Constants, EveryPlanGivesItsNumber) {
  constexpr u64 halfwords[] = {0, 0xffff, 0x5555, 0x1234, 0x00ff, 0xfff0, 0x8000, 1};
  for (u32 choice = 0; choice < 1 << 12; ++choice) {
    u64 number = 0;
    for (u32 quarter = 0; quarter < 4; ++quarter) number |= halfwords[choice >> 3 * quarter & 7] << 16 * quarter;
    ASSERT_EQ(run(ConstantPlan(number)), number);
  }
  EXPECT_EQ(ConstantPlan(0x5555'5555'1234'5555).steps().size(), 2U);
  EXPECT_EQ(ConstantPlan(0xffff'fffe).steps().size(), 1U);
}

TEST(AArch64Constants, EveryBitmaskAndSmallFloatIsFoundAgain) {
  std::vector<u64> masks;
  for (u32 fields = 0; fields < 1 << 13; ++fields) {
    const u64 mask = decode_bitmask(fields, 64);
    if (mask == ~u64{0}) continue;
    ASSERT_EQ(decode_bitmask(encode_bitmask(mask, 64).value(), 64), mask);
    masks.push_back(mask);
  }
  std::sort(masks.begin(), masks.end());
  EXPECT_EQ(std::unique(masks.begin(), masks.end()) - masks.begin(), 5334);
  EXPECT_FALSE(encode_bitmask(0b101, 64));
  for (i32 fields = 0; fields < 256; ++fields) {
    const double number = decode_small_float(fields);
    EXPECT_EQ(encode_small_float(std::bit_cast<u64>(number), 64), fields);
    EXPECT_EQ(encode_small_float(std::bit_cast<u32>(static_cast<float>(number)), 32), fields);
  }
}

}  // namespace
}  // namespace lathe::aarch64
