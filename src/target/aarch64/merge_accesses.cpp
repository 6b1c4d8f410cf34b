// Two loads or stores of neighbouring addresses become one LDP or STP, and one that goes with an addition to its base
// becomes a pre- or post-indexed access.
//
// Each search looks a few instructions ahead in the block, and notes what those in between touch. One of the two
// instructions then moves to the other. The one that has gone is left as a `nop`.
//
// Needs: lowered code.

#include "target/aarch64/merge_accesses.h"

#include "target/aarch64/encoding.h"

namespace lathe::aarch64 {
namespace {

using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Opcode;
using machine::Operand;
using machine::Reg;
using machine::RegSet;
namespace generic = machine::generic;

constexpr u32 search_reach = 12;

// A load or store at a constant offset from a register.
struct Access {
  Reg base = machine::no_reg;  // None for any other instruction.
  i32 offset = 0;
  i32 size = 0;  // Of each register.
  u32 count = 0;

  bool overlaps(i32 start, i32 length) const { return offset < start + length && start < offset + size * i32(count); }
};

class BlockMerger {
 public:
  BlockMerger(Function& function, Span<Inst> code) : function_(function), code_(code) {}

  void run() {
    for (u32 at = 0; at + 1 < code_.size(); ++at)
      if (const Access access = access_of(code_[at]); access.count == 1) find_partner(at, access);
    for (u32 at = 0; at + 1 < code_.size(); ++at) {
      if (const Access access = access_of(code_[at]); access.count > 0) {
        find_step(at, access);
      } else if (step_of(code_[at])) {
        find_access(at);
      }
    }
  }

 private:
  // What a run of instructions does to the registers.
  struct Touched {
    bool has(Reg reg) const { return read.has(reg) || written.has(reg); }

    RegSet read;
    RegSet written;
  };

  Reg reg(const Inst& inst, u32 index) const { return function_.operands(inst)[index].reg; }

  Access access_of(const Inst& inst) const {
    const Place* place = address_place(inst.opcode);
    if (!place) return {};
    const Operand* address = function_.operands(inst).data() + place->field.index;
    if (address[1].kind != machine::OperandKind::none || address[2].detail != Address::offset) return {};
    return {address[0].reg, address[2].number(), static_cast<i32>(place->field.size()), place->field.index};
  }

  // False for an instruction that nothing may cross.
  bool note(const Inst& inst, Touched& touched) const {
    const InstInfo& info = function_.info(inst);
    if (inst.opcode == generic::unwind || info.has(InstInfo::variadic | InstInfo::terminator | InstInfo::side_effects))
      return false;
    const Function::Operands operands = function_.operands(inst);
    for (u32 i = 0; i < operands.size(); ++i)
      if (operands[i].is_register()) (info.operands[i].is_def() ? touched.written : touched.read).add(operands[i].reg);
    const Place* place = address_place(inst.opcode);
    const u32 mode = place ? operands.back().detail : 0;
    return mode != Address::pre_index && mode != Address::post_index && !(mode & Address::is_ordered);
  }

  // Pairs.

  void find_partner(u32 at, const Access& access) {
    const Inst& first = code_[at];
    const bool loads = function_.info(first).has(InstInfo::loads);
    if (pair_form(first.opcode) == first.opcode || (loads && reg(first, 0) == access.base)) return;
    Touched between;
    bool is_blocked[3] = {};  // Whether an access may not move: that below this one, this one, and that above.
    for (u32 next = at + 1; next < code_.size() && next <= at + search_reach; ++next) {
      const Inst& second = code_[next];
      const Access other = access_of(second);
      const i32 distance = other.offset - access.offset;
      if (second.opcode == first.opcode && other.base == access.base && std::abs(distance) == access.size &&
          is_pair_offset(std::min(access.offset, other.offset), access.size) &&
          !(loads && reg(first, 0) == reg(second, 0))) {
        const auto can_cross = [&](Reg value) { return loads ? !between.has(value) : !between.written.has(value); };
        if (!is_blocked[distance < 0 ? 0 : 2] && can_cross(reg(second, 0))) return pair(at, next, distance > 0);
        if (!is_blocked[1] && can_cross(reg(first, 0))) return pair(next, at, distance < 0);
      }
      if (!note(second, between) || between.written.has(access.base)) return;
      if (!function_.info(second).has(loads ? InstInfo::stores : InstInfo::loads | InstInfo::stores)) continue;
      for (i32 i = 0; i < 3; ++i)
        is_blocked[i] |=
            other.base != access.base || other.overlaps(access.offset + (i - 1) * access.size, access.size);
    }
  }

  void pair(u32 stays, u32 goes, bool stays_is_lower) {
    const Function::Operands lower = function_.operands(code_[stays_is_lower ? stays : goes]);
    const Function::Operands upper = function_.operands(code_[stays_is_lower ? goes : stays]);
    code_[stays] = function_.make(pair_form(code_[stays].opcode), {lower[0], upper[0], lower[1], lower[2], lower[3]},
                                  code_[stays].location);
    code_[goes] = machine::deleted;
  }

  // Steps.

  // What an instruction adds to a register in place, or zero.
  i32 step_of(const Inst& inst) const {
    if ((inst.opcode != ADDXri && inst.opcode != SUBXri) || reg(inst, 0) != reg(inst, 1) || reg(inst, 0) == sp)
      return 0;
    const i32 amount = function_.operands(inst)[2].number();
    return inst.opcode == ADDXri ? amount : -amount;
  }

  void try_index(u32 at, const Access& access, u32 addition, Address::Mode mode) {
    const i32 step = step_of(code_[addition]);
    if (!(access.count == 2 ? is_pair_offset(step, access.size) : fits_signed(step, 9))) return;
    for (u32 i = 0; i < access.count; ++i)
      if (reg(code_[at], i) == access.base) return;
    function_.operands(code_[at]).back() = Operand::immediate(step, mode);
    code_[addition] = machine::deleted;
  }

  void find_step(u32 at, const Access& access) {
    if (access.base == sp) return;
    Touched between;
    for (u32 next = at + 1; next < code_.size() && next <= at + search_reach; ++next) {
      if (const i32 step = step_of(code_[next]); step && reg(code_[next], 0) == access.base) {
        if (access.offset == 0 || access.offset == step)
          try_index(at, access, next, access.offset == 0 ? Address::post_index : Address::pre_index);
        return;
      }
      if (!note(code_[next], between) || between.has(access.base)) return;
    }
  }

  void find_access(u32 addition) {
    const Reg base = reg(code_[addition], 0);
    const i32 step = step_of(code_[addition]);
    Touched between;
    for (u32 next = addition + 1; next < code_.size() && next <= addition + search_reach; ++next) {
      if (const Access access = access_of(code_[next]); access.base == base) {
        if (access.offset == 0 || access.offset == -step)
          try_index(next, access, addition, access.offset == 0 ? Address::pre_index : Address::post_index);
        return;
      }
      if (!note(code_[next], between) || between.has(base)) return;
    }
  }

  Function& function_;
  Span<Inst> code_;
};

}  // namespace

void AccessMerger::finish(Function& function) const {
  if (!function.options.optimize) return;
  for (const ir::BlockId block : function.order) BlockMerger(function, function.code(block)).run();
}

}  // namespace lathe::aarch64
