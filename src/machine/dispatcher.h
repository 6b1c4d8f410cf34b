// Sends each IR instruction to the part of a target's selector that knows it.
//
// A target's `Selector` derives from `Dispatcher<Selector>`, and defines the functions that entry_points.def lists.
// They are found through their first argument, so the calls are direct.
#pragma once

#include "ir/type_infos.h"
#include "machine/addresses.h"
#include "machine/calls.h"
#include "machine/target.h"
#include "support/error.h"

namespace lathe::machine {

template <typename Self>
class Dispatcher : public Selector {
 public:
  // Whether a load or store takes more than the plain instruction. A target that orders memory strongly hides this.
  static bool needs_barrier(const ir::Inst& inst) { return inst.access().ordering > ir::Ordering::monotonic; }

  // Selects the whole function, and lets the target prepare for that and finish it.
  void select_function() {
    begin_function(self());
    run();
    finish_function(self());
  }

 protected:
  explicit Dispatcher(Function& function) : Selector(function) {}
  ~Dispatcher() = default;

 private:
  Self& self() { return static_cast<Self&>(*this); }

  void select(Value value) final;
  void select_entry() final { lower_entry(self()); }
  VReg materialize(Value leaf) final;
  u32 exception_number(ir::GlobalId type) {
    return (type_infos_ ? *type_infos_ : type_infos_.emplace(source)).number(type);
  }

  std::optional<ir::TypeInfos> type_infos_;
};

template <typename Self>
VReg Dispatcher<Self>::materialize(Value leaf) {
  using ir::Op;
  switch (op(leaf)) {
    case Op::constant:
    case Op::wide_constant:
    case Op::undef: return materialize_scalar(self(), leaf);
    case Op::vector_constant:
    case Op::zero_aggregate: return materialize_vector(self(), leaf);
    default: return materialize_address(self(), leaf);
  }
}

template <typename Self>
void Dispatcher<Self>::select(Value value) {
  using ir::Op;
  Self& s = self();
  const ir::Inst& inst = source[value];
  switch (inst.op()) {
    case Op::cond_br: return select_conditional_branch(s, value);
    case Op::table_br: return select_table_branch(s, vreg(inst[0]));
    case Op::call:
    case Op::invoke:
      // One that is in its place has been claimed by its `ret`.
      if (source.call(inst).tail == ir::TailCall::required)
        unsupported("a musttail call that is not just before its return");
      return lower_call(s, value);
    case Op::ret: return lower_return(s, value);
    case Op::landing_pad: return define_exception(s, value);
    case Op::eh_type_id: return alias(value, constant(s, exception_number(inst.global())));
    case Op::va_start:
      if (!source.signature.is_variadic) fail("va_start in a function that is not variadic");
      [[fallthrough]];
    case Op::va_copy:
    case Op::va_arg: return lower_variadic(s, value);
    case Op::dynamic_alloca:
    case Op::stack_save:
    case Op::stack_restore:
    case Op::frame_address:
    case Op::return_address:
    case Op::return_address_slot:
    case Op::builtin_setjmp:
    case Op::builtin_longjmp: note_stack_operation(function.frame, inst); return lower_stack_operation(s, value);
    case Op::stack_guard:
    case Op::tls_address:
    case Op::thread_pointer: return lower_thread_local(s, value);
    case Op::atomic_rmw:
    case Op::cmpxchg:
    case Op::cmpxchg_pair:
    case Op::fence: return lower_atomic(s, value);
    case Op::load:
    case Op::store:
      if (Self::needs_barrier(inst)) return lower_atomic(s, value);
      break;
    case Op::inline_asm:
    case Op::asm_br: return lower_inline_asm(s, value);
    case Op::intrinsic:
    case Op::pure_intrinsic: return select_intrinsic(s, value);
    case Op::prefetch:
    case Op::trap:
    case Op::cycle_counter: return select_machine_operation(s, value);
    case Op::freeze: return select_freeze(s, value);
    case Op::lifetime_start:
    case Op::lifetime_end: return;
    default: break;
  }
  const Span<const Value> operands = source.operands(inst);
  const ir::Type first = operands.empty() ? ir::Type() : type(operands[0]);
  inst.type().is_vector() || first.is_vector() ? select_vector(s, value) : select_scalar(s, value, first);
}

// For a `select` that no instruction does. The target supplies `branch_if(s, condition, if_true, if_false)`.
template <typename Self>
void select_by_branch(Self& s, Value select) {
  const VReg if_true = s.vreg(s[select][1]);
  const VReg if_false = s.vreg(s[select][2]);
  const ir::BlockId otherwise = s.new_block();
  const ir::BlockId join = s.new_block({s.vreg(select)});
  branch_if(s, s[select][0], join, otherwise);
  s.end_block({s.edge_to(join, 0.5, {if_true}), s.edge_to(otherwise, 0.5)}, otherwise);
  s.jump(join);
  s.end_block({s.edge_to(join, 1, {if_false})}, join);
}

// The InstructionSelector that hands a function and its subtarget to `stage`.
template <typename Subtarget, void (*stage)(Function&, const Subtarget&)>
class SelectWith final : public InstructionSelector {
 public:
  explicit SelectWith(const Subtarget& subtarget) : subtarget_(subtarget) {}
  void select(Function& function) const override { stage(function, subtarget_); }

 private:
  Subtarget subtarget_;
};

}  // namespace lathe::machine
