// Selects the addresses of thread-local variables, by the four models of the ELFv2 ABI's "Thread Local Storage ABI".
// A linker recognises each model's instructions by their relocations, and rewrites them when a cheaper model will do.
#include "target/ppc64/call_state.h"
#include "target/ppc64/modifier.h"

namespace lathe::ppc64 {
namespace {

using ir::TlsModel;

constexpr Operand thread_pointer = Operand::physical(r13);
// glibc and musl keep the stack protector's secret in the thread control block.
constexpr i32 stack_guard_offset = -0x7010;

void lower_tls_address(Selector& s, Value value) {
  const ir::GlobalId id = s[value].global();
  const Operand variable = Operand::of(machine::OperandKind::global, id.index);
  auto add_high = [&](Operand base, Modifier high) { return s.compute(gpr, ADDIS, base, modified(variable, high)); };

  const TlsModel model = tls_model(s, id);
  if (model == TlsModel::local_exec)
    return s.produce(ADDI, add_high(thread_pointer, tprel_ha), modified(variable, tprel_lo));
  if (model == TlsModel::initial_exec) {
    const VReg cell = add_high(Operand::physical(r2), got_tprel_ha);
    return s.produce(ADD_TLS, s.compute(gpr, LD, cell, modified(variable, got_tprel_lo)),
                     modified(variable, tls_marker));
  }

  machine::Frame& frame = s.function.frame;
  frame.has_calls = true;
  if (s.abi() == Abi::elf_v1) frame.outgoing_size = std::max(frame.outgoing_size, argument_gpr_bytes);
  const Operand clobbers = s.function.make_clobbers(call_clobbers);
  if (model == TlsModel::general_dynamic) return s.produce(TLS_GET_ADDRESS, modified(variable, tlsgd_marker), clobbers);
  const VReg block = s.compute(gpr, TLS_GET_ADDRESS, modified(variable, tlsld_marker), clobbers);
  s.produce(ADDI, add_high(Operand::use(block), dtprel_ha), modified(variable, dtprel_lo));
}

// The variable's cell holds its offset. General-dynamic code serves the local-dynamic model too.
void lower_aix_tls_address(Selector& s, Value value) {
  const ir::GlobalId id = s[value].global();
  const Operand variable = Operand::of(machine::OperandKind::global, id.index);
  const VReg offset = symbol_register(s, variable);
  if (s.source.module()[id].tls >= TlsModel::initial_exec) return s.produce(ADD, offset, thread_pointer);

  s.function.frame.has_calls = true;
  const VReg handle = s.recipe(gpr, LOAD_ADDRESS, modified(variable, aix_module_cell), 0);
  const Operand call[] = {modified(s.function.make_external("__tls_get_addr"), aix_absolute_branch),
                          Operand::use(handle, r3), Operand::use(offset, r4), s.define(value, r3),
                          s.function.make_clobbers({r3, r4, r5, r11})};
  s.emit_list(BLA, call);
}

}  // namespace

void lower_thread_local(Selector& s, Value value) {
  switch (s.op(value)) {
    case ir::Op::thread_pointer: return s.produce(MR, thread_pointer);
    case ir::Op::stack_guard: return s.produce(LD, at(thread_pointer, stack_guard_offset));
    default: return s.abi() == Abi::aix ? lower_aix_tls_address(s, value) : lower_tls_address(s, value);
  }
}

}  // namespace lathe::ppc64
