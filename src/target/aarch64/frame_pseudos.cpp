// Expands the pseudo-instructions of instructions_pseudo.def. Their loops are short, and stay within their block.

#include <algorithm>

#include "support/error.h"
#include "target/aarch64/encoder.h"
#include "target/aarch64/frame_builder.h"
#include "target/aarch64/inline_asm.h"

namespace lathe::aarch64 {
namespace {

using machine::Operand;

constexpr u32 most_operands = 9;

Address low_address(machine::Reg page, Operand symbol, Modifier modifier) {
  return {Operand::physical(page), modified(symbol, modifier)};
}

Address entry_address(machine::Reg index, u32 size) {
  return {Operand::physical(x16), Operand::physical(index),
          Operand::immediate(static_cast<i32>(floor_log2(size)), Address::index_lsl)};
}

}  // namespace

void FrameBuilder::expand(const Inst& inst) {
  if (inst.opcode == INLINEASM) return out_.push_back(inst);
  Operand given[most_operands];
  std::copy_n(function_.operands(inst).begin(), inst.operand_count, given);
  const Reg first = given[0].reg;
  switch (inst.opcode) {
    case LOAD_IMMEDIATE: return load_immediate(first, function_.immediate(given[1]));
    case LOAD_ADDRESS:
      emit(ADRP, first, given[1], given[2]);
      return emit(ADD_LOW, first, first, modified(given[1], lo12), given[2]);
    case LOAD_FROM_GOT:
      emit(ADRP, first, modified(given[1], got), 0);
      return emit(LDRX, first, low_address(first, given[1], got_lo12));
    case LOAD_FLOAT: load_immediate(x16, function_.immediate(given[1])); return emit(given[2].value, first, x16);
    case LOAD_CONSTANT:
      emit(ADRP, x16, given[1], 0);
      return emit(given[2].value, first, low_address(x16, given[1], lo12));
    case TABLE_BRANCH: return expand_table_branch(first, given[1]);
    case TLS_OFFSET: return expand_tls_offset(given[1]);
    case DYNAMIC_ALLOCA: return expand_alloca(first, given[1].reg, given[2].number());
    case STACK_RESTORE: return add_offset(sp, {first, 0});
    case COPY_WORDS: return expand_copy(first, given[1].reg, given[2].number());
    case ATOMIC_UPDATE: return expand_update(given);
    case ATOMIC_EXCHANGE: return expand_exchange(given);
    case ATOMIC_EXCHANGE_PAIR: return expand_exchange_pair(given);
    default: internal_error("no expansion for ", function_.info(inst).name);
  }
}

// Jump tables.

// For entries of 32 bits that count bytes from the table. The NOP is room for `compact_tables`.
void FrameBuilder::expand_table_branch(Reg index, Operand table) {
  emit(ADRP, x16, table, 0);
  emit(ADD_LOW, x16, x16, modified(table, lo12), 0);
  table_branches_.push_back(out_.size());
  emit(LDRSW, x17, entry_address(index, 4));
  emit(NOP);
  emit(ADDXrr, x16, x16, x17);
  emit(BR, x16, table);
}

// Where a table's targets are near enough to each other, its entries count instructions from the first of them. The
// distances here are upper bounds: any branch may yet double.
void FrameBuilder::compact_tables() {
  IdVec<BlockId, u64> starts(function_.arena(), function_.block_count());
  u64 size = 0;
  for (const BlockId block : function_.order) {
    starts[block] = size;
    for (const Inst& inst : function_.code(block)) {
      const bool is_branch = function_.info(inst).has(machine::InstInfo::terminator);
      size += inst.opcode == INLINEASM ? estimate_inline_asm_size(function_, inst) / instruction_size
                                       : (inst.opcode != machine::generic::unwind) + is_branch;
    }
  }
  constexpr u64 reach_of_adr = 1 << 18;
  if (size >= reach_of_adr) return;

  function_.compact_tables.resize(function_.jump_tables.size());
  for (const u32 position : table_branches_) {
    const Span<Inst> code = function_.insts[Slice{position, 4}];
    const u32 table = function_.operands(code[3])[1].value;
    const Span<const BlockId> targets = function_.jump_tables[table];
    const auto [first, last] = std::minmax_element(targets.begin(), targets.end(),
                                                   [&](BlockId a, BlockId b) { return starts[a] < starts[b]; });
    const u64 span = starts[*last] - starts[*first];
    if (!fits_unsigned(span, 16)) continue;
    const u32 entry_size = fits_unsigned(span, 8) ? 1 : 2;
    function_.compact_tables[table] = {entry_size, *first};

    const Address entry = entry_address(function_.operands(code[0])[2].reg, entry_size);
    const Operand base = Operand::physical(x16);
    const Operand count = Operand::physical(x17);
    const auto make = [&](Opcode opcode, std::initializer_list<Operand> operands) {
      return function_.make(opcode, operands, code[3].location);
    };
    code[0] = make(entry_size == 1 ? LDRBW : LDRHW, {count, entry.base, entry.index, entry.displacement});
    code[1] = make(ADR, {base, Operand::block(*first), Operand::immediate(0)});
    code[2] = make(ADDXrs, {base, base, count, Operand::immediate(shifted_by(Shift::lsl, 2))});
  }
}

// The linker expects just these instructions and registers.
void FrameBuilder::expand_tls_offset(Operand variable) {
  emit(ADRP, x0, modified(variable, tlsdesc), 0);
  emit(LDRX, x1, low_address(x0, variable, tlsdesc_lo12));
  emit(ADD_LOW, x0, x0, modified(variable, tlsdesc_lo12), 0);
  emit(BLR_TLS, x1, variable);
}

// The stack.

// The new block takes the place of the outgoing arguments, which move down.
void FrameBuilder::expand_alloca(Reg result, Reg size, i32 align_log2) {
  const u64 alignment = std::max<u64>(u64{1} << align_log2, stack_alignment);
  emit(SUB_SP, x17, sp, size);
  add_offset(x17, {x17, layout_.outgoing_size});
  emit(ANDXri, result, x17, *encode_bitmask(-alignment, 64));
  if (layout_.outgoing_size == 0) return lower_stack_to(result);
  add_offset(x17, {result, -layout_.outgoing_size});
  lower_stack_to(x17);
}

void FrameBuilder::expand_copy(Reg to, Reg from, i32 size) {
  const auto word_of = [](Reg base) {
    return Address{Operand::physical(base), Operand::physical(x16), Operand::immediate(0, Address::index_lsl)};
  };
  load_immediate(x16, size);
  const u32 loop = out_.size();
  emit(SUBXri, x16, x16, 8);
  emit(LDRX, x17, word_of(from));
  emit(STRX, x17, word_of(to));
  emit(CBNZX, x16, distance_to(loop));
}

// Atomics. w17 receives the status of the store.

void FrameBuilder::expand_update(const Operand* operands) {
  const Reg old = operands[0].reg;
  const Reg address = operands[3].reg;
  const bool exchanges = operands[2].value == MOVX;
  const u32 loop = out_.size();
  emit(operands[4].value, old, address);
  if (!exchanges) emit(operands[2].value, x16, old, operands[1].reg);
  emit(operands[5].value, x17, exchanges ? operands[1].reg : Reg{x16}, address);
  emit(CBNZW, x17, distance_to(loop));
}

void FrameBuilder::expand_exchange(const Operand* operands) {
  const Reg old = operands[0].reg;
  const Reg address = operands[3].reg;
  const Opcode load = operands[4].value;
  const u32 loop = out_.size();
  emit(load, old, address);
  emit(load == LDXR8 || load == LDAXR8 ? CMPXrr : CMPWrr, old, operands[1].reg);
  emit(BCC, Condition::ne, distance_to(loop + 5));
  emit(operands[5].value, x17, operands[2].reg, address);
  emit(CBNZW, x17, distance_to(loop));
}

// Only a store that succeeds proves that the two words were read as one, so a mismatch stores them back.
void FrameBuilder::expand_exchange_pair(const Operand* operands) {
  const Reg low = operands[0].reg;
  const Reg high = operands[1].reg;
  const Reg address = operands[6].reg;
  const u32 loop = out_.size();
  emit(operands[7].value, low, high, address);
  emit(CMPXrr, low, operands[2].reg);
  emit(CCMPXrr, high, operands[3].reg, 0, Condition::eq);
  emit(BCC, Condition::ne, distance_to(loop + 6));
  emit(operands[8].value, x17, operands[4].reg, operands[5].reg, address);
  emit(B, distance_to(loop + 7));
  emit(operands[8].value, x17, low, high, address);
  emit(CBNZW, x17, distance_to(loop));
}

}  // namespace lathe::aarch64
