// A program as it lies in memory, with whatever its file says about it.
//
// Every address here is the final one. A shared library or a position-independent executable lies where it was linked,
// unless it is given a base. An object's sections are laid out at made-up addresses, with a GOT if its code wants one,
// and its undefined symbols get addresses that have no bytes. Its relocations are applied to the bytes, and also kept.
// Those of a linked file are only kept, for its own start-up code or ld.so applies them; `pointer_at` looks through
// them.
//
// An image is checked as it is loaded and does not change afterwards. Its spans and names point into its own storage.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/span.h"

namespace lathe::lift {

using Address = u32;
// As `bx` takes it: bit 0 is set for Thumb.
using CodeAddress = u32;
constexpr Address address_of(CodeAddress code) { return code & ~1U; }
constexpr bool is_thumb(CodeAddress code) { return code & 1; }

struct Range {
  constexpr bool contains(Address at) const { return at - address < size; }
  constexpr Address end() const { return address + size; }  // No range reaches the last byte, so this never wraps.

  Address address = 0;
  u32 size = 0;
};

struct Segment : Range {
  Span<const u8> bytes;  // Zeros follow them, up to the size.
  u32 file_offset = 0;
  bool is_writable = false;
  bool is_executable = false;
};

// One that is in memory.
struct Section : Range {
  std::string_view name;
  u32 alignment = 1;
  bool is_writable = false;
  bool is_executable = false;
  bool is_zeroed = false;
  bool is_thread_local = false;
  bool holds_strings = false;  // The linker may merge them.
};

using SymbolId = Id<struct SymbolTag>;

struct Symbol : Range {
  enum Kind : u8 { label, function, ifunc, object, thread_local_object, section };
  enum Binding : u8 { local, weak, global };

  bool is_code() const { return kind == function || kind == ifunc; }
  CodeAddress code_address() const { return address | is_thumb; }

  // The address is without the Thumb bit. That of a thread-local object is its offset in the block. An undefined
  // symbol has one only in an object, where it is a `function` if something branches to it.
  std::string_view name;
  Kind kind = label;
  Binding binding = local;
  bool is_thumb = false;
  bool is_defined = false;
  bool is_dynamic = false;  // Imported or exported at run time.
  bool is_hidden = false;
  bool is_old_version = false;  // `name@VERSION`, which new programs cannot link to.
};

// From "ELF for the Arm Architecture", without the R_ARM_. A file may have others.
enum class RelocationType : u8 {
  none = 0,
  pc24 = 1,
  abs32 = 2,
  rel32 = 3,
  thumb_call = 10,
  tls_module = 17,
  tls_offset = 18,
  tls_thread_offset = 19,
  copy = 20,
  glob_dat = 21,
  jump_slot = 22,
  relative = 23,
  got_offset = 24,
  base_prel = 25,
  got_brel = 26,
  plt32 = 27,
  call = 28,
  jump24 = 29,
  thumb_jump24 = 30,
  target1 = 38,
  v4bx = 40,
  target2 = 41,
  prel31 = 42,
  movw_abs = 43,
  movt_abs = 44,
  movw_prel = 45,
  movt_prel = 46,
  thumb_movw_abs = 47,
  thumb_movt_abs = 48,
  thumb_movw_prel = 49,
  thumb_movt_prel = 50,
  thumb_jump19 = 51,
  got_prel = 96,
  thumb_jump11 = 102,
  thumb_jump8 = 103,
  tls_general_dynamic = 104,
  tls_local_dynamic = 105,
  tls_local_offset = 106,
  tls_initial_exec = 107,
  tls_local_exec = 108,
  irelative = 160,
};

struct Relocation {
  Address address = 0;
  RelocationType type = RelocationType::none;
  SymbolId symbol;  // If it has one. The slots of an object's made-up GOT have a `glob_dat` each.
  i32 addend = 0;   // What the file had in that place. For `relative` and `irelative` it includes the bias.
};

// From the symbols `$a`, `$t` and `$d`. It holds until the next one, or the end of its section.
struct Mapping {
  enum Kind : u8 { a32, thumb, data };

