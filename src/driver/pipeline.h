// Takes one function from the input's bytes to a fragment of the output. The passes are a table in pipeline.cpp.
#pragma once

#include <optional>

#include "driver/options.h"
#include "driver/report.h"
#include "emit/output.h"
#include "machine/target.h"
#include "machine/write.h"
#include "read/reader.h"

namespace lathe::opt {
class Program;
}

namespace lathe::driver {

// A function goes through in one visit, unless passes that cross functions make it wait for others.
enum class Visit : u8 { only, reading, inlining, answering, lowering };

// What all functions share, and none changes.
struct Context {
  const Options& options;
  const read::Reader& reader;
  const emit::Format* format;  // Null if the output is IR.
  emit::Output& log;
  const opt::Program* program;  // Null if the visit is the only one.
  Visit visit = Visit::only;
};

// One function on its way through.
struct Unit {
  const Context& context;
  const machine::Target* target;  // Null if the output is IR.
  Arena& output;                  // For the fragment's contents.
  emit::Fragment& fragment;
  ir::Function ir;
  u32 level = ir.attributes().has(ir::attribute::optimize_none) ? 0 : context.options.level;
  std::optional<machine::Function> machine;
  u32 round = 0;           // Of inlining.
  bool is_untidy = false;  // Something has changed that the tidying passes may take further.
  opt::RuleLog* rule_log = nullptr;

  ir::Builder::Mode mode() const { return level == 0 ? ir::Builder::Mode::verbatim : ir::Builder::Mode::optimize; }
};

// Looks on as some of a module's functions go through. Only those are lowered, and one thread must do all the work.
class Observer {
 public:
  virtual bool follows(const ir::Global& function) const = 0;
  virtual void before(std::string_view pass, Unit& unit) = 0;
  virtual void after(std::string_view pass, Unit& unit) = 0;

 protected:
  ~Observer() = default;
};

// Leaves the result in `unit.ir` if another visit is to come, or if the output is IR.
void run_pipeline(Unit& unit, Report& report);

std::vector<std::string_view> pass_names();

}  // namespace lathe::driver
