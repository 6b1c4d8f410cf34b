// After if-conversion, one backward walk over each block expands the composite rows and, in Thumb, uses the flags where
// they are dead: for the 16-bit encodings that set them, and for cbz. A forward walk then adds the IT instructions.
// Last, the literals get their islands.
//
// Needs: lowered code, in which any instruction may have a predicate.

#include "target/arm/finish.h"

#include <algorithm>
#include <utility>

#include "machine/islands.h"
#include "target/arm/encoder.h"
#include "target/arm/flag_liveness.h"
#include "target/arm/inline_asm.h"
#include "target/arm/modifier.h"

namespace lathe::arm {
namespace {

using ir::BlockId;
using machine::Function;
using machine::Inst;
using machine::InstInfo;
using machine::Opcode;
using machine::Operand;
using machine::OperandKind;
using Operands = Span<const Operand>;

// Whether it belongs in an IT block, if this is Thumb.
bool needs_it(const Function& function, const Inst& inst) {
  return inst.opcode != Bcc && is_real(inst) && condition_of(function.operands(inst)) != Condition::always;
}

class Expander {
 public:
  explicit Expander(Function& function) : function_(function) {}

  // Returns whether there are any literals.
  bool run() {
    if (is_thumb_) flags_.compute();
    const Vec<BlockId> blocks = std::move(function_.order);
    function_.order = Vec<BlockId>(function_.arena());
    for (u32 i = 0; i < blocks.size(); ++i) positions_[blocks[i]] = i;
    for (u32 i = 0; i < blocks.size(); ++i) {
      position_ = i;
      function_.order.push_back(blocks[i]);
      rewrite(blocks[i], i + 1 < blocks.size() ? blocks[i + 1] : BlockId());
    }
    return has_literals_;
  }

 private:
  // The words of a literal, as the operands of their WORDs.
  struct Literal {
    Operand first;
    Operand second;  // The addend of a symbol, or the next word.
    BlockId block;
  };

  void rewrite(BlockId block, BlockId next) {
    Span<const Inst> code = function_.code(block);
    if (!code.empty() && code.back().opcode == B && BlockId(function_.operands(code.back())[0].value) == next)
      code = code.first(code.size() - 1);
    reversed_.clear();
    are_flags_live_ = flags_.at_start(next);
    for (u32 i = code.size(); i-- > 0;) {
      inst_ = code[i];
      const bool was_live = is_thumb_ && flags_.before(inst_, are_flags_live_);
      if (is_thumb_ && inst_.opcode == Bcc && i > 0 && fuse_with_comparison(code[i - 1])) {
        --i;
        continue;
      }
      expand();
      are_flags_live_ = was_live;
    }
    std::reverse(reversed_.begin(), reversed_.end());
    store(block, reversed_);
  }

  void store(BlockId block, Span<const Inst> code) {
    Slice& insts = function_.blocks[block].insts;
    const bool has_it =
        is_thumb_ && std::ranges::any_of(code, [&](const Inst& inst) { return needs_it(function_, inst); });
    if (!has_it && code.size() <= insts.count) {
      insts.count = code.size();
      std::ranges::copy(code, function_.insts.begin() + insts.start);
      return;
    }
    insts.start = function_.insts.size();
    has_it ? append_with_it(code) : void(function_.insts.append(code));
    insts.count = function_.insts.size() - insts.start;
  }

  void append_with_it(Span<const Inst> code) {
    for (u32 i = 0, covered = 0; i < code.size(); ++i) {
      if (i >= covered && needs_it(function_, code[i])) covered = i + start_it_block(code.subspan(i));
      function_.insts.push_back(code[i]);
    }
  }

