// Writes packets as bytes or as text, from the rows of the instruction table.
#pragma once

#include "machine/encoder.h"
#include "target/hexagon/packet.h"

namespace lathe::hexagon {

// The members of a packet in the order of memory, without any ENDLOOP.
struct Packet {
  struct Entry {
    machine::Opcode opcode;
    const machine::Operand* operands;
  };

  // Takes them in the order of the program.
  Packet(Span<const Entry> members, Features features);

  Span<const Entry> entries() const { return {list, count}; }

  Entry list[slot_count];
  u32 count = 0;
  bool ends_loop = false;
};

// `bytes` must hold the function's code so far, and `block_offsets` says where its blocks are.
void encode_packet(const Packet& packet, Span<const u32> block_offsets, Vec<u8>& bytes, Vec<machine::Fixup>& fixups);
void print_packet(const Packet& packet, const machine::SymbolNames& names, std::string& out);

// A whole packet is written when its last member comes.
class Encoder final : public machine::Encoder {
 public:
  using Function = machine::Function;
  using Inst = machine::Inst;

  explicit Encoder(Features features) : features_(features) {}

  void encode(const Function& function, Span<const Inst> code, Vec<u8>& bytes,
              Vec<machine::Fixup>& fixups) const override;
  void print(const Function& function, const Inst& inst, const machine::SymbolNames& names,
             std::string& out) const override;
  u32 branch_size(const Function& function, const Inst& branch, i64 distance) const override;
  void encode_branch(const Function& function, const Inst& branch, i64 distance, Span<u8> out) const override;
  void pad(Span<u8> out) const override;

 private:
  Packet packet_ending_with(const Function& function, const Inst& last) const;

  Features features_;
};

}  // namespace lathe::hexagon
