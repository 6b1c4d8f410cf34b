#include "driver/compilation.h"

#include <cfenv>
#include <unordered_map>

#include "driver/architectures.h"
#include "driver/system_assembler.h"
#include "emit/dwarf/dwarf.h"
#include "emit/file_format.h"
#include "machine/encoder.h"

namespace lathe::driver {
namespace {

// Constants are folded with this machine's arithmetic, and a program that calls the library may round another way,
// flush subnormal numbers or trap. Workers inherit the environment of the thread that starts them.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;
  ~DefaultArithmetic() { std::fesetenv(&callers_); }

 private:
  std::fenv_t callers_;
};

emit::CodeModel code_model(const Options& options, const read::Reader& reader) {
  using enum emit::CodeModel;
  if (options.code_model) return *options.code_model;
  switch (const u64 number = reader.flag("Code Model").value_or(1)) {
    case 1: return small;
    case 2: return kernel;
    case 3: return medium;
    case 4: return large;
    default: unsupported(number == 0 ? "the tiny" : "an unknown", " code model");
  }
}

std::string features_with(const Options& options, std::string_view own) {
  if (own.empty()) own = options.default_features;
  return concat(own, own.empty() || options.features.empty() ? "" : ",", options.features);
}

}  // namespace

void Compilation::compile(const read::Source& source, emit::Output& output) {
  const DefaultArithmetic arithmetic;
  open(source);
  if (options_.file_type != FileType::ir) check_target();
  if (options_.level >= 3 || opt::Program::needs_inlining(module_))
    optimizer_.emplace(module_, options_, *reader_, log_).optimize();
  list_functions();
  if (options_.file_type == FileType::ir) {
    write_ir(output);
  } else {
    choose_targets();
    options_.file_type == FileType::object ? write_object(output) : write_code(true, output);
  }
  if (optimizer_) optimizer_->add_reports_to(report_);
  if (options_.statistics) log_.write(report_.describe_statistics());
  if (options_.time_passes) log_.write(report_.describe_times(pass_names()));
}

const machine::Architecture& Compilation::architecture_for(std::string_view triple) const {
  return find_architecture(options_.triple.empty() ? triple : options_.triple, options_.architecture);
}

std::string_view Compilation::default_layout(std::string_view triple) const {
  return architecture_for(triple).data_layout;
}

void Compilation::open(const read::Source& source) {
  const Timer timer(options_.time_passes, report_.open_seconds);
  try {
    reader_ = source.open(*this, module_);
  } catch (const Error&) {
    // A module for another system may well hold what Lathe cannot read, but then the system is the thing to name.
    if (options_.file_type != FileType::ir) architecture_for(module_.triple);
    throw;
  }
}

void Compilation::list_functions() {
  for (const ir::GlobalId id : module_.global_ids()) {
    const ir::Global& global = module_[id];
    const bool is_wanted = options_.file_type == FileType::ir ? global.is_defined : global.is_emitted();
    if (global.kind != ir::GlobalKind::function || !is_wanted) continue;
    if (options_.observer && !options_.observer->follows(global)) continue;
    functions_.push_back(id);
    sizes_.push_back(optimizer_ ? optimizer_->body_size(id) : reader_->body_size(id));
  }
  targets_.resize(functions_.size());
  fragments_.resize(functions_.size());
}

void Compilation::check_target() {
  architecture_ = &architecture_for(module_.triple);
  const std::string_view triple = options_.triple.empty() ? module_.triple : options_.triple;
  check_runtime(triple, module_);
  if (architecture_->check_abi) architecture_->check_abi(triple, module_);
  const ir::DataLayout& layout = module_.types.layout;
  if (module_.pointer_type.store_size() != architecture_->machine.pointer_size ||
      layout.is_big_endian() != architecture_->machine.is_big_endian)
    fail("the data layout '", layout.description(), "' does not suit ", architecture_->name);
  if (!target_cache_) target_cache_ = (own_targets_ = architecture_->make_targets()).get();
  // `-march` takes the place of the triple's first part, unless that only adds a version.
  const std::string_view system = triple.substr(std::min(triple.find('-'), triple.size()));
  const std::string chosen =
      triple.starts_with(options_.architecture) ? std::string(triple) : concat(options_.architecture, system);
  target_cache_->start_module(chosen, options_.cpu, features_with(options_, ""));
}

