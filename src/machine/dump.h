// Machine IR as text, for people: the same form serves before and after allocation.
//
//   b2(%7:gpr):                              ; frequency 8
//     %9:gpr{tied} = ADD32ri %7{tied}, 1     ; 12:5
//     CALL @f, %9{rdi}, clobbers(rax rcx)
//     -> b2(%9) 88%, b3 12%
//
// A virtual register is `%7`, and `%7=rax` once it is allocated. Braces hold its constraints. `$rsp` is a register
// that the allocator does not manage, `[%7]` a value in its spill slot, and `_` an absent operand.
#pragma once

#include <string>

#include "machine/function.h"

namespace lathe::machine {

// One line, with no newline.
std::string dump(const Function& function, const Inst& inst);
std::string dump(const Function& function, BlockId block);
// With the slots, recipes, constants and jump tables.
std::string dump(const Function& function);

}  // namespace lathe::machine
