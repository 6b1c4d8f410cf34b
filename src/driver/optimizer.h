// Runs the passes that cross functions over a whole module, batch by batch: see opt/module/program.h.
#pragma once

#include <deque>
#include <memory>

#include "driver/pipeline.h"
#include "driver/threads.h"
#include "opt/module/program.h"

namespace lathe::driver {

// It owns the optimised bodies.
class Optimizer : private Jobs {
 public:
  Optimizer(ir::Module& module, const Options& options, const read::Reader& reader, emit::Output& log);

  // Afterwards each function that the module still defines has its body in `program`.
  void optimize();
  const opt::Program& program() const { return program_; }
  void add_reports_to(Report& report) const;
  // The work that a function holds, as Reader::body_size measures it.
  u64 body_size(ir::GlobalId function) const;

 private:
  struct alignas(64) Worker {  // No two share a cache line.
    std::unique_ptr<Arena> scratch = std::make_unique<Arena>();
    Arena bodies;
    Report report;
  };

  void visit_all(Visit visit, const opt::Program::Batch& batch);
  void run(u32 job, u32 worker) override;

  ir::Module& module_;
  opt::Program program_;
  Context context_;
  std::deque<Worker> workers_;
  Span<const ir::GlobalId> batch_;
  std::vector<opt::Summary> results_;
};

}  // namespace lathe::driver
