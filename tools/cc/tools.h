// The two ways in which lathe-cc gets a job done: by another program, or by Lathe in this process.
#pragma once

#include "request.h"
#include "workshop.h"

namespace lathe::cc {

// A job has failed, and the user has been told why.
struct Failure {
  int status = 1;
};

// Both show what they do under -v, and do nothing else under -###.
class Tools {
 public:
  Tools(const Request& request, Workshop& workshop) : request(request), workshop(workshop) {}

  void run(const Words& command);
  // `flags` are those of `lathe`. Errors in the module are put down to `blamed`.
  void compile(Words flags, const std::string& input, const std::string& output, std::string_view blamed);

  const Request& request;
  Workshop& workshop;
};

void tell_user(std::string_view text);

}  // namespace lathe::cc
