// The instructions that hold a distance. Relaxation gives each a size, and the size says which of these it becomes:
//
//                  Thumb                                                A32
//   Bcc            bcc.n | bcc.w | b<not cc> over a b.w                 bcc
//   CBZ            cbz | cmp, and a Bcc
//   ADD_PC         ldr.n or ldr.w, and add d, pc                        ldr, and add d, pc, d
//   INLINE_TABLE   tbb | tbh | add pc, into a row of branches           add pc, into a row of branches
//
// One Speller chooses the instructions for both kinds of output, so that they cannot differ.

#include <algorithm>

#include "emit/data.h"
#include "machine/relax.h"
#include "target/arm/encoder.h"
#include "target/arm/printer.h"

namespace lathe::arm {
namespace {

using ir::BlockId;
using machine::Function;
using machine::Inst;
using machine::Opcode;
using machine::Operand;
using machine::OperandKind;
using Operands = Span<const Operand>;

constexpr u32 narrow = 2;
constexpr u32 wide = 4;
constexpr Operand program_counter = Operand::physical(pc);

// In text, inline assembly may shift the padding before an island from where it was reckoned.
constexpr i64 slack = 4;

bool reaches(i64 distance, u32 bits) {
  return fits_signed(distance - wide - slack, bits) && fits_signed(distance - wide + slack, bits);
}

u32 conditional_size(i64 distance) {
  return reaches(distance, 9) ? narrow : reaches(distance, 21) ? wide : narrow + wide;
}

u32 byte_table_size(u32 count) { return wide + align_to(count, 2); }
u32 halfword_table_size(u32 count) { return wide + 2 * std::max(count, 2U); }  // Never the same as the other.

u32 table_size(u32 count, i64 distance, bool is_thumb) {
  if (!is_thumb) return wide * (2 + count);
  if (distance + slack < 0x200) return byte_table_size(count);
  return distance + slack < 0x20000 ? halfword_table_size(count) : 2 * wide * (1 + count);
}

// `Output` takes instructions, whose blocks stand for distances, and the entries of tables.
template <typename Output>
class Speller {
 public:
  Speller(const Function& function, bool is_thumb, Output& output)
      : function_(function), is_thumb_(is_thumb), output_(output) {}

  void spell(const Inst& inst, u32 size) {
    const Operands operands = function_.operands(inst);
    switch (inst.opcode) {
      case B: return add(B, {operands[0]}, size);
      case Bcc: return branch_if(condition_of(operands), operands[0], size);
      case CBZ:
      case CBNZ: return compare_and_branch(inst.opcode, operands, size);
      case LDRlit: return add(LDRi, {operands[0], program_counter, operands[1]}, size);
      case VLDRSlit: return add(VLDRS, {operands[0], program_counter, operands[1]}, size);
      case VLDRDlit: return add(VLDRD, {operands[0], program_counter, operands[1]}, size);
      case ADD_PC:
      case LDR_PC: return load_relative(inst.opcode, operands[0], operands[1], size);
      case INLINE_TABLE: return jump_through(operands[0], operands[1], size);
      default: internal_error(function_.info(inst).name, " is not a branch");
    }
  }

 private:
  void add(Opcode opcode, std::initializer_list<Operand> operands, u32 size = narrow) {
    output_.instruction(opcode, {operands.begin(), operands.size()}, size);
  }

  void branch_if(Condition condition, Operand target, u32 size) {
    if (size <= wide) return add(Bcc, {target, predicate(condition)}, size);
    add(Bcc, {Operand::immediate(size - wide), predicate(inverse(condition))});
    add(B, {target}, wide);
  }

  void compare_and_branch(Opcode opcode, Operands operands, u32 size) {
    if (size == narrow) return add(opcode, {operands[0], operands[1]});
    add(CMPri, {operands[0], Operand::immediate(0)});
    branch_if(opcode == CBZ ? Condition::eq : Condition::ne, operands[1], size - narrow);
  }

