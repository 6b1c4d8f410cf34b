// Checks every form of every row in both directions. Random bits are decoded into operands, which must encode to the
// same bits, and print as a line from which llvm-mc makes them too.

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <random>

#include "target/arm/decoder.h"
#include "target/arm/encoder.h"
#include "target/arm/printer.h"

namespace lathe::arm {
namespace {

using machine::Opcode;
using machine::Operand;
using Operands = std::vector<Operand>;

// A target's number is its distance, which llvm-mc takes in place of a label.
class Names final : public machine::SymbolNames {
  void append_name(std::string& out, emit::Symbol label) const override {
    append(out, '#', static_cast<i32>(label.index));
  }
};

// None if the form has no such operands.
std::optional<Operands> operands_of(Opcode opcode, const Form& form, u32 word, bool is_thumb) {
  const Decoded inst = decode_as(opcode, form, word, is_thumb);
  if (!inst) return std::nullopt;
  Operands operands(inst.info().operands.size());
  for (const Place& place : form.places()) {
    const u32 value = inst[place.field.index];
    const u8 detail = place.field.type == OperandType::condition ? predicate_mark : 0;
    operands[place.field.index] =
        is_register(place.field) ? Operand::physical(value) : Operand::immediate(value, detail);
  }
  return operands;
}

// Leaves out what the architecture calls unpredictable, and what an assembler would write in another way.
bool is_sensible(Opcode opcode, const Form& form, const Operands& operands) {
  u32 used = 1 << sp | 1 << pc;
  for (const Place& place : form.places()) {
    const Operand& operand = operands[place.field.index];
    if (place.codec == Place::is || place.codec == Place::same) continue;
    if (place.field.type == OperandType::gpr || place.field.type == OperandType::list) {
      const u32 registers = operand.is_register() ? 1 << operand.reg : operand.value;
      if (registers & used || registers == 0) return false;
      if (!operand.is_register() && place.codec != Place::single && std::has_single_bit(registers)) return false;
      used |= registers;
    }
    const bool is_obsolete = syntaxes[opcode].text[0] == 'f';  // fldmiax and its like
    if (place.field.type == OperandType::count && is_obsolete &&
        operands[place.field.index - 1].reg + operand.value * double_width > d16)
      return false;
    if (place.field.type == OperandType::rotation && operand.number() == 0) return false;
    if (place.field.type == OperandType::interrupts && operand.value == 0) return false;
  }
  if (opcode == SBFX || opcode == UBFX) return operands[2].value + operands[3].value <= 32;
  const std::string_view text = syntaxes[opcode].text;
  if (text.find(" p$") != text.npos) return operands[syntaxes[opcode].fields[0].index].value >= 14;
  if (opcode == HINT) return operands[0].value > 5 && operands[0].value < 16;
  if (opcode == ISB || opcode == DSB) return operands[0].value == static_cast<u8>(Barrier::sy);
  if (opcode == IT) return false;  // It comes with every predicated Thumb instruction.
  return true;
}

bool takes_predicate(Opcode opcode, const Form& form, bool is_thumb) {
  if (opcode == Bcc || opcode == CBZ || opcode == CBNZ || opcode == BKPT || opcode == UDF) return false;
  const std::string_view text = syntaxes[opcode].text;
  if (opcode == HVC || opcode == BLXi || text.starts_with("cps") || text.starts_with("setend")) return false;
  if (form.context == Form::only_outside_it) return false;
  return (is_thumb && !(form.sets & Form::in_a32)) || form.is_conditional();
}

// Instructions, both encoded and printed.
class Listing {
 public:
  explicit Listing(bool is_thumb) : is_thumb_(is_thumb) {}

  void add_samples(Opcode opcode, const Form& form) {
    constexpr u32 wanted = 6;
    u32 found = 0;
    for (u32 attempt = 0; attempt < 5000 && found < wanted; ++attempt) {
      const u32 word = form.bits | (random_() & ~form.fixed_bits & low_mask(8 * form.size()));
      std::optional<Operands> decoded = operands_of(opcode, form, word, is_thumb_);
      if (!decoded) continue;
      Operands& operands = *decoded;
      const auto condition = static_cast<Condition>(random_() % 14);
      const bool is_predicated =
          takes_predicate(opcode, form, is_thumb_) && (found % 2 || form.context == Form::only_inside_it);
      if (is_predicated) operands.push_back(predicate(condition));
      if (!is_sensible(opcode, form, operands)) continue;
      const Encoded encoded = try_to_encode(opcode, operands, is_thumb_, form.size());
      if (encoded.form != &form) continue;
      ++found;
      check_round_trip(opcode, encoded, operands);
      if (is_predicated && is_thumb_)
        add(IT, {Operand::immediate(static_cast<u8>(condition)), Operand::immediate(8)}, 2);
      add(opcode, operands, form.size());
    }
    EXPECT_TRUE(found > 0 || opcode == IT) << "a form of " << instruction_table[opcode].name << " is never chosen";
  }

  void compare_with(std::string_view assembler) const {
    const std::string expected = assemble(assembler);
    size_t at = 0;
    for (const Line& line : lines_) {
      ASSERT_LE(at + line.bytes.size(), expected.size()) << line.text;
      ASSERT_EQ(line.bytes, expected.substr(at, line.bytes.size())) << line.text;
      at += line.bytes.size();
    }
  }

 private:
  struct Line {
    std::string text;
    std::string bytes;
  };

