// Where an image's code is: its functions, and how control moves within and between them.
//
// A function is all that its entry reaches without passing another function's entry. Code that two entries reach is in
// both, as separate blocks, so a block has exactly one function and an edge never leads into the middle of another.
//
// What is found here is evidence and not proof. A table may have more targets than were seen, and a function may be
// made of data. So whoever runs the code checks each computed address, and traps on an edge that leads nowhere.
#pragma once

#include "lift/image/image.h"
#include "target/arm/decoder.h"

namespace lathe::lift {

using FunctionId = Id<struct FunctionTag>;
using BlockId = Id<struct BlockTag>;

// With a block it stays in the function. With a function it is a call, or else a tail call, whether by a branch or by
// running into that function's entry. With neither, no code is known there.
struct Edge {
  CodeAddress address = 0;
  BlockId block;
  FunctionId function;
};

// What the last instruction of a block does, if its condition holds.
enum class Exit : u8 {
  falls,             // Nothing special: another block starts after it.
  jump,              // To `target`: B, CBZ, CBNZ, or any write of a known address to the pc, such as `bx pc`.
  call,              // Of `target`: BL or BLXi.
  indirect_call,     // BLX, or any write to the pc that follows `mov lr, pc`.
  returns,           // `bx lr`, `mov pc, lr`, or a load of the pc from the stack.
  table,             // To one of `targets`, which a switch chooses by an index.
  indirect_jump,     // To one of `targets`, for a computed goto; or to anywhere, mostly as a tail call.
  exception_return,  // Only in firmware and kernels.
  trap,              // UDF, or an instruction that is unknown or unpredictable.
};

struct Block {
  CodeAddress code_address() const { return address | is_thumb; }

  Address address = 0;
  Address last = 0;  // Of its last instruction. Other instructions may be conditional too, but none branches.
  Address end = 0;
  bool is_thumb = false;
  arm::ItState it;  // At its start.
  Exit exit = Exit::falls;
  bool is_conditional = false;  // The exit has a condition, or is CBZ or CBNZ.
  bool has_next = false;        // It falls, its exit is conditional, or it makes a call that may return.
  bool is_landing_pad = false;
  bool is_address_taken = false;  // A computed goto may lead here.

  Edge next;  // To `end`.
  Edge target;
  Slice targets;        // In CodeMap::edges. Those of a table are in the order of the index, and may repeat.
  BlockId landing_pad;  // Where an exception from its call is caught.

  // Of a table: the index is in this register just before the instruction at `index_reader`, which is in this block.
  // If `is_bounded`, a comparison before it lets no other index through.
  machine::Reg index = machine::no_reg;
  bool is_bounded = false;
  Address index_reader = 0;
};

struct Function {
  // The best evidence for it, best first.
  enum Origin : u8 { named, root, call, unwind_entry, pointer, tail_call, sweep };

  Address address() const { return address_of(entry); }

  CodeAddress entry = 0;
  // Unique in the map, except that of an import: the symbol's, or `main`, a vector's name, or `sub_` and the address.
  std::string name;
  SymbolId symbol;
  // What it stands for. Either it is an entry of the PLT, whose blocks jump through `slot` and whose name is the
  // symbol's with `@plt`; or it is undefined in an object, and has no blocks. The PLT entry of a static program's ifunc
  // has a slot and no import.
  SymbolId import;
  Address slot = 0;
  IdRange<BlockId> blocks;  // The entry first, and then by address. The entry may have predecessors.
  Origin origin = named;
  bool never_returns = false;
  bool is_address_taken = false;  // Something other than the direct edges may enter it.
  bool is_resolver = false;       // Of an ifunc.
};

struct CodeMap {
  const Function& operator[](FunctionId id) const { return functions[id.index]; }
  const Block& operator[](BlockId id) const { return blocks[id.index]; }
  IdRange<FunctionId> ids() const { return {0, static_cast<u32>(functions.size())}; }
  Span<const Edge> targets(const Block& block) const {
    return {edges.data() + block.targets.start, block.targets.count};
  }

  FunctionId function_at(CodeAddress entry) const;
  bool is_literal(Address address) const;

  // Calls `visit` with each edge that control may take to leave the block. A call's own target is not among them.
  template <typename Visit>
  void for_each_edge(const Block& block, Visit visit) const {
    if (block.exit == Exit::jump) visit(block.target);
    for (const Edge& edge : targets(block)) visit(edge);
    if (block.has_next) visit(block.next);
    if (block.landing_pad) visit(Edge{(*this)[block.landing_pad].code_address(), block.landing_pad});
  }

  std::vector<Function> functions;  // By entry.
  std::vector<Block> blocks;
  std::vector<Edge> edges;
  std::vector<Range> literals;  // Data among the code: pools and tables. Sorted and disjoint.
};

// The same image gives the same map.
CodeMap find_code(const Image& image);

// Calls `visit` with each of a block's instructions, as an arm::Decoded.
template <typename Visit>
void for_each_instruction(const Image& image, const Block& block, Visit visit) {
  const Span<const u8> bytes = image.bytes_at(block.address);
  arm::ItState it = block.it;
  for (Address at = block.address; at < block.end;) {
    const arm::Decoded inst = arm::decode(bytes.subspan(at - block.address), at, block.is_thumb, it);
    visit(inst);
    at = inst.end();
    it = inst.next_it;
  }
}

}  // namespace lathe::lift
