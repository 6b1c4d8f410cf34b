// DWARF's tags and expression operations, which debug metadata uses as they are. They keep the standard's names.
#pragma once

#include "support/basics.h"

namespace lathe::ir::dwarf {

enum Tag : u16 {
#define TAG(name, number) name = number,
#include "ir/dwarf.def"
};

enum Operation : u16 {
#define OPERATION(name, number) name = number,
#include "ir/dwarf.def"
};

// Of a basic type.
enum Encoding : u8 { DW_ATE_signed = 0x05, DW_ATE_signed_char = 0x06, DW_ATE_unsigned = 0x07 };

}  // namespace lathe::ir::dwarf