  Address address = 0;
  Kind kind = data;
};

// Where the file says that code starts, other than by a symbol.
struct Root {
  enum Kind : u8 { entry, initializer, finalizer, vector, given };

  CodeAddress address = 0;
  Kind kind = entry;
  u32 number = 0;  // Of a vector.
};

struct LoadOptions {
  std::optional<Address> base;  // Of a raw image, a shared library or a position-independent executable.
  bool is_raw = false;          // A file that is not ELF is refused without this, unless it starts with a vector table.
  bool is_thumb = false;        // The mode of the entries, even of those whose bit 0 is clear.
  std::vector<CodeAddress> entries;
};

class Image {
 public:
  enum Kind : u8 { object, executable, shared, raw };  // A position-independent executable is `shared`.

  // Both throw an Error if the file is damaged, or not for little-endian 32-bit ARM.
  static Image load(std::vector<u8> file, const LoadOptions& options = {});
  static Image load_file(const std::string& path, const LoadOptions& options = {});

  Image() = default;
  Image(Image&&) = default;
  Image& operator=(Image&&) = default;

  const Segment* segment_at(Address address) const;
  const Section* section_at(Address address) const;
  // From there to the end of the segment's bytes. Empty if there are none.
  Span<const u8> bytes_at(Address address) const;
  // 1, 2 or 4 bytes, as the program finds them before any dynamic relocation.
  std::optional<u32> read(Address address, u32 size = 4) const;
  // A word after relocation, if this image alone decides it. A symbol that it defines is taken to be the one meant.
  std::optional<u32> pointer_at(Address address) const;
  // Whether the program cannot write there, once it is relocated.
  bool is_read_only(Address address) const;
  bool may_be_code(Address address) const;

  const Symbol& operator[](SymbolId id) const { return symbols[id.index]; }
  // The best name for exactly this address: functions and objects before labels, global before local, plain before
  // `__`.
  SymbolId symbol_at(Address address) const;
  // The function or object that covers it. In an object, an undefined symbol covers the addresses near its own.
  SymbolId symbol_around(Address address) const;
  SymbolId find_symbol(std::string_view name) const;  // A linear search, which prefers a definition.
  const Relocation* relocation_at(Address address) const;

  Kind kind = raw;
  std::vector<u8> file;
  std::vector<u8> made_up_got;  // The bytes of an object's.
  u32 bias = 0;                 // What a base added to the file's own addresses.
  std::optional<CodeAddress> entry;
  bool has_hard_float = false;  // Floats are passed in VFP registers.
  bool is_microcontroller = false;

  // These five are sorted by address, and the ranges in each do not overlap, except that of `.tbss`.
  std::vector<Segment> segments;
  std::vector<Section> sections;  // There may be none.
  std::vector<Range> code;        // The executable sections, or else segments.
  std::vector<Relocation> relocations;
  std::vector<Mapping> mappings;
  std::vector<Symbol> symbols;  // Static, then dynamic. Without mappings and the names of files.
  std::vector<Root> roots;

  std::string_view interpreter;
  std::string_view soname;
  std::vector<std::string_view> needed;
  Address program_headers = 0;  // In memory, for AT_PHDR.
  u32 program_header_count = 0;
  Address got = 0;  // _GLOBAL_OFFSET_TABLE_, if the file tells.
  Range relro;
  std::vector<Range> unwind_index;  // .ARM.exidx. An object may have several.
  struct ThreadLocals : Range {     // The image of the block. Zeros follow the initialised part.
    u32 initialized_size = 0;
    u32 alignment = 1;
  } thread_locals;

 private:
  friend class ImageIndexer;

  std::vector<SymbolId> by_address_;  // The best name of each address.
  std::vector<SymbolId> covering_;    // Those with a size, none of which lies within another.
};

}  // namespace lathe::lift
