// The flags that choose how to compile, which the commands that compile share.
#pragma once

#include "driver/options.h"
#include "flags.h"

namespace lathe::command {

void add_option_flags(FlagReader& reader, driver::Options& options);

}  // namespace lathe::command
