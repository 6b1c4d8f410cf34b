// Runs numbered jobs on several threads, with the outcome that running them in order would have.
#pragma once

#include "support/basics.h"
#include "support/span.h"

namespace lathe::driver {

class Jobs {
 public:
  virtual ~Jobs() = default;
  // No two calls with the same `worker` overlap.
  virtual void run(u32 job, u32 worker) = 0;
};

// How many threads are worth starting for jobs of these sizes, in bytes of input. A `limit` of 0 means the cores
// that the process may use.
u32 useful_threads(Span<const u64> sizes, u32 limit);

// The caller's thread is worker 0. If jobs throw, this throws what the lowest-numbered of them did.
void run_jobs(Jobs& jobs, Span<const u64> sizes, u32 threads);

}  // namespace lathe::driver