  // Returns how many of the instructions it covers. The mask has the low bit of each later condition, and then a one.
  u32 start_it_block(Span<const Inst> code) {
    const Condition first = condition_of(function_.operands(code[0]));
    u32 mask = 0;
    u32 bit = 8;
    u32 last = 0;
    for (u32 i = 1; i < code.size() && bit > 1; ++i) {
      if (!is_real(code[i])) continue;
      const Condition condition = condition_of(function_.operands(code[i]));
      if (!needs_it(function_, code[i]) || (condition != first && condition != inverse(first))) break;
      if (function_.info(code[last]).has(InstInfo::terminator | InstInfo::call)) break;  // It must be the last.
      if (static_cast<u8>(condition) & 1) mask |= bit;
      bit >>= 1;
      last = i;
    }
    const std::initializer_list<Operand> operands = {Operand::immediate(static_cast<u8>(first)),
                                                     Operand::immediate(mask | bit)};
    function_.insts.push_back(function_.make(IT, operands, code[0].location));
    return last + 1;
  }

  bool fuse_with_comparison(const Inst& compare) {
    if (compare.opcode != CMPri || compare.operand_count != 2 || are_flags_live_) return false;
    const Operand value = function_.operands(compare)[0];
    const Operand target = function_.operands(inst_)[0];
    const Condition condition = condition_of(function_.operands(inst_));
    if (function_.operands(compare)[1].value != 0 || value.reg > r7 || condition > Condition::ne) return false;
    if (positions_[BlockId(target.value)] <= position_ || flags_.at_start(BlockId(target.value))) return false;
    reversed_.push_back(function_.make(condition == Condition::eq ? CBZ : CBNZ, {value, target}, inst_.location));
    return true;
  }

  // Each of these adds its instructions from the last to the first.

  void expand() {
    const Operands operands = function_.operands(inst_);
    switch (inst_.opcode) {
      case B: inst_.opcode = inst_.operand_count > 1 ? Bcc : B; return reversed_.push_back(inst_);
      case CONSTANT: return load_number(operands[0], operands[1].value);
      case MOVW: return operands[1].is_symbol() ? add(inst_) : load_number(operands[0], operands[1].value);
      case ADDRESS: return load_address(operands[0], operands[1], operands[2]);
      case VLDRSpool: return load_constant(VLDRSlit, operands[0], operands[1], 0);
      case VLDRDpool: return load_constant(VLDRDlit, operands[0], operands[1], 0);
      case VLDRQpool:
        load_constant(VLDRDlit, Operand::physical(operands[0].reg + double_width), operands[1], 8);
        return load_constant(VLDRDlit, operands[0], operands[1], 0);
      case VORRd:
      case VORRd_into:
      case VMOVS:
      case VMOVS_into: {  // A part of a vector may be where it is wanted already.
        const bool has_two_sources = original_of(inst_.opcode) == VORRd;
        if (operands[0].reg == operands[1].reg && operands[0].reg == operands[1 + has_two_sources].reg) return;
        return add(inst_);
      }
      case TABLE_JUMP: return jump_through(operands[0], operands[1]);
      case ADDri:
      case SUBri:
      case LSLri:
      case LSRri:
      case ASRri:
      case RORri: return operands[2].value == 0 ? add(MOVr, {operands[0], operands[1]}) : add(inst_);
      default: return add(inst_);
    }
  }

  void add(Inst inst) {
    if (is_thumb_ && !are_flags_live_ && is_real(inst)) narrow(inst);
    reversed_.push_back(inst);
  }

  // With the predicate of the instruction that is being expanded.
  void add(Opcode opcode, std::initializer_list<Operand> operands) {
    const Condition condition = condition_of(function_.operands(inst_));
    const Slice slice = function_.operand_pool.append(operands);
    const Inst inst{opcode, static_cast<u16>(slice.count), slice.start, inst_.location};
    add(condition == Condition::always ? inst : predicated(function_, inst, condition));
  }

