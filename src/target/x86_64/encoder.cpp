#include "target/x86_64/encoder.h"

#include "target/x86_64/inline_asm.h"
#include "target/x86_64/instruction_writer.h"
#include "target/x86_64/printer.h"

namespace lathe::x86_64 {
namespace {

using machine::Function;
using machine::Inst;

[[noreturn]] void fail_on_pseudo(const Inst& inst) {
  internal_error(instruction_table[inst.opcode].name, " was not expanded");
}

}  // namespace

void Encoder::encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
                     Vec<machine::Fixup>& fixups) const {
  InstructionWriter writer(function.wide_immediates, bytes, fixups);
  while (true) {
    code = code.subspan(writer.write(code, function.operand_pool.data(), uses_vex_));
    if (code.empty()) return;
    if (code[0].opcode != INLINEASM) fail_on_pseudo(code[0]);
    encode_inline_asm(function, code[0], bytes, fixups);
    code = code.subspan(1);
  }
}

void Encoder::print(const Function& function, const Inst& inst, const machine::SymbolNames& names,
                    std::string& out) const {
  if (inst.opcode == INLINEASM) return print_inline_asm(function, inst, names, out);
  if (!encodings[inst.opcode].has(Encoding::has_opcode)) fail_on_pseudo(inst);
  Printer(function.wide_immediates, names, out)
      .instruction(uses_vex_ ? vex_form(inst.opcode) : inst.opcode, function.operands(inst).data());
}

u32 Encoder::branch_size(const Function&, const Inst& branch, i64 distance) const {
  if (fits_signed(distance - short_branch_size, 8)) return short_branch_size;
  return branch.opcode == JCC ? 6 : 5;
}

void Encoder::encode_branch(const Function& function, const Inst& branch, i64 distance, Span<u8> out) const {
  write_branch(branch.opcode, function.operands(branch).data(), distance, out);
}

void Encoder::pad(Span<u8> out) const { write_padding(out); }

}  // namespace lathe::x86_64