  void check_round_trip(Opcode opcode, const Encoded& encoded, const Operands& operands) const {
    // Only the first byte of a form for both sets depends on the mode.
    const Encoded plain = encoded.form->sets & Form::in_a32 ? encode_as(*encoded.form, operands, false) : encoded;
    const Operands again = operands_of(opcode, *encoded.form, plain.word, is_thumb_).value();
    for (u32 i = 0; i < again.size(); ++i)
      EXPECT_EQ(std::bit_cast<u64>(again[i]), std::bit_cast<u64>(operands[i])) << instruction_table[opcode].name;
  }

  void add(Opcode opcode, Operands operands, u32 size) {
    const Encoded encoded = try_to_encode(opcode, operands, is_thumb_, size);
    Line line{{}, std::string(size, 0)};
    for (const Place& place : encoded.form->places()) {
      if (place.field.type == OperandType::target) operands[place.field.index].kind = machine::OperandKind::block;
    }
    print_instruction(opcode, *encoded.form, operands, is_thumb_, Names(), line.text);
    store_instruction(encoded, is_thumb_, reinterpret_cast<u8*>(line.bytes.data()));
    lines_.push_back(line);
  }

  std::string assemble(std::string_view assembler) const {
    std::string path = testing::TempDir() + "rows-XXXXXX";
    std::FILE* source = fdopen(mkstemp(path.data()), "w");
    std::fputs(".syntax unified\n.cpu cortex-a15\n.fpu neon-fp-armv8\n", source);
    std::fputs(is_thumb_ ? ".thumb\n" : ".arm\n", source);
    for (const Line& line : lines_) std::fputs(line.text.c_str(), source);
    std::fclose(source);
    const std::string command =
        concat(assembler, " <'", path, "' | llvm-objcopy-22 -O binary --only-section=.text - -");
    std::FILE* pipe = popen(command.c_str(), "r");
    std::string output;
    for (int letter; (letter = std::fgetc(pipe)) != EOF;) output += static_cast<char>(letter);
    EXPECT_EQ(pclose(pipe), 0);
    unlink(path.c_str());
    return output;
  }

  const bool is_thumb_;
  std::mt19937 random_{1};
  std::vector<Line> lines_;
};

// llvm-mc wants the pc in the list of the first, and a label for the second. The decoder's test has both.
bool can_be_assembled(Opcode opcode, const Form& form) {
  return !std::string_view(instruction_table[opcode].name).ends_with("wb_user") &&
         !(opcode == BLXi && form.sets & Form::in_t32);
}

void check_every_form(bool is_thumb) {
  Listing listing(is_thumb);
  const u8 sets = is_thumb ? Form::in_t16 | Form::in_t32 : Form::in_a32;
  for (const Opcode opcode : opcodes_by_mnemonic) {
    if (required_features[opcode].has(Feature::mclass)) continue;  // The decoder's test has them.
    for (const Form& form : encodings[opcode].forms)
      if (form.sets & sets && !form.is_only_decoded && can_be_assembled(opcode, form))
        listing.add_samples(opcode, form);
  }
  listing.compare_with("llvm-mc-22 -triple=armv7-linux-gnueabihf -mcpu=cortex-a15 --no-deprecated-warn -filetype=obj");
}

TEST(ArmInstructionTable, EveryA32FormEncodesAsLlvmAssemblesIt) { check_every_form(false); }
TEST(ArmInstructionTable, EveryThumbFormEncodesAsLlvmAssemblesIt) { check_every_form(true); }

TEST(ArmInstructionTable, AnOperandThatDoesNotFitHasNoEncoding) {
  const Operand reg = Operand::physical(r3);
  for (const bool is_thumb : {false, true}) {
    EXPECT_FALSE(try_to_encode(LDRi, Operands{reg, reg, Operand::immediate(4096)}, is_thumb));
    EXPECT_FALSE(try_to_encode(VLDRD, Operands{Operand::physical(d1), reg, Operand::immediate(2)}, is_thumb));
    EXPECT_FALSE(try_to_encode(ORRri, Operands{reg, reg, Operand::immediate(0x101)}, is_thumb));
    EXPECT_FALSE(try_to_encode(MOVr, Operands{reg, Operand::physical(s0)}, is_thumb));
    EXPECT_EQ(!!try_to_encode(LDRi, Operands{reg, reg, Operand::immediate(-256)}, is_thumb), !is_thumb);
    EXPECT_EQ(!!try_to_encode(LDRHi, Operands{reg, reg, Operand::immediate(256)}, is_thumb), is_thumb);
    EXPECT_EQ(!!try_to_encode(ADDri, Operands{reg, reg, Operand::immediate(4095)}, is_thumb), is_thumb);
  }
}

TEST(ArmFeatures, FollowTheTripleTheProcessorAndTheList) {
  using enum Feature;
  EXPECT_TRUE(Features::parse("thumbv7-linux-gnueabihf", "", "").has_all({thumb_mode, neon, d32, vfp3, fp64}));
  EXPECT_FALSE(Features::parse("thumbv7-linux-gnueabihf", "", "-thumb-mode").has(thumb_mode));
  EXPECT_FALSE(Features::parse("arm-none-eabi", "", "").has(vfp2));
  EXPECT_FALSE(Features::parse("armv7-none-eabi", "cortex-a9", "+soft-float").has(neon));
  EXPECT_TRUE(Features::parse("armv7-linux-gnueabihf", "", "-d32").has(vfp3));
  EXPECT_FALSE(Features::parse("armv7-linux-gnueabihf", "", "-d32").has(neon));
  EXPECT_TRUE(Features::parse("thumbv7r-none-eabi", "", "").has(hwdiv));
  EXPECT_FALSE(Features::parse("armv7r-none-eabi", "", "").has(hwdiv));
  EXPECT_FALSE(Features::parse("thumbv7em-none-eabihf", "cortex-m4", "").has(fp64));
}

}  // namespace
}  // namespace lathe::arm