  // Lets it set the flags if that makes it shorter.
  void narrow(Inst& inst) const {
    const Operands operands = function_.operands(inst);
    if (!encodings[inst.opcode].has_flag_setter || condition_of(operands) != Condition::always) return;
    for (const Form& form : encodings[inst.opcode].forms) {
      if (form.size() > 2) return;
      if (!encode_as(form, operands, true)) continue;
      if (form.flag_setter) inst.opcode = form.flag_setter;
      return;
    }
  }

  bool prefers_literals() const { return is_small_ && condition_of(function_.operands(inst_)) == Condition::always; }

  void load_number(Operand result, u32 number) {
    if (is_modified_immediate(number, is_thumb_)) return add(MOVi, {result, Operand::immediate(number)});
    if (is_modified_immediate(~number, is_thumb_)) return add(MVNi, {result, Operand::immediate(~number)});
    if (number > 0xffff && prefers_literals()) return add(LDRlit, {result, literal(Operand::immediate(number), {})});
    if (number > 0xffff) add(MOVT, {result, result, Operand::immediate(number >> 16)});
    add(MOVW, {result, Operand::immediate(number & 0xffff)});
  }

  void load_address(Operand result, Operand symbol, Operand addend) {
    const ModifierInfo& modifier = modifiers[symbol.detail];
    // The relocations of these two hold a small addend, and so cannot stand for a place in a section.
    const bool is_named = symbol.kind != OperandKind::label && symbol.kind != OperandKind::block;
    if (symbol.detail == plain && is_named && fits_signed(addend.number(), 16) && !prefers_literals()) {
      add(MOVT, {result, result, modified(symbol, upper16), addend});
      return add(MOVW, {result, modified(symbol, lower16), addend});
    }
    if (!modifier.is_pc_relative) return add(LDRlit, {result, literal(symbol, addend)});

    const Operand own = Operand::block(BlockId(function_.block_count()));
    const u32 start = function_.insts.size();
    function_.insts.push_back({WORD, 3, function_.operand_pool.append({symbol, addend, own}).start, inst_.location});
    add_literal_block(start);
    if (modifier.is_indirect && is_thumb_) add(LDRi, {result, result, Operand::immediate(0)});
    add(modifier.is_indirect && !is_thumb_ ? LDR_PC : ADD_PC, {result, own});
  }

  void load_constant(Opcode opcode, Operand result, Operand constant, u32 offset) {
    const Span<const u8> bytes = function_.constants[constant.value].bytes;
    const auto word_at = [&](u32 start) {
      u32 word = 0;
      for (u32 i = start; i < start + 4 && i < bytes.size(); ++i) word |= u32{bytes[i]} << 8 * (i - start);
      return Operand::immediate(word);
    };
    add(opcode, {result, literal(word_at(offset), opcode == VLDRDlit ? word_at(offset + 4) : Operand())});
  }

  // Equal literals share a block, unless another has taken their place in the table.
  Operand literal(Operand first, Operand second) {
    constexpr u32 table_bits = 7;
    if (known_literals_.empty()) known_literals_.resize(1 << table_bits);
    Literal& known = known_literals_[(first.value * 31 + second.value) * 0x9e3779b1 >> (32 - table_bits)];
    const auto bits = [](Operand operand) { return std::bit_cast<u64>(operand); };
    if (known.block && bits(known.first) == bits(first) && bits(known.second) == bits(second))
      return Operand::block(known.block);
    const u32 start = function_.insts.size();
    const Operand zero = Operand::immediate(0);
    function_.insts.push_back(function_.make(WORD, {first, first.is_symbol() ? second : zero}, inst_.location));
    if (!first.is_symbol() && second.kind != OperandKind::none)
      function_.insts.push_back(function_.make(WORD, {second, zero}, inst_.location));
    known = {first, second, add_literal_block(start)};
    return Operand::block(known.block);
  }

  BlockId add_literal_block(u32 start) {
    has_literals_ = true;
    return function_.blocks.add({.insts = {start, function_.insts.size() - start}, .align_log2 = 2});
  }

