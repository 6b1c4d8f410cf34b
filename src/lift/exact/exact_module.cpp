#include "lift/exact/exact_module.h"

#include <algorithm>
#include <utility>

#include "ir/printer.h"
#include "lift/exact/exact_lifter.h"
#include "lift/exact/guest_state.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

using namespace ir;

constexpr FunctionAttributes attributes{.flags = attribute::no_unwind};

GlobalId add_global(Module& module, Global global) {
  global.is_dso_local = true;
  module.globals.push_back(global);
  return GlobalId(module.globals.size() - 1);
}

GlobalId declare_variable(Module& module, std::string_view name, u64 size) {
  return add_global(module, {.name = name, .alignment = 16, .size = size});
}

GlobalId declare_function(Module& module, std::string_view name, const Signature& signature) {
  return add_global(module,
                    {.name = name, .kind = GlobalKind::function, .signature = signature, .attributes = &attributes});
}

}  // namespace

ExactModule::ExactModule(const Image& image, const CodeMap& map, Module& module, const ExactOptions& options)
    : image_(image), map_(map), options_(options), summaries_(image, map, options.threads) {
  constexpr Type outcome[] = {types::i32, types::i32, types::i32};
  const Signature signature{word_params, {module.arena.make(Param{module.types.struct_of(outcome)}), 1}};
  symbols_ = {.state = declare_variable(module, "lathe_guest_state", state_size),
              .jump_cache = declare_variable(module, "lathe_guest_jump_cache", jump_cache_size),
              .miss = declare_function(module, "lathe_guest_miss", signature),
              .stray = declare_function(module, "lathe_guest_stray", signature),
              .first_function = GlobalId(module.globals.size()),
              .signature = signature};
  for (const lift::Function& function : map.functions) {
    const std::string name = concat(options.prefix, function.name);
    Global& global = module[declare_function(module, module.arena.copy(std::string_view(name)), signature)];
    global.is_defined = !function.blocks.empty();
    if (global.is_defined) global.linkage = options.linkage;
  }
}

void ExactModule::keep_only(Span<const FunctionId> functions, Callees callees, Module& module) const {
  for (const FunctionId id : map_.ids()) {
    Global& each = module[global(id)];
    each.is_dropped = true;
    each.is_defined = false;
    each.linkage = Linkage::external;
  }
  for (std::vector<FunctionId> work(functions.begin(), functions.end()); !work.empty();) {
    const FunctionId id = work.back();
    work.pop_back();
    Global& kept = module[global(id)];
    kept.is_dropped = false;
    if (map_[id].blocks.empty() || std::exchange(kept.is_defined, true)) continue;
    kept.linkage = options_.linkage;
    for (const Node& node : summaries_.flow(id).nodes) {
      if (!node.callee) continue;
      module[global(node.callee)].is_dropped = false;
      if (callees == Callees::defined) work.push_back(node.callee);
    }
  }
}

std::vector<arm::Decoded> ExactModule::unknown_instructions(FunctionId id) const {
  const Flow& flow = summaries_.flow(id);
  std::vector<arm::Decoded> found;
  for (const NodeId node : flow.order)
    for (const Step& step : flow.steps_of(flow[node]))
      if (step.effects.has(Effects::is_unknown)) found.push_back(step.instruction);
  std::ranges::sort(found, {}, &arm::Decoded::address);
  return found;
}

void ExactModule::read_body(ir::Function& function, u32) const {
  const FunctionId id = function_of(function.id());
  Builder build(function, Builder::Mode::optimize);
  constexpr u32 values_for_a_step = 5;
  build.reserve(values_for_a_step * summaries_.flow(id).steps.size());
  ExactLifter(build, {image_, map_, summaries_, symbols_, options_}, id).run();
}

u64 ExactModule::body_size(GlobalId function) const {
  constexpr u64 bitcode_for_a_step = 16;
  return bitcode_for_a_step * (summaries_.flow(function_of(function)).steps.size() + 1);
}

std::string print_exact(const Image& image, const CodeMap& map, Span<const FunctionId> functions) {
  Module module;
  module.pointer_type = Type::pointer(64);
  const ExactModule exact(image, map, module);
  if (!functions.empty()) exact.keep_only(functions, ExactModule::Callees::declared, module);
  std::vector<PrintedFunction> bodies;
  Arena arena;
  for (const FunctionId id : map.ids()) {
    if (!module[exact.global(id)].is_defined) continue;
    arena.reset();
    ir::Function function(module, exact.global(id), arena);
    exact.read_body(function, 0);
    bodies.push_back(print_lifted_function(function));
  }
  return print_module(module, bodies);
}

}  // namespace lathe::lift
