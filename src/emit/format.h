// What the output looks like: the facts that a target supplies, and the choices of the command line.
#pragma once

#include <string_view>

#include "emit/symbol.h"
#include "support/span.h"

namespace lathe::emit {

// The fixup types of data, which are the same for every target.
enum Field : u32 {
  first_field = 1U << 31,
  absolute = first_field,               // The symbol's address, or its offset in a section that is not loaded.
  relative = absolute + 4,              // The same, less the field's own address.
  thread_offset = relative + 4,         // A thread-local symbol's offset in its module's block.
  distance = thread_offset + 4,         // In assembly only: the symbol, a Position, less the Position in the addend.
  instruction_distance = distance + 4,  // The same, in units of Machine::code_alignment.
};

// Each kind of field comes in sizes of 1, 2, 4 and 8 bytes.
constexpr u32 field_type(Field kind, u32 size) { return kind + floor_log2(size); }
constexpr Field field_kind(u32 type) { return static_cast<Field>(type & ~3U); }
constexpr u32 field_size(u32 type) { return 1 << (type & 3); }

// An instruction set, of a machine that marks its code by mapping symbols.
struct Mode {
  std::string_view directives;  // Before the label of each function.
  std::string_view mapping_symbol;
};

struct FileFormat;
extern const FileFormat elf_format;

// What object files and DWARF need to know about a target.
struct Machine {
  const FileFormat* file_format = &elf_format;
  u16 elf_machine;
  u32 elf_flags = 0;
  u8 pointer_size;
  bool is_big_endian = false;
  // The relocation type of each Field, by its size. Zero where there is none.
  u32 field_relocations[distance - first_field];
  std::string_view thread_offset_suffix;  // Follows the symbol of such a field, in assembly.
  u64 large_section_flag = 0;  // Marks the data that the medium and large code models put out of the code's reach.
  u8 code_fill;                // The byte between functions.
  bool pads_sections = false;  // To a multiple of their alignment, as its assembler does.
  std::string_view preamble;   // The directives that assembly starts with.
  bool is_always_position_independent = false;  // In its jump tables, and in where it puts addresses.
  bool has_only_absolute_fields = false;        // No relocation is `relative`, so every table holds addresses.
  bool needs_alias_symbols = false;             // No relocation of code may name a section in place of a local alias.
  i32 thread_offset_bias = 0;                   // What the relocation of such a field takes off the offset.
  std::string_view data_base;                   // The symbol from which code finds the module's data.
  // If not empty, a function's symbol names a descriptor in this section: three words, which hold the address of the
  // code, the data base, and zero.
  std::string_view descriptor_section;
  u32 data_base_relocation = 0;  // Makes that second word, and takes no symbol.
  std::string_view data_base_suffix;
  // If set, a relocation has no addend of its own, and this puts it in the field. Those of code are all four bytes.
  void (*store_addend)(u32 relocation, i64 addend, u8* field) = nullptr;
  Span<const Mode> modes;  // The number of a function's mode is added to its address.
  // Exceptions unwind by the tables of unwind_index.h, so call-frame information is only for debuggers.
  bool has_unwind_index = false;
  // GNU as reads them in the name of a section or a group; llvm-mc does not.
  bool has_string_escapes_in_sections = true;

  // Call-frame information, with DWARF's register numbers.
  u32 unwind_section_type;
  u8 code_alignment;
  i8 data_alignment;
  u8 stack_pointer;
  u8 return_address;
  u8 call_pushes;                    // The bytes that a call leaves on the stack: the return address, if it goes there.
  bool has_frame_directives = true;  // If the assembler lacks `.cfi`, it is given .eh_frame as data.
};

struct Format {
  const Machine& machine;
  bool is_assembly = false;
  bool function_sections = false;
  bool data_sections = false;
  RelocationModel relocation_model = RelocationModel::static_;
  CodeModel code_model = CodeModel::small;

  bool is_position_independent() const {
    if (machine.has_only_absolute_fields) return false;
    return relocation_model == RelocationModel::pic || machine.is_always_position_independent;
  }
};

}  // namespace lathe::emit
