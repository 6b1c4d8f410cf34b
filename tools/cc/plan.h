// Asks clang's driver which commands it would run. It alone knows its thousands of flags, and the system's libraries.
#pragma once

#include "request.h"
#include "workshop.h"

namespace lathe::cc {

struct Plan {
  int status = 0;  // Clang's. If it is not zero, clang has said why.
  std::vector<Words> jobs;
};

// Clang itself prints its warnings, and its answer to a question such as --version. The files that pass between the
// jobs are in the workshop's folder.
Plan ask_clang(const Request& request, Workshop& workshop);

}  // namespace lathe::cc
