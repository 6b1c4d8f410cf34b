// Passes within a function look only at a call's own record, so this is where they learn about its callee.
//
// Each change is one instruction for another, so the function is edited in place.

#include <utility>

#include "ir/questions.h"
#include "opt/module/passes.h"
#include "opt/module/program.h"

namespace lathe::opt {
namespace {

using namespace ir;

// Those that say what the callee does, and have no bearing on how it is called.
constexpr u16 promises = Param::no_capture | Param::read_only | Param::write_only;

class CallResolver {
 public:
  CallResolver(Function& function, const Program& program)
      : function_(function), program_(program), build_(function, Builder::Mode::verbatim), results_(function.arena()) {}

  bool run(bool is_last_chance) {
    for (const Value value : function_.insts.ids()) {
      const Inst inst = function_[value];
      if (inst.is_call()) {
        if (const GlobalId callee = direct_callee(function_, inst)) resolve(value, callee);
      } else if (inst.op() == Op::is_constant || inst.op() == Op::object_size) {
        if (const Value known = answer(build_, inst, is_last_chance)) replace(value, function_[known]);
      }
    }
    if (!results_.empty()) forward_results();
    return has_changed_;
  }

 private:
  Call& details(Value call) { return function_.tables().calls[function_[call].payload()]; }

  void replace(Value value, Inst inst) {
    function_[value] = inst;
    has_changed_ = true;
  }

  void resolve(Value call, GlobalId id) {
    const Global& callee = function_.module()[id];
    const u32 before = details(call).attributes;
    details(call).attributes |= callee.attributes->flags;
    if (matches(details(call).signature, callee.signature)) learn_from_body(call, callee.signature, program_[id]);

    const LibraryFunction* library = program_.facts(id).library;
    const bool is_opaque = (details(call).attributes | function_.attributes().flags) & attribute::no_builtin;
    const bool is_library = library && !is_opaque && !function_.is_strict && library->suits(details(call).signature);
    if (is_library) learn_from_standard(call, *library);

    const u32 decisive = attribute::no_return | attribute::writes_no_memory | attribute::argument_memory_only |
                         (function_.op(call) == Op::invoke ? attribute::no_unwind : 0);
    has_changed_ |= (details(call).attributes & ~before & decisive) != 0;
    if (is_library && function_.op(call) == Op::call && details(call).tail != TailCall::required) fold(call, *library);
  }

  // The array may be another call's too, or a kept body's, so it is copied before the first change.
  template <typename AttributesOf>
  void add_attributes(Span<const Param>& params, AttributesOf attributes_of) {
    Span<Param> own;
    for (u32 index = 0; index < params.size(); ++index) {
      const u16 added = attributes_of(index) & ~params[index].attributes;
      if (added == 0) continue;
      if (own.empty()) params = own = function_.arena().copy(params);
      own[index].attributes |= added;
    }
  }

  void learn_from_body(Value call, const Signature& declared, const Summary& summary) {
    details(call).attributes |= summary.attributes;
    add_attributes(details(call).signature.params, [&](u32 index) {
      const u16 stated = index < declared.params.size() ? declared.params[index].attributes : 0;
      return (stated | (index < summary.params.size() ? summary.params[index] : 0)) & promises;
    });
    for (u32 index = 0; index < summary.params.size(); ++index) {
      const Value argument = function_.operands(call)[index];
      if (summary.params[index] & Summary::is_unused && function_.op(argument) != Op::undef) withhold(call, index);
    }
  }

  void withhold(Value call, u32 index) {
    const Value argument = function_.operands(call)[index];
    has_changed_ |= !function_[argument].has(OpInfo::leaf) || function_.op(argument) == Op::stack_slot;
    const Value undefined = build_.undef(function_.type(argument));
    const Slice own = function_.lists.append(function_.operands(call));
    function_.lists[own.start + index] = undefined;
    function_[call] = Inst::with_list(function_.op(call), function_.type(call), own, function_[call].payload());
  }

  void learn_from_standard(Value call, const LibraryFunction& library) {
    details(call).attributes |= library.attributes;
    Signature& signature = details(call).signature;
    add_attributes(signature.params, [&](u32 index) { return library.attributes_of(index); });
    if (library.letters.ends_with('a')) add_attributes(signature.results, [](u32) { return Param::no_alias; });
  }

  void fold(Value call, const LibraryFunction& library) {
    const std::optional<Inst> folded = fold_library_call(build_, library, function_[call]);
    if (!folded) return;
    replace(call, *folded);
    if (folded->type().is_void()) results_.push_back(call);
  }

  // Each of these was a call that gave its first argument, which may be another of them.
  void forward_results() {
    IdVec<Value, Value> forwarded(function_.arena(), function_.insts.size());
    for (const Value call : results_) {
      const Value first = function_.operands(call)[0];
      forwarded[call] = forwarded[first] ? forwarded[first] : first;
    }
    auto forward = [&](Span<Value> values) {
      for (Value& value : values)
        for (u32 step = 0; forwarded[value] && step < results_.size(); ++step) value = forwarded[value];
    };
    for (Inst& inst : function_.insts) forward(function_.operands(inst));
    for (const BlockId block : function_.order)
      for (const Edge& edge : function_.edges(block)) forward(function_.arguments(edge));
  }

  Function& function_;
  const Program& program_;
  Builder build_;
  Vec<Value> results_;
  bool has_changed_ = false;
};

}  // namespace

bool resolve_calls(Function& function, const Program& program, bool is_last_chance) {
  return CallResolver(function, program).run(is_last_chance);
}

}  // namespace lathe::opt
