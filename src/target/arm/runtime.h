// The routines of the "Run-time ABI for the Arm Architecture", which stand in for those that the legaliser names.
#pragma once

#include "target/arm/registers.h"

namespace lathe::arm {

// All of them follow the base standard, whichever variant the program uses.
struct RuntimeRoutine {
  std::string_view generic_name;
  std::string_view name;
  machine::Reg first_result = r0;  // A remainder comes after its quotient.
};

// Null for a routine that keeps its name and follows the program's convention.
const RuntimeRoutine* find_runtime_routine(std::string_view generic_name);

}  // namespace lathe::arm
