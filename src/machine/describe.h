// Gathers a finished function's debug information.
#pragma once

#include "machine/write.h"

namespace lathe::machine {

// Sets `fragment.debug`, if the source describes the function.
void describe_function(const Function& function, const CodeMap& code, const emit::Format& format, Arena& output,
                       emit::Fragment& fragment);

}  // namespace lathe::machine