  void load_relative(Opcode opcode, Operand result, Operand literal, u32 size) {
    add(LDRi, {result, program_counter, literal}, size - (is_thumb_ ? narrow : wide));
    output_.anchor(literal);
    if (opcode == LDR_PC) return add(LDRr, {result, program_counter, result, Operand::immediate(0)});
    add(ADDrr, {result, program_counter, result});
  }

  void jump_through(Operand index, Operand table, u32 size) {
    const Span<const BlockId> targets = function_.jump_tables[table.value];
    const bool has_bytes = size == byte_table_size(targets.size());
    if (is_thumb_ && (has_bytes || size == halfword_table_size(targets.size()))) {
      add(has_bytes ? TBB : TBH, {program_counter, index}, wide);
      return output_.table(table, targets, has_bytes ? 1 : 2, size - wide);
    }
    // Thumb cannot scale what it adds to the pc. No register is free, so each entry restores the index.
    const Operand three = Operand::immediate(3);
    if (is_thumb_) {
      add(LSLri, {index, index, three}, wide);
      add(ADDrr, {program_counter, program_counter, index});
    } else {
      add(ADDrsi, {program_counter, program_counter, index, shifted(Shift::lsl, 2)});
    }
    add(NOP, {});
    for (const BlockId target : targets) {
      if (is_thumb_) add(LSRri, {index, index, three}, wide);
      add(B, {Operand::block(target)}, wide);
    }
  }

  const Function& function_;
  const bool is_thumb_;
  Output& output_;
};

// Copies the operands, with what `distance` says in the place of a block.
template <typename Distance>
Encoded try_with(Opcode opcode, Operands operands, bool is_thumb, u32 size, Distance distance) {
  Operand numbers[4];
  for (u32 i = 0; i < operands.size(); ++i) {
    const bool is_block = operands[i].kind == OperandKind::block;
    numbers[i] = is_block ? Operand::immediate(distance(BlockId(operands[i].value))) : operands[i];
  }
  return try_to_encode(opcode, {numbers, operands.size()}, is_thumb, size);
}

struct Bytes {
  void instruction(Opcode opcode, Operands operands, u32 size) {
    // A load rounds the pc down to a word.
    const bool is_load = instruction_table[opcode].has(machine::InstInfo::loads);
    const u32 origin = (position + pc_bias(is_thumb)) & (is_load ? ~3U : ~0U);
    const auto distance = [&](BlockId block) { return static_cast<i32>(layout.position(block) - origin); };
    Encoded encoded = try_with(opcode, operands, is_thumb, size, distance);
    // These cannot name the very next instruction, and need not.
    if ((opcode == CBZ || opcode == CBNZ) && distance(BlockId(operands[1].value)) == -2)
      encoded = encode_instruction(NOP, {}, is_thumb);
    if (!encoded && opcode == B) unsupported("a branch over more than ", is_thumb ? 16 : 32, " MB");
    if (!encoded || encoded.form->size() != (is_thumb ? size : wide))
      internal_error(instruction_table[opcode].name, " does not reach its target");
    store_instruction(encoded, is_thumb, &code[position]);
    position += encoded.form->size();
  }

  // The relocation takes off the literal's address, where the pc's value here is wanted.
  void anchor(Operand literal) {
    const u32 word = layout.position(BlockId(literal.value));
    std::ranges::lower_bound(fixups, word, {}, &machine::Fixup::offset)->addend +=
        i64{word} - position - pc_bias(is_thumb);
  }

  void table(Operand, Span<const BlockId> targets, u32 entry_size, u32 size) {
    std::fill_n(&code[position], size, 0);
    for (u32 i = 0; i < targets.size(); ++i)
      emit::store_integer(&code[position + i * entry_size], (layout.position(targets[i]) - position) / 2, entry_size,
                          false);
    data.push_back({position, size});
  }

