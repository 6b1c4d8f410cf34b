#include "jit/jit.h"

#include "driver/architectures.h"
#include "driver/compilation.h"
#include "driver/memory_output.h"
#include "support/error.h"

namespace lathe::jit {
namespace {

const machine::Architecture& find_host() {
  for (const machine::Architecture* architecture : driver::architectures())
    if (architecture->loader) return *architecture;
  unsupported("a JIT on this machine, in this build of Lathe");
}

// A module that was meant for an executable counts on other modules' symbols being near, and on fixed places for
// thread-local variables. This takes those promises back, and makes the one that does hold in the JIT: nothing replaces
// a strong definition.
void loosen(ir::Module& module) {
  using enum ir::Linkage;
  module.is_pie = false;
  for (ir::Global& global : module.globals) {
    if (global.tls != ir::TlsModel::none) global.tls = ir::TlsModel::general_dynamic;
    const bool is_strong = global.is_local() || (global.is_defined && global.linkage == external);
    global.is_dso_local = is_strong && global.tls == ir::TlsModel::none;
  }
}

class LoadableSource final : public read::Source, private read::LayoutSource {
 public:
  LoadableSource(const read::Source& source, const driver::Options& options, const machine::Architecture& host)
      : source_(source), options_(options), host_(host) {}

  std::unique_ptr<read::Reader> open(const read::LayoutSource&, ir::Module& module) const override {
    std::unique_ptr<read::Reader> reader = source_.open(*this, module);
    const std::string_view triple = options_.triple.empty() ? module.triple : options_.triple;
    if (!triple.empty() || !options_.architecture.empty())
      if (const auto& wanted = driver::find_architecture(triple, options_.architecture); &wanted != &host_)
        fail("the module is for ", wanted.name, ", and cannot run on ", host_.name);
    if (triple.empty()) module.triple = host_.loader->triple;
    loosen(module);
    return reader;
  }

 private:
  std::string_view default_layout(std::string_view) const override { return host_.data_layout; }

  const read::Source& source_;
  const driver::Options& options_;
  const machine::Architecture& host_;
};

}  // namespace

Jit::Jit(const Settings& settings)
    : host_(find_host()), targets_(host_.make_targets()), library_(*host_.loader, settings) {}

Image& Jit::load(const read::Source& source, driver::Options options, emit::Output& log) {
  options.file_type = driver::FileType::object;
  options.relocation_model = emit::RelocationModel::pic;
  options.code_model = emit::CodeModel::small;
  options.function_sections = options.data_sections = false;
  if (const std::string_view own = host_.loader->features; !own.empty())
    append(options.features, options.features.empty() ? "" : ",", own);
  driver::MemoryOutput object;
  {
    driver::Compilation compilation(options, log);
    compilation.borrow_targets(*targets_);
    compilation.compile(LoadableSource(source, options, host_), object);
  }
  return library_.load(std::move(object.bytes));
}

}  // namespace lathe::jit
