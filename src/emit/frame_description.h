// Call-frame information: the entries of .eh_frame, or the `.cfi` directives from which an assembler makes them.
// See DWARF 5, section 6.4, and the Linux Standard Base's "Exception Frames".
#pragma once

#include <string>

#include "emit/data.h"
#include "ir/module.h"

namespace lathe::emit {

// How the unwind tables encode a pointer.
namespace pointer_encoding {
inline constexpr u8 address = 0x00;
inline constexpr u8 uleb = 0x01;
inline constexpr u8 unsigned32 = 0x03;
inline constexpr u8 relative32 = 0x1b;
inline constexpr u8 indirect_relative32 = 0x9b;
inline constexpr u8 indirect_data_relative64 = 0xbc;
inline constexpr u8 omitted = 0xff;
}  // namespace pointer_encoding

// A change to how the caller's frame is found. The register has DWARF's number.
struct FrameRule {
  enum class Kind : u8 { define_cfa, cfa_offset, cfa_register, saved_at, restored, remember_state, restore_state };

  Kind kind;
  u16 reg;
  Position position;
  i64 offset;  // Of the canonical frame address from its register, or of a saved register from that address.
};

// What the descriptions of all functions with one personality share. The personality may be none.
Chunk make_common_entry(Arena& arena, const Format& format, ir::GlobalId personality);
void describe_frame(Data& out, Span<const FrameRule> rules, Position end, bool has_exception_table);
// `distance` is how far the description stands after its common entry.
void link_to_common_entry(const Chunk& description, u64 distance, const Format& format);

// For assembly. The personality is none for a function that has no exception table.
void print_frame_start(std::string& out, ir::GlobalId function, ir::GlobalId personality);
void print_frame_rule(std::string& out, const FrameRule& rule);
void print_frame_end(std::string& out);

}  // namespace lathe::emit