  const bool is_thumb;
  const machine::Relaxer& layout;
  const Span<u8> code;
  const Span<machine::Fixup> fixups;
  Vec<Slice>& data;
  u32 position = 0;
};

struct Text {
  void instruction(Opcode opcode, Operands operands, u32 size) {
    const Encoded encoded = try_with(opcode, operands, is_thumb, size, [](BlockId) { return 0; });
    // The assemblers have no common way to write a branch by a distance.
    if (opcode == Bcc && !operands[0].is_symbol())
      return append(out, "\t.inst.n\t", encoded.word, "\t@ skips the next branch\n");
    print_instruction(opcode, *encoded.form, operands, is_thumb, names, out);
  }

  void anchor(Operand literal) {
    names.append_name(out, literal.symbol());
    append(out, anchor_suffix, ":\n");
  }

  void table(Operand table, Span<const BlockId> targets, u32 entry_size, u32 size) {
    std::string start;
    names.append_name(start, table.symbol());
    append(out, start, ":\n");
    for (const BlockId target : targets) {
      out += entry_size == 1 ? "\t.byte\t(" : "\t.short\t(";
      names.append_name(out, Operand::block(target).symbol());
      append(out, '-', start, ")/2\n");
    }
    if (const u32 padding = size - targets.size() * entry_size) append(out, "\t.zero\t", padding, '\n');
  }

  const bool is_thumb;
  const machine::SymbolNames& names;
  std::string& out;
};

// Adds the islands to the tables, and joins the stretches that touch.
void list_literals(const Function& function, const machine::Relaxer& layout, Vec<Slice>& data) {
  for (const BlockId block : function.order) {
    const Span<const Inst> code = function.code(block);
    if (!code.empty() && code[0].opcode == WORD)
      data.push_back({layout.position(block), static_cast<u32>(wide * code.size())});
  }
  std::ranges::sort(data, {}, &Slice::start);
  u32 count = 0;
  for (const Slice stretch : data) {
    if (count > 0 && data[count - 1].start + data[count - 1].count == stretch.start) {
      data[count - 1].count += stretch.count;
    } else {
      data[count++] = stretch;
    }
  }
  data.truncate(count);
}

}  // namespace

u32 Encoder::branch_size(const Function& function, const Inst& branch, i64 distance) const {
  const Operands operands = function.operands(branch);
  if (branch.opcode == INLINE_TABLE)
    return table_size(function.jump_tables[operands[1].value].size(), distance, is_thumb_);
  if (!is_thumb_) return branch.opcode == ADD_PC || branch.opcode == LDR_PC ? 2 * wide : wide;
  const u32 load_size = operands[0].reg <= r7 && distance + slack <= 1024 ? narrow : wide;
  switch (branch.opcode) {
    case B: return reaches(distance, 12) ? narrow : wide;
    case Bcc: return conditional_size(distance);
    case CBZ:
    case CBNZ: return distance + slack <= 130 ? narrow : narrow + conditional_size(distance - narrow);
    case LDRlit: return load_size;
    case ADD_PC: return load_size + narrow;
    default: return wide;
  }
}

void Encoder::complete(const Function& function, const machine::Relaxer& layout, Span<u8> code,
                       Span<machine::Fixup> fixups, Vec<Slice>& data) const {
  Bytes bytes{is_thumb_, layout, code, fixups, data};
  layout.each_branch([&](const Inst& inst, Slice room) {
    bytes.position = room.start;
    Speller(function, is_thumb_, bytes).spell(inst, room.count);
  });
  list_literals(function, layout, data);
}

void Encoder::print_branch(const Function& function, const Inst& branch, u32 size, const machine::SymbolNames& names,
                           std::string& out) const {
  Text text{is_thumb_, names, out};
  Speller(function, is_thumb_, text).spell(branch, size);
}

}  // namespace lathe::arm
