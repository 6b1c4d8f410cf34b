// Attributes are inferred from one body and what its calls say of their callees, so they spread as the module is
// visited bottom-up. Within a cycle of calls each function assumes the worst of those that are still to come.
//
// Another module's copy of an `_odr` function may be the one that runs. It can differ only by accesses that have no
// effect, so the attributes hold for it too; but it may well use a parameter that this one does not.

#include "opt/module/summary.h"

#include <algorithm>

#include "opt/module/bodies.h"
#include "opt/module/inline_cost.h"
#include "opt/module/pointer_uses.h"

namespace lathe::opt {

using namespace ir;

namespace {

bool catches_all(const LandingPad& pad) {
  return std::any_of(pad.clauses.begin(), pad.clauses.end(), [](const LandingPad::Clause& clause) {
    return clause.is_filter ? clause.types.empty() : !clause.types[0];
  });
}

bool has_vector(Span<const Param> params) {
  return std::any_of(params.begin(), params.end(),
                     [](const Param& param) { return param.type.is_vector() || param.type.is_aggregate(); });
}

class Summarizer {
 public:
  explicit Summarizer(const Function& function) : function_(function), references_(function.arena()) {}

  Summary run(Arena& arena) {
    Vec<BlockId> order(function_.arena());
    for (const BlockId block : function_.blocks.ids()) order.push_back(block);
    for (const BlockId block : order) visit(block);
    // What costs nothing to run still takes time to copy.
    summary_.cost = std::max(summary_.cost, function_.insts.size());
    if (!function_.labels.empty()) summary_.traits |= Summary::is_pinned;
    for (const StackSlot& slot : function_.tables().slots)
      summary_.frame_size = std::min(summary_.frame_size + slot.size, low_mask(48));

    const Span<u16> params =
        arena.copy(Span<const u16>(Vec<u16>(function_.arena(), function_.signature.params.size())));
    account_for(PointerUses(function_, order), params);
    if (can_infer()) {
      summary_.params = params;
    } else {
      summary_.attributes = 0;
    }
    summary_.references = arena.copy(Span<const Reference>(references_));
    summary_.body = &store(function_, arena);
    return summary_;
  }

 private:
  bool can_infer() const {
    return function_.module().is_definitive(function_.global()) &&
           !function_.attributes().has(attribute::naked | attribute::optimize_none);
  }

  void visit(BlockId block) {
    for (const Value value : function_.body(block)) visit(block, function_[value]);
    visit(block, function_[function_.terminator(block)]);
    for (const Edge& edge : function_.edges(block))
      if (edge.target <= block) summary_.traits |= Summary::has_loop;
  }

  void visit(BlockId block, const Inst& inst) {
    summary_.cost += cost_of(function_, inst);
    switch (inst.op()) {
      case Op::ret: summary_.attributes &= ~attribute::no_return; break;
      case Op::resume:
        summary_.attributes &= ~attribute::no_unwind;
        summary_.traits |= Summary::resumes;
        break;
      case Op::call:
      case Op::invoke: visit_call(block, inst); break;
      case Op::va_start:
      case Op::indirect_br:
      case Op::builtin_setjmp:
      case Op::builtin_longjmp: summary_.traits |= Summary::is_pinned; break;
      case Op::dynamic_alloca: summary_.traits |= Summary::grows_stack | Summary::needs_frame; break;
      case Op::frame_address:
      case Op::return_address:
      case Op::return_address_slot: summary_.traits |= Summary::needs_frame; break;
      case Op::is_constant:
      case Op::object_size: summary_.traits |= Summary::has_questions; break;
      case Op::tls_address:
      case Op::eh_type_id: refer(inst.global()); break;
      case Op::landing_pad:
        for (const LandingPad::Clause& clause : function_.tables().landing_pads[inst.payload()].clauses)
          for (const GlobalId type : clause.types) refer(type);
        break;
      default: break;
    }
    const bool is_plain =
        info(inst.op()).payload == PayloadKind::access ? inst.access().is_simple() : !inst.has(OpInfo::writes);
    if (!is_plain && !inst.is_call() && inst.op() != Op::lifetime_start && inst.op() != Op::lifetime_end)
      summary_.attributes &= ~attribute::will_return;
  }

