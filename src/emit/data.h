// Builds a table of bytes and fixups, the same way for an object file and for assembly.
//
// Every field has a fixed size, so offsets within data are always known. Only offsets within code may not be.
#pragma once

#include "emit/format.h"
#include "support/vec.h"

namespace lathe::emit {

// A point in a function's code. In an object file it is the offset from the function's start; in assembly, where
// the assembler has the last word, it is the number of a label. Either way positions ascend, and the start is 0.
using Position = u32;

// Finished data. An Object takes it over, and rewrites its fixups in place.
struct Chunk {
  Span<u8> bytes;
  Span<Fixup> fixups;  // Sorted by offset.
};

inline void store_integer(u8* out, u64 value, u32 size, bool is_big_endian) {
  for (u32 i = 0; i < size; ++i) out[is_big_endian ? size - 1 - i : i] = static_cast<u8>(value >> 8 * i);
}

class Data {
 public:
  Data(Arena& arena, const Format& format) : bytes(arena), fixups(arena), format(format) {}

  u32 size() const { return bytes.size(); }
  void byte(u8 value) { bytes.push_back(value); }
  void integer(u64 value, u32 size) { store_integer(bytes.extend(size), value, size, format.machine.is_big_endian); }
  void patch(u32 offset, u64 value, u32 size) {
    store_integer(&bytes[offset], value, size, format.machine.is_big_endian);
  }
  void uleb(u64 value) {
    for (; value >= 0x80; value >>= 7) byte(value | 0x80);
    byte(value);
  }
  void sleb(i64 value) {
    for (; !fits_signed(value, 7); value >>= 7) byte(value | 0x80);
    byte(value & 0x7f);
  }
  // With a terminating zero.
  void string(std::string_view text) {
    bytes.append({reinterpret_cast<const u8*>(text.data()), text.size()});
    byte(0);
  }
  void append(const Data& more) {
    for (Fixup fixup : more.fixups) {
      fixup.offset += size();
      fixups.push_back(fixup);
    }
    bytes.append(more.bytes);
  }
  void align(u32 alignment) { bytes.resize(align_to(size(), alignment), 0); }

  void field(Field kind, u32 size, Symbol symbol, i64 addend = 0) {
    fixups.push_back({bytes.size(), field_type(kind, size), symbol, addend});
    integer(0, size);
  }
  void address(Symbol symbol, i64 addend = 0) { field(absolute, format.machine.pointer_size, symbol, addend); }
  // The bytes of code between two positions of the function that this data belongs to.
  void code_distance(Position from, Position to, u32 size) {
    if (format.is_assembly) return field(distance, size, {SymbolKind::position, to}, from);
    integer(to - from, size);
  }

  Chunk chunk() { return {bytes, fixups}; }
  // For data that must outlive its arena.
  Chunk copy_to(Arena& arena) { return {arena.copy(Span(bytes)), arena.copy(Span(fixups))}; }

  Vec<u8> bytes;
  Vec<Fixup> fixups;
  const Format& format;
};

}  // namespace lathe::emit
