// Words an error for the user.
#pragma once

#include "support/error.h"

namespace lathe::driver {

// One or more whole lines. `where` names the input, or else the program.
std::string describe(const Error& error, std::string_view where);

}  // namespace lathe::driver
