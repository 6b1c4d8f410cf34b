// Selects the addresses of thread-local variables, by the four models of Drepper's "ELF Handling For Thread-Local
// Storage". A linker recognises each model's exact instructions, and rewrites them when a cheaper model will do.
#include "target/x86_64/call_state.h"

namespace lathe::x86_64 {
namespace {

using ir::TlsModel;
using machine::OperandKind;

// The thread control block begins with its own address, and glibc and musl keep the stack protector's secret in it.
constexpr Address thread_pointer{.segment = Segment::fs};
constexpr Address stack_guard{.displacement = 0x28, .segment = Segment::fs};
constexpr Address kernel_stack_guard{.displacement = 0x28, .segment = Segment::gs};

void lower_tls_address(Selector& s, Value value) {
  const ir::GlobalId id = s[value].global();
  auto symbol = [&](Modifier modifier) { return Operand::of(OperandKind::global, id.index, modifier); };
  auto offset_from = [&](VReg base, Modifier modifier) { return Address{symbol(modifier), Operand::use(base)}; };

  const TlsModel model = tls_model(s, id);
  if (model >= TlsModel::initial_exec) {
    const VReg thread = s.compute(gpr64, MOV64rm, thread_pointer);
    if (model == TlsModel::local_exec) return s.produce(LEA64r, offset_from(thread, tpoff));
    return s.produce(ADD64rm, thread, at(symbol(got_tpoff)));
  }

  s.function.frame.has_calls = true;
  const Operand clobbers =
      s.function.make_clobbers((general_registers | vector_registers) - callee_saved_registers - machine::RegSet{rsp});
  if (model == TlsModel::general_dynamic) return s.produce(TLS_GET_ADDRESS, symbol(tls_gd), clobbers);
  s.produce(LEA64r, offset_from(s.compute(gpr64, TLS_GET_ADDRESS, symbol(tls_ld), clobbers), dtpoff));
}

}  // namespace

void lower_thread_local(Selector& s, Value value) {
  switch (s.op(value)) {
    case ir::Op::thread_pointer: return s.produce(MOV64rm, thread_pointer);
    case ir::Op::stack_guard:
      return s.produce(MOV64rm, s.code_model() == emit::CodeModel::kernel ? kernel_stack_guard : stack_guard);
    default: return lower_tls_address(s, value);
  }
}

}  // namespace lathe::x86_64
