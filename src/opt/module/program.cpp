#include "opt/module/program.h"

#include <algorithm>

#include "opt/module/bodies.h"
#include "opt/module/call_order.h"
#include "opt/module/copier.h"
#include "opt/module/pointer_uses.h"

namespace lathe::opt {

using namespace ir;

namespace {

bool is_shareable_constant(const Inst& inst) { return inst.op() == Op::constant || inst.op() == Op::global_address; }

void make_declaration(Global& global) {
  if (global.is_defined) global.linkage = Linkage::external;
  global.is_defined = false;
  global.comdat = {};
  global.initializer = {};
}

}  // namespace

bool Program::needs_inlining(const Module& module) {
  return std::any_of(module.globals.begin(), module.globals.end(), [](const Global& global) {
    return global.linkage == Linkage::available_externally && global.kind == GlobalKind::function &&
           global.attributes->has(attribute::always_inline);
  });
}

Program::Program(Module& module, bool is_optimizing)
    : module_(module),
      is_optimizing_(is_optimizing),
      reachable_(module, {.keeps_all = !is_optimizing, .enters_borrowed = true}),
      summaries_(module.globals.size()),
      facts_(module.globals.size()) {
  for (const GlobalId id : module.global_ids()) {
    facts_[id.index].library = find_library_function(module[id]);
    if (!usual_personality_) usual_personality_ = module[id].personality;
  }
}

void Program::commit(GlobalId id, const Summary& summary) {
  summaries_[id.index] = summary;
  const bool has_pads = !summary.body->tables().landing_pads.empty() || summary.has(Summary::resumes);
  GlobalId& personality = module_[id].personality;
  personality = !has_pads ? GlobalId() : personality ? personality : usual_personality_;
}

Program::Batch Program::unread() {
  for (; followed_ < functions_.size(); ++followed_) {
    for (const Reference& reference : (*this)[functions_[followed_]].references) {
      reachable_.reach(reference.global);
      facts_[reference.global.index].uses |= reference.uses;
    }
  }
  Batch batch = reachable_.take_functions();
  functions_.insert(functions_.end(), batch.begin(), batch.end());
  return batch;
}

// A volatile or atomic access counts as an escape.
void Program::find_constant_variables() {
  for (const GlobalId id : module_.global_ids()) {
    Global& global = module_[id];
    if (global.kind != GlobalKind::variable || global.is_constant || reachable_.is_exposed(id)) continue;
    if (facts(id).uses & ~(use::named | use::read) || !global.section.empty() || global.tls != TlsModel::none) continue;
    global.is_constant = facts_[id.index].became_constant = true;
  }
}

void Program::survey_calls() {
  for (const GlobalId id : functions_) {
    const Function& caller = *(*this)[id].body;
    for (const Inst& inst : caller.insts) {
      const GlobalId callee = inst.is_call() ? direct_callee(caller, inst) : GlobalId();
      if (!callee || !(*this)[callee].body) continue;
      Facts& known = facts_[callee.index];
      ++known.calls;
      if (known.uses & ~(use::named | use::called) || reachable_.is_exposed(callee)) continue;
      known.sole_caller = known.calls == 1 ? id : GlobalId();
      note_arguments(caller, inst, callee);
    }
  }
}

// A parameter's entry is undef until a call is met.
void Program::note_arguments(const Function& caller, const Inst& call, GlobalId callee) {
  const Signature& signature = module_[callee].signature;
  Span<Inst>& known = facts_[callee.index].arguments;
  if (known.empty()) {
    known = {module_.arena.allocate<Inst>(signature.params.size()), signature.params.size()};
    std::fill(known.begin(), known.end(), Inst(Op::undef, {}));
  }
  const bool is_plain =
      matches(caller.call(call).signature, signature) && !module_[callee].attributes->has(attribute::optimize_none);
  for (u32 index = 0; index < known.size(); ++index) {
    const Inst own(Op::argument, signature.params[index].type, {}, {}, index);
    const Inst& given = is_plain ? caller[caller.operands(call)[index]] : own;
    if (is_plain && caller.id() == callee && given == own) continue;
    const bool agrees = known[index].op() == Op::undef || known[index] == given;
    known[index] =
        agrees && is_shareable_constant(given) && !signature.params[index].has(Param::by_value) ? given : own;
  }
}

bool Program::has_news(GlobalId function) const {
  const Span<const Inst> arguments = facts(function).arguments;
  const Span<const Reference> references = (*this)[function].references;
  return std::any_of(arguments.begin(), arguments.end(), is_shareable_constant) ||
         std::any_of(references.begin(), references.end(),
                     [&](const Reference& named) { return facts(named.global).became_constant; });
}

bool Program::needs_visit(GlobalId function) const {
  const Span<const Reference> references = (*this)[function].references;
  return has_news(function) || std::any_of(references.begin(), references.end(), [&](const Reference& named) {
           return named.uses & use::called && module_[named.global].is_defined;
         });
}

bool Program::resume(Function& function) const {
  restore(*(*this)[function.id()].body, function);
  if (const Span<const Inst> arguments = facts(function.id()).arguments; !arguments.empty())
    for (Inst& inst : function.insts)
      if (inst.op() == Op::argument && is_shareable_constant(arguments[inst.payload()]))
        inst = arguments[inst.payload()];
  return has_news(function.id());
}

std::vector<Program::Batch> Program::plan() {
  if (is_optimizing_) {
    find_constant_variables();
    survey_calls();
  }
  // A function waits for all that it names, but for those that are waiting for it.
  std::vector<Batch> batches;
  std::vector<u32> ready_after(module_.globals.size());
  for (const OrderedFunction& entry : order_callees_first(module_, summaries_)) {
    facts_[entry.id.index].is_recursive = entry.is_recursive;
    if (!needs_visit(entry.id)) continue;
    u32 batch = 0;
    for (const Reference& reference : (*this)[entry.id].references)
      batch = std::max(batch, ready_after[resolve_alias(module_, reference.global).index]);
    if (batch == batches.size()) batches.emplace_back();
    batches[batch].push_back(entry.id);
    ready_after[entry.id.index] = batch + 1;
  }
  return batches;
}

Program::Batch Program::with_questions() const {
  Batch batch;
  for (const GlobalId id : functions_)
    if ((*this)[id].has(Summary::has_questions) && module_[id].is_emitted()) batch.push_back(id);
  return batch;
}

void Program::drop_dead() {
  Reachability live(module_, {.keeps_all = !is_optimizing_, .enters_borrowed = false});
  for (Batch batch; !(batch = live.take_functions()).empty();) {
    for (const GlobalId id : batch) {
      const Summary& summary = (*this)[id];
      for (const Reference& reference : summary.references) live.reach(reference.global);
      if (summary.body->tables().subprogram) publish_call_sites(*summary.body, module_.metadata);
    }
  }
  for (const GlobalId id : module_.global_ids()) {
    Global& global = module_[id];
    if (global.is_intrinsic()) continue;
    // Zeros take no room in the file unless they are constant.
    if (facts(id).became_constant && global.initializer.bytes.empty() && global.initializer.addresses.empty())
      global.is_constant = false;
    global.is_dropped = !live.is_reached(global.kind == GlobalKind::label ? global.target : id);
    if (global.is_dropped) global.visibility = Visibility::normal;
    if (global.is_dropped || (!global.is_emitted() && global.kind <= GlobalKind::function)) make_declaration(global);
    facts_[id.index].arguments = {};
  }
}

}  // namespace lathe::opt
