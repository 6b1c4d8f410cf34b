// XCOFF64 and AIX's dialect of assembly. The numbers are from IBM's "XCOFF Object File Format".
//
// What the linker moves or drops is a csect, whose storage class decides its section. In an Object each Section is
// a csect: its `type` is the class, and `named_after` is the symbol that stands for all of it, if one does. Any other
// symbol in it is a label. An undefined symbol's class is in its `target_flags`.
//
// A function `f` is a descriptor, and its code starts at `.f`. Code holds no addresses. It loads them from cells in
// the table of contents (TOC), each a csect of its own.
#pragma once

#include "emit/file_format.h"
#include "emit/xcoff/reference.h"

namespace lathe::emit::xcoff {

enum StorageClass : u8 {
  program = 0,        // PR
  read_only = 1,      // RO
  toc_cell = 3,       // TC
  unclassified = 4,   // UA
  read_write = 5,     // RW
  zeros = 9,          // BS
  descriptor = 10,    // DS
  toc_anchor = 15,    // TC0: where the TOC pointer points.
  thread_data = 20,   // TL
  thread_zeros = 21,  // UL
  far_toc_cell = 22,  // TE: one that need not be within 16 bits of the anchor.
};

constexpr bool is_cell_reference(u32 type) { return type >= cell && type <= module_cell_lower; }
constexpr bool is_module_reference(u32 type) { return type >= module_cell && type <= module_cell_lower; }

constexpr u32 size_of_fixup(u32 type) {
  return type >= first_field ? field_size(type) : type < cell ? 4 : is_cell_reference(type) ? 2 : 8;
}

void join(Object& object, Span<const Fragment> fragments);
void write_object(const Object& object, Output& output);
void write_assembly(const Object& object, Output& output);

extern const FileFormat format;

}  // namespace lathe::emit::xcoff
