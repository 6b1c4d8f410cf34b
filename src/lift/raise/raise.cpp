#include "lift/raise/raise.h"

#include <algorithm>
#include <utility>

#include "lift/exact/exact_module.h"
#include "lift/image/hexadecimal.h"
#include "lift/raise/body.h"
#include "support/error.h"

namespace lathe::lift {
namespace {

void describe_target(const Image& image, ir::Module& module) {
  module.triple = image.is_microcontroller
                      ? (image.has_hard_float ? "thumbv7em-unknown-none-eabihf" : "thumbv7em-unknown-none-eabi")
                  : image.has_hard_float ? "armv7-unknown-linux-gnueabihf"
                                         : "armv7-unknown-linux-gnueabi";
  module.types.layout = ir::DataLayout("e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64");
  module.pointer_type = raise::pointer_type;
}

class ModuleRaiser {
 public:
  ModuleRaiser(const Image& image, const CodeMap& map, const RaiseOptions& options)
      : routines_(image, map, options),
        is_chosen_(map.functions.size(), options.functions.empty()),
        bodies_(map.functions.size()) {
    for (const FunctionId id : options.functions) is_chosen_[id.index] = true;
    describe_target(image, module_);
  }

  std::string print() {
    const auto is_left_out = [&](FunctionId id) { return !is_chosen_[id.index]; };
    raise::Globals globals(routines_, module_, std::ranges::any_of(routines_.order(), is_left_out));
    u32 count = 0;
    std::vector<FunctionId> exact;
    for (const FunctionId id : routines_.order()) {
      if (is_left_out(id)) continue;
      ++count;
      arena_.reset();
      if (routines_[id].is_raisable()) bodies_[id.index] = raise::raise_body(routines_, routines_[id], globals, arena_);
      if (!bodies_[id.index]) exact.push_back(id);
    }
    globals.finish();
    bodies_.push_back(raise::define_unknown_instruction(globals, arena_));
    if (!exact.empty()) add_exact(exact);

    std::vector<ir::PrintedFunction> bodies;
    for (std::optional<ir::PrintedFunction>& body : bodies_)
      if (body) bodies.push_back(std::move(*body));
    return concat("; Raised ", count - exact.size(), " of ", count, " functions.\n",
                  ir::print_lifted_module(module_, bodies));
  }

 private:
  // They need a runtime that a raised module is not linked with, so llc is told to leave them out. Raised code that
  // calls one then fails to link, and cannot go wrong.
  void add_exact(const std::vector<FunctionId>& functions) {
    const u32 first = module_.globals.size();
    const ExactModule exact(routines_.image, routines_.map, module_,
                            {.prefix = raise::exact_prefix, .linkage = ir::Linkage::available_externally});
    for (u32 index = first; index < module_.globals.size(); ++index) module_.globals[index].is_dropped = true;
    for (const FunctionId id : functions) {
      arena_.reset();
      ir::Function function(module_, exact.global(id), arena_);
      exact.read_body(function, 0);
      module_[function.id()].is_dropped = false;
      for (const ir::Inst& inst : function.insts)
        if (inst.op() == ir::Op::global_address) module_[inst.global()].is_dropped = false;
      const raise::Obstacle& obstacle = routines_[id].obstacle;
      bodies_[id.index] = ir::print_lifted_function(function);
      bodies_[id.index]->text.insert(
          0, concat("; Stays exact: ", obstacle.reason, ", at 0x", Hexadecimal{obstacle.address}, ".\n"));
    }
  }

  raise::Routines routines_;
  std::vector<bool> is_chosen_;
  std::vector<std::optional<ir::PrintedFunction>> bodies_;  // In the order of their addresses.
  ir::Module module_;
  Arena arena_;
};

}  // namespace

std::string print_raised(const Image& image, const CodeMap& map, const RaiseOptions& options) {
  return ModuleRaiser(image, map, options).print();
}

}  // namespace lathe::lift
