#include "opt/module/reachability.h"

#include <algorithm>
#include <utility>

namespace lathe::opt {

using namespace ir;

namespace {

bool is_discardable(const Global& global) {
  return global.is_local() || global.linkage == Linkage::link_once || global.linkage == Linkage::link_once_odr;
}

}  // namespace

Reachability::Reachability(const Module& module, Choices choices)
    : module_(module), choices_(choices), states_(module.globals.size()), comdat_members_(module.comdats.size()) {
  for (const GlobalId id : module.global_ids()) {
    const Global& global = module[id];
    if (global.has_unseen_uses) expose(id);
    if (!global.is_emitted()) continue;
    if (global.comdat) states_[id.index].next_in_comdat = std::exchange(comdat_members_[global.comdat.index], id);
    if (choices.keeps_all || !is_discardable(global) || global.is_intrinsic()) reach(id);
  }
  for (const std::vector<Structor>* list : {&module.constructors, &module.destructors}) {
    for (const Structor& structor : *list) {
      expose(structor.function);
      expose(structor.key);
    }
  }
}

void Reachability::reach(GlobalId id) {
  if (!std::exchange(states_[id.index].is_reached, true)) pending_.push_back(id);
}

void Reachability::expose(GlobalId id) {
  if (!id) return;
  states_[id.index].is_exposed = true;
  reach(id);
}

void Reachability::enter(const Global& global) {
  expose(global.target);
  expose(global.personality);
  for (const Initializer::Address& address : global.initializer.addresses) {
    expose(address.symbol);
    expose(address.minus);
  }
  if (!global.comdat || !global.is_emitted()) return;
  // The linker takes all of a comdat from one module, so it must be whole.
  GlobalId member = std::exchange(comdat_members_[global.comdat.index], {});
  for (; member; member = states_[member.index].next_in_comdat) reach(member);
}

std::vector<GlobalId> Reachability::take_functions() {
  std::vector<GlobalId> functions;
  while (!pending_.empty()) {
    const GlobalId id = pending_.back();
    pending_.pop_back();
    const Global& global = module_[id];
    if (!(choices_.enters_borrowed ? global.is_defined : global.is_emitted())) continue;
    enter(global);
    if (global.kind == GlobalKind::function) functions.push_back(id);
  }
  std::sort(functions.begin(), functions.end());
  return functions;
}

}  // namespace lathe::opt
