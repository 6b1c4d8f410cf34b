#include "emit/dwarf/expression.h"

#include "ir/dwarf.h"

namespace lathe::emit::dwarf {
namespace {

using namespace ir::dwarf;

constexpr u32 unknown = ~0U;

u32 operand_count(u64 operation) {
  if (operation >= DW_OP_and && operation <= DW_OP_xor) return operation == DW_OP_plus_uconst;
  switch (operation) {
    case DW_OP_deref:
    case DW_OP_dup:
    case DW_OP_drop:
    case DW_OP_over:
    case DW_OP_swap:
    case DW_OP_push_object_address:
    case DW_OP_stack_value: return 0;
    case DW_OP_constu:
    case DW_OP_consts:
    case DW_OP_deref_size: return 1;
    case DW_OP_LLVM_fragment: return 2;
    default: return unknown;
  }
}

Expression after_first(Expression expression) { return expression.subspan(1 + operand_count(expression[0])); }

}  // namespace

bool is_expressible(Expression expression) {
  for (; !expression.empty(); expression = after_first(expression))
    if (operand_count(expression[0]) >= expression.size()) return false;
  return true;
}

Portion portion_of(Expression expression) {
  for (; !expression.empty(); expression = after_first(expression))
    if (expression[0] == DW_OP_LLVM_fragment) return {expression[1], expression[2]};
  return {};
}

void write_operations(Data& out, Expression expression) {
  for (; !expression.empty() && expression[0] != DW_OP_LLVM_fragment; expression = after_first(expression)) {
    out.byte(expression[0]);
    if (expression[0] == DW_OP_constu || expression[0] == DW_OP_plus_uconst) out.uleb(expression[1]);
    if (expression[0] == DW_OP_consts) out.sleb(static_cast<i64>(expression[1]));
    if (expression[0] == DW_OP_deref_size) out.byte(expression[1]);
  }
}

void LocationWriter::add(const Home& home, Expression expression) {
  constexpr u32 short_forms = 32;
  if (!start(portion_of(expression))) return;
  if (home.reg < short_forms) {
    out_.byte(DW_OP_breg0 + home.reg);
  } else {
    out_.byte(DW_OP_bregx);
    out_.uleb(home.reg);
  }
  out_.sleb(home.offset);
  if (home.kind == Home::Kind::stored) out_.byte(DW_OP_deref);
  finish(expression);
}

void LocationWriter::add(const ir::Module& module, ir::GlobalId global, Expression expression) {
  const bool is_thread_local = global && module[global].tls != ir::TlsModel::none;
  const u32 size = out_.format.machine.pointer_size;
  // Some ABIs have no relocation for such an offset in debug information.
  if (is_thread_local && !out_.format.machine.field_relocations[field_type(thread_offset, size) - first_field]) return;
  if (!start(portion_of(expression))) return;
  const Symbol symbol{SymbolKind::global, global.index};
  if (is_thread_local) {
    out_.byte(size == 8 ? DW_OP_const8u : DW_OP_const4u);
    out_.field(thread_offset, size, symbol, out_.format.machine.thread_offset_bias);
    out_.byte(DW_OP_form_tls_address);
  } else if (global) {
    out_.byte(DW_OP_addr);
    out_.address(symbol);
  }
  finish(expression);
}

// A piece with no location before it stands for bits that are missing.
bool LocationWriter::start(Portion portion) {
  if (portion.offset < covered_) return false;
  if (portion.offset > covered_) end_piece(portion.offset - covered_);
  covered_ = portion.size ? portion.offset + portion.size : ~u64{0};
  return true;
}

void LocationWriter::finish(Expression expression) {
  write_operations(out_, expression);
  if (const u64 size = portion_of(expression).size) end_piece(size);
}

void LocationWriter::end_piece(u64 bits) {
  if (bits % 8 == 0) {
    out_.byte(DW_OP_piece);
    out_.uleb(bits / 8);
  } else {
    out_.byte(DW_OP_bit_piece);
    out_.uleb(bits);
    out_.uleb(0);
  }
}

}  // namespace lathe::emit::dwarf