void Compilation::choose_targets() {
  std::unordered_map<const ir::FunctionAttributes*, const machine::Target*> chosen;
  for (u32 job = 0; job < functions_.size(); ++job) {
    const ir::FunctionAttributes* own = module_[functions_[job]].attributes;
    const machine::Target*& target = chosen[own];
    if (!target)
      target = &target_cache_->get(own->cpu.empty() ? options_.cpu : own->cpu, features_with(options_, own->features));
    targets_[job] = target;
  }
}

void Compilation::run(u32 job, u32 number) {
  Worker& worker = workers_[number];
  worker.scratch.reset();
  const Context context{options_,
                        *reader_,
                        format_ ? &*format_ : nullptr,
                        log_,
                        optimizer_ ? &optimizer_->program() : nullptr,
                        optimizer_ ? Visit::lowering : Visit::only};
  try {
    Unit unit{context, targets_[job], worker.output, fragments_[job], {module_, functions_[job], worker.scratch}};
    run_pipeline(unit, worker.report);
    if (!format_) printed_[job] = ir::print_function(unit.ir);
  } catch (Error& error) {
    if (error.function.empty()) error.function = module_[functions_[job]].name;
    throw;
  }
}

void Compilation::compile_functions() {
  // One thread prints in order, and has printed all it could if a later pass crashes.
  const u32 threads = useful_threads(sizes_, options_.prints() ? 1 : options_.threads);
  workers_ = std::make_unique<Worker[]>(threads);
  run_jobs(*this, sizes_, threads);
  report_.statistics = {.threads = threads};
  for (u32 i = 0; i < threads; ++i) report_.add(workers_[i].report);
}

void Compilation::write_ir(emit::Output& output) {
  printed_.resize(functions_.size());
  compile_functions();
  const Timer timer(options_.time_passes, report_.output_seconds);
  output.write(ir::print_module(module_, printed_));
}

void Compilation::write_code(bool as_assembly, emit::Output& output) {
  const bool must_assemble = !as_assembly && module_.assembly.find_first_not_of(" \t\n") != std::string::npos;
  if (must_assemble && !architecture_->assemble_module) throw machine::NeedsAssembler("module assembly");
  if (as_assembly && !module_.assembly.empty() && architecture_->module_assembly_text)
    module_.assembly = architecture_->module_assembly_text(module_.assembly);
  const emit::FileFormat& file_format = *architecture_->machine.file_format;
  object_.reset();
  format_.emplace(emit::Format{architecture_->machine, as_assembly, options_.function_sections, options_.data_sections,
                               options_.relocation_model, code_model(options_, *reader_)});
  compile_functions();
  if (options_.observer) return;
  {
    const Timer timer(options_.time_passes, report_.join_seconds);
    object_.emplace(module_, *format_);
    if (must_assemble) architecture_->assemble_module(*object_);
    file_format.join(*object_, fragments_);
    target_cache_->describe_module(*object_);
    emit::dwarf::write_sections(*object_, fragments_);
  }
  report_.statistics.sections = object_->sections.size();
  if (!as_assembly)
    for (const emit::Fragment& fragment : fragments_) report_.statistics.code_bytes += fragment.end;

  const Timer timer(options_.time_passes, report_.output_seconds);
  as_assembly ? file_format.write_assembly(*object_, output) : file_format.write_object(*object_, output);
}

void Compilation::write_object(emit::Output& output) {
  try {
    write_code(false, output);
  } catch (const machine::NeedsAssembler& reason) {
    if (options_.statistics) log_.write(concat("The system's assembler is needed for: ", reason.message, '\n'));
    fragments_.assign(functions_.size(), {});
    SystemAssembler assembler(architecture_->assembler, reason.message);
    write_code(true, assembler.source());
    if (const auto check = architecture_->machine.file_format->check_for_assembler) check(fragments_);
    assembler.run(output);
  }
}

}  // namespace lathe::driver
