// Looks on as the usual pipeline compiles the module, and lists the chosen function after each pass that changes it.

#include <utility>

#include "driver/architectures.h"
#include "driver/compilation.h"
#include "explain/choice.h"
#include "explain/explain.h"
#include "explain/listings.h"
#include "explain/live_ranges.h"
#include "support/error.h"

namespace lathe::explain {
namespace {

// It stands in for the input too, to see the module before the optimiser has dropped anything.
class Recorder final : public driver::Observer, public read::Source {
 public:
  Recorder(std::string_view input, std::string_view function, Story& story)
      : input_(input), function_(function), story_(story), lineage_(story) {}

  std::unique_ptr<read::Reader> open(const read::LayoutSource& layouts, ir::Module& module) const override {
    std::unique_ptr<read::Reader> reader = read::IrSource(input_).open(layouts, module);
    module_ = &module;
    chosen_ = choose_function(module, function_);
    is_borrowed_ = !module[chosen_].is_emitted();
    story_.symbol = module[chosen_].name;
    return reader;
  }

  const ir::Module& module() const { return *module_; }
  bool is_borrowed() const { return is_borrowed_; }
  u32 level() const { return level_; }

  bool follows(const ir::Global& function) const override { return &function == &module()[chosen_]; }

  void before(std::string_view, driver::Unit& unit) override {
    if (unit.ir.id() != chosen_) return;
    level_ = unit.level;
    if (unit.machine && !is_allocated_) phi_blocks_ = find_phi_blocks(*unit.machine);
    if (unit.ir.tables().tracer) return;
    lineage_.attach(unit.ir);
    // Storing a body drops its dead code, which is not the work of the pass that comes next.
    if (!story_.stages.empty() && essence(list(unit.ir, lineage_)) != essence_) add_ir("store", unit.ir);
  }

  void after(std::string_view pass, driver::Unit& unit) override {
    // Locations are ours now. With debug information, an inlined body would bring its own, and not take its call's.
    unit.ir.tables().subprogram = {};
    unit.ir.tables().variables.clear();
    if (unit.ir.id() != chosen_) return;
    if (pass == "write") return add("assembly", list_assembly(*unit.machine, *unit.context.format));
    if (story_.stages.empty() && !lineage_.statements().empty()) add("input", list_input(input_, lineage_));
    firings_ = lineage_.take_firings();
    const Stage now = unit.machine ? list(*unit.machine, lineage_) : list(unit.ir, lineage_);
    const bool is_milestone = pass == "read" || pass == "allocate";
    if (!is_milestone && firings_.empty() && essence(now) == essence_) {
      story_.stages.back().idle_passes.emplace_back(pass);
    } else if (unit.machine) {
      add_machine(pass, *unit.machine);
    } else {
      add_ir(pass, unit.ir);
    }
    if (!unit.machine) lineage_.prepare_for_storing(unit.ir);
  }

 private:
  void add(std::string_view pass, Stage stage) {
    stage.pass = pass;
    stage.firings = std::exchange(firings_, {});
    essence_ = essence(stage);
    story_.stages.push_back(std::move(stage));
  }

  void add_ir(std::string_view pass, ir::Function& function) {
    lineage_.renew(function);
    add(pass, list(function, lineage_));
  }

  void add_machine(std::string_view pass, machine::Function& function) {
    const bool allocates = pass == "allocate";
    story_.stages.back().kind == Stage::Kind::ir ? lineage_.renew_selected(function)
                                                 : lineage_.renew(function, allocates);
    Stage stage = list(function, lineage_);
    if (allocates) stage.live = find_live_ranges(function, phi_blocks_, stage);
    is_allocated_ |= allocates;
    add(pass, std::move(stage));
  }

  std::string_view input_, function_;
  Story& story_;
  Lineage lineage_;
  mutable const ir::Module* module_ = nullptr;  // These three are set when the module is opened.
  mutable ir::GlobalId chosen_;
  mutable bool is_borrowed_ = false;
  u32 level_ = 0;
  std::string essence_;  // Of the last stage.
  std::vector<Firing> firings_;
  std::vector<ir::BlockId> phi_blocks_;
  bool is_allocated_ = false;
};

}  // namespace

Story tell_story(std::string_view input, std::string_view file_name, std::string_view function, driver::Options options,
                 emit::Output& log) {
  Story story;
  Recorder recorder(input, function, story);
  options.file_type = driver::FileType::assembly;
  options.threads = 1;
  options.observer = &recorder;
  driver::Compilation compilation(options, log);
  compilation.compile(recorder, log);

  const std::string_view reason =
      recorder.is_borrowed() ? "it is available_externally" : "nothing that is kept refers to it";
  if (story.stages.empty()) fail("the function '", story.symbol, "' is not compiled, since ", reason);
  if (story.stages.back().kind != Stage::Kind::assembly)
    story.ending = concat("No code is made for this function: after inlining, ", reason, '.');
  story.title = demangled(story.symbol);
  const std::string_view triple = options.triple.empty() ? recorder.module().triple : options.triple;
  story.setting = concat(file_name, ", for ", driver::find_architecture(triple, options.architecture).name, " at -O",
                         recorder.level(), recorder.level() == options.level ? "" : " (optnone)");
  return story;
}

}  // namespace lathe::explain
