// A function body: SSA on a control-flow graph, in flat arrays.
//
// Every value is an instruction in one array, and a block is a run of that array. Leaves (constants, arguments,
// addresses) stand wherever they were first needed and belong to no block; `body()` skips them.
//
// A phi has no operands of its own. Each edge carries one argument for each phi of its target, so an edge can be
// copied, split or retargeted without visiting the target. Two edges may join the same blocks.
//
// Values have use counts, not use lists. A pass that inserts instructions rebuilds the function: see rewriter.h.
#pragma once

#include <string_view>

#include "ir/module.h"
#include "ir/op.h"
#include "support/vec.h"

namespace lathe::ir {

using Value = Id<struct ValueTag>;
using BlockId = Id<struct BlockTag>;
using SlotId = Id<struct SlotTag>;
using LocationId = Id<struct LocationTag>;

class Tracer;

class Inst {
 public:
  Inst() = default;
  Inst(Op op, Type type, Value a = {}, Value b = {}, u32 payload = 0)
      : head_(type.raw() << 8 | static_cast<u8>(op)), words_{a, b, Value(payload)} {}
  // For constants and global addresses, which keep 64 bits in place of operands.
  static Inst with_bits(Op op, Type type, u64 bits, u32 payload = 0) {
    return {op, type, Value(static_cast<u32>(bits)), Value(static_cast<u32>(bits >> 32)), payload};
  }
  static Inst with_list(Op op, Type type, Slice list, u32 payload) {
    return {op, type, Value(list.start), Value(list.count), payload};
  }

  Op op() const { return static_cast<Op>(head_ & 255); }
  Type type() const { return Type::from_raw(head_ >> 8); }
  bool has(u32 any_property) const { return info(op()).has(any_property); }
  bool is_call() const { return op() == Op::call || op() == Op::invoke; }
  bool has_list() const { return info(op()).operands == OpInfo::list; }

  // The operands held in place. A third takes the payload's word. For a list, ask the Function.
  Value operator[](u32 index) const { return words_[index]; }
  Value& operator[](u32 index) { return words_[index]; }
  Slice list() const { return {words_[0].index, words_[1].index}; }

  u32 payload() const { return words_[2].index; }
  void set_payload(u32 payload) { words_[2].index = payload; }
  u32 flags() const { return payload() & ~255U; }
  Predicate predicate() const { return static_cast<Predicate>(payload() & 255); }
  Op reduction() const { return static_cast<Op>(payload() & 255); }
  Access access() const { return std::bit_cast<Access>(payload()); }
  Trap trap() const { return std::bit_cast<Trap>(payload()); }
  Prefetch prefetch() const { return std::bit_cast<Prefetch>(payload()); }
  GlobalId global() const { return GlobalId(payload()); }
  u64 bits() const { return u64{words_[1].index} << 32 | words_[0].index; }
  i64 signed_bits() const { return sign_extend(bits(), type().bits()); }
  i64 offset() const { return static_cast<i64>(bits()); }  // Of a global_address.

  friend bool operator==(const Inst&, const Inst&) = default;

 private:
  friend class Function;

  u32 head_ = 0;
  Value words_[3];
};
static_assert(sizeof(Inst) == 16);

struct Edge {
  BlockId target;
  u32 weight = 0;     // Relative to the block's other edges. All are 0 where the input gave none.
  u32 arguments = 0;  // The first of the target's `phi_count` values in Function::lists. Edges may share them.
};

struct Block {
  u32 first = 0;  // The phis come first, with nothing between them.
  u32 phi_count = 0;
  Value terminator;  // None for a block that was never built.
  Slice edges;
};

struct StackSlot {
  // How near the return address the stack protector wants it, so that an overflow meets the guard first.
  enum class Protection : u8 { none, small_array, large_array, guard };

  u64 size;
  u64 alignment;
  Type type = {};  // What was allocated. Stack protectors look for arrays in it.
  bool is_array_allocation = false;
  Protection protection = Protection::none;
};

// A block whose address is taken. Only an indirect_br's edges lead to it through that address.
struct Label {
  BlockId block;    // None once the block has gone.
  GlobalId global;  // Set if an initialiser refers to it.
};

struct InlineAsm {
  std::string_view text;
  std::string_view constraints;
  bool has_side_effects = false;
  bool aligns_stack = false;
  bool is_intel = false;
};

enum class TailCall : u8 { no, allowed, required };

struct Call {
  Signature signature;
  const InlineAsm* assembly = nullptr;  // For inline_asm and asm_br. An indirect operand's `size` is in its Param.
  u32 attributes = 0;
  TailCall tail = TailCall::no;
};

struct LandingPad {
  struct Clause {
    bool is_filter;
    Span<const GlobalId> types;  // A catch has one, and `none` catches all.
  };

  Span<const Clause> clauses;
  bool is_cleanup;
};

// Where a source variable, or a part of one, is in memory. It uses no value, so it cannot change the code.
struct Variable {
  // What gives the address, and what `index` then is.
  enum class Anchor : u8 {
    slot,            // A SlotId.
    parameter,       // A pointer's place in the global's own signature.
    dynamic_alloca,  // A LocationId that only that instruction has.
  };

