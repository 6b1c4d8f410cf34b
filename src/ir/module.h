// A module: its globals and their initial bytes. Function bodies are read one at a time, and are not kept here.
//
// Workers only read the module. Its strings and spans live in its arena or in the input.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ir/metadata.h"
#include "ir/signature.h"
#include "ir/type_table.h"
#include "support/arena.h"

namespace lathe::ir {

using ComdatId = Id<struct ComdatTag>;

enum class GlobalKind : u8 {
  variable,
  function,
  alias,
  ifunc,
  label,  // A block whose address an initialiser holds. Its function defines it.
};

enum class Linkage : u8 {
  external,
  available_externally,
  link_once,
  link_once_odr,
  weak,
  weak_odr,
  common,
  extern_weak,
  internal,
  private_,
};

enum class Visibility : u8 { normal, hidden, protected_ };
enum class TlsModel : u8 { none, general_dynamic, local_dynamic, initial_exec, local_exec };
enum class FramePointer : u8 { none, non_leaf, all };
enum class StackProtector : u8 { none, basic, strong, required };

// The contents of a variable. Bytes that no piece covers are zero, so a huge zeroinitializer costs nothing.
struct Initializer {
  struct Bytes {
    u64 offset;
    Span<const u8> data;  // In the target's byte order.
  };
  // `size` bytes that hold `symbol + addend`, less the address of `minus` if there is one. No Bytes overlap them.
  struct Address {
    u64 offset;
    u32 size;
    GlobalId symbol;
    GlobalId minus;
    i64 addend;
  };

  Span<const Bytes> bytes;        // Sorted by offset.
  Span<const Address> addresses;  // Sorted by offset.
};

// Of a function, or of a call together with its callee.
namespace attribute {
inline constexpr u32 no_unwind = 1 << 0;
inline constexpr u32 no_return = 1 << 1;
inline constexpr u32 returns_twice = 1 << 2;
inline constexpr u32 cold = 1 << 3;
inline constexpr u32 naked = 1 << 4;
inline constexpr u32 no_red_zone = 1 << 5;
inline constexpr u32 unwind_table = 1 << 6;
inline constexpr u32 optimize_none = 1 << 7;
inline constexpr u32 optimize_size = 1 << 8;
inline constexpr u32 strict_fp = 1 << 9;
inline constexpr u32 no_inline = 1 << 10;
inline constexpr u32 always_inline = 1 << 11;
inline constexpr u32 no_jump_tables = 1 << 12;
inline constexpr u32 no_tail_calls = 1 << 13;
inline constexpr u32 probe_stack = 1 << 14;
inline constexpr u32 realign_stack = 1 << 15;
inline constexpr u32 no_builtin = 1 << 16;
inline constexpr u32 non_lazy_bind = 1 << 17;
inline constexpr u32 writes_no_memory = 1 << 18;
inline constexpr u32 reads_no_memory = 1 << 19;
// Of the memory that the program can name, it touches only what its pointer arguments point into. Unless it also
// `writes_no_memory` it may have other effects, as malloc has.
inline constexpr u32 argument_memory_only = 1 << 20;
inline constexpr u32 will_return = 1 << 21;    // Or unwind.
inline constexpr u32 must_progress = 1 << 22;  // A loop that has no effect ends.
inline constexpr u32 inline_hint = 1 << 23;
}  // namespace attribute

// Functions with the same attributes share one.
struct FunctionAttributes {
  u32 flags = 0;
  FramePointer frame_pointer = FramePointer::none;
  StackProtector stack_protector = StackProtector::none;
  u32 protector_buffer_size = 8;
  std::string_view cpu;
  std::string_view features;

  bool has(u32 any_of) const { return flags & any_of; }
};

struct Global {
  std::string_view name;  // Any bytes. Empty if unnamed. A leading \1 has been removed.
  GlobalKind kind = GlobalKind::variable;
  Linkage linkage = Linkage::external;
  Visibility visibility = Visibility::normal;
  TlsModel tls = TlsModel::none;
  bool is_defined = false;
  bool is_dso_local = false;  // Stated, or implied by linkage or visibility.
  bool is_constant = false;
  bool has_unnamed_address = false;  // unnamed_addr, so that it may merge with an equal constant.
  bool is_retained = false;          // Listed in llvm.used.
  bool has_unseen_uses = false;      // Listed there or in llvm.compiler.used, or externally_initialized.
  bool is_dropped = false;           // The optimiser found it dead, and left it as a declaration that nothing names.
  u64 alignment = 0;                 // A variable's is always set. A function's is 0 if the target may choose.
  std::string_view section;
  ComdatId comdat;

  // Variables and aliases.
  Type value_type;  // Void for an alias of a function.
  u64 size = 0;
  Initializer initializer;

  // Functions. `attributes` is never null for one.
  Signature signature;
  const FunctionAttributes* attributes = nullptr;
  GlobalId personality;

  // An alias's aliasee, an ifunc's resolver or a label's function.
  GlobalId target;
  i64 target_offset = 0;

  bool is_local() const { return linkage == Linkage::internal || linkage == Linkage::private_; }
  // Whether this module's output holds the definition.
  bool is_emitted() const { return is_defined && linkage != Linkage::available_externally; }
  bool is_intrinsic() const { return name.starts_with("llvm."); }
};

struct Comdat {
  std::string_view name;
  bool deduplicates = true;  // False for `nodeduplicate`.
};

// An entry of llvm.global_ctors or llvm.global_dtors.
struct Structor {
  u32 priority;
  GlobalId function;
  GlobalId key;
};

struct Module {
  const Global& operator[](GlobalId id) const { return globals[id.index]; }
  Global& operator[](GlobalId id) { return globals[id.index]; }
  IdRange<GlobalId> global_ids() const { return {0, static_cast<u32>(globals.size())}; }
  // Whether the program will use this module's definition, or one that means the same.
  bool is_definitive(const Global& global) const {
    using enum Linkage;
    if (!global.is_defined || global.linkage == link_once || global.linkage == weak || global.linkage == common)
      return false;
    return !allows_interposition || global.is_dso_local;
  }

  Arena arena;
  std::string source_name;
  std::string triple;
  std::string assembly;  // `module asm`
  TypeTable types;
  Type pointer_type;  // In address space 0.
  // The llvm.* variables are digested into the fields below and `is_retained`, and are left here as declarations.
  std::vector<Global> globals;
  std::vector<Comdat> comdats;
  std::vector<Structor> constructors;
  std::vector<Structor> destructors;
  Metadata metadata;
  bool is_pie = false;                // The "PIE Level" module flag.
  bool allows_interposition = false;  // The "SemanticInterposition" module flag.
};

}  // namespace lathe::ir
