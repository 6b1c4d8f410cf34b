// At -O0 every variable lives in memory, and each SIMD intrinsic or small member function has a few of its own. A load
// straight after a store waits up to ten cycles, so this pass gives such loads the stored value: if it is a vector, or
// a parameter such as `this` or a reference, which nothing can make point elsewhere.
//
// The stores stay, so a debugger sees every variable. Other scalars are left alone, because users change them from
// there and expect the next line to notice.

#include "opt/dead_code.h"
#include "opt/passes.h"

namespace lathe::opt {
namespace {

using namespace ir;

bool is_reference(const Param& param) { return param.dereferenceable != 0; }

bool has_candidates(const Function& function) {
  if (function.tables().slots.size() == 0) return false;
  for (const Param& param : function.signature.params)
    if (is_reference(param)) return true;
  for (const StackSlot& slot : function.tables().slots)
    if (slot.type.is_vector()) return true;
  return false;
}

class Forwarder {
 public:
  explicit Forwarder(Function& function)
      : function_(function),
        stored_(function.arena(), function.tables().slots.size()),
        replacements_(function.arena(), function.insts.size()) {}

  void run() {
    for (const BlockId block : function_.order) {
      barrier_ = function_.blocks[block].first;
      for (const Value value : function_.body(block)) visit(value);
    }
    for (Inst& inst : function_.insts)
      for (Value& operand : function_.operands(inst)) replace(operand);
    for (const BlockId block : function_.order)
      for (const Edge& edge : function_.edges(block))
        for (Value& argument : function_.arguments(edge)) replace(argument);
  }

 private:
  void visit(Value value) {
    const Inst& inst = function_[value];
    const bool is_store = inst.op() == Op::store;
    if ((is_store || inst.op() == Op::load) && inst.access().is_simple()) {
      const Inst& address = function_[inst[is_store]];
      if (address.op() == Op::stack_slot) {
        Value& last = stored_[SlotId(address.payload())];
        is_store ? void(last = value) : forward(value, last);
        return;
      }
    }
    if (function_.has_effect(inst)) barrier_ = value.index;
  }

  void forward(Value load, Value store) {
    const Type type = function_.type(load);
    if (!store || store.index < barrier_ || store.index > load.index) return;
    Value stored = function_[store][0];
    replace(stored);
    const Inst& source = function_[stored];
    const bool is_fixed = source.op() == Op::argument && is_reference(function_.signature.params[source.payload()]) &&
                          stored == function_[store][0];
    if (source.type() != type || !(type.is_vector() || is_fixed)) return;
    replacements_[load] = stored;
    erase(function_, load);
  }

  void replace(Value& value) const {
    while (replacements_[value]) value = replacements_[value];
  }

  Function& function_;
  IdVec<SlotId, Value> stored_;  // The last store to the start of each slot.
  IdVec<Value, Value> replacements_;
  u32 barrier_ = 0;  // Stores before this instruction may have been overwritten.
};

}  // namespace

void forward_variables(Function& function) {
  if (has_candidates(function)) Forwarder(function).run();
}

}  // namespace lathe::opt
