// Picks shorter instructions where the flags allow it, and drops comparisons whose flags are already there.
//
// One backward walk tracks which flags some later instruction reads. Selection never keeps flags across blocks, but
// this pass may, into a block that is only entered by falling into it.
#include "target/x86_64/peephole.h"

#include <algorithm>

#include "target/x86_64/address.h"
#include "target/x86_64/opcodes.h"

namespace lathe::x86_64 {
namespace {

using machine::BlockId;
using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Opcode;
using machine::Operand;
using machine::OperandKind;
using machine::Reg;

// Which flags are read before the next instruction that writes them. Each includes those before it.
enum class Wanted : u8 { none, zero_and_sign, all };

// How far back to look for the instruction that last wrote the flags.
constexpr u32 window = 8;

// An instruction that sets the flags in `like_test` as a test of its result would.
struct Arithmetic {
  Opcode test = machine::generic::nop;
  Wanted like_test = Wanted::none;
};

Arithmetic arithmetic(Opcode opcode) {
#define LATHE_FORMS(OP, N) \
  case OP##N##rr:          \
  case OP##N##rm:          \
  case OP##N##ri
#define LATHE_WIDTH(N)                                                                                \
  LATHE_FORMS(AND, N) : LATHE_FORMS(OR, N) : LATHE_FORMS(XOR, N) : return {TEST##N##rr, Wanted::all}; \
  LATHE_FORMS(ADD, N) : LATHE_FORMS(SUB, N) : case NEG##N##r:                                         \
  return { TEST##N##rr, Wanted::zero_and_sign }
  switch (opcode) {
    LATHE_WIDTH(8);
    LATHE_WIDTH(16);
    LATHE_WIDTH(32);
    LATHE_WIDTH(64);
    default: return {};
  }
#undef LATHE_WIDTH
#undef LATHE_FORMS
}

class Peephole {
 public:
  explicit Peephole(Function& function) : function_(function) {}

  void run() {
    IdVec<BlockId, u32> predecessors(function_.arena(), function_.block_count());
    for (const BlockId block : function_.order) {
      return_in_place(block);
      for (const machine::Edge& edge : function_.edges(block)) ++predecessors[edge.target];
    }
    // A run is a block and those after it that are entered from nowhere but the block before.
    u32 end = function_.insts.size();
    for (u32 i = function_.order.size(); i-- > 0;) {
      const BlockId block = function_.order[i];
      if (i > 0 && predecessors[block] == 1 && falls_into(function_.order[i - 1], block)) continue;
      improve_run(function_.blocks[block].insts.start, end);
      end = function_.blocks[block].insts.start;
    }
    if (has_removed_) drop_removed();
  }

 private:
  // Replaces a block's only jump, if it leads to a bare return. The target stays, since other blocks may need it.
  void return_in_place(BlockId block) {
    const Span<Inst> code = function_.code(block);
    if (code.empty() || code.back().opcode != JMP || function_.edges(block).size() != 1) return;
    const Span<const Inst> target = function_.code(function_.edges(block)[0].target);
    if (target.size() != 1 || target[0].opcode != RET) return;
    code.back() = function_.clone(target[0]);
    function_.blocks[block].edges = {};
  }

  bool falls_into(BlockId from, BlockId to) const {
    const Span<const Inst> code = function_.code(from);
    return !code.empty() && code.back().opcode == JCC &&
           std::ranges::any_of(function_.edges(from), [&](const machine::Edge& edge) { return edge.target == to; });
  }

  void improve_run(u32 start, u32 end) {
    start_ = start;
    wanted_ = Wanted::none;
    for (u32 at = end; at-- > start;) {
      Inst& inst = function_.insts[at];
      improve(inst, at);
      const InstInfo& info = function_.info(inst);
      if (info.has(InstInfo::writes_flags)) wanted_ = Wanted::none;
      if (info.has(InstInfo::reads_flags)) wanted_ = std::max(wanted_, flags_read_by(inst));
    }
  }

  Wanted flags_read_by(const Inst& inst) const {
    if (inst.opcode != JCC && inst.opcode != SETCCr && inst.opcode != CMOV32rr && inst.opcode != CMOV64rr)
      return Wanted::all;
    const auto condition = static_cast<Condition>(function_.operands(inst).back().number() & ~1);
    return condition == Condition::e || condition == Condition::s ? Wanted::zero_and_sign : Wanted::all;
  }

  void improve(Inst& inst, u32 at) {
    switch (inst.opcode) {
      case MOV32ri:
        if (wanted_ == Wanted::none && is_number(function_.operands(inst)[1], 0)) drop_last_operand(inst, MOV32r0);
        return;
      case ADD32ri_F:
      case ADD32ri: return step_by_one(inst, INC32r, DEC32r);
      case ADD64ri_F:
      case ADD64ri: return step_by_one(inst, INC64r, DEC64r);
      case ADD32mi: return step_by_one(inst, INC32m, DEC32m);
      case ADD64mi: return step_by_one(inst, INC64m, DEC64m);
      case LEA64_32r: return simplify_address(inst, ADD32rr);
      case LEA64r: return simplify_address(inst, ADD64rr);
      case TEST8rr:
      case TEST16rr:
      case TEST32rr:
      case TEST64rr:
      case CMP8rr:
      case CMP8ri:
      case CMP32rr:
      case CMP32ri:
      case CMP64rr:
      case CMP64ri:
      case UCOMISSrr:
      case UCOMISDrr:
        if (is_redundant(inst, at)) {
          inst.opcode = machine::generic::nop;
          has_removed_ = true;
        }
        return;
      default: return;
    }
  }

  static bool is_number(const Operand& operand, i32 number) {
    return operand.kind == OperandKind::immediate && operand.number() == number;
  }
  static bool is_same(const Operand& a, const Operand& b) {
    return a.is_register() ? b.is_register() && a.reg == b.reg
                           : a.kind == b.kind && a.value == b.value && a.detail == b.detail;
  }
  static void drop_last_operand(Inst& inst, Opcode opcode) {
    inst.opcode = opcode;
    --inst.operand_count;
  }

  // inc and dec leave the carry flag alone.
  void step_by_one(Inst& inst, Opcode increment, Opcode decrement) const {
    const Operand& step = function_.operands(inst).back();
    if (wanted_ != Wanted::all && (is_number(step, 1) || is_number(step, -1)))
      drop_last_operand(inst, step.number() == 1 ? increment : decrement);
  }

  void simplify_address(Inst& inst, Opcode add) {
    const Operand result = function_.operands(inst)[0];
    const Address address = Address::from(&function_.operands(inst)[1]);
    if (wanted_ != Wanted::none || address.displacement != 0 || address.scale_log2 != 0) return;
    if (!address.base.is_register() || !address.index.is_register()) return;
    if (address.base.reg != result.reg && address.index.reg != result.reg) return;
    const Operand sum = Operand::physical(result.reg);
    inst = function_.make(
        add, {sum, sum, Operand::physical(address.base.reg == result.reg ? address.index.reg : address.base.reg)},
        inst.location);
  }

  // Whether the flags that are wanted of a comparison are those that the last writer left.
  bool is_redundant(const Inst& compare, u32 at) const {
    const Function::Operands compared = function_.operands(compare);
    for (const u32 limit = at - std::min(at - start_, window); at-- > limit;) {
      const Inst& earlier = function_.insts[at];
      if (!function_.info(earlier).has(InstInfo::writes_flags)) {
        if (std::ranges::any_of(compared, [&](const Operand& operand) {
              return operand.is_register() && writes(earlier, operand.reg);
            }))
          return false;
        continue;
      }
      const Function::Operands operands = function_.operands(earlier);
      if (earlier.opcode == compare.opcode) return std::ranges::equal(operands, compared, is_same);
      const Arithmetic kind = arithmetic(earlier.opcode);
      return kind.test == compare.opcode && wanted_ <= kind.like_test && is_same(compared[0], operands[0]) &&
             is_same(compared[1], operands[0]);
    }
    return false;
  }

  bool writes(const Inst& inst, Reg reg) const {
    const Function::Operands row = function_.info(inst).operands;
    const Function::Operands operands = function_.operands(inst);
    for (u32 i = 0; i < operands.size(); ++i)
      if (operands[i].reg == reg && (i < row.size() ? row[i] : operands[i]).is_def()) return true;
    return function_.clobbers(inst).has(reg);
  }

  void drop_removed() {
    for (const BlockId block : function_.order) {
      const Span<Inst> code = function_.code(block);
      function_.blocks[block].insts.count -=
          std::ranges::remove(code, Opcode{machine::generic::nop}, &Inst::opcode).size();
    }
  }

  Function& function_;
  u32 start_ = 0;  // Of the current run.
  Wanted wanted_ = Wanted::none;
  bool has_removed_ = false;
};

}  // namespace

void improve_finished_code(Function& function) { Peephole(function).run(); }

}  // namespace lathe::x86_64
