// A function in machine IR: flat arrays, as in the IR, and in SSA form until registers are allocated.
//
// Until then no allocatable register is named except as an operand's constraint: a call's arguments are fixed uses,
// its results fixed definitions. Flags are not values. Selection keeps their writer next to their reader, and what
// the allocator inserts leaves them alone.
//
// Every edge can be split. A label's address and a call site's landing pad name whichever block the edge leads to,
// and a function has at most one indirect_br until after allocation.
#pragma once

#include <initializer_list>

#include "machine/instruction.h"

namespace lathe::machine {

struct Target;

// No two edges of a block have the same target, and the entry block is no edge's target.
struct Edge {
  BlockId target;
  float probability = 1;
  u32 arguments = 0;  // The first of one operand for each of the target's phis: a use, or `none` for undefined.
};

struct Block {
  Slice insts;  // In Function::insts. Until layout, each edge but an unwinding one has a branch among the last.
  Slice edges;
  Slice phis;  // Definitions, in Function::operand_pool. Allocation removes them.
  // How often it runs for each entry to the function. Not estimated at -O0.
  float frequency = 1;
  // For a block that ends in an invoke, which is its last call: the call's results are defined by that instruction
  // itself, and only a jump follows it.
  BlockId unwinds_to;
  u32 landing_pad = 0;  // With `unwinds_to`: the clauses, in ir::Tables::landing_pads.
  bool is_landing_pad = false;
  u8 align_log2 = 0;
};

struct VRegInfo {
  static constexpr u32 no_recipe = ~0U;

  RegClass reg_class = 0;
  // For a value that no instruction defines: the index in Function::recipes of the instruction that makes it.
  u32 recipe = no_recipe;
  SlotId slot;  // Where it is spilled. The allocator sets it.

  bool has_recipe() const { return recipe != no_recipe; }
};

struct Slot {
  enum class Kind : u8 {
    local,     // The frame's layout sets `offset`. A slot of size 0 takes no room.
    spill,     // The same, but nothing takes its address.
    incoming,  // A stack argument; `offset` is from the first one.
  };

  u64 size;
  u64 alignment;
  Kind kind = Kind::local;
  i64 offset = 0;
  // Once the frame is laid out, the slot is at `offset` from this register. One that took no room has none.
  Reg base = no_reg;
};

struct Frame {
  u32 outgoing_size = 0;  // The most that any call passes on the stack.
  bool has_calls = false;
  bool has_dynamic_allocas = false;
  bool calls_returns_twice = false;  // Then no two values share a spill slot.
  bool needs_frame_pointer = false;
  RegSet reserved;  // Not to be allocated, such as the stack and frame pointers.
  RegSet written;   // What the body may write, calls' clobbers included. The allocator adds to it.
};

// One step of the DWARF call-frame information. Registers are the target's Regs.
struct UnwindStep {
  enum class Kind : u8 { define_cfa, cfa_offset, cfa_register, saved_at, restored, remember_state, restore_state };
  // Stands for a link register, which need not have a number of its own.
  static constexpr Reg return_address = no_reg - 1;

  Kind kind;
  Reg reg = no_reg;
  i64 offset = 0;
};

struct PoolConstant {
  Span<const u8> bytes;  // In the target's byte order.
  u32 alignment;
};

// As emit::CompactTable.
struct CompactTable {
  u32 entry_size = 0;
  BlockId base;
};

struct DynamicAlloca {
  ir::LocationId location;
  VReg address;
};

struct Options {
  bool optimize = false;
  emit::RelocationModel relocation_model = emit::RelocationModel::static_;
  emit::CodeModel code_model = emit::CodeModel::small;
  ir::FramePointer frame_pointer = ir::FramePointer::none;  // The function's attribute, or the command line's.
};

class Function {
 public:
  using Operands = Span<const Operand>;

  // The source's blocks and stack slots keep their ids.
  Function(const ir::Function& source, const Target& target, const Options& options);

  Arena& arena() const { return source.arena(); }
  const InstInfo& info(Opcode opcode) const { return table_[opcode]; }
  const InstInfo& info(const Inst& inst) const { return table_[inst.opcode]; }

