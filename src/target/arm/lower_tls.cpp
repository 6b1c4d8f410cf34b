// Selects the addresses of thread-local variables, by the four models of the "Addenda to, and Errata in, the ABI for
// the Arm Architecture", and the stack protector's secret.
#include "target/arm/call_state.h"
#include "target/arm/modifier.h"

namespace lathe::arm {
namespace {

using ir::TlsModel;

// The run-time ABI lets __aeabi_read_tp destroy only these.
VReg thread_pointer(Selector& s) {
  return s.has(Feature::read_tp) ? s.compute(gpr, READ_TP) : call_helper(s, "__aeabi_read_tp", {}, {r0, r12, lr});
}

VReg tls_address(Selector& s, ir::GlobalId id) {
  const Operand variable = Operand::of(machine::OperandKind::global, id.index);
  auto literal = [&](Modifier modifier) { return s.recipe(gpr, ADDRESS, modified(variable, modifier), 0); };
  auto look_up = [&](Modifier modifier) {
    return call_helper(s, "__tls_get_addr", literal(modifier), caller_saved_registers);
  };
  const TlsModel model = tls_model(s, id);
  if (model == TlsModel::general_dynamic) return look_up(tlsgd);
  const VReg block = model == TlsModel::local_dynamic ? look_up(tlsldm) : thread_pointer(s);
  const Modifier offset = model == TlsModel::local_dynamic ? tlsldo : model == TlsModel::local_exec ? tpoff : gottpoff;
  return s.compute(gpr, ADDrr, block, literal(offset));
}

}  // namespace

void lower_thread_local(Selector& s, Value value) {
  switch (s.op(value)) {
    case ir::Op::thread_pointer: return s.alias(value, thread_pointer(s));
    case ir::Op::stack_guard:
      return s.produce(LDRi, symbol_register(s, s.function.make_external("__stack_chk_guard")), 0);
    default: return s.alias(value, tls_address(s, s[value].global()));
  }
}

}  // namespace lathe::arm
