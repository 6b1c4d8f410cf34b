// What an instruction table says about a type of operand, for printers and assemblers.
#pragma once

#include "support/basics.h"

namespace lathe::machine {

struct OperandFormat {
  enum Kind : u8 { reg, immediate, address };

  Kind kind;
  u8 size;  // In bytes. For an address, of what it points to, or 0 if that has no one size.
};

}  // namespace lathe::machine
