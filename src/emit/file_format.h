// A kind of object file, with the dialect of assembly that goes with it. A target names one in its Machine.
#pragma once

#include <string>

#include "emit/fragment.h"

namespace lathe::emit {

class Object;
class Output;

struct FileFormat {
  // Fills an object with a module's variables and the fragments of all its emitted functions, in module order.
  void (*join)(Object& object, Span<const Fragment> fragments);
  void (*write_object)(const Object& object, Output& output);
  void (*write_assembly)(const Object& object, Output& output);

  // Spells a symbol in a function's text. `relocation` is the type that the operand's fixup would have, or zero.
  void (*append_operand)(std::string& out, const Format& format, const ir::Function& function, Symbol symbol,
                         u32 relocation);
  std::string_view align_directive;  // Takes a logarithm.
  char own_address;                  // In an expression.
  // Whether `join` must learn what a function's text refers to. Its code then has a fixup, at offset 0, for each use.
  bool lists_references;

  // How an exception table names a type: a pointer encoding, and the size of the field that it gives.
  u8 type_encoding;
  u8 type_size;

  // Refuses what the system's assembler would get wrong, when Lathe is about to run it.
  void (*check_for_assembler)(Span<const Fragment> fragments) = nullptr;
};

}  // namespace lathe::emit
