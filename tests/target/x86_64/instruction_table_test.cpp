// Checks every row of the instruction table, with several choices of operands, against llvm-mc.

#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "target/x86_64/assembler.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/printer.h"

namespace lathe::x86_64 {
namespace {

using machine::Opcode;
using machine::Operand;
using machine::Reg;

constexpr Operand reg(Reg number) { return Operand::physical(number); }
constexpr Operand symbol(Modifier modifier) { return Operand::of(machine::OperandKind::external, 0, modifier); }

// A row's registers take `regs` in turn. Between them the choices have each special case of ModRM, SIB and REX.
struct Choice {
  Reg regs[4];
  Address address;
  i64 immediate;
};

const Choice choices[] = {
    {{rcx, rdx, rbx, rsi}, {reg(rax)}, 1},
    {{rax, rsi, rdi, rdx}, {reg(rsp)}, 0x1234'5678'1abc'deb0},
    {{r9, r10, r15, r8}, {reg(r13), reg(r12), 0, 3}, -128},
    {{rsi, r12, r13, r14}, {reg(rbp), reg(rcx), -128, 1}, 127},
    {{r8, rdi, rbp, rbx}, {reg(r12), {}, 128}, 128},
    {{rbp, rsp, rdi, rcx}, {{}, reg(r9), 8, 2}, -129},
    {{rax, r11, rbx, rdx}, {{}, {}, 40, 0, Segment::fs}, 5},
    {{rdi, rax, rcx, rdx}, {symbol(relative), {}, 4}, 0},
    {{rdx, rbx, rax, rsi}, {symbol(absolute), reg(r11)}, -1},
};

class Names final : public machine::SymbolNames {
  void append_name(std::string& out, emit::Symbol) const override { out += "somewhere"; }
};

struct Sample {
  Opcode opcode;
  std::string text;
  std::string bytes;
};

std::string hex(Span<const u8> bytes) {
  std::string text;
  for (const u8 byte : bytes) append(text, "0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]);
  return text;
}

void choose_operand(Opcode opcode, Field field, const Choice& choice, u32 position, Operand* operands) {
  const Operand& row = instruction_table[opcode].operands[field.index];
  Operand& operand = operands[field.index];
  if (operand.is_register()) return;
  if (field.kind() == machine::OperandFormat::reg) {
    operand = reg(row.has(Operand::fixed) ? row.reg : choice.regs[position] + (row.detail >= fpr32 ? xmm0 : 0));
  } else if (field.is_address()) {
    Address address = choice.address;
    if (field.type == OperandType::mx || field.type == OperandType::my) {
      address.index = reg(xmm0 + choice.regs[3]);
      if (address.base.is_symbol()) address.base = {};
    }
    std::ranges::copy(address.operands(), &operand);
  } else if (field.type == OperandType::cc || field.type == OperandType::st) {
    operand = Operand::immediate(field.type == OperandType::cc ? choice.regs[0] : 1 + choice.regs[0] % 7);
  } else {
    operand = field.type == OperandType::target ? symbol(plt) : Operand::of(machine::OperandKind::wide_immediate, 0);
  }
}

// llvm-mc has two tricks that the encoder lacks. It gives xchg with %rax a one-byte form, and it exchanges the
// operands of a VEX instruction to keep a high register out of ModRM.rm, where it costs a byte.
bool tempts_llvm(Opcode opcode, const Operand* operands) {
  const Encoding& encoding = encodings[opcode];
  if (!encoding.has_rm() || encoding.has(Encoding::rm_is_address)) return false;
  const Reg rm = operands[encoding.rm_operand].reg;
  if (instruction_table[opcode].name.starts_with("XCHG")) return rm == rax || operands[encoding.reg_operand].reg == rax;
  auto is_low = [&](u8 index) { return index != Field::absent && !(operands[index].reg & 8); };
  return encoding.has(Encoding::is_vex) && encoding.map == Encoding::map_0f && (rm & 8) &&
         (is_low(encoding.reg_operand) || is_low(encoding.vvvv_operand));
}

std::vector<Sample> make_samples() {
  std::vector<Sample> samples;
  Arena arena;
  for (const Opcode opcode : opcodes_by_mnemonic) {
    if (syntaxes[opcode].text[0] == '.') continue;  // Spelt as data, for which llvm-mc shows no encoding.
    for (const Choice& choice : choices) {
      Operand operands[MatchedInstruction::most_operands];
      u32 position = 0;
      for (const Field field : syntaxes[opcode].fields) {
        if (!field) break;
        choose_operand(opcode, field, choice, position, operands);
        position += field.kind() == machine::OperandFormat::reg;
      }
      if (tempts_llvm(opcode, operands)) continue;
      Vec<u8> bytes(arena);
      Vec<machine::Fixup> fixups(arena);
      InstructionWriter({&choice.immediate, 1}, bytes, fixups).write(opcode, operands);
      Sample sample{opcode, "", hex(bytes)};
      Printer({&choice.immediate, 1}, Names(), sample.text).instruction(opcode, operands);
      if (samples.empty() || samples.back().text != sample.text) samples.push_back(sample);
    }
  }
  return samples;
}

// What llvm-mc makes of each sample: its text in Intel syntax, and its bytes with zeros for those of a fixup.
std::vector<Sample> ask_llvm(const std::vector<Sample>& samples) {
  std::string path = testing::TempDir() + "rows-XXXXXX";
  std::FILE* source = fdopen(mkstemp(path.data()), "w");
  for (const Sample& sample : samples) std::fprintf(source, ".byte 0\n%s", sample.text.c_str());
  std::fclose(source);

  std::vector<Sample> answers;
  std::FILE* pipe =
      popen(concat("llvm-mc-22 -triple=x86_64 -show-encoding -output-asm-variant=1 <'", path, "'").c_str(), "r");
  for (char buffer[512]; std::fgets(buffer, sizeof buffer, pipe);) {
    const std::string_view line = buffer;
    if (line.starts_with("\t.byte")) answers.emplace_back();
    if (answers.empty() || line.starts_with("\t.")) continue;
    append(answers.back().text, line.substr(0, line.find('#')), '\n');
    for (size_t at = line.find("encoding: ["); at != line.npos && (at = line.find_first_of("[,", at)) != line.npos;)
      answers.back().bytes += line[++at] == '0' ? line.substr(at + 2, 2) : "00";
  }
  EXPECT_EQ(pclose(pipe), 0);
  unlink(path.c_str());
  return answers;
}

std::string assemble(std::string_view text) {
  Arena arena;
  Assembler assembler(arena);
  try {
    assembler.assemble(text);
  } catch (const machine::NeedsAssembler& refusal) {
    return refusal.message;
  }
  return hex(assembler.sections[0].bytes);
}

// A prefix that is written as a word of its own may come before or after the others.
std::string with_sorted_prefixes(std::string bytes) {
  std::vector<std::string> prefixes;
  for (const std::string_view known = "64,66,f0,f3"; !bytes.empty() && known.find(bytes.substr(0, 2)) != known.npos;) {
    prefixes.push_back(bytes.substr(0, 2));
    bytes.erase(0, 2);
  }
  std::ranges::sort(prefixes);
  for (const std::string& prefix : prefixes) bytes.insert(0, prefix);
  return bytes;
}

TEST(InstructionTable, EveryRowEncodesPrintsAndAssemblesAsLlvmDoes) {
  const std::vector<Sample> samples = make_samples();
  const std::vector<Sample> answers = ask_llvm(samples);
  ASSERT_EQ(samples.size(), answers.size());
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    const std::string bytes = with_sorted_prefixes(sample.bytes);
    const std::string where = concat(instruction_table[sample.opcode].name, sample.text, answers[i].text);
    // llvm-mc shows a jump before it is relaxed.
    const bool is_jump = sample.opcode == JMP || sample.opcode == JCC || sample.opcode == TAILJMP;
    EXPECT_TRUE(is_jump || bytes == with_sorted_prefixes(answers[i].bytes))
        << where << bytes << ' ' << answers[i].bytes;
    EXPECT_EQ(with_sorted_prefixes(assemble(sample.text)), bytes) << where;
    // It also spells out the operands of string instructions, which nobody writes.
    const bool has_implied_memory =
        !syntaxes[sample.opcode].fields[0] && answers[i].text.find("ptr") != std::string::npos;
    if (has_implied_memory) continue;
    EXPECT_EQ(with_sorted_prefixes(assemble(".intel_syntax noprefix\n" + answers[i].text)), bytes) << where;
  }
}

TEST(InstructionTable, MapsKeepTheOperands) {
  for (Opcode opcode = 0; opcode < opcode_count; ++opcode) {
    const machine::InstInfo& info = instruction_table[opcode];
    const size_t count = info.operands.size();
    EXPECT_EQ(instruction_table[vex_form(opcode)].operands.size(), count) << info.name;
    EXPECT_EQ(instruction_table[memory_form(opcode)].operands.size(), count + (info.memory_size ? 2 : 0)) << info.name;
    EXPECT_LE(count, MatchedInstruction::most_operands) << info.name;
  }
}

TEST(Assembler, GivesUpOnWhatIsAmbiguousOrOutOfRange) {
  for (const char* text :
       {"inc (%rax)", "movzx (%rax), %eax", "movb %ah, %sil", "addq $0x80000000, %rax", "movb $256, %al",
        "movl (%eax), %eax", "movl (%rax,%rsp), %eax", "jmp 1b", ".byte 1/0", "a: a:", ".long a-b",
        "vaddps %zmm0, %zmm1, %zmm2", ".intel_syntax noprefix\nmov rax, cr0", ".ascii \"open"})
    EXPECT_TRUE(assemble(text).starts_with("cannot assemble")) << text;
}

TEST(Assembler, BranchesGrowOnlyWhenTheyMust) {
  EXPECT_EQ(assemble("1: jne 1b; jmp 1f; nop; 1:"), "75feeb0190");
  EXPECT_EQ(assemble("jmp 1f; .skip 127; 1:").substr(0, 4), "eb7f");
  EXPECT_EQ(assemble("jz 1f; .skip 128; 1:").substr(0, 12), "0f8480000000");
  EXPECT_EQ(assemble("1: .byte 2f - 1b, 1 + 2 * 3; jmp .; 2:"), "0407ebfe");
}

TEST(Features, ComeWithWhatTheyImplyAndGoWithWhatTheyNeed) {
  EXPECT_TRUE(Features::parse("", "+avx2").has_all({Feature::avx, Feature::sse4_2, Feature::sse3}));
  EXPECT_TRUE(Features::parse("", "+avx512vl").has(Feature::fma));
  const Features reduced = Features::parse("haswell", "-avx");
  EXPECT_TRUE(reduced.has_all({Feature::sse4_2, Feature::bmi2}));
  EXPECT_FALSE(reduced.has(Feature::avx2) || reduced.has(Feature::fma));
  EXPECT_THROW(Features::parse("z80", ""), Error);
}

}  // namespace
}  // namespace lathe::x86_64
