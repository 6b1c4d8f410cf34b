// Assembles x86-64 instructions, in AT&T or Intel syntax, by matching them against the rows of the instruction table.
#pragma once

#include "machine/assembler.h"
#include "target/x86_64/address.h"
#include "target/x86_64/encoding.h"

namespace lathe::x86_64 {

struct NamedRegister {
  machine::Reg reg;
  u8 size;
};

// Names are in lower case, with no percent sign.
std::optional<NamedRegister> find_register(std::string_view name);
std::optional<u32> find_x87_register(std::string_view name);  // "st" or "st(N)"
std::optional<Condition> find_condition(std::string_view name);

// An operand as it is written.
struct WrittenOperand {
  enum class Kind : u8 {
    reg,
    x87,  // `value` is the position.
    immediate,
    memory,
    bare,  // An expression alone: a branch's target, or else an address in memory.
  };

  Kind kind = Kind::memory;
  bool has_star = false;  // AT&T's mark of an indirect branch.
  bool is_rip_relative = false;
  u8 size = 0;  // Of a register, or of memory if that is stated.
  machine::Reg reg = machine::no_reg;
  machine::AsmValue value;  // An immediate or a displacement.
  std::optional<NamedRegister> base;
  std::optional<NamedRegister> index;
  u8 scale_log2 = 0;
  Segment segment = Segment::none;
};

// An instruction as it is written, with its operands in AT&T's order.
struct WrittenInstruction {
  std::string mnemonic;
  std::vector<WrittenOperand> operands;
  bool is_intel = false;
};

// A row, and its operands. A symbol among them is `external`, and indexes the assembler's symbols.
struct MatchedInstruction {
  static constexpr u32 most_operands = 12;

  machine::Opcode opcode;
  machine::Operand operands[most_operands];
  machine::AsmValue immediate;  // The row's `imm`. If that is a wide immediate, this is the only one.
};

// Nothing if no row fits, or if the operands' size is ambiguous.
std::optional<MatchedInstruction> match_instruction(WrittenInstruction written);

class Assembler final : public machine::Assembler {
 public:
  explicit Assembler(Arena& arena) : machine::Assembler(arena, '#', false) {}

 private:
  using Scanner = machine::AsmScanner;

  void begin_pass() override { is_intel_ = false; }
  void assemble_statement(std::string_view mnemonic, Scanner& scanner) override;
  void pad_code(Span<u8> out) const override;

  bool target_directive(std::string_view name, Scanner& scanner);
  WrittenOperand att_operand(Scanner& scanner);
  WrittenOperand intel_operand(Scanner& scanner);
  void intel_brackets(Scanner& scanner, WrittenOperand& operand);
  void write(const MatchedInstruction& matched);
  bool write_short_branch(const MatchedInstruction& matched);
  void resolve_local_fixups(u32 first);

  bool is_intel_ = false;
};

void assemble_module(emit::Object& object);

}  // namespace lathe::x86_64
