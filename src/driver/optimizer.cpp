#include "driver/optimizer.h"

#include "support/error.h"

namespace lathe::driver {

Optimizer::Optimizer(ir::Module& module, const Options& options, const read::Reader& reader, emit::Output& log)
    : module_(module), program_(module, options.level >= 3), context_{options, reader, nullptr, log, &program_} {}

void Optimizer::optimize() {
  for (opt::Program::Batch batch; !(batch = program_.unread()).empty();) visit_all(Visit::reading, batch);
  for (const opt::Program::Batch& batch : program_.plan()) visit_all(Visit::inlining, batch);
  visit_all(Visit::answering, program_.with_questions());
  program_.drop_dead();
  for (Worker& worker : workers_) worker.scratch = nullptr;
}

void Optimizer::add_reports_to(Report& report) const {
  for (const Worker& worker : workers_) report.add(worker.report);
}

u64 Optimizer::body_size(ir::GlobalId function) const {
  constexpr u64 bytes_for_each_instruction = 5;
  const ir::Function* body = program_[function].body;
  return body ? body->insts.size() * bytes_for_each_instruction : context_.reader.body_size(function);
}

void Optimizer::visit_all(Visit visit, const opt::Program::Batch& batch) {
  context_.visit = visit;
  batch_ = batch;
  results_.assign(batch.size(), {});
  std::vector<u64> sizes;
  for (const ir::GlobalId id : batch) sizes.push_back(body_size(id));
  const u32 threads = useful_threads(sizes, context_.options.prints() ? 1 : context_.options.threads);
  while (workers_.size() < threads) workers_.emplace_back();
  run_jobs(*this, sizes, threads);
  for (u32 job = 0; job < batch.size(); ++job) program_.commit(batch[job], results_[job]);
}

void Optimizer::run(u32 job, u32 number) {
  Worker& worker = workers_[number];
  worker.scratch->reset();
  try {
    emit::Fragment unused;
    Unit unit{context_, nullptr, worker.bodies, unused, {module_, batch_[job], *worker.scratch}};
    run_pipeline(unit, worker.report);
    const Timer timer(context_.options.time_passes, worker.report.keep_seconds);
    results_[job] = opt::summarize(unit.ir, worker.bodies);
  } catch (Error& error) {
    if (error.function.empty()) error.function = module_[batch_[job]].name;
    throw;
  }
}

}  // namespace lathe::driver
