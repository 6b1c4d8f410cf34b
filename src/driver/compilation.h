// One module, from its bytes to the output's: open it, compile its functions, join them, and write the file.
#pragma once

#include <memory>
#include <optional>

#include "driver/optimizer.h"
#include "driver/pipeline.h"
#include "driver/threads.h"
#include "emit/object.h"
#include "ir/printer.h"
#include "machine/architecture.h"

namespace lathe::driver {

// It owns all the memory that it uses, so a process that is about to exit need not destroy it.
class Compilation : private Jobs, private read::LayoutSource {
 public:
  // `log` takes what the options ask to have printed.
  Compilation(const Options& options, emit::Output& log) : options_(options), log_(log) {}

  // Spares it the making of targets. They must be of the module's architecture.
  void borrow_targets(machine::TargetCache& targets) { target_cache_ = &targets; }
  // Call it once. Throws an Error.
  void compile(const read::Source& source, emit::Output& output);

 private:
  struct alignas(64) Worker {  // No two share a cache line.
    Arena scratch;
    Arena output;
    Report report;
  };

  std::string_view default_layout(std::string_view triple) const override;
  void run(u32 job, u32 worker) override;

  const machine::Architecture& architecture_for(std::string_view triple) const;
  void open(const read::Source& source);
  void check_target();
  void list_functions();
  void choose_targets();
  void compile_functions();
  void write_ir(emit::Output& output);
  void write_code(bool as_assembly, emit::Output& output);
  void write_object(emit::Output& output);

  const Options& options_;
  emit::Output& log_;
  Report report_;
  ir::Module module_;
  std::unique_ptr<read::Reader> reader_;
  std::optional<Optimizer> optimizer_;
  const machine::Architecture* architecture_ = nullptr;
  std::unique_ptr<machine::TargetCache> own_targets_;
  machine::TargetCache* target_cache_ = nullptr;
  std::optional<emit::Format> format_;
  std::unique_ptr<Worker[]> workers_;
  std::optional<emit::Object> object_;

  // One of each for a job.
  std::vector<ir::GlobalId> functions_;
  std::vector<u64> sizes_;
  std::vector<const machine::Target*> targets_;
  std::vector<emit::Fragment> fragments_;
  std::vector<ir::PrintedFunction> printed_;
};

}  // namespace lathe::driver
