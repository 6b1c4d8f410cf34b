// NEON's addressing modes have no offset, but can step the address after the access. In SSA form, a later `p + size`
// can always be defined by the access to `p` instead. Other sums on `p` then start from that one, so a run of accesses
// becomes a chain, and a loop's increment ends it.

#include "target/arm/write_back.h"

#include <algorithm>

#include "target/arm/encoding.h"

namespace lathe::arm {

using machine::Function;
using machine::Inst;
using machine::Opcode;
using machine::Operand;
using machine::VReg;

namespace {

// How many instructions ahead an addition is looked for, which keeps this linear.
constexpr u32 reach = 48;

u32 bytes_moved(Opcode opcode, Span<const Operand> row_operands) {
  const Syntax& syntax = syntaxes[opcode];
  const std::string_view text = syntax.text;
  const u32 members = text[3] - '0';
  const bool has_lanes = text.find("]}") != text.npos;
  return has_lanes ? members << row_operands.back().number() : register_list(syntax.fields[1].type).count * 8;
}

class Folder {
 public:
  Folder(Function& function, Inst& access, Span<Inst> following)
      : function_(function), access_(access), following_(following), row_(function.info(access).operands) {
    while (!row_[address_at_].is_vreg() || row_[address_at_].detail != gpr) ++address_at_;
    address_ = function.operands(access)[address_at_].vreg();
    size_ = static_cast<i32>(bytes_moved(access.opcode, function.operands(access).first(row_.size())));
  }

  void run() {
    for (u32 at = 0; at < following_.size(); ++at) {
      Inst& inst = following_[at];
      if (function_.info(inst).has(machine::InstInfo::call)) return;
      if (!adds_to_address(inst)) continue;
      const Operand sum = function_.operands(inst)[0];
      const Operand step = function_.operands(inst)[2];
      if (inst.opcode == ADDri ? step.number() != size_ : is_defined_within(step, at)) continue;
      if (inst.opcode == ADDri) rebase(sum.vreg(), at);
      write_back(sum, step);
      inst = machine::deleted;
      return;
    }
  }

 private:
  bool adds_to_address(const Inst& inst) const {
    if (inst.opcode != ADDri && inst.opcode != ADDrr) return false;
    const Span<const Operand> operands = function_.operands(inst);
    return operands[1].is_vreg() && operands[1].vreg() == address_ &&
           (inst.opcode == ADDrr ? operands[2].is_vreg() : operands[2].kind == machine::OperandKind::immediate);
  }

  // By the access itself, or by one of the first `count` instructions after it.
  bool is_defined_within(const Operand& value, u32 count) const {
    auto defines = [&](const Inst& inst) {
      const Span<const Operand> operands = function_.operands(inst);
      return std::any_of(operands.begin(), operands.end(), [&](const Operand& operand) {
        return operand.is_vreg() && operand.is_def() && operand.value == value.value;
      });
    };
    return defines(access_) || std::any_of(following_.begin(), following_.begin() + count, defines);
  }

  void rebase(VReg advanced, u32 except) {
    for (u32 at = 0; at < following_.size(); ++at) {
      if (at == except || following_[at].opcode != ADDri || !adds_to_address(following_[at])) continue;
      const Span<Operand> operands = function_.operands(following_[at]);
      const i32 rest = operands[2].number() - size_;
      if (rest <= 0 || rest > 255) continue;
      operands[1].value = advanced.index;
      operands[2] = Operand::immediate(rest);
    }
  }

  void write_back(Operand sum, Operand step) {
    const Span<const Operand> before = function_.operands(access_);
    const u32 definitions = row_[0].is_def();
    Vec<Operand> operands(function_.arena());
    operands.append(before.first(definitions));
    operands.push_back(sum);
    operands.append(before.subspan(definitions, address_at_ + 1 - definitions));
    if (step.is_vreg()) operands.push_back(step);
    operands.append(before.subspan(address_at_ + 1));
    const Opcode opcode = step.is_vreg() ? stepping_form(access_.opcode) : advancing_form(access_.opcode);
    access_ = function_.make(opcode, operands, access_.location);
  }

  Function& function_;
  Inst& access_;
  const Span<Inst> following_;
  const Span<const Operand> row_;
  u32 address_at_ = 0;
  VReg address_;
  i32 size_;
};

}  // namespace

void use_neon_write_back(Function& function) {
  for (const machine::BlockId block : function.order) {
    const Span<Inst> code = function.code(block);
    for (u32 at = 0; at < code.size(); ++at)
      if (advancing_form(code[at].opcode) != code[at].opcode)
        Folder(function, code[at], code.subspan(at + 1, std::min<u32>(reach, code.size() - at - 1))).run();
  }
}

}  // namespace lathe::arm