  void visit_call(BlockId block, const Inst& inst) {
    const Call& call = function_.call(inst);
    const bool is_to_self = direct_callee(function_, inst) == function_.id();
    if (is_to_self) summary_.traits |= Summary::calls_itself;
    if (call.tail == TailCall::required || call.attributes & attribute::returns_twice)
      summary_.traits |= Summary::is_pinned;
    if (has_vector(call.signature.params) || has_vector(call.signature.results))
      summary_.traits |= Summary::passes_vectors;
    if (!(call.attributes & attribute::will_return)) summary_.attributes &= ~attribute::will_return;
    if (call.attributes & attribute::no_unwind || is_to_self) return;
    if (inst.op() == Op::invoke) {
      const Inst& pad = function_[*function_.body(function_.edges(block)[1].target).begin()];
      if (catches_all(function_.tables().landing_pads[pad.payload()])) return;
    }
    summary_.attributes &= ~attribute::no_unwind;
  }

  void refer(GlobalId global) {
    if (global) references_.push_back({global, use::named | use::escaped});
  }

  void account_for(const PointerUses& uses, Span<u16> params) {
    u8 far = uses.elsewhere();
    u8 near = uses.hidden();
    for (const Value root : function_.insts.ids()) {
      const u8 done = uses.of_root(root);
      if (done == 0) continue;
      const Inst& inst = function_[root];
      if (done & use::confused) far |= done;
      if (inst.op() == Op::argument) {
        params[inst.payload()] |= done;
        near |= done;
      } else if (inst.op() == Op::global_address) {
        references_.push_back({inst.global(), done});
        far |= function_.module()[inst.global()].is_constant ? done & ~use::read : done;
      }
    }
    for (u32 index = 0; index < params.size(); ++index) {
      if (function_.signature.params[index].has(Param::by_value)) near |= use::read;
      params[index] = attributes_of(function_.signature.params[index], params[index]);
    }

    using namespace attribute;
    if (!((far | near) & use::read)) summary_.attributes |= reads_no_memory;
    if (!((far | near) & use::written)) summary_.attributes |= writes_no_memory;
    if (!(far & (use::read | use::written))) summary_.attributes |= argument_memory_only;
    if (summary_.has(Summary::has_loop)) summary_.attributes &= ~will_return;
    if (function_.attributes().has(must_progress) && summary_.attributes & writes_no_memory)
      summary_.attributes |= will_return;
    // What never returns does something, if only by not returning.
    if (summary_.attributes & no_return) summary_.attributes &= no_return | no_unwind;
  }

  u16 attributes_of(const Param& param, u8 uses) const {
    if (param.has(Param::by_value)) return 0;
    const bool is_only_copy = function_.global().is_local() || function_.global().linkage == Linkage::external;
    const bool is_special = param.has(Param::struct_return | Param::returned | Param::nest);
    const u16 unused =
        uses == 0 && is_only_copy && !is_special && !summary_.has(Summary::needs_frame) ? Summary::is_unused : 0;
    if (!param.type.is_pointer() || uses & use::escaped) return unused;
    return unused | Param::no_capture | (uses & use::written ? 0 : Param::read_only) |
           (uses & use::read ? 0 : Param::write_only);
  }

  const Function& function_;
  Vec<Reference> references_;
  Summary summary_{.attributes = attribute::no_unwind | attribute::no_return | attribute::will_return};
};

}  // namespace

Summary summarize(const Function& function, Arena& arena) {
  const Function body = compact(function);
  return Summarizer(body).run(arena);
}

GlobalId resolve_alias(const Module& module, GlobalId id) {
  const Global& named = module[id];
  return named.kind == GlobalKind::alias && named.target_offset == 0 && module.is_definitive(named) ? named.target : id;
}

GlobalId direct_callee(const Function& function, const Inst& call) {
  const Inst& callee = function[function.operands(call).back()];
  if (callee.op() != Op::global_address || callee.offset() != 0) return {};
  const GlobalId id = resolve_alias(function.module(), callee.global());
  return function.module()[id].kind == GlobalKind::function ? id : GlobalId();
}

bool calls_a_definition(const Function& function) {
  return std::any_of(function.insts.begin(), function.insts.end(), [&](const Inst& inst) {
    const GlobalId callee = inst.is_call() ? direct_callee(function, inst) : GlobalId();
    return callee && function.module()[callee].is_defined;
  });
}

bool matches(const Signature& call, const Signature& callee) {
  auto same = [](const Param& a, const Param& b) {
    return a.type == b.type && a.has(Param::by_value) == b.has(Param::by_value) &&
           (!a.has(Param::by_value) || a.size == b.size);
  };
  if (call.convention != callee.convention || call.params.size() < callee.params.size()) return false;
  if (call.params.size() > callee.params.size() && !callee.is_variadic) return false;
  return std::equal(callee.params.begin(), callee.params.end(), call.params.begin(), same) &&
         std::equal(callee.results.begin(), callee.results.end(), call.results.begin(), call.results.end(), same);
}

}  // namespace lathe::opt
