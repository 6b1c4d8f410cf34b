// The names of the operands of `mrs`, `msr` and `cps`, whose numbers instructions_system.def describes.
#pragma once

#include <string>
#include <string_view>

#include "support/basics.h"

namespace lathe::arm {

// These two are empty for a number that is no register.
std::string_view banked_register_name(u32 number);
std::string_view special_register_name(u32 number);

std::string status_fields_name(u32 fields);
std::string interrupts_name(u32 interrupts);

}  // namespace lathe::arm