  bool is_naked() const { return source.attributes().has(ir::attribute::naked); }
  // Whether the user asks for one. Selection has to have found the calls.
  bool wants_frame_pointer() const {
    return options.frame_pointer == ir::FramePointer::all ||
           (options.frame_pointer == ir::FramePointer::non_leaf && frame.has_calls);
  }
  BlockId entry() const { return order[0]; }
  u32 block_count() const { return blocks.size(); }
  Span<Inst> code(BlockId block) { return insts[blocks[block].insts]; }
  Span<const Inst> code(BlockId block) const { return insts[blocks[block].insts]; }
  Span<Edge> edges(BlockId block) { return edge_pool[blocks[block].edges]; }
  Span<const Edge> edges(BlockId block) const { return edge_pool[blocks[block].edges]; }
  Span<Operand> phis(BlockId block) { return operand_pool[blocks[block].phis]; }
  Operands phis(BlockId block) const { return operand_pool[blocks[block].phis]; }
  Span<Operand> arguments(const Edge& edge) { return operand_pool[argument_slice(edge)]; }
  Operands arguments(const Edge& edge) const { return operand_pool[argument_slice(edge)]; }
  // Making an instruction may move the pool: ask again before writing through one of these.
  Span<Operand> operands(const Inst& inst) { return operand_pool[Slice{inst.first_operand, inst.operand_count}]; }
  Operands operands(const Inst& inst) const { return operand_pool[Slice{inst.first_operand, inst.operand_count}]; }
  RegSet clobbers(const Inst& inst) const;
  u32 width(VReg vreg) const;  // In units.
  // All the units of the register that holds an allocated value, even if the operand names only a part of it. For a
  // physical register, only the unit that it names.
  RegSet units(const Operand& operand) const;
  // Whether control may leave the block at this instruction, so that nothing can be put after it.
  bool may_branch(const Inst& inst) const;
  i64 immediate(const Operand& operand) const {
    return operand.kind == OperandKind::immediate ? operand.number() : wide_immediates[operand.value];
  }

  // Makes an instruction that is in no block yet. Virtual registers take their roles from the table's row.
  Inst make(Opcode opcode, Operands operands, ir::LocationId location = {}) {
    const Inst inst{opcode, static_cast<u16>(operands.size()), operand_pool.size(), location};
    const Operands row = table_[opcode].operands;
    assert(operands.size() == row.size() || (operands.size() > row.size() && table_[opcode].has(InstInfo::variadic)));
    Operand* out = operand_pool.extend(operands.size());
    u32 i = 0;
    for (; i < row.size(); ++i) out[i] = constrained(operands[i], row[i]);
    for (; i < operands.size(); ++i) out[i] = operands[i];
    return inst;
  }
  Inst make(Opcode opcode, std::initializer_list<Operand> operands, ir::LocationId location = {}) {
    return make(opcode, Operands(operands.begin(), operands.size()), location);
  }
  Inst clone(const Inst& inst) {
    return {inst.opcode, inst.operand_count, operand_pool.append(operands(inst)).start, inst.location};
  }
  VReg new_vreg(RegClass reg_class) { return vregs.add({.reg_class = reg_class}); }
  Operand make_immediate(i64 number);
  Operand make_clobbers(RegSet regs);
  Operand make_constant(Span<const u8> bytes, u32 alignment);  // Equal constants share an entry.
  Operand make_external(std::string_view name);                // `name` is a literal.
  Inst make_unwind(const UnwindStep& step);

  const ir::Function& source;
  const Target& target;
  const Options options;

  Vec<Inst> insts;
  Vec<Operand> operand_pool;
  IdVec<BlockId, Block> blocks;
  Vec<Edge> edge_pool;
  Vec<BlockId> order;  // The reachable blocks, in the order of the output. The first is the entry.
  IdVec<VReg, VRegInfo> vregs;
  // Constants, addresses and stack arguments are not computed once and kept: the allocator runs a copy of the recipe
  // wherever it needs the value. A recipe's first operand is its definition; it has no other virtual register, and
  // writes no flags.
  Vec<Inst> recipes;
  IdVec<SlotId, Slot> slots;
  Frame frame;

  Vec<i64> wide_immediates;
  Vec<RegSet> clobber_sets;
  Vec<PoolConstant> constants;
  Vec<Span<BlockId>> jump_tables;  // Each belongs to the block whose code names it.
  Vec<ir::Label> labels;           // A label whose block has gone stands for the function's start.
  Vec<UnwindStep> unwind_steps;
  Vec<CompactTable> compact_tables{arena()};  // Empty, or one for each jump table. Frame lowering chooses them.
  // For debug information. Each parameter that is a pointer has its register or its incoming slot, unless it is unused.
  Vec<Operand> parameters{arena()};
  Vec<DynamicAlloca> dynamic_allocas{arena()};  // In order of location, if the source has variables.
  void* target_data = nullptr;                  // What the target's stages hand each other, in the arena.

 private:
  // Gives a virtual register its row's role, class and any fixed register. It works on whole words, because every
  // operand comes this way and a branch on its kind is often mispredicted.
  static Operand constrained(Operand operand, Operand row) {
    constexpr auto role = std::bit_cast<u64>(Operand{OperandKind{}, 0xff, 0, 0, 0});
    constexpr auto reg = std::bit_cast<u64>(Operand{OperandKind{}, 0, 0xff, 0, 0});
    constexpr auto detail = std::bit_cast<u64>(Operand{OperandKind{}, 0, 0, 0xff, 0});
    const u64 applies = -u64{operand.is_vreg()};
    const u64 replaced = (detail | (reg & -u64{row.has(Operand::fixed)})) & applies;
    const u64 taken = std::bit_cast<u64>(row) & (replaced | (role & applies));
    return std::bit_cast<Operand>((std::bit_cast<u64>(operand) & ~replaced) | taken);
  }
  Slice argument_slice(const Edge& edge) const { return {edge.arguments, blocks[edge.target].phis.count}; }

  const InstInfo* table_;
  Vec<u32> constant_index_;  // An open-addressed hash table of `constants`.
};

}  // namespace lathe::machine