  MetadataId entity;
  MetadataId inlined_at;
  Span<const u64> expression;  // Applies to the address.
  Anchor anchor;
  u32 index;
};

// What instructions refer to by number. The tables only grow, so all rebuilt forms of a function share them.
struct Tables {
  explicit Tables(Arena& arena)
      : words(arena),
        masks(arena),
        externals(arena),
        slots(arena),
        calls(arena),
        landing_pads(arena),
        locations(arena),
        variables(arena) {}

  u32 external(std::string_view name);  // Its index in `externals`.

  Vec<u64> words;                   // Wide constants, low word first, with the bits above the type's width clear.
  Vec<i32> masks;                   // Shuffle masks; -1 is an undefined lane.
  Vec<std::string_view> externals;  // The characters outlive the module: they are literals or in the module.
  IdVec<SlotId, StackSlot> slots;
  Vec<Call> calls;
  Vec<LandingPad> landing_pads;
  IdVec<LocationId, Location> locations;
  Vec<Variable> variables;
  MetadataId subprogram;  // None unless the function is to be described in DWARF.
  Tracer* tracer = nullptr;
};

class Function {
 public:
  // The instructions of a block between its phis and its terminator.
  class Body {
   public:
    struct Iterator {
      const Function* function;
      u32 index;

      Value operator*() const { return Value(index); }
      void operator++() {
        do ++index;
        while ((*function)[Value(index)].has(OpInfo::leaf));
      }
      bool operator==(Value end) const { return index == end.index; }
    };

    Body(const Function& function, const Block& block)
        : first_{&function, block.first + block.phi_count - 1}, end_(block.terminator) {
      ++first_;
    }
    Iterator begin() const { return first_; }
    Value end() const { return end_; }

   private:
    Iterator first_;
    Value end_;
  };

  Function(const Module& module, GlobalId id, Arena& arena);
  // An empty function that shares the signature and tables of this one.
  Function empty_copy() const;

  const Module& module() const { return *module_; }
  Arena& arena() const { return *arena_; }
  Tables& tables() const { return *tables_; }
  GlobalId id() const { return id_; }
  const Global& global() const { return (*module_)[id_]; }
  const FunctionAttributes& attributes() const { return *global().attributes; }
  Type pointer_type() const { return module_->pointer_type; }
  Type size_type() const { return module_->pointer_type.as_integer(); }

  const Inst& operator[](Value value) const { return insts[value]; }
  Inst& operator[](Value value) { return insts[value]; }
  Op op(Value value) const { return insts[value].op(); }
  Type type(Value value) const { return insts[value].type(); }
  Span<const Value> operands(const Inst& inst) const {
    return inst.has_list() ? lists[inst.list()] : Span<const Value>(inst.words_, info(inst.op()).operands);
  }
  Span<Value> operands(Inst& inst) {
    return inst.has_list() ? lists[inst.list()] : Span<Value>(inst.words_, info(inst.op()).operands);
  }
  Span<const Value> operands(Value value) const { return operands(insts[value]); }
  bool is_constant(Value value, u64 bits) const { return op(value) == Op::constant && insts[value].bits() == bits; }
  // Whether the instruction must run even if nothing uses its value.
  bool has_effect(const Inst& inst) const {
    if (inst.has(OpInfo::writes | OpInfo::effect | OpInfo::terminator)) return true;
    return inst.has(OpInfo::reads) ? !inst.access().is_simple() : is_strict && inst.has(OpInfo::rounds);
  }

  const Call& call(const Inst& inst) const { return tables_->calls[inst.payload()]; }
  Span<const u64> wide_words(const Inst& inst) const {
    return tables_->words[Slice{inst.payload(), (inst.type().bits() + 63) / 64}];
  }
  Span<const i32> mask(const Inst& inst) const { return tables_->masks[Slice{inst.payload(), inst.type().lanes()}]; }

  BlockId entry() const { return order[0]; }
  u32 block_count() const { return blocks.size(); }
  IdRange<Value> phis(BlockId id) const { return {blocks[id].first, blocks[id].first + blocks[id].phi_count}; }
  Body body(BlockId id) const { return {*this, blocks[id]}; }
  Value terminator(BlockId id) const { return blocks[id].terminator; }
  Span<const Edge> edges(BlockId id) const { return edge_pool[blocks[id].edges]; }
  Span<Edge> edges(BlockId id) { return edge_pool[blocks[id].edges]; }
  Span<const Value> arguments(const Edge& edge) const {
    return lists[Slice{edge.arguments, blocks[edge.target].phi_count}];
  }
  Span<Value> arguments(const Edge& edge) { return lists[Slice{edge.arguments, blocks[edge.target].phi_count}]; }

  Signature signature;  // The global's, until the legaliser splits it.
  IdVec<Value, Inst> insts;
  IdVec<Value, LocationId> locations;
  IdVec<BlockId, Block> blocks;
  Vec<BlockId> order;  // The blocks that were built, in source order. The first is the entry, and no edge leads to it.
  Vec<Value> lists;
  Vec<Edge> edge_pool;
  Vec<Label> labels;
  bool is_strict;  // Floating-point operations keep their order and are never folded.

 private:
  Function(const Module& module, GlobalId id, Arena& arena, Tables& tables);

  const Module* module_;
  Arena* arena_;
  Tables* tables_;
  GlobalId id_;
};

}  // namespace lathe::ir
