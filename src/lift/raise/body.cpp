#include "lift/raise/body.h"

#include <algorithm>
#include <utility>

#include "ir/verifier.h"
#include "lift/raise/body_lifter.h"
#include "lift/raise/pointers.h"
#include "opt/passes.h"

namespace lathe::lift::raise {
namespace {

using ir::Op;

void tidy(ir::Function& function, Globals& globals) {
  constexpr u32 most_rounds = 4;
  opt::simplify(function);
  opt::promote_slots(function);
  for (u32 round = 0; round < most_rounds; ++round) {
    if (!fold_addresses(function, globals) && round > 1) break;
    opt::simplify(function);
  }
}

// In an object, a sum with the pc that was not folded is right only if a relocation gave the other operand. And a GOT
// that is read by unknown offsets must be written out, which the slots of thread-local variables cannot be.
bool has_unresolved_address(const ir::Function& function, Globals& globals) {
  const Image& image = globals.image;
  if (image.kind != Image::object) return false;
  const auto is_thread_local = [](const Relocation& relocation) {
    return relocation.type == RelocationType::tls_module || relocation.type == RelocationType::tls_thread_offset;
  };
  for (const ir::Inst& inst : function.insts) {
    if (inst.op() != Op::global_address) continue;
    if (inst.global() == globals.got().global && std::ranges::any_of(image.relocations, is_thread_local)) return true;
    const auto leads_to_code = [&](const ir::Inst& other) {
      return other.op() == Op::constant && globals.routines.map.function_at(inst.bits() + other.bits());
    };
    if (inst.global() == globals.counter && std::any_of(function.insts.begin(), function.insts.end(), leads_to_code))
      return true;
  }
  return false;
}

// Back into the order of the code.
void sort_blocks(ir::Function& function) {
  const auto place = [&](ir::BlockId block) {
    return std::pair(function.tables().locations[function.locations[*function.body(block).begin()]].line, block);
  };
  std::ranges::sort(function.order.begin() + 1, function.order.end(), {}, place);
}

void adopt_types(std::vector<Place>& places, Span<const ir::Param> params) {
  for (u32 i = 0; i < places.size(); ++i) places[i].type = params[i].type;
}

ir::Function build_body(Routines& routines, Routine& routine, Globals& globals, Arena& arena, bool is_signature_final) {
  ir::Global& global = globals.module[globals.function(routine.id)];
  global.signature = routine.prototype.signature(globals.module.arena);
  ir::Function function(globals.module, globals.function(routine.id), arena);
  std::vector<bool> is_guessed;
  {
    ir::Builder build(function, ir::Builder::Mode::optimize);
    BodyLifter lifter(build, routines, routine, globals);
    lifter.run();
    routine.obstacle = lifter.obstacle;
    is_guessed = std::move(lifter.is_guessed);
  }
  tidy(function, globals);
  if (has_unresolved_address(function, globals))
    routine.obstacle.note(reason::unresolved_address, routines.map[routine.id].address());
  type_pointers(function, globals, is_guessed, is_signature_final);
  sort_blocks(function);
  adopt_types(routine.prototype.params, function.signature.params);
  adopt_types(routine.prototype.results, function.signature.results);
  return function;
}

// A function that has no body is declared by the call that tells most about it.
void note_call(const ir::Function& function, const ir::Inst& call, ir::Module& module) {
  const ir::Inst& callee = function[function.operands(call).back()];
  if (callee.op() != Op::global_address || module[callee.global()].kind != ir::GlobalKind::function) return;
  ir::Global& global = module[callee.global()];
  ir::Signature signature = function.call(call).signature;
  while (!signature.params.empty() && signature.params.back().has(ir::Param::variadic))
    signature.params = signature.params.first(signature.params.size() - 1);
  if (global.is_defined) return;
  global.signature.convention = signature.convention;
  global.signature.is_variadic |= signature.is_variadic;
  if (signature.params.size() > global.signature.params.size())
    global.signature.params = module.arena.copy(signature.params);
  if (signature.results.size() > global.signature.results.size())
    global.signature.results = module.arena.copy(signature.results);
}

void note_uses(const ir::Function& function, Globals& globals) {
  globals.use(function.id());
  for (const ir::Inst& inst : function.insts) {
    if (inst.op() == Op::global_address || inst.op() == Op::tls_address) globals.use(inst.global());
    if (inst.op() == Op::call) note_call(function, inst, globals.module);
  }
}

}  // namespace

std::optional<ir::PrintedFunction> raise_body(Routines& routines, Routine& routine, Globals& globals, Arena& arena) {
  bool is_signature_final = routine.has_final_types;
  // Its calls of itself need the types that only its body tells.
  if (!is_signature_final && std::ranges::count(routine.callers, routine.id) > 0) {
    build_body(routines, routine, globals, arena, false);
    is_signature_final = true;
  }
  const ir::Function function = build_body(routines, routine, globals, arena, is_signature_final);
  ir::Global& global = globals.module[function.id()];
  global.signature = routine.prototype.signature(globals.module.arena);
  if (routine.obstacle) return std::nullopt;
  global.is_defined = true;
  ir::verify(function);
  note_uses(function, globals);
  return ir::print_lifted_function(function);
}

std::optional<ir::PrintedFunction> define_unknown_instruction(Globals& globals, Arena& arena) {
  const ir::GlobalId id = globals.declare(unknown_instruction);
  ir::Global& global = globals.module[id];
  if (global.is_dropped) return std::nullopt;
  global.is_defined = true;
  global.linkage = ir::Linkage::weak;
  ir::Function function(globals.module, id, arena);
  ir::Builder build(function, ir::Builder::Mode::verbatim);
  build.start_block(build.new_block());
  build.add({Op::trap, {}, {}, {}, static_cast<u32>(ir::TrapKind::trap)});
  build.add({Op::unreachable, {}});
  return ir::print_lifted_function(function);
}

}  // namespace lathe::lift::raise
