#include "lift/image/probe.h"

namespace lathe::lift {
namespace {

using namespace arm;
using machine::InstInfo;

constexpr u32 most_instructions = 32;
// Without r9, which a platform may keep for itself.
constexpr u32 callee_saved = 1 << r4 | 1 << r5 | 1 << r6 | 1 << r7 | 1 << r8 | 1 << r10 | 1 << r11;

bool is_unlikely(const Decoded& inst) {
  if (!inst || inst.word == 0) return true;
  const bool is_coprocessor = inst.opcode >= CDP && inst.opcode <= STC2Loption;
  return is_coprocessor || (inst.opcode == SVC && inst.condition != Condition::always);
}

class Probe {
 public:
  Probe(const CodeGraph& graph, CodeAddress start) : graph_(graph), start_(start) {}

  Verdict run() {
    ItState it;
    CodeAddress at = start_;
    for (u32 count = 0; count < most_instructions; ++count) {
      if (!could_start(at)) return Verdict::not_code;
      if (graph_.site_at(at)) return arrive_at(at);
      const Decoded inst = graph_.decode(at, it);
      if (is_unlikely(inst) || (inst.size == 4 && !is_free(inst.address + 2))) return Verdict::not_code;
      note(inst);
      if (const std::optional<Verdict> verdict = follow(inst)) return *verdict;
      at += inst.size;
      it = inst.next_it;
    }
    return verdict_;
  }

 private:
  bool is_free(Address address) const { return !(graph_.marks_at(address) & (CodeGraph::code | CodeGraph::literal)); }
  bool could_start(CodeAddress at) const {
    return graph_.has_room_for(at) && (is_free(address_of(at)) || graph_.site_at(at));
  }
  // The first sign decides.
  Verdict decide(Verdict verdict) { return verdict_ == Verdict::either ? verdict_ = verdict : verdict_; }

  Verdict arrive_at(CodeAddress at) {
    if (graph_.routine_at(at)) return decide(Verdict::leaf);
    const SiteId site = graph_.site_at(at);
    return site && graph_[site].has_frame ? decide(Verdict::fragment) : verdict_;
  }

  void note(const Decoded& inst) {
    const u32 pushed = pushed_registers(inst);
    if (saves_lr(inst)) decide(Verdict::prologue);
    has_pushed_ |= pushed != 0;
    // `setjmp` and its like store what they were given.
    const bool saves = pushed != 0 || inst.opcode == STM || inst.opcode == STMwb;
    const bool lacks_register = !saves && inst.read_registers() & callee_saved & ~written_;
    const bool lacks_flags = !has_flags_ && inst.condition != Condition::always;
    const bool lacks_frame = !has_pushed_ && (popped_registers(inst) != 0 || inst.info().has(InstInfo::call));
    if (lacks_register || lacks_flags || lacks_frame) decide(Verdict::fragment);
    written_ |= inst.written_registers() | pushed;
    has_flags_ |= inst.sets_flags() || inst.info().has(InstInfo::call);
  }

  // A verdict, if the straight run ends here. What follows a call may be anything, for it may not return.
  std::optional<Verdict> follow(const Decoded& inst) {
    const bool is_direct =
        inst.opcode == B || inst.opcode == BL || inst.opcode == BLXi || inst.opcode == CBZ || inst.opcode == CBNZ;
    const CodeAddress target = is_direct ? graph_.branch_target(inst) : 0;
    if (is_direct && !could_start(target) && !graph_.routine_at(target)) return Verdict::not_code;
    if (inst.opcode == UDF || inst.opcode == SVC) return verdict_;
    const bool leaves = inst.written_registers() >> pc & 1 && inst.opcode != CBZ && inst.opcode != CBNZ;
    if (!leaves || inst.condition != Condition::always) return std::nullopt;
    if (inst.opcode == B) return arrive_at(target);
    return inst.opcode == RET || inst.opcode == POP ? decide(Verdict::leaf) : verdict_;
  }

  const CodeGraph& graph_;
  const CodeAddress start_;
  Verdict verdict_ = Verdict::either;
  u32 written_ = 0;
  bool has_flags_ = false;
  bool has_pushed_ = false;
};

}  // namespace

Verdict probe(const CodeGraph& graph, CodeAddress start) { return Probe(graph, start).run(); }

}  // namespace lathe::lift
