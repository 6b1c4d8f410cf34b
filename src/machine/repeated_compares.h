// Selection gives each reader of the flags its own comparison. This takes back those that are not needed.
#pragma once

#include "machine/function.h"

namespace lathe::machine {

// Readers of one comparison that have no other writer of the flags between them can share it.
void drop_repeated_compares(Function& function);

}  // namespace lathe::machine
