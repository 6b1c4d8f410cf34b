// Gives short-lived values registers that have been idle.
//
// The allocator takes a register again as soon as it is free. Its new value must then wait for the last reader of the
// old, and cannot be made before an exit that needs the old, though nothing else stands in the way.

#include <algorithm>
#include <optional>

#include "target/hexagon/finish.h"

namespace lathe::hexagon {
namespace {

using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Operand;
using machine::Reg;
using machine::RegSet;

// In instructions: how long a value may live, and how far before and after that its register should be idle.
constexpr u32 longest_life = 24;
constexpr u32 margin = 8;

class Renamer {
 public:
  Renamer(Function& function, const Liveness& liveness) : function_(function), liveness_(liveness) {}

  void run(ir::BlockId block, ir::BlockId next) {
    code_ = function_.code(block);
    points_.assign(code_.size(), {});
    RegSet live = liveness_.at_end(block, next);
    for (u32 at = code_.size(); at-- > 0;) {
      const Inst& inst = code_[at];
      Point& point = points_[at];
      point.live_after = live;
      live = liveness_.before(inst, live);
      if (inst.opcode < machine::generic::first_target) continue;
      const InstInfo& info = function_.info(inst);
      point.is_wall = inst.opcode == INLINEASM || info.has(InstInfo::call);
      if (info.has(InstInfo::terminator)) point.pinned = liveness_.at_exit(inst);
      const Traffic traffic = traffic_of(inst.opcode, function_.operands(inst).data());
      point.touched = traffic.reads | traffic.writes;
      point.written = traffic.writes;
    }
    for (u32 at = 1; at < code_.size(); ++at) consider(at);
  }

 private:
  struct Point {
    RegSet live_after;
    RegSet touched;
    RegSet written;
    RegSet pinned;  // What is needed if it leaves the block.
    bool is_wall = false;
  };

  static bool is_plain(const Operand& row) { return row.detail != pair && !row.has(Operand::tied | Operand::fixed); }

  // Calls `visit(row's operand, operand)` for each that reads the register.
  template <typename Visit>
  void each_use(u32 at, Reg reg, Visit visit) const {
    const Span<const Operand> row = function_.info(code_[at]).operands;
    const Span<Operand> operands = function_.operands(code_[at]);
    for (u32 i = 0; i < row.size(); ++i)
      if (row[i].is_vreg() && !row[i].is_def() && units_of(row[i], operands[i]).has(reg)) visit(row[i], operands[i]);
  }

  // Of the value that is made at `start`, if all that read it could name another register.
  std::optional<u32> last_use(u32 start, Reg reg) const {
    for (u32 at = start + 1; at < std::min<u32>(code_.size(), start + longest_life); ++at) {
      const Point& point = points_[at];
      bool is_free = !point.is_wall && !point.pinned.has(reg);
      if (point.touched.has(reg)) each_use(at, reg, [&](const Operand& row, Operand&) { is_free &= is_plain(row); });
      if (!is_free || (point.written.has(reg) && encodings[code_[at].opcode].is_guarded())) break;
      if (point.written.has(reg) || !point.live_after.has(reg)) return at;
    }
    return {};
  }

  void consider(u32 at) {
    const Inst& inst = code_[at];
    const Span<const Operand> row = function_.info(inst).operands;
    if (inst.opcode < machine::generic::first_target || row.empty() || !row[0].is_def() || !is_plain(row[0])) return;
    Operand& result = function_.operands(inst)[0];
    const Reg old = result.reg;
    if (encodings[inst.opcode].is_guarded() || !usable_.has(old) || !points_[at].live_after.has(old)) return;

    RegSet busy;
    for (u32 back = 1; back <= std::min(at, margin) && !points_[at - back].is_wall; ++back)
      busy |= points_[at - back].touched | points_[at - back].pinned;
    const std::optional<u32> end = busy.has(old) ? last_use(at, old) : std::nullopt;
    if (!end) return;
    RegSet idle = (usable_ & register_info.classes[row[0].detail].regs) - busy - points_[at].live_after;
    for (u32 i = at; i <= *end; ++i) idle -= points_[i].touched;
    if (idle.empty()) return;
    for (u32 i = *end + 1; i < std::min<u32>(code_.size(), *end + margin); ++i) idle.avoid(points_[i].touched);

    const Reg fresh = result.reg = idle.first();
    for (u32 i = at; i <= *end; ++i) {
      if (i > at && points_[i].touched.has(old))
        each_use(i, old, [&](const Operand&, Operand& use) { use.reg = fresh; });
      if (i < *end) points_[i].live_after = (points_[i].live_after - RegSet{old}) | RegSet{fresh};
      if (!points_[i].touched.has(old)) continue;
      const Traffic traffic = traffic_of(code_[i].opcode, function_.operands(code_[i]).data());
      points_[i].touched = traffic.reads | traffic.writes;
      points_[i].written = traffic.writes;
    }
  }

  Function& function_;
  const Liveness& liveness_;
  // Where a saved register holds the caller's value, it is live.
  const RegSet usable_ =
      (caller_saved_registers | (function_.frame.written & callee_saved_registers)) - function_.frame.reserved;
  Span<Inst> code_;
  Vec<Point> points_{function_.arena()};
};

}  // namespace

void rename_registers(Function& function, const Liveness& liveness) {
  Renamer renamer(function, liveness);
  for (u32 i = 0; i < function.order.size(); ++i)
    renamer.run(function.order[i], i + 1 < function.order.size() ? function.order[i + 1] : ir::BlockId());
}

}  // namespace lathe::hexagon