  // The entries of tbb and tbh lead forward, so an earlier block is reached by a branch that follows the table.
  void jump_through(Operand index, Operand table) {
    if (springboards_.empty()) springboards_.resize(positions_.size());
    const BlockId first_new(function_.block_count());
    BlockId last;
    for (BlockId& target : function_.jump_tables[table.value]) {
      if (positions_[target] > position_ || !is_thumb_) {
        if (!last || positions_[target] > positions_[last]) last = target;
        continue;
      }
      BlockId& springboard = springboards_[target];
      if (!springboard || springboard < first_new) {
        function_.insts.push_back(function_.make(B, {Operand::block(target)}, inst_.location));
        springboard = function_.blocks.add({.insts = {function_.insts.size() - 1, 1}});
        function_.order.push_back(springboard);
      }
      target = springboard;
    }
    add(INLINE_TABLE, {index, table, Operand::block(last ? last : function_.order.back())});
  }

  Function& function_;
  const bool is_thumb_ = is_thumb(function_);
  const bool is_small_ = function_.source.attributes().has(ir::attribute::optimize_size);
  FlagLiveness flags_{function_};
  IdVec<BlockId, u32> positions_{function_.arena(), function_.block_count()};
  IdVec<BlockId, BlockId> springboards_{function_.arena()};
  Vec<Literal> known_literals_{function_.arena()};
  bool has_literals_ = false;

  u32 position_ = 0;  // Of the current block.
  Vec<Inst> reversed_{function_.arena()};
  Inst inst_{};
  bool are_flags_live_ = false;  // After `inst_`.
};

machine::Footprint footprint_of(const Function& function, const Inst& inst) {
  constexpr u32 reach_of_ldr = 4092;
  constexpr u32 reach_in_words = 1020;  // Of vldr, and of Thumb's 16-bit ldr.
  constexpr i64 far = 1 << 30;
  machine::Footprint footprint{.largest_size = 4,
                               .follows_closely = is_thumb(function) && needs_it(function, inst),
                               .falls_through = falls_through(function, inst)};
  if (inst.opcode == INLINEASM) footprint.largest_size = estimate_inline_asm_size(function, inst);
  const bool is_relaxed = function.info(inst).has(InstInfo::relaxed);
  if (is_relaxed || inst.opcode == Bcc || inst.opcode == CBZ || inst.opcode == CBNZ)
    footprint.largest_size = function.target.encoder.branch_size(function, inst, far);
  if (is_relaxed && inst.opcode != INLINE_TABLE) {
    footprint.reach = inst.opcode == VLDRSlit || inst.opcode == VLDRDlit ? reach_in_words : reach_of_ldr;
    footprint.short_reach = is_thumb(function) ? reach_in_words : footprint.reach;
  }
  return footprint;
}

// Leaves in the function's constants only those whose address is taken.
void drop_inlined_constants(Function& function) {
  Vec<bool> is_named(function.arena(), function.constants.size());
  for (const BlockId block : function.order)
    for (const Inst& inst : function.code(block))
      for (const Operand& operand : function.operands(inst))
        if (operand.kind == OperandKind::constant) is_named[operand.value] = true;
  for (u32 i = 0; i < is_named.size(); ++i)
    if (!is_named[i]) function.constants[i].bytes = {};
}

}  // namespace

bool falls_through(const Function& function, BlockId block) {
  const Span<const Inst> code = function.code(block);
  const auto last = std::find_if(code.rbegin(), code.rend(), is_real);
  return last == code.rend() || falls_through(function, *last);
}

void Finisher::finish(Function& function) const {
  // A function that is to be small gets only the machine's least alignment, which is Thumb's.
  if (!is_thumb(function)) function.blocks[function.entry()].align_log2 = 2;
  if (function.options.optimize && function.order.size() > 1) predicate_short_blocks(function);
  if (Expander(function).run()) machine::place_islands(function, footprint_of);
  if (!function.constants.empty()) drop_inlined_constants(function);
}

}  // namespace lathe::arm
